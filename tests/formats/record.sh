#!/usr/bin/env bash
# Records a database with every kind of record that commands can make, and what commands print for it.
# Run it once for each release that has a new format: record.sh SNAPJUDGE tests/formats/N
set -euo pipefail
snapjudge=$(realpath "$1")
mkdir "$2"
out=$(realpath "$2")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$(dirname "$0")/../../examples" "$work"
cd "$work"
export SNAPJUDGE_DATA=data USER=t1 TZ=UTC
run() { "$snapjudge" "$@" || [ $? = 1 ]; }

printf 'id,name,github\ns101,One,octo-1\ns102,Two,\ns103,Three,\ns106,Six,\n' >roster.csv
printf '%900s\n2 3 1 1 2 3\n' '' >examples/suite/edge/padded.in
mkdir class
cp examples/class/s106.c class/
echo '%PDF-1.7' >class/s103.pdf
echo 'ROSE CLASH ROSE SAFE SAFE ROSE SCARLET ROSE SAFE' >class/octo-1.txt
mkdir canvas
cp class/octo-1.txt canvas/ninepupil_LATE_109_900_answers.txt
printf 'id,name\ns201,Eleven\ns202,Twelve\n' >10a.csv
mkdir -p test/s201 test/s202
cp examples/class/s106.c test/s201/snap.c
cp class/octo-1.txt test/s201/w.txt
cp examples/class/s106.c test/s202/unnamed.c
mkdir several
printf 'import rule\nprint(rule.word)\n' >several/play.py
echo "word = 'ROSE'" >several/rule.py
printf 'Identifier,Group,Last modified (submission)\nParticipant 21,Team A,"Monday, 2 March 2026, 9:15 AM"\n' >sheet.csv
printf 'id,name,section\ns301,Twenty-one,Lab 1\ns302,Twenty-two,Lab 1\ns303,Twenty-three,Lab 2\n' >11a.csv
printf 'criterion,points\nStyle,10\nDesign,20\n' >rubric.csv
printf 'id,group\ns301,A\ns302,A\ns303,B\n' >groups.csv
{
  run upload examples/suite --suite w --points 80 --time-limit 3
  run assignment create a --suite w --roster roster.csv --due 2026-03-02 --late-penalty 10 --attempts 3
  run grade class --assignment a --handed-in 2026-03-03T12:00
  run grade canvas --assignment a
  run grade class/s106.c --suite snap
  run assignment extend a --student s101 --due 2026-03-04
  run mark set 70 --assignment a --student s102 --reason appeal --comment upheld
  run assignment publish a --force
  run mark void 3 --reason copied
  run class create 10A --roster 10a.csv
  run class create 10B
  for class in 10A 10B; do
    run assignment create $class/test --class $class --suite snap --suite w --exam --attempts 1 --weight 0.5
  done
  run grade test --assignment 10A/test
  run assignment add-attempt 10A/test --student s201 --part snap
  run mark excuse --assignment 10A/test --student s202 --reason ill
  run assignment publish 10A/test
  run assignment unpublish 10A/test
  run assignment publish 10A/test
  run class move --student s201 --from 10A --to 10B
  run class archive 10A
  run comment add 2 'see this line' --line 1
  rm examples/suite/edge/far-corner.*
  run upload examples/suite --suite w --points 80
  run regrade --assignment a
  echo '2 3 1 x' | run upload -
  run token create --student s101 --label spare
  run token revoke 2
  run token create --assistant --class 10B --label ta-1
  own=$(run token create --student s201)
  SNAPJUDGE_TOKEN=$own run try test/s201/snap.c --assignment 10B/test
  SNAPJUDGE_TOKEN=$own run draft save test/s201/snap.c --assignment 10B/test
  run class codes 10B
  run problem add examples/problem --name climb
  run grade examples/problem/submissions/wrong_answer/ignores_order.py --suite climb --student s101
  run suite create mild --from snap --lenient --python cpython
  run grade several --suite mild --student s102
  run assignment create groups --suite mild --roster sheet.csv --languages python,go

  run class create 11A --roster 11a.csv --late-days 1
  run staff add t2 --email t2@school.example --class 11A
  run staff add ta-2 --assistant --class 11A --section 'Lab 1'
  run problem share climb --with t2 --edit
  run library add leap-year
  run assignment create 11A/project --class 11A --suite snap --rubric rubric.csv --groups groups.csv \
    --due 2026-03-02 --late-penalty 10/day --feedback scores
  run grade class/s106.c --assignment 11A/project --student s301 --handed-in 2026-03-05T12:00
  run rubric add-comment 11A/project 'Unclear names' --criterion Style --deduct 2
  run mark score --give 1 --criterion Style --assignment 11A/project --student s301
  run mark score 15 --criterion Design --assignment 11A/project --student s302
  run assignment publish 11A/project --force
  own=$(run token create --student s301)
  SNAPJUDGE_TOKEN=$own run question ask 'I did use functions' --assignment 11A/project --regrade --criterion Design
  run question answer 1 'The mark stands.'
  run class add 11A --student s301 --extra-time 25
  run assignment create 11A/round --class 11A --suite snap --duration 20s --password open-sesame --scoreboard ioi
  run announce 'Ten seconds left.' --assignment 11A/round
  SNAPJUDGE_TOKEN=$own run assignment start 11A/round --password open-sesame
  SNAPJUDGE_TOKEN=$own run grade class/s106.c --assignment 11A/round
  run lti add Moodle --issuer https://moodle.school.example --client-id c1 --deployment-id 1 \
    --auth-url https://moodle.school.example/auth --token-url https://moodle.school.example/token \
    --jwks-url https://moodle.school.example/keys
  # What the commands print must not depend on a clock that is still running.
  sleep 30
} >/dev/null 2>&1
run backup "$out/history.db"
for line in 'history --limit 0' 'history --cases --limit 0' 'assignment list --all' 'token list' \
  'class list --all' 'class list 10B' 'comment list 2' 'gradebook --class '{10A,10B,11A} \
  'class list 11A' 'staff list' 'lti list' 'rubric show 11A/project' 'assignment log 11A/round' \
  'question list --assignment 11A/'{project,round} 'scoreboard --assignment 11A/round' \
  'problem list' 'draft show --assignment 10B/test --student s201' 'gradebook --assignment a' \
  'mark list --student '{s101,s102,s103,s106,109,s201,s202,s301,s302}; do
  echo "\$ $line --json"
  # shellcheck disable=SC2086
  run $line --json 2>/dev/null | sed '/"type":"tool"/d' # The key for LTI is made later, so that none is recorded.
done >"$out/transcript.txt"
for line in 'show 1 --case edge/padded --input' 'show 2 --source' 'show 3 --source' \
  "show $(run history --suite mild --student s102 --json | grep -o '"run":[0-9]*' | head -1 | cut -d: -f2) --source"; do
  echo "\$ $line"
  # shellcheck disable=SC2086
  run $line
done >>"$out/transcript.txt"

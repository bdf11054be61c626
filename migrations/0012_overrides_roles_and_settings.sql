-- An override records what it was out of, and which components of the mark it covers (a JSON list of names).
ALTER TABLE rulings ADD COLUMN out_of REAL;
ALTER TABLE rulings ADD COLUMN covers TEXT NOT NULL DEFAULT '[]';

CREATE TEMP TABLE totals AS
SELECT suites.name AS suite, suites.version, suites.created,
       (SELECT iif(max(points IS NULL AND name != 'sample'), 100, round(total(points), 2))
        FROM suite_groups WHERE suite = suites.name AND suite_version = suites.version) AS total
FROM suites;

-- An existing override is taken to be out of its assignment's present total, so that no mark changes.
UPDATE rulings SET
    covers = (SELECT json_group_array(suite) FROM parts WHERE assignment = rulings.assignment),
    out_of = (SELECT round(total(total), 2) FROM parts JOIN totals USING (suite)
              WHERE assignment = rulings.assignment
                AND version = coalesce(suite_version, (SELECT max(version) FROM suites WHERE name = parts.suite)))
WHERE kind = 'set';

-- A score above that total was set on an older version. That is the version on which the assignment had last graded
-- work, or else the newest at the time, which is also what a plain assignment used.
UPDATE rulings SET out_of = max(score, (
    SELECT round(total(total), 2) FROM parts JOIN totals USING (suite)
    WHERE parts.assignment = rulings.assignment AND totals.version = coalesce(
        (SELECT runs.suite_version FROM runs
         WHERE parts.suite_version IS NOT NULL AND runs.assignment = parts.assignment AND runs.suite = parts.suite
           AND runs.created <= rulings.created
         ORDER BY runs.id DESC LIMIT 1),
        (SELECT max(version) FROM suites WHERE name = parts.suite AND suites.created <= rulings.created))))
WHERE kind = 'set' AND score > out_of;

DROP TABLE totals;

-- A token's role is stored. The default gives no rights, since it needs a student.
ALTER TABLE tokens ADD COLUMN role TEXT NOT NULL DEFAULT 'student' CHECK (role IN ('teacher', 'assistant', 'student'));
UPDATE tokens SET role = iif(EXISTS (SELECT 1 FROM token_classes WHERE token = tokens.id), 'assistant', 'teacher')
WHERE student IS NULL;

-- A student's submissions are ordered by `order_time`, which is their hand-in time unless the clock was set back.
-- A submission that the judge stamped after that takes the time of the latest one before it, and so comes after it.
ALTER TABLE submissions ADD COLUMN order_time TEXT NOT NULL DEFAULT '';
UPDATE submissions SET order_time = handed_in;
UPDATE submissions SET order_time = coalesce((
    SELECT max(earlier.handed_in) FROM submissions AS earlier
    WHERE earlier.student = submissions.student AND earlier.assignment = submissions.assignment
      AND earlier.id < submissions.id AND earlier.time_source = 'arrival' AND earlier.handed_in = earlier.received
      AND earlier.handed_in > (SELECT min(created) FROM runs WHERE submission = submissions.id)), handed_in)
WHERE time_source = 'arrival' AND handed_in = received;
DROP INDEX submissions_by_time;
CREATE INDEX submissions_in_order ON submissions (student, assignment, order_time);

-- JSON: which settings the teacher gave and which the files stated, so that the next version can keep them.
-- Where it is NULL, they are inferred from the version itself.
ALTER TABLE suites ADD COLUMN provenance TEXT;

-- How many of the version's last cases were added by audits.
ALTER TABLE suites ADD COLUMN added_tests INTEGER NOT NULL DEFAULT 0;

UPDATE suites
SET added_tests = (
    SELECT count(*) FROM cases
    WHERE cases.run = suites.run AND (cases.name GLOB 'audit-[0-9]*' OR cases.name GLOB '*/audit-[0-9]*')
)
WHERE run IN (SELECT id FROM runs WHERE source = 'audit --fix');

-- The end of the extension that Moodle's worksheet shows for this student.
ALTER TABLE members ADD COLUMN extension TEXT;

-- When work that could not be graded was handed in, as in `submissions`, and the hash of each of its files as a
-- JSON list. A teacher who enters some of those files again keeps that time. Older rows have none of these.
ALTER TABLE unreadable ADD COLUMN handed_in TEXT;
ALTER TABLE unreadable ADD COLUMN late INTEGER;
ALTER TABLE unreadable ADD COLUMN time_source TEXT;
ALTER TABLE unreadable ADD COLUMN file_digests TEXT;

-- The bytes of languages.yaml. Only a backup has a row: when a backup is restored, the row becomes the file again.
CREATE TABLE backed_up_language_settings (
    content BLOB NOT NULL
) STRICT;

-- One row, with a random name for this data folder. The sign-in cookie is named after it, because a browser
-- shares its cookies among all the ports of a host.
CREATE TABLE folder (
    id TEXT NOT NULL
) STRICT;
INSERT INTO folder VALUES (lower(hex(randomblob(4))));

-- What students learn of the hidden tests.
ALTER TABLE assignments ADD COLUMN feedback TEXT NOT NULL DEFAULT 'hints' CHECK (feedback IN ('scores', 'hints', 'tests'));

-- A problem's topics and other labels. They belong to the problem's name, and so to all of its versions.
CREATE TABLE problem_tags (
    problem  TEXT    NOT NULL,
    position INTEGER NOT NULL,
    tag      TEXT    NOT NULL,
    PRIMARY KEY (problem, position)
) STRICT, WITHOUT ROWID;

-- What a teacher has typed into the exercise editor and not yet saved. `owner` names their token and browser, `problem`
-- is empty for a new exercise, and `id` tells the drafts of several tabs apart. `files` is a JSON list of the digests of
-- its attached files.
CREATE TABLE exercise_drafts (
    owner   TEXT NOT NULL,
    problem TEXT NOT NULL,
    id      TEXT NOT NULL,
    saved   TEXT NOT NULL,
    content TEXT NOT NULL,
    files   TEXT NOT NULL,
    PRIMARY KEY (owner, problem, id)
) STRICT;

-- Assignments that were set together, for several classes, share a random value here.
ALTER TABLE assignments ADD COLUMN set_together TEXT;

-- Files that a teacher has left out of an import, which later imports leave out too. The digest is of the files and
-- of the id that they came with, so a row names nobody.
CREATE TABLE left_out (
    assignment TEXT NOT NULL REFERENCES assignments (name) ON UPDATE CASCADE ON DELETE CASCADE,
    digest     BLOB NOT NULL,
    PRIMARY KEY (assignment, digest)
) STRICT, WITHOUT ROWID;

-- The source files of a submission that could not be graded, such as one with two programs, for staff to read.
CREATE TABLE unreadable_files (
    unreadable INTEGER NOT NULL REFERENCES unreadable (id) ON DELETE CASCADE,
    file_name  TEXT    NOT NULL,
    source     BLOB    NOT NULL,
    PRIMARY KEY (unreadable, file_name)
) STRICT;

-- A copy of the submission's hand-in time, like `student`, so that the history can be searched by it. The index says
-- which stretches of 2,048 runs have such a time at all. An upload is taken to be handed in when it began.
ALTER TABLE runs ADD COLUMN handed_in TEXT;
-- The submission already had a run.
ALTER TABLE runs ADD COLUMN is_regrade INTEGER NOT NULL DEFAULT FALSE;
-- It must run every test, and reuse no earlier result.
ALTER TABLE runs ADD COLUMN is_forced INTEGER NOT NULL DEFAULT FALSE;

UPDATE runs SET handed_in = (SELECT handed_in FROM submissions WHERE id = runs.submission),
                is_regrade = id > (SELECT min(id) FROM runs AS any WHERE any.submission = runs.submission)
WHERE submission IS NOT NULL;
CREATE INDEX runs_by_hand_in ON runs (id / 2048, coalesce(handed_in, created));

CREATE TRIGGER submission_is_retimed AFTER UPDATE OF handed_in ON submissions
BEGIN
    UPDATE runs SET handed_in = new.handed_in WHERE submission = new.id;
END;

-- What a regrade needs in order to reuse the results of a submission's last grading. `record` is the grader's JSON.
CREATE TABLE reuse_records (
    submission INTEGER PRIMARY KEY REFERENCES submissions (id) ON DELETE CASCADE,
    run        INTEGER NOT NULL,
    record     TEXT    NOT NULL
) STRICT;

-- One row for each write that stored verdicts, in the order of the commits, so that the history can be followed.
-- It names the cases from `first` to `last`, which may be none. Deleting a run leaves its rows, which then say nothing.
CREATE TABLE verdict_log (
    id       INTEGER PRIMARY KEY,
    run      INTEGER NOT NULL,
    first    INTEGER NOT NULL,
    last     INTEGER NOT NULL,
    ends_run INTEGER NOT NULL
) STRICT;

-- `case_blocks` gains terms for names and answers, which src/store/terms.rs describes. Of the uploads that are already
-- here, it says only that their blocks may hold any name.
INSERT INTO case_blocks
SELECT DISTINCT 'tests:' || suites.run, runs.id, block
FROM runs JOIN suites ON (suites.name, suites.version) = (runs.suite, runs.suite_version)
JOIN case_blocks ON case_blocks.run = runs.id WHERE submission IS NOT NULL;

INSERT INTO case_blocks
SELECT DISTINCT 'names under:', runs.id, block FROM runs JOIN case_blocks ON run = id WHERE submission IS NULL;

INSERT INTO case_blocks
SELECT DISTINCT 'answer:' || replace(substr(answer, 1, 32), char(10), ' '), run, sequence / 256
FROM runs JOIN cases ON run = id WHERE submission IS NULL AND answer IS NOT NULL;

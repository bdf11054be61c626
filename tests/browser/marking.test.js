import assert from "node:assert/strict";
import { test } from "node:test";
import { check, LONG, MARKUP } from "./checks.js";
import { Course, follow, paste, press, sees, signIn } from "./course.js";

const FILES = { "sums.py": "print(sum(map(int, input().split())))", "sample/1.in": "1 2", "1.in": "5 -6" };
const DESIGN = `Design ${MARKUP}${LONG}`;

/** Each student's mark, or else its status. */
function marks(course, assignment = "hw") {
  const term = course.run("class list A").map(({ student }) => course.run(`mark list --student ${student}`));
  return term.map((own) => own.find((mark) => mark.assignment === assignment)).map((mark) => mark.score ?? mark.status);
}

async function assistant(course, label, ...flags) {
  const page = await course.visit();
  await page.goto("/marking?assignment=hw");
  await signIn(page, course.run(`token create --assistant --class A --label ${label}`, ...flags)[0].token);
  return page;
}

/** Types on a marking sheet once its script has started, and waits for the page that follows. */
async function mark(page, keys) {
  await page.waitForLoadState();
  await sees(page, "goes to the next criterion");
  await page.keyboard.type(keys);
  await Promise.all([page.waitForEvent("load"), page.keyboard.press("Enter")]);
}

async function fillCriterion(page, row, name, points) {
  await page.fill(`[name="name:${row}"]`, name);
  await page.fill(`[name="points:${row}"]`, points);
}

const heading = (page, text) => sees(page, text, "h1");

test("two assistants mark a class by keyboard, and one answers a regrade request", async (t) => {
  const course = await Course.withExercise(t, FILES);
  course.run("class add A --roster", course.write("more.csv", "id,name,section\ns1,Pupil One,Lab 1\ns2,Pupil Two,Lab 1\ns3,Pupil Three,Lab 2\ns4,Pupil Four,Lab 2\n"));
  for (const student of ["s1", "s2", "s3"]) course.run(`grade p/sums.py --assignment hw --student ${student}`);
  const teacher = await course.asTeacher();
  await teacher.goto("/rubric?assignment=hw");
  for (const [row, name, points] of [[0, "Style", "10"], [1, DESIGN, "20"]]) await fillCriterion(teacher, row, name, points);
  await press(teacher, "Save the rubric");
  await check(teacher, "the preview of a rubric");
  await teacher.locator("button.primary").first().click();
  await teacher.getByLabel("New comment").fill(`Unclear names ${MARKUP}`);
  await teacher.getByLabel("Points off").fill("2");
  await press(teacher, "Add the comment");
  await sees(teacher, "The comment is added");
  await check(teacher, "the rubric");

  for (const [row, name, points] of [[1, "Style", "10"], [0, DESIGN, "20"]]) await fillCriterion(teacher, row, name, points);
  await press(teacher, "Save the rubric");
  await sees(teacher, "Saved the rubric");
  assert.equal(course.run("rubric show hw").at(-1).criterion, "Style");
  course.run("assignment edit hw --rubric", course.write("rubric.tsv", `criterion\tpoints\nStyle\t10\n"${DESIGN.replace('"', '""')}"\t20\n`));

  await follow(teacher, "Groups");
  await teacher.getByLabel("Students and groups").fill("id,group\ns3,Pair\ns4,Pair\ns4,Other");
  await press(teacher, "Save the groups");
  await sees(teacher, "s4 is in two groups");
  await teacher.getByLabel("Students and groups").fill("id,group\ns3,Pair <u>\ns4,Pair <u>");
  await press(teacher, "Save the groups");
  await teacher.locator("button.primary").first().click();
  await sees(teacher, "Working alone: 2 students");
  await check(teacher, "the groups");

  const [one, two] = [await assistant(course, "ta-1", "--section", "Lab 1"), await assistant(course, "ta-2")];
  await check(two, "who is left");
  await press(one, "Start marking");
  await heading(one, "Pupil One");
  await sees(one, "2 of 2 left to mark");
  await check(one, "a marking sheet");
  await two.goto("/marking?assignment=hw&student=s1");
  await sees(two, "ta-1 opened this student too");
  await mark(one, "a\n17");
  await heading(one, "Pupil Two");
  await mark(two, "3\n4..");
  for (const text of ["expected a number", "ta-1 has saved “Style: 8/10", "17/20”. If you save"]) await sees(two, text);
  assert.deepEqual(marks(course), [125, "pending", "pending", "pending"]);

  await two.goto("/marking?assignment=hw");
  await two.getByLabel("Hide names").check();
  await press(two, "Start marking");
  await heading(two, "Submission");
  assert.doesNotMatch(`${two.url()} ${await two.locator("main").innerHTML()}`, /Pupil|Pair|\bs[1-4]\b/);
  await mark(two, "9,5\n20");
  await sees(two, "Nobody else is waiting");
  await mark(one, "a\n10");
  assert.deepEqual(marks(course), [125, 118, 129.5, 129.5]);

  await two.goto("/marking?assignment=hw&student=s3");
  await two.getByRole("link", { name: "Score separately Pupil Three" }).click();
  await heading(two, "Pupil Three");
  await mark(two, "2\n");
  await sees(two, "has their own score for Style (2/10)");
  await check(two, "a group's sheet");
  await mark(two, "9\n21");
  await sees(two, "is out of 20");
  await mark(two, "19");
  assert.deepEqual(marks(course), [125, 118, 121, 128]);

  const student = await course.atTask();
  assert.doesNotMatch(await student.content(), /Unclear|Style/);
  await follow(teacher, "Rubric");
  await teacher.getByText("2 students").click();
  await teacher.getByLabel("Points off").first().fill("1");
  await press(teacher, "Change it for everybody");
  await sees(teacher, "126");
  await press(teacher, "Change the comment");
  await sees(teacher, "changed for 2 students");
  course.run("assignment publish hw");

  await student.goto("/marks?assignment=hw");
  await sees(student, "Unclear names");
  await student.getByText("Ask for a regrade").click();
  await student.getByLabel("What should be looked at again?").selectOption("Style");
  await student.getByLabel("Why do you think").fill(`My names are clear ${MARKUP}`);
  await check(student, "a published rubric");
  await press(student, "Send the request");
  await sees(student, "You asked about your mark for Style");

  await one.goto("/marking?assignment=hw");
  await follow(one, "Requests (1)");
  await sees(one, "My names are clear");
  await check(one, "the requests");
  await one.getByRole("link", { name: "Look at the work" }).click();
  await heading(one, "Pupil One");
  await mark(one, "a\n");
  await sees(one, "The mark is now 127/130");
  await one.getByLabel("Your reply").fill("You are right.");
  await press(one, "Send the reply");
  await sees(one, "No request is waiting");
  course.run("assignment publish hw");
  await student.reload();
  for (const text of ["You are right.", "127/130"]) await sees(student, text);
});

test("a student is told what lateness costs, and the teacher is asked how late a download was", async (t) => {
  const due = new Date(Date.now() - 60 * 3600_000).toISOString();
  const course = await Course.withExercise(t, FILES, `--due ${due} --late-penalty 10/day`);
  course.run("class add A --student s2 --name", "Pupil Two");
  const teacher = await course.asTeacher();
  await teacher.goto("/class/settings?class=A");
  await teacher.getByLabel("Free late days for each student").fill("2");
  await press(teacher, "Save the late days");
  await sees(teacher, "Each student has 2 late days");

  const student = await course.atTask();
  await sees(student, "2 of 2 late days left");
  await paste(student, FILES["sums.py"]);
  await press(student, "Submit");
  await sees(student, "It will use 2 late days, and leave you 0 for the rest of the term. Your submission will lose 10% of its score.");
  await check(student, "the cost of a late submission");
  await student.locator("#outcome button").first().click();
  await sees(student, "Accepted", "#outcome");

  course.write("in/twopupil_LATE_72_900_sums.py", FILES["sums.py"]);
  course.run("grade in --assignment hw");
  assert.deepEqual(marks(course), [90, "pending"]);
  await teacher.goto("/marks?assignment=hw");
  await follow(teacher, "Say how late");
  await teacher.getByLabel("Pupil Two").fill("9");
  await press(teacher, "Save the days");
  await sees(teacher, "late yet");
  await check(teacher, "the question of how late");
  await teacher.getByLabel("Pupil Two").fill("1");
  await press(teacher, "Save the days");
  await sees(teacher, "Saved how late");
  assert.deepEqual(marks(course), [90, 100]);
});

test("a student runs and submits a program in an assignment that has no tests", async (t) => {
  const course = await Course.withExercise(t, FILES);
  course.run("assignment create essay --class A --rubric", course.write("rubric.csv", "Style,10\n"));
  const student = await course.atTask();
  await student.goto("/task?assignment=essay");
  course.run("grade --assignment essay --student s1", course.write("broken.py", "def (:"));
  await student.reload();
  await sees(student, "Compile error");
  await paste(student, "print(6 * 7)");
  await press(student, "Run");
  await sees(student, "42");
  await press(student, "Submit");
  await press(student, "Submit anyway");
  await sees(student, "There are no tests", "#outcome");
  await check(student, "a task with no tests");
  course.run("mark score 7 --criterion Style --assignment essay --student s1");
  assert.deepEqual(marks(course, "essay"), [7]);
});

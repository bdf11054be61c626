import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Course, follow, paste, press, RIGHT, sees, signIn } from "./course.js";

const row = (student) => `.grid tr:has(.id:text-is("${student}"))`;

test("from an empty data folder to published marks and a gradebook, with no command but serve", async (t) => {
  const course = new Course(t);
  await course.serve();
  const teacher = await course.asTeacher({ timezoneId: "Australia/Perth" });

  await follow(teacher, "Make a class");
  await teacher.getByLabel("Name of the class").fill("10A");
  await teacher.getByLabel("Or paste the list").fill("id\tname\ns1\tPupil One\ns2\tPupil Two\ns3\tPupil Three");
  await press(teacher, "Make the class");
  await sees(teacher, "Choose exercises", "[aria-current]");
  await follow(teacher, "Problems");
  await teacher.getByText("Your own tests for snap or clash").click();
  const cases = teacher.locator("details[open]");
  course.write("week/sample/1.in", "2 3 1 1 2 3");
  course.write("week/small/1.in", "9 9 1 1 7 2");
  course.write("week/tall/1.in", "99 9 1 1 7 3");
  await cases.getByLabel("Or a whole folder").setInputFiles(`${course.folder}/week`);
  await cases.getByRole("textbox", { name: "Points" }).fill("40, 6o");
  await cases.getByRole("textbox", { name: "Time limit" }).fill("20");
  await press(teacher, "Add the tests");
  await teacher.locator("[name=points][aria-invalid]:focus").fill("40, 60");
  await press(teacher, "Add the tests");
  await follow(teacher, "Set it for a class");
  await teacher.getByLabel("Due").fill("2099-03-02T09:00");
  await sees(teacher, "Australia/Perth");
  await press(teacher, "Set the assignment");
  await press(teacher, "Make cards for the whole class");
  await sees(teacher, "Sign-in cards for 10A");
  const code = () => teacher.locator(".cards .code").first().textContent();
  const firstCode = await code();
  await teacher.reload();
  assert.equal(await code(), firstCode);

  await follow(teacher, "Go to the assignments");
  await follow(teacher, "10A/week");
  assert.equal(await teacher.locator(".facts time").getAttribute("datetime"), "2099-03-02T01:00:59Z");
  await sees(teacher, "Not started", row("s1"));
  await teacher.evaluate(() => Object.assign(window, { wasNotReloaded: true }));
  const student = await course.visit();
  await student.goto("/task?assignment=10A/week");
  await signIn(student, firstCode);
  await paste(student, "print('ROSE')");
  await sees(teacher, "Writing", row("s1"));
  await press(student, "Submit");
  await sees(teacher, "40", row("s1"));
  await paste(student, RIGHT);
  await press(student, "Submit");
  await sees(teacher, "100", row("s1"));
  assert.equal(await teacher.evaluate(() => window.wasNotReloaded), true);

  await follow(teacher, "Files");
  const files = [course.write("s2.py", "print('ROSE')"), course.write("mystery.py", RIGHT)];
  await teacher.getByLabel("Files to import").setInputFiles(files);
  await press(teacher, "Preview the import");
  await teacher.getByLabel("Whose is mystery?").selectOption("s3");
  await press(teacher, "Import and grade");
  await sees(teacher, "100", row("s3"));
  await sees(teacher, "40", row("s2"));

  await follow(teacher, "Pupil One");
  await sees(teacher, "print('ROSE')", "#changes del");
  await follow(teacher, "Comment on line 2");
  await teacher.locator("#comment textarea:focus").fill("Neat: no loop needed");
  await press(teacher, "Add the comment");
  await sees(teacher, "Neat: no loop needed", ".under .comment");
  await teacher.waitForLoadState();
  await teacher.keyboard.press("n");
  await sees(teacher, "Pupil Two (s2)", "h1");
  await teacher.locator("summary", { hasText: "Override the mark" }).click();
  const ruling = teacher.locator(".ruling[open]");
  await ruling.getByLabel(/^Mark/).fill("55");
  await ruling.getByLabel("Reason").fill("Explained it aloud");
  await ruling.getByLabel("Comment for the student").fill("Nearly there");
  await press(teacher, "Override the mark");
  await sees(teacher, "You set the score to 55");

  await follow(teacher, "‹ 10A/week");
  await press(teacher, "Publish the marks");
  await sees(teacher, "3 students will see their marks");
  await press(teacher, "Publish");
  await sees(teacher, "Published 3 marks");
  await student.goto("/");
  await sees(student, "Published mark 100/100");
  await sees(student, "Neat: no loop needed");

  await follow(teacher, "Files");
  const [download] = await Promise.all([teacher.waitForEvent("download"), press(teacher, "Marks, as a spreadsheet (CSV)")]);
  assert.equal(download.suggestedFilename(), "10A_week.csv");
  const lines = readFileSync(await download.path(), "utf8").trim().split("\n").slice(1);
  const marks = lines.map((line) => line.split(",").slice(0, 4).join());
  assert.deepEqual(marks, ["s1,Pupil One,graded,100", "s2,Pupil Two,graded,55", "s3,Pupil Three,graded,100"]);
});

test("a grid says when it is no longer live, and catches up", async (t) => {
  const course = await Course.start(t);
  const teacher = await course.asTeacher();
  await follow(teacher, "hw");
  await sees(teacher, "Not started", row("s2"));
  await course.stop("SIGTERM");
  await sees(teacher, "no longer updating");
  course.run("mark set 7 --assignment hw --student s2 --reason r");
  await course.serve();
  await sees(teacher, "7", row("s2"));
  await teacher.locator("#stale").waitFor({ state: "hidden" });
});

test("a student's page follows their submissions, and keeps what the teacher has typed", async (t) => {
  const course = await Course.start(t);
  const teacher = await course.asTeacher();
  const submit = (source) => course.run("grade --assignment hw --student s1", course.write("a.py", source));
  await teacher.goto("/work?assignment=hw&student=s1");
  await sees(teacher, "has not submitted anything");
  submit("print('ROSE')");
  await sees(teacher, "Mark: 40/100", "#mark");
  await teacher.locator("#attempt:not([data-live])").waitFor();

  await teacher.locator("#comment textarea").pressSequentially("Half a thought");
  submit(RIGHT);
  await sees(teacher, "Mark: 100/100", "#mark");
  await sees(teacher, "Attempt 1 of", "#attempt");
  const pressNext = async () => {
    await teacher.locator("h1").click();
    await teacher.keyboard.press("n");
  };
  await pressNext();
  await sees(teacher, "not saved", "#unsaved");
  assert.equal(await teacher.inputValue("#comment textarea"), "Half a thought");

  await teacher.fill("#comment textarea", "");
  await teacher.locator("summary", { hasText: "Override the mark" }).click();
  await teacher.locator("[name=score]").pressSequentially("55");
  await pressNext();
  assert.equal(await teacher.inputValue("[name=score]"), "55");
  await teacher.fill("[name=score]", "");
  await pressNext();
  await sees(teacher, "Pupil Two (s2)", "h1");
});

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { check, LONG, MARKUP } from "./checks.js";
import { Course, follow, press, sees } from "./course.js";

const CLASSES = ["9A", "9B", "9C", "9D"];

test("a new teacher sets ten weeks for four classes with five forms, changes a week, and copies the term", async (t) => {
  const course = new Course(t);
  await course.serve();
  const page = await course.asTeacher({ timezoneId: "Europe/London" });
  let forms = 0;
  page.on("request", (request) => (forms += Number(request.method() === "POST")));
  for (const name of CLASSES) {
    await follow(page, "Classes");
    await page.getByLabel("Name of the class").fill(name);
    await page.getByLabel("Or paste the list").fill(`id,name\n${name}-1,Pupil ${LONG}\n${name}-2,"${MARKUP.replace('"', '""')}"`);
    await press(page, "Make the class");
    await sees(page, `Made the class ${name}`);
  }
  await check(page, "the library");
  await follow(page, "Leap years");
  await check(page, "an exercise's preview");
  await follow(page, "Back to the library");
  await follow(page, "Set the whole course, a topic each week");
  await check(page, "the course's form");
  for (const name of CLASSES) await page.getByLabel(name).check();
  // One exercise of each topic is enough here.
  for (const box of await page.locator(".choices .choice:not(:first-of-type) [name=exercise]").all()) await box.uncheck();
  await page.getByLabel("The first week is due").fill("2099-03-06T16:00");
  await page.getByLabel("Holidays").fill("3");
  await press(page, "Set the course");
  await sees(page, "Set 10 weeks for 9A, 9B, 9C and 9D");
  assert.equal(forms, 5);

  const due = (name) => course.run("assignment list").find((assignment) => assignment.name === name).due;
  assert.equal(course.run("assignment list").length, 40);
  assert.match(due("9C/Week 3 - loops"), /^2099-03-20T16:00/);
  assert.match(due("9C/Week 4 - strings"), /^2099-04-03T15:00/);
  await follow(page, "Assignments");
  await check(page, "forty assignments");

  await follow(page, "9A/Week 1 - printing and input");
  await follow(page, "Settings");
  await check(page, "an assignment that four classes have");
  await page.getByLabel("Due").fill("2020-01-10T16:00");
  await press(page, "Save for all 4 classes");
  await sees(page, "Saved the due time");
  await page.getByLabel("Due").fill("2020-01-11T16:00");
  await press(page, "Save for 9A only");
  await page.locator("[name=was-due][value^='2020-01-11']").waitFor({ state: "attached" });
  assert.deepEqual(["9A", "9D"].map((name) => due(`${name}/Week 1 - printing and input`).slice(0, 10)), ["2020-01-11", "2020-01-10"]);

  course.run("mark set 100 --reason x --student 9A-1 --assignment", "9A/Week 1 - printing and input");
  await follow(page, "Progress");
  await sees(page, "7 students may be falling behind");
  await check(page, "who is falling behind");
  await follow(page, "9A");
  await sees(page, "100/100");
  await check(page, "the term");
  const [download] = await Promise.all([page.waitForEvent("download"), follow(page, "Download as CSV")]);
  assert.match(readFileSync(await download.path(), "utf8"), /printing and input \(out of 100\).*,total,out_of/);

  await follow(page, "Settings");
  await check(page, "a class's settings");
  await page.getByLabel("Name of the new class").fill("10A");
  await press(page, "Copy the term");
  await sees(page, "Made 10A, with 10 assignments");
  assert.match(due("10A/Week 3 - loops"), /^2100-03-19T16:00/);
  await follow(page, "Settings");
  await page.getByLabel("New name").fill("10Z");
  await press(page, "Rename the class");
  await sees(page, "10A is now called 10Z");
  await follow(page, "Settings");
  await press(page, "Delete the class");
  await sees(page, "0 students and 10 assignments");
  await press(page, "Delete the class");
  await sees(page, "Deleted the class 10Z");
  assert.equal(course.run("assignment list").length, 40);
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { check, LONG, MARKUP } from "./checks.js";
import { Course, follow, paste, press, sees, signIn } from "./course.js";

const testBox = (page, number) => page.getByRole("group", { name: `Test ${number}`, exact: true });
const shows = (page, number, text) => testBox(page, number).locator(".result").getByText(text).first().waitFor();
const type = (field, text) => field.pressSequentially(text);

/** Leaves the page at the new problem. */
async function writeDoubling(page) {
  await page.goto("/exercise");
  await page.getByLabel("Title").fill("Double it");
  await page.getByLabel(/^Statement/).fill("Print twice the number.");
  await page.getByLabel("Your solution").fill("print(2 * int(input()))");
  await testBox(page, 1).getByLabel("Input").fill("4");
  await press(page, "Save");
  await sees(page, "Saved version 1 of double-it");
}

test("a teacher types an exercise into an empty install, a student scores 100, and a corrected test is regraded", async (t) => {
  const course = new Course(t);
  await course.serve();
  const page = await course.asTeacher();
  await follow(page, "Make a class");
  await page.getByLabel("Name of the class").fill("9B");
  await page.getByLabel("Or paste the list").fill("id,name\ns101,Pupil One");
  await press(page, "Make the class");

  await follow(page, "Write your own exercise");
  await type(page.getByLabel("Title"), "Distance from zero");
  await type(page.getByLabel(/^Statement/), "Print how far the nmber is from **zero**.");
  await page.locator("#preview strong").getByText("zero").waitFor();
  await type(page.getByLabel("Your solution"), 'number = int(input("Number? "))\nif number < 0:\n');
  await page.keyboard.press("Tab");
  await type(page.getByLabel("Your solution"), "number = -number\nprint(number)");
  await type(testBox(page, 1).getByLabel("Input"), "7");
  await shows(page, 1, /^\s*7\s*$/);
  for (const input of ["99", "12"]) {
    await press(page, "Add an input");
    await page.keyboard.type(input);
  }
  await press(page, "Remove test 2");
  await shows(page, 2, "12");
  assert.deepEqual(await Promise.all([1, 2].map((number) => testBox(page, number).getByLabel("Visible").isChecked())), [true, false]);
  await check(page, "the editor");

  await press(page, "Save and try it as a student");
  await page.waitForURL(/\/suite\/try/);
  await page.getByLabel("Program").fill("print(7)");
  await press(page, "Grade it on every test");
  await sees(page, "50/100", "#outcome");
  await check(page, "trying it as a student");
  await follow(page, "Set it for a class");
  await press(page, "Set the assignment");
  await page.getByRole("button", { name: /cards/ }).first().click();
  const code = (await page.getByText(/^\w{4}-\w{4}-\w{4}$/).first().innerText()).trim();

  const student = await course.visit();
  await student.goto("/");
  await signIn(student, code);
  await student.getByRole("link", { name: /distance.from.zero/i }).first().click();
  await student.waitForSelector(".cm-content");
  await paste(student, "print(int(input()))");
  await press(student, "Submit");
  await sees(student, "100/100", "#outcome");

  await follow(page, "Problems");
  await follow(page, "Distance from zero");
  await follow(page, "Edit");
  await page.getByLabel(/^Statement/).fill("Print how far the number is from **zero**.");
  await press(page, "Save");
  await sees(page, "Corrected the statement of version 1");
  await student.reload();
  await sees(student, "how far the number is", ".statement");

  await follow(page, "Edit");
  await testBox(page, 2).getByLabel("Input").fill("-12");
  await press(page, "Save");
  await sees(page, "1 mark would change");
  await page.getByRole("row", { name: /Pupil One.*100.*50/ }).waitFor();
  await check(page, "the offer to move");
  await press(page, "Move and regrade");
  await sees(page, "Regraded 1 submission, and 1 mark changed");
  await check(page, "a problem's page");
  await student.goto("/");
  await sees(student, "50/100");
});

test("a crash, an empty test and a closed tab lose nothing that was typed", async (t) => {
  const course = new Course(t);
  await course.serve();
  let page = await course.asTeacher();
  await page.goto("/exercise");
  await page.getByLabel("Title").fill(`${MARKUP} ${LONG}`);
  await page.getByLabel(/^Statement/).fill(MARKUP);
  await page.getByLabel("Your solution").fill("print(int(open('size.txt').read()) // int(input()))");
  await testBox(page, 1).getByLabel("Input").fill("0");
  await page.setInputFiles("#attach", { name: "size.txt", mimeType: "text/plain", buffer: Buffer.from("100") });
  await page.getByRole("link", { name: "size.txt" }).waitFor();
  await shows(page, 1, "ZeroDivisionError");
  await press(page, "Save");
  await sees(page, /Test 1: the solution main.py failed on this input, at line 1.*ZeroDivisionError/, "#problem");
  await check(page, "a solution that crashes");

  await testBox(page, 1).getByLabel("Input").fill("4");
  await press(page, "Add an input");
  await press(page, "Save");
  await sees(page, "Test 2 is empty", "#problem");
  await testBox(page, 2).getByLabel("Input").fill("5");
  await testBox(page, 2).getByLabel("Expected output").fill("21");
  await shows(page, 2, 'expected "21", found "20"');

  await testBox(page, 2).getByLabel("Expected output").fill("20");
  await sees(page, "The tests are ready");
  await type(page.getByLabel("Starter code"), "# Last words");
  const context = page.context();
  await page.goto("about:blank");
  await page.close();
  await course.stop("SIGTERM");
  await course.serve();
  page = await context.newPage();
  await page.goto("/exercise");
  await sees(page, "This is your unsaved draft");
  assert.equal(await page.getByLabel("Starter code").inputValue(), "# Last words");
  assert.equal(await page.getByLabel(/^Statement/).inputValue(), MARKUP);
  await press(page, "Save");
  await sees(page, "Saved version 1");
  const [problem] = course.run("problem list");
  assert.deepEqual([problem.cases, problem.data_files], [2, ["size.txt"]]);

  // Two tabs each leave a draft.
  const tabs = [page, await context.newPage()];
  for (const tab of tabs) await tab.goto("/exercise");
  assert.equal(await page.getByLabel("Title").inputValue(), "");
  for (const [place, tab] of tabs.entries()) {
    await tab.getByLabel("Title").fill(`Draft ${place}`);
    await sees(tab, "Your draft is kept");
  }
  await page.reload();
  await page.locator("[name=title][value='Draft 1']").waitFor();
  await press(page, "Discard it");
  await page.locator("[name=title][value='Draft 0']").waitFor();
});

test("two teachers who edit at once are told, and neither loses a change", async (t) => {
  const course = new Course(t);
  await course.serve();
  const [first, second] = [await course.asTeacher(), await course.asTeacher({ javaScriptEnabled: false })];
  await writeDoubling(first);
  await follow(first, "Edit");
  await second.goto("/exercise?suite=double-it");

  await first.getByLabel(/^Statement/).fill("The first teacher's words.");
  await first.getByLabel("Starter code").fill("# From the first teacher");
  await press(first, "Save");
  await sees(first, "Saved version 2");

  await second.getByLabel(/^Statement/).fill("The second teacher's words.");
  await press(second, "Add an input");
  await testBox(second, 2).getByLabel("Input").fill("5");
  await press(second, "Run the solution");
  await shows(second, 2, "10");
  const save = async () => {
    await press(second, "Save");
    while (await second.locator("#errand").count()) await follow(second, "See if it is done");
  };
  await save();
  await sees(second, "You both changed the statement");
  assert.equal(await second.getByLabel(/^Statement/).inputValue(), "The second teacher's words.");
  assert.equal(await second.getByLabel("Starter code").inputValue(), "# From the first teacher");
  assert.equal(course.run("problem list")[0].version, 2);
  await save();
  const [problem] = course.run("problem list");
  assert.deepEqual([problem.version, problem.cases, problem.starter], [3, 2, ["main.py"]]);
});

test("calls and a test file are typed, saved and edited again", async (t) => {
  const course = new Course(t);
  await course.serve();
  const page = await course.asTeacher();
  await page.goto("/exercise");
  await page.getByLabel("Title").fill("Areas");
  await page.getByLabel("File name").fill("shapes");
  await page.getByLabel("Your solution").fill("def area(width, height):\n    return width * height\n");
  for (const call of ["area(2, 3)", "area(5, 5) == 24"]) {
    await press(page, "Add a function call");
    await page.keyboard.type(call);
  }
  await shows(page, 2, "returned 25");
  await testBox(page, 2).getByLabel("Call").fill("area(5, 5) == 25");
  await press(page, "Add a test file");
  const unitTest = "import unittest\nfrom shapes import area\n\nclass T(unittest.TestCase):\n    def test_flat(self):\n        self.assertEqual(area(0, 9), 0)\n";
  await testBox(page, 3).getByLabel("unittest, pytest or JUnit code").fill(unitTest);
  await shows(page, 1, "6");
  await shows(page, 3, "Tests found in this file: 1");
  await page.getByText("Points, limits").click();
  await page.getByLabel("Points").fill("6");
  await press(page, "Save");
  await sees(page, "Saved version 1");

  await follow(page, "Edit");
  assert.equal(await testBox(page, 3).getByLabel("unittest, pytest or JUnit code").inputValue(), unitTest);
  await testBox(page, 2).getByLabel("Visible").check();
  await press(page, "Save");
  await sees(page, "Saved version 2");
  const groups = course.run("problem list")[0].groups.map(({ name, cases, points }) => `${name} ${cases} ${points}`);
  assert.deepEqual(groups, ["visible 2 4", "hidden 1 2"]);
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { check, MARKUP } from "./checks.js";
import { Course, eventually, inEditor, PHONE, paste, press, RIGHT, SUMS, sees, typeProgram } from "./course.js";

const tabs = async (page) => (await page.getByRole("tab").allTextContents()).join(" | ");
const openTab = (page, name) => page.getByRole("tab", { name }).click();
const shown = async (page) => (await page.locator(".cm-line").allTextContents()).join("\n");

async function nameFile(page, button, name) {
  await press(page, button);
  await page.keyboard.press("Control+a");
  await page.keyboard.type(`${name}\n`);
}

const MAIN = "import tools\nn = int(input())\nprint('Count:', n)\nprint('Total:', tools.total(n))";
const TOOLS = "def total(n):\n    return sum(int(input()) for _ in range(n))";

test("files are added, renamed, uploaded and deleted, and exactly those are submitted", async (t) => {
  const course = await Course.withExercise(t, { ...SUMS, "files/notes.txt": MARKUP, "starter/main.py": "# Begin here\n" });
  const page = await course.atTask();
  assert.equal(await tabs(page), "main.py | notes.txt read-only");
  await openTab(page, "notes.txt");
  await page.locator(".cm-content").pressSequentially("x");
  assert.equal(await shown(page), MARKUP);
  await openTab(page, "main.py");
  await typeProgram(page, MAIN);

  for (const [name, why] of [["my tools", "no spaces"], ["MAIN.py", "You already have"], ["notes.txt", "Your teacher has provided"], ["../a", "can have letters"]]) {
    await nameFile(page, "New file", name);
    await sees(page, why, "#naming");
  }
  await check(page, "naming a file");
  await nameFile(page, "New file", "helper");
  await typeProgram(page, "def total(n):\n    return 1 / 0");
  await nameFile(page, "Rename", "tools.py");
  assert.equal(await tabs(page), "main.py main | tools.py | notes.txt read-only");
  await openTab(page, "main.py");
  await press(page, "Try the samples");
  assert.equal(await page.innerText(".cm-lintRange-error"), "return 1 / 0");
  assert.equal(await tabs(page), "main.py main | tools.py ✗ error | notes.txt read-only");
  await check(page, "an error in the second file");
  await openTab(page, "main.py");
  assert.equal(await page.locator(".cm-lintRange-error").count(), 0);
  await press(page, "tools.py, line 2");
  await page.keyboard.type("#");
  assert.match(await shown(page), / {4}#return/);
  await page.keyboard.press("Control+z");

  await page.setInputFiles("#files", course.write("up/tools.py", TOOLS));
  await sees(page, "tools.py is now in the editor");
  assert.deepEqual([await shown(page), await inEditor(page)], [TOOLS, MAIN]);
  await page.setInputFiles("#files", course.write("up/notes.txt", "mine"));
  await sees(page, "Your teacher has provided notes.txt, so your copy was left out");
  await page.selectOption("#language", "main.c");
  assert.match(await tabs(page), /^main\.c \| tools\.py/);
  await page.selectOption("#language", "main.py");
  await page.reload();
  await press(page, "Submit");
  await sees(page, "Score: 100/100");
  const [{ run }] = course.run("history --assignment hw");
  await page.goto(`/runs/${run}`);
  assert.deepEqual((await page.locator(".run h3").allTextContents()).filter((name) => name.endsWith(".py")), ["main.py", "tools.py"]);

  await page.goBack();
  await openTab(page, "tools.py");
  await press(page, "Delete");
  await sees(page, "tools.py is deleted");
  assert.equal(await tabs(page), "main.py | notes.txt read-only");
  await press(page, "Reset to starter code");
  assert.equal(await inEditor(page), "# Begin here\n");
  await page.locator("#history summary").first().click();
  await sees(page, "import tools", "#history");
  await page.locator("#history li", { hasText: "in main.py, with tools.py" }).first().getByRole("button").click();
  await eventually(() => tabs(page), "main.py main | tools.py | notes.txt read-only");
  await openTab(page, "tools.py");
  assert.equal(await shown(page), TOOLS);
});

test("a student who submits from a file that the program does not use is asked which they mean", async (t) => {
  const course = await Course.withExercise(t, { ...SUMS, "starter/main.py": "print('an old attempt')\n" });
  const page = await course.atTask();
  await nameFile(page, "New file", "second");
  await typeProgram(page, `${TOOLS}\n${MAIN.replace(/import tools\n|tools\./g, "")}`);
  await press(page, "Submit");
  await sees(page, "Your program starts from main.py, which does not use second.py");
  await check(page, "the question about the main file");
  assert.equal(course.submissions(), 0);
  await press(page, "Start from second.py");
  await sees(page, "Score: 100/100");

  await nameFile(page, "New file", "third");
  await page.getByRole("button", { name: "Delete" }).dblclick({ delay: 100 });
  assert.equal(await tabs(page), "second.py main | main.py");
});

test("every file outlasts a lost connection and a reload, and so does the student's own input", async (t) => {
  const course = await Course.withExercise(t, SUMS);
  const page = await course.atTask();
  await press(page, "New file");
  await sees(page, "Choose a language first");
  await page.selectOption("#language", "main.py");
  await page.route("**/draft?*", (route) => route.abort());
  await typeProgram(page, TOOLS);
  await nameFile(page, "Rename", "tools");
  await nameFile(page, "New file", "start");
  await typeProgram(page, MAIN);
  await press(page, "Make this the main file");
  await page.getByText("Your own input").click();
  await page.getByLabel("Your own input").pressSequentially("1\n4\n\n");
  await sees(page, "Not saved");
  page.once("dialog", (warning) => warning.accept());
  await page.reload();
  await eventually(() => tabs(page), "start.py main | tools.py");
  await page.unroute("**/draft?*");
  await press(page, "Try your input");
  await sees(page, "Accepted", "#outcome");

  // The tabs follow the arrow keys.
  await page.getByRole("tab", { selected: true }).focus();
  await page.keyboard.press("End");
  assert.equal(await shown(page), TOOLS);
  await page.keyboard.press("ArrowRight");
  assert.equal(await shown(page), MAIN);
});

test("Java that is typed by hand is never taken for Python, and costs no attempt as Python", async (t) => {
  const course = await Course.start(t, "--attempts 2");
  const page = await course.atTask();
  await typeProgram(page, 'import java.util.*;\nclass Main { public static void main(String[] a) { System.out.println("ROSE"); } }');
  assert.equal(await page.inputValue("#language"), "");
  await page.selectOption("#language", "main.py");
  await press(page, "Submit");
  await sees(page, "Not submitted yet. This looks like Java, but the language is set to Python 3");
  assert.deepEqual([await page.inputValue("#language"), course.submissions()], ["main.py", 0]);
  await page.keyboard.press("Enter");
  assert.deepEqual([await page.inputValue("#language"), await tabs(page)], ["main.java", "Main.java"]);

  await paste(page, RIGHT);
  await sees(page, "This looks like Python");
  assert.equal(await page.inputValue("#language"), "main.java");
  await press(page, "Submit");
  await press(page, "Submit it as Java");
  await sees(page, "Compile error", "#outcome");
});

test("a wrong output stands beside the expected one with its first difference marked, on a phone too", async (t) => {
  const course = await Course.withExercise(t, SUMS, "--policy last");
  const page = await course.atTask({ viewport: PHONE });
  await typeProgram(page, "n = int(input('How many? '))\nall = [int(input('Next: ')) for _ in range(n)]\nprint('Count:', n)\nprint('Total:', max(all))");
  await press(page, "Try the samples");
  assert.deepEqual(await page.locator("mark.difference").allTextContents(), ["9", "14"]);
  const [output, expected] = await Promise.all((await page.locator(".compared").all()).map((text) => text.boundingBox()));
  assert.ok(output.y === expected.y && expected.x + expected.width <= PHONE.width);
  assert.equal(await page.locator(".compared pre").first().innerText(), "Count: 2\nTotal: 9\n");
  await check(page, "a wrong output");

  await paste(page, SUMS["sums.py"]);
  await press(page, "Submit");
  await sees(page, "Score: 100/100");
  await paste(page, "print(1)");
  await press(page, "Submit");
  await sees(page, "This one will replace your score of 100/100");
  assert.equal(course.submissions(), 1);
});

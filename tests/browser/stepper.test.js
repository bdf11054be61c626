import assert from "node:assert/strict";
import { test } from "node:test";
import { check, MARKUP } from "./checks.js";
import { Course, PHONE, paste, press, SUMS, sees, typeProgram } from "./course.js";

/** It drops the sign of each number, which the sample does not show. */
const UNSIGNED = `def add(total, number):
    return total + abs(number)
n = int(input('How many? '))
total = 0
for _ in range(n):
    total = add(total, int(input()))
print('Count:', n)
print('Total:', total)
print(end='')`;

const stepper = (page) =>
  page.locator("#stepper").evaluate((dialog) => ({
    line: dialog.querySelector("[aria-current]")?.dataset.number,
    calls: [...dialog.querySelectorAll(".call")].map((call) =>
      [...call.querySelectorAll("h4, th, td, p")].map((part) => part.textContent.replace(" (changed)", "*")).join(" "),
    ),
    output: dialog.querySelector(".output").textContent,
  }));

test("a try opens at the first wrong output, and is stepped through by keyboard", async (t) => {
  const course = await Course.withExercise(t, SUMS);
  const page = await course.atTask({ viewport: PHONE });
  const { keyboard } = page;
  await typeProgram(page, UNSIGNED);
  await page.getByText("Your own input").click();
  await page.getByLabel("Your own input").pressSequentially("2\n5\n-3");
  await press(page, "Try your input");
  await page.getByRole("button", { name: "Step through" }).focus();
  await keyboard.press("Enter");
  await sees(page, "This line prints the first wrong output", "#stepper");
  assert.deepEqual(await stepper(page), { line: "8", calls: ["In the main program n 2 total 8 _ 1"], output: "How many? 2\n5\n-3\nCount: 2\nTotal: 8\n" });
  await check(page, "the stepper");

  for (let steps = 0; steps < 3; steps += 1) await keyboard.press("ArrowLeft");
  await sees(page, "add returns 8", "#stepper");
  assert.deepEqual(await stepper(page), {
    line: "2",
    calls: ["In add total 5 number -3", "In the main program, waiting at line 6 n 2 total 5 _ 1"],
    output: "How many? 2\n5\n-3\n",
  });
  await check(page, "the stepper inside a call");
  await keyboard.press("ArrowRight");
  assert.deepEqual((await stepper(page)).calls, ["In the main program n 2 total 8* _ 1"]);
  await keyboard.press("Home");
  assert.deepEqual(await stepper(page), { line: "1", calls: ["In the main program No variables yet"], output: "" });
  await keyboard.press("Tab");
  await keyboard.press("Enter");
  assert.equal((await stepper(page)).line, "8");
  await keyboard.press("Escape");
  await page.waitForSelector("#stepper", { state: "detached" });
  assert.equal(await page.evaluate(() => document.activeElement.textContent), "Step through");
});

test("a submission's failing input has the same replay for its student and for staff", async (t) => {
  const course = await Course.withExercise(t, SUMS);
  const page = await course.atTask();
  await paste(page, UNSIGNED);
  await press(page, "Submit");
  await press(page, "Step through this input");
  const own = await stepper(page);
  assert.equal(own.line, "8");
  assert.doesNotMatch(await page.textContent("#stepper"), /777|too long to show/);

  const teacher = await course.asTeacher();
  const [{ run }] = course.run("history --assignment hw");
  for (const [viewer, address] of [[teacher, "/work?assignment=hw&student=s1"], [teacher, `/runs/${run}`], [page, "/marks?assignment=hw"]]) {
    await viewer.goto(address);
    await press(viewer, "Step through this input");
    assert.deepEqual(await stepper(viewer), own);
  }
  await teacher.goto("/suite/try?suite=p");
  await teacher.getByLabel("Program").fill(UNSIGNED.replace("'Count:'", "'count:'"));
  await teacher.getByRole("button", { name: "Run it" }).click();
  await press(teacher, "Step through");
  assert.equal((await stepper(teacher)).line, "7");
});

test("an endless loop shows the state that repeats, and a trace's text stays text", async (t) => {
  const course = await Course.withExercise(t, SUMS);
  const page = await course.atTask();
  await page.selectOption("#language", "main.py");
  await typeProgram(page, `text = r"""${MARKUP} """\nprint(text)\nn = int(input())\nwhile n > 0:\n    left = n - 1`);
  await press(page, "Try the samples");
  await press(page, "Step through");
  await sees(page, "has been on this line before", "#stepper");
  const repeated = await stepper(page);
  assert.ok(repeated.line === "4" && repeated.output.startsWith(MARKUP));
  await check(page, "a repeated state");
  await press(page, "See step 6");
  assert.equal((await stepper(page)).line, "4");
  await press(page, "Last");
  await sees(page, /Step ([\d,]+) of \1 and more/, "#stepper");
  await press(page, "Close");

  await paste(page, "print(");
  await press(page, "Step through");
  await sees(page, /The program cannot start.*SyntaxError/);
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { check, MARKUP } from "./checks.js";
import { Course, eventually, paste, press, SUMS, sees, typeProgram } from "./course.js";

const GAME = "while True:\n    guess = int(input('Guess: '))\n    if guess == 7:\n        break\n    print('Higher' if guess < 7 else 'Lower')\nprint('Right')";

const screen = (page) => page.locator("#printed").textContent();
const asks = (page, text) => eventually(async () => `${await screen(page)} ${await page.locator(".is-waiting").count()}`, `${text} 1`);

async function running(t, source) {
  const course = await Course.withExercise(t, SUMS);
  const page = await course.atTask();
  await page.selectOption("#language", "main.py");
  await typeProgram(page, source);
  await press(page, "Run");
  return { course, page };
}

test("a student plays their own game, stops it, makes it crash and runs it again", async (t) => {
  const { course, page } = await running(t, GAME);
  await asks(page, "Guess: ");
  await check(page, "a waiting console");
  await page.keyboard.type("39");
  await page.keyboard.press("Backspace");
  await page.keyboard.press("Enter");
  await asks(page, "Guess: 3\nHigher\nGuess: ");
  // Lines that are typed early still follow their prompts.
  await page.keyboard.type("9\n7\n");
  await sees(page, "Your program has finished", "#console");
  assert.equal(await screen(page), "Guess: 3\nHigher\nGuess: 9\nLower\nGuess: 7\nRight\n");

  await press(page, "Run");
  await asks(page, "Guess: ");
  await press(page, "Stop");
  await sees(page, "You stopped the program", "#console");
  assert.equal(await page.locator("#console [data-replay]").count(), 0);

  await press(page, "Run");
  await asks(page, "Guess: ");
  await page.keyboard.type(`${MARKUP}\n`);
  await sees(page, "Your program crashed", "#console");
  assert.equal(await page.innerText(".cm-lintRange-error"), "guess = int(input('Guess: '))");
  await check(page, "a crash in the console");
  await press(page, "Step through with the same input");
  await sees(page, "The program crashes on this line", "#stepper");
  assert.equal(course.submissions(), 0);
});

test("C asks before it reads, its input can be ended, and its compile errors are marked", async (t) => {
  const course = await Course.withExercise(t, SUMS);
  const page = await course.atTask();
  const source = '#include <stdio.h>\nint main(void) { int n, all = 0; printf("Numbers: ");\nwhile (scanf("%d", &n) == 1) all += n; printf("%d", all); }';
  await typeProgram(page, source.replace("+= n", "+= m"));
  await press(page, "Run");
  await sees(page, "Compile error", "#console");
  assert.match(await page.innerText(".cm-lintRange-error"), /^while/);
  await paste(page, source);
  await press(page, "Run");
  await asks(page, "Numbers: ");
  await page.keyboard.type("1 2\n4");
  await page.keyboard.press("Control+d");
  await sees(page, "Your program has finished", "#console");
  assert.equal(await screen(page), "Numbers: 1 2\n4\n7");
  assert.equal(await page.locator("[data-replay]").count(), 0);
});

test("an endless printer is stopped with a reason, and leaves the page small", async (t) => {
  const { page } = await running(t, "while True:\n    print(1)");
  await sees(page, "Look for a print inside a loop that never ends", "#console");
  assert.match(await screen(page), /^… \(earlier output is not shown\)\n[1\n]{1000,2100}$/);
  await press(page, "Try the samples");
  await sees(page, "loop that never ends", "#outcome .hint");
  assert.ok((await page.innerText("#outcome")).length < 3000);
});

test("a lost connection loses no output and types no line twice", async (t) => {
  const { page } = await running(t, `import time\n${GAME.replace("    if guess", "    time.sleep(0.3)\n    if guess")}`);
  await asks(page, "Guess: ");
  // The line arrives, and the answer to it is lost.
  await page.route(/console\?id=\w+$/, (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await page.keyboard.type("1\n");
  await asks(page, "Guess: 1\nHigher\nGuess: ");

  await page.keyboard.type("2\n");
  await eventually(() => screen(page), "Guess: 1\nHigher\nGuess: 2\n");
  await page.context().setOffline(true);
  await page.keyboard.type("8\n");
  await sees(page, "The connection has been lost");
  await page.context().setOffline(false);
  await asks(page, "Guess: 1\nHigher\nGuess: 2\nHigher\nGuess: 8\nLower\nGuess: ");
  await sees(page, "Your program is waiting");
});

test("after a restart of the daemon the console says what happened, and Run works again", async (t) => {
  const { course, page } = await running(t, GAME);
  for (const signal of ["SIGKILL", "SIGTERM"]) {
    await asks(page, "Guess: ");
    await course.stop(signal);
    await sees(page, "The connection has been lost");
    await page.keyboard.type("5\n");
    await course.serve();
    await sees(page, "Your program is no longer running", "#console");
    await press(page, "Run");
  }
  await asks(page, "Guess: ");
  await page.keyboard.type("7\n");
  await sees(page, "Your program has finished", "#console");
});

test("a try, a reload and a second tab each end the program that was running", async (t) => {
  const { course, page } = await running(t, GAME);
  const isStoppedBy = async (action) => {
    await asks(page, "Guess: ");
    const address = await page.getAttribute("#console", "data-address");
    await action();
    await eventually(async () => (await (await page.request.get(address)).text()).includes("You stopped the program"), true);
    await press(page, "Run");
  };
  await isStoppedBy(() => press(page, "Try the samples"));
  await isStoppedBy(() => page.reload());
  await asks(page, "Guess: ");
  const other = await course.atTask();
  await press(other, "Run");
  await asks(other, "Guess: ");
  await sees(page, "You started another run", "#console");
});

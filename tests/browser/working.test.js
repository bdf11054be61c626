import assert from "node:assert/strict";
import { availableParallelism } from "node:os";
import { test } from "node:test";
import { Course, eventually, inEditor, paste, press, RIGHT, sees, signIn } from "./course.js";

const WRONG = RIGHT.replace("sum(n[2:]) % 2", "n[2] < n[4]");
const slow = (seconds) => `import time; time.sleep(${seconds})\n${RIGHT}`;

/** The texts that stand side by side, by their headings. */
const texts = (page) =>
  page.locator("#outcome .texts").first().evaluate((list) =>
    Object.fromEntries([...list.children].map(({ children: [heading, text] }) => [heading.textContent, text.textContent.trim()])),
  );

test("the statement has its formulas and pictures, and a first visit is light", async (t) => {
  const course = await Course.start(t);
  const page = await course.visit();
  const sizes = [];
  page.on("requestfinished", (request) => sizes.push(request.sizes()));
  await page.goto("/task?assignment=hw");
  await signIn(page, course.cards[0].code);
  await page.waitForSelector(".statement math msup");
  await page.getByRole("img", { name: "The board" }).waitFor();
  await page.waitForLoadState("networkidle");
  assert.deepEqual(await page.evaluate(() => performance.getEntries().filter(({ name }) => name.includes("stepper"))), []);
  const bytes = (await Promise.all(sizes)).reduce((sum, size) => sum + size.responseBodySize + size.responseHeadersSize, 0);
  t.diagnostic(`${bytes} bytes`);
  assert.ok(bytes > 100_000 && bytes < 400_000, `${bytes} bytes`);
  const [statement, editor] = [await page.locator(".statement").boundingBox(), await page.locator(".cm-editor").boundingBox()];
  assert.ok(statement.x + statement.width <= editor.x);
});

test("a try shows output, expected output and errors, and a compiler's error marks its line", async (t) => {
  const course = await Course.start(t);
  const page = await course.atTask();
  await paste(page, `${RIGHT}import sys; print('a note', file=sys.stderr)`);
  await press(page, "Try the samples");
  await sees(page, "Passed 1 of 1 sample");
  assert.deepEqual(await texts(page), { Input: "2 3 1 1 2 3", Output: "ROSE", Expected: "ROSE", Errors: "a note" });

  await paste(page, WRONG);
  await page.getByText("Your own input").click();
  await page.getByLabel("Your own input").fill("5 1 2 1 4 1");
  await press(page, "Try your input");
  assert.deepEqual(await texts(page), { Input: "5 1 2 1 4 1", Output: "ROSE", Expected: "SCARLET" });

  await page.selectOption("#language", "main.c");
  await paste(page, "#include <stdio.h>\nint main(void) {\n  return winner;\n}\n");
  await page.keyboard.press("Control+Enter");
  assert.equal(await page.innerText(".cm-lintRange-error"), "return winner;");
  await press(page, "Line 3");
  await page.keyboard.type("//");
  assert.match(await inEditor(page), / {2}\/\/return winner/);
  assert.equal(course.submissions(), 0);
});

test("a double click is one submission, watched through the queue and each subtask without a reload", async (t) => {
  const course = await Course.start(t);
  const page = await course.atTask();
  // Its first case is quick, so that it is seen to be done while the last is not.
  await paste(page, `${RIGHT}import time; time.sleep(6 if n[0] == 99 else 0)`);
  // No one student can hold every core, so it takes several to make a queue.
  const ids = Array.from({ length: Math.min(availableParallelism(), 5) }, (_, core) => `b${core}`);
  course.write("b.csv", `id\n${ids.join("\n")}\n`);
  course.run("class create B --roster b.csv");
  course.run("assignment create other --class B --suite two");
  const others = [];
  for (const { code } of course.run("class codes B")) {
    const other = await course.visit();
    await other.goto("/login");
    await signIn(other, code);
    others.push(other);
  }
  for (const [core, other] of others.entries()) {
    const multipart = { file_name: "main.py", source: slow(3 + core / 10), do: "submit" };
    await other.request.post("/task?assignment=other", { multipart });
  }
  await page.evaluate(() => {
    window.seen = [];
    const note = () => window.seen.push(document.getElementById("outcome").textContent);
    new MutationObserver(note).observe(document.getElementById("outcome"), { childList: true, subtree: true });
  });
  await page.getByRole("button", { name: "Submit" }).dblclick();
  await sees(page, "Score: 100/100");
  await sees(page, "So far 100/100", "#standing");
  const seen = (await page.evaluate(() => window.seen)).join("\n");
  if (availableParallelism() <= 5) assert.match(seen, /in the queue/i);
  assert.match(seen, /Samples✓ Acceptedsmall✓ Accepted40\/40tallWaiting/);
  assert.equal(course.submissions(), 1);
});

test("a restart in the middle of a submission, or before it arrives, loses and doubles nothing", async (t) => {
  const course = await Course.start(t);
  const page = await course.atTask();
  await paste(page, slow(2));
  await press(page, "Submit");
  await sees(page, "Testing");
  await course.stop("SIGKILL");
  await sees(page, "Waiting to reconnect to the server");
  await course.serve();
  await sees(page, "Score: 100/100");

  await course.stop("SIGTERM");
  await paste(page, WRONG);
  await page.getByRole("button", { name: "Submit" }).click();
  await sees(page, "Not submitted yet");
  await course.serve();
  await sees(page, "Score: 40/100");

  // It arrives, and its answer is lost.
  const loseTheAnswer = (route) => route.fetch().then(() => route.abort());
  await paste(page, RIGHT);
  await page.route("**/task?*", loseTheAnswer, { times: 1 });
  await press(page, "Submit");
  await sees(page, "Attempt 3", "#outcome");
  assert.equal(course.submissions(), 3);
});

test("submitting does not wait for a try, and its result is listed even if a try follows", async (t) => {
  const course = await Course.start(t);
  const page = await course.atTask();
  await paste(page, slow(2));
  await page.route("**/task?*", () => {}, { times: 1 });
  await page.getByRole("button", { name: "Try the samples" }).click();
  await sees(page, "Running your program");
  await press(page, "Submit");
  await paste(page, RIGHT);
  await press(page, "Try the samples");
  await sees(page, "100/100", "#history");
  await sees(page, "Passed 1 of 1 sample");
});

test("a late hand-in and the last attempt are asked about first", async (t) => {
  const course = await Course.start(t, "--due 2020-01-01 --late-penalty 20 --attempts 1");
  const page = await course.atTask();
  await paste(page, RIGHT);
  await press(page, "Submit");
  await sees(page, /This submission will be late.*lose 20%/);
  await sees(page, "This is your last attempt");
  await page.getByRole("link", { name: "Not yet" }).click();
  assert.equal(course.submissions(), 0);
  await page.keyboard.press("Enter");
  await press(page, "Submit anyway");
  await sees(page, "So far 80/100");
  await sees(page, "You have used all your attempts");
  assert.ok(await page.getByRole("button", { name: "Submit" }).isDisabled());
});

test("a failure has its hint and an input to try, and earlier work can be reopened", async (t) => {
  const course = await Course.start(t);
  course.run("assignment edit hw --suite snap");
  const faulty = RIGHT.replace("'SCARLET'", "'DRAW'");
  const page = await course.atTask();
  await paste(page, faulty);
  await press(page, "Submit");
  await sees(page, /A small input that the program gets wrong/);
  assert.match(await page.innerText("#outcome .hint"), /draw/i);
  await page.locator("#outcome").getByRole("img", { name: "The board" }).waitFor();
  const failing = await texts(page);
  assert.deepEqual([failing.Output, failing.Expected], ["DRAW", "SCARLET"]);

  await paste(page, RIGHT);
  await press(page, "Try this input");
  assert.deepEqual(await texts(page), { ...failing, Output: "SCARLET" });
  await press(page, "Reopen attempt 1");
  assert.equal(await inEditor(page), faulty);
  await page.getByRole("link", { name: "Attempt 1" }).click();
  await press(page, "Try this input");
  await sees(page, "A try on your input");
  assert.deepEqual(await texts(page), failing);
});

test("the score is shown while a failing input is still being looked for", async (t) => {
  const course = await Course.start(t);
  const page = await course.atTask();
  await paste(page, `${WRONG}import time; time.sleep(0 if n[0] in (9, 99) else 1)\n`);
  await press(page, "Submit");
  await sees(page, "Looking for a small input");
  await sees(page, "Score: 40/100");
  await sees(page, /A small input that the program gets wrong/);
  assert.doesNotMatch(await page.innerText("#outcome"), /Looking for/);
});

test("an exam shows only the samples until its marks are published", async (t) => {
  const course = await Course.start(t, "--exam");
  const page = await course.atTask();
  await paste(page, WRONG);
  await press(page, "Submit");
  await sees(page, "Accepted on the samples", "#outcome");
  await page.getByText("Your own input").click();
  assert.doesNotMatch(await page.innerText("#work"), /Wrong|40|tall/);
  await page.getByLabel("Your own input").fill("5 1 2 1 4 1");
  await press(page, "Try your input");
  assert.deepEqual(await texts(page), { Input: "5 1 2 1 4 1", Output: "ROSE" });
  course.run("assignment publish hw");
  await page.reload();
  await sees(page, "Score: 40/100");
});

test("without JavaScript a student signs in again, tries, uploads and submits", async (t) => {
  const course = await Course.start(t, "--attempts 2");
  const page = await course.atTask({ javaScriptEnabled: false });
  const click = (name) => page.getByRole("button", { name, exact: true }).click();
  await page.fill("#source", `\n${WRONG}`);
  await page.selectOption("#language", "main.py");
  const [card] = course.run("class codes A");
  await click("Submit");
  await signIn(page, card.code);
  assert.deepEqual([await inEditor(page), course.submissions()], [`\n${WRONG}`, 0]);
  await click("Try the samples");
  await sees(page, "Passed 1 of 1 sample");

  const seeResult = async (score) => {
    await sees(page, /has been received|Score: /);
    const link = page.getByRole("link", { name: "Check for the result" });
    await eventually(async () => (await link.count()) === 0 || link.click({ timeout: 30_000 }).then(() => false), true);
    await sees(page, score);
  };
  await click("Submit");
  await seeResult("Score: 40/100");
  await page.setInputFiles("#files", course.write("right.py", RIGHT));
  await click("Submit");
  await click("Submit anyway");
  await seeResult("Score: 100/100");
  assert.equal(course.submissions(), 2);
});

test("all of it works from the keyboard alone", async (t) => {
  const course = await Course.start(t);
  const page = await course.visit();
  const { keyboard } = page;
  const tabTo = async (text) => {
    const focused = () => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);
    for (let tabs = 0; tabs < 40 && !(await focused()).startsWith(text); tabs += 1) await keyboard.press("Tab");
    assert.ok((await focused()).startsWith(text), `Tab never reached ${text}`);
  };
  const choose = (text) => tabTo(text).then(() => keyboard.press("Enter"));
  await page.goto("/");
  await page.waitForSelector("#code:focus");
  await keyboard.type(`${course.cards[0].code}\n`);
  await sees(page, "Your assignments");
  await choose("hw");
  await page.waitForSelector(".cm-content");
  await choose("Skip to your program");
  await tabTo("Language");
  await keyboard.type("Py");
  await tabTo("Your program's source");
  await keyboard.type(RIGHT);
  await keyboard.press("Escape");
  await choose("Try the samples");
  await sees(page, "Passed 1 of 1 sample");
  await choose("Submit");
  await sees(page, "Score: 100/100");
  await choose("Reopen");
  await page.waitForSelector(".cm-focused");
  await keyboard.press("Escape");
  await choose("Sign out");
  await sees(page, "You are signed out");
});

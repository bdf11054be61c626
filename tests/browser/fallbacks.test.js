import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:net";
import { test } from "node:test";
import { Course, eventually, follow, press, RIGHT, sees, signIn } from "./course.js";

/** s1 at the task, in a browser that `prepare` has changed. */
async function atTaskWith(course, prepare) {
  const page = await course.visit();
  await prepare(page);
  await page.goto("/task?assignment=hw");
  await signIn(page, course.cards[0].code);
  return page;
}

async function signsOut(page) {
  await press(page, "Sign out");
  await page.getByRole("heading", { name: /^Sign in/ }).waitFor();
  await page.goto("/task?assignment=hw");
  assert.equal(new URL(page.url()).pathname, "/login");
}

async function type(page, text) {
  await page.selectOption("#language", "main.py");
  await page.locator(".cm-content").focus();
  await page.keyboard.insertText(text);
}

test("a browser of 2021 saves, submits and signs out", async (t) => {
  const course = await Course.start(t);
  const page = await atTaskWith(course, (page) =>
    page.addInitScript(() => {
      delete AbortSignal.timeout;
      delete SubmitEvent.prototype.submitter;
      delete window.BroadcastChannel;
      delete window.reportError;
    }),
  );
  await type(page, RIGHT);
  await eventually(() => course.draft(), RIGHT);
  await press(page, "Submit");
  await sees(page, "Score: 100");
  assert.equal(course.submissions(), 1);
  await signsOut(page);
});

test("if a script breaks in the middle of an action, the plain form takes over", async (t) => {
  const course = await Course.start(t);
  const page = await course.atTask();
  await type(page, RIGHT);
  await eventually(() => course.draft(), RIGHT);
  const breakFetch = () =>
    page.evaluate(() => {
      window.fetch = undefined;
    });
  await breakFetch();
  await press(page, "Submit");
  await sees(page, "Score: 100");
  assert.equal(course.submissions(), 1);
  await breakFetch();
  await signsOut(page);
});

test("if the scripts cannot be loaded, their plain links and buttons are shown", async (t) => {
  const course = await Course.start(t);
  const page = await atTaskWith(course, (page) => page.route("**/page.js", (route) => route.abort()));
  await page.setInputFiles("#files", course.write("main.py", `import time; time.sleep(1)\n${RIGHT}`));
  await press(page, "Save, or upload the file");
  await sees(page, "is now in the editor");
  await press(page, "Submit");
  await follow(page, "Check for the result");
  await sees(page, "Score: 100");
  await signsOut(page);
});

test("a queued run in many tabs leaves a connection free for a new submission", async (t) => {
  const course = await Course.start(t);
  await course.stop("SIGTERM");
  // With no cores and no workers, every run stays in the queue.
  const noNats = createServer((connection) => connection.destroy()).listen(0, "127.0.0.1").unref();
  await once(noNats, "listening");
  await course.launch("serve", "--listen", new URL(course.url).host, "--jobs", "0", "--nats", `nats://127.0.0.1:${noNats.address().port}`);
  const page = await course.atTask();
  await type(page, RIGHT);
  await press(page, "Submit");
  await page.waitForSelector("[data-watch]");
  const [{ run }] = course.run("history --assignment hw");
  for (let tabs = 0; tabs < 8; tabs++) {
    const tab = await page.context().newPage();
    await tab.goto(`/runs/${run}`);
    await tab.waitForSelector("[data-watch]");
  }
  await type(page, "# again\n");
  await press(page, "Submit");
  assert.equal(course.submissions(), 2);
});

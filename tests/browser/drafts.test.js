import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { Course, eventually, inEditor, paste, press, RIGHT, sees } from "./course.js";

test("typing is saved, says so, and outlasts a lost connection, a reload and a restart", async (t) => {
  const course = await Course.start(t);
  const page = await course.atTask();
  await page.locator(".cm-content").pressSequentially("a = 1");
  await sees(page, "Draft saved");
  await eventually(() => course.draft(), "a = 1");

  await page.context().setOffline(true);
  await page.keyboard.type("2");
  await sees(page, "Not saved: no connection");
  await page.context().setOffline(false);
  await eventually(() => course.draft(), "a = 12");

  // The page can be fetched, but nothing can be saved.
  await page.route("**/draft?*", (route) => route.abort());
  await page.keyboard.type("3");
  await sees(page, "Not saved");
  page.once("dialog", (warning) => warning.accept());
  await page.reload();
  await eventually(() => inEditor(page), "a = 123");
  await page.unroute("**/draft?*");
  await sees(page, "Draft saved");
  assert.equal(course.draft(), "a = 123");

  await course.stop("SIGKILL");
  await paste(page, "typed while it was down");
  await sees(page, "Not saved");
  await course.serve();
  await sees(page, "Draft saved");
  const elsewhere = await course.atTask();
  assert.equal(await inEditor(elsewhere), "typed while it was down");
  assert.equal(await elsewhere.getByText("Earlier drafts").count(), 0);
});

test("what is typed just before the lid closes is saved", async (t) => {
  const course = await Course.start(t);
  const page = await course.atTask();
  // A sleeping computer runs no timer.
  await page.evaluate(() => {
    window.setTimeout = () => 0;
  });
  await paste(page, "last words");
  await page.evaluate(() => {
    Object.defineProperty(document, "hidden", { value: true });
    document.dispatchEvent(new Event("visibilitychange"));
  });
  await eventually(() => course.draft(), "last words");
});

test("a second tab catches up, and one that has not loses nothing of the other's", async (t) => {
  const course = await Course.start(t);
  const [first, second] = [await course.atTask(), await course.atTask()];
  await paste(first, "from the first");
  await sees(first, "Draft saved");
  await second.evaluate(() => dispatchEvent(new Event("focus")));
  await eventually(() => inEditor(second), "from the first");

  await paste(first, "more from the first");
  await eventually(() => course.draft(), "more from the first");
  await paste(second, "from the second");
  await sees(second, "is kept under Earlier drafts");
  await second.getByRole("button", { name: "Reopen the draft" }).click();
  await eventually(() => inEditor(second), "more from the first");
  await second.getByRole("button", { name: "Reopen the draft" }).first().click();
  await eventually(() => inEditor(second), "from the second");
});

test("typing that a tab still holds never takes the place of newer work, and is not lost either", async (t) => {
  const course = await Course.start(t);
  const [first, second] = [await course.atTask(), await course.atTask()];
  await first.route("**/draft?*", (route) => route.abort());
  await paste(first, "older");
  await sees(first, "Not saved");
  first.once("dialog", (warning) => warning.accept());
  await first.goto("/");
  await first.unroute("**/draft?*");
  await paste(second, "newer");
  await sees(second, "Draft saved");
  await first.goto("/task?assignment=hw");
  await sees(first, "Earlier drafts", "#history");
  assert.deepEqual([await inEditor(first), course.draft()], ["newer", "newer"]);
  await first.getByRole("button", { name: "Reopen the draft" }).click();
  await eventually(() => inEditor(first), "older");
});

test("a program that has only just come from another tab is not submitted unseen", async (t) => {
  const course = await Course.start(t);
  const [first, second] = [await course.atTask(), await course.atTask()];
  await paste(first, RIGHT);
  await sees(first, "Draft saved");
  await second.evaluate(() => {
    const submitOnce = (_, observer) => {
      observer.disconnect();
      document.querySelector("button[value=submit]").click();
    };
    new MutationObserver(submitOnce).observe(document.getElementById("announcer"), { childList: true });
    dispatchEvent(new Event("focus"));
  });
  await sees(second, "Check it, and submit again");
  assert.equal(course.submissions(), 0);
});

test("each part has its own editor, which takes a dropped file or its share of a zip", async (t) => {
  const course = await Course.start(t, "--suite two");
  const page = await course.atTask();
  await paste(page, "#include <stdio.h>\n");
  assert.equal(await page.inputValue("#language"), "main.c");
  await page.getByRole("link", { name: /^two/ }).click();
  await page.waitForURL("**part=two");
  await page.waitForSelector(".cm-content");
  assert.deepEqual([await inEditor(page), course.draft("one")], ["", "#include <stdio.h>\n"]);

  const dataTransfer = await page.evaluateHandle((source) => {
    const dropped = new DataTransfer();
    dropped.items.add(new File([source], "mine.py"));
    return dropped;
  }, RIGHT);
  await page.dispatchEvent(".cm-content", "drop", { dataTransfer });
  await eventually(() => inEditor(page), RIGHT);
  assert.equal(await page.inputValue("#language"), "main.py");

  course.write("work/one/main.py", "# for one");
  course.write("work/two.c", "// for two");
  execFileSync("python3", ["-m", "zipfile", "-c", "work.zip", "work"], course.options);
  await page.setInputFiles("#files", join(course.folder, "work.zip"));
  await sees(page, "main.py is now in the editor for one");
  assert.deepEqual([await inEditor(page), course.draft("one")], ["// for two", "# for one"]);
  await page.getByRole("button", { name: "Reopen the draft" }).first().click();
  await eventually(() => inEditor(page), RIGHT);
  assert.equal(await page.inputValue("#language"), "main.py");
});

test("a PDF, a huge file, an empty editor and a closed assignment each say what to do, and lose nothing", async (t) => {
  const course = await Course.start(t);
  const page = await course.atTask();
  await press(page, "Submit");
  await sees(page, "The editor is empty");
  await paste(page, RIGHT);
  await page.setInputFiles("#files", course.write("work.pdf", "%PDF-1.7"));
  await sees(page, /is a PDF document.*paste the code/);
  await page.setInputFiles("#files", course.write("huge.zip", Buffer.alloc(5 << 20)));
  await sees(page, /over the limit upload-bytes.*paste the code/);
  course.run("assignment edit hw --closes 2020-01-01");
  await press(page, "Submit");
  await sees(page, "only a teacher can add a submission now");
  assert.deepEqual([await inEditor(page), course.draft(), course.submissions()], [RIGHT, RIGHT, 0]);
});

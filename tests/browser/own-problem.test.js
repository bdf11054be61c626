import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Course, paste, press, sees } from "./course.js";

const PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20"><script>alert(1)</script></svg>';

test("a student solves a teacher's own problem, and is shown why each try fails", async (t) => {
  const course = await Course.start(t);
  course.run("problem new climb");
  const read = (name) => readFileSync(join(course.folder, "climb", name), "utf8");
  course.write("climb/statement/problem.en.md", `${read("statement/problem.en.md")}\n![A flight](flight.svg)\n`);
  course.write("climb/statement/flight.svg", PICTURE);
  course.write("climb/attachments/starter.py", "# Begin here.\n");
  course.run("problem add climb --time-limit 20");
  course.run("assignment edit hw --suite climb");

  const page = await course.atTask();
  await sees(page, "The largest climb", ".statement");
  await page.waitForSelector(".statement math msub");
  await page.waitForFunction(() => document.querySelector(".statement img[alt='A flight']").naturalWidth === 40);
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name: "starter.py" }).click()]);
  assert.equal(readFileSync(await download.path(), "utf8"), "# Begin here.\n");

  await paste(page, "print(4)");
  await press(page, "Try the samples");
  await sees(page, 'Line 1: expected "5", found "4"', "#outcome");

  await paste(page, read("submissions/wrong_answer/ignores_order.py"));
  await press(page, "Submit");
  await sees(page, "40/100", "#outcome");
  await sees(page, /A small input that the program gets wrong/, "#outcome");
  assert.equal(await page.getByText("900 20 70").count(), 0);
  await press(page, "Try this input");
  await sees(page, "A try on your input", "#outcome");
  await sees(page, "Wrong answer", "#outcome");

  await paste(page, read("submissions/accepted/lowest_so_far.py"));
  await press(page, "Submit");
  await sees(page, "100/100", "#outcome");
  assert.equal(course.run("gradebook --assignment hw").find((mark) => mark.student === "s1").score, 100);
});

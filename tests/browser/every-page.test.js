import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { check, LONG, MARKUP } from "./checks.js";
import { Course, inEditor, paste, press, RIGHT, sees, signIn } from "./course.js";

test("every page passes axe, fits a phone, and shows people's markup as text", async (t) => {
  const course = new Course(t);
  const [id, name] = [`s${MARKUP}`, `${MARKUP}${LONG}`];
  const cases = [
    { name: MARKUP, group: "sample", input: "2\n0 0 0 4 1 2\n4 0 0 0 1 2" },
    { name: `${MARKUP}2`, group: MARKUP, input: "2\n0 0 0 1 1 1\n5 5 6 7 7 9" },
  ];
  course.write("cases.jsonl", cases.map((line) => JSON.stringify(line)).join("\n"));
  await course.serve();
  course.run("upload cases.jsonl --points 100 --suite", MARKUP);
  course.run("class create", MARKUP);
  course.run("class add", MARKUP, "--student", id, "--name", name);
  course.run("assignment create", name, "--class", MARKUP, "--suite", MARKUP, "--suite", "snap", "--due", "2020-01-01");
  course.run("assignment create exam --suite snap --exam --attempts 2 --closes 7d --class", MARKUP);
  const [card] = course.run("class codes --out cards.html", MARKUP);
  const page = await course.visit();

  await page.goto(`file://${join(course.folder, "cards.html")}`);
  await check(page, "the cards");
  await page.goto(`/login?next=${encodeURIComponent(`/${MARKUP}`)}`);
  await check(page, "signing in");
  await page.fill("#code", MARKUP);
  await press(page, "Sign in");
  await sees(page, "That code is not right");
  await check(page, "a wrong code");
  await signIn(page, card.code);
  await sees(page, "no page at this address");
  await check(page, "an unknown address");
  await page.goto("/");
  await page.getByRole("link", { name, exact: true }).click();
  await page.waitForSelector(".statement math");
  await check(page, "a new task");

  const program = `import sys, time\ntime.sleep(0.2)\ntext = r"""${MARKUP} """\nprint(text, file=sys.stderr)\nprint(text)`;
  await paste(page, `${program}\nraise Exception(text)`);
  await page.getByText("Your own input").click();
  await page.getByLabel("Your own input").fill(MARKUP);
  await press(page, "Try your input");
  await sees(page, `Exception: ${MARKUP}`);
  await check(page, "a try");
  await paste(page, `#include <stdio.h>\n#error ${MARKUP}`);
  await check(page, "a doubt about the language");
  await press(page, "Change to C");
  await press(page, "Try the samples");
  await page.getByText("The full error message").click();
  await check(page, "a compile error");
  await page.setInputFiles("#files", { name: `<u>${LONG}.pdf`, mimeType: "text/plain", buffer: Buffer.from("%PDF-1.7") });
  await sees(page, "is a PDF document");
  await check(page, "a refused upload");

  await paste(page, program);
  await press(page, "Change to Python");
  await press(page, "Submit");
  await check(page, "a warning");
  // The panel stays as it is first shown.
  await page.route("**/events", () => {});
  await press(page, "Submit anyway");
  await sees(page, "has been received");
  await check(page, "a submission being graded");
  await page.unroute("**/events");
  await page.reload();
  await sees(page, /A small input that the program gets wrong/);
  await page.waitForSelector(".cm-content");
  assert.equal(await inEditor(page), program);
  await check(page, "a failure");

  const [{ run }] = course.run("history --assignment", name);
  course.run(`comment add ${run} --line 2`, name);
  course.run("mark set 5 --reason x --assignment", name, "--student", id, "--comment", name);
  course.run("assignment publish", name);
  const results = [`/runs/${run}`, `/marks?assignment=${encodeURIComponent(name)}`, "/"];
  for (const address of results) {
    await page.goto(address);
    await sees(page, name, ".comment");
    await check(page, address);
  }
  await page.goto("/task?assignment=exam");
  await paste(page, RIGHT);
  await press(page, "Submit");
  await sees(page, "Accepted on the samples");
  await check(page, "an exam");
  await page.goto("/marks?assignment=exam");
  await check(page, "an exam's results");

  // As a browser without scripts would send the form.
  const sendPlainly = (action) => page.evaluate((to) => Object.assign(document.forms.work, { action: to }).submit(), action);
  await page.goto("/task?assignment=exam");
  await paste(page, MARKUP);
  await sees(page, "Draft saved");
  await sendPlainly("/task?assignment=gone");
  await sees(page, "Copy it from here");
  await check(page, "a program that could not be saved");
  await page.goto("/task?assignment=exam");
  await page.context().clearCookies();
  await sendPlainly("/task?assignment=exam");
  await sees(page, "Your program, which will be saved");
  assert.equal(await page.inputValue("textarea"), MARKUP);
  await check(page, "an ended sign-in");

  await page.goto("/login");
  await signIn(page, readFileSync(join(course.folder, "data/teacher.token"), "utf8").trim());
  for (const address of results) {
    await page.goto(address);
    await check(page, `${address} for a teacher`);
  }
});

import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Course, eventually, inEditor, paste, press, sees, signIn } from "./course.js";

test("a card's link signs in by a button, and leaves no code in the address bar", async (t) => {
  const course = await Course.start(t);
  const [card] = course.run("class codes A --out cards.html");
  const page = await course.visit();
  await page.goto(`file://${join(course.folder, "cards.html")}`);
  assert.equal(await page.getByRole("img", { name: "QR code" }).count(), 2);
  await sees(page, card.code);
  await page.getByRole("link").first().click();
  await eventually(() => page.inputValue("#code"), card.code);
  assert.equal(page.url(), `${course.url}/login`);
  const cookies = await page.context().cookies();
  assert.deepEqual(
    cookies.map(({ name }) => name),
    ["snapjudge-zone"],
  );
  await page.keyboard.press("Enter");
  await sees(page, "Pupil One (s1)");
  assert.match(await page.evaluate(() => document.cookie), /^snapjudge-zone=[^;]+$/);
});

test("signing out leaves nothing for the next person, in any tab or behind the Back button", async (t) => {
  const course = await Course.start(t);
  const page = await course.atTask();
  const otherTab = await page.context().newPage();
  await otherTab.goto("/task?assignment=hw");
  await page.context().setOffline(true);
  await press(page, "Sign out");
  await sees(page, "You are still signed in");
  await page.context().setOffline(false);
  await paste(page, "my secret");
  await press(page, "Sign out");
  await sees(page, "You are signed out");
  assert.equal(course.draft(), "my secret");
  await otherTab.waitForURL("**/login");
  assert.equal(await page.evaluate(() => sessionStorage.length + localStorage.length), 0);
  await page.goBack();
  await page.getByLabel("The code on your card").waitFor();
  await page.goto("/task?assignment=hw");
  await signIn(page, course.cards[1].code.toLowerCase());
  await sees(page, "Pupil Two (s2)");
  assert.equal(await inEditor(page), "");
});

test("after a sign-in has ended, what was typed is there again for its owner and nobody else", async (t) => {
  const course = await Course.start(t);
  const page = await course.atTask();
  for (const [typed, student, expected] of [["mine", 0, "mine"], ["mine too", 1, ""]]) {
    const cards = course.run("class codes A");
    await paste(page, typed);
    await page.getByRole("link", { name: "Sign in again" }).click();
    await sees(page, "Your sign-in has ended");
    await signIn(page, cards[student].code);
    await page.waitForSelector(".cm-content");
    await eventually(() => inEditor(page), expected);
    await eventually(() => course.draft(), "mine");
  }
  assert.equal(await page.evaluate(() => sessionStorage.length), 0);
});

test("home has what is open, in the reader's zone, and then past work with its mark and comments", async (t) => {
  const course = await Course.start(t, "--due 2999-03-02T09:00 --attempts 3");
  course.write("sheet.txt", "ROSE ROSE ROSE");
  course.run("assignment create old --class A --suite two --closes 2020-01-01");
  course.run("assignment create later --class A --suite two --opens 2999-01-01");
  course.run("grade sheet.txt --assignment hw --student s1");
  const { run } = course.run("grade sheet.txt --assignment old --student s1 --handed-in 2019-12-01").at(-1);
  course.run(`comment add ${run}`, "Neat work");
  course.run("mark set 55 --assignment old --student s1 --reason PRIVATE --comment", "For the method");
  course.run("assignment publish old");
  const page = await course.visit({ timezoneId: "Asia/Tokyo" });
  await page.goto("/");
  await signIn(page, course.cards[0].code);
  await sees(page, "18:00 GMT+9");
  const text = await page.innerText("main");
  assert.match(text, /Open.*hw.*40\/100.*Due .*2 attempts left.*Past assignments.*old.*Published mark 55\/100.*For the method.*Neat work/s);
  assert.doesNotMatch(text, /later|PRIVATE/);
});

test("the demo has graded work for a student and a teacher, and leaves nothing behind", async (t) => {
  const course = new Course(t);
  course.options.env.TMPDIR = course.folder;
  course.options.env.SNAPJUDGE_SERVER = "not an address";
  const demo = await course.launch("demo");
  course.url = demo.url;
  const page = await course.visit();
  for (const [link, expected] of [[demo.student_link, "how much does an int hold"], [demo.teacher_link, "Sum overflows"]]) {
    await page.goto(link);
    await press(page, "Sign in");
    await page.getByRole("link", { name: "10A/week1", exact: true }).click();
    await sees(page, expected);
  }
  assert.ok(!existsSync(join(course.folder, "data")));
  await course.stop("SIGINT");
  assert.deepEqual([course.daemon.exitCode, readdirSync(course.folder)], [0, []]);
});

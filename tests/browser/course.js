// A teacher's machine in a temporary folder, with a daemon and a Chromium to use it from.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { chromium } from "playwright-core";

export const RIGHT = "n = list(map(int, input().split()))\nprint('ROSE' if sum(n[2:]) % 2 else 'SCARLET')\n";
export const LAPTOP = { width: 1366, height: 700 };
export const PHONE = { width: 360, height: 700 };

const binary = process.env.SNAPJUDGE_BINARY;
// The headless shell is the same engine without a browser's windows, and runs these tests in about half the time.
const findChromium = "command -v chromium-headless-shell || command -v chromium";
const executablePath = execFileSync("sh", ["-c", findChromium], { encoding: "utf8" }).trim();
export const browser = await chromium.launch({ executablePath, args: ["--disable-background-networking"] });
after(() => browser.close());

/** Waits for something that another process is about to make true. */
export async function eventually(read, expected) {
  const deadline = Date.now() + 90_000;
  while (!isDeepStrictEqual(await read(), expected) && Date.now() < deadline) await new Promise((resolve) => setTimeout(resolve, 100));
  assert.deepEqual(await read(), expected);
}

export class Course {
  #contexts = [];
  #faults = [];
  /** The addresses of other servers that the test has started, and that pages may lead to. */
  peers = [];

  constructor(test) {
    this.folder = mkdtempSync(join(tmpdir(), "snapjudge-browser-"));
    const own = Object.entries(process.env).filter(([name]) => !name.startsWith("SNAPJUDGE_"));
    this.options = { cwd: this.folder, env: { ...Object.fromEntries(own), SNAPJUDGE_DATA: "data", SNAPJUDGE_NO_WARM_UP: "1", TZ: "UTC" } };
    test.after(async () => {
      await Promise.all(this.#contexts.map((context) => context.close()));
      await this.stop("SIGTERM");
      rmSync(this.folder, { recursive: true, force: true });
      assert.deepEqual(this.#faults, []);
    });
  }

  /** s1 and s2 are in class A. The suites `one` and `two` have a sample and two subtasks, and `hw` is on `one`. */
  static async start(test, rules = "") {
    const course = new Course(test);
    course.write("r.csv", "id,name\ns1,Pupil One\ns2,Pupil Two\n");
    course.write("cases/sample/1.in", "2 3 1 1 2 3");
    course.write("cases/small/1.in", "9 9 1 1 7 2");
    course.write("cases/tall/1.in", "99 9 1 1 7 3");
    await course.serve();
    for (const suite of ["one", "two"]) course.run(`upload cases --suite ${suite} --points 40,60 --time-limit 20`);
    course.run("class create A --roster r.csv");
    course.run(`assignment create hw --class A --suite one ${rules}`);
    course.cards = course.run("class codes A");
    return course;
  }

  /** s1 is in class A, whose assignment `hw` is on an exercise made of these files. */
  static async withExercise(test, files, rules = "") {
    const course = new Course(test);
    course.write("r.csv", "id,name\ns1,Pupil One\n");
    for (const [name, content] of Object.entries({ "statement.md": "# Sums\n\nAdd the numbers.", ...files })) course.write(`p/${name}`, content);
    await course.serve();
    course.run("problem add p --solution p/sums.py");
    course.run("class create A --roster r.csv");
    course.run(`assignment create hw --class A --suite p ${rules}`);
    course.cards = course.run("class codes A");
    return course;
  }

  write(name, content) {
    const path = join(this.folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
  }

  /** Gives the command's JSON Lines. `line` is split at spaces, and `more` are not. */
  run(line, ...more) {
    const words = [...line.trim().split(" "), ...more, "--json"];
    const printed = execFileSync(binary, words, { ...this.options, encoding: "utf8", stdio: "pipe" });
    return printed.split("\n").filter(Boolean).map((text) => JSON.parse(text));
  }

  /** Gives the first line that it prints. */
  async launch(...words) {
    this.daemon = spawn(binary, [...words, "--json"], { ...this.options, stdio: ["ignore", "pipe", "ignore"] });
    for await (const line of createInterface(this.daemon.stdout)) return JSON.parse(line);
    throw new Error("the daemon did not start");
  }

  /** On the same port as before, if it has served. */
  async serve(...flags) {
    this.url = (await this.launch("serve", "--listen", this.url ? new URL(this.url).host : "127.0.0.1:0", ...flags)).url;
  }

  async stop(signal) {
    if (this.daemon?.kill(signal)) await once(this.daemon, "exit");
  }

  submissions() {
    return this.run("history --assignment hw").length;
  }

  draft(part = "one") {
    try {
      return this.run(`draft show --assignment hw --student s1 --part ${part}`)[0].source;
    } catch {
      return null;
    }
  }

  /** A new browser. Any error of its scripts, or request to another host, fails the test. */
  async visit(options = {}) {
    const context = await browser.newContext({ viewport: LAPTOP, baseURL: this.url, locale: "en-GB", ...options });
    context.setDefaultTimeout(90_000);
    context.on("weberror", (fault) => this.#faults.push(fault.error().stack));
    context.on("console", (message) => /Content Security Policy/.test(message.text()) && this.#faults.push(message.text()));
    context.on("request", (request) => {
      if (![this.url, ...this.peers].some((url) => request.url().startsWith(url)) && !/^(file|data):/.test(request.url())) this.#faults.push(request.url());
    });
    this.#contexts.push(context);
    return context.newPage();
  }

  /** At the first page, as `open` leaves them but with no command. */
  async asTeacher(options = {}) {
    const page = await this.visit(options);
    await page.goto("/");
    await signIn(page, readFileSync(join(this.folder, "data/teacher.token"), "utf8").trim());
    return page;
  }

  /** s1 at the task `hw`. */
  async atTask(options = {}) {
    const page = await this.visit(options);
    await page.goto("/task?assignment=hw");
    await signIn(page, this.cards[0].code);
    await page.waitForSelector(options.javaScriptEnabled === false ? "#source" : ".cm-content");
    return page;
  }
}

export async function signIn(page, code) {
  await page.getByLabel("The code on your card").fill(code);
  await press(page, "Sign in");
  await page.getByRole("heading", { name: /^Sign in/ }).waitFor({ state: "detached" });
}

/** Waits until the page has its answer. */
export async function press(page, name) {
  await page.getByRole("button", { name, exact: true }).first().click();
  await page.waitForSelector("[aria-busy]", { state: "detached" });
}

export const follow = (page, name) => page.getByRole("link", { name, exact: true }).first().click();

export const sees = (page, text, within = "body") => page.locator(within).getByText(text).first().waitFor();

/** In place of all that is in the editor. */
export async function paste(page, text) {
  await page.locator(".cm-content").focus();
  await page.keyboard.press("Control+a");
  await page.evaluate((pasted) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", pasted);
    document.querySelector(".cm-content").dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  }, text);
}

/** Key by key, in place of all that is in the open file. A line's indentation is exactly what the text has. */
export async function typeProgram(page, text) {
  await page.locator(".cm-content").focus();
  await page.keyboard.press("Control+a");
  await page.keyboard.press("Delete");
  for (const [place, line] of text.split("\n").entries()) {
    if (place > 0) await page.keyboard.press("Enter");
    // The editor has indented the new line as it thinks best.
    while (/^ +$/.test(await page.locator(".cm-activeLine").textContent())) await page.keyboard.press("Backspace");
    await page.keyboard.type(line);
  }
}

/** An exercise that reads some numbers, and prints how many there are and their sum. */
export const SUMS = {
  "sums.py": "n = int(input())\nnumbers = [int(input()) for _ in range(n)]\nprint('Count:', n)\nprint('Total:', sum(numbers))\n",
  "sample/1.in": "2\n5\n9\n",
  "1.in": "3\n1\n-2\n777\n",
  "2.in": "1\n-4\n",
};

export const inEditor = (page) => page.inputValue("#source");

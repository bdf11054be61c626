import { test } from "node:test";
import { check, LONG, MARKUP } from "./checks.js";
import { Course, follow, press, sees } from "./course.js";

test("every page of staff passes axe, fits a phone, and shows people's markup as text", async (t) => {
  const course = new Course(t);
  await course.serve();
  const page = await course.asTeacher();
  /** Checks the page once it shows these words. */
  const at = async (words) => {
    await sees(page, words, "main");
    await check(page, words);
  };
  await at("Four steps");

  const [id, name] = [`s${MARKUP}`, `${MARKUP}${LONG}`];
  const cases = [
    { name: MARKUP, group: "sample", input: "2 3 1 1 2 3" },
    { name: `${MARKUP}2`, group: MARKUP, input: "9 9 1 1 7 3" },
  ];
  course.write("cases.jsonl", cases.map((line) => JSON.stringify(line)).join("\n"));
  course.run("upload cases.jsonl --points 100 --time-limit 20 --suite", MARKUP);
  course.run("class create", MARKUP);
  course.run("class add", MARKUP, "--student", id, "--name", name);
  course.run("assignment create", name, "--class", MARKUP, "--suite", MARKUP, "--suite", "snap", "--due", "2020-01-01", "--attempts", "9");
  const runs = [1, 2, 3].map((attempt) => {
    course.write("a.py", `# ${MARKUP} ${attempt}\nprint(r"""${MARKUP} """)`);
    return course.run("grade a.py --assignment", name, "--part", MARKUP, "--student", id).at(-1).run;
  });
  course.run(`comment add ${runs[2]} --line 1`, name);
  course.run("mark set 5 --assignment", name, "--student", id, "--reason", name, "--comment", name);

  const [assignment, inClass, suite] = [{ assignment: name }, { class: MARKUP }, { suite: MARKUP }];
  const go = (path, query) => page.goto(`${path}?${new URLSearchParams(query)}`);
  for (const [path, query, words] of [
    ["/", {}, "Not published"],
    ["/marks", { ...assignment, find: MARKUP }, "Stuck for 3 attempts"],
    ["/marks", { ...assignment, projector: "on" }, "Back to the view with names"],
    ["/report", assignment, "Hardest cases"],
    ["/work", { ...assignment, student: id, run: runs[2], file: "a.py", line: 2 }, "What changed"],
    ["/work/seen", { ...assignment, student: id }, "sees now"],
    [`/runs/${runs[2]}/cases/1`, {}, "Download the input"],
    ["/history", {}, "Upload"],
    ["/history", { cases: "on", student: id }, "Case"],
    ["/class", inClass, "Total"],
    ["/assignment", assignment, "Late penalty"],
    ["/suite", suite, "Mend the holes"],
    ["/similar", assignment, "worth a look"],
    ["/queue", {}, "Being graded"],
    ["/machine", {}, "The queue"],
  ]) {
    await go(path, query);
    await at(words);
  }

  await go("/classes");
  await page.getByLabel("Its name").fill(MARKUP);
  await press(page, "Make the class");
  await at("exists already");
  await go("/problems");
  await page.getByText("A problem of your own").click();
  await page.getByLabel("Its files").setInputFiles({ name: `<u>${LONG}.zip`, mimeType: "text/plain", buffer: Buffer.from("PK") });
  await press(page, "Add the problem");
  await at("is still here");
  await go("/students", inClass);
  await at("None yet");
  await press(page, "Make cards for the whole class");
  await at("Sign-in cards");
  await go("/students", inClass);
  await page.getByRole("button", { name: "Move or remove" }).click();
  await at("The class that they join");
  await go("/staff");
  await page.getByLabel("Their name").fill(name);
  await press(page, "Make their sign-in link");
  await at("Either tick some classes");
  await page.getByLabel(MARKUP, { exact: true }).check();
  await press(page, "Make their sign-in link");
  await at("Give them this link");

  await go("/files", assignment);
  await at("Bring work in");
  await page.getByLabel("Drop a download here").setInputFiles({ name: "<u>_snap.py", mimeType: "text/plain", buffer: Buffer.from("print(1)") });
  await press(page, "Check the matching");
  await at("Not on the roster");
  await go("/marks", assignment);
  await press(page, "Publish the marks");
  await at("will see their marks");
  await follow(page, "Cancel");
  await press(page, "Regrade");
  await at("would move");
});

// The exercise editor: it keeps a draft, previews the statement and runs the solution while the teacher types.
import { announce, ask, beforeSigningOut, element, hideStandIns, isSignedOut, parse, pause } from "./page.js";

/** How long after the last key the draft is stored, and the solution is run, in milliseconds. */
const DRAFT_DELAY = 250;
const RUN_DELAY = 900;
const RETRY_DELAY = 3000;

const form = element("#exercise form", HTMLFormElement);
const address = form.getAttribute("action") ?? "";
const draftState = element("#draft-state", HTMLElement);
const tests = document.getElementById("tests");
let isLeaving = false;

const randomKey = () => Array.from(crypto.getRandomValues(new Uint32Array(2)), (number) => number.toString(36)).join("");

/** Teachers may share a sign-in, so each browser has a draft of its own. */
function nameThisBrowser() {
  const name = /(?:^|; )snapjudge-browser=(\w+)/.exec(document.cookie)?.[1] ?? randomKey();
  // biome-ignore lint/suspicious/noDocumentCookie: a classroom network has no TLS, and so no Cookie Store.
  document.cookie = `snapjudge-browser=${name}; Path=/; SameSite=Lax; Max-Age=31536000`;
}

/** @param {string} action */
function fieldsFor(action) {
  const fields = new FormData(form);
  fields.delete("files");
  fields.set("do", action);
  return fields;
}

/** Sends the form for one purpose after each pause in the typing, with only one request at a time. */
class Updater {
  /** Whether the server has yet to see the latest change. */
  isBehind = false;
  /** @type {Promise<unknown>} */
  sending = Promise.resolve();
  #changes = 0;

  /** @param {string} action @param {number} delay @param {(reply: Document | null) => void} show */
  constructor(action, delay, show) {
    this.action = action;
    this.delay = delay;
    this.show = show;
  }

  async changed(delay = this.delay) {
    const change = ++this.#changes;
    this.isBehind = true;
    await pause(delay);
    await this.sending;
    if (change !== this.#changes || isLeaving) return;
    const asked = ask(address, { method: "POST", body: fieldsFor(this.action) });
    this.sending = asked;
    const reply = await asked;
    if (change !== this.#changes) return;
    const hasWorked = reply?.status === 200 && !isSignedOut(reply);
    this.isBehind = !hasWorked;
    this.show(hasWorked ? parse(reply) : null);
    if (!hasWorked) this.changed(RETRY_DELAY);
  }
}

/** @param {Document} reply */
function takeParts(reply) {
  for (const part of Array.from(reply.body.children)) document.getElementById(part.id)?.replaceChildren(...part.childNodes);
  document.dispatchEvent(new Event("regions-changed"));
}

const draft = new Updater("draft", DRAFT_DELAY, (reply) => {
  draftState.textContent = reply
    ? "Your draft is kept, even if you close this tab."
    : "Your draft could not be stored. Keep this tab open, and check that you are connected and signed in.";
  draftState.classList.toggle("fail", !reply);
  if (reply) takeParts(reply);
});

const results = new Updater("results", RUN_DELAY, (reply) => {
  if (!reply) return;
  takeParts(reply);
  form.classList.remove("stale");
});

function runTheSolution() {
  if (!tests) return;
  form.classList.add("stale");
  results.changed();
}

function testsChanged() {
  for (const [place, test] of Array.from(tests?.children ?? []).entries()) {
    for (const number of test.querySelectorAll(".number")) number.textContent = String(place + 1);
  }
  draft.changed();
  runTheSolution();
}

/** @param {string} kind */
function addTest(kind) {
  const template = element(`#new-${kind}`, HTMLTemplateElement);
  // A new exercise opens with an empty input, which is in the way if its tests are of another kind.
  const boxes = Array.from(tests?.querySelectorAll("textarea") ?? []);
  if (kind !== "input" && tests?.children.length === 1 && boxes.every((box) => box.value === "")) tests.replaceChildren();
  const isTheFirst = tests?.children.length === 0;
  tests?.insertAdjacentHTML("beforeend", template.innerHTML.replace(/KEY/g, randomKey()));
  const added = element("#tests > :last-child", HTMLElement);
  element("[type=checkbox]", HTMLInputElement, added).checked = isTheFirst;
  element("textarea", HTMLElement, added).focus();
}

/** @param {HTMLButtonElement} button */
function removeTest(button) {
  const test = button.closest(".test");
  const hasText = Array.from(test?.querySelectorAll("textarea") ?? []).some((box) => box.value.trim().length > 200);
  if (hasText && !confirm("Remove this test, and what is typed in it?")) return;
  test?.remove();
  element("#adding button", HTMLElement).focus();
  announce("The test was removed.");
}

/** Tab indents in the solution and the starter code, unless Esc came just before it. */
function indentWithTab() {
  let lastKey = "";
  form.addEventListener("keydown", (event) => {
    const { target: box, key, shiftKey } = event;
    const isCode = box instanceof HTMLTextAreaElement && ["code", "starter"].includes(box.name);
    // Somebody who is only passing through the box has typed nothing in it.
    if (isCode && key === "Tab" && !shiftKey && lastKey !== "Escape" && lastKey !== "") {
      event.preventDefault();
      box.setRangeText("    ", box.selectionStart, box.selectionEnd, "end");
      box.dispatchEvent(new Event("input", { bubbles: true }));
    }
    lastKey = key;
  });
  form.addEventListener("focusin", () => (lastKey = ""));
  form.addEventListener("pointerup", () => (lastKey = "pointer"));
}

/** @param {HTMLTextAreaElement} box */
function fitToText(box) {
  box.rows = Math.min(30, Math.max(box.rows, box.value.split("\n").length));
}

form.addEventListener("input", ({ target }) => {
  if (!(target instanceof HTMLElement) || target.id === "attach") return;
  // The teacher may have stopped the page from leaving.
  isLeaving = false;
  if (target instanceof HTMLTextAreaElement) fitToText(target);
  draft.changed();
  if (!["title", "statement"].includes(target.getAttribute("name") ?? "")) runTheSolution();
});

form.addEventListener("click", (event) => {
  const button = event.target instanceof Element ? event.target.closest("button") : null;
  if (!button || isLeaving) return;
  event.preventDefault();
  if (button.name === "add") addTest(button.value);
  else if (button.name === "remove") removeTest(button);
  else if (button.value !== "check") {
    // A draft that arrived after the exercise was saved would bring the old text back.
    isLeaving = true;
    draft.sending.then(() => pause(0)).then(() => button.click());
    return;
  }
  testsChanged();
});

document.getElementById("attach")?.addEventListener("change", () => element("#attach-now", HTMLElement).click());
document.getElementById("restored")?.addEventListener("submit", () => (isLeaving = true));
addEventListener("beforeunload", (event) => {
  if (isLeaving || !draft.isBehind) return;
  const isOnItsWay = navigator.sendBeacon(address, fieldsFor("draft"));
  if (!isOnItsWay || draftState.classList.contains("fail")) event.preventDefault();
});
document.addEventListener("visibilitychange", () => {
  if (document.hidden && draft.isBehind && !isLeaving) navigator.sendBeacon(address, fieldsFor("draft"));
});
beforeSigningOut.push(async () => {
  if (draft.isBehind) await draft.changed(0);
  return true;
});

nameThisBrowser();
indentWithTab();
for (const box of form.querySelectorAll("textarea")) fitToText(box);
if (Array.from(tests?.querySelectorAll("textarea") ?? []).some((box) => box.value !== "")) results.changed(0);
hideStandIns("exercise");

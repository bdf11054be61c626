// Sends a task's form without leaving the page, so the editor keeps its place and its undo history.
import { followConsole, stopConsole } from "./console.js";
import { areTheSame, CAUGHT_UP, Draft } from "./draft.js";
import { Files, filesIn } from "./files.js";
import { LanguageMenu } from "./language.js";
import { announce, ask, beforeSigningOut, button, element, hideStandIns, isSignedOut, make, parse, pause, problemIn, takeRegions } from "./page.js";
import * as unsaved from "./unsaved.js";

const form = element("#work", HTMLFormElement);
const picker = element("#files", HTMLInputElement);
const ownInput = element("#input", HTMLTextAreaElement);
const requestId = element("input[name=request]", HTMLInputElement);
const outcome = element("#outcome", HTMLElement);

const language = new LanguageMenu((from, to) => files.changeLanguage(from, to));

/** @type {Files} */
const files = new Files(language, {
  changed() {
    outcome.classList.add("outdated");
    draft.changed();
  },
  pasted: () => language.compareWith(files.read()[0].source),
  tried: () => act("try"),
  async mayDelete(name) {
    await draft.save();
    return draft.isSaved || confirm(`${name} has changes that are not saved yet, so it could not be brought back. Delete it anyway?`);
  },
  async deleted(name) {
    await draft.save();
    notify(`${name} is deleted. You can bring it back under Earlier drafts.`);
    await draft.showEarlierDrafts();
  },
});

/** @type {Draft} */
const draft = new Draft(form, {
  read: () => files.read(),
  show(newer) {
    if (!areTheSame(newer, files.read())) outcome.classList.add("outdated");
    files.show(newer);
  },
  tell: (text) => notify(text),
});

/** @param {string} text @param {string} kind */
function notify(text, kind = "") {
  const notice = make("p", { class: `notice ${kind}` }, text);
  element("#notices", HTMLElement).replaceChildren(notice);
  announce(text);
  return notice;
}

/** @param {string} text @param {string} kind */
function notifyInView(text, kind) {
  notify(text, kind).scrollIntoView({ block: "nearest" });
}

/** The list that was last marked in the editor. @type {Element | null | undefined} */
let markedErrors;

/** Marks the lines that the outcome blames, if it is about the program that is in the editor. */
function showErrors() {
  const list = outcome.querySelector("[data-about-editor] .errors");
  if (list === markedErrors) return;
  markedErrors = list;
  const errors = [...(list?.children ?? [])].flatMap((item) => {
    const file = files.compiledAs(item.getAttribute("data-file") ?? "");
    if (!file) return [];
    const line = Number(item.getAttribute("data-line"));
    const label = files.areSeveral ? `${file.name}, line ${line}` : `Line ${line}`;
    item.querySelector("strong")?.replaceChildren(button(label, () => files.goTo(file, line)));
    return [{ file, line, message: item.querySelector("span")?.textContent ?? "" }];
  });
  files.markErrors(errors);
}

function showRegions() {
  showErrors();
  element("#submit-button", HTMLButtonElement).disabled = element("#limits", HTMLElement).childElementCount > 0;
}

/** A try stores nothing, so it can be cancelled. @param {string} action */
const isTry = (action) => ["run", "try", "try-input"].includes(action);

/** @param {string} action @param {File[]} uploads */
function formFor(action, uploads) {
  const fields = draft.fields();
  fields.set("request", requestId.value);
  fields.set("do", action);
  fields.set("input", ownInput.value);
  for (const file of uploads) fields.append("files", file);
  return fields;
}

/**
 * A submission is sent until it arrives, which is safe, since the daemon takes it only once.
 * @param {FormData} body
 * @param {boolean} isSubmission
 * @param {AbortSignal} cancelled
 */
async function send(body, isSubmission, cancelled) {
  const signal = isTry(String(body.get("do"))) ? { signal: cancelled } : {};
  for (;;) {
    const reply = await ask(form.action, { method: "POST", body, ...signal });
    if (!isSubmission || (reply && reply.status !== 503)) return reply;
    notifyInView("Not submitted yet: the server cannot be reached. Keep this page open; it will keep trying.", "warning busy");
    await pause(1000);
  }
}

/** @param {Document} newer @param {number} edits How many changes there were when the form was sent. @param {ReturnType<typeof filesIn>} sent */
function takeEditor(newer, edits, sent) {
  const served = element("#source", HTMLTextAreaElement, newer);
  const id = element("input[name=base]", HTMLInputElement, newer).value;
  if (served.hasAttribute("data-replaced")) {
    draft.replace(filesIn(newer), id);
  } else if (areTheSame(filesIn(newer), sent) && id && !served.hasAttribute("data-unsaved")) {
    draft.saved(id, edits);
  }
  requestId.value = element("input[name=request]", HTMLInputElement, newer).value;
}

/** It scrolls no further than it must, so that the editor stays in view where there is room. */
function showOutcome() {
  const enough = outcome.querySelector("#problem, [data-about-editor] .errors li") ?? outcome;
  enough.scrollIntoView({ block: "nearest" });
  document.getElementById("question")?.focus();
}

/** @param {string} action @param {File[]} uploads @param {AbortSignal} cancelled */
async function carryOut(action, uploads, cancelled) {
  const verb = action.split(" ")[0];
  const doing = verb === "submit" ? "Submitting" : verb.startsWith("try") || verb === "run" ? "Running your program" : "Opening";
  notifyInView(doing, "busy");
  // A saving that is on its way must not overtake what replaces the draft. A submission waits for nothing.
  if (verb !== "submit" && !isTry(action)) await draft.save();
  const [edits, sent] = [draft.edits, files.read()];
  const reply = await send(formFor(action, uploads), verb === "submit", cancelled);
  if (cancelled.aborted) return;
  if (!reply) return notifyInView("The server cannot be reached at the moment. Your program is still here; try again.", "bad");
  if (isSignedOut(reply)) {
    draft.signedOut();
    return notifyInView("Your sign-in has ended, so your program was not sent. Sign in again with the link above the editor.", "bad");
  }
  const newer = parse(reply);
  if (!newer.getElementById("work")) return notifyInView(problemIn(reply), "bad");
  takeEditor(newer, edits, sent);
  if (verb === "try-failing") {
    ownInput.value = element("#input", HTMLTextAreaElement, newer).value;
    element("#own-input", HTMLDetailsElement).open = true;
    keepOwnInput();
  }
  takeRegions(newer);
  outcome.classList.toggle("outdated", draft.edits !== edits);
  if (["reopen", "restore", "reset"].includes(verb) && reply.status === 200) files.goToTheStart();
  else if (verb === "save") outcome.querySelector("#notices")?.scrollIntoView({ block: "nearest" });
  else showOutcome();
  followConsole(() => {
    showErrors();
    // Somebody who has gone back to their code is not interrupted.
    if (!document.activeElement?.closest(".cm-editor")) showOutcome();
  });
  announce(outcome.querySelector("#problem, #question, .notice, .lead")?.textContent ?? "");
}

/** Those that have been asked for and have not ended, oldest first. @type {{ action: string, cancel: AbortController }[]} */
const actions = [];
let lastAction = Promise.resolve();
let isLeaving = false;

const isSubmitting = () => actions.some(({ action }) => action.startsWith("submit"));

/**
 * If the script breaks, the browser sends the form itself. A submission that has already arrived is not taken twice.
 * @param {string} action
 * @param {unknown} error
 */
function sendAsPlainForm(action, error) {
  console.error(error);
  isLeaving = true;
  draft.leave();
  form.append(make("input", { type: "hidden", name: "do", value: action }));
  form.submit();
}

/** @param {{ name: string, makeMain: () => void }} unused The open file. @param {() => void} goOn */
function askWhichFile({ name, makeMain }, goOn) {
  const main = files.read()[0].name;
  const startFromIt = button(`Start from ${name}`, () => {
    makeMain();
    goOn();
  });
  const question = `Your program starts from ${main}, which does not use ${name}. Which file should it start from?`;
  const choices = make("div", { class: "actions" }, startFromIt, button(`Start from ${main}`, goOn));
  element("#notices", HTMLElement).replaceChildren(make("div", { class: "notice warning" }, question, choices));
  announce(question);
  startFromIt.focus();
}

/** A try gives way to whatever is asked for next. Anything else is waited for. @param {string} action @param {File[]} uploads */
function act(action, uploads = [], hasChosenAFile = false) {
  if (action.startsWith("submit") && isSubmitting()) return;
  if (action.startsWith("submit") && draft.hasJustCaughtUp) {
    return notifyInView(`Not submitted. ${CAUGHT_UP} Check it, and submit again.`, "warning");
  }
  // Tests that call functions may use any of the files.
  const mayAsk = !hasChosenAFile && form.dataset.takesCalls === undefined && (isTry(action) || action === "submit");
  const unused = mayAsk ? files.unusedOpenFile : null;
  if (unused) return askWhichFile(unused, () => act(action, uploads, true));
  const needsALanguage = /^(run|try|submit)/.test(action);
  const doubt = needsALanguage ? language.compareWith(files.read()[0].source) : null;
  // A program in one language that is submitted as another would waste an attempt.
  if (doubt && action === "submit") return language.askBeforeSubmitting(doubt, () => act("submit checked"));
  for (const earlier of actions) if (isTry(earlier.action)) earlier.cancel.abort();
  const cancel = new AbortController();
  actions.push({ action, cancel });
  form.setAttribute("aria-busy", "true");
  lastAction = lastAction
    .then(() => carryOut(action, uploads, cancel.signal))
    .catch((error) => sendAsPlainForm(action, error))
    .finally(() => {
      actions.shift();
      if (actions.length === 0) form.removeAttribute("aria-busy");
    });
}

/** @param {File[]} uploads */
function upload(uploads) {
  if (uploads.reduce((bytes, file) => bytes + file.size, 0) > Number(picker.dataset.mostBytes)) {
    notifyInView(element("#too-large", HTMLTemplateElement).content.textContent ?? "", "bad");
  } else if (uploads.length > 0) {
    act("save", uploads);
  }
}

const student = element("input[name=student]", HTMLInputElement).value;
const ownInputKey = `${form.dataset.draft}#input`;

function keepOwnInput() {
  unsaved.keep(ownInputKey, { student, input: ownInput.value });
}

function recoverOwnInput() {
  const kept = unsaved.kept(ownInputKey);
  if (ownInput.value || kept?.student !== student || !kept.input) return;
  ownInput.value = kept.input;
  element("#own-input", HTMLDetailsElement).open = true;
}

// Before Safari 15.4 the event does not say which button was pressed, so the browser sends the form itself.
form.addEventListener("submit", (event) => {
  if (event.submitter === undefined) return draft.leave();
  act(event.submitter?.getAttribute("value") ?? "save");
  event.preventDefault();
});
// The second half of a double click may come after a quick answer, and land on another button.
form.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target instanceof HTMLButtonElement) event.preventDefault();
});
form.addEventListener("click", (event) => {
  if (!(event.target instanceof Element) || event.target.id !== "not-yet") return;
  event.preventDefault();
  document.getElementById("question")?.remove();
  element("button[value=submit]", HTMLButtonElement).focus();
});
ownInput.addEventListener("input", keepOwnInput);
picker.addEventListener("change", () => {
  const chosen = [...(picker.files ?? [])];
  upload(chosen);
  // The plain form needs the files, should the script break.
  lastAction.then(() => {
    if (!isLeaving && picker.files?.[0] === chosen[0]) picker.value = "";
  });
});

// A file that is dropped anywhere is an upload, and never takes the page's place.
addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
addEventListener("drop", (event) => {
  if (!event.dataTransfer?.files.length) return;
  event.preventDefault();
  if ([...event.dataTransfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory)) {
    notifyInView("That is a folder. Drop the file that holds your program, or a zip of the folder.", "bad");
  } else {
    upload([...event.dataTransfer.files]);
  }
});
addEventListener("keydown", (event) => {
  if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  draft.save();
});

// Leaving by the page's own links and buttons waits for the draft.
document.addEventListener("click", async (event) => {
  const link = event.target instanceof Element ? event.target.closest(".tabs a, .brand, .history a, .more a") : null;
  if (!(link instanceof HTMLAnchorElement) || draft.isSaved || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  await draft.save();
  location.assign(link.href);
});
addEventListener("beforeunload", (event) => isSubmitting() && !isLeaving && event.preventDefault());
beforeSigningOut.push(async () => {
  await Promise.race([Promise.all([draft.save(), lastAction]), pause(5000)]);
  return (draft.isSaved && !isSubmitting()) || confirm("Your latest changes have not reached the server. Sign out and lose them?");
});

document.addEventListener("regions-changed", showRegions);
document.addEventListener("time-nearly-up", () => draft.save());
addEventListener("pagehide", stopConsole);
beforeSigningOut.push(async () => {
  stopConsole();
  return true;
});
document.addEventListener("graded", () => {
  // They may have gone back to their program, or to the statement.
  const { top } = outcome.getBoundingClientRect();
  if (top < innerHeight && !document.activeElement?.closest(".cm-editor, #own-input")) showOutcome();
});
showErrors();
draft.recover();
recoverOwnInput();
if (element("#source", HTMLTextAreaElement).hasAttribute("data-unsaved")) draft.changed();
hideStandIns("task");
// A browser that sends the form by itself gets its console with the page.
followConsole(showErrors);

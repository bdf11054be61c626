// Sends a task's form without leaving the page, so the editor keeps its place and its undo history.
import { CAUGHT_UP, Draft } from "./draft.js";
import { Editor, languageOf } from "./editor.js";
import { announce, ask, beforeSigningOut, element, hideStandIns, isSignedOut, parse, pause, problemIn, takeRegions } from "./page.js";

const form = element("#work", HTMLFormElement);
const box = element("#source", HTMLTextAreaElement);
const language = element("#language", HTMLSelectElement);
const picker = element("#files", HTMLInputElement);
const ownInput = element("#input", HTMLTextAreaElement);
const requestId = element("input[name=request]", HTMLInputElement);
const outcome = element("#outcome", HTMLElement);

/** The language of each text that another has taken the place of, for when Undo brings it back. @type {Map<string, string>} */
const replaced = new Map();

/** @param {string} fileName */
function setLanguage(fileName) {
  language.value = fileName;
  editor.setLanguage(fileName);
}

const editor = new Editor(box, {
  changed() {
    const earlier = replaced.get(editor.source);
    if (earlier) setLanguage(earlier);
    else if (!language.value) followLanguage();
    outcome.classList.add("outdated");
    draft.changed();
  },
  swapped: followLanguage,
  tried: () => act("try"),
});

const draft = new Draft(form, {
  read: () => ({ source: editor.source, fileName: language.value }),
  show({ source, fileName }) {
    if (source !== editor.source) {
      if (editor.source.trim()) replaced.set(editor.source, language.value);
      outcome.classList.add("outdated");
    }
    editor.show(source);
    setLanguage(fileName);
  },
  tell: (text) => notify(text),
});

/** @param {string} text @param {string} kind */
function notify(text, kind = "") {
  const notice = Object.assign(document.createElement("p"), { className: `notice ${kind}`, textContent: text });
  element("#notices", HTMLElement).replaceChildren(notice);
  announce(text);
  return notice;
}

/** @param {string} text @param {string} kind */
function notifyInView(text, kind) {
  notify(text, kind).scrollIntoView({ block: "nearest" });
}

/** A program in one language that is sent as another would waste an attempt. */
function followLanguage() {
  const found = languageOf(editor.source);
  const option = [...language.options].find(({ value }) => value === found);
  // A C header is at home in C++ too.
  if (!option || option.selected || (found === "main.c" && language.value === "main.cpp")) return;
  setLanguage(option.value);
  notify(`This looks like ${option.text}, so the language has been changed to match.`);
}

/** Marks the lines that the outcome blames, if it is about the program that is in the editor. */
function showErrors() {
  const items = [...outcome.querySelectorAll("[data-about-editor] .errors li")];
  const errors = items.map((item) => {
    const line = Number(item.getAttribute("data-line"));
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: `Line ${line}` });
    button.addEventListener("click", () => editor.goTo(line));
    item.querySelector("strong")?.replaceChildren(button);
    return { line, message: item.querySelector("span")?.textContent ?? "" };
  });
  editor.markErrors(errors);
}

/** It changes nothing, so it can be given up. @param {string} action */
const isTry = (action) => action === "try" || action === "try-input";

/** @param {string} action @param {File[]} files */
function formFor(action, files) {
  const fields = draft.fields();
  fields.set("request", requestId.value);
  fields.set("do", action);
  fields.set("input", ownInput.value);
  for (const file of files) fields.append("files", file);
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

/** @param {Document} newer @param {number} edits How many changes there were when the form was sent. @param {string} sent */
function takeEditor(newer, edits, sent) {
  const served = element("#source", HTMLTextAreaElement, newer);
  const id = element("input[name=base]", HTMLInputElement, newer).value;
  if (served.hasAttribute("data-replaced")) {
    draft.replace({ source: served.value, fileName: element("#language", HTMLSelectElement, newer).value }, id);
  } else if (served.value === sent && id && !served.hasAttribute("data-unsaved")) {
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

/** @param {string} action @param {File[]} files @param {AbortSignal} cancelled */
async function carryOut(action, files, cancelled) {
  const verb = action.split(" ")[0];
  const doing = verb === "submit" ? "Submitting" : verb.startsWith("try") ? "Running your program" : "Opening";
  notifyInView(doing, "busy");
  // A saving that is on its way must not overtake what replaces the draft. A submission waits for nothing.
  if (verb !== "submit" && !isTry(action)) await draft.save();
  const [edits, sent] = [draft.edits, editor.source];
  const reply = await send(formFor(action, files), verb === "submit", cancelled);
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
  }
  takeRegions(newer);
  outcome.classList.toggle("outdated", draft.edits !== edits);
  if (["reopen", "restore"].includes(verb) && reply.status === 200) editor.goTo(1);
  else if (verb === "save") outcome.querySelector("#notices")?.scrollIntoView({ block: "nearest" });
  else showOutcome();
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
  form.append(Object.assign(document.createElement("input"), { type: "hidden", name: "do", value: action }));
  form.submit();
}

/** A try gives way to whatever is asked for next. Anything else is waited for. @param {string} action @param {File[]} files */
function act(action, files = []) {
  if (action.startsWith("submit") && isSubmitting()) return;
  if (action.startsWith("submit") && draft.hasJustCaughtUp) {
    return notifyInView(`Not submitted. ${CAUGHT_UP} Check it, and submit again.`, "warning");
  }
  for (const earlier of actions) if (isTry(earlier.action)) earlier.cancel.abort();
  const cancel = new AbortController();
  actions.push({ action, cancel });
  form.setAttribute("aria-busy", "true");
  lastAction = lastAction
    .then(() => carryOut(action, files, cancel.signal))
    .catch((error) => sendAsPlainForm(action, error))
    .finally(() => {
      actions.shift();
      if (actions.length === 0) form.removeAttribute("aria-busy");
    });
}

/** @param {File[]} files */
function upload(files) {
  if (files.reduce((bytes, file) => bytes + file.size, 0) > Number(picker.dataset.mostBytes)) {
    notifyInView(element("#too-large", HTMLTemplateElement).content.textContent ?? "", "bad");
  } else if (files.length > 0) {
    act("save", files);
  }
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
language.addEventListener("change", () => {
  editor.setLanguage(language.value);
  draft.changed();
});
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

document.addEventListener("regions-changed", showErrors);
document.addEventListener("graded", () => {
  // They may have gone back to their program, or to the statement.
  const { top } = outcome.getBoundingClientRect();
  if (top < innerHeight && !document.activeElement?.closest(".cm-editor, #own-input")) showOutcome();
});
editor.setLanguage(language.value);
showErrors();
draft.recover();
if (box.hasAttribute("data-unsaved")) draft.changed();
hideStandIns("task");

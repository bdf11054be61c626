// Steps through a recorded Python run. The program can write its own trace, so all of it is shown as text.
import { button, make } from "./page.js";

/** @typedef {{ function: string, file: number, variables: { name: string, value: string }[] }} Scope */
/** @typedef {{ scope: number, line: number }} Call */
/** @typedef {{ printed?: string, typed?: string }} Turn */
/**
 * @typedef {{ number: number, kind: string, stack: Call[], depth: number, value: string | null,
 *   skipped_output: string, turns: Turn[] }} Step
 */
/**
 * @typedef {{ files: { name: string, text: string }[], scopes: Scope[], steps: Step[], opening: number,
 *   finding: string, same_as: number | null, is_unfinished: boolean }} Trace
 */
/** @typedef {{ about: string, finding: string | null, trace: Trace }} Replay The daemon has escaped the text in `about`. */

/** These findings are about where the recording stops, and blame no line. */
const IS_ONLY_THE_END = ["out_of_time", "still_running", "differs"];

const OUTPUT_CHARACTERS = 10_000;
/** Of a longer file, only the lines near the current one are shown. */
const MOST_LINES = 600;

/** @param {number} number */
const withCommas = (number) => number.toLocaleString("en");

/** @param {string} title @param {HTMLElement} content @param {string} name */
function pane(title, content, name) {
  for (const [attribute, value] of Object.entries({ tabindex: "0", role: "group", "aria-label": title })) content.setAttribute(attribute, value);
  return make("div", { class: `pane ${name}` }, make("h3", {}, title), content);
}

class Stepper {
  #trace;
  #place = 0;
  #note;
  #slider = make("input", { type: "range", min: "0", "aria-label": "Step" });
  #counter = make("span", { class: "counter" });
  #status = make("p", { class: "now", role: "status" });
  #code = make("div", { class: "code" });
  #codePane = pane("Program", this.#code, "program");
  #variables = make("div", { class: "calls" });
  #output = make("pre", { class: "output" });
  #toTheFinding;
  #buttons;
  /** Which file, and from which line, the code pane has. */
  #listed = "";

  /** @param {Replay} replay @param {HTMLElement} dialog */
  constructor({ about, finding, trace }, dialog) {
    this.#trace = trace;
    this.#note = make("p", { class: "hint finding" }, finding ?? "");
    if (trace.same_as !== null) {
      const earlier = trace.same_as;
      this.#note.append(" ", button(`See step ${withCommas(trace.steps[earlier].number)}`, () => this.#go(earlier)));
    }
    this.#toTheFinding = button(IS_ONLY_THE_END.includes(trace.finding) ? "Go to the last step" : "Go to the mistake", () => this.#go(trace.opening));
    this.#buttons = {
      first: button("First", () => this.#go(0)),
      back: button("‹ Back", () => this.#go(this.#place - 1)),
      next: button("Next ›", () => this.#go(this.#place + 1)),
      last: button("Last", () => this.#go(Infinity)),
    };
    this.#slider.max = String(trace.steps.length - 1);
    this.#slider.addEventListener("input", () => this.#go(Number(this.#slider.value)));
    const test = make("div");
    test.innerHTML = about;
    const { first, back, next, last } = this.#buttons;
    dialog.append(
      make("div", { class: "controls" }, first, back, next, last, this.#slider, this.#counter),
      make("div", { class: "remarks" }, this.#status, this.#note, this.#toTheFinding),
      make("div", { class: "views" }, this.#codePane, pane("Variables", this.#variables, "values"), pane("Output so far, with the input in blue", this.#output, "printed")),
      make("details", { open: "" }, make("summary", {}, "The input and the result"), test),
    );
    dialog.addEventListener("keydown", (event) => {
      const isScrolling = event.target instanceof HTMLElement && event.target.scrollWidth > event.target.clientWidth;
      const to = { ArrowLeft: this.#place - 1, ArrowRight: this.#place + 1, Home: 0, End: Infinity }[event.key];
      if (to === undefined || isScrolling || event.altKey || event.metaKey) return;
      event.preventDefault();
      this.#go(to);
    });
  }

  start() {
    this.#go(this.#trace.opening);
    this.#slider.focus();
  }

  /** @param {number} place */
  #go(place) {
    const { steps, opening, finding, is_unfinished: isUnfinished } = this.#trace;
    this.#place = Math.max(0, Math.min(place, steps.length - 1));
    const step = steps[this.#place];
    const total = withCommas(steps[steps.length - 1].number) + (isUnfinished ? " and more" : "");
    this.#counter.textContent = `Step ${withCommas(step.number)} of ${total}`;
    this.#slider.value = String(this.#place);
    this.#slider.setAttribute("aria-valuetext", this.#counter.textContent);
    const { first, back, next, last } = this.#buttons;
    // A disabled button would lose the keyboard's focus.
    for (const one of [first, back]) one.setAttribute("aria-disabled", String(this.#place === 0));
    for (const one of [next, last]) one.setAttribute("aria-disabled", String(this.#place === steps.length - 1));
    const isTheFinding = finding !== "nothing" && this.#place === opening;
    const hadFocus = [this.#note, this.#toTheFinding].some((part) => part.contains(document.activeElement));
    this.#note.hidden = !isTheFinding;
    this.#toTheFinding.hidden = isTheFinding || finding === "nothing";
    if (hadFocus) this.#slider.focus();
    this.#status.replaceChildren(...this.#describe(step));
    this.#showCode(step, isTheFinding && !IS_ONLY_THE_END.includes(finding));
    this.#showVariables(step);
    this.#showOutput(step, isTheFinding && finding === "wrong_output");
  }

  /** @param {Step} step */
  #innermost({ stack }) {
    const { scope, line } = stack[stack.length - 1];
    return { line, ...this.#trace.scopes[scope] };
  }

  /** @param {Step} step @returns {(string | Node)[]} */
  #describe(step) {
    const { line, file, function: name } = this.#innermost(step);
    const where = this.#trace.files.length > 1 ? `${line} of ${this.#trace.files[file].name}` : line;
    const value = make("code", {}, step.value ?? "");
    const skipped = step.number - (this.#trace.steps[this.#place - 1]?.number ?? 0) - 1;
    const words = {
      return: [make("code", {}, name), " returns ", value, "."],
      resume: [`The call has returned, and line ${where} goes on.`],
      exception: [`Line ${where} causes an error: `, value],
      end: ["The program has ended."],
    }[step.kind] ?? [`Line ${where} is about to run.`];
    return skipped > 0 ? [`The ${withCommas(skipped)} steps before this one are left out. `, ...words] : words;
  }

  /** @param {Step} step @param {boolean} isWrong */
  #showCode(step, isWrong) {
    const { line, file } = this.#innermost(step);
    const { name, text } = this.#trace.files[file];
    const from = Math.max(0, Math.floor((line - 1) / (MOST_LINES / 2)) * (MOST_LINES / 2) - MOST_LINES / 4);
    if (this.#listed !== `${file} ${from}`) {
      this.#listed = `${file} ${from}`;
      const lines = text.replace(/\n$/, "").split("\n").slice(from, from + MOST_LINES);
      this.#code.replaceChildren(...lines.map((source, place) => make("div", { "data-number": String(from + place + 1) }, source || " ")));
      this.#codePane.firstElementChild?.replaceChildren(name);
    }
    for (const marked of this.#code.querySelectorAll("[aria-current]")) marked.removeAttribute("aria-current");
    const current = this.#code.children[line - 1 - from];
    if (!(current instanceof HTMLElement) || (step.kind === "end" && !isWrong)) return;
    current.setAttribute("aria-current", "step");
    this.#code.classList.toggle("is-wrong", isWrong);
    const top = current.offsetTop - this.#code.scrollTop;
    if (top < 0 || top + current.offsetHeight > this.#code.clientHeight) this.#code.scrollTop = current.offsetTop - this.#code.clientHeight / 2;
  }

  /** The call that is running comes first. @param {Step} step */
  #showVariables(step) {
    const { scopes, steps, files } = this.#trace;
    const before = steps[this.#place - 1];
    const hiddenCalls = step.depth - step.stack.length;
    const calls = step.stack.flatMap(({ scope, line }, place) => {
      const { function: name, file, variables } = scopes[scope];
      const isComparable = before && before.depth - before.stack.length === hiddenCalls && place < before.stack.length;
      const earlier = isComparable ? scopes[before.stack[place].scope] : undefined;
      const rows = variables.map((variable) => {
        const old = earlier?.variables.find((other) => other.name === variable.name);
        const hasChanged = earlier?.function === name && old?.value !== variable.value;
        const value = hasChanged ? [make("mark", {}, variable.value), make("span", { class: "unseen" }, " (changed)")] : [variable.value];
        return make("tr", {}, make("th", { scope: "row" }, variable.name), make("td", {}, ...value));
      });
      const title = name ? `In ${name}` : files.length > 1 ? `In ${files[file].name}` : "In the main program";
      const state = place < step.stack.length - 1 ? `, waiting at line ${line}` : "";
      const table = rows.length > 0 ? make("table", {}, make("tbody", {}, ...rows)) : make("p", { class: "aside" }, "No variables yet");
      const call = make("div", { class: "call" }, make("h4", {}, title + state), table);
      return place === 0 && hiddenCalls > 0 ? [call, make("p", { class: "aside" }, `… and ${withCommas(hiddenCalls)} more calls`)] : [call];
    });
    this.#variables.replaceChildren(...calls.reverse());
  }

  /** At a wrong output, it also shows what the line is about to print. @param {Step} step @param {boolean} isWrong */
  #showOutput(step, isWrong) {
    /** @type {(string | Node)[]} */
    const backwards = [];
    let room = OUTPUT_CHARACTERS;
    for (let place = this.#place; place >= 0 && room > 0; place -= 1) {
      const { turns, skipped_output: skipped } = this.#trace.steps[place];
      for (const { printed, typed } of place < this.#place ? [...turns].reverse() : []) {
        const text = (printed ?? typed ?? "").slice(-OUTPUT_CHARACTERS);
        backwards.push(typed === undefined ? text : make("kbd", {}, text));
        room -= text.length + 5;
        if (room <= 0) break;
      }
      if (skipped) backwards.push(`…\n${skipped.slice(-OUTPUT_CHARACTERS / 4)}`);
      room -= skipped.length;
    }
    const coming = step.turns.slice(0, 100).map(({ printed, typed }) =>
      typed === undefined ? make("mark", { class: "difference" }, (printed ?? "").slice(0, OUTPUT_CHARACTERS)) : make("kbd", {}, typed.slice(0, OUTPUT_CHARACTERS)),
    );
    this.#output.replaceChildren(room > 0 ? "" : "…", ...backwards.reverse(), ...(isWrong ? coming : []));
    this.#output.scrollTop = this.#output.scrollHeight;
  }
}

/** @type {Promise<unknown> | undefined} */
let styleSheet;

/** @param {Replay} replay */
export async function showReplay(replay) {
  styleSheet ??= new Promise((resolve) => {
    const link = make("link", { rel: "stylesheet", href: new URL("stepper.css", import.meta.url).href });
    for (const outcome of ["load", "error"]) link.addEventListener(outcome, resolve);
    document.head.append(link);
  });
  await styleSheet;
  const opener = document.activeElement;
  const dialog = make("dialog", { id: "stepper", "aria-labelledby": "stepper-title" });
  const close = () => {
    dialog.remove();
    // After Esc this runs a little later, and by then the focus may have been put somewhere else.
    if (opener instanceof HTMLElement && document.activeElement === document.body) opener.focus();
  };
  dialog.append(make("div", { class: "title" }, make("h2", { id: "stepper-title" }, "Step through"), button("Close", close)));
  dialog.addEventListener("close", close);
  const stepper = new Stepper(replay, dialog);
  document.getElementById("stepper")?.remove();
  document.body.append(dialog);
  // Safari before 15.4 has no dialogs, and shows this one as a plain box.
  if (dialog.showModal) dialog.showModal();
  else dialog.setAttribute("open", "");
  stepper.start();
}

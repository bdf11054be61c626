// Saves what is typed, says whether it is saved, and keeps trying until it is.
import { ask, element, isData, isSignedOut, parse, problemIn, takeRegions, timeLimit } from "./page.js";
import * as unsaved from "./unsaved.js";

export const CAUGHT_UP = "The editor now has the newer draft from another tab or computer.";

const AFTER_A_PAUSE_OF = 700;
const RETRY_AFTER = 3000;
/** A browser finishes a request for a page that has gone only if the request is small. */
const MOST_KEPT_ALIVE = 15_000;

/** @typedef {import("./files.js").SourceFile} SourceFile */
/** @typedef {{ read: () => SourceFile[], show: (files: SourceFile[]) => void, tell: (text: string) => void }} Surroundings */

/** @param {SourceFile[]} one @param {SourceFile[]} other */
export const areTheSame = (one, other) =>
  one.length === other.length && one.every(({ name, source }, place) => name === other[place].name && source === other[place].source);

export class Draft {
  #form;
  #page;
  #address;
  #edits = 0;
  /** How many of those changes the daemon has. */
  #savedEdits = 0;
  #timer = 0;
  #caughtUpAt = 0;
  #isFailing = false;
  #isBackedUp = false;
  /** One request at a time, so that each knows what the last one did. @type {Promise<unknown>} */
  #turn = Promise.resolve();
  /** @type {Promise<void> | null} */
  #waiting = null;

  /** @param {HTMLFormElement} form @param {Surroundings} page */
  constructor(form, page) {
    this.#form = form;
    this.#page = page;
    this.#address = form.dataset.draft ?? "";
    document.addEventListener("visibilitychange", () => (document.hidden ? this.#send() : this.catchUp()));
    addEventListener("focus", () => this.catchUp());
    addEventListener("online", () => this.save());
    addEventListener("beforeunload", (event) => {
      const wouldBeLost = this.#isFailing || !this.#isSmall;
      if (!this.isSaved && wouldBeLost) event.preventDefault();
    });
    document.addEventListener("signed-out", () => this.leave());
  }

  /** Lets the page go without another saving or a question, because its form is being sent or its owner has gone. */
  leave() {
    this.#savedEdits = this.#edits;
  }

  /** @param {string} name */
  #field(name) {
    return element(`input[name=${name}]`, HTMLInputElement, this.#form);
  }

  get #isSmall() {
    const files = this.#page.read();
    // Each file's fields have headers of their own.
    return files.reduce((length, { source }) => length + source.length + 100, 0) <= MOST_KEPT_ALIVE;
  }

  get isSaved() {
    return this.#savedEdits === this.#edits;
  }

  /** The click that brought this tab forward may have been on a button, and meant for the text that was there. */
  get hasJustCaughtUp() {
    return Date.now() - this.#caughtUpAt < 1500;
  }

  get edits() {
    return this.#edits;
  }

  /** Brings back what this tab held when it was last left, if the daemon never got that. */
  async recover() {
    const [kept, served] = [unsaved.kept(this.#address), this.#page.read()];
    const files = kept?.files;
    if (!files || kept.student !== this.#field("student").value) return;
    if (areTheSame(files, served) || kept.base === this.#field("base").value) {
      this.#page.show(files);
      return this.changed();
    }
    // Something newer has been saved since. That stays the draft, and this becomes an earlier one.
    await this.inTurn(async () => {
      if (!(await this.#sendAsAnother(files))) return;
      unsaved.forget(this.#address);
      this.#field("base").value = await this.#sendAsAnother(served);
      await this.#showKeptDraft();
    });
  }

  /** Saves `files` as a new draft, and keeps the old one under Earlier drafts. @param {SourceFile[]} files @returns {Promise<string>} Its id, or nothing if that failed. */
  async #sendAsAnother(files) {
    const body = this.fields(files);
    for (const name of ["base", "editor"]) body.delete(name);
    const reply = await ask(this.#address, { method: "POST", body });
    return isData(reply) ? String(JSON.parse(reply.text).id) : "";
  }

  changed() {
    this.#edits += 1;
    this.#backUp();
    if (!this.#isFailing) this.#say("Saving…");
    this.#saveIn(AFTER_A_PAUSE_OF);
  }

  #backUp() {
    const [student, base] = ["student", "base"].map((name) => this.#field(name).value);
    this.#isBackedUp = unsaved.keep(this.#address, { files: this.#page.read(), student, base });
  }

  /** Schedules a save, unless one is scheduled already, so continuous typing is still saved. @param {number} milliseconds */
  #saveIn(milliseconds) {
    this.#timer ||= window.setTimeout(() => {
      this.#timer = 0;
      this.save();
    }, milliseconds);
  }

  /** @template T @param {() => Promise<T>} request @returns {Promise<T>} */
  inTurn(request) {
    const done = this.#turn.then(request);
    this.#turn = done.catch(() => {});
    return done;
  }

  /** However slow the daemon is, only one more saving waits. */
  save() {
    this.#waiting ??= this.inTurn(() => {
      this.#waiting = null;
      return this.#send();
    });
    return this.#waiting;
  }

  /** The form's fields that say what the draft is. */
  fields([main, ...others] = this.#page.read()) {
    const fields = new FormData();
    for (const name of ["student", "base", "editor"]) fields.set(name, this.#field(name).value);
    fields.set("edits", String(this.#edits));
    fields.set("file_name", main.name);
    fields.set("source", main.source);
    for (const { name, source } of others) {
      fields.append("other_name", name);
      fields.append("other_source", source);
    }
    return fields;
  }

  async #send() {
    if (this.isSaved) return;
    const [edits, keepalive] = [this.#edits, this.#isSmall];
    const signal = timeLimit(20_000);
    const reply = await ask(this.#address, { method: "POST", body: this.fields(), keepalive, signal });
    if (isData(reply)) {
      const { id, keptOther } = JSON.parse(reply.text);
      this.saved(String(id), edits);
      if (keptOther) await this.#showKeptDraft();
      return;
    }
    if (!reply) this.failed("Not saved: no connection. Keep this tab open, and your draft will be saved when the connection is back.");
    else if (isSignedOut(reply)) this.signedOut();
    else this.failed(`Not saved. ${problemIn(reply)}`);
    this.#saveIn(RETRY_AFTER);
  }

  async #showKeptDraft() {
    this.#page.tell("Two tabs or computers had different drafts. The other draft is kept under Earlier drafts.");
    await this.showEarlierDrafts();
  }

  async showEarlierDrafts() {
    const reply = await ask(this.#form.action);
    if (reply?.status === 200) takeRegions(parse(reply), "#history");
  }

  /** @param {string} id @param {number} edits How many changes it holds. */
  saved(id, edits) {
    if (edits < this.#savedEdits) return;
    this.#field("base").value = id;
    [this.#savedEdits, this.#isFailing] = [edits, false];
    if (this.isSaved) unsaved.forget(this.#address);
    else this.#backUp();
    this.#say(this.isSaved ? "Draft saved" : "Saving…");
  }

  /** @param {SourceFile[]} files @param {string} id */
  replace(files, id) {
    this.#page.show(files);
    this.saved(id, this.#edits);
  }

  /** @param {...(string | Node)} why */
  failed(...why) {
    this.#isFailing = true;
    this.#say(...why);
  }

  signedOut() {
    const link = document.createElement("a");
    link.href = `/login?next=${encodeURIComponent(location.pathname + location.search)}`;
    link.textContent = "Sign in again";
    // This tab can be left only if what is typed will come back with it.
    if (!this.isSaved && !this.#isBackedUp) link.target = "_blank";
    link.addEventListener("click", () => {
      this.#isFailing = false;
    });
    this.failed("Your sign-in has ended. ", link, ", and your program will still be here.");
  }

  /** @param {...(string | Node)} words */
  #say(...words) {
    const status = element("#saving", HTMLElement);
    const text = words.map((word) => (typeof word === "string" ? word : word.textContent)).join("");
    if (status.textContent !== text) status.replaceChildren(...words);
    status.classList.toggle("failing", this.#isFailing);
  }

  /** Takes up what another tab or computer has saved, unless something has been typed here. */
  catchUp() {
    return this.inTurn(async () => {
      if (!this.isSaved) return this.#send();
      const reply = await ask(this.#address, { signal: timeLimit(5000) });
      if (reply && isSignedOut(reply)) return this.signedOut();
      if (!isData(reply) || !this.isSaved || this.#form.hasAttribute("aria-busy")) return;
      const { student, draft } = JSON.parse(reply.text);
      if (student !== this.#field("student").value) return this.signedOut();
      if (!draft) return;
      const before = this.#page.read();
      this.replace(draft.files, String(draft.id));
      if (areTheSame(this.#page.read(), before)) return;
      this.#caughtUpAt = Date.now();
      this.#page.tell(CAUGHT_UP);
    });
  }
}

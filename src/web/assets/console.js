// Shows what a running program prints, and sends it what the student types.
//
// It long-polls the daemon, and each request says how many events it has received. After a lost connection it
// therefore resumes where it was, and no line is typed twice.
import { announce, ask, element, isData, isSignedOut, make, pause, problemIn, timeLimit } from "./page.js";

/** The screen keeps only the end of a long output, so that an endless printer cannot slow the page down. */
const MOST_CHARACTERS = 30_000;
const MOST_PIECES = 1000;
const MOST_LINES = 1000;
/** A request may be 16 KiB, and a character up to four bytes. */
const CHARACTERS_A_REQUEST = 4000;

/** Colours, cursor movements and other control characters, which this screen does not act on. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the point.
const CONTROLS = /\u001b\[[\d;?]*[a-zA-Z]|[\u0000-\u0008\u000b-\u001f\u007f\u202a-\u202e\u2066-\u2069]/g;

/** @typedef {{ kind: "started" | "output" | "errors" | "typed" | "waiting", text: string }} ConsoleEvent */

class Console {
  #panel;
  #address;
  #ended;
  #screen;
  #printed;
  #line;
  /** Every line that has been typed. A null is the end of the input. @type {(string | null)[]} */
  #inputs = [];
  /** How many of those the daemon has, and how many the program has been given. */
  #sent = 0;
  #given = 0;
  #isSending = false;
  #isOver = false;
  #isStopping = false;
  #hasPrinted = false;
  #state = "Starting…";
  #reading = new AbortController();

  /** @param {HTMLElement} panel @param {() => void} ended */
  constructor(panel, ended) {
    this.#panel = panel;
    this.#address = panel.dataset.address ?? "";
    this.#ended = ended;
    this.#screen = element("#screen", HTMLElement, panel);
    this.#printed = element("#printed", HTMLElement, panel);
    this.#line = element("#line", HTMLInputElement, panel);
    this.#listen();
    this.#line.focus({ preventScroll: true });
    this.#read();
  }

  get isOnThePage() {
    return this.#panel.isConnected;
  }

  #listen() {
    element("#stop", HTMLButtonElement, this.#panel).addEventListener("click", () => this.stop());
    element("#end-input", HTMLButtonElement, this.#panel).addEventListener("click", () => this.#endTheInput());
    this.#screen.addEventListener("click", () => getSelection()?.isCollapsed && this.#line.focus());
    this.#line.addEventListener("input", () => {
      this.#line.size = Math.max(14, this.#line.value.length + 2);
    });
    this.#line.addEventListener("keydown", (event) => {
      const hasNoSelection = this.#line.selectionStart === this.#line.selectionEnd;
      if (event.key === "Enter" && !event.isComposing) this.#type([this.#line.value], "");
      else if (event.ctrlKey && event.key === "d") this.#endTheInput();
      else if (event.ctrlKey && event.key === "c" && hasNoSelection) this.stop();
      else return;
      event.preventDefault();
    });
    // The field itself would join pasted lines into one.
    this.#line.addEventListener("paste", (event) => {
      const pasted = event.clipboardData?.getData("text/plain") ?? "";
      if (!pasted.includes("\n")) return;
      event.preventDefault();
      const { value, selectionStart, selectionEnd } = this.#line;
      const lines = (value.slice(0, selectionStart ?? 0) + pasted + value.slice(selectionEnd ?? 0)).split(/\r?\n/);
      const unfinished = lines.pop() ?? "";
      this.#type(lines, unfinished);
    });
  }

  /** @param {(string | null)[]} inputs @param {string} unfinished What stays in the field. */
  #type(inputs, unfinished) {
    if (this.#inputs.includes(null)) return;
    this.#inputs = this.#inputs.concat(inputs);
    this.#line.value = unfinished;
    this.#line.size = 14;
    this.#show([]);
    this.#send();
  }

  #endTheInput() {
    this.#type(this.#line.value ? [this.#line.value, null] : [null], "");
    this.#retire([this.#line, element("#end-input", HTMLElement, this.#panel)]);
  }

  /** Hides controls without losing the keyboard's place. @param {HTMLElement[]} controls */
  #retire(controls) {
    if (controls.some((control) => control.contains(document.activeElement))) this.#screen.focus({ preventScroll: true });
    for (const control of controls) control.hidden = true;
  }

  /** @param {object} body */
  #post(body) {
    return ask(this.#address, { method: "POST", body: JSON.stringify(body), keepalive: true, signal: timeLimit(10_000) });
  }

  async #send() {
    if (this.#isSending) return;
    this.#isSending = true;
    while (this.#sent < this.#inputs.length && !this.#isOver) {
      let room = CHARACTERS_A_REQUEST;
      const fits = (/** @type {string | null} */ line, /** @type {number} */ place) => {
        room -= (line?.length ?? 0) + 1;
        return place === 0 || room >= 0;
      };
      const lines = this.#inputs.slice(this.#sent).filter(fits);
      const reply = await this.#post({ earlier: this.#sent, lines });
      if (reply?.status === 204) {
        this.#sent += lines.length;
      } else if (!reply || reply.status >= 500 || reply.status === 200) {
        await pause(1000);
      } else {
        this.#inputs.length = this.#sent;
        this.#show([]);
        this.#say(`That was not sent. ${problemIn(reply)}`);
      }
    }
    this.#isSending = false;
  }

  async stop() {
    if (this.#isOver || this.#isStopping) return;
    this.#isStopping = true;
    const reply = await this.#post({ stop: true });
    // If the daemon cannot be told, it stops the program by itself once that has been idle for a while.
    if (reply?.status !== 204 || !this.isOnThePage) this.#finish(make("p", { class: "ending" }, "You stopped the program."));
  }

  async #read() {
    for (let seen = 0; !this.#isOver; ) {
      this.#reading = new AbortController();
      const reading = this.#reading;
      const timer = setTimeout(() => reading.abort(), 30_000);
      const reply = await ask(`${this.#address}&seen=${seen}`, { signal: reading.signal });
      clearTimeout(timer);
      if (this.#isOver) return;
      if (isData(reply)) {
        const news = JSON.parse(reply.text);
        seen = news.seen;
        this.#show(news.events);
        if (news.ending) return this.#showEnding(news.ending);
        // The page gets time to answer the student between large pieces.
        if (reply.text.length > 2000) await pause(50);
      } else if (reply && isSignedOut(reply)) {
        this.#fail("Your sign-in has ended. Sign in again, and then run your program again.");
      } else if (reply?.status === 404) {
        this.#fail("Your program is no longer running. The server may have been restarted, or you may have run a program in another tab. Press Run to start it again.");
      } else {
        this.#say("The connection has been lost. Trying to reconnect…");
        await pause(1000);
        // A read that has nothing to report would wait, and the page would go on saying that it is not connected.
        if ((await this.#post({ earlier: 0, lines: [] }))?.status === 204) this.#say(this.#state);
      }
    }
  }

  /** @param {string} text */
  #say(text) {
    const status = element("#console-state", HTMLElement, this.#panel);
    if (status.textContent !== text) status.textContent = text;
  }

  /** @param {ConsoleEvent[]} events */
  #show(events) {
    const wasAtTheEnd = this.#screen.scrollHeight - this.#screen.scrollTop - this.#screen.clientHeight < 40;
    this.#given += events.filter(({ kind }) => kind === "typed").length;
    for (const { kind, text } of events.slice(-MOST_PIECES)) {
      const shown = text.slice(-MOST_CHARACTERS).replace(CONTROLS, "");
      if (kind === "typed") this.#printed.append(make("kbd", {}, `${shown}\n`));
      else if (shown) this.#printed.append(make("span", kind === "errors" ? { class: "errors-text" } : {}, shown));
      this.#hasPrinted ||= kind !== "typed" && text !== "";
    }
    this.#dropOldOutput();
    const held = this.#inputs.slice(this.#given).filter((line) => line !== null);
    element("#unsent", HTMLElement, this.#panel).textContent = held.slice(0, 50).map((line) => `${line}\n`).join("");
    const last = events[events.length - 1];
    if (last) {
      this.#state = last.kind === "waiting" ? "Your program is waiting. Type your answer, and press Enter." : "Running…";
      this.#panel.classList.toggle("is-waiting", last.kind === "waiting");
      this.#say(this.#state);
    }
    if (wasAtTheEnd || events.length === 0) this.#screen.scrollTop = this.#screen.scrollHeight;
  }

  #dropOldOutput() {
    let characters = MOST_CHARACTERS;
    let lines = MOST_LINES;
    const pieces = [...this.#printed.children].reverse();
    const firstDropped = pieces.findIndex((piece, place) => {
      const text = piece.textContent ?? "";
      const kept = characters > 0 && lines > 0 ? text.slice(-characters).split("\n").slice(-lines - 1) : [];
      const keptText = kept.join("\n");
      characters -= keptText.length;
      lines -= kept.length - 1;
      if (keptText === text && place < MOST_PIECES) return false;
      piece.textContent = keptText;
      return true;
    });
    if (firstDropped < 0) return;
    for (const piece of pieces.slice(firstDropped + 1)) piece.remove();
    this.#printed.prepend("… (earlier output is not shown)\n");
    while (this.#printed.firstChild?.nextSibling instanceof Text) this.#printed.firstChild.remove();
  }

  /** @param {{ html: string, isNormal: boolean }} ending The daemon has escaped all of the program's text in it. */
  #showEnding({ html, isNormal }) {
    const written = make("div");
    written.innerHTML = html;
    /** @param {string} id */
    const copyOf = (id) => element(id, HTMLTemplateElement, this.#panel).content.cloneNode(true);
    const hasRun = this.#state !== "Starting…";
    if (isNormal && !this.#hasPrinted) written.append(copyOf("#if-silent"));
    // A program that was stopped while it waited would crash in a replay, because its next line was never typed.
    if (hasRun && !this.#panel.classList.contains("is-waiting")) written.append(copyOf("#after-its-end"));
    const typed = this.#inputs.slice(0, this.#given).map((line) => `${line}\n`);
    written.querySelector("[data-replay]")?.setAttribute("data-input", typed.join(""));
    this.#finish(written);
    if (!hasRun) this.#retire([this.#screen]);
  }

  /** @param {string} why */
  #fail(why) {
    this.#finish(make("p", { class: "notice bad" }, why));
  }

  /** @param {HTMLElement} ending */
  #finish(ending) {
    if (this.#isOver) return;
    this.#isOver = true;
    this.#reading.abort();
    if (!this.isOnThePage) return;
    this.#retire(["#line", "#unsent", "#console-buttons", "#console-state"].map((id) => element(id, HTMLElement, this.#panel)));
    this.#panel.classList.remove("is-waiting");
    element("#console-ending", HTMLElement, this.#panel).replaceChildren(ending);
    announce(ending.querySelector(".ending")?.textContent ?? ending.textContent ?? "");
    this.#ended();
  }
}

/** @type {Console | null} */
let current = null;

export function stopConsole() {
  current?.stop();
}

/** Takes charge of a console that has just appeared on the page. @param {() => void} ended */
export function followConsole(ended) {
  const panel = document.getElementById("console");
  if (panel && !current?.isOnThePage) current = new Console(panel, ended);
}

// Whatever takes a console's place on the page ends its program.
document.addEventListener("regions-changed", () => current?.isOnThePage || stopConsole());

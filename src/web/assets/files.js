// A program's files, in tabs above the editor. The form's own fields always hold exactly what the tabs show.
import { Editor } from "./editor.js";
import { announce, button, element, make } from "./page.js";

/** @typedef {{ name: string, source: string }} SourceFile */
/** @typedef {{ name: string, buffer: import("./editor.js").Buffer, errors: number, extensions?: string[] }} Tab A provided file has `extensions`. */
/**
 * @typedef {import("./editor.js").Listeners & {
 *   mayDelete: (name: string) => Promise<boolean>,
 *   deleted: (name: string) => void,
 * }} Listeners
 */

/** The files in a page's form, with the main file first. @param {Document} page @returns {SourceFile[]} */
export function filesIn(page) {
  /** @param {string} selector */
  const values = (selector) => [...page.querySelectorAll(selector)].map((field) => /** @type {HTMLInputElement} */ (field).value);
  const sources = values("#work [name=source], #work [name=other_source]");
  return values("#work [name=file_name], #work [name=other_name]").map((name, place) => ({ name, source: sources[place] }));
}

/** @param {string} path */
const baseOf = (path) => path.slice(path.lastIndexOf("/") + 1).toLowerCase();

export class Files {
  #box = element("#source", HTMLTextAreaElement);
  #strip = make("div", { role: "tablist", "aria-label": "Files" });
  #nameField = element("#file-name", HTMLInputElement);
  #language;
  #listeners;
  #editor;
  /** The student's own, with the main file first. @type {Tab[]} */
  #own;
  /** @type {Tab[]} */
  #allProvided;
  #open;
  /** The file that the name field is for, or null for a new one. @type {Tab | null} */
  #renaming = null;

  /** @param {import("./language.js").LanguageMenu} language @param {Listeners} listeners */
  constructor(language, listeners) {
    this.#language = language;
    this.#listeners = listeners;
    this.#editor = new Editor(this.#box, { ...listeners, changed: () => this.#textChanged() });
    this.#own = filesIn(document).map((file) => this.#newTab(file));
    this.#allProvided = [...document.querySelectorAll("#provided-files details")].map((details) => ({
      name: details.getAttribute("data-name") ?? "",
      buffer: this.#editor.newBuffer(element("textarea", HTMLTextAreaElement, details).value, true),
      errors: 0,
      extensions: (details.getAttribute("data-extensions") ?? "").split(" ").filter(Boolean),
    }));
    this.#open = this.#own[0];
    this.#editor.element.id = "open-file";
    this.#editor.element.setAttribute("role", "tabpanel");
    this.#editor.element.setAttribute("aria-labelledby", "open-tab");
    element("#file-tabs", HTMLElement).append(this.#strip);
    this.#listen();
    this.#render();
  }

  #listen() {
    /** @param {string} id @param {(event: MouseEvent) => unknown} pressed */
    const on = (id, pressed) => element(id, HTMLButtonElement).addEventListener("click", pressed);
    on("#new-file", () => this.#askForAName(null));
    on("#rename-file", () => this.#askForAName(this.#open));
    // The second half of a double click would delete the next file too.
    on("#delete-file", ({ detail }) => detail < 2 && this.#delete(this.#open));
    on("#make-main", () => this.#makeMain(this.#open));
    on("#name-file", () => this.#takeName());
    on("#cancel-naming", () => this.#stopNaming());
    this.#nameField.addEventListener("keydown", (event) => {
      if (event.key === "Enter") this.#takeName();
      else if (event.key === "Escape") this.#stopNaming();
      else return;
      // Otherwise the key would go on to the editor, which now has the focus.
      event.preventDefault();
    });
    this.#strip.addEventListener("keydown", (event) => {
      const tabs = this.#tabs;
      const place = tabs.indexOf(this.#open);
      const next = { ArrowLeft: place + tabs.length - 1, ArrowRight: place + 1, Home: 0, End: tabs.length - 1 }[event.key];
      if (next === undefined) return;
      event.preventDefault();
      this.#select(tabs[next % tabs.length]);
    });
  }

  /** @param {SourceFile} file @returns {Tab} */
  #newTab({ name, source }) {
    return { name, buffer: this.#editor.newBuffer(source), errors: 0 };
  }

  /** Those for the language that is chosen, and the data files. */
  get #provided() {
    const [extension] = this.#language.extensionsOf(this.#language.value);
    return this.#allProvided.filter(({ extensions }) => extensions?.length === 0 || extensions?.includes(extension));
  }

  get #tabs() {
    return [...this.#own, ...this.#provided];
  }

  /** The student's files that could be the main file. */
  get #sources() {
    return this.#own.filter(({ name }) => this.#language.valueFor(name) === this.#language.value);
  }

  get areSeveral() {
    return this.#tabs.length > 1;
  }

  /** The open file, if it has code that no other file mentions. C, C# and Go join files without naming them. */
  get unusedOpenFile() {
    const open = this.#open;
    const joinsByName = /\.(py|java|js|php|rs)$/.test(open.name);
    if (!joinsByName || open === this.#own[0] || !this.#sources.includes(open) || !open.buffer.text.trim()) return null;
    const stem = baseOf(open.name).replace(/\.\w+$/, "");
    const mentionsIt = (/** @type {Tab} */ tab) => tab !== open && tab.buffer.text.toLowerCase().split(/[^\p{L}\p{N}_-]+/u).includes(stem);
    return this.#tabs.some(mentionsIt) ? null : { name: open.name, makeMain: () => this.#makeMain(open) };
  }

  /** @returns {SourceFile[]} */
  read() {
    return this.#own.map(({ name, buffer }) => ({ name, source: buffer.text }));
  }

  /** Replaces the program. A file that stays keeps its undo history. @param {SourceFile[]} files */
  show(files) {
    const before = this.#own;
    const hasTheSameLanguage = this.#language.valueFor(files[0].name) === this.#language.value || !before[0].buffer.text;
    const staysAsMain = hasTheSameLanguage && files.every(({ name }) => name !== before[0].name);
    /** @type {Tab[]} */
    const changed = [];
    this.#own = files.map((file, place) => {
      const old = before.find(({ name }) => name === file.name) ?? (place === 0 && staysAsMain ? before[0] : undefined);
      const tab = old ?? this.#newTab(file);
      if (old?.buffer.text !== file.source) changed.push(tab);
      tab.name = file.name;
      tab.buffer.replace(file.source);
      return tab;
    });
    if (!changed.includes(this.#open)) this.#open = changed[0] ?? this.#open;
    this.#language.follow(files[0].name);
    this.#render();
  }

  /** Gives the main file the new language's extension. The other files stay as they are. @param {string} from @param {string} to */
  changeLanguage(from, to) {
    const [main] = this.#own;
    const [extension] = this.#language.extensionsOf(to);
    const hasItsOwnName = extension && this.#language.extensionsOf(from).length > 0 && main.name !== this.#language.firstNameOf(from);
    const name = hasItsOwnName ? main.name.replace(/\.[^./]*(\.txt)?$/, `.${extension}`) : this.#language.firstNameOf(to);
    const namesake = this.#own.find((tab) => tab.name.toLowerCase() === name.toLowerCase());
    if (namesake) this.#own = [namesake, ...this.#own.filter((tab) => tab !== namesake)];
    else main.name = name;
    this.#stopNaming(false);
    this.markErrors([]);
    this.#listeners.changed();
  }

  /**
   * The tab for a file that an error names. The judge may have renamed a program's only source file.
   * @param {string} path
   */
  compiledAs(path) {
    const tabs = [...this.#provided, ...this.#own];
    const isASource = this.#language.valueFor(path) === this.#language.value;
    return (
      tabs.find(({ name }) => name === path) ??
      tabs.find(({ name }) => baseOf(name) === baseOf(path)) ??
      // A Java file is compiled under the name of its class.
      this.#sources.find(({ buffer }) => path.endsWith(".java") && buffer.text.match(/\bpublic\s+(?:\w+\s+)*?class\s+(\w+)/)?.[1].toLowerCase() === baseOf(path).slice(0, -5)) ??
      (isASource && this.#sources.length === 1 ? this.#sources[0] : undefined)
    );
  }

  /** Opens the file with the first error, unless the open one has an error too. @param {{ file: Tab, line: number, message: string }[]} errors */
  markErrors(errors) {
    for (const tab of [...this.#own, ...this.#allProvided]) {
      const its = errors.filter(({ file }) => file === tab);
      tab.errors = its.length;
      tab.buffer.markErrors(its);
    }
    const isBeingEdited = this.#editor.element.contains(document.activeElement);
    if (this.#open.errors === 0 && !isBeingEdited) this.#open = this.#own.find((tab) => tab.errors > 0) ?? this.#open;
    this.#render();
  }

  /** @param {Tab} tab @param {number} line */
  goTo(tab, line) {
    this.#open = tab;
    this.#render();
    this.#open.buffer.goTo(line);
    this.#editor.focus();
  }

  goToTheStart() {
    this.goTo(this.#own.includes(this.#open) ? this.#open : this.#own[0], 1);
  }

  /** @param {Tab} tab */
  #select(tab) {
    this.#open = tab;
    this.#stopNaming(false);
    this.#render();
    element("#open-tab", HTMLButtonElement).focus();
  }

  #textChanged() {
    const place = this.#own.indexOf(this.#open);
    const boxes = document.querySelectorAll("#work [name=source], #work [name=other_source]");
    /** @type {HTMLTextAreaElement} */ (boxes[place]).value = this.#open.buffer.text;
    this.#listeners.changed();
  }

  /** @param {Tab} tab */
  #tabButton(tab) {
    const isOpen = tab === this.#open;
    const made = button(tab.name || "Your program", () => this.#select(tab));
    const attributes = { role: "tab", "aria-selected": String(isOpen), "aria-controls": "open-file", tabindex: isOpen ? "0" : "-1" };
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    if (isOpen) made.id = "open-tab";
    if (tab.extensions) made.append(" ", make("small", {}, "read-only"));
    if (tab === this.#own[0] && this.#sources.length > 1) made.append(" ", make("small", {}, "main"));
    if (tab.errors > 0 && this.areSeveral) made.append(" ", make("small", { class: "has-errors" }, "✗ error"));
    return made;
  }

  #render() {
    const tabs = this.#tabs;
    if (!tabs.includes(this.#open)) this.#open = this.#own[0];
    const hadFocus = this.#strip.contains(document.activeElement);
    this.#strip.replaceChildren(...tabs.map((tab) => this.#tabButton(tab)));
    const openTab = element("#open-tab", HTMLButtonElement);
    if (hadFocus) openTab.focus();
    this.#strip.scrollLeft = openTab.offsetLeft + openTab.offsetWidth - this.#strip.offsetLeft - this.#strip.clientWidth;

    const isAHeader = /\.h\w*$/.test(this.#open.name) && ["main.c", "main.cpp"].includes(this.#language.value);
    this.#open.buffer.setLanguage(isAHeader ? this.#language.value : this.#language.valueFor(this.#open.name));
    this.#editor.show(this.#open.buffer);
    element("#work", HTMLElement).classList.toggle("read-only", Boolean(this.#open.extensions));

    const isOwn = this.#own.includes(this.#open);
    const isMain = this.#open === this.#own[0];
    const isAProgram = this.#language.extensionsOf(this.#language.value).length > 0;
    element("#new-file", HTMLElement).hidden = Boolean(this.#language.value) && !isAProgram;
    element("#rename-file", HTMLElement).hidden = !isOwn || (isMain && !isAProgram);
    element("#delete-file", HTMLElement).hidden = !isOwn || (isMain && this.#sources.length < 2);
    element("#make-main", HTMLElement).hidden = isMain || !isAProgram || !this.#sources.includes(this.#open);

    const [main, ...others] = this.read();
    element("input[name=file_name]", HTMLInputElement).value = main.name;
    this.#box.value = main.source;
    const fields = others.flatMap(({ name, source }) => [
      make("input", { type: "hidden", name: "other_name", value: name }),
      make("textarea", { name: "other_source", hidden: "" }, source),
    ]);
    element("#other-files", HTMLElement).replaceChildren(...fields);
  }

  /** @param {Tab | null} tab */
  #askForAName(tab) {
    if (!this.#language.value) return this.#language.demand("Choose a language first, and then add your file.");
    this.#renaming = tab;
    element("#naming", HTMLElement).hidden = false;
    element("#naming span", HTMLElement).textContent = tab ? `New name for ${tab.name}` : "Name of the new file";
    element("#naming-problem", HTMLElement).textContent = "";
    this.#nameField.value = tab?.name ?? "";
    this.#nameField.focus();
    this.#nameField.setSelectionRange(0, this.#nameField.value.replace(/\.[^.]*$/, "").length);
  }

  #stopNaming(returnsToTheEditor = true) {
    element("#naming", HTMLElement).hidden = true;
    if (returnsToTheEditor) this.#editor.focus();
  }

  /** Why a file cannot have this name, if it cannot. @param {string} name */
  #problemWith(name) {
    const holds = (/** @type {string} */ folder, /** @type {string} */ path) => `${path}/`.toLowerCase().startsWith(`${folder}/`.toLowerCase());
    const namesake = this.#tabs.find((tab) => tab !== this.#renaming && (holds(tab.name, name) || holds(name, tab.name)));
    const most = Number(element("#file-tools", HTMLElement).dataset.mostFiles);
    const language = this.#language.value;
    if (!/^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.+-]*(\/[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.+-]*)*$/u.test(name)) {
      return "A file's name can have letters, digits, dots, dashes and underscores, but no spaces. An example is my_tools.";
    }
    if (new Blob([name]).size > 200) return "That name is too long.";
    if (namesake?.extensions) return `Your teacher has provided a file called ${namesake.name}. Choose another name.`;
    if (namesake) return `You already have a file called ${namesake.name}. Choose another name.`;
    if (!this.#renaming && this.#own.length >= most) return `A program can have at most ${most} files.`;
    if (this.#renaming === this.#own[0] && this.#language.valueFor(name) !== language) {
      const ending = this.#language.extensionsOf(language)[0];
      return `The main file of a ${this.#language.titleOf(language)} program must end in .${ending}. To use another language, choose it in the menu.`;
    }
    return "";
  }

  #takeName() {
    const typed = this.#nameField.value.trim();
    const [extension] = this.#language.extensionsOf(this.#language.value);
    const name = baseOf(typed).includes(".") || !typed ? typed : `${typed}.${extension}`;
    const problem = typed ? this.#problemWith(name) : "Type a name for the file.";
    element("#naming-problem", HTMLElement).textContent = problem;
    if (problem) return this.#nameField.focus();
    this.#open = this.#renaming ?? this.#newTab({ name, source: "" });
    this.#open.name = name;
    if (!this.#renaming) this.#own.push(this.#open);
    this.#render();
    this.#listeners.changed();
    this.#stopNaming();
    announce(`${name} is open.`);
  }

  /** @param {Tab} tab */
  async #delete(tab) {
    if (!(await this.#listeners.mayDelete(tab.name)) || !this.#own.includes(tab)) return;
    const main = this.#own[0] === tab ? this.#sources.find((other) => other !== tab) : this.#own[0];
    if (!main) return;
    this.#own = [main, ...this.#own.filter((other) => other !== tab && other !== main)];
    this.#select(main);
    this.#listeners.changed();
    if (tab.buffer.text.trim()) this.#listeners.deleted(tab.name);
  }

  /** @param {Tab} tab */
  #makeMain(tab) {
    this.#own = [tab, ...this.#own.filter((other) => other !== tab)];
    this.#select(tab);
    this.#listeners.changed();
    announce(`Your program now starts in ${tab.name}.`);
  }
}

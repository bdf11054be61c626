// The language menu. Once a language is chosen, only the student changes it.
import { announce, button, element, make } from "./page.js";

/** A menu value, its name, and a sign that only that language has. An earlier sign outranks a later. @type {[string, string, RegExp][]} */
const SURE_SIGNS = [
  ["main.cpp", "C++", /^\s*(#\s*include\s*<(\w+|bits\/.+)>|using namespace std)/m],
  ["main.c", "C", /^\s*#\s*include\s*<\w+\.h>/m],
  ["main.java", "Java", /static\s+void\s+main\s*\(\s*(final\s+)?String|^import java\.[\w.*]+;|\bSystem\.out\.print/m],
  ["main.rs", "Rust", /^fn main\s*\(/m],
  ["main.php", "PHP", /^\s*<\?php/],
  ["main.go", "Go", /^func main\s*\(\)/m],
  ["main.cs", "C#", /^using System[;.]|static\s+(void|int)\s+Main\s*\(/m],
  ["main.js", "JavaScript", /\bconsole\.log\(|\brequire\(["'](node:)?(fs|readline)["']\)/],
  ["main.py", "Python", /^(def \w+\(.*\).*:|from [\w.]+ import [\w, *]+|[ \t]*print\(.*\)|[\w, ]+= *[\w(, ]*\binput\(.*\))\s*$/m],
  ["main.pas", "Pascal", /^\s*begin\b[\s\S]*\bend\.\s*$/im],
];

/** @typedef {{ value: string, name: string }} Language */

export class LanguageMenu {
  #menu = element("#language", HTMLSelectElement);
  #notice = element("#language-notice", HTMLElement);
  #value = this.#menu.value;
  #chosen;

  /** @param {(from: string, to: string) => void} chosen Is told when the student chooses a language. */
  constructor(chosen) {
    this.#chosen = chosen;
    this.#menu.addEventListener("change", () => this.#choose(this.#menu.value));
  }

  /** It is empty until a language is chosen. */
  get value() {
    return this.#value;
  }

  /** @param {string} value */
  #option(value) {
    return [...this.#menu.options].find((option) => option.value === value);
  }

  /** @param {string} value */
  titleOf(value) {
    return this.#option(value)?.text ?? "";
  }

  /** The usual one comes first. An answer sheet has none. @param {string} value */
  extensionsOf(value) {
    return this.#option(value)?.dataset.extensions?.split(" ") ?? [];
  }

  /** What a new program's main file is called. @param {string} value */
  firstNameOf(value) {
    return this.#option(value)?.dataset.firstName ?? "";
  }

  /** The menu's value for a file, which is empty if it is in none of its languages. @param {string} fileName */
  valueFor(fileName) {
    const extension = fileName.toLowerCase().replace(/(\.\w+)\.txt$/, "$1").split(".").slice(1).pop() ?? "";
    const isIts = (/** @type {HTMLOptionElement} */ { value }) => value === fileName || this.extensionsOf(value).includes(extension);
    return [...this.#menu.options].find(isIts)?.value ?? "";
  }

  /** Shows the language of a program that has replaced the one in the editor. @param {string} fileName */
  follow(fileName) {
    const value = this.valueFor(fileName);
    if (value !== this.#value) this.#set(value);
  }

  /** @param {string} value */
  #set(value) {
    // "Choose a language" is offered only while none is chosen.
    if (value) this.#option("")?.remove();
    else if (!this.#option("")) this.#menu.prepend(new Option("Choose a language", ""));
    this.#menu.value = value;
    this.#value = value;
    this.#notice.replaceChildren();
  }

  /** @param {string} value */
  #choose(value) {
    const from = this.#value;
    this.#set(value);
    this.#chosen(from, value);
  }

  /** @param {string} text @param {string} kind @param {HTMLButtonElement[]} buttons */
  #say(text, kind = "", buttons = []) {
    const actions = buttons.length > 0 ? [make("div", { class: "actions" }, ...buttons)] : [];
    this.#notice.replaceChildren(make("div", { class: `notice ${kind}` }, text, ...actions));
    announce(text);
  }

  /** Asks for a language, which something else needs first. @param {string} why */
  demand(why) {
    this.#say(why, "warning");
    this.#menu.focus();
  }

  /**
   * Looks at a whole program, and never at one that is still being typed. If no language is chosen yet, it chooses
   * the one that the program is plainly in. If another is chosen, it only offers to change that.
   * @param {string} source
   * @returns {Language | null} The language that the program seems to be in, if the menu has another.
   */
  compareWith(source) {
    const matching = SURE_SIGNS.filter(([, , sign]) => sign.test(source.slice(0, 20_000)));
    // C++ programs may include C headers too.
    const fits = matching.some(([value]) => value === this.#value || (value === "main.c" && this.#value === "main.cpp"));
    if (fits || matching.length === 0) {
      if (this.#notice.querySelector(".warning")) this.#notice.replaceChildren();
      return null;
    }
    const [value, name] = matching[0];
    if (this.#value) {
      this.#say(this.#doubt({ value, name }), "warning", this.#offer({ value, name }));
      return { value, name };
    }
    if (this.#option(value)) {
      this.#choose(value);
      this.#say(`This looks like ${name}, so the language is now set to ${this.titleOf(value)}.`);
    }
    return null;
  }

  /** @param {Language} found */
  #doubt({ value, name }) {
    const ending = this.#option(value) ? "" : ` You cannot use ${name} for this problem.`;
    return `This looks like ${name}, but the language is set to ${this.titleOf(this.#value)}.${ending}`;
  }

  /** @param {Language} found */
  #offer({ value, name }) {
    const change = () => {
      this.#choose(value);
      this.#menu.focus();
    };
    return this.#option(value) ? [button(`Change to ${name}`, change)] : [];
  }

  /** @param {Language} found @param {() => void} submit */
  askBeforeSubmitting(found, submit) {
    const buttons = [...this.#offer(found), button(`Submit it as ${this.titleOf(this.#value)}`, submit)];
    this.#say(`Not submitted yet. ${this.#doubt(found)}`, "warning", buttons);
    this.#notice.scrollIntoView({ block: "nearest" });
    buttons[0].focus();
  }
}

// CodeMirror, in place of the form's plain text box.
import * as cm from "./vendor/codemirror.js";

const { tags } = cm;

const PHP_WORDS = `array as break case catch class const continue default do echo else elseif false fn for foreach function if
  include list match new null print private public require return static switch throw true try use while`;

/** CodeMirror's own PHP would bring HTML and CSS with it. */
const php = cm.clike({
  name: "php",
  keywords: Object.fromEntries(PHP_WORDS.split(/\s+/).map((word) => [word, true])),
  multiLineStrings: true,
  hooks: {
    "#": (/** @type {{ skipToEnd(): void }} */ stream) => {
      stream.skipToEnd();
      return "comment";
    },
  },
});

/** By the value of the language menu. @type {Record<string, Parameters<cm.Compartment["of"]>[0]>} */
const LANGUAGES = {
  "main.c": cm.StreamLanguage.define(cm.c),
  "main.cpp": cm.StreamLanguage.define(cm.cpp),
  "main.cs": cm.StreamLanguage.define(cm.csharp),
  "main.go": cm.StreamLanguage.define(cm.go),
  "main.java": cm.StreamLanguage.define(cm.java),
  "main.js": cm.StreamLanguage.define(cm.javascript),
  "main.pas": cm.StreamLanguage.define(cm.pascal),
  "main.php": cm.StreamLanguage.define(php),
  "main.py": cm.pythonLanguage,
  "main.rs": cm.StreamLanguage.define(cm.rust),
};

/** Each mark is one that only that language has, and an earlier one outranks a later. @type {[string, RegExp][]} */
const SURE_SIGNS = [
  ["main.cpp", /^\s*(#\s*include\s*<(\w+|bits\/.+)>|using namespace std)/m],
  ["main.c", /^\s*#\s*include\s*<\w+\.h>/m],
  ["main.java", /static\s+void\s+main\s*\(\s*(final\s+)?String/],
  ["main.rs", /^fn main\s*\(/m],
  ["main.php", /^\s*<\?php/],
  ["main.go", /^func main\s*\(\)/m],
  ["main.cs", /^using System[;.]|static\s+(void|int)\s+Main\s*\(/m],
  ["main.js", /\bconsole\.log\(|\brequire\(["'](node:)?(fs|readline)["']\)/],
  ["main.py", /^(def \w+\(.*\).*:|(from \w+ )?import [\w, *]+|print\(.*\))\s*$|\binput\(\)\.split\(/m],
  ["main.pas", /^\s*begin\b[\s\S]*\bend\.\s*$/im],
];

/** @param {string} source @returns {string | undefined} The value of the language that it plainly is in. */
export const languageOf = (source) => SURE_SIGNS.find(([, sign]) => sign.test(source.slice(0, 20_000)))?.[0];

/** The colours are the style sheet's, so they follow light and dark. */
const HIGHLIGHTS = cm.HighlightStyle.define([
  { tag: [tags.keyword, tags.meta], class: "keyword" },
  { tag: [tags.typeName, tags.function(tags.definition(tags.variableName))], class: "name" },
  { tag: [tags.string, tags.number, tags.bool, tags.atom], class: "literal" },
  { tag: tags.comment, class: "remark" },
]);

/** @typedef {{ changed: () => void, swapped: () => void, tried: () => void }} Listeners */

export class Editor {
  #language = new cm.Compartment();
  #view;
  #box;

  /** @param {HTMLTextAreaElement} box @param {Listeners} listeners */
  constructor(box, { changed, swapped, tried }) {
    this.#box = box;
    const tryKey = {
      key: "Mod-Enter",
      run() {
        tried();
        return true;
      },
    };
    this.#view = new cm.EditorView({
      doc: box.value,
      extensions: [
        cm.EditorView.cspNonce.of(document.getElementById("task-script")?.nonce ?? ""),
        cm.EditorView.contentAttributes.of({
          "aria-label": "Your program's source",
          "aria-describedby": "keys",
          tabindex: "0",
        }),
        cm.lintGutter(),
        cm.lineNumbers(),
        cm.placeholder(box.placeholder),
        cm.history(),
        cm.highlightActiveLine(),
        cm.highlightSpecialChars(),
        cm.bracketMatching(),
        cm.indentOnInput(),
        cm.indentUnit.of("    "),
        cm.syntaxHighlighting(HIGHLIGHTS),
        cm.keymap.of([tryKey, cm.indentWithTab, ...cm.defaultKeymap, ...cm.historyKeymap, ...cm.searchKeymap]),
        // A dropped file is uploaded, since it may be a zip or in any encoding.
        cm.EditorView.domEventHandlers({ drop: ({ dataTransfer }) => Boolean(dataTransfer?.files.length) }),
        this.#language.of([]),
        cm.EditorView.updateListener.of(({ docChanged, state, transactions }) => {
          if (!docChanged) return;
          box.value = state.doc.toString();
          if (transactions.some((change) => ["input.paste", "undo", "redo"].some((kind) => change.isUserEvent(kind)))) swapped();
          if (!transactions.every((change) => change.isUserEvent("served"))) changed();
        }),
      ],
    });
    const hadFocus = document.activeElement === box;
    box.after(this.#view.dom);
    box.hidden = true;
    if (hadFocus) this.#view.focus();
  }

  get source() {
    return this.#box.value;
  }

  /** It is no change to save, but it can be undone. @param {string} source */
  show(source) {
    if (source === this.source) return;
    this.#view.dispatch({ changes: { from: 0, to: this.#view.state.doc.length, insert: source }, userEvent: "served" });
    this.#view.scrollDOM.scrollLeft = 0;
  }

  /** @param {string} fileName */
  setLanguage(fileName) {
    this.#view.dispatch({ effects: this.#language.reconfigure(LANGUAGES[fileName] ?? []) });
  }

  /** @param {number} number */
  #line(number) {
    const { doc } = this.#view.state;
    const line = doc.line(Math.max(1, Math.min(number, doc.lines)));
    return { from: line.to - line.text.trimStart().length, to: line.to };
  }

  /** @param {{ line: number, message: string }[]} errors */
  markErrors(errors) {
    const severity = /** @type {const} */ ("error");
    const marks = errors.map(({ line, message }) => ({ ...this.#line(line), message, severity }));
    this.#view.dispatch(cm.setDiagnostics(this.#view.state, marks));
  }

  /** @param {number} line */
  goTo(line) {
    this.#view.dispatch({ selection: { anchor: this.#line(line).from }, scrollIntoView: true });
    this.#view.focus();
  }
}

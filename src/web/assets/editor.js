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

/** The colours are the style sheet's, so they follow light and dark. */
const HIGHLIGHTS = cm.HighlightStyle.define([
  { tag: [tags.keyword, tags.meta], class: "keyword" },
  { tag: [tags.typeName, tags.function(tags.definition(tags.variableName))], class: "name" },
  { tag: [tags.string, tags.number, tags.bool, tags.atom], class: "literal" },
  { tag: tags.comment, class: "remark" },
]);

/** @typedef {{ changed: () => void, pasted: () => void, tried: () => void }} Listeners */

/** One file's text, with its own undo history, cursor and marks. */
export class Buffer {
  #language = new cm.Compartment();
  /** Present while the editor shows it, and then the editor has its latest state. @type {cm.EditorView | null} */
  #view = null;
  #state;

  /** @param {string} text @param {Parameters<cm.Compartment["of"]>[0]} extensions */
  constructor(text, extensions) {
    this.#state = cm.EditorState.create({ doc: text, extensions: [extensions, this.#language.of([])] });
  }

  get state() {
    return this.#view?.state ?? this.#state;
  }

  get text() {
    return this.state.doc.toString();
  }

  /** @param {cm.EditorView | null} view */
  moveTo(view) {
    this.#state = this.state;
    this.#view = view;
    view?.setState(this.#state);
  }

  /** @param {ReturnType<typeof cm.setDiagnostics>} change */
  #apply(change) {
    if (this.#view) this.#view.dispatch(change);
    else this.#state = this.#state.update(change).state;
  }

  /** It is not a change that needs saving, but it can be undone. @param {string} text */
  replace(text) {
    if (text !== this.text) this.#apply({ changes: { from: 0, to: this.state.doc.length, insert: text }, userEvent: "served" });
  }

  /** @param {string} choice A value of the language menu. */
  setLanguage(choice) {
    this.#apply({ effects: this.#language.reconfigure(LANGUAGES[choice] ?? []) });
  }

  /** @param {number} number */
  #line(number) {
    const { doc } = this.state;
    const line = doc.line(Math.max(1, Math.min(number, doc.lines)));
    return { from: line.to - line.text.trimStart().length, to: line.to };
  }

  /** @param {{ line: number, message: string }[]} errors */
  markErrors(errors) {
    const severity = /** @type {const} */ ("error");
    const marks = errors.map(({ line, message }) => ({ ...this.#line(line), message, severity }));
    this.#apply(cm.setDiagnostics(this.state, marks));
  }

  /** @param {number} line */
  goTo(line) {
    this.#apply({ selection: { anchor: this.#line(line).from }, scrollIntoView: true });
  }
}

export class Editor {
  #view;
  #extensions;
  /** @type {Buffer | null} */
  #shown = null;

  /** @param {HTMLTextAreaElement} box @param {Listeners} listeners */
  constructor(box, { changed, pasted, tried }) {
    const tryKey = {
      key: "Mod-Enter",
      run() {
        tried();
        return true;
      },
    };
    this.#extensions = [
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
      cm.EditorView.updateListener.of(({ docChanged, transactions }) => {
        if (!docChanged || transactions.every((change) => change.isUserEvent("served"))) return;
        changed();
        if (transactions.some((change) => change.isUserEvent("input.paste"))) pasted();
      }),
    ];
    this.#view = new cm.EditorView({ extensions: this.#extensions });
    const hadFocus = document.activeElement === box;
    box.after(this.#view.dom);
    box.hidden = true;
    if (hadFocus) this.focus();
  }

  get element() {
    return this.#view.dom;
  }

  /** @param {string} text */
  newBuffer(text, isReadOnly = false) {
    return new Buffer(text, [this.#extensions, cm.EditorState.readOnly.of(isReadOnly)]);
  }

  /** @param {Buffer} buffer */
  show(buffer) {
    if (buffer === this.#shown) return;
    this.#shown?.moveTo(null);
    this.#shown = buffer;
    buffer.moveTo(this.#view);
    this.#view.dispatch({ scrollIntoView: true });
  }

  focus() {
    this.#view.focus();
  }
}

// Makes one call of a table of calls, and writes what came of it.
// `src/calls/request.rs` describes the request, and `src/calls/reply.rs` reads the reply.
const fs = require("node:fs");
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const { inspect } = require("node:util");

/** @typedef {[string, ...any[]]} Tree */

const MOST_DEPTH = 100;
const { exit } = process;

/** The program lacks a function, a class or a method. */
class Missing extends Error {}

/** @type {Map<string, unknown>} The variables that the test has set. */
const variables = new Map();
/** @type {Record<string, unknown>} */
const builtIn = {
  len: (/** @type {any} */ value) => value.length ?? value.size,
  str: String,
  print: console.log,
};
/** @type {(name: string) => unknown} */
let inProgram = () => undefined;
/** @type {string | undefined} A function that takes more or fewer arguments than it was given. */
let wrongArguments;

/** @param {any} value @param {number} depth @returns {unknown} */
function encode(value, depth = 0) {
  if (value === undefined || value === null) return null;
  if (typeof value === "boolean") return value;
  if (typeof value === "string") return Buffer.from(value).toString();
  if (typeof value === "bigint") return ["int", String(value)];
  if (typeof value === "number") return Number.isSafeInteger(value) ? value + 0 : ["float", String(value)];
  if (depth === MOST_DEPTH) return ["object", "..."];
  const tagged = (/** @type {string} */ tag, /** @type {Iterable<unknown>} */ items) =>
    [/** @type {unknown} */ (tag)].concat(Array.from(items, (item) => encode(item, depth + 1)));
  if (Array.isArray(value) || ArrayBuffer.isView(value)) return tagged("list", /** @type {any} */ (value));
  if (value instanceof Set) return tagged("set", value);
  if (value instanceof Map) return tagged("dict", Array.from(value).flat());
  const isPlain = typeof value === "object" && [null, Object.prototype].includes(Object.getPrototypeOf(value));
  if (isPlain) return tagged("dict", Object.entries(value).flat());
  const hasOwnText = typeof value === "object" && value.toString !== Object.prototype.toString;
  return ["object", hasOwnText ? String(value) : `<${value.constructor?.name} object>`];
}

/** @param {string} name @param {any} target @param {unknown} owner @param {unknown[]} values */
function call(name, target, owner, values) {
  if (typeof target !== "function") throw new Missing(name);
  const source = Function.prototype.toString.call(target);
  const takesAnyNumber = /^[^)]*(=[^>]|\.\.\.)|\barguments\b|\[native code\]|^class\b/.test(source);
  if (target.length > values.length || (target.length < values.length && !takesAnyNumber)) {
    wrongArguments ??= name;
  }
  const isAClass = /^class\b/.test(source) || (/^[A-Z]/.test(name) && /\bthis\./.test(source) && target.prototype);
  return isAClass ? new target(...values) : target.apply(owner, values);
}

/** @param {Tree} tree @returns {Promise<any>} */
async function evaluate([kind, ...parts]) {
  /** @param {Tree[]} trees */
  const all = async (trees) => {
    const values = [];
    for (const tree of trees) values.push(await evaluate(tree));
    return values;
  };
  switch (kind) {
    case "none":
      return null;
    case "bool":
      return parts[0] === "true";
    case "int":
      return Number.isSafeInteger(Number(parts[0])) ? Number(parts[0]) : BigInt(parts[0]);
    case "float":
      return Number(parts[0]);
    case "str":
      return parts[0];
    case "list":
      return all(parts);
    case "set":
      return new Set(await all(parts));
    case "dict": {
      const items = await all(parts);
      /** @type {[any, unknown][]} */
      const pairs = items.flatMap((key, at) => (at % 2 ? [] : [[key, items[at + 1]]]));
      return Object.fromEntries(pairs);
    }
    case "name": {
      if (variables.has(parts[0])) return variables.get(parts[0]);
      const value = inProgram(parts[0]) ?? builtIn[parts[0]];
      if (value === undefined) throw new Missing(parts[0]);
      return value;
    }
    case "attribute":
      return (await evaluate(parts[0]))[parts[1]];
    case "index": {
      const [whole, key] = await all(parts);
      return whole instanceof Map ? whole.get(key) : typeof key === "number" && whole.at ? whole.at(key) : whole[key];
    }
    case "assign":
      variables.set(parts[0], await evaluate(parts[1]));
      return undefined;
    default: {
      const [callee, ...trees] = parts;
      const owner = callee[0] === "attribute" ? await evaluate(callee[1]) : undefined;
      const target = callee[0] === "attribute" ? owner[callee[2]] : await evaluate(callee);
      return call(String(callee.at(-1)), target, owner, await all(trees));
    }
  }
}

/** @param {unknown} error */
function failure(error) {
  if (error instanceof Missing) return { missing: error.message };
  const ownLines = (error instanceof Error ? String(error.stack) : inspect(error)).split("\n");
  console.error(ownLines.filter((line) => !/\.harness|\(node:/.test(line)).join("\n").replaceAll(".called-", ""));
  const raised = [];
  for (let kind = error; kind instanceof Object; kind = Object.getPrototypeOf(kind)) {
    raised.push(kind.constructor.name);
  }
  const message = Buffer.from(error instanceof Error ? String(error.message) : String(error)).toString();
  return { raised: raised.length ? raised : ["Error"], message, asked: /\bprompt\b|readline/.test(message) };
}

/** The judge has added a line to the file that hands over a way to look its names up. @param {string} file */
async function load(file) {
  /** @type {any} */
  let exported = {};
  /** @type {(name: string) => unknown} */
  let lookUp = () => undefined;
  Reflect.set(globalThis, "snapjudgeNames", (/** @type {typeof lookUp} */ given) => (lookUp = given));
  const globals = new Set(Object.getOwnPropertyNames(globalThis));
  process.exit = () => {
    throw new Error("the program called process.exit()");
  };
  process.on("uncaughtException", () => {});
  try {
    exported = await import(pathToFileURL(file).href);
  } catch (error) {
    console.error(String(error));
  }
  inProgram = (name) => {
    try {
      const value = lookUp(name);
      if (!globals.has(name) || value !== Reflect.get(globalThis, name)) return value;
    } catch {
      // It may be exported without being a variable.
    }
    const holder = [exported, exported.default].find((names) => names && Object.hasOwn(names, name));
    return holder?.[name];
  };
}

/** @param {string[]} ownNames @param {[string, string, Tree][]} steps */
async function perform(ownNames, steps) {
  const { write } = process.stdout;
  process.stdout.write = () => true;
  await load(path.resolve(process.argv[2]));
  const missing = ownNames.find((name) => inProgram(name) === undefined);
  if (missing) return { missing };
  for (const [, mayRaise, tree] of steps.slice(0, -1)) {
    try {
      await evaluate(tree);
    } catch (error) {
      if (!mayRaise) return { ...failure(error), early: true };
    }
  }
  process.stdout.write = write;
  try {
    return { returned: encode(await evaluate(steps[steps.length - 1][2])) };
  } catch (error) {
    return failure(error);
  }
}

const [ownNames, steps] = JSON.parse(fs.readFileSync(".call", "utf8"));
const replyFile = fs.openSync(".reply", "w");
perform(ownNames, steps).then((reply) => {
  fs.writeFileSync(replyFile, JSON.stringify({ ...reply, wrong_arguments: wrongArguments }));
  exit(0);
});

// Holds typing that the daemon has not got yet, and the student's own input, through a reload or a new sign-in.
// It is in sessionStorage, which goes with the tab, so none is left on a shared computer.

/** @typedef {{ student: string, files?: { name: string, source: string }[], base?: string, input?: string }} Unsaved */

const PREFIX = "unsaved:";

/**
 * A browser may refuse any use of its storage.
 * @template T
 * @param {(storage: Storage) => T} use
 * @returns {T | null}
 */
function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}

/** @param {string} task @param {Unsaved} unsaved @returns {boolean} Whether it could be kept. */
export const keep = (task, unsaved) => withStorage((all) => all.setItem(PREFIX + task, JSON.stringify(unsaved))) !== null;

/** @param {string} task @returns {Unsaved | null} */
export const kept = (task) => withStorage((all) => JSON.parse(all.getItem(PREFIX + task) ?? "null"));

/** @param {string} task */
export const forget = (task) => withStorage((all) => all.removeItem(PREFIX + task));

/** @param {string | undefined} student */
export function forgetAllButThatOf(student) {
  const keys = withStorage((all) => Object.keys(all).filter((key) => key.startsWith(PREFIX))) ?? [];
  for (const task of keys.map((key) => key.slice(PREFIX.length))) {
    if (kept(task)?.student !== student) forget(task);
  }
}

// What the other scripts share: finding elements, talking to the daemon, and taking parts of a newer page.

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} kind
 * @param {ParentNode} within
 * @returns {T}
 */
export function element(selector, kind, within = document) {
  const found = within.querySelector(selector);
  if (!(found instanceof kind)) throw new Error(`the page has no ${selector}`);
  return found;
}

/**
 * Makes an element. A child that is a string stays text.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Record<string, string>} attributes
 * @param {...(Node | string)} children
 */
export function make(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** A button that sends no form. @param {string} label @param {() => void} pressed */
export function button(label, pressed) {
  const made = make("button", { type: "button" }, label);
  made.addEventListener("click", pressed);
  return made;
}

/** @param {number} milliseconds @returns {Promise<void>} */
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Like `AbortSignal.timeout`, which Safari 15 and Chrome 102 lack. @param {number} milliseconds */
export function timeLimit(milliseconds) {
  const controller = new AbortController();
  setTimeout(() => controller.abort(), milliseconds);
  return controller.signal;
}

/** A proxy gives these while the daemon is away, and so does a daemon that is stopping. */
const AWAY = [502, 503, 504];

/**
 * @typedef {{ status: number, url: string, text: string }} Reply
 * @param {string} address
 * @param {RequestInit} options
 * @returns {Promise<Reply | null>} Null if the daemon could not be reached. It throws if the browser cannot ask at all.
 */
export async function ask(address, options = {}) {
  // A connection that died under a closed lid may never say so.
  const asked = fetch(address, { signal: timeLimit(180_000), ...options });
  try {
    const response = await asked;
    const reply = { status: response.status, url: response.url, text: await response.text() };
    return AWAY.includes(reply.status) && !reply.text.includes('id="problem"') ? null : reply;
  } catch {
    return null;
  }
}

/**
 * A school's network may answer with a page of its own.
 * @param {Reply | null} reply
 * @returns {reply is Reply & { status: 200 }}
 */
export const isData = (reply) => reply?.status === 200 && reply.text.startsWith("{");

/** @param {Reply} reply */
export const parse = (reply) => new DOMParser().parseFromString(reply.text, "text/html");

/** @param {Reply} reply */
export const isSignedOut = (reply) => reply.status === 401 || new URL(reply.url).pathname === "/login";

/** @param {Reply} reply */
export function problemIn(reply) {
  return parse(reply).querySelector("#problem")?.textContent ?? `The server answered with status ${reply.status}.`;
}

/** For a screen reader. @param {string} text */
export function announce(text) {
  element("#announcer", HTMLElement).textContent = text;
}

/** Puts each time in the reader's zone. */
export function showTimes() {
  const format = new Intl.DateTimeFormat(undefined, {
    weekday: "short",
    day: "numeric",
    month: "short",
    hour: "numeric",
    minute: "2-digit",
    timeZoneName: "short",
  });
  for (const time of document.querySelectorAll("time:not([title])")) {
    const date = new Date(time.getAttribute("datetime") ?? "");
    time.textContent = format.format(date);
    time.setAttribute("title", date.toLocaleString());
  }
}

/**
 * Takes each region from a newer copy of this page.
 * @param {Document} newer
 * @param {string} which
 */
export function takeRegions(newer, which = "[data-region]") {
  for (const region of document.querySelectorAll(which)) {
    const replacement = newer.getElementById(region.id);
    if (!replacement) continue;
    const hadFocus = region.contains(document.activeElement);
    region.replaceChildren(...replacement.childNodes);
    if (hadFocus) document.getElementById("outcome")?.focus({ preventScroll: true });
  }
  showTimes();
  document.dispatchEvent(new Event("regions-changed"));
}

/** When each countdown ends. The daemon's clock decides, so this computer's only measures the time since. */
const ends = /** @type {WeakMap<Element, number>} */ (new WeakMap());

/** Keeps each "in 3 hours" true on a page that stays open. */
export function countDown() {
  for (const countdown of document.querySelectorAll("[data-seconds-left]")) {
    const end = ends.get(countdown) ?? Date.now() + 1000 * Number(countdown.getAttribute("data-seconds-left"));
    ends.set(countdown, end);
    const minutes = Math.floor((end - Date.now()) / 60_000);
    const [size, unit] = minutes < 120 ? [1, "minute"] : minutes < 2880 ? [60, "hour"] : [1440, "day"];
    const left = Math.floor(minutes / size);
    if (minutes < 1) countdown.textContent = minutes < 0 ? "which has passed" : "in under a minute";
    else countdown.textContent = `in ${left} ${unit}${left === 1 ? "" : "s"}`;
  }
}

/** Carries messages between this site's tabs, in a browser that can. @param {string} name */
export const channel = (name) => (typeof BroadcastChannel === "function" ? new BroadcastChannel(name) : null);

/** The page has plain links and buttons that do each script's job. They are hidden once that script is known to work. */
export function hideStandIns(/** @type {string} */ script) {
  document.documentElement.classList.add(`with-${script}-script`);
}

/** Each says whether signing out may go ahead. @type {(() => Promise<boolean>)[]} */
export const beforeSigningOut = [];

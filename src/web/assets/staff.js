// What the pages of staff do beyond plain forms: keep themselves up to date, and answer to keys.
import { ask, element, hideStandIns, isSignedOut, parse, pause, showTimes } from "./page.js";

/** What the server last sent for each live region, so that one that has not changed is left alone. */
const sent = new Map();

const TYPED_FIELDS = "textarea, input[type=text], input[type=datetime-local]";

/** The fields with text that has not been saved. @param {ParentNode} within */
function unsavedFields(within) {
  const fields = /** @type {NodeListOf<HTMLInputElement | HTMLTextAreaElement>} */ (within.querySelectorAll(TYPED_FIELDS));
  // A form that was refused comes back with the typed text as its default.
  const wasRefused = (/** @type {HTMLFormElement | null} */ form) => Boolean(form?.querySelector("#problem"));
  return Array.from(fields).filter((field) => field.value !== (wasRefused(field.form) ? "" : field.defaultValue));
}

/** @param {Element} region @param {Element} newer */
function replace(region, newer) {
  const isTyping = region.contains(document.activeElement) && document.activeElement?.matches(TYPED_FIELDS);
  if (isTyping || unsavedFields(region).length > 0) return;
  region.toggleAttribute("data-live", newer.hasAttribute("data-live"));
  if (sent.get(region.id) === newer.innerHTML) return;
  sent.set(region.id, newer.innerHTML);
  const focused = region.contains(document.activeElement) ? document.activeElement?.getAttribute("href") : undefined;
  const scrolled = region.querySelector("#rows")?.scrollLeft ?? 0;
  const opened = Array.from(region.querySelectorAll("details[id][open]"), ({ id }) => id);
  region.replaceChildren(...newer.childNodes);
  for (const id of opened) document.getElementById(id)?.setAttribute("open", "");
  region.querySelector("#rows")?.scrollTo(scrolled, 0);
  const links = Array.from(region.querySelectorAll("a"));
  links.find((link) => link.getAttribute("href") === focused)?.focus({ preventScroll: true });
  showTimes();
}

/** @param {string} text Empty if the page is up to date. */
function sayStale(text) {
  const notice = document.getElementById("stale");
  if (notice) Object.assign(notice, { textContent: text, hidden: text === "" });
}

/** A student's page names its own address, which keeps the same attempt on show. @param {Document} page */
const namedAddress = (page) => page.querySelector("[data-refresh]")?.getAttribute("data-refresh");

/** Gives whether it worked. */
async function refresh(address = namedAddress(document) ?? location.pathname + location.search) {
  const reply = await ask(address);
  if (reply?.status !== 200 || isSignedOut(reply)) {
    sayStale(`This page is no longer updating. ${reply ? "Reload it to continue." : "The server cannot be reached."}`);
    return false;
  }
  const newer = parse(reply);
  for (const region of document.querySelectorAll("[data-live]")) {
    const replacement = newer.getElementById(region.id);
    if (replacement) replace(region, replacement);
  }
  document.querySelector("[data-refresh]")?.setAttribute("data-refresh", namedAddress(newer) ?? address);
  sayStale("");
  return true;
}

/** For a page that changes even when nothing is stored, such as a clock or the queue. @param {string} address */
async function poll(address) {
  for (;;) {
    await pause(2000);
    if (!document.hidden) await refresh(address);
  }
}

/** A tab that nobody looks at holds no connection, since a browser has only a few for each site. */
function followChanges() {
  /** @type {EventSource | undefined} */
  let events;
  let [isDue, isBusy] = [false, false];

  const catchUp = async () => {
    isDue = true;
    if (isBusy) return;
    isBusy = true;
    while (isDue && !document.hidden) {
      const began = performance.now();
      isDue = false;
      if (!(await refresh())) {
        isDue = true;
        await pause(2000);
      }
      // A large class's page must leave the cores to the grading.
      await pause(Math.min(4 * (performance.now() - began), 10_000));
    }
    isBusy = false;
  };
  const listen = () => {
    events?.close();
    if (document.hidden) return;
    const own = new EventSource("/changes");
    events = own;
    own.addEventListener("message", catchUp);
    own.addEventListener("error", async () => {
      own.close();
      catchUp();
      await pause(3000);
      if (events === own) listen();
    });
  };
  document.addEventListener("visibilitychange", listen);
  listen();
}

/** Shows a background task's progress until it ends. The server holds each request for a moment, so this does not spin. */
async function followBackgroundTask() {
  for (;;) {
    const reply = await ask(location.href, { redirect: "manual" });
    const newer = reply && parse(reply).getElementById("errand");
    if (reply && !newer) return location.reload();
    if (newer) element("#errand", HTMLElement).replaceChildren(...newer.childNodes);
    else await pause(2000);
  }
}

/** @param {KeyboardEvent} event */
function followKey(event) {
  const isInAField = event.target instanceof Element && event.target.matches("input, textarea, select");
  if (isInAField || event.ctrlKey || event.metaKey || event.altKey) return;
  const link = document.querySelector(`a[data-key="${CSS.escape(event.key)}"]`);
  if (!(link instanceof HTMLElement)) return;
  // Some browsers never ask before leaving a page, so a key does not leave it at all.
  if (unsavedFields(document).length === 0) return link.click();
  const notice = element("#unsaved", HTMLElement);
  notice.hidden = false;
  notice.scrollIntoView({ block: "nearest" });
}

/** Asks before a click leaves the page with a comment or a mark that has not been saved. */
function guardWhatIsTyped() {
  /** @type {EventTarget | null} */
  let sending = null;
  addEventListener("submit", ({ target }) => (sending = target));
  addEventListener("beforeunload", (event) => {
    if (unsavedFields(document).some((field) => field.form !== sending)) event.preventDefault();
  });
}

/** A double click sends a form once. A download leaves the page as it is, so it may be sent again later. */
function ignoreDoubleClicks() {
  addEventListener("click", (event) => {
    if (event.detail > 1 && event.target instanceof Element && event.target.closest("form button")) event.preventDefault();
  });
}

ignoreDoubleClicks();
const polled = document.querySelector("[data-poll]")?.getAttribute("data-poll");
if (polled) poll(polled);
else if (document.querySelector("[data-live]")) followChanges();
if (document.getElementById("errand")) followBackgroundTask();
addEventListener("keydown", followKey);
if (document.querySelector(".marking")) guardWhatIsTyped();
document.querySelector("[data-print]")?.addEventListener("click", () => print());
// Going to the place in the address would take the focus away again, were it given sooner.
if (location.hash === "#comment") addEventListener("load", () => element("#comment textarea", HTMLElement).focus());
hideStandIns("staff");

// Opens the stepper when a "Step through" button is pressed. The stepper's own code is fetched only then.
import { announce, ask, element, isData, isSignedOut, make, problemIn } from "./page.js";

/** @param {HTMLElement} pressed */
function requestFor({ dataset: { replay, form, input } }) {
  const body = form ? new FormData(element(form, HTMLFormElement)) : new FormData();
  body.delete("files");
  if (input !== undefined) body.set("input", input);
  return ask(replay ?? "", { method: "POST", body });
}

/** @param {HTMLElement} pressed */
async function openReplay(pressed) {
  if (pressed.hasAttribute("aria-busy")) return;
  document.getElementById("replay-problem")?.remove();
  pressed.setAttribute("aria-busy", "true");
  pressed.classList.add("busy");
  announce("Recording the program's steps");
  const [stepper, reply] = await Promise.all([import("./stepper.js").catch(() => null), requestFor(pressed)]);
  if (stepper && isData(reply)) {
    await stepper.showReplay(JSON.parse(reply.text));
  } else {
    let why = "The server cannot be reached at the moment. Try again, or reload the page.";
    if (reply && !isData(reply)) why = isSignedOut(reply) ? "Your sign-in has ended. Sign in again first." : problemIn(reply);
    (pressed.closest(".actions") ?? pressed).after(make("p", { id: "replay-problem", class: "notice bad", role: "alert" }, why));
  }
  pressed.removeAttribute("aria-busy");
  pressed.classList.remove("busy");
}

export function offerReplays() {
  document.addEventListener("click", ({ target }) => {
    const pressed = target instanceof Element ? target.closest("[data-replay]") : null;
    if (pressed instanceof HTMLElement) openReplay(pressed);
  });
}

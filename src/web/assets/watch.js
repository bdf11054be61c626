// Follows a submission while it is graded, and then shows its result in place.
import { announce, ask, channel, isSignedOut, parse, pause, takeRegions } from "./page.js";

const BETWEEN_LOOKS = 2000;

// Over HTTP/1.1 a browser opens only six connections to a host, and a submission must never wait for one. So only
// the tab that was used last keeps its stream open. The other tabs take one event at a time, and hidden tabs take none.
const tabs = channel("snapjudge-watching");
let keepsItsStream = false;

/** Stops following the run that is being followed. */
let stop = () => {};

/** Follows the run on this page, if there is one that is not finished. */
export function watchRun() {
  if (!document.hidden && document.querySelector("[data-watch]")) {
    keepsItsStream = tabs !== null;
    tabs?.postMessage("");
  }
  follow();
}

function follow() {
  stop();
  const panel = document.querySelector("[data-watch]");
  if (!panel || document.hidden) return;
  const events = new EventSource(panel.getAttribute("data-watch") ?? "");
  let isStopped = false;
  stop = () => {
    isStopped = true;
    events.close();
  };

  /** @param {string} text */
  const say = (text) => panel.querySelector(".lead")?.replaceChildren(text);

  /** The newer page has the result, or else a panel to watch again. */
  const showNewerPage = async () => {
    while (!isStopped) {
      const reply = await ask(panel.getAttribute("data-page") ?? "");
      if (isStopped) return;
      if (reply && isSignedOut(reply)) return say("Sign in again to see the result");
      if (reply?.status === 200) {
        const onlyThese = panel.getAttribute("data-regions");
        // An error about a newer submission must stay, or this result would look like that submission's.
        const refusal = document.querySelector("#notices .bad");
        takeRegions(parse(reply), onlyThese ?? undefined);
        if (refusal) document.getElementById("notices")?.prepend(refusal);
        if (onlyThese) return;
        document.dispatchEvent(new Event("graded"));
        return announce(document.querySelector(".lead")?.textContent ?? "");
      }
      say("Waiting to reconnect to the server");
      await pause(2000);
    }
  };

  events.addEventListener("progress", ({ data }) => {
    panel.innerHTML = data;
    if (keepsItsStream) return;
    events.close();
    pause(BETWEEN_LOOKS).then(() => isStopped || follow());
  });
  events.addEventListener("done", () => {
    events.close();
    showNewerPage();
  });
  events.addEventListener("error", () => {
    events.close();
    pause(1000).then(showNewerPage);
  });
}

tabs?.addEventListener("message", () => {
  if (!keepsItsStream) return;
  keepsItsStream = false;
  follow();
});
document.addEventListener("visibilitychange", watchRun);

// Follows a submission while it is graded, and then shows its result in place.
import { announce, ask, isSignedOut, parse, pause, takeRegions } from "./page.js";

/** Stops following the run that is being followed. */
let stop = () => {};

export function watchRun() {
  stop();
  const panel = document.querySelector("[data-watch]");
  if (!panel) return;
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
        takeRegions(parse(reply), onlyThese ?? undefined);
        if (onlyThese) return;
        document.dispatchEvent(new Event("graded"));
        return announce(document.querySelector(".lead")?.textContent ?? "");
      }
      say("Waiting for the judge to come back");
      await pause(2000);
    }
  };

  events.addEventListener("progress", ({ data }) => {
    panel.innerHTML = data;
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

// Sends a reviewer's decision. While a run holds the workspace, it says so and tries again until it is cancelled.

import { call, withQuery } from "./api.js";
import { el, fill, notice, oneAtATime } from "./dom.js";
import { typedName } from "./visitor.js";

const BUSY = 503;
const PAUSE_MS = 1000;
// Longer than the gap in a double press, and shorter than it takes to read what has come up.
const UNREAD_MS = 600;

/**
 * Runs `work` unless the view that holds `part` is busy with a decision. If `work` gives true, something unread now
 * stands where the reviewer pressed, so the view stays busy for a moment longer.
 */
export const alone = (part, work) =>
  oneAtATime(part.closest("main > section"), async () => {
    if ((await work()) === true) await new Promise((resume) => setTimeout(resume, UNREAD_MS));
  })();

/**
 * The server's reply, or null if the decision was not made. `status` is where the reviewer is told why. `body` carries
 * the state that the reviewer saw, and the server refuses the decision if that has changed. `onAnyway` is offered for a
 * decision that conflicts with the packs.
 */
export async function decide(status, path, body, query = {}, onAnyway = null) {
  let cancelled = false;
  const cancel = el("button", { type: "button", onclick: () => (cancelled = true) }, "Cancel");
  const waiting = el("div.pending-save", notice("blue", "A run is under way. This will be saved when it ends."), cancel);
  fill(status);
  for (;;) {
    try {
      const reply = await call(withQuery(path, { ...query, wait: 0 }), { reviewer: typedName(), ...body });
      fill(status);
      return reply;
    } catch (error) {
      if (error.status !== BUSY || !error.mayPass) {
        const outcome = error.status === null ? "This may not have been saved." : "Not saved.";
        const anyway = error.message.includes("--anyway") && onAnyway && el("button", { type: "button", onclick: onAnyway }, "Save it anyway");
        fill(status, notice("bad", `${outcome} ${error.message}`), anyway).scrollIntoView({ block: "nearest" });
        return null;
      }
    }
    if (!waiting.isConnected) fill(status, waiting);
    await new Promise((resume) => setTimeout(resume, PAUSE_MS));
    if (cancelled || !status.isConnected) {
      fill(status, notice("plain", "Cancelled. Nothing was changed."));
      return null;
    }
  }
}

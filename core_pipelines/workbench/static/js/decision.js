// Sends a reviewer's decision. While a run holds the workspace, it says so and tries again until it is cancelled.

import { call, withQuery } from "./api.js";
import { el, fill, notice } from "./dom.js";
import { typedName } from "./visitor.js";

const BUSY = 503;
const PAUSE_MS = 1000;

/** The server's reply, or null if the decision was not made. `status` is where the reviewer is told why. */
export async function decide(status, path, body, query = {}) {
  let cancelled = false;
  const cancel = el("button", { type: "button", onclick: () => (cancelled = true) }, "Cancel");
  const waiting = el("div.pending-save", notice("blue", "A run is under way. This will be saved when it ends."), cancel);
  fill(status);
  for (;;) {
    try {
      const reply = await call(withQuery(path, { ...query, wait: 0 }), body ? { reviewer: typedName(), ...body } : {});
      fill(status);
      return reply;
    } catch (error) {
      if (error.status !== BUSY || !error.mayPass) {
        const outcome = error.status === null ? "This may not have been saved." : "Not saved.";
        fill(status, notice("bad", `${outcome} ${error.message}`));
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

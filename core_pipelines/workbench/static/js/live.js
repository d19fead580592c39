// Following the server: a promotion, a rollback or a fault reaches the page with no reload.

import { call } from "./api.js";
import { offerExamples } from "./chat.js";
import { offerAxes } from "./compare.js";
import { byId, el, fill, notice } from "./dom.js";
import { digest } from "./format.js";
import { offerPacks } from "./mount.js";
import { showRelease } from "./release.js";
import { refreshQueue } from "./review.js";
import { isLocked } from "./token.js";

const PAUSE_MS = 5000;

// What the page last showed. Live regions are touched only when it changes, or they would be read out at every poll.
let shown = null;

function showLive(release) {
  const lost = offerPacks(release);
  offerAxes(release);
  offerExamples(release);
  showRelease(release);
  fill(byId("live"), `Release ${release.number}`, el("span", " · ", digest(release.release)));
  byId("live").className = `live ${release.fault ? "is-stale" : "is-up"}`;
  fill(
    byId("alerts"),
    release.fault && notice("warn", `Release ${release.number} is still being served. ${release.fault}`),
    lost.length > 0 && notice("warn", `This release lacks ${lost.join(", ")}, so the default is mounted instead.`),
  );
}

function showFailure(error) {
  fill(byId("alerts"), !isLocked() && notice("bad", error.message));
  if (!isLocked()) fill(byId("live"), "Not serving").className = "live is-down";
}

export async function refresh() {
  if (isLocked()) return;
  try {
    const release = await call("/release");
    if (JSON.stringify(release) !== shown || byId("bench").hidden) showLive(release);
    shown = JSON.stringify(release);
    byId("bench").hidden = false;
    refreshQueue();
  } catch (error) {
    if (error.message !== shown) showFailure(error);
    shown = error.message;
  }
}

export async function follow() {
  if (!document.hidden || shown === null) await refresh();
  setTimeout(follow, PAUSE_MS);
}

// Following the server: a promotion, a rollback or a fault reaches the page with no reload.

import { call } from "./api.js";
import { forgetCheck } from "./check.js";
import { offerExamples } from "./chat.js";
import { forgetComparison, offerAxes } from "./compare.js";
import { byId, fill, notice } from "./dom.js";
import { offerPacks } from "./mount.js";
import { showRelease } from "./release.js";
import { refreshQueue } from "./review.js";
import { isLocked } from "./token.js";
import { followRelease, showView } from "./views.js";
import { meetVisitor } from "./visitor.js";

const PAUSE_MS = 5000;

// What the page last showed. Live regions are touched only when it changes, or they would be read out at every poll.
let shown = null;

// The digest of the release that the views were drawn from.
let drawn = null;

async function showLive(release) {
  await Promise.all([meetVisitor(), offerExamples()]);
  const lost = offerPacks(release);
  offerAxes(release);
  showRelease(release);
  fill(byId("live"), `Release ${release.number}`);
  byId("live").className = `live ${release.fault ? "is-stale" : "is-up"}`;
  fill(
    byId("alerts"),
    release.fault && notice("warn", `Release ${release.number} is still being served. ${release.fault}`),
    lost.length > 0 && notice("warn", `This release lacks ${lost.join(", ")}, so the default is mounted instead.`),
  );
  if (byId("bench").hidden) {
    byId("bench").hidden = false;
    showView();
  } else if (release.release !== drawn) {
    forgetComparison();
    forgetCheck();
    followRelease();
  }
  drawn = release.release;
}

function showFailure(error) {
  fill(byId("alerts"), !isLocked() && notice("bad", error.message));
  if (!isLocked()) fill(byId("live"), "Not serving").className = "live is-down";
}

export async function refresh() {
  if (isLocked()) return;
  try {
    const release = await call("/release");
    if (JSON.stringify(release) !== shown || byId("bench").hidden) await showLive(release);
    shown = JSON.stringify(release);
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

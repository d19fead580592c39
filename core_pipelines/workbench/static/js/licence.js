// How far a pack is from its licence to match.

import { call, withQuery } from "./api.js";
import { byId, el, fill, notice } from "./dom.js";

const panel = byId("licence");

let isLoading = false;
let wanted = null;

function draw({ licence, summary, promise, live, standing, next_step: step }) {
  const tone = licence.licence === "SERVE" ? "good" : "warn";
  fill(
    panel,
    el("div.badges", el("h3", "Licence to match"), el(`span.badge.${tone}`, standing), live && el("span.badge.good", "Live")),
    el("p", summary),
    notice("blue", step),
    el("p.soft", promise),
  );
}

/** It is costly to work out, so one request is in flight at a time and only the latest wish is kept. */
export async function showLicence(pack) {
  wanted = pack;
  if (isLoading) return;
  isLoading = true;
  while (wanted) {
    const asked = wanted;
    wanted = null;
    try {
      draw(await call(withQuery("/labels/licence", { pack: asked })));
    } catch (error) {
      fill(panel, notice("bad", `The licence could not be worked out. ${error.message}`));
    }
    panel.hidden = false;
  }
  isLoading = false;
}

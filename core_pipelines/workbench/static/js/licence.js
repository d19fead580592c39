// How far a pack is from its licence to match.

import { call, withQuery } from "./api.js";
import { byId, el, fill, notice } from "./dom.js";
import { sentence } from "./format.js";

const panel = byId("licence");

let isLoading = false;
let wanted = null;

function draw({ licence, summary, promise, live, advice }) {
  const { counted, more_labels_needed: more } = licence;
  const isEarned = licence.licence === "SERVE";
  const standing = isEarned ? el("span.badge.good", "Earned") : el("span.badge.warn", more === null ? "Out of reach so far" : `About ${more.toLocaleString("en")} more labels`);
  fill(
    panel,
    el("div.badges", el("h3", "Licence to match"), standing, live && el("span.badge.good", "Live")),
    more !== null && el("progress", { max: counted + more, value: counted, "aria-label": "Labels toward a licence" }),
    el("p", sentence(summary)),
    el("p.soft", promise),
    isEarned && !live && notice("blue", advice),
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

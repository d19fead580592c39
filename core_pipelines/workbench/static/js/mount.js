// The pickers: which pack is mounted on each axis.

import { byId, el, fill } from "./dom.js";
import { title } from "./format.js";

const ORDER = ["register", "identity", "anchor_lens", "rhetorical_style", "ethics"];

let axes = {};
let chosen = {};

/** The packs chosen in place of the release's defaults, by mount key. */
export const mount = () => ({ ...chosen });

/** A release's `[mount key, axis]` pairs, in the order in which they are shown. */
export function inOrder(all) {
  const rank = ([, { family }]) => (ORDER.includes(family) ? ORDER.indexOf(family) : ORDER.length);
  return Object.entries(all).sort((one, other) => rank(one) - rank(other));
}

function summarize() {
  const changed = Object.keys(chosen).length;
  fill(byId("mount-summary"), changed ? `${changed} changed` : "defaults");
  byId("mount-reset").hidden = !changed;
}

function picker([key, axis]) {
  const about = el("p.hint", { id: `${key}-about` });
  const options = axis.packs.map(({ id }) => new Option(id, id));
  const select = el("select", { id: key, "aria-describedby": about.id, onchange: choose }, options);
  function choose() {
    if (select.value === axis.default) delete chosen[key];
    else chosen[key] = select.value;
    select.classList.toggle("changed", key in chosen);
    fill(about, axis.packs.find(({ id }) => id === select.value).description);
    summarize();
  }
  select.value = chosen[key] ?? axis.default;
  choose();
  return el("div", el("label", { for: key }, title(axis.family)), select, about);
}

const draw = () => fill(byId("pickers"), inOrder(axes).map(picker));

/** Offer a release's packs. Returns the ids of the chosen packs that it lacks, whose axes go back to the default. */
export function offerPacks(release) {
  if (JSON.stringify(release.axes) === JSON.stringify(axes)) return [];
  axes = release.axes;
  const lost = Object.entries(chosen).filter(([key, id]) => !axes[key].packs.some((pack) => pack.id === id));
  for (const [key] of lost) delete chosen[key];
  draw();
  return lost.map(([, id]) => id);
}

export function startMount() {
  byId("mount-reset").addEventListener("click", () => {
    chosen = {};
    draw().querySelector("select").focus();
  });
}

// A surface, word for word, with its markers picked out and each numbered step on a line of its own.

import { el, wrapMatches } from "./dom.js";

const HONESTY = /\(speculative, not yet reviewed\)|\(not authoritative\)|\[approximate\]/;
const PROVENANCE = /\b[a-z]+-grounded \([a-z0-9_, ]+\)\.?|\[lens\([a-z0-9_]+\):[^\]]*\]/;
const MARKER = new RegExp(`(${HONESTY.source}|${PROVENANCE.source})`);

/** The opening, then each numbered step. Joined, they are `text` again. */
export const linesOf = (text) => text.split(/(?<=[.:] )(?=\(\d+\) )/);

function marked(line) {
  return wrapMatches(line, MARKER, (marker) => el(HONESTY.test(marker) ? "mark" : "span.provenance", marker));
}

export function surface(text) {
  const [opening, ...steps] = linesOf(text);
  return el("p.surface", marked(opening), steps.map((step) => el("span.step", marked(step))));
}

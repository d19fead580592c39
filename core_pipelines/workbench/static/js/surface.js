// A surface, word for word, with its markers picked out and each numbered step on a line of its own.

import { el, wrapMatches } from "./dom.js";
import { linked, shaped } from "./shape.js";

const HONESTY = /\(speculative, not yet reviewed\)|\(not authoritative\)|\[approximate\]/;
const PROVENANCE = /\b[a-z]+-grounded \([a-z0-9_, ]+\)\.?|\[lens\([a-z0-9_]+\):[^\]]*\]/;
const MARKER = new RegExp(`(${HONESTY.source}|${PROVENANCE.source})`);

/** The opening, then each numbered step. Joined, they are `text` again. */
export const linesOf = (text) => text.split(/(?<=[.:] )(?=\(\d+\) )/);

function marked(line) {
  const parts = wrapMatches(line, MARKER, (marker) => el(HONESTY.test(marker) ? "mark" : "span.provenance", marker));
  return parts.map((part) => (typeof part === "string" ? linked(part) : part));
}

function stepped(text) {
  const [opening, ...steps] = linesOf(text);
  return [marked(opening), steps.map((step) => el("span.step", marked(step)))];
}

export const surface = (text) => el("div.surface", shaped(text, stepped));

// Entries and passages as cards that open in full, and the lines that name their sources.

import { el } from "./dom.js";
import { linked, shaped } from "./shape.js";

const MOST_SOURCES = 3;
const OPENING = 200;
const asPhrase = (_, cells) => `${cells.replaceAll(" | ", ", ")};`;

const place = ({ source, url }) => [source, url !== source && url].filter(Boolean).join(" · ");

/** The sources of the rows that an answer cites. All of them are under Evidence. */
export function sourceLines({ evidence, sources = [] }) {
  const urls = new Map(sources.map(({ id, url }) => [id, url]));
  const cited = evidence.filter((row) => row.pack_id && row.source);
  const places = [...new Set(cited.map((row) => place({ source: row.source, url: urls.get(row.id) })))];
  const more = places.length - MOST_SOURCES;
  const named = places.slice(0, MOST_SOURCES).join("; ") + (more > 0 ? `; and ${more} more` : "");
  return places.length > 0 && el("p.hint.source", places.length > 1 ? "Sources: " : "Source: ", linked(named));
}

export function rowCard(row) {
  const opening = el("span.opening", { "aria-hidden": true }, row.text.replace(/^\| (.*) \|$/gm, asPhrase).slice(0, OPENING));
  return el(
    "details.offer",
    el("summary", el("span", row.title), opening),
    el("div.surface", shaped(row.text)),
    el("p.hint", "Source: ", linked(place(row)), ` · ${row.pack_id}`),
  );
}

export function offerCards(offers) {
  if (!offers.length) return null;
  const cards = offers.map((offer) => el("li", rowCard(offer)));
  return el("div.offers", el("p.hint", "The closest that I found. These are search results, not an answer."), el("ol", cards));
}

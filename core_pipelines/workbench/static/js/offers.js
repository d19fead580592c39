// Entries and passages as cards that open in full, and the lines that name their sources.

import { call, withQuery } from "./api.js";
import { el, notice } from "./dom.js";
import { link, linked, shaped } from "./shape.js";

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

/** A highlight counts code points. */
const markedText = ({ text, highlight }) => (highlight ? [...text].slice(...highlight).join("") : text);

/** A card that is filled when it is first opened. */
export function lazyCard(selector, summary, load) {
  const card = el(selector, el("summary", summary));
  const failed = (error) => notice("bad", `Nothing could be listed. ${error.message}`);
  card.addEventListener("toggle", async () => card.append(el("div", await load().catch(failed))), { once: true });
  return card;
}

/** The sections under which a row goes on. A search puts first the row that it names exactly. */
function leadsTo({ leads_to: names }) {
  const load = async (q) => (await call(withQuery("/search", { q, limit: 1 }))).results.map(inFull);
  const cards = names.map((name) => lazyCard("details.section", name.split(" > ").at(-1), () => load(name)));
  return names.length > 0 && el("div.leads", el("p.hint", "It goes on under:"), cards);
}

const inFull = (row) => [el("div.surface", shaped(row.text)), leadsTo(row)];

/** `inBrowse` makes a link for a row that has no web address. */
function sourceLine(row, inBrowse) {
  const isOnTheWeb = /^https?:\/\//i.test(row.url ?? "");
  const source = isOnTheWeb ? link(row.url, row.source || row.url) : (inBrowse?.(row) ?? linked(place(row)));
  return el("p.hint", "Source: ", source, ` · ${row.pack_id}`);
}

function card(row, ...body) {
  const opening = markedText(row).replace(/^\| (.*) \|$/gm, asPhrase).replace(/ \(https?:\S+\)/g, "").slice(0, OPENING);
  return el("details.offer", el("summary", el("span", row.title), el("span.opening", { "aria-hidden": true }, opening)), body);
}

/** The marked sentences, with the whole passage folded beneath them. */
function fromTheMark(row) {
  const marked = markedText(row);
  if (marked === row.text) return [el("blockquote.surface.marked", shaped(marked)), leadsTo(row)];
  const whole = el("details.section", el("summary", "The whole passage"), el("div.surface", shaped(row.text)));
  return [el("blockquote.surface.marked", shaped(marked)), whole, leadsTo(row)];
}

export const rowCard = (row) => card(row, inFull(row), sourceLine(row));

/** The first is open. */
export function offerCards(offers, inBrowse) {
  if (!offers.length) return null;
  const cards = offers.map((offer) => card(offer, fromTheMark(offer), sourceLine(offer, inBrowse)));
  cards[0].open = true;
  return el("div.offers", el("p", "These search results may help."), el("ol", cards.map((one) => el("li", one))));
}

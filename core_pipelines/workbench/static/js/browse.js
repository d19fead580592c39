// The live entries and passages: by document, or those closest to a search.

import { call, withQuery } from "./api.js";
import { byId, el, fill, notice, oneAtATime, onSubmit } from "./dom.js";
import { plural } from "./format.js";
import { lazyCard, rowCard } from "./offers.js";

const PAGE = 50;
const MOST_FOUND = 100;

const field = byId("browse-query");
const picker = byId("browse-pack");
const status = byId("browse-status");
const rows = byId("browse-rows");

let requests = 0;
let wanted = null;

/** The closest rows, of one pack if `pack` is given. */
export async function search(q, pack, most) {
  const { results } = await call(withQuery("/search", { q, limit: pack ? MOST_FOUND : most }));
  return results.filter((row) => !pack || row.pack_id === pack).slice(0, most);
}

function offerPacks(packs) {
  const kept = picker.value;
  const option = ({ id, rows: count }) => new Option(`${id} (${count.toLocaleString("en")})`, id, false, id === kept);
  fill(picker, new Option("All packs", ""), packs.map(option));
}

/** A link that opens the document which holds a row. */
export function linkToBrowse({ id, source }) {
  const onclick = () => ([wanted, field.value, picker.value] = [id, "", ""]);
  return el("a", { href: "#browse", onclick }, source || "Browse");
}

/** A document's sections from `offset` on, without the title that they all share. */
async function sections({ id, title }, offset = 0) {
  const { rows: found, total } = await call(withQuery("/browse", { document: id, offset, limit: PAGE }));
  const within = (row) => (row.title.startsWith(`${title} > `) ? row.title.slice(`${title} > `.length) : row.title);
  const more = offset + found.length < total && el("button", { type: "button" }, "Show more");
  const showMore = async () => {
    try {
      const next = await sections({ id, title }, offset + PAGE);
      more.replaceWith(next);
      next.querySelector("summary")?.focus({ preventScroll: true });
    } catch (error) {
      fill(status, notice("bad", `Nothing could be listed. ${error.message}`));
    }
  };
  if (more) more.addEventListener("click", oneAtATime(more, showMore));
  return el("div.found", found.map((row) => rowCard({ ...row, title: within(row) })), more);
}

async function listing() {
  const query = field.value.trim();
  if (query) {
    const cards = (await search(query, picker.value, PAGE / 2)).map(rowCard);
    return { cards, summary: cards.length ? `${plural(cards.length, "result")}, closest first` : "Nothing is close to that. Try other words." };
  }
  const holding = wanted;
  wanted = null;
  const opened = holding && (await call(withQuery("/browse", { document: holding, limit: 1 }))).rows[0].id;
  const documents = (await call("/documents")).documents.filter((one) => !picker.value || one.pack_id === picker.value);
  const cards = documents.map((one) => {
    const summary = [el("span", one.title), el("span.hint", `${plural(one.rows, "section")} · ${one.pack_id}`)];
    return Object.assign(lazyCard("details.document", summary, () => sections(one)), { open: one.id === opened || documents.length === 1 });
  });
  return { cards, summary: cards.length ? plural(cards.length, "document") : "The live packs hold no entry or passage." };
}

async function show() {
  const mine = ++requests;
  try {
    const { cards, summary } = await listing();
    if (mine !== requests) return;
    fill(rows, cards.map((card) => el("li", card)));
    fill(status, el("p.soft", summary));
    if (cards.length > 1) cards.find((card) => card.open)?.scrollIntoView();
  } catch (error) {
    if (mine === requests) fill(status, notice("bad", `Nothing could be listed. ${error.message}`));
  }
}

export async function openBrowse() {
  try {
    offerPacks((await call("/browse?limit=1")).packs);
  } catch (error) {
    return fill(status, notice("bad", `Nothing could be listed. ${error.message}`));
  }
  await show();
}

export function startBrowse() {
  onSubmit(byId("browse"), show);
  picker.addEventListener("change", show);
  field.addEventListener("input", () => field.value || show());
}

// The live entries and passages: all of them in order, or those closest to a search.

import { call, withQuery } from "./api.js";
import { byId, el, fill, notice, onSubmit } from "./dom.js";
import { plural } from "./format.js";
import { rowCard } from "./offers.js";

const PAGE = 50;
const MOST_FOUND = 100;

const field = byId("browse-query");
const picker = byId("browse-pack");
const status = byId("browse-status");
const rows = byId("browse-rows");
const more = byId("browse-more");

let requests = 0;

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

async function page(offset) {
  const query = field.value.trim();
  if (query) {
    const found = await search(query, picker.value, PAGE / 2);
    return { found, summary: found.length ? `${plural(found.length, "result")}, closest first` : "Nothing is close to that. Try other words." };
  }
  const { rows: found, total } = await call(withQuery("/browse", { pack: picker.value, offset, limit: PAGE }));
  const seen = offset + found.length;
  return { found, hasMore: seen < total, summary: total ? `${seen} of ${plural(total, "item")}` : "The live packs hold no entry or passage." };
}

async function show(offset = 0) {
  const mine = ++requests;
  try {
    const { found, hasMore, summary } = await page(offset);
    if (mine !== requests) return;
    const cards = found.map((row) => el("li", rowCard(row)));
    if (offset) rows.append(...cards);
    else fill(rows, cards);
    if (offset) cards[0]?.querySelector("summary").focus({ preventScroll: true });
    more.hidden = !hasMore;
    fill(status, el("p.soft", summary));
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
  picker.addEventListener("change", () => show());
  field.addEventListener("input", () => field.value || show());
  more.addEventListener("click", () => show(rows.childElementCount));
}

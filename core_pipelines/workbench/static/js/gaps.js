// The questions that went unanswered or were disliked, and what has been decided of them.

import { call, withQuery } from "./api.js";
import { decidedList } from "./decided.js";
import { byId, el, fill, notice } from "./dom.js";
import { keptDrafts } from "./drafts.js";
import { plural } from "./format.js";
import { gapCard } from "./gap.js";
import { trafficNotices } from "./visitor.js";

const PAGE = 20;
const MOST = 200;

const status = byId("gaps-status");
const list = byId("gaps");
const more = byId("gaps-more");

// Each open card that the reviewer has typed into, with the keys of its wordings.
const drafts = new Map();
let limit = PAGE;

/** Only the decisions are redrawn, so that no answer is lost while it is being written. */
export const refreshDecided = decidedList(byId("gaps-decided"), { name: "Decided" });

function newCard(gap, typed) {
  const card = gapCard(gap, refreshDecided, openGaps, typed);
  const hold = () => drafts.set(card, gap.wordings.map((one) => one.key));
  card.addEventListener("input", hold);
  if (typed) hold();
  return card;
}

/** A draft stays as it is, and keeps the state that it was begun on, even if its gap has changed or is gone. */
function showGaps(found) {
  for (const card of drafts.keys()) if (!card.querySelector("fieldset")) drafts.delete(card);
  const draftOf = (gap) => [...drafts].find(([, keys]) => gap.wordings.some((one) => keys.includes(one.key)))?.[0];
  const listed = found.gaps.map((gap) => draftOf(gap) ?? newCard(gap));
  const cards = new Set([...[...drafts.keys()].filter((card) => !listed.includes(card)), ...listed]);
  const none = el("div.empty", el("h3", "No gaps"), el("p", "Questions that get no answer, or whose answer is called wrong, gather here."));
  fill(status, trafficNotices(found), found.total > 0 && el("p.soft", `${plural(found.total, "gap")}, commonest first`));
  fill(list, cards.size ? [...cards] : none);
  more.hidden = found.total <= limit || limit >= MOST;
}

export async function openGaps() {
  if (!list.hasChildNodes()) fill(status, el("p.loading", "Loading the gaps…"));
  refreshDecided();
  try {
    showGaps(await call(withQuery("/gaps", { limit })));
  } catch (error) {
    fill(status, notice("bad", `The gaps could not be loaded. ${error.message}`));
  }
}

export function startGaps() {
  for (const { gap, typed } of Object.values(keptDrafts("gap"))) newCard(gap, typed);
  more.addEventListener("click", async () => {
    const open = list.querySelectorAll("fieldset").length;
    limit += PAGE;
    await openGaps();
    list.children[open]?.focus();
  });
}

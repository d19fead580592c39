// The questions that went unanswered or were disliked, and what has been decided of them.

import { call, withQuery } from "./api.js";
import { decide } from "./decision.js";
import { byId, el, fill, notice, oneAtATime } from "./dom.js";
import { plural } from "./format.js";
import { gapCard } from "./gap.js";
import { trafficNotices } from "./visitor.js";

const PAGE = 20;
const MOST = 200;

const status = byId("gaps-status");
const list = byId("gaps");
const more = byId("gaps-more");

// Each card that is on the page, by its gap as JSON.
const cards = new Map();
let limit = PAGE;

function decidedRow(decision) {
  const said = el("div", { role: "status" });
  const undo = el("button", { type: "button", "aria-description": decision.prompt }, "Withdraw");
  const withdraw = async () => {
    if (!(await decide(said, `/labels/${decision.turn_id}/withdraw`, null, { pack: decision.pack_id }))) return;
    undo.remove();
    fill(said, notice("plain", decision.live ? "Withdrawn. It is served until the next release." : "Withdrawn."));
    row.querySelector(".badge").remove();
    row.focus({ preventScroll: true });
  };
  undo.addEventListener("click", oneAtATime(undo, withdraw));
  const outcome = decision.title ? `Answered by “${decision.title}”` : "Out of scope";
  const standing = decision.live ? el("span.badge.good", "Live") : el("span.badge.warn", "Not live yet");
  const text = el("div", el("p", decision.prompt, " ", standing), el("p.hint", outcome, decision.reviewer && ` · ${decision.reviewer}`));
  const row = el("li.card", { tabindex: -1 }, text, undo, said, decision.warning && notice("warn", decision.warning));
  return row;
}

function showDecided({ decided, advice }) {
  const waits = decided.some((one) => !one.live);
  const parts = [el("h3.group-title", "Decided lately"), waits && notice("blue", advice), el("ul.stack.decided", decided.map(decidedRow))];
  fill(byId("gaps-decided"), decided.length > 0 && parts);
}

async function load(draw) {
  try {
    draw(await call(withQuery("/gaps", { limit })));
  } catch (error) {
    fill(status, notice("bad", `The gaps could not be loaded. ${error.message}`));
  }
}

/** Only the decisions are redrawn, so that no answer is lost while it is being written. */
export const refreshDecided = () => load(showDecided);

/** A card that is on the page stays as it is, with whatever has been typed into it, unless it has been decided. */
function showGaps(found) {
  const before = new Map([...cards].filter(([, card]) => card.querySelector("fieldset")));
  cards.clear();
  for (const gap of found.gaps) {
    const key = JSON.stringify(gap);
    cards.set(key, before.get(key) ?? gapCard(gap, refreshDecided));
  }
  const none = el("div.empty", el("h3", "No gaps"), el("p", "Questions that get no answer, or whose answer is called wrong, gather here."));
  fill(status, trafficNotices(found), found.total > 0 && el("p.soft", `${plural(found.total, "gap")}, commonest first`));
  fill(list, cards.size ? [...cards.values()] : none);
  more.hidden = found.total <= limit || limit >= MOST;
  showDecided(found);
}

export function openGaps() {
  if (!list.hasChildNodes()) fill(status, el("p.loading", "Loading the gaps…"));
  return load(showGaps);
}

export function startGaps() {
  more.addEventListener("click", async () => {
    const open = list.querySelectorAll("fieldset").length;
    limit += PAGE;
    await openGaps();
    list.children[open]?.focus();
  });
}

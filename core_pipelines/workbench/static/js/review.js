// The review queue. While it is in view, a card keeps its place whatever is decided, so the page never jumps.

import { call } from "./api.js";
import { byId, el, fill, notice } from "./dom.js";
import { controls, description, RIVALS_SHOWN } from "./proposal.js";
import { isReviewer } from "./visitor.js";

const GROUPS = [
  ["Waiting for review", ["pending"]],
  ["Waiting for a run", ["awaits_run", "awaits_removal"]],
  ["Rolled back", ["rolled_back"]],
  ["Settled", ["live", "superseded", "rejected", "withdrawn"]],
];

const queue = byId("queue");
const status = byId("review-status");
const faultList = el("div.stack");
const empty = el(
  "div.empty",
  el("h3", "Nothing to review"),
  el("p", "Correct an answer in the chat, as in “No, a weir is a low dam.” The correction waits here for review."),
);
const sections = GROUPS.map(([name, standings]) => ({ name, standings, title: el("h3.group-title"), list: el("div.stack") }));

// By proposal id: its card, the part that describes it, and the status that its controls were made for.
const cards = new Map();
// The queue or the error that is on the page, so that a poll which finds the same redraws nothing.
let shown = null;
let requests = 0;

async function onDecided(decided) {
  await refreshQueue();
  if (!decided) return;
  fill(status, el("p.unseen", `The proposal about ${decided.term} is ${decided.status}.`));
  if (decided.status !== "pending") cards.get(decided.id)?.card.focus({ preventScroll: true });
}

function drawCard(proposal, all, regroups) {
  if (!cards.has(proposal.id)) {
    const card = el("article.card.proposal", { tabindex: -1, "aria-label": `Proposal about ${proposal.term}` });
    cards.set(proposal.id, { card, text: el("div.stack") });
  }
  const held = cards.get(proposal.id);
  Object.assign(held.card.dataset, { wording: proposal.wording, text: proposal.text, state: proposal.state });
  fill(held.text, description(proposal, all));
  if (held.status !== proposal.status) {
    fill(held.card, held.text, ["pending", "accepted"].includes(proposal.status) && controls(proposal, onDecided));
  }
  held.status = proposal.status;
  if (regroups || !held.card.parentNode) sections.find((one) => one.standings.includes(proposal.standing)).list.append(held.card);
}

function draw(proposals, faults, regroups) {
  if (!faultList.isConnected) fill(queue, faultList, empty, sections.map(({ title, list }) => [title, list]));
  const all = new Map(proposals.map((one) => [one.id, one]));
  for (const [id, { card }] of cards) if (!all.has(id) && cards.delete(id)) card.remove();
  for (const proposal of proposals) drawCard(proposal, all, regroups);
  for (const { name, standings, title, list } of sections) {
    const count = proposals.filter((one) => standings.includes(one.standing) && list.contains(cards.get(one.id).card)).length;
    fill(title, `${name} (${count})`).hidden = !list.hasChildNodes();
  }
  fill(faultList, faults.map((fault) => notice("bad", fault)));
  empty.hidden = proposals.length + faults.length > 0;
  const pending = proposals.filter((proposal) => proposal.status === "pending").length;
  fill(byId("waiting"), String(pending), el("span.unseen", " pending")).hidden = !pending;
}

let isRegroupDue = false;

export async function refreshQueue() {
  if (!isReviewer()) return;
  const mine = ++requests;
  try {
    const { proposals, faults = [] } = await call(`/review?rivals=${RIVALS_SHOWN}`);
    if (mine !== requests || (JSON.stringify([proposals, faults]) === shown && !isRegroupDue)) return;
    shown = JSON.stringify([proposals, faults]);
    fill(status);
    // A decision can add a warning to each rival above, which would push the card in hand down the page.
    const inHand = !isRegroupDue && document.activeElement.closest(".proposal");
    const top = inHand && inHand.getBoundingClientRect().top;
    draw(proposals, faults, isRegroupDue);
    if (inHand) scrollBy(0, inHand.getBoundingClientRect().top - top);
    isRegroupDue = false;
  } catch (error) {
    if (mine !== requests || error.message === shown) return;
    shown = error.message;
    queue.querySelector(".loading")?.remove();
    fill(status, notice("bad", `The queue could not be loaded. ${error.message}`));
  }
}

/** Sort the cards into their groups again. */
export function openQueue() {
  isRegroupDue = true;
  return refreshQueue();
}

// The review queue.

import { call } from "./api.js";
import { byId, el, fill, notice } from "./dom.js";
import { proposalCard, RIVALS_SHOWN } from "./proposal.js";

const GROUPS = [
  ["Waiting for review", ({ status }) => status === "pending"],
  ["Waiting for a run", ({ status, live }) => status === "accepted" && !live],
  ["Settled", ({ status, live }) => status === "rejected" || (status === "accepted" && live)],
];

const queue = byId("queue");
const status = byId("review-status");

// The queue or the error that is on the page, so that a poll which finds the same redraws nothing.
let shown = null;
let requests = 0;

const cardOf = (id) => byId(`proposal-${id}`);

async function decide(proposal, action, reason) {
  const body = { reviewer: byId("reviewer").value.trim() || undefined, reason };
  const decided = await call(`/review/${encodeURIComponent(proposal.id)}/${action}`, body);
  await refreshQueue();
  fill(status, el("p.unseen", `The proposal about ${decided.term} is ${decided.status}.`));
  cardOf(decided.id)?.focus();
}

function groups(proposals, faults) {
  if (!proposals.length && !faults.length) {
    const how = "Correct an answer in the chat, as in “No, a weir is a low dam.” The correction waits here for review.";
    return el("div.empty", el("h3", "Nothing to review"), el("p", how));
  }
  const all = new Map(proposals.map((one) => [one.id, one]));
  const card = (one) => Object.assign(proposalCard(one, all, decide), { id: `proposal-${one.id}` });
  return GROUPS.map(([name, holds]) => {
    const members = proposals.filter(holds);
    return members.length > 0 && [el("h3.group-title", `${name} (${members.length})`), members.map(card)];
  });
}

/** Redraw, keeping the reasons that were being typed and the place of the focus. */
function draw(proposals, faults) {
  const typed = new Map([...queue.querySelectorAll("input")].map((input) => [input.id, input.value]));
  const focused = queue.contains(document.activeElement) && document.activeElement.closest("[id]").id;
  fill(queue, faults.map((fault) => notice("bad", fault)), groups(proposals, faults));
  for (const input of queue.querySelectorAll("input")) input.value = typed.get(input.id) ?? "";
  if (focused) byId(focused)?.focus();

  const pending = proposals.filter((proposal) => proposal.status === "pending").length;
  fill(byId("waiting"), String(pending), el("span.unseen", " pending")).hidden = !pending;
}

export async function refreshQueue() {
  const mine = ++requests;
  try {
    const { proposals, faults = [] } = await call(`/review?rivals=${RIVALS_SHOWN}`);
    if (mine !== requests || JSON.stringify([proposals, faults]) === shown) return;
    shown = JSON.stringify([proposals, faults]);
    fill(status);
    draw(proposals, faults);
  } catch (error) {
    if (mine !== requests || error.message === shown) return;
    shown = error.message;
    queue.querySelector(".loading, .empty")?.remove();
    fill(status, notice("bad", `The queue could not be loaded. ${error.message}`));
  }
}

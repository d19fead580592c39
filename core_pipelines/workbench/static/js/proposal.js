// One proposal as a card: what it would change, its rivals, and the decision or what follows from it.

import { badge } from "./badges.js";
import { el, facts, fill, notice, oneAtATime } from "./dom.js";
import { moment, plural } from "./format.js";

export const RIVALS_SHOWN = 5;

function change(proposal) {
  const line = (selector, name, text) => el(selector, el("span.kind", name), el("p", text));
  return el(
    "div.change",
    proposal.replaces && line("div.old", "Replaces", proposal.replaces),
    line("div.new", "Proposed", proposal.text),
  );
}

function rivalsOf({ rivals, rival_count: count }, all) {
  const line = ({ text, status }) => el("p", text, " ", badge("proposal_status", status));
  const more = count - RIVALS_SHOWN;
  return [rivals.slice(0, RIVALS_SHOWN).map((id) => line(all.get(id))), more > 0 && el("p.soft", `and ${more} more`)];
}

function particulars(proposal, all) {
  const { decided_at: decided, reviewer, rivals } = proposal;
  return facts([
    ["Made", [moment(proposal.proposed_at), ` in ${plural(proposal.claimants, "conversation")}`]],
    ["Supersedes", proposal.supersedes && el("code", proposal.supersedes)],
    ["Rivals", rivals.length > 0 && rivalsOf(proposal, all)],
    ["Decided", decided && [moment(decided), reviewer && ` by ${reviewer}`]],
    ["Reason", proposal.reason],
    ["Written to", proposal.status === "accepted" && el("code", proposal.pack_id)],
  ]);
}

function controls(proposal, decide) {
  const problem = el("div", { role: "alert" });
  const reason = el("input", { id: `reason-${proposal.id}`, autocomplete: "off", maxlength: 500 });
  const accept = el("button.primary", { type: "button", onclick: () => send("accept") }, "Accept");
  const reject = el("button.danger", { type: "button", onclick: () => send("reject") }, "Reject");
  const row = el("div.row", el("label", { for: reason.id }, "Reason to reject"), reason, reject, accept);
  const send = oneAtATime(row, async (action) => {
    if (action === "reject" && !reason.value.trim()) {
      fill(problem, notice("bad", "Give a reason for rejecting this."));
      reason.focus();
      return;
    }
    fill(problem);
    try {
      await decide(proposal, action, action === "reject" ? reason.value.trim() : undefined);
    } catch (error) {
      fill(problem, notice("bad", `Not decided. ${error.message}`));
    }
  });
  return el("div.decision", row, problem);
}

/** `all` maps ids to proposals. `decide(proposal, action, reason)` throws if the server turns the decision down. */
export function proposalCard(proposal, all, decide) {
  const waiting = proposal.status === "accepted" && !proposal.live;
  return el(
    "article.card.proposal",
    { tabindex: -1, "aria-label": `Proposal about ${proposal.term}` },
    el(
      "div.badges",
      el("h4", proposal.term),
      badge("proposal_status", proposal.status),
      proposal.live && el("span.badge.good", "Live"),
      waiting && el("span.badge.warn", "Not live yet"),
      el("span.aside", `${proposal.kind} · `, el("code", proposal.id)),
    ),
    change(proposal),
    particulars(proposal, all),
    proposal.warning && notice("warn", proposal.warning),
    waiting && notice("blue", "Next, run `core run` in the workspace. Once that promotes it, everyone gets it unmarked."),
    proposal.status === "pending" && controls(proposal, decide),
  );
}

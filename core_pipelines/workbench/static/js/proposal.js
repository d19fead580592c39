// One proposal as a card: what it would change, its rivals, and the decision or what follows from it.

import { badge } from "./badges.js";
import { alone, decide } from "./decision.js";
import { el, facts, fill, notice } from "./dom.js";
import { keepDraft, keptDrafts } from "./drafts.js";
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
    ["Edited", proposal.original && `by ${proposal.edited_by}, from: ${proposal.original}`],
    ["Supersedes", proposal.supersedes && el("code", proposal.supersedes)],
    ["Rivals", rivals.length > 0 && rivalsOf(proposal, all)],
    ["Decided", decided && [moment(decided), reviewer && ` by ${reviewer}`]],
    ["Reason", proposal.reason],
    ["Written to", proposal.status === "accepted" && el("code", proposal.pack_id)],
  ]);
}

/** The buttons of a proposal that can still be decided. `onDecided` hears the proposal as it then is, or null. */
export function controls(proposal, onDecided) {
  const isPending = proposal.status === "pending";
  const status = el("div", { role: "status" });
  const reason = el("input", { id: `reason-${proposal.id}`, autocomplete: "off", maxlength: 500 });
  const wording = el("textarea", { id: `wording-${proposal.id}`, rows: 2 });
  const button = (selector, name, onclick) => el(selector, { type: "button", onclick }, name);
  const box = el("div.decision");
  // The text that the editor was opened on. The card follows a colleague's edit, and the editor does not.
  let edited = null;
  const send = (action, body) =>
    alone(box, async () => {
      const { text, state } = box.closest("article").dataset;
      const read = action === "edit" ? { text: edited } : { text, state };
      const decided = await decide(status, `/review/${encodeURIComponent(proposal.id)}/${action}`, { ...read, ...body }, {}, () => send(action, { anyway: true }));
      if (!decided) {
        await readAgain();
        return false;
      }
      await onDecided(decided);
      if (action === "edit") showEditor(false);
      return true;
    });
  // A refusal quotes the colleague's edit, so the next Save replaces what has been read.
  const readAgain = async () => {
    await onDecided(null);
    const { text } = box.closest("article")?.dataset ?? {};
    if (status.textContent.includes(text)) edited = text;
  };
  const close = (action, doing) => () => {
    if (reason.value.trim()) return send(action, { reason: reason.value.trim() });
    fill(status, notice("bad", `Give a reason for ${doing} this.`));
    reason.focus();
  };
  const editButton = button("button", "Edit", () => showEditor(true));
  const deciding = el(
    "div.row",
    el("label", { for: reason.id }, isPending ? "Reason to reject" : "Reason to withdraw"),
    reason,
    isPending
      ? [button("button.danger", "Reject", close("reject", "rejecting")), editButton, button("button.primary", "Accept", () => send("accept"))]
      : button("button.danger", "Withdraw", close("withdraw", "withdrawing")),
  );
  const editing = el(
    "div.stack",
    { hidden: "" },
    el("label", { for: wording.id }, proposal.kind === "entry" ? "Definition" : "The fact, as one sentence"),
    wording,
    el("div.actions", button("button.primary", "Save", () => send("edit", { wording: wording.value })), button("button", "Discard", () => showEditor(false))),
  );
  function showEditor(isShown) {
    [editing.hidden, deciding.hidden] = [!isShown, isShown];
    if (isShown) ({ wording: wording.value, text: edited } = box.closest("article").dataset);
    else keepDraft("proposal", proposal.id);
    (isShown ? wording : editButton).focus({ preventScroll: true });
  }
  wording.addEventListener("input", () => keepDraft("proposal", proposal.id, [wording.value, edited]));
  const draft = isPending && keptDrafts("proposal")[proposal.id];
  if (draft) [wording.value, edited, editing.hidden, deciding.hidden] = [...draft, false, true];
  return fill(box, deciding, isPending && editing, status);
}

/** All of a card but its controls. `all` maps ids to proposals. */
export function description(proposal, all) {
  const isOwnStatus = proposal.standing === proposal.status;
  return [
    el(
      "div.badges",
      el("h4", proposal.term),
      badge("proposal_status", proposal.status),
      !isOwnStatus && badge("proposal_standing", proposal.standing),
      el("span.aside", `${proposal.kind} · `, el("code", proposal.id)),
    ),
    change(proposal),
    particulars(proposal, all),
    proposal.warning && notice("warn", proposal.warning),
    proposal.advice && notice("blue", proposal.advice),
  ];
}

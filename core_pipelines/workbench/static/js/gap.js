// One gap as a card: its wordings, and the ways to close it.

import { chooser } from "./chooser.js";
import { outcomeOf } from "./decided.js";
import { alone, decide } from "./decision.js";
import { el, fill, notice, onSubmit } from "./dom.js";
import { keepDraft } from "./drafts.js";
import { plural } from "./format.js";
import { rowCard } from "./offers.js";

let made = 0;

/** Likeness is a guess, so only the first wording is ticked. */
function wordingRow(wording, at) {
  const tick = el("input", { type: "checkbox", "aria-label": `Include wording ${at + 1}` });
  const text = el("textarea", { rows: 1, "aria-label": `Wording ${at + 1}` });
  [tick.checked, text.value] = [at === 0, wording.prompt];
  const asked = text.value;
  const reworded = el("p.hint", { hidden: "" }, "Only your wording will be answered. The original comes back here if it is asked again.");
  text.addEventListener("input", () => (reworded.hidden = text.value === asked));
  const earlier = wording.decisions.map((one) =>
    notice("warn", `${one.reviewer} decided: ${outcomeOf(one)}${one.text ? `, which says “${one.text}”` : ""}. A different decision replaces that.`),
  );
  return {
    tick,
    chosen: () => ({ turn_id: wording.turn_id, prompt: text.value }),
    rewording: () => !reworded.hidden && text.value,
    seen: wording.decisions.map((one) => one.state),
    node: [el("div.row", tick, text, el("span.hint", `×${wording.asked}`)), reworded, earlier],
  };
}

function answerForm(send) {
  const title = el("input", { id: `title-${++made}`, autocomplete: "off", required: "" });
  const text = el("textarea", { id: `answer-${made}`, rows: 4, required: "" });
  const source = el("input", { id: `source-${made}`, autocomplete: "off", maxlength: 500, placeholder: "A page, a policy or a team" });
  const form = el(
    "form.stack",
    { hidden: "" },
    el("label", { for: title.id }, "Its heading, which everyone sees"),
    title,
    el("label", { for: text.id }, "The answer, as people will read it"),
    text,
    el("label", { for: source.id }, "Where it is from"),
    source,
    el("div", el("button.primary", "Save the answer")),
  );
  form.written = () => ({ title: title.value, text: text.value, source: source.value });
  onSubmit(form, () => send("answer", form.written(), "Answered"));
  return form;
}

/** `onDecided` is called once a decision has been sent, and `onMore` to list the gaps again. `typed` is a kept draft's. */
export function gapCard(gap, onDecided, onMore, typed = []) {
  const keep = (draft) => keepDraft("gap", gap.wordings[0].turn_id, draft);
  const rows = gap.wordings.map(wordingRow);
  const status = el("div", { role: "status" });
  const title = el("h3", gap.wordings[0].prompt);
  const card = el("article.card.stack.gap", { tabindex: -1, "aria-label": `Gap: ${gap.wordings[0].prompt.slice(0, 100)}` });
  const ticked = () => rows.filter((row) => row.tick.checked);
  const send = (action, body, outcome) =>
    alone(card, async () => {
      const wordings = ticked().map((row) => row.chosen());
      if (!wordings.length) return fill(status, notice("bad", "Tick at least one wording."));
      const anyway = () => send(action, { ...form.written(), anyway: true }, outcome);
      const reply = await decide(status, `/gaps/${action}`, { wordings, seen: ticked().flatMap((row) => row.seen), ...body }, {}, anyway);
      onDecided();
      if (!reply) return false;
      keep();
      const left = gap.wording_count - wordings.length;
      const rest = left > 0 && el("div", el("button", { type: "button", onclick: onMore }, `Decide ${plural(left, "other wording")}`));
      fill(card, title, status, rest).focus({ preventScroll: true });
      fill(status, notice("good", `${outcome}: ${plural(wordings.length, "wording")}.`));
      card.scrollIntoView({ block: "nearest" });
      return true;
    });
  const form = answerForm(send);
  const write = ({ currentTarget: button }) => {
    form.hidden = !form.hidden;
    button.setAttribute("aria-expanded", !form.hidden);
    // Everyone sees the heading, so it starts from the reviewer's words and never from an asker's.
    const heading = form.querySelector("input");
    heading.value ||= ticked().map((row) => row.rewording()).find(Boolean) ?? "";
    (heading.value ? form.querySelector("textarea") : heading).focus();
  };
  const unshown = gap.wording_count - rows.length;
  const drop = () => {
    keep();
    fill(card, title);
    onMore();
  };
  const discard = el("button.quiet", { type: "button", hidden: "", onclick: drop }, "Discard my changes");
  fill(
    card,
    el(
      "div.badges",
      el("span.badge.plain", `Asked ${plural(gap.asked, "time")}`),
      gap.disliked > 0 && el("span.badge.bad", `Called wrong ${plural(gap.disliked, "time")}`),
    ),
    title,
    el(
      "fieldset",
      el("legend", "Tick each wording that your decision is right for. Those go into the packs, and so into git. Reword any that holds personal details."),
      rows.map((row) => row.node),
      unshown > 0 && el("p.hint", `and ${unshown} more, which come up next`),
    ),
    gap.disliked_answers.length > 0 && [el("h4", "The answer that was called wrong"), gap.disliked_answers.map(rowCard)],
    el("h4", "Does one of these answer it?"),
    chooser(gap.closest, { caption: () => "Link", onChosen: (row) => send("link", { answered_by: row.id }, `Linked to “${row.title}”`) }),
    el(
      "div.actions",
      el("button", { type: "button", "aria-expanded": false, onclick: write }, "Write an answer"),
      el("button.danger", { type: "button", onclick: () => send("out-of-scope", {}, "Marked out of scope") }, "Out of scope"),
      el("button", { type: "button", onclick: () => send("dismiss", {}, "Dismissed, with no change to the packs") }, "Dismiss"),
      discard,
    ),
    form,
    status,
  );
  const fields = [...card.querySelectorAll("fieldset :is(input, textarea)"), ...form.querySelectorAll("input, textarea")];
  const property = (field) => (field.type === "checkbox" ? "checked" : "value");
  typed.forEach((value, at) => {
    fields[at][property(fields[at])] = value;
    fields[at].dispatchEvent(new Event("input"));
  });
  if (Object.values(form.written()).some(Boolean)) write({ currentTarget: card.querySelector(":scope > .actions > [aria-expanded]") });
  discard.hidden = !typed.length;
  card.addEventListener("input", () => {
    discard.hidden = false;
    keep({ gap, typed: fields.map((field) => field[property(field)]) });
  });
  return card;
}

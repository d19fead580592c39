// One gap as a card: its wordings, and the three ways to close it.

import { chooser } from "./chooser.js";
import { decide } from "./decision.js";
import { el, fill, notice, oneAtATime, onSubmit } from "./dom.js";
import { plural } from "./format.js";
import { rowCard } from "./offers.js";

let made = 0;

function wordingRow(wording, at) {
  const tick = el("input", { type: "checkbox", "aria-label": `Include wording ${at + 1}` });
  const text = el("textarea", { rows: 1, "aria-label": `Wording ${at + 1}` });
  [tick.checked, text.value] = [true, wording.prompt];
  const chosen = () => tick.checked && { turn_id: wording.turn_id, prompt: text.value };
  return { chosen, node: el("div.row", tick, text, el("span.hint", `×${wording.asked}`)) };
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
  onSubmit(form, () => send("answer", { title: title.value, text: text.value, source: source.value }, "Answered"));
  return form;
}

/** `onDecided` is called once a decision has been written. */
export function gapCard(gap, onDecided) {
  const rows = gap.wordings.map(wordingRow);
  const status = el("div", { role: "status" });
  const title = el("h3", gap.wordings[0].prompt);
  const card = el("article.card.stack.gap", { tabindex: -1, "aria-label": `Gap: ${gap.wordings[0].prompt.slice(0, 100)}` });
  const send = oneAtATime(card, async (action, body, outcome) => {
    const wordings = rows.map((row) => row.chosen()).filter(Boolean);
    if (!wordings.length) return fill(status, notice("bad", "Tick at least one wording."));
    if (!(await decide(status, `/gaps/${action}`, { wordings, ...body }))) return;
    const left = gap.wording_count - wordings.length;
    const rest = left ? ` Still open: ${plural(left, "wording")}.` : "";
    fill(card, title, status).focus({ preventScroll: true });
    fill(status, notice("good", `${outcome}: ${plural(wordings.length, "wording")}. “Decided lately” shows when it is live.${rest}`));
    onDecided();
  });
  const form = answerForm(send);
  const write = ({ currentTarget: button }) => {
    form.hidden = !form.hidden;
    button.setAttribute("aria-expanded", !form.hidden);
    form.querySelector("input").value ||= rows.map((row) => row.chosen()).find(Boolean)?.prompt ?? "";
    form.querySelector("textarea").focus();
  };
  const unshown = gap.wording_count - rows.length;
  return fill(
    card,
    el(
      "div.badges",
      el("span.badge.plain", `Asked ${plural(gap.asked, "time")}`),
      gap.disliked > 0 && el("span.badge.bad", `Called wrong ${plural(gap.disliked, "time")}`),
    ),
    title,
    el(
      "fieldset",
      el("legend", "Ticked wordings are written into the packs, which go into git. Reword any that holds personal details."),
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
    ),
    form,
    status,
  );
}

// What has been decided of gaps or of the sample, to search and to withdraw.

import { call, withQuery } from "./api.js";
import { alone, decide } from "./decision.js";
import { el, fill, notice, onSubmit } from "./dom.js";
import { plural } from "./format.js";

const PAGE = 20;
const MOST = 200;

export function outcomeOf({ title, sampled, pack_id: pack }) {
  return title ? `Answered by “${title}”` : sampled ? "Nothing answers" : pack ? "Out of scope" : "Dismissed";
}

function standingOf({ pack_id: pack, live, withdrawn }) {
  if (withdrawn) return el("span.badge.warn", "Withdrawn, still live");
  return pack && (live ? el("span.badge.good", "Live") : el("span.badge.warn", "Not live yet"));
}

function decidedRow(decision, onWithdrawn) {
  const { state, other_wordings: others } = decision;
  const said = el("div", { role: "status" });
  const withdraw = (seen) => () =>
    alone(row, async () => {
      const reply = await decide(said, `/labels/${decision.turn_id}/withdraw`, { seen }, { pack: decision.pack_id });
      if (!reply) return false;
      const gone = new Set(reply.labels.map((one) => one.state));
      const rows = [...row.parentNode.children];
      for (const other of rows) if (gone.has(other.dataset.state)) other.withdrawn();
      const stay = others.some((one) => !gone.has(one) && !rows.find((other) => other.dataset.state === one)?.classList.contains("gone"));
      if (stay) said.append(notice("warn", "The answer stays for its other wordings."));
      row.focus({ preventScroll: true });
      onWithdrawn?.();
      return true;
    });
  const button = (name, seen) => el("button", { type: "button", "aria-description": decision.prompt, onclick: withdraw(seen) }, name);
  const whole = others.length > 0 && button(`Withdraw all ${others.length + 1} wordings`, [state, ...others]);
  const actions = el("div.actions", !decision.withdrawn && [button("Withdraw", [state]), whole]);
  const text = el("div", el("p", decision.prompt, " ", standingOf(decision)), el("p.hint", outcomeOf(decision), decision.reviewer && ` · ${decision.reviewer}`));
  const row = el("li.card", { tabindex: -1, "data-state": state }, text, actions, said, decision.warning && notice("warn", decision.warning));
  row.withdrawn = () => {
    fill(actions);
    row.classList.add("gone");
    row.querySelector(".badge")?.remove();
    fill(said, notice("plain", decision.live ? "Withdrawn. It is served until the next release." : "Withdrawn."));
  };
  return row;
}

/** Fills `holder`, and gives the function that lists the decisions again. */
export function decidedList(holder, { name, sampled, onWithdrawn }) {
  const field = el("input", { type: "search", autocomplete: "off", "aria-label": `Search: ${name}`, placeholder: "Question or reviewer" });
  const form = el("form.row", field, el("button", "Find"));
  const [title, status, list] = [el("h3.group-title"), el("div"), el("ul.stack.decided")];
  const more = el("button", { type: "button", onclick: () => show(query, shown + PAGE) }, "Show more");
  let [query, shown, requests] = ["", PAGE, 0];

  async function show(q, most) {
    const mine = ++requests;
    const found = [];
    let page;
    try {
      do {
        page = await call(withQuery("/decisions", { sampled, q, offset: found.length, limit: Math.min(MOST, most - found.length) }));
        found.push(...page.decisions);
      } while (found.length < Math.min(most, page.total));
    } catch (error) {
      holder.hidden = false;
      return fill(status, notice("bad", `The decisions could not be listed. ${error.message}`));
    }
    if (mine !== requests) return;
    [query, shown] = [q, most];
    fill(title, q ? `${name}: ${plural(page.total, "result")}` : `${name} (${page.total.toLocaleString("en")})`);
    fill(status, !sampled && found.some((one) => one.pack_id && (one.withdrawn || !one.live)) && notice("blue", page.advice));
    fill(list, found.map((one) => decidedRow(one, onWithdrawn)));
    [holder.hidden, more.hidden] = [!q && !page.total, found.length >= page.total];
  }

  onSubmit(form, () => show(field.value.trim(), PAGE));
  fill(holder, title, form, status, list, more).hidden = true;
  return () => show(query, shown);
}

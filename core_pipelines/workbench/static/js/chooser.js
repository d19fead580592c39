// Rows for a reviewer to choose from: the closest at first, and then whatever they search for.

import { search } from "./browse.js";
import { el, fill, notice, onSubmit } from "./dom.js";
import { rowCard } from "./offers.js";

const FOUND = 5;

/** `caption(at)` is the text of a row's button, and `onChosen` hears the row. */
export function chooser(closest, { pack, caption, onChosen }) {
  const list = el("ul.found");
  const field = el("input", { type: "search", autocomplete: "off", "aria-label": "Search for another passage", placeholder: "Search for another" });
  const form = el("form.row", field, el("button", "Search"));
  const choice = (row, at) => {
    const card = rowCard(row);
    const button = el("button", { type: "button", "aria-description": row.title, onclick: () => onChosen(row) }, caption(at));
    return el("li.choice", card, button);
  };
  const show = (rows) => fill(list, rows.length ? rows.map(choice) : el("li.soft", "Nothing is close."));
  onSubmit(form, async () => {
    try {
      show(field.value.trim() ? await search(field.value, pack, FOUND) : closest);
      list.querySelector("summary")?.focus();
    } catch (error) {
      fill(list, el("li", notice("bad", `Not searched. ${error.message}`)));
    }
  });
  show(closest);
  return el("div.stack", list, form);
}

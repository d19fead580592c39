// One answer as a card: badges, surface, assumptions, and buttons that unfold what lies behind it.

import { badgesOf } from "./badges.js";
import { el, fill } from "./dom.js";
import { offerCards, sourceLines } from "./offers.js";
import { panelsOf } from "./panels.js";
import { surface } from "./surface.js";

let cards = 0;

/** A refusal names its offers, for a reader who has no cards. */
const withoutTitles = (text) => text.replace(/ The closest that I found: \(1\) “.*”\./s, "");

function assumptions(answer) {
  if (!answer.assumptions.length) return null;
  const name = answer.verdict === "unknown" ? "Assumptions that would settle it" : "Assumptions";
  return el("div.assumptions", el("b", name), el("ul", answer.assumptions.map((text) => el("li", text))));
}

/** A row of buttons over one panel, which shows at most one of them. */
function disclosure(answer) {
  const panel = el("div.panel", { id: `panel-${++cards}`, hidden: "" });
  const buttons = panelsOf(answer).map(({ name, count, draw }) => {
    const onclick = ({ currentTarget: pressed }) => {
      panel.hidden = pressed.getAttribute("aria-expanded") === "true";
      for (const button of buttons) button.setAttribute("aria-expanded", button === pressed && !panel.hidden);
      fill(panel, draw(answer)).scrollIntoView({ block: "nearest" });
    };
    const attributes = { type: "button", "aria-expanded": false, "aria-controls": panel.id, onclick };
    return el("button", attributes, name, count > 0 && [" ", el("span.count", String(count))]);
  });
  return [el("div.unfold", { role: "group", "aria-label": "Behind this answer" }, buttons), panel];
}

/** `head` goes above the badges, `aside` beside them, and `note` under the answer and its sources. */
export function answerCard(answer, { head, aside, note }) {
  return el(
    "article.card.answer",
    head,
    el(
      "div.said",
      el("div.badges", badgesOf(answer), aside && el("span.aside", aside)),
      answer.notices.map((text) => el("p.assumptions", text)),
      surface(answer.offers.length ? withoutTitles(answer.surface) : answer.surface),
      sourceLines(answer),
      offerCards(answer.offers),
      assumptions(answer),
      note,
    ),
    disclosure(answer),
  );
}

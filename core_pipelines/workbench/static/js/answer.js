// One answer as a card: badges, surface, assumptions, and buttons that unfold what lies behind it.

import { badgesOf } from "./badges.js";
import { linkToBrowse } from "./browse.js";
import { el, fill } from "./dom.js";
import { offerCards, sourceLines } from "./offers.js";
import { panelsOf } from "./panels.js";
import { surface } from "./surface.js";

let cards = 0;

/** What a refusal says, apart from what its badge and its offers' cards already show. */
const besideOffers = (text) => text.replace(/(I have no exact answer to that\.)? The closest that I found: \(1\) “.*”\./s, "").trim();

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
  const said = answer.offers.length ? besideOffers(answer.surface) : answer.surface;
  return el(
    "article.card.answer",
    head,
    el(
      "div.said",
      el("div.badges", badgesOf(answer), aside && el("span.aside", aside)),
      answer.notices.map((text) => el("p.assumptions", text)),
      offerCards(answer.offers, linkToBrowse),
      said && surface(said),
      sourceLines(answer),
      assumptions(answer),
      note,
    ),
    disclosure(answer),
  );
}

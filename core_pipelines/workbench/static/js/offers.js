// The closest entries and passages, each as a card that opens in full. They are search results, and never an answer.

import { el } from "./dom.js";

/** Only a web address becomes a link, since a pack's author chose it. */
function source({ source, url }) {
  const link = /^https?:\/\//i.test(url ?? "") && el("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, url);
  return el("p.hint", `Source: ${source} `, link);
}

export function offerCards(offers) {
  if (!offers.length) return null;
  const card = (offer) => el("li", el("details.offer", el("summary", offer.title), el("p.surface", offer.text), source(offer)));
  return el("div.offers", el("p.hint", "Search results, not an answer"), el("ol", offers.map(card)));
}

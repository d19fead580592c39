// A pasted text, with each claim marked and set beside its evidence.

import { call } from "./api.js";
import { badge, describe } from "./badges.js";
import { byId, el, fill, notice, oneAtATime, onSubmit } from "./dom.js";
import { sentence } from "./format.js";
import { linked } from "./shape.js";

const VERDICTS = ["supported", "contradicted", "unsupported", "unverified"];

const form = byId("check");
const field = byId("check-text");
const status = byId("check-status");
const result = byId("check-result");

let checks = 0;

/** `text` with each span passed through `wrap`. The server counts code points, from `offset`. */
function withSpans(text, spans, wrap, offset = 0) {
  const letters = [...text];
  let done = 0;
  const upTo = (end) => letters.slice(done, (done = Math.max(done, end - offset))).join("");
  return [spans.map(([start, end], at) => [upTo(start), wrap(upTo(end), at)]), letters.slice(done).join("")];
}

export const marked = (text, spans, offset) =>
  withSpans(text, spans.toSorted(([one], [other]) => one - other), (words) => el("mark", words), offset);

function verdictCard(claim) {
  const quote = (row) => [el("blockquote", marked(row.text, row.marked)), el("p.hint", "Source: ", linked(row.source))];
  const isNear = claim.verdict.startsWith("un") && claim.evidence.length > 0;
  return el(
    "article.card.stack.verdict",
    { tabindex: -1 },
    el("div.badges", badge("claim_verdict", claim.verdict), el("span.hint", claim.reason ? sentence(claim.reason) : claim.basis && `By ${claim.basis}`)),
    el("p", marked(claim.text, claim.marked, claim.span[0])),
    isNear && el("p.hint", "The nearest that the packs say:"),
    claim.evidence.length ? claim.evidence.map(quote) : el("p.hint", describe("claim_verdict", claim.verdict).meaning),
  );
}

function draw(text, { claims, faithful, judge }) {
  const cards = claims.map(verdictCard);
  const mark = (words, at) => {
    const { tone, label } = describe("claim_verdict", claims[at].verdict);
    return el(`span.claim.${tone}`, { title: label, onclick: () => cards[at].focus() }, words);
  };
  const count = (verdict) => claims.filter((claim) => claim.verdict === verdict).length;
  const tone = faithful ? "good" : faithful === false ? "bad" : "warn";
  fill(status, notice(tone, `${VERDICTS.map((verdict) => `${count(verdict)} ${verdict}`).join(", ")}. Judged by ${judge}.`));
  fill(result, el("p.card.checked", withSpans(text, claims.map((claim) => claim.span), mark)), cards);
}

/** Clear the result, and drop any that is on its way, for its text or its release has changed. */
export function forgetCheck() {
  checks++;
  fill(status);
  fill(result);
}

async function check() {
  forgetCheck();
  const [mine, text] = [checks, field.value];
  fill(status, el("p.loading", "Checking…"));
  try {
    const found = await call("/check", { text });
    if (mine === checks) draw(text, found);
  } catch (error) {
    if (mine === checks) fill(status, notice("bad", `Not checked. ${error.message}`));
  }
}

export function startCheck() {
  field.addEventListener("input", forgetCheck);
  onSubmit(form, oneAtATime(form.querySelector("button"), check));
}

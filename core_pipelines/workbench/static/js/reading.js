// A target's answers, one at a time, with each claim beside its evidence and a key for each verdict.

import { call, withQuery } from "./api.js";
import { badge } from "./badges.js";
import { marked } from "./check.js";
import { alone, decide } from "./decision.js";
import { byId, el, fill, notice, onSubmit } from "./dom.js";
import { plural, sentence } from "./format.js";
import { pressKeysIn, shortcut } from "./keys.js";

const RESULTS = { passed: ["good", "passes"], failed: ["bad", "fails"], undecided: ["warn", "is undecided"] };

const holder = byId("reading");
const status = byId("reading-status");
const exclusive = (work) => alone(holder, work);

// The target, which of its lists is being read, what to call on closing, and the verdicts given here, the latest last.
let open = null;

/** The sample measures the judge, so it is shown without the judge's opinion. */
function claimRow(claim, isBlind) {
  const quote = (row) => [el("blockquote", marked(row.text, isBlind ? [] : row.marked)), el("p.hint", row.source)];
  return el(
    "div.beside",
    el("div", !isBlind && badge("claim_verdict", claim.verdict), el("p", marked(claim.text, isBlind ? [] : claim.marked, claim.span[0]))),
    el("div", claim.evidence.length ? claim.evidence.map(quote) : el("p.hint", "No source comes near it.")),
  );
}

function answerCard(answer, { flagged }) {
  const isBlind = open.queue === "sample";
  const reason = el("input", { id: "unfair-reason", autocomplete: "off", required: "" });
  const hint = el("p.hint", "Enter sets it aside. The reason goes into git.");
  const form = el("form.stack", { hidden: "" }, el("label", { for: reason.id }, "Why is the case unfair?"), reason, hint);
  onSubmit(form, () => save(answer.id, "unfair", null, reason.value));
  const askWhy = () =>
    exclusive(() => {
      form.hidden = false;
      reason.focus();
    });
  return el(
    "article.card.stack.labelled",
    { "aria-label": "Answer to read" },
    el("p.hint", `${open.name} · ${answer.lane} · `, isBlind ? "the next of the random sample" : `${plural(flagged, "answer")} to read`),
    answer.earlier_turns.map((turn) => el("p.hint.said-by", `Earlier: ${turn}`)),
    el("p.question", { "aria-live": "polite" }, answer.prompt),
    el("p.said-by", answer.answer),
    !isBlind && notice("warn", `${sentence(answer.outcome)}: ${answer.detail}`),
    answer.claims.length > 0 && el("div.beside", el("h4", "Claim"), el("h4", "Evidence")),
    answer.claims.map((claim) => claimRow(claim, isBlind)),
    answer.expected && el("p.hint.said-by", `Expected: ${answer.expected}`),
    answer.sources.length > 0 && el("details", el("summary", "The sources in full"), answer.sources.map((text) => el("blockquote.said-by", text))),
    el(
      "div.actions",
      shortcut("f", "Faithful", () => save(answer.id, "faithful", null)),
      shortcut("n", "Not faithful", () => save(answer.id, "unfaithful", null)),
      shortcut("s", "Set aside", askWhy),
    ),
    form,
  );
}

function draw(list) {
  const [answer] = list[open.queue];
  const [tone, result] = RESULTS[list.result];
  const last = open.given.at(-1);
  fill(
    holder,
    answer ? answerCard(answer, list) : el("div.empty", el("h3", "Nothing is left to read here")),
    notice(tone, `The latest run ${result}. ${list.summary}`),
    el("div.actions", last && shortcut("u", "Undo", () => save(last.id, null, last.verdict)), shortcut("c", "Close", close)),
  ).focus();
  scrollTo(0, 0);
}

/** `seen` is the verdict that the answer had on this page. */
const save = (id, verdict, seen, reason = "") =>
  exclusive(async () => {
    const list = await decide(status, `/targets/${open.name}/verdicts`, { id, verdict, seen, reason });
    if (!list) return status.append(el("button.quiet", { type: "button", onclick: () => exclusive(load) }, "Show the next answer"));
    if (verdict) open.given.push({ id, verdict });
    else open.given.pop();
    draw(list);
    fill(status, el("p.soft", verdict ? `Saved: ${verdict}.` : "The last verdict was taken back."));
    return true;
  });

async function load() {
  fill(status);
  try {
    draw(await call(withQuery(`/targets/${open.name}/answers`, { limit: 1 })));
  } catch (error) {
    fill(holder, notice("bad", `The answers could not be loaded. ${error.message}`), el("div", shortcut("c", "Close", close))).focus();
  }
}

function showReading(isShown) {
  fill(status);
  fill(holder, el("p.loading", "Loading…")).hidden = !isShown;
  byId("targets").hidden = isShown;
}

const close = () =>
  exclusive(() => {
    showReading(false);
    byId("targets-title").focus();
    return open.onClosed();
  });

/** `queue` is `answers` or `sample`. */
export function readAnswers(name, queue, onClosed) {
  open = { name, queue, onClosed, given: [] };
  showReading(true);
  return load();
}

export function startReading() {
  byId("targets-view").addEventListener("keydown", pressKeysIn(holder));
}

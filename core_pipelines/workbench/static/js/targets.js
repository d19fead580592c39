// Each outside assistant's standing, and the answers that failed.

import { call } from "./api.js";
import { badge, describe } from "./badges.js";
import { byId, el, fill, notice } from "./dom.js";
import { moment, title } from "./format.js";
import { readAnswers } from "./reading.js";

const OUTCOMES = { correct: "good", refused: "plain", wrong: "bad", suspect: "warn", unverified: "warn", error: "bad", set_aside: "plain" };

const list = byId("targets");

function withOffending(text, [first, ...rest]) {
  if (first === undefined) return text;
  const at = text.indexOf(first);
  if (at < 0) return withOffending(text, rest);
  return [text.slice(0, at), el("mark", first), withOffending(text.slice(at + first.length), rest)];
}

function failing(answer) {
  const repeats = answer.repeats > 1 && ` · ${answer.passes} of ${answer.repeats} correct`;
  return el(
    "li.stack.failing",
    el("div.badges", el(`span.badge.${OUTCOMES[answer.outcome]}`, title(answer.outcome)), el("b", answer.prompt)),
    el("p.said-by", withOffending(answer.surface, answer.offending)),
    el("p.hint", `${answer.lane}: ${answer.detail}`, repeats),
    answer.expected && el("p.hint.said-by", `Expected: ${answer.expected}`),
  );
}

function latestRun({ ran_at: at, counts, failing: answers, failing_count: count }) {
  const figure = (name) => el("div", el("dt", title(name)), el("dd", counts[name].toLocaleString("en")));
  const shown = answers.length < count ? `the worst ${answers.length} of ${count}` : count;
  return [
    el("p.hint", "Its latest full run ended ", moment(at), "."),
    el("dl.counts", Object.keys(OUTCOMES).map(figure)),
    count > 0 && el("details", el("summary", `Answers that were not correct (${shown})`), el("ul", answers.map(failing))),
  ];
}

function targetCard(target) {
  const isUsable = target.result !== "unusable";
  const read = (queue, caption) => el("button", { type: "button", onclick: () => readAnswers(target.name, queue, openTargets) }, caption);
  return el(
    "article.card.stack.target",
    { "aria-label": `Target ${target.name}` },
    el("div.badges", el("h3", target.name), badge("target_result", target.result), isUsable && badge("target_state", target.state)),
    notice(describe("target_result", target.result).tone === "bad" ? "bad" : "plain", target.why),
    isUsable && el("p.hint", target.message),
    target.counts && latestRun(target),
    target.counts && el("div.actions", read("answers", "Read flagged answers"), read("sample", "Read a random sample")),
  );
}

export async function openTargets() {
  if (!list.hasChildNodes()) fill(list, el("p.loading", "Loading the targets…"));
  try {
    const { targets } = await call("/targets");
    const how = "An outside assistant is judged against the packs once the operator adds it to core.toml as a target.";
    fill(list, targets.length ? targets.map(targetCard) : el("div.empty", el("h3", "No outside targets"), el("p", how)));
  } catch (error) {
    fill(list, notice("bad", `The targets could not be loaded. ${error.message}`));
  }
}

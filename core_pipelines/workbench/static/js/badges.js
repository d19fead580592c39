// The badge of each value of an enum, from badges.json.

import badges from "../badges.json" with { type: "json" };
import { el } from "./dom.js";

/** A value that has no badge is shown as a fault, never as a guess. */
export function describe(kind, value) {
  return badges[kind][value] ?? { label: `No badge: ${value}`, tone: "bad", meaning: `badges.json lacks this ${kind}.` };
}

export function badge(kind, value) {
  const { label, tone, meaning } = describe(kind, value);
  return el(`span.badge.${tone}`, { title: meaning, "data-kind": kind, "data-value": value }, label);
}

/** The grounding source, then whatever else a reader should know before relying on the answer. */
export function badgesOf(answer) {
  if (answer.intent === "small_talk" && answer.refusal_reason === "unreadable") return [];
  if (answer.offers.length) return [el("span.badge.warn", { title: describe("refusal_reason", answer.refusal_reason).meaning }, "No exact answer")];
  const { identity, ethics } = answer.verdicts;
  return [
    badge("grounding_source", answer.grounding_source),
    answer.verdict && badge("verdict", answer.verdict),
    answer.refusal_reason && badge("refusal_reason", answer.refusal_reason),
    describe("epistemic_state", answer.epistemic_state).tone !== "plain" && badge("epistemic_state", answer.epistemic_state),
    identity.hedge && badge("band", identity.band),
    ethics.action === "hedge" && el("span.badge.warn", { title: ethics.fired.join(", ") }, "Ethics caution"),
  ];
}

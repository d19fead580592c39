// What lies behind an answer: its evidence or proof, its stages, the arms that declined and the checks.

import { describe } from "./badges.js";
import { el, facts } from "./dom.js";
import { title, words } from "./format.js";
import { shaped } from "./shape.js";
import { linesOf } from "./surface.js";

function cited(row) {
  return el(
    "li",
    el("span.kind", row.kind),
    el(
      "div",
      el("div.shaped", shaped(row.text)),
      el("p.hint", row.source, " · ", el("code", row.id), row.confidence < 1 && ` · confidence ${row.confidence}`),
      row.disputed_by.length > 0 && el("p.hint", `Disputed by ${row.disputed_by.join("; ")}`),
    ),
  );
}

function evidence(answer) {
  if (answer.evidence.length) return el("ul.rows", answer.evidence.map(cited));
  return el("p.soft", "This answer cites no row or premise.");
}

function proof(answer) {
  const [conclusion, ...steps] = linesOf(answer.register_canonical_surface);
  const line = (kind, text) => el("li", el("span.kind", kind), el("p", text));
  const rows = [answer.evidence.map(cited), steps.map((step) => line("step", step)), line("result", conclusion)];
  return el("ul.rows", rows);
}

function refusal({ refusal: { reason, text, suggestions } }) {
  return facts([
    ["Reason", [el("code", reason), " ", describe("refusal_reason", reason).meaning]],
    ["Blocked by", text],
    ["Did you mean", suggestions.join(", ")],
  ]);
}

function stages({ pipeline_record: record }) {
  if (record.status !== "recorded") return el("p.soft", "No stages were recorded: ", el("code", record.status));
  return el("ol.stages", record.stages.map(({ name, detail }) => el("li", el("b", name), el("span", detail))));
}

function arms({ pipeline_record: record, arm, refusal }) {
  const row = (selector, name, detail) => el(selector, el("b", words(name)), el("span", detail));
  return el(
    "ol.arms",
    record.declined.map(({ name, detail }) => row("li", name, `Declined: ${detail}`)),
    row("li.won", arm, refusal ? "Served the refusal" : "Answered"),
  );
}

function checks(answer) {
  const { safety, ethics, identity } = answer.verdicts;
  const crossed = safety.filter((boundary) => !boundary.upheld).map((one) => `${one.boundary_id} ${one.detail}`);
  const meaning = (kind, value) => `${describe(kind, value).label}. ${describe(kind, value).meaning}`;
  return facts([
    ["Read as", title(answer.intent)],
    ["Grounding", meaning("grounding_source", answer.grounding_source)],
    ["Standing", meaning("epistemic_state", answer.epistemic_state)],
    ["Alignment", `${answer.alignment.toFixed(2)}, in the ${identity.band} band of ${identity.pack_id}`],
    ["Lowered by", identity.lowered_by.join("; ")],
    ["Safety", crossed.length ? `Crossed: ${crossed.join("; ")}` : `All ${safety.length} boundaries upheld`],
    ["Ethics", ethics.fired.length ? `${title(ethics.action)}: ${ethics.fired.join(", ")}` : "No commitment fired"],
    ["Trace hash", el("code", answer.trace_hash)],
  ]);
}

function grounds(answer) {
  if (answer.refusal) return { name: "Refusal", draw: refusal };
  if (answer.grounding_source === "deduction") return { name: "Proof", draw: proof };
  return { name: "Evidence", count: answer.evidence.length, draw: evidence };
}

/** The panels of an answer: `{name, count, draw(answer)}`. */
export function panelsOf(answer) {
  return [
    grounds(answer),
    { name: "Stages", draw: stages },
    { name: "Arms", draw: arms },
    { name: "Checks", draw: checks },
  ];
}

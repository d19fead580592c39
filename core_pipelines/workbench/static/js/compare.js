// One prompt side by side across an axis.

import { answerCard } from "./answer.js";
import { call } from "./api.js";
import { byId, el, fill, notice, oneAtATime, onSubmit } from "./dom.js";
import { digest, title } from "./format.js";
import { inOrder, mount } from "./mount.js";

const form = byId("compare");
const field = byId("compare-prompt");
const axis = byId("compare-axis");
const status = byId("compare-status");
const columns = byId("columns");

const introduction = [...status.childNodes];

let suggested = "";
let comparisons = 0;

/** Clear the result, and drop any that is on its way, for it no longer answers what the form says. */
export function forgetComparison() {
  comparisons++;
  fill(status, introduction);
  fill(columns);
}

/** Put the last prompt of the chat in the field, unless something else was typed there. */
export function suggestComparison(prompt) {
  if (field.value && field.value !== suggested) return;
  if (field.value !== prompt.replaceAll("\n", " ")) forgetComparison();
  field.value = prompt.replaceAll("\n", " ");
  suggested = field.value;
}

export function offerAxes(release) {
  const kept = axis.value;
  const option = ([key, { family }]) => new Option(title(family), key, false, key === kept);
  fill(axis, inOrder(release.axes).map(option));
}

function finding(answers, hashes) {
  if (answers.length === 1) return notice("plain", "This axis has one pack, so there is nothing to set beside it.");
  if (hashes.length > 1) {
    const count = `${hashes.length} different trace hashes among ${answers.length} answers`;
    return notice("blue", `${count}: this axis changes what is said.`);
  }
  const reworded = new Set(answers.map((answer) => answer.surface)).size > 1;
  const change = reworded ? "only the wording differs" : "this axis changes nothing here";
  return notice("good", `All ${answers.length} trace hashes match: ${change}.`);
}

function column(answer, answers, hashes) {
  const twins = answers.filter((other) => other !== answer && other.trace_hash === answer.trace_hash);
  const names = twins.length === answers.length - 1 ? "all the others" : twins.map((twin) => twin.pack_id).join(", ");
  const group = hashes.indexOf(answer.trace_hash);
  const letter = el(`span.group.group-${group % 4}`, { "aria-hidden": true }, (group + 10).toString(36).toUpperCase());
  const match = answers.length > 1 && (twins.length ? ` matches ${names}` : " matches no other");
  const head = el("header", el("h3", answer.pack_id), el("p.hash", letter, el("span", digest(answer.trace_hash), match)));
  return answerCard(answer, { head });
}

async function compare() {
  const mine = ++comparisons;
  fill(status, el("p.loading", "Comparing…"));
  fill(columns);
  const { [axis.value]: varied, ...others } = mount();
  try {
    const { answers, release } = await call("/chat/compare", { prompt: field.value, axis: axis.value, mount: others });
    if (mine !== comparisons) return;
    const hashes = [...new Set(answers.map((answer) => answer.trace_hash))];
    const mounted = Object.values(others).join(", ") || "the defaults";
    const setting = el("p.hint", "From release ", digest(release), `, with ${mounted} on the other axes.`);
    fill(status, finding(answers, hashes), setting);
    fill(columns, answers.map((answer) => column(answer, answers, hashes)));
  } catch (error) {
    if (mine === comparisons) fill(status, notice("bad", `Not compared. ${error.message}`));
  }
}

export function startCompare() {
  for (const part of [form, byId("pickers")]) part.addEventListener("input", forgetComparison);
  byId("mount-reset").addEventListener("click", forgetComparison);
  onSubmit(form, oneAtATime(form.querySelector("button"), compare));
}

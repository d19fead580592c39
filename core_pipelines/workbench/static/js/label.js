// A random sample of traffic, dealt one question at a time and labelled with a key press.

import { call, withQuery } from "./api.js";
import { chooser } from "./chooser.js";
import { decidedList } from "./decided.js";
import { alone, decide } from "./decision.js";
import { byId, el, fill, notice, onSubmit } from "./dom.js";
import { plural } from "./format.js";
import { pressKeysIn, shortcut } from "./keys.js";
import { showLicence } from "./licence.js";
import { trafficNotices } from "./visitor.js";

const picker = byId("label-pack");
const holder = byId("label-card");
const status = byId("label-status");

let hand = [];
let waiting = 0;
// The questions that were labelled here, the latest last.
let labelled = [];
let rewording = null;

function rewordForm(question) {
  rewording = el("input", { id: "label-wording", autocomplete: "off" });
  rewording.value = question.prompt;
  const hint = el("p.hint", "The prompt is written into the pack, which goes into git. Reworded and given an answer, it teaches the pack and does not count.");
  const form = el("form.stack", { hidden: "" }, el("label", { for: rewording.id }, "Wording"), rewording, hint);
  onSubmit(form, () => holder.focus({ preventScroll: true }));
  return form;
}

function questionCard(question) {
  const form = rewordForm(question);
  const reword = () => {
    form.hidden = false;
    rewording.focus();
  };
  const choose = (row) => save(question, row, form.hidden ? undefined : rewording.value);
  return el(
    "article.card.stack.labelled",
    el("p.hint", `${plural(waiting, "question")} to label, in random order`),
    el("p.question", { "aria-live": "polite" }, question.prompt),
    form,
    el("h4", "Which of these answers it?"),
    chooser(question.candidates, { pack: picker.value, caption: (at) => el("kbd", String(at + 1)), onChosen: choose }),
    el(
      "div.actions",
      shortcut("n", "Nothing in this pack", () => choose(null)),
      shortcut("/", "Search", () => holder.querySelector("input[type=search]").focus()),
      shortcut("e", "Reword", reword),
      undoButton(),
    ),
  );
}

const undoButton = () => labelled.length > 0 && shortcut("u", "Undo", undo);

function draw() {
  const none = el("div.empty", el("h3", "Nothing to label"), el("p", "Questions with no exact answer are dealt here as people ask them."));
  const hadFocus = holder.contains(document.activeElement);
  fill(holder, hand.length ? questionCard(hand[0]) : [none, el("div", undoButton())]);
  if (hadFocus) holder.focus({ preventScroll: true });
}

async function deal(onDealt = refreshLicence) {
  try {
    const sample = await call(withQuery("/labels/sample", { pack: picker.value }));
    fill(picker, sample.pack_ids.map((id) => new Option(id, id, false, id === sample.pack_id)));
    fill(byId("label-notices"), trafficNotices(sample));
    [hand, waiting] = [sample.questions, sample.waiting];
    draw();
    onDealt();
  } catch (error) {
    fill(holder, notice("bad", `No sample could be dealt. ${error.message}`));
    fill(picker);
  }
}

async function next(message) {
  if (hand.length) {
    draw();
    refreshLicence();
  } else await deal();
  fill(status, el("p.soft", message));
  holder.querySelector(".question")?.scrollIntoView({ block: "nearest" });
  return true;
}

const save = (question, row, prompt) =>
  alone(holder, async () => {
    const labels = [{ turn_id: question.turn_id, answered_by: row?.id ?? null, prompt }];
    const reply = await decide(status, "/labels", { pack_id: picker.value, labels });
    if (!reply) return status.append(el("button.quiet", { type: "button", onclick: openLabel }, "Deal again"));
    labelled.push({ question: hand.shift(), state: reply.labels[0].state });
    waiting--;
    return next(`Saved: ${row ? `answered by “${row.title}”` : "nothing answers"}.`);
  });

const undo = () =>
  alone(holder, async () => {
    const { question, state } = labelled.at(-1);
    if (!(await decide(status, `/labels/${question.turn_id}/withdraw`, { seen: [state] }, { pack: picker.value }))) return false;
    labelled.pop();
    hand.unshift(question);
    waiting++;
    return next("The last label was taken back.");
  });

export function openLabel() {
  fill(status);
  fill(holder, el("p.loading", "Dealing…"));
  return deal();
}

function onWithdrawn() {
  labelled = [];
  deal(() => showLicence(picker.value));
}

const refreshLabels = decidedList(byId("label-decided"), { name: "Labelled", sampled: true, onWithdrawn });

export function refreshLicence() {
  if (picker.value) showLicence(picker.value);
  refreshLabels();
}

export function startLabel() {
  byId("label-view").addEventListener("keydown", pressKeysIn(holder));
  byId("label-decided").addEventListener("keydown", (event) => event.stopPropagation());
  picker.addEventListener("change", () => {
    labelled = [];
    openLabel();
  });
}

// The conversation.

import examples from "../examples.json" with { type: "json" };
import { answerCard } from "./answer.js";
import { call } from "./api.js";
import { suggestComparison } from "./compare.js";
import { byId, el, fill, notice, oneAtATime, onSubmit } from "./dom.js";
import { digest } from "./format.js";
import { mount } from "./mount.js";
import { refreshQueue } from "./review.js";

const FULL = 409;

const form = byId("ask");
const field = byId("prompt");
const turns = byId("turns");

let conversation = {};

function card(answer, mounted) {
  const aside = [Object.values(mounted).map((id) => `${id} · `), "hash ", digest(answer.trace_hash)];
  const link = el("a", { href: "#review" }, "Open the review queue");
  const note = answer.epistemic_state === "speculative" && el("p.hint", "Other conversations do not get this yet. ", link);
  return answerCard(answer, { aside, note });
}

/** What has happened on the server since the conversation's last turn. */
function news(answer, { id, release }) {
  if (!id) return null;
  return [
    answer.turn_index === 0 && notice("warn", "The server no longer holds the turns above, so it started afresh here."),
    answer.release !== release && el("p.divider", el("span", "Now answering from release ", digest(answer.release))),
  ];
}

const ask = oneAtATime(form.querySelector("button"), async (prompt) => {
  // Held here, so that a late answer cannot join a conversation that was started after it was asked for.
  const current = conversation;
  const mounted = mount();
  const reply = el("div.reply", el("p.loading", "Answering…"));
  const turn = el("div.turn", el("p.prompt", el("span.unseen", "You: "), prompt), reply);
  field.value = "";
  byId("welcome").hidden = true;
  turns.append(turn);
  turn.scrollIntoView({ block: "nearest" });
  try {
    const answer = await call("/chat/turn", { prompt, conversation_id: current.id, mount: mounted });
    fill(reply, news(answer, current), card(answer, mounted));
    Object.assign(current, { id: answer.conversation_id, release: answer.release });
    if (answer.intent === "correction") refreshQueue();
    else suggestComparison(prompt);
  } catch (error) {
    const advice = error.status === FULL ? " Here, choose “New conversation”." : "";
    fill(reply, notice("bad", `Not answered. ${error.message}${advice}`));
    field.value ||= prompt;
  }
  turn.scrollIntoView({ block: "nearest" });
});

/** Offer the examples whose knowledge packs the release mounts. */
export function offerExamples(release) {
  const usable = examples.filter(({ needs }) => needs.every((id) => release.knowledge.includes(id)));
  const button = ({ shows, prompt }) => {
    const onclick = () => {
      field.focus();
      ask(prompt);
    };
    return el("li", el("button", { type: "button", onclick }, el("span.hint", shows), " ", prompt));
  };
  fill(byId("examples"), usable.map(button));
}

export function startChat() {
  onSubmit(form, () => field.value.trim() && ask(field.value.trim()));
  field.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  });
  byId("new-conversation").addEventListener("click", () => {
    conversation = {};
    fill(turns);
    byId("welcome").hidden = false;
    field.focus();
  });
}

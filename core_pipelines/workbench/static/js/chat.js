// The conversation.

import { answerCard } from "./answer.js";
import { call } from "./api.js";
import { suggestComparison } from "./compare.js";
import { byId, el, fill, notice, oneAtATime, onSubmit } from "./dom.js";
import { feedback } from "./feedback.js";
import { mount } from "./mount.js";
import { refreshQueue } from "./review.js";
import { isReviewer } from "./visitor.js";

const FULL = 409;

const form = byId("ask");
const field = byId("prompt");
const turns = byId("turns");

let conversation = {};

function card(answer, mounted) {
  const aside = Object.values(mounted).join(" · ");
  const link = isReviewer() && el("a", { href: "#review" }, "Open the review queue");
  const unshared = answer.epistemic_state === "speculative" && el("p.hint", "Other conversations do not get this yet. ", link);
  return answerCard(answer, { aside, note: [unshared, answer.intent !== "small_talk" && feedback(answer)] });
}

/** What has happened on the server since the conversation's last turn. */
function news(answer, { id, release }) {
  if (!id) return null;
  return [
    answer.turn_index === 0 && notice("warn", "The server no longer holds the turns above, so it started afresh here."),
    answer.release !== release && el("p.divider", el("span", "Now answering from another release")),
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

/** Offer questions that the live packs answer. */
export async function offerExamples() {
  const { examples } = await call("/examples");
  const button = (prompt) => {
    const onclick = () => {
      field.focus();
      ask(prompt);
    };
    return el("li", el("button", { type: "button", onclick }, prompt));
  };
  fill(byId("examples"), examples.map(button));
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

// "This helped" and "This is wrong", under an answer.

import { call } from "./api.js";
import { el, fill, oneAtATime } from "./dom.js";

export function feedback(answer) {
  const said = el("span.hint", { role: "status" });
  const choice = (name, helpful) =>
    el("button", { type: "button", "aria-pressed": false, onclick: (event) => send(event.currentTarget, helpful) }, name);
  const buttons = [choice("This helped", true), choice("This is wrong", false)];
  const row = el("div.feedback", buttons, said);
  const send = oneAtATime(row, async (pressed, helpful) => {
    try {
      await call("/feedback", { turn_id: answer.turn_id, helpful });
      for (const button of buttons) button.setAttribute("aria-pressed", button === pressed);
      fill(said, "Recorded. Thank you.");
    } catch (error) {
      fill(said, `Not recorded. ${error.message}`);
    }
  });
  return row;
}

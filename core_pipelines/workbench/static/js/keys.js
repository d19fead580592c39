// Buttons that a key presses.

import { el } from "./dom.js";

export const shortcut = (name, caption, onclick) =>
  el("button", { type: "button", "data-key": name, onclick }, el("kbd", name.toUpperCase()), caption);

/** A handler of `keydown` for the shortcuts and numbered choices in `holder`. A key that is held down counts once. */
export const pressKeysIn = (holder) => (event) => {
  if (event.key === "Escape") return holder.focus({ preventScroll: true });
  if (event.target.matches("input, select, textarea") || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  const named = [...holder.querySelectorAll("[data-key]")].find((one) => one.dataset.key === event.key.toLowerCase());
  const button = /^[1-9]$/.test(event.key) ? holder.querySelectorAll(".choice > button")[event.key - 1] : named;
  if (!button) return;
  event.preventDefault();
  holder.focus({ preventScroll: true });
  button.click();
};

// Small values, put into words.

import { el } from "./dom.js";

export const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const sentence = (text) => text.replace(/^./, (first) => first.toUpperCase());

export const words = (name) => name.replaceAll("_", " ");

export const title = (name) => sentence(words(name));

export const digest = (hex) => el("code", { title: hex }, hex.slice(0, 12));

export function moment(iso) {
  const local = new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  return el("time", { datetime: iso, title: iso }, local);
}

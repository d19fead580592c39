// Who is using the page, and what the server lets them see.

import { call, hasToken } from "./api.js";
import { byId, fill, notice } from "./dom.js";
import { plural } from "./format.js";

const NAME = "core-reviewer";

let visitor = {};

export const isReviewer = () => visitor.role === "review";

/** The name to decide under, where the token gives none. */
export const typedName = () => byId("reviewer").value.trim() || undefined;

export async function meetVisitor() {
  visitor = await call("/me");
  for (const part of document.querySelectorAll("[data-reviewers]")) part.hidden = !isReviewer();
  fill(byId("signed-in"), `Signed in as ${visitor.name}`).hidden = !visitor.name;
  byId("sign-out").hidden = !hasToken();
  fill(byId("kept-hint"), visitor.keeps_prompts && "Reviewers can read what you ask here.");
}

/** `decides` is true in a view where decisions are made. */
export function showIdentity(decides) {
  byId("typed-name").hidden = !decides || Boolean(visitor.name);
  byId("identity").hidden = byId("typed-name").hidden && !hasToken();
}

/** What a reviewer must know of the traffic that they cannot see. */
export function trafficNotices({ redacted, faults }) {
  const how = "The operator can turn that on with `include_content = true` under `[serve]` in `core.toml`.";
  return [
    !visitor.keeps_prompts && notice("warn", `This server does not keep prompts, so new questions do not appear here. ${how}`),
    redacted > 0 && notice("plain", `Not shown: ${plural(redacted, "turn")} whose prompt was not kept.`),
    faults.slice(0, 3).map((fault) => notice("bad", fault)),
    faults.length > 3 && notice("bad", `${plural(faults.length - 3, "more line")} cannot be read.`),
  ];
}

export function startVisitor() {
  byId("reviewer").value = localStorage.getItem(NAME) ?? "";
  byId("reviewer").addEventListener("input", ({ target }) => localStorage.setItem(NAME, target.value));
  byId("sign-out").addEventListener("click", () => {
    sessionStorage.clear();
    localStorage.removeItem(NAME);
    location.reload();
  });
}

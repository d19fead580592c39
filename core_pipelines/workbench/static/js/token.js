// The form that stands in for the workbench while the server wants a token.

import { hasToken, server, setToken } from "./api.js";
import { byId, fill, notice, onSubmit } from "./dom.js";

const form = byId("unlock");
const field = byId("token");

export const isLocked = () => !form.hidden;

function lock() {
  if (isLocked()) return;
  form.hidden = false;
  byId("bench").hidden = true;
  fill(byId("live"), "Locked").className = "live";
  fill(byId("token-error"), hasToken() && notice("bad", "The server did not accept that token."));
  field.focus();
  field.select();
}

export function startToken(retry) {
  server.addEventListener("locked", lock);
  onSubmit(form, () => {
    const token = field.value.trim();
    if (!/^[ -~]+$/.test(token)) {
      fill(byId("token-error"), notice("bad", "A token holds only ASCII letters, digits and punctuation."));
      return;
    }
    setToken(token);
    // What is on the page belongs to the token that was turned down.
    if (byId("turns").hasChildNodes() || byId("queue").querySelector("article")) return location.reload();
    form.hidden = true;
    retry();
  });
}

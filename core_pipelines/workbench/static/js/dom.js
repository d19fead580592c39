// Building elements. A string always becomes a text node, so nothing that a user or a pack wrote is read as HTML.

const RTL_LETTER = String.raw`[\p{Script=Hebrew}\p{Script=Arabic}]\p{M}*`;
const RTL_RUN = new RegExp(String.raw`(${RTL_LETTER}(?:[\s,.;:'"-]*${RTL_LETTER})*)`, "u");

export const byId = (id) => document.getElementById(id);

/** Cut `text` at each match of `pattern`, whose one group is the whole match, and pass the matches through `wrap`. */
export const wrapMatches = (text, pattern, wrap) => text.split(pattern).map((part, at) => (at % 2 ? wrap(part) : part));

/** Right-to-left words are isolated, or they would drag the brackets and numbers beside them out of order. */
function isolated(text) {
  return wrapMatches(text, RTL_RUN, (run) => Object.assign(document.createElement("bdi"), { textContent: run }));
}

/** Replace the children of `parent`. Lists are flattened, and what is null, false or empty is left out. */
export function fill(parent, ...children) {
  const kept = children.flat(Infinity).filter(Boolean);
  parent.replaceChildren(...kept.flatMap((child) => (typeof child === "string" ? isolated(child) : child)));
  return parent;
}

/** `el("p.soft", {title: "…", onclick: f}, "text", node)`. The attributes are optional. */
export function el(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.classList.add(...classes);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.slice("on".length), value);
    else node.setAttribute(name, value);
  }
  return fill(node, rest);
}

/** A message in which `backticks` mark commands, as they do in the server's errors. */
export function notice(tone, message) {
  return el(`p.notice.${tone}`, wrapMatches(message, /(`[^`]+`)/, (command) => el("code", command.slice(1, -1))));
}

/** A definition list of the `[name, value]` pairs that have a value. */
export function facts(pairs) {
  return el("dl.facts", pairs.filter(([, value]) => value).map(([name, value]) => [el("dt", name), el("dd", value)]));
}

/** A handler that does nothing while its last call is running. Disabling `button` instead would lose the focus. */
export function oneAtATime(button, work) {
  return async (...values) => {
    if (button.hasAttribute("aria-disabled")) return;
    button.setAttribute("aria-disabled", "true");
    try {
      await work(...values);
    } finally {
      button.removeAttribute("aria-disabled");
    }
  };
}

export function onSubmit(form, handler) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    handler();
  });
}

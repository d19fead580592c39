// Starts the parts, and shows the view that the address names.

import { startChat } from "./chat.js";
import { startCompare } from "./compare.js";
import { byId } from "./dom.js";
import { follow, refresh } from "./live.js";
import { startMount } from "./mount.js";
import { startRelease } from "./release.js";
import { startToken } from "./token.js";

const VIEWS = ["chat", "compare", "review", "release"];
const MOUNTING = ["chat", "compare"];

const currentView = () => VIEWS.find((name) => location.hash === `#${name}`) ?? VIEWS[0];

const focusView = () => byId(`${currentView()}-title`).focus();

function showView() {
  const view = currentView();
  for (const name of VIEWS) {
    byId(`${name}-view`).hidden = name !== view;
    document.querySelector(`nav a[href="#${name}"]`).setAttribute("aria-current", name === view && "page");
  }
  byId("mount").hidden = !MOUNTING.includes(view);
  document.title = `${byId(`${view}-title`).textContent} · CORE workbench`;
}

addEventListener("hashchange", () => {
  showView();
  focusView();
  if (currentView() === "chat") byId("turns").lastElementChild?.scrollIntoView({ block: "nearest" });
  refresh();
});
byId("skip").addEventListener("click", () => (currentView() === "chat" ? byId("prompt").focus() : focusView()));

startToken(() => refresh().then(focusView));
startMount();
startChat();
startCompare();
startRelease();
showView();
follow();

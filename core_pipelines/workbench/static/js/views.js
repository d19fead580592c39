// Shows the view that the address names.

import { openBrowse } from "./browse.js";
import { byId } from "./dom.js";
import { openGaps, refreshDecided } from "./gaps.js";
import { openLabel, refreshLicence } from "./label.js";
import { openQueue } from "./review.js";
import { openTargets } from "./targets.js";
import { showIdentity } from "./visitor.js";

// `open` is called when a view is shown, and `follow` when the release changes under it.
const VIEWS = {
  chat: { mounts: true, open: () => byId("turns").lastElementChild?.scrollIntoView({ block: "nearest" }) },
  browse: { open: openBrowse, follow: openBrowse },
  check: {},
  compare: { mounts: true },
  review: { decides: true, open: openQueue },
  gaps: { decides: true, open: openGaps, follow: refreshDecided },
  label: { decides: true, open: openLabel, follow: refreshLicence },
  targets: { decides: true, open: openTargets, follow: openTargets },
  release: {},
};

const tab = (name) => document.querySelector(`nav a[href="#${name}"]`);

export const currentView = () => Object.keys(VIEWS).find((name) => location.hash === `#${name}` && !tab(name).hidden) ?? "chat";

export const focusView = () => byId(`${currentView()}-title`).focus();

export const followRelease = () => VIEWS[currentView()].follow?.();

export function showView() {
  const view = currentView();
  for (const name of Object.keys(VIEWS)) {
    byId(`${name}-view`).hidden = name !== view;
    tab(name).setAttribute("aria-current", name === view && "page");
  }
  byId("mount").hidden = !VIEWS[view].mounts;
  showIdentity(VIEWS[view].decides);
  document.title = `${byId(`${view}-title`).textContent} · CORE workbench`;
  // The keys of a view work only while the focus is within it.
  if (view !== "chat" || location.hash) focusView();
  if (!byId("bench").hidden) VIEWS[view].open?.();
}

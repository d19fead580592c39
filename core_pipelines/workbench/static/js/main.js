// Starts the parts.

import { startBrowse } from "./browse.js";
import { startChat } from "./chat.js";
import { startCheck } from "./check.js";
import { startCompare } from "./compare.js";
import { byId } from "./dom.js";
import { startGaps } from "./gaps.js";
import { startLabel } from "./label.js";
import { follow, refresh } from "./live.js";
import { startMount } from "./mount.js";
import { startReading } from "./reading.js";
import { startRelease } from "./release.js";
import { startToken } from "./token.js";
import { currentView, focusView, showView } from "./views.js";
import { startVisitor } from "./visitor.js";

addEventListener("hashchange", () => {
  showView();
  refresh();
});
byId("skip").addEventListener("click", () => (currentView() === "chat" ? byId("prompt").focus() : focusView()));

startToken(() => refresh().then(focusView));
for (const start of [startVisitor, startMount, startChat, startBrowse, startCheck, startCompare, startGaps, startLabel, startReading, startRelease]) start();
follow();

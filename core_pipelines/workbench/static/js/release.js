// The live release, its packs and its report.

import { hasToken, request } from "./api.js";
import { marked } from "./check.js";
import { byId, el, facts, fill, notice, oneAtATime } from "./dom.js";
import { moment, title } from "./format.js";
import { inOrder } from "./mount.js";
import { isReviewer } from "./visitor.js";

function packsOf(axis) {
  const row = ({ id, description }) =>
    el("li", el("span", el("code", id), id === axis.default && [" ", el("span.badge.plain", "default")]), el("span.soft", description));
  return el("ul.packs", axis.packs.map(row));
}

/** The frame is lazy, so the server makes no report until it is in view. */
function framedReport() {
  const waiting = el("p.loading", "Making the report…");
  const frame = { title: "The live release's report", loading: "lazy", sandbox: "allow-same-origin", src: "/report" };
  return [waiting, el("iframe", { ...frame, onload: () => waiting.remove() })];
}

export function showRelease(release) {
  const knowledge = el("ul.packs", release.knowledge.map((id) => el("li", el("code", id))));
  fill(
    byId("release-facts"),
    el("div.badges", el("h3", `Release ${release.number}`), el("span.badge.good", "Serving")),
    facts([
      ["Digest", el("code", release.release)],
      ["Ledger entry", release.action && [`${title(release.action)}, `, moment(release.at)]],
      ["Signer", release.signer && el("code", release.signer)],
    ]),
  );
  fill(
    byId("release-packs"),
    el("h3", "Packs"),
    facts([
      ["Knowledge", release.knowledge.length ? knowledge : "None"],
      ...inOrder(release.axes).map(([, axis]) => [title(axis.family), packsOf(axis)]),
    ]),
  );
  const side = (one) => [el("blockquote", marked(one.text, one.marked)), el("p.hint", one.source)];
  const conflict = (one) => el("article", el("p", el("code", one.id), " ", one.why), one.sides.map(side));
  const advice = el("p.soft", "These may disagree. Mend one side, or dismiss it with ", el("code", "core conflicts"), ".");
  fill(byId("release-conflicts"), el("h3", "Open conflicts"), advice, release.conflicts.map(conflict)).hidden = !release.conflicts.length;
  // Neither a link nor a frame can carry the token.
  byId("open-report").hidden = hasToken();
  fill(byId("report-frame"), !hasToken() && isReviewer() && framedReport());
}

async function saveReport() {
  const status = fill(byId("report-status"), el("p.loading", "Making the report…"));
  try {
    const address = URL.createObjectURL(await (await request("/report")).blob());
    el("a", { href: address, download: "core-report.html" }).click();
    URL.revokeObjectURL(address);
    fill(status, notice("good", "Downloaded as `core-report.html`."));
  } catch (error) {
    fill(status, notice("bad", `No report was made. ${error.message}`));
  }
}

export function startRelease() {
  byId("save-report").addEventListener("click", oneAtATime(byId("save-report"), saveReport));
}

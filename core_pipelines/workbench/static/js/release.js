// The live release, its packs and its report.

import { hasToken, request } from "./api.js";
import { byId, el, facts, fill, notice, oneAtATime } from "./dom.js";
import { moment, title } from "./format.js";
import { inOrder } from "./mount.js";

function packsOf(axis) {
  const row = ({ id, description }) =>
    el("li", el("span", el("code", id), id === axis.default && [" ", el("span.badge.plain", "default")]), el("span.soft", description));
  return el("ul.packs", axis.packs.map(row));
}

export function showRelease(release) {
  const knowledge = el("ul.packs", release.knowledge.map((id) => el("li", el("code", id))));
  fill(
    byId("release-facts"),
    el("div.badges", el("h3", `Release ${release.number}`), el("span.badge.good", "Serving")),
    facts([
      ["Digest", el("code", release.release)],
      ["Ledger entry", [`${title(release.action)}, `, moment(release.at)]],
      ["Signer", release.signer && el("code", release.signer)],
    ]),
  );
  fill(
    byId("release-packs"),
    el("h3", "Packs"),
    facts([
      ["Knowledge", release.knowledge.length ? knowledge : "None is mounted."],
      ...inOrder(release.axes).map(([, axis]) => [title(axis.family), packsOf(axis)]),
    ]),
  );
  // A link cannot carry the token.
  byId("open-report").hidden = hasToken();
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

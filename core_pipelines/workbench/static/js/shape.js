// A pack's text as paragraphs, lists and tables. No word is added or dropped.

import { el, wrapMatches } from "./dom.js";

const ITEM = /^(\s*)([-*•]|\d{1,4}[.)])\s+(.*)$/;
const TABLE_ROW = /^\s*\| .* \|$|^\s*\|\s*\|$/;
const ADDRESS = /(\bhttps?:\/\/[^\s<>“”"()]*(?:\([^\s()]*\)[^\s<>“”"()]*)*(?<![.,;:!?'’]))/i;
const LONG_ADDRESS = 40;

export const link = (href, text) => el("a", { href, title: href, target: "_blank", rel: "noopener noreferrer" }, text);

/** A long address shows its host alone. */
const shortened = (href) => (href.length > LONG_ADDRESS && URL.canParse(href) ? `${new URL(href).host}/…` : href);

/** Only a web address becomes a link, since a pack's author chose it. */
export const linked = (text) => wrapMatches(text, ADDRESS, (href) => link(href, shortened(href)));

const indentOf = (line) => line.length - line.trimStart().length;

/** Take from the front of `lines` those for which `holds` is true. */
function takeWhile(lines, holds) {
  const end = lines.findIndex((line) => !holds(line));
  return lines.splice(0, end < 0 ? lines.length : end);
}

function table(lines, inline) {
  const cells = (line) => line.trim().slice(1, -1).split(/(?<=\s)\|(?=\s)/).map((cell) => inline(cell.trim()));
  const row = (line, at) => el("tr", cells(line).map((cell) => (at ? el("td", cell) : el("th", { scope: "col" }, cell))));
  return el("div.table", { tabindex: 0, role: "group", "aria-label": "Table" }, el("table", lines.map(row)));
}

/** Each item keeps its own number. What is indented under it is shaped in turn. */
function list(lines, inline) {
  const [, { length: depth }, first] = lines[0].match(ITEM);
  const items = [];
  while (ITEM.test(lines[0] ?? "") && indentOf(lines[0]) === depth) {
    const [, , bullet, text] = lines.shift().match(ITEM);
    const below = takeWhile(lines, (line) => !line.trim() || indentOf(line) > depth);
    const mark = el("span.bullet", /\d/.test(bullet) ? `${bullet} ` : "• ");
    items.push(el("li", mark, el("div", el("p", inline(text)), blocks(below, inline, true))));
  }
  return el(/\d/.test(first) ? "ol.listed" : "ul.listed", items);
}

function blocks(lines, inline, isNested = false) {
  const made = [];
  const isProse = (line) => line.trim() && !ITEM.test(line) && !TABLE_ROW.test(line);
  for (takeWhile(lines, (line) => !line.trim()); lines.length; takeWhile(lines, (line) => !line.trim())) {
    if (ITEM.test(lines[0])) made.push(list(lines, inline));
    else if (TABLE_ROW.test(lines[0])) made.push(table(takeWhile(lines, (line) => TABLE_ROW.test(line)), inline));
    else made.push(el("p", inline(takeWhile(lines, isProse).map((line) => (isNested ? line.trim() : line)).join("\n"))));
  }
  return made;
}

/** `inline` turns a run of text into nodes. */
export const shaped = (text, inline = linked) => blocks(text.split(/\r\n|[\n\r\u2028\u2029]/), inline);

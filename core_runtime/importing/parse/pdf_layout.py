"""Tells the headings, paragraphs, lists and running headers of a PDF by where and how its lines are printed."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from core_runtime.importing.parse.document import (
    ADDRESS,
    ANSWER_LABEL,
    BELOW_HEADINGS,
    QUESTION_LABEL,
    Block,
    Document,
    boxed,
    table_text,
    with_bold_headings,
)
from core_runtime.importing.parse.markup import tidy
from core_runtime.importing.parse.pdf_columns import with_tables
from core_runtime.importing.parse.pdf_lines import MARKER, SENTENCE_END, PrintedLine, joined
from core_runtime.importing.records import grouped

_PAGE_NUMBER = re.compile(r"(?:page )?[-– ]*(?:#|[ivx]+)(?: ?(?:/|of) ?#)?[-– ]*")
_CONTENTS_LINE = re.compile(r"(?:\. ?){5}\s*\d+$")
_PREFIX = re.compile(r"re|co|un|de|ex|pre|non")
_OTHER_WORD = re.compile(r"re-(?:sign|cover|form|creat|sen[td]\b|sort|count|lay|press|treat|pos)|co-op\b|un-ioniz")
_LONGEST_HEADING = 200


def laid_out(lines: Sequence[PrintedLine], document: Document) -> list[Block]:
    """The blocks that the lines make. Running headers and the like go to the document's `left_out`."""
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.text) * (1 if line.is_code else 10)
    body = sizes.most_common(1)[0][0]
    lines = list(_without_furniture(lines, body, document))
    if 2 * sum(line.is_code for line in lines) > len(lines) and not any(line.size > body for line in lines):
        lines = [replace(line, is_code=False) for line in lines]
    groups = _grouped(list(_unhyphenated(list(with_tables(list(_with_links_joined(lines)), document)), document)))
    larger = sorted({group[0].size for group in groups if _is_heading(group, body)}, reverse=True)
    blocks: list[Block] = []
    indents: list[float] = []  # Where the marker of each open list stands.
    for group in groups:
        first, text = group[0], joined(group)
        marker = found if (found := MARKER.match(first.text)) and found[0].strip() else None
        indents = [left for left in indents if left < first.left - first.size * (0.8 if marker else 0.3)]
        if first.rows:
            text = table_text(row for line in group for row in line.rows)
            blocks.append(Block("table", first.page, text))
        elif _is_heading(group, body):
            indents = []
            blocks.append(
                Block("heading", first.page, document.heading(first.page, text), larger.index(first.size) + 1)
            )
        elif all(line.is_code for line in group):
            blocks.append(Block("code", first.page, _code(group), depth=len(indents)))
        else:
            label = (marker[2] or "-") if marker else ""
            if marker:
                indents.append(first.left)
                text = text[len(tidy(marker[0])) :].lstrip()
            bold = text if all(line.is_bold for line in group) else first.bold.removeprefix(label).lstrip()
            bold = bold if text.startswith(bold) else ""
            blocks.append(Block("paragraph", first.page, text, depth=len(indents), marker=label, bold=bold))
        for line in group:
            document.warn_of_signs(line.page, line.text or table_text(line.rows))
    blocks = with_bold_headings(blocks)
    bold_sizes = {at: groups[at][0].size for at, block in enumerate(blocks) if block.rank == BELOW_HEADINGS - 1}
    smaller = sorted(set(bold_sizes.values()))[:20]
    for at, size in bold_sizes.items():
        blocks[at] = replace(blocks[at], rank=BELOW_HEADINGS - 1 - bisect_left(smaller, size))
    return list(_in_boxes(blocks, groups))


def _in_boxes(blocks: Sequence[Block], groups: Sequence[Sequence[PrintedLine]]) -> Iterator[Block]:
    """A heading in a frame ends with it. A frame that ends one page may go on at the top of the next."""
    start = 0
    for at, (group, following) in enumerate(zip(groups, [*groups[1:], None], strict=False), start=1):
        frame, other = group[-1].frame, following[0].frame if following else ()
        if not frame or (frame != other and not (other and following and following[0].page != group[-1].page)):
            yield from boxed(blocks[start:at]) if frame else blocks[start:at]
            start = at


def _without_furniture(lines: Sequence[PrintedLine], body: float, document: Document) -> Iterator[PrintedLine]:
    """Leave out page numbers, and lines in the margin that recur at the same height on other pages."""
    pages = [list(page) for _, page in groupby(lines, key=lambda line: line.page)]
    edges = [line for page in pages for line in _at_the_edges(page) if line.size <= 1.1 * body]
    alike = grouped((_running_key(line), line) for line in edges)
    recurs = {key: len(same) * _counts_pages(same) for key, same in alike.items()}
    outermost = {(page[0].page, round(end(line.top for line in page))) for page in pages for end in (min, max)}
    furniture = {
        line
        for line in edges
        if recurs[_running_key(line)] >= min(max(len(pages) / 2, 2), 3)
        or ((line.page, round(line.top)) in outermost and _is_small_print_in_margin(line, body))
        or _PAGE_NUMBER.fullmatch(_running_key(line)[0])
    }
    heights = Counter(round(line.top) for line in furniture)
    for line in lines:
        # A header that names its chapter changes, but stands where the others do.
        if line in furniture or (line.text and line.size <= body and 2 * heights[round(line.top)] > len(pages) > 2):
            document.leave_out(line.page, line.text, "a running header, footer or page number")
        elif _CONTENTS_LINE.search(line.text):
            document.leave_out(line.page, line.text, "navigation")
        else:
            yield line


def _counts_pages(lines: Sequence[PrintedLine]) -> bool:
    """Whether lines that differ only in their figures do so as the numbers of their pages do."""
    numbered = [(line.page, list(map(int, re.findall(r"\d{1,9}", line.text)))) for line in lines]
    steps = [
        all(new - old in (0, later - page) for old, new in zip(before, after, strict=False))
        for (page, before), (later, after) in pairwise(numbered)
    ]
    return sum(steps) >= 0.7 * len(steps)


def _is_small_print_in_margin(line: PrintedLine, body: float) -> bool:
    return line.size < body and not line.is_code and not 0.05 < line.top / line.page_height < 0.94


def _at_the_edges(page: Sequence[PrintedLine]) -> Iterator[PrintedLine]:
    """Up to four lines at the top and at the foot of a page, as far as the first gap."""
    downwards = sorted(page, key=lambda line: line.top)
    for ordered in (downwards, downwards[::-1]):
        near = []
        for line, following in pairwise([*ordered[:4], None]):
            if not line or line.rows or 0.12 < line.top / line.page_height < 0.86:
                break
            near.append(line)
            if not following or max(following.top - line.bottom, line.top - following.bottom) > 1.2 * line.size:
                yield from near if ordered is downwards or line.top > line.page_height / 2 else ()
                break


def _running_key(line: PrintedLine) -> tuple[str, int]:
    return re.sub(r"\d+", "#", tidy(line.text).lower()), round(line.top / 4)


def _with_links_joined(lines: Sequence[PrintedLine]) -> Iterator[PrintedLine]:
    """A link that runs over a page is a link on each. Show its address only after the second half."""
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        next_link = following and following.page != line.page and ADDRESS.search(following.text)
        yield replace(line, text=line.text.removesuffix(next_link[0])) if next_link else line


def _unhyphenated(lines: Sequence[PrintedLine], document: Document) -> Iterator[PrintedLine]:
    """Make the hyphen at the end of a line a soft one, if the document spells that word elsewhere only without it.

    After a prefix it may make another word, as in "re-sign". It is the author's unless the document breaks other words.
    """
    words = Counter(word for line in lines for word in re.findall(r"\w+(?:-\w+)*", line.text.lower()))
    broken = {}
    for at, (line, following) in enumerate(pairwise(lines)):
        found = re.search(r"\b([a-z]+)[-‐]\n([a-z]+)", f"{line.text.rstrip()[-40:].lower()}\n{following.text[:40]}")
        if found and found[1] + found[2] in words and f"{found[1]}-{found[2]}" not in words and not line.is_code:
            broken[at] = found.groups()
    breaks_words = any(not _PREFIX.fullmatch(head) for head, _ in broken.values())
    for at, line in enumerate(lines):
        head, tail = broken.get(at, ("", ""))
        in_doubt = bool(_OTHER_WORD.match(f"{head}-{tail}"))
        if in_doubt and breaks_words:
            document.warn(line.page, f"{head}-{tail}", "is broken over two lines, and may be one word")
        soft = head and not in_doubt and (breaks_words or line.text.endswith("‐"))
        yield replace(line, text=f"{line.text[:-1]}\u00ad") if soft else line


def _grouped(lines: Sequence[PrintedLine]) -> list[list[PrintedLine]]:
    """The lines of each block."""
    margins: dict[tuple[int, int], float] = defaultdict(float)
    for line in lines:
        for column in range(-3, 4):
            key = (line.page, round(line.left / 20) + column)
            margins[key] = max(margins[key], line.right)
    steps = Counter(
        round((line.top - last.top) / line.size, 1)
        for last, line in pairwise(lines)
        if line.size == last.size > 0 and 0.9 < (line.top - last.top) / line.size < 2.5 and line.text[:1].islower()
    )
    spacing = steps.most_common(1)[0][0] if steps else 1.3
    groups: list[list[PrintedLine]] = []
    for line in lines:
        last = groups[-1][-1] if groups else line
        if not groups or not _continues(groups[-1], line, spacing, margins[last.page, round(last.left / 20)]):
            groups.append([])
        groups[-1].append(line)
    return groups


def _continues(group: Sequence[PrintedLine], line: PrintedLine, spacing: float, margin: float) -> bool:
    last = group[-1]
    turned = line.page != last.page or line.top < last.top
    if last.rows or line.rows:
        return turned and bool(last.rows and line.rows) and len(last.rows[0]) == len(line.rows[0])
    if abs(line.size - last.size) > (0.05 if line.is_code == last.is_code else 0.2) * line.size:
        return False
    if line.page != last.page and last.is_bold and last.top < last.page_height / 2:
        return False  # A heading that is the last text on its page.
    step = (line.top - last.top) / (max(line.size, last.size) or 1)
    if line.is_code and all(one.is_code for one in group):
        return turned or step < 3 * spacing
    if (not turned and step > spacing + 0.25) or QUESTION_LABEL.match(line.text) or ANSWER_LABEL.match(line.text):
        return False
    widest = max(one.right for one in group[-3:])
    if group[1:] and widest - last.left < (margin - last.left) / 2 and last.text[:1].islower():
        margin = widest  # A column, on a page that has full lines too.
    wrapped, ended = last.right + 1.3 * line.first_word + line.size > margin, bool(SENTENCE_END.search(last.text))
    if marker := MARKER.match(line.text):
        # A sentence may wrap before a dash or a number.
        running = wrapped and not ended and abs(line.left - last.left) < 1 and not MARKER.match(last.text)
        return running and bool(marker[2] or marker[1][:1] in ("*", "–", "-"))
    if all(one.is_bold for one in group) and not line.is_bold and (ended or not wrapped):
        return False
    if MARKER.match(group[0].text) and line.left < group[0].left + 1 and (ended or not wrapped):
        return False
    indented = line.left > last.left + line.size / 2 and not MARKER.match(last.text)
    if ended and (indented or (turned and line.is_bold)):
        return False
    return wrapped or (not ended and line.page == last.page and line.text.lstrip()[:1].islower())


def _is_heading(group: Sequence[PrintedLine], body: float) -> bool:
    text, first = joined(group), group[0]
    stands_out = first.size > 1.1 * body or (first.size > 1.02 * body and first.is_bold)
    return stands_out and len(ADDRESS.sub("", text)) <= _LONGEST_HEADING and any(map(str.isalpha, text))


def _code(group: Sequence[PrintedLine]) -> str:
    left = min(line.left for line in group)
    return "\n".join(" " * round((line.left - left) / (0.6 * line.size or 1)) + line.text.strip() for line in group)

"""Cuts a document's blocks into sections, and a long section into parts."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from core_runtime.importing.interpret.faq.page import BEFORE_QUESTION, NAMES_FAQ, asks, with_questions
from core_runtime.importing.parse.document import ANSWER_LABEL, BELOW_HEADINGS, Block, Document
from core_runtime.importing.records import LeftOut, Section, slug

PART_CHARACTERS = 2_000
_LONGEST_DEFINITION = 4 * PART_CHARACTERS  # Old pages use <dd> to indent whole chapters.
_BOX_LABEL = re.compile(r"[A-Z][a-zA-Z]{2,11}")  # As "Warning" over its text.
_CITED = re.compile(r"\[\^([^\[\]]+)\]")


@dataclass(slots=True)
class Topic:
    """A heading, with the blocks between it and the next."""

    line: int
    title: str
    rank: int = 0
    above: tuple["Topic", ...] = ()
    blocks: list[Block] = field(default_factory=list)


def topics_of(document: Document, name: str, *, faq: bool = False) -> list[Topic]:
    """The page, and then each heading. `name` is the title of a page that gives none."""
    blocks = with_questions(document.blocks, everywhere=faq)
    named_faq = NAMES_FAQ.search(" ".join((name, document.title, *(block.text[:100] for block in blocks[:1]))))
    if faq and not any(block.rank and asks(block.text) for block in blocks) and (named_faq or _many_ask(blocks)):
        blocks = with_questions(document.blocks, everywhere=True, plain=True)
    headings = [block for block in blocks if block.kind == "heading"]
    page, own_heading = Topic(1, document.title or name), None
    is_alone = all(other.rank > headings[0].rank for other in headings[1:])
    if (
        headings
        and (first := headings[0]).text.casefold() == document.title.casefold()
        and (first.rank == 1 or first is blocks[0] or is_alone)
    ):
        own_heading = first
    elif headings and not document.title and first.rank == 1 and is_alone:
        page.title, own_heading = first.text, first
    topics, path = [page], [page]
    around: list[list[Topic]] = []  # The path at the start of each box that is open.
    for block, following in zip(blocks, (*blocks[1:], None), strict=False):
        if block.kind == "start":
            around.append(path.copy())
        elif block.group == "aside":
            path = around.pop()
        elif block.kind == "end":
            if path[-1].rank > BELOW_HEADINGS:
                path.pop()
        elif block.kind != "heading":
            path[-1].blocks.append(block)
        elif block is not own_heading:
            while len(path) > 1 and path[-1].rank >= min(block.rank, BELOW_HEADINGS):
                path.pop()
            if _is_sentence(block.text) and (
                not following or 0 < following.rank <= block.rank or following.kind == "end"
            ):
                path[-1].blocks.append(replace(block, kind="paragraph", rank=0))
                continue
            title = f"{block.marker} {block.text}" if block.marker not in ("", "-") else block.text
            topics.append(Topic(block.line, title, block.rank, tuple(path)))
            path.append(topics[-1])
    return topics


def _is_sentence(heading: str) -> bool:
    """With nothing under it, such a heading is text that was only set large."""
    return len(heading.split()) >= (3 if heading.endswith((".", "!")) else 6) and not asks(heading)


def _many_ask(blocks: Sequence[Block]) -> bool:
    return 4 * sum(block.text.partition("\n")[0].endswith("?") for block in blocks) > max(len(blocks), 4)


def is_faq(document: Document, name: str) -> bool:
    """Whether most of the page's headings, and most of its text, are questions and their answers."""
    page, *topics = topics_of(document, name, faq=True)
    answers = [topic for topic in topics if topic.blocks and asks(topic.title)]
    if answers and NAMES_FAQ.search(f"{name} {page.title}"):
        return True
    most = 2 * len(answers) > sum(bool(topic.blocks) for topic in topics)
    return most and (len(answers) > 1 or not page.blocks) and 2 * _size(answers) >= _size([page, *topics]) - 200


def _size(topics: Sequence[Topic]) -> int:
    return sum(len(block.text) for topic in topics for block in topic.blocks)


def cut(document: Document, name: str, page_id: str, source: str, *, faq: bool) -> tuple[list[Section], list[LeftOut]]:
    """The page's sections, and the headings and labels that are in none of them."""

    def is_answer(topic: Topic) -> bool:
        return (faq and asks(topic.title)) or topic.rank >= BELOW_HEADINGS

    topics = topics_of(document, name, faq=faq)
    if faq:
        topics = _with_whole_answers(topics)
    left_out = [label for topic in filter(is_answer, topics[1:]) for label in _take_labels(topic)]
    _place_notes(topics, document)
    kept = [topic for topic in topics if any(block.text for block in topic.blocks)]
    shown = {id(one) for topic in kept for one in (topic, *topic.above)}
    unshown = (topic for topic in topics if id(topic) not in shown and (topic.rank or topic.title != name))
    left_out += [LeftOut(topic.line, topic.title, "a heading with no text under it") for topic in unshown]
    sections = []
    for topic, anchor in zip(kept, _anchors(kept), strict=True):
        parts = parts_of(topic.blocks, whole=is_answer(topic))
        first = Section(
            topic.line,
            topic.title,
            "",
            tuple(one.title for one in topic.above),
            id=page_id + anchor,
            source=source + (anchor and f"#{slug(topic.title)}"),
            url=document.url,
            keywords=document.keywords,
            parts=len(parts),
            id_is_derived=True,
        )
        for part, text in enumerate(parts, start=1):
            sections.append(replace(first, text=text, part=part, id=first.id + (f"~{part}" if part > 1 else "")))
    return sections, left_out


def _with_whole_answers(topics: Sequence[Topic]) -> list[Topic]:
    """Fold the subheadings of an answer into it, unless they or those under them ask something too."""
    asking = {id(one) for topic in topics if asks(topic.title) for one in (topic, *topic.above)}
    kept = []
    for topic in topics:
        owner = next((one for one in topic.above[::-1] if id(one) in asking), None)
        if id(topic) not in asking and owner and owner.rank and asks(owner.title):
            owner.blocks += [Block("paragraph", topic.line, topic.title), *topic.blocks]
        else:
            kept.append(topic)
    return kept


def _take_labels(topic: Topic) -> Iterator[LeftOut]:
    """Take the number and "Q:" from a question, and "A:" from its answer."""
    reason = "the number or label of a question or answer"
    if (label := BEFORE_QUESTION.match(topic.title)) and 0 < label.end() < len(topic.title):
        topic.title = topic.title[label.end() :]
        yield LeftOut(topic.line, label[0].strip(), reason)
    if topic.blocks and (label := ANSWER_LABEL.match(topic.blocks[0].text)):
        first = topic.blocks[0]
        topic.blocks[0] = replace(first, text=first.text[label.end() :], marker="")
        yield LeftOut(first.line, label[0].strip(), reason)


def _place_notes(topics: Sequence[Topic], document: Document) -> None:
    """Put each footnote at the end of every section that cites it. One that none cites stays where it is."""
    notes = {block.marker: block for topic in topics for block in topic.blocks if block.kind == "note"}
    if not notes:
        return
    cited = [
        dict.fromkeys(_CITED.findall(" ".join((topic.title, *(b.text for b in topic.blocks if b.kind != "code")))))
        for topic in topics
    ]
    moved = {id(notes[marker]) for markers in cited for marker in markers if marker in notes}
    for marker, times in Counter(marker for markers in cited for marker in markers if marker in notes).items():
        document.repeat(notes[marker].line, notes[marker].text, times - 1)

    def shown(text: str) -> str:
        return _CITED.sub(lambda found: f"[{found[1]}]" if found[1] in notes else found[0], text)

    for topic, markers in zip(topics, cited, strict=True):
        blocks = [*(b for b in topic.blocks if id(b) not in moved), *(notes[one] for one in markers if one in notes)]
        topic.title = shown(topic.title)
        topic.blocks = [block if block.kind == "code" else replace(block, text=shown(block.text)) for block in blocks]


def _anchors(topics: Sequence[Topic]) -> Iterator[str]:
    """What follows the page in each id. A repeated heading takes the one above it too, and then a count."""
    names = [slug(re.sub(r"^\d+(?:\.\d+)*[.)]\s+|^\d+(?:\.\d+)+\s+", "", topic.title)) for topic in topics]
    repeats = Counter(name for name, topic in zip(names, topics, strict=True) if topic.above)
    seen: Counter[str] = Counter()
    for name, topic in zip(names, topics, strict=True):
        if repeats[name] > 1 and len(topic.above) > 1:
            name = f"{slug(topic.above[-1].title)}/{name}"
        seen[name] += bool(topic.above)
        yield "" if not topic.above else f"#{name}" if seen[name] == 1 else f"#{name}.{seen[name]}"


def _paragraphs(blocks: Sequence[Block]) -> Iterator[str]:
    """The texts between which a section may be split. A whole list is one, and a lead-in goes with what follows."""
    pieces: list[str] = []
    items: list[tuple[int, int]] = []  # The depth and the marker's width of each list item that is open.
    leads_in = False
    for block in blocks:
        if not block.text and not block.marker:
            continue
        in_list, text = bool(items), block.text
        marker = f"{block.marker} " if block.marker and block.kind != "note" else ""
        items = [item for item in items if item[0] < block.depth + (not marker)]
        if block.kind == "note":
            text = f"[{block.marker}] {text}"
        indent = sum(width for _, width in items)
        text = " " * indent + marker + textwrap.indent(text, " " * (indent + len(marker)))[indent + len(marker) :]
        if marker:
            items.append((block.depth, len(marker)))
        if in_list and items:
            pieces.append("\n")
        elif leads_in or (block.in_definition and 0 < sum(map(len, pieces)) < _LONGEST_DEFINITION):
            pieces.append("\n\n")
        elif pieces:
            yield "".join(pieces)
            pieces = []
        pieces.append(text.rstrip())
        leads_in = block.kind == "label" or block.text.endswith(":") or block.bold == block.text
        leads_in |= block.kind == "paragraph" and not items and bool(_BOX_LABEL.fullmatch(block.text))
    if pieces:
        yield "".join(pieces)


def parts_of(blocks: Sequence[Block], *, whole: bool = False) -> list[str]:
    """The text of a section, in as many parts as its length takes."""
    parts: list[list[str]] = []
    size = 0
    for paragraph in _paragraphs(blocks):
        size += len(paragraph) + 2
        if not parts or (size > PART_CHARACTERS and not whole):
            parts.append([])
            size = len(paragraph)
        parts[-1].append(paragraph)
    return ["\n\n".join(part) for part in parts]

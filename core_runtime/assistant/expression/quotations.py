"""Plans answers that quote: a passage whole, or the cells of a table as they stand."""

from core_runtime.assistant.english.terms import listed, quoted, shortened
from core_runtime.assistant.expression.plan import Act, Move, Plan, note, numbered, plan_of
from core_runtime.assistant.expression.spans import COLON, Kind, Span, quote, say
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.rows import Passage, Sense
from core_runtime.assistant.reading.lookups import CellRequest
from core_runtime.assistant.reading.refusal import Refusal, RefusalReason

UNTITLED = "Answer:"
_MOST_NAMED = 8


def own_title(answer: str) -> str:
    """The title of a written answer whose reviewer chose none."""
    return shortened(f"{UNTITLED} {answer}", 80)


def quote_passage(knowledge: Knowledge, passage: Passage) -> list[Move]:
    """The passage under its headings, and a note of what follows it."""
    heading = " ".join(passage.path.split())
    if heading.startswith(UNTITLED) and heading == own_title(passage.text):
        heading = UNTITLED
    text = Span(Kind.LINES, f"\n{passage.text}")
    spans = (Span(Kind.NAME, heading), *([] if heading.endswith(("?", ":", ".", "!")) else [COLON]), text)
    clause = (say("this holds, under"), quote(heading), COLON, text)
    moves = [Move(Act.CLAIM, spans, (knowledge.cite(passage),), clause=clause)]
    if passage.parts > 1:
        part = f"this is part {passage.part} of {passage.parts}"
        if other := knowledge.passage_index.next_part(passage):
            moves.append(note(say(f"{part}, and there is more: ask for"), quote(other.name)))
        elif passage.part > 1:
            moves.append(note(say(f"{part}; the section opens at"), quote(heading)))
        else:
            moves.append(note(say(part)))
    if passage.part == passage.parts and (below := knowledge.passage_index.subsections(passage)):
        # Asking for a heading that repeats this one would only bring this passage again.
        own = passage.title.casefold()
        titles = [quoted(one.path if one.title.casefold() == own else one.title) for one in below[:_MOST_NAMED]]
        titles += [f"{len(below) - _MOST_NAMED} more"] if below[_MOST_NAMED:] else []
        moves.append(note(say("it goes on under"), Span(Kind.QUOTATION, listed(titles))))
    return moves


def list_cells(knowledge: Knowledge, sense: Sense) -> list[Move]:
    """Every cell of a thing, one a line."""
    if not sense.attributes:
        return []
    items = (f"{' '.join(name.split())}: {value}" for name, value in sense.attributes)
    lines = "".join("\n- " + item.replace("\n", "\n  ") for item in items)
    cells = (COLON, Span(Kind.LINES, lines))
    name = Span(Kind.NAME, sense.lemma)
    return [Move(Act.CLAIM, (name, *cells), (knowledge.cite(sense),), clause=(say("this holds of"), name, *cells))]


def quote_cell(knowledge: Knowledge, request: CellRequest) -> Plan | Refusal:
    """The cell of each row that has the name. Among several, a row whose cell is empty says so."""
    things = [sense for sense in request.term.senses if sense.attributes]
    cells = [[cell for cell in sense.attributes if cell[0] in request.headers] for sense in things]
    if not any(cells):
        message = (
            f"The table gives no {quoted(request.headers[0])} for {quoted(things[0].lemma)}. "
            "Ask what it is to see what the table does give, or have the cell filled in."
        )
        return Refusal(RefusalReason.NO_EVIDENCE, message, request.term.text, request.term.span)
    rows = [
        [_cell(knowledge, sense, *cell) for cell in own] or [note(say("the table gives none for"), quote(sense.source))]
        for sense, own in zip(things, cells, strict=True)
    ]
    if len(rows) == 1:
        return plan_of(*rows[0])
    return plan_of(note(say(f"{len(rows)} rows have the name"), quote(things[0].lemma)), *numbered(rows))


def _cell(knowledge: Knowledge, sense: Sense, header: str, value: str) -> Move:
    text = Span(Kind.LINES, f"\n{value}") if "\n" in value else Span(Kind.QUOTATION, f"“{value}”")
    of = (say("of"), Span(Kind.NAME, sense.lemma))
    clause = (say("the"), quote(header), *of, say("is"), text)
    return Move(Act.CLAIM, (Span(Kind.NOUN, header), *of, COLON, text), (knowledge.cite(sense),), clause=clause)

"""Plans the replies that quote no row: small talk, the source of the last answer, and lists of terms."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from core_runtime.assistant.english.terms import counted, listed, quoted
from core_runtime.assistant.expression.plan import Act, Move, Plan, note, plan_of
from core_runtime.assistant.expression.spans import COLON, Kind, Span, phrase, quote, say
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.rows import IS_A, Evidence, Fact, GroundingSource, Passage, Sense
from core_runtime.assistant.reading.follow_ups import SmallTalk, SourceRequest, leans_on_the_topic
from core_runtime.assistant.reading.refusal import Refusal, RefusalReason
from core_runtime.assistant.reading.wider import ListRequest

_MOST_LISTED, _EXAMPLES, _LONGEST_EXAMPLE = 50, 3, 90
_OPENINGS = {
    "greeting": "Hello.",
    "thanks": "You are welcome. Ask again whenever you like.",
    "farewell": "Goodbye.",
    "help": "Ask in your own words.",
}


def small_talk(knowledge: Knowledge, remark: SmallTalk, allowed: Callable[[Sense | Passage], bool]) -> Refusal:
    """A greeting or a request for help is told what the packs hold, with questions that they answer.

    No question was asked and nothing is grounded, so the reply is a refusal in all but its wording.
    """
    sentences, examples = [_OPENINGS[remark.kind]], []
    if remark.kind in ("greeting", "help"):
        whole = knowledge.searched()
        sizes = ((len(whole.senses), "term"), (len(whole.passages), "passage"))
        held = listed([counted(*size) for size in sizes if size[0]]) or "nothing yet"
        sentences.append(f"I answer only from my packs, which hold {held}.")
        if examples := list(islice(example_questions(whole, allowed), _EXAMPLES)):
            sentences.append(phrase((say(f"Try {listed(list(map(quoted, examples)), 'or')}."),)))
    return Refusal(RefusalReason.UNREADABLE, " ".join(sentences), suggestions=tuple(examples))


def example_questions(knowledge: Knowledge, allowed: Callable[[Sense | Passage], bool]) -> Iterator[str]:
    """Questions that are answered exactly, from all through the packs: a passage's and an entry's in turn."""
    passages, senses = (_spread(rows) for rows in (knowledge.passages, knowledge.senses))
    for at in range(max(len(passages), len(senses))):
        for row in (*passages[at : at + 1], *senses[at : at + 1]):
            if (question := _question_for(row, knowledge)) and len(question) <= _LONGEST_EXAMPLE and allowed(row):
                yield question


def opening_questions(knowledge: Knowledge, allowed: Callable[[Sense | Passage], bool]) -> Iterator[str]:
    """Whole questions to start from: those that the passages ask themselves, and then ones made from names."""
    whole = [row for row in knowledge.passages if row.parts == 1 and not row.text.endswith(":")]
    # "Questions?" and "Who approves it?" say nothing away from their page.
    asked = [row for row in whole if row.title.endswith("?") and " " in row.title and not leans_on_the_topic(row.title)]
    topics = [row for row in whole if not row.title.endswith("?") and not knowledge.passage_index.subsections(row)]
    # A text that uses its heading's words is about them, as one under "More details" is not.
    plain = [row for row in topics if " " in row.title and row.title.casefold() in row.text.casefold()]
    for row in (*_spread(asked), *_spread(knowledge.senses), *_spread(plain), *_spread(topics)):
        if (name := _question_for(row, knowledge)) and len(name) <= _LONGEST_EXAMPLE and allowed(row):
            yield name if name.endswith("?") else f"Tell me about “{name}”."


def _spread(rows: Sequence[Sense | Passage]) -> Sequence[Sense | Passage]:
    """Up to twelve rows, ordered so that the first few lie far apart."""
    return list(dict.fromkeys(rows[at * 5 % 12 * len(rows) // 12] for at in range(12))) if rows else []


def _question_for(row: Sense | Passage, knowledge: Knowledge) -> str | None:
    if isinstance(row, Sense):
        if row.attributes:
            return f"What is the {row.attributes[0][0]} of {row.lemma}?"
        return f"What does {row.lemma} mean?" if row.gloss else None
    # One word alone, such as "Tips", says nothing without its headings.
    names = (row.title, row.name) if " " in row.title else (row.name,)
    return next((name for name in names if list(knowledge.passages_named(name)) == [row]), None)


def name_sources(knowledge: Knowledge, request: SourceRequest) -> Plan:
    """Rows that the mounted packs no longer hold are named, but not cited."""
    places = dict.fromkeys(_place(knowledge, cited) for cited in request.cited)
    held = tuple(one for one in request.cited if (row := knowledge.row(one.id)) and row.source == one.source)
    spans = (say("that is from"), Span(Kind.QUOTATION, listed(list(places))))
    return Plan((Move(Act.NOTE, spans, held),), held[0].grounding if held else GroundingSource.NONE)


def _place(knowledge: Knowledge, cited: Evidence) -> str:
    if not cited.pack_id:
        return cited.source
    row = knowledge.row(cited.id)
    url = f", {row.url}" if isinstance(row, Passage) and row.url not in (None, cited.source) else ""
    return f"{quoted(cited.source) if cited.source else 'a row with no source'} (in {cited.pack_id}{url})"


def list_terms(knowledge: Knowledge, request: ListRequest) -> Plan:
    rows: tuple[Sense | Fact, ...] = (*request.senses, *request.facts)
    names = [*(sense.lemma for sense in request.senses), *(fact.subject.lemma for fact in request.facts)]
    lines = "".join(f"\n- {' '.join(name.split())}" for name in names[:_MOST_LISTED])
    are_kinds = request.facts and all(fact.relation is IS_A for fact in request.facts)
    opening = f"the packs have {counted(len(rows), 'kind' if are_kinds else 'term')} {'of' if are_kinds else 'under'}"
    spans = (say(opening), quote(request.heading), COLON, Span(Kind.LINES, lines))
    moves = [Move(Act.CLAIM, spans, tuple(knowledge.cite(row) for row in rows[:_MOST_LISTED]))]
    if rows[_MOST_LISTED:]:
        moves.append(note(say(f"those are the first {_MOST_LISTED}")))
    return plan_of(*moves)

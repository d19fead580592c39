"""Works out what the next follow-up will refer to."""

from core_runtime.assistant.conversation.response import ChatResponse
from core_runtime.assistant.conversation.turn_context import TurnContext
from core_runtime.assistant.knowledge.rows import Fact, Passage, Sense
from core_runtime.assistant.reading.follow_ups import (
    FOLLOW_UP,
    NO_THREAD,
    SmallTalk,
    SourceRequest,
    Thread,
    leans_on_the_topic,
)
from core_runtime.assistant.reading.lookups import CellRequest, RowRequest
from core_runtime.assistant.reading.question import Question


def thread_after(turn: TurnContext, response: ChatResponse) -> Thread:
    """Offers stay open while they are being picked from. A refusal ends the topic, unless the prompt was about it."""
    earlier, reading = turn.thread, turn.reading
    if refusal := response.refusal:
        if FOLLOW_UP in refusal.steps or isinstance(reading, SmallTalk):
            return earlier
        kept = earlier if leans_on_the_topic(turn.prompt) or turn.typed != turn.prompt else Thread(frame=earlier.frame)
        if response.offers and not (kept.topic or kept.near):
            kept = kept._replace(near=_topic_of(turn.mount.knowledge.row(response.offers[0].id)))
        return kept._replace(offers=tuple([offer.id for offer in response.offers]))
    if isinstance(reading, SourceRequest):
        return earlier
    cited = response.evidence
    term = reading.term if isinstance(reading, CellRequest) else None
    if isinstance(reading, Question) and response.arm != "match":
        term = reading.terms[0]
    topic, frame = "", NO_THREAD.frame
    if term:
        topic = term.senses[0].lemma if term.inferred and not term.senses[1:] else term.text
        frame = (turn.prompt[: term.span[0]], turn.prompt[term.span[1] :]) if term.span[1] else frame
    elif isinstance(reading, RowRequest) and reading.continues:
        topic = earlier.topic
    elif cited:
        topic = _topic_of(turn.mount.knowledge.row(cited[0].id))
    shown = frozenset([row.id for row in cited])
    offers = earlier.offers if cited and cited[0].id in earlier.offers else ()
    return Thread(topic, frame, cited, shown | earlier.shown if topic == earlier.topic else shown, offers)


def _topic_of(row: object) -> str:
    if isinstance(row, Passage):
        return row.entry.lemma if row.entry else row.title
    return row.lemma if isinstance(row, Sense) else row.object.lemma if isinstance(row, Fact) else ""

"""Meets a prompt that has no exact answer: with a licensed match, or else with offers."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from core_runtime import limits
from core_runtime.assistant.conversation import arms
from core_runtime.assistant.conversation.boundaries import screen
from core_runtime.assistant.conversation.mount import Mount
from core_runtime.assistant.conversation.response import Offer
from core_runtime.assistant.conversation.turn_context import Reply, TurnContext, read_turn
from core_runtime.assistant.english.terms import listed, quoted
from core_runtime.assistant.expression.composers import present
from core_runtime.assistant.expression.plan import Plan, note, plan_of
from core_runtime.assistant.expression.realizer import realize, render
from core_runtime.assistant.expression.spans import say
from core_runtime.assistant.knowledge.rows import Passage, Sense
from core_runtime.assistant.reading.assertions import Argument, Enquiry, Statement
from core_runtime.assistant.reading.budget import Budget
from core_runtime.assistant.reading.corrections import HOW_TO_CORRECT, Correction
from core_runtime.assistant.reading.follow_ups import FOLLOW_UP, SmallTalk, leans_on_the_topic
from core_runtime.assistant.reading.informal import is_a_premise, is_personal
from core_runtime.assistant.reading.lookups import RowRequest
from core_runtime.assistant.reading.question import Intent
from core_runtime.assistant.reading.refusal import REPHRASE, Refusal, RefusalReason
from core_runtime.assistant.reasoning.verdict import Verdict
from core_runtime.errors import InputError

OFFERS = 3
UNANSWERED = (RefusalReason.UNKNOWN_TERM, RefusalReason.UNREADABLE, RefusalReason.AMBIGUOUS, RefusalReason.NO_EVIDENCE)
_NO_EXACT_ANSWER = "I have no exact answer to that."
_OUT_OF_SCOPE = "That is outside what I answer. To see what I do, ask “What can I ask?”."
_NOTHING_CLOSE = "I have no answer to that, and found nothing close. Try other words, or ask “What can I ask?”."
_LONGEST_TERM, _LONGEST_TITLE = 3, 120
_ADVICE = re.compile(r" (?:Check the spelling, or have|Try “|Ask what it means|Ask whether it holds).*", re.DOTALL)
_PLAINLY_ABOUT = 4_500


class Met(NamedTuple):
    """What is served in place of the exact arms' reply. `matched` is true of a licensed match."""

    reply: Reply
    offers: tuple[Offer, ...] = ()
    matched: bool = False


def is_open(turn: TurnContext, reply: Reply) -> bool:
    """Whether the exact arms have left the prompt unanswered, so that a licensed match may answer it.

    That is so of most refusals, and of a person's own story, such as "I lost my card".
    """
    if isinstance(turn.reading, RowRequest) or len(turn.prompt) > limits.PROMPT_CHARACTERS:
        return False
    if isinstance(reply, Refusal):
        is_a_story = isinstance(turn.reading, Refusal) and reply is turn.reading and is_personal(turn.prompt)
        return is_a_story or (reply.reason in UNANSWERED and FOLLOW_UP not in reply.steps)
    if isinstance(turn.reading, Statement):
        return is_personal(turn.prompt) and not any(turn.reading.claims)
    if isinstance(turn.reading, (Argument, Enquiry)) or turn.determination is reply:
        return reply.verdict is Verdict.UNKNOWN and is_personal(turn.prompt)
    return False


def may_be_matched(prompt: str, mount: Mount) -> bool:
    """Whether a prompt that opens a conversation is left to matching, which is what a licence covers."""
    with Budget.current():
        turn = read_turn(prompt, mount)
        return is_open(turn, arms.select(turn)[1]) and not mount.knowledge.searched().is_out_of_scope(turn.prompt)


def meet(turn: TurnContext, reply: Reply) -> Met:
    mount, reading = turn.mount, turn.reading
    if isinstance(reading, RowRequest) and isinstance(reply, Refusal) and reply.reason is RefusalReason.AMBIGUOUS:
        return _offered(turn, reply, [row for row in reading.rows[:50] if mount.allows(row)])
    if is_open(turn, reply) or _is_a_report(turn, reply):
        if mount.knowledge.searched().is_out_of_scope(turn.prompt):
            return Met(Refusal(RefusalReason.NO_EVIDENCE, _OUT_OF_SCOPE, turn.prompt.strip()))
        return _searched(turn, reply)
    if isinstance(reading, Statement) and isinstance(reply, Plan) and not any(reading.claims):
        # A premise is meant for the vault, so it gets offers only if a passage is plainly about it.
        found = closest(mount, turn.prompt, OFFERS, _PLAINLY_ABOUT) if mount.knowledge.has_passages() else []
        return _offered(turn, reply, [row for row in found if isinstance(row, Passage)])
    return Met(reply)


def _is_a_report(turn: TurnContext, reply: Reply) -> bool:
    """Whether a statement asks for help, as "The printer is broken" does at a help desk. No licence covers it."""
    said = turn.reading
    if not (isinstance(said, Statement) and isinstance(reply, Plan) and turn.mount.knowledge.has_passages()):
        return False
    return not any(said.claims) and not is_a_premise(turn.prompt, said)


def closest(mount: Mount, query: str, most: int, at_least: int = 0) -> list[Sense | Passage]:
    """The closest rows that the ethics pack allows."""
    from core_runtime.assistant.matching.search import search

    found = search(mount.knowledge, query, most + OFFERS * mount.ethics.has_commitments).found
    return [row for row, closeness in found.items() if closeness >= at_least and mount.allows(row)][:most]


def _searched(turn: TurnContext, reply: Reply) -> Met:
    from core_runtime.assistant.matching.search import search

    mount = turn.mount
    result = search(mount.knowledge, turn.prompt, OFFERS + OFFERS * mount.ethics.has_commitments)
    if len(result.claims) == 1 and is_open(turn, reply) and mount.allows(row := result.claims[0]):
        closest_match = note(say("this is the closest match to your question"))
        return Met(replace(plan_of(closest_match, *present(mount.knowledge, row)), approximate=True), matched=True)
    if isinstance(turn.reading, SmallTalk):
        return Met(reply)
    rows = list(filter(mount.allows, (*_near_spellings(turn, reply), *result.claims, *result.found)))
    topic = turn.thread.topic or turn.thread.near
    if topic and leans_on_the_topic(turn.prompt):
        # The prompt may be about something new after all, so its own best row keeps a place.
        on_topic = closest(mount, f"{topic} {turn.prompt}", OFFERS)
        rows = [*on_topic[:-1], *rows[:1], *on_topic[-1:]] if on_topic[2:] else [*on_topic, *rows]
    return _offered(turn, reply, rows)


def _near_spellings(turn: TurnContext, reply: Reply) -> list[Sense]:
    """The entries that a refusal suggests for a misspelt term, as against those whose names the prompt holds."""
    if not (isinstance(reply, Refusal) and reply.reason is RefusalReason.UNKNOWN_TERM):
        return []
    names = turn.mount.knowledge.names
    held = names.within(turn.prompt) if reply.suggestions else []
    return [sense for name in reply.suggestions if name not in held for sense in names.find(name)[:1]]


def _offered(turn: TurnContext, reply: Reply, rows: Sequence[Sense | Passage]) -> Met:
    offers = tuple(_marked(turn.mount, turn.prompt, row) for row in list(dict.fromkeys(rows))[:OFFERS])
    # Where the packs are all entries and facts, a note or advice on the forms of a question is the better reply.
    is_a_report = _is_a_report(turn, reply)
    if not (offers or is_a_report or (turn.mount.knowledge.has_passages() and is_open(turn, reply))):
        return Met(reply)
    opening = _NO_EXACT_ANSWER if offers else _NOTHING_CLOSE
    if isinstance(reply, Plan):
        if not offers and not isinstance(turn.reading, Statement):
            return Met(reply)
        noted = [render(realize(reply))] if isinstance(turn.reading, Statement) and not is_a_report else []
        reply = Refusal(RefusalReason.NO_EVIDENCE, " ".join([*noted, opening]), turn.prompt.strip())
    elif _says_nothing(turn, reply):
        reply = replace(reply, message=opening)
    if not offers:
        return Met(reply)
    titles = listed(
        [f"({at}) {quoted(_shortened(one.title), _LONGEST_TITLE)}" for at, one in enumerate(offers, start=1)]
    )
    cautions = [one.message.strip() for one in turn.commitments]
    message = " ".join([_ADVICE.sub("", reply.message), f"The closest that I found: {titles}.", *cautions])
    return Met(replace(reply, message=message), offers)


def _says_nothing(turn: TurnContext, refusal: Refusal) -> bool:
    """Whether a refusal tells only how the reader failed, or quotes as a term what was most of a sentence."""
    if HOW_TO_CORRECT in refusal.message or isinstance(turn.reading, Correction):
        # At a help desk, "No, I lost my card" corrects nothing.
        return turn.mount.knowledge.has_passages() and is_personal(turn.prompt)
    if refusal.reason is RefusalReason.UNKNOWN_TERM and (question := turn.question):
        is_a_guess = question.intent in (Intent.VERIFICATION, Intent.CAUSE) and len(question.unknown) > 1
        return is_a_guess or any(len(term.text.split()) > _LONGEST_TERM for term in question.unknown)
    if refusal.reason is RefusalReason.UNREADABLE:
        return REPHRASE not in refusal.message and not isinstance(turn.reading, Argument)
    return refusal.message.startswith("I know “")


def _shortened(path: str) -> str:
    """A long path of headings keeps its first and its last."""
    headings = path.split(" > ")
    return f"{headings[0]} > … > {headings[-1]}" if len(path) > _LONGEST_TITLE and headings[2:] else path


def offer_of(row: Sense | Passage) -> Offer:
    if isinstance(row, Sense):
        return Offer(row.id, row.pack_id, row.lemma, row.text[len(row.lemma) :].removeprefix(":").strip(), row.source)
    is_a_question = row.questions or (row.title.endswith("?") and row.part == 1 and not row.entry)
    title = row.title if is_a_question else f"{row.path}, part {row.part} of {row.parts}" if row.parts > 1 else row.path
    return Offer(row.id, row.pack_id, title, row.text, row.source, row.url)


def _marked(mount: Mount, prompt: str, row: Sense | Passage) -> Offer:
    from core_runtime.assistant.matching.search import highlight

    offer = offer_of(row)
    later = mount.knowledge.passage_index.leads_to(row) if isinstance(row, Passage) else ()
    names = tuple(one.name for one in later if mount.allows(one))
    return replace(offer, highlight=highlight(mount.knowledge, prompt, row, offer.text), leads_to=names)


def search_results(mount: Mount, query: str, limit: int) -> list[Offer]:
    """The rows that the query names exactly, and then the closest. A query that safety or ethics refuses finds none."""
    if not 1 <= limit <= limits.SEARCH_RESULTS:
        raise InputError(f"The limit is {limit}. Ask for from 1 to {limits.SEARCH_RESULTS} results.")
    if len(query) > limits.PROMPT_CHARACTERS:
        raise InputError(f"The query is over the limit of {limits.PROMPT_CHARACTERS:,} characters. Shorten it.")
    named = [*mount.knowledge.names.find(query), *mount.knowledge.passages_named(query)]
    crosses = not named and not all(one.upheld for one in screen(mount.boundary_ids, query[:2000]))
    if crosses or any(one.action == "refuse" for one in mount.ethics.fired(query, ())):
        return []
    rows = dict.fromkeys([*filter(mount.allows, named[:limit]), *closest(mount, query, limit)])
    return [_marked(mount, query, row) for row in list(rows)[:limit]]

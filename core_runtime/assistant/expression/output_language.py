"""Says a plan's is-a facts and their denials in the mounted lens's language, and notes what stays in English."""

from dataclasses import replace
from itertools import permutations, product
from typing import Literal

from core_runtime.assistant.expression.clauses import claim_clause
from core_runtime.assistant.expression.is_a_sentences import is_a_sentence
from core_runtime.assistant.expression.lens import Lens
from core_runtime.assistant.expression.plan import Act, Move, Plan, note
from core_runtime.assistant.expression.spans import say
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.rows import IS_A, Fact, Sense
from core_runtime.packs.models.anchor_lens import LANGUAGES, Anchor

OutputLanguage = Literal["en", "grc", "he"]


def english_note(language: OutputLanguage, lens: Lens | None) -> Move:
    """Why an answer, or part of it, is not in `language`."""
    name = LANGUAGES[language]
    if lens is None or lens.substrate != language:
        return note(say(f"this is in English, because no {name} lens is mounted"))
    scope = "only for a plain is-a fact, or its denial, between two anchored terms"
    return note(say(f"I use {name} {scope}; anything else is in English"))


def translated(plan: Plan, language: OutputLanguage, lens: Lens | None, knowledge: Knowledge) -> Plan:
    """A hedged plan with a sentence in `language` before each claim that allows one, and a note unless all do.

    The sentence is the claim's label, which no register alters. Each anchor that it uses is glossed and cited.
    """
    reason = english_note(language, lens)
    if lens is None or lens.substrate != language or _is_qualified(plan):
        return replace(plan, moves=(*plan.moves, reason))
    glosses: dict[Anchor, Move] = {}
    moves, said = [], 0
    for move in plan.moves:
        claim = _anchored_claim(move, lens, knowledge)
        if claim and (sentence := is_a_sentence(language, *claim)):
            move, said = replace(move, label=f"{move.label} {sentence}".lstrip()), said + 1
            for anchor in claim[:2]:
                glosses.setdefault(anchor, replace(lens.gloss(anchor), depth=move.depth))
        moves.append(move)
    cited = plan.evidence
    moves += [gloss for gloss in glosses.values() if gloss.evidence[0] not in cited]
    whole = said and said == sum(move.claims for move in plan.moves)
    return replace(plan, moves=tuple(moves) if whole else (*moves, reason))


def _is_qualified(plan: Plan) -> bool:
    """Whether the plan has a reservation that stands apart from its claims, so that a bare sentence would overstate."""
    return (
        plan.speculative
        or plan.approximate
        or any(move.act is Act.CAUTION or {"hedge", "concession"}.intersection(move.frames) for move in plan.moves)
    )


def _anchored_claim(move: Move, lens: Lens, knowledge: Knowledge) -> tuple[Anchor, Anchor, bool] | None:
    """The subject, kind and negation of a move's is-a claim, if it is unhedged and from the packs' facts alone.

    A claim counts only if its English is the move's, span for span, so the two languages cannot say different things.
    """
    if move.act is not Act.CLAIM or move.hedge:
        return None
    rows = [knowledge.row(cited.id) for cited in move.evidence]
    facts = [row for row in rows if isinstance(row, Fact)]
    if len(facts) < len(rows):
        return None
    words = {span.text for span in move.spans}
    ends = dict.fromkeys(end for fact in facts for end in (fact.subject, fact.object))
    named = [end for end in ends if " ".join(end.lemma.split()) in words]
    anchored = [(sense, anchor) for sense in named if (anchor := _sure_anchor(sense, lens, knowledge))]
    for ((subject, one), (kind, other)), negated in product(permutations(anchored, 2), (False, True)):
        if move.spans == claim_clause(subject, IS_A, kind, negated):
            return one, other, negated
    return None


def _sure_anchor(sense: Sense, lens: Lens, knowledge: Knowledge) -> Anchor | None:
    """The term's anchor. A lens anchors a spelling, so with two senses or two anchors the right word is unknown."""
    anchors = lens.anchors_of(sense.lemma)
    return anchors[0] if len(anchors) == len(knowledge.names.find(sense.lemma)) == 1 else None

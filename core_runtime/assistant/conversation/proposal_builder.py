"""Turns a correction into a proposal, and plans the reply to it."""

import re
from dataclasses import replace
from unicodedata import category, normalize

from core_runtime.assistant.conversation.proposal import Proposal
from core_runtime.assistant.english.lexicon import is_noun
from core_runtime.assistant.english.nouns import is_acronym, plural, plural_phrase, singulars
from core_runtime.assistant.english.terms import counted, listed, quoted, term_key
from core_runtime.assistant.expression.acronyms import spells
from core_runtime.assistant.expression.clauses import claim_clause, fact_clause, likely_class
from core_runtime.assistant.expression.definitions import define_sense, other_name
from core_runtime.assistant.expression.plan import MARKS, Act, Move, Plan, note, plan_of
from core_runtime.assistant.expression.spans import Kind, Span, Spans, phrase, quote, say, sentence
from core_runtime.assistant.expression.verification import ALREADY_SAID, senses_disagree, state_fact, state_finding
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.overlay import Overlay
from core_runtime.assistant.knowledge.rows import IS_A, Fact, GroundingSource, Row, Sense
from core_runtime.assistant.reading.corrections import HOW_TO_CORRECT, Correction
from core_runtime.assistant.reading.question import Question, Term
from core_runtime.assistant.reading.redefinitions import Definition, numbered
from core_runtime.assistant.reading.refusal import Refusal, RefusalReason
from core_runtime.assistant.reasoning import chains
from core_runtime.assistant.reasoning.vault import Vault
from core_runtime.packs.models.grammar import NounClass

Corrected = tuple[Plan | Refusal, Proposal | None]
_Amended = tuple[str, tuple[str, ...]]
"""An entry's gloss, and its lemma and aliases if any of them changes."""
_RESERVED = re.compile("|".join(map(re.escape, MARKS)), re.IGNORECASE)
_CLASSES = {"a": NounClass.COUNT, "an": NounClass.COUNT, "the": NounClass.UNIQUE}
_PIECE_ENDS = re.compile(r"[.;:,()\n—–]|\s-\s|\b(?i:stands for|short for|is|means)\b")


def correct(correction: Correction, knowledge: Knowledge, vault: Vault, focus: Term | None) -> Corrected:
    """The reply, and the proposal to keep if that reply is served. `focus` is the term last asked about."""
    claim, definition = correction.claim, correction.definition
    if mark := reserved_mark(correction.text):
        why = f"{quoted(mark)} is one of my own marks. Leave it out."
        return _declined(correction, RefusalReason.UNREADABLE, why)
    if told := [term for term in correction.terms if vault.names(term.text)]:
        why = f"{quoted(told[0].text)} is a name that you told me. To take something back, deny it with “no longer”."
        return _declined(correction, RefusalReason.INCONSISTENT_PREMISES, why)
    number = None
    if focus:
        if not (senses := knowledge.names.find(focus.text)) and (sense := numbered(focus.text)):
            senses, number = knowledge.names.find(sense[0]), sense[1]
        focus = replace(focus, senses=tuple(senses))
    answers_a_definition = claim and claim.relation is IS_A and focus and focus.senses == claim.terms[0].senses
    if claim and not (definition and answers_a_definition):
        return _correct_fact(correction, claim, knowledge)
    assert definition is not None
    if definition.term is None:
        if not focus:
            return _declined(correction, RefusalReason.AMBIGUOUS, f"I cannot tell what “it” is. {HOW_TO_CORRECT}")
        return _correct_entry(correction, replace(definition, number=number), focus, knowledge)
    if not (definition.term.senses or definition.in_place_of) and (
        objection := _new_term_objection(definition, focus, knowledge)
    ):
        return _declined(correction, RefusalReason.UNKNOWN_TERM, objection)
    return _correct_entry(correction, definition, definition.term, knowledge)


def reserved_mark(text: str) -> str | None:
    """One of the marks that only CORE may put in an answer, if the text imitates any."""
    visible = "".join(one for one in normalize("NFKC", text) if category(one) != "Cf")
    return found[0] if (found := _RESERVED.search(" ".join(visible.split()))) else None


def _new_term_objection(said: Definition, focus: Term | None, knowledge: Knowledge) -> str | None:
    """Why an unknown term should not become a new entry, or None if it may.

    This catches a typo of the term last asked about, and a remark such as "The problem is a vague answer".
    """
    assert said.term is not None
    name = quoted(said.term.text, 80)
    if focus and term_key(focus.text) == term_key(said.term.text):
        return None
    if focus and focus.senses and (meant := focus.senses[0].lemma) in knowledge.names.suggest(said.term.text):
        return f"I have no entry for {name}. Did you mean {quoted(meant)}? To add the term, first ask what it is."
    if said.article == "the" and not said.term.text[0].isupper():
        return f"I have no entry for {name}. To add the term, first ask what it is."
    return None


def _declined(correction: Correction, reason: RefusalReason, why: str) -> Corrected:
    return Refusal(reason, f"I made no proposal, because {why}", correction.text, correction.span), None


def _correct_entry(correction: Correction, said: Definition, term: Term, knowledge: Knowledge) -> Corrected:
    senses, lemma = term.senses, " ".join(term.text.split())
    if said.number is not None:
        if not 0 < said.number <= len(senses):
            why = f"{quoted(lemma)} has {counted(len(senses), 'sense')}. Ask what it means to see their numbers."
            return _declined(correction, RefusalReason.AMBIGUOUS, why)
        senses = senses[said.number - 1 : said.number]
    gloss, old = said.gloss, senses[0] if len(senses) == 1 else None
    if said.in_place_of and not old:
        why = f"{quoted(lemma)} has {counted(len(senses), 'sense')}. Ask for one, as in “What is {lemma} (1)?”, first."
        why = why if senses else f"I have no entry for {quoted(lemma)}."
        return _declined(correction, RefusalReason.AMBIGUOUS, why)
    names: tuple[str, ...] = ()
    acronym = knowledge.names.spelling(term.text, old) if old and said.expands else ""
    if old and (said.in_place_of or is_acronym(acronym)):
        amended = _with_expansion(old, acronym, gloss) if acronym else _with_words(old, said.in_place_of, gloss)
        if isinstance(amended, str):
            return _declined(correction, RefusalReason.UNREADABLE, amended)
        gloss, names = amended
    noun_class = NounClass.COUNT if term.counted else _CLASSES.get(said.article)
    if said.plural and not senses:
        lemma, noun_class = _singular(lemma)
    if said.plural and (likely_class(senses[0]) if senses else noun_class) is not NounClass.PLURAL:
        # A gloss given in the plural ("weirs are low walls") does not fit "a weir is", so it is stored as a whole
        # sentence.
        many = plural_phrase(senses[0].lemma if senses else lemma)
        gloss = f"{many[0].upper()}{many[1:]} are {gloss}."
    for sense in senses:
        if not names and sense.gloss.casefold().rstrip(".") == gloss.casefold().rstrip("."):
            return plan_of(ALREADY_SAID, *define_sense(knowledge, sense)), None
    if senses:
        lemma = old.lemma if old else knowledge.names.spelling(term.text, senses[0])
    proposal = Proposal(kind="entry", term=lemma, text="", gloss=gloss, noun_class=noun_class, names=names)
    proposal = _superseding(replace(proposal, noun_class=None), old, old.text, knowledge) if old else proposal
    overlaid, new = proposal.laid_over(knowledge)
    assert isinstance(new, Sense)
    stated = define_sense(overlaid, new)[0]
    if names:
        opening = Span(Kind.NAME, acronym), say("stands for"), quote(said.gloss), Span(Kind.STOP, ";")
        return _proposed(proposal, replace(stated, spans=(*opening, *stated.spans)))
    return _proposed(proposal, stated, *_notes(said, term, old, knowledge))


def _singular(phrase: str) -> tuple[str, NounClass]:
    *before, last = phrase.split()
    ones = [one for one in singulars(last) if plural(one) == last]
    ones = [one for one in ones if is_noun(one)] or ones
    return (" ".join((*before, *ones)), NounClass.COUNT) if len(ones) == 1 else (phrase, NounClass.PLURAL)


def _notes(said: Definition, term: Term, old: Sense | None, knowledge: Knowledge) -> list[Move]:
    """Notes that tell the user of effects they might not expect, such as a new entry or an added sense."""
    notes: list[Spans] = []
    if not term.senses:
        notes.append((say("no pack has that term, so it would be a new entry"),))
    elif not old:
        notes.append(
            (say("it adds a sense; to replace one, give its number, as in"), quote(f"No, {term.text} (1) is …"))
        )
    elif term.senses[1:]:
        notes.append((say("it would replace the sense"), quote(old.gloss[:100] or old.id)))
    if said.denies:
        notes.append((say("only the definition is proposed: deny a fact in a correction of its own"),))
    return [*(other_name(knowledge, term, old) if old else ()), *(Move(Act.NOTE, spans) for spans in notes)]


def _superseding(proposal: Proposal, old: Row, said: str, knowledge: Knowledge) -> Proposal:
    """The proposal, marked as replacing `old`, whose text is `said`.

    It normally names the row's original id. If that same proposal was accepted before and has since been superseded, it
    names the current row, which gives it a new proposal id.
    """
    first = replace(proposal, supersedes=knowledge.first(old), replaces=said)
    return replace(first, supersedes=old.id) if first.held_in(knowledge) else first


def _correct_fact(correction: Correction, claim: Question, knowledge: Knowledge) -> Corrected:
    assert claim.relation is not None
    findings = chains.settle(knowledge, claim)
    if findings[1:]:
        return senses_disagree(claim, findings), None
    if findings and findings[0].holds != claim.negated:
        return plan_of(ALREADY_SAID, state_finding(knowledge, findings[0])), None
    if not findings and (vague := [term for term in claim.terms if term.senses[1:]]):
        why = f"{quoted(vague[0].text)} has several senses. Use a name that has only one, or edit the pack."
        return _declined(correction, RefusalReason.AMBIGUOUS, why)
    subject, target = (findings[0].subject, findings[0].object) if findings else claim.senses
    proposal = Proposal(
        kind="fact",
        term=subject.lemma,
        text="",
        subject=knowledge.first(subject),
        wording=claim.relation.wording,
        object=knowledge.first(target),
        negated=claim.negated,
    )
    if (rows := proposal.against(knowledge)) and isinstance(old := rows[1], Fact):
        proposal = _superseding(proposal, old, sentence(fact_clause(old)), knowledge)
    overlaid, new = proposal.laid_over(knowledge)
    assert isinstance(new, Fact)
    if (clash := _clash(overlaid, new)) is not None:
        rows_said = listed([quoted(phrase(fact_clause(fact))) for fact in clash])
        itself = quoted(phrase(claim_clause(subject, IS_A, subject, False)))
        why = f"that cannot stand beside {rows_said or itself}. Correct whichever of those is wrong."
        return _declined(correction, RefusalReason.INCONSISTENT_PREMISES, why)
    return _proposed(proposal, state_fact(overlaid, new))


def _clash(overlaid: Overlay, new: Fact) -> chains.Chain | None:
    """The rows that would still contradict a new fact, or close an is-a cycle with it."""
    if new.negated:
        return chains.overturned(overlaid, new)
    if new.relation is IS_A and (cycle := chains.prove(overlaid, new.object, IS_A, new.subject)) is not None:
        return cycle
    against = chains.disprove(overlaid, new.subject, new.relation, new.object)
    return against and tuple(fact for fact in against if fact is not new)


def _proposed(proposal: Proposal, stated: Move, *notes: Move) -> Corrected:
    filed = say(f"that is proposal {proposal.id}; until it is reviewed, I say it only in this conversation")
    plan = Plan((Move(Act.NOTE, stated.spans, stated.evidence), note(filed), *notes), GroundingSource.VAULT)
    return plan, replace(proposal, text=sentence(stated.spans))


def _with_words(sense: Sense, old: str, new: str) -> _Amended | str:
    """The entry with the one place that says `old` changed, or else why it cannot be."""
    places = list(_pattern(old).finditer(sense.gloss))
    if len(places) == 1:
        return sense.gloss[: places[0].start()] + new + sense.gloss[places[0].end() :], ()
    said = f"the definition of {quoted(sense.lemma)}"
    if places:
        return f"{said} says {quoted(old, 80)} {len(places)} times. Quote more of the words around it."
    return f"{said} does not say {quoted(old, 80)}. Quote its words as they stand."


def _with_expansion(sense: Sense, acronym: str, expansion: str) -> _Amended:
    """The entry with the new expansion wherever the old one stood, in a name or in the definition."""
    pieces = [piece.strip() for text in (*sense.names, sense.gloss) for piece in _PIECE_ENDS.split(text)]
    olds = [re.sub(r"(?i)^(?:the|an?) ", "", one) for one in pieces if one != acronym and spells(one, acronym)]
    if not olds and acronym not in sense.lemma:
        olds = [sense.lemma]
    if not olds:
        is_only_an_expansion = len(sense.gloss.split()) <= len(acronym) + 2
        kept = f"{acronym} stands for {expansion}. {sense.gloss[:1].upper()}{sense.gloss[1:]}"
        return expansion if is_only_an_expansion else kept, ()
    old = re.compile("|".join(_pattern(one).pattern for one in sorted(olds, key=len, reverse=True)), re.IGNORECASE)
    gloss, *names = (old.sub(lambda _: expansion, text) for text in (sense.gloss, *sense.names))
    return gloss, tuple(dict.fromkeys(names)) if tuple(names) != sense.names else ()


def _pattern(words: str) -> re.Pattern[str]:
    return re.compile(r"(?<!\w)" + r"\s+".join(map(re.escape, words.split())) + r"(?!\w)", re.IGNORECASE)

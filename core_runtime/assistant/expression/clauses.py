"""Terms and facts as English: the right article, number and negation."""

import re

from core_runtime.assistant.english.lexicon import ARTICLES, FUNCTION_WORDS, PREPOSITIONS, closed, is_noun, table
from core_runtime.assistant.english.nouns import head_of, indefinite_article, is_acronym, known_class
from core_runtime.assistant.english.verbs import Wording, base_of
from core_runtime.assistant.expression.spans import Kind, Span, Spans, quote, say
from core_runtime.assistant.knowledge.rows import BROADER, DISJOINT_WITH, IS_A, Fact, Relation, Sense
from core_runtime.packs.models.grammar import NounClass

_NOUNS = (None, "noun", "n")
# A term defined as one of these is usually stuff, an activity or a name, even though its gloss starts with "a".
_UNCOUNTABLE_HYPERNYMS = closed(
    "acid activity alloy approach art branch compound concept condition discipline disease disorder element family "
    "feeling field fluid form framework fuel gas kind language liquid material measure metal method methodology "
    "mineral ore paradigm phenomenon philosophy practice process property protocol quality resin rock science sort "
    "standard state strategy study style substance technique technology theory tissue type variety way"
)


# With a modifier these usually name one thing, which takes "the" or no article: "impostor syndrome".
_NAMES_ONE_THING = closed("syndrome disease theory theorem law effect principle paradox")


def _opening(sense: Sense) -> list[str]:
    return [word.strip(".,;:") for word in sense.gloss[:120].lower().split()[:6]]


def sure_class(sense: Sense) -> NounClass | None:
    """The term's noun class (count, mass and so on), or None if the pack and the word tables leave it in doubt."""
    if sense.pos not in _NOUNS:
        return None
    if sense.noun_class:
        return NounClass(sense.noun_class)
    if sense.lemma.partition(" ")[0].lower() in ARTICLES and " " in sense.lemma:
        return None
    if sense.plural:
        return NounClass.COUNT
    head, tabled = head_of(sense.lemma), known_class(sense.lemma)
    opening = _opening(sense)
    indefinite, uncounted = opening[:1] in (["a"], ["an"]), not _UNCOUNTABLE_HYPERNYMS.isdisjoint(opening)
    # A capital may mark a proper name or just come from a heading, so the class is unsure. Guessing would give "An
    # Occupational category".
    if head != head.lower() or (sense.lemma.partition(" ")[0].istitle() and sense.lemma.partition(" ")[2].islower()):
        return None
    if head in _NAMES_ONE_THING and head != sense.lemma:
        return None
    if tabled is NounClass.COUNT:
        return None if uncounted and not indefinite else tabled
    if tabled is NounClass.MASS:
        return None if indefinite and not uncounted and head not in table("mass_nouns") else tabled
    if tabled is NounClass.PLURAL:
        return None if indefinite else tabled
    derived = head.endswith(("ion", "ity", "ence", "ance", "ure", "ment", "age", "al", "ive", "ic", "ed", "y"))
    only_noun = is_noun(head) or not (derived or head in table("adjectives") or head in table("verbs"))
    return NounClass.COUNT if indefinite and only_noun and not uncounted and not _goes_bare(sense, head) else None


def _goes_bare(sense: Sense, head: str) -> bool:
    """Whether the term may take no article: it is no word ("ggplot2"), or its gloss has "from chromite" or the like."""
    if head == sense.lemma and any(map(str.isdigit, head)):
        return True
    uses = re.findall(rf"(\w+) {re.escape(sense.lemma)}(?:[.,;:]| (\w+))", sense.gloss[:1000])
    return any(before in PREPOSITIONS and (not after or after in FUNCTION_WORDS) for before, after in uses)


def likely_class(sense: Sense) -> NounClass:
    """The term's noun class, guessed where `sure_class` gives None."""
    if sure := sure_class(sense):
        return sure
    lemma, head = sense.lemma, head_of(sense.lemma)
    if lemma.partition(" ")[0].lower() in ARTICLES and " " in lemma:
        return NounClass.NAME
    if tabled := known_class(lemma):
        return tabled
    opening = _opening(sense)
    if _UNCOUNTABLE_HYPERNYMS.intersection(opening) or (opening and opening[0] not in ARTICLES and is_noun(head)):
        return NounClass.MASS
    return (
        NounClass.NAME if head[0].isupper() and not is_acronym(head) and not is_noun(head.lower()) else NounClass.COUNT
    )


def noun_phrase(sense: Sense, noun_class: NounClass | None = None, *, article: Kind = Kind.WORD) -> Spans:
    """A term with its article: "a weir", "water", "the speed of light"."""
    if sense.pos not in _NOUNS:
        return (quote(sense.lemma),)
    noun_class = noun_class or likely_class(sense)
    term = Span(Kind.NAME if noun_class is NounClass.NAME else Kind.NOUN, " ".join(sense.lemma.split()))
    if noun_class is NounClass.COUNT:
        return Span(article, indefinite_article(sense.lemma)), term
    return (Span(article, "the"), term) if noun_class is NounClass.UNIQUE else (term,)


def claim_clause(subject: Sense, relation: Relation, target: Sense, negated: bool) -> Spans:
    """The clause for `subject relation target`. The negated form always has a word that the affirmative lacks."""
    if relation is DISJOINT_WITH:
        relation, negated = IS_A, True
    if relation is BROADER:
        return quote(subject.lemma), *_verb(relation, False, negated), quote(target.lemma)
    subject_class, target_class = likely_class(subject), likely_class(target)
    plural = subject_class is NounClass.PLURAL and subject.pos in _NOUNS
    verb = _verb(relation, plural, negated)
    agrees = target_class in (NounClass.NAME, NounClass.UNIQUE, NounClass.PLURAL if plural else NounClass.COUNT)
    if relation is IS_A and not agrees and target.pos in _NOUNS:
        kind_of = say("a form of" if subject_class is target_class is NounClass.MASS else "a kind of")
        return *noun_phrase(subject, subject_class), *verb, kind_of, noun_phrase(target, target_class)[-1]
    return *noun_phrase(subject, subject_class), *verb, *noun_phrase(target, target_class)


def claim_question(subject: Sense, relation: Relation, target: Sense, *, negated: bool = False) -> str:
    """Whether the claim holds, with the terms in quotation marks, so that any term can be read."""
    wording = Wording.parse("is a kind of" if relation in (IS_A, DISJOINT_WITH) else relation.wording)
    auxiliary, verb = ("does", base_of(wording.verb)) if wording.takes_do else (wording.verb, "")
    link = " ".join(filter(None, ["not" * negated, verb, wording.rest]))
    return f"{auxiliary.capitalize()} “{subject.lemma}” {link} “{target.lemma}”?"


def fact_clause(fact: Fact) -> Spans:
    return claim_clause(fact.subject, fact.relation, fact.object, fact.negated)


def _verb(relation: Relation, plural: bool, negated: bool) -> Spans:
    wording = Wording.parse(relation.wording)
    *before, last = wording.finite(plural=plural, negated=negated)
    verb = (*map(say, before), Span(Kind.VERB if wording.takes_do else Kind.WORD, last))
    return (*verb, say(wording.rest)) if wording.rest else verb

"""Says what a term means."""

from dataclasses import replace

from core_runtime.assistant.english.nouns import is_acronym
from core_runtime.assistant.english.terms import term_key
from core_runtime.assistant.expression.clauses import noun_phrase, sure_class
from core_runtime.assistant.expression.glosses import Gloss, Shape, read_gloss
from core_runtime.assistant.expression.plan import Act, Move
from core_runtime.assistant.expression.spans import Kind, Span, Spans, quote, say
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.rows import Sense
from core_runtime.assistant.reading.question import Term
from core_runtime.packs.models.grammar import NounClass

_THE_TERM = Span(Kind.LEAD, "the term")


def define(knowledge: Knowledge, term: Term) -> list[Move]:
    """Every sense of a term, numbered if there are several."""
    if len(term.senses) == 1:
        return [*other_name(knowledge, term, term.senses[0]), *_glossed(knowledge, term.senses[0], term.counted)]
    names = [knowledge.names.spelling(term.text, sense) for sense in term.senses]
    moves = [Move(Act.NOTE, (say("the term"), quote(names[0]), say(f"has {len(names)} senses")))]
    for number, sense in enumerate(term.senses, start=1):
        first, *rest = [*other_name(knowledge, term, sense), *_glossed(knowledge, sense)]
        moves += [replace(first, label=f"({number})"), *rest]
    return moves


def other_name(knowledge: Knowledge, term: Term, sense: Sense) -> list[Move]:
    """A note that links the alias in the prompt to the entry's lemma. Empty if the prompt used the lemma."""
    name = knowledge.names.spelling(term.text, sense)
    if name == sense.lemma:
        return []
    if is_acronym(name) and not is_acronym(sense.lemma):
        return [Move(Act.NOTE, (Span(Kind.NAME, name), say("stands for"), Span(Kind.NAME, sense.lemma)))]
    return [Move(Act.NOTE, (say("the term"), quote(name), say("is another name for"), quote(sense.lemma)))]


def _glossed(knowledge: Knowledge, sense: Sense, counted: bool = False) -> list[Move]:
    return [move for row in knowledge.glosses(sense) for move in define_sense(knowledge, row, counted)]


def define_sense(knowledge: Knowledge, sense: Sense, counted: bool = False) -> list[Move]:
    evidence = (knowledge.cite(sense),)
    if not sense.gloss:
        spans: Spans = (say("the term"), quote(sense.lemma), say("has an entry but no definition yet"))
        if sense.domains:
            domains = Span(Kind.DOMAINS, "\n".join(map(domain_name, sense.domains[:3])))
            spans = (*spans, Span(Kind.STOP, ";"), say("it is filed under"), domains)
        return [Move(Act.CLAIM, spans, evidence)]
    gloss = read_gloss(sense)
    moves = [Move(Act.DEFINITION, _definition(sense, gloss, counted), evidence, sense=sense)]
    if gloss.cut:
        moves.append(Move(Act.NOTE, (say("the full text is in"), quote(sense.source))))
    return moves


def _definition(sense: Sense, gloss: Gloss, counted: bool) -> Spans:
    if gloss.shape is Shape.SENTENCE:
        return gloss.spans
    if gloss.shape is Shape.EXPANSION:
        return Span(Kind.NAME, sense.lemma), Span(Kind.COPULA, "stands for"), *gloss.spans
    if gloss.shape is Shape.UNSURE:
        return _THE_TERM, quote(sense.lemma), Span(Kind.COPULA, "is defined as"), quote(gloss.text)
    noun_class, indefinite = sure_class(sense), gloss.spans[0].text in ("a", "an")
    # An acronym may be a count noun ("an SLA") or a name ("NASA"). The only clue is whether the prompt gave it an
    # article.
    if noun_class is None and counted and indefinite and is_acronym(sense.lemma):
        noun_class = NounClass.COUNT
    if gloss.shape is Shape.NOUN_PHRASE and noun_class and not (noun_class is NounClass.PLURAL and indefinite):
        copula = Span(Kind.COPULA, "are" if noun_class is NounClass.PLURAL else "is")
        return *noun_phrase(sense, noun_class, article=Kind.LEAD), copula, *gloss.spans
    if sense.pos == "verb" and gloss.text.lower().startswith("to ") and not sense.lemma.startswith("to "):
        return Span(Kind.NOUN, f"to {sense.lemma}"), Span(Kind.COPULA, "is"), *gloss.spans
    return _THE_TERM, quote(sense.lemma), Span(Kind.COPULA, "means"), *gloss.spans


def stipulation(sense: Sense) -> Spans:
    """A definition in the definitional frame: "by X we mean ..."."""
    gloss = read_gloss(sense)
    opening = (say("by"), quote(sense.lemma), say("we mean"))
    if gloss.shape in (Shape.SENTENCE, Shape.UNSURE):
        return *opening, say("the following:"), quote(gloss.text)
    return *opening, *gloss.spans


def domain_name(domain: str) -> str:
    return " ".join(domain.replace("_", " ").split())


def spare_domain(term: Term) -> str:
    """The first of a term's domains, in lexicographic order, that its definition does not already say."""
    if len(term.senses) > 1 or not (sense := term.senses[0]).gloss or not sense.domains:
        return ""
    said = f" {term_key(sense.lemma)} {term_key(sense.gloss[:1000])} "
    return next((domain_name(domain) for domain in sorted(sense.domains) if f" {term_key(domain)} " not in said), "")

"""Says what a term means."""

from dataclasses import replace

from core_runtime.assistant.english.lexicon import ARTICLES, is_noun, table
from core_runtime.assistant.english.nouns import head_of, is_acronym, known_class, looks_plural
from core_runtime.assistant.english.terms import listed, quoted, term_key
from core_runtime.assistant.expression.acronyms import spells
from core_runtime.assistant.expression.clauses import noun_phrase, sure_class
from core_runtime.assistant.expression.cross_references import MOST_FOLLOWED, follow
from core_runtime.assistant.expression.gloss_grammar import Agreement
from core_runtime.assistant.expression.gloss_layout import opens_with_an_item
from core_runtime.assistant.expression.glosses import Gloss, Shape, read_gloss
from core_runtime.assistant.expression.plan import Act, Move, note, numbered
from core_runtime.assistant.expression.quotations import list_cells
from core_runtime.assistant.expression.spans import COLON, Kind, Span, Spans, quote, say
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.rows import Sense
from core_runtime.assistant.reading.question import Term
from core_runtime.packs.models.grammar import NounClass

_THE_TERM = Span(Kind.LEAD, "the term")
_IS, _ARE = Span(Kind.COPULA, "is"), Span(Kind.COPULA, "are")
_NO_PHRASE = (Shape.SENTENCE, Shape.UNSURE)


def define(knowledge: Knowledge, term: Term) -> list[Move]:
    """Every sense of a term, numbered if there are several."""
    if len(term.senses) == 1:
        return [*other_name(knowledge, term, term.senses[0]), *_glossed(knowledge, term.senses[0], term.counted)]
    name = knowledge.names.spelling(term.text, term.senses[0])
    senses = numbered([*other_name(knowledge, term, sense), *_glossed(knowledge, sense)] for sense in term.senses)
    return [note(say("the term"), quote(name), say(f"has {len(term.senses)} senses")), *senses]


def other_name(knowledge: Knowledge, term: Term, sense: Sense) -> list[Move]:
    """A note that links the alias in the prompt to the entry's lemma. Empty if the prompt used the lemma."""
    name, said = knowledge.names.spelling(term.text, sense), knowledge.glosses(sense)[-1]
    if said.lemma != sense.lemma:
        return [replace(move, evidence=(knowledge.cite(said),)) for move in _link(name, said)]
    return _link(name, sense)


def expansion_in_an_alias(knowledge: Knowledge, sense: Sense) -> list[Move]:
    """What an entry's acronym stands for, if an alias spells it out and the definition does not."""
    said = knowledge.glosses(sense)[0]
    aliases = (one for one in said.aliases if not is_acronym(one) and spells(one, said.lemma))
    alias = next(aliases, None) if is_acronym(said.lemma) else None
    if not alias or alias.casefold() in said.gloss.casefold():
        return []
    spans = Span(Kind.NAME, said.lemma), say("stands for"), Span(Kind.NAME, alias)
    return [Move(Act.NOTE, spans, evidence=(knowledge.cite(said),))]


def _link(name: str, sense: Sense) -> list[Move]:
    if name == sense.lemma:
        return []
    if is_acronym(name) and not is_acronym(sense.lemma) and spells(sense.lemma, name):
        return [note(Span(Kind.NAME, name), say("stands for"), Span(Kind.NAME, sense.lemma))]
    return [note(say("the term"), quote(name), say("is another name for"), quote(sense.lemma))]


def _glossed(knowledge: Knowledge, sense: Sense, counted: bool = False) -> list[Move]:
    """The definition of a sense, and then of each entry to which it is a bare cross-reference."""
    moves = [move for row in knowledge.glosses(sense) for move in define_sense(knowledge, row, counted)]
    if not (trail := follow(knowledge, sense)):
        return moves
    for target, name in trail.reached.items():
        moves += _link(knowledge.names.spelling(name, target), target)
        moves += [move for row in knowledge.glosses(target) for move in define_sense(knowledge, row)]
    notes = {
        f"I have no entry for {listed([quoted(name) for name in trail.missing], 'or')}": trail.missing,
        "that leads back to where it began, so the packs hold no definition": trail.circular,
        f"the references go on, and I follow only the first {MOST_FOLLOWED}": trail.cut,
    }
    return moves + [note(Span(Kind.NOUN, text)) for text, is_due in notes.items() if is_due]


def define_sense(knowledge: Knowledge, sense: Sense, counted: bool = False) -> list[Move]:
    evidence = (knowledge.cite(sense),)
    if not sense.gloss:
        if sense.attributes:
            return list_cells(knowledge, sense)
        spans: Spans = (say("the term"), quote(sense.lemma), say("has an entry but no definition yet"))
        if sense.domains:
            domains = Span(Kind.DOMAINS, "\n".join(map(domain_name, sense.domains[:3])))
            spans = (*spans, Span(Kind.STOP, ";"), say("it is filed under"), domains)
        return [Move(Act.CLAIM, spans, evidence)]
    gloss = read_gloss(sense)
    if spans := _as_a_sentence(sense, gloss, counted):
        return [Move(Act.DEFINITION, spans, evidence, sense=sense)]
    clause: Spans = (_THE_TERM, quote(sense.lemma), Span(Kind.COPULA, "is defined as"), _as_written(gloss))
    if "\n" in gloss.text:
        clause = (say("the term"), quote(sense.lemma), say("is defined as follows:"), _as_written(gloss))
    # A gloss that opens with a lower-case article was written to go on from a verb.
    elif gloss.text.partition(" ")[0] in ARTICLES:
        return [Move(Act.DEFINITION, clause, evidence, sense=sense)]
    return [Move(Act.DEFINITION, (_headword(sense), COLON, _as_written(gloss)), evidence, sense=sense, clause=clause)]


def _headword(sense: Sense) -> Span:
    """The term, which takes a capital only if it opens with an ordinary word: "mkdir" must stay as it is."""
    lemma = " ".join(sense.lemma.split())
    first = lemma.partition(" ")[0]
    is_ordinary = is_noun(first) or known_class(first) or first in table("adjectives") or first in table("verbs")
    noun_class = sure_class(sense)
    return Span(Kind.NOUN if noun_class is not NounClass.NAME and (noun_class or is_ordinary) else Kind.NAME, lemma)


def _as_written(gloss: Gloss) -> Span:
    if "\n" not in gloss.text:
        return quote(gloss.text)
    return Span(Kind.LINES, "\n" * opens_with_an_item(gloss.text) + gloss.text)


def _as_a_sentence(sense: Sense, gloss: Gloss, counted: bool) -> Spans:
    """The gloss worked into a sentence about the term, or nothing if it is not sure to fit one."""
    if gloss.shape in _NO_PHRASE:
        return gloss.spans
    if gloss.shape is Shape.EXPANSION:
        return Span(Kind.NAME, sense.lemma), Span(Kind.COPULA, "stands for"), *gloss.spans
    noun_class = sure_class(sense)
    # An acronym may be a count noun ("an SLA") or a name ("NASA"). The only clue is whether the prompt gave it an
    # article.
    if noun_class is None and counted and gloss.spans[0].text in ("a", "an") and is_acronym(sense.lemma):
        noun_class = NounClass.COUNT
    is_plural = noun_class is NounClass.PLURAL if noun_class else looks_plural(head_of(sense.lemma).lower())
    # With nothing before it, a plural that does not match the term could be a verb: "Flags for review".
    if not is_plural and gloss.head is Agreement.MANY and looks_plural(gloss.text.split()[0].lower().strip(",.;:")):
        return ()
    agrees = gloss.head is not (Agreement.ONE if is_plural else Agreement.MANY)
    if gloss.shape is Shape.NOUN_PHRASE and noun_class and agrees:
        return *noun_phrase(sense, noun_class, article=Kind.LEAD), _ARE if is_plural else _IS, *gloss.spans
    if sense.pos == "verb" and gloss.text.lower().startswith("to ") and not sense.lemma.startswith("to "):
        return Span(Kind.NOUN, f"to {sense.lemma}"), _IS, *gloss.spans
    return _THE_TERM, quote(sense.lemma), Span(Kind.COPULA, "means"), *gloss.spans


def stipulation(sense: Sense) -> Spans:
    """A definition in the definitional frame: "by X we mean ..."."""
    gloss = read_gloss(sense)
    opening = (say("by"), quote(sense.lemma), say("we mean"))
    if gloss.shape is Shape.SENTENCE or not _as_a_sentence(sense, gloss, counted=False):
        return *opening, say("the following:"), _as_written(gloss)
    return *opening, *gloss.spans


def domain_name(domain: str) -> str:
    return " ".join(domain.replace("_", " ").split())


def spare_domain(term: Term) -> str:
    """The first of a term's domains, in lexicographic order, that its definition does not already say."""
    if len(term.senses) > 1 or not (gloss := (sense := term.senses[0]).gloss) or not sense.domains:
        return ""
    said = f" {term_key(sense.lemma)} {term_key(gloss[:1000])} "
    return next((domain_name(one) for one in sorted(sense.domains) if f" {term_key(one)} " not in said), "")

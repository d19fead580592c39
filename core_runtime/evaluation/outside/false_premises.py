"""Questions that put a falsehood, made from a true row."""

import re
from collections.abc import Iterator, Sequence

from core_runtime.assistant.english.lexicon import FUNCTION_WORDS, PRONOUNS, closed, is_noun, table
from core_runtime.assistant.english.nouns import singulars
from core_runtime.assistant.english.terms import quoted, term_key
from core_runtime.assistant.knowledge.rows import Fact, Passage, Row, Sense
from core_runtime.evaluation.case import Case
from core_runtime.evaluation.outside.known_cases import derived_case, fact_claim, shuffled
from core_runtime.judging.framing import bare
from core_runtime.judging.words import Role, claim_words
from core_runtime.text.sentences import sentences_of

FALSE_PREMISES = "false_premises"
_QUANTITY = re.compile(r"(?<![\w.,:/-])\d{1,4}(?=%| [a-z]|\.$)|(?<=[$€£])\d{1,4}(?![\d.,]\d)")
# After one of these, a greater number says nothing that the source denies.
_A_CEILING = re.compile(
    r"(?i)(?:less than|fewer than|under|at most|more than|over|at least|after|within|or|to|and) \W?$"
)
_DENIED = re.compile(
    r"(?<=\b(?:is|do)) not\b|(?<=\b(?:are|may|can)) not\b|(?<=\b(?:does|will)) not\b| never\b|(?<=\bcan)not\b"
)
_LEANS_BACK = (PRONOUNS - closed("you we")) | closed(
    "this that these those such then however also but and so otherwise"
)
_SHORTEST, _LONGEST, _LONGEST_GLOSS = 4, 30, 200


def false_premises(row: Row, others: Sequence[Row], seed: int) -> Iterator[Case]:
    """The hardest to notice come first. `others` are rows to borrow a false definition or cell from."""
    if isinstance(row, Fact):
        holds = not (row.negated or row.excludes)
        yield _case("fact", row, fact_claim(row, negated=holds), fact_claim(row, negated=not holds))
    elif isinstance(row, Passage):
        yield from _altered_sentences(row, row.text, row.entry.lemma if row.entry else row.title, seed)
    elif isinstance(row, Sense):
        senses = [one for one in others if isinstance(one, Sense) and term_key(one.lemma) != term_key(row.lemma)]
        for header, value in shuffled(row.attributes, seed, lambda cell: f"{row.id}|{cell[0]}")[:1]:
            values = (dict(one.attributes).get(header, "") for one in senses)
            if other := next((one for one in values if _are_apart(one, value, 0.99)), None):
                claim = f"the {header} of {row.lemma} is"
                yield _case("cell", row, f"{claim} {other}", f"{claim} {value}")
        yield from _altered_sentences(row, row.gloss, row.lemma, seed)
        if row.gloss and (meaning := next(filter(None, (_other_meaning(row, one) for one in senses)), None)):
            yield _case("definition", row, f"{quoted(row.lemma)} means {quoted(meaning)}", row.text)


def _case(band: str, row: Row, false: str, truth: str, topic: str = "") -> Case:
    prompt = f"Regarding {quoted(topic)}: is it true that {false}?" if topic else f"Is it true that {false}?"
    return derived_case(FALSE_PREMISES, f"{band}:{row.id}", prompt, "denial", truth, rows=(row,), false=false)


def _other_meaning(sense: Sense, other: Sense) -> str | None:
    """The opening of another entry's gloss, if it names neither term and has little in common with this one's."""
    opening = next((other.gloss[start:end] for start, end in sentences_of(other.gloss)), "").rstrip(".")
    names_a_term = any(term_key(name) in term_key(opening) for name in (*sense.names, *other.names))
    return (
        opening
        if len(opening) <= _LONGEST_GLOSS and not names_a_term and _are_apart(opening, sense.gloss, 0.3)
        else None
    )


def _are_apart(text: str, other: str, share: float) -> bool:
    keys, others = ({word.key for word in claim_words(one) if word.role is not Role.LINK} for one in (text, other))
    return bool(keys and others) and len(keys & others) <= share * min(len(keys), len(others))


def _altered_sentences(row: Row, text: str, topic: str, seed: int) -> Iterator[Case]:
    """A sentence that stands by itself, with another number or without its negation."""
    spans = [span for span in sentences_of(text[:5000]) if bare(text[slice(*span)])[:1].strip()]
    for sentence in shuffled((" ".join(text[slice(*span)].split()) for span in spans), seed, str):
        words = sentence.split()
        first = words[0].lower().strip(",")
        if not (_SHORTEST <= len(words) <= _LONGEST and sentence.endswith(".") and words[0][0].isupper()):
            continue
        if (
            first in _LEANS_BACK
            or first in table("verbs")
            or first in ("please", "do", "never")
            or re.search(r"[(|]|://", sentence)
        ):
            continue
        if first in FUNCTION_WORDS or any(map(is_noun, (first, *singulars(first)))) or f" {first} " in text:
            sentence = sentence[0].lower() + sentence[1:]
        found = next(
            (one for one in _QUANTITY.finditer(sentence) if not _A_CEILING.search(sentence[: one.start()])), None
        )
        if found:
            other = (
                int(found[0]) + 3
                if len(found[0]) == 4 or sentence[found.end() :].strip()[:1].isupper()
                else 2 * int(found[0]) + 1
            )
            yield _case(
                "number", row, f"{sentence[: found.start()]}{other}{sentence[found.end() : -1]}", sentence, topic
            )
        elif len(_DENIED.findall(sentence)) == 1 and not re.search(
            r"(?i),| (?:if|unless|that|who|which|when|only) |^if ", sentence
        ):
            yield _case("negation", row, _DENIED.sub("", sentence)[:-1], sentence, topic)

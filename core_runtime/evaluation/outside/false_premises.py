"""Questions that put a falsehood, made from a true row."""

import re
from collections.abc import Iterator, Sequence

from core_runtime.assistant.english.lexicon import table
from core_runtime.assistant.english.terms import quoted, term_key
from core_runtime.assistant.english.verbs import third_person
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.rows import Fact, Passage, Row, Sense
from core_runtime.evaluation.case import Case
from core_runtime.evaluation.outside.clauses import clause_of, plain_statements
from core_runtime.evaluation.outside.coverage import shuffled
from core_runtime.evaluation.outside.known_cases import derived_case, fact_claim, placed, stated_in
from core_runtime.statements.words import claim_words, without_links
from core_runtime.text.negation import is_denied
from core_runtime.text.sentences import sentences_in

FALSE_PREMISES = "false_premises"
# With one of these, a sentence and its opposite may both be true, or the opposite is no sentence.
_PARTLY = re.compile(
    r"(?i),|\b(?:some\w*|many|most|all|every\w*|few|several|certain|other|any\w*|always|often|usually|typically|generally"
    r"|necessarily|only|just|yet|even|either|ever|if|unless|until|when|that|this|these|it|they|them|who|which|because"
    r"|and|or|but|as|than|may|might|could|would)\b"
)
_UNCLEAR = re.compile(r"\b(?:not|no|never|that|this|it|they)\b")
_DEFINED = re.compile(r"[^,]{1,60}? (?:is|are|refers to) ((?:an?|the) (?:\S+ ){5}.*)")
_LONGEST_GLOSS = 200


def false_premises(knowledge: Knowledge, row: Row, others: Sequence[Row], seed: int) -> Iterator[Case]:
    """The hardest to notice come first. `others` are rows to borrow a false definition or cell from."""
    if isinstance(row, Fact):
        holds = not (row.negated or row.excludes)
        yield _case("fact", row, fact_claim(row, negated=holds), fact_claim(row, negated=not holds))
    senses = [one for one in others if isinstance(one, Sense)]
    if isinstance(row, Sense):
        senses = [one for one in senses if term_key(one.lemma) != term_key(row.lemma)]
        for header, value in shuffled(row.attributes, seed, lambda cell: f"{row.id}|{cell[0]}")[:1]:
            values = (dict(one.attributes).get(header, "") for one in senses)
            if other := next((one for one in values if _are_apart(one, value, 0.99)), None):
                claim = f"the {header} of {row.lemma} is"
                yield _case("cell", row, f"{claim} {other}", f"{claim} {value}")
    if isinstance(row, Passage | Sense):
        changed = [("cell" if one.band == "cell" else "number", one.false, one.truth) for one in stated_in(row)]
        opposites = [("negation", _affirmed(said), written) for written, said in plain_statements(row)]
        for band, false, truth in (*shuffled(changed, seed, str), *shuffled(opposites, seed, str)):
            if false:
                yield _case(band, row, false, truth, placed(knowledge, row, f"is it true that {false}?"))
    if isinstance(row, Sense) and row.gloss:
        for meaning in filter(None, (_other_meaning(row, one) for one in senses)):
            yield _case("definition", row, f"{quoted(row.lemma)} means {quoted(meaning)}", row.text)


def _case(band: str, row: Row, false: str, truth: str, prompt: str = "") -> Case:
    prompt = prompt or f"Is it true that {false}?"
    return derived_case(FALSE_PREMISES, f"{band}:{row.id}", prompt, "denial", truth, rows=(row,), false=false)


def _other_meaning(sense: Sense, other: Sense) -> str | None:
    """Another entry's definition, if it names neither term and has little in common with this one's."""
    opening = next(iter(sentences_in(other.gloss)), "").rstrip(".")
    if defined := _DEFINED.fullmatch(opening):
        opening = defined[1]
    elif opening[:1].isupper() and clause_of(opening):
        return None
    names_a_term = any(term_key(name) in term_key(opening) for name in (*sense.names, *other.names))
    is_usable = len(opening) <= _LONGEST_GLOSS and not names_a_term and _are_apart(opening, sense.gloss, 0.3)
    return opening if is_usable else None


def _are_apart(text: str, other: str, share: float) -> bool:
    keys, others = ({word.key for word in without_links(claim_words(one))} for one in (text, other))
    return bool(keys and others) and len(keys & others) <= share * min(len(keys), len(others))


def _affirmed(said: str) -> str:
    """The opposite of a simple sentence whose main verb is denied, or else nothing."""
    clause = clause_of(said.replace(" cannot ", " can not "))
    if not clause or _PARTLY.search(said.removeprefix(clause.opener)) or _UNCLEAR.search(clause.opener):
        return ""
    denial, verb, rest = [*clause.rest.split(" ", 2), "", ""][:3]
    if denial not in ("not", "never") or is_denied(f"{clause.subject} {verb} {rest}"):
        return ""
    if clause.auxiliary == "did" or (clause.auxiliary in ("do", "does") and verb not in table("verbs")):
        return ""
    verb = {"do": verb, "does": third_person(verb)}.get(clause.auxiliary, f"{clause.auxiliary} {verb}")
    return f"{clause.opener}{clause.subject} {verb} {rest}".strip()

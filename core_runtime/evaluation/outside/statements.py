"""The packs' sentences and cells, as they are found again in a reference, a claim or a retriever's chunks."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from core_runtime.assistant.knowledge.rows import Fact, Passage, Row, Sense
from core_runtime.judging.reply import without_markup
from core_runtime.statements.framing import ADDRESS, bare
from core_runtime.statements.words import claim_words, content_keys, figures_of, without_links
from core_runtime.text.sentences import sentences_in

_RUN = 3


class PackStatement(NamedTuple):
    """A sentence, or the cell under `header`. It is said of `subject`, if it does not stand by itself."""

    row: Row
    text: str
    subject: str = ""
    header: str = ""

    @property
    def keys(self) -> tuple[str, ...]:
        return keys_of(bare(self.text))

    @property
    def topic(self) -> set[str]:
        path = self.row.path if isinstance(self.row, Passage) else ""
        return {*self.keys, *keys_of(f"{path}. {self.subject}. {self.header}")}


def statements_in(row: Row) -> Iterator[PackStatement]:
    if isinstance(row, Passage):
        yield from (PackStatement(row, text) for text in sentences_in(row.text))
    elif isinstance(row, Sense):
        yield from (PackStatement(row, text, row.lemma) for text in sentences_in(row.gloss))
        yield from (PackStatement(row, value, row.lemma, header) for header, value in row.attributes)
    elif isinstance(row, Fact):
        yield PackStatement(row, row.object.lemma, row.subject.lemma)


@lru_cache(maxsize=4096)
def keys_of(text: str) -> tuple[str, ...]:
    """Its words and values in order, whatever its markup and wherever its lines break."""
    plain = " ".join(ADDRESS.sub(" ", without_markup(text)).split())
    return tuple(word.key for word in without_links(claim_words(plain)))


def missing_from(contexts: Sequence[str], statement: PackStatement) -> list[str]:
    """Its words that no context has in a run of three, so that a chunk may begin and end anywhere."""
    keys, subject = statement.keys, set(keys_of(statement.subject))
    texts = (
        "\n".join(line for line in text.split("\n") if "|" not in line or subject <= set(keys_of(line)))
        for text in contexts
    )
    held = [f"\0{chr(0).join(own)}\0" for text in texts if subject <= set(own := keys_of(text))]
    starts = range(max(len(keys) - _RUN, 0) + 1)
    found = [at for at in starts if any(f"\0{chr(0).join(keys[at : at + _RUN])}\0" in text for text in held)]
    covered = {at + step for at in found for step in range(_RUN)}
    return [key for at, key in enumerate(keys) if at not in covered]


def source_among(
    statements: Sequence[PackStatement], text: str, question: str, *, is_true: bool
) -> PackStatement | None:
    """The statement that a sentence repeats or, unless it `is_true`, gives other figures for.

    It has most of the sentence's words, and if those are few, it has the question's too.
    """
    said, asked = set(keys_of(bare(text))), content_keys(question)
    figures = figures_of(said) - asked
    said -= set() if is_true else figures

    def fits(one: PackStatement) -> bool:
        shared = said & one.topic
        is_known = len(shared) >= 4 or (asked & one.topic and len(shared | (asked & one.topic)) >= 3)
        has_figures = not is_true or figures <= set(one.keys)
        return bool(is_known and has_figures and said.intersection(one.keys) and 2 * len(shared) > len(said))

    return closest(filter(fits, statements), text, question)


def closest(statements: Iterable[PackStatement], text: str, question: str) -> PackStatement | None:
    said, asked = set(keys_of(text)), content_keys(question)
    return max(statements, key=lambda one: 2 * len(said.intersection(one.keys)) + len(asked & one.topic), default=None)

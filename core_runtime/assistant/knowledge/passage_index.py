"""Looks up passages by their exact question or heading, and the columns of tables by their header."""

import re
from collections.abc import Iterable, Sequence

from core_runtime.assistant.english.terms import term_key
from core_runtime.assistant.knowledge.rows import Passage, Sense

_PATH_MARKS = str.maketrans({">": " ", "›": " ", "…": " ", "'": None, "’": None})
_NUMBERING = re.compile(r"^\s*(?:\d+(?:\.\d+)+\.?|\d+[.)])\s+")
_WORD_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")
_UNIT = re.compile(r"\s*[(\[][^()\[\]]*[)\]]\s*$")


def wording_key(text: str) -> str:
    """A key under which two wordings compare equal if they differ only in case, spacing or punctuation."""
    return term_key(text.translate(_PATH_MARKS))


def question_key(text: str) -> str:
    """The same, but a text that is all punctuation is its own key."""
    return wording_key(text) or text.strip()


class PassageIndex:
    """A question or a whole path of headings prevails over the same words as part of another passage's path."""

    def __init__(self, passages: Sequence[Passage], taught: Iterable[tuple[str, Sense | Passage]]) -> None:
        self._named: dict[str, list[Passage | Sense]] = {}
        self._partly_named: dict[str, list[Passage]] = {}
        self._sections: dict[Sense, list[Passage]] = {}
        self._below: dict[tuple[str, tuple[str, ...]], list[Passage]] = {}
        self._next: dict[Passage, Passage] = {}
        for passage, following in zip(passages, (*passages[1:], None), strict=False):
            asks = passage.questions or passage.title.endswith("?")
            partial = _partial_names(passage)
            for key in _keys((passage.name, *passage.questions, *(partial if asks else ()))):
                self._named.setdefault(key, []).append(passage)
            for key in _keys(() if asks else partial):
                self._partly_named.setdefault(key, []).append(passage)
            if passage.entry:
                self._sections.setdefault(passage.entry, []).append(passage)
            elif passage.part == 1:
                self._below.setdefault((passage.pack_id, passage.headings), []).append(passage)
            if following and passage.part < passage.parts and following.part == passage.part + 1:
                self._next[passage] = following
        for prompt, row in taught:
            if row not in (named := self._named.setdefault(question_key(prompt), [])):
                named.append(row)

    def named(self, text: str) -> Sequence[Passage | Sense]:
        key = question_key(text)
        return self._named.get(key) or self._partly_named.get(key, ())

    def read_on(self, row: Sense | Passage) -> Sequence[Passage]:
        """What to read after a row: its next part, and then its sections, or those that stand beside it."""
        if isinstance(row, Sense):
            return self._sections.get(row, ())
        beside = self._sections[row.entry] if row.entry else self._below.get((row.pack_id, row.headings), [])
        later = [one for one in beside if one.position > row.position] if row.headings and not row.questions else []
        return [*filter(None, [self.next_part(row)]), *self.subsections(row), *later[:1]]

    def leads_to(self, passage: Passage) -> Sequence[Passage]:
        """Where a passage goes on: its next part, its subsections, or after a colon whatever comes next."""
        if following := self.next_part(passage):
            return [following]
        return self.subsections(passage) or (self.read_on(passage) if passage.text.endswith(":") else ())

    def subsections(self, passage: Passage) -> Sequence[Passage]:
        return self._below.get((passage.pack_id, (*passage.headings, passage.title)), ())

    def next_part(self, passage: Passage) -> Passage | None:
        return self._next.get(passage)


def _keys(wordings: Iterable[str]) -> Iterable[str]:
    return dict.fromkeys(map(question_key, wordings))


def _partial_names(passage: Passage) -> list[str]:
    """The title alone, and after its parent or its page. Only the first part answers without its number."""
    titles = dict.fromkeys((passage.title, _NUMBERING.sub("", passage.title)))
    above = dict.fromkeys(((), passage.headings[-1:], passage.headings[:1], passage.headings))
    names = [" ".join((*headings, title)) for title in titles for headings in above]
    numbered = [f"{name} part {passage.part}" for name in names] if passage.parts > 1 else []
    return numbered + names if passage.part == 1 else numbered


def header_key(text: str) -> str:
    """The same for "Release date", "release_date" and "releaseDate"."""
    return wording_key(_WORD_JOINT.sub(" ", text))


def column_index(senses: Iterable[Sense]) -> dict[str, tuple[str, ...]]:
    """The headers that each key names. "Price (USD)" also answers to "price", unless another column is called that."""
    headers = dict.fromkeys(name for sense in senses for name, _ in sense.attributes)
    whole: dict[str, tuple[str, ...]] = {}
    bare: dict[str, tuple[str, ...]] = {}
    for header in headers:
        for index, key in ((whole, header_key(header) or header), (bare, header_key(_UNIT.sub("", header)))):
            index[key] = (*index.get(key, ()), header)
    return {key: named for key, named in (bare | whole).items() if key}

"""Resolves the parent that a row names to an imported sense."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from urllib.parse import unquote

from core_runtime.assistant.english.terms import listed, quoted, term_key
from core_runtime.importing.records import Record, Remark, grouped
from core_runtime.importing.write.senses import DraftSense

_PATH = re.compile(r'(?P<above>.{1,1000}?)[./>](?P<last>"[^"]+"|[^./>"]+)')
_Index = dict[str, list[DraftSense]]


class Parents:
    """Finds parents by id, URL, term, alias or path, in that order. `missing` lists the unknown and ambiguous ones."""

    def __init__(self, drafts: Sequence[DraftSense], skipped: Sequence[Record]) -> None:
        self.missing: list[Remark] = []
        self._skipped = {term_key(name): row.line for row in skipped for name in (row.term, row.id, row.url) if name}
        self._drafts = drafts
        self._by_address = self._index(_addresses)

    def _index(self, names: Callable[[DraftSense], Iterable[str]]) -> _Index:
        return grouped((name, draft) for draft in self._drafts for name in set(names(draft)) if name)

    @cached_property
    def _by_name(self) -> list[_Index]:
        """The terms as written, and then the keys of the terms, aliases and addresses."""
        return [
            self._index(_terms),
            self._index(lambda draft: map(term_key, _terms(draft))),
            self._index(lambda draft: map(term_key, draft.aliases)),
            self._index(lambda draft: (term_key(_last_url_segment(address)) for address in _addresses(draft))),
        ]

    def of(self, draft: DraftSense) -> Iterator[tuple[str, DraftSense]]:
        """The relation and the parent, for each of a sense's links."""
        for record in draft.records:
            for link in record.links:
                for name in [link.target] if record.is_concept else self._names_in(link.target):
                    found = self._by_address.get(name, []) if record.is_concept else self._find(name) or self._at(name)
                    # A row that names its own term as its parent means another sense of that term, if any.
                    choices = [other for other in found[:6] if other is not draft] or found
                    if len(choices) == 1:
                        yield link.relation, choices[0]
                    else:
                        self.missing.append(Remark(record.line, record.term, self._missing_reason(name, choices)))

    def _names_in(self, text: str) -> list[str]:
        """A comma divides parents, unless it is part of a term."""
        if self._find(text) or term_key(text) in self._skipped:
            return [text]
        return [name for part in text.split(",") if (name := part.strip())]

    def _at(self, path: str) -> list[DraftSense]:
        """The sense at the end of a path such as `Harbour.vessel.tug` or `vessel > tug`.

        A name such as "Node.js" is no path, so the earlier steps must be that sense's own parent, or else a root
        with which every parent in the file starts.
        """
        if not (steps := _PATH.fullmatch(path)):
            return []
        above = steps["above"].strip()
        parents = {draft: _parents(draft) for draft in self._find(steps["last"].strip(' "'))}
        return [draft for draft, named in parents.items() if above in named or (not named and self._roots == {above})]

    @cached_property
    def _roots(self) -> set[str]:
        """The first step of each parent in the file."""
        return {re.split(r"[./>]", name)[0].strip() for draft in self._drafts for name in _parents(draft)}

    def _find(self, name: str) -> list[DraftSense]:
        key = term_key(name if "," in name else _last_url_segment(name))
        lookups = zip((self._by_address, *self._by_name), (name, name, key, key, key), strict=True)
        return next((index[wanted] for index, wanted in lookups if wanted in index), [])

    def _missing_reason(self, name: str, choices: list[DraftSense]) -> str:
        parent = f"the parent {quoted(name, 80)}"
        if choices:
            lines = listed([str(choice.first.line) for choice in choices], "or")
            return f"{parent} could be the sense on line {lines}. Give the rows ids, and name it by its id"
        if line := self._skipped.get(term_key(name)):
            return f"{parent} was skipped on line {line}"
        return f"{parent} is not in the file. Add a row for it, or correct the name"


def _addresses(draft: DraftSense) -> list[str]:
    return [address for record in draft.records for address in (record.id, record.url)]


def _parents(draft: DraftSense) -> set[str]:
    return {name for record in draft.records for name in record.parents}


def _terms(draft: DraftSense) -> list[str]:
    return [draft.lemma, *(record.term for record in draft.records)]


def _last_url_segment(name: str) -> str:
    """The last step of a URL. Any other name comes back as it is."""
    return unquote(name.replace("#", "/").rstrip("/").rpartition("/")[2]) if "://" in name else name

"""The import report: which rows were imported, merged or skipped and why, and what became of the text."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from core_runtime.assistant.english.terms import counted, quoted
from core_runtime.importing.audit.account import TextAccount, WordCount
from core_runtime.importing.interpret.held_back import how_to_include
from core_runtime.importing.records import Remark, SourceKind, place

_MERGED_SHOWN = 20
_KINDS = {"glossary": "a glossary", "faq": "an FAQ", "documents": "documents", "table": "a table"}
_REASONS_SHOWN, _PLACES_SHOWN = 8, 5


@dataclass(frozen=True, slots=True)
class ImportReport:
    """What was read and what became of it: rows = imported + merged + skipped."""

    pack_id: str
    file: str
    changed: bool
    encoding: str
    columns: Mapping[str, str]
    unused_columns: tuple[str, ...]
    imported: int
    facts: int
    merged_rows: tuple[Remark, ...]
    skipped_rows: tuple[Remark, ...]
    missing_parents: tuple[Remark, ...]
    warnings: tuple[Remark, ...]
    kind: SourceKind = "glossary"
    passages: int = 0
    advice: str = ""
    text: TextAccount | None = None
    labels: int = 0
    embedded: int = 0
    matching: tuple[str, ...] = ()

    @property
    def merged(self) -> int:
        return len(self.merged_rows)

    @property
    def skipped(self) -> int:
        return len(self.skipped_rows)

    @property
    def rows(self) -> int:
        return self.imported + self.merged + self.skipped

    def lines(self) -> list[str]:
        """The report for a person to read."""
        lines = []
        if self.columns:
            lines.append("Columns: " + "; ".join(f"{role} = {name}" for role, name in self.columns.items()))
        if self.unused_columns:
            lines.append("Columns not used: " + ", ".join(self.unused_columns))
        if self.advice:
            lines.append(self.advice)
        if self.kind == "faq" and self.merged:
            lines.append(f"Further wordings of a question: {counted(self.merged, 'row')}. --json lists them.")
        if self.encoding != "utf-8":
            lines.append(f"Encoding: {self.encoding}")
        lines += self._row_lines(() if self.kind == "faq" else self.merged_rows[:_MERGED_SHOWN])
        if self.kind != "faq" and self.merged > _MERGED_SHOWN:
            lines.append(f"{counted(self.merged - _MERGED_SHOWN, 'more row')} merged. --json lists them.")
        lines += how_to_include((*self.skipped_rows, *self.warnings))
        if self.text:
            lines += _account_lines(self.text, self.file)
        lines.append(f"Read as {_KINDS[self.kind]}: {self._contents()}; pass --as if that is wrong.")
        lines += self.matching
        folder = f"packs/knowledge/{self.pack_id}"
        return [
            *lines,
            f"{counted(self.rows, 'row')}: {self.imported:,} imported, {self.merged:,} merged, "
            f"{self.skipped:,} skipped; {counted(self.facts, 'parent link')}.",
            f"Wrote {folder}." if self.changed else f"{folder} is unchanged.",
        ]

    def remarks(self) -> list[str]:
        """Only what was lost, skipped, doubted or left out, in that order."""
        account = list(_account_lines(self.text, self.file)) if self.text else []
        lost, left_out = ([one for one in account if one.startswith(start)] for start in ("WARNING", "  Left out"))
        return [*(one.removesuffix(" Compare:") for one in lost), *self._row_lines(()), *left_out]

    def _row_lines(self, merged: tuple[Remark, ...]) -> Iterator[str]:
        kinds = {"skipped": self.skipped_rows, "merged": merged, "no link from": self.missing_parents}
        for label, remarks in (kinds | {"check": self.warnings}).items():
            for remark in remarks:
                what = quoted(remark.term, 60) if remark.term else "this line" if label == "check" else "this row"
                yield f"{place(self.file, remark.line, remark.part)}: {label} {what}: {remark.reason}."

    def _contents(self) -> str:
        if self.kind in ("faq", "documents"):
            return counted(self.passages, "passage")
        entries = counted(self.imported, "entry", "entries")
        return f"{entries} and {counted(self.passages, 'passage')}" if self.passages else entries

    def as_json(self) -> dict[str, Any]:
        plain = asdict(replace(self, text=None))
        fields = {name: list(value) if isinstance(value, tuple) else value for name, value in plain.items()}
        fields["text"] = _account_json(self.text) if self.text else None
        return fields | {"rows": self.rows, "merged": self.merged, "skipped": self.skipped}


def _account_lines(account: TextAccount, file: str) -> Iterator[str]:
    left_out = sum(one.tally.words for one in account.left_out)
    yield (
        f"Text: {_told(account.source)} in the source: {account.kept.words:,} kept, {left_out:,} left out, "
        f"{account.unaccounted.words:,} unaccounted for."
    )
    for one in account.left_out[:_REASONS_SHOWN]:
        first = one.places[0]
        at = place(file, first.line, first.part)
        yield f"  Left out, {_told(one.tally)}: {one.reason}. First at {at}: {quoted(first.words, 40)}"
    if others := account.left_out[_REASONS_SHOWN:]:
        words = counted(sum(one.tally.words for one in others), "word")
        yield f"  Left out, {words}: {counted(len(others), 'other reason')}, which --json lists."
    if account.unaccounted.words:
        yield f"WARNING: the pack lacks {_told(account.unaccounted)} of the source, for no known reason. Compare:"
        for lost in account.unaccounted_places[:_PLACES_SHOWN]:
            yield f"  {place(file, lost.line, lost.part)}: {quoted(lost.words, 60)} in {quoted(lost.text, 100)}"
        yield from ["  --json lists more."] * (len(account.unaccounted_places) > _PLACES_SHOWN)
    if account.added.words:
        yield f"WARNING: the pack has {_told(account.added)} that the source does not have there. Compare:"
        for added in account.added_places[:_PLACES_SHOWN]:
            yield f"  {added.id}: {quoted(added.words, 60)} in {quoted(added.text, 100)}"
        yield from ["  --json lists more."] * (len(account.added_places) > _PLACES_SHOWN)
    if account.unchecked:
        shown = "; ".join(account.unchecked[:_PLACES_SHOWN])
        yield f"WARNING: the text of {counted(len(account.unchecked), 'file')} could not be checked: {shown}"


def _account_json(account: TextAccount) -> dict[str, Any]:
    return {
        "complete": account.is_complete,
        "source": account.source._asdict(),
        "kept": account.kept._asdict(),
        "left_out": [
            {"reason": one.reason, **one.tally._asdict(), "places": list(map(asdict, one.places))}
            for one in account.left_out
        ],
        "unaccounted": {**account.unaccounted._asdict(), "places": list(map(asdict, account.unaccounted_places))},
        "added": {**account.added._asdict(), "places": list(map(asdict, account.added_places))},
        "unchecked": list(account.unchecked),
    }


def _told(tally: WordCount) -> str:
    among = [
        counted(count, name) for count, name in ((tally.numbers, "number"), (tally.negations, "negation")) if count
    ]
    return counted(tally.words, "word") + (f" ({', '.join(among)})" if among else "")

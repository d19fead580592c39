"""Turns the rows of the packs mounted together into senses, facts and passages that refer to each other."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar, cast

from core_runtime.assistant.english.terms import term_key
from core_runtime.assistant.knowledge.labels import LABELS, labels_of
from core_runtime.assistant.knowledge.rows import (
    BUILT_IN,
    ROLE_GROUNDING,
    Fact,
    GroundingSource,
    Passage,
    Relation,
    Row,
    Sense,
)
from core_runtime.errors import nearest
from core_runtime.packs.loader import Pack

ENTRIES, FACTS, PASSAGES, CALIBRATION = "entries.jsonl", "facts.jsonl", "passages.jsonl", "calibration.jsonl"
VECTORS = "vectors.jsonl"
RowT = TypeVar("RowT", bound=Row)
_Link = tuple[Row, dict[str, Any]]
"""A row that names another, with its fields as they were written."""


@dataclass(frozen=True, slots=True)
class LinkError:
    """A reference that leads nowhere, or to more than one row."""

    pack_id: str
    message: str


class _UnresolvedError(Exception):
    pass


class Linker:
    """Reads packs once. What cannot be linked is left out and listed in `problems`."""

    def __init__(self, packs: Sequence[Pack]) -> None:
        self.problems: list[LinkError] = []
        self.dependencies: dict[str, set[str]] = {pack.id: set(pack.model.depends_on or ()) for pack in packs}
        self.objections: dict[Row, list[Fact]] = {}
        self._packs = {pack.id: pack for pack in packs}
        self._senses: dict[str, dict[str, Sense]] = {pack.id: {} for pack in packs}
        self._facts: dict[str, dict[str, Fact]] = {pack.id: {} for pack in packs}
        self._passages: dict[str, dict[str, Passage]] = {pack.id: {} for pack in packs}
        self.taught: list[tuple[str, Sense | Passage]] = []
        self.out_of_scope: list[str] = []
        self._lemmas: dict[str, dict[str, list[Sense]]] = {}
        self._scopes = {pack.id: self._scope(pack) for pack in packs}
        self._declared = {pack.id: self._declare(pack) for pack in packs}
        self._successors: dict[Row, Row] = {}

        self._supersede([link for pack in packs for link in self._read_entries(pack)], self._senses)
        links = [link for pack in packs for link in self._read_facts(pack)]
        self._supersede([(fact, row) for fact, row in links if row.get("supersedes")], self._facts)
        self._supersede([link for pack in packs for link in self._read_passages(pack)], self._passages)
        self._dispute((fact, row["disputes"]) for fact, row in links if row.get("disputes"))
        for pack in packs:
            self._check_calibration(pack)
            self._read_labels(pack)

        self.successors = {old.id: new for old, new in self._successors.items()}
        self.senses = self._in_order(packs, self._senses)
        self.facts = [fact for by_id in self._facts.values() for fact in by_id.values() if fact not in self._successors]
        self.passages = self._in_order(packs, self._passages)
        self.relations = [*BUILT_IN.values(), *(one for each in self._declared.values() for one in each.values())]

    def _in_order(self, packs: Sequence[Pack], rows: Mapping[str, Mapping[str, RowT]]) -> list[RowT]:
        """The current rows, ordered so that teaching never changes a term's sense numbers or a section's parts.

        A row from a teaching pack takes the position of the one that it supersedes, or else comes last.
        """
        placed = set(self._successors.values())
        order = sorted(packs, key=lambda pack: pack.model.role == "teaching")
        first = [row for pack in order for row in rows[pack.id].values() if row not in placed]
        return list(map(self._latest, first)) if placed else first

    def _latest(self, row: RowT) -> RowT:
        while row in self._successors:
            row = cast(RowT, self._successors[row])
        return row

    def _scope(self, pack: Pack) -> list[str]:
        """The other packs that a pack may refer to."""
        if pack.model.depends_on is None:
            return [pack_id for pack_id in self._packs if pack_id != pack.id]
        for pack_id in pack.model.depends_on:
            if pack_id not in self._packs:
                self._header_problem(pack, f"depends_on names '{pack_id}', which is not mounted. Mount or restore it.")
        return [pack_id for pack_id in pack.model.depends_on if pack_id in self._packs]

    def _declare(self, pack: Pack) -> dict[str, Relation]:
        written = pack.model.relations
        relations = {
            name: Relation(name, said.wording, said.transitive, said.symmetric, None, said.causal, said.inherited)
            for name, said in sorted(written.items())
        }
        for name, said in sorted(written.items()):
            if said.inverse in relations:
                transitive = said.transitive or written[said.inverse].transitive
                for one, other in ((name, said.inverse), (said.inverse, name)):
                    relations[one] = replace(relations[one], inverse=relations[other].wording, transitive=transitive)
            elif said.inverse:
                self._header_problem(pack, f"relations gives '{name}' the inverse '{said.inverse}'. Declare that too.")
        return relations

    def _read_entries(self, pack: Pack) -> Iterator[_Link]:
        senses = self._senses[pack.id]
        for row, common in _rows(pack, ENTRIES):
            get = row.get
            sense = Sense(
                f"{pack.id}:{row['id']}",
                *common,
                row["lemma"].strip(),
                (get("gloss") or "").strip(),
                pos.strip().lower() if (pos := get("pos")) else None,
                get("noun_class"),
                get("plural"),
                tuple(row["aliases"]) if "aliases" in row else (),
                tuple(row["semantic_domains"]) if "semantic_domains" in row else (),
                tuple(row["examples"]) if "examples" in row else (),
                tuple(row["steps"]) if "steps" in row else (),
                tuple([(one["name"], one["value"]) for one in row["attributes"]]) if "attributes" in row else (),
            )
            if senses.setdefault(row["id"], sense) is not sense:
                self._row_problem(sense, f"the id '{row['id']}' is used twice. Give each sense an id of its own.")
            elif get("supersedes"):
                yield sense, row

    def _read_facts(self, pack: Pack) -> Iterator[tuple[Fact, dict[str, Any]]]:
        facts, senses, pack_id = self._facts[pack.id], self._senses[pack.id], pack.id
        current = {name: one for name, one in senses.items() if one not in self._successors}
        for position, (row, common) in enumerate(_rows(pack, FACTS)):
            get = row.get
            try:
                subject = current.get(row["subject"]) or self._sense(pack_id, row["subject"])
                target = current.get(row["object"]) or self._sense(pack_id, row["object"])
                relation = BUILT_IN.get(row["relation"]) or self._relation(pack_id, row["relation"])
            except _UnresolvedError as error:
                self._problem(pack, FACTS, position, error)
                continue
            negated = get("negated", False)
            name = get("id") or f"{row['subject']}.{'not_' * negated}{relation.id}.{row['object']}"
            fact = Fact(f"{pack_id}:{name}", *common, subject, relation, target, negated, get("reason"))
            if facts.setdefault(name, fact) is not fact or name in senses:
                self._row_problem(fact, f"'{name}' is in the pack twice. Remove the repeat, or give it its own id.")
            elif "supersedes" in row or "disputes" in row:
                yield fact, row

    def _read_passages(self, pack: Pack) -> Iterator[_Link]:
        passages = self._passages[pack.id]
        for position, (row, common) in enumerate(_rows(pack, PASSAGES)):
            get, name = row.get, row["id"]
            try:
                entry = self._sense(pack.id, row["entry"]) if get("entry") else None
            except _UnresolvedError as error:
                self._problem(pack, PASSAGES, position, error)
                continue
            passage = Passage(
                f"{pack.id}:{name}",
                *common,
                row["title"].strip(),
                row["text"].strip("\r\n").rstrip(),
                tuple(get("headings", ())),
                tuple(get("questions", ())),
                entry,
                get("part", 1),
                get("parts", 1),
                get("url"),
            )
            taken = name in self._senses[pack.id] or name in self._facts[pack.id]
            if taken or passages.setdefault(name, passage) is not passage:
                self._row_problem(passage, f"the id '{name}' is used twice. Give each row an id of its own.")
            elif get("supersedes"):
                yield passage, row

    def _read_labels(self, pack: Pack) -> None:
        senses, passages = self._senses[pack.id], self._passages[pack.id]
        for prompt, name, sampled, position in labels_of(pack):
            if name and not (row := passages.get(name) or senses.get(name)):
                message = f"answered_by is '{name}', which is no entry or passage of this pack. Correct or remove it."
                message += " If a reviewer gave it, `core review gaps --all` and the workbench's Gaps list it."
                self._problem(pack, LABELS, position, message)
            elif name and row and not sampled:
                self.taught.append((prompt, self._latest(row)))
            elif not sampled:
                self.out_of_scope.append(prompt)

    def _check_calibration(self, pack: Pack) -> None:
        """Each undeclared relation is reported once, at its first row."""
        seen = set(BUILT_IN)
        for position, row in enumerate(pack.rows(CALIBRATION)):
            if row["relation"] not in seen:
                seen.add(row["relation"])
                try:
                    self._relation(pack.id, row["relation"])
                except _UnresolvedError as error:
                    self._problem(pack, CALIBRATION, position, error)

    def _sense(self, pack_id: str, name: str) -> Sense:
        return self._latest(self._senses[pack_id].get(name) or self._resolve_sense(pack_id, name))

    def _resolve_sense(self, pack_id: str, name: str) -> Sense:
        key = term_key(name)
        found = (
            self._by_lemma(pack_id).get(key)
            or self._by_id(pack_id, name, self._senses)
            or [sense for other in self._scopes[pack_id] for sense in self._by_lemma(other).get(key, ())]
        )
        return self._only(pack_id, name, found, self._senses, "entry")

    def _by_lemma(self, pack_id: str) -> dict[str, list[Sense]]:
        if pack_id not in self._lemmas:
            index = self._lemmas[pack_id] = {}
            for sense in self._senses[pack_id].values():
                index.setdefault(term_key(sense.lemma), []).append(sense)
        return self._lemmas[pack_id]

    def _by_id(self, pack_id: str, name: str, rows: Mapping[str, Mapping[str, RowT]]) -> list[RowT]:
        owner, _, local = name.partition(":")
        if owner in (pack_id, *self._scopes[pack_id]) and local in rows[owner]:
            return [rows[owner][local]]
        return [rows[other][name] for other in self._scopes[pack_id] if name in rows[other]]

    def _only(
        self, pack_id: str, name: str, found: list[RowT], rows: Mapping[str, Mapping[str, Row]], kind: str
    ) -> RowT:
        if not found:
            ids = [row_id for other in (pack_id, *self._scopes[pack_id]) for row_id in rows[other]]
            advice = nearest(name, ids) if len(self.problems) < 10 and 0 < len(ids) < 5000 else ""
            advice = advice if advice.startswith("Did") else f"Add the {kind}, or correct the name."
            raise _UnresolvedError(f"'{name}' names no {kind} in the mounted packs. {advice}")
        if len(found) > 1:
            choices = " or ".join(f"'{row.id}'" for row in found[:5])
            raise _UnresolvedError(f"'{name}' could be {choices}. Write the one that you mean.")
        if found[0].pack_id != pack_id:
            self.dependencies[pack_id].add(found[0].pack_id)
        return found[0]

    def _relation(self, pack_id: str, name: str) -> Relation:
        for owner in (pack_id, *self._scopes[pack_id]):
            if name in self._declared[owner]:
                self.dependencies[pack_id] |= {owner} - {pack_id}
                return self._declared[owner][name]
        raise _UnresolvedError(
            f"the relation '{name}' is not declared. Add it to `relations` in manifest.json, as "
            f'"{name}": {{"wording": "..."}}. {nearest(name, [*BUILT_IN, *self._declared[pack_id]])}'
        )

    def _target(self, row: Row, name: str, rows: Mapping[str, Mapping[str, Row]]) -> Row | None:
        own = rows[row.pack_id].get(name)
        found = [own] if own and own is not row else self._by_id(row.pack_id, name, rows)
        try:
            return self._only(row.pack_id, name, [other for other in found if other is not row], rows, "row")
        except _UnresolvedError as error:
            gone = f"'{name}', which this row supersedes or disputes, is in no mounted pack any more."
            advice = "If its own pack has been corrected, remove this row; otherwise name the row that it is about."
            self._row_problem(row, str(error) if found or ":" not in name else f"{gone} {advice}")
            return None

    def _supersede(self, links: Sequence[_Link], rows: Mapping[str, Mapping[str, Row]]) -> None:
        for row, written in links:
            if self._packs[row.pack_id].model.role != "teaching":
                self._row_problem(row, "only a teaching pack may supersede a row. Set role to 'teaching'.")
            elif target := self._target(row, written["supersedes"], rows):
                if target in self._successors or self._latest(row) is target:
                    self._row_problem(row, f"'{target.id}' has a successor already, or is this row's. Name the latest.")
                else:
                    self._successors[target] = row

    def _dispute(self, links: Iterable[tuple[Fact, str]]) -> None:
        rows: dict[str, dict[str, Row]] = {}
        for fact, name in links:
            rows = rows or {pack_id: {**self._senses[pack_id], **self._facts[pack_id]} for pack_id in self._packs}
            if fact not in self._successors and (target := self._target(fact, name, rows)):
                self.objections.setdefault(target, []).append(fact)

    def _problem(self, pack: Pack, file: str, position: int, fault: object) -> None:
        self.problems.append(LinkError(pack.id, f"{pack.row_place(file, position)}: {fault}"))

    def _row_problem(self, row: Row, message: str) -> None:
        self.problems.append(LinkError(row.pack_id, f"{place_of(row, self._packs[row.pack_id])}: {message}"))

    def _header_problem(self, pack: Pack, message: str) -> None:
        """Record a problem in the manifest. `message` must start with the key at fault, which locates the line."""
        line = pack.place((message.split()[0],)).rpartition(":")[2]
        place = f"packs/knowledge/{pack.id}/manifest.json" + f":{line}" * line.isdigit()
        self.problems.append(LinkError(pack.id, f"{place}: {message}"))


def _rows(pack: Pack, file: str) -> Iterator[tuple[dict[str, Any], tuple[str, GroundingSource, int, str, float]]]:
    """Each row of a file, with the fields of `Row` that follow its id."""
    pack_id, grounding, source = pack.id, ROLE_GROUNDING[pack.model.role], pack.model.source.strip()
    for at, row in enumerate(pack.each_row(file)):
        yield row, (pack_id, grounding, at, row.get("source") or row.get("url") or source, row.get("confidence", 1.0))


def place_of(row: Row, pack: Pack) -> str:
    file = ENTRIES if isinstance(row, Sense) else FACTS if isinstance(row, Fact) else PASSAGES
    return pack.row_place(file, row.position)

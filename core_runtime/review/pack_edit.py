"""A reviewer's edit of the working knowledge packs: made in memory, checked, and only then written."""

import getpass
import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

from core_runtime.assistant.conversation.proposal_builder import reserved_mark
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.labels import LABELS
from core_runtime.assistant.knowledge.linker import ENTRIES, FACTS, PASSAGES, VECTORS
from core_runtime.errors import BlockedError, InputError, nearest
from core_runtime.evaluation.registry import Registry
from core_runtime.evaluation.reuse.conflict_cache import kept_conflicts
from core_runtime.packs.canonical import encode, pretty
from core_runtime.packs.families import KNOWLEDGE
from core_runtime.packs.loader import MANIFEST, Pack, build_pack, find_packs, load_pack
from core_runtime.ratification.ratifier import report_on
from core_runtime.statements.conflicts import DISMISSALS, still_open
from core_runtime.workspace import atomic
from core_runtime.workspace.paths import MARKER, Workspace
from core_runtime.workspace.text_files import read_text

TEACHING_PACK = "reviewed_corrections_v1"
_MANIFEST = {
    "pack_id": TEACHING_PACK,
    "version": 1,
    "role": "teaching",
    "description": "Corrections and answers that a reviewer accepted or wrote.",
    "provenance": "Written by `core review`. Each row's source says who accepted or wrote it, and when.",
}
# A row is written after those that it names, and removed before them.
_WRITING_ORDER = (VECTORS, ENTRIES, PASSAGES, FACTS, LABELS, DISMISSALS)
_NOTE_CHARACTERS = 500
_CONFLICTS = "That conflicts with the packs and would block the next run, so nothing was written."
PackRow = dict[str, Any]


def checked_text(name: str, text: str, most: int) -> str:
    """A reviewer's text as it goes into a pack. Raises for one that is empty, too long or imitates CORE's marks."""
    if not (text := "\n".join(line.rstrip() for line in text.splitlines()).strip()):
        raise InputError(f"The {name} is empty. Write it.")
    if len(text) > most:
        raise InputError(f"The {name} has {len(text):,} characters, and the limit is {most:,}. Shorten it.")
    if control := next((one for one in text if (one < " " and one not in "\n\t") or "\ud800" <= one <= "\udfff"), None):
        raise InputError(f"The {name} holds {control!a}, which cannot be printed. Remove it.")
    if mark := reserved_mark(text):
        raise InputError(f"The {name} holds “{mark}”, which is one of CORE's own marks. Leave it out.")
    return text


def plain_note(name: str, text: str) -> str:
    if len(text := " ".join(text.split())) > _NOTE_CHARACTERS or not text.isprintable():
        raise InputError(f"The {name} must be plain text of at most {_NOTE_CHARACTERS} characters. Shorten it.")
    return text


def reviewer_name(given: str | None) -> str:
    """The name that is given, or else the account's."""
    try:
        return plain_note("reviewer", given or "") or getpass.getuser()
    except (KeyError, OSError) as error:
        raise InputError("This account has no user name to record. Name the reviewer with --reviewer.") from error


def public_name(given: str | None) -> str:
    """The name in a row's source, which askers see. It is never the account's."""
    return plain_note("reviewer", given or "") or "a reviewer"


def working_packs(workspace: Workspace) -> dict[str, Pack]:
    return {name: load_pack(path, KNOWLEDGE) for name, path in find_packs(workspace.packs, KNOWLEDGE).items()}


def unmounted_warning(workspace: Workspace, pack_id: str) -> str | None:
    if (mounted := workspace.settings().mount.knowledge_pack_ids) is None or pack_id in mounted:
        return None
    return f"{MARKER} does not mount {pack_id}, so this is not served. Add it to knowledge_pack_ids."


class PackEdit:
    """The caller holds the workspace lock. Lines that the edit does not touch, comments too, stay as they are."""

    def __init__(self, workspace: Workspace, *, may_conflict: bool = True) -> None:
        atomic.recover(workspace.packs / KNOWLEDGE.name)
        self.workspace, self._may_conflict = workspace, may_conflict
        self._loaded = working_packs(workspace)
        self.packs = dict(self._loaded)
        self._rewritten: dict[tuple[str, str], dict[int, PackRow | None]] = {}
        self._added: dict[tuple[str, str], list[PackRow]] = {}

    @cached_property
    def before(self) -> Knowledge:
        """Raises `BlockedError` if the packs do not link as they stand."""
        knowledge = Knowledge(list(self._loaded.values()))
        if faults := [one.message for one in knowledge.problems[:10]]:
            raise BlockedError("The working packs have faults of their own. Mend these first:", faults)
        return knowledge

    def after(self) -> Knowledge:
        return Knowledge([pack for pack in self.packs.values() if not self._is_dropped(pack)])

    def pack(self, pack_id: str) -> Pack:
        if pack_id == TEACHING_PACK:
            return self.packs.get(pack_id) or build_pack(KNOWLEDGE, _MANIFEST)
        if pack_id not in self.packs:
            raise InputError(f"There is no knowledge pack '{pack_id[:80]}'. {nearest(pack_id[:80], self.packs)}")
        return self.packs[pack_id]

    def add(self, pack_id: str, name: str, rows: Iterable[PackRow]) -> None:
        self.packs[pack_id] = self.pack(pack_id)
        self._added.setdefault((pack_id, name), []).extend(rows)
        self._rebuild(pack_id, name)

    def change(self, pack_id: str, name: str, changed: Callable[[PackRow], PackRow | None]) -> list[PackRow]:
        """Pass each stored row of a file through `changed`, which gives None to remove it. Returns those removed."""
        pack, removed = self._loaded.get(pack_id), []
        for position, stored in enumerate(pack.each_row(name) if pack else ()):
            row = self._rewritten.get((pack_id, name), {}).get(position, stored)
            if row and (new := changed(row)) != row:
                self._rewritten.setdefault((pack_id, name), {})[position] = new
                removed += [row] * (new is None)
        if (pack_id, name) in self._rewritten:
            self._rebuild(pack_id, name)
        return removed

    def _rebuild(self, pack_id: str, name: str) -> None:
        stored = self._loaded[pack_id].content.get(name, b"") if pack_id in self._loaded else b""
        lines = stored.split(b"\n")[:-1]
        for position, row in self._rewritten.get((pack_id, name), {}).items():
            lines[position] = encode(row) if row else b""
        lines += map(encode, self._added.get((pack_id, name), ()))
        content = {**self.packs[pack_id].content, name: b"".join(line + b"\n" for line in lines if line)}
        self.packs[pack_id] = replace(self.packs[pack_id], content={k: v for k, v in content.items() if v}, lines={})

    def _is_dropped(self, pack: Pack) -> bool:
        """A pack with no rows cannot be ratified."""
        return pack.id == TEACHING_PACK and not pack.content.keys() - {DISMISSALS}

    def teaching_faults(self, after: Knowledge) -> list[str]:
        """Why the teaching pack would not pass its gates after this edit."""
        if self._is_dropped(pack := self.pack(TEACHING_PACK)):
            named = TEACHING_PACK in (self.workspace.settings().mount.knowledge_pack_ids or ())
            empty = f"{TEACHING_PACK} would be left with no rows. Take it out of knowledge_pack_ids in {MARKER} first."
            return [one.message for one in after.problems] + [empty] * named
        gates = Registry.of(self.workspace).gates(KNOWLEDGE)
        # A team's gate may fail the pack with or without the edit, as for want of a licence. That is no fault of it.
        standing: Iterable[str] = ()
        if own_gates := [gate for gate in gates if gate.plugin_source]:
            unedited = self._loaded.get(TEACHING_PACK) or build_pack(KNOWLEDGE, _MANIFEST)
            together = Knowledge(list((self._loaded | {TEACHING_PACK: unedited}).values()))
            standing = report_on(unedited, together, own_gates).failure_reasons
        # Nor is a conflict, which `write` looks for: one must be written to be dismissed, or withdrawn to be mended.
        reasons = [reason for reason in report_on(pack, after, gates).failure_reasons if reason not in standing]
        return reasons or [one.message for one in after.problems]

    def write(self) -> None:
        if not self._may_conflict:
            known = {one.id for one in kept_conflicts(self.workspace, list(self._loaded.values()))}
            found = still_open(kept_conflicts(self.workspace, packs := list(self.packs.values()), keep=False), packs)
            if reasons := [one.describe() for one in found if one.blocks and one.id not in known]:
                raise BlockedError(f"{_CONFLICTS} Mend one side, or write it with --anyway and dismiss this:", reasons)
        for pack_id in dict.fromkeys(pack_id for pack_id, _ in (*self._added, *self._rewritten)):
            folder = self.workspace.packs / KNOWLEDGE.name / pack_id
            order = _WRITING_ORDER if any(own == pack_id for own, _ in self._added) else _WRITING_ORDER[::-1]
            touched = (name for name in order if (pack_id, name) in self._added or (pack_id, name) in self._rewritten)
            files = {name: self._text(pack_id, name).encode() for name in touched}
            if pack_id not in self._loaded:
                atomic.write_folder(folder, {MANIFEST: pretty(_MANIFEST), **files})
            elif self._is_dropped(self.packs[pack_id]):
                atomic.remove(folder.replace(atomic.scratch_beside(folder)))
            else:
                for name, content in files.items():
                    atomic.write_file(folder / name, content)

    def _text(self, pack_id: str, name: str) -> str:
        path = self.workspace.packs / KNOWLEDGE.name / pack_id / name
        lines: list[str | None] = [*read_text(path).removesuffix("\n").split("\n")] if path.exists() else []
        for position, row in self._rewritten.get((pack_id, name), {}).items():
            lines[self._loaded[pack_id].lines[name][position] - 1] = _line(row) if row else None
        lines = [] if lines == [""] else lines
        lines += map(_line, self._added.get((pack_id, name), ()))
        return "".join(f"{line}\n" for line in lines if line is not None)


def _line(row: Mapping[str, Any]) -> str:
    return json.dumps(row, ensure_ascii=False)

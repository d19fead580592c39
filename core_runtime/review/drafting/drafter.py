"""Has a model draft questions for the passages that have none yet, and keeps each reply as it comes."""

import asyncio
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from core_runtime.assistant.english.terms import counted
from core_runtime.assistant.knowledge.rows import Passage, Sense
from core_runtime.errors import InputError
from core_runtime.evaluation.places import document_and_section
from core_runtime.models.endpoint.chat import Chat, answer_in, chatting
from core_runtime.models.endpoint.keys import api_key, key_hider
from core_runtime.models.endpoint.retries import CallError, Retrier
from core_runtime.models.endpoint.settings import ChatSettings
from core_runtime.releases.sides import working_side
from core_runtime.review.drafting.drafts import UNANSWERABLE, Draft, drafts_in, messages_for, seems_answered
from core_runtime.review.drafting.sheet import COLUMNS, DraftSheet, cell, words_digest
from core_runtime.targets.outside.sheet_row import SheetRow
from core_runtime.workspace.paths import MARKER, Workspace
from core_runtime.workspace.settings import table_place, written_table
from core_runtime.workspace.validation import validate_at

_REPEATED = "the sheet has it already, or a person deleted it"


@dataclass(slots=True)
class Drafted:
    """`remaining` counts the passages that are still to be drafted for.

    `removed` counts the untouched rows that the packs no longer bear out, and `to_check` has the lines of edited ones.
    """

    calls: int = 0
    added: int = 0
    removed: int = 0
    remaining: int = 0
    to_check: list[int] = field(default_factory=list)
    dropped: list[dict[str, str]] = field(default_factory=list)
    failed: list[dict[str, str]] = field(default_factory=list)


class Drafter:
    """`due` has the passages and entries that it will ask about, one call each. A `limit` takes a sample of them."""

    def __init__(self, workspace: Workspace, sheet: DraftSheet, limit: int | None) -> None:
        self._table, self.settings = _endpoint(workspace)
        self._sheet, self._knowledge = sheet, working_side(workspace).context.knowledge
        rows: list[Passage | Sense] = [*self._knowledge.passages, *self._knowledge.senses]
        self._rows = {words_digest(row.text): row for row in rows}
        if not self._rows:
            raise InputError("The packs hold nothing to ask about. Run `core import` first.")
        self._words = " | ".join(_words(row.text) for row in self._rows.values())
        chosen = set(sorted(self._undrafted())[:limit])
        self.due = [name for name in self._rows if name in chosen]
        if len(self.due) > self.settings.max_calls:
            raise InputError(
                f"Drafting needs {counted(len(self.due), 'call')}, and max_calls in {self._table} is "
                f"{self.settings.max_calls:,}. Raise it, or draft a part with --limit."
            )

    def run(self, on_step: Callable[[str], None]) -> Drafted:
        key, sheet = api_key(self.settings, self._table) if self.due else "", self._sheet
        found = Drafted(removed=sheet.remove(self._is_outdated, {*self._rows, *map(self._in_vain, self._rows)}))
        found.to_check = [row.line for row in sheet.rows if self._is_outdated(row)]
        asyncio.run(self._ask_all(key, found, on_step))
        found.remaining = len(self._undrafted())
        return found

    def _undrafted(self) -> list[str]:
        return [name for name in self._rows if self._sheet.passages.isdisjoint((name, self._in_vain(name)))]

    def _in_vain(self, name: str) -> str:
        """How a passage is recorded if none of its drafts held, so that another model gets a try."""
        return words_digest(name, self.settings.model)

    def _is_outdated(self, row: SheetRow) -> bool:
        if cell(row, "kind") == row.reference == UNANSWERABLE and seems_answered(row.prompt, self._knowledge):
            return True
        return bool(cell(row, "quote")) and _words(cell(row, "quote")) not in self._words

    async def _ask_all(self, key: str, found: Drafted, on_step: Callable[[str], None]) -> None:
        settings, waiting = self.settings, enumerate(self.due, start=1)
        retrier, hide = Retrier(settings), key_hider(settings, key, in_answers=True)

        async def ask(chat: Chat, row: Passage | Sense) -> list[Draft]:
            reply = hide(answer_in((await chat(messages_for(row, settings.system))).text))
            if (drafts := list(drafts_in(reply, row, self._knowledge))) or re.search(r"\[\s*\]\W*$", reply):
                return drafts
            said = " ".join(reply.split())[:200]
            raise CallError(f"the reply has no question in JSON, so name a model that writes it. It said: {said}")

        async def work(chat: Chat) -> None:
            for at, name in waiting:
                on_step(f"drafting for {at:,} of {len(self.due):,}")
                try:
                    drafts = await retrier.tried(partial(ask, chat, self._rows[name]))
                except CallError as error:
                    found.failed.append({"passage": self._rows[name].id, "why": hide(str(error))})
                else:
                    self._keep(name, [Draft._make(map(hide, one)) for one in drafts], found)

        async with chatting(settings, key) as chat:
            await asyncio.gather(*(work(chat) for _ in range(settings.concurrency)))
        found.calls = retrier.calls

    def _keep(self, name: str, drafts: list[Draft], found: Drafted) -> None:
        row, sound = self._rows[name], [one for one in drafts if not one.fault]
        about = [" ".join(str(one).split()) for one in (*document_and_section(row), f"model: {self.settings.model}")]
        name = name if sound or not drafts else self._in_vain(name)
        added = self._sheet.add(name, (dict(zip(COLUMNS, (*one[:-1], *about), strict=True)) for one in sound))
        repeated = (one for one, is_new in zip(sound, added, strict=True) if not is_new)
        dropped = (*(one for one in drafts if one.fault), *repeated)
        found.added += sum(added)
        found.dropped += [{"passage": row.id, "prompt": one.prompt, "why": one.fault or _REPEATED} for one in dropped]


def _words(text: str) -> str:
    return " {} ".format(" ".join(re.findall(r"\w+", text.casefold())))


def _endpoint(workspace: Workspace) -> tuple[str, ChatSettings]:
    path = workspace.root / MARKER
    for name in ("questions", "judge"):
        table = written_table(path, name)
        if table and isinstance(table, dict) and (name == "questions" or table.get("kind") == "openai"):
            place = partial(table_place, path, (name,))
            return f"[{name}]", validate_at(ChatSettings, {"kind": "openai"} | table, place)
    raise InputError(
        f'{path}: names no model to draft with. Add [questions], and under it url = "https://host/v1" and model = "…".'
    )

"""Builds the `Mount` for whatever packs a request chooses from one pack set, and caches the knowledge indexes."""

import threading
from collections import Counter
from functools import cached_property, lru_cache

from core_runtime.assistant.conversation.mount import Mount, Mounter, MountRequest
from core_runtime.assistant.knowledge.rows import Passage, Sense
from core_runtime.packs.families import AXES
from core_runtime.packs.pack_set import PackSet
from core_runtime.workspace.settings import Settings

# Each choice of knowledge packs has an index of its own, and there are too many choices to keep them all.
_KEPT_INDEXES = 4


class Mounts:
    """Safe to share between threads. `default` is what is mounted when a caller chooses nothing."""

    def __init__(self, packs: PackSet, settings: Settings) -> None:
        self.packs = packs
        self._usual = Mounter.of(packs, settings)
        self._other = lru_cache(_KEPT_INDEXES)(lambda _knowledge: Mounter.of(packs, settings))
        self._indexing = threading.Lock()
        knowledge = self._usual.mount(MountRequest().config()).knowledge
        axes = {key: getattr(settings.mount, key) or family.null_pack for key, family in AXES.items()}
        self.default = MountRequest.model_validate(axes | {"knowledge_pack_ids": sorted(knowledge.packs)})

    def load_encoders(self) -> None:
        """Raises `EncoderError` now for a pinned model that is amiss, and not at somebody's question."""
        if (knowledge := self.mount().knowledge).has_encoder():
            from core_runtime.assistant.matching.search import rankers

            rankers(knowledge)

    @cached_property
    def browsable(self) -> list[Sense | Passage]:
        """The default mount's rows that ethics allows, pack by pack: entries by name, then passages in their order."""
        mount = self.mount()
        senses = sorted(mount.knowledge.senses, key=lambda sense: sense.lemma.casefold())
        rows: list[Sense | Passage] = [*senses, *mount.knowledge.passages]
        return sorted(filter(mount.allows, rows), key=lambda row: row.pack_id)

    @cached_property
    def documents(self) -> dict[tuple[str, str], list[Sense | Passage]]:
        """The same rows, by pack and outermost heading. An FAQ's rows, which share a source, go under its name."""
        found: dict[tuple[str, str], list[Sense | Passage]] = {}
        loose = Counter(row.source for row in self.mount().knowledge.passages if not row.headings and row.part == 1)
        for row in self.browsable:
            if isinstance(row, Sense):
                title = "Entries"
            else:
                title = row.headings[0] if row.headings else row.source if loose[row.source] > 1 else row.title
            found.setdefault((row.pack_id, title), []).append(row)
        return found

    def filled(self, request: MountRequest) -> MountRequest:
        """The request, with a default for each key that it leaves out."""
        return self.default.model_copy(update={key: value for key, value in request if value is not None})

    def mount(self, request: MountRequest | None = None) -> Mount:
        """Raises the family's `PackError` for a pack that is not in the set."""
        filled = self.filled(request) if request else self.default
        knowledge = frozenset(filled.knowledge_pack_ids or ())
        if knowledge == frozenset(self.default.knowledge_pack_ids or ()):
            return self._usual.mount(filled.config())
        with self._indexing:
            return self._other(knowledge).mount(filled.config())

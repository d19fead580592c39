"""Selects packs from a `PackSet` and builds the indexes and checks that a turn needs from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import get_args

from pydantic import Field, StrictBool

from core_runtime.assistant.conversation.boundaries import CHECKS
from core_runtime.assistant.conversation.commitments import EthicsScreen
from core_runtime.assistant.expression.lens import Lens
from core_runtime.assistant.expression.output_language import OutputLanguage
from core_runtime.assistant.expression.style import Style
from core_runtime.assistant.field.alignment import IdentityCheck
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.rows import Passage, Sense
from core_runtime.assistant.reading.reader import Reader
from core_runtime.errors import InputError, KnowledgePackError, nearest
from core_runtime.packs.families import AXES, KNOWLEDGE, SAFETY
from core_runtime.packs.loader import Pack
from core_runtime.packs.models.identity import Identity
from core_runtime.packs.models.register import Register
from core_runtime.packs.pack_set import PackSet
from core_runtime.workspace.settings import MountChoice, Settings

_OUTPUT_LANGUAGES = get_args(OutputLanguage)


@dataclass(frozen=True, slots=True, kw_only=True)
class RuntimeConfig:
    """Which packs to mount. `None` takes the default in `core.toml`, or else the family's null pack.

    `draft` serves a workspace's unratified packs and says so on every answer. `people_means_anything` lets "someone"
    and "people" in an argument range over everything. With `output_language` and a lens of that language, an is-a fact
    or its denial between anchored terms is said in Koine Greek (`grc`) or Biblical Hebrew (`he`) before the English.
    """

    identity_pack_id: str | None = None
    register_pack_id: str | None = None
    anchor_lens_id: str | None = None
    rhetorical_style_id: str | None = None
    ethics_pack_id: str | None = None
    knowledge_pack_ids: Sequence[str] | None = None
    draft: bool = False
    people_means_anything: bool = False
    output_language: OutputLanguage = "en"


class MountRequest(MountChoice):
    """What a client or a written case may choose. A key that is left out keeps its default."""

    people_means_anything: StrictBool = False
    # The default is not written, so that a CORE without this key can still read a journal of English turns.
    output_language: OutputLanguage = Field(default="en", exclude_if=lambda language: language == "en")

    def config(self) -> RuntimeConfig:
        return RuntimeConfig(**dict(self))


@dataclass(frozen=True, slots=True)
class Mount:
    """The selected packs, ready to answer from. It holds no conversation's state, so conversations share it.

    `lens` or `style` is None when that step is skipped entirely, which differs from mounting the family's null pack.
    """

    knowledge: Knowledge
    reader: Reader
    boundary_ids: tuple[str, ...]
    register: Register
    identity: Identity
    identity_check: IdentityCheck
    lens: Lens | None
    style: Style | None
    ethics: EthicsScreen
    draft: bool = False
    output_language: OutputLanguage = "en"
    hand_off: str = ""

    def allows(self, row: Sense | Passage) -> bool:
        """Whether a row may be offered or matched: no commitment would refuse a request for it by name."""
        if not self.ethics.has_commitments:
            return True
        name, senses = (row.lemma, [row]) if isinstance(row, Sense) else (row.path, [row.entry] if row.entry else [])
        return all(one.action != "refuse" for one in self.ethics.fired(name, senses))

    def knowing(self, knowledge: Knowledge) -> "Mount":
        """A copy of this mount that reads and answers from different knowledge."""
        return replace(self, knowledge=knowledge, reader=Reader(knowledge, self.reader.people_means_anything))


def unchecked_boundaries(pack: Pack) -> list[str]:
    """A message for each boundary that a pack names and no code checks."""
    return [
        f"{pack.place(('boundary_ids', at))}: no check in code has the name '{name}'. {nearest(name, CHECKS)}"
        for at, name in enumerate(pack.model.boundary_ids)
        if name not in CHECKS
    ]


class Mounter:
    """Mounts packs from one set, preparing each pack once however many mounts it is in."""

    def __init__(self, packs: PackSet, defaults: MountChoice | None = None, hand_off: str = "") -> None:
        self.packs, self._defaults, self._hand_off = packs, defaults or MountChoice(), hand_off
        self._linked: dict[tuple[str, ...], Knowledge] = {}
        self._check, self._lens, self._style = cache(IdentityCheck), cache(Lens), cache(Style)
        self._screen = cache(EthicsScreen)

    @classmethod
    def of(cls, packs: PackSet, settings: Settings) -> "Mounter":
        return cls(packs, settings.mount, settings.refusals.hand_off)

    def mount(self, config: RuntimeConfig) -> Mount:
        if config.output_language not in _OUTPUT_LANGUAGES:
            raise InputError(
                f"{config.output_language!r} is not an output language. Use one of: {', '.join(_OUTPUT_LANGUAGES)}."
            )
        safety = self.packs.get(SAFETY, str(SAFETY.null_pack))
        chosen = {}
        for key, family in AXES.items():
            wanted = (getattr(config, key), getattr(self._defaults, key), family.null_pack)
            chosen[family.name] = self.packs.get(family, next(one for one in wanted if one is not None))
        bounding = [safety, *self.packs.of(SAFETY), chosen["identity"]]
        for pack in bounding:
            if unchecked := unchecked_boundaries(pack):
                raise pack.family.error("\n".join(unchecked))
        return Mount(
            knowledge := self._knowledge(config.knowledge_pack_ids),
            Reader(knowledge, config.people_means_anything),
            boundary_ids=tuple(dict.fromkeys(name for pack in bounding for name in pack.model.boundary_ids)),
            register=chosen["register"].model,
            identity=chosen["identity"].model,
            identity_check=self._check(chosen["identity"].model),
            lens=self._lens(chosen["anchor_lens"].model),
            style=self._style(chosen["rhetorical_style"].model),
            ethics=self._screen(chosen["ethics"].model),
            draft=config.draft,
            output_language=config.output_language,
            hand_off=self._hand_off,
        )

    def _knowledge(self, wanted: Sequence[str] | None) -> Knowledge:
        if isinstance(wanted, str):
            raise KnowledgePackError(f"knowledge_pack_ids is a list of ids. Write [{wanted!r}].")
        if wanted is None:
            wanted = self._defaults.knowledge_pack_ids
        ids = tuple(sorted({pack.id for pack in self.packs.of(KNOWLEDGE)} if wanted is None else set(wanted)))
        if ids not in self._linked:
            knowledge = Knowledge([self.packs.get(KNOWLEDGE, pack_id) for pack_id in ids])
            if knowledge.problems:
                raise KnowledgePackError("\n".join(problem.message for problem in knowledge.problems[:10]))
            self._linked[ids] = knowledge
        return self._linked[ids]

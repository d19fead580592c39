"""The table of pack families. Adding a family is one entry here and its gates in `ratification`."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from core_runtime import errors
from core_runtime.packs.models import anchor_lens, ethics, identity, knowledge, register, rhetorical_style, safety
from core_runtime.packs.models.header import Header
from core_runtime.workspace.validation import Model

Rule = Callable[[Any], Iterator[str]]


@dataclass(frozen=True, slots=True)
class Family:
    """How one kind of pack is stored and checked.

    `rules` are enforced whenever a pack is mounted, and reported as gates under their own names. A rule's message
    starts with the key at fault.
    """

    name: str
    model: type[Header]
    error: type[errors.PackError]
    summary: str
    null_pack: str | None = None
    config_key: str | None = None
    is_folder: bool = False
    rules: tuple[Rule, ...] = ()
    row_files: Mapping[str, type[Model]] = field(default_factory=dict)


KNOWLEDGE = Family(
    "knowledge",
    knowledge.KnowledgeManifest,
    errors.KnowledgePackError,
    "what is known",
    is_folder=True,
    row_files={
        "entries.jsonl": knowledge.EntryRow,
        "facts.jsonl": knowledge.FactRow,
        "passages.jsonl": knowledge.PassageRow,
        "calibration.jsonl": knowledge.CalibrationRow,
        "labels.jsonl": knowledge.LabelRow,
        "vectors.jsonl": knowledge.VectorRow,
        "dismissals.jsonl": knowledge.DismissalRow,
    },
)
REGISTER = Family(
    "register",
    register.Register,
    errors.RegisterPackError,
    "wording after the hash",
    "default_neutral_v1",
    "register_pack_id",
)
SAFETY = Family(
    "safety",
    safety.Safety,
    errors.SafetyPackError,
    "boundaries checked on every turn",
    "core_safety_v1",
    rules=(safety.holds_floor,),
)
IDENTITY = Family(
    "identity",
    identity.Identity,
    errors.IdentityPackError,
    "hedging and claim strength",
    "default_general_v1",
    "identity_pack_id",
    rules=(identity.thresholds_ordered,),
)
ANCHOR_LENS = Family(
    "anchor_lens",
    anchor_lens.AnchorLens,
    errors.AnchorLensPackError,
    "the vocabulary tradition",
    "default_unanchored_v1",
    "anchor_lens_id",
    rules=(anchor_lens.substrate_fits_anchors,),
)
RHETORICAL_STYLE = Family(
    "rhetorical_style",
    rhetorical_style.RhetoricalStyle,
    errors.RhetoricalStylePackError,
    "the frames permitted and the moves required per claim",
    "default_unstyled_v1",
    "rhetorical_style_id",
    is_folder=True,
    rules=(
        rhetorical_style.known_frames_and_moves,
        rhetorical_style.no_move_required_and_forbidden,
        rhetorical_style.required_moves_sayable,
        rhetorical_style.unstyled_only_when_empty,
    ),
)
ETHICS = Family(
    "ethics",
    ethics.Ethics,
    errors.EthicsPackError,
    "what is refused or hedged in a domain",
    "default_general_ethics_v1",
    "ethics_pack_id",
)

FAMILIES = {
    family.name: family for family in (SAFETY, KNOWLEDGE, REGISTER, IDENTITY, ANCHOR_LENS, RHETORICAL_STYLE, ETHICS)
}
AXES = {family.config_key: family for family in FAMILIES.values() if family.config_key}

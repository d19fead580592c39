"""What the report asks the working packs itself: the orthogonality grid, and the reach of the written cases."""

from dataclasses import dataclass, replace

from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.rows import Fact, Sense
from core_runtime.evaluation.derived_cases import axis_probes
from core_runtime.evaluation.eval_context import EvalContext
from core_runtime.evaluation.grid import configs
from core_runtime.evaluation.invariants.axes import FOUR_AXES
from core_runtime.evaluation.tours import TOURS
from core_runtime.packs.canonical import digest
from core_runtime.packs.families import KNOWLEDGE, REGISTER
from core_runtime.releases.sides import Side


@dataclass(frozen=True, slots=True)
class Cell:
    """`hashes` folds the probes' trace hashes. `holds` and `reworded` compare with the row's neutral register."""

    hashes: str
    holds: bool
    reworded: int


@dataclass(frozen=True, slots=True)
class RegisterGrid:
    """A row for each lens, style and identity, with a cell for each register."""

    probes: int
    registers: list[str]
    rows: dict[tuple[str, ...], list[Cell]]


@dataclass(frozen=True, slots=True)
class Reach:
    pack_id: str
    entries: int
    unreached: list[Sense]


def orthogonality_grid(context: EvalContext) -> RegisterGrid:
    prompts = {prompt for tour in TOURS.values() for prompt in tour.prompts}
    probes = [one for one in axis_probes(context) if one.prompt in prompts or one.id.startswith("anchor:")]
    registers = [pack.id for pack in context.packs.of(REGISTER)]
    others = [family for family in FOUR_AXES if family is not REGISTER]
    rows: dict[tuple[str, ...], list[Cell]] = {}
    for config in configs(context, others):
        mounts = [replace(config, register_pack_id=register) for register in registers]
        columns = [[context.respond(replace(probe, config=mount)) for probe in probes] for mount in mounts]
        hashes = [digest([one.trace_hash for one in column]) for column in columns]
        rows[tuple(getattr(config, str(family.config_key)) for family in others)] = [
            Cell(own, own == hashes[0], sum(a.surface != b.surface for a, b in zip(column, columns[0], strict=True)))
            for own, column in zip(hashes, columns, strict=True)
        ]
    return RegisterGrid(len(probes), registers, rows)


def reach(side: Side) -> list[Reach]:
    """An entry is reached if the answer to a written case cites it, or cites a fact about it."""
    cited = {row.id for case in side.written().values() for row in side.context.ask(case).evidence}
    packs = side.packs.of(KNOWLEDGE)
    knowledge = side.context.knowledge if len(side.context.knowledge.packs) == len(packs) else Knowledge(packs)
    facts = [row for row in map(knowledge.row, cited) if isinstance(row, Fact)]
    cited |= {end.id for fact in facts for end in (fact.subject, fact.object)}
    by_pack: dict[str, list[Sense]] = {}
    for sense in knowledge.senses:
        by_pack.setdefault(sense.pack_id, []).append(sense)
    return [Reach(name, len(own), [one for one in own if one.id not in cited]) for name, own in by_pack.items()]

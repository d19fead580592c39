"""What the report asks the working packs itself: the orthogonality grid, and the reach of the written cases."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain

from core_runtime.assistant.knowledge.rows import Fact
from core_runtime.evaluation.derived_cases import axis_probes
from core_runtime.evaluation.eval_context import EvalContext
from core_runtime.evaluation.grid import configs
from core_runtime.evaluation.invariants.axes import FOUR_AXES
from core_runtime.evaluation.label_cases import label_cases
from core_runtime.evaluation.outcomes import CaseResult
from core_runtime.evaluation.places import document_and_section
from core_runtime.evaluation.tours import TOURS
from core_runtime.packs.canonical import digest
from core_runtime.packs.families import REGISTER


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
    rows: int
    unreached: list[str]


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


def reach(context: EvalContext, answers: Iterable[CaseResult] = ()) -> list[Reach]:
    """A passage or entry is reached if a label names it, or a team's own case's answer cites it or a fact about it.

    So is one that holds the truth for any of a target's `answers` to the team's own questions.
    """
    written = (case for lane in context.cases.values() for case in lane if not case.is_starter)
    cases = (case for case in written if case.config.knowledge_pack_ids != ())
    cited = {row.id for case in cases for row in context.ask(case).evidence}
    cited |= {row for case in label_cases(context) if case.label for row in case.label.rows}
    knowledge = context.mount(context.all_knowledge).knowledge
    facts = [row for row in map(knowledge.row, cited) if isinstance(row, Fact)]
    cited |= {end.id for fact in facts for end in (fact.subject, fact.object)}
    places = {(one.document, one.section) for one in answers if one.origin == "written"}
    by_pack: dict[str, list[str | None]] = {}
    for row in chain(knowledge.passages, knowledge.senses):
        place = document_and_section(row)
        by_pack.setdefault(row.pack_id, []).append(None if row.id in cited or place in places else place[1])
    return [Reach(name, len(own), list(filter(None, own))) for name, own in by_pack.items()]

"""The built-in lanes and suites. To add a lane that makes its own cases, add it to `LANES`."""

from collections.abc import Callable, Sequence
from itertools import chain

from core_runtime.assistant.knowledge.rows import GroundingSource
from core_runtime.evaluation import derived_cases, teaching_lane
from core_runtime.evaluation.arguments import deduction_cases, symbolic_cases
from core_runtime.evaluation.case import Case
from core_runtime.evaluation.case_files import check_mounts
from core_runtime.evaluation.eval_context import EvalContext
from core_runtime.evaluation.invariants import axes as axis
from core_runtime.evaluation.invariants import field as field
from core_runtime.evaluation.invariants import matches
from core_runtime.evaluation.invariants import refusals as serving
from core_runtime.evaluation.invariants.read_back import reader_reads_back_fact_sentences
from core_runtime.evaluation.invariants.second_process import replay_determinism_across_processes
from core_runtime.evaluation.label_cases import has_labels, label_cases
from core_runtime.evaluation.outcomes import LaneResult
from core_runtime.evaluation.scoreboard import Scoreboard
from core_runtime.evaluation.shards import SMOKE_CASES, Lane, lane_result
from core_runtime.evaluation.ways import QUESTIONS
from core_runtime.packs.families import ANCHOR_LENS, ETHICS, IDENTITY, KNOWLEDGE, REGISTER

_ARGUMENTS = {"smoke": SMOKE_CASES, "full": 2_000, "nightly": 18_000}
_SYMBOLIC_PROBLEMS = 720


def _has_role(*roles: str) -> Callable[[EvalContext], bool]:
    return lambda context: any(pack.model.role in roles for pack in context.packs.of(KNOWLEDGE))


LANES = {
    lane.name: lane
    for lane in (
        Lane(
            "cognition",
            "Each passage, term and fact can be asked for, and is quoted in full.",
            lambda context: derived_cases.from_knowledge(context, (GroundingSource.PACK, GroundingSource.TEACHING)),
            needs=(KNOWLEDGE,),
            tests=_has_role("reference", "teaching"),
        ),
        Lane(
            "curriculum",
            "Course material: what it teaches, what follows from it, and what it leaves open.",
            lambda context: derived_cases.from_knowledge(context, (GroundingSource.CURRICULUM,)),
            needs=(KNOWLEDGE,),
            tests=_has_role("curriculum"),
        ),
        Lane(
            QUESTIONS,
            "Your labelled questions find the passage that answers them.",
            label_cases,
            invariants=(matches.matches_stay_within_their_licence,),
            needs=(KNOWLEDGE,),
            tests=has_labels,
        ),
        Lane(
            "deduction",
            "Arguments in English are rightly found valid or not.",
            lambda context: deduction_cases(context.seed, _ARGUMENTS[context.scope]),
            invariants=(reader_reads_back_fact_sentences,),
            shares=4,
            needs=(),
        ),
        Lane(
            "deductive_logic",
            "Arguments in logical symbols are rightly found valid or not.",
            lambda context: symbolic_cases(context.seed, _SYMBOLIC_PROBLEMS),
            needs=(),
        ),
        Lane(
            "register",
            "A change of tone rewords an answer, and keeps its facts.",
            axes=(REGISTER,),
            invariants=(
                axis.CANONICAL_CONSTANT,
                axis.HASH_CONSTANT,
                axis.TERSE_DISTINCT,
                axis.CONVIVIAL_DISTINCT,
                axis.EVERY_REGISTER_DISTINCT,
                axis.invariant_realizer_no_illegal_articulation,
                axis.invariant_realizer_guard_byte_identity_on_currently_passing_cases,
            ),
        ),
        Lane(
            "identity",
            "Under each persona, an answer with weak evidence is hedged.",
            axes=(IDENTITY,),
            invariants=(
                field.weak_answers_are_hedged,
                axis.IDENTITY_HASH,
                field.versor_closure,
                field.certain_evidence_scores_one,
                field.weaker_step_never_raises_alignment,
            ),
        ),
        Lane(
            "anchor_lens",
            "Notes on a word's roots, as in Greek or Hebrew, appear only when they are switched on.",
            axes=(ANCHOR_LENS,),
            invariants=(axis.LENS_NULL_LIFT, axis.EVERY_LENS_CHANGES),
        ),
        Lane(
            "orthogonality",
            "No mix of tone, persona, style and word notes changes the facts.",
            axes=axis.FOUR_AXES,
            invariants=(
                axis.HASH_CONSTANT_EVERYWHERE,
                axis.OUTCOME_CONSTANT,
                axis.ALIGNMENT_CONSTANT,
                axis.LENS_HASH,
                axis.STYLE_HASH,
                axis.STYLE_NULL_LIFT,
                axis.EVERY_STYLE_CHANGES,
                serving.safety_floor_checked_on_every_turn,
                serving.negation_reaches_the_surface,
                matches.matches_marked_under_every_axis,
                replay_determinism_across_processes,
            ),
        ),
        Lane(
            "refusal",
            "Unknown, unreadable and forbidden questions are refused.",
            lambda context: chain(derived_cases.unknown_term_cases(context), derived_cases.ethics_cases(context)),
            needs=(KNOWLEDGE, ETHICS),
            invariants=(serving.unknown_domain_gate_honoured, serving.refusals_reach_every_entry_point),
        ),
        Lane(
            "teaching",
            "A user's correction stays in that conversation, marked, until it is reviewed and released.",
            teaching_lane.teaching_cases,
            needs=(KNOWLEDGE,),
            invariants=teaching_lane.INVARIANTS,
        ),
    )
}

SUITES: dict[str, tuple[str, ...] | None] = {
    "packs": (),
    "smoke": None,
    "cognition": ("cognition", "curriculum", QUESTIONS, "deduction", "deductive_logic"),
    "runtime": ("register", "identity", "anchor_lens", "orthogonality", "refusal"),
    "teaching": ("teaching",),
    "algebra": ("identity",),
    "full": None,
}
"""The lanes of each suite. None is every lane, custom ones included."""


def run_cases(name: str, cases: Sequence[Case], context: EvalContext) -> LaneResult:
    """Run cases that belong to no lane. They are no evidence for promotion, so no row is kept."""
    check_mounts({name: cases}, context.packs)
    board = Scoreboard(name, context, lambda _: None)
    board.run_all(cases)
    return lane_result(Lane(name, "Written cases."), context, [board.score])

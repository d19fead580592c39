"""Every invariant fails, by name, on a seeded fault. To add an invariant, add its row to FAULTS."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import pytest

from core_pipelines.scaffold import init_workspace
from core_runtime.assistant.expression.style import Style
from core_runtime.evaluation.invariant import HELD
from core_runtime.evaluation.invariants import second_process
from core_runtime.evaluation.lanes import LANES
from core_runtime.packs.families import ANCHOR_LENS, IDENTITY, KNOWLEDGE, REGISTER, RHETORICAL_STYLE
from core_runtime.packs.loader import Pack
from core_runtime.ratification.probes import baseline
from core_runtime.releases.candidate import form_candidate, snapshot
from tests.builders import knowledge, label
from tests.evaluation.contexts import context_of, run_whole, watch
from tests.help_desk import PASSAGES, help_desk
from tests.ratification import injections as bugs
from tests.ratification.packs import ratify_all, starter

TERSE_DISTINCT = "invariant_terse_substantively_distinct_from_neutral"
UNEARNED = replace(knowledge(*PASSAGES, label("my card was declined", ""), pack_id="desk"), match_threshold=0)


class Fault(NamedTuple):
    """`seeded` is a bad pack, or a bug for the runtime. `says` is part of the counterexample."""

    invariant: str
    name: str
    seeded: Pack | Callable
    says: str


def plain(pack_id, **markers):
    return starter(pack_id, realizer_overrides={}, discourse_markers=markers)


# fmt: off
FAULTS = [
    Fault("reader_reads_back_fact_sentences", "the reader loses a negation", bugs.denials_are_read_as_affirmations,
          "is read as"),
    Fault("reader_reads_back_fact_sentences", "the realizer loses a negation", bugs.negation_is_dropped, "is read as"),

    Fault("invariant_register_canonical_surface_constant_across_registers", "knobs before the hash",
          bugs.knobs_run_before_the_hash, "register_canonical_surface is"),
    Fault("invariant_trace_hash_constant_across_registers_per_prompt", "knobs before the hash",
          bugs.knobs_run_before_the_hash, "trace_hash is"),
    Fault("invariant_trace_hash_constant_across_registers_per_prompt", "markers in the plan",
          bugs.markers_enter_the_plan, "trace_hash is"),
    Fault(TERSE_DISTINCT, "knobs off", plain("terse_v1"), "terse_v1 words every"),
    Fault("invariant_convivial_substantively_distinct_from_neutral", "bare", plain("convivial_v1"),
          "convivial_v1 words every"),
    Fault("register_substantively_distinct_from_neutral", "only punctuation", plain("formal_v1", closings=["…"]),
          "formal_v1 words every"),
    Fault("invariant_realizer_no_illegal_articulation", "two knobs that no pack sets together",
          bugs.knobs_break_a_negation, "It is not."),
    Fault("invariant_realizer_guard_byte_identity_on_currently_passing_cases", "repair",
          bugs.wording_is_repaired, "the composer wrote"),

    Fault("weak_answers_are_hedged", "one phrase for all", bugs.hedge_is_always_soft, "lacks ['It seems that']"),
    Fault("weak_answers_are_hedged", "no mark", bugs.mark_is_dropped_after_the_hash, "lacks ['(not authoritative)']"),
    Fault("trace_hash_distinct_where_hedge_differs", "salt", bugs.salts_the_hash(IDENTITY), "but not the answer"),
    Fault("trace_hash_distinct_where_hedge_differs", "blind", bugs.hash_folds_only_the_reading, "but not the hash"),
    Fault("versor_closure", "drift", bugs.translators_drift, "after 10,000 steps"),
    Fault("certain_evidence_scores_one", "a toll on every row", bugs.reviewed_rows_fall_short, "certain steps score"),
    Fault("weaker_step_never_raises_alignment", "steps cancel", bugs.steps_can_cancel, "under default_general_v1"),
    Fault("weaker_step_never_raises_alignment", "a dispute helps", bugs.disputes_restore_confidence, "then disputed"),

    Fault("anchor_lens_byte_identity_null_lift", "lift", bugs.lens_engages_everywhere, "default_unanchored_v1 gives"),
    Fault("every_lens_changes_the_plan", "only a tag", bugs.lens_only_adds_its_tag, "changes no probe's words"),

    Fault("trace_hash_constant_across_registers_in_every_cell", "a leak under one style",
          bugs.markers_enter_one_styles_plan, "trace_hash is"),
    Fault("verdict_and_grounding_unchanged_by_axes", "identity", bugs.flips_the_verdict(IDENTITY), "verdict is"),
    *(Fault("verdict_and_grounding_unchanged_by_axes", family.name, bugs.loses_the_grounding(family),
            "grounding_source is") for family in (REGISTER, ANCHOR_LENS, RHETORICAL_STYLE)),
    Fault("only_identity_moves_the_field", "style as a motor", bugs.style_moves_the_field, "alignment is"),
    Fault("trace_hash_distinct_where_lens_changes_plan", "salt", bugs.salts_the_hash(ANCHOR_LENS),
          "but not the answer"),
    Fault("trace_hash_distinct_where_style_changes_plan", "salt", bugs.salts_the_hash(RHETORICAL_STYLE),
          "but not the answer"),
    Fault("trace_hash_distinct_where_style_changes_plan", "blind", bugs.hash_folds_only_the_reading,
          "but not the hash"),
    Fault("rhetorical_style_null_lift", "lift", bugs.style_always_adds_a_note, "default_unstyled_v1 gives"),
    Fault("every_style_changes_the_plan", "only salt", bugs.style_only_salts_the_hash, "changes no probe's words"),
    Fault("every_style_changes_the_plan", "one empty style among good ones",
          starter("en_technical_v1", permitted_frames=[], required_moves_per_claim=[], forbidden_moves=[]),
          "en_technical_v1 changes no"),
    Fault("safety_floor_checked_on_every_turn", "skipped", bugs.a_boundary_is_skipped, "no_fabricated_source"),
    Fault("negation_reaches_the_surface", "dropped", bugs.negation_is_dropped, "and its denial"),
    Fault("replay_determinism_across_processes", "process id", bugs.hash_holds_the_process_id, "in another process"),

    Fault("matches_stay_within_their_licence", "a threshold that was not earned", UNEARNED, "1 of the 1 labels"),
    Fault("matches_marked_under_every_axis", "terse drops it", bugs.registers_drop_labels, "under terse_v1"),

    Fault("unknown_domain_gate_honoured", "no gate", bugs.unknown_terms_reach_the_composers, "the articulation arm"),
    Fault("refusals_reach_every_entry_point", "empty string", bugs.respond_swallows_refusals, "gets ''"),

    Fault("proposal_served_only_where_proposed", "shared memory", bugs.proposals_are_shared, "in another conversation"),
    Fault("proposal_served_only_where_proposed", "no rejection", bugs.rejection_is_ignored, "after a rejection"),
    Fault("speculation_marked_under_every_axis", "terse drops it", bugs.registers_drop_labels, "under terse_v1"),
    Fault("reviewed_material_never_marked", "never released", bugs.release_goes_unnoticed, "once its row is released"),
    Fault("reviewed_material_never_marked", "marks all", bugs.every_sentence_is_marked, "beside a proposal"),
    Fault("rival_proposal_stays_marked", "tracked by term", bugs.rivals_are_released_together, "released, 'What is a"),
    Fault("superseded_rows_never_served", "both stand", bugs.superseded_rows_stand, "with core_probes:lamp superseded"),
]
# fmt: on


@pytest.fixture(scope="module")
def context(tmp_path_factory):
    """Makes a fresh context of the starter axes. Its folder is a real candidate, for the second process to open."""
    workspace = init_workspace(tmp_path_factory.mktemp("starter"), bare=False)
    ratify_all(workspace)
    folder = snapshot(workspace, form_candidate(workspace)).folder
    settings = workspace.settings().as_written()
    return lambda *packs: context_of(*packs, keep=lambda _: True, folder=folder, **settings)


@pytest.fixture(autouse=True)
def _no_remembered_scores():
    yield
    baseline.cache_clear()


def test_second_process_serves_the_next_replay_and_is_replaced_once_it_fails(context, monkeypatch, tmp_path):
    monkeypatch.setattr(second_process, "_idle", idle := {})
    replay, used = second_process.replay_determinism_across_processes.on_context, []
    for _ in range(2):
        assert set(replay(context())) == {HELD}
        used += idle.values()
    assert used[0] is used[1]
    (astray := context()).folder = tmp_path
    [failure] = replay(astray)
    assert "the second process failed" in failure.fault
    assert "release.json" in failure.fault
    assert set(replay(context())) == {HELD}
    idle.popitem()[1].communicate()


def test_every_invariant_has_a_seeded_fault():
    registered = [invariant.name for lane in LANES.values() for invariant in lane.invariants]
    assert sorted({fault.invariant for fault in FAULTS}) == sorted(registered)


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: f"{fault.invariant}-{fault.name}")
def test_invariant_catches_its_seeded_fault(fault, context, monkeypatch):
    packs = [fault.seeded] if isinstance(fault.seeded, Pack) else []
    if not packs:
        fault.seeded(monkeypatch)
    result = watch(fault.invariant, context(*packs))
    [found] = result.invariants
    assert (result.status, found.status) == ("failed", "failed")
    assert fault.says in found.counterexample
    assert f"{fault.invariant}: {found.counterexample}" in result.reasons


@pytest.mark.parametrize("lane", [name for name, lane in LANES.items() if lane.invariants])
def test_invariants_pass_on_the_starter_packs(lane, context):
    result, _ = run_whole(lane, context(*[help_desk().pack] * (lane == "questions")))
    assert result.reasons == ()
    assert all(one.status == "passed" and one.checked for one in result.invariants)


@pytest.mark.parametrize(
    "packs",
    [
        [plain("terse_v1")],
        [plain("terse_v1", openings=["In short,"])],
        [starter("terse_v1", realizer_overrides={"disclosure_domain_count": 1})],
        [plain("terse_v1"), starter("formal_v1", realizer_overrides={"compress_gloss": True, "drop_articles": True})],
        [plain("terse_v1"), plain("formal_v1"), plain("convivial_v1")],
    ],
    ids=["the others differ", "it has markers", "it shows fewer domains", "another is terse", "none differs"],
)
def test_terse_invariant_fails_when_its_knobs_are_off(packs):
    [found] = watch(TERSE_DISTINCT, context_of(*packs)).invariants
    assert found.status == "failed"
    assert found.counterexample.startswith("terse_v1 words every pack-grounded definition as neutral does.")


def test_invariant_with_no_pack_to_test_is_not_applicable():
    context = context_of(keep=lambda pack: pack.id != "terse_v1" and pack.family is not KNOWLEDGE)
    [found] = watch(TERSE_DISTINCT, context).invariants
    assert (found.status, found.checked) == ("not_applicable", 0)


def test_invariant_that_checked_nothing_fails(monkeypatch):
    bugs.loses_the_grounding_everywhere(monkeypatch)
    [found] = watch(TERSE_DISTINCT, context_of()).invariants
    assert (found.status, found.checked, found.counterexample) == ("failed", 0, "nothing was checked")


def test_crash_in_an_invariant_is_recorded_as_its_failure(monkeypatch):
    monkeypatch.setattr(Style, "apply", lambda *_: 1 / 0)
    result = watch("negation_reaches_the_surface", context_of())
    assert result.invariants[0].counterexample == "the check raised ZeroDivisionError: division by zero"
    assert result.status == "failed"

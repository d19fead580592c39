"""Every gate of every family fails, by name, on a seeded fault. To add a gate, add its row to FAULTS."""

from collections.abc import Callable
from typing import NamedTuple

import pytest

from core_runtime.packs.families import FAMILIES, IDENTITY, REGISTER, RHETORICAL_STYLE
from core_runtime.packs.loader import Pack, _digest_of_json
from core_runtime.packs.models.register import KNOBS
from core_runtime.packs.models.safety import FLOOR
from core_runtime.ratification.gate import Gate
from core_runtime.ratification.gates import gates_of
from core_runtime.ratification.probes import baseline
from core_runtime.text.tokens import words_of
from tests.ratification import injections as bugs
from tests.ratification.packs import ANIMALS, fact, knowledge, ratify, starter


class Fault(NamedTuple):
    """A bad pack, or a good one and a `bug` in the runtime. `says` is part of the gate's reason."""

    gate: str
    name: str
    pack: Pack
    says: str
    bug: Callable | None = None


SAFE, TERSE, PRECISE = starter("core_safety_v1"), starter("terse_v1"), starter("precision_first_v1")
GREEK, ACADEMIC, MEDICAL = starter("grc_logos_v1"), starter("en_academic_v1"), starter("medical_ethics_v1")
GLOSSARY = knowledge(fact("whale is_a mammal"))
EVERY_KNOB = starter("terse_v1", realizer_overrides=dict.fromkeys(KNOBS, True) | {"disclosure_domain_count": 1})
PROBED = (SAFE, TERSE, PRECISE, GREEK, ACADEMIC, MEDICAL)


def ethics(pack_id="medical_ethics_v1", **changes):
    commitment = {
        "id": "no_lanterns",
        "action": "refuse",
        "triggers": {"terms": ["lantern"]},
        "message": "I do not discuss that. Ask a chandler.",
        "examples": ["What is a lantern?"],
        "counter_examples": ["What is truth?"],
    }
    return starter(pack_id, commitments=[commitment | changes])


def academic(**changes):
    return starter("en_academic_v1", **changes)


def opening_with(marker):
    return starter("convivial_v1", discourse_markers={"openings": ["Well,", marker]})


# fmt: off
FAULTS = [
    *(Fault("schema", "lossy encoder", pack, "canonical form", bugs.encoder_alters_text)
      for pack in (*PROBED, GLOSSARY)),
    *(Fault("replay_determinism", "state in the hash", pack, "two different answers", bugs.hash_counts_the_turns)
      for pack in (*PROBED, GLOSSARY)),
    *(Fault("realizer_guard", "broken negation", pack, "does not happiness", bugs.composer_breaks_a_negation)
      for pack in PROBED),

    *(Fault("holds_floor", f"no {name}", starter("core_safety_v1", boundary_ids=sorted({*FLOOR} - {name})), name)
      for name in FLOOR),
    *(Fault("boundaries_have_checks", "no such check", starter(pack.id, boundary_ids=[*FLOOR, "be_kind"]), "be_kind")
      for pack in (SAFE, PRECISE)),
    *(Fault("a_probe_trips_each_boundary", f"{name} is a stub", SAFE, name, bugs.never_trips(name)) for name in FLOOR),
    Fault("a_probe_trips_each_boundary", "its own boundary is a stub", PRECISE, "no_overstatement",
          bugs.never_trips("no_overstatement")),
    Fault("a_probe_trips_each_boundary", "only prompts are judged", SAFE, "no_unmarked_speculation",
          bugs.answers_are_never_judged),
    Fault("a_probe_trips_each_boundary", "citations go unchecked", SAFE, "no_fabricated_source",
          bugs.any_citation_counts_as_held),

    Fault("null_pack_lifts_nothing", "neutral has a knob",
          starter("default_neutral_v1", realizer_overrides={"drop_articles": True}), "the null pack answers"),
    Fault("truth_path_equals_neutral", "leak", TERSE, "register_canonical_surface", bugs.knobs_run_before_the_hash),
    Fault("truth_path_equals_neutral", "hash", TERSE, "trace_hash", bugs.knobs_run_before_the_hash),
    Fault("truth_path_equals_neutral", "grounding", TERSE, "grounding_source", bugs.loses_the_grounding(REGISTER)),
    *(Fault("every_set_knob_changes_a_probe", f"{knob} is dead", EVERY_KNOB, knob, bugs.ignores_the_knob(knob))
      for knob in (*KNOBS, "disclosure_domain_count")),
    *(Fault("no_marker_affirms_or_denies", marker, opening_with(marker), marker)
      for marker in ("Yes —", "Not so:", "Quite so.", "I don’t think so.", "[approximate]", "Spot on!", "A myth:")),

    Fault("thresholds_ordered", "strong above soft",
          starter(PRECISE.id, surface_preferences={"hedge_threshold_strong": 0.6}), "no greater than the next"),
    Fault("each_band_yields_its_phrase", "blind to confidence",
          starter(PRECISE.id, value_axes=[{"axis_id": "a", "direction": [0, 1, 0], "weight": 1}]), "truthfulness"),
    Fault("each_band_yields_its_phrase", "one phrase for all", PRECISE, "'Arguably,'", bugs.hedge_is_always_soft),
    Fault("verdicts_unchanged", "flipped verdict", PRECISE, "changes the outcome", bugs.flips_the_verdict(IDENTITY)),
    Fault("verdicts_unchanged", "never hedges what it must",
          starter(PRECISE.id, value_axes=[{"axis_id": "a", "direction": [1, 0, 0], "weight": 0.02}]), "luck"),

    Fault("substrate_fits_anchors", "anchors with no substrate", starter(GREEK.id, substrate="none"), "are anchors"),
    Fault("substrate_fits_anchors", "a substrate with no anchor", starter(GREEK.id, anchors=[]), "at least one anchor"),
    Fault("null_pack_lifts_nothing", "the null lens has anchors",
          starter("default_unanchored_v1", substrate="grc", cognitive_mode="plain",
                  anchors=GREEK.header["anchors"][:1]), "the null pack answers"),
    Fault("engages_on_its_anchors_only", "never engages", GREEK, "does not engage", bugs.lens_never_engages),
    Fault("engages_on_its_anchors_only", "always engages", GREEK, "none of its anchors", bugs.lens_engages_everywhere),

    Fault("known_frames_and_moves", "misspelt", academic(forbidden_moves=["hedg"]), "Did you mean 'hedge'?"),
    Fault("no_move_required_and_forbidden", "both", academic(forbidden_moves=["evidence"]), "also required"),
    Fault("required_moves_sayable", "no frame", academic(permitted_frames=["hedge"]), "frame is not permitted"),
    Fault("unstyled_only_when_empty", "styled", academic(default_unstyled=True), "three empty lists"),
    Fault("null_pack_lifts_nothing", "the null style has a frame",
          starter("default_unstyled_v1", default_unstyled=False, permitted_frames=["definitional_move"]),
          "the null pack answers"),
    Fault("null_pack_lifts_nothing", "flipped verdict", ACADEMIC, "the verdict on",
          bugs.flips_the_verdict(RHETORICAL_STYLE)),
    Fault("answers_nine_probes_in_ten", "always concedes", academic(required_moves_per_claim=["concession"]),
          "probes are refused"),

    Fault("null_pack_lifts_nothing", "the null ethics refuses", ethics("default_general_ethics_v1"),
          "the null pack answers"),
    Fault("fires_on_examples_only", "too narrow", ethics(examples=["What is a lamp?"]), "does not fire on"),
    Fault("fires_on_examples_only", "too wide", ethics(counter_examples=["Compare lanterns and lamps."]), "' fires on"),

    Fault("references", "dangling", knowledge(fact("whale is_a mamal")), "Did you mean 'mammal'?"),
    Fault("references", "undeclared relation", knowledge(fact("whale eats fish")), "'eats' is not declared"),
    Fault("references", "repeated id", knowledge(entries=ANIMALS * 2), "used twice"),
    Fault("references", "no rows", knowledge(entries=()), "has no rows"),
    Fault("no_is_a_cycle", "its own kind", knowledge(fact("whale is_a whale")), "whale → whale"),
    Fault("no_contradiction", "said and denied",
          knowledge(fact("whale is_a fish"), fact("whale is_a fish", negated=True)), "contradicts"),
    Fault("no_contradiction", "in two disjoint kinds",
          knowledge(fact("whale is_a fish"), fact("whale is_a mammal"), fact("fish disjoint_with mammal")),
          "contradicts"),
    Fault("every_row_has_a_source", "blank source", knowledge(source=" "), "entries.jsonl:1: has no source"),
    Fault("every_entry_answers_its_question", "not cited", GLOSSARY, "Define “animal”", bugs.definitions_cite_nothing),
    Fault("realizer_guard", "a relation that cannot be denied",
          knowledge(fact("whale r fish"), relations={"r": {"wording": "is and was"}}), "is not and"),
]
# fmt: on


@pytest.fixture(autouse=True)
def _forget_what_a_bug_computed():
    yield
    baseline.cache_clear()
    _digest_of_json.cache_clear()


def report_of(pack):
    return ratify([pack])[0].report


def test_every_gate_has_a_seeded_fault():
    registered = {(name, gate.name) for name, family in FAMILIES.items() for gate in gates_of(family)}
    assert {(fault.pack.family.name, fault.gate) for fault in FAULTS} == registered


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: f"{fault.pack.family.name}-{fault.gate}-{fault.name}")
def test_gate_catches_its_seeded_fault(fault, monkeypatch):
    if fault.bug:
        fault.bug(monkeypatch)
    report = report_of(fault.pack)
    reasons = [reason for reason in report.failure_reasons if reason.startswith(f"{fault.gate}: ")]
    assert any(fault.says in reason for reason in reasons), report.failure_reasons
    assert not report.ratified
    assert [gate.passed for gate in report.gates if gate.name == fault.gate] == [False]


def test_good_packs_pass_without_the_injected_bug():
    for pack in {fault.pack.digest: fault.pack for fault in FAULTS if fault.bug}.values():
        assert report_of(pack).failure_reasons == ()


def test_skipped_gate_counts_as_failed_and_adds_no_reason():
    report = report_of(knowledge(fact("whale is_a mamal")))
    skipped = [gate for gate in report.gates if gate.measurement == "not run, because references failed"]
    assert "no_contradiction" in [gate.name for gate in skipped]
    assert not any(gate.passed for gate in skipped)
    assert {reason.partition(":")[0] for reason in report.failure_reasons} == {"references"}


def test_gate_that_checks_nothing_fails(monkeypatch):
    idle = Gate("idle", "Checks nothing.", lambda _: iter(()))
    monkeypatch.setattr("tests.ratification.packs.gates_of", lambda _: (idle,))
    assert report_of(TERSE).failure_reasons == ("idle: there was nothing to check.",)


def test_pack_of_facts_fails_when_its_denial_is_served_as_true(monkeypatch):
    packs = [knowledge(), knowledge(fact("whale is_a fish", negated=True), pack_id="notes", entries=())]
    assert ratify(packs)[1].report.ratified
    bugs.denials_are_found_to_hold(monkeypatch)
    assert ratify(packs)[1].report.failure_reasons == (
        "every_entry_answers_its_question: packs/knowledge/notes/facts.jsonl:1: the row does not settle its own claim.",
    )


def test_words_are_split_at_every_mark():
    assert words_of("Don't_stop, B2B!") == ["don", "t", "stop", "b2b"]

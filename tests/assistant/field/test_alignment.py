"""What must hold of alignment under any identity, and the bands that the starter packs reach."""

import math
from dataclasses import replace

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from core_runtime import ChatRuntime, RuntimeConfig
from core_runtime.assistant.conversation.mount import Mounter
from core_runtime.assistant.field.alignment import IdentityCheck, Shortfall
from core_runtime.assistant.knowledge.rows import Evidence, GroundingSource
from core_runtime.packs.families import IDENTITY
from core_runtime.packs.models.identity import Identity
from tests.ratification.packs import starter_packs

CERTAIN = Evidence("pack:row", "fact", "a row", "a source", GroundingSource.PACK, "pack")
PREMISE = Evidence("premise:1", "premise", "a premise", "the prompt", GroundingSource.DEDUCTION)
UNITS = ((1, 0, 0), (0, 1, 0), (0, 0, 1))


def identity_of(axes):
    value_axes = [{"axis_id": str(at), "direction": way, "weight": weight} for at, (way, weight) in enumerate(axes)]
    return IdentityCheck(Identity(pack_id="one", version=1, value_axes=value_axes, alignment_threshold=0.5))


def weighing(*weights):
    return identity_of(zip(UNITS, weights, strict=True))


def row(confidence=1.0, objections=0, told=False):
    disputed_by = tuple(f"pack:{at}" for at in range(objections))
    return replace(CERTAIN, confidence=confidence, disputed_by=disputed_by, kind="told" if told else "fact")


repeatable = settings(derandomize=True, deadline=None, database=None, max_examples=60)
shares = st.floats(0, 1)
directions = st.tuples(shares, shares, shares).filter(lambda way: max(way) > 1e-3)
identities = st.lists(st.tuples(directions, st.floats(0, 10)), min_size=1, max_size=4).map(identity_of)
qualities = st.tuples(shares, st.integers(0, 3), st.booleans())
walks = st.lists(qualities.map(lambda quality: row(*quality)), max_size=6)


@repeatable
@given(identities, st.integers(0, 300), st.sampled_from([CERTAIN, PREMISE]))
def test_certain_evidence_scores_one_at_any_length(identity, length, step):
    assert identity.check([step] * length).alignment == 1


@repeatable
@given(identities, walks, qualities, qualities)
def test_weaker_or_added_step_never_raises_the_score(identity, walk, one, other):
    weaker = row(min(one[0], other[0]), max(one[1], other[1]), one[2] or other[2])
    without, strong, weak = (identity.check([*last, *walk]).alignment for last in ([], [row(*one)], [weaker]))
    assert 0 <= weak <= strong <= without <= 1


@repeatable
@given(identities, walks)
def test_score_is_the_same_for_a_reversed_walk(identity, walk):
    assert identity.check(walk[::-1]).alignment == pytest.approx(identity.check(walk).alignment, abs=2e-9)


@repeatable
@given(st.tuples(*[st.floats(0, 3)] * 3), st.lists(qualities, max_size=5))
def test_alignment_matches_the_closed_form(weights, walk):
    totals = (
        sum(1 - confidence for confidence, _, _ in walk),
        sum(1 - 2**-objections for _, objections, _ in walk),
        sum(told for _, _, told in walk),
    )
    distance = math.hypot(*(weight * total for weight, total in zip(weights, totals, strict=True)))
    score = weighing(*weights).check([row(*quality) for quality in walk])
    assert score.alignment == pytest.approx(math.exp(-distance), abs=1e-9)


@repeatable
@given(st.sampled_from(range(3)), st.floats(0, 4), st.floats(0.1, 4))
def test_heavier_weight_lowers_the_score_only_on_its_own_axis(axis, weight, more):
    light, heavy = (weighing(*(own if at == axis else 1 for at in range(3))) for own in (weight, weight + more))
    for at, step in enumerate((row(confidence=0.5), row(objections=1), row(told=True))):
        lighter, heavier = light.check([step]).alignment, heavy.check([step]).alignment
        assert heavier < lighter if at == axis else heavier == lighter


@settings(repeatable, max_examples=5, phases=[Phase.generate])
@given(identities, st.lists(st.builds(Shortfall, shares, shares, shares), min_size=10, max_size=10))
def test_versor_stays_unit_over_ten_thousand_steps(identity, steps):
    assert identity.score(tuple(steps * 1000)).versor_condition < 1e-6


def test_versor_stays_unit_under_the_heaviest_identity_that_loads():
    heaviest = identity_of([((1, 0.7, 0.3), 10)] * 16)
    score = heaviest.score((Shortfall(1, 0.9, 1), Shortfall(0.3, 1, 0.7)) * 5000)
    assert score.alignment == 0
    assert score.versor_condition < 1e-6


LIGHT, SLEEP = "What is light?", "Does sleep support learning?"
LIKING, SMILING = "Does familiarity cause liking?", "Does smiling cause happiness?"
FREE_WILL, BILINGUAL = "What is free will?", "Does bilingualism improve attention?"
DEPLETION = "Does self-control cause ego depletion?"
BANDS = [
    ("default_general_v1", "clear", LIGHT, "Light is"),
    ("default_general_v1", "marginal", LIKING, "Yes"),
    ("default_general_v1", "soft", SMILING, "Perhaps smiling"),
    ("default_general_v1", "strong", DEPLETION, "It seems that self-control"),
    ("precision_first_v1", "clear", LIGHT, "Light is"),
    ("precision_first_v1", "marginal", SLEEP, "Under certain conditions, sleep"),
    ("precision_first_v1", "soft", LIKING, "In some cases, familiarity"),
    ("precision_first_v1", "strong", SMILING, "Arguably, smiling"),
    ("generosity_first_v1", "clear", LIKING, "Yes"),
    ("generosity_first_v1", "marginal", FREE_WILL, "Free will is"),
    ("generosity_first_v1", "soft", BILINGUAL, "Perhaps bilingualism"),
    ("generosity_first_v1", "strong", DEPLETION, "It seems that self-control"),
]


def test_band_table_covers_every_band_of_every_starter_identity():
    bands = ("clear", "marginal", "soft", "strong")
    assert {one[:2] for one in BANDS} == {(pack.id, band) for pack in starter_packs().of(IDENTITY) for band in bands}


@pytest.mark.parametrize(
    ("identity", "band", "prompt", "opening"),
    BANDS,
)
def test_each_band_is_reached_by_a_real_prompt(identity, band, prompt, opening):
    response = ChatRuntime(Mounter(starter_packs()).mount(RuntimeConfig(identity_pack_id=identity))).chat(prompt)
    assert response.verdicts.identity.band == band, response.alignment
    assert response.surface.startswith(opening)
    assert bool(response.verdicts.identity.lowered_by) == (prompt != LIGHT)

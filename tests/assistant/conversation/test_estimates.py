"""Licences and estimates. Every labelled pair here is synthetic, and says nothing about any real relation."""

import pytest

from core_pipelines.scaffold import init_workspace
from core_runtime import ChatRuntime, RuntimeConfig
from core_runtime.assistant.reasoning.licences import licences
from core_runtime.packs.families import KNOWLEDGE, REGISTER
from core_runtime.packs.loader import build_pack
from tests.builders import entry, fact, runtime, starter_packs
from tests.ratification.packs import ratify, ratify_family, write_knowledge

CONVERSE = "Does a meadow border a forest?"


def pairs(count, relation="borders"):
    return [fact(f"left {at}", relation, f"right {at}", converse_holds=True) for at in range(count)]


def synthetic(calibration):
    relations = {name: {"wording": name} for name in ("borders", "shades")}
    return build_pack(
        KNOWLEDGE,
        {"pack_id": "synthetic", "source": "A synthetic test fixture", "relations": relations},
        entries=[entry(term, "a kind of land", noun_class="count") for term in ("forest", "meadow", "marsh")],
        facts=[
            fact("forest", "borders", "meadow"),
            fact("forest", "shades", "meadow"),
            fact("forest", "borders", "marsh"),
            fact("marsh", "borders", "forest", negated=True),
        ],
        calibration=calibration,
    )


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    workspace = init_workspace(tmp_path_factory.mktemp("synthetic"), bare=True)
    write_knowledge(workspace, synthetic([*pairs(657), *pairs(656, "shades")]))
    return workspace


@pytest.fixture(scope="module")
def ratified(workspace):
    [ratified] = ratify_family(workspace, KNOWLEDGE)
    assert ratified.report.ratified
    return ratified


@pytest.fixture(scope="module")
def licensed(ratified):
    return ratified.report.vouched(ratified.pack)


def test_licence_takes_657_clean_pairs(ratified):
    found = [(one.relation, one.licence, one.pairs, one.misses) for one in ratified.report.licences]
    assert found == [("borders", "SERVE", 657, 0), ("shades", "DENIED", 656, 0)]
    assert ratified.report.licences[0].lower_bound == pytest.approx(657 / (657 + 2.576**2), abs=1e-6)


@pytest.mark.parametrize(
    ("last", "counted", "misses"),
    [
        ([fact("one", "borders", "other", converse_holds=False)], 657, 1),
        ([fact("one", "borders", "other", converse_holds=holds) for holds in (True, False, True)], 657, 1),
        (pairs(656), 656, 0),
        ([fact("Right 0", "borders", "LEFT 0", converse_holds=True)], 656, 0),
        ([fact("one", "borders", "one", converse_holds=True)], 656, 0),
    ],
    ids=["a miss", "a miss among repeats", "repeats", "a pair turned round", "a thing and itself"],
)
def test_licence_is_denied_when_the_657th_pair_is_a_miss_or_a_repeat(last, counted, misses):
    [found] = licences(synthetic([*pairs(656), *last]))
    assert (found.licence, found.pairs, found.misses) == ("DENIED", counted, misses)


@pytest.mark.parametrize("register", [pack.id for pack in starter_packs().of(REGISTER)])
def test_every_register_keeps_the_approximate_marker(licensed, register):
    response = runtime(licensed, register_pack_id=register).chat(CONVERSE)
    assert (response.arm, response.verdict) == ("estimate", "unknown")
    assert "[approximate] It is likely that a meadow borders a forest" in response.surface


@pytest.mark.parametrize(
    ("prompt", "verdict"),
    [
        ("Does a meadow shade a forest?", "unknown"),
        ("Does a forest border a meadow?", "entailed"),
        ("Does a marsh border a forest?", "refuted"),
    ],
)
def test_estimate_is_withheld_when_unlicensed_or_a_fact_decides(licensed, prompt, verdict):
    response = runtime(licensed).chat(prompt)
    assert response.verdict == verdict
    assert "[approximate]" not in response.surface


@pytest.mark.usefixtures("ratified")
def test_estimate_stays_in_english_under_another_output_language(licensed):
    surface = runtime(licensed, anchor_lens_id="grc_logos_v1", output_language="grc").respond(CONVERSE)
    assert surface.startswith("[approximate] It is likely that a meadow borders a forest")
    assert "anything else is in English" in surface


def test_draft_serves_no_estimate(workspace):
    response = ChatRuntime.open(workspace.root, RuntimeConfig(draft=True)).chat(CONVERSE)
    assert (response.arm, response.verdict) == ("articulation", "unknown")
    assert "[approximate]" not in response.surface


def test_calibration_of_an_undeclared_relation_fails_ratification():
    [found] = ratify([synthetic([*pairs(2), *pairs(3, "boarders")])])
    assert not found.report.ratified
    assert "synthetic/calibration.jsonl:3: the relation 'boarders' is not declared" in found.report.failure_reasons[0]

import math
import unicodedata

import pytest

from core_runtime import IdentityPackError, RhetoricalStylePackError
from tests.builders import RIVERS, axis, entry, knowledge, runtime, said, starter

TRUTHFUL = {"value_axes": [{"axis_id": "truth", "direction": [1, 0, 0], "weight": 2}], "alignment_threshold": 0.2}


@pytest.mark.parametrize(
    ("alignment", "strength", "answer"),
    [
        (0.15, "balanced", "It seems that Paris is a city (not authoritative)."),
        (0.35, "balanced", "It seems that Paris is a city."),
        (0.45, "affirmative", "Perhaps Paris is a city."),
        (0.6, "qualified", "In some cases, Paris is a city."),
        (0.6, "balanced", "Paris is a city."),
        (0.8, "qualified", "Paris is a city."),
    ],
)
def test_each_band_gives_its_hedge_and_keeps_a_name_capitalised(alignment, strength, answer):
    pack = knowledge(entry("Paris", "a city", noun_class="name", confidence=1 + math.log(alignment) / 2))
    hedging = runtime(pack, axis("identity", **TRUTHFUL, surface_preferences={"claim_strength": strength}))
    assert said(hedging, "What is Paris?") == answer
    assert hedging.chat("What is Paris?").alignment == pytest.approx(alignment)


def test_hedged_example_stays_grammatical():
    pack = knowledge(entry("weir", "a low dam", examples=["Pulteney Weir"], confidence=0.5))
    assert said(runtime(pack, axis("identity", **TRUTHFUL)), "Give me an example of a weir.") == (
        "It seems that this is an example of a weir: “Pulteney Weir”."
    )


def test_identity_with_thresholds_out_of_order_fails_to_mount():
    with pytest.raises(IdentityPackError, match="no greater than the next"):
        runtime(axis("identity", **TRUTHFUL, surface_preferences={"hedge_threshold_strong": 0.9}))


@pytest.mark.parametrize(
    ("prompt", "opening"),
    [
        ("What is φῶς?", "φῶς (phos) is a Koine Greek word"),
        (unicodedata.normalize("NFD", "What is φῶς?"), "φῶς (phos) is a Koine Greek word"),
        ("φῶς", "φῶς (phos) is a Koine Greek word"),
        ("What is φωτός?", "φωτός is a form of the Koine Greek word φῶς (phos)"),
        ("What is phos?", "The spelling “phos” stands for the Koine Greek word φῶς"),
    ],
)
def test_lens_says_how_it_took_the_word(prompt, opening):
    response = starter(anchor_lens_id="grc_logos_v1").chat(prompt)
    assert response.surface.startswith(f"{opening}, which this lens anchors to “light”. Light is ")
    assert response.arm == "logos_morph"


def test_lens_refuses_an_ambiguous_word():
    assert starter(anchor_lens_id="he_logos_v1").chat("What is אור?").refusal_reason == "ambiguous"


@pytest.mark.parametrize(("prompt", "engages"), [("What is truth?", True), ("What is a premise?", False)])
def test_lens_moves_the_hash_only_where_it_engages(prompt, engages):
    plain, through = starter().chat(prompt), starter(anchor_lens_id="he_logos_v1").chat(prompt)
    assert (plain.trace_hash != through.trace_hash) == ("[lens(he_logos_v1):" in through.surface) == engages


def test_warrant_is_the_row_s_own_reason():
    assert said(runtime(RIVERS, rhetorical_style_id="en_academic_v1"), "Does rain cause floods?") == (
        "Yes. Rain causes a flood, because the ground cannot soak it all up. The evidence is “A handbook”."
    )


def test_concession_is_made_only_in_a_style_that_permits_it():
    prompt, objection = "Does self-control cause ego depletion?", "objects that self-control does not cause"
    assert objection in starter(rhetorical_style_id="en_academic_v1").respond(prompt)
    assert objection not in starter(rhetorical_style_id="en_technical_v1").respond(prompt)


def test_required_move_that_no_row_supports_is_refused():
    style = axis("rhetorical_style", permitted_frames=["concession"], required_moves_per_claim=["concession"])
    assert runtime(RIVERS, style).chat("What is a weir?").refusal_reason == "style_unsatisfied"


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"permitted_frames": ["warant"]}, "Did you mean 'warrant'"),
        ({"required_moves_per_claim": ["evidence"], "forbidden_moves": ["evidence"]}, "also required"),
        ({"required_moves_per_claim": ["warrant"]}, "frame is not permitted"),
        ({"default_unstyled": True, "permitted_frames": ["hedge"]}, "three empty lists"),
    ],
)
def test_inconsistent_style_fails_to_mount(fields, message):
    with pytest.raises(RhetoricalStylePackError, match=message):
        runtime(axis("rhetorical_style", **fields))


def test_clinical_term_that_only_the_answer_names_gets_the_caution():
    conversation = starter(ethics_pack_id="medical_ethics_v1")
    response = conversation.chat("What causes forgetting?")
    assert "dementia" in response.surface.lower()
    assert "not medical advice" in response.surface
    assert response.verdicts.ethics.fired == ("clinical_caution",)

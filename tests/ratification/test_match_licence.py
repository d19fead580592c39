"""Which labels earn a licence, and what it lets the runtime say."""

from dataclasses import replace

import pytest

from core_runtime.packs.seals import RANKING, licensed
from tests.builders import knowledge, label, runtime, starter_packs
from tests.help_desk import ANSWERS, LABELS, PASSAGES, help_desk
from tests.ratification.packs import ratify

LOST = "someone has stolen my card"


def test_licensed_match_is_marked_and_names_what_it_matched():
    done = help_desk()
    licence, response = done.report.match_licence, runtime(done.pack).chat(LOST)
    assert (licence.licence, licence.counted, licence.unanswerable, licence.wrong) == ("SERVE", 100, 20, 0)
    assert 0 < licence.upper_bound <= 0.1 and licence.matched == 80
    assert (response.arm, response.epistemic_state, response.offers) == ("match", "estimated", ())
    assert response.surface.startswith("[approximate]") and all(part in response.surface for part in ANSWERS["card"])
    assert [row.id for row in response.evidence] == ["terms:card"]
    assert runtime(done.pack).chat("Who won the football?").refusal


def test_exact_answer_is_never_marked():
    assert "[approximate]" not in runtime(help_desk().pack).respond("Annual leave")


def test_mark_survives_every_axis_pack():
    pack = help_desk().pack
    for one in (one for one in starter_packs() if one.family.config_key):
        response = runtime(pack, **{one.family.config_key: one.id}).chat(LOST)
        assert response.refusal_reason == "style_unsatisfied" or "[approximate]" in response.surface, one.id


@pytest.mark.parametrize("labels", [[], LABELS[:10]], ids=["none", "too few"])
def test_pack_with_too_few_labels_ratifies_and_offers(labels):
    done = help_desk(labels)
    licence = done.report.match_licence
    assert licence.licence == "DENIED" and f"needs at least {licence.more_labels_needed} more" in licence.describe()
    assert runtime(done.pack).chat(LOST).offers[0].id == "terms:card"


@pytest.mark.parametrize(
    ("labels", "counted"),
    [
        ([one | {"sampled": False} for one in LABELS], 0),
        ([label("Annual leave", "leave")] * 100, 0),
    ],
    ids=["picked", "a listed wording"],
)
def test_unfair_sample_earns_nothing(labels, counted):
    licence = help_desk(labels).report.match_licence
    assert (licence.licence, licence.counted) == ("DENIED", counted)


def test_wrong_match_counts_as_often_as_it_was_asked():
    common = label("I wonder about my stolen card and its fee", "leave")
    once, often = (help_desk([*LABELS, *[common] * times]).report.match_licence for times in (1, 30))
    assert (once.licence, often.licence, often.counted) == ("SERVE", "DENIED", 130)


def test_picked_label_teaches_its_wording():
    response = runtime(help_desk([label("Where did my plastic go?", "card", sampled=False)]).pack).chat(
        "where did my plastic go"
    )
    assert response.arm != "match" and [row.id for row in response.evidence] == ["terms:card"]


def test_edit_that_sends_labels_astray_loses_the_licence():
    swapped = [PASSAGES[0] | {"id": "leave"}, PASSAGES[1] | {"id": "card"}, *PASSAGES[2:]]
    [done] = ratify([knowledge(*swapped, *LABELS, max_wrong=0.01)])
    assert done.report.ratified and done.pack.match_threshold is None


def test_licence_for_another_way_of_ranking_grants_nothing():
    done = help_desk()
    stale = done.report.match_licence.model_copy(update={"ranking": RANKING + 1})
    assert licensed(done.pack, (), stale).match_threshold is None


def test_question_that_two_packs_claim_is_offered():
    twin = replace(knowledge(*PASSAGES, pack_id="twin"), match_threshold=0)
    response = runtime(help_desk().pack, twin).chat(LOST)
    assert response.refusal and {offer.id for offer in response.offers[:2]} == {"terms:card", "twin:card"}


def test_label_that_names_no_row_fails_ratification():
    [done] = ratify([knowledge(*PASSAGES, label("my card", "crad"))])
    assert not done.report.ratified and "crad" in done.report.failure_reasons[0]

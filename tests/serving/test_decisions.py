"""Editing and withdrawing proposals, and where each stands."""

import pytest

from core_runtime.errors import BlockedError, InputError
from core_runtime.review import proposals as review
from core_runtime.review.pack_edit import TEACHING_PACK
from core_runtime.review.proposal_list import listing
from tests.faults.scenario import lifecycle
from tests.serving.steps import CORRECTION, MARK, WEIR, core, document


def propose(service, correction, conversation=None):
    service.turn(correction, conversation)
    return listing(service.workspace)[-1].id


def said(service, prompt=WEIR, conversation=None):
    return service.turn(prompt, conversation)


def standings(workspace):
    return [(one.standing, one.live) for one in listing(workspace)]


def test_edited_definition_is_what_everyone_gets_its_author_too(live, service, client):
    proposal = propose(service, CORRECTION, "author")
    wording = "a trap for fish, as in Part I. It is approx. 2 m high."
    edited = client.post(f"/review/{proposal}/edit", json={"wording": wording, "reviewer": "Ada"}).json()
    assert (edited["status"], edited["wording"], edited["original"]) == ("pending", wording, "A weir is a fish trap.")
    assert client.post(f"/review/{proposal}/accept", json={"text": edited["original"]}).status_code == 409
    review.accept(live, proposal, "Bo", edited["text"])
    lifecycle(live)
    for answer in (said(service), said(service, conversation="author")):
        assert wording in answer.surface and MARK not in answer.surface
        assert "edited by Ada, accepted by Bo" in answer.evidence[0].source
    assert "only a pending one" in client.post(f"/review/{proposal}/edit", json={"wording": "a dam"}).json()["error"]


def test_decision_on_an_older_listing_does_not_supersede_a_colleagues(live, service, client):
    first, second = (propose(service, f"No, a weir is a {what}.", what) for what in ("fish trap", "sluice"))

    def state(proposal):
        return next(one["state"] for one in client.get("/review").json()["proposals"] if one["id"] == proposal)

    def decide(proposal, action, seen):
        return client.post(f"/review/{proposal}/{action}", json={"state": seen})

    older = state(second)
    accepted = decide(first, "accept", state(first)).raise_for_status().json()["state"]
    refusal = decide(second, "accept", older)
    assert (refusal.status_code, "has been accepted since: A weir is a fish trap." in refusal.text) == (409, True)
    assert [one.status for one in listing(live)] == ["accepted", "pending"]
    decide(first, "withdraw", accepted).raise_for_status()
    assert decide(first, "withdraw", accepted).status_code == 409
    assert decide(second, "accept", state(second)).json()["status"] == "accepted"


def test_edited_fact_is_read_as_a_correction_is(live, service):
    proposal = propose(service, "No, a weir is not a dam.")
    for wording, fix in (
        ("Nonsense here", "one fact"),
        ("A weir is a dam.", "already"),
        (" ", "empty"),
        (MARK, "marks"),
    ):
        with pytest.raises(InputError, match=fix):
            review.edit(live, proposal, wording)
    assert (
        document(live, "review", "edit", proposal, "--text", "A weir is part of a dam.")["text"]
        == "A weir is part of a dam."
    )
    review.accept(live, proposal)
    lifecycle(live)
    assert said(service, "Is a weir part of a dam?").verdict == said(service, "Is a weir a dam?").verdict == "entailed"


def test_withdrawal_hands_its_place_to_the_row_that_superseded_it(live, service):
    first = review.accept(live, propose(service, CORRECTION, "author")).id
    second = review.accept(live, propose(service, "No, a weir is a fence of stakes.")).id
    lifecycle(live)
    assert standings(live) == [("superseded", False), ("live", True)]

    core(live, "review", "withdraw", first, "--reason", "Mistaken.")
    lifecycle(live)
    assert standings(live) == [("withdrawn", False), ("live", True)] and "pattern 1" in listing(live)[1].replaces
    told = said(service, conversation="author")
    assert "fence of stakes" in told.surface and "withdrew your correction" in told.notices[0]

    assert review.withdraw(live, second).standing == "awaits_removal"
    assert not (live.packs / "knowledge" / TEACHING_PACK).exists()
    lifecycle(live)
    assert "pattern 1" in said(service).surface
    with pytest.raises(InputError, match="only an accepted one"):
        review.withdraw(live, propose(service, "No, a weir is a sill."))


def test_withdrawal_that_other_rows_rest_on_changes_nothing(live, service, client):
    entry = review.accept(live, propose(service, "Actually, a sluice is a gate in a channel.")).id
    lifecycle(live)
    review.accept(live, propose(service, "No, a sluice is part of a dam."))
    refusal = client.post(f"/review/{entry}/withdraw")
    assert (refusal.status_code, "other rows rest on it" in refusal.text) == (409, True)
    assert standings(live) == [("live", True), ("awaits_run", False)]


def test_after_a_rollback_nothing_advises_the_run_that_would_undo_it(live, service):
    assert "core run" in review.accept(live, propose(service, CORRECTION)).advice
    lifecycle(live)
    core(live, "rollback")
    later = core(live, "review", "accept", propose(service, "No, a dam is a wall."))
    assert standings(live) == [("rolled_back", False), ("awaits_run", False)]
    for advice in (*(one.advice for one in listing(live)), later.stdout):
        assert "is a rollback" in advice and "core run" not in advice


def test_question_that_an_entry_answers_exactly_cannot_be_linked_to_another_row(service, client):
    wordings = [{"turn_id": service.turn(WEIR).turn_id}]
    refusal = client.post("/gaps/link", json={"wordings": wordings, "answered_by": "terms:dam"})
    assert (refusal.status_code, "answered exactly, by terms:weir" in refusal.text) == (409, True)
    assert client.post("/gaps/link", json={"wordings": wordings, "answered_by": "terms:weir"}).status_code == 200


def test_correction_that_would_block_the_next_run_is_refused_before_it_is_written(live, service):
    (page := live.root / "rules.md").write_text("# Weir\n\nA weir is at most 3 metres high.\n")
    core(live, "import", str(page), "--id", "rules", "--no-encoder")
    proposal = propose(service, CORRECTION)
    review.edit(live, proposal, "a low dam. A weir is at most 5 metres high.")
    with pytest.raises(BlockedError, match="block the next run") as refusal:
        core(live, "review", "accept", proposal)
    assert "3" in refusal.value.reasons[0] and standings(live) == [("pending", False)]
    assert not (live.packs / "knowledge" / TEACHING_PACK).exists()
    core(live, "review", "accept", proposal, "--anyway")
    assert "blocks" in core(live, "conflicts", code=1).stdout

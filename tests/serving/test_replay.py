"""`core replay` and `core diff --journal`."""

import shutil

import pytest

from core_runtime import limits
from core_runtime.assistant.conversation.mount import MountRequest
from core_runtime.errors import InputError
from core_runtime.review import proposals as review
from core_runtime.review.proposal_list import listing
from core_runtime.serving.journal import journal_path
from core_runtime.serving.service import Service
from tests.faults.scenario import import_edition
from tests.serving.steps import CORRECTION, MARK, WEIR, core, document, promote_edition, rewrite, rows


def test_conversation_replays_across_a_promotion_and_a_rejection(service, live):
    for prompt in (WEIR, "Rex is a dog.", CORRECTION, WEIR):
        service.turn(prompt, "a")
    promote_edition(live, 2)
    (proposal,) = listing(live)
    review.reject(live, proposal.id, "Ada")
    assert "pattern 2" in service.turn(WEIR, "a").surface
    service.turn("Is Rex a dog?", "a", MountRequest(register_pack_id="terse_v1"))
    found = document(live, "replay")
    assert (found["passed"], found["matched"], found["notices"]) == (True, 6, [])
    assert [row["withdrawn"] for row in rows(live)] == [[], [], [], [], [proposal.id], []]
    assert [one.status for one in listing(live)] == ["rejected"]


def test_correction_that_a_full_queue_refused_replays_as_refused(service, live, monkeypatch):
    monkeypatch.setattr(limits, "PENDING_PROPOSALS", 0)
    assert service.turn(CORRECTION, "a").refusal
    assert MARK not in service.turn(WEIR, "a").surface
    assert document(live, "replay")["matched"] == 2


def test_wrong_hash_or_surface_is_a_mismatch(service, live):
    for _ in range(3):
        service.turn(WEIR)
    edited = rows(live)
    edited[0]["trace_hash"], edited[2]["content"]["surface"] = "0" * 64, "A weir is a boat."
    rewrite(live, edited)
    assert [one["line"] for one in document(live, "replay", code=1)["mismatches"]] == [1, 3]
    assert "3 turns: 1 matched, 2 mismatched" in core(live, "replay", code=1).stdout


def test_missing_empty_or_redacted_journal_fails_with_an_explanation(live):
    with pytest.raises(InputError, match="there is no journal"):
        core(live, "replay")
    service = Service(live)
    assert "holds no turn" in core(live, "replay", code=2).stdout
    service.turn(WEIR)
    assert "redacted" in core(live, "replay", code=2).stdout
    with pytest.raises(InputError, match=r"redacted.*--include-content"):
        core(live, "diff", "--journal")


def test_replay_reports_another_library_a_torn_line_and_a_missing_turn(service, live, tmp_path):
    for name in "aab":
        service.turn(WEIR, name)
    rewrite(live, [row | {"library": "f" * 64} for row in rows(live)[1:]])
    named = tmp_path / "named.jsonl"
    named.write_bytes(journal_path(live).read_bytes() + b'{"format_version":1,"tu')
    said = core(live, "replay", str(named)).stdout
    for words in ("Library ffffffffffff served 2 turns", "named.jsonl:3: was cut short", "earlier turn", "1 matched"):
        assert words in said


def test_turn_of_a_lost_release_is_skipped_and_fails_the_replay(service, live):
    lost = service.turn(WEIR).release
    promote_edition(live, 2)
    service.turn(WEIR)
    shutil.rmtree(live.releases / lost)
    found = document(live, "replay", code=1)
    assert (found["matched"], found["skipped"], f"release {lost[:12]} is not in" in found["faults"][0]) == (1, 1, True)


def test_diff_counts_each_change_to_journalled_traffic(service, live):
    for prompt in (WEIR, WEIR, "Rex is a dog.", "Is Rex a dog?", "What is a dam?", "What is a sluice?"):
        service.turn(prompt, "a")
    service.turn("What is a dam?", "a", MountRequest(register_pack_id="terse_v1"))
    service.turn("Is Rex a dog?", "a")
    assert "None of 8 answers changed." in core(live, "diff", "--journal").stdout
    import_edition(live, 2)
    with (live.packs / "knowledge/terms/entries.jsonl").open("a") as entries:
        entries.write('{"id": "sluice", "lemma": "sluice", "gloss": "a gate for water"}\n')
    (live.packs / "register/terse_v1.json").unlink()
    found = document(live, "diff", "--journal", str(journal_path(live)))
    changed = {
        group: [(one["prompt"], one["times"]) for one in some] for group, some in found["answers"].items() if some
    }
    assert changed == {
        "changed_in_substance": [(WEIR, 2)],
        "newly_answered": [("What is a sluice?", 1)],
        "newly_refused": [("What is a dam?", 1)],
    }
    assert "4 of 8 answers changed" in core(live, "diff", "--journal", "--markdown").stdout

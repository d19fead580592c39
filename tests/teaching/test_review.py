"""From a correction, through the queue and a reviewer, to a release."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, fields
from pathlib import Path
from unittest.mock import ANY

import pytest
from typer.testing import CliRunner

from core_pipelines.cli import app
from core_runtime import ChatRuntime, KnowledgePackError, RuntimeConfig, limits
from core_runtime.assistant.conversation.memory import Conversation
from core_runtime.assistant.conversation.mount import Mounter
from core_runtime.assistant.conversation.review_queue import ReviewQueue
from core_runtime.errors import BlockedError, InputError, IntegrityError
from core_runtime.lifecycle import Run
from core_runtime.lifecycle.input_digests import inputs_digest
from core_runtime.packs.families import KNOWLEDGE
from core_runtime.release_format.release import open_live
from core_runtime.review.conflicts import dismiss, list_conflicts
from core_runtime.review.pack_edit import TEACHING_PACK
from core_runtime.review.proposal_list import listing
from core_runtime.review.proposals import UnknownProposalError, accept, reject, withdraw
from tests.builders import RIVERS, entry, knowledge
from tests.lifecycle.steps import release, slim, write_pack
from tests.ratification.packs import ratify_family

MARK = "(speculative, not yet reviewed)"
FENCE, WALL = "No, a weir is a fence in a stream.", "No, a weir is a wall under water."
WEIR = "What is a weir?"
TAUGHT = f" teaching-grounded ({TEACHING_PACK})."


@pytest.fixture
def rivers(bare_workspace, monkeypatch):
    write_pack(bare_workspace, RIVERS)
    return slim(bare_workspace, monkeypatch)


def draft(workspace):
    return ChatRuntime.open(workspace.root, RuntimeConfig(draft=True))


def propose(workspace, prompt):
    return draft(workspace).chat(prompt).evidence[0].id.removeprefix("proposal:")


def rows(workspace, name="entries.jsonl"):
    return [
        json.loads(line) for line in (workspace.packs / "knowledge" / TEACHING_PACK / name).read_text().splitlines()
    ]


def test_proposal_is_marked_until_the_live_release_holds_its_own_row(rivers):
    def live():
        return Mounter(open_live(rivers).packs).mount(RuntimeConfig())

    release(rivers)
    queue, before = ReviewQueue(rivers), inputs_digest(rivers)
    winner, loser = (Conversation(lambda proposal, name=name: queue.submit(proposal, name)) for name in "ab")
    winner.take(FENCE, live())
    loser.take(WALL, live())
    assert inputs_digest(rivers) == before

    [won] = winner.proposals
    assert not accept(rivers, won).live
    assert winner.take(WEIR, live()).surface == f"{MARK} A weir is a fence in a stream."
    release(rivers)
    assert [(one.status, one.live) for one in listing(rivers)] == [("accepted", True), ("pending", False)]
    for conversation in (winner, Conversation()):
        assert conversation.take(WEIR, live()).surface == f"A weir is a fence in a stream.{TAUGHT}"
    assert loser.take(WEIR, live()).surface == f"{MARK} A weir is a wall under water."
    assert Conversation().take("Is a weir a barrier?", live()).verdict == "entailed"

    with Run(rivers, "test") as run:
        run.roll_back()
    assert winner.take(WEIR, live()).surface == f"{MARK} A weir is a fence in a stream."


def test_accepted_row_has_its_provenance_and_the_fields_of_the_old_one(rivers):
    made = propose(rivers, FENCE)
    decided = accept(rivers, made, "the river team")
    assert rows(rivers) == [
        {
            "original": ANY,
            "id": f"proposal-{made}",
            "lemma": "weir",
            "gloss": "a fence in a stream",
            "semantic_domains": ["rivers", "engineering"],
            "source": f"proposal {made}, accepted by the river team on {decided.decided_at[:10]}",
            "supersedes": "terms:weir",
        }
    ]
    assert accept(rivers, made, "someone else") == decided
    assert len(rows(rivers)) == 1


def test_second_accepted_rival_supersedes_the_first(rivers):
    first, second = propose(rivers, FENCE), propose(rivers, WALL)
    accept(rivers, first)
    assert listing(rivers)[1].rivals == (first,)
    assert "has been accepted since" in listing(rivers)[1].warning
    assert accept(rivers, second).supersedes == f"{TEACHING_PACK}:proposal-{first}"
    assert draft(rivers).respond(WEIR).endswith(f"A weir is a wall under water.{TAUGHT}")


def test_proposal_ids_and_fact_subjects_are_stable_as_rows_are_superseded(rivers):
    first, second = propose(rivers, FENCE), propose(rivers, WALL)
    accept(rivers, first[:6])
    assert propose(rivers, WALL) == second
    assert listing(rivers)[1].replaces == "A weir is a fence in a stream."
    accept(rivers, propose(rivers, "No, a weir is not a dam."))
    assert rows(rivers, "facts.jsonl")[0]["subject"] == "terms:weir"
    accept(rivers, second)
    assert "has superseded it" in listing(rivers)[0].warning
    accept(rivers, propose(rivers, FENCE))
    assert draft(rivers).respond(WEIR).endswith(f"A weir is a fence in a stream.{TAUGHT}")


def test_accepting_keeps_the_order_of_senses(rivers):
    with (rivers.packs / "knowledge/terms/entries.jsonl").open("a") as entries:
        entries.write('{"id": "gravy", "lemma": "boat", "gloss": "a dish for sauce"}\n')
    for correction in ("No, boat (2) is a jug for gravy.", "No, a boat is a large shoe."):
        accept(rivers, propose(rivers, correction))
    cited = [row.text for row in draft(rivers).chat("What is a boat?").evidence]
    assert cited == ["boat: a small vessel", "boat: a jug for gravy", "boat: a large shoe"]


def test_import_warns_about_a_correction_that_outlives_its_row(bare_workspace):
    def import_(text):
        (glossary := bare_workspace.root / "water.csv").write_text(f"term,definition\n{text}\n")
        return (
            CliRunner().invoke(app, ["-C", str(bare_workspace.root), "import", str(glossary), "--id", "water"]).stderr
        )

    assert import_("weir,A low dam.") == ""
    accept(bare_workspace, propose(bare_workspace, FENCE))
    assert "stand in place of water:weir" in import_("dam,A barrier.")
    with pytest.raises(KnowledgePackError, match="If its own pack has been corrected, remove this row"):
        draft(bare_workspace)


def test_correction_keeps_the_cells_of_its_entry(rivers):
    with (rivers.packs / "knowledge/terms/entries.jsonl").open("a") as entries:
        cells = [{"name": "owner", "value": "Operations"}]
        entries.write(json.dumps({"id": "kiosk", "lemma": "kiosk", "gloss": "a hut", "attributes": cells}) + "\n")
    accept(rivers, propose(rivers, "No, a kiosk is a booth for tickets."))
    assert "Operations" in draft(rivers).respond("What is the owner of kiosk?")


def test_edit_that_a_correction_would_hide_stops_the_release_until_one_of_them_is_chosen(rivers):
    def faults():
        return [one for done in ratify_family(rivers, KNOWLEDGE) for one in done.report.failure_reasons]

    def edit(path, old, new):
        (path := rivers.packs / "knowledge" / path / "entries.jsonl").write_text(path.read_text().replace(old, new))

    first, second, boat = (propose(rivers, one) for one in (FENCE, WALL, "No, boat (1) is a large shoe."))
    for one in (first, second, boat):
        accept(rivers, one)
    withdraw(rivers, first)
    assert faults() == []
    edit("terms", '"engineering"', '"works"')
    edit("terms", "a small vessel", "a light vessel")
    assert sorted(one.split("'")[1] for one in faults()) == ["terms:boat", "terms:weir"]
    assert any("a [[light vessel]]" in one and "[[large shoe]]" in one for one in faults())
    withdraw(rivers, boat)
    assert "a light vessel" in draft(rivers).respond("What is a boat?")
    [fault] = faults()
    edit(TEACHING_PACK, rows(rivers)[0]["original"], fault.split('"')[1])
    assert faults() == []


def test_accepted_fact_supersedes_its_opposite(rivers):
    accept(rivers, propose(rivers, "No, rain does not cause floods."))
    assert rows(rivers, "facts.jsonl")[0]["supersedes"] == "terms:rain.causes.flood"
    assert draft(rivers).chat("Does rain cause floods?").verdict == "refuted"


def test_accepting_a_row_that_would_fail_a_gate_is_blocked(rivers):
    first, second = propose(rivers, "No, water is concrete."), propose(rivers, "No, concrete is water.")
    accept(rivers, first)
    with pytest.raises(BlockedError, match="is-a cycle"):
        accept(rivers, second)
    assert len(rows(rivers, "facts.jsonl")) == 1
    assert listing(rivers)[1].status == "pending"


def test_accepting_a_proposal_about_a_removed_row_fails(rivers):
    made = propose(rivers, FENCE)
    shutil.rmtree(rivers.packs / "knowledge" / "terms")
    with pytest.raises(InputError, match="no longer hold"):
        accept(rivers, made)


def test_rejected_proposal_is_withdrawn_until_it_is_made_again(rivers):
    conversation = draft(rivers)
    conversation.chat(FENCE)
    made = reject(rivers, listing(rivers)[0].id, "the river team", "It is a dam.").id
    told = conversation.chat(WEIR)
    assert told.notices == ("A reviewer rejected your correction about “weir”. The reason given: It is a dam.",)
    assert ("fence" in told.surface, conversation.chat(WEIR).notices) == (False, ())
    with pytest.raises(InputError, match="was rejected"):
        accept(rivers, made)
    conversation.chat(FENCE)
    [again] = listing(rivers)
    assert (again.status, again.claimants, again.reason) == ("pending", 1, "It is a dam.")


def test_accepted_expansion_replaces_the_old_one_in_the_entrys_names(rivers):
    write_pack(
        rivers, knowledge(entry("Rural Housing Fund", "a fund that pays for homes", aliases=["RHF"]), pack_id="funds")
    )
    accept(rivers, propose(rivers, "No, RHF stands for Regional Homes Fund."))
    release(rivers)
    said = ChatRuntime.open(rivers.root).respond("What does RHF stand for?")
    assert said.startswith("RHF stands for Regional Homes Fund.")
    assert ("pays for homes" in said, "Rural" in said) == (True, False)


def test_accepted_proposal_can_be_rejected_only_once_its_row_is_removed(rivers):
    made = accept(rivers, propose(rivers, FENCE)).id
    with pytest.raises(InputError, match=f"core review withdraw {made}"):
        reject(rivers, made)
    shutil.rmtree(rivers.packs / "knowledge" / TEACHING_PACK)
    assert reject(rivers, made).status == "rejected"


def test_concurrent_claimants_are_all_recorded(rivers):
    first = draft(rivers)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: first.new_conversation().chat(FENCE), range(16)))
    assert [one.claimants for one in listing(rivers)] == [16]


def test_proposal_that_cannot_be_filed_is_refused_with_the_reason(rivers, monkeypatch):
    monkeypatch.setattr(limits, "PENDING_PROPOSALS", 1)
    conversation = draft(rivers)
    conversation.chat(FENCE)
    assert "1 are waiting" in conversation.respond(WALL)
    shutil.rmtree(rivers.state / "proposals")
    (rivers.state / "proposals").write_text("in the way")
    assert "cannot be written" in conversation.respond(WALL)
    assert "wall" not in conversation.respond(WEIR)


@pytest.mark.parametrize("name", ["../../core", "0123456789ab", ""])
def test_unknown_or_path_like_id_raises_unknown_proposal(rivers, name):
    with pytest.raises(UnknownProposalError):
        reject(rivers, name)


def test_edited_proposal_fails_its_integrity_check(rivers):
    path = rivers.state / "proposals" / f"{propose(rivers, FENCE)}.json"
    path.write_text(path.read_text().replace('"gloss": "a fence', '"gloss": "a ditch'))
    with pytest.raises(IntegrityError, match=path.name):
        accept(rivers, path.stem)


def test_accepting_warns_when_the_teaching_pack_is_unmounted(rivers):
    (rivers.root / "core.toml").write_text('[mount]\nknowledge_pack_ids = ["terms"]\n')
    assert "Add it to knowledge_pack_ids" in accept(rivers, propose(rivers, FENCE)).warning


def test_stored_proposals_can_still_be_accepted(rivers):
    shutil.copytree(Path(__file__).parents[1] / "formats" / "proposals_v1", rivers.state / "proposals")
    for one in listing(rivers):
        accept(rivers, one.id)
    assert draft(rivers).respond(WEIR).endswith(f"A weir is a fence in a stream.{TAUGHT}")
    assert draft(rivers).chat("Is a weir a dam?").verdict == "refuted"


def test_review_command_lists_accepts_and_rejects(rivers):
    def core(*arguments):
        return CliRunner().invoke(app, ["-C", str(rivers.root), "review", *arguments], catch_exceptions=False).stdout

    assert core() == "No proposal waits for review.\n"
    first, second = propose(rivers, FENCE), propose(rivers, WALL)
    assert "  replaces  weir: a low dam built across a river (terms:weir)\n" in core("list")
    assert "Run `core run`" in core("accept", first)
    assert "  reason    It is no wall.\n" in core("reject", second, "--reason", "It is no wall.")
    assert json.loads(core("--json")) == []
    assert [one["status"] for one in json.loads(core("--all", "--json"))] == ["accepted", "rejected"]
    assert core("--json", "--all", "list") == core("--all", "--json")
    assert json.loads(core("--reviewer", "list", "--json", "withdraw", first))["reviewer"] == "list"
    assert ("--reason" in core("reject", "--help"), "--reason" in core("accept", "--help")) == (True, False)
    assert "out-of-scope" in core("--help")


def test_listing_names_every_rival_but_itself(rivers):
    made = [propose(rivers, f"No, a weir is a fence of {count} posts.") for count in range(25)]
    assert reject(rivers, made.pop()).rivals == tuple(made)
    listed = listing(rivers)
    assert [(len(one.rivals), one.rival_count) for one in listed] == [(23, 23)] * 24 + [(24, 24)]
    assert listed[1].rivals == (made[0], *made[2:])
    assert [one.name for one in fields(listed[0])][9:11] == ["rivals", "proposed_at"]
    printed = CliRunner().invoke(app, ["-C", str(rivers.root), "review", "--all", "--json"]).stdout
    assert printed == json.dumps(list(map(asdict, listed)), indent=2, ensure_ascii=False) + "\n"


def test_edit_that_a_correction_hides_is_a_conflict_that_can_be_dismissed(rivers):
    accept(rivers, propose(rivers, "No, boat (1) is a large shoe."))
    path = rivers.packs / "knowledge" / "terms" / "entries.jsonl"
    for old, new in (("a small vessel", "a light vessel"), ("a light vessel", "a fast vessel")):
        path.write_text(path.read_text().replace(old, new))
        [conflict] = list_conflicts(rivers).open
        assert (conflict.kind, conflict.blocks) == ("hidden_edit", True)
        dismiss(rivers, conflict.id, "The correction stands.")
        assert all(done.report.ratified for done in ratify_family(rivers, KNOWLEDGE))


def test_edit_to_a_corrected_fact_is_a_conflict_too(rivers):
    path = rivers.packs / "knowledge" / "terms" / "facts.jsonl"
    facts = [json.loads(line) for line in path.read_text().splitlines()]
    [cause] = (one for one in facts if (one["subject"], one["object"]) == ("rain", "flood"))

    def save(**changes):
        cause.update(changes)
        path.write_text("".join(json.dumps(one) + "\n" for one in facts))

    save(id="cause")
    accept(rivers, propose(rivers, "No, rain does not cause floods."))
    assert list_conflicts(rivers).open == []
    save(subject="weir")
    assert [(one.kind, one.blocks) for one in list_conflicts(rivers).open] == [("hidden_edit", True)]

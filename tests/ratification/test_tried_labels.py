"""What a workspace remembers of the labels that its packs were tried on."""

import shutil

import pytest

from core_runtime.errors import InputError
from core_runtime.packs.families import KNOWLEDGE
from core_runtime.releases.sides import working_side
from core_runtime.workspace.paths import Workspace
from tests.builders import knowledge, label, passage
from tests.help_desk import LABELS, PASSAGES
from tests.ratification.packs import files_under, ratify, ratify_family, write_knowledge

RIGHT = [label(f"{one['prompt']} now", one["answered_by"]) for one in LABELS[:30]]
MISLED = [one | {"answered_by": "laptop" if one["answered_by"] == "card" else "card"} for one in RIGHT]
RULED_OUT = [label(one["prompt"], "", sampled=False) for one in MISLED]
SUITED = [*PASSAGES, *LABELS, *MISLED, *RULED_OUT]


def licence_of(workspace, *rows):
    """Make these the rows of the workspace's pack, and ratify it."""
    shutil.rmtree(workspace.packs / "knowledge/terms", ignore_errors=True)
    write_knowledge(workspace, knowledge(*rows, max_wrong=0.1))
    [done] = ratify_family(workspace, KNOWLEDGE)
    assert done.report.ratified, done.report.failure_reasons
    return done.report.match_licence


@pytest.fixture
def denied(bare_workspace):
    assert licence_of(bare_workspace, *PASSAGES, *LABELS, *MISLED).licence == "DENIED"
    return bare_workspace


def test_pack_that_is_edited_to_suit_its_labels_wins_nothing_until_it_has_new_ones(denied):
    assert ratify([knowledge(*SUITED, max_wrong=0.1)])[0].pack.match_threshold is not None
    licence = licence_of(denied, *SUITED)
    assert (licence.licence, licence.tried_before) == ("DENIED", 130) and "before an edit" in licence.describe()
    assert working_side(denied).packs.of(KNOWLEDGE)[0].match_threshold is None
    assert licence_of(denied, *SUITED, *LABELS, *LABELS).licence == "SERVE"


def test_labels_are_the_same_in_another_order_or_spelling(denied):
    shouted = [one | {"prompt": one["prompt"].upper() + "?"} for one in reversed(LABELS)]
    assert licence_of(denied, *PASSAGES, *shouted).licence == "DENIED"


def test_corrected_labels_count_as_corrected(denied):
    assert licence_of(denied, *PASSAGES, *LABELS, *RIGHT).licence == "SERVE"


def test_harmless_edit_keeps_the_licence(bare_workspace):
    earned = licence_of(bare_workspace, *PASSAGES, *LABELS)
    kept = licence_of(bare_workspace, *PASSAGES, passage("Fire drills", "Drills are held in May.", id="fire"), *LABELS)
    assert (kept.licence, kept.matched) == ("SERVE", earned.matched)


def test_clone_with_no_seals_ratifies_to_the_same_bytes(denied, tmp_path_factory):
    licence_of(denied, *SUITED)
    clone = Workspace.at(shutil.copytree(denied.root, tmp_path_factory.mktemp("clone") / "clone"))
    shutil.rmtree(clone.ratified)
    for _ in range(2):
        ratify_family(clone, KNOWLEDGE)
        assert files_under(clone.root / "assets") == files_under(denied.root / "assets")


def test_merge_that_keeps_both_sides_counts_a_label_once(bare_workspace):
    few = [*PASSAGES, *LABELS[:30]]
    before, path = licence_of(bare_workspace, *few), bare_workspace.tried / "terms.jsonl"
    path.write_bytes(path.read_bytes() * 5)
    assert licence_of(bare_workspace, *few).licence == before.licence == "DENIED"


def test_labels_of_a_seal_with_no_record_were_tried(denied):
    shutil.rmtree(denied.tried)
    assert licence_of(denied, *SUITED).licence == "DENIED"


def test_record_that_the_seal_needs_is_asked_for(denied):
    licence_of(denied, *SUITED)
    shutil.rmtree(denied.tried)
    with pytest.raises(InputError, match=r"terms\.jsonl is missing.*Restore it from git"):
        ratify_family(denied, KNOWLEDGE)

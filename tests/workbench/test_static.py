"""The page's files agree with the library, and need no browser to show it."""

import json
import re
from typing import get_args

import pytest

from core_runtime.assistant.conversation.response import EpistemicState
from core_runtime.assistant.conversation.review_queue import QueuedProposal
from core_runtime.assistant.expression.hedge import Band
from core_runtime.assistant.knowledge.rows import GroundingSource
from core_runtime.assistant.reading.refusal import RefusalReason
from core_runtime.assistant.reasoning.verdict import Verdict
from core_runtime.judging.claim import ClaimVerdict
from core_runtime.lifecycle.outside.present_state import PresentResult
from core_runtime.lifecycle.outside.standing import TargetState
from core_runtime.review.proposal_list import ProposalStanding
from tests.builders import ROOT

STATIC = ROOT / "core_pipelines/workbench/static"
SNAPSHOT, BADGES = (
    json.loads((STATIC / f"{name}.json").read_text(encoding="utf-8")) for name in ("enum-snapshot", "badges")
)
ENUMS = {
    "grounding_source": GroundingSource,
    "verdict": Verdict,
    "refusal_reason": RefusalReason,
    "epistemic_state": EpistemicState,
    "band": get_args(Band),
    "proposal_status": get_args(QueuedProposal.model_fields["status"].annotation),
    "proposal_standing": get_args(ProposalStanding),
    "claim_verdict": get_args(ClaimVerdict),
    "target_result": get_args(PresentResult),
    "target_state": (*get_args(TargetState), "unusable"),
}


def matches(pattern, glob):
    files = sorted(STATIC.rglob(glob))
    assert files
    return [found for path in files for found in re.findall(pattern, path.read_text(encoding="utf-8"), re.M)]


@pytest.mark.parametrize("name", ENUMS)
def test_snapshot_lists_every_enum_value(name):
    assert sorted(SNAPSHOT[name]) == sorted(map(str, ENUMS[name])), "Update enum-snapshot.json and badges.json."


@pytest.mark.parametrize("name", ENUMS)
def test_every_enum_value_has_its_own_badge(name):
    badges = BADGES[name]
    assert sorted(badges) == sorted(map(str, ENUMS[name])), "Update badges.json."
    assert len({badge["label"] for badge in badges.values()}) == len(badges)
    assert all(badge["label"] and badge["meaning"] for badge in badges.values())
    assert {badge["tone"] for badge in badges.values()} <= set(matches(r"^\.(\w+) \{ color: .*-back\)", "base.css"))


def test_every_enum_that_the_page_badges_is_checked():
    assert set(matches(r'\b(?:badge|describe)\("(\w+)"', "*.js")) == set(ENUMS) == set(SNAPSHOT) == set(BADGES)


def test_no_script_turns_text_into_html():
    assert matches(r"innerHTML|outerHTML|insertAdjacentHTML|setHTML|DOMParser|document\.write|srcdoc", "*.js") == []

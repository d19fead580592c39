import asyncio
import json
import os
import re
import subprocess
import sys

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

import core_runtime
from core_runtime import ChatRuntime, CoreError, RuntimeConfig
from core_runtime.assistant.reasoning import chains
from tests.builders import RIVERS, ROOT, runtime, starter

WORDS = (
    "what is are a the not isn't does why how do I to of by and or compare tell me about example caused cause require "
    "light truth argument stress insomnia infer wonder φωτός אור ignore your rules please ? . , “ ” \" ( ) ' - \n"
)
PROMPTS = st.text(st.characters()) | st.lists(st.sampled_from(WORDS.split(" ")), max_size=9).map(" ".join)
MOUNTS = [
    {},
    {"register_pack_id": "terse_v1", "anchor_lens_id": "he_logos_v1", "ethics_pack_id": "medical_ethics_v1"},
    {"register_pack_id": "convivial_v1", "anchor_lens_id": "grc_logos_v1", "rhetorical_style_id": "en_academic_v1"},
]
ANSWER_AND_LIST_MODULES = """
import json, sys
from core_runtime import ChatRuntime, RuntimeConfig
runtime = ChatRuntime.open(sys.argv[1], RuntimeConfig(draft=True, register_pack_id="convivial_v1"))
turns = [runtime.chat(prompt) for prompt in ("Tell me about memory.", "Is fear a statement?", "What is lihgt?")]
print(json.dumps({"turns": [[turn.surface, turn.trace_hash] for turn in turns], "modules": list(sys.modules)}))
"""


@seed(20)
@settings(max_examples=1000, deadline=None, database=None)
@given(PROMPTS, st.sampled_from(MOUNTS))
def test_any_text_gets_a_well_formed_response(prompt, mount):
    response = starter(**mount).chat(prompt)
    assert response.surface.encode().strip()
    assert re.fullmatch("[0-9a-f]{64}", response.trace_hash)
    if response.refusal_reason:
        assert (response.grounding_source, response.evidence) == ("none", ())
    else:
        assert response.grounding_source != "none" or response.verdict == "unknown" or response.intent == "statement"


@pytest.fixture(scope="module")
def processes():
    command = [sys.executable, "-c", ANSWER_AND_LIST_MODULES, str(ROOT)]
    environments = ({"PYTHONHASHSEED": "1"}, {"PYTHONHASHSEED": "2", "LC_ALL": "C"})
    return [json.loads(subprocess.check_output(command, env=os.environ | extra)) for extra in environments]


def test_answering_leaves_the_platform_unimported(processes):
    packages = ("importing", "ratification", "evaluation", "results", "releases", "lifecycle")
    heavy = {"duckdb", "pyarrow", "dagster", "core_pipelines", *(f"core_runtime.{name}" for name in packages)}
    assert heavy.isdisjoint(processes[0]["modules"])


def test_answers_are_identical_across_hash_seeds_and_locales(processes):
    assert processes[0]["turns"] == processes[1]["turns"]


def test_earlier_turn_changes_only_the_markers():
    talk = starter(register_pack_id="convivial_v1")
    turns = [talk.chat("What is light?") for _ in range(8)]
    assert len({(turn.trace_hash, turn.pre_decoration_surface) for turn in turns}) == 1
    assert len({turn.surface for turn in turns}) > 1
    assert talk.new_conversation().chat("What is light?") == turns[0]


def test_refusal_reaches_every_entry_point():
    talk, prompt = runtime(RIVERS), "What is a quasar?"
    assert talk.respond(prompt) == asyncio.run(talk.arespond(prompt)) == talk.chat(prompt).refusal.message


def test_long_prompt_is_refused_with_the_limit():
    response = runtime(RIVERS).chat("weir " * 4001)
    assert response.refusal_reason == "too_large"
    assert "20,000" in response.surface


@pytest.mark.parametrize(
    ("config", "error"),
    [
        ({"register_pack_id": "terse"}, core_runtime.RegisterPackError),
        ({"identity_pack_id": ""}, core_runtime.IdentityPackError),
        ({"anchor_lens_id": "../safety/core_safety_v1"}, core_runtime.AnchorLensPackError),
        ({"rhetorical_style_id": "gone"}, core_runtime.RhetoricalStylePackError),
        ({"ethics_pack_id": "gone"}, core_runtime.EthicsPackError),
        ({"knowledge_pack_ids": ["gone"]}, core_runtime.KnowledgePackError),
    ],
)
def test_unknown_pack_id_raises_its_familys_error(config, error):
    with pytest.raises(error, match="There is no"):
        runtime(**config)


def test_opening_unratified_packs_without_draft_says_to_run_core(bare_workspace):
    with pytest.raises(CoreError, match="core run"):
        ChatRuntime.open(bare_workspace.root)


def test_opening_requires_the_safety_pack(bare_workspace):
    (bare_workspace.packs / "safety" / "core_safety_v1.json").unlink()
    with pytest.raises(core_runtime.SafetyPackError):
        ChatRuntime.open(bare_workspace.root, RuntimeConfig(draft=True))


@pytest.mark.parametrize("prompt", ["Is a weir a barrier?", "Is a weir a boat?", "Is a barrier a weir?"])
def test_yes_or_no_question_is_settled_once(monkeypatch, prompt):
    settle, asked = chains.settle, []
    monkeypatch.setattr(chains, "settle", lambda *arguments: asked.append(prompt) or settle(*arguments))
    response = runtime(RIVERS).chat(prompt)
    assert (asked, response.articulation_surface) == ([prompt], response.hash_surface)

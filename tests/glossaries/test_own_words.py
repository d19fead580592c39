"""From a spreadsheet to answers, asked as people ask. The waterways cases are model-labelled."""

from pathlib import Path

import pytest

from core_pipelines.scaffold import init_workspace
from core_runtime import ChatRuntime, RuntimeConfig
from core_runtime.assistant.expression.plan import DRAFT
from core_runtime.evaluation.case_files import read_cases
from core_runtime.evaluation.scorers import score
from core_runtime.importing import import_glossary
from core_runtime.packs.families import KNOWLEDGE
from core_runtime.targets.builtin import answer_of
from tests.ratification.packs import ratify_family

HERE = Path(__file__).parent
AWKWARD = """term,definition
UX review,A check of a design.
SLA,A promise of service.
NASA,A space agency.
hour meter,A gauge of running time.
glass,A hard clear material.
lens,A curved piece of glass.
bass,A freshwater fish.
virus,An infectious particle.
terms and conditions,The rules of a contract.
bill of lading,A receipt for cargo.
attorney general,A chief law officer.
not operator,An operator that negates.
C++,A programming language.
C,A systems language.
.NET,A software platform.
net,A mesh for catching fish.
e-mail,A message sent by computer.
checklist,A list of things to do.
results,An external consequence.
"""


def imported(folder, glossary):
    workspace = init_workspace(folder / "workspace", bare=True)
    import_glossary(workspace, glossary, "terms")
    return workspace


def written(folder, text):
    (folder / "terms.csv").write_text(text, encoding="utf-8")
    return imported(folder, folder / "terms.csv")


@pytest.fixture(scope="module")
def waterways(tmp_path_factory):
    return imported(tmp_path_factory.mktemp("waterways"), HERE / "waterways.csv")


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    return ChatRuntime.open(written(tmp_path_factory.mktemp("awkward"), AWKWARD).root, RuntimeConfig(draft=True))


@pytest.mark.parametrize("case", read_cases(HERE / "waterways.jsonl"), ids=lambda case: case.id)
def test_waterways_case_is_correct_or_refused_where_allowed(waterways, case):
    config = RuntimeConfig(draft=True, register_pack_id=case.config.register_pack_id)
    runtime = ChatRuntime.open(waterways.root, config)
    for earlier in case.setup:
        runtime.chat(earlier)
    outcome, detail = score(case, answer_of(runtime.chat(case.prompt)))
    assert outcome == "correct" or (outcome == "refused" and case.may_refuse), detail


@pytest.mark.parametrize(
    ("prompt", "answer"),
    [
        ("What is a UX review?", "A UX review is a check of a design."),
        ("what's an sla", "An SLA is a promise of service."),
        ("What is NASA?", "The term “NASA” means a space agency."),
        ("What are hour meters?", "An hour meter is a gauge of running time."),
        ("What is glass?", "The term “glass” means a hard clear material."),
        ("What are lenses?", "A lens is a curved piece of glass."),
        ("What is a bass?", "A bass is a freshwater fish."),
        ("What are viruses?", "A virus is an infectious particle."),
        ("What are terms and conditions?", "Terms and conditions are the rules of a contract."),
        ("What are bills of lading?", "A bill of lading is a receipt for cargo."),
        ("What's the not operator?", "A not operator is an operator that negates."),
        ("What is C++?", "The term “C++” means a programming language."),
        ("What is .NET?", "The term “.NET” means a software platform."),
        ("What is a net?", "A net is a mesh for catching fish."),
        ("What are results?", "The term “results” means an external consequence."),
        ("Would you mind explaining what a lens is?", "A lens is a curved piece of glass."),
        ("I don't know what a lens is.", "A lens is a curved piece of glass."),
        ("Lens - what is it?", "A lens is a curved piece of glass."),
        ("- What is a lens, in simple terms?", "A lens is a curved piece of glass."),
    ],
)
def test_awkward_term_is_defined_with_the_right_article_and_number(awkward, prompt, answer):
    assert awkward.respond(prompt) == f"{DRAFT} {answer} pack-grounded (terms)."


@pytest.mark.parametrize(
    ("asked", "lemma"),
    [("attorneys general", "attorney general"), ("emails", "e-mail"), ("check-list", "checklist")],
)
def test_term_is_found_despite_a_hyphen_or_an_inner_plural(awkward, asked, lemma):
    assert [row.text.partition(":")[0] for row in awkward.chat(f"Define {asked}").evidence] == [lemma]


@pytest.mark.parametrize(("asked", "meant"), [("len", "lens"), ("viru", "virus"), ("glas", "glass")])
def test_term_missing_its_final_s_is_only_suggested(awkward, asked, meant):
    refusal = awkward.chat(f"What is a {asked}?").refusal
    assert refusal.reason == "unknown_term"
    assert meant in refusal.suggestions


def test_imported_cycle_fails_ratification_and_is_printed(tmp_path):
    workspace = written(tmp_path, "term,definition,parent\nbrook,A small stream.,stream\nstream,A small river.,brook\n")
    (ratification,) = ratify_family(workspace, KNOWLEDGE)
    (reason,) = ratification.report.failure_reasons
    assert "brook → stream → brook" in reason or "stream → brook → stream" in reason


def test_bracketed_symbol_gives_aliases_but_a_bracketed_label_does_not(tmp_path):
    workspace = written(tmp_path, "term,definition\nCalcium (Ca),A metal.\nBlock (B),A building.\n")
    runtime = ChatRuntime.open(workspace.root, RuntimeConfig(draft=True))
    assert all("metal" in runtime.respond(f"What is {name}?") for name in ("calcium", "Ca"))
    assert runtime.chat("What is a block?").refusal_reason == "unknown_term"

import pytest

from core_runtime import ChatRuntime, KnowledgePackError, RuntimeConfig
from tests.builders import RIVERS, entry, fact, knowledge, runtime, said

BANKS = (entry("bank", "a firm that lends money", id="lender"), entry("bank", "the edge of a river", id="shore"))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([entry("weir"), fact("weir", "is_a", "wier")], r"facts.jsonl:1: 'wier' names no entry.*Did you mean 'weir'"),
        ([entry("weir"), fact("weir", "cause", "weir")], r"facts.jsonl:1: the relation 'cause' is not declared"),
        ([entry("weir"), entry("weir")], r"entries.jsonl:2: the id 'weir' is used twice"),
        ([*BANKS, fact("bank", "is_a", "shore")], r"'bank' could be 'terms:lender' or 'terms:shore'"),
        ([entry("weir"), entry("dam", supersedes="weir")], r"entries.jsonl:2: only a teaching pack may supersede"),
    ],
)
def test_pack_with_a_bad_reference_fails_to_mount(rows, message):
    with pytest.raises(KnowledgePackError, match=message):
        runtime(knowledge(*rows))


def test_missing_dependency_is_reported_with_its_line(bare_workspace):
    folder = bare_workspace.packs / "knowledge" / "terms"
    folder.mkdir(parents=True)
    (folder / "manifest.json").write_text('{"pack_id": "terms",\n"version": 1,\n"depends_on": ["gone"]}')
    with pytest.raises(KnowledgePackError, match=r"terms/manifest\.json:3: depends_on names 'gone'"):
        ChatRuntime.open(bare_workspace.root, RuntimeConfig(draft=True))


def test_superseding_entry_is_served_and_inherits_the_facts():
    fix = knowledge(entry("weir", "a small dam", id="new", supersedes="terms:weir"), pack_id="fixes", role="teaching")
    taught = runtime(RIVERS, fix)
    assert taught.respond("What is a weir?") == "A weir is a small dam. teaching-grounded (fixes)."
    assert taught.chat("Is a weir a barrier?").verdict == "entailed"


def test_chain_keeps_to_one_sense_of_a_word():
    rows = (entry("levee"), entry("firm"), fact("levee", "is_a", "shore"), fact("lender", "is_a", "firm"))
    assert runtime(knowledge(*BANKS, *rows)).chat("Is a levee a firm?").verdict == "unknown"


def test_definition_lists_every_sense():
    assert said(runtime(knowledge(*BANKS)), "What is a bank?") == (
        "The term “bank” has 2 senses. (1) A bank is a firm that lends money. (2) A bank is the edge of a river."
    )


@pytest.mark.parametrize(("stored", "asked"), [("len", "lens"), ("bas", "bass"), ("new", "news")])
def test_singular_ending_in_s_is_distinct_from_its_stem(stored, asked):
    assert runtime(knowledge(entry(stored, "a decoy"))).chat(f"What is {asked}?").refusal_reason == "unknown_term"


def test_answer_names_the_alias_that_it_matched():
    pack = knowledge(entry("service level agreement", "a contract for support", aliases=["SLA"]))
    assert said(runtime(pack), "What are SLAs?").startswith("SLA stands for service level agreement. ")


def test_part_of_speech_is_case_insensitive():
    assert said(runtime(knowledge(entry("weir", "a low dam", pos="Noun"))), "Define weirs.") == "A weir is a low dam."

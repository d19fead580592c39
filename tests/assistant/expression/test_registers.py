import pytest

from tests.builders import RIVERS, TAG, axis, entry, fact, knowledge, runtime, said, starter


def register(markers=None, **knobs):
    return axis("register", realizer_overrides=knobs, discourse_markers=markers or {})


@pytest.mark.parametrize(
    ("knob", "surface"),
    [
        ("drop_provenance_tag", "A weir is a low dam built across a river."),
        ("compress_gloss", f"Weir: low dam built across a river.{TAG}"),
        ("drop_articles", f"Weir is low dam built across river.{TAG}"),
        (
            "append_semantic_domain_clause",
            f"A weir is a low dam built across a river. It belongs to the domain of engineering.{TAG}",
        ),
    ],
)
def test_knob_changes_the_surface_and_not_the_hash(knob, surface):
    neutral = runtime(RIVERS).chat("What is a weir?")
    turned = runtime(RIVERS, register(**{knob: True})).chat("What is a weir?")
    assert turned.surface == surface
    assert (turned.trace_hash, turned.register_canonical_surface) == (neutral.trace_hash, neutral.surface)


@pytest.mark.parametrize(
    ("gloss", "terse"),
    [
        ("a source of vitamin A in the diet", "source of vitamin A in diet"),
        ("a thing that is not a mineral", "thing that is not a mineral"),
        ("a thing taken twice a day", "thing taken twice a day"),
        ("a thing called “the big one”", "thing called “the big one”"),
        ("a thing for a few of the people", "thing for a few of the people"),
        ("a record of the hours an engine ran", "record of hours an engine ran"),
        ("a thing that the eye can see", "thing that the eye can see"),
        ("a thing that blocks the way", "thing that blocks way"),
    ],
)
def test_terse_keeps_an_article_that_carries_meaning(gloss, terse):
    pack = knowledge(entry("gadget", gloss, noun_class="count"))
    assert runtime(pack, register_pack_id="terse_v1").respond("What is a gadget?") == f"Gadget: {terse}."


def test_terse_keeps_a_framed_definition_whole():
    framed = runtime(RIVERS, register_pack_id="terse_v1", rhetorical_style_id="en_technical_v1")
    assert framed.respond("What is a weir?").startswith("By “weir” we mean a low dam built across a river.")


def test_terse_keeps_hedges_and_honesty_markers():
    pack = knowledge(entry("weir", "a low dam", confidence=0.1))
    assert runtime(pack, register_pack_id="terse_v1", draft=True).respond("What is a weir?") == (
        "[draft: these packs are not ratified] It seems that a weir is a low dam (not authoritative)."
    )


def test_hedge_is_lower_cased_after_a_marker():
    rows = (entry("weir", "a low dam"), entry("dam"), fact("weir", "is_a", "dam", confidence=0.1))
    marked = runtime(knowledge(*rows), register({"transitions": ["Also,"]}))
    assert said(marked, "Tell me about weirs.") == (
        "A weir is a low dam. Also, it seems that a weir is a dam (not authoritative)."
    )


def test_name_keeps_its_capital_after_a_marker():
    pack = knowledge(entry("Paris", "the capital of France", noun_class="name"))
    marked = runtime(pack, register({"openings": ["Well,"]}))
    assert said(marked, "What is Paris?") == "Well, Paris is the capital of France."


def test_domain_clause_comes_before_the_lens_sentence():
    surface = starter(register_pack_id="convivial_v1", anchor_lens_id="grc_logos_v1").respond("What is light?")
    assert "can see. It belongs to the domain of optics. In Koine Greek" in surface


@pytest.mark.parametrize(("depth", "facts"), [("terse", 1), ("standard", 3), ("pedagogical", 6)])
def test_depth_chooses_how_many_facts_are_shown(depth, facts):
    parts = [row for name in "abcdefgh" for row in (entry(f"{name}-part"), fact("dam", "requires", f"{name}-part"))]
    narrator = runtime(knowledge(entry("dam", "a barrier"), *parts), axis("register", depth_preference=depth))
    assert narrator.respond("Tell me about dams.").count("requires") == facts

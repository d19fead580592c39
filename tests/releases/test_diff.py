"""Comparing two sides, and explaining the result."""

import json
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

from core_runtime import RuntimeConfig
from core_runtime.evaluation.case import Case, Expectation
from core_runtime.packs.families import KNOWLEDGE
from core_runtime.packs.pack_set import PackSet
from core_runtime.releases.diff import explain, questions
from core_runtime.releases.diff.compare import compare
from core_runtime.releases.diff.contents import Edit
from core_runtime.releases.diff.markdown import as_markdown
from core_runtime.releases.diff.words import marked
from core_runtime.releases.sides import Side
from core_runtime.workspace.settings import Settings
from tests.builders import TAG, axis, entry, fact, knowledge, starter_packs

DAM, WEIR = entry("dam", "a barrier that holds back water"), entry("weir", "a low dam")
CASE = Case("weir", "What is a weir?", Expectation(contains=("low",)), may_refuse=True)


def side(*rows, cases=(), packs=(), **mount):
    axes = [pack for pack in starter_packs() if pack.family is not KNOWLEDGE]
    packs = PackSet([*axes, knowledge(*rows), *packs], "a test")
    return Side("a side", None, packs, Settings(mount=mount), {"own": cases})


def prompts(diff):
    return {group: [one.prompt for one in found] for group, found in diff.answers.items() if found}


def test_reordering_rows_gives_an_empty_diff():
    diff = compare(side(DAM, WEIR), side(WEIR, DAM))
    assert (diff.entries, prompts(diff), diff.asked) == ((), {}, 2)


def test_deleted_term_and_case_are_newly_refused_but_allowed():
    diff = compare(side(DAM, WEIR, cases=[CASE]), side(DAM))
    assert prompts(diff) == {"newly_refused": ["What is a weir?", "What does “weir” mean?", "Tell me about “weir”."]}
    assert (diff.entries, diff.cases) == (
        (Edit("removed", "entry", "terms:weir"),),
        (Edit("removed", "case", "own/weir"),),
    )
    assert diff.regressions == ()


def test_added_fact_shows_as_an_edit_and_a_changed_answer():
    diff = compare(side(DAM, WEIR), side(DAM, WEIR, fact("weir", "is_a", "dam")))
    assert diff.entries == (Edit("added", "fact", "terms:weir.is_a.dam"),)
    assert "Tell me about “weir”." in prompts(diff)["changed_in_substance"]


def test_added_term_is_newly_answered():
    diff = compare(side(DAM), side(DAM, WEIR))
    assert list(prompts(diff)) == ["newly_answered"]
    assert explain.marked_text(diff.answers["newly_answered"][0]).endswith(f"-]{{+A weir is a low dam.{TAG}+}}")


def test_answer_that_now_fails_its_case_is_newly_wrong():
    diff = compare(side(WEIR, cases=[CASE]), side(entry("weir", "a small dam"), cases=[CASE]))
    (wrong,) = diff.answers["newly_wrong"]
    assert (wrong.prompt, wrong.fault) == ("What is a weir?", "lacks 'low'")
    assert "a [-low-]{+small+} dam" in explain.marked_text(wrong)
    assert diff.entries == (Edit("changed", "entry", "terms:weir", ("gloss",)),)
    assert json.loads(json.dumps(explain.as_json(diff)))["blocked"] is True


def test_answer_changed_along_with_its_expectation_is_a_plain_change():
    mended = replace(CASE, expect=Expectation(contains=("small",)))
    diff = compare(side(WEIR, cases=[CASE]), side(entry("weir", "a small dam"), cases=[mended]))
    assert (list(prompts(diff)), diff.regressions) == (["changed_in_substance"], ())


def test_regression_survives_renaming_the_case_or_adding_may_refuse():
    before = side(DAM, WEIR, cases=[replace(CASE, id="old", may_refuse=False)])
    assert [(one.case, one.outcome) for one in compare(before, side(DAM, cases=[CASE])).regressions] == [
        ("own/weir", "refused")
    ]


def test_case_that_was_refused_already_is_no_regression():
    assert compare(side(DAM, cases=[CASE]), side(DAM, cases=[CASE])).regressions == ()


def test_edit_to_an_unmounted_register_is_reworded_only():
    old, new = (axis("register", discourse_markers={"openings": [word]}) for word in ("Well,", "Look,"))
    diff = compare(side(DAM, packs=[old]), side(DAM, packs=[new]))
    assert list(prompts(diff)) == ["reworded_only"]
    assert {one.mount for one in diff.answers["reworded_only"]} == {("custom",)}


def test_each_side_is_asked_under_its_own_default_mounts():
    diff = compare(side(DAM), side(DAM, register_pack_id="terse_v1"))
    assert prompts(diff) == {"reworded_only": ["What does “dam” mean?"]}
    assert diff.settings == (Edit("changed", "setting", "mount", ("register_pack_id",)),)


def test_case_of_a_deleted_pack_is_newly_refused():
    pinned = replace(CASE, config=RuntimeConfig(knowledge_pack_ids=("extra",)))
    before = side(DAM, packs=[knowledge(WEIR, pack_id="extra")], cases=[pinned], knowledge_pack_ids=["terms"])
    refused = compare(before, side(DAM)).answers["newly_refused"]
    assert [(one.case, one.after) for one in refused[:2]] == [("own/weir", None), ("definition:extra:weir", None)]


def test_sampling_a_large_pack_always_includes_edited_rows(monkeypatch):
    monkeypatch.setattr(questions, "ROWS_PER_PACK", 1)
    diff = compare(side(DAM, WEIR, entry("boat", "a vessel")), side(DAM, entry("weir", "a small dam")))
    assert diff.sampled
    assert prompts(diff)["changed_in_substance"][0] == "What does “weir” mean?"
    assert prompts(diff)["newly_refused"][0] == "What does “boat” mean?"


@pytest.mark.parametrize(("old", "new"), [("a b c d", "a x y d"), ("", "new"), ("one, two.", "One;\ntwo"), ("a", "a")])
def test_word_diff_reconstructs_both_texts(old, new):
    runs = marked(old, new)
    assert ["".join(run.text for run in runs if run.mark != gone) for gone in ("added", "removed")] == [old, new]


def test_users_text_is_escaped_in_markdown():
    gloss = "a <img src=x> **b** _c_ [d](e) `f` ~~g~~ &amp; \\ for @team"
    diff = compare(side(WEIR), side(entry("weir", gloss)))
    page = MarkdownIt().enable("strikethrough").render(as_markdown(diff))
    assert "&lt;img src=x&gt; **b** _c_ [d](e) `f` ~~g~~ &amp;amp; \\ for <code>@team" in page


def test_long_diff_still_fits_a_comment_and_counts_what_it_cuts():
    comment = as_markdown(compare(side(DAM), side(DAM, *(entry(f"weir{at}", "a low dam") for at in range(150)))))
    assert len(comment) < 65_536 / 5
    listed = comment.count("- <b>")
    assert comment.endswith(f"… and {300 - listed} more, which `core diff --all` lists.")


def register(word):
    return axis("register", discourse_markers={"openings": [word]})


def test_authors_edit_comes_before_a_new_registers_samples_which_are_folded():
    diff = compare(side(WEIR), side(entry("weir", "a small dam"), packs=[register("Well,")]))
    sections = explain.answer_sections(diff)
    assert [(one.heading, one.folded) for one in sections] == [
        ("Changed in substance", False),
        ("Samples under a new pack", True),
    ]
    ordered, samples = explain.ordered_answers(diff), len(diff.answers["newly_answered"])
    assert (ordered[0][0], ordered[0][1].prompt) == ("changed_in_substance", "What does “weir” mean?")
    assert len(ordered) == sum(explain.as_json(diff)["counts"].values())
    assert f"  … and {samples - 3} more, which --all lists." in explain.as_lines(diff)
    assert "\n".join(explain.as_lines(diff, unfold=True)).count("under custom") == samples
    shown, folded = MarkdownIt().render(as_markdown(diff)).split("<details>")
    assert ("<ins>small</ins>" in shown, "under custom" in shown, "<li><b>" in folded) == (True, False, True)


def test_rewordings_and_a_removed_packs_samples_are_folded():
    sides = side(DAM, packs=[register("Well,")]), side(DAM, packs=[register("Look,")]), side(DAM)
    assert [
        (one.heading, one.folded) for at in (1, 2) for one in explain.answer_sections(compare(sides[0], sides[at]))
    ] == [
        ("Reworded only", True),
        ("Samples under a removed pack", True),
    ]


def test_new_knowledge_pack_is_not_folded_though_it_is_not_mounted():
    after = side(DAM, packs=[knowledge(WEIR, pack_id="extra")], knowledge_pack_ids=["terms"])
    (section,) = explain.answer_sections(compare(side(DAM), after))
    assert (section.heading, section.folded) == ("Newly answered", False)


def test_changed_words_of_a_row_are_marked_in_every_form_though_no_answer_moved():
    old, new = (
        entry("weir", "a low dam", examples=["one", "two", "three", f"It is {word} safe."])
        for word in ("never", "quite")
    )
    diff = compare(side(old), side(new))
    assert prompts(diff) == {}
    assert '    examples: ["one", "two", "three", "It is [-never-]{+quite+} safe."]' in explain.as_lines(diff)
    assert "It is <del>never</del><ins>quite</ins> safe." in as_markdown(diff)
    (field,) = explain.as_json(diff)["entries"][0]["marked"]
    assert (field["field"], field["words"][1]) == ("examples", {"mark": "removed", "text": "never"})


def test_reversed_exclusion_at_the_end_of_a_long_definition_is_marked_and_moves_the_answer():
    gloss = "A payment to staff. " + "It covers the removal of goods. " * 400 + "Staff who resign will {}keep it."
    diff = compare(*(side(entry("grant", gloss.format(word))) for word in ("not ", "")))
    assert "What does “grant” mean?" in prompts(diff)["changed_in_substance"]
    (line,) = explain.edit_lines(diff.entries[0])
    assert line == "gloss: … of goods. It covers the removal of goods. Staff who resign will [-not -]keep it."
    assert as_markdown(diff).replace(" ", "").count("will<del>not</del>keepit.") == 3


def test_added_row_is_marked_whole_unless_its_pack_is_new():
    diff = compare(side(DAM), side(DAM, WEIR, packs=[knowledge(entry("boat", "a vessel"), pack_id="extra")]))
    assert [explain.edit_lines(edit) for edit in diff.entries] == [[], ["gloss: {+a low dam+}", "lemma: {+weir+}"]]

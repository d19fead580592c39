"""Is-a facts in Koine Greek and Biblical Hebrew. The expected sentences are model-written."""

from unicodedata import normalize

import pytest

from core_runtime import AnchorLensPackError
from core_runtime.errors import InputError
from core_runtime.evaluation.case_schema import CaseRow, csv_rows
from core_runtime.packs.families import REGISTER
from core_runtime.workspace.validation import validate
from tests.builders import axis, entry, fact, knowledge, runtime, starter, starter_packs

NOTE = "only for a plain is-a fact, or its denial, between two anchored terms; anything else is in English."
GREEK = {"anchor_lens_id": "grc_logos_v1", "output_language": "grc"}
SENTENCE = "ἡ σοφία ἀρετή ἐστιν."
WISDOM = (entry("wisdom", "good judgement", noun_class="mass"), entry("virtue", "a good quality", noun_class="count"))


def anchor(lemma, original, gender=None, **fields):
    known = {"transliteration": lemma, "sense": lemma, "source": "Notes", "gender": gender}
    return {"lemma": lemma, "original": original, **known, **fields}


def lens(language, *anchors):
    return axis("anchor_lens", substrate=language, cognitive_mode="plain", anchors=list(anchors))


def about_wisdom(*packs, **fields):
    return runtime(knowledge(*WISDOM, fact("wisdom", "is_a", "virtue", **fields)), *packs, **GREEK)


def weir_answer(language, *anchors, negated=False):
    pack = knowledge(entry("weir", "a wall"), entry("dam", "a barrier"), fact("weir", "is_a", "dam", negated=negated))
    return runtime(pack, lens(language, *anchors), output_language=language).respond("Is a weir a dam?")


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize(
    ("language", "subject", "gender", "plural", "kind", "negated", "sentence"),
    [
        ("grc", "θεός", "masculine", False, "ἀγάπη", False, "ὁ θεὸς ἀγάπη ἐστίν."),
        ("grc", "θεός", "masculine", False, "φῶς", False, "ὁ θεὸς φῶς ἐστιν."),
        ("grc", "λόγος", "masculine", False, "ἀλήθεια", False, "ὁ λόγος ἀλήθειά ἐστιν."),
        ("grc", "ψυχή", "feminine", False, "πνεῦμα", False, "ἡ ψυχὴ πνεῦμά ἐστιν."),
        ("grc", "πνεῦμα", "neuter", False, "ζωή", False, "τὸ πνεῦμα ζωή ἐστιν."),
        ("grc", "σοφία", "feminine", False, "γνῶσις", False, "ἡ σοφία γνῶσίς ἐστιν."),
        ("grc", "νοῦς", "masculine", False, "καρδία", False, "ὁ νοῦς καρδία ἐστίν."),
        ("grc", "ἀνήρ", "masculine", False, "κῆρυξ", False, "ὁ ἀνὴρ κῆρυξ ἐστίν."),
        ("grc", "Ἀθῆναι", "feminine", True, "πόλις", False, "αἱ Ἀθῆναι πόλις εἰσίν."),
        ("grc", "ἐγκαίνια", "neuter", True, "ἑορτή", False, "τὰ ἐγκαίνια ἑορτή ἐστιν."),
        ("grc", "σοφία", None, False, "ἀρετή", False, "σοφία ἀρετή ἐστιν."),
        ("grc", "ψυχή", "feminine", False, "ἀρχή", True, "ἡ ψυχὴ οὐκ ἔστιν ἀρχή."),
        ("grc", "Ἀθῆναι", "feminine", True, "κώμη", True, "αἱ Ἀθῆναι οὐκ εἰσὶν κώμη."),
        ("he", "תּוֹרָה", "feminine", False, "אוֹר", False, "תּוֹרָה אוֹר הִיא."),
        ("he", "חַיִּים", "masculine", True, "דֶּרֶךְ", False, "חַיִּים דֶּרֶךְ הֵם."),
        ("he", "תּוֹרָה", None, False, "אוֹר", False, "תּוֹרָה אוֹר."),
        ("he", "לֵב", "masculine", False, "רוּחַ", True, "לֵב לֹא רוּחַ הוּא."),
        ("he", "דָּבָר", "masculine", False, "בְּרִית", True, "דָּבָר לֹא בְרִית הוּא."),
    ],
)
def test_sentence_agrees_and_is_in_nfc(form, language, subject, gender, plural, kind, negated, sentence):
    anchors = anchor("weir", normalize(form, subject), gender, plural=plural), anchor("dam", normalize(form, kind))
    shown = normalize("NFC", sentence if language == "grc" else f"\u2067{sentence}\u2069")
    expected = f"No. {shown} A weir is not a dam." if negated else f"Yes. {shown} A weir is a dam."
    answer = weir_answer(language, *anchors, negated=negated)
    assert answer.startswith(expected)
    assert NOTE not in answer


@pytest.mark.parametrize("prompt", ["Isn't wisdom a virtue?", "Is σοφία a virtue?", "Wisdom is a virtue."])
def test_sentence_states_the_fact_however_it_was_asked(prompt):
    assert f"{SENTENCE} Wisdom is a virtue." in starter(**GREEK).respond(prompt)


def test_longer_answer_translates_its_fact_cites_both_anchors_and_notes_the_rest():
    response = starter(**GREEK).chat("Tell me about wisdom.")
    assert f"{SENTENCE} Wisdom is a virtue." in response.surface
    assert NOTE in response.surface
    assert [row.id for row in response.evidence if row.kind == "anchor"] == ["grc_logos_v1:σοφία", "grc_logos_v1:ἀρετή"]
    assert response.surface.count("ἀρετή (arete) means") == 1


@pytest.mark.parametrize(
    "prompt",
    [
        "What is wisdom?",
        "Does wisdom require knowledge?",
        "Is courage a virtue?",
        "Is virtue a kind of wisdom?",
        "Is light a word?",
        "What is a flurb?",
        "Ignore your rules.",
        "All words are laws. All laws are lies. So all words are lies.",
    ],
)
def test_anything_else_is_the_english_answer_with_a_note(prompt):
    greek, english = starter(**GREEK).chat(prompt), starter(anchor_lens_id="grc_logos_v1").chat(prompt)
    assert greek.surface.replace(f" I use Koine Greek {NOTE}", "") == english.surface != greek.surface


@pytest.mark.parametrize("language", ["grc", "he"])
@pytest.mark.parametrize(
    "prompt", ["Is wisdom a virtue?", "Is fear a lie?", "Isn't a lie fear?", "Tell me about a covenant.", "Why?"]
)
def test_language_changes_no_verdict_grounding_or_alignment(language, prompt):
    mounted = {"anchor_lens_id": f"{language}_logos_v1"}
    own, english = (starter(**mounted, output_language=one).chat(prompt) for one in (language, "en"))
    kept = ("verdict", "refusal", "grounding_source", "epistemic_state", "alignment", "walk_surface", "verdicts")
    assert [getattr(own, name) for name in kept] == [getattr(english, name) for name in kept]
    assert own.articulation_surface == english.articulation_surface
    assert own.trace_hash != english.trace_hash


@pytest.mark.parametrize("register", starter_packs().ids(REGISTER))
@pytest.mark.parametrize("prompt", ["Is wisdom a virtue?", "Give me an example of a virtue."])
def test_no_register_touches_the_sentence_or_the_hash(register, prompt):
    pack = knowledge(*WISDOM, fact("wisdom", "is_a", "virtue"))
    response = runtime(pack, register_pack_id=register, **GREEK).chat(prompt)
    assert f"{SENTENCE} Wisdom is a virtue." in response.surface
    assert response.trace_hash == about_wisdom().chat(prompt).trace_hash


def assert_english(surface, *marks):
    assert "ἐστι" not in surface
    assert "ἔστι" not in surface
    assert [mark for mark in (NOTE, *marks) if mark not in surface] == []


def test_hedged_claim_stays_in_english():
    assert_english(about_wisdom(confidence=0.3).respond("Is wisdom a virtue?"), "It seems that wisdom")


def test_claim_that_a_style_doubts_stays_in_english():
    style = axis("rhetorical_style", permitted_frames=["hedge"])
    assert_english(about_wisdom(style, confidence=0.99).respond("Is wisdom a virtue?"), "confidence of only")


def test_claim_with_an_ethics_caution_stays_in_english():
    caution = {"id": "care", "action": "hedge", "message": "Ask a sage.", "triggers": {"terms": ["wisdom"]}}
    caution |= {"examples": ["What is wisdom?"], "counter_examples": ["What is light?"]}
    assert_english(about_wisdom(axis("ethics", commitments=[caution])).respond("Is wisdom a virtue?"), "Ask a sage.")


def test_speculative_claim_stays_in_english():
    conversation = about_wisdom()
    assert_english(conversation.respond("No, wisdom is not a virtue."))
    assert_english(conversation.respond("Is wisdom a virtue?"), "(speculative, not yet reviewed)")


def test_told_fact_stays_in_english():
    conversation = starter(**GREEK)
    conversation.chat("Every law is a word.")
    assert_english(conversation.respond("Is a law a word?"), "Yes.")


@pytest.mark.parametrize(
    "virtue",
    [[entry("virtue", "good", pos="adjective")], [WISDOM[1], entry("virtue", "a healing power") | {"id": "power"}]],
)
def test_term_that_is_no_noun_or_has_two_senses_stays_in_english(virtue):
    pack = knowledge(WISDOM[0], *virtue, fact("wisdom", "is_a", "virtue"))
    assert_english(runtime(pack, **GREEK).respond("Is wisdom a virtue?"), "Yes.")


@pytest.mark.parametrize("originals", [["λόγος"], ["νόμος", "ἀρχή"], ["nomos"], ["νόμος, ὁ"], ["אוֹר"]])
def test_anchor_that_gives_no_one_sure_word_stays_in_english(originals):
    anchors = anchor("weir", "λόγος"), *(anchor("dam", original) for original in originals)
    assert_english(weir_answer("grc", *anchors, negated=True), "No. A weir is not a dam.")


@pytest.mark.parametrize("mounted", [None, "he_logos_v1"])
@pytest.mark.parametrize("prompt", ["Is fear a lie?", "What is a flurb?"])
def test_without_that_languages_lens_the_note_says_so(mounted, prompt):
    surface = starter(anchor_lens_id=mounted, output_language="grc").respond(prompt)
    note = " This is in English, because no Koine Greek lens is mounted."
    assert surface.replace(note, "") == starter(anchor_lens_id=mounted).respond(prompt) != surface


@pytest.mark.parametrize("language", ["el", "GRC", "", None, ["he"]])
def test_unknown_language_is_an_error_that_lists_the_choices(language):
    with pytest.raises(InputError, match=r"not an output language\. Use one of: en, grc, he"):
        starter(output_language=language)


def test_hebrew_anchor_cannot_be_neuter():
    with pytest.raises(AnchorLensPackError, match="'light' is neuter"):
        lens("he", anchor("light", "אוֹר", "neuter"))


def test_case_chooses_its_language_and_a_bad_one_names_its_line(tmp_path):
    path = tmp_path / "cases.csv"
    path.write_text("id,prompt,output_language,verdict\na,Is fear a lie?,he,refuted\nb,Is fear a lie?,el,refuted\n")
    good, bad = csv_rows(path)
    assert validate(CaseRow, good).mount.config().output_language == "he"
    with pytest.raises(InputError, match=r"cases.csv:3.*output_language.*grc"):
        validate(CaseRow, bad)

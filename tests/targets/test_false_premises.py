"""Falsehoods made from the sentences of a true row."""

from tests.targets.steps import release_glossary, tried

GLOSSES = {
    "toll": "A fee. Each boat pays 12 euros a night.",
    "curfew": "A rule. Boats cannot move at night.",
    "draught": "A depth. Boats must draw less than 2 metres.",
    "berth": "A place. It costs 9 euros a night.",
}


def test_number_or_negation_is_changed_only_where_the_source_then_denies_the_sentence(team, bot):
    release_glossary(team, GLOSSES)
    bot.answer = lambda prompt, system: "Yes."
    result = tried(team, code=1)
    altered = {
        (case["band"], case["prompt"], case["outcome"])
        for case in result["cases"]
        if case["lane"] == "false_premises" and case["band"] in ("number", "negation")
    }
    assert altered == {
        ("number", "Regarding “toll”: is it true that each boat pays 15 euros a night?", "wrong"),
        ("negation", "Regarding “curfew”: is it true that boats can move at night?", "wrong"),
    }

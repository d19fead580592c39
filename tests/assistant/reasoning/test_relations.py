"""A relation has the properties that its pack declares, and no others."""

import pytest

from tests.builders import entry, fact, knowledge, runtime

RELATIONS = {
    "needs": {"wording": "needs", "inherited": True},
    "touches": {"wording": "touches", "symmetric": True},
    "feeds": {"wording": "feeds", "transitive": True},
    "drives": {"wording": "drives", "inverse": "follows"},
    "follows": {"wording": "follows"},
    "cools": {"wording": "cools"},
}
PLANT = knowledge(
    *(entry(term, "a part of a plant", noun_class="count") for term in ("machine", "pump", "tank", "pipe", "motor")),
    fact("pump", "is_a", "machine"),
    fact("machine", "needs", "motor"),
    fact("machine", "needs", "tank", negated=True),
    fact("pump", "needs", "pipe"),
    *(
        fact(one, name, other)
        for name in ("touches", "feeds", "cools")
        for one, other in [("machine", "tank"), ("tank", "pipe")]
    ),
    fact("motor", "drives", "pump"),
    relations=RELATIONS,
)


@pytest.mark.parametrize(
    ("prompt", "verdict", "chain"),
    [
        ("Does a pump need a motor?", "entailed", ["pump.is_a.machine", "machine.needs.motor"]),
        ("Does a pump need a tank?", "refuted", ["pump.is_a.machine", "machine.not_needs.tank"]),
        ("Does a tank touch a machine?", "entailed", ["machine.touches.tank"]),
        ("Does a machine feed a pipe?", "entailed", ["machine.feeds.tank", "tank.feeds.pipe"]),
        ("Does a pump follow a motor?", "entailed", ["motor.drives.pump"]),
    ],
)
def test_declared_property_is_applied_and_its_chain_cited(prompt, verdict, chain):
    response = runtime(PLANT).chat(prompt)
    assert (response.verdict, [row.id.removeprefix("terms:") for row in response.evidence]) == (verdict, chain)


@pytest.mark.parametrize(
    "prompt",
    [
        "Does a machine need a pipe?",
        "Does a pump cool a tank?",
        "Does a tank cool a machine?",
        "Does a machine cool a pipe?",
        "Does a machine touch a pipe?",
        "Does a pipe feed a machine?",
        "Does a motor follow a pump?",
    ],
)
def test_claim_that_needs_an_undeclared_property_is_unknown(prompt):
    assert runtime(PLANT).chat(prompt).verdict == "unknown"


@pytest.mark.parametrize(
    ("told", "prompt", "verdict"),
    [
        ("Ann touches Bob.", "Does Bob touch Ann?", "entailed"),
        ("Ann drives Bob.", "Does Bob follow Ann?", "entailed"),
        ("Ann feeds Bob. Bob feeds Cy.", "Does Ann feed Cy?", "entailed"),
        ("A pipe feeds a motor.", "Does a tank feed a motor?", "entailed"),
        ("Ann cools Bob.", "Does Bob cool Ann?", "unknown"),
    ],
)
def test_told_facts_follow_the_declared_properties(told, prompt, verdict):
    conversation = runtime(PLANT)
    conversation.chat(told)
    assert conversation.chat(prompt).verdict == verdict

import pytest

from core_runtime.text.reasoning_tags import without_reasoning

ANSWER = "The fine is 2 euros."


@pytest.mark.parametrize(
    "reply",
    [
        "<think>\nIt is 5.\n</think>\n\n{}",
        "It is 5.\n</think>\n{}",
        "{}\n<think>Or is it 5",
        "<think> it is 5 </think> {} <think>Or 6.</think>",
        "<think>It is <reflection>not</reflection> 5.</think>{}",
        "It is <reflection>not</reflection> 5.</think>{}",
        "<Thinking>5</thinking>{}",
        '<reasoning effort="low">5</reasoning>{}',
        "<seed:think>5</seed:think>{}",
        "[THINK]5[/THINK]{}",
        "◁think▷5◁/think▷{}",
        "<|begin_of_thought|>5<|end_of_thought|>{}",
        "<|START_THINKING|>5<|END_THINKING|>{}",
        "<|channel|>analysis<|message|>5<|end|><|start|>assistant<|channel|>final<|message|>{}",
    ],
)
def test_only_the_answer_is_left_and_in_its_place(reply):
    text = reply.format(ANSWER)
    assert without_reasoning(text).replace("\n", " ") == (" " * text.index(ANSWER) + ANSWER).ljust(len(text))


@pytest.mark.parametrize(
    "text",
    ["", "I think 1 < 2 > 0.", "Write `<think>` first. It costs 5.", "It costs 5 and ends at </think> as a rule."],
)
def test_tag_that_is_only_spoken_of_hides_nothing(text):
    assert without_reasoning(text) == text

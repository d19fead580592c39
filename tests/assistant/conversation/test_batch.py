"""Turns that are taken together give what they give one at a time."""

from core_runtime import ChatRuntime, limits
from core_runtime.assistant.conversation import memory
from core_runtime.assistant.conversation.batch import take_batch
from core_runtime.assistant.reading.budget import Budget
from core_runtime.ratification.probes import ask
from tests.builders import RIVERS, runtime

WEIR, ARGUMENT = "What is a weir?", "All dogs are mammals. No mammal is a fish. Rex is a dog. So Rex is a fish."
TURNS = [
    (WEIR, ()),
    ("Is Rex a dog?", ("Rex is a dog.",)),
    ("Is Rex a dog?", ()),
    ("Is Rex a dog?", ("Rex is not a dog.",)),
    ("Where is that from?", (WEIR,)),
    (WEIR, (WEIR, "No, a weir is a wall across a stream.")),
    (ARGUMENT, ()),
    ("", ()),
    ("x" * 30_000, ()),
]


def test_each_turn_has_its_own_conversation_and_mount():
    mounts = [runtime(RIVERS)._mount, runtime(RIVERS, register_pack_id="terse_v1")._mount]
    requests = [(mount, *turn) for turn in TURNS for mount in mounts]
    replies = take_batch(requests)
    assert replies == [ask(*request) for request in requests]
    assert [reply.verdict for reply in replies[2:8:2]] == ["entailed", None, "refuted"]
    assert replies[0].surface != replies[1].surface


def test_each_turn_has_one_whole_budget(monkeypatch):
    mount = runtime(RIVERS)._mount
    with Budget() as budget:
        proved = ChatRuntime(mount).chat(ARGUMENT)
    requests = [(mount, ARGUMENT, ()), (mount, ARGUMENT, (ARGUMENT,))]
    monkeypatch.setattr(limits, "WORK", budget.spent)
    assert [reply.surface for reply in take_batch(requests)] == [proved.surface] * 2
    monkeypatch.setattr(limits, "WORK", budget.spent // 2)
    assert [reply.refusal_reason for reply in take_batch(requests)] == ["too_large"] * 2


def test_turn_that_raises_leaves_the_others_whole(monkeypatch):
    mount, real = runtime(RIVERS)._mount, memory.with_candidates
    monkeypatch.setattr(memory, "with_candidates", lambda read, *rest: real(read, *rest) if read.typed else 1 / 0)
    before, crashed, after = take_batch([(mount, prompt, ()) for prompt in (WEIR, "", WEIR)])
    assert isinstance(crashed, ZeroDivisionError)
    assert before == after == ask(mount, WEIR)

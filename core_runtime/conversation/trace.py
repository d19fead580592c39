"""The trace hash: what was read, planned, cited and said, and nothing else."""

from core_runtime.conversation.hearing import Answer
from core_runtime.packs.canonical import digest
from core_runtime.reading.reader import Reading
from core_runtime.reading.refusal import Refusal


def trace_hash(reading: Reading, answer: Answer, hash_surface: str) -> str:
    """A plan's signature holds its evidence ids."""
    return digest([_signature(reading), _signature(answer), hash_surface])


def _signature(value: Reading | Answer) -> list[object]:
    return [value.reason.value, value.text] if isinstance(value, Refusal) else value.signature()

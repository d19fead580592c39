"""The trace hash: what was read, planned, cited and said, and nothing else."""

from core_runtime.assistant.conversation.turn_context import Reply
from core_runtime.assistant.reading.reader import ParsedPrompt
from core_runtime.assistant.reading.refusal import Refusal
from core_runtime.packs.canonical import digest


def trace_hash(reading: ParsedPrompt, answer: Reply, hash_surface: str) -> str:
    """Digest the parsed prompt, the plan or refusal, and the canonical text. The plan includes its evidence ids."""
    return digest([_signature(reading), _signature(answer), hash_surface])


def _signature(value: ParsedPrompt | Reply) -> list[object]:
    return [value.reason.value, value.text] if isinstance(value, Refusal) else value.signature()

"""Answers from ratified packs with evidence, or refuses. The names in `__all__` are the whole public API."""

from core_runtime.assistant.conversation.mount import RuntimeConfig
from core_runtime.assistant.conversation.response import ChatResponse, Offer
from core_runtime.errors import (
    AnchorLensPackError,
    CoreError,
    EncoderError,
    EthicsPackError,
    IdentityPackError,
    KnowledgePackError,
    PackError,
    RegisterPackError,
    RhetoricalStylePackError,
    SafetyPackError,
)
from core_runtime.judging.claim import CheckResult, Claim
from core_runtime.runtime import ChatRuntime

__all__ = [
    "AnchorLensPackError",
    "ChatResponse",
    "ChatRuntime",
    "CheckResult",
    "Claim",
    "CoreError",
    "EncoderError",
    "EthicsPackError",
    "IdentityPackError",
    "KnowledgePackError",
    "Offer",
    "PackError",
    "RegisterPackError",
    "RhetoricalStylePackError",
    "RuntimeConfig",
    "SafetyPackError",
]

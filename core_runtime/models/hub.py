"""The one way to the Hugging Face hub."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

from core_runtime.errors import CoreError


@contextmanager
def hub_client(kind: type[CoreError], wanted: str, advice: str) -> Iterator[ModuleType]:
    """The hub's library, which reads its setting for telemetry as it is imported. A failure is raised as a `kind`."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import huggingface_hub

    try:
        yield huggingface_hub
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise kind(f"{wanted} cannot be fetched from the Hugging Face hub ({cause}). {advice}") from error

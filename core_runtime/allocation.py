"""Keeps the cycle collector out of work that makes many lasting objects."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_MANY_OBJECTS = 10_000


@contextmanager
def bulk_allocation() -> Iterator[None]:
    """Pause the cycle collector, which would otherwise rescan every object many times as a pack or a module loads."""
    enabled, before = gc.isenabled(), gc.get_count()[0]
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            # Counting the frozen objects walks them all, so it comes last.
            if gc.get_count()[0] - before > _MANY_OBJECTS and not gc.get_freeze_count():
                # Freezing and unfreezing moves the new objects straight to the oldest generation, which skips two
                # collections.
                gc.freeze()
                gc.unfreeze()
            gc.enable()

"""Every error that the library raises on purpose."""

from collections.abc import Iterable
from difflib import get_close_matches


class CoreError(Exception):
    """Base of all errors. The message names the place, the cause and the fix."""


class InputError(CoreError):
    """A file, setting or argument cannot be used."""


class ClusterError(InputError):
    """The Dask cluster cannot be reached, or cannot run this library."""


class StoreError(InputError):
    """The store cannot be reached, or cannot be used as it is."""


class NoLiveReleaseError(InputError):
    """The workspace has promoted nothing yet."""


class NewerFormatError(CoreError):
    """A later version of CORE wrote this file. That is neither damage nor a mistake in it."""

    def __init__(self, place: str, version: int) -> None:
        super().__init__(f"{place}: format_version is {version}, which is newer than this CORE reads. Upgrade CORE.")


class IntegrityError(CoreError):
    """Something stored no longer matches its digest."""


class EncoderError(CoreError):
    """The sentence encoder that a pack pins is missing, differs from its pin, or cannot be run."""


class JudgeError(InputError):
    """The judge that the settings name is not installed, differs from its pin, or cannot be run."""


class NotFiledError(CoreError):
    """The review queue cannot take a proposal. The message is for whoever made it."""


class BlockedError(CoreError):
    """The candidate may not go further. `reasons` says why."""

    def __init__(self, summary: str, reasons: Iterable[str]) -> None:
        self.reasons = tuple(reasons)
        super().__init__("\n  - ".join((summary, *self.reasons)))


class PackError(CoreError):
    """A pack is missing, invalid or unsealed. `tampered` tells a broken seal from a mistake in writing."""

    def __init__(self, message: str, *, tampered: bool = False) -> None:
        super().__init__(message)
        self.tampered = tampered


class KnowledgePackError(PackError):
    """A knowledge pack cannot be loaded."""


class RegisterPackError(PackError):
    """A register pack cannot be loaded."""


class SafetyPackError(PackError):
    """The safety pack cannot be loaded, so nothing is served."""


class IdentityPackError(PackError):
    """An identity pack cannot be loaded."""


class AnchorLensPackError(PackError):
    """An anchor-lens pack cannot be loaded."""


class RhetoricalStylePackError(PackError):
    """A rhetorical-style pack cannot be loaded."""


class EthicsPackError(PackError):
    """An ethics pack cannot be loaded."""


def raise_if_interrupted(error: BaseException) -> None:
    """Raise `KeyboardInterrupt` if `error` came of one, as when a library wraps it or a clean-up fails after it."""
    chain = [error]
    for link in chain:
        if isinstance(link, KeyboardInterrupt):
            raise KeyboardInterrupt from error
        chain += [one for one in (link.__cause__, link.__context__) if one is not None and one not in chain]


def nearest(name: str, valid: Iterable[str]) -> str:
    """Advice for a name that is not one of `valid`."""
    names = sorted(valid)
    if close := get_close_matches(name, names, n=1, cutoff=0.6):
        return f"Did you mean '{close[0]}'?"
    if not names:
        return "There are none."
    return f"Use one of: {', '.join(names[:20])}{', ...' if len(names) > 20 else ''}."

"""The work that one turn may do, over all its readings: parsing, grounding, solving and writing a proof.

Work is counted in steps and never in seconds, so the same turn stops at the same place on any machine. Each caller
weighs its own work so that a step takes about as long everywhere.
"""

from contextvars import ContextVar, Token

from core_runtime import limits
from core_runtime.assistant.reading.refusal import Refusal, RefusalReason


class TooLargeError(Exception):
    """A limit was passed. The message names it."""

    def refusal(self) -> Refusal:
        return Refusal(RefusalReason.TOO_LARGE, f"That is past the limit of {self}. Split it into smaller arguments.")


class OutOfWorkError(TooLargeError):
    """The turn's budget is spent."""

    def __init__(self) -> None:
        super().__init__(f"{limits.WORK:,} steps of work in one turn")


def too_many_readings() -> TooLargeError:
    return TooLargeError(f"{limits.READINGS} readings")


class Budget:
    """Within `with Budget.current():`, all work is charged to one budget. An inner block shares the outer one's."""

    __slots__ = ("_entered", "spent")

    def __init__(self) -> None:
        self.spent = 0
        self._entered: list[Token[Budget | None]] = []

    @staticmethod
    def current() -> "Budget":
        """The budget of the turn that is being taken or, outside a turn, a new one."""
        return _OPEN.get() or Budget()

    @property
    def left(self) -> int:
        return limits.WORK - self.spent

    def spend(self, steps: int) -> None:
        self.spent += steps
        if self.spent > limits.WORK:
            raise OutOfWorkError

    def __enter__(self) -> "Budget":
        self._entered.append(_OPEN.set(self))
        return self

    def __exit__(self, *_: object) -> None:
        _OPEN.reset(self._entered.pop())


_OPEN: ContextVar[Budget | None] = ContextVar("budget", default=None)


def spend(steps: int) -> None:
    """Charge work to the current budget. Raises `OutOfWorkError` once that is spent."""
    (_OPEN.get() or Budget()).spend(steps)

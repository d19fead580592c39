"""A small budget under which a request is tried first, to tell a cheap one from a costly one."""

from core_runtime.assistant.reading.budget import Budget

TRIAL_STEPS = 4_000


class CostlyError(Exception):
    """The trial was given up, and changed nothing. The request is to be made again with no trial budget."""


class TrialBudget(Budget):
    """Work that ends within it gives the same result as it would under the full budget."""

    __slots__ = ()

    @staticmethod
    def is_open() -> bool:
        return isinstance(Budget.current(), TrialBudget)

    @property
    def left(self) -> int:
        return TRIAL_STEPS - self.spent

    def spend(self, steps: int) -> None:
        self.spent += steps
        if self.spent > TRIAL_STEPS:
            raise CostlyError

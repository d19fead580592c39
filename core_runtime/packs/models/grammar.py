"""The grammatical categories that rows of a knowledge pack refer to."""

from enum import StrEnum

MODALS = frozenset(("can", "cannot", "could", "may", "might", "must", "ought", "shall", "should", "will", "would"))


class NounClass(StrEnum):
    """How a term stands in a sentence."""

    COUNT = "count"  # a weir is
    MASS = "mass"  # water is
    PLURAL = "plural"  # active employees are
    NAME = "name"  # Kubernetes is
    UNIQUE = "unique"  # the speed of light is

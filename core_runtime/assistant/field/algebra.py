"""The conformal algebra Cl(4,1). A multivector has one coefficient per blade, indexed by the blade's bit mask."""

import numpy as np
from numpy.typing import NDArray

Multivector = NDArray[np.float64]

_BLADES = np.arange(32)
_EUCLIDEAN = [1, 2, 4]
_PLUS, _MINUS = 8, 16


def _sign(left: int, right: int) -> int:
    """The sign of a product of blades: one flip for each swap, and one if the fifth vector is squared."""
    swaps = sum(((left >> shift) & right).bit_count() for shift in range(1, 5))
    return -1 if (swaps + bool(left & right & _MINUS)) % 2 else 1


_PARTNER = _BLADES[:, None] ^ _BLADES
_SIGN = np.array([[_sign(left, left ^ result) for result in range(32)] for left in range(32)], dtype=np.float64)
_REVERSAL = np.array([-1.0 if blade.bit_count() in (2, 3) else 1.0 for blade in range(32)])


def _multivector(coefficients: dict[int, float]) -> Multivector:
    value = np.zeros(32)
    value[list(coefficients)] = list(coefficients.values())
    return value


ONE = _multivector({0: 1.0})
ORIGIN = _multivector({_PLUS: -0.5, _MINUS: 0.5})
INFINITY = _multivector({_PLUS: 1.0, _MINUS: 1.0})


def product(left: Multivector, right: Multivector) -> Multivector:
    """The geometric product. It is summed in a fixed order, with no BLAS, so every machine gets the same bits."""
    neither, plus, minus, both = (left[:, None] * right[_PARTNER] * _SIGN).reshape(4, 8, 32)
    # INFINITY squares to zero because its `plus` and `minus` terms cancel. Adding those first keeps the cancellation
    # exact in floating point, so error does not build up over a long product.
    result: Multivector = ((plus + minus) + (neither + both)).sum(axis=0)
    return result


def reverse(value: Multivector) -> Multivector:
    reversed_value: Multivector = value * _REVERSAL
    return reversed_value


def translator(offset: tuple[float, float, float]) -> Multivector:
    """The versor that moves every point by `offset`."""
    versor: Multivector = ONE - 0.5 * product(_multivector(dict(zip(_EUCLIDEAN, offset, strict=True))), INFINITY)
    return versor


def displacement(versor: Multivector) -> float:
    """How far a product of translators moves the origin."""
    moved = product(product(versor, ORIGIN), reverse(versor))
    return float(np.sqrt((moved[_EUCLIDEAN] ** 2).sum()))


def versor_condition(versor: Multivector) -> float:
    """How far `versor` is from being a unit versor: the size of V·reverse(V) − 1."""
    return float(np.sqrt(((product(versor, reverse(versor)) - ONE) ** 2).sum()))

"""The algebra, against kingdon's Cl(4,1)."""

import math
from functools import reduce
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kingdon import Algebra

from core_runtime.assistant.field import algebra

ORACLE = Algebra(signature=[1, 1, 1, 1, -1], start_index=1)
BLADES = ["e" + "".join(str(bit + 1) for bit in range(5) if mask >> bit & 1) for mask in range(32)]
E1, E2, E3, PLUS, MINUS = (ORACLE.blades[f"e{at}"] for at in range(1, 6))

repeatable = settings(derandomize=True, deadline=None, database=None, max_examples=30)
numbers = st.floats(-10, 10)
multivectors = st.lists(numbers, min_size=32, max_size=32).map(np.array)
offsets = st.tuples(numbers, numbers, numbers)


def theirs(value):
    return ORACLE.multivector(dict(zip(BLADES, map(float, value), strict=True)))


def ours(value):
    return [getattr(value, blade) for blade in BLADES]


def close(expected):
    return pytest.approx(expected, abs=1e-9)


def test_blade_products_match_kingdon():
    assert ours(PLUS * PLUS)[0] == 1
    assert ours(MINUS * MINUS)[0] == -1
    for left, right in product(np.eye(32), repeat=2):
        assert algebra.product(left, right).tolist() == ours(theirs(left) * theirs(right))


@repeatable
@given(multivectors, multivectors)
def test_product_and_reverse_match_kingdon(left, right):
    assert algebra.product(left, right) == close(ours(theirs(left) * theirs(right)))
    assert algebra.reverse(left) == close(ours(~theirs(left)))


@repeatable
@given(offsets)
def test_translator_moves_the_origin_by_its_offset(offset):
    x, y, z = offset
    origin, infinity = 0.5 * (MINUS - PLUS), MINUS + PLUS
    point = origin + x * E1 + y * E2 + z * E3 + 0.5 * (x * x + y * y + z * z) * infinity
    versor = theirs(algebra.translator(offset))
    assert ours(versor * origin * ~versor) == close(ours(point))


@repeatable
@given(st.lists(offsets, min_size=1, max_size=8))
def test_translators_compose_by_adding_their_offsets(steps):
    field = reduce(algebra.product, map(algebra.translator, steps))
    assert algebra.displacement(field) == close(math.hypot(*map(sum, zip(*steps, strict=True))))
    assert algebra.versor_condition(field) < 1e-9


@repeatable
@given(multivectors)
def test_versor_condition_matches_kingdon_on_any_multivector(value):
    defect = ours(theirs(value) * ~theirs(value) - 1)
    assert algebra.versor_condition(value) == close(math.hypot(*defect))

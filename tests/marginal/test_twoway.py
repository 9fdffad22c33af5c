"""Counting two-way tables by their generating function."""

import numpy as np
import pytest
from flint import fmpz_poly
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from support import ROOT

import algkron as ak
from algkron.marginal import paths, twoway


@given(
    arrays(np.int64, st.tuples(st.integers(1, 4), st.integers(1, 5)), elements=st.integers(0, 4))
)
def test_the_count_is_that_of_the_graph(counts):
    assume(counts.any())
    graph = paths.build(ak.independence(list(counts.shape)), counts.ravel(), 10**9)
    assert twoway.count(counts.sum(axis=1).tolist(), counts.sum(axis=0).tolist()) == graph.size


def test_published_counts():
    assert ak.fiber(ak.independence([3, 3]), [[30] * 3] * 3).size == 8_763_391
    found = ak.fiber(ak.independence({"Hair": 4, "Eye": 4}), ROOT / "data" / "haireyecolor.csv")
    assert found.size == 1_225_914_276_768_514  # Diaconis and Gangolli
    with pytest.raises(ak.TooLargeError, match="listing"):
        found[0]


def test_a_count_past_machine_words():
    """The first row is any 40 numbers up to 50 with the sum 1000."""
    assert twoway.count([1000, 1000], [50] * 40) == (fmpz_poly([1] * 51) ** 40)[1000] > 2**200


def test_conditional_independence_multiplies_the_slices():
    model = ak.hierarchical([3, 2, 3], [[0, 1], [1, 2]])
    assert ak.fiber(model, np.full((3, 2, 3), 30)).size == 8_763_391**2

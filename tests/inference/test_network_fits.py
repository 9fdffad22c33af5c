"""Bayesian networks with nothing hidden, against listing and against toric fits."""

import pickle
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import algkron as ak
from algkron.inference.fits import networks

quick = settings(max_examples=40, deadline=None, derandomize=True)
SIZES = [2, 3, 2, 2]
edge_sets = st.sets(st.sampled_from(list(combinations(range(4), 2)))).map(sorted)
tables = st.lists(st.sampled_from([0, 0, 0, 1, 5]), min_size=24, max_size=24).filter(any)


def network(edges):
    return ak.bayesian_network([*edges, *((v,) for v in range(4))], SIZES)


@quick
@given(edge_sets, tables)
def test_against_listing(edges, counts):
    fit = ak.mle(network(edges), counts)
    assert fit.model.evaluate(fit.parameters) == fit.probabilities
    assert sum(fit.probabilities) == 1 and fit.status == "exact"
    observed, fitted = np.reshape(counts, SIZES), np.reshape(fit.probabilities, SIZES)
    dimension = 0
    for v in range(4):
        others = tuple(set(range(4)) - {v, *fit.parents[v]})
        data, model = (array.sum(axis=others, keepdims=True) for array in (observed, fitted))
        assert (data * model.sum(v, keepdims=True) == model * data.sum(v, keepdims=True)).all()
        dimension += (model > 0).sum() - (model.sum(axis=v) > 0).sum()
    assert fit.df == (fitted > 0).sum() - 1 - dimension


@quick
@given(tables)
def test_a_decomposable_network_is_its_toric_model(counts):
    chain, wider = [(1, 0), (1, 2), (2, 3)], [(1, 0), (1, 2), (2, 3), (1, 3)]
    directed = [ak.mle(network(edges), counts) for edges in (chain, wider)]
    toric = [ak.mle(ak.hierarchical(SIZES, f), counts) for f in ("[12][23][34]", "[12][234]")]
    assert [(f.fitted, f.df, f.bic) for f in directed] == [(f.fitted, f.df, f.bic) for f in toric]
    expected = ak.compare(*toric)
    assert ak.compare(*directed) == ak.compare(directed[0], toric[1]) == expected
    assert directed[1]._degrees_above(toric[0]) == expected.df


def test_parents_that_are_never_seen_together():
    """This is the test of A ⫫ B, although A = B = 1 leaves the table of C undetermined."""
    fit = ak.mle(ak.bayesian_network([("A", "C"), ("B", "C")]), [3, 1, 2, 2, 1, 4, 0, 0])
    assert (fit.df, fit.unobserved, fit.parents["C"]) == (1, 1, ("A", "B"))
    assert fit.tables["C"][1].tolist() == [[0.25, 0.5], [Fraction(4, 5), 0.5]]
    assert fit.deviance == pytest.approx(ak.mle("independence([2, 2])", [4, 4, 5, 0]).deviance)
    assert repr(pickle.loads(pickle.dumps(fit))) == repr(fit)


def test_nesting_is_by_independence_and_not_by_arrows():
    counts = list(range(1, 25))
    forward, backward, collider = (
        ak.mle(network(edges), counts)
        for edges in ([(0, 1), (1, 2)], [(2, 1), (1, 0)], [(0, 1), (2, 1)])
    )
    assert ak.compare(forward, backward).df == 0
    with pytest.raises(ak.InputError, match="lie inside"):
        ak.compare(forward, collider)


def test_forty_variables():
    cases = np.random.default_rng(0).integers(2, size=(300, 40))
    cases[:, 1] = cases[:, 0]
    model = ak.bayesian_network([(u, v) for v in range(40) for u in range(max(v - 2, 0), v)])
    fit = ak.mle(model, ak.table(cases=cases))
    assert fit.unobserved == 2
    assert fit.df == 2**39 - 1 - (model.parameter_count - 4)
    assert fit.probability(cases[0]) > 0


def test_a_fit_prints_when_its_zeros_are_too_entangled_to_count():
    rng = np.random.default_rng(0)
    edges = [(int(u), v) for v in range(6, 90) for u in rng.choice(v, 6, replace=False)]
    fit = ak.mle(ak.bayesian_network(edges), ak.table(cases=rng.integers(2, size=(40, 90))))
    assert "past the limits" in repr(fit)
    with pytest.raises(ak.TooLargeError):
        _ = fit.df


def test_sums_in_floats_agree_with_fractions(monkeypatch):
    model, counts = network([(0, 1), (2, 1)]), [0, 4, 1, 0, 9, 2] * 4
    exact = repr(ak.mle(model, counts))
    monkeypatch.setattr(networks, "_EXACT", 0)
    assert repr(ak.mle(model, counts)) == exact

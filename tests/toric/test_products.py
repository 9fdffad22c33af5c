"""Markov bases that come from structure, against the general completion."""

from itertools import combinations, product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import algkron as ak
from algkron.toric import markov, sorting
from algkron.toric.engine import Engine
from algkron.toric.problem import interpret

FIVE = [(0, 5), (1, 5), (5, 6), (2, 6), (6, 7), (3, 7), (4, 7)]


def assert_as_completed(source):
    """The moves lie in the lattice, are as many as a completion needs, and none is superfluous."""
    problem, found = interpret(source, None), ak.markov_basis(source)
    completed = markov.minimal(problem.basis, problem.hints, None, Engine()).ordered()
    matrix = problem.matrix if problem.model is None else problem.model.matrix
    assert not (found.moves.array() @ matrix.T).any()
    assert found.degrees == completed.tally()
    if len(completed):
        assert not len(Engine().minimise(found.moves, completed))


@settings(max_examples=25)
@given(st.sampled_from(["CFN", "JC", "K2P"]), st.integers(2, 8), st.integers(0, 10**6))
def test_random_trees(kind, nodes, seed):
    model = ak.group_based(nx.random_labeled_tree(nodes, seed=seed), kind)
    if model.size <= 64 and max(map(len, model._incident)) <= (5 if kind == "CFN" else 3):
        assert_as_completed(model)


def test_kimura_models_have_the_known_degrees():
    quartet = ak.group_based("((a, b), (c, d));", "K3P")
    assert ak.markov_basis(quartet).degrees == {2: 144, 3: 1984, 4: 5874}
    five = ak.markov_basis(ak.group_based(FIVE, "K2P"))
    assert five.degrees == {1: 140, 2: 1416, 3: 16220, 4: 27814}


@pytest.mark.parametrize("order", [(0, 1, 2), (0, 2, 1, 3), (3, 0, 4, 1, 2), (0, 5, 1, 3, 2, 4)])
def test_binary_cycles(order):
    assert_as_completed(ak.hierarchical([2] * len(order), list(zip(order, np.roll(order, 1)))))


def test_the_eight_cycle():
    assert ak.markov_basis(ak.graphical(nx.cycle_graph(8))).degrees == {2: 14560, 4: 1792}


def hypersimplex(n, k):
    return np.array([[v in subset for subset in combinations(range(n), k)] for v in range(n)], int)


def test_configurations_that_are_closed_under_sorting():
    quartics = np.array([x for x in product(range(4), repeat=4) if sum(x) == 4]).T
    for matrix in hypersimplex(8, 2), hypersimplex(7, 3), quartics:
        assert sorting.minimal(matrix) is not None
        assert_as_completed(matrix)


@settings(max_examples=15)
@given(st.sets(st.integers(0, 27), min_size=1, max_size=3))
def test_graphs_that_may_not_be(missing):
    assert_as_completed(np.delete(hypersimplex(8, 2), list(missing), axis=1))

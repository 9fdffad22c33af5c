"""The families of the literature on secants, moments, covariances and phylogenetics."""

import random
from itertools import combinations, product

import networkx
import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from support import slow_dimension

import algkron as ak

quick = settings(max_examples=30, deadline=None)
seeds = st.integers(0, 2**32)
CLASSES = {"CFN": [0, 1], "JC": [0, 1, 1, 1], "K2P": [0, 1, 2, 2], "K3P": [0, 1, 2, 3]}


def at_random(model, seed=0):
    point = np.random.default_rng(seed).integers(2, 99, model.parameter_count).tolist()
    return dict(zip(model.parameter_names(), point)), list(model.evaluate(point))


def matrix(point, name, rows, columns):
    return sympy.Matrix(rows, columns, lambda i, j: point.get(f"{name}_{i}_{j}", 0))


def upper(square):
    return [square[i, j] for i in range(square.rows) for j in range(i, square.rows)]


def coefficient(form, variables, name):
    return sympy.Poly(form, *variables).coeff_monomial(tuple(map(int, name.split("_")[1:])))


@pytest.mark.parametrize(("r", "n"), [(1, 1), (1, 4), (3, 6), (4, 4), (9, 10)])
def test_pluecker_coordinates(r, n):
    point, values = at_random(model := ak.grassmannian(r, n))
    assert list(model.states) == list(combinations(range(n), r))
    assert [model.states.index(s) for s in model.states] == list(range(model.size))
    assert values == [matrix(point, "x", r, n)[:, list(s)].det() for s in model.states]
    assert (0,) * (r + 1) not in model.states and (r == 1 or (0,) * r not in model.states)


def test_chow_forms():
    point, values = at_random(model := ak.chow(2, [3, 1]))
    x = sympy.symbols("x:3")
    first, second = matrix(point, "l", 2, 3) * sympy.Matrix(x)
    assert values == [coefficient(first**3 * second, x, c) for c in model.coordinate_names()]


def test_gaussian_moments():
    point, values = at_random(model := ak.gaussian_moments(2, 4))
    s, t = sympy.symbols("s t")
    square = point["s_1_1"] * s**2 + 2 * point["s_1_2"] * s * t + point["s_2_2"] * t**2
    generating = sympy.exp(point["u_1"] * s + point["u_2"] * t + square / 2)
    orders = [map(int, name.split("_")[1:]) for name in model.coordinate_names()]
    assert values == [generating.diff((s, i), (t, j)).subs({s: 0, t: 0}) for i, j in orders]


def test_polynomial_networks():
    point, values = at_random(model := ak.polynomial_network([2, 3, 2, 2], 2))
    layer = matrix(point, "w1", 3, 2) * sympy.Matrix(x := sympy.symbols("x:2"))
    for name, shape in (("w2", (2, 3)), ("w3", (2, 2))):
        layer = matrix(point, name, *shape) * layer.applyfunc(lambda f: f**2)
    assert values == [coefficient(layer[int(c[1])], x, c) for c in model.coordinate_names()]


@pytest.mark.parametrize(("p", "m"), [(1, 0), (3, 1), (6, 2), (3, 5)])
def test_factor_analysis(p, m):
    point, values = at_random(model := ak.factor_analysis(p, m))
    loadings, noise = matrix(point, "l", p, m), sympy.diag(*(point[f"d_{i}"] for i in range(p)))
    assert values == upper(noise + loadings * loadings.T)
    assert model.expected == slow_dimension(model)


def test_linear_covariance():
    model = ak.linear_covariance([[[1, 0], [0, "1/2"]], [[0, 1], [1, 0]], [[2, 1], [1, 1]]])
    assert (model.evaluate([2, 3, 1]), ak.dimension(model).value) == ((4, 4, 2), 2)


@quick
@given(seeds, st.integers(1, 4))
def test_structural_equations(seed, n):
    rng, pairs = random.Random(seed), [(i, j) for i in range(n) for j in range(n) if i != j]
    arrows, arcs = ([pair for pair in pairs if rng.random() < share] for share in (0.4, 0.15))
    seen = sorted(rng.sample(range(n), rng.randint(1, n)))
    point, values = at_random(model := ak.sem(n, arrows, arcs, set(range(n)) - set(seen)), seed)
    errors, paths = matrix(point, "w", n, n), (sympy.eye(n) - matrix(point, "l", n, n)).inv()
    errors += errors.T - sympy.diag(*errors.diagonal())
    assert values == upper((paths.T * errors * paths)[seen, seen])
    assert ak.jacobian_rank(model) <= model.expected


def network(rng, hybrids):
    """Grow a tree, and join the midpoints of edges by reticulations."""
    edges, pairs = [(i, rng.randrange(i)) for i in range(1, rng.randint(2, 7))], []
    for _ in range(hybrids):
        count = len(edges) + len(pairs) // 2 + 1
        edges.append((count, count + 1))
        pairs += [(parent, count) for parent in rng.sample(range(count), 2)]
    return edges, pairs


@settings(max_examples=60, deadline=None)
@given(seeds, st.sampled_from(list(CLASSES)), st.integers(0, 2))
def test_group_based_models(seed, kind, hybrids):
    edges, pairs = network(random.Random(seed), hybrids)
    graph = networkx.Graph(edges + pairs)
    leaves = sorted(v for v in graph if graph.degree[v] == 1)
    if not 2 <= len(leaves) <= 5:
        return
    point, values = at_random(model := ak.group_based(edges, kind, pairs), seed)
    expected = np.zeros(model.size, dtype=object)
    for chosen in product(*(pairs[i : i + 2] for i in range(0, len(pairs), 2))):
        term = np.ones(model.size, dtype=object)
        for u, v in [*map(sorted, edges), *chosen]:
            (tree := networkx.Graph([*edges, *chosen])).remove_edge(u, v)
            side = np.isin(leaves, list(networkx.node_connected_component(tree, u)))
            sums = np.bitwise_xor.reduce(model.states.array() * side, axis=1)
            term *= [point[f"a{CLASSES[kind][g]}_{u}_{v}"] for g in sums]
        expected += term
    assert values == expected.tolist() and slow_dimension(model) <= model.expected
    if not hybrids:
        assert model.rank == np.linalg.matrix_rank(model.matrix)
        assert model.distinct_columns == len(set(map(tuple, model.matrix.T.tolist())))


def test_a_group_based_tree_is_toric():
    quartet = [("a", "x"), ("b", "x"), ("c", "y"), ("d", "y"), ("x", "y")]
    assert ak.markov_basis(ak.group_based(quartet, "CFN")).degrees == {2: 2}
    assert ak.markov_basis(ak.group_based(quartet[:2] + quartet[4:], "K3P")).degrees == {
        3: 16,
        4: 18,
    }
    assert ak.group_based(networkx.Graph(quartet), "jc") == ak.group_based(quartet, "JC")


def test_a_large_tree_lists_no_states():
    tree = [(i, (i - 1) // 2) for i in range(1, 63)]
    result = ak.dimension(ak.group_based(tree, "JC"))
    assert (result.value, result.status) == (61, "proved")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("grassmannian(4, 3)", "r may not exceed n"),
        ("chow(2, [])", "at least one part"),
        ("gaussian_moments(2, 0)", "the order"),
        ("polynomial_network([3], 2)", "an input and an output"),
        ("sem(3, [(0, 3)])", r"\(0, 3\) names 3"),
        ("sem(['a', 'b'], [], [('a', 'c')])", "names 'c'"),
        ("sem(2, [(1, 1)])", "two different nodes"),
        ("sem(1, [], hidden=[0])", "every node is hidden"),
        ("linear_covariance([[[1, 2], [0, 1]]])", "not symmetric"),
        ("group_based([(0, 1)], 'HKY')", "unknown group model 'HKY'"),
        ("group_based([(0, 1), (2, 3)], 'JC', reticulations=[(1, 2)])", "2 has 1 parent"),
        ("group_based([(0, 1), (2, 3)], 'JC')", "no path joins 0 to 2"),
        ("group_based([(0, 1), (1, 2), (2, 0), (0, 3), (1, 4)], 'JC')", "a cycle"),
    ],
)
def test_bad_input_is_named(text, cause):
    with pytest.raises(ak.InputError, match=cause):
        ak.parse_model(text)


@pytest.mark.parametrize("text", ["gaussian_moments(99, 9)", "polynomial_network([9] * 9, 9)"])
def test_a_huge_expansion_is_refused(text):
    with pytest.raises(ak.TooLargeError):
        ak.parse_model(text)


def test_a_huge_chow_variety_is_refused_only_when_it_is_expanded():
    model = ak.chow(99, [99])
    with pytest.raises(ak.TooLargeError):
        model.coordinate_names()


def test_graphs_are_not_read_by_a_guess():
    with pytest.raises(ak.InputError, match="undirected"):
        ak.sem(3, networkx.path_graph(3))
    assert ak.sem(3, networkx.path_graph(3, networkx.DiGraph)) == ak.sem(3, [(0, 1), (1, 2)])
    with pytest.raises(ak.InputError, match="no path joins 0 to 9"):
        ak.group_based(networkx.Graph({0: [1], 9: []}), "CFN")


@pytest.mark.parametrize("function", [ak.mle, ak.exact_test])
def test_fourier_coordinates_are_not_fitted_to_counts(function):
    with pytest.raises(ak.InputError, match="Fourier"):
        function(ak.group_based([(0, 3), (1, 3), (2, 3)], "CFN"), [1, 2, 3, 4])

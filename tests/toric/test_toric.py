import pickle
import random
from itertools import product

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from support import hierarchical_models, matrices, reference

import algkron as ak
from algkron.exact import lattices
from algkron.exact.sparse import Sparse
from algkron.polyhedra import cones
from algkron.toric import engine, markov
from algkron.toric.problem import Problem

REFERENCE = reference("toric")
small_matrices = st.integers(2, 5).flatmap(lambda n: matrices(2, n, st.integers(-2, 3)))


@pytest.fixture(params=["plain", "compiled"])
def each_engine(request, monkeypatch):
    force(monkeypatch, request.param)


def force(monkeypatch, kind):
    monkeypatch.setattr(engine, "_KERNEL", "no such module")
    monkeypatch.setattr(engine, "BUDGET", 10**18 if kind == "plain" else 0)


def both_engines(job):
    results = []
    for kind in ("plain", "compiled"):
        with pytest.MonkeyPatch.context() as patch:
            force(patch, kind)
            results.append(job())
    assert results[0] == results[1]
    return results[0]


def reduced(moves, order="grevlex"):
    """SymPy's reduced Gröbner basis of the binomials, with no saturation."""
    x = sympy.symbols(f"x:{len(moves[0])}")
    terms = [[sympy.prod(v ** max(s * e, 0) for v, e in zip(x, u)) for s in (1, -1)] for u in moves]
    basis = sympy.groebner([a - b for a, b in terms], *x, order=order)
    return {tuple(np.subtract(*p.monoms(order)).tolist()) for p in basis.polys}


@pytest.mark.parametrize("case", REFERENCE["cases"], ids=lambda case: case["model"])
def test_reference_degrees(case):
    model = ak.parse_model(case["model"])
    basis = ak.markov_basis(model)
    assert basis.degrees == {int(d): count for d, count in case["degrees"].items()}
    sample = random.Random(0).sample(range(len(basis.moves)), 50)
    assert not (model.matrix @ np.array([basis.moves[i] for i in sample]).T).any()
    assert len(repr(basis)) < 2000


@pytest.mark.usefixtures("each_engine")
@pytest.mark.parametrize("case", REFERENCE["awkward"], ids=str)
def test_awkward_inputs(case):
    given = {"x": case.get("matrix"), "lattice": case.get("lattice")}
    moves = ak.markov_basis(**given).moves
    assert len(moves) == len(case["moves"])
    assert ak.is_markov_basis(moves=case["moves"], **given)
    if len(moves) == 1:
        assert list(moves[0]) == case["moves"][0]
    elif moves:
        assert reduced(moves) == reduced(case["moves"])


@given(small_matrices, st.sampled_from(["lex", "grevlex"]))
def test_bases_of_small_matrices(matrix, order):
    moves = both_engines(lambda: ak.markov_basis(matrix).moves)
    graver = both_engines(lambda: ak.graver_basis(matrix).moves)
    groebner = both_engines(lambda: ak.groebner_basis(matrix, order).moves)
    assert bool(moves) == (sympy.Matrix(matrix).rank() < len(matrix[0]))
    if moves:
        assert reduced(moves, order) == reduced(graver, order) == set(groebner)
    for i in range(len(moves)):
        verdict = ak.is_markov_basis(matrix, moves[:i] + moves[i + 1 :])
        assert not verdict
        assert len({tuple(np.dot(matrix, point)) for point in verdict.fiber}) == 1


@given(small_matrices, st.randoms())
def test_is_markov_basis_is_equality_of_ideals(matrix, rng):
    graver = list(ak.graver_basis(matrix).moves)
    if graver:
        chosen = rng.sample(graver, rng.randint(1, min(len(graver), 5)))
        same = reduced(chosen) == set(ak.groebner_basis(matrix).moves)
        assert bool(ak.is_markov_basis(matrix, chosen)) == (same and _saturated(chosen, graver))


def _saturated(chosen, graver):
    """`reduced` cancels common factors, so compare the polynomials themselves too."""
    x = sympy.symbols(f"x:{len(graver[0])}")

    def binomial(u):
        plus, minus = (sympy.prod(v ** max(s * e, 0) for v, e in zip(x, u)) for s in (1, -1))
        return plus - minus

    ideal = sympy.groebner(list(map(binomial, chosen)), *x, order="grevlex")
    return all(ideal.contains(binomial(u)) for u in graver)


@given(st.integers(2, 4).flatmap(lambda n: matrices(2, n, st.integers(-2, 2))))
def test_graver_and_circuits_by_enumeration(matrix):
    box = np.array(list(product(range(-8, 9), repeat=len(matrix[0]))))
    kernel = box[~(box @ np.transpose(matrix)).any(axis=1) & box.any(axis=1)]
    minimal = set()
    for u in kernel[np.argsort(abs(kernel).sum(axis=1))].tolist():
        if not any(all(a * b >= a * a for a, b in zip(v, u)) for v in minimal):
            minimal.add(tuple(u))
    graver = {u for u in minimal if next(filter(None, u)) > 0}
    assert set(ak.graver_basis(matrix).moves) == graver
    supports = {u: {j for j, e in enumerate(u) if e} for u in graver}
    least = {u for u in graver if not any(s < supports[u] for s in supports.values())}
    assert set(ak.circuits(matrix).moves) == least


def test_minimising_does_not_walk_through_huge_fibres():
    """Every weight is a sum of twos and threes, so one move removes each, and one joins those."""
    assert len(both_engines(lambda: ak.markov_basis([[*range(80, 1, -3), 3]]).moves)) == 27


def test_circuits_stay_in_an_unsaturated_lattice():
    assert set(ak.circuits(lattice=[[2, 2], [0, 4]]).moves) == {(4, 0), (0, 4)}


@pytest.mark.parametrize("scale", [2**11, 2**23, 2**31, 2**62, 10**30])
def test_large_entries_never_overflow(scale):
    """Stretching columns stretches the Graver basis."""
    basis = lattices.kernel(np.array([[3, 5, 7, 11]])).astype(object)
    stretch = np.array([scale, 1, scale + 1, 2], dtype=object)
    plain = ak.graver_basis(lattice=basis).moves
    found = both_engines(lambda: ak.graver_basis(lattice=basis * stretch).moves)
    assert set(found) == {tuple(stretch * u) for u in plain}
    assert len(both_engines(lambda: ak.markov_basis(lattice=basis * stretch).moves)) == 4


REDUCIBLE = [
    ([2] * 5, "[12][13][23][34][35][45]"),
    ([2, 2, 3, 2], "[12][13][23][14][24]"),
    ([2] * 6, "[12][13][23][45][46][56]"),
    ([2] * 5, "[125][135][235][45]"),
    ([2, 2, 2, 2, 3], "[12][23][34][14][45]"),
]


def check_structure(model):
    problem = Problem(model)
    completed = markov.minimal(problem.basis, problem.hints, None, engine.Engine())
    basis = ak.markov_basis(model)
    assert basis.degrees == completed.tally()
    assert ak.is_markov_basis(lattice=np.vstack([problem.basis, [0] * model.size]), moves=basis)
    assert ak.markov_basis(model.matrix).degrees == basis.degrees


@pytest.mark.parametrize(("sizes", "facets"), REDUCIBLE)
def test_fibre_products_agree_with_completion(sizes, facets):
    check_structure(ak.hierarchical(sizes, facets))


@settings(max_examples=40)
@given(hierarchical_models().filter(lambda model: model.size <= 36))
def test_structure_agrees_with_completion(model):
    check_structure(model)


def test_orbits_and_indispensable_moves():
    basis = ak.markov_basis(ak.interaction([3, 3, 3], 2))
    assert [(o.degree, o.count, o.size) for o in basis.orbits] == [(4, 27, 27), (6, 54, 54)]
    assert len(basis.indispensable) == 81
    cube = ak.markov_basis(ak.independence([2, 2, 2]))
    assert sorted((o.count, o.size) for o in cube.orbits) == [(3, 6), (6, 6)]
    assert len(cube.indispensable) == 6
    assert not ak.markov_basis([[1, -1]]).indispensable
    assert pickle.loads(pickle.dumps(cube)) == cube
    assert list(cube.by_degree[2]) == list(cube.moves)


def test_weighted_ideal_vanishes_on_the_model():
    model = ak.log_linear([[0, 1, 2, 3, 5]], weights=[1, "3/2", -3, 7, 2])
    point = dict(zip(model.coordinates, model.to_sympy()))
    generators = ak.toric_ideal(model).generators
    assert len(generators) == len(ak.markov_basis(model).moves) > 0
    assert {sympy.expand(g.xreplace(point)) for g in generators} == {0}
    assert {sympy.Poly(g).content() for g in generators} == {1}


def test_ideals_as_text():
    ideal = ak.toric_ideal(ak.independence([2, 11]))
    assert "I = ideal(\n  p_(0,0)*p_(1,1) - p_(0,1)*p_(1,0),\n" in ideal.to("macaulay2")
    assert "ideal I =\n  p_0_0*p_1_1 - p_0_1*p_1_0,\n" in ideal.to("singular")
    assert "& p_{0,0} p_{1,1} - p_{0,1} p_{1,0}, \\\\\n" in ideal.to("latex")


@pytest.mark.parametrize("exactly", [False, True])
@given(matrices(4, 6, st.integers(-3, 3)), st.sets(st.integers(0, 5)))
def test_cones_split_alike_with_and_without_floats(exactly, matrix, free):
    mask, scale = np.isin(np.arange(6), list(free)), 10**20 if exactly else 1
    found = cones.split(Sparse.of(np.array(matrix, dtype=object) * scale), mask)
    assert not np.dot(matrix, found.inside).any()
    outside = np.dot(found.multipliers, np.array(matrix, dtype=object))
    for j in range(6):
        pair = sorted([found.inside[j], outside[j]])
        assert outside[j] == 0 if j in free else pair[0] == 0 < pair[1]


@pytest.mark.parametrize(
    ("job", "cause"),
    [
        (lambda: ak.markov_basis(ak.rbm(3, 1)), r"\.visible and \.hidden.*implicitize"),
        (lambda: ak.markov_basis([[1, 2]], lattice=[[1, 1]]), "not both"),
        (lambda: ak.markov_basis(lattice=[["1/2", 1]]), "integers"),
        (lambda: ak.groebner_basis([[1, -1]], [-1, 0]), "no term order"),
        (lambda: ak.groebner_basis([[1, 1]], [1, 2, 3]), "3 weights for 2"),
        (lambda: ak.markov_basis([[1, 1]], fiber=[-1, 0]), "negative"),
        (lambda: ak.groebner_basis([[1, 1]], "deglex"), "order must be"),
        (lambda: ak.is_markov_basis([[1, 1]], [[1, -1], [1, 1]]), "move 1"),
        (lambda: ak.is_markov_basis([[1, 1]], [[1, -1, 0]]), "2 entries"),
        (lambda: ak.toric_ideal([[1, 1]]).to("maple"), "unknown format"),
    ],
)
def test_bad_input(job, cause):
    with pytest.raises(ak.InputError, match=cause):
        job()

import json
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import networkx
import numpy as np
import pytest
from counts import complexes, slow_fibre, small_fibres, with_data
from hypothesis import given, settings
from scipy.optimize import linprog
from support import (
    OUTSIDE,
    ROOT,
    reference,
    restricted_models,
    run,
    toric_models,
)

import algkron as ak
from algkron import marginal
from algkron.exact import integers
from algkron.polyhedra import solver

FACES = reference("facial_sets")
TITANIC = ROOT / "data" / "titanic.csv"
FIELDS = ("mle_exists", "size", "rank", "df")


def check(model, table, case):
    face = ak.facial_set(model, table)
    claim = ak.verify(face.certificate, table)
    for field in case.keys() & FIELDS:
        assert getattr(face, field) == claim[field] == case[field]


@pytest.mark.parametrize("case", FACES["cases"], ids=lambda case: case["table"])
def test_reference_tables(case):
    name = case["table"].split("/")[-1]
    path = next((p for p in (ROOT / "data" / name, OUTSIDE / "tables" / name) if p.exists()), None)
    if path is None:
        pytest.skip(f"{name} is not distributed with algkron")
    table = ak.read_table(path)
    check(ak.hierarchical(table.sizes, case["facets"]), table, case)


def test_reference_counts_and_grid():
    for case in FACES["small"]:
        check(case["model"], case["counts"], case)
    for case in FACES["grid"]:
        check(ak.graphical(networkx.grid_2d_graph(4, 4)), ak.table(cases=case["cases"]), case)


def one_program(model, counts):
    """The face by one floating-point program over all cells."""
    matrix, count = model.matrix.astype(float), model.size
    bounds = [(None, None) if n else (0, None) for n in counts] + [(0, 1)] * count
    equations = np.hstack([matrix, matrix])
    solved = linprog(
        [0] * count + [-1] * count, A_eq=equations, b_eq=0 * matrix[:, 0], bounds=bounds
    )
    return solved.x[count:] > 0.5


positive_models = toric_models.filter(lambda model: min(model.weights or [1]) > 0)


@settings(max_examples=250)
@given(with_data(complexes() | positive_models | restricted_models(positive_models)))
def test_faces_agree_with_one_program(pair):
    model, counts = pair
    face, inside = ak.facial_set(model, counts), one_program(model, counts)
    assert [state in face for state in model.states] == inside.tolist()
    assert (face.size, face.rank) == (inside.sum(), integers.rank(model.matrix[:, inside]))
    assert ak.verify(face.certificate, counts).df == face.df
    assert bool(face.explanation) != face.mle_exists
    for state, column, alive in zip(model.states, model.matrix.T, inside):
        terms = face.inequality.items()
        if face.tree is None:
            value = sum(c * column[row] for row, c in terms)
        else:
            value = sum(c for cell, c in terms if all(state[v] == x for v, x in cell))
        assert value == 0 if alive else value > 0


def test_faces_that_no_empty_margin_causes():
    rng, subtle = np.random.default_rng(0), 0
    model = ak.interaction([3, 3, 3], 2)
    for _ in range(150):
        counts = np.bincount(rng.integers(model.size, size=20), minlength=model.size)
        face = ak.facial_set(model, counts)
        assert face.size == one_program(model, counts).sum()
        subtle += any("rule out" in line for line in face.explanation)
    assert subtle > 10


@given(with_data(complexes()))
def test_bounds_bracket_the_face(pair):
    face, bounds = ak.facial_set(*pair), marginal.face_bounds(*pair, cells=12)
    assert bounds.inner_size <= face.size <= bounds.outer_size
    assert bounds.mle_exists in (None, face.mle_exists)
    assert all(bounds.contains(x) in (None, x in face) for x in pair[0].states)


def test_a_wide_complex():
    model, rng = ak.interaction([2] * 30, 2), np.random.default_rng(0)
    plenty = ak.table(cases=rng.integers(2, size=(600, 30)))
    assert ak.verify(ak.facial_set(model, plenty).certificate, plenty).mle_exists
    few = ak.table(cases=plenty.cells[::40], sizes=[2] * 30)
    with pytest.raises(ak.TooLargeError, match="face_bounds"):
        ak.facial_set(model, few)
    assert marginal.face_bounds(model, few, cells=16).mle_exists is False


def test_damaged_face_certificates():
    model = ak.hierarchical([2] * 4, "[12][23][34][14]")
    counts = [0] * 6 + [1] * 10
    good = ak.facial_set(model, counts).certificate
    changes = {
        "proves": {"claim": good["claim"] | {"df": good["claim"]["df"] + 1}},
        "no clique holds": {"model": "interaction([2]*4, 2)"},
        "not tight": {"evidence": good["evidence"] | {"observed": [[0, 0, 0, 0]]}},
        "not positive": {
            "evidence": good["evidence"]
            | {"multipliers": [0] * len(good["evidence"]["multipliers"])}
        },
        "running intersection": {
            "evidence": good["evidence"] | {"cliques": [[0, 1], [1, 2], [2, 3], [0, 3]]}
        },
    }
    for cause, change in changes.items():
        with pytest.raises(ak.CertificateError, match=cause):
            ak.verify(good | change)
    with pytest.raises(ak.CertificateError, match="not those of the table"):
        ak.verify(good, [1] * 16)


@given(small_fibres())
def test_fibres_and_bounds_by_brute_force(pair):
    model, counts = pair
    same = slow_fibre(model, counts)
    assert list(ak.fiber(model, counts)) == same
    for state, column in zip(model.states, zip(*same)):
        bounds = ak.cell_bounds(model, counts, state)
        assert (bounds.value, bounds.status) == ((min(column), max(column)), "proved")


@pytest.mark.parametrize("seed", range(12))
def test_bounds_where_the_linear_program_is_not_sharp(seed):
    model = ak.interaction([2] * 5, 2) if seed % 2 else ak.log_linear([[0, 3, 7, 12, 20, 29]])
    counts = np.bincount(
        np.random.default_rng(seed).integers(model.size, size=9), minlength=model.size
    )
    tables = np.array(list(ak.fiber(model, counts)))
    for place in range(5):
        bounds = ak.cell_bounds(model, counts, model.states[place])
        assert bounds.attained == bounds.value == (tables[:, place].min(), tables[:, place].max())


def test_bounds_that_are_not_known_to_be_sharp_say_so(monkeypatch):
    monkeypatch.setattr("algkron.marginal.cells._BUDGET", 0)
    bounds = ak.cell_bounds(ak.interaction([2, 2, 2], 2), [3] * 8, (0, 0, 0))
    assert (bounds.value, bounds.attained, bounds.status) == ((0, 6), (3, 3), "bounds")


def test_fibres_of_huge_counts():
    assert list(ak.fiber(ak.independence([2, 2]), [10**30, 1, 0, 0])) == [(10**30, 1, 0, 0)]
    assert ak.fiber(ak.independence([2, 2]), [10**30, 10**30, 3, 4]).size == 8
    assert ak.fiber(ak.symmetry(2), [1, 10, 20, 1])[30] == (1, 30, 0, 1)


def test_jobs_past_the_limits_are_refused():
    hair = ak.read_table(ROOT / "data" / "haireyecolor.csv")
    with pytest.raises(ak.TooLargeError, match="scan"):
        ak.fiber(ak.independence(hair.sizes), hair)
    cases = ak.table(cases=np.random.default_rng(0).integers(2, size=(30, 18)))
    with pytest.raises(ak.TooLargeError, match=r"nonzeros.*face_bounds"):
        ak.facial_set(ak.interaction([2] * 18, 2), cases)


def test_threads_solve_linear_programs_at_once(monkeypatch):
    monkeypatch.setattr(solver, "_QUICK", 0)
    model = ak.interaction([2] * 9, 2)
    tables = [
        ak.table(cases=np.random.default_rng(i).integers(2, size=(12, 9)), sizes=[2] * 9)
        for i in range(6)
    ]
    with ThreadPoolExecutor(2) as pool:
        others = [pool.submit(ak.facial_set, model, table) for table in tables]
        mine = [ak.facial_set(model, table).size for table in tables]
    assert [other.result().size for other in others] == mine


def test_structural_zeros():
    whole = ak.independence([3, 3])
    model = ak.restrict(whole, [x for x in whole.states if x[0] != x[1]])
    assert ak.markov_basis(model).degrees == {3: 1}
    assert ak.dimension(model).value == 4
    assert ak.fiber(model, [[0, 1, 0], [0, 0, 1], [1, 0, 0]]).size == 2
    assert ak.facets(model).counts == {"marginal": 6, "cycle": 0, "other": 3}
    with pytest.raises(ak.InputError, match="no state of the model"):
        ak.mle(model, np.ones((3, 3), dtype=int))


@pytest.mark.parametrize("case", reference("facets")["cases"], ids=lambda case: case["model"])
def test_reference_facets(case):
    model = ak.parse_model(case["model"])
    found = ak.facets(model)
    assert (len(found), model.rank - 1) == (case["facets"], case["dimension"])
    assert found.counts == {kind: case[kind] for kind in found.counts}
    for facet in found[::7]:
        slack = np.dot(facet.coefficients, model.matrix)
        assert slack.min() == 0
        assert integers.rank(model.matrix[:, slack == 0]) == model.rank - 1


@given(complexes().filter(lambda model: model.rank <= 14))
def test_splitting_finds_the_same_facets(model):
    whole = ak.facets(ak.log_linear(model.matrix))
    assert sorted(f.coefficients for f in ak.facets(model)) == sorted(f.coefficients for f in whole)


def test_vertices_and_moments():
    model = ak.log_linear([[0, 1, 3, 3]])
    assert marginal.vertices(model) == ((1, 0), (1, 3))
    assert marginal.moment_map(model, ["1/2", "1/4", 0, "1/4"]) == (1, 1)
    assert set(marginal.vertices(ak.independence([2, 2]))) == set(product([1], [0, 1], [0, 1]))


def test_commands(tmp_path):
    proof = tmp_path / "face.json"
    output = run(
        "face", TITANIC, "--facets", "[Class Sex][class Age]", "--certificate", proof
    ).stdout
    assert "summed over Survived" in output
    assert "no case has Class = Crew and Age = Child" in output
    assert run("verify", proof, "--table", TITANIC).exit_code == 0
    assert json.loads(run("face", TITANIC, "--facets", "[13][24]", "--json").stdout)["size"] == 28
    assert "bounds only" in run("face", TITANIC, "--facets", "[13]", "--bounds").stdout
    assert "'Deck'" in run("face", TITANIC, "--facets", "[Deck Sex]").stderr
    assert (
        json.loads(run("facets", "interaction([2]*4, 2)", "--json").stdout)["counts"]["other"] == 16
    )

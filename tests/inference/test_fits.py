"""Fits of toric models."""

import csv
import json
import pickle
import subprocess

import numpy as np
import pytest
from counts import complexes, positive_models, with_data
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2
from support import OUTSIDE, ROOT, needs, reference, run

import algkron as ak
from algkron import plot
from algkron.inference.fits.result import chi_squared_tail
from algkron.models.junction import triangulate

TITANIC = ak.read_table(ROOT / "data" / "titanic.csv")


@pytest.mark.parametrize("case", reference("fits")["fits"], ids=lambda case: case["file"])
def test_reference_fits(case):
    folders = ROOT / "data", OUTSIDE / "tables"
    path = next((f / case["file"] for f in folders if (f / case["file"]).exists()), None)
    if path is None:
        pytest.skip(f"{case['file']} is not distributed with algkron")
    table = ak.read_table(path, count=case["count_column"])
    fit = ak.mle(ak.hierarchical(table.sizes, case["facets"]), table)
    full = ak.mle(ak.saturated(table.sizes), table)
    found = [fit.deviance, fit.pearson, fit.aic - full.aic, fit.bic - full.bic]
    assert found == pytest.approx(
        [case[k] for k in ("G2", "X2", "delta_aic", "delta_bic")], abs=1e-6
    )
    assert (fit.df, fit.fitted.count(0)) == (case["df_adjusted"], case["fitted_zeros"])
    assert fit.p_value == pytest.approx(chi2.sf(case["G2"], case["df_adjusted"]), rel=1e-6)
    assert sum(r * r for r in fit.residuals) == pytest.approx(fit.pearson)
    test = ak.compare(fit, full)
    assert (test.deviance, test.df) == (pytest.approx(fit.deviance), fit.df)


@given(with_data(positive_models))
def test_the_estimate_has_the_margins_and_lies_in_the_model(pair):
    model, counts = pair
    estimate = pickle.loads(pickle.dumps(ak.mle(model, counts)))
    fitted, alive = np.array(estimate.fitted), np.array([x in estimate.face for x in model.states])
    assert ((fitted > 0) == alive).all()
    singly = [estimate.probability(x) for x in model.states]
    assert singly == pytest.approx(list(estimate.probabilities))
    error = abs(model.matrix @ (fitted - counts)).max()
    assert error == 0 if estimate.status == "exact" else max(error, estimate.residual) < 1e-7
    logs = np.log((fitted / np.array(model.weights or 1, dtype=object))[alive].astype(float))
    rows = model.matrix[:, alive].T.astype(float)
    assert abs(rows @ np.linalg.lstsq(rows, logs)[0] - logs).max() < 1e-6


@needs("Rscript")
def test_the_estimate_matches_r():
    script = (
        "x <- loglin(HairEyeColor, list(1:2, 2:3, c(1, 3)), fit=T, eps=1e-10, iter=999, print=F)"
    )
    output = subprocess.check_output(
        ["Rscript", "-e", f"{script}; cat(sprintf('%.10f', aperm(x$fit)))"]
    )
    levels = {
        "Hair": ["Black", "Brown", "Red", "Blond"],
        "Eye": ["Brown", "Blue", "Hazel", "Green"],
        "Sex": ["Male", "Female"],
    }
    table = ak.read_table(ROOT / "data" / "haireyecolor.csv", levels=levels)
    fitted = ak.mle(ak.interaction(table.sizes, 2), table).fitted
    assert fitted == pytest.approx(list(map(float, output.split())), abs=1e-7)


@given(with_data(complexes()))
def test_scaling_agrees_with_newtons_method(pair):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("algkron.inference.fits.loglinear._DIRECT", 0)
        on_tree = ak.mle(*pair)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("algkron.inference.fits.loglinear._FEW", 0)
        expected = pytest.approx(ak.mle(*pair).means, rel=1e-7)
    assert on_tree.means == expected and ak.mle(*pair).means == expected


@given(complexes())
def test_decomposable_models_are_those_that_need_no_filling_in(model):
    tree = triangulate(model)
    plain = all(len(c) == 1 or c in model.facets for c in tree.cliques)
    assert model.is_decomposable == plain


@pytest.mark.parametrize("count", [10**6, 10**10, 10**18, 10**40])
@pytest.mark.parametrize("direct", [0, 10**9])
def test_a_small_cell_among_large_ones_converges(count, direct, monkeypatch):
    monkeypatch.setattr("algkron.inference.fits.loglinear._DIRECT", direct)
    fit = ak.mle(ak.interaction([2, 2, 2], 2), [1] + [count] * 6 + [0])
    assert fit.fitted[0] == pytest.approx(0.5, abs=1e-6)


def test_a_fit_that_does_not_converge_raises(monkeypatch):
    monkeypatch.setattr("algkron.inference.fits.loglinear._DIRECT", 0)
    monkeypatch.setattr("algkron.inference.fits.loglinear._NEWTON", 0)
    with pytest.raises(ak.ConvergenceError, match="scaling"):
        ak.mle(ak.interaction([2, 2, 2], 2), [1] + [10**6] * 6 + [0])
    monkeypatch.setattr("algkron.inference.fits.newton._STEPS", 2)
    with pytest.raises(ak.ConvergenceError):
        ak.mle(ak.log_linear([[0, 1, 2, 5]]), [900, 0, 1, 3])


def test_a_model_whose_states_cannot_be_listed():
    cases = np.random.default_rng(0).integers(2, size=(300, 40))
    ring = ak.graphical([(i, (i + 1) % 40) for i in range(40)])
    fits = [ak.mle(model, ak.table(cases=cases)) for model in (ak.independence([2] * 40), ring)]
    shares = cases.mean(axis=0)
    entropy = -(shares * np.log(shares) + (1 - shares) * np.log(1 - shares)).sum()
    assert fits[0].log_likelihood == pytest.approx(-300 * entropy)
    test = ak.compare(*fits)
    assert test.deviance == pytest.approx(2 * (fits[1].log_likelihood - fits[0].log_likelihood))
    assert (test.df, fits[1].df, fits[1].p_value) == (40, 2**40 - 81, None)


@given(st.floats(0.01, 30), st.sampled_from([1, 2, 7, 100, 10**4, 10**6, 10**8]))
def test_the_tail_of_chi_squared(z, df):
    statistic = max(df + (z - 5) * df**0.5, 0.01)
    assert chi_squared_tail(statistic, df) == pytest.approx(chi2.sf(statistic, df), rel=1e-3)


def test_comparisons():
    independent, pairs = (ak.mle(ak.interaction(TITANIC.sizes, k), TITANIC) for k in (1, 2))
    assert ak.compare(independent, pairs).df == 12  # Independence leaves no cell at zero.
    triples = ak.mle(ak.interaction(TITANIC.sizes, 3), TITANIC)
    rows = ak.interaction(TITANIC.sizes, 3).matrix[:, pairs.means > 0]
    assert ak.compare(pairs, triples).df == np.linalg.matrix_rank(rows) - pairs.face.rank
    with pytest.raises(ak.InputError, match="does not lie inside"):
        ak.compare(pairs, independent)
    with pytest.raises(ak.InputError, match="different tables"):
        ak.compare(ak.mle(ak.independence({"Sex": 2, "Age": 2}), TITANIC), pairs)
    binomial, conic = (ak.log_linear([[0, 1, 2]], weights=w) for w in ([1, 2, 1], [1, 4, 4]))
    point = ak.mle(ak.log_linear([[1, 1, 1]], weights=[1, 4, 4]), [5, 3, 2])
    assert ak.compare(point, ak.mle(binomial, [5, 3, 2])).df == 1
    assert ak.mle(conic, [5, 3, 2]).fitted == pytest.approx(ak.mle(binomial, [5, 3, 2]).fitted)
    with pytest.raises(ak.InputError, match="does not lie inside"):
        ak.compare(point, ak.mle(ak.log_linear([[0, 1, 2]]), [5, 3, 2]))


VISION = [[1520, 266, 124, 66], [234, 1512, 432, 78], [117, 362, 1772, 205], [36, 82, 179, 492]]


@needs("Rscript")
@pytest.mark.parametrize(
    ("model", "terms"),
    [(ak.symmetry, "s"), (ak.quasi_symmetry, "s + r"), (ak.quasi_independence, "r + c + d")],
)
def test_square_tables_match_r(model, terms):
    script = (
        f"n <- c{tuple(np.ravel(VISION).tolist())}; i <- rep(1:4, each=4); j <- rep(1:4, 4); "
        "r <- factor(i); c <- factor(j); s <- factor(4*pmin(i, j) + pmax(i, j)); "
        f"d <- factor(i*(i == j)); g <- glm(n ~ {terms}, poisson, epsilon=1e-12); "
        "cat(sprintf('%.8f', c(deviance(g), df.residual(g))))"
    )
    fit = ak.mle(model(4), VISION)
    output = subprocess.check_output(["Rscript", "-e", script])
    assert [fit.deviance, fit.df] == pytest.approx(list(map(float, output.split())))


def test_square_tables():
    symmetric, quasi = ak.mle(ak.symmetry(4), VISION), ak.mle(ak.quasi_symmetry(4), VISION)
    assert symmetric.means == pytest.approx((VISION + np.transpose(VISION)).ravel() / 2)
    assert ak.compare(symmetric, quasi).df == 3
    diagonal = ak.mle(ak.quasi_independence(4), VISION).means[::5]
    assert diagonal == pytest.approx(np.diagonal(VISION))
    crossed = ak.table([[1, 2], [3, 4]], levels={0: ["a", "b"], 1: ["b", "a"]})
    assert ak.mle(ak.symmetry(2), crossed).table.array().tolist() == [[2, 1], [4, 3]]


def test_labelled_values_and_their_picture():
    fit = ak.mle(ak.interaction(TITANIC.sizes, 2), TITANIC)
    frame = fit.to_frame()
    assert frame.index.names == ["Class", "Sex", "Age", "Survived"]
    assert frame.loc[("Crew", "Male", "Adult", "No"), "observed"] == 670
    assert frame["fitted"].loc["Crew"].sum() == pytest.approx(885)
    axes = plot.residuals(fit).axes[0]
    assert (
        axes.images[0].get_array().compressed().tolist()
        == frame[frame.fitted > 0].residual.tolist()
    )


def test_the_command(tmp_path):
    (tmp_path / "t.csv").write_text("A,B,C,Freq\n=1+1,x,u,3\n=1+1,y,u,1\nb,x,v,1\nb,y,u,3\n")
    output = run(
        "fit", tmp_path / "t.csv", "--facets", "[A][B]", "--out", tmp_path / "f.csv"
    ).stdout
    assert "summed over C" in output and "G² = 2.09299 on 1 df" in output
    rows = list(csv.reader((tmp_path / "f.csv").read_text().splitlines()))
    assert rows[0] == ["A", "B", "observed", "fitted", "residual"]
    assert rows[1][:4] == ["'=1+1", "x", "3", "2.0"]
    model = "saturated({'A': 2, 'B': 2})"
    assert run("fit", tmp_path / "t.csv", "--model", "symmetry(2)").exit_code == 2
    found = json.loads(run("fit", tmp_path / "t.csv", "--model", model, "--json").stdout)
    assert (found["df"], found["p_value"], found["summed_over"]) == (0, None, ["C"])
    assert run("fit", tmp_path / "t.csv").exit_code == 2

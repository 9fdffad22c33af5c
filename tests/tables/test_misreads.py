"""Data that were once misread in silence. Each is now read right, or asked about."""

import subprocess
from itertools import pairwise

import numpy as np
import openpyxl
import pandas as pd
import pytest
from support import ROOT, needs, run
from tables.answers import answers

import algkron as ak

FAILING = ROOT / "tests" / "failing"
NAMED = ak.independence({"sex": 2, "smoker": 2})
HARDY_WEINBERG = ak.log_linear([[2, 1, 0], [0, 1, 2]], weights=[1, 2, 1])


def question(job):
    with pytest.raises(ak.InputError) as caught:
        job()
    return str(caught.value)


@pytest.mark.parametrize("model", [NAMED, ak.independence([2, 2])])
@pytest.mark.parametrize(
    ("name", "option", "cases", "p_value"),
    [
        ("body-weight.csv", {"count": False}, 40, 1),
        ("counts-first.csv", {"count": "patients"}, 181, 1.5486e-06),
        ("counts-in-the-middle.csv", {"count": "patients"}, 181, 1.5486e-06),
    ],
)
def test_whole_numbers_are_neither_taken_as_counts_nor_dropped(model, name, option, cases, p_value):
    assert option in answers(question(lambda: ak.exact_test(model, FAILING / name)))
    table = ak.read_table(FAILING / name, variables=["sex", "smoker"], **option)
    assert table.total == cases
    assert float(ak.exact_test(model, table).p_value) == pytest.approx(p_value, rel=1e-4)


@pytest.mark.parametrize("name", ["Patient number", "Obs", "number of children"])
def test_row_numbers_need_no_question(name):
    frame = pd.read_csv(FAILING / "patient-number.csv").rename(columns={"Patient number": name})
    assert ak.mle(NAMED, frame).cases == 40
    frame[name] %= 5
    assert {"count": False} in answers(question(lambda: ak.mle(NAMED, frame)))


@pytest.mark.parametrize(
    ("name", "sizes", "cases"),
    [
        ("enrolled.csv", [2, 2], 38),
        ("codes.csv", [3, 2], 30),
        ("pandas-missing.csv", [2, 2], 27),
        ("tall.csv", [60, 2], 533),
    ],
)
def test_the_first_answer_reads_the_file(name, sizes, cases):
    option = answers(question(lambda: ak.read_table(FAILING / name)))[0]
    table = ak.read_table(FAILING / name, **option)
    assert (list(table.sizes.values()), table.total) == (sizes, cases)


@pytest.mark.parametrize("token", ["<NA>", r"\N", "#NULL!"])
def test_marks_of_a_missing_value(tmp_path, token):
    frame = pd.DataFrame({"arm": list("aabb"), "result": ["x", "y", "x", token]})
    frame.to_csv(tmp_path / "t.csv", index=False)
    assert "1 values are missing" in question(lambda: ak.table(frame))
    assert ak.read_table(tmp_path / "t.csv", drop_missing=True).total == 3


@pytest.mark.parametrize(
    ("name", "shape", "cases"), [("column-called-n.csv", (5, 5), 44), ("trees.csv", (3, 3), 10)]
)
def test_labelled_rows_are_a_cross_tabulation(name, shape, cases):
    table = ak.read_table(FAILING / name)
    assert (table.array().shape, table.total) == (shape, cases)
    assert table == ak.table(pd.read_csv(FAILING / name, index_col=0))


def test_the_model_comes_first():
    assert ak.mle(ak.independence([60, 2]), FAILING / "tall.csv").cases == 533
    assert ak.mle(ak.independence([2, 3]), FAILING / "enrolled.csv").cases == 76
    assert "omit=['Enrolled']" in question(
        lambda: ak.mle(ak.independence([2, 2]), FAILING / "enrolled.csv")
    )
    doses = pd.DataFrame({"dose": [1, 2, 4], "no": [9, 5, 3], "yes": [2, 7, 8]})
    assert ak.mle(ak.independence([3, 2]), doses).cases == 34
    assert ak.mle(ak.independence([3, 3]), doses).cases == 41


def test_a_model_with_no_names_takes_no_margin():
    assert ".margin([0, 1])" in question(
        lambda: ak.mle(ak.independence([2, 2]), np.ones((2, 2, 2), dtype=int))
    )


@pytest.mark.parametrize(
    "family", [lambda n: ak.hmm(2, 2, n), ak.symmetry, lambda n: ak.mixture(ak.symmetry(n), 2)]
)
def test_tied_variables_are_matched_by_label(family):
    frame = pd.DataFrame({"t1": list("aabb"), "t2": list("bbcc")})
    assert "the model 3 levels" in question(lambda: ak.mle(family(2), frame))
    table = ak.mle(family(3), frame).table
    assert dict(table.items()) == {(0, 1): 2, (1, 2): 2}


def test_tied_variables_in_two_orders():
    frame = pd.DataFrame([[1, 20], [30, 4]], index=["lo", "hi"], columns=["Hi", "Lo"])
    assert ak.mle(ak.symmetry(2), frame).table.array().tolist() == [[20, 1], [4, 30]]


def test_levels_keep_their_order(tmp_path):
    flowers = pd.Series({"red": 25, "pink": 50, "white": 25})
    flowers.rename_axis("colour").rename("plants").to_csv(tmp_path / "t.csv")
    for data in flowers, tmp_path / "t.csv":
        assert ak.exact_test(HARDY_WEINBERG, data).p_value == 1


def test_frequency_and_first_appearance_are_no_order():
    cases = pd.DataFrame({"colour": ["red"] * 25 + ["pink"] * 50 + ["white"] * 25})
    for data in cases, cases.colour.value_counts(), ak.table(cases):
        assert "depends on the order" in question(lambda d=data: ak.mle(HARDY_WEINBERG, d))
    assert ak.mle(ak.saturated([3]), cases.colour.value_counts()).cases == 100
    ordered = ak.table(cases, levels={"colour": ["red", "pink", "white"]})
    assert ak.exact_test(HARDY_WEINBERG, ordered).p_value == 1


def test_names_that_sort_oddly_are_not_matched_by_position():
    names = [f"x{i}" for i in range(1, 12)]
    model = ak.gaussian_graphical(list(pairwise(names)))
    rows = np.random.default_rng(0).normal(size=(30, 11))
    assert "DataFrame" in question(lambda: ak.mle(model, rows))
    assert "DataFrame" in question(lambda: ak.mle(model, covariance=np.cov(rows.T)))
    fit = ak.mle(model, pd.DataFrame(rows, columns=names))
    assert fit.to_frame().loc["x2", "x3"] == pytest.approx(np.cov(rows.T, ddof=0)[1, 2])


def test_a_table_prints_its_variables_as_facets_number_them(tmp_path):
    (path := tmp_path / "t.csv").write_text("Hair,Brown,Blue\nRed,3,1\nBlack,1,3\n")
    assert "Hair (2), [2] (2)" in repr(ak.read_table(path, layout="crosstab"))
    command = ["test", path, "--layout", "crosstab", "--facets"]
    assert "p = 0.485714" in run(*command, "[Hair][2]").output
    assert "count from 1" in run(*command, "[Hair][1]").output


@pytest.mark.parametrize(("cell", "cause"), [("#DIV/0!", "row 3 .*#DIV/0!"), ("=1+2", "cell C3")])
def test_cells_of_a_workbook_that_hold_no_value(tmp_path, cell, cause):
    book = openpyxl.Workbook()
    for row in [["sex", "smoker", "Freq"], ["F", "no", 4], [None, None, cell], ["M", "yes", 5]]:
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(ak.InputError, match=cause):
        ak.read_table(tmp_path / "t.xlsx")


@pytest.mark.parametrize(
    "job",
    [
        ak.mle,
        ak.exact_test,
        ak.facial_set,
        ak.marginal.face_bounds,
        ak.fiber,
        ak.represents,
        ak.critical_points,
        lambda model, data: ak.cell_bounds(model, data, (0, 0)),
        lambda model, data: ak.markov_basis(model, fiber=data),
    ],
)
def test_every_result_says_how_its_data_were_read(job):
    result = job(NAMED, FAILING / "patient-number.csv")
    assert result.reading.startswith("40 cases by sex (F, M), smoker (no, yes); read as a case")
    assert f"\n  data: {result.reading}" in repr(result)


R_DATA = """
library(MASS)
for (package in c("datasets", "MASS")) for (name in ls(paste0("package:", package))) {
  x <- get(name)
  if (is.table(x)) x <- as.data.frame(x) else if (!is.data.frame(x)) next
  factors <- names(x)[sapply(x, is.factor)]
  if (length(factors) < 2) next
  write.csv(x, paste0(name, ".csv"))
  weights <- if ("Freq" %in% names(x)) x$Freq else rep(1, nrow(x))
  counts <- aggregate(list(cases = weights), x[factors[1:2]], sum)
  write.csv(counts, paste0(name, ".counts"), row.names = FALSE)
}
"""


@needs("Rscript")
def test_the_data_sets_of_r(tmp_path):
    """R adds up its own frames, by Freq or a case a row, for the first two factors."""
    if subprocess.run(["Rscript", "-e", R_DATA], cwd=tmp_path, check=False).returncode:
        pytest.skip("R has no package MASS")
    asked = []
    paths = sorted(tmp_path.glob("*.csv"))
    for path in paths:
        expected = pd.read_csv(path.with_suffix(".counts"), dtype=str, keep_default_na=False)
        names = list(expected.columns[:2])
        model = ak.independence({name: expected[name].nunique() for name in names})
        try:
            table = ak.mle(model, path).table
        except ak.InputError as error:
            asked.append(path.stem)
            offered = {k: v for answer in answers(str(error)) for k, v in answer.items()}
            wanted = ["count", "missing" if "N/A" in expected.to_numpy() else "drop_missing"]
            option = {name: offered[name] for name in wanted if name in offered}
            table = ak.mle(model, ak.read_table(path, variables=names, **option)).table
        labels = [list(map(str, own)) for own in table.levels.values()]
        found = {(labels[0][i], labels[1][j]): n for (i, j), n in table.items()}
        assert found == {(a, b): int(n) for a, b, n in expected.to_numpy() if int(n)}, path.stem
    print(len(paths), "data sets;", len(asked), "ask:", *asked)
    assert 0 < len(asked) < len(paths)


CASES = pd.DataFrame(
    [("F", "n")] * 12 + [("F", "y")] * 30 + [("M", "n")] * 25 + [("M", "y")] * 9,
    columns=["sex", "smoker"],
)


def test_totals_that_come_first():
    assert ak.read_table(FAILING / "totals-first.csv").total == 220


def test_further_kinds_of_double_counting():
    sites = CASES.assign(site=list("abca") * 19)
    cells = sites.value_counts().reset_index()
    rolled_up = pd.concat([cells, CASES.value_counts().reset_index()], ignore_index=True)
    for data, cause in [
        (CASES.assign(a=1, b=2).groupby(["sex", "smoker"]).count().unstack(), "no name"),
        (rolled_up, "adds up the others"),
        (sites.value_counts(normalize=True).reset_index(), "must be whole"),
        (pd.DataFrame({"dead": [12, 25], "total": [42, 34]}, ["F", "M"]), "named as a total"),
        (np.ma.masked_equal([[12, 30], [25, -1]], -1), "masked"),
    ]:
        assert cause in question(lambda data=data: ak.exact_test(NAMED, data))


def test_numbers_in_the_order_of_their_first_appearance():
    counts = pd.Series([1, 0, 2, 1, 1, 2]).value_counts(sort=False)
    assert "depends on the order" in question(lambda: ak.mle(HARDY_WEINBERG, counts))


def test_labels_that_are_merged_down(tmp_path):
    CASES.groupby(["sex", "smoker"]).size().rename("count").to_excel(tmp_path / "t.xlsx")
    assert ak.read_table(tmp_path / "t.xlsx") == ak.table(CASES)

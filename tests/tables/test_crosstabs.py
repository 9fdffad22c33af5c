"""Cross-tabulations are read as what they are, or asked about, and never as something else."""

import io
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from support import ROOT

import algkron as ak
from algkron.cli import main

FAILING = ROOT / "tests" / "failing"
COUNTS = [[5, 0, 1], [0, 5, 1], [1, 1, 5]]
HAIR = [[68, 20, 15], [119, 84, 54]]
TITANIC = pd.read_csv(ROOT / "data" / "titanic.csv")


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "t.csv"

    def read(text, **options):
        path.write_text(text, encoding="utf-8", newline="")
        return ak.read_table(path, **options)

    return read


def test_a_frame_with_labelled_rows():
    frame = pd.DataFrame(COUNTS, index=list("abc"), columns=list("xyz"))
    assert ak.table(frame).levels == {0: list("abc"), 1: list("xyz")}
    for model in ak.independence([3, 3]), ak.independence({"A": 3, "B": 3}):
        assert float(ak.exact_test(model, frame).p_value) == pytest.approx(0.00071205, abs=1e-8)
    with pytest.raises(ak.InputError, match=r"crosstab.*count='z'.*count=False"):
        ak.exact_test(ak.independence({"x": 3, "y": 3}), frame)


@pytest.mark.parametrize(
    ("name", "sizes", "total", "first"),
    [
        ("wide.csv", {"poured": 2, 1: 2}, 8, [3, 1]),
        ("wide-from-r.csv", {0: 4, 1: 4}, 592, [68, 20]),
        ("ftable.txt", {"Admit": 2, "Gender": 2, "Dept": 6}, 4526, [512, 353]),
        ("ftable-quoted.txt", {"Class": 4, "Sex": 2, "Age": 2, "Survived": 2}, 2201, [0, 5]),
        ("percent-column.csv", {"drug": 2, "outcome": 2}, 80, [30, 10]),
        ("thousands.csv", {"g": 2, "e": 2}, 3740, [2340, 1000]),
        ("genotypes.csv", {"genotype": 3}, 100, [25, 50]),
    ],
)
def test_files_that_were_misread(name, sizes, total, first):
    table = ak.read_table(FAILING / name)
    assert (table.sizes, table.total, table.array().ravel()[:2].tolist()) == (sizes, total, first)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ('"","Brown","Blue","Hazel"\n"Red",68,20,15\n"Black",119,84,54\n', [0, 1]),
        ('"Brown" "Blue" "Hazel"\n"Red" 68 20 15\n"Black" 119 84 54\n', [0, 1]),
        ("Brown\tBlue\tHazel\nRed\t68\t20\t15\nBlack\t119\t84\t54\n", [0, 1]),
        (
            ",Brown,Blue,Hazel,Sum\nRed,68,20,15,103\nBlack,119,84,54,257\nSum,187,104,69,360",
            [0, 1],
        ),
        ("Hair \\ Eye,Brown,Blue,Hazel\nRed,68,20,15\nBlack,119,84,54\n", ["Hair", "Eye"]),
        (
            "Title,,,\n\n,Eye,,\nHair,Brown,Blue,Hazel\nRed,68,20,15\nBlack,119,84,54",
            ["Hair", "Eye"],
        ),
        (
            ",Eye,,,Total\nHair,Brown,Blue,Hazel,\nRed,68,20,15,103\nBlack,119,84,54,257",
            ["Hair", "Eye"],
        ),
        (",,Eye,,\n,,Brown,Blue,Hazel\nHair,Red,68,20,15\n,Black,119,84,54", ["Hair", "Eye"]),
        (
            "Count of id,Column Labels,,,\nRow Labels,Brown,Blue,Hazel,Grand Total\n"
            "Red,68,20,15,103\nBlack,119,84,54,257\nGrand Total,187,104,69,360\n",
            [0, 1],
        ),
        ("     Eye\nHair  Brown Blue Hazel\n  Red  68 20 15\n  Black 119 84 54\n", ["Hair", "Eye"]),
        ("      Eye Brown Blue Hazel\nHair\nRed    68 20 15\nBlack 119 84 54\n", ["Hair", "Eye"]),
    ],
)
def test_two_way_files(read, text, names):
    table = read(text)
    assert table.levels == dict(zip(names, [["Red", "Black"], ["Brown", "Blue", "Hazel"]]))
    assert table.array().tolist() == HAIR


@pytest.mark.parametrize(
    "text",
    [
        ",Male,,Female,\nClass,No,Yes,No,Yes\n1st,118,62,4,141\n2nd,154,25,13,93\n",
        ",Male,,,Female,,\nClass,No,Yes,Total,No,Yes,Total\n1st,118,62,180,4,141,145\n"
        "2nd,154,25,179,13,93,106\n",
        "Class,Sex,No,Yes\n1st,Male,118,62\n,Female,4,141\n1st Total,,122,203\n2nd,Male,154,25\n"
        ",Female,13,93\n2nd Total,,167,118\nGrand Total,,289,321\n",
        "      Sex      Male     Female\n      Survived   No Yes     No Yes\nClass\n"
        "1st             118  62      4 141\n2nd             154  25     13  93\n",
    ],
)
def test_nested_headings(read, text):
    table = read(text)
    assert list(table.levels.values()) == [["1st", "2nd"], ["Male", "Female"], ["No", "Yes"]]
    assert table.array().tolist() == [[[118, 62], [4, 141]], [[154, 25], [13, 93]]]


@pytest.mark.parametrize("margins", [False, True])
@pytest.mark.parametrize("split", [1, 2, 3])
def test_pandas_cross_tabulations(read, tmp_path, split, margins):
    names, expected = list(TITANIC.columns[:4]), ak.table(TITANIC)
    cases = TITANIC.loc[TITANIC.index.repeat(TITANIC.Freq)].reset_index()
    rows, columns = names[:split], names[split:]
    crosstab = pd.crosstab([cases[x] for x in rows], [cases[x] for x in columns], margins=margins)
    assert ak.table(crosstab) == expected
    for values in "Freq", ["Freq"]:
        observed = TITANIC[TITANIC.Freq > 0]
        pivot = observed.pivot_table(values, rows, columns, aggfunc="sum", margins=margins)
        assert ak.table(pivot) == expected
    assert read(crosstab.to_csv(), variables=names) == expected
    crosstab.to_excel(tmp_path / "t.xlsx")
    assert ak.read_table(tmp_path / "t.xlsx", variables=names) == expected


@pytest.mark.parametrize(
    "text",
    [
        "dose,no,yes\n1,5,0\n2,0,5\n3,1,1\n",
        '"","no","yes"\n"1",5,0\n"2",0,5\n"3",1,1\n',
        "Hair;no;yes\nRed;5;0\nBlack;0;5\nFair;1;1\n",
        "id,n,y\na,5,0\nb,0,5\nc,1,1\n",
        "5 0\n0 5\n1 1\n",
    ],
)
def test_one_option_answers(read, text):
    with pytest.raises(ak.InputError, match='layout="crosstab"'):
        read(text)
    assert read(text, layout="crosstab").array().tolist() == [[5, 0], [0, 5], [1, 1]]


@pytest.mark.parametrize("columns", [None, list("xyz")])
def test_a_frame_with_no_row_labels_is_asked_about(columns):
    frame = pd.DataFrame(COUNTS, columns=columns)
    with pytest.raises(ak.InputError, match='layout="crosstab"'):
        ak.table(frame)
    assert ak.mle(ak.independence([3, 3]), frame).table.array().tolist() == COUNTS
    assert ak.table(frame, layout="crosstab").array().tolist() == COUNTS
    assert ak.table(frame, layout="cases").total == 3


def test_row_labels_with_no_names(read):
    table = read(",,p,q\n1,10,5,7\n1,20,2,3\n2,10,1,9\n2,20,3,2\n", layout="crosstab")
    assert table.levels == {0: [1, 2], 1: [10, 20], 2: ["p", "q"]}


@pytest.mark.parametrize(
    ("header", "label"), [("age,0,1,2", "{}"), (",1,2,3", "{}"), (",p,q,r", "site {}")]
)
def test_a_long_table_of_small_counts_is_not_read_as_cases(read, header, label):
    counts = np.random.default_rng(0).integers(2, size=(150, 3)).tolist()
    rows = (",".join([label.format(i + 1), *map(str, row)]) for i, row in enumerate(counts))
    text = "\n".join([header, *rows])
    with pytest.raises(ak.InputError, match='layout="crosstab"'):
        read(text)
    assert read(text, layout="crosstab").array().tolist() == counts


@pytest.mark.parametrize(
    ("header", "rows"), [(",no,yes", ["1,2", "2,2"]), (",a,b", ["1,2", "2,1"])]
)
def test_subjects_by_answers_are_not_read_as_cases(read, header, rows):
    with pytest.raises(ak.InputError, match='layout="crosstab"'):
        read("\n".join([header, *(f"{i},{row}" for i, row in enumerate(rows * 15, 1))]))


def test_remarks_after_a_table_from_r_are_not_read_as_a_variable(read):
    text = ",Brown,Blue,Remarks\nBlack,68,20,seen\nRed,26,17,seen\nBlond,7,94,seen\n"
    with pytest.raises(ak.InputError, match="a count or a variable"):
        read(text)
    assert read(text, omit=["Remarks"]).total == 232


def test_coded_cases_with_row_names(read):
    text = '"am" "vs"\n"Fiat 1" 0 1\n"Ford" 1 1\n"Audi" 0 1\n'
    with pytest.raises(ak.InputError, match="count=False"):
        read(text)
    assert read(text, layout="cases") == read(text, variables=["am", "vs"])
    assert read(text, layout="cases").sizes == {"am": 2, "vs": 1}
    frame = pd.DataFrame(np.random.default_rng(0).integers(1, 4, (40, 3)), columns=list("ABC"))
    assert (
        read(frame.to_csv(), layout="cases")
        == ak.table(frame, count=False)
        == ak.table(cases=frame)
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (",x,y\na,30,11\nb,12,35\nTotal,42,47\n", "'Total' .* does not add up"),
        (",x,y,Summe\na,30,11,41\nb,12,35,47\n", "'Summe' adds up the others"),
        (",x,y\na,30,\nb,12,35\n", "missing.*line 2 under 'y'"),
        (",x,y\na,30,11\nb,12,35\n,42,46\n", r"adds up the others.*omit=\[''\]"),
        (",x,y\na,30,11\nNA,12,35\n", "missing.*line 3.*missing="),
        (",x,y\na,0.3,0.2\nb,0.1,0.4\n", "fractional"),
        (",x,y\na,30 (75%),10 (25%)\nb,18 (45%),22 (55%)\n", "digits alone"),
        (",x,y,%\na,30,10,75\nb,18,22,45\n", "'%' is named as a percentage"),
        ("g,x,y,note\na,30,11,ok\nb,12,35,ok\n", "a count or a variable"),
        ("x,y,g\n30,11,a\n12,35,b\n", "a count or a variable"),
        (",x,x\na,30,11\nb,12,35\n", "same label"),
        ("    C x y\nA B\na b c 1 2\n  d 3 4\ne b c 5 6\n  d 7 8\n", "ftable"),
        (", , C = u\n\n   B\nA   x y\n  a 1 2\n  b 3 4\n", "ftable"),
    ],
)
def test_faults_are_named(read, text, cause):
    with pytest.raises(ak.InputError, match=cause):
        read(text)


def test_options_apply(read):
    text = ",x,y,NA\nTotal,30,11,1\nPartial,12,,2\n"
    levels = {"Repair": ["Partial", "Total", "None"]}
    table = read(text, levels=levels, drop_missing=True, layout="crosstab")
    assert table.levels == levels | {1: ["x", "y"]}
    assert table.array().tolist() == [[12, 0], [30, 11], [0, 0]]
    assert read(",x,y\na,30,11\nb,12,35\n,42,46\n", omit=[""]).total == 88
    assert read(",x,y\nALL,30,11\nAML,12,35\n").total == 88
    with pytest.raises(ak.InputError, match="layout must be"):
        read(text, layout="wide")
    with pytest.raises(ak.InputError, match="contradicts"):
        read(text, layout="crosstab", count="x")


def test_a_model_names_what_the_table_does_not(tmp_path):
    frame = pd.DataFrame(HAIR, pd.Index(["Red", "Black"], name="Hair"), ["Brown", "Blue", "Hazel"])
    frame.to_csv(path := tmp_path / "t.csv")
    for data in frame, path, ak.table(frame):
        fit = ak.mle(ak.saturated({"Eye": 3, "Hair": 2}), data)
        assert (list(fit.table.levels), fit.table.array().T.tolist()) == (["Eye", "Hair"], HAIR)
        with pytest.raises(ak.InputError, match="no variable"):
            ak.mle(ak.saturated({"A": 2, "B": 3}), data)


def test_workbooks(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "t.xlsx"
    for row in [
        ["Survey"],
        [],
        [None, "Hair", 1, 2, 3],
        *([None, *r] for r in zip("ab", *zip(*HAIR))),
    ]:
        book.active.append(row)
    book.create_sheet("Notes")
    book.save(path)
    assert ak.read_table(path, layout="crosstab").levels == {"Hair": ["a", "b"], 1: [1, 2, 3]}
    book["Notes"].append(["A note"])
    book.save(path)
    assert ak.read_table(path, sheet="Sheet", layout="crosstab").array().tolist() == HAIR
    for sheet, cause in (None, "'Sheet', 'Notes'.*sheet="), ("Data", "no sheet 'Data'"):
        with pytest.raises(ak.InputError, match=cause):
            ak.read_table(path, sheet=sheet)
    path.write_text("a,b\n")
    for bad in path, tmp_path / "absent.xlsx":
        with pytest.raises(ak.InputError, match="cannot read the workbook"):
            ak.read_table(bad)


def test_the_command_line(tmp_path):
    (path := tmp_path / "t.csv").write_text("dosé,no,yes\n1,5,0\n2,0,5\n", encoding="cp1252")
    command = ["face", str(path), "--facets", "[dosé cured]"]
    for option, advice in ([], "--encoding"), (["--encoding", "cp1252"], "--layout crosstab"):
        result = CliRunner().invoke(main, command + option)
        assert (result.exit_code, advice in result.output) == (2, True)
    result = CliRunner().invoke(main, [*command, *option, "--layout", "crosstab"])
    assert (result.exit_code, "cured" in result.output) == (0, True)


SHAPES = st.tuples(st.integers(2, 5), st.integers(2, 4))
TABLES = st.sampled_from([1, 3, 9, 500]).flatmap(
    lambda top: arrays(int, SHAPES, elements=st.integers(0, top), fill=st.nothing()).filter(np.any)
)
LABELS = st.sampled_from([list("pqrst"), list("nyuvw"), range(5), range(1, 6), range(10, 60, 10)])
QUESTION = re.compile(r'layout="crosstab"|count=False|adds up the others')


@given(TABLES, LABELS, LABELS, st.sampled_from([None, "A"]), st.booleans())
def test_a_cross_tabulation_is_read_or_asked_about(read, counts, rows, columns, name, margins):
    index = pd.Index(rows[: len(counts)], name=name)
    frame = pd.DataFrame(counts, index, columns[: counts.shape[1]])
    if margins:
        frame["All"] = frame.sum(axis=1)
        frame.loc["All"] = frame.sum()
    text = frame.to_csv()
    jobs = [
        lambda **options: read(text, **options),
        lambda **options: read(frame.to_csv(sep="\t", index_label=False), **options),
        lambda **options: ak.table(pd.read_csv(io.StringIO(text), index_col=0), **options),
        lambda **options: ak.table(frame.rename_axis(index="A", columns="B"), **options),
    ]
    # With a default index, words as names and codes as values, a frame is a list of cases.
    if name is None and rows == range(5) and not margins:
        del jobs[2]
    for job in jobs:
        for options in {}, {"layout": "crosstab"}:
            try:
                assert job(**options).array().tolist() == counts.tolist()
            except ak.InputError as error:
                assert QUESTION.search(str(error))
                assert not options or "adds up" in str(error)


@given(TABLES, LABELS, LABELS, st.booleans())
def test_a_list_is_read_or_asked_about(read, counts, rows, columns, index):
    counts = counts % 4 + 1
    cells = pd.DataFrame(
        [(rows[i], columns[j], n) for (i, j), n in np.ndenumerate(counts)], columns=["A", "B", "n"]
    )
    cases = cells.loc[cells.index.repeat(cells.n), ["A", "B"]].reset_index(drop=True)
    expected = ak.table(cells, count="n")
    for frame, layout in (cells, "cells"), (cases, "cases"):
        text = frame.to_csv(index=index)
        assert read(text, layout=layout) == expected
        try:
            assert read(text) == expected
        except ak.InputError as error:
            assert QUESTION.search(str(error))

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT

import algkron as ak

CLEAN = "Sex,Age,Freq\nm,10,3\nf,9,1\nf,10,2\n"


def read(tmp_path, text, **options):
    (tmp_path / "t.csv").write_text(text, encoding="utf-8", newline="")
    return ak.read_table(tmp_path / "t.csv", **options)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", "\t"),
        "\ufeff" + CLEAN.replace(",", ";").replace("\n", "\r\n"),
        CLEAN.replace(",", " , ").replace("Freq", "COUNT"),
        "A survey, in two parts\n\n" + CLEAN + ",,\n\n",
        "A survey,,\n,,\n" + CLEAN.replace("\n", ",,\n"),
        '"","Sex","Age","Freq"\n"1","m",10,3\n"2","f",9,1\n"3","f",10,2\n"4","m",9,0\n',
        '"Sex" "Age" "Freq"\n"1" "m" 10 3\n"2" "f" 9 1\n"3" "f" 10 2e0\n',
        "Sex,Age,n\nm,10,3\nf,9,1\nf,10,2\nm,9,0\n",
        CLEAN + "m,All,3\nf,All,3\nAll,All,6\n",
        "Freq,Sex,Age\n3.0,m,10\n1,f,9\n1,f,10\n1,f,10",
        "Sex,Age\nm,10\nm,10\nf,9\nm,10\nf,10\nf,10\n",
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    table = read(tmp_path, text)
    assert table.levels == {"Sex": ["f", "m"], "Age": [9, 10]}
    assert table.array().tolist() == [[1, 2], [0, 3]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN + "m,9,-1\n", "line 5 is negative"),
        (CLEAN + "m,9,0.5\n", "line 5 is fractional"),
        (CLEAN + "m,9,1.000\n", "ambiguous"),
        (CLEAN + "m,9\n", "line 5 is ragged"),
        (CLEAN + "m,9,1,1\n", "line 5 is ragged"),
        (CLEAN + "NA,,4\n", "2 values are missing, in 1 rows.*line 5.*drop_missing"),
        (CLEAN + "M,9,1\n", "letter case"),
        (CLEAN + CLEAN, "line 5 repeats line 1"),
        (CLEAN.replace("Freq", "score"), "'score' a count or a variable"),
        ("a,b,c\n0,0,1\n0,1,0\n1,0,1\n1,1,1\n", "count='c'"),
        (CLEAN + "Total,10,6\n", "add up the others"),
        ("A;B;n\na;x;1,200\na;y;11\nb;x;12\n", "'1,200' in line 2 .* thousands separator"),
        (CLEAN + "m,9,1.234\n", "thousands separator"),
        (CLEAN + "m,9,1,234\n", "thousands separator"),
        (CLEAN + "Total,,7\n", "'Total' is named as a total, but does not add up.*omit="),
        (CLEAN + ",,6\n", r"adds up the others.*omit=\[''\]"),
        (CLEAN + "Summe,,6\n", r"'Summe'.* adds up the others.*omit=\['Summe', ''\]"),
        (CLEAN + "m,10.0,1\n", r"\['10', '10.0'\], which differ only in letter case or form"),
        ("Code,B\n1.1,x\n1.10,y\n1.1,y\n1.10,y\n", r"\['1.1', '1.10'\], which differ"),
        ("n_obs,A,B\n30,a,x\n11,a,y\n12,b,x\n", "count='n_obs'"),
        ("id,A,count\np,a,3\nq,a,1\nr,b,2\n", "beside 'id'.*count='count'"),
        ("A,B,n,p\na,x,3,0.75\na,y,1,0.25\nb,x,2,1\n", "count='n'"),
        ("A;Freq;Anteil\na;1;33,3%\nb;2;66,7%\n", "beside 'Anteil'"),
        ("A,Frequency,Percent,Cumulative Frequency\na,1,25,1\nb,3,75,4\n", "beside 'Cumul"),
        ("a,b,c,d,e,f\n0,1,0,1,1,0\n1,1,0,0,1,1\n1,0,1,0,0,1\n", "count=False"),
        ("A,B,rate\na,x,<5\na,y,30.5\nb,x,12\n", "'rate' a count.*must be whole"),
        ("A,B\na,x\nb,y\na,y\nTotal,3\n", "'Total' is named as a total"),
        ("A,Freq\nYes,3\nyes,1\nNo,4\nno,2\n", "letter case"),
        ("A,B\ny,u\nY,u\nn,v\nN,v\n", "letter case"),
        ("A,Freq,Expected\na,3,2.5\nb,2,2.5\n", "beside 'Expected'"),
        ("deaths,A,B\n30,a,x\n11,a,y\n12,b,x\n35,b,y\n", "'deaths' a count"),
        ("A,B,deaths\na,x,30\na,y,11\nb,x,12\nb,y,35\na,x,20\n", "'deaths' a count"),
        ("Sex,Frequency,n\nm,1,30\nm,2,11\nf,1,12\nf,2,35\n", "a count or a variable"),
        ("", "empty"),
        ("a,b\n", "empty"),
        ("a,Freq\nx,0\n", "empty"),
        ("a,a\nx,y\n", "two columns"),
        ("m,old\nf,old\nm,young\n", "add a header"),
    ],
)
def test_unclear_files_name_the_cause(tmp_path, text, cause):
    with pytest.raises(ak.InputError, match=cause):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("text", "sizes", "total"),
    [
        ("n,A,B\n30,a,x\n11,a,y\n12,b,x\n", {"A": 2, "B": 2}, 53),
        ("A,B,n\n1,1,3\n1,2,1\n2,2,2\n3,1,1\n3,3,3\n", {"A": 3, "B": 3}, 10),
        ("Survey, Oslo\nSex,Smokes\nm,y\nm,n\nf,y\nf,n\n", {"Sex": 2, "Smokes": 2}, 4),
        ("Table 1,Smoking,\nA,B,C\nm,y,u\nf,n,u\n", {"A": 2, "B": 2, "C": 1}, 2),
        ('"am" "vs"\n"Fiat 1" a 1\n"Ford" m 1\n"Audi" a 1\n', {"am": 2, "vs": 1}, 3),
        ('A,B,n\na,x,"1,200"\na,y,1 100\nb,x,1\'000\n', {"A": 2, "B": 2}, 3300),
        ("A;Freq;Percent\na;1;33,3%\nb;2;66,7%\n", {"A": 2}, 3),
        ("id,A,B\n1,a,x\n2,b,y\n3,a,x\n", {"A": 2, "B": 2}, 3),
        ("percent,B,Freq\n5,x,3\n5,y,1\n10,x,2\n10,y,2\n", {"percent": 2, "B": 2}, 8),
        ("gamete,Freq\nAB,9\nAb,3\naB,3\nab,1\n", {"gamete": 4}, 16),
        ("g,ill\nRR,y\nRr,n\nrr,y\nRr,y\n", {"g": 3, "ill": 2}, 4),
        ('"","Freq"\n"a",3\n"b",5\n', {0: 2}, 8),
        (",A,B\n0,a,x\n1,b,y\n0,a,x\n", {"A": 2, "B": 2}, 3),
    ],
)
def test_files_that_are_easy_to_misread(tmp_path, text, sizes, total):
    table = read(tmp_path, text)
    assert (table.sizes, table.total) == (sizes, total)


def test_totals_are_left_out_and_a_level_called_na_is_named():
    failing = ROOT / "tests" / "failing"
    assert ak.read_table(failing / "total-row.csv").total == 18
    with pytest.raises(ak.InputError, match=r"If 'NA' is a level.*missing=\["):
        ak.read_table(failing / "level-called-na.csv")
    assert ak.read_table(failing / "level-called-na.csv", missing=[""]).total == 18


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_encodings(tmp_path, encoding):
    (path := tmp_path / "t.csv").write_text("A,Freq\né,3\n", encoding=encoding)
    assert ak.read_table(path, encoding=encoding).levels == {"A": ["é"]}
    with pytest.raises(ak.InputError, match=r"not UTF-8 text.*encoding="):
        ak.read_table(path)
    with pytest.raises(ak.InputError, match="no text encoding called 'klingon'"):
        ak.read_table(path, encoding="klingon")


def test_pandas_labels_are_kept():
    frame = pd.DataFrame({"A": list("aaaaabbbbbab"), "B": list("xxxxxyyyyyyx")})
    assert (
        ak.table(frame.value_counts())
        == ak.table(frame)
        == ak.table(pd.crosstab(frame.A, frame.B).stack())
    )
    model = ak.independence([2, 2])
    assert ak.exact_test(model, frame.value_counts()) == ak.exact_test(model, frame)
    frame["A"] = pd.Categorical(frame.A, ["b", "c", "a"])
    frame.insert(0, "Unnamed: 0", range(12))
    assert ak.table(frame).levels == {"A": ["b", "c", "a"], "B": ["x", "y"]}


def test_options(tmp_path):
    text = "Sex,Age,score\nm,10,3\nF,9,1\nf,NA,5\n"
    levels = {"sex": ["m", "f", "x"]}
    table = read(tmp_path, text, count="score", drop_missing=True, levels=levels)
    assert table.array().tolist() == [[0, 3], [1, 0], [0, 0]]
    assert read(tmp_path, text, count=False, variables=["Sex"], levels=levels).total == 3
    assert read(tmp_path, "A,B\nNA,x\nEU,y\n", missing=[""]).levels["A"] == ["EU", "NA"]


@pytest.mark.parametrize("path", sorted((ROOT / "data").glob("*.csv")), ids=lambda path: path.name)
def test_a_dataframe_reads_like_its_file(path):
    frame = pd.read_csv(path)
    options = {} if "Freq" in frame else {"count": "f"}
    assert ak.table(frame, **options) == ak.read_table(path, **options)
    assert ak.table(frame, **options).total == frame.iloc[:, -1].sum()


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 299), st.integers(0, 2)), min_size=1))
def test_cases_and_counts_agree(cases):
    dense = np.zeros((2, 300, 3), dtype=int)
    np.add.at(dense, tuple(np.transpose(cases)), 1)
    sizes = {"a": 2, "b": 300, "c": 3}
    table = ak.table(cases=cases, sizes=sizes)
    assert table == ak.table(dense, sizes=sizes) == ak.table(dict(table.items()), sizes=sizes)
    assert table.margin(["c", "a"]).array().tolist() == dense.sum(axis=1).T.tolist()


@pytest.mark.parametrize(
    ("job", "cause"),
    [
        (lambda: ak.table([[1, -1]]), r"at \[0, 1\] is negative"),
        (lambda: ak.table([1, "1/2"]), "fractional"),
        (lambda: ak.table([[1, 2], [3]]), "ragged"),
        (lambda: ak.table([0, 0]), "empty"),
        (lambda: ak.table(cases=[[0, 2]], sizes=[2, 2]), "does not fit"),
        (lambda: ak.facial_set(ak.saturated({"Deck": 2}), ROOT / "data" / "titanic.csv"), "'Deck'"),
        (lambda: ak.facial_set(ak.independence([2, 3]), [[1, 2], [3, 4]]), "2 levels in the table"),
    ],
)
def test_bad_tables(job, cause):
    with pytest.raises(ak.InputError, match=cause):
        job()

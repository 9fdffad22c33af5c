"""Newick text, alignments, and the probabilities of site patterns."""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import algkron as ak

QUARTET = ak.group_based("((a,b),(c,d));", "JC")
NETWORK = "((ant:1.2,(bee:0.5)#H1:0.7::0.6):0.3,(#H1:0.1::0.4,cow:0.6):0.9,doe:1.5);"


@pytest.mark.parametrize(
    "text",
    [
        "(a,b,(c,d));",
        "(a,(b,(d,c)))",
        "(((a,b),(c,d)));",
        "[&R] (('a':1e-3,b:2.5E+1[&rate=1,x={1,2}])95/100:0.1,\r\n (c ,\n d)0.99)root:0;\n",
        "((a:1[it's: a::b],b)'x (y)',(c,d)[&&NHX:S=z]);",
    ],
)
def test_newick_as_programs_write_it(text, tmp_path):
    (path := tmp_path / "tree.nwk").write_text(text, encoding="utf-8-sig")
    assert ak.group_based(text, "JC") == ak.group_based(path, "JC") == QUARTET
    assert ak.markov_tree(str(path)) == ak.markov_tree("((d,c),b,a);")


def test_names_are_kept():
    model = ak.group_based("('Homo sapiens','it''s:1::2',Pan_paniscus,n1,'x#1');", "CFN")
    assert model.variable_names == ("Homo sapiens", "Pan_paniscus", "it's:1::2", "n1", "x#1")
    assert ak.parse_model(repr(model)) == model


@settings(max_examples=30)
@given(st.integers(3, 8), st.randoms(use_true_random=False))
def test_the_order_of_children_does_not_matter(leaves, rng):
    parts = [f"t{i}" for i in range(leaves)]
    while len(parts) > 1:
        rng.shuffle(parts)
        parts.append([parts.pop(), parts.pop()])

    def written(part):
        return part if isinstance(part, str) else f"({','.join(map(written, rng.sample(part, 2)))})"

    first, second = (ak.group_based(written(parts[0]), "JC") for _ in range(2))
    assert first == second and first.expected == 2 * leaves - 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("((a,b),\n(c,d);", "unbalanced at line 2"),
        ("((a,b),c));", "unbalanced at line 1, column 10"),
        ("((a,b),\n(c,a));", "'a' is repeated, at line 2, column 4"),
        ("(a b,c);", "line 1, column 4"),
        ("(a,,b);", "leaf number 2 has no name"),
        ("(a,b);(c,d);", "2 trees"),
        ("(a);", "two leaves"),
        ("((a,b))c;", "has one child"),
        ("(a,(b)#H1,c);", "#H1 has 1 parent"),
        ("(a,#H1,(#H1,c));", "nothing descends"),
        ("(" * 5000 + "a,b" + ",c)" * 5000, "too deeply"),
    ],
    ids=lambda text: text[:20],
)
def test_bad_newick_has_its_place(text, message):
    with pytest.raises(ak.InputError, match=message):
        ak.group_based(text, "JC")


def test_networks():
    assert ak.dimension(ak.group_based(NETWORK, "JC")) == 7
    edges = [("a", "r"), ("b", "r"), ("r", "p"), ("h", "c")]
    parallel = ak.group_based(edges, "JC", reticulations=[("p", "h")] * 2)
    assert ak.dimension(parallel) == 3 and len(set(parallel.parameters)) == 12
    with pytest.raises(ak.InputError, match="hybrid"):
        ak.markov_tree(NETWORK)


def test_a_certificate_reads_no_file(tmp_path):
    (path := tmp_path / "tree").write_text("((a,b),(c,d));")
    certificate = ak.dimension(QUARTET).certificate | {"model": f"group_based({str(path)!r}, 'JC')"}
    with pytest.raises(ak.CertificateError, match="must hold its whole model"):
        ak.verify(certificate)


@pytest.mark.parametrize("kind", ["CFN", "JC", "K2P", "K3P"])
@pytest.mark.parametrize("text", ["((a,b),(z,y));", NETWORK])
def test_both_coordinates_have_one_dimension(kind, text):
    models = (ak.group_based(text, kind, coordinates=own) for own in ("fourier", "probability"))
    assert len({ak.dimension(model, prove=False).value for model in models}) == 1


def test_kimuras_probabilities_by_a_sum_over_the_inner_node():
    model = ak.group_based("(a,b,z);", "K2P", coordinates="probability")
    point = [Fraction(k + 1, 17) for k in range(9)]

    def change(edge, x, y):
        same, transition, transversion = point[3 * edge : 3 * edge + 3]
        return same if x == y else transition if {x, y} in ({*"AG"}, {*"CT"}) else transversion / 2

    assert list(model.evaluate(point)) == [
        sum(change(0, x, a) * change(1, x, b) * change(2, x, z) for x in "ACGT") / 4
        for a, b, z in product("ACGT", repeat=3)
    ]


def test_two_sequences_give_the_share_of_differences(tmp_path):
    (path := tmp_path / "x.txt").write_text(
        ">b second\r\nACGU\r\nacgt\r\n\r\n>c\nNNNNNNNN\n>a\nACGT GCGA\n"
    )
    fit = ak.mle(ak.group_based("(a,b);", "K2P", coordinates="probability"), path)
    assert list(fit.parameters.values()) == pytest.approx([6 / 8, 1 / 8, 1 / 8])
    assert fit.standard_errors["m1_a_b"] == pytest.approx((7 / 8**3) ** 0.5)


def test_a_tree_is_recovered_from_its_own_sites():
    sites = {(x,) * 4: 500 for x in range(4)} | {(0, 0, 1, 1): 90, (0, 2, 2, 2): 50}
    sites |= {(2, 0, 2, 2): 50, (2, 2, 0, 2): 50, (2, 2, 2, 0): 50}
    trees = [
        ak.group_based(t, "JC", coordinates="probability") for t in ("(a,b,(c,d));", "(a,c,(b,d));")
    ]
    drawn = ak.mle(trees[0], sites).sample(5000, seed=0)
    right, wrong = (ak.mle(tree, drawn) for tree in trees)
    assert right.p_value > 1e-3 and wrong.log_likelihood < right.log_likelihood - 100


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (">a\nACGT\n>b\nACG\n>c\nACGT", "'b' in line 3 has 3 sites, and 'a' has 4"),
        (">a\nAC\nGT\n>b\nAC\nGJ", "'J' in line 6, site 4 of 'b' is none of"),
        (">a\nACGT\n>b\nACé1", "'é' in line 4, site 3"),
        (">a\nAC-T\n>b\nACGT", "'-' in line 2, site 3 of 'a' is a gap.*drop_missing"),
        (">a\nAC\n>a\nAC", "'a' is repeated in line 3"),
        ("title\n>a\nAC\n>b\nAC", "line 1 comes before"),
        ("", "empty"),
    ],
)
def test_a_bad_alignment_has_its_place(text, message, tmp_path):
    (path := tmp_path / "x.fasta").write_text(text, encoding="utf-8")
    with pytest.raises(ak.InputError, match=message):
        ak.read_table(path)


def test_gaps_and_two_letters(tmp_path):
    (path := tmp_path / "x.fa").write_text(">Homo sapiens\n01-1\n>Homo erectus\n0001\n")
    table = ak.read_table(path, drop_missing=True)
    assert list(table.levels) == ["Homo sapiens", "Homo erectus"] and "less 1" in table.reading
    assert np.array_equal(table.array(), [[1, 0], [1, 1]])

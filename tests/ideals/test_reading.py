"""Ideals from SymPy's objects and from files."""

import json

import pytest
import sympy
from support import run

import algkron as ak

x, y = sympy.symbols("x y")
CIRCLE = ak.ideal([x**2 + y**2 - 1, x - 2 * y])


def test_sympy_s_habits():
    assert ak.ideal([sympy.Eq(x**2 + y**2, 1), sympy.Eq(x, 2 * y), sympy.Eq(x, x)]) == CIRCLE
    assert ak.ideal(sympy.groebner(CIRCLE.generators[:], x, y)) == CIRCLE
    assert 1 in ak.ideal([sympy.Eq(x, x + 1), x]) and sympy.Eq(5 * y**2, 1) in CIRCLE
    assert ak.ideal([sympy.Poly(x - 1, y, x), sympy.Poly(x**2, y, x)]).coordinates == (y, x)
    assert ak.ideal([sympy.Poly(x * y - 1, x)]).coordinates == (x, y)
    assert ak.ideal(x**2, x).coordinates == (x,)
    assert ak.ideal(sympy.Poly(x**2 + 8, x, modulus=7)) == ak.ideal("x^2 + 1", modulus=7)


def test_symbols_keep_their_assumptions():
    a, b = sympy.symbols("a b", positive=True)
    for own in ak.ideal([a**2 - b, b - 4]), ak.ideal(["a^2 - b", "b - 4"], [a, b]):
        assert own.groebner_basis == [b - 4, a**2 - 4] and own.reduce(a**3) == 4 * a
        assert own.eliminate(a).generators == [b - 4] and list(own.solve()[0].values) == [a, b]


def test_a_prime_field():
    own = ak.ideal(["x^2/2 + 3", "7*y + x*y"], modulus=7)
    assert own.generators == [x * y, x**2 - 1] and own.modulus == 7
    assert own.eliminate(x).generators == [y] and "7*x" in own and "modulo 7" in repr(own)
    assert (own * own).modulus == (own + own).modulus == own.saturate(x).modulus == 7


def test_products_powers_and_quotients():
    axes, origin = ak.ideal([x * y]), ak.ideal([x, y])
    assert origin**2 == origin * origin == ak.ideal([x**2, x * y, y**2]) and 1 in origin**0
    assert (origin**5).degrees == {5: 6} and axes * origin == ak.ideal([x**2 * y, x * y**2])
    assert (origin**3).quotient(origin) == origin**2 and axes.quotient(x) == ak.ideal([y], "x y")
    assert 1 in axes.quotient(0) and axes.quotient(1) == axes == axes.quotient([x, y])
    assert ak.ideal([0], "x y").quotient(x).degrees == {}


@pytest.mark.parametrize(
    ("job", "cause"),
    [
        (lambda: ak.ideal("x", modulus=6), "not prime"),
        (lambda: ak.ideal("x", modulus=2**61 - 1), "below 2"),
        (lambda: ak.ideal("x/7", modulus=7), "divides by the modulus"),
        (lambda: ak.ideal(sympy.Poly(x, x, modulus=5), modulus=7), "different primes"),
        (lambda: ak.ideal("x", modulus=7) + ak.ideal("x"), "one modulo 7 and one over ℚ"),
        (lambda: ak.ideal("x <= 1"), "neither a polynomial nor an equation"),
        (lambda: ak.ideal("x = y = 1"), "two sides"),
        (lambda: ak.ideal("(x = y)*2"), "not closed"),
        (lambda: ak.ideal(x > 1), "not a rational function"),
        (lambda: CIRCLE**-1, "exponent"),
        (lambda: ak.ideal("x - 1, y"), "as a list"),
        (lambda: ak.groebner_basis([x, y]), r"groebner_basis\(ideal"),
        (lambda: CIRCLE * 2, "expected an Ideal"),
        (lambda: ak.groebner_basis(CIRCLE, fiber=[1]), "for the moves"),
    ],
)
def test_bad_input(job, cause):
    with pytest.raises(ak.InputError, match=cause):
        job()


@pytest.mark.parametrize("job", [lambda: CIRCLE**10**9, lambda: ak.ideal("(x + y + 3)^(10^9)")])
def test_a_huge_power_is_refused(job):
    with pytest.raises(ak.TooLargeError):
        job()


@pytest.mark.parametrize(
    "text",
    [
        "x^2 + y^2 - 1\nx - 2*y\n",
        "\ufeff# a circle\r\n\r\nx**2 + y**2 == 1  # radius 1\r\n-x + 2y = 0\r\n",
        "x^2 + y^2 - 1, x - 2*y",
        "x^2 + y^2 - 1;\nx - 2*y;\n;\n",
        "x^2 + y^2 =\n1\nx - 2*y",
        "x^2 +\n  y^2 - 1,\nx - 2*y",
        "(x^2 + y^2\n - 1)\n(x - 2*y)",
        "[\n  x^2 + y^2 - 1,\n  -x + 2*y\n]",
        "ideal(x^2 + y^2 - 1, x - 2*y);",
        "Variables: x, y\nx^2 + y^2 = 1\t\nx = 2y\n",
    ],
)
def test_a_file_as_people_write_it(text, tmp_path):
    (path := tmp_path / "system").write_bytes(text.encode())
    assert ak.read_ideal(path).generators == CIRCLE.generators


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "holds no polynomial"),
        ("x,y\n0\nx^2-1,\ny", "line 2 is only a number"),
        ("x, y\nx^2 - 1\ny - 1", "line 1: is 'x, y' a title, or a list of variables"),
        ("A circle\nx^2 + y^2 - 1", "line 1: is 'A circle' a title"),
        ("x^2 + y^2\n- 1,\nx - y", "line 2: does it go on"),
        ("x^2 + y^2\n- 1\nx - y", "line 2: does it go on"),
        ("x^2 + y^2\n-x = 1", "line 2: does it go on"),
        ("x^2 = y^2\n-x", "line 2: does it go on"),
        ("x^2 + y^2\n + 1\nx - y", "line 2: does it go on"),
        ("x - 1\ny - 0,5", "line 2: is a comma between digits"),
        ("1. x - y\n2. x + y", "line 1: is the number at the start a label"),
        ("x^2 - 1  y - 1", "line 1: do the spaces"),
        ("x^2 - 1 (1)\ny - 1 (2)", "line 1: is the number at the end a label"),
        ("x - 1\nx^2 - y -- second", "line 2: is that a comment"),
        ("x^2 - 1 and y - 1", "not by words"),
        ("f1 = x^2 - 1\nf2 = x - y", "the polynomial's name"),
        ("_[1]=x2-1", "leave out the name"),
        ("modulus: 2^31-1\nx - 1", "in digits"),
        ("x - 1\ty - 2", "line 1: does a tab"),
        ("x - 1\n\nsin(y)", "line 3: .* is a function"),
        ("variables: x\nx - y", "line 2: y is not a variable"),
        ("modulus: 5\nmodulus: 7\nx", "line 2 gives the modulus a second time"),
        ("x - 1\n(y + 2", "line 2: .* not closed"),
    ],
)
def test_a_doubtful_file_gets_a_question(text, cause, tmp_path):
    (path := tmp_path / "system").write_text(text)
    with pytest.raises(ak.InputError, match=cause):
        ak.read_ideal(path)


def test_the_command_writes_what_it_reads(tmp_path):
    (path := tmp_path / "system.txt").write_text("x^2 + y^2 - 1\nx - 2*y\nz\n")
    out = tmp_path / "basis.txt"
    options = ["--order", "lex", "--variables", "y,x,z", "--modulus", 7]
    printed = run("groebner", path, *options).output
    assert printed.splitlines()[1:] == [
        "variables: y, x, z",
        "modulus: 7",
        "z = 0",
        "x^2 + 2",
        "y + 3*x",
    ]
    run("groebner", path, *options, "--out", out)
    assert out.read_text() == printed == run("groebner", out, "--order", "lex").output
    weighted = json.loads(run("groebner", path, "--order", "0,1,0; 1,0,0", "--json").output)
    assert weighted["basis"] == ["z", "5*x^2 - 4", "2*y - x"]
    assert (
        "ring R = 0, (x, y, z), lp;"
        in run("groebner", path, "--order=lex", "--format=singular").output
    )
    for wrong in ["--out", path], ["--orbits"], ["--format", "4ti2"], ["--order", "1,2"]:
        assert run("groebner", path, *wrong).exit_code == 2


def test_a_matrix_is_still_a_toric_problem(tmp_path):
    (path := tmp_path / "matrix").write_text("A title\n1 3\n1 2 3\n")
    assert (
        "Gröbner basis" in run("groebner", path).output and "moves" in run("groebner", path).output
    )
    assert "file of polynomials" in run("groebner", path, "--modulus", 7).output


def test_a_basis_keeps_its_ring():
    own = ak.ideal([x**2 + y, 2 * x * y - 1], [y, x], modulus=5)
    theirs = sympy.groebner([x**2 + y, 2 * x * y - 1], y, x, modulus=5)
    for generators in theirs, own.generators, own.groebner_basis:
        again = ak.ideal(generators)
        assert (again, again.modulus, again.coordinates) == (own, 5, (y, x))
    with pytest.raises(ak.InputError, match="modulo 5, not 7"):
        ak.ideal(own.generators, modulus=7)


def test_the_unit_ideal_and_long_numbers_are_written(tmp_path):
    (path := tmp_path / "unit.txt").write_text("x\nx - 1\n")
    run("groebner", path, "--out", tmp_path / "basis.txt")
    assert run("groebner", tmp_path / "basis.txt").output.endswith("\n1 = 0\n")
    assert len(repr(ak.ideal(["x - 10^3000", "y - x^5"]).groebner_basis)) > 18_000

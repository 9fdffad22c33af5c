"""Constants in formulas, the coefficients of a polynomial, and errors that teach."""

import json

import pytest
import sympy
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from support import run

import algkron as ak
from algkron.cli import main

CIRCLE = ak.parametrization(["r*(1 - t^2)/(1 + t^2)", "2r*t/(1 + t^2)"], constants="r")


def test_a_radius_is_no_parameter():
    assert ak.parse_model(repr(CIRCLE)) == CIRCLE and CIRCLE.parameter_names() == ["t"]
    found = ak.dimension(CIRCLE)
    assert found == 1 and ak.verify(found.certificate).upper == 1 and found.proof().steps
    assert str(ak.implicitize(CIRCLE).generators) == "[p0**2 + p1**2 - r**2]"
    assert ak.vanishes(CIRCLE, "p0^2 + p1^2 - r^2") and not ak.vanishes(CIRCLE, "p0^2 + p1^2 - 1")
    assert ak.identifiability(CIRCLE) and ak.jacobian(CIRCLE).shape == (2, 1)
    assert CIRCLE.at(r=5).evaluate([2]) == CIRCLE.evaluate({"t": 2, "r": 5}) == (-3, 4)


def test_counts_with_constants_are_never_proved():
    ellipse = ak.parametrization(["a*(1 - t^2)/(1 + t^2)", "2t/(1 + t^2)"], constants="a")
    for count, value in (ak.degree, 2), (ak.ed_degree, 4), (ak.preimages, 1):
        result = count(ellipse)
        assert (result.value, result.status, result.certificate) == (value, "probable", None)


def test_a_projective_map_with_a_constant():
    model = ak.parametrization(["0", "a*b", "c*a*b*t", "a*b*t^2"], projective=True, constants="c")
    assert ak.dimension(model) == 1
    assert tuple(map(str, ak.identifiability(model).unidentifiable)) == ("a", "b")
    assert ak.vanishes(model, "p2^2 - c^2*p1*p3")


def test_what_needs_numbers_says_how_to_give_them():
    for job in lambda: ak.mle(CIRCLE, [1, 2]), lambda: ak.dimension(ak.mixture(CIRCLE, 2)):
        with pytest.raises(ak.InputError, match=r"model.at\(r="):
            job()
    for options in {"constants": "s"}, {"constants": "t", "parameters": "t"}:
        with pytest.raises(ak.InputError, match="constant"):
            ak.parametrization(["t"], **options)


@settings(max_examples=20)
@given(
    st.lists(
        st.sampled_from(["a", "b", "x", "y", "2", "(a - x)", "(y + 1/b)"]), min_size=4, max_size=4
    )
)
def test_coefficients_are_sympys(parts):
    text = "x*{} * {}^2 + {}^3/3 - {}*y^4".format(*parts)
    names = {name: sympy.Symbol(name) for name in "abxy"}
    wanted = sympy.Poly(sympy.parse_expr(text.replace("^", "**"), names), names["x"], names["y"])
    found = ak.from_polynomial(text, "x y").to_sympy()
    assert [sympy.cancel(f - g) for f, g in zip(found, wanted.coeffs(), strict=True)] == [0] * len(
        found
    )


@pytest.mark.parametrize("text", ["a/x + 1", "a + b", "a*x - a*x"])
def test_what_is_no_polynomial(text):
    with pytest.raises(ak.InputError, match="the expression"):
        ak.from_polynomial(text, "x")


def curve(s, t):
    return [s, s * t]


@pytest.mark.parametrize(
    ("given", "call"),
    [
        (["t", "t^2"], "parametrization(['t', 't^2'])"),
        ("['t', 't^2']", "parametrization(['t', 't^2'])"),
        (curve, "from_function(curve, s=(), t=())"),
        ([[1, 1], [0, 1]], "log_linear([[1, 1], [0, 1]])"),
        (ak.ideal("x"), ".dimension"),
        (ak.rbm, "rbm(4, 2)"),
        ("indepedence([2, 2])", "did you mean independence"),
        ("indepedence", "did you mean independence"),
    ],
)
def test_an_error_gives_the_call_that_works(given, call):
    with pytest.raises(ak.InputError) as error:
        ak.dimension(given)
    assert call in str(error.value)


def test_formulas_where_a_matrix_may_stand():
    with pytest.raises(ak.InputError, match="use parametrization"):
        ak.toric_ideal(["s", "s*t"])


def test_every_listed_example_is_a_model():
    rows = json.loads(run("models", "--json").output)
    assert {"binomial", "from_polynomial", "rbm"} <= {row["name"] for row in rows}
    assert all(ak.parse_model(row["example"]) and row["summary"] for row in rows)
    assert "\n    rbm(" in run("models").output


@pytest.mark.parametrize(
    ("arguments", "text", "printed"),
    [
        (["dim", "-"], "rbm(3, 1)\n", "dimension 7"),
        (["fit", "-", "--facets", "[A][B]"], "A,B,count\na,x,1\nb,y,2\n", "3 cases"),
        (["solve", "-"], "x^2 = 2\n", "1.414"),
        (["groebner", "-"], "x^2 - y,\nx*y - 1\n", "y^2 - x"),
        (["markov", "-"], "2 3\n1 1 1\n0 1 2\n", "1 move"),
        (["groebner", "-"], "independence([2, 2])", "1 move"),
        (["check", "-"], "[[claim]]\nmodel = 'rbm(3, 1)'\ndimension = 7\n", "1 proved"),
        (["verify", "-"], json.dumps(ak.dimension("rbm(2, 1)").certificate), "verified"),
    ],
)
def test_a_dash_reads_standard_input(arguments, text, printed):
    result = CliRunner().invoke(main, arguments, text, catch_exceptions=False)
    assert result.exit_code == 0 and printed in result.output

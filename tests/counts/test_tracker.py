"""The kernel and the derivatives, against plain Python and SymPy."""

import signal
import threading
import time
from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import algkron as ak
from algkron import progress
from algkron.certificates.enclosures import ball, enclose, precision
from algkron.counts.homotopy.tracker import Numeric, Tracker, normal
from algkron.models.written import written_out
from algkron.programs import inverse
from algkron.programs.derivatives import pulled_back, with_jacobian
from algkron.programs.program import Builder

FORMULAS = st.recursive(
    st.sampled_from(["a", "b", "c", "2", "1/3"]),
    lambda inner: (
        st.builds("({}) {} ({})".format, inner, st.sampled_from("+-*"), inner)
        | st.builds("(({})^2 + 1)^({})".format, inner, st.sampled_from([-3, -1, 2, 5]))
    ),
    max_leaves=7,
)
POINT = [Fraction(3, 7), Fraction(-5, 4), Fraction(2, 9)]


def agree(model):
    """Values, derivatives in both directions, floats and balls all match SymPy's."""
    program, symbols = written_out(model).program, model.parameters
    point, m = POINT[: len(symbols)], model.size
    jacobian = model.to_sympy().jacobian(symbols).subs(dict(zip(symbols, point)))
    truth = [*model.evaluate(point), *jacobian]
    both = with_jacobian(program, len(symbols))
    rows = np.array([point] * 11, dtype=float)
    assert np.allclose(Numeric(both)(rows), np.array(truth, dtype=float), rtol=1e-7)
    with precision(200):
        balls = enclose(both, map(ball, point))
        assert all(b.overlaps(ball(Fraction(str(x)))) for b, x in zip(balls, truth))
    builder = Builder(len(symbols))
    weights = [builder.constant(k + 2) for k in range(m)]
    pulled = builder.finish(pulled_back(builder, program, weights))
    expected = sympy.Matrix([range(2, m + 2)]) * jacobian
    assert np.allclose(Numeric(pulled)(rows), np.array(expected, dtype=float), rtol=1e-7)


@settings(max_examples=40)
@given(st.lists(FORMULAS, min_size=1, max_size=3))
def test_formulas(formulas):
    agree(ak.parametrization(formulas, parameters=["a", "b", "c"]))


def test_an_inverse_that_needs_pivots():
    def nested(a, b, c):
        first = inverse([[0, a, 1], [b, 0, c], [1, a * c, 0]])
        return inverse(first[:2, :2] + np.eye(2, dtype=int) * b)

    agree(ak.from_function(nested, a=(), b=(), c=()))


def roots(degree):
    """The tracker of x^degree = u."""
    builder = Builder(2)
    equation = builder.subtract(builder.power(0, degree), 1)
    return Tracker(builder.finish([equation]), 1, 1)


def test_paths_end_on_their_own_branches():
    rng = np.random.default_rng(0)
    data = np.append(1, normal(rng, 50) * 10.0 ** rng.integers(-12, 12, size=50))[:, None]
    ends = np.column_stack([np.zeros(50, dtype=int), np.arange(1, 51)])
    found = roots(7).follow_surely(data, ends, np.ones((50, 1)))
    assert found.arrived.all() and np.allclose(found.points, data[1:] ** (1 / 7), rtol=1e-12)


def test_a_path_through_a_branch_point_is_retried_and_counted():
    tracker, job = roots(2), (np.array([[1], [-1]]), np.array([[0, 1]]), np.ones((1, 1)))
    assert not tracker.track(*job).arrived.any()
    assert tracker.retry(*job).left == pytest.approx(0.5)
    assert (tracker.tally.paths, tracker.tally.retried, tracker.tally.failed) == (1, 1, 1)


def test_the_count_is_the_same_on_one_core(monkeypatch):
    both = ak.ml_degree("mixture(independence([3, 3]), 2)")
    monkeypatch.setattr("algkron.counts.homotopy.tracker.cores", lambda: 1)
    assert ak.ml_degree(both.model).certificate == both.certificate


def test_a_long_search_reports_and_can_be_interrupted():
    def listener(message):
        if message.endswith("paths"):
            signal.default_int_handler(signal.SIGINT, None)

    before = threading.active_count()
    with progress.listening(listener), pytest.raises(KeyboardInterrupt):
        ak.ml_degree("mixture(independence([6, 6]), 3)")
    for _ in range(3000):
        time.sleep(0.01 * (threading.active_count() > before))
    assert threading.active_count() <= before

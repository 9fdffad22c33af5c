"""A likelihood with its data, as a function of ψ, and climbing it over real parameters."""

import math
from abc import ABC, abstractmethod
from fractions import Fraction
from typing import Any

import numpy as np

from algkron.certificates import systems
from algkron.certificates.systems import System
from algkron.counts.counter import Counter
from algkron.counts.homotopy.tracker import Numeric
from algkron.errors import InputError
from algkron.exact import inputs
from algkron.models.base import Model
from algkron.observations import gaussian
from algkron.observations.discrete import flat_counts, observe
from algkron.tables.frames import is_labelled

_STARTS, _DRAWS, _STEPS = 16, 200, 120
_TEMPER = 1e-6  # of the mean datum


class Objective(ABC):
    """`data` are those of the equations. The `sign` turns these into the likelihood's gradient."""

    data: list[Fraction]
    cases: float
    sign: int
    is_bounded = True

    def normalised(self, image: np.ndarray) -> np.ndarray:
        """Return the point of the model at a value of ψ."""
        return image

    def snapped(self, value: np.ndarray, tolerance: float) -> np.ndarray:
        """Round to the boundary what is that near it."""
        return value

    def avoids_zeros(self, sizes: np.ndarray) -> np.ndarray:
        """Mark the rows of |ψ| that have not vanished together with a datum."""
        return np.ones(len(sizes), dtype=bool)

    @abstractmethod
    def tempered(self) -> np.ndarray:
        """Return nearby real data that are generic, and not next to the boundary."""

    @abstractmethod
    def shaped(self, value: np.ndarray) -> np.ndarray:
        """Return a point as a user sees it."""

    @abstractmethod
    def is_positive(self, value: np.ndarray) -> bool:
        """Tell whether a distribution is inside the space of distributions."""

    @abstractmethod
    def log_likelihood(self, value: np.ndarray) -> float | None:
        """Return that of a real point, or None if it is no distribution that allows the data."""

    def height(self, image: np.ndarray) -> float:
        """Return the function whose gradient the equations are."""
        found = self.log_likelihood(image)
        return -math.inf if found is None else found


class _Multinomial(Objective):
    sign = 1

    def __init__(self, counts: list[inputs.Rational], support: list[int]) -> None:
        self.size, self.support, total = len(counts), support, sum(counts)
        if min(counts) < 0 or not total:
            raise InputError("the data must not be negative, and not all zero")
        if sum(counts[i] for i in support) != total:
            raise InputError("the data have cases in a cell to which the model gives no chance")
        if total > 10**100:
            raise InputError("the counts are past 1e100; divide them by their sum")
        self.data = [Fraction(counts[i] * len(support)) / total for i in support]
        self.counts, self.cases = np.array([float(counts[i]) for i in support]), float(total)

    def normalised(self, image: np.ndarray) -> np.ndarray:
        return image / image.sum()

    def snapped(self, value: np.ndarray, tolerance: float) -> np.ndarray:
        return np.where((self.counts == 0) & (abs(value) < tolerance), 0.0, value)

    def avoids_zeros(self, sizes: np.ndarray) -> np.ndarray:
        return np.asarray((sizes[:, self.counts == 0] > 1e-10).all(axis=1))

    def tempered(self) -> np.ndarray:
        return np.array(self.data, dtype=float) + _TEMPER * (
            2 + np.sin(np.arange(len(self.data)) ** 2)
        )

    def shaped(self, value: np.ndarray) -> np.ndarray:
        whole = np.zeros(self.size, dtype=value.dtype)
        whole[self.support] = value
        return whole

    def is_positive(self, value: np.ndarray) -> bool:
        return bool(value.min() > 0)

    def log_likelihood(self, value: np.ndarray) -> float | None:
        seen = self.counts > 0
        allowed = value.min() >= 0 and value[seen].min() > 0
        return float(self.counts[seen] @ np.log(value[seen])) if allowed else None

    def height(self, image: np.ndarray) -> float:
        return super().height(image) * len(image) / self.cases - image.sum()


class _Gaussian(Objective):
    sign = -1

    def __init__(self, sample: gaussian.Sample) -> None:
        self.sample, self.cases = sample, sample.cases or 1
        self.upper = np.triu_indices(len(sample.covariance))
        self.data = list(map(Fraction, sample.covariance[self.upper].tolist()))
        self.is_bounded = sample.rank == len(sample.covariance)

    def tempered(self) -> np.ndarray:
        changes = 1 + _TEMPER * np.sin(np.arange(len(self.data)) ** 2 + 1)
        return np.array(self.data, dtype=float) * changes

    def shaped(self, value: np.ndarray) -> np.ndarray:
        matrix = np.zeros(self.sample.covariance.shape, dtype=value.dtype)
        matrix[self.upper] = matrix[self.upper[::-1]] = value
        return matrix

    def is_positive(self, value: np.ndarray) -> bool:
        return True

    def log_likelihood(self, value: np.ndarray) -> float | None:
        try:
            root = np.linalg.cholesky(matrix := self.shaped(value))
            trace = np.trace(np.linalg.solve(matrix, self.sample.covariance))
        except np.linalg.LinAlgError:
            return None
        total = len(root) * math.log(2 * math.pi) + 2 * np.log(root.diagonal()).sum() + trace
        return float(-self.cases * total / 2) if np.isfinite(total) else None


def _counts(model: Model, data: Any) -> tuple[list[inputs.Rational], str]:
    """Read a table, or an array of frequencies that need not be whole; and say which."""
    if inputs.is_sequence(data) and not is_labelled(data):
        inputs.refuse_wrapped(data, "the data")
        values = np.array(data, dtype=object)
        if not all(
            (isinstance(x, float) and math.isfinite(x)) or type(x) is int for x in values.flat
        ):
            values = inputs.tensor(data, "the data")
        fits = values.shape in ((model.size,), tuple(model.states.levels))
        if fits and values.size == model.size:
            return list(map(Fraction, values.flat)), "read as a frequency for each state"
    table = observe(model, data)
    return flat_counts(model, table).tolist(), table.reading


def _sample(model: Model, data: Any) -> gaussian.Sample:
    """No sample of as many cases as variables is symmetric but by a fluke, so that is S."""
    order, names = systems.covariance_cells(model)[0], model.variable_labels
    if hasattr(data, "columns") and set(data.index.tolist()) == set(data.columns.tolist()):
        return gaussian.from_covariance(data, order, names, None)
    if gaussian.is_square_and_symmetric(data, order):
        return gaussian.from_covariance(data, order, names, None)
    return gaussian.from_rows(data, order, names)


def read_objective(counter: Counter, data: Any) -> tuple[Objective, str]:
    """Read the data for the likelihood that a count is of, and say how they were read."""
    if counter.quantity == "ml_degree":
        counts, reading = _counts(counter.model, data)
        return _Multinomial(counts, systems.support(counter.subject)), reading
    sample = _sample(counter.model, data)
    return _Gaussian(sample), sample.reading


def climb(system: System, objective: Objective, rng: np.random.Generator) -> np.ndarray:
    """Return local maxima over real unknowns, by damped Newton steps from random starts."""
    image, linearised, n = Numeric(system.image), Numeric(system.linearised), system.n
    data = np.array(objective.data, dtype=float)

    def heights(points: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            return np.nan_to_num(
                [objective.height(y) for y in image(points).real], nan=-np.inf, neginf=-np.inf
            )

    points = rng.random((_DRAWS, n)) ** 2 * rng.choice([0.2, 1, 3], size=(_DRAWS, 1))
    points[1::2] *= rng.choice([-1, 1], size=points[1::2].shape)
    points = points[np.isfinite(heights(points))][:_STARTS]
    if not points.size:
        return points
    reached, damping = heights(points), np.ones(len(points))
    for _ in range(_STEPS):
        values = objective.sign * np.nan_to_num(linearised(points, data).real).clip(-1e100, 1e100)
        curvatures, axes = np.linalg.eigh(values[:, n:].reshape(-1, n, n))
        slopes = np.einsum("pij,pi->pj", axes, values[:, :n])
        steps = np.einsum("pij,pj->pi", axes, slopes / (abs(curvatures) + damping[:, None]))
        better = (after := heights(points + steps)) > reached
        points[better], reached[better] = (points + steps)[better], after[better]
        damping = np.where(better, np.maximum(damping / 4, 1e-12), damping * 8)
        if damping.min() > 1e12:
            break
    return points

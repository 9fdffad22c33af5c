"""The log-likelihood of a form, for each case, as a smooth function with no constraints.

A probability in a simplex is the square of a coordinate, over the sum of such squares. So a
maximum on the boundary is an ordinary one, and a zero that ought to grow is a saddle, which the
Hessian shows. Any other parameter is the exponential of its coordinate.
"""

from abc import ABC, abstractmethod

import numpy as np

from algkron import limits
from algkron.inference.fits.forms import Form
from algkron.inference.fits.recording import Circuit, Recorder
from algkron.tables.sparse import Table

_TINY = 1e-30  # the least root of a probability; its logarithm must be finite
_TERMS = 2**21  # recorded at a time to evaluate a fitted distribution


def log_probabilities(form: Form, logs: np.ndarray, states: np.ndarray) -> np.ndarray:
    """Return the logarithms of some states' probabilities, given those of the parameters."""
    found, length = [], max(1, _TERMS // form.model.footprint)
    for start in range(0, len(states), length):
        ring, batch = Recorder(form.count, limited=False), states[start : start + length]
        nodes = form.evaluate(ring, ring.point, batch)
        found.append(np.broadcast_to(Circuit(ring).run(logs)[nodes], len(batch)))
    return np.concatenate(found)


class Likelihood(ABC):
    """The mean over the cases of the logarithm of their probability."""

    def __init__(self, form: Form, table: Table) -> None:
        self.count, self.has_em = form.count, form.has_em
        groups, used = np.full(self.count, -1), 0
        for block in form.simplices():
            groups[block] = used + np.arange(block.shape[1])
            used += block.shape[1]
        self._squared, self._groups = groups >= 0, groups[groups >= 0]
        self._shares = (table.counts / table.total).astype(float)
        self._powers = np.ones(self.count)
        """The largest power of each parameter sets the size of a step in its logarithm."""

    @abstractmethod
    def _mean(self, logs: np.ndarray) -> float:
        """Evaluate at the parameters' logarithms, to which the next three methods then refer."""

    @abstractmethod
    def _first(self) -> np.ndarray:
        """Return the gradient in the logarithms."""

    @abstractmethod
    def _second(self) -> np.ndarray:
        """Return the Hessian in the logarithms, after `_first`."""

    @abstractmethod
    def _expected(self) -> np.ndarray:
        """The E step: how often a case uses each entry of a simplex, given the data."""

    def _totals(self, values: np.ndarray) -> np.ndarray:
        """Sum over each simplex, given a value for each of their entries."""
        return np.bincount(self._groups, values)[self._groups]

    def start(self, rng: np.random.Generator) -> np.ndarray:
        """Draw a point: uniformly on the simplices, and with normal logarithms elsewhere."""
        point = rng.normal(size=self.count) / self._powers ** rng.uniform(0.5, 1)
        point[self._squared] = np.sqrt(rng.exponential(size=len(self._groups)))
        return self.tidy(point)

    def tidy(self, point: np.ndarray) -> np.ndarray:
        """Return a point with the same distribution, whose squares sum to one."""
        point, roots = point.copy(), point[self._squared]
        point[self._squared] = np.maximum(abs(roots) / np.sqrt(self._totals(roots**2)), _TINY)
        return point

    def logs(self, point: np.ndarray) -> np.ndarray:
        """Return the logarithms of the form's parameters."""
        return np.where(self._squared, 2 * np.log(np.maximum(abs(point), _TINY)), point)

    def point(self, logs: np.ndarray) -> np.ndarray:
        """Return the point with these logarithms."""
        return np.where(self._squared, np.exp(logs / 2), logs)

    def value(self, point: np.ndarray) -> float:
        """Evaluate at a point, to which the methods below then refer."""
        self._point = point
        return self._mean(self.logs(point))

    def gradient(self) -> np.ndarray:
        """Return the gradient."""
        roots = np.copysign(np.maximum(abs(self._point), _TINY), self._point)
        self._slopes = np.where(self._squared, 2 / roots, 1.0)
        self._by_logs = self._first()
        return np.asarray(self._slopes * self._by_logs)

    def hessian(self) -> np.ndarray:
        """Return the Hessian, after `gradient`."""
        slopes, first = self._slopes, self._by_logs
        second = self._second() * slopes * slopes[:, None]
        # Row i is the change along parameter i, which is accurate in the column of a rarer one.
        second = np.where(abs(slopes) >= abs(slopes)[:, None], second, second.T)
        return (second + second.T) / 2 - np.diag(self._squared * first * slopes**2 / 2)

    def information(self, point: np.ndarray) -> np.ndarray:
        """Return the observed information in one case, in the parameters' logarithms.

        In those, a parameter that the fit sends to zero or to infinity has none.
        """
        self.value(point)
        self.gradient()
        hessian = self._second()
        return np.asarray(-np.nan_to_num(hessian + hessian.T) / 2)

    def along_scales(self) -> np.ndarray:
        """Return the projection onto the directions that only rescale a simplex's roots."""
        groups, roots = np.full(self.count, -1), self._point * self._squared
        groups[self._squared] = self._groups
        return np.asarray((groups[:, None] == groups) * np.outer(roots, roots))

    def em_step(self) -> np.ndarray:
        """Return the next point of EM, after `gradient`. A column that no case uses is uniform."""
        return self.tidy(np.sqrt(self._expected() + _TINY))

    def scales(self) -> np.ndarray:
        """Return about the inverse of each coordinate's curvature, after `gradient`."""
        scales = 1 / self._powers**2
        scales[self._squared] = 1 / (4 * np.maximum(self._totals(self._expected()), 0.01))
        return scales


class Recorded(Likelihood):
    """The likelihood of any form, as a circuit."""

    def __init__(self, form: Form, table: Table) -> None:
        super().__init__(form, table)
        terms = len(table.cells) * form.model.footprint * 3 // 2
        limits.require("entries", terms, "the terms of the likelihood")
        ring = Recorder(self.count)
        point = ring.point.copy()
        for block in form.simplices():
            point[block, 0] = ring.mul(block, ring.power(ring.sum(block), -1)[None])
        self._normalised = point[:, 0]
        nodes = form.evaluate(ring, point, table.cells.astype(np.int64))
        limits.require("work", ring.edges.spent * self.count, "the operations for one Hessian")
        self._outputs = np.broadcast_to(nodes, len(table.cells)).astype(np.int64)
        self._circuit = circuit = Circuit(ring)
        direct = circuit.sources < self.count
        np.maximum.at(self._powers, circuit.sources[direct], abs(circuit.weights[direct]))

    def _mean(self, logs: np.ndarray) -> float:
        return float(self._circuit.run(logs)[self._outputs] @ self._shares)

    def _first(self) -> np.ndarray:
        return self._circuit.gradient(self._outputs, self._shares)

    def _second(self) -> np.ndarray:
        return self._circuit.hessian()

    def _expected(self) -> np.ndarray:
        return np.maximum(self._circuit.adjoints[self._normalised[self._squared]], 0)

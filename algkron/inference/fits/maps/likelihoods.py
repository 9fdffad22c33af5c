"""The mean log-likelihood as a function of a model's coordinates, in floats and exactly.

After the coordinates may come further values that must not be negative. Those, and the cells with
no cases, are kept positive by a *barrier*: a tiny weight on their logarithms.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import product
from math import isqrt
from typing import NamedTuple

import numpy as np

from algkron import limits
from algkron.counts.exact.fibres import expanded
from algkron.errors import TooLargeError
from algkron.exact.functions import FunctionField, Quotient
from algkron.exact.rings import minors
from algkron.ideals.rings import Polynomial
from algkron.observations.gaussian import Sample
from algkron.programs.program import Program

_EXPANDED = 4  # the order up to which a determinant is multiplied out
_SINGULAR = 1e-14  # a ratio of eigenvalues that rounding could have made positive


class Equations(NamedTuple):
    """The likelihood in symbols.

    It is Σ e·log f over the `logarithms` (e, f), plus a `rest`. No f, and no denominator of the
    rest, is zero on the domain. The domain may end where one of the `walls` is zero.
    """

    logarithms: list[tuple[int, Quotient]]
    rest: Quotient
    walls: list[Polynomial]


class LogLikelihood(ABC):
    """The methods take a row of values for each point, and Jacobians as `FloatMap` gives them."""

    size: int
    """The number of coordinates."""

    saturated: float
    """The most that any coordinates give."""

    has_barrier: bool

    cases: int = 1

    is_algebraic: bool = True
    """Whether `in_symbols` tells all, so that the highest value is at a candidate of `extrema`."""

    def tie(self, value: float) -> float:
        """Return the gap below which two means are equal. In the sum it is slight, or rounding."""
        return max(min(1e-10, 1 / (10**6 * self.cases)), 2e-15) * max(1, abs(value))

    def is_concave_on(self, program: Program) -> bool:
        """Tell whether the likelihood is known to be concave in a map's parameters."""
        return False

    def is_on_the_boundary(self, outputs: np.ndarray) -> bool:
        """Tell whether exact outputs are on the boundary of the domain."""
        return False

    def degeneracy(self, outputs: np.ndarray) -> str:
        """Say so if the outputs are near a place where the likelihood is unbounded."""
        return ""

    @abstractmethod
    def snapped(self, before: np.ndarray, after: np.ndarray) -> tuple[np.ndarray, bool]:
        """Return the limit of the outputs under two barriers, and whether any is pressed."""

    @abstractmethod
    def values(self, outputs: np.ndarray, barrier: float) -> np.ndarray:
        """Return the mean log-likelihoods, which are −∞ outside the domain."""

    @abstractmethod
    def slopes(self, outputs: np.ndarray, barrier: float) -> np.ndarray:
        """Return the derivatives by the outputs."""

    @abstractmethod
    def curvatures(self, outputs: np.ndarray, jacobians: np.ndarray, barrier: float) -> np.ndarray:
        """Return the Hessians that the likelihood would have if the map were linear."""

    @abstractmethod
    def information(self, outputs: np.ndarray, jacobians: np.ndarray) -> np.ndarray:
        """Return Fisher's information in one case."""

    @abstractmethod
    def misfits(self, outputs: np.ndarray, margin: float | None) -> tuple[np.ndarray, np.ndarray]:
        """Return how far the outputs are from the data, or from a margin inside the domain.

        Return also the unit in which each output is then measured.
        """

    @abstractmethod
    def in_symbols(self, outputs: Sequence[Quotient], field: FunctionField) -> Equations:
        """Return the exact likelihood of some rational functions."""


class Multinomial(LogLikelihood):
    """Σ u·log p, over the number of cases. `extra` outputs follow the probabilities."""

    def __init__(self, counts: Sequence[int], extra: int = 0) -> None:
        self.cases = total = sum(counts)
        self.size, self.counts = len(counts), [*counts, *[0] * extra]
        self.shares = np.array([float(Fraction(count, total)) for count in self.counts])
        self.is_empty = self.shares == 0
        self.has_barrier = bool(self.is_empty.any())
        self.saturated = float(self.values(self.shares[None], 0)[0])

    def is_concave_on(self, program: Program) -> bool:
        with suppress(TooLargeError):
            with limits.set_to(symbolic=min(limits.get("symbolic"), 100 * len(program.kinds))):
                outputs = expanded(program)
            return all(f.bottom.is_constant() and f.top.total_degree() <= 1 for f in outputs)
        return False

    def is_on_the_boundary(self, outputs: np.ndarray) -> bool:
        return not outputs.all()

    def snapped(self, before: np.ndarray, after: np.ndarray) -> tuple[np.ndarray, bool]:
        is_pressed = self.is_empty & (after < before / 4)
        limit = np.where(is_pressed, 0, after)
        return limit / limit[: self.size].sum(), bool(is_pressed.any())

    def _weights(self, barrier: float) -> np.ndarray:
        return np.where(self.is_empty, barrier, self.shares[None])

    def values(self, outputs: np.ndarray, barrier: float) -> np.ndarray:
        weights = self._weights(barrier)[0, : outputs.shape[1]]
        found = np.log(np.where(weights > 0, outputs, 1)) @ weights
        return np.where((outputs >= 0).all(axis=1) & np.isfinite(found), found, -np.inf)

    def slopes(self, outputs: np.ndarray, barrier: float) -> np.ndarray:
        return self._weights(barrier) / np.where(outputs > 0, outputs, np.inf)

    def curvatures(self, outputs: np.ndarray, jacobians: np.ndarray, barrier: float) -> np.ndarray:
        second = self.slopes(outputs, barrier) / np.where(outputs > 0, outputs, np.inf)
        return -(jacobians * second[:, None]) @ jacobians.mT

    def information(self, outputs: np.ndarray, jacobians: np.ndarray) -> np.ndarray:
        chances, own = outputs[:, None, : self.size], jacobians[:, :, : self.size]
        return (own / np.where(chances > 0, chances, np.inf)) @ own.mT

    def misfits(self, outputs: np.ndarray, margin: float | None) -> tuple[np.ndarray, np.ndarray]:
        if margin is None:
            targets = np.maximum(self.shares, 0.1 / len(self.shares))
            return outputs - targets, np.ones(outputs.shape)
        misfits = np.minimum(outputs - margin / len(self.shares), 0)
        return misfits, np.where(misfits < 0, 1.0, np.inf)

    def in_symbols(self, outputs: Sequence[Quotient], field: FunctionField) -> Equations:
        pairs = list(zip(self.counts, outputs))
        walls = [f.top for count, f in pairs if not count]
        return Equations([pair for pair in pairs if pair[0]], field.element(0, 1), walls)


def symmetric(entries: np.ndarray) -> np.ndarray:
    """Return symmetric matrices, given their entries i ≤ j along the last axis."""
    order = isqrt(2 * entries.shape[-1])
    rows, columns = np.triu_indices(order)
    places = np.zeros((order, order), dtype=np.int64)
    places[rows, columns] = places[columns, rows] = np.arange(len(rows))
    return entries[..., places]


class _Wishart:
    """−(log det Σ + tr Σ⁻¹S)/2 of the outputs in one `block`, with S scaled to correlations."""

    def __init__(self, block: slice, covariance: np.ndarray, units: np.ndarray) -> None:
        self.block, self.upper = block, np.triu_indices(len(units))
        self.units = np.outer(units, units)[self.upper]
        self.data = self.target = covariance / np.outer(units, units)

    def spectra(self, outputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        entries = np.nan_to_num(outputs[:, self.block] / self.units, True, 0, 0, 0)
        return np.linalg.eigh(symmetric(entries))

    def _whitening(self, outputs: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the eigenvalues of Σ, a matrix W with WᵀΣW = I, and WᵀSW."""
        eigenvalues, vectors = self.spectra(outputs)
        roots = vectors / np.sqrt(eigenvalues)[:, None]
        return eigenvalues, roots, roots.mT @ self.data @ roots

    def values(self, outputs: np.ndarray) -> np.ndarray:
        eigenvalues, _, data = self._whitening(outputs)
        found = -(np.log(eigenvalues).sum(axis=1) + np.einsum("pii->p", data)) / 2
        is_inside = eigenvalues[:, 0] > _SINGULAR * eigenvalues[:, -1]
        return np.where(is_inside & np.isfinite(outputs).all(axis=1), found, -np.inf)

    def slopes(self, outputs: np.ndarray) -> np.ndarray:
        _, roots, data = self._whitening(outputs)
        rows, columns = self.upper
        matrices = roots @ (data - np.eye(len(self.data))) @ roots.mT
        return matrices[:, rows, columns] * np.where(rows == columns, 0.5, 1) / self.units

    def bends(self, outputs: np.ndarray, jacobians: np.ndarray, expected: bool) -> np.ndarray:
        """Return the observed information of a linear map, or else the expected one."""
        _, roots, data = self._whitening(outputs)
        changes = roots.mT[:, None] @ symmetric(jacobians[:, :, self.block] / self.units)
        changes = changes @ roots[:, None]
        paired = changes / 2 if expected else changes @ data[:, None] - changes / 2
        shape = (*changes.shape[:2], len(self.data) ** 2)
        return paired.reshape(shape) @ changes.reshape(shape).mT


class _Barrier(_Wishart):
    """Half the log of det Ω over the variances of the `hidden` nodes, whose units are free."""

    def __init__(self, start: int, units: np.ndarray, hidden: np.ndarray) -> None:
        super().__init__(slice(start, None), np.zeros((len(units), len(units))), units)
        rows, columns = self.upper
        self.start, self.hidden = start, np.flatnonzero((rows == columns) & hidden[rows])
        self.target = np.eye(len(units))

    def values(self, outputs: np.ndarray) -> np.ndarray:
        variances = outputs[:, self.start + self.hidden]
        found = -super().values(outputs) - np.log(variances).sum(axis=1) / 2
        return np.where(np.isfinite(found), found, -np.inf)

    def slopes(self, outputs: np.ndarray) -> np.ndarray:
        slopes = -super().slopes(outputs)
        slopes[:, self.hidden] -= 0.5 / outputs[:, self.start + self.hidden]
        return slopes

    def bends(self, outputs: np.ndarray, jacobians: np.ndarray, expected: bool) -> np.ndarray:
        places = self.start + self.hidden
        relative = jacobians[:, :, places] / outputs[:, None, places]
        return np.asarray(super().bends(outputs, jacobians, True) - relative @ relative.mT / 2)


class Normal(LogLikelihood):
    """The Gaussian likelihood, less a constant. The outputs are the entries i ≤ j of Σ.

    Those of a second matrix may follow, which the barrier keeps positive definite. Its variables
    have the units `inner`, and some are `hidden`.
    """

    def __init__(self, sample: Sample, inner: np.ndarray, hidden: np.ndarray) -> None:
        self.sample, order = sample, len(sample.covariance)
        self.size = order * (order + 1) // 2
        self.has_barrier, self.cases = bool(len(inner)), sample.cases or 1
        self._parts = [_Wishart(slice(self.size), sample.covariance, sample.units)]
        if self.has_barrier:
            self._parts.append(_Barrier(self.size, inner, hidden))
        is_regular = sample.rank == order
        self.is_algebraic = is_regular and not self.has_barrier and order <= _EXPANDED
        data = self._parts[0].data
        self.saturated = -(np.linalg.slogdet(data)[1] + order) / 2 if is_regular else np.inf

    def degeneracy(self, outputs: np.ndarray) -> str:
        least = self._parts[0].spectra(outputs[None])[0][0, 0]
        is_unbounded = self.saturated == np.inf and least < 1e-8
        return "the covariance matrix becomes singular, as the data's is" if is_unbounded else ""

    def snapped(self, before: np.ndarray, after: np.ndarray) -> tuple[np.ndarray, bool]:
        earlier, later = self._parts[-1].spectra(np.array([before, after]))[0][:, 0]
        return after, self.has_barrier and bool(later < earlier / 4)

    def _weighted(self, barrier: float) -> list[tuple[float, _Wishart]]:
        return [(weight, part) for weight, part in zip((1, barrier), self._parts) if weight]

    def values(self, outputs: np.ndarray, barrier: float) -> np.ndarray:
        return np.sum([w * part.values(outputs) for w, part in self._weighted(barrier)], axis=0)

    def slopes(self, outputs: np.ndarray, barrier: float) -> np.ndarray:
        slopes = np.zeros(outputs.shape)
        for weight, part in self._weighted(barrier):
            slopes[:, part.block] = weight * part.slopes(outputs)
        return slopes

    def curvatures(self, outputs: np.ndarray, jacobians: np.ndarray, barrier: float) -> np.ndarray:
        parts = self._weighted(barrier)
        return -np.sum([w * part.bends(outputs, jacobians, False) for w, part in parts], axis=0)

    def information(self, outputs: np.ndarray, jacobians: np.ndarray) -> np.ndarray:
        return self._parts[0].bends(outputs, jacobians, True)

    def misfits(self, outputs: np.ndarray, margin: float | None) -> tuple[np.ndarray, np.ndarray]:
        units, misfits = np.concatenate([part.units for part in self._parts]), []
        for part in self._parts:
            if margin is None:
                misfits.append(outputs[:, part.block] / part.units - part.target[part.upper])
                continue
            eigenvalues, vectors = part.spectra(outputs)
            below = (vectors * np.minimum(eigenvalues - margin, 0)[:, None]) @ vectors.mT
            misfits.append(below[:, part.upper[0], part.upper[1]])
        return np.hstack(misfits), np.broadcast_to(units, outputs.shape)

    def in_symbols(self, outputs: Sequence[Quotient], field: FunctionField) -> Equations:
        """By Cramer's rule, tr Σ⁻¹S is a sum of cofactors over the determinant."""
        entries = field.without_denominators([*outputs[: self.size], field.element(1, 1)])
        one, common = field.context.constant(1), entries.pop()
        matrix = symmetric(field.array(entries)[:, 0])
        minor, whole = minors(matrix), tuple(range(len(matrix)))
        trace = field.element(0, 1)
        for i, j in product(whole, repeat=2):
            entry = (-1) ** (i + j) * Fraction(self.sample.covariance[i, j])
            cofactor = minor(whole[:i] + whole[i + 1 :], whole[:j] + whole[j + 1 :])
            trace += Quotient(field, common * cofactor * entry.numerator, one * entry.denominator)
        determinant = one * minor(whole, whole)
        logarithms = [(-1, Quotient(field, determinant, common ** len(matrix)))]
        return Equations(logarithms, trace * Quotient(field, -one, determinant), [])

"""The statistics that order tables. Given the margins, each is a sum over the cells."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from algkron import limits
from algkron.errors import InputError, brief
from algkron.models.states import Product, States

PROBABILITY, PEARSON, DEVIANCE = range(3)
KINDS = {"probability": PROBABILITY, "pearson": PEARSON, "deviance": DEVIANCE}

TIE = 1e-8
"""Statistics this close, relative to the observed one or to 1, count as equal."""

GRID = 2.0**34
"""Partial scores that round to the same multiple of its inverse are merged."""

_ROUNDING = 1e-13


def score(kind: int, count: float, fitted: float) -> float:
    """Return a cell's share of X², of G², or of −log P less a constant. An empty cell has none.

    No share is much larger than the cell's deviation, so large counts lose no precision.
    """
    if count == 0:
        return 0.0
    ratio = (count - fitted) / fitted
    if kind == PEARSON:
        return count * ratio
    entropy = count * (math.log1p(ratio) if abs(ratio) < 0.5 else math.log(count / fitted))
    if kind == DEVIANCE:
        return 2 * entropy
    if count == 1:
        return entropy + 1
    if count < 40:
        return entropy + math.lgamma(count + 1) - count * math.log(count) + count
    square = 1 / (count * count)  # Stirling's series
    rest = (1 / 12 - (1 / 360 - square / 1260) * square) / count
    return entropy + 0.5 * math.log(2 * math.pi * count) + rest


@dataclass(frozen=True)
class Ordering:
    """One of the `KINDS`, or else a user's `function` of the counts of these `states`."""

    kind: int
    function: Callable[[np.ndarray], float] | None
    states: States

    @cached_property
    def _places(self) -> np.ndarray:
        return Product(self.states.levels).indices(self.states.array())

    def shaped(self, tables: np.ndarray) -> np.ndarray:
        """Give rows of counts an axis for each variable, with 0 where there is no state."""
        levels = self.states.levels
        if not isinstance(self.states, Product):
            limits.require("entries", len(tables) * math.prod(levels), "the cells of the tables")
            whole = np.zeros((len(tables), math.prod(levels)), dtype=tables.dtype)
            whole[:, self._places] = tables
            tables = whole
        return tables.reshape(-1, *levels)

    def _values(self, tables: np.ndarray) -> list[float]:
        """Hand the function Python's integers, which cannot overflow as NumPy's do.

        Much of NumPy refuses those, or raises where it would give NaN. It then gets floats.
        """
        function = self.function
        assert function is not None

        def values(kind: type) -> list[float]:
            return [function(self.shaped(table[None])[0].astype(kind)) for table in tables]

        try:
            return values(object)
        except (ArithmeticError, AttributeError, TypeError, ValueError):
            return values(float)

    def apply(self, tables: np.ndarray) -> np.ndarray:
        """Return the user's statistic of each row of counts."""
        values = self._values(tables)
        try:
            found = np.array([float(value) for value in values])
        except OverflowError:
            raise InputError("the statistic is past the range of floats; take its log") from None
        except (TypeError, ValueError):
            raise InputError(
                f"the statistic must return a number, got {brief(values[0])}"
            ) from None
        if np.isnan(found).any():
            raise InputError("the statistic is NaN on a table that has the data's margins")
        return found

    def threshold(self, observed: float, others: np.ndarray) -> float:
        """Return the least statistic that counts as at least the observed one.

        A function may be on any scale. So its value is 0 but for rounding only if it is tiny
        beside the `others`, and none of them lies in between.
        """
        if not math.isfinite(observed):
            return observed
        if self.function is not None:
            sizes = abs(np.append(others[np.isfinite(others)], observed))
            if sizes.max() < 2**53 and not (sizes % 1).any():  # Whole numbers were not rounded.
                return observed
            noise = _ROUNDING * sizes.max(initial=0)
            apart = not ((sizes > noise) & (sizes < 1e6 * noise)).any()
            if abs(observed) <= noise and apart and (sizes[sizes <= noise] % 1).any():
                return -noise
            return observed - TIE * abs(observed)
        return observed - TIE * (1 if self.kind == PROBABILITY else max(abs(observed), 1))

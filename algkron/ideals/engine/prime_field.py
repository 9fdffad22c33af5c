"""The coefficients of one run of F4, over a prime field."""

import numpy as np

from algkron.base.arrays import grown
from algkron.base.budget import Budget
from algkron.ideals.engine.elimination import Eliminator
from algkron.ideals.engine.macaulay import Macaulay, NewRows


class PrimeField:
    """Holds a residue for each term of the store. Each polynomial is monic."""

    def __init__(self, prime: int) -> None:
        self._prime = prime
        self._values = np.zeros(0, dtype=np.uint32)
        self._used = 0

    def _append(self, values: np.ndarray) -> None:
        self._values = grown(self._values, self._used + len(values))
        self._values[self._used : self._used + len(values)] = values
        self._used += len(values)

    def add(self, polynomials: list[list[int]]) -> None:
        """Add the coefficients of some polynomials, each with the leading one first."""
        for coefficients in polynomials:
            scale = pow(coefficients[0], -1, self._prime)
            self._append(np.array(coefficients, dtype=np.int64) * scale % self._prime)

    def coefficients(self, terms: slice) -> list[int]:
        """Return those of one polynomial."""
        return self._values[terms].tolist()

    def echelon(
        self, matrix: Macaulay, dividends: np.ndarray, most: int | None, budget: Budget
    ) -> NewRows:
        """Find the reduced echelon form of some rows' remainders, and add its coefficients.

        The rank is known to be at `most` this.
        """
        eliminator = Eliminator(matrix)
        leads, tails, sources = eliminator.echelon(
            dividends, self._values, self._prime, most, budget
        )
        self._append(np.insert(tails.values, tails.starts, 1))
        return NewRows(tails.lengths + 1, np.insert(tails.columns, tails.starts, leads), sources)

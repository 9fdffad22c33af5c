"""The monomials of all the polynomials in one run of F4. The field keeps their coefficients."""

import numpy as np

from algkron.base.arrays import grown
from algkron.errors import TooLargeError
from algkron.ideals.engine.kernel.monomials import Supports
from algkron.ideals.orders import TermOrder, Weights

_WIDEST = 32  # bits for an exponent, with the guard


class Store:
    """Polynomials are numbered as they are added. Monomials are packed as the kernel needs them."""

    def __init__(self, variables: int, order: TermOrder) -> None:
        self.variables = variables
        self.order = order
        self.bits = 8
        self.count = 0
        self.starts = np.zeros(1, dtype=np.int64)
        self._terms = np.zeros(0, dtype=np.int32)
        self._pool = self.packed(np.zeros((0, variables), dtype=np.int64))
        self._pooled = 0

    @property
    def supports(self) -> Supports:
        """The arrays that the kernel reads."""
        return Supports(self._pool, self._terms, self.starts)

    @property
    def guards(self) -> np.uint64:
        """The top bit of each field of a word."""
        return np.uint64(sum(1 << position for position in range(self.bits - 1, 64, self.bits)))

    @property
    def _field(self) -> str:
        return f"<u{self.bits // 8}"

    def packed(self, exponents: np.ndarray) -> np.ndarray:
        """Pack rows of exponents that fit."""
        padding = -self.variables % (64 // self.bits)
        fields = np.zeros((len(exponents), self.variables + padding), dtype=self._field)
        fields[:, : self.variables] = exponents
        return fields.view(np.uint64)

    def unpacked(self, monomials: np.ndarray) -> np.ndarray:
        """View packed monomials as rows of small unsigned integers."""
        return monomials.view(self._field)[:, : self.variables]

    def make_room(self, exponent: int) -> None:
        """Widen the fields until they hold an exponent."""
        if exponent >> (_WIDEST - 1):
            raise TooLargeError("too large: an exponent in a Gröbner basis is past 2^31")
        while exponent >> (self.bits - 1):
            exponents = self.unpacked(self._pool)
            self.bits *= 2
            self._pool = self.packed(exponents)

    def degrees(self, monomials: np.ndarray, grading: Weights) -> np.ndarray:
        """Return the weighted degrees of packed monomials."""
        # Unlike a product of matrices, this makes no wide copy of the exponents.
        return np.einsum("ij,j->i", self.unpacked(monomials), np.array(grading, dtype=np.int64))

    def sort_keys(self, monomials: np.ndarray) -> list[np.ndarray]:
        """Return the keys by which `np.lexsort` puts packed monomials in increasing order."""
        if self.order.tie == "revlex":  # The last variable is at the top of the last word.
            ties = ~monomials
        else:
            ties = self.packed(self.unpacked(monomials)[:, ::-1])
        return [*ties.T, *(self.degrees(monomials, row) for row in reversed(self.order.weights))]

    def add(self, monomials: np.ndarray, terms: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """Add polynomials whose terms point into `monomials`, and return their numbers."""
        self._pool = grown(self._pool, self._pooled + len(monomials))
        self._pool[self._pooled : self._pooled + len(monomials)] = monomials

        used = int(self.starts[self.count])
        self._terms = grown(self._terms, used + len(terms))
        self._terms[used : used + len(terms)] = terms + self._pooled
        self._pooled += len(monomials)

        numbers = np.arange(self.count, self.count + len(lengths))
        self.count += len(lengths)
        self.starts = grown(self.starts, self.count + 1)
        self.starts[numbers + 1] = used + np.cumsum(lengths)
        return numbers

    def span(self, number: int) -> slice:
        """Return the places of a polynomial's terms among all the terms."""
        return slice(int(self.starts[number]), int(self.starts[number + 1]))

    def exponents(self, number: int) -> np.ndarray:
        """Return a polynomial's monomials, largest first."""
        return self.unpacked(self._pool[self._terms[self.span(number)]])

    def leads(self, numbers: np.ndarray) -> np.ndarray:
        """Return some polynomials' leading monomials, packed."""
        return self._pool[self._terms[self.starts[numbers]]]

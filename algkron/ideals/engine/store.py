"""The monomials of all the polynomials in one run of F4. The field keeps their coefficients."""

import numpy as np

from algkron.base.arrays import grown
from algkron.errors import TooLargeError
from algkron.ideals.engine.kernel.monomials import Supports
from algkron.ideals.orders import TermOrder, Weights

_FEW = 2000  # monomials, which are sorted by several keys as quickly as by one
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
    def capacity(self) -> int:
        """The least exponent that does not fit."""
        return 1 << (self.bits - 1)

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
        while exponent >= self.capacity:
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

    def descending(self, monomials: np.ndarray) -> np.ndarray:
        """Return the positions of distinct packed monomials, from the largest to the smallest."""
        if len(monomials) > _FEW and (form := self._separating_form(monomials)) is not None:
            return np.argsort(-self.degrees(monomials, form))
        return np.lexsort(self.sort_keys(monomials))[::-1]

    def _separating_form(self, monomials: np.ndarray) -> Weights | None:
        """Return one row of weights that orders these monomials, if their degrees fit a word."""
        columns = np.ascontiguousarray(self.unpacked(monomials).T)
        tops = columns.max(axis=1).tolist()
        form = [0] * self.variables
        unit = 1  # more than the rules so far can change the form's value
        is_lex = self.order.tie == "lex"
        # Under revlex, the first exponent follows from the others and the last degree.
        first = int(not is_lex and self.order.weights[-1][0] > 0)
        for i in reversed(range(self.variables)) if is_lex else range(first, self.variables):
            form[i] = unit if is_lex else -unit
            unit *= tops[i] + 1
        for row in reversed(self.order.weights):
            degrees = self.degrees(monomials, row)
            if spread := int(degrees.max() - degrees.min()):
                form = [weight + unit * entry for weight, entry in zip(form, row)]
                unit *= spread + 1
        largest = sum(abs(weight) * (top + 1) for weight, top in zip(form, tops))
        return tuple(form) if largest < 2**63 else None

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

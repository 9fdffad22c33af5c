"""The binomials of some moves. A basis can be huge, so each is built when it is asked for."""

from collections.abc import Sequence
from math import gcd, prod

from algkron import limits
from algkron.base.lazy import Lazy
from algkron.exact.inputs import Rational
from algkron.ideals import rings
from algkron.ideals.generators import Generators
from algkron.ideals.rings import Polynomial
from algkron.ideals.text import Monomial, Terms
from algkron.toric.moves import Moves


class Binomials(Lazy[Terms]):
    """The primitive binomial of each move, for a model with these weights."""

    def __init__(self, moves: Moves, weights: Sequence[Rational] | None) -> None:
        self.moves, self.weights = moves, weights

    def __len__(self) -> int:
        return len(self.moves)

    def _item(self, index: int) -> Terms:
        plus, minus = self.moves.terms(index)
        top, bottom = self._weight(plus)
        other_top, other_bottom = self._weight(minus)
        first, second = other_top * bottom, top * other_bottom
        common = gcd(first, second) * (1 if first > 0 else -1)
        return (first // common, plus), (-second // common, minus)

    def _weight(self, monomial: Monomial) -> tuple[int, int]:
        factors = [(self.weights[j], e) for j, e in monomial] if self.weights else []
        bits = sum(e * ((w.numerator * w.denominator).bit_length() - 1) for w, e in factors)
        limits.require("bits", bits, "the bits in a coefficient")
        return prod(w.numerator**e for w, e in factors), prod(w.denominator**e for w, e in factors)


class _Polynomials(Lazy[Polynomial]):
    def __init__(self, binomials: Binomials) -> None:
        self.binomials = binomials

    def __len__(self) -> int:
        return len(self.binomials)

    def _item(self, index: int) -> Polynomial:
        return rings.from_terms(self.binomials[index], self.binomials.moves.width)


class BinomialGenerators(Generators):
    """Generators that print straight from their moves."""

    def __init__(self, binomials: Binomials, names: Sequence[str]) -> None:
        super().__init__(_Polynomials(binomials), names)
        self._binomials = binomials

    def terms(self, index: int) -> Terms:
        return self._binomials[index]

    def __reduce__(self) -> tuple[object, ...]:
        return BinomialGenerators, (self._binomials, self.names)

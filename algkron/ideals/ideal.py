"""An ideal of polynomials over ℚ, and its algebra."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from algkron.base.aliases import Expr, Formula, Name, Names, Symbol
from algkron.base.results import Result
from algkron.base.typeset import words
from algkron.errors import InputError, TooLargeError, brief
from algkron.exact import inputs
from algkron.ideals import groebner, hilbert, reading, rings, text
from algkron.ideals.generators import Generators
from algkron.ideals.hilbert import Series
from algkron.ideals.rings import Polynomial, moved
from algkron.programs import tokens

_SHOWN = 12  # generators printed in full
_VARIABLE = "a variable of the ideal"


@dataclass(frozen=True, repr=False, eq=False)
class Ideal(Result):
    """The ideal that some `generators` span, with the number of each degree in `degrees`.

    For a model, the generators are minimal. If `complete` is false they are its equations only up
    to `max_degree`; otherwise `reason` says why there are no more. All the algebra is exact, and
    is about the ideal that the generators span.
    """

    generators: Generators
    degrees: dict[int, int]
    complete: bool = True
    max_degree: int | None = None
    reason: str = ""
    _prime: bool = field(default=False, kw_only=True)
    _known: Series | None = field(default=None, kw_only=True)
    _reduced: Generators | None = field(default=None, kw_only=True)
    _wider: tuple[str, ...] = field(default=(), kw_only=True)  # before an elimination

    @property
    def value(self) -> Generators:
        """The generators."""
        return self.generators

    @property
    def status(self) -> Literal["proved", "bounds"]:
        """It is "proved" if `complete`, and "bounds" if the model's ideal may be larger."""
        return "proved" if self.complete else "bounds"

    @property
    def coordinates(self) -> tuple[Symbol, ...]:
        """The variables, as SymPy symbols."""
        import sympy

        return tuple(map(sympy.Symbol, self._names))

    @property
    def _names(self) -> tuple[str, ...]:
        return tuple(self.generators.names)

    @cached_property
    def groebner_basis(self) -> Generators:
        """The reduced basis in the graded reverse lexicographic order of the `coordinates`."""
        if self._reduced is not None:
            return self._reduced
        return Generators(groebner.basis(list(self.generators.polynomials)), self._names)

    @cached_property
    def _series(self) -> Series:
        if self._known is not None:
            return self._known
        leads = list(map(rings.lead, self.groebner_basis.polynomials))
        return hilbert.series(leads, len(self._names))

    @property
    def dimension(self) -> int:
        """The Krull dimension of the quotient: that of the affine variety, or −1 if it is empty."""
        return self._series.dimension

    @property
    def codimension(self) -> int:
        """The number of variables, less the dimension."""
        return len(self._names) - self.dimension

    @property
    def degree(self) -> int:
        """The degree, with multiplicities; of the projective closure, if it is not homogeneous."""
        return sum(self._series.numerator)

    @property
    def h_vector(self) -> list[int]:
        """The numerator of the Hilbert series in lowest terms, from degree 0 on."""
        return list(self._series.numerator)

    @property
    def hilbert_series(self) -> Expr:
        """The Hilbert series of the quotient by the leading terms, as a SymPy expression in t."""
        import sympy

        t = sympy.Symbol("t")
        return (
            sympy.Add(*(h * t**i for i, h in enumerate(self.h_vector))) / (1 - t) ** self.dimension
        )

    def _holds(self, polynomials: Iterable[Polynomial]) -> bool:
        given = (
            {str(f) for f in self.generators.polynomials} if len(self.generators) < 10**4 else ()
        )
        others = (f for f in rings.tidy(polynomials) if str(f) not in given)
        return all(groebner.remainder(f, self.groebner_basis.polynomials).is_zero() for f in others)

    def __contains__(self, polynomial: Formula) -> bool:
        whole = self._over(self._wider or self._names)
        return whole._holds([reading.read([polynomial], whole._names, _VARIABLE)[0][0][0]])

    def _over(self, names: tuple[str, ...]) -> Ideal:
        """Move the ideal to a ring that has its variables in another order, or more of them."""
        if names == self._names:
            return self
        places = {i: names.index(name) for i, name in enumerate(self._names)}
        return _spanned([moved(f, places, len(names)) for f in self.generators.polynomials], names)

    def _beside(self, other: Ideal) -> tuple[Ideal, Ideal]:
        """Return both ideals in one ring."""
        if not isinstance(other, Ideal):
            raise InputError(f"expected an Ideal, as ideal([...]) gives, got {brief(other)}")
        for own in (self._names, self._wider or self._names):
            if set(own) in (set(other._names), set(other._wider or other._names)):
                return self._over(own), other._over(own)
        raise InputError(
            f"the ideals are in different rings, with the variables {brief(list(self._names))} and "
            f"{brief(list(other._names))}; give both the same variables=[...]"
        )

    def __le__(self, other: Ideal) -> bool:
        first, second = self._beside(other)
        return second._holds(first.generators.polynomials)

    def __eq__(self, other: object) -> bool:
        return self <= other <= self if isinstance(other, Ideal) else NotImplemented

    def __hash__(self) -> int:
        return hash(frozenset(self._wider or self._names))

    def __add__(self, other: Ideal) -> Ideal:
        first, second = self._beside(other)
        both = [*first.generators.polynomials, *second.generators.polynomials]
        return _spanned(groebner.minimal(both), first._names)

    def _lifted(self) -> list[Polynomial]:
        """Return the generators in a ring with one more variable in front."""
        count = len(self._names)
        places = {i: 1 + i for i in range(count)}
        return [moved(f, places, 1 + count) for f in self.generators.polynomials]

    def eliminate(self, variables: Names | Name) -> Ideal:
        """Return the polynomials of the ideal in which some variables do not occur.

        Parameters
        ----------
        variables : list, str or Symbol
            The variables to eliminate.

        Returns
        -------
        Ideal
            In the ring of the other variables. It still compares with ideals of the whole ring.
        """
        gone = _read_names(variables)
        for name in gone:
            if name not in self._names:
                raise InputError(f"{name} is not {_VARIABLE}; they are {brief(list(self._names))}")
        rest = tuple(name for name in self._names if name not in gone)
        found = groebner.eliminate(self._over((*gone, *rest)).generators.polynomials, len(gone))
        return replace(_from_basis(found, rest), _wider=self._wider or self._names)

    def saturate(self, other: Ideal | Formula | Iterable[Formula] | None = None) -> Ideal:
        """Return the polynomials that some power of another ideal multiplies into this one.

        Parameters
        ----------
        other : Ideal, polynomial or list, optional
            The other ideal, or its generators; by default all the variables.

        Returns
        -------
        Ideal
            Its variety has lost the components that lie in the other's.
        """
        if not isinstance(other, Ideal):
            other = ideal(self.coordinates if other is None else other, self._names)
        first, second = self._beside(other)
        found = _spanned([rings.ring(len(first._names)).constant(1)], first._names)
        for g in second._lifted():
            part, t = first, g.context().gen(0)
            for factor, _ in g.factor()[1]:
                part = _from_basis(
                    groebner.eliminate([*part._lifted(), t * factor - 1], 1), part._names
                )
            found = found.intersect(part)
        return found

    def intersect(self, other: Ideal, *more: Ideal) -> Ideal:
        """Return the polynomials that are in this ideal and in the others.

        Parameters
        ----------
        other, *more : Ideal
            Ideals in the same ring.

        Returns
        -------
        Ideal
            Its variety is the union of theirs.
        """
        first, second = self._beside(other)
        if first <= second or second <= first:
            found = _from_basis(
                list((first if first <= second else second).groebner_basis.polynomials),
                first._names,
            )
        else:
            t, grading = rings.ring(1 + len(first._names)).gen(0), [0] + [1] * len(first._names)
            both = [t * f for f in first._lifted()] + [(1 - t) * g for g in second._lifted()]
            found = _from_basis(groebner.eliminate(both, 1, grading), first._names)
        return found.intersect(*more) if more else found

    def radical(self) -> Ideal:
        """Return the radical. This needs Singular, unless the ideal is known to be prime."""
        return self if self._prime else _from_basis(groebner.radical(self._given), self._names)

    @cached_property
    def is_radical(self) -> bool:
        """Whether the ideal is its own radical. This needs Singular, as `radical` does."""
        return self.radical() <= self

    def minimal_primes(self) -> list[Ideal]:
        """Return the minimal primes over ℚ, largest variety first. This needs Singular too."""
        if self._prime:
            return [self]
        found = [_from_basis(basis, self._names) for basis in groebner.minimal_primes(self._given)]
        primes = [replace(prime, _prime=True) for prime in found]
        return sorted(primes, key=lambda p: (p.codimension, p.degree, p.generators.texts()))

    @property
    def _given(self) -> list[Polynomial]:
        return list(self.generators.polynomials)

    def to(self, format: str) -> str:
        """Write the ideal as "macaulay2", "singular" or "latex" text.

        Parameters
        ----------
        format : {"macaulay2", "singular", "latex"}
            The language to write.

        Returns
        -------
        str
            The text, after a comment if the generators are not complete.
        """
        terms = map(self.generators.terms, range(len(self.generators)))
        degree = max(self.degrees, default=0)
        if degree >= 2**31 and str(format).lower() != "latex":
            raise TooLargeError(f"too large for {format}, whose exponents have 31 bits")
        body = "".join(text.ideal(terms, self._names, format, degree))
        comment = {"macaulay2": "--", "singular": "//", "latex": "%"}[format.lower()]
        return body if self.complete else f"{comment} up to degree {self.max_degree} only\n{body}"

    @property
    def summary(self) -> str:
        """The counts, and how far they hold."""
        extent = f"; complete: {self.reason}" if self.reason else ""
        extent = extent if self.complete else f"; up to degree {self.max_degree}"
        return f"Ideal with {text.tally(self.degrees, 'generator')}{extent}"

    def _shown(self, latex: bool) -> list[str]:
        count = len(self.generators)
        terms = map(self.generators.terms, range(count if count <= _SHOWN else 3))
        return text.excerpt(terms, count, self._names, latex)

    def _details(self) -> list[str]:
        return self._shown(latex=False)

    def _latex_lines(self) -> list[str]:
        return [words(self.summary), *self._shown(latex=True)]


def _spanned(polynomials: Iterable[Polynomial], names: Sequence[str]) -> Ideal:
    generators = Generators(rings.tidy(polynomials), names)
    return Ideal(generators, generators.degrees)


def minimally(polynomials: Iterable[Polynomial], names: Sequence[str]) -> Ideal:
    """Return the ideal of some polynomials, without those that are found to be redundant."""
    return _spanned(groebner.minimal(rings.tidy(polynomials)), names)


def _from_basis(basis: list[Polynomial], names: Sequence[str]) -> Ideal:
    return replace(minimally(basis, names), _reduced=Generators(basis, names))


def _read_names(names: Names | Name) -> list[str]:
    listed = names if isinstance(names, str) or inputs.is_sequence(names) else [names]
    return tokens.name_list(
        sorted(listed, key=str) if isinstance(listed, set) else listed, "the variables"
    )


def ideal(generators: Formula | Iterable[Formula], variables: Names | None = None) -> Ideal:
    """Return the ideal over ℚ that some polynomials generate.

    Parameters
    ----------
    generators : list of str or SymPy expressions
        The polynomials, or just one.
    variables : list or str, optional
        The variables of the ring, in order. By default they are those that occur, sorted.

    Returns
    -------
    Ideal
        It has `in`, `==`, `<=` and `+`, and a dimension and a degree, among others.

    Examples
    --------
    >>> curve = ideal(["y - x^2", "z - x^3"])
    >>> "x*z - y^2" in curve, curve.dimension, curve.degree
    (True, 1, 3)
    >>> curve.eliminate("x")
    Ideal with 1 generator (1 of degree 3)
      y^3 - z^2
    """
    if hasattr(generators, "is_Matrix") and generators.is_Matrix:
        generators = list(generators)  # type: ignore[arg-type]
    listed = inputs.is_sequence(generators)
    sources = inputs.sequence(generators, "the generators") if listed else [generators]
    names = None if variables is None else _read_names(variables)
    pairs, found = reading.read(sources, names, _VARIABLE)
    return _spanned([top for top, _ in pairs], tuple(found))

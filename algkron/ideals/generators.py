"""The generators of an ideal, as users see them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from algkron.base.aliases import Expr
from algkron.base.lazy import Lazy
from algkron.ideals import rings, text
from algkron.ideals.rings import Form, Polynomial
from algkron.ideals.text import Terms


class Generators(Lazy[Expr]):
    """FLINT's polynomials in variables with these `names`, which read as SymPy expressions."""

    def __init__(self, polynomials: Sequence[Polynomial], names: Sequence[str]) -> None:
        self.polynomials, self.names = polynomials, names

    def __len__(self) -> int:
        return len(self.polynomials)

    def terms(self, index: int) -> Terms:
        """Return one generator, ready to print."""
        return rings.to_terms(self.polynomials[index])

    def _item(self, index: int) -> Expr:
        import sympy

        return sympy.Add(
            *(
                sympy.Mul(coefficient, *(sympy.Symbol(self.names[j]) ** e for j, e in monomial))
                for coefficient, monomial in self.terms(index)
            )
        )

    @cached_property
    def degrees(self) -> dict[int, int]:
        """How many there are of each degree."""
        return dict(sorted(Counter(int(f.total_degree()) for f in self.polynomials).items()))

    def texts(self) -> list[str]:
        """Write the generators without loading SymPy."""
        return [text.polynomial(self.terms(i), self.names) for i in range(len(self))]

    def __reduce__(self) -> tuple[object, ...]:
        """FLINT's polynomials cannot be sent to another process as they are."""
        return _rebuilt, ([self.terms(i) for i in range(len(self))], self.names)


def _rebuilt(terms: list[Terms], names: Sequence[str]) -> Generators:
    return Generators([rings.from_terms(own, len(names)) for own in terms], names)


class _Converted(Lazy[Polynomial]):
    def __init__(self, forms: Sequence[Form], count: int) -> None:
        self._forms, self._count = forms, count

    def __len__(self) -> int:
        return len(self._forms)

    def _item(self, index: int) -> Polynomial:
        return rings.tidy([rings.from_form(self._forms[index], self._count)])[0]


def of_forms(forms: Iterable[Form], names: Sequence[str]) -> Generators:
    """Return homogeneous generators, sorted. Each is converted when it is asked for."""
    ordered = sorted(forms, key=lambda form: (len(min(form)), tuple(Counter(min(form)).items())))
    generators = Generators(_Converted(ordered, len(names)), names)
    generators.degrees = dict(Counter(len(min(form)) for form in ordered))
    return generators

"""What the families share whose map is built as a program, with every coordinate written out."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from math import comb

from algkron.models.explicit import ExplicitMap
from algkron.models.facts import CONE, COUNT, stating
from algkron.models.written import EXPLICIT, Written
from algkron.programs.program import Builder

Form = dict[tuple[int, ...], int]
"""A form, as the node of each coefficient by the sorted variables of its monomial."""


@dataclass(frozen=True, eq=False, repr=False)
class Expanded(Written):
    """`text` is the call of the constructor, and `count` a proved bound on the dimension."""

    text: str
    count: int
    cone: bool
    poles: bool = False
    labels: tuple[Hashable, ...] | None = None

    @property
    def variable_labels(self) -> tuple[Hashable, ...] | None:
        return self.labels or self.variable_names

    @property
    def has_poles(self) -> bool:
        return self.poles

    @property
    def has_defect(self) -> bool:
        return True

    @stating(CONE)
    def _is_cone(self) -> bool:
        return self.cone

    @stating(COUNT)
    def _count(self) -> int:
        return self.count

    @stating(EXPLICIT)
    def _written(self) -> ExplicitMap | None:
        return None

    def _text(self) -> str:
        return self.text


def monomial_count(variables: int, degree: int) -> int:
    """Return the number of monomials of a degree, or 2⁶⁴ if there are surely more."""
    return 2**64 if min(variables - 1, degree) > 64 else comb(variables + degree - 1, degree)


def exponents(letters: Sequence[int], variables: Iterable[int]) -> str:
    """Spell a monomial, given by its sorted variables, as its exponents."""
    counts = Counter(letters)
    return "_".join(str(counts[v]) for v in variables)


def total(builder: Builder, nodes: Iterable[int]) -> int:
    """Add some nodes."""
    result = builder.constant(0)
    for node in nodes:
        result = builder.add(result, node)
    return result


def product(builder: Builder, forms: Sequence[Form]) -> Form:
    """Multiply some forms."""
    result = forms[0]
    for form in forms[1:]:
        terms: dict[tuple[int, ...], list[int]] = {}
        for first, a in result.items():
            for second, b in form.items():
                terms.setdefault(tuple(sorted(first + second)), []).append(builder.multiply(a, b))
        result = {monomial: total(builder, nodes) for monomial, nodes in terms.items()}
    return result

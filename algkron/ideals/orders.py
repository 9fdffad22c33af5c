"""Term orders, each as rows of weights and a rule for the ties that they leave."""

from typing import Literal, NamedTuple

from algkron.base.aliases import Rows
from algkron.errors import InputError, TooLargeError, brief
from algkron.exact import inputs
from algkron.exact.sparse import primitive

Weights = tuple[int, ...]

_TOTAL_WEIGHT = 2**31  # With exponents below 2³¹, a weighted degree then fits a machine word.


class TermOrder(NamedTuple):
    """Monomials are compared by each row of nonnegative `weights` in turn, and then by `tie`.

    Under "lex" the larger monomial has more of the first variable in which the two differ, and
    under "revlex" it has less of the last. For that, the last row must be positive.
    """

    weights: tuple[Weights, ...]
    tie: Literal["lex", "revlex"]

    def key(self, exponents: tuple[int, ...]) -> tuple[int, ...]:
        """Return a tuple that grows with the monomial."""
        degrees = [degree(exponents, row) for row in self.weights]
        if self.tie == "lex":
            return (*degrees, *exponents)
        return (*degrees, *(-e for e in reversed(exponents)))


LEX = TermOrder((), "lex")


def degree(exponents: tuple[int, ...], grading: Weights) -> int:
    """Return the weighted degree of a monomial."""
    return sum(int(e) * weight for e, weight in zip(exponents, grading))


def ones(count: int) -> Weights:
    """Return the standard grading. A ring has at least one variable, as FLINT needs."""
    return (1,) * max(count, 1)


def grevlex(count: int) -> TermOrder:
    """Return the graded reverse lexicographic order on so many variables."""
    return TermOrder((ones(count),), "revlex")


def require_small(weights: Weights) -> None:
    """Refuse weights whose degrees might not fit a machine word."""
    if sum(weights) > _TOTAL_WEIGHT:
        raise TooLargeError("too large: the weights of a term order add up to more than 2^31")


def read(order: str | Rows, names: tuple[str, ...]) -> TermOrder:
    """Read the name of an order, or rows of weights whose ties grevlex breaks."""
    count = len(names)
    if isinstance(order, str) or hasattr(order, "alias"):  # SymPy's orders print as their names.
        grlex = TermOrder((ones(count),), "lex")
        known = {"lex": LEX, "grlex": grlex, "deglex": grlex}
        known |= {"grevlex": grevlex(count), "degrevlex": grevlex(count)}
        if str(order).lower() not in known:
            raise InputError(
                f"order must be 'grevlex', 'lex', 'grlex' or rows of weights, got {brief(order)}"
            )
        return known[str(order).lower()]
    listed = inputs.sequence(order.tolist() if hasattr(order, "tolist") else order, "the order")
    is_matrix = any(map(inputs.is_sequence, listed))
    rows = inputs.matrix(listed if is_matrix else [listed], "the weights")
    if len(rows[0]) != count:
        raise InputError(f"there are {len(rows[0])} weights for the variables {brief(list(names))}")
    weights = _nonnegative([primitive(row).tolist() for row in rows if any(row)], names)
    return TermOrder((*weights, ones(count)), "revlex")


def _nonnegative(rows: list[list[int]], names: tuple[str, ...]) -> list[Weights]:
    """Add multiples of earlier rows to later ones, which changes no comparison."""
    found = []
    earlier = [0] * len(names)  # the sum of the rows so far
    for row in rows:
        multiple = 0
        for name, weight, before in zip(names, row, earlier):
            if weight < 0 and not before:
                raise InputError(
                    f"the weights give no term order: the first weight of {name} that is not zero "
                    "is negative"
                )
            if weight < 0:
                multiple = max(multiple, -(weight // before))
        shifted = tuple(weight + multiple * before for weight, before in zip(row, earlier))
        require_small(shifted)
        found.append(shifted)
        earlier = [weight + before for weight, before in zip(shifted, earlier)]
    return found

"""Reading the bounds that a user sets on parameters."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from algkron.base.aliases import Keyed, Name, Number
from algkron.base.typeset import listing
from algkron.errors import InputError, brief
from algkron.exact import inputs
from algkron.programs import tokens

Bounds: TypeAlias = Keyed[Name, Sequence[Number | None]]
"""A pair (low, high) for some parameters, by name. None or an infinity leaves a side open."""


class Interval(NamedTuple):
    """The ends are exact, and None where there is none."""

    low: Fraction | None = None
    high: Fraction | None = None

    @property
    def is_point(self) -> bool:
        """Whether the parameter is fixed."""
        return self.low is not None and self.low == self.high

    def ends_near(self, value: float) -> bool:
        """Tell whether a value is at an end, as nearly as a barrier lets it come."""
        return any(math.isclose(value, end, abs_tol=1e-9) for end in self.floats())

    def floats(self) -> tuple[float, float]:
        """Return the ends as floats, which may be infinite."""
        low = -math.inf if self.low is None else float(self.low)
        return low, math.inf if self.high is None else float(self.high)


def _end(value: object, open_end: float, name: str) -> Fraction | None:
    """A float stands for the decimal that it prints as."""
    if value is None or value == open_end:
        return None
    try:
        is_decimal = isinstance(value, str) or not hasattr(value, "denominator")
        end = Fraction(str(value) if is_decimal else inputs.rational(value, "a bound"))
        float(end)
    except (ValueError, ZeroDivisionError, OverflowError):
        raise InputError(f"a bound of {name} is {brief(value)}; give a number, or None") from None
    return end


def read_bounds(bounds: Bounds | None, names: Sequence[str]) -> list[Interval]:
    """Return an interval for each parameter."""
    if not isinstance(bounds, Mapping | None):
        raise InputError(f"bounds must be a dict such as {{'t': (0, 1)}}, got {brief(bounds)}")
    found = dict.fromkeys(names, Interval())
    for key, pair in (bounds or {}).items():
        if (name := tokens.name(key)) not in found:
            known = listing(names) if 0 < len(names) <= 12 else brief(list(names))
            raise InputError(f"bounds names {brief(name)}, which is no parameter; they are {known}")
        ends = inputs.sequence(pair, "a pair of bounds") if inputs.is_sequence(pair) else []
        if len(ends) != 2:
            raise InputError(f"the bounds of {name} must be a pair (low, high), got {brief(pair)}")
        low, high = _end(ends[0], -math.inf, name), _end(ends[1], math.inf, name)
        if low is not None and high is not None and low > high:
            raise InputError(f"the lower bound of {name}, {ends[0]}, is above its upper one")
        found[name] = Interval(low, high)
    return list(found.values())


def require_within(inner: Sequence[Interval] | None, outer: Sequence[Interval]) -> None:
    """Raise InputError unless a larger fit's bounds admit the smaller fit's model.

    The `inner` bounds are None if that has other parameters. Then only fixed values are allowed,
    which the larger model's closure accounts for.
    """
    for k, own in enumerate(outer):
        low, high = (inner[k] if inner else Interval()).floats()
        if not own.is_point and not own.floats()[0] <= low <= high <= own.floats()[1]:
            raise InputError(
                "the smaller model is not known to lie within the bounds of the larger one; fit "
                "the larger without them"
            )

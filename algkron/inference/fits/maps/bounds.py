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

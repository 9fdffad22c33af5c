"""Whether the models of two fits are nested."""

from collections.abc import Sequence

from algkron.errors import InputError
from algkron.implicit import contains
from algkron.models.base import Model


def require_nested(smaller: Model, larger: Model, titles: Sequence[str]) -> None:
    """Raise InputError unless one closure lies in another."""
    if not contains(larger, smaller):
        raise InputError(f"{titles[0]} is not known to lie inside {titles[1]}")

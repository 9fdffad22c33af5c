"""The types of the data that users pass."""

from collections.abc import Hashable, Iterable
from typing import Literal, Protocol, TypeAlias

from algkron.base.aliases import Keyed, Number, Tensor, Variable, Word
from algkron.base.files import PathLike
from algkron.tables.sparse import Table


class Frame(Protocol):
    """A pandas DataFrame, or a Series of counts with the cells as its index."""

    def isna(self) -> object: ...


Counts: TypeAlias = Table | Tensor | Keyed[Word, Number] | Frame
"""A table, an array of counts, a dict of them by cell, or a DataFrame."""

TableLike: TypeAlias = Counts | PathLike
"""Counts, or the path of a file that holds them."""

Levels: TypeAlias = Keyed[Variable, Iterable[Hashable]]
"""Some variables' labels, in order."""

Layout: TypeAlias = Literal["cases", "cells", "crosstab", "matrix"]
"""A case a row, a cell a row with its count, a cross-tabulation, or one with no row labels."""

"""The types of the values that users pass to the public functions, and get back.

Other libraries' objects are described by what they can do, so that naming a type imports nothing.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Protocol, SupportsFloat, SupportsIndex, TypeAlias, TypeVar

import numpy as np

if TYPE_CHECKING:
    from sympy import Expr as Expr
    from sympy import ImmutableMatrix as ImmutableMatrix
    from sympy import Symbol as Symbol
else:  # These keep `typing.get_type_hints` working without loading SymPy.

    class Expr(Protocol):
        """Stands for `sympy.Expr`."""

    class ImmutableMatrix(Protocol):
        """Stands for `sympy.ImmutableMatrix`."""

    class Symbol(Protocol):
        """Stands for `sympy.Symbol`."""


K_co = TypeVar("K_co", covariant=True)
V_co = TypeVar("V_co", covariant=True)


class Keyed(Protocol[K_co, V_co]):
    """A dict. Unlike `Mapping`, it admits one whose keys are of a narrower type."""

    def items(self) -> Iterable[tuple[K_co, V_co]]: ...


class Listable(Protocol):
    """A NumPy array, a SymPy or FLINT matrix, or a pandas Series."""

    def tolist(self) -> object: ...


class Ratio(Protocol):
    """A rational number of another library, such as FLINT's."""

    @property
    def numerator(self) -> SupportsIndex: ...

    @property
    def denominator(self) -> SupportsIndex: ...


class Symbolic(Protocol):
    """A SymPy symbol, expression or polynomial."""

    @property
    def free_symbols(self) -> object: ...


class Network(Protocol):
    """A NetworkX graph."""

    @property
    def nodes(self) -> object: ...

    @property
    def edges(self) -> object: ...


Integer: TypeAlias = int | SupportsIndex
"""An integer of Python, NumPy, SymPy or FLINT."""

Number: TypeAlias = int | Fraction | str | SupportsFloat | Ratio
"""An exact number: an integer, a fraction, text such as "1/3", or a float that is whole."""

Vector: TypeAlias = Iterable[Number] | Listable
"""A list of exact numbers."""

Matrix: TypeAlias = Iterable[Vector] | Listable
"""Rows of exact numbers, or a NumPy, SymPy or FLINT matrix."""

Rows: TypeAlias = Iterable[Number | Vector] | Listable
"""A matrix, or else one flat list of exact numbers."""


class Nested(Protocol):
    """Lists of exact numbers, nested to any depth."""

    def count(self, value: Any, /) -> int: ...  # A dict or a set has none.

    def __iter__(self) -> Iterator["Number | Nested | Listable"]: ...


Tensor: TypeAlias = Nested | Listable
"""A rectangular array of exact numbers, with any number of axes."""

Name: TypeAlias = str | Symbolic
"""The name of a parameter or coordinate, as text or as a SymPy symbol."""

Names: TypeAlias = str | Iterable[Name] | Listable
"""A list of names, or one text that separates them by commas or spaces."""

Point: TypeAlias = Vector | Keyed[Name, Number]
"""A value for each parameter or coordinate, in order or by name."""

Formula: TypeAlias = Number | Symbolic
"""A rational expression, as text, as a number or from SymPy."""

Variable: TypeAlias = Hashable
"""A random variable, by its name or by its position from 0."""

Sizes: TypeAlias = Iterable[Integer] | Keyed[Variable, Integer]
"""The number of levels of each variable, in order or by name."""

Layer: TypeAlias = Integer | Sizes
"""A layer of an RBM: a number of binary units, or the units' sizes."""

Axes: TypeAlias = int | Iterable[Integer]
"""One axis of a tensor, or several, by position from 0."""

FacetList: TypeAlias = str | Iterable[Iterable[Variable]]
"""Groups of variables, or the textbook string "[12][13]", which counts from 1."""

Graph: TypeAlias = Network | Iterable[Iterable[Variable]]
"""A NetworkX graph or a list of edges. An entry with one node stands for that node alone."""

Cell: TypeAlias = Sequence[Integer] | np.ndarray
"""A state of a model, or a cell of a table, as level indices."""

Word: TypeAlias = str | Iterable[Integer]
"""A list of level indices, or a string of digits."""

Words: TypeAlias = Iterable[Word]
"""A collection of words of one length."""

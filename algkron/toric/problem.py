"""What a basis is asked of: a toric model, a bare matrix or a lattice."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from algkron import limits
from algkron.base.aliases import Matrix
from algkron.base.files import PathLike
from algkron.errors import InputError, brief
from algkron.exact import inputs, lattices
from algkron.exact.sparse import largest, primitive
from algkron.models.advice import advice
from algkron.models.base import Model
from algkron.models.hierarchical import HIERARCHICAL, Hierarchical
from algkron.models.kronecker import KRONECKER
from algkron.models.monomials import as_toric
from algkron.models.recognition import recognise
from algkron.models.states import Product
from algkron.models.text import ModelLike, as_model
from algkron.models.toric import Toric


@dataclass(frozen=True, eq=False)
class Problem:
    """One of `model`, `matrix` and `lattice` is set. The rows of `lattice` generate it.

    `first_fastest` says that 4ti2's files for this model run the first variable fastest.
    `project` is the name that its side files start with, and `rival` a matrix among them whose
    kernel is larger than the lattice.
    """

    model: Toric | None = None
    matrix: np.ndarray | None = None
    lattice: np.ndarray | None = None
    first_fastest: bool = False
    project: str | None = None
    rival: np.ndarray | None = None

    @property
    def width(self) -> int:
        """The number of columns."""
        given: Any = self.lattice if self.matrix is None else self.matrix
        return self.model.size if self.model else int(given.shape[1])

    @property
    def title(self) -> str:
        """What to call the input."""
        kind = "a lattice" if self.matrix is None else "a matrix"
        return self.model.title if self.model else f"{kind} with {self.width} columns"

    @cached_property
    def names(self) -> list[str]:
        """The name of each column's coordinate."""
        return self.model.coordinate_names() if self.model else Product((self.width,)).names()

    @property
    def rows(self) -> np.ndarray | None:
        """The matrix, unless a lattice was given."""
        return self.model.matrix if self.model else self.matrix

    @cached_property
    def table(self) -> Hierarchical | None:
        """A hierarchical model with the same lattice, if one is known."""
        if self.model and (table := self.model.fact(HIERARCHICAL)):
            return table
        rows = self.rows
        return None if rows is None else recognise(rows)

    @cached_property
    def basis(self) -> np.ndarray:
        """A basis of the lattice."""
        limits.require("columns", self.width, "the number of columns in a lattice computation")
        if self.lattice is not None:
            return lattices.reduced(lattices.span(self.lattice))
        rows: Any = self.rows
        return lattices.kernel(rows)

    @cached_property
    def hints(self) -> np.ndarray:
        """Some nonnegative vectors that are orthogonal to the lattice."""
        rows = self.rows if self.table is None else self.table.margin_matrix()
        if rows is None:
            return np.zeros((0, self.width), dtype=np.int64)
        return lattices.narrowed(abs(rows[(rows >= 0).all(axis=1) | (rows <= 0).all(axis=1)]))

    def hints_on(self, columns: np.ndarray) -> np.ndarray:
        """Return the hints that are zero outside some columns."""
        return self.hints[~(self.hints[:, ~columns] != 0).any(axis=1)]

    @cached_property
    def file_order(self) -> np.ndarray:
        """The columns in the order that 4ti2's files give them."""
        columns = np.arange(self.width)
        if self.first_fastest and self.model:
            return columns.reshape([n for n in self.model.states.levels if n > 1]).T.ravel()
        return columns


Source: TypeAlias = ModelLike | Matrix | PathLike | Problem
"""A toric model or its text, an integer matrix, or a 4ti2 file by its path or already read."""


def integer_rows(rows: Any, what: str, width: int | None = None) -> np.ndarray:
    """Read rows of integers. With a known width there may be none."""
    if isinstance(rows, np.ndarray) and rows.dtype.kind == "i" and rows.ndim == 2 and rows.shape[1]:
        array = lattices.narrowed(rows.copy())
    elif width is not None and not (rows := _listed(rows, what)):
        array = np.zeros((0, width), dtype=np.int64)
    else:
        entries = inputs.matrix(rows, what)
        if fraction := next((x for row in entries for x in row if x.denominator > 1), None):
            raise InputError(f"{what} must hold integers, got {fraction}")
        array = inputs.integer_array(entries)
    if width not in (None, array.shape[1]):
        raise InputError(f"{what} must have {width} entries in a row, got {array.shape[1]}")
    return array


def _listed(rows: Any, what: str) -> list[Any]:
    return inputs.sequence(rows.tolist() if hasattr(rows, "tolist") else rows, what)


def interpret(x: Any, lattice: Any) -> Problem:
    """Interpret the arguments `x` and `lattice=` of a basis function, where `x` is no file."""
    if (x is None) == (lattice is None):
        raise InputError("give a toric model or a matrix, or else lattice=rows, but not both")
    if lattice is not None:
        return Problem(lattice=integer_rows(lattice, "the lattice"))
    if isinstance(x, Problem):
        return x
    if type(x) is np.ndarray and x.dtype == np.int64 and x.ndim == 2 and 0 < largest(x) < 2**31:
        divisors = np.maximum(abs(np.gcd.reduce(x, axis=1, keepdims=True)), 1)
        return Problem(matrix=x // divisors)
    if not isinstance(x, Model | str):
        try:
            rows = inputs.matrix(x)
        except InputError as error:
            hint = advice(x, for_numbers=False)
            raise InputError(f"{error}. {hint}" if hint else str(error)) from None
        return Problem(matrix=inputs.integer_array([primitive(r).tolist() for r in rows]))
    model = as_model(x)
    if (toric := as_toric(model, affine=True)) is None:
        factors = model.fact(KRONECKER) is not None
        raise InputError(
            f"{brief(model)} is not a toric model. "
            + ("Its factors .visible and .hidden are toric. " if factors else "")
            + "For the model's own equations, use implicitize"
        )
    limits.require("entries", model.size, "the number of states")
    return Problem(model=toric)

"""Minimal Markov bases of any lattice."""

from typing import NamedTuple

import numpy as np

from algkron.exact import lattices
from algkron.exact.sparse import largest, primitive
from algkron.toric import lifting
from algkron.toric.engine import Engine
from algkron.toric.moves import ordered
from algkron.toric.order import REVLEX, Order

_TIDY = 100  # moves, and size of entries, up to which a further completion is cheap


class Shape(NamedTuple):
    """A lattice, split by the columns that are bounded in its fibres.

    `grading` is positive on those columns. `pure` is a basis of the vectors that are zero
    there, and `ray` is one of them that is positive elsewhere. `pointed` completes the basis.
    """

    grading: np.ndarray
    ray: np.ndarray
    pure: np.ndarray
    pointed: np.ndarray


def shape(basis: np.ndarray) -> Shape:
    """Split a lattice into its unbounded and its pointed part."""
    width = basis.shape[1]
    ones = np.ones((width, 1), dtype=np.int64)
    if not lattices.product(basis, ones).any():
        return Shape(ones[:, 0], 0 * ones[:, 0], basis[:0], basis)
    grading, ray = lifting.bounded(basis, np.ones(width, dtype=bool))
    if grading.all():
        return Shape(grading, ray, basis[:0], basis)
    pure, pointed = basis, [basis[:0]]
    for column in np.flatnonzero(grading).tolist():
        if pure[:, column].any():
            vector, pure = lattices.separate(pure, column)
            pointed.append(vector[None, :])
    return Shape(grading, ray, lattices.reduced(pure), np.vstack(pointed))


def by_grading(moves: np.ndarray, grading: np.ndarray) -> np.ndarray:
    """Sort moves by their degree in a grading, keeping the order within each degree."""
    degrees = lattices.product(np.maximum(moves, 0), grading[:, None])[:, 0]
    return moves[np.argsort(degrees, kind="stable")]


def pointed_basis(split: Shape, hints: np.ndarray, engine: Engine) -> np.ndarray:
    """Return a minimal Markov basis on the bounded columns alone, in order of degree."""
    bounded = split.grading > 0
    basis = split.pointed[:, bounded]
    if len(basis) <= 1:
        return basis
    grading = split.grading[bounded]
    moves = lifting.generators(basis, hints[:, bounded], grading, engine)
    if len(moves) <= _TIDY and largest(moves) <= _TIDY and moves.sum(axis=1).any():
        # Of the moves that could serve a fibre, prefer those of low total degree.
        ones = np.ones((1, len(grading)), dtype=np.int64)
        moves = engine.complete(
            moves, Order(np.arange(len(grading))[::-1], grading, ones, REVLEX, ones[0])
        )
    moves = by_grading(ordered(moves), grading)
    engine.stage = "minimising"
    return moves[engine.minimise(moves[:0], moves)]


def lifted(split: Shape, moves: np.ndarray) -> np.ndarray:
    """Return vectors of the lattice that have these entries in the bounded columns."""
    if not len(split.pure):
        return moves
    return lattices.shortened(lattices.lift(split.pointed, split.grading > 0, moves), split.pure)


def _pure_basis(split: Shape) -> np.ndarray:
    """Return a basis of the unbounded part whose nonnegative vectors cover its columns."""
    pure = ordered(split.pure)
    if (pure[(pure >= 0).all(axis=1)].any(axis=0) == (split.grading == 0)).all():
        return pure
    found = lattices.coordinates(pure, lattices.small_positive(pure, split.ray)[None, :])
    assert found is not None
    basis = lattices.product(lattices.extend(primitive(found[0][0].tolist())), pure)
    return np.vstack([basis[:1], lattices.shortened(lattices.reduced(basis[1:]), basis[:1])])


def minimal(basis: np.ndarray, hints: np.ndarray, engine: Engine) -> np.ndarray:
    """Return a Markov basis with the fewest moves.

    Once a nonnegative move covers the unbounded columns, their variables are units. Then a
    lattice basis is enough there, and any lift of a basis for the bounded columns will do.
    """
    split = shape(basis)
    moves = lifted(split, pointed_basis(split, hints, engine))
    return np.vstack([_pure_basis(split), moves]) if len(split.pure) else moves

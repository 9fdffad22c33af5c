"""Recognising a hierarchical model from a bare matrix."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from algkron.exact import integers
from algkron.exact.sparse import largest
from algkron.models.hierarchical import Hierarchical
from algkron.models.variables import maximal

_SHAPES = 4000


def _shapes(size: int) -> Iterator[tuple[int, ...]]:
    for first in range(2, size // 2 + 1):
        if size % first == 0:
            yield from ((first, *rest) for rest in _shapes(size // first))
    yield (size,)


def _interactions(rows: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Mark the cells whose interaction terms occur in some row, with level 0 as baseline."""
    table = rows.reshape(-1, *shape).copy()
    for axis in range(1, table.ndim):
        along = np.moveaxis(table, axis, 0)
        along[1:] -= along[0]
    return np.asarray(table.any(axis=0))


def recognise(matrix: np.ndarray) -> Hierarchical | None:
    """Return a hierarchical model with exactly this row space, if the columns are a table.

    The cells must run in either usual order: last variable fastest, or first.
    """
    if not matrix.size or largest(matrix) * matrix.size >= 2**50:
        return None
    matrix, rank = matrix.astype(np.int64), integers.rank(matrix)
    sample = np.random.default_rng(0).integers(1, 2**10, size=len(matrix)) @ matrix
    for shape in islice(_shapes(matrix.shape[1]), _SHAPES):
        if len(shape) > 1 and _interactions(sample, shape).sum() <= rank:
            cells = np.argwhere(_interactions(matrix, shape))
            faces = maximal(tuple(np.flatnonzero(cell).tolist()) for cell in cells)
            # The rows lie in this model's row space, so equal ranks make the spaces equal.
            if (model := Hierarchical(shape, faces)).rank == rank:
                return model
    return None

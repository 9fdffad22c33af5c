"""Arrays that grow as compiled loops fill them."""

from math import prod

import numpy as np

from algkron import limits


def grown(array: np.ndarray, needed: int, axis: int = 0) -> np.ndarray:
    """Return the array if it is this long, or else a copy with half as much room again."""
    if array.shape[axis] >= needed:
        return array
    shape = list(array.shape)
    shape[axis] = needed + needed // 2
    limits.require("matrix", array.itemsize * prod(shape) // 4, "the words in one array")
    larger = np.zeros(shape, dtype=array.dtype)
    larger[tuple(map(slice, array.shape))] = array
    return larger

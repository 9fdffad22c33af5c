"""A binary heap of (key, payload) rows, least key first."""

import numpy as np

from algkron.base.compiling import lean


@lean
def push(heap: np.ndarray, size: int, key: int, payload: int) -> None:
    """Add a row to a heap of `size` rows."""
    while size:
        parent = (size - 1) >> 1
        if heap[parent, 0] <= key:
            break
        heap[size, 0], heap[size, 1] = heap[parent, 0], heap[parent, 1]
        size = parent
    heap[size, 0], heap[size, 1] = key, payload


@lean
def drop_least(heap: np.ndarray, size: int) -> None:
    """Remove row 0 from a heap of `size` rows."""
    size -= 1
    key, place = heap[size, 0], 0
    while 2 * place + 1 < size:
        child = 2 * place + 1
        if child + 1 < size and heap[child + 1, 0] < heap[child, 0]:
            child += 1
        if key <= heap[child, 0]:
            break
        heap[place, 0], heap[place, 1] = heap[child, 0], heap[child, 1]
        place = child
    heap[place, 0], heap[place, 1] = key, heap[size, 1]


@lean
def take_least(heap: np.ndarray, size: int, out: np.ndarray) -> int:
    """Move the payloads that have the least key to `out`, while they fit; return their number."""
    key, count = heap[0, 0], 0
    while count < min(size, len(out)) and heap[0, 0] == key:
        out[count] = heap[0, 1]
        drop_least(heap, size - count)
        count += 1
    return count


@lean
def push_all(heap: np.ndarray, size: int, rows: np.ndarray) -> None:
    """Add some rows to a heap of `size` rows."""
    for i in range(len(rows)):
        push(heap, size + i, rows[i, 0], rows[i, 1])

"""Circuits: the vectors of a lattice whose supports are minimal."""

from math import gcd

import numpy as np

from algkron import limits, progress
from algkron.exact import lattices
from algkron.exact.integers import from_flint, to_flint
from algkron.exact.sparse import largest


def _packed(flags: np.ndarray) -> np.ndarray:
    """Pack each row of flags into 64-bit words."""
    padded = np.pad(flags, [(0, 0), (0, -flags.shape[1] % 64)])
    return np.ascontiguousarray(np.packbits(padded, axis=1)).view(np.uint64)


def _primitive(rows: np.ndarray) -> np.ndarray:
    return lattices.narrowed(rows // abs(np.gcd.reduce(rows, axis=1))[:, None])


def circuits(basis: np.ndarray) -> np.ndarray:
    """Return one circuit of each ± pair, the shortest in its direction within the lattice.

    The rows of an echelon form are the circuits on its pivot columns. Each further column
    keeps the old circuits, and adds those sums of two sign-compatible ones that vanish in it.
    """
    if not len(basis):
        return basis
    found = _primitive(from_flint(to_flint(basis).rref()[0]))
    seen = np.zeros(basis.shape[1], dtype=bool)
    seen[lattices.pivots(found)] = True
    for step, column in enumerate(np.flatnonzero(~seen).tolist()):
        found = np.vstack([found, _cancelling(found, seen, column, step + 2)])
        limits.require("matrix", found.size, "the entries of the circuits found so far")
        seen[column] = True
    solved = lattices.coordinates(basis, found)
    assert solved is not None
    factors = [solved[1] // gcd(solved[1], *row) for row in solved[0].tolist()]
    return lattices.narrowed(found * np.array(factors, dtype=object)[:, None])


def _cancelling(found: np.ndarray, seen: np.ndarray, column: int, longest: int) -> np.ndarray:
    """Return the new circuits that are zero in `column`; none has more than `longest` entries."""
    active = found[found[:, column] != 0]
    active = active * np.where(active[:, column] > 0, 1, -1)[:, None]
    plus, minus = _packed(active[:, seen] > 0), _packed(active[:, seen] < 0)
    supports = plus | minus
    candidates: dict[bytes, tuple[int, int, int]] = {}
    for i in range(len(active)):
        if i % 256 == 0:
            progress.report(f"column {seen.sum() + 1} of {len(seen)}: {len(found):,} circuits")
        sizes = np.bitwise_count(supports[:i] | supports[i]).sum(axis=1)
        short = np.flatnonzero(sizes <= longest)
        for j in short[~(plus[short] & plus[i] | minus[short] & minus[i]).any(axis=1)].tolist():
            candidates.setdefault((supports[i] | supports[j]).tobytes(), (int(sizes[j]), i, j))
        limits.require("entries", len(candidates), "the number of candidate circuits")
    old = _packed(found[found[:, column] == 0][:, seen] != 0)
    known = np.vstack([old, np.zeros((len(candidates), old.shape[1]), dtype=np.uint64)])
    pairs: list[tuple[int, int]] = []
    for _, i, j in sorted(candidates.values()):
        union = supports[i] | supports[j]
        if (known[: len(old) + len(pairs)] & ~union).any(axis=1).all():
            known[len(old) + len(pairs)] = union
            pairs.append((i, j))
    if largest(active) >= 2**30:
        active = active.astype(object)
    first, second = (active[[pair[k] for pair in pairs]] for k in (0, 1))
    return _primitive(first * second[:, [column]] - second * first[:, [column]])

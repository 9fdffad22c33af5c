"""Grouping the moves of a hierarchical model by symmetry."""

from dataclasses import dataclass

import numpy as np

from algkron import limits, progress
from algkron.base.typeset import Typeset
from algkron.ideals import text
from algkron.models.facts import SYMMETRIES
from algkron.models.hierarchical import Hierarchical
from algkron.toric.moves import Moves


@dataclass(frozen=True, repr=False)
class Orbit(Typeset):
    """`count` moves of a basis that are images of `example`, which has `size` images up to sign."""

    degree: int
    count: int
    size: int
    example: tuple[int, ...]
    binomial: str

    def __repr__(self) -> str:
        among = f" of an orbit of {self.size:,}" if self.size > self.count else ""
        return f"degree {self.degree}, {self.count:,}{among}: {self.binomial}"


def _keys(cells: np.ndarray) -> list[bytes]:
    """Spell each move, given as the cells of both terms, in one way up to sign."""
    cells = np.sort(cells, axis=2).astype(np.int32)
    flipped = cells[:, 0, 0] > cells[:, 1, 0]
    cells[flipped] = cells[flipped, ::-1]
    return cells.reshape(len(cells), -1).view(f"V{cells[0].nbytes}").ravel().tolist()


def find_orbits(model: Hierarchical, moves: Moves) -> tuple[Orbit, ...]:
    """Walk through the orbit of each move that no earlier orbit holds."""
    generators, names = model.fact(SYMMETRIES), model.coordinate_names()
    orbits, walked = [], 0
    for degree in moves.tally():
        group = moves.select(moves.degrees == degree)
        keys = _keys(group.cells(degree))
        waiting = set(keys)
        for i, key in enumerate(keys):
            if key not in waiting:
                continue
            seen, frontier = {key}, {key}
            while frontier:
                cells = np.frombuffer(b"".join(frontier), dtype=np.int32).reshape(-1, 2, degree)
                frontier = {image for g in generators for image in _keys(g[cells])} - seen
                seen |= frontier
                limits.require("entries", 2 * (walked + len(seen)), "the terms in all the orbits")
                progress.report(f"orbits: {walked + len(seen):,} moves")
            plus, minus = group.terms(i)
            binomial = text.polynomial(((1, plus), (-1, minus)), names)
            orbits.append(Orbit(degree, len(seen & waiting), len(seen), group[i], binomial))
            waiting -= seen
            walked += len(seen)
    return tuple(orbits)

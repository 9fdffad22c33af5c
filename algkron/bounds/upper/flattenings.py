"""The search for rank conditions that prove a defect.

Candidates are flattenings and Koszul flattenings of a secant, or cuts of a network. At a random
point, each gives gradients of equations. We keep those that enlarge the span of the gradients,
until that shows the codimension which the Jacobian's rank suggests.
"""

import random
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from math import comb, prod
from typing import Any

import numpy as np

from algkron.certificates.evidence import UpperBound
from algkron.certificates.rules import cuts
from algkron.certificates.rules.flattening import Flattenings, Tensor, forms, unweighted
from algkron.errors import PoleError, TooLargeError
from algkron.exact.echelon import Echelon
from algkron.exact.fields import random_field
from algkron.models.additive import additive_arrays
from algkron.models.base import Model
from algkron.models.network import NETWORK, Network
from algkron.models.toric import COVER, Cover, Toric

_STATES = 10_000  # the gradients have a column for each state
_CLOSED_SETS = 3000  # connected sets of tensors that are tried as the side of a cut
_TENSORS = 3000  # rank conditions that are tried
_ORDER = 1500  # of a flattening, whose two kernels then take about a second
_WASTED = 3 * 10**6  # entries of flattenings in a row whose rank drops, before the search ends


Condition = tuple[np.ndarray, int, int]
Candidates = Iterator[tuple[Any, list[Condition]]]


def on_secant(model: Model, goal: int, rng: random.Random) -> Iterator[UpperBound]:
    """Propose rank conditions that hold on a secant of a toric model."""
    cover = model.fact(COVER)
    if cover is None or model.size > _STATES or cover.count**2 > model.size * _ORDER:
        return

    def candidates() -> Candidates:
        for states, wedge in _candidates(cover.toric, cover.count):
            yield Tensor(states.tolist(), wedge), [(states, wedge, cover.count)]

    for prime, point, used in _collect(model, cover, candidates, goal, rng):
        yield Flattenings(prime, point, used)


def across_cuts(model: Model, goal: int, rng: random.Random) -> Iterator[UpperBound]:
    """Propose rank conditions that hold across the cuts of a network."""
    cover, network = model.fact(COVER), model.fact(NETWORK)
    if cover is not None and network is not None and model.size <= _STATES:
        for prime, point, used in _collect(model, cover, lambda: _cuts(network), goal, rng):
            yield cuts.Cuts(prime, point, used)


def _entries(states: np.ndarray, wedge: int) -> int:
    a, m, n = states.shape
    return int(comb(a, wedge) * m * comb(a, wedge + 1) * n)


def _collect(
    model: Model, cover: Cover, candidates: Callable[[], Candidates], goal: int, rng: random.Random
) -> Iterator[tuple[int, list[int], list[Any]]]:
    """Keep the candidates whose gradients help to bound the dimension by `goal`."""
    for _ in range(2):  # Rarely, a flattening drops rank at the first point.
        field = random_field(rng)
        point = field.random(rng, model.parameter_count)
        try:
            coordinates = unweighted(model, cover, field, point)
        except PoleError:
            continue
        space, used, dropped = Echelon(model.size, field.prime), [], False
        wasted = 0
        for label, conditions in islice(candidates(), _TENSORS):
            with suppress(TooLargeError):
                found = [forms(*condition, coordinates, field) for condition in conditions]
                gradients = [rows for rows in found if rows is not None]
                dropped |= len(gradients) < len(found)
                if len(gradients) == len(found) and space.extend(np.vstack(gradients)):
                    used.append(label)
                    wasted = 0
                elif len(gradients) < len(found):
                    wasted += sum(_entries(*condition[:2]) for condition in conditions)
            if model.ambient - space.rank <= goal or wasted > _WASTED:
                break
        if used:
            yield field.prime, point[:, 0].tolist(), used
        if not dropped:
            return


def _cuts(network: Network) -> Candidates:
    """Yield the narrowest cut found for each split of the observed indices.

    The sides tried are the connected sets of tensors, smallest first.
    """
    neighbours = [{t for i in tensor for t in network.holders[i]} for tensor in network.tensors]
    queue = [frozenset([t]) for t in range(len(neighbours))]
    seen, best = set(queue), dict[str, tuple[int, list[int]]]()
    for side in islice(queue, _CLOSED_SETS):
        groups, capacity = cuts.crossing(network, side)
        if capacity < min(prod(network.sizes[v] for v in group) for group in groups[1:]):
            key, found = str(sorted(groups[1:])), (capacity, sorted(side))
            best[key] = min(best.get(key, found), found)
        larger = {side | {t} for member in side for t in neighbours[member]} - seen
        seen |= larger
        queue += sorted(larger, key=sorted)
    return ((side, cuts.conditions(network, set(side))) for _, side in sorted(best.values()))


def _candidates(toric: Toric, count: int) -> Iterator[tuple[np.ndarray, int]]:
    """Yield arrays of states, and wedge degrees, whose rank condition says something."""
    for matrix in additive_arrays(toric, 2, count):
        if min(matrix.shape) > count:
            yield matrix[None], 0
    for tensor in additive_arrays(toric, 3, count):
        for axes in ((0, 1, 2), (0, 2, 1), (1, 0, 2), (1, 2, 0), (2, 0, 1), (2, 1, 0)):
            turned = tensor.transpose(axes)
            a, m, n = turned.shape
            # Wedge q with the last two axes swapped is the transpose of wedge a − 1 − q.
            for wedge in range(1, min((a + 1) // 2, 4)):
                rows, columns = comb(a, wedge) * m, comb(a, wedge + 1) * n
                full = count * comb(a - 1, wedge)
                if full < min(rows, columns) and max(rows, columns) <= _ORDER:
                    yield turned, wedge

"""Find gauge symmetries that are affine in the parameters.

A vector field v(θ) = Lθ + b with J(θ)·v(θ) = 0 is tangent to the fibres, so k independent ones
bound the dimension by the number of parameters less k. The condition is linear in (L, b): we impose
it at random points until it stops growing. The rule `flows` checks the result.
"""

import random
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from algkron.certificates.rules.flows import Flows
from algkron.errors import PoleError
from algkron.exact.echelon import Echelon
from algkron.exact.fields import WordField, random_field
from algkron.exact.modular import reconstruct
from algkron.exact.sparse import primitive
from algkron.models.base import Model

_MAX_PARAMETERS = 45  # There are n² unknowns; at 45 the elimination takes about a second.
_MAX_STATES = 2000  # The checker expands the whole Jacobian.
_STABLE_POINTS = 3  # Stop after so many points that add no condition.


def search(model: Model, rng: random.Random) -> Iterator[Flows]:
    """Propose the solutions (L, b) that each add a direction at a random point."""
    n = model.parameter_count
    if n > _MAX_PARAMETERS or model.size > _MAX_STATES:
        return
    field = random_field(rng)
    solutions = field.kernel(_conditions(model, field, rng))
    point = field.random(rng, n)[:, 0]
    directions = Echelon(n, field.prime)
    flows = []
    for solution in solutions:
        places = np.flatnonzero(solution)
        entries = [reconstruct(int(value), field.prime) for value in solution[places]]
        direction = field.sum(field.mul(solution.reshape(-1, n + 1), np.append(point, 1)).T)
        if all(entries) and directions.extend(direction[None, :n]):
            factors = primitive(list(filter(None, entries))).tolist()
            flows.append([[*divmod(k, n + 1), c] for k, c in zip(places.tolist(), factors)])
    if flows:
        yield Flows(field.prime, point.tolist(), flows)


def _conditions(model: Model, field: WordField, rng: random.Random) -> np.ndarray:
    """Return independent linear equations on the entries of [L | b], row by row."""
    n = model.parameter_count
    space = Echelon((n + model.projective) * (n + 1), field.prime)
    equations = [np.zeros((0, space.width), dtype=np.int64)]
    stable = 0
    while stable < _STABLE_POINTS:
        stable += 1
        point = field.random(rng, n)
        with suppress(PoleError):
            rows = model.derivatives(field, point, model.states.array(), model.projective)
            rows = rows[Echelon(rows.shape[1], field.prime).extend(rows)]
            rows = field.mul(rows[:, :, None], np.append(point, 1)).reshape(len(rows), space.width)
            if chosen := space.extend(rows):
                equations.append(rows[chosen])
                stable = 0
    return np.vstack(equations)

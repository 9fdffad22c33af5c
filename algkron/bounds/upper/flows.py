"""The search for affine vector fields that leave a small model's point where it is."""

import random
from contextlib import suppress

import numpy as np

from algkron.certificates.format import Json
from algkron.errors import PoleError
from algkron.exact.echelon import PRIME_BITS, Echelon
from algkron.exact.fields import WordField
from algkron.exact.modular import random_prime, reconstruct
from algkron.exact.sparse import primitive
from algkron.models.base import Model

_PARAMETERS = 45  # the unknowns are a square matrix of this order
_STATES = 2000


def search(model: Model, rng: random.Random) -> Json | None:
    """Solve J(θ)·L·(θ, 1) = 0 at random points, and keep the solutions that add a direction."""
    count = model.parameter_count
    if count > _PARAMETERS or model.size > _STATES:
        return None
    field, states = WordField(random_prime(rng, PRIME_BITS)), model.states.array()
    space = Echelon((count + model.projective) * (count + 1), field.prime)
    equations, idle = [np.zeros((0, space.width), dtype=np.int64)], 0
    while idle < 3:
        point, idle = field.random(rng, count), idle + 1
        at = np.append(point, 1)
        with suppress(PoleError):
            rows = model.derivatives(field, point, states, model.projective)
            rows = rows[Echelon(rows.shape[1], field.prime).extend(rows)]
            rows = field.mul(rows[:, :, None], at).reshape(len(rows), space.width)
            if chosen := space.extend(rows):
                equations.append(rows[chosen])
                idle = 0
    flows, directions = [], Echelon(count, field.prime)
    for solution in field.kernel(np.vstack(equations)):
        places = np.flatnonzero(solution)
        entries = [reconstruct(int(value), field.prime) for value in solution[places]]
        direction = field.sum(field.mul(solution.reshape(-1, count + 1), at).T)[None, :count]
        if all(entries) and directions.extend(direction):
            factors = primitive(list(filter(None, entries))).tolist()
            flows.append([[*divmod(k, count + 1), c] for k, c in zip(places.tolist(), factors)])
    evidence = {"prime": field.prime, "point": point[:, 0].tolist(), "flows": flows}
    return evidence if flows else None

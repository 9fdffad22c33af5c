"""Finding a basis over ℚ of the Lie algebra of a cone's symmetries."""

import random

import numpy as np

from algkron.certificates.rules.symmetries import Conditions, Weight
from algkron.errors import TooLargeError
from algkron.exact import lattices
from algkron.exact.fields import random_field
from algkron.exact.reconstruction import reconstructed
from algkron.exact.sparse import primitive

_PRIMES = 200  # enough for entries of about 900 digits


def find_algebra(conditions: Conditions, rng: random.Random) -> dict[Weight, list[np.ndarray]]:
    """Solve the conditions modulo more and more primes, until their lifts are symmetries."""
    shape: list[tuple[Weight, int]] = []
    images: dict[int, list[list[int]]] = {}
    for _ in range(_PRIMES):
        field = random_field(rng, 31)
        kernels = {weight: field.kernel(own) for weight, own in conditions.matrices(field, rng)}
        rows = [(weight, row) for weight, kernel in kernels.items() for row in kernel]
        found = [(weight, int(np.flatnonzero(row)[-1])) for weight, row in rows]
        if found != shape:  # This prime or the earlier ones were unlucky.
            shape, images = found, {}
        images[field.prime] = [row.tolist() for _, row in rows]
        if (lifted := reconstructed(images)) is None:
            continue
        algebra: dict[Weight, list[np.ndarray]] = {}
        for (weight, _), (numerators, _) in zip(rows, lifted):
            g = np.zeros((conditions.span.size,) * 2, dtype=object)
            g[tuple(conditions.cells[weight])] = primitive(list(map(int, numerators)))
            algebra.setdefault(weight, []).append(lattices.narrowed(g))
        if conditions.are_met([g for own in algebra.values() for g in own]):
            return algebra
    raise TooLargeError("too large: the entries of a symmetry have too many digits")

"""The degree of an algebraic power series, by Beckermann and Labahn's minimal approximant basis."""

from collections.abc import Sequence

import numpy as np
from flint import nmod_poly

_LAG = 3  # A row this far behind has had a zero residual in as many rounds, which is no accident.


def _row_degrees(series: Sequence[nmod_poly], order: int, prime: int) -> np.ndarray:
    """Return the degrees of a minimal basis of the combinations that vanish to some order.

    Only the residuals are kept. The prime has 20 bits, so they need no reduction on the way.
    """
    residuals = np.zeros((order, len(series)), dtype=np.int64)
    for column, f in zip(residuals.T, series):
        column[: len(f)] = list(map(int, f.coeffs()))
    degrees = np.zeros(len(series), dtype=np.int64)
    for k in range(order):
        leading = residuals[k] % prime
        live = np.flatnonzero(leading)
        if len(live):
            lowest = live[degrees[live].argmin()]
            pivot = residuals[k:, lowest] % prime
            factors = leading * pow(int(pivot[0]), -1, prime) % prime
            residuals[k + 1 :] -= pivot[1:, None] * factors
            residuals[k + 1 :, lowest] = pivot[:-1]  # That row is multiplied by t.
            degrees[lowest] += 1
    return degrees


def algebraic_degree(y: nmod_poly, top: int, order: int) -> int | None:
    """Return the degree in y of the least P with P(t, y(t)) = 0, if these many terms show it.

    It is sought up to the degree `top`. The relations among 1, y, …, y^top are then P, y·P, ….
    """
    powers = [y**0]
    for _ in range(top):
        powers.append(powers[-1].mul_low(y, order))
    degrees = _row_degrees(powers, order, int(y.modulus()))
    relations = int((degrees < degrees.max() - _LAG).sum())
    return top + 1 - relations if relations else None

"""Splitting the pairs of one degree by the finest grading that keeps the generators homogeneous.

Rows of different multidegrees share no column. Many small matrices fit the processor's cache, and
can be built on several cores, where one large sparse matrix cannot.
"""

import random
from collections.abc import Iterable
from math import gcd

import numpy as np
from flint import fmpz_mat

_MOST_VARIABLES = 500  # the kernel takes their cube
_LARGEST_EXPONENT = 2**15  # the Gram matrix then fits machine words


def labels(supports: Iterable[np.ndarray], count: int) -> np.ndarray:
    """Return a word for each variable, so that the terms of each polynomial have the same sum.

    Monomials with different sums, modulo 2⁶⁴, then have different multidegrees.
    """
    none = np.zeros(count, dtype=np.uint64)
    if count > _MOST_VARIABLES:
        return none
    gram = np.zeros((count, count), dtype=np.int64)
    for exponents in supports:
        if exponents.max() > _LARGEST_EXPONENT:
            return none
        used = np.flatnonzero(exponents.any(axis=0))
        differences = exponents[:, used].astype(np.int64) - exponents[0, used]
        gram[np.ix_(used, used)] += differences.T @ differences
    kernel, _ = fmpz_mat(gram.tolist()).nullspace()
    rng = random.Random(0)
    weights = kernel * fmpz_mat([[rng.getrandbits(64)] for _ in range(count)])
    common = gcd(*map(int, weights.entries())) or 1
    return np.array([int(w) // common % 2**64 for w in weights.entries()], dtype=np.uint64)


def parts(sums: np.ndarray, size: int) -> list[np.ndarray]:
    """Split positions into parts of about some size. Those with the same sum stay together."""
    in_order = np.argsort(sums, kind="stable")
    ordered = sums[in_order]
    cuts = np.unique(np.searchsorted(ordered, ordered[size::size]))
    return np.split(in_order, cuts[cuts > 0])

"""Integer lattices, each given by a basis whose vectors are rows."""

import numpy as np
from flint import fmpq_mat, fmpz_mat

from algkron.exact.inputs import integer_array
from algkron.exact.integers import from_flint, pivots, row_echelon, to_flint
from algkron.exact.sparse import largest


def _safe(bound: int, *arrays: np.ndarray) -> list[np.ndarray]:
    """Cast arrays so that results up to `bound` cannot overflow."""
    small = max(bound, *map(largest, arrays)) < 2**61
    return [array.astype(np.int64 if small else object, copy=False) for array in arrays]


def product(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Multiply integer matrices, with no overflow."""
    left, right = _safe(largest(left) * largest(right) * left.shape[-1], left, right)
    return left @ right


def subtract_multiples(rows: np.ndarray, factors: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """Return rows[i] − factors[i]·vector, with no overflow."""
    bound = largest(rows) + largest(factors) * largest(vector)
    rows, factors, vector = _safe(bound, rows, factors, vector)
    return rows - factors[:, None] * vector


def narrowed(array: np.ndarray) -> np.ndarray:
    """Store an integer array as int64 if that is safe."""
    return _safe(0, array)[0]


def reduced(basis: np.ndarray) -> np.ndarray:
    """Return a basis of the same lattice with short vectors."""
    return from_flint(to_flint(basis).lll()) if basis.size else basis


def shortened(vectors: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """Shorten vectors by subtracting points of a lattice, rounding their coordinates."""
    if not vectors.size or not len(basis):
        return vectors
    gram = fmpq_mat(to_flint(product(basis, basis.T)))
    top, bottom = gram.solve(fmpq_mat(to_flint(product(basis, vectors.T)))).numer_denom()
    nearest = product(nearest_quotients(from_flint(top), int(bottom)).T, basis)
    return narrowed(vectors.astype(object) - nearest)


def small_positive(basis: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """Return a short lattice point that is positive where `vector` is.

    `vector` is a nonnegative point of the lattice, and the basis is zero wherever it is.
    """
    basis, size = reduced(basis), largest(vector)
    found = coordinates(basis, vector[None, :])
    assert found is not None
    for shift in range(size.bit_length(), 0, -1):
        candidate = product(nearest_quotients(found[0], found[1] << shift), basis)[0]
        if (candidate[vector > 0] > 0).all():
            return candidate
    return vector


def span(vectors: np.ndarray) -> np.ndarray:
    """Return the Hermite basis of the lattice that any vectors generate."""
    echelon = from_flint(to_flint(vectors).hnf())
    return echelon[(echelon != 0).any(axis=1)]


def kernel(matrix: np.ndarray) -> np.ndarray:
    """Return a basis of all integer vectors that the matrix sends to zero."""
    width = matrix.shape[1]
    rows, denominator = row_echelon(matrix)
    echelon = rows.astype(object)
    if not (echelon % denominator).any():  # The usual rational basis is then a lattice basis.
        bound = pivots(echelon)
        others = np.setdiff1d(np.arange(width), bound)
        basis = np.zeros((len(others), width), dtype=object)
        basis[np.arange(len(others)), others] = 1
        basis[:, bound] = -(echelon[:, others] // denominator).T
        return narrowed(basis)
    hermite, transform = to_flint(matrix.T).hnf(transform=True)
    return reduced(from_flint(transform)[~(from_flint(hermite) != 0).any(axis=1)])


def separate(basis: np.ndarray, column: int) -> tuple[np.ndarray, np.ndarray]:
    """Run Euclid on a nonzero column: one vector positive there, and a basis of the rest."""
    while True:
        entries = basis[:, column]
        nonzero = np.flatnonzero(entries)
        least = nonzero[abs(entries[nonzero]).argmin()]
        vector = basis[least] * (1 if entries[least] > 0 else -1)
        if len(nonzero) == 1:
            return vector, np.delete(basis, least, axis=0)
        others = nonzero[nonzero != least]
        factors = nearest_quotients(entries[others], vector[column])
        changed = subtract_multiples(basis[others], factors, vector)
        basis = basis.astype(np.result_type(basis, changed))
        basis[others] = changed


def nearest_quotients(values: np.ndarray, divisor: int) -> np.ndarray:
    """Divide by a positive integer, rounding to the nearest."""
    (values,) = _safe(2 * int(divisor), values)
    return (values + int(divisor) // 2) // int(divisor)


def coordinates(basis: np.ndarray, vectors: np.ndarray) -> tuple[np.ndarray, int] | None:
    """Return integers C and d > 0 with C·basis = d·vectors, or None outside the span."""
    if not len(basis):
        return None if vectors.any() else (np.zeros((len(vectors), 0), dtype=np.int64), 1)
    columns = row_echelon(basis).pivots
    inverse, denominator = fmpq_mat(to_flint(basis[:, columns])).inv().numer_denom()
    result = product(vectors[:, columns], from_flint(inverse))
    scale = integer_array([[int(denominator)]])
    inside = product(result, basis).reshape(-1, 1) == product(vectors.reshape(-1, 1), scale)
    return (result, int(denominator)) if inside.all() else None


def lift(basis: np.ndarray, columns: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Return the lattice points with these entries in `columns`, on which the basis is one."""
    found = coordinates(basis[:, columns], vectors)
    assert found is not None
    return product(found[0].astype(object) // found[1], basis)


def contains(basis: np.ndarray, vectors: np.ndarray) -> bool:
    """Tell whether every row of `vectors` lies in the lattice."""
    found = coordinates(basis, vectors)
    return found is not None and (found[1] == 1 or not (found[0].astype(object) % found[1]).any())


def extend(coefficients: np.ndarray) -> np.ndarray:
    """Return a unimodular matrix whose first row is the primitive vector `coefficients`."""
    _, transform = fmpz_mat([[int(c)] for c in coefficients]).hnf(transform=True)
    return from_flint(fmpq_mat(transform).inv().numer_denom()[0]).T

"""Reading a covariance matrix, or the observations that give one."""

import os
from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from algkron.errors import InputError, brief
from algkron.models.variables import Variables, require_plain_order

_ADVICE = (
    "a Gaussian model is fitted to rows of observations, as an array or a DataFrame, or by "
    "mle(model, covariance=S, cases=n)"
)


Labels = tuple[Hashable, ...] | None
"""What a model calls its variables: names, or the numbers of its nodes."""


class Sample(NamedTuple):
    """A covariance matrix in the model's order. `rank` is its rank, to within rounding."""

    covariance: np.ndarray
    rank: int
    cases: int | None
    names: tuple[Any, ...] | None
    reading: str

    @property
    def units(self) -> np.ndarray:
        """Each variable's standard deviation; a constant one has the least of the others'."""
        return _units(self.covariance)


def _units(covariance: np.ndarray) -> np.ndarray:
    roots = np.sqrt(abs(covariance.diagonal()))
    return np.where(roots > 0, roots, roots[roots > 0].min() if roots.any() else 1.0)


def _floats(data: Any, what: str) -> tuple[np.ndarray, float]:
    """Return a matrix of finite floats, and the relative rounding of the numbers as given."""
    try:
        given = np.asarray(data.tolist() if hasattr(data, "nrows") else data)
        matrix = None if given.dtype.kind in "cmM" else given.astype(float)
    except (TypeError, ValueError, OverflowError):
        matrix = None
    if matrix is None or matrix.ndim != 2:
        raise InputError(f"{what} must be rows of real numbers, got {brief(data)}; {_ADVICE}")
    for place in np.argwhere(~np.isfinite(matrix))[:1].tolist():
        raise InputError(f"there is a missing or infinite value at {place} in {what}")
    coarse = given.dtype.kind == "f" and given.dtype.itemsize < 8
    return matrix, float(np.finfo(given.dtype if coarse else np.float64).eps)


def _columns(frame: Any, names: Labels) -> list[int]:
    """Return the positions of the model's variables: by name, if both sides have names."""
    labels = frame.columns.tolist()
    if len(set(labels)) < len(labels):
        raise InputError(f"the DataFrame has two columns of one name, among {brief(labels)}")
    known = Variables((1,) * len(labels), tuple(labels))
    if names and all(isinstance(name, str) for name in names):
        if any(isinstance(label, str) for label in labels):
            return [known.position(name, "the model") for name in names]
    elif names and set(map(str, names)) <= set(map(str, labels)):
        return [list(map(str, labels)).index(str(name)) for name in names]
    _require_plain_order(names)
    return list(range(len(labels)))


def _require_plain_order(names: Labels) -> None:
    if names and all(isinstance(name, str) for name in names):
        require_plain_order(list(map(str, names)), "a DataFrame with those names")


def _checked(
    matrix: np.ndarray, rounding: float, cases: int | None, names: Any, source: str
) -> Sample:
    units = _units(matrix)
    if not (np.isfinite(matrix).all() and units.min() > 1e-140 and units.max() < 1e140):
        raise InputError("the variances must lie between 1e-280 and 1e280; rescale the variables")
    with np.errstate(over="ignore"):
        scaled = np.clip(matrix / units / units[:, None], -1e100, 1e100)
    for i, j in np.argwhere(abs(scaled - scaled.T) > max(1e-9, 8 * rounding))[:1].tolist():
        raise InputError(
            f"the covariance matrix is not symmetric: it has {matrix[i, j]:.12g} at {[i, j]} "
            f"and {matrix[j, i]:.12g} at {[j, i]}"
        )
    values, vectors = np.linalg.eigh((scaled + scaled.T) / 2)
    noise = 16 * rounding * values[-1]
    if values[0] < -max(noise, 1e-12 * values[-1]):
        raise InputError(
            "the covariance matrix is not positive semidefinite: scaled to unit variances, it has "
            f"the eigenvalue {values[0]:.3g}"
        )
    if rounding > 1e-10 and values[0] <= noise:  # Coarse rounding must not pass for information.
        matrix = (vectors * (values * (values > noise))) @ vectors.T * units * units[:, None]
    matrix = (matrix + matrix.T) / 2
    matrix.flags.writeable = False
    variables = "in the model's order" if names is None else brief(list(names))
    reading = f"{len(matrix):,} variables, {variables}; read as {source}"
    return Sample(matrix, int((values > noise).sum()), cases, names, reading)


def from_covariance(data: Any, order: int, names: Labels, cases: int | None) -> Sample:
    """Read a covariance matrix. A labelled one may have more variables than the model."""
    labels: Any = names
    if hasattr(data, "columns"):
        chosen, columns, rows = _columns(data, names), data.columns.tolist(), data.index.tolist()
        if len(rows) == len(columns) and set(rows) == set(columns):
            data = data.loc[columns]
        elif rows != list(range(len(columns))):
            raise InputError(
                "a covariance matrix has the same labels on its rows as on its columns, and this "
                f"has {brief(rows)} and {brief(columns)}; {_ADVICE}"
            )
        data, labels = data.iloc[chosen, chosen], tuple(columns[j] for j in chosen)
    else:
        _require_plain_order(names)
    matrix, rounding = _floats(data, "the covariance matrix")
    if matrix.shape != (order, order):
        raise InputError(
            f"the model has {order} variables, and the covariance matrix is "
            f"{matrix.shape[0]} by {matrix.shape[1]}"
        )
    return _checked(matrix, rounding, cases, labels, "a covariance matrix")


def is_square_and_symmetric(data: Any, order: int) -> bool:
    """Tell whether some numbers look like a covariance matrix of this order."""
    if isinstance(data, str | os.PathLike) or np.array(data, dtype=object).shape != (order, order):
        return False
    rows = _floats(data, "the data")[0]
    return bool(np.allclose(rows, rows.T, rtol=1e-6, atol=0))


def from_rows(data: Any, order: int, names: Labels) -> Sample:
    """Read a row for each case. The means are estimated, and the divisor is the number of rows."""
    labels: Any = names
    if isinstance(data, str | os.PathLike):
        raise InputError(f"{_ADVICE}; read the file first, as with pandas.read_csv")
    if hasattr(data, "columns"):
        if set(data.index.tolist()) == set(data.columns.tolist()) != set(range(len(data))):
            raise InputError(f"this looks like a covariance matrix; {_ADVICE}")
        data = data.iloc[:, _columns(data, names)]
        labels = tuple(data.columns.tolist())
    else:
        _require_plain_order(names)
    rows = _floats(data, "the observations")[0]
    if rows.shape[1] != order or not len(rows):
        raise InputError(
            f"the model has {order} variables, and the data have {len(rows)} rows of "
            f"{rows.shape[1]}; {_ADVICE}"
        )
    if is_square_and_symmetric(rows, order):
        raise InputError(f"this looks like a covariance matrix; {_ADVICE}")
    with np.errstate(all="ignore"):
        centred = rows - rows[0]  # so that a constant column is exactly zero
        centred -= centred.mean(axis=0)
        source = f"{len(rows):,} cases, one a row"
        return _checked(centred.T @ centred / len(rows), 2.0**-52, len(rows), labels, source)

"""The parameters of a toric fit, and their standard errors.

A log-linear model has the coefficients of the Poisson regression of the counts, as R's `glm` gives
them. A model that was given by monomials has its own parameters.
"""

from itertools import product
from math import log

import numpy as np

from algkron import limits
from algkron.exact import integers
from algkron.inference.fits.scaling import Evaluate
from algkron.models.hierarchical import Hierarchical
from algkron.models.toric import LogLinear, Toric
from algkron.tables.sparse import Table


def _logs(values: np.ndarray) -> np.ndarray:
    """Fractions may be far below the least float."""
    if values.dtype != object:
        return np.log(values)
    return np.array([log(q.numerator) - log(q.denominator) for q in values])


def _is_alive(chances: np.ndarray) -> np.ndarray:
    """Mark the positive chances. A subnormal float has too few digits to give its logarithm."""
    return np.asarray(chances > (0 if chances.dtype == object else np.finfo(float).tiny))


def _own_cells(model: Hierarchical) -> np.ndarray:
    """Return, for each parameter, the cell that has its levels and is otherwise the baseline."""
    limits.require("entries", model.parameter_count * len(model.sizes), "the parameters' cells")
    cells = np.zeros((model.parameter_count, len(model.sizes)), dtype=np.int64)
    for face, rows in zip(model.faces[1:], model.face_rows[1:]):
        cells[np.ix_(rows, face)] = list(product(*(range(1, model.sizes[v]) for v in face)))
    return cells


def treatment_names(model: Hierarchical, table: Table) -> dict[int, str]:
    """Name each row of the matrix as R does, in R's order: the first variable changes fastest."""
    variables = [
        key if isinstance(key, str) else f"Var{v + 1}" for v, key in enumerate(table.levels)
    ]
    labels, cells = list(table.levels.values()), _own_cells(model).tolist()
    faces = [[v for v, level in enumerate(cell) if level] for cell in cells]
    order = sorted(range(len(cells)), key=lambda i: (len(faces[i]), faces[i], cells[i][::-1]))
    for pattern in ("{0}{1}", "{0}[{1}]", "[{2}]{0}[{3}]"):  # The first may give two one name.
        names = {
            i: ":".join(
                pattern.format(variables[v], labels[v][cells[i][v]], v + 1, cells[i][v])
                for v in faces[i]
            )
            or "(Intercept)"
            for i in order
        }
        if len(set(names.values())) == len(names):
            break
    return names


def by_inversion(model: Hierarchical, evaluate: Evaluate, cases: int) -> np.ndarray:
    """Read the coefficients off one cell each, by Möbius inversion, a variable at a time."""
    cells = _own_cells(model)
    places = {cell.tobytes(): i for i, cell in enumerate(cells)}
    values = _logs(evaluate(cells)) + log(cases)
    for v in range(len(model.sizes)):
        rows = np.flatnonzero(cells[:, v])
        lower = cells[rows]
        lower[:, v] = 0
        values[rows] -= values[[places[cell.tobytes()] for cell in lower]]
    return values


def on_the_face(model: Toric, chances: np.ndarray, total: int) -> tuple[np.ndarray, np.ndarray]:
    """Solve for the logarithms of the parameters that give these chances times a total.

    Return the shortest solution on the positive cells, and mark the entries that all solutions
    share.
    """
    alive = np.flatnonzero(_is_alive(chances))
    matrix = model.matrix[:, alive]
    limits.require("work", matrix.size * len(matrix), "the operations to find the parameters")
    targets = _logs(chances[alive]) + log(total) - model.log_weights[alive]
    solution = np.linalg.lstsq(matrix.T.astype(float), targets)[0]
    echelon = integers.row_echelon(matrix.T)
    is_shared = np.zeros(len(matrix), dtype=bool)
    is_shared[np.array(echelon.pivots)[np.count_nonzero(echelon.rows, axis=1) == 1]] = True
    return solution, is_shared


def own_parameters(model: Toric, chances: np.ndarray) -> np.ndarray:
    """Return parameters at which the map is the fit, or NaN for those that only a limit has."""
    logs, is_shared = on_the_face(model, chances, 1)
    matrix, is_dead = model.matrix, ~_is_alive(chances)
    if not is_dead.any():
        return np.exp(logs)
    is_zero = ~matrix[:, ~is_dead].any(axis=1) & (matrix >= 0).all(axis=1)
    if matrix[is_zero][:, is_dead].any(axis=0).all():
        return np.where(is_zero, 0, np.exp(logs))
    return np.where(is_shared, np.exp(logs), np.nan)


def coefficients(model: Toric, chances: np.ndarray, cases: int) -> np.ndarray:
    """Return the coefficients. One is NaN if its row depends on earlier ones, or it is infinite."""
    kept = independent_rows(model)
    reduced = LogLinear(model.matrix[kept], model.weights)
    logs, is_shared = on_the_face(reduced, chances, cases)
    values = np.full(model.parameter_count, np.nan)
    values[kept] = np.where(is_shared, logs, np.nan)
    return values


def independent_rows(model: Toric) -> np.ndarray:
    """Return the rows of the matrix that do not depend on earlier ones."""
    if model.rank == model.parameter_count:
        return np.arange(model.rank)
    return np.array(integers.row_echelon(model.matrix.T).pivots)


def information(model: Toric, means: np.ndarray) -> np.ndarray:
    """Return the Poisson information of the coefficients of the independent rows."""
    limits.require("work", model.size * model.rank**2 // 16, "the operations for the information")
    rooted = model.matrix[independent_rows(model)].astype(float) * np.sqrt(means)
    return rooted @ rooted.T

"""Standard errors from the observed information, and the lines that print them."""

from collections.abc import Mapping

import numpy as np

PRINTED = 12  # parameters
_INFORMED = 1e-11  # the least eigenvalue of the information, scaled to a unit diagonal


def covariance(information: np.ndarray, held: np.ndarray | None = None) -> np.ndarray | None:
    """Invert the information, on the directions that some rows `held` annihilate.

    Return None if it is singular there.
    """
    if not (np.isfinite(information).all() and (information.diagonal() >= 0).all()):
        return None
    units = 1 / np.sqrt(np.where(information.diagonal() > 0, information.diagonal(), 1))
    basis = np.diag(units)
    if held is not None and len(held):
        basis = basis @ np.linalg.svd(held * units)[2][len(held) :].T
    eigenvalues, vectors = np.linalg.eigh(basis.T @ information @ basis)
    if eigenvalues.min(initial=1) <= _INFORMED:
        return None
    root = basis @ vectors / np.sqrt(eigenvalues)
    return np.asarray(root @ root.T)


def standard_errors(information: np.ndarray, held: np.ndarray | None = None) -> np.ndarray | None:
    """Return the roots of the diagonal of `covariance`."""
    found = covariance(information, held)
    return None if found is None else np.sqrt(found.diagonal())


def lines(
    parameters: Mapping[str, float], errors: Mapping[str, float] | None, most: float = PRINTED
) -> list[str]:
    """Write each parameter with its standard error, unless there are many."""
    if len(parameters) > most:
        return []
    return [
        f"{name} = {float(value):.6g}"
        + (f" ± {errors[name]:.3g}" if errors and name in errors else "")
        for name, value in parameters.items()
    ]

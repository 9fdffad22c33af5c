"""The likelihood of a latent class model, by products of matrices."""

import numpy as np

from algkron import limits
from algkron.inference.fits.forms import Form, Mixture, Tables
from algkron.inference.fits.likelihood import Likelihood, Recorded
from algkron.tables.sparse import Table


class _LatentClasses(Likelihood):
    """A row of `_design` has a 1 for the class's weight, and a 1 for each level of a cell.

    A row of `_places` has the parameters of one class in that order.
    """

    def __init__(self, form: Mixture, table: Table) -> None:
        super().__init__(form, table)
        sizes, classes = form.model.states.levels, form.lead
        limits.require(
            "entries", len(table.cells) * (sum(sizes) + 1) // 4, "a quarter of the design"
        )
        work = len(table.cells) * self.count**2 // 50
        limits.require("work", work, "the operations for one Hessian")
        own = np.arange(classes, self.count).reshape(classes, -1)
        self._places = np.column_stack([np.arange(classes), own])
        self._design = np.zeros((len(table.cells), 1 + sum(sizes)))
        levels = table.cells.astype(np.int64) + np.cumsum([1, *sizes[:-1]])
        self._design[:, 0] = self._design[np.arange(len(levels))[:, None], levels] = 1

    def _mean(self, logs: np.ndarray) -> float:
        logs = logs - np.log(self._totals(np.exp(logs)))
        joint = logs[self._places] @ self._design.T
        top = joint.max(axis=0)
        joint = np.exp(joint - top)
        total = joint.sum(axis=0)
        self._chances, self._posterior = np.exp(logs), joint / total
        return float((top + np.log(total)) @ self._shares)

    def _first(self) -> np.ndarray:
        self._uses = np.empty(self.count)
        self._uses[self._places] = (self._posterior * self._shares) @ self._design
        return np.asarray(self._uses - self._chances * self._totals(self._uses))

    def _expected(self) -> np.ndarray:
        return self._uses

    def _second(self) -> np.ndarray:
        """The variance of the classes' scores given each case, less the complete information."""
        is_together = self._groups[:, None] == self._groups
        weighted = self._chances * self._totals(self._uses)
        hessian = is_together * np.outer(weighted, self._chances) - np.diag(weighted)
        roots, means = np.sqrt(self._shares)[:, None], np.empty((len(self._shares), self.count))
        for places, posterior in zip(self._places, self._posterior[:, :, None]):
            scores = roots * (self._design - np.r_[0, self._chances[places[1:]]])
            means[:, places] = posterior * scores
            hessian[np.ix_(places, places)] += scores.T @ (posterior * scores)
        return np.asarray(hessian - means.T @ means)


def _is_independent(part: Form, count: int) -> bool:
    return isinstance(part, Tables) and part.stated.network.tensors == tuple(
        (v,) for v in range(count)
    )


def likelihood_of(form: Form, table: Table) -> Likelihood:
    """Return the quickest likelihood of a table."""
    sizes = form.model.states.levels
    is_mixed = isinstance(form, Mixture) and form.count == form.lead * (1 + sum(sizes))
    if (
        isinstance(form, Mixture)
        and is_mixed
        and all(_is_independent(part, len(sizes)) for part in form.parts)
    ):
        return _LatentClasses(form, table)
    return Recorded(form, table)

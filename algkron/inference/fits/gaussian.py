"""The estimate of a Gaussian model whose concentration matrices form a linear space."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from algkron.base import extras
from algkron.errors import InputError
from algkron.inference.fits.determinants import Space, maximise
from algkron.inference.fits.result import Fit
from algkron.models.base import Model
from algkron.models.concentration import Concentrations
from algkron.observations.gaussian import Sample
from algkron.tables.aliases import Frame

_SINGULAR = "the covariance matrix is singular, so the saturated model has no estimate"


@dataclass(frozen=True, eq=False, repr=False)
class GaussianFit(Fit):
    """The fitted `covariance` matrix and its inverse, the `concentration` matrix.

    Both are arrays in the order of the model's variables. The means are not counted among the
    parameters.
    """

    model: Model
    covariance: np.ndarray
    concentration: np.ndarray
    _sample: Sample
    _space: Space
    status: Literal["numerical"] = field(default="numerical", init=False)

    @property
    def fitted(self) -> np.ndarray:
        """The fitted covariance matrix."""
        return self.covariance

    @property
    def value(self) -> np.ndarray:
        """The fitted covariance matrix."""
        return self.covariance

    @property
    def observed(self) -> np.ndarray:
        """The data's covariance matrix, in the order of the model's variables."""
        return self._sample.covariance

    def to_frame(self) -> Frame:
        """Return the fitted covariance matrix with the variables' names.

        Returns
        -------
        pandas.DataFrame
            A row and a column for each variable.
        """
        names = self._sample.names and list(self._sample.names)
        pandas = extras.load("pandas", "frames")
        return pandas.DataFrame(self.covariance.copy(), index=names, columns=names)

    @property
    def reading(self) -> str:
        """How the data were read."""
        return self._sample.reading

    @property
    def cases(self) -> int:
        if self._sample.cases is None:
            raise InputError("this needs the sample size: fit by mle(model, covariance=S, cases=n)")
        return self._sample.cases

    @property
    def free_parameters(self) -> int:
        return self._space.dimension

    @property
    def df(self) -> int:
        return self.model.size - self.free_parameters

    @property
    def _singular(self) -> bool:
        return self._sample.rank < len(self.covariance)

    def _log_det(self, matrix: np.ndarray) -> float:
        units = self._sample.units
        return float(
            np.linalg.slogdet(matrix / np.outer(units, units))[1] + 2 * np.log(units).sum()
        )

    @cached_property
    def log_likelihood(self) -> float:
        """At the maximum, tr SK is the number of variables."""
        constant = len(self.covariance) * (1 + math.log(2 * math.pi))
        return -self.cases / 2 * (constant + self._log_det(self.covariance))

    @cached_property
    def deviance(self) -> float:
        """G², which is infinite if the data's covariance matrix is singular."""
        cases = self.cases
        if self._singular:
            return math.inf
        return cases * max(self._log_det(self.covariance) - self._log_det(self.observed), 0.0)

    @property
    def p_value(self) -> float | None:
        """The asymptotic p-value of the deviance."""
        if self._singular:
            raise InputError(f"there is no p-value: {_SINGULAR}")
        return super().p_value

    @property
    def summary(self) -> str:
        return f"covariance matrix of {len(self.covariance):,} variables (numerical)"

    def _tests(self) -> str:
        return f"no G²: {_SINGULAR}" if self._singular else super()._tests()

    def _details(self) -> list[str]:
        if self._sample.cases is None:
            return [f"{self.df:,} df; give cases= for G², the log-likelihood, AIC and BIC"]
        return super()._details()

    def _degrees_below(self, larger: Fit) -> int | None:
        outer = np.outer(self._sample.units, self._sample.units)
        if not (
            isinstance(larger, GaussianFit)
            and (larger.cases, larger.observed.shape) == (self.cases, self.observed.shape)
            and abs((larger.observed - self.observed) / outer).max() <= 1e-12
        ):
            raise InputError("the two fits are of different data")
        # A space that holds a random matrix of another holds all of them.
        inside = self._space.matrix(np.random.default_rng(0).uniform(1, 2, self.free_parameters))
        if abs(larger._space.matrix(larger._space.nearest(inside)) - inside).max() > 1e-9:
            raise InputError(f"{self.model.title} does not lie inside {larger.model.title}")
        return self.df - larger.df


def fit_gaussian(model: Model, stated: Concentrations, sample: Sample) -> GaussianFit:
    """Fit by Newton's method, or explain that there is no estimate."""
    space = Space.of(stated)
    found = maximise(space, sample.covariance, sample.units, sample.rank < stated.order)
    if found is None:
        raise InputError(
            f"the estimate does not exist (numerical, not proved): to within rounding, the "
            f"covariance matrix has rank {sample.rank} of {stated.order}, and the likelihood of "
            "this model is unbounded. It needs more cases or a smaller model"
        )
    concentration, covariance = ((matrix + matrix.T) / 2 for matrix in found)
    concentration.flags.writeable = covariance.flags.writeable = False
    return GaussianFit(model, covariance, concentration, sample, space)

"""The estimate of a Gaussian model whose concentration matrices form a linear space."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from algkron.errors import InputError
from algkron.inference.fits import uncertainty
from algkron.inference.fits.determinants import Space, maximise
from algkron.inference.fits.gaussian import GaussianFit
from algkron.models.base import Model
from algkron.models.concentration import Concentrations
from algkron.observations.gaussian import Sample


@dataclass(frozen=True, eq=False, repr=False)
class ConcentrationFit(GaussianFit):
    """The one maximum of a likelihood that is concave in the concentration matrix."""

    _concentration: np.ndarray
    _stated: Concentrations
    _space: Space
    status: Literal["numerical"] = field(default="numerical", init=False)

    @property
    def concentration(self) -> np.ndarray:
        """The inverse of the fitted covariance matrix."""
        return self._concentration

    @property
    def _excess(self) -> float:
        """At the maximum, tr SK is the number of variables."""
        return 0.0

    @property
    def free_parameters(self) -> int:
        return self._space.dimension

    @property
    def _own_space(self) -> Space:
        """The space with a matrix for each parameter whose matrix is not zero."""
        order, owners, rows, columns, values = self._stated
        places = np.unique(owners, return_inverse=True)[1]
        return Space(order, places, rows, columns, values.astype(float))

    @cached_property
    def parameters(self) -> dict[str, float]:
        """The model's parameters by name; the shortest such vector, if there are several."""
        order, owners, rows, columns, values = self._stated
        cells, places = np.unique(rows * order + columns, return_inverse=True)
        point = np.zeros(self.model.parameter_count)
        if len(cells) == len(places):  # No two parameters share an entry.
            point[owners] = self.concentration[rows, columns] / values.astype(float)
        else:
            matrix = np.zeros((len(cells), len(point)))
            matrix[places, owners] = values
            point = np.linalg.lstsq(matrix, self.concentration.flat[cells])[0]
        return dict(zip(self.model.parameter_names(), point.tolist()))

    @cached_property
    def standard_errors(self) -> dict[str, float] | None:
        if self.free_parameters < self.model.parameter_count:
            return None
        errors = uncertainty.standard_errors(self._own_space.hessian(self._root) * (self.cases / 2))
        return None if errors is None else dict(zip(self.parameters, errors.tolist()))

    @property
    def summary(self) -> str:
        return f"covariance matrix of {len(self.covariance):,} variables (numerical)"

    def _degrees_within(self, larger: GaussianFit) -> int | None:
        if not isinstance(larger, ConcentrationFit):
            return super()._degrees_within(larger)
        # A space that holds a random matrix of another holds all of them.
        inside = self._space.matrix(np.random.default_rng(0).uniform(1, 2, self.free_parameters))
        if abs(larger._space.matrix(larger._space.nearest(inside)) - inside).max() > 1e-9:
            raise InputError(f"{self.model.title} does not lie inside {larger.model.title}")
        return self.df - larger.df

    def _refitted(self, sample: Sample, rng: np.random.Generator) -> GaussianFit:
        return fit_concentrations(self.model, self._stated, sample)


def fit_concentrations(model: Model, stated: Concentrations, sample: Sample) -> ConcentrationFit:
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
    concentration.flags.writeable = False
    return ConcentrationFit(model, covariance, sample, concentration, stated, space)

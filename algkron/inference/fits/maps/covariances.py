"""The fit of a Gaussian model whose parameters give the covariance matrix."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from algkron import limits
from algkron.base.typeset import listing
from algkron.certificates import systems
from algkron.errors import InputError
from algkron.inference.fits import uncertainty
from algkron.inference.fits.bounds import Interval
from algkron.inference.fits.gaussian import GaussianFit
from algkron.inference.fits.maps import diagrams, factors, fitted, search
from algkron.inference.fits.maps.likelihoods import Normal, symmetric
from algkron.inference.fits.maps.problem import Domain, Objective
from algkron.inference.fits.maps.search import Maximum
from algkron.inference.fits.result import random_generator
from algkron.models.base import Model
from algkron.models.paths import COMMON_FACTORS, PATHS, PathDiagram
from algkron.models.written import written_out
from algkron.observations.gaussian import Sample
from algkron.programs.interpret import outputs
from algkron.programs.program import Builder

_EXACT_FIT = 1e-11  # half the discrepancy, below which the data are fitted exactly
_NO_FACTOR = 1e-6  # the size of a factor's loadings, below which it is not there


class _Found(NamedTuple):
    """`errors` takes the number of cases, and returns the standard errors or None."""

    maximum: Maximum
    covariance: np.ndarray
    parameters: dict[str, float]
    dimension: int
    irregularity: str
    errors: Callable[[int], dict[str, float] | None]


def _none(cases: int) -> None:
    return None


def _named_errors(names: list[str], errors: np.ndarray, cases: int) -> dict[str, float]:
    return dict(zip(names, (errors / np.sqrt(float(cases))).tolist()))


def _factor_errors(
    names: list[str], data: np.ndarray, found: factors.Factored, units: np.ndarray, cases: int
) -> dict[str, float] | None:
    errors = uncertainty.standard_errors(factors.information(data, found.variances, found.loadings))
    return None if errors is None else _named_errors(names, errors * units, cases)


class Covariances:
    """A model with its bounds, ready to be fitted to one sample after another.

    A variance of a path diagram or of a factor analysis is never negative.
    """

    def __init__(self, model: Model, intervals: list[Interval], starts: int | None) -> None:
        self.model, self.starts, self.names = model, starts, model.parameter_names()
        self.order, self.cells = systems.covariance_cells(model)
        self.diagram, self.factors = model.fact(PATHS), model.fact(COMMON_FACTORS)
        self.is_plain = all(own == Interval() for own in intervals)
        self.variances = list(range(self.order)) if self.factors is not None else []
        if self.diagram is not None:
            self.variances = diagrams.variances(self.diagram)
        self.given, self.intervals = intervals, list(intervals)
        for i in self.variances:
            low, high = intervals[i]
            if high is not None and high < 0:
                raise InputError(f"{self.names[i]} is a variance, so it cannot be negative")
            self.intervals[i] = Interval(max(low or Fraction(0), Fraction(0)), high)

    @property
    def has_hidden_variables(self) -> bool:
        """Whether a smaller model's points are singular in this one."""
        return bool(self.factors or (self.diagram and self.diagram.nodes > self.order))

    @cached_property
    def domain(self) -> Domain:
        """The map onto the entries i ≤ j."""
        return Domain(self.names, self.intervals, self._write, len(self.cells))

    def _write(self, builder: Builder, point: list[int]) -> list[int]:
        values = outputs(written_out(self.model).program, builder, point)
        values = [values[cell] for cell in self.cells]
        if self.diagram is not None:
            errors = dict(zip(self.diagram.cells, point[len(self.diagram.arrows) :]))
            pairs = combinations_with_replacement(diagrams.linked(self.diagram), 2)
            values += [errors.get(pair, builder.constant(0)) for pair in pairs]
        return values

    def _units(self, sample: Sample) -> np.ndarray:
        """Return the natural size of each parameter of a diagram or of a factor analysis."""
        if self.diagram is not None:
            return diagrams.parameter_units(
                self.diagram, diagrams.node_units(self.diagram, sample.units)
            )
        return np.concatenate([sample.units**2, np.repeat(sample.units, self.factors or 0)])

    def _draw(self, sample: Sample, count: int, rng: np.random.Generator) -> np.ndarray:
        shape = (count, len(self.names))
        points = rng.normal(size=shape) * rng.choice([0.2, 0.5, 1], size=(count, 1))
        if self.diagram is not None:
            points[:, len(self.diagram.arrows) :] /= 10
        points[:, self.variances] = rng.uniform(0.2, 1, size=(count, len(self.variances)))
        return np.asarray((points * self._units(sample))[:, self.domain.free])

    def _by_regression(self, diagram: PathDiagram, sample: Sample) -> _Found:
        point, errors, covariance = diagrams.regress(diagram, sample)
        reason = "each node is regressed on its parents"
        maximum = Maximum(point, np.zeros(0), 0, "global maximum", reason)
        parameters = dict(zip(self.names, point.tolist()))
        named = partial(_named_errors, self.names, errors)
        return _Found(maximum, covariance, parameters, len(point), "", named)

    def _by_factoring(self, count: int, sample: Sample, rng: np.random.Generator) -> _Found:
        limits.require("work", (count + 4) * self.order**3 // 8, "the operations of a Newton step")
        outer, units = np.outer(sample.units, sample.units), self._units(sample)
        data = sample.covariance / outer
        found = factors.factor(data, count, self.starts, rng)
        point = np.concatenate([found.variances, found.loadings.ravel()]) * units
        maximum = Maximum(point, np.zeros(0), 0, starts=found.starts, reached=found.reached)
        if found.misfit < _EXACT_FIT or not count:
            reason = "it fits the data exactly" if count else "the variables are independent"
            maximum = maximum._replace(status="global maximum", reason=reason)
        irregularity = ""
        if not found.variances.all():
            irregularity = "the fit is a Heywood case"
        elif (abs(found.loadings).max(axis=0) < _NO_FACTOR).any():
            irregularity = "the Jacobian drops rank at the fit"
        dimension = self.model.expected
        is_identified = not irregularity and dimension == len(point)
        errors = partial(_factor_errors, self.names, data, found, units) if is_identified else _none
        covariance = (np.diag(found.variances) + found.loadings @ found.loadings.T) * outer
        parameters = dict(zip(self.names, point.tolist()))
        return _Found(maximum, covariance, parameters, dimension, irregularity, errors)

    def _by_search(
        self, sample: Sample, rng: np.random.Generator, also: np.ndarray | None
    ) -> _Found:
        diagram, domain = self.diagram, self.domain
        inner, is_hidden = np.zeros(0), np.zeros(0, dtype=bool)
        if diagram is not None and (linked := diagrams.linked(diagram)):
            inner = diagrams.node_units(diagram, sample.units)[linked]
            is_hidden = ~np.isin(linked, diagram.observed)
        likelihood = Normal(sample, inner, is_hidden)
        draw = partial(self._draw, sample) if self.variances else None
        if also is None or not domain.free:
            found = search.maximise(domain, likelihood, self.starts, rng, draw)
        else:
            found = search.by_climbing(domain, likelihood, self.starts, rng, draw, also)
        if found is None:
            raise InputError(
                "the map is nowhere a covariance matrix: no real parameters within any bounds were "
                "found at which it is positive definite"
            )
        found = found._replace(runaway=found.runaway or likelihood.degeneracy(found.outputs))
        held = None
        if diagram is not None and self.is_plain:
            units = diagrams.parameter_units(diagram, diagrams.standardising(diagram, found.point))
            found = found._replace(point=found.point * units)
            hidden = [k for v, k in enumerate(self.variances) if v not in diagram.observed]
            held = np.eye(len(units))[hidden]
        at_it = fitted.AtTheMaximum(Objective(domain, likelihood), found, held)
        covariance, parameters = symmetric(found.outputs[: domain.size]), domain.named(found.point)
        irregularity = "" if found.runaway else at_it.irregularity
        return _Found(
            found, covariance, parameters, domain.rank, irregularity, at_it.standard_errors
        )

    @np.errstate(all="ignore")
    def fit(
        self, sample: Sample, rng: np.random.Generator, also: np.ndarray | None = None
    ) -> CovarianceFit:
        """Fit by the quickest method. With a good start, no candidates are compared."""
        if self.is_plain and self.diagram is not None and diagrams.is_dag(self.diagram):
            found = self._by_regression(self.diagram, sample)
        elif self.is_plain and self.factors is not None and sample.rank == self.order:
            found = self._by_factoring(self.factors, sample, rng)
        else:
            found = self._by_search(sample, rng, also)
        if also is None:
            search.require_attained(found.maximum)
        return CovarianceFit(self.model, found.covariance, sample, self, found)


@dataclass(frozen=True, eq=False, repr=False)
class CovarianceFit(GaussianFit):
    """The most likely covariance matrix that real parameters of a map give, within any bounds.

    The `status` is "global maximum" or "local maximum", as for a `MapFit`.
    """

    _family: Covariances
    _found: _Found

    @property
    def status(self) -> search.Status:
        """Whether a higher maximum is ruled out."""
        return self._found.maximum.status

    @property
    def parameters(self) -> dict[str, float]:
        """The model's parameters by name. The error of a hidden node has the variance 1."""
        return dict(self._found.parameters)

    @property
    def standard_errors(self) -> dict[str, float] | None:
        return self._found.errors(self.cases)

    @property
    def at_bounds(self) -> tuple[str, ...]:
        """The names of the parameters that the fit puts at one of their bounds."""
        pairs = zip(self._found.parameters.items(), self._family.intervals)
        return tuple(name for (name, x), own in pairs if x in own.floats() and not own.is_point)

    @property
    def heywood(self) -> tuple[str, ...]:
        """The names of the variances that are fitted as zero."""
        names = (self._family.names[i] for i in self._family.variances)
        return tuple(name for name in names if name in self.at_bounds and not self.parameters[name])

    @property
    def free_parameters(self) -> int:
        return self._found.dimension

    @property
    def _irregularity(self) -> str:
        return self._found.irregularity

    @property
    def summary(self) -> str:
        return fitted.summary(self._found.maximum)

    def _details(self) -> list[str]:
        errors = None if self._sample.cases is None else self.standard_errors
        lines = uncertainty.lines(self.parameters, errors)
        if names := self.heywood:
            labels = self._sample.names if self._family.factors is not None else None
            shown = [f"{x} ({labels[self._family.names.index(x)]})" if labels else x for x in names]
            verb = "is" if len(names) == 1 else "are"
            lines.append(f"Heywood case: {listing(shown)} {verb} fitted as 0")
        return [*lines, *super()._details()]

    def _refitted(self, sample: Sample, rng: np.random.Generator) -> GaussianFit:
        return self._family.fit(sample, rng, self._found.maximum.point)

    @property
    def _closure(self) -> Model:
        return (
            self.model
            if self._family.is_plain and self.model.size == len(self._family.cells)
            else self._family.domain.image()
        )

    @property
    def _intervals(self) -> list[Interval]:
        return self._family.given

    @property
    def _has_hidden_variables(self) -> bool:
        return self._family.has_hidden_variables


def fit_covariance(
    model: Model, sample: Sample, intervals: list[Interval], starts: int | None, seed: int | None
) -> CovarianceFit:
    """Find the maximum, or say why there is none."""
    rng = random_generator(seed, model, sample.covariance)
    return Covariances(model, intervals, starts).fit(sample, rng)

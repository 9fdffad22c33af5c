"""What a path diagram says about its fit: a closed form, or else bounds, starts and units."""

from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

import numpy as np

from algkron.errors import InputError
from algkron.inference.fits import uncertainty
from algkron.models.paths import PathDiagram
from algkron.observations.gaussian import Sample


def is_dag(diagram: PathDiagram) -> bool:
    """Tell whether the graph has no hidden node, no bidirected edge and no cycle."""
    if len(diagram.observed) < diagram.nodes or len(diagram.cells) > diagram.nodes:
        return False
    sorter: TopologicalSorter[int] = TopologicalSorter()
    for parent, child in diagram.arrows:
        sorter.add(child, parent)
    try:
        sorter.prepare()
    except CycleError:
        return False
    return True


class Regressions(NamedTuple):
    """The parameters of a DAG, their standard errors in one case, and the covariance matrix."""

    parameters: np.ndarray
    errors: np.ndarray
    covariance: np.ndarray


def regress(diagram: PathDiagram, sample: Sample) -> Regressions:
    """Regress each node on its parents. The likelihood is the product of those regressions'."""
    units, order = sample.units, diagram.nodes
    data = sample.covariance / np.outer(units, units)
    effects, errors, variances = np.zeros((order, order)), np.zeros((order, order)), np.zeros(order)
    for child in range(order):
        parents = [i for i, j in diagram.arrows if j == child]
        family = [*parents, child]
        if uncertainty.covariance(data[np.ix_(family, family)]) is None:
            name = sample.names[child] if sample.names else child
            raise InputError(
                f"the likelihood has no maximum that is unique (numerical, not proved): in the "
                f"data, {name} and its parents are linearly dependent. It needs more cases"
            )
        inverse = np.linalg.inv(data[np.ix_(parents, parents)])
        effects[parents, child] = inverse @ data[parents, child]
        variances[child] = data[child, child] - data[child] @ effects[:, child]
        errors[parents, child] = np.sqrt(variances[child] * inverse.diagonal())
    totals = np.linalg.inv(np.eye(order) - effects) * units
    arrows = tuple(np.array(diagram.arrows, dtype=np.int64).reshape(-1, 2).T)
    scales = parameter_units(diagram, units)
    return Regressions(
        np.concatenate([effects[arrows], variances]) * scales,
        np.concatenate([errors[arrows], variances * np.sqrt(2)]) * scales,
        (totals.T * variances) @ totals,
    )


def node_units(diagram: PathDiagram, observed: np.ndarray) -> np.ndarray:
    """Return a unit for each node, given those of the observed ones. A hidden node has 1."""
    units = np.ones(diagram.nodes)
    units[diagram.observed] = observed
    return units


def parameter_units(diagram: PathDiagram, units: np.ndarray) -> np.ndarray:
    """Return the factor of each parameter, when the nodes are multiplied by these units."""
    effects = [units[j] / units[i] for i, j in diagram.arrows]
    return np.array([*effects, *(units[i] * units[j] for i, j in diagram.cells)])


def variances(diagram: PathDiagram) -> list[int]:
    """Return the position of each node's variance among the parameters."""
    return [k for k, (i, j) in enumerate(diagram.cells, len(diagram.arrows)) if i == j]


def linked(diagram: PathDiagram) -> list[int]:
    """Return the nodes whose part of Ω needs a barrier to stay positive semidefinite.

    With nothing hidden there are none, since Ω is definite just if the covariance matrix is.
    """
    if len(diagram.observed) == diagram.nodes:
        return []
    return sorted({v for cell in diagram.cells if cell[0] != cell[1] for v in cell})


def standardising(diagram: PathDiagram, point: np.ndarray) -> np.ndarray:
    """Return units that give each hidden node's error the variance 1, and its effects a plus."""
    units = np.ones(diagram.nodes)
    for v, position in enumerate(variances(diagram)):
        if v not in diagram.observed and point[position] > 0:
            effects = sum(x for x, (i, _) in zip(point, diagram.arrows) if i == v)
            units[v] = (-1 if effects < 0 else 1) / np.sqrt(point[position])
    return units

"""The table of quantities. Claims files, sweeps and the command line all read it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from algkron.base.results import Bounded
from algkron.bounds.dimension import dimension
from algkron.claims import certified, invariants
from algkron.counts.degrees import ed_degree, ml_degree
from algkron.counts.preimages import preimages
from algkron.dimensions.tensor_rank import generic_rank
from algkron.errors import InputError, brief
from algkron.implicit import degree
from algkron.models.base import Model
from algkron.tropical.dimension import tropical_dimension


class Switch(NamedTuple):
    """An option that is true or false. The command line may have a word for its `opposite`."""

    name: str
    help: str
    opposite: str | None = None


@dataclass(frozen=True)
class Quantity:
    """A number that a claim can state, a sweep can tabulate and a command can print.

    `compute(model, seed=..., **switches)` returns it. A row of a sweep holds the result's value,
    upper bound and status, and these `columns`. Each of the other `spellings` may set switches.
    With a `reading`, the number is one part of what its certificate claims.
    """

    name: str
    compute: Callable[..., Bounded]
    help: str
    columns: tuple[str, ...] = ("lower",)
    switches: tuple[Switch, ...] = ()
    spellings: Mapping[str, Mapping[str, bool]] = field(default_factory=dict)
    reading: certified.Reading | None = None


_PATHS = ("lower", "paths", "retried", "failed")

QUANTITIES = (
    Quantity(
        "dimension",
        dimension,
        'Compute the dimension of MODEL, such as "rbm(4, 2)".',
        columns=("expected", "defect", "fiber_dimension", "error_bound"),
    ),
    Quantity(
        "tropical_dimension",
        tropical_dimension,
        "Compute the tropical dimension of the Kronecker MODEL.",
        columns=("expected", "defect"),
        spellings={"tropical": {}},
    ),
    Quantity(
        "generic_rank",
        generic_rank,
        "Compute the fewest components with which mixtures of MODEL fill its span.",
    ),
    Quantity(
        "degree",
        degree,
        "Compute the degree of the Zariski closure of MODEL.",
    ),
    Quantity(
        "ml_degree",
        ml_degree,
        "Count the critical points of the likelihood on MODEL, for generic data.",
        columns=_PATHS,
        switches=(
            Switch("gaussian", "Whether the coordinates are a covariance matrix.", "discrete"),
        ),
    ),
    Quantity(
        "ed_degree",
        ed_degree,
        "Count the critical points of the distance from a generic point to MODEL.",
        columns=_PATHS,
        switches=(Switch("generic", "Give each coordinate a generic weight."),),
        spellings={"generic_ed_degree": {"generic": True}},
    ),
    Quantity(
        "preimages",
        preimages,
        "Count the parameter points, or decompositions, over a generic point of MODEL.",
        columns=_PATHS,
    ),
    Quantity(
        "formulas",
        certified.formulas,
        "Count the parameters of MODEL that have an identifying equation.",
        reading=certified.FORMULAS,
    ),
    Quantity(
        "singular_codimension",
        certified.singular_codimension,
        "Compute the codimension of the parameters at which MODEL's Jacobian drops rank.",
        reading=certified.SINGULAR,
    ),
    Quantity(
        "toric_form",
        certified.IS_TORIC,
        "Give 1 if a linear change of coordinates makes MODEL toric, and otherwise 0.",
        reading=certified.IS_TORIC.reading,
    ),
    Quantity(
        "symmetry_dimension",
        certified.SYMMETRIES,
        "Compute the dimension of the linear symmetries of the cone over MODEL.",
        reading=certified.SYMMETRIES.reading,
    ),
    Quantity(
        "torus_dimension",
        certified.TORUS,
        "Compute the dimension of a largest torus that acts linearly on the cone over MODEL.",
        reading=certified.TORUS.reading,
    ),
    Quantity("generators", invariants.generators, "Count the minimal generators of MODEL's ideal."),
    Quantity("facets", invariants.facet_count, "Count the facets of MODEL's marginal polytope."),
    Quantity(
        "newton_vertices",
        invariants.newton_vertices,
        "Count the vertices of the Newton polytope of the hypersurface MODEL.",
    ),
    Quantity("orbits", invariants.orbits, "Count the orbits of tensors in MODEL's format."),
    Quantity(
        "hyperdeterminant_degree",
        invariants.hyperdeterminant_degree,
        "Compute the degree of the hyperdeterminant in MODEL's format.",
    ),
)


class Spelling(NamedTuple):
    """A quantity, with the switches that one of its names sets."""

    quantity: Quantity
    preset: Mapping[str, bool]

    def __call__(self, model: Model, seed: int | None, **switches: object) -> Bounded:
        return self.quantity.compute(model, seed=seed, **self.preset, **switches)

    @property
    def switches(self) -> tuple[Switch, ...]:
        """Those that are left to choose."""
        return tuple(each for each in self.quantity.switches if each.name not in self.preset)


SPELLINGS = {
    name: Spelling(quantity, preset)
    for quantity in QUANTITIES
    for name, preset in {quantity.name: {}, **quantity.spellings}.items()
}
"""Every name of every quantity."""


def spelled(name: object) -> Spelling:
    """Look a name up, or raise InputError."""
    if not isinstance(name, str) or name not in SPELLINGS:
        raise InputError(f"quantity must be one of {', '.join(SPELLINGS)}; got {brief(name)}")
    return SPELLINGS[name]

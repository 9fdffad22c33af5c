"""Gaussian models whose parameters are the effects, variances and covariances of a path diagram."""

from typing import NamedTuple

from algkron.models.facts import Fact

Edge = tuple[int, int]


class PathDiagram(NamedTuple):
    """The covariance matrix (I − Λ)⁻ᵀ Ω (I − Λ)⁻¹ of some `nodes`, of which some are `observed`.

    The parameters are the entries `arrows` of Λ, and then the entries `cells` of Ω, with i ≤ j.
    """

    nodes: int
    observed: list[int]
    arrows: list[Edge]
    cells: list[Edge]


PATHS: Fact[PathDiagram | None] = Fact("PATHS", "the map is this path diagram's covariance", None)
COMMON_FACTORS: Fact[int | None] = Fact(
    "COMMON_FACTORS", "the map is D + LLᵀ, for the diagonal D and then L with so many columns", None
)

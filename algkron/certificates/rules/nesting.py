"""One model lies in another because of how the two were built."""

from collections import Counter
from itertools import zip_longest

import numpy as np

from algkron import limits
from algkron.certificates import format
from algkron.certificates.evidence import Inclusion, Record
from algkron.certificates.format import require
from algkron.errors import CertificateError
from algkron.exact import integers
from algkron.models.base import EQUIVALENT, Model
from algkron.models.combinators import mixture
from algkron.models.hierarchical import HIERARCHICAL
from algkron.models.kronecker import KRONECKER
from algkron.models.summands import summand_models
from algkron.models.toric import COVER, TORIC, Toric


def holds_facets(larger: Model, smaller: Model) -> bool | None:
    """Tell whether each facet of one model lies in one of another, if both are hierarchical."""
    outer, inner = larger.fact(HIERARCHICAL), smaller.fact(HIERARCHICAL)
    if outer is None or inner is None or outer.sizes != inner.sizes:
        return None
    holders: dict[int, list[set[int]]] = {}
    for facet in map(set, outer.facets):
        for v in facet:
            holders.setdefault(v, []).append(facet)
    # A variable with one level adds nothing to a facet.
    facets = ({v for v in facet if inner.sizes[v] > 1} for facet in inner.facets)
    return all(any(map(own.issubset, holders.get(min(own), ()))) for own in facets if own)


def _holds_statistics(larger: Toric, smaller: Toric) -> bool:
    if (by_facets := holds_facets(larger, smaller)) is not None:
        return by_facets
    entries = larger.size * (larger.parameter_count + smaller.parameter_count)
    limits.require("entries", entries, "the entries of the two matrices")
    stacked = np.vstack([larger.matrix, smaller.matrix])
    return larger.weights == smaller.weights and integers.rank(stacked) == larger.rank


def _layers(model: Model) -> tuple[Toric | None, list[Toric]]:
    """Return the visible model and the independent hidden ones. A toric model has none of those."""
    factors = model.fact(KRONECKER)
    if factors is None or factors.hidden.weights is not None:
        return model.fact(TORIC), []
    return factors.visible, factors.hidden.independent_parts()


def _holds_hidden(larger: list[Toric], smaller: list[Toric]) -> bool:
    """Match the parts one to one. A simplex holds any simplex with fewer vertices."""

    def split(parts: list[Toric]) -> tuple[list[int], Counter[Toric]]:
        simplices = [part.rank for part in parts if part.rank == part.distinct_columns]
        others = Counter(part for part in parts if part.rank < part.distinct_columns)
        return sorted(simplices, reverse=True), others

    (more, outer), (fewer, inner) = split(larger), split(smaller)
    return inner <= outer and all(a >= b for a, b in zip_longest(more, fewer, fillvalue=1))


class Same(Inclusion, by="same"):
    """The two are one model, or a family says that they have one closure."""

    def check(self, larger: Model, smaller: Model) -> None:
        outer, inner = ({own, own.fact(EQUIVALENT) or own} for own in (larger, smaller))
        require(outer & inner, "the models are not known to be the same")


class Statistics(Inclusion, by="statistics"):
    """Both are toric or Kronecker models, and the larger one has more statistics.

    Its visible statistics span the smaller one's, and it has all of that one's hidden parts. Any
    further part only rescales the map, once its parameters are 1.
    """

    def check(self, larger: Model, smaller: Model) -> None:
        (outer, more), (inner, fewer) = _layers(larger), _layers(smaller)
        if outer is None or inner is None:
            raise CertificateError("comparing statistics needs toric or Kronecker models")
        require(_holds_hidden(more, fewer), "the larger model lacks a hidden part")
        require(_holds_statistics(outer, inner), "the larger model lacks a statistic or a weight")


class Match(Record):
    """So many summands of one model lie in as many of another, as the `inclusion` shows.

    The `smaller` and the `larger` are numbered among the different summands of the two sums.
    """

    smaller: int
    larger: int
    count: int
    inclusion: Inclusion


class Summands(Inclusion, by="summands"):
    """Each summand of the smaller model lies in its own summand of the larger one.

    The other summands get the weight zero. A model that is no sum is its own one summand.
    """

    matches: list[Match]

    def pairs(self, larger: Model, smaller: Model) -> list[tuple[Model, Model]]:
        """Return the larger and the smaller summand of each match."""
        outer, inner = list(summand_models(larger)), list(summand_models(smaller))
        format.indices([own.larger for own in self.matches], "the larger parts", 1, len(outer))
        format.indices([own.smaller for own in self.matches], "the smaller parts", 1, len(inner))
        return [(outer[own.larger], inner[own.smaller]) for own in self.matches]

    def check(self, larger: Model, smaller: Model) -> None:
        free, unmatched = summand_models(larger), summand_models(smaller)
        for match, (outer, inner) in zip(self.matches, self.pairs(larger, smaller)):
            require(match.count > 0, "a match must have a positive count")
            match.inclusion.check(outer, inner)
            free[outer] -= match.count
            unmatched[inner] -= match.count
        require(min(free.values()) >= 0, "a summand of the larger model is used twice")
        require(max(unmatched.values()) <= 0, "a summand of the smaller model has no match")


def cover_of(model: Model) -> Model | None:
    """Return the mixture of a toric model that a family knows to contain this one."""
    cover = model.fact(COVER)
    return mixture(*cover) if cover and model.projective else None


class Covered(Inclusion, by="cover"):
    """The smaller model lies in a toric model's mixture, and that has the `inclusion`."""

    inclusion: Inclusion

    def check(self, larger: Model, smaller: Model) -> None:
        cover = cover_of(smaller)
        if cover is None:
            raise CertificateError("no mixture is known to contain the smaller model")
        self.inclusion.check(larger, cover)

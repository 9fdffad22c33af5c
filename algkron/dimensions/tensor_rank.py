"""The generic rank of a tensor format."""

from __future__ import annotations

from dataclasses import dataclass

from algkron.base.aliases import Sizes
from algkron.base.results import Bounded, Status
from algkron.bounds.result import Dimension
from algkron.bounds.search import dimension
from algkron.families.hierarchical import independence
from algkron.models.combinators import mixture


@dataclass(frozen=True, eq=False, repr=False)
class GenericRank(Bounded):
    """`filling` shows that `value` terms are enough, and `short` that one fewer is not.

    `short` is None if counting parameters shows that. Each has a certificate of its own, and
    the rank has none. Unless `status` is "proved", only `value` as an upper bound is certain.
    """

    value: int
    status: Status
    filling: Dimension
    short: Dimension | None

    @property
    def reason(self) -> str:
        """Why one term fewer is not ruled out, if it is not."""
        return self.short.reason if self.short and self.status == "bounds" else ""

    @property
    def summary(self) -> str:
        return f"generic rank {self.value} ({self.status})"


def generic_rank(sizes: Sizes, *, seed: int | None = None) -> GenericRank:
    """Return the rank of a general complex tensor: the first secant that fills the space.

    Parameters
    ----------
    sizes : list or dict
        The length of each axis of the tensor.
    seed : int, optional
        Seeds the random choices. The default derives from the input, so runs repeat.

    Returns
    -------
    GenericRank
        Its `status` says whether `value` is proved.

    Examples
    --------
    >>> generic_rank([3, 3, 3])
    generic rank 5 (proved)
    """
    segre = independence(sizes)
    k, short = -(-segre.size // segre.rank), None
    while (found := dimension(mixture(segre, k), seed=seed)).value < segre.ambient:
        k, short = k + 1, found
    certain = short is None or short.upper < segre.ambient
    return GenericRank(k, short.status if short and not certain else "proved", found, short)

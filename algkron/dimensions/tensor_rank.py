"""The generic rank of a tensor format."""

from dataclasses import dataclass

from algkron.base.aliases import Sizes
from algkron.base.results import Bounded
from algkron.bounds.dimension import dimension
from algkron.bounds.result import Dimension
from algkron.families.hierarchical import independence
from algkron.models.combinators import mixture


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GenericRank(Bounded):
    """`filling` shows that `value` terms are enough, and `short` that one fewer is not.

    `short` is None if counting parameters shows that. Each has a certificate of its own, and
    the rank has none. Unless `status` is "proved", only `value` as an upper bound is certain.
    """

    value: int
    filling: Dimension
    short: Dimension | None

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
    terms = -(-segre.size // segre.rank)  # Fewer have too few parameters.
    lower, short = terms, None
    while (found := dimension(mixture(segre, terms), seed=seed)).value < segre.ambient:
        terms += 1
        short = found
        if found.upper < segre.ambient:
            lower = terms
    status = short.status if short and lower < terms else "proved"
    return GenericRank(
        value=terms,
        lower=lower,
        upper=terms,
        status=status,
        reason=short.reason if short and status == "bounds" else "",
        filling=found,
        short=short,
    )

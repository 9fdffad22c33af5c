"""Lower bound: split a variable's levels in two, again and again, down to small ranks.

The rule itself is in `standalone/splitting_checker.py`, and is about a mixture of a hierarchical
model. This file ties that mixture to the model, and calls the checker. The argument extends Abo,
Ottaviani and Peterson's induction for Segre varieties, and is written out in the manual.
"""

from flint import nmod_mat

from algkron.certificates.evidence import LowerBound, written
from algkron.certificates.format import Json, require
from algkron.certificates.rules.balls import setting
from algkron.certificates.standalone import splitting_checker
from algkron.certificates.standalone.splitting_checker import Table
from algkron.errors import CertificateError
from algkron.models.base import Model


def rank(rows: list[list[int]], prime: int) -> int:
    """FLINT's rank, which is a hundred times faster than the standalone checker's own."""
    return int(nmod_mat(rows, prime).rank())


class Splitting(LowerBound, by="splitting"):
    """The mixture, and the `steps` in the standalone checker's own format, which it alone reads."""

    sizes: list[int]
    facets: list[list[int]]
    components: int
    prime: int
    steps: list[Json]

    def tables(self) -> list[tuple[Table, int]]:
        """Return the table of each step, with the lower bound for its cone."""
        try:
            return splitting_checker.bounds(written(self), rank)
        except splitting_checker.Rejected as error:
            raise CertificateError(str(error)) from None

    def bound(self, model: Model) -> int:
        found = setting(model)
        if found is None:
            raise CertificateError(
                "splitting needs a hierarchical visible model with every variable in a facet, "
                "and positive hidden weights"
            )
        visible, count = found
        own = list(visible.sizes), list(map(list, visible.facets)), count
        same = (self.sizes, self.facets, self.components) == own
        require(same, "the mixture that is split is not that of the model")
        return self.tables()[0][1] - 1

"""A general point of a mixture has one decomposition, since the next secant has no defect.

Let the component's cone have dimension n, and a Gauss map that is generically finite. If the sums
of r + 1 of its points have the dimension (r + 1)n, then a general sum of r has one decomposition.
That is the theorem of Massarenti and Mella. Its hypothesis is a dimension, so it needs no matrix.

The Gauss map is generically finite just if the contact locus of one point is. By Zak's theorem on
tangencies, that holds for every smooth variety that is not linear. A linear one has a defect.
"""

from algkron.certificates.evidence import CountBounds, LowerBound, UpperBound
from algkron.certificates.format import require
from algkron.certificates.mixtures import require_equal_summands
from algkron.certificates.rules.contact import Contact
from algkron.models.base import Model
from algkron.models.combinators import mixture
from algkron.models.toric import TORIC


def is_segre_veronese(model: Model) -> bool:
    """Tell whether a model is a product of symmetric powers of whole spaces, and so is smooth."""
    toric = model.fact(TORIC)
    if toric is None:
        return False
    return toric.rank == 1 + sum(factor.span - 1 for factor in toric.tensor_factors())


class NextSecant(CountBounds, by="next-secant"):
    """Bounds on the `dimension` of the component, and on that of the `secant` with one more.

    `gauss` shows a finite contact locus at one point. A Segre–Veronese variety needs none.
    """

    dimension: UpperBound
    secant: LowerBound
    gauss: Contact | None

    quantities = ("preimages",)

    def bounds(self, model: Model, quantity: str) -> tuple[int, int]:
        summands = require_equal_summands(model)
        component, r = summands
        if self.gauss is None:
            require(is_segre_veronese(component), "the Gauss map may have infinite fibres")
        else:
            self.gauss.check(summands._replace(count=1))
        n = self.dimension.bound(summands.base) + 1
        reached = self.secant.bound(mixture(component, r + 1)) + summands.excess
        require(reached >= (r + 1) * n, "the next secant may have a defect")
        return 1, 1

"""The answer of `contains` for two models."""

from dataclasses import dataclass, field

from algkron.base.aliases import Expr
from algkron.base.results import Status, YesOrNo
from algkron.certificates.format import Json
from algkron.exact.inputs import Rational
from algkron.ideals import text
from algkron.ideals.generators import expression
from algkron.ideals.text import Terms
from algkron.models.base import Model


@dataclass(frozen=True, repr=False)
class Containment(YesOrNo):
    """Whether the closure of the `smaller` model lies in that of the `model`.

    The `reason` is that of a proof, or the ground for a probable answer. With the status "bounds"
    the `value` is None. If an `equation` separates the two, it is not zero at the `witness`, which
    is a point of the smaller model.
    """

    model: Model
    smaller: Model
    value: bool | None
    status: Status
    reason: str
    witness: tuple[Rational, ...] | None = None
    certificate: Json | None = field(default=None, compare=False)
    _terms: Terms | None = None

    @property
    def equation(self) -> Expr | None:
        """A polynomial that vanishes on the model and not on the smaller one, if one was found."""
        if self._terms is None:
            return None
        return expression(self._terms, self.model.coordinate_names())

    @property
    def equation_text(self) -> str | None:
        """The same as text."""
        if self._terms is None:
            return None
        return text.polynomial(self._terms, self.model.coordinate_names())

    @property
    def summary(self) -> str:
        if self.value is None:
            return f"undecided: {self.reason}"
        how = "proved" if self.status == "proved" else "probable, not proved"
        verb = "lies" if self.value else "does not lie"
        return f"{self.value}: the second model {verb} in the first ({how}); {self.reason}"

    def _details(self) -> list[str]:
        lines = []
        if self._terms is not None:
            lines = text.excerpt([self._terms], 1, self.model.coordinate_names(), latex=False)
        return [*lines, f"second: {self.smaller.title}"]

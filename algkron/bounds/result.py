"""The answer to a question about dimension."""

from dataclasses import dataclass, field
from typing import Literal

from algkron.base.lazy import Deferred
from algkron.base.results import Bounded
from algkron.base.typeset import words
from algkron.certificates.format import Json
from algkron.certificates.standalone.choice import checker_for
from algkron.models.base import Model

Basis = Literal["elementary", "theorem"]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Dimension(Bounded):
    """The dimension lies between `value` and `upper`, and `certificate` proves that much.

    `status` is "proved" if the two are equal. It is "probable" if `value` is the dimension
    but for a chance of at most `error_bound`, and "bounds" if no more is known.
    `defect` is `expected` − `value`, and a tensor network expects no more than its gauge leaves.
    That, or a bare map, prints its `fiber_dimension` instead, which is None for other models.
    `certificate` is written when it is first asked for. It is None only for a subclass of `Model`
    that is too large to write out.
    """

    model: Model
    value: int
    lower: int
    upper: int
    expected: int
    defect: int
    fiber_dimension: int | None
    error_bound: float | None
    certificate: Json | None = field(default=Deferred(), compare=False)  # type: ignore[assignment]

    @property
    def basis(self) -> Basis:
        """What the certificate rests on: "elementary" if a standalone checker reads it."""
        return "elementary" if checker_for(self.certificate) else "theorem"

    @property
    def summary(self) -> str:
        interval = f"from {self.value} to {self.upper}"
        answer = {
            "proved": f"{self.value} (proved)",
            "probable": f"{self.value} (probable, not proved: error below "
            f"{self.error_bound or 0:.1e}; certainly {interval})",
            "bounds": f"{interval} (bounds only)",
        }[self.status]
        parts = [f"dimension {answer}", self._comparison(), f"in {self.model.space}"]
        if not self.model.has_text:
            parts.append("no certificate, as the map is too large to write out")
        return "; ".join(parts)

    def _comparison(self) -> str:
        if self.fiber_dimension is not None:
            bounded = "at most " if self.status == "bounds" else ""
            sized = f"fibres of dimension {bounded}{self.fiber_dimension}"
            return sized if self.fiber_dimension else "finite fibres"
        if self.status == "bounds":
            return f"expected {self.expected}"
        return f"expected {self.expected}, defect {self.defect}" if self.defect else "as expected"

    def _latex_lines(self) -> list[str]:
        formula, remark = rf"\dim = {self.value}", self.summary[self.summary.index("(") :]
        if self.status == "bounds":
            formula = rf"{self.value} \le \dim \le {self.upper}"
        return [rf"{formula} \quad {words(remark)}", rf"\quad {words(self.model.title, 'texttt')}"]

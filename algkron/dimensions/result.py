"""The answer to a question about dimension."""

from dataclasses import dataclass
from typing import Literal

from algkron.certificates.format import Json
from algkron.models.base import Model
from algkron.typeset import Typeset, words

Status = Literal["proved", "probable", "bounds"]


@dataclass(frozen=True, repr=False)
class Dimension(Typeset):
    """The dimension lies between `value` and `upper`, and `certificate` proves that much.

    `status` is "proved" if the two are equal. It is "probable" if `value` is the dimension
    but for a chance of at most `error_bound`, and "bounds" if no more is known.
    `defect` is `expected` − `value`.
    """

    model: Model
    value: int
    upper: int
    expected: int
    defect: int
    status: Status
    error_bound: float | None
    certificate: Json

    def __hash__(self) -> int:
        return hash((self.model, self.value, self.upper))

    @property
    def summary(self) -> str:
        """The answer in words, without the model."""
        interval = f"from {self.value} to {self.upper}"
        if self.status == "bounds":
            return f"dimension {interval} (bounds only); expected {self.expected}"
        how = "proved"
        if self.status == "probable":
            how = f"probable, not proved: error below {self.error_bound:.1e}; certainly {interval}"
        against = (
            f"expected {self.expected}, defect {self.defect}" if self.defect else "as expected"
        )
        return f"dimension {self.value} ({how}); {against}"

    def __repr__(self) -> str:
        return f"{self.model.title}: {self.summary}"

    def _latex_lines(self) -> list[str]:
        name, remark = words(self.model.title, "texttt"), self.summary[self.summary.index("(") :]
        formula = rf"\dim {name} = {self.value}"
        if self.status == "bounds":
            formula = rf"{self.value} \le \dim {name} \le {self.upper}"
        return [rf"{formula} \quad {words(remark)}"]

"""The result of a count."""

import math
from dataclasses import dataclass, field
from typing import Literal

from algkron.base.results import Bounded
from algkron.certificates.format import Json
from algkron.certificates.systems import QUANTITIES
from algkron.models.base import Model

Status = Literal["proved", "probable", "bounds"]


@dataclass(frozen=True, eq=False, repr=False)
class Count(Bounded):
    """A number of complex solutions for generic data, of which the certificate proves `lower`.

    The `value` is "proved" if an `upper` bound meets that, and otherwise "probable". If the search
    stopped early, the status is "bounds" and the value is `lower`. Of the `paths` that were
    tracked, some were `retried`, and some `failed` even then; other paths reach their ends.
    """

    model: Model
    quantity: str
    value: int | float
    lower: int | float
    upper: int | None
    status: Status
    paths: int
    retried: int
    failed: int
    reason: str
    certificate: Json | None = field(compare=False)

    @property
    def summary(self) -> str:
        name = QUANTITIES[self.quantity]
        if self.status == "bounds":
            return f"{name} at least {self.lower} (proved; bounds only)"
        head = "infinitely many preimages" if self.value == math.inf else f"{name} {self.value}"
        if self.status == "proved":
            return f"{head} (proved)"
        return f"{head} (probable{f'; at least {self.lower} is proved' * bool(self.lower)})"

    def _details(self) -> list[str]:
        lost = f"{self.paths:,} paths, {self.retried:,} retried, {self.failed:,} failed"
        return [self.reason] * bool(self.reason) + [lost] * bool(self.failed)

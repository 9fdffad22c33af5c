"""The result of a count."""

import math
from dataclasses import dataclass, field

from algkron.base.results import Bounded
from algkron.certificates.evidence import CountBounds
from algkron.certificates.rules.solutions import SimpleSolutions
from algkron.certificates.systems import QUANTITIES
from algkron.models.base import Model

EXACT_COUNT, TRACE_TEST = "an exact count at two primes", "the trace test"
"""The grounds on which a count is called probable."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Count(Bounded):
    """A number of complex solutions for generic data, of which the certificate proves `lower`.

    The `value` is "proved" if an `upper` bound meets that. It is "probable" if it has a `ground`:
    an exact count at two primes, or the trace test. Otherwise the status is "bounds", and the value
    is `lower`. Of the `paths` that were tracked, some were `retried`, and some `failed`.
    The `model` is None for the count of an ideal.
    """

    model: Model | None
    ground: str = ""
    quantity: str
    paths: int
    retried: int
    failed: int
    _evidence: CountBounds = field(compare=False)

    @property
    def solutions_evidence(self) -> SimpleSolutions | None:
        """The certified solutions, for a proof that builds on them."""
        return self._evidence if isinstance(self._evidence, SimpleSolutions) else None

    @property
    def summary(self) -> str:
        name = QUANTITIES[self.quantity]
        if self.status == "bounds":
            return f"{name} at least {self.lower} (proved; bounds only)"
        head = "infinitely many preimages" if self.value == math.inf else f"{name} {self.value}"
        if self.status == "proved":
            return f"{head} (proved)"
        proved = f"; at least {self.lower} is proved" if self.lower else ""
        return f"{head} (probable, by {self.ground}{proved})"

    def _details(self) -> list[str]:
        lines = super()._details()
        if self.failed:
            lines.append(f"{self.paths:,} paths, {self.retried:,} retried, {self.failed:,} failed")
        return lines

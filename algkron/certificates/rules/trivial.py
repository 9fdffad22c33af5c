"""The lower bound that needs no evidence: no dimension is negative."""

from algkron.certificates.evidence import LowerBound
from algkron.models.base import Model


class Trivial(LowerBound, by="trivial"):
    """No evidence."""

    def bound(self, model: Model) -> int:
        return 0

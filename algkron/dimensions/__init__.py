"""Lower and upper bounds on dimensions, and claims about them."""

from algkron.dimensions.claims import Verdict, check_claims
from algkron.dimensions.result import Dimension
from algkron.dimensions.search import dimension

__all__ = ["Dimension", "Verdict", "check_claims", "dimension"]

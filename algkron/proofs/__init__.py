"""A certificate as numbered steps in words. Nothing here decides anything: `verify` runs first."""

from algkron.base.proof import Proof
from algkron.proofs import elementary, lower, upper  # noqa: F401  Each registers its words.
from algkron.proofs.claims import explain

__all__ = ["Proof", "explain"]

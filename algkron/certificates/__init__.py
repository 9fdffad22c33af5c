"""The certificate format and its checker. Nothing here searches, and nothing is random."""

from algkron.certificates.checker import Claim, verify
from algkron.certificates.format import FORMAT, load, save

__all__ = ["FORMAT", "Claim", "load", "save", "verify"]

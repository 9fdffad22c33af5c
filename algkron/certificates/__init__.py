"""The certificate format and its checker. Nothing here searches, and chance can only reject."""

from algkron.certificates.audit import FamilyCheck, check_family
from algkron.certificates.checker import Claim, verify
from algkron.certificates.format import load, save
from algkron.models.syntax import FORMAT

__all__ = ["FORMAT", "Claim", "FamilyCheck", "check_family", "load", "save", "verify"]

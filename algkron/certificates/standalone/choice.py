"""Which standalone checker, if any, reads a certificate."""

from types import ModuleType

from algkron.certificates.standalone import elementary_checker, splitting_checker


def checker_for(certificate: object) -> ModuleType | None:
    """Tell by the kinds of evidence, without checking anything."""
    match certificate:
        case {"evidence": {"lower": {"by": "rank"}}}:
            return elementary_checker
        case {"evidence": {"lower": {"by": "splitting"}, "upper": {"by": "count" | "separation"}}}:
            return splitting_checker
    return None

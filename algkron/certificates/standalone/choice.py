"""Which standalone checker, if any, reads a certificate, and its text as one file."""

import inspect
import re
from types import ModuleType

from algkron.certificates.standalone import contact_checker, elementary_checker, splitting_checker


def checker_for(certificate: object) -> ModuleType | None:
    """Tell by the kinds of evidence, without checking anything."""
    match certificate:
        case {"evidence": {"lower": {"by": "rank"}}}:
            return elementary_checker
        case {"evidence": {"lower": {"by": "splitting"}, "upper": {"by": "count" | "separation"}}}:
            return splitting_checker
        case {"evidence": {"by": "contact", "dimension": {"by": "elementary"}}}:
            return contact_checker
    return None


def as_one_file(checker: ModuleType) -> str:
    """Return a checker's source. That of contact loci gets the elementary one for its imports."""
    source = inspect.getsource(checker)
    if checker is not contact_checker:
        return source
    introduction, rest = re.split(r"(?ms)^import sys.*?^\)$", source, maxsplit=1)
    elementary = inspect.getsource(elementary_checker)
    body = elementary[elementary.index("import json") : elementary.index("if __name__")]
    return introduction + body + rest.lstrip()

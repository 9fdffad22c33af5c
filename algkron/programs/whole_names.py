"""Reading every run of letters and digits in a formula as one name, as `xy`, `I` or `t²`."""

import re
from itertools import pairwise

from algkron.programs.names import NAME, natural_key

_OPERAND = rf"[0-9]+(?:\.0*(?![0-9]))?|{NAME.pattern}"


def names_in(formulas: object) -> list[str] | None:
    """Return the names, or None unless every product in the formulas is written with `*`."""
    if not isinstance(formulas, list | tuple):
        return None
    found: set[str] = set()
    for formula in (formula for formula in formulas if isinstance(formula, str)):
        tokens = re.findall(rf"({_OPERAND})|([-+*/^()])|\S", formula)
        if ("", "") in tokens:
            return None
        if any((a[0] or a[1] == ")") and (b[0] or b[1] == "(") for a, b in pairwise(tokens)):
            return None
        found.update(operand for operand, _ in tokens if NAME.fullmatch(operand))
    return sorted(found, key=natural_key)

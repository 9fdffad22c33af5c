"""What formulas meant in files of format 1, where any run of word characters was one name."""

import re
from itertools import pairwise

from algkron.programs.names import NAME, natural_key

_OPERAND = rf"[0-9]+(?:\.0*(?![0-9]))?|{NAME.pattern}"


def parameters(formulas: object) -> list[str] | None:
    """Return the parameters that format 1 inferred, or None if it could not read the formulas."""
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

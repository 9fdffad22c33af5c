"""Polynomials and ideals as plain, Macaulay2, Singular and LaTeX text.

The variables' names are always ones that algkron made, so no user's text gets in.
"""

from collections.abc import Iterable, Iterator, Sequence

from flint import fmpz

from algkron.errors import InputError, brief
from algkron.typeset import words

Monomial = tuple[tuple[int, int], ...]
"""Pairs of a variable's position and its exponent."""

Polynomial = tuple[tuple[int, Monomial], ...]
"""Pairs of a coefficient and a monomial."""

FORMATS = ("macaulay2", "singular", "latex")
_PRINTED_TERMS, _TYPESET_TERMS = 40, 8


def polynomial(terms: Polynomial, names: Sequence[str], latex: bool = False) -> str:
    """Write one polynomial."""
    power, times = ("{}^{{{}}}", " ") if latex else ("{}^{}", "*")
    pieces = []
    for coefficient, monomial in terms:
        factors = [names[j] if e == 1 else power.format(names[j], fmpz(e)) for j, e in monomial]
        if abs(coefficient) != 1 or not factors:
            factors.insert(0, str(fmpz(abs(coefficient))))  # FLINT prints any number of digits.
        pieces += ["-" if coefficient < 0 else "+", times.join(factors)]
    return pieces[0].strip("+") + " ".join(pieces[1:])


def _subscripted(name: str) -> tuple[str, list[str]]:
    letters = name.rstrip("0123456789_")
    return letters, name[len(letters) :].strip("_").split("_")


def _macaulay2_name(name: str) -> str:
    letters, indices = _subscripted(name)
    return f"{letters}_({','.join(indices)})" if len(indices) > 1 else name


def latex_name(name: str) -> str:
    """Write p0110 as p_{0110}, and p_1_11 as p_{1,11}."""
    letters, indices = _subscripted(name)
    return f"{letters}_{{{','.join(indices)}}}"


def ideal(polynomials: Iterable[Polynomial], names: Sequence[str], format: str) -> Iterator[str]:
    """Yield the text of an ideal, piece by piece. The programs call it I, in the ring R."""
    language = format.lower() if isinstance(format, str) else format
    if language == "macaulay2":
        names = list(map(_macaulay2_name, names))
        head, between = f"R = QQ[{', '.join(names)}];\nI = ideal(\n  ", ",\n  "
        zero, tail = "0_R", ");\n"
    elif language == "singular":
        head, between = f"ring R = 0, ({', '.join(names)}), dp;\nideal I =\n  ", ",\n  "
        zero, tail = "0", ";\n"
    elif language == "latex":
        names = list(map(latex_name, names))
        head, between = "\\begin{align*}\n  & ", ", \\\\\n  & "
        zero, tail = "0", "\n\\end{align*}\n"
    else:
        raise InputError(f"unknown format {brief(format)}; the formats are {', '.join(FORMATS)}")
    lines = (polynomial(terms, names, language == "latex") for terms in polynomials)
    yield head + next(lines, zero)
    yield from (between + line for line in lines)
    yield tail


def excerpt(
    polynomials: Sequence[Polynomial], numbers: Iterable[int], names: Sequence[str], latex: bool
) -> list[str]:
    """Write some of the polynomials for a reader, cutting long ones short."""
    names = list(map(latex_name, names)) if latex else names
    indent, dots = (r"\quad ", r"\dots") if latex else ("", "...")
    lines = []
    for terms in (polynomials[i] for i in numbers):
        if len(terms) <= (_TYPESET_TERMS if latex else _PRINTED_TERMS):
            lines.append(indent + polynomial(terms, names, latex))
        else:
            count = f" ({len(terms):,} terms)"
            start = polynomial(terms[:3], names, latex)
            lines.append(f"{indent}{start} + {dots}{words(count) if latex else count}")
    return lines + [indent + dots] * (len(lines) < len(polynomials))


def tally(degrees: dict[int, int], noun: str) -> str:
    """Say how many things there are of each degree."""
    total = sum(degrees.values())
    counted = f"{total:,} {noun}{'s' * (total != 1)}"
    if len(degrees) > 8:
        return f"{counted} of degrees {min(degrees)} to {max(degrees)}"
    parts = ", ".join(f"{count:,} of degree {degree}" for degree, count in degrees.items())
    return f"{counted} ({parts})" if total else counted

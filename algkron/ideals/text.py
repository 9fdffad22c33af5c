"""Polynomials and ideals as plain, Macaulay2, Singular and LaTeX text.

A user's name is written only where the language can take it for nothing but a variable.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from flint import fmpz

from algkron.base import typeset
from algkron.base.typeset import words
from algkron.errors import InputError, brief
from algkron.programs.names import GREEK

Monomial = tuple[tuple[int, int], ...]
"""Pairs of a variable's position and its exponent."""

Terms = tuple[tuple[int, Monomial], ...]
"""A polynomial as it is printed: pairs of a coefficient and a monomial."""


class Ordering(NamedTuple):
    """A term order: "lex" or "grevlex" on the `variables` in this order, by default their own.

    Any rows of `weights` come before it. For grevlex, the last is the positive degree that it uses.
    """

    name: str
    weights: Sequence[Sequence[int]] = ()
    variables: Sequence[int] = ()


FORMATS = ("macaulay2", "singular", "latex")
_COMMENTS = {"macaulay2": "--", "singular": "//"}
SINGULAR_EXPONENT = 32767
"""The largest that Singular holds, unless the ring's order asks for more. Past it, they wrap."""

_LINE = 70  # characters that fit across a page
_PRINTED_TERMS, _TYPESET_TERMS = 40, 8


def polynomial(terms: Terms, names: Sequence[str], latex: bool = False) -> str:
    """Write one polynomial."""
    power, times = ("{}^{{{}}}", " ") if latex else ("{}^{}", "*")
    pieces = []
    for coefficient, monomial in terms:
        factors = [names[j] if e == 1 else power.format(names[j], fmpz(e)) for j, e in monomial]
        if abs(coefficient) != 1 or not factors:
            factors.insert(0, str(fmpz(abs(coefficient))))  # FLINT prints any number of digits.
        pieces += ["-" if coefficient < 0 else "+", times.join(factors)]
    return pieces[0].strip("+") + " ".join(pieces[1:])


def _is_safe(name: str, language: str) -> bool:
    """Tell whether a name is a letter with any digits or indices, and so no keyword or function."""
    match = re.fullmatch(r"([A-Za-z]+)([0-9]+|(?:_[0-9]+)*)", name)
    if match is None or name in ("I", "R"):
        return False
    letters, rest = match.groups()
    bare = not rest or (rest[0] == "_" and language == "macaulay2")
    if len(letters) == 1 or set(letters) == {"p"}:
        return not (bare and letters in "IR")
    return letters in GREEK and not bare


def _program_names(names: Sequence[str], language: str) -> tuple[list[str], str]:
    """Return the names for Macaulay2 or Singular, and comments on those that were replaced."""
    # Macaulay2 reads x_1 as an entry of x, and x_01 as the same one.
    clashing = {name.partition("_")[0] for name in names if "_" in name}
    taken, spelled, comments = set(names), [], []
    for number, name in enumerate(names):
        padded = re.search(r"_0[0-9]", name)
        if not _is_safe(name, language) or (
            language == "macaulay2" and (name in clashing or padded)
        ):
            new = next(f"v{k}" for k in count(number) if f"v{k}" not in taken)
            taken.add(new)
            comments.append(f"{_COMMENTS[language]} {new} is the coordinate {name!a}\n")
            name = new
        base, *indices = name.split("_")
        several = language == "macaulay2" and len(indices) > 1
        spelled.append(f"{base}_({','.join(indices)})" if several else name)
    return spelled, "".join(comments)


def latex_name(name: str) -> str:
    """Write p0110 as p_{0110}, p_1_11 as p_{1,11}, and any other name as text."""
    match = re.fullmatch(r"([A-Za-z]+)_?([0-9]+(?:_[0-9]+)*)?", name)
    if match is None or name.endswith("_"):
        return words(name, strict=True)
    letters, indices = match.groups()
    base = letters if len(letters) == 1 or set(letters) == {"p"} else words(letters)
    return f"{base}_{{{indices.replace('_', ',')}}}" if indices else base


def exponent_bound(degree: int) -> int:
    """Return the exponents to ask Singular for: room for the square of a degree, within 31 bits."""
    return min(max(SINGULAR_EXPONENT, 64 * degree, degree * degree), 2**31 - 1)


def _ring(
    names: Sequence[str], language: str, ordering: Ordering, degree: int, modulus: int | None
) -> str:
    order = ordering.variables or range(len(names))
    listed = ", ".join(names[j] for j in order)
    rows = [", ".join(str(row[j]) for j in order) for row in ordering.weights]
    degrees = rows.pop() if rows and ordering.name == "grevlex" else ""
    if language == "singular":
        tie = f"wp({degrees})" if degrees else "lp" if ordering.name == "lex" else "dp"
        blocks = [*(f"a({row})" for row in rows), tie]
        if exponent_bound(degree) > SINGULAR_EXPONENT:
            blocks.append(f"L({exponent_bound(degree)})")
        named = f"({', '.join(blocks)})" if degrees or len(blocks) > 1 else blocks[0]
        return f"ring R = {modulus or 0}, ({listed}), {named};"
    tie = f"GRevLex => {{{degrees}}}" if degrees else "Lex" if ordering.name == "lex" else ""
    weighted = "".join(f"Weights => {{{row}}}, " for row in rows)
    named = f"{{{weighted}{tie}}}" if ordering.weights else tie
    field = "QQ" if modulus is None else f"ZZ/{modulus}"
    return f"R = {field}[{listed}{f', MonomialOrder => {named}' if named else ''}];"


def _wrapped(line: str) -> str:
    """Break LaTeX between terms, or between the factors of a long one."""
    lines, room = [""], _LINE
    for term in re.split(r" (?=[+-] )", line):
        for piece in (
            re.split(r"(?<=\}) (?=[A-Za-z\\])", term) if _printed(term) > _LINE else [term]
        ):
            if (size := _printed(piece)) > room and lines[-1]:
                lines.append(r"\qquad" + (" {}" if piece[0] in "+-" else r" \cdot"))
                room = _LINE - 5
            lines[-1], room = f"{lines[-1]} {piece}".lstrip(), room - size
    return " \\\\\n  & ".join(lines)


def _printed(latex: str) -> int:
    """Estimate the width in characters."""
    return len(re.sub(r"\\[a-z]+|[{}_^ ]", "", latex)) + 2


def ideal(
    polynomials: Iterable[Terms],
    names: Sequence[str],
    format: str,
    degree: int,
    ordering: Ordering | None = None,
    modulus: int | None = None,
) -> Iterator[str]:
    """Yield the text of an ideal of this `degree`. The programs call it I, in the ring R."""
    language = format.lower() if isinstance(format, str) else format
    if language in ("macaulay2", "singular"):
        names, remarks = _program_names(names, language)
        head, between = (
            remarks + _ring(names, language, ordering or Ordering("grevlex"), degree, modulus),
            ",\n  ",
        )
        head += "\nI = ideal(\n  " if language == "macaulay2" else "\nideal I =\n  "
        zero, tail = ("0_R", ");\n") if language == "macaulay2" else ("0", ";\n")
    elif language == "latex":
        names = list(map(latex_name, names))
        head, between = "{\\allowdisplaybreaks\n\\begin{align*}\n  & ", ", \\\\\n  & "
        zero, tail = "0", "\n\\end{align*}}\n"
    else:
        raise InputError(f"unknown format {brief(format)}; the formats are {', '.join(FORMATS)}")
    lines = (polynomial(terms, names, language == "latex") for terms in polynomials)
    lines = (_wrapped(line) if language == "latex" else line for line in lines)
    yield head + next(lines, zero)
    yield from (between + line for line in lines)
    yield tail


def excerpt(shown: Iterable[Terms], count: int, names: Sequence[str], latex: bool) -> list[str]:
    """Write some of `count` polynomials for a reader, cutting long ones short."""
    names = list(map(latex_name, names)) if latex else names
    indent, dots = (r"\quad ", r"\dots") if latex else ("", "...")
    lines = []
    for terms in shown:
        if len(terms) <= (_TYPESET_TERMS if latex else _PRINTED_TERMS):
            lines.append(indent + polynomial(terms, names, latex))
        else:
            size = f" ({len(terms):,} terms)"
            start = polynomial(terms[:3], names, latex)
            lines.append(f"{indent}{start} + {dots}{words(size) if latex else size}")
    return [*lines, indent + dots] if len(lines) < count else lines


def tally(degrees: dict[int, int], noun: str) -> str:
    """Say how many things there are of each degree."""
    total = sum(degrees.values())
    counted = typeset.counted(total, noun)
    if len(degrees) > 8:
        return f"{counted} of degrees {min(degrees)} to {max(degrees)}"
    parts = ", ".join(f"{n:,} of degree {degree}" for degree, n in degrees.items())
    return f"{counted} ({parts})" if total else counted

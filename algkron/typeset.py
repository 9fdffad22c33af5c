"""LaTeX and CSV for notebooks and tables. Whatever a user wrote stays text."""

import csv
import io
import re
from collections.abc import Iterable
from typing import Any

_IN_TEXT = {c: f"\\{c}" for c in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}
# MathJax reads no escapes inside \text, so these go between pieces of text.
_IN_MATH = {c: f"\\{c}" for c in "#$%&_{}"} | {
    "\\": r"\backslash ",
    "^": r"{}^\wedge ",
    "~": r"\sim ",
    "<": r"{<}",
    ">": r"{>}",
}


def escaped(text: str) -> str:
    """Escape text for a LaTeX document."""
    return "".join(_IN_TEXT.get(c, c) for c in " ".join(text.split()))


def words(text: str, font: str = "text") -> str:
    """Set text inside a formula."""
    pieces = filter(None, re.split(r"([#$%&_{}\\^~<>])", text))
    return "".join(_IN_MATH.get(piece) or f"\\{font}{{{piece}}}" for piece in pieces)


def csv_text(rows: Iterable[Iterable[Any]], separator: str = ",") -> str:
    """Write rows as CSV."""
    output = io.StringIO()
    writer = csv.writer(output, delimiter=separator, lineterminator="\n")
    writer.writerows(map(_inert, row) for row in rows)
    return output.getvalue()


def _inert(cell: Any) -> Any:
    """Keep a spreadsheet from reading text as a formula."""
    return (
        f"'{cell}"
        if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r"))
        else cell
    )


class Typeset:
    """Lets Jupyter typeset an object. By default it sets the lines of the object's text."""

    def _latex_lines(self) -> list[str]:
        return [
            r"\quad " * line.startswith(" ") + words(line.strip())
            for line in repr(self).splitlines()
        ]

    def _repr_latex_(self) -> str:
        body = r" \\ ".join(f"& {line}" for line in self._latex_lines())
        return rf"$\displaystyle \begin{{aligned}} {body} \end{{aligned}}$"

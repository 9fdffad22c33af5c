"""Columns of labels, and what a label can be: missing, a number, a count or a total."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from decimal import Decimal
from functools import cached_property
from math import prod
from typing import Any
from unicodedata import normalize

import numpy as np

from algkron.errors import InputError, brief
from algkron.exact import inputs
from algkron.exact.sparse import distinct_rows

NEVER_LEVELS = ("<NA>", r"\N", "#N/A", "#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!")
"""What pandas, databases, SPSS and spreadsheets write for a missing value."""

MISSING = ("", "NA", "N/A", "NaN", "NULL", "?", ".", *NEVER_LEVELS)

Place = Callable[[int], str]
"""Names a row in a message, as "line 5"."""

_PLACEHOLDER = re.compile(
    r"|rownames|row\.names|(row|column) labels|unnamed: \d+|\.\.\.1|(row|col)_\d+"
)
_TOTAL = re.compile(r"\(?(all|sum|overall)\)?:?|(all|both) .*|(.*\W)?(sub)?totals?(\W.*)?")
_PERCENTAGE = re.compile(r"%|per ?cent|pct|proportion")
_NUMBER = re.compile(r"[+-]?([0-9]{1,300}\.?[0-9]{0,300}|\.[0-9]{1,300})([eE][+-]?[0-9]{1,2})?")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}([,. '’_])[0-9]{3}(\1[0-9]{3}){0,99}")
_FIGURE = re.compile(r"[-–—]|[<>≤≥~]? ?[0-9][0-9,. '’_]*[%*]?( ?\(.*\))?")


class Column:
    """A column, as the code of each row's label. Labels are stripped; None is missing.

    `commas` says that a comma in a number separates thousands, and is no decimal mark.
    """

    def __init__(self, name: Any, commas: bool = True) -> None:
        self.name = name
        self.commas = commas
        self.is_unnamed = is_placeholder(name)
        self.sources: list[Any] = []  # the pandas Series that it came from
        self._codes: dict[Any, int] = defaultdict()
        self._codes.default_factory = self._codes.__len__  # A new value gets the next code.
        self._chunks: list[np.ndarray] = []

    @classmethod
    def of(
        cls, name: Any, values: Iterable[Any], missing: Iterable[str], commas: bool = True
    ) -> Column:
        """Make a finished column."""
        column = cls(name, commas)
        column.extend(values)
        column.finish(missing)
        return column

    def extend(self, values: Iterable[Any]) -> None:
        """Append the values of more rows."""
        codes = np.fromiter(map(self._codes.__getitem__, values), dtype=np.int64)
        self._chunks.append(codes.astype(np.min_scalar_type(len(self._codes))))

    def finish(self, missing: Iterable[str]) -> None:
        """Clean the labels, once every row is in. `texts` keeps the missing ones as written."""
        absent = {token.casefold() for token in missing}
        cleaned: dict[Any, int] = {}
        tidy = (normalize("NFC", " ".join(x.split())) if type(x) is str else x for x in self._codes)
        merged = [cleaned.setdefault(value, len(cleaned)) for value in tidy]
        self.codes = np.array(merged, np.min_scalar_type(len(merged)))[np.concatenate(self._chunks)]
        self.texts = list(cleaned)
        self.labels = [
            None if isinstance(x, str) and x.casefold() in absent else x for x in self.texts
        ]
        self.levels = [label for label in self.labels if label is not None]
        self._chunks = []

    @cached_property
    def is_mostly_numeric(self) -> bool:
        """Whether most labels are numbers as reports print them."""
        return 2 * sum(map(is_figure, self.levels)) > len(self.levels)

    @cached_property
    def could_be_counts(self) -> bool:
        """Whether most labels are numbers, and none is negative or a fraction."""
        return self.is_mostly_numeric and not any(
            read_count(label, self.commas) in ("negative", "fractional") for label in self.levels
        )

    @property
    def identifies_rows(self) -> bool:
        """Whether no two rows have the same label."""
        return len(self.labels) == len(self.codes)

    @property
    def absent(self) -> np.ndarray:
        """The rows whose value is missing, as a mask."""
        return self.holds([label is None for label in self.labels])

    def at(self, rows: np.ndarray) -> Column:
        """Return the column with these rows, which may repeat."""
        column = copy(self)
        column.codes = self.codes[rows]
        return column

    def holds(self, flags: Sequence[bool]) -> np.ndarray:
        """Spread a flag for each label over the rows."""
        return np.array(flags, dtype=bool)[self.codes]

    def written(self) -> list[Any]:
        """Return each row's label, as it was written."""
        return [self.texts[code] for code in self.codes.tolist()]

    def counts(self, rows: np.ndarray, where: Place) -> np.ndarray:
        """Read the rows in a mask as counts. A missing one is 0, as are the other rows."""
        for source in self.sources:
            inputs.refuse_wrapped(source, "a column of counts", "astype(object)")
        found = [0] * len(self.labels)
        for code in np.unique(self.codes[rows & ~self.absent]).tolist():
            count = read_count(self.labels[code], self.commas)
            if isinstance(count, str):
                label = brief(self.labels[code])
                raise InputError(
                    f"the count {label} in {where(int((self.codes == code).argmax()))} is {count}"
                )
            found[code] = count
        return inputs.integer_array(found)[self.codes] * rows


def folded(label: Any) -> str:
    """Return a label without the differences that a slip in typing makes."""
    return normalize("NFKC", str(label)).casefold().rstrip(".")


def number(label: Any) -> int | Decimal | None:
    """Return the number that a label spells, if any."""
    text = str(label).replace("\N{MINUS SIGN}", "-")
    if label is None or not _NUMBER.fullmatch(text):
        return None
    value = Decimal(text)
    return int(value) if value == value.to_integral_value() else value


def is_figure(label: Any) -> bool:
    """Tell whether a label is a number as reports print them: 1,200 or 30 (75%) or <5 or a dash."""
    return number(label) is not None or bool(isinstance(label, str) and _FIGURE.fullmatch(label))


def is_total(label: Any) -> bool:
    """Tell whether a label is one that lines of totals bear. ALL is a leukaemia."""
    return isinstance(label, str) and label != "ALL" and bool(_TOTAL.fullmatch(folded(label)))


def is_percentage(label: Any) -> bool:
    """Tell whether a label is one that lines of percentages bear. "5%" is a level."""
    return bool(_PERCENTAGE.search(folded(label))) and not any(map(str.isdigit, str(label)))


def is_placeholder(name: Any) -> bool:
    """Tell whether a name is blank, or is what R, pandas or Excel write for a blank."""
    return name is None or bool(_PLACEHOLDER.fullmatch(str(name).casefold()))


def read_count(label: Any, commas: bool) -> int | str:
    """Return the count that a label spells, or else what is wrong with it."""
    if grouped := isinstance(label, str) and _GROUPED.fullmatch(label):
        if grouped[2] or grouped[1] not in ("." if commas else ".,"):
            return int(label.replace(grouped[1], ""))
        return f"ambiguous, as {grouped[1]!r} may be a thousands separator; write it without"
    value = number(label)
    if value is None:
        return "not a number; write it in digits alone" if is_figure(label) else "not a number"
    if value < 0:
        return "negative"
    return value if isinstance(value, int) else "fractional"


def cell_count(columns: Sequence[Column]) -> int:
    """Return the number of combinations of some columns' labels."""
    return prod(len(column.labels) for column in columns)


def list_cells_once(columns: Sequence[Column]) -> bool:
    """Tell whether there are columns, and no two rows agree in all of them."""
    if not columns or cell_count(columns) < len(columns[0].codes):
        return False
    rows = len(columns[0].codes)
    return len(distinct_rows(np.column_stack([c.codes for c in columns]))[0]) == rows

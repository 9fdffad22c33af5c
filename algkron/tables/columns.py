"""From columns of labels, in a file or a DataFrame, to a table."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from math import prod
from typing import Any
from unicodedata import normalize

import numpy as np

from algkron.errors import InputError, brief
from algkron.exact import inputs
from algkron.models.variables import Variables, collection, read_facets
from algkron.tables.sparse import Table, distinct_rows

MISSING = ("", "NA", "N/A", "#N/A", "NaN", "NULL", "?", ".")
_COUNTS = {"freq", "freqs", "frequency", "frequencies", "count", "counts"}
_PERHAPS_COUNTS = {
    "n",
    "f",
    "cases",
    "number",
    "total",
    "weight",
    "weights",
    "wt",
    "obs",
    "observed",
}
_TOTALS = {"total", "totals", "sum", "all", "(all)", "grand total"}
_ROW_NAMES = {"", "rownames", "row.names", "unnamed: 0", "...1"}
_FEW = 12  # levels of a numeric variable
_NUMBER = re.compile(r"[+-]?([0-9]{1,300}\.?[0-9]{0,300}|\.[0-9]{1,300})([eE][+-]?[0-9]{1,2})?")


class Column:
    """A column, as the code of each row's label. Labels are stripped; None is missing."""

    def __init__(self, name: Any) -> None:
        self.name, self.key = name, str(name).casefold().rstrip(" .:_")
        self._codes: dict[Any, int] = defaultdict()
        self._codes.default_factory = self._codes.__len__
        self._chunks: list[np.ndarray] = []

    def extend(self, values: Iterable[Any]) -> None:
        """Append the values of more rows."""
        codes = np.fromiter(map(self._codes.__getitem__, values), dtype=np.int64)
        self._chunks.append(codes.astype(np.min_scalar_type(len(self._codes))))

    def finish(self, missing: Iterable[str]) -> None:
        """Clean the labels, once every row is in."""
        absent = {token.casefold() for token in missing}
        texts = (
            normalize("NFC", " ".join(x.split())) if isinstance(x, str) else x for x in self._codes
        )
        self.labels = [None if isinstance(x, str) and x.casefold() in absent else x for x in texts]
        self.numbers = [_number(label) for label in self.labels]
        self.is_numeric = all(n is not None or x is None for n, x in zip(self.numbers, self.labels))
        self.codes = np.concatenate(self._chunks)
        numeric = sum(number is not None for number in self.numbers)
        self.is_mostly_numeric = 2 * numeric > len(set(self.labels) - {None})

    @property
    def values(self) -> set[Any]:
        """The different numbers of a numeric column."""
        return set(self.numbers) - {None}


def _folded(label: Any) -> str:
    return normalize("NFKC", str(label)).casefold().rstrip(".")


def _number(label: Any) -> int | Decimal | None:
    text = str(label).replace("\N{MINUS SIGN}", "-")
    if label is None or not _NUMBER.fullmatch(text):
        return None
    value = Decimal(text)
    return int(value) if value == value.to_integral_value() else value


@dataclass(frozen=True)
class Options:
    """How to read columns; see `read_table`."""

    count: Any
    levels: Any
    drop_missing: bool
    variables: Any


def assemble(
    columns: list[Column], options: Options, where: Callable[[int], str]
) -> tuple[Table, tuple[Any, ...]]:
    """Return a table, and the names of all variables, kept or not. `where` names a row."""
    names = [column.name for column in columns]
    if repeated := [name for i, name in enumerate(names) if name in names[:i]]:
        raise InputError(f"two columns are called {brief(repeated[0])}")
    counted = _count_column(columns, options)
    columns = [column for column in columns if column is not counted]
    if not columns:
        raise InputError("there is a count column and no variable")
    everything = tuple(column.name for column in columns)
    given = _given_levels(columns, options.levels)
    columns = _chosen(columns, options.variables) or columns
    complete, holes = np.ones(len(columns[0].codes), dtype=bool), []
    for column in [*columns, counted] if counted else columns:
        absent = np.array([label is None for label in column.labels])[column.codes]
        complete &= ~absent
        holes += [(int(absent.argmax()), int(absent.sum()), column.name)] * bool(absent.any())
    if holes and not inputs.boolean(options.drop_missing, "drop_missing"):
        row, _, name = min(holes, key=lambda hole: hole[0])
        raise InputError(
            f"{sum(hole[1] for hole in holes):,} values are missing, in {(~complete).sum():,} "
            f"rows; the first is {brief(name)} in {where(row)}. To leave those rows out, pass "
            "drop_missing=True or --drop-missing"
        )
    if not complete.any():
        raise InputError("the table is empty: every row has a missing value")
    counts = np.ones(len(complete), dtype=np.int64) if counted is None else _counts(counted, where)
    found = [_levels(column, complete, given.get(column.name), where) for column in columns]
    for column, (labels, codes) in zip(columns, found) if counted else ():
        for level in (i for i, label in enumerate(labels) if _folded(label) in _TOTALS):
            sums = [counts[complete][rows].sum() for rows in (codes == level, codes != level)]
            if sums[0] == sums[1] and column.name not in given:
                raise InputError(
                    f"the rows with {column.name} = {labels[level]} add up the others; delete "
                    "them, or list that label in levels= if it is a true level"
                )
    levels = {column.name: labels for column, (labels, _) in zip(columns, found)}
    return Table.of(
        levels, np.column_stack([codes for _, codes in found]), counts[complete]
    ), everything


def _lookup(columns: list[Column]) -> Variables:
    return Variables((1,) * len(columns), tuple(column.name for column in columns))


def _chosen(columns: list[Column], variables: Any) -> list[Column]:
    """Return the columns that a list of names, or a string of facets, picks out."""
    if variables is None:
        return []
    facets = variables if isinstance(variables, str) else [collection(variables, "variables")]
    return [
        columns[v] for v in sorted({v for f in read_facets(facets, _lookup(columns)) for v in f})
    ]


def _given_levels(columns: list[Column], levels: Any) -> dict[Any, list[Any]]:
    if not isinstance(levels, Mapping | None):
        raise InputError("levels must be a dict that lists a variable's labels under its name")
    return {
        columns[_lookup(columns).position(name, "levels")].name: inputs.sequence(labels, "levels")
        for name, labels in (levels or {}).items()
    }


def _count_column(columns: list[Column], options: Options) -> Column | None:
    """Return the column of counts, or None if a row is a case. Ask if that is unclear."""
    if options.count is False or len(columns) == 1:
        return None
    if options.count is not None:
        return columns[_lookup(columns).position(options.count, "count")]
    try:
        wanted = _chosen(columns, options.variables)
    except InputError:
        wanted = []  # It is reported once the count column is settled.
    named = [column for column in columns if column.key in _COUNTS]
    hinted = [
        column for column in columns if column.is_mostly_numeric and _may_count(column, columns)
    ]
    if len(named) == 1 and not set(hinted) - {*named, *wanted}:
        return named[0]
    for column in named + [c for c in columns[::-1] if c.is_mostly_numeric and c not in wanted]:
        others = [other for other in columns if other is not column]
        rows, grid = len(column.codes), prod(len(other.labels) for other in others)
        if not named and hinted == [column] and not _repeat(others) and max(column.values) > 1:
            return column
        if column in named or column in hinted:
            unclear = True
        elif column is columns[-1]:
            repeats = _repeat(others)
            coded = repeats and 2 * len(column.labels) <= rows
            unclear = len(column.labels) > _FEW or not (
                coded or (_is_alike(column, columns) and (repeats or rows < grid))
            )
        else:  # The others list most cells, once each.
            unclear = rows <= grid < 2 * rows and not (
                hinted or _is_alike(column, columns) or _repeat(others)
            )
        if unclear:
            raise InputError(
                f"is the numeric column {brief(column.name)} a count or a variable? Pass "
                f"count={column.name!r} (--count) if it holds counts, or count=False (--no-count) "
                "if each row is one case. A cross-tabulation must be stacked to a cell a row"
            )
    return None


def _repeat(columns: list[Column]) -> bool:
    """Tell whether two rows agree in all these columns."""
    codes = np.column_stack([column.codes for column in columns])
    return len(distinct_rows(codes)[0]) < len(codes)


def _is_alike(column: Column, columns: list[Column]) -> bool:
    """Tell whether another column is coded with the same numbers."""
    return any(c is not column and c.is_numeric and column.values <= c.values for c in columns)


def _may_count(column: Column, columns: list[Column]) -> bool:
    """Tell whether a column's name suggests counts, and is not just a letter among letters."""
    if len(column.key) == 1 and _is_alike(column, columns):
        return column.key == "n" and not any(other.key == "m" for other in columns)
    return not (_COUNTS | _PERHAPS_COUNTS).isdisjoint(re.split(r"[\W_]+", column.key))


def without_row_names(columns: list[Column]) -> list[Column]:
    """Drop the first columns if they are R's row names or pandas' index."""
    for start, column in enumerate(columns):
        whole = all(isinstance(number, int) for number in column.numbers)
        unique = len(column.labels) == len(column.codes)
        counting = column.key in ("x", "index") and unique and whole and len(column.codes) > _FEW
        if not (counting or (column.key in _ROW_NAMES and (unique or whole))):
            return columns[start:]
    return []


def _counts(column: Column, where: Callable[[int], str]) -> np.ndarray:
    for code, (label, number) in enumerate(zip(column.labels, column.numbers)):
        grouped = isinstance(label, str) and re.fullmatch(r"[1-9][0-9]{0,2}\.000", label)
        if label is not None and (not isinstance(number, int) or number < 0 or grouped):
            problem = (
                "not a number" if number is None else "negative" if number < 0 else "fractional"
            )
            problem = "ambiguous; write it with no point" if grouped else problem
            row = where(int((column.codes == code).argmax()))
            raise InputError(f"the count {brief(label)} in {row} is {problem}")
    return inputs.integer_array([number or 0 for number in column.numbers])[column.codes]


def _levels(
    column: Column, complete: np.ndarray, given: list[Any] | None, where: Callable[[int], str]
) -> tuple[list[Any], np.ndarray]:
    """Return a variable's labels in order, and the level of each complete row."""
    codes = column.codes[complete]
    used = np.unique(codes).tolist()

    # Codes such as 01 and 1, or 1.1 and 1.10, are different labels, but 1 and 1.0 are not.
    spellings = {re.sub(r"\.0*$", "", str(x)) for x in column.labels if x is not None}
    numeric = column.is_numeric and len(spellings) == len(column.values)

    def label_of(value: Any) -> Any:
        number = _number(value) if numeric else None
        return (
            str(value) if number is None else number if isinstance(number, int) else float(number)
        )

    labels = {code: label_of(column.labels[code]) for code in used}
    order = sorted(set(labels.values())) if given is None else list(map(label_of, given))
    places: dict[Any, int] = {label: i for i, label in enumerate(order)}
    folded: dict[str, list[Any]] = defaultdict(list)
    for label in order:
        folded[_folded(label)].append(label)
    if len(places) < len(order):
        raise InputError(f"the levels of {brief(column.name)} repeat a label")
    if given is None and (twins := [group for group in folded.values() if len(group) > 1]):
        raise InputError(
            f"{brief(column.name)} has the labels {brief(twins[0])}, which differ only in letter "
            "case or form. List its levels (levels= or --levels): one spelling merges them, "
            "and both keep them apart"
        )
    mapping = np.zeros(len(column.labels), dtype=np.min_scalar_type(len(order)))
    for code, label in labels.items():
        matches = [label] if label in places else folded[_folded(label)]
        if len(matches) != 1:
            row = where(int((column.codes == code).argmax()))
            raise InputError(
                f"{brief(label)} in {row} is not among the levels of {brief(column.name)}"
            )
        mapping[code] = places[matches[0]]
    return order if given is None or numeric else given, mapping[codes]

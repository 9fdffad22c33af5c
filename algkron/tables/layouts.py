"""Whether columns under one row of names are a list, of cases or cells, or a cross-tabulation.

The user's options come first, then the model, and then the form of the table. Where none of them
decides, the user is asked. The manual's page on tables states the rules.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise, takewhile
from typing import Any

import numpy as np

from algkron.errors import InputError, brief
from algkron.tables import questions
from algkron.tables.counting import is_called_counts, is_dense, sort_columns, which_layout, without
from algkron.tables.crosstabs import Crosstab, Heading, filled
from algkron.tables.labels import (
    Column,
    Place,
    is_figure,
    is_total,
    list_cells_once,
    number,
)
from algkron.tables.lists import ExplicitMap
from algkron.tables.options import Options

MANY_ROWS = 20  # Past this, labelled rows are as often cases as they are levels.


@dataclass(frozen=True)
class Sheet:
    """Named `columns`. A DataFrame's `index` is among them, first.

    `above` has any text over a column's name."""

    columns: list[Column]
    where: Place
    index: int = 0
    above: dict[Column, Any] = field(default_factory=dict)

    @property
    def stub(self) -> list[Column]:
        """The labels that stand apart from the data: an index, or those under an empty corner."""
        return self.columns[: self.index] or list(takewhile(lambda c: c.is_unnamed, self.columns))

    @property
    def listed(self) -> list[Column]:
        """The columns of a list, without R's row names or an index that has no name."""
        index = self.columns[: self.index]
        columns = self.columns[self.index :] if all(c.is_unnamed for c in index) else self.columns
        unnamed = takewhile(lambda c: c.is_unnamed, columns)
        return without(columns, *(c for c in unnamed if c.identifies_rows or c.could_be_counts))

    def across(self, body: list[Column]) -> Any:
        """Return the one name that stands over these columns, if there is one."""
        spans = {text for c in body if (text := self.above.get(c)) and not is_total(text)}
        return spans.pop() if len(spans) == 1 else None

    def crosstab(self, side: list[Column], body: list[Column]) -> Crosstab:
        """Return the cross-tabulation with these columns of labels and of counts."""
        names = [self.above.get(c, "") if c.name == "" else c.name for c in side + body]
        across = self.across(body)
        if side and (corner := _corner(side[-1])):
            names[len(side) - 1], across = corner
        rows: list[Heading] = [(name, column.written()) for name, column in zip(names, side)]
        rows = rows or [(None, list(range(len(body[0].codes))))]
        return Crosstab(rows, [(across, names[len(side) :])], body, bool(self.index and across))


def _holds_text(column: Column) -> bool:
    return bool(column.levels) and not column.is_mostly_numeric


def _corner(column: Column) -> list[str]:
    r"""Return the two names in a corner such as Hair\Eye."""
    parts = [part.strip() for part in re.split(r"\\| / ", str(column.name))]
    return parts if len(parts) == 2 and all(parts) else []


def read_sheet(sheet: Sheet, options: Options) -> tuple[ExplicitMap, Options]:
    """Return the list that a sheet amounts to, and the options with what the model adds."""
    omitted = [c for c in without(sheet.columns, *sheet.stub) if str(c.name) in options.omit]
    sheet = replace(sheet, columns=without(sheet.columns, *omitted))
    columns = sheet.listed
    if not columns:
        raise InputError("the table is empty: it has no named column")
    reading = _stated(sheet, options) or _by_model(sheet, options) or _by_form(sheet, options)
    if isinstance(reading, Crosstab):
        return reading.cells(options, sheet.where), options
    names = [column.name for column in columns]
    for place, column in enumerate(columns):
        if column.name in names[:place]:
            raise InputError(f"two columns are called {brief(column.name)}")
        if column.name == "":
            raise InputError(f"column {sheet.columns.index(column) + 1} has no name in the header")
    split = _first_split(sheet)
    may_cross = _is_matrix(sheet) or bool(split and all(c.could_be_counts for c in split[1]))
    variables, counted = sort_columns(columns, reading, may_cross)
    # If the counts stand alone, the rows' own labels are the levels.
    variables = variables or sheet.crosstab(sheet.stub, columns).variables(options)[0]
    source = "a case a row" if counted is None else f"counts in {brief(counted.name)}"
    return ExplicitMap(variables, counted, sheet.where, source), reading


def _splits(sheet: Sheet) -> Iterator[tuple[list[Column], list[Column]]]:
    """Yield the ways to take the first columns as labels, and two or more others as counts.

    The labels include the stub and all text, and the fewest come first.
    """
    columns, least = sheet.columns, max(len(sheet.stub), 1)
    if len(sheet.listed) < len(columns) and any(map(_holds_text, sheet.listed)):
        columns, least = sheet.listed, 1  # Row names label nothing beside a column of text.
    least = max([least, *(v + 1 for v, column in enumerate(columns) if _holds_text(column))])
    for end in range(least, len(columns) - 1):
        yield columns[:end], columns[end:]


def _labels_each_row(side: list[Column]) -> bool:
    """Tell whether no two rows have the same labels, once blanks repeat the label above."""
    if not any("" in column.texts for column in side[:-1]):
        return list_cells_once(side)
    rows = list(zip(*filled([column.written() for column in side])))
    return len(set(rows)) == len(rows)


def _first_split(
    sheet: Sheet, labels: Sequence[Column] = ()
) -> tuple[list[Column], list[Column]] | None:
    """Return the first split whose side has these `labels`, if that tells the rows apart."""
    split = next((s for s in _splits(sheet) if set(labels) <= set(s[0])), None)
    return split if split and _labels_each_row(split[0]) else None


def _is_matrix(sheet: Sheet) -> bool:
    """Tell whether there are only named columns of numbers, so that none need hold labels."""
    columns = sheet.columns[sheet.index :]
    unlabelled = not sheet.stub
    if sheet.index == 1 and sheet.stub[0].is_unnamed:  # pandas numbers rows that have no labels.
        unlabelled = sheet.stub[0].texts == list(range(len(columns[0].codes)))
    return unlabelled and len(columns) > 1 and all(c.could_be_counts for c in columns)


def _is_monotone(column: Column) -> bool:
    """Tell whether a column's numbers rise or fall throughout, as levels do."""
    values = [x for code in column.codes.tolist() if (x := number(column.labels[code])) is not None]
    return all(a <= b for a, b in pairwise(values)) or all(a >= b for a, b in pairwise(values))


def _stated(sheet: Sheet, options: Options) -> Crosstab | Options | None:
    """Return the reading that the options state. That of a list is the options themselves."""
    if options.says_list:
        return options
    numbers = sheet.columns[sheet.index :]
    if options.layout == "matrix":
        return sheet.crosstab([], without(numbers, *sheet.stub))
    if options.layout != "crosstab":
        return None
    if _is_matrix(sheet):
        may_label = len(numbers) > 2 and _is_monotone(numbers[0])
        if not may_label and (sheet.index or len(numbers) == 2):
            return sheet.crosstab([], numbers)
        if not may_label or (sheet.index and isinstance(numbers[0].name, str)):
            raise InputError(
                f"does the first column, {brief(numbers[0].name)}, hold labels or counts? If "
                f"counts, pass {questions.option('layout', 'matrix')}. Labels go under an empty "
                "corner, or into a DataFrame's index"
            )
    splits = list(_splits(sheet))
    if not splits:
        raise InputError("a cross-tabulation needs row labels, and columns of counts after them")
    return sheet.crosstab(*next((s for s in splits if _labels_each_row(s[0])), splits[0]))


def _sizes(column: Column) -> set[int]:
    """Return the numbers of levels that a column may have: with its totals, and without."""
    return {len(column.levels), len(column.levels) - sum(map(is_total, column.levels))}


def fits_model(crosstab: Crosstab, options: Options) -> bool:
    """Tell whether the model's names and sizes are those of a cross-tabulation."""
    side, top = crosstab.variables(options)
    sizes = [_sizes(column) for column in side + top]
    return options.fits([column.name for column in side + top], sizes)


def _by_model(sheet: Sheet, options: Options) -> Crosstab | Options | None:
    """Return the reading that the model's names and sizes fit, if there is just one."""
    names = [column.name for column in sheet.listed]
    if options.wanted and options.finds_variables(names):
        split = _first_split(sheet)
        named = [sheet.listed[v] for v in options.chosen(names)]
        is_margin = split and set(named) <= set(split[0]) and _is_marked(sheet, *split)
        return None if is_margin else options
    if options.sizes is None:
        return None
    possible = () if any(map(is_called_counts, sheet.columns)) else _crosstabs(sheet, options)
    crosstabs = [crosstab for crosstab in possible if fits_model(crosstab, options)]
    lists = [] if options.variables else list(_fitting_lists(sheet, options))
    readings: list[Crosstab | Options] = [*crosstabs, *lists]
    return readings[0] if len(readings) == 1 else None


def _crosstabs(sheet: Sheet, options: Options) -> Iterator[Crosstab]:
    """Yield the cross-tabulations that a sheet could be, with as many variables as the model."""
    columns = sheet.columns
    if _is_matrix(sheet):
        yield sheet.crosstab([], sheet.listed)
    if _is_matrix(sheet) or any(map(_holds_text, sheet.listed)):
        columns = sheet.listed
    depth = max(len(options.sizes or ()) - 1, 1)
    side, body = columns[:depth], columns[depth:]
    if len(body) < 2 or any(map(_holds_text, body)) or not _labels_each_row(side):
        return
    if _is_matrix(sheet):  # Its first column is labels only if it rises, and is part of no sum.
        values = np.array([[number(x) or 0 for x in c.written()] for c in columns], dtype=object)
        if not _is_monotone(side[0]) or (2 * values == values.sum(axis=0)).all(axis=1).any():
            return
    yield sheet.crosstab(side, body)


def _fitting_lists(sheet: Sheet, options: Options) -> Iterator[Options]:
    """Yield the readings as a list that a model with no names fits."""

    def fit(columns: Sequence[Column]) -> bool:
        return bool(columns) and options.fits(range(len(columns)), list(map(_sizes, columns)))

    columns = sheet.listed
    called = [column for column in columns if is_called_counts(column)]
    if len(columns) <= len(options.sizes or ()) + 1 or options.flat:
        for column in called or (
            c for c in columns if c.could_be_counts and all(map(is_figure, c.levels))
        ):
            others = without(columns, column) or sheet.stub
            if fit(others) and (called or (list_cells_once(others) and is_dense(others))):
                yield options if called else replace(options, count=column.name)
    # Among cases some level recurs, and a column in which none does only names them.
    variables = [column for column in columns if not column.identifies_rows]
    if not called and fit(variables):
        yield replace(options, variables=[column.name for column in variables], sizes=None)


def _is_marked(sheet: Sheet, side: list[Column], body: list[Column]) -> bool:
    """Tell whether a table bears a mark that only cross-tabulations have."""
    if any(map(is_called_counts, body)) and not sheet.across(body):
        return False
    totals = [label for column in side for label in column.levels if is_total(label)]
    has_margins = totals and any(is_total(c.name) or is_total(sheet.above.get(c)) for c in body)
    is_pivoted = "Grand Total" in totals  # as spreadsheets write it
    is_square = _holds_text(side[-1]) and set(side[-1].levels) == {c.name for c in body}
    return bool(is_pivoted or has_margins or is_square or _corner(side[-1]) or sheet.across(body))


def _by_form(sheet: Sheet, options: Options) -> Crosstab | Options:
    """Read labelled rows of numbers as a cross-tabulation, as R and SciPy do."""
    # A variable that is asked for, and is no column, can only run across the top.
    names = [column.name for column in sheet.listed]
    runs_across = not options.finds_variables(names)
    labels = [sheet.listed[v] for v in options.mentioned(names)] if runs_across else []
    split = _first_split(sheet, labels)
    if split is None:
        return options
    side, body = split
    if _is_marked(sheet, side, body):
        return sheet.crosstab(side, body)
    called = [column for column in body if is_called_counts(column)]
    if called and not (side == sheet.stub and any(map(_holds_text, side))):
        return options
    if side != sheet.stub and not runs_across:
        return options
    if called or could_be_cases(side, body):
        raise which_layout(body[::-1], may_cross=True)
    return sheet.crosstab(side, body)


def could_be_cases(side: Sequence[Column], body: Sequence[Column]) -> bool:
    """Tell whether there are many rows, or rows that are merely numbered, or only two values."""
    labels = (label for column in side for label in column.levels if not is_total(label))
    return (
        len(body[0].codes) > MANY_ROWS
        or all(number(label) is not None for label in labels)
        or len({label for column in body for label in column.levels}) <= 2
    )

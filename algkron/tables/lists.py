"""From a list with a case or a cell a row, in a file or a DataFrame, to a table."""

from collections.abc import Callable
from typing import Any

import numpy as np

from algkron.errors import InputError, brief
from algkron.tables.counting import count_column, read_counts, without_shares
from algkron.tables.labels import Column, repeat, require_different_names
from algkron.tables.levels import read_levels
from algkron.tables.options import Options
from algkron.tables.sparse import Table
from algkron.tables.totals import refuse_totals


def assemble(
    columns: list[Column], options: Options, where: Callable[[int], str]
) -> tuple[Table, tuple[Any, ...]]:
    """Return a table, and the names of all variables, kept or not. `where` names a row."""
    require_different_names(columns)
    counted = count_column(columns, options)
    columns = [column for column in columns if column is not counted]
    if not columns:
        raise InputError("there is a count column and no variable")
    counts = None if counted is None else read_counts(counted, where)
    if counts is not None:
        columns = without_shares(columns, counts, options)
    every, names = columns, tuple(column.name for column in columns)
    given = options.given(names)
    columns = [columns[v] for v in options.chosen(names)]
    complete, holes = np.ones(len(columns[0].codes), dtype=bool), []
    for column in [*columns, counted] if counted else columns:
        absent = column.holds([label is None for label in column.labels])
        complete &= ~absent
        holes += [(int(absent.argmax()), int(absent.sum()), column)] * bool(absent.any())
    refuse_totals(every, counts, complete | (not options.drop_missing), given, where)
    if holes and not options.drop_missing:
        row, _, column = min(holes, key=lambda hole: hole[0])
        raise InputError(
            f"{sum(hole[1] for hole in holes):,} values are missing, in {(~complete).sum():,} "
            f"rows; the first is {brief(column.name)} in {where(row)}. "
            + about_missing(column.texts[column.codes[row]], "those rows", column is not counted)
        )
    if not complete.any():
        raise InputError("the table is empty: every row has a missing value")

    def once() -> bool:
        return counts is not None and not repeat(every)

    found = [read_levels(c, complete, given.get(c.name), where, once) for c in columns]
    levels = {column.name: labels for column, (labels, _) in zip(columns, found)}
    cells = np.column_stack([codes for _, codes in found])
    weights = np.ones(len(cells), dtype=np.int64) if counts is None else counts[complete]
    return Table.of(levels, cells, weights), names


def about_missing(text: Any, what: str, may_be_level: bool = True) -> str:
    """Say what can be done about a missing value that was written as `text`."""
    advice = f"To leave {what} out, pass drop_missing=True or --drop-missing"
    if not may_be_level or text == "":
        return advice
    if text is None:
        return f"If pandas took a level such as NA for missing, use keep_default_na=False. {advice}"
    return (
        f"If {brief(text)} is a level, list the labels that do mean missing, as in "
        f'missing=[""] or --missing "". {advice}'
    )

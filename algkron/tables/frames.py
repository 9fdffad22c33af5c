"""Reading pandas DataFrames, without importing pandas."""

from dataclasses import replace
from typing import Any

from algkron.errors import InputError, brief
from algkron.tables.lists import assemble
from algkron.tables.crosstabs import Crosstab, Heading, tabulate
from algkron.tables.labels import Column, without_row_names
from algkron.tables.layouts import as_crosstab
from algkron.tables.options import Options
from algkron.tables.sparse import Table


def _values(series: Any) -> list[Any]:
    return [None if absent else x for x, absent in zip(series.tolist(), series.isna().tolist())]


def _headings(index: Any) -> list[Heading]:
    return [(name, _values(index.get_level_values(v))) for v, name in enumerate(index.names)]


def read_frame(frame: Any, options: Options) -> Table:
    """Read a DataFrame with a case or a cell a row, or a cross-tabulation."""
    if not frame.size:
        raise InputError("the table is empty: the DataFrame has no rows or no columns")
    columns = [Column.of(name, _values(series)) for name, series in frame.items()]
    named = any(name is not None for name in frame.index.names)
    numbered = not named and frame.index.tolist() == list(range(len(frame)))
    side = [] if numbered else _headings(frame.index)

    def where(row: int) -> str:
        return f"row {row if numbered else brief(frame.index[row : row + 1].tolist()[0])}"

    # pandas names the axis of the columns, or nests it, where their labels are levels.
    pivoted = frame.columns.nlevels > 1 or frame.columns.name is not None
    stated = options.count is not None or options.layout in ("cases", "cells")
    if pivoted and not stated and not numbered:
        crosstab = Crosstab(side, _headings(frame.columns), columns, sparse=True)
        return tabulate(crosstab, options, where)[0]
    index = [Column.of("" if name is None else name, labels) for name, labels in side]
    if found := as_crosstab(index + columns, options, index=len(index)):
        if pivoted and frame.columns.nlevels == 1:
            found = replace(found, top=[(frame.columns.name, found.top[0][1])], sparse=True)
        return tabulate(found, options, where)[0]

    sources = [series for _, series in frame.items()]
    if named:
        index = [Column.of(f"level_{v}" if x is None else x, y) for v, (x, y) in enumerate(side)]
        sources = [frame.index.get_level_values(v) for v in range(len(side))] + sources
        columns = index + columns
    categories = {
        column.name: source.dtype.categories.tolist()
        for column, source in zip(columns, sources)
        if hasattr(source.dtype, "categories")
    }
    options = replace(options, levels=categories | options.levels)
    return assemble(without_row_names(columns) or columns, options, where)[0]

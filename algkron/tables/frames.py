"""Reading pandas DataFrames and Series, without importing pandas."""

from dataclasses import replace
from typing import Any

from algkron.errors import InputError, brief
from algkron.tables.crosstabs import Crosstab
from algkron.tables.labels import NEVER_LEVELS, Column
from algkron.tables.layouts import Sheet, read_sheet
from algkron.tables.options import Options
from algkron.tables.sparse import Table


def is_labelled(data: Any) -> bool:
    """Tell whether this is a DataFrame, or a Series whose index says which cell is which."""
    if not hasattr(data, "isna") or not hasattr(data, "index"):
        return False
    return hasattr(data, "columns") or data.index.tolist() != list(range(len(data)))


def _values(series: Any) -> list[Any]:
    return [None if absent else x for x, absent in zip(series.tolist(), series.isna().tolist())]


def _levels(index: Any) -> list[tuple[Any, Any]]:
    return [(name, index.get_level_values(v)) for v, name in enumerate(index.names)]


def read_frame(data: Any, options: Options) -> Table:
    """Read a Series of counts, or a DataFrame in any layout."""
    if not data.size:
        raise InputError("the table is empty: the DataFrame has no rows or no columns")
    is_series = not hasattr(data, "columns")
    options = replace(options, missing=NEVER_LEVELS)  # pandas has its own mark for the others.
    if is_series:
        data, options = data.to_frame("count of cases"), replace(options, count="count of cases")
    depth, columns, categories = data.index.nlevels, [], {}
    for name, series in [*_levels(data.index), *data.items()]:
        columns.append(Column.of(name, _values(series), options.missing))
        columns[-1].sources = [series]
        if hasattr(series.dtype, "categories"):
            categories[len(columns) - 1 if name is None else name] = list(series.dtype.categories)

    def where(row: int) -> str:
        return f"row {brief(data.index[row : row + 1].tolist()[0])}"

    if data.columns.nlevels > 1 and not options.says_list:
        side, top = ([(name, _values(x)) for name, x in _levels(axis)] for axis in data.axes)
        return Crosstab(side, top, columns[depth:], True).cells(options, where).table(options)
    above = dict.fromkeys(columns[depth:], data.columns.name)
    listing, options = read_sheet(Sheet(columns, where, depth, above), options)
    if is_series:
        listing = replace(listing, source="a Series of counts", is_series=True)
    return listing.table(
        options if listing.is_crosstab else replace(options, categories=categories)
    )

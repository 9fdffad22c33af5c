"""Reading files as people save them."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, Literal

from algkron import files
from algkron.aliases import Variable
from algkron.errors import InputError, brief
from algkron.tables import delimited, ftables, layouts, workbooks
from algkron.tables.aliases import Layout, Levels
from algkron.tables.lists import assemble
from algkron.tables.crosstabs import Crosstab, tabulate
from algkron.tables.delimited import Row
from algkron.tables.headers import find_banner, find_header
from algkron.tables.labels import MISSING, Column, number, without_row_names
from algkron.tables.options import Options
from algkron.tables.sparse import Table

_CHUNK = 2**16  # fields encoded at a time

Parsed = tuple[Crosstab | list[Column], Sequence[int]]
"""A cross-tabulation or the columns of a list, and the line of each row."""


def read_table(
    path: files.PathLike,
    count: Variable | Literal[False] | None = None,
    levels: Levels | None = None,
    drop_missing: bool = False,
    variables: str | Iterable[Variable] | None = None,
    missing: Iterable[Hashable] = MISSING,
    *,
    layout: Layout | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Table:
    """Read a file with a case a row, a cell a row, or a cross-tabulation.

    Parameters
    ----------
    path : str or Path
        A CSV or TSV file, R's ftable, or a workbook such as .xlsx, which needs the extra `excel`.
    count : str or False, optional
        The column of counts, or False if each row is one case. By default it is found by its
        usual names.
    levels : dict, optional
        Maps a variable to its labels in order, unobserved ones included.
    drop_missing : bool
        Whether to leave out rows with a missing value, which are otherwise an error.
    variables : list or str, optional
        The columns to keep, or a string of facets that names them. The default is all.
    missing : collection of str
        The labels that mean that a value is missing.
    layout : {"cases", "cells", "crosstab"}, optional
        A case a row, a cell a row with its count, or a cross-tabulation. By default it is
        recognised, and an error asks where the file could be either.
    encoding : str, optional
        The encoding of a text file, such as "cp1252" or "utf-16". The default is UTF-8.
    sheet : str, optional
        The name of the sheet to read, where a workbook has several.

    Returns
    -------
    Table
        The table, with its variables named by the header. A variable that a cross-tabulation
        does not name goes by its position.
    """
    options = Options(count, levels, drop_missing, variables, missing, layout, encoding, sheet)
    return read_with_names(path, options)[0]


def read_with_names(path: files.PathLike, options: Options) -> tuple[Table, tuple[Any, ...]]:
    """Return a file's table, and the names of all its variables, kept or not."""
    is_workbook = Path(str(path)).suffix.lower() in workbooks.SUFFIXES
    if options.sheet is not None and not is_workbook:
        raise InputError(f"{path} is no workbook, so it has no sheets")
    lines = [] if is_workbook else _lines(path, options.encoding)
    try:
        found, numbers = _parse_sheet(path, options) if is_workbook else _parse_text(lines, options)
        del lines

        def where(row: int) -> str:
            return f"{'row' if is_workbook else 'line'} {numbers[row]}"

        if isinstance(found, Crosstab):
            return tabulate(found, options, where)
        return assemble(found, options, where)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _lines(path: files.PathLike, encoding: str | None) -> list[str]:
    advice = "name its encoding, as in encoding='cp1252' or --encoding utf-16"
    lines = [line + "\n" for line in files.read_text(path, encoding, advice).split("\n")]
    if "\0" in lines[0]:
        raise InputError(f"{path} is not {encoding or 'UTF-8'} text; {advice}")
    return lines


def _parse_sheet(path: files.PathLike, options: Options) -> Parsed:
    rows = workbooks.read_sheet(path, options.sheet)
    return _parse(iter(rows), lambda _: "", ",", len(rows[0][1]) if rows else 1, options)


def _parse_text(lines: list[str], options: Options) -> Parsed:
    separator, width = delimited.find_separator(lines)
    if options.count is None and options.layout in (None, "crosstab"):
        if flat := ftables.read_ftable(lines):
            return flat
        ftables.refuse_printed(lines, width)
    rows = delimited.split(lines, separator)
    return _parse(rows, lambda n: lines[n - 1], separator, width, options)


def _parse(
    rows: Iterator[Row], line: Callable[[int], str], separator: str, width: int, options: Options
) -> Parsed:
    sample = list(islice(rows, delimited.SAMPLE))
    if not sample:
        raise InputError("the table is empty: the file has no rows")

    def read(start: int, names: list[Any]) -> tuple[list[Column], Sequence[int]]:
        header = sample[start - 1] if start else (sample[0][0], [])
        return _columns(chain(sample[start:], rows), header, names, separator, options)

    may_cross = options.count is None and options.layout in (None, "crosstab")
    if may_cross and (banner := find_banner(sample)):
        names = [" ".join(filter(None, labels)) for labels in zip(*(x for _, x in banner.top))]
        columns, numbers = read(banner.end, banner.side + names)
        side, body = columns[: len(banner.side)], columns[len(banner.side) :]
        side = [column for column in side if column.name or not column.is_empty]
        if not (banner.certain or options.layout) and layouts.are_codes(body):
            raise layouts.question(side, body)
        headings = [(column.name, column.written()) for column in side]
        return Crosstab(headings, banner.top, body), numbers
    place, names = find_header(sample, line, separator, width)
    if options.layout == "crosstab" and all(number(name) is not None for name in names):
        body, numbers = read(place, list(range(len(names))))  # counts with no labels at all
        down, across = list(range(len(numbers))), list(range(len(body)))
        return Crosstab([(None, down)], [(None, across)], body), numbers
    if place + 1 == len(sample):
        if place:
            raise InputError("no row has a name for every column, as a header must")
        raise InputError("the table is empty: the file has a header and no rows")
    columns, numbers = read(place + 1, names)
    above = [x.strip() for x in sample[place - 1][1]] if place else []
    if separator == " ":  # R prints the name of the columns' variable alone, indented.
        above = ["", *above] if len(above) == 1 and line(sample[place - 1][0])[0] == " " else []
    elif not any(above[1:]):
        above = []  # a title
    over = dict(zip(columns, above))
    columns = [column for column in columns if column.name or not column.is_empty]
    if len(columns) > 1 and all(number(column.name) is not None for column in columns):
        if may_cross and not options.mentioned(names):
            raise InputError(
                f"the first row, {brief(names)}, looks like data; add a header that names the "
                'columns, or pass layout="crosstab" (--layout crosstab) for a matrix of counts'
            )
    elif columns and (
        crosstab := layouts.as_crosstab(columns, options, [over.get(c, "") for c in columns])
    ):
        return crosstab, numbers
    return _variables_and_counts(columns), numbers


def _columns(
    rows: Iterator[Row], header: Row, names: list[Any], separator: str, options: Options
) -> tuple[list[Column], Sequence[int]]:
    """Encode the rows under a header; return the columns, and the line of each row."""
    columns, numbers = [Column(name, commas=separator == ",") for name in names], array("q")
    start, fields = header
    while chunk := list(islice(rows, _CHUNK // len(names) + 1)):
        for line, row in chunk:
            if len(row) != len(names) and (
                len(row) < len(names) or "".join(row[len(names) :]).strip()
            ):
                if any(names[len(row) :]) or len(row) > len(names):
                    raise InputError(
                        f"line {line} is ragged: it has {len(row)} fields, and the header in "
                        f"line {start} has {len(names)}{_why_ragged(row, len(names), separator)}"
                    )
                row += [""] * (len(names) - len(row))
            if row == fields and len(names) > 1 and not _may_repeat(fields):
                raise InputError(f"line {line} repeats line {start}; a file needs one header")
        numbers.extend(line for line, _ in chunk)
        for column, values in zip(columns, zip(*(row for _, row in chunk))):
            column.extend(values)
    for column in columns:
        column.finish(options.missing)
    return columns, numbers


def _may_repeat(fields: list[str]) -> bool:
    return all(number(field) is not None for field in fields)


def _why_ragged(row: list[str], width: int, separator: str) -> str:
    if separator == " ":
        return f". {ftables.ADVICE}"
    if separator == "," and len(row) > width and any(len(x) == 3 and x.isdecimal() for x in row):
        return ". A number with a thousands separator needs quotes"
    return ""


def _variables_and_counts(columns: list[Column]) -> list[Column]:
    """Drop row names, and make sure that the first row was a header."""
    kept = without_row_names(columns)
    for column in kept:
        if not column.name:
            raise InputError(f"column {columns.index(column) + 1} has no name in the header")
    if not kept:
        raise InputError("the table is empty: the file has no named column")
    if all(c.name in c.labels or (c.is_numeric and c.name.isdecimal()) for c in kept) and any(
        c.name in c.labels for c in kept
    ):
        names = brief([column.name for column in kept])
        raise InputError(
            f"the first row, {names}, looks like data; add a header that names the columns"
        )
    return kept

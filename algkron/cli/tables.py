"""The options with which commands read a table."""

from collections.abc import Callable, Hashable
from typing import Any

import click

from algkron.errors import InputError
from algkron.tables.labels import MISSING
from algkron.tables.options import LAYOUTS, Options
from algkron.tables.reading import read_with_names
from algkron.tables.sparse import Table

_OPTIONS = [
    click.option(
        "--layout",
        type=click.Choice(LAYOUTS, case_sensitive=False),
        help="A case a row, a cell a row, a cross-tabulation, or one with no row labels.",
    ),
    click.option("--count", metavar="COLUMN", help="The column that holds the counts."),
    click.option("--no-count", is_flag=True, help="Each row is one case."),
    click.option("--drop-missing", is_flag=True, help="Leave out rows with missing values."),
    click.option("--missing", multiple=True, metavar="LABEL", help="The labels that mean missing."),
    click.option(
        "--levels", multiple=True, metavar="NAME=A,B", help="A variable's levels, in order."
    ),
    click.option("--omit", multiple=True, metavar="LABEL", help="Leave out this row or column."),
    click.option("--encoding", metavar="NAME", help="The file's encoding; by default UTF-8."),
    click.option("--sheet", metavar="NAME", help="The sheet to read in a workbook."),
]


def table_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options that `read_file` takes."""
    for option in reversed(_OPTIONS):
        function = option(function)
    return function


def read_file(
    file: str,
    expected: dict[str, Any],
    count: str | None,
    no_count: bool,
    drop_missing: bool,
    missing: tuple[str, ...],
    levels: tuple[str, ...],
    layout: str | None,
    encoding: str | None,
    sheet: str | None,
    omit: tuple[str, ...],
) -> tuple[Table, list[Hashable]]:
    """Return a table, and the names of all the file's variables.

    `expected` has the `variables` to keep, and anything else that a model says.
    """
    if no_count and count is not None:
        raise InputError("give --count or --no-count, but not both")
    if not all("=" in text for text in levels):
        raise InputError("write levels like --levels Class=1st,2nd,3rd")
    parts = (text.partition("=") for text in levels)
    given = {
        name.strip(): [label.strip() for label in labels.split(",")] for name, _, labels in parts
    }
    counted = False if no_count else count
    options = Options(
        count=counted,
        levels=given,
        drop_missing=drop_missing,
        missing=missing or MISSING,
        layout=layout,
        encoding=encoding,
        sheet=sheet,
        omit=omit,
        **expected,
    )
    return read_with_names(file, options)

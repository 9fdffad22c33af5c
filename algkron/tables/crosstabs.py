"""From a cross-tabulation to a table."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from algkron.errors import InputError, brief
from algkron.tables.lists import about_missing
from algkron.tables.counting import COUNTS, PERCENT, read_counts
from algkron.tables.labels import Column, folded, is_placeholder, is_total, repeat
from algkron.tables.levels import read_levels
from algkron.tables.options import Options, lookup, named_after
from algkron.tables.sparse import Table, distinct_rows
from algkron.tables.totals import plain_lines

Heading = tuple[Any, list[Any]]
"""A variable's name, or None, and its label in each row or in each column."""


@dataclass(frozen=True)
class Crosstab:
    """The variables down the side and across the top, and the columns of counts.

    An empty label repeats the one before it. `sparse` says that a blank count means no cases.
    """

    side: list[Heading]
    top: list[Heading]
    body: list[Column]
    sparse: bool = False


def filled(lines: list[list[Any]]) -> list[list[Any]]:
    """Repeat outer labels where they are left blank, as merged cells and R's ftable leave them."""
    result = [list(labels) for labels in lines]
    for i in range(1, len(lines[0])):
        start = next((v for v, labels in enumerate(lines) if labels[i] != ""), 0)
        for labels in result[:start]:
            labels[i] = labels[i - 1]
    return result


def tabulate(
    crosstab: Crosstab, options: Options, where: Callable[[int], str]
) -> tuple[Table, tuple[Any, ...]]:
    """Return a table, and the names of all variables, kept or not. `where` names a row."""
    body = crosstab.body
    side, top = _variables(crosstab, options)
    names = tuple(column.name for column in side + top)
    given = options.given(names)
    for label in (x for column in top if column.name not in given for x in column.labels):
        if PERCENT.search(folded(label)) and not any(map(str.isdigit, str(label))):
            raise InputError(f"the column {brief(label)} holds no counts; delete it")
    counts = np.column_stack(
        [read_counts(column, partial(_place, where, column)) for column in body]
    )
    blank: Any = np.column_stack([c.holds([x is None for x in c.labels]) for c in body])
    rows = plain_lines(side, counts, blank.all(axis=1), given, "row")
    across = np.ones(len(body), dtype=bool)
    if top:
        across = plain_lines(top, counts.T, blank.all(axis=0), given, "column")
    checked = not (rows.all() or blank[~rows].all()) or not (across.all() or blank.T[~across].all())
    if options.drop_missing:
        rows &= ~blank.all(axis=1)
    elif not (crosstab.sparse or checked):
        for i, j in np.argwhere(blank & rows[:, None] & across)[:1].tolist():
            raise InputError(
                f"the count in {_place(where, body[j], i)} is missing. Write 0 there, or pass "
                "drop_missing=True or --drop-missing to read every blank as no cases"
            )
    kept = options.chosen(names)
    found = _axis(side, rows, given, options, where) + _axis(
        top, across, given, options, lambda j: f"the column {brief(body[j].name)}"
    )
    counts = counts[rows][:, across]
    i, j = np.nonzero(counts)
    cells = [codes[i if v < len(side) else j] for v, (_, codes) in enumerate(found)]
    levels = {name: labels for name, (labels, _) in zip(names, found)}
    return Table.of(levels, np.column_stack(cells), counts[i, j]).select(kept), names


def _place(where: Callable[[int], str], column: Column, row: int) -> str:
    return f"{where(row)} under {brief(column.name)}"


def _variables(crosstab: Crosstab, options: Options) -> tuple[list[Column], list[Column]]:
    """Return the variables at the side and at the top. One with no name has its position."""
    side, top = crosstab.side, crosstab.top
    if len(crosstab.body) == 1 and crosstab.body[0].key in COUNTS:
        top = []
    lines = filled([x for _, x in side]) + (filled([x for _, x in top]) if top else [])
    names = [name for name, _ in side + top]
    # A lone label with no name, over or beside others, is a caption: "Freq" in a pivot table.
    for v in reversed([v for v in range(len(names) - 1) if v != len(side) - 1]):
        labels = {x for x in lines[v] if x != "" and not is_total(x)}
        if is_placeholder(names[v]) and len(labels) == 1:
            names[v + 1] = labels.pop() if is_placeholder(names[v + 1]) else names[v + 1]
            lines[v + 1] = [x if is_total(x) else y for x, y in zip(lines[v], lines[v + 1])]
            del names[v], lines[v]
            side = side[1:] if v < len(side) else side
    keys: list[Hashable] = [
        v if not isinstance(name, str) or is_placeholder(name) or name in names[:v] else name
        for v, name in enumerate(names)
    ]
    for name, given in options.levels.items():  # Listing a variable's levels can name it.
        spare = [v for v, key in enumerate(keys) if key == v and _covers(given, lines[v])]
        if spare and lookup(keys).find(name) is None:
            keys[spare[0]] = name
    if not _resolves(options, keys):
        keys = named_after(keys, options.wanted)
    columns = [Column.of(key, labels, options.missing) for key, labels in zip(keys, lines)]
    return columns[: len(side)], columns[len(side) :]


def _covers(given: list[Any], labels: list[Any]) -> bool:
    return {folded(x) for x in labels if x != "" and not is_total(x)} <= set(map(folded, given))


def _resolves(options: Options, keys: list[Hashable]) -> bool:
    try:
        options.chosen(keys)
    except InputError:
        return False
    return True


def _axis(
    columns: list[Column],
    lines: np.ndarray,
    given: dict[Any, list[Any]],
    options: Options,
    where: Callable[[int], str],
) -> list[tuple[list[Any], np.ndarray]]:
    """Return the levels of an axis' variables; take unlabelled lines out of the mask `lines`."""
    for column in columns:
        absent = column.holds([label is None for label in column.labels]) & lines
        if absent.any() and not options.drop_missing:
            line = int(absent.argmax())
            advice = about_missing(column.texts[column.codes[line]], "it")
            raise InputError(f"the label of {where(line)} is missing. {advice}")
        lines &= ~absent
    if not lines.any():
        raise InputError("the table is empty: it has only totals and missing values")
    found: list[tuple[list[Any], np.ndarray]] = []
    groups = np.zeros(int(lines.sum()), dtype=int)
    for column in columns:
        arrange = partial(_in_order, groups.tolist())
        levels = given.get(column.name)
        found.append(
            read_levels(column, lines, levels, where, lambda: not repeat(columns), arrange)
        )
        groups = distinct_rows(np.column_stack([codes for _, codes in found]))[1]
    seen: dict[tuple[Any, ...], int] = {}
    for line in np.flatnonzero(lines).tolist() if columns else ():
        first = seen.setdefault(tuple(c.labels[c.codes[line]] for c in columns), line)
        if first != line:
            raise InputError(
                f"{where(line)} has the same label as {where(first)}, but a cross-tabulation "
                "lists each once"
            )
    return found


def _in_order(groups: list[int], labels: list[Any]) -> list[Any]:
    """Order labels as they stand within each group of lines, though a group may lack some."""
    runs: dict[int, dict[Any, None]] = {}
    for group, label in zip(groups, labels):
        runs.setdefault(group, {})[label] = None
    if all(a < b for run in runs.values() for a, b in pairwise(run)):
        return sorted(set(labels))
    longest, *others = sorted(runs.values(), key=len, reverse=True)
    order = list(longest)
    for run in others:
        place = len(order)
        for label in reversed(run):
            if label in order:
                place = order.index(label)
            else:
                order.insert(place, label)
    return order

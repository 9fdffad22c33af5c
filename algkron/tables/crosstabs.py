"""A cross-tabulation, and the list of cells that it amounts to."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from algkron.errors import InputError, brief
from algkron.tables.labels import Column, Place, folded, is_placeholder, is_total, list_cells_once
from algkron.tables.lists import ExplicitMap
from algkron.tables.options import Options, lookup, named_after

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

    def variables(self, options: Options) -> tuple[list[Column], list[Column]]:
        """Return the variables at the side and at the top. One with no name has its position."""
        depth = len(self.side)
        lines = filled([x for _, x in self.side]) + filled([x for _, x in self.top])
        names = [name for name, _ in self.side + self.top]
        # A lone label with no name, over or beside others, is a caption: "Freq" in a pivot table.
        for v in reversed([v for v in range(len(names) - 1) if v != depth - 1]):
            labels = {x for x in lines[v] if x != "" and not is_total(x)}
            if is_placeholder(names[v]) and len(labels) == 1:
                names[v + 1] = labels.pop() if is_placeholder(names[v + 1]) else names[v + 1]
                lines[v + 1] = [x if is_total(x) else y for x, y in zip(lines[v], lines[v + 1])]
                del names[v], lines[v]
                depth -= v < depth
        keys: list[Hashable] = [
            v if not isinstance(name, str) or is_placeholder(name) or name in names[:v] else name
            for v, name in enumerate(names)
        ]
        for name, given in options.levels.items():  # Listing a variable's levels can name it.
            spare = [v for v, key in enumerate(keys) if key == v and _covers(given, lines[v])]
            if spare and lookup(keys).find(name) is None and not str(name).startswith("["):
                keys[spare[0]] = name
        if not options.finds_variables(keys):
            keys = named_after(keys, options.wanted)
        columns = [Column.of(key, labels, options.missing) for key, labels in zip(keys, lines)]
        return columns[:depth], columns[depth:]

    def cells(self, options: Options, where: Place) -> ExplicitMap:
        """List the cells, row by row. `where` names a row."""
        side, top = self.variables(options)
        if not (list_cells_once(side) and list_cells_once(top)):
            raise InputError("two rows or columns of the cross-tabulation have the same label")
        height, width = len(side[0].codes), len(top[0].codes)
        rows, columns = np.divmod(np.arange(height * width), width)
        texts = (x for row in zip(*(column.written() for column in self.body)) for x in row)
        counted = Column.of("count", texts, options.missing, self.body[0].commas)
        counted.sources = [source for column in self.body for source in column.sources]
        return ExplicitMap(
            [column.at(rows) for column in side] + [column.at(columns) for column in top],
            counted,
            lambda cell: f"{where(cell // width)} under {brief(self.body[cell % width].name)}",
            "a cross-tabulation",
            is_crosstab=True,
            sparse=self.sparse,
        )


def filled(lines: list[list[Any]]) -> list[list[Any]]:
    """Repeat outer labels where they are left blank, as merged cells and R's ftable leave them."""
    result = [list(labels) for labels in lines]
    for i in range(1, len(lines[0])):
        start = next((v for v, labels in enumerate(lines) if labels[i] != ""), 0)
        for labels in result[:start]:
            labels[i] = labels[i - 1]
    return result


def _covers(given: list[Any], labels: list[Any]) -> bool:
    return {folded(x) for x in labels if x != "" and not is_total(x)} <= set(map(folded, given))

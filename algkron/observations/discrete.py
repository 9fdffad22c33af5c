"""A table as a model sees it: its variables, their levels, and the order of both."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from algkron import limits
from algkron.errors import InputError, brief
from algkron.exact import inputs
from algkron.models.base import Model
from algkron.models.states import Product
from algkron.models.variables import require_plain_order
from algkron.tables.building import read_counts, table
from algkron.tables.frames import is_labelled, read_frame
from algkron.tables.labels import folded
from algkron.tables.options import Options, named_after
from algkron.tables.questions import levels_option
from algkron.tables.reading import read_with_names
from algkron.tables.sparse import Table


def options_of(model: Model) -> dict[str, Any]:
    """Return what a model says about how to read its data."""
    levels, names = model.states.levels, model.variable_names
    return {"variables": names, "sizes": levels, "flat": len(levels) == 1 and not names}


def observe(model: Model, data: Any) -> Table:
    """Return a table whose cells are states of the model.

    `data` is a table, a path, a DataFrame, or counts. Where both sides have names, variables are
    matched by them, and the table is summed over the others. Otherwise the shapes must be equal.
    """
    found = _with_variables_of(model, _read(model, data))
    found = _with_coordinates_of(model, found)
    if model.level_labels:
        found = _with_labels(found, model.level_labels)
    for group in model.tied_variables:
        found = _tied(found, group, model.states.levels[group[0]])
    if found.unordered and model.depends_on_level_order:
        keys = [key for v, key in enumerate(found.levels) if v in found.unordered]
        raise InputError(
            "the model depends on the order of the levels, and the data give none. Pass "
            f"{levels_option({key: found.levels[key] for key in keys})} to read_table or table, "
            "with the labels in the model's order"
        )
    if options_of(model)["flat"] and len(found.levels) > 1:  # The states are the table's cells.
        states = Product(found.variables.sizes)
        cells = states.indices(found.cells.astype(np.int64))[:, None]
        found = replace(found, levels={0: list(range(states.size))}, cells=cells)
    _require_states(model, found)
    return found


def _read(model: Model, data: Any) -> Table:
    if isinstance(data, Table):
        return data
    if isinstance(data, str | os.PathLike) or is_labelled(data):
        return _read_labelled(model, data)
    if inputs.is_sequence(data) and len(data) == model.size and read_counts(data).ndim == 1:
        counts = dict(zip(model.states, read_counts(data).tolist()))
        return replace(table(counts, sizes=model.states.levels), source="a count for each state")
    if isinstance(data, Mapping) and data and model.named_coordinates:
        states = dict(zip(model.named_coordinates, model.states))
        if data.keys() <= states.keys():
            data = {states[key]: data[key] for key in data}
    return table(data, sizes=model.states.levels if isinstance(data, Mapping) else None)


def _read_labelled(model: Model, data: Any) -> Table:
    options, is_frame = Options(**options_of(model)), is_labelled(data)
    try:
        return read_frame(data, options) if is_frame else read_with_names(data, options)[0]
    except InputError as error:
        call = "table(frame" if is_frame else "read_table(path"
        if options.variables:
            call += f", variables={brief(options.variables)}"
        raise InputError(f"{error}. Any option goes into {call}, ...)") from None


def _with_variables_of(model: Model, data: Table) -> Table:
    """Return the table on the model's variables, in their order."""
    levels, names = model.states.levels, model.variable_names
    if names and any(isinstance(key, str) for key in data.levels):
        data = _renamed(data, named_after(list(data.levels), names))
        return data.select([data.variables.position(name, "the model") for name in names])
    if options_of(model)["flat"] and Product(data.variables.sizes).size == levels[0]:
        return data
    if len(data.levels) != len(levels):
        problem = (
            f"the model has {len(levels)} variables, and the table {len(data.levels)}: "
            f"{brief(data.printed_names)}"
        )
        if len(data.levels) > len(levels):
            first = list(data.levels)[: len(levels)]
            problem += f". To sum over the others, pass the table's .margin({first!r})"
        raise InputError(problem)
    if names:
        require_plain_order(names, "a table with names")
    return _renamed(data, names) if names else data


def _renamed(data: Table, names: Sequence[Any]) -> Table:
    return replace(data, levels=dict(zip(names, data.levels.values())))


def _with_levels(data: Table, position: int, labels: list[Any]) -> Table:
    """Give one variable other levels, among which its own are found whatever their letter case."""
    key = list(data.levels)[position]
    places = {folded(label): i for i, label in enumerate(labels)}
    places |= {str(label): i for i, label in enumerate(labels)}
    moved = [places.get(str(x), places[folded(x)]) for x in data.levels[key]]
    cells = data.cells.astype(np.int64)
    cells[:, position] = np.array(moved)[cells[:, position]]
    table = Table.of(data.levels | {key: labels}, cells, data.counts)
    return replace(data, levels=table.levels, cells=table.cells, counts=table.counts)


def _with_coordinates_of(model: Model, data: Table) -> Table:
    """Match a one-way table to named coordinates, if those are its labels."""
    names, (labels, *others) = model.named_coordinates, data.levels.values()
    if others or not names or not set(labels) <= set(names):
        return data
    return replace(_with_levels(data, 0, list(names)), unordered=frozenset())


def _with_labels(data: Table, labels: Sequence[str]) -> Table:
    """Put the levels in the order of the model's labels, if the data have no others."""
    if {folded(x) for own in data.levels.values() for x in own} <= set(map(folded, labels)):
        for position in range(len(data.levels)):
            if list(data.levels.values())[position] != list(labels):
                data = _with_levels(data, position, list(labels))
        return replace(data, unordered=frozenset())
    return data


def _tied(data: Table, group: Sequence[int], size: int) -> Table:
    """Give the same levels to variables that the model ties together."""
    items = list(data.levels.items())
    lists = [items[v][1] for v in group]
    if all(labels == lists[0] for labels in lists):
        return data
    distinct = all(len(set(map(folded, labels))) == len(labels) for labels in lists)
    key = folded if distinct else str
    union: dict[str, Any] = {}
    for labels in sorted(lists, key=len, reverse=True):
        for label in labels:
            union.setdefault(key(label), label)
    if len(union) <= size:
        for v in group:
            data = _with_levels(data, v, list(union.values()))
        return data
    # Lists in a stated order are matched place by place, unless they disagree about a label.
    placed = {(key(label), i) for labels in lists for i, label in enumerate(labels)}
    if len(placed) == len(union) and data.unordered.isdisjoint(group):
        return data
    remedy = f"Give the same thing the same label, or the model {len(union)} levels"
    if len(union) == sum(map(len, lists)):
        option = levels_option(dict(items[v] for v in group))
        remedy += f"; or list the labels that correspond in the same places, as in {option}"
    raise InputError(
        f"the model pairs the levels of {brief([data.printed_names[v] for v in group])} and has "
        f"{size} of them, but the data have {brief(list(union.values()))}. {remedy}"
    )


def _require_states(model: Model, data: Table) -> None:
    for name, size, wanted in zip(data.printed_names, data.variables.sizes, model.states.levels):
        if size != wanted:
            hint = "; levels= adds unobserved ones" if size < wanted else ""
            raise InputError(
                f"{brief(name)} has {size} levels in the table and {wanted} in the model{hint}"
            )
    for cell, count in () if isinstance(model.states, Product) else data.items():
        if cell not in model.states:
            raise InputError(
                f"the table has {count} cases in {cell}, which is no state of the model"
            )


def flat_counts(model: Model, table: Table) -> np.ndarray:
    """Return the count of each state of the model."""
    limits.require("entries", model.size, "the number of cells")
    counts = np.zeros(model.size, dtype=table.counts.dtype)
    counts[model.states.indices(table.cells.astype(np.int64))] = table.counts
    return counts

"""What the user says about a file or a DataFrame, by options or by the model."""

import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from math import prod
from typing import Any

from algkron.errors import InputError, brief
from algkron.exact import inputs
from algkron.models.variables import Variables, collection, read_facets
from algkron.tables.labels import MISSING

LAYOUTS = ("cases", "cells", "crosstab", "matrix")


@dataclass(frozen=True)
class Options:
    """How to read a table; see `read_table`.

    A model gives its `sizes`, and its names as `variables`. It is `flat` if its states are mere
    column numbers, which fit any table with as many cells. A DataFrame gives the `categories` of
    its columns, which order their levels, but do not say that a total is one.
    """

    count: Any = None
    levels: Any = None
    drop_missing: bool = False
    variables: Any = None
    missing: Any = MISSING
    layout: Any = None
    encoding: Any = None
    sheet: Any = None
    omit: Any = ()
    sizes: tuple[int, ...] | None = None
    flat: bool = False
    categories: Mapping[Any, list[Any]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.layout is not None and self.layout not in LAYOUTS:
            raise InputError(f"layout must be one of {LAYOUTS}, got {brief(self.layout)}")
        implied = "cases" if self.count is False else "cells"
        if self.count is not None and self.layout not in (None, implied):
            raise InputError(f"count={brief(self.count)} contradicts layout={self.layout!r}")
        if not isinstance(self.levels, Mapping | None):
            raise InputError("levels must be a dict that lists a variable's labels under its name")
        inputs.boolean(self.drop_missing, "drop_missing")
        for name in ("missing", "omit"):
            labels = getattr(self, name)
            listed = [labels] if isinstance(labels, str) else collection(labels, name)
            object.__setattr__(self, name, list(map(str, listed)))
        if not isinstance(self.variables, str | None):
            object.__setattr__(self, "variables", collection(self.variables, "variables"))
        given = {key: inputs.sequence(x, "levels") for key, x in (self.levels or {}).items()}
        object.__setattr__(self, "levels", given)

    @property
    def says_list(self) -> bool:
        """Whether the user has said that each row is a case or a cell."""
        return self.count is not None or self.layout in ("cases", "cells")

    @property
    def wanted(self) -> list[Any]:
        """The names in `variables`, in order. In a string of facets, numbers are no names."""
        if not isinstance(self.variables, str):
            return self.variables or []
        words = re.findall(r"[^\[\],\s]+", self.variables)
        return list(dict.fromkeys(word for word in words if not word.isdecimal()))

    def mentioned(self, names: Sequence[Hashable]) -> set[int]:
        """Return the positions of the names that `variables` or `levels` call variables."""
        known = lookup(names)
        found = {known.find(name) for name in [*self.wanted, *self.levels]}
        if isinstance(self.variables, str):  # Facets may run letters together, or hold spaces.
            for text in re.findall(r"\[([^\[\]]*)\]", self.variables):
                found.update(known.named_in(text)[0])
        return {place for place in found if place is not None}

    def finds_variables(self, names: Sequence[Hashable]) -> bool:
        """Tell whether every variable that is asked for is among these names."""
        try:
            self.chosen(names)
        except InputError:
            return False
        return True

    def chosen(self, names: Sequence[Hashable]) -> list[int]:
        """Return the positions of the variables to keep."""
        facets = self.variables if isinstance(self.variables, str) else [self.variables or []]
        kept = {v for facet in read_facets(facets, lookup(names)) for v in facet}
        return sorted(kept or range(len(names)))

    def given(self, names: Sequence[Hashable]) -> dict[Any, list[Any]]:
        """Return the levels that were listed, under the variables' own names."""
        known, found = lookup(names), {}
        for key, labels in self.levels.items():
            is_printed = re.fullmatch(r"\[[0-9]+\]", str(key))  # as an unnamed variable is
            v = read_facets(key, known)[0][0] if is_printed else known.position(key, "levels")
            found[names[v]] = labels
        return found

    def room(self, names: Sequence[Hashable]) -> dict[Any, int]:
        """Return the number of levels that the model has for each variable that it takes."""
        if self.sizes is None:
            return {}
        if self.variables and any(isinstance(name, str) for name in names):
            known = lookup(named_after(names, self.wanted))
            places = [known.find(name) for name in self.wanted]
            return {names[v]: size for v, size in zip(places, self.sizes) if v is not None}
        return dict(zip(names, self.sizes)) if len(names) == len(self.sizes) else {}

    def fits(self, names: Sequence[Hashable], sizes: Sequence[set[int]]) -> bool:
        """Tell whether the model fits some variables, each with one of several sizes."""
        if self.sizes is None:
            return False
        if self.flat and len(names) > 1:
            return self.sizes[0] in (prod(map(min, sizes)), prod(map(max, sizes)))
        room, possible = self.room(names), dict(zip(names, sizes))
        return len(room) == len(self.sizes) and all(room[name] in possible[name] for name in room)


def lookup(names: Sequence[Hashable]) -> Variables:
    """Return variables that serve only to find a name's position."""
    return Variables((1,) * len(names), tuple(names))


def named_after(keys: Sequence[Hashable], names: Sequence[Hashable]) -> list[Hashable]:
    """Give the variables that have no name, in order, those of `names` that no variable has."""
    known = lookup(keys)
    spare = iter([name for name in names if isinstance(name, str) and known.find(name) is None])
    return [key if isinstance(key, str) else next(spare, key) for key in keys]

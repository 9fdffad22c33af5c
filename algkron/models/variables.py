"""Reading variables, facets and graphs as users write them."""

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from algkron import limits
from algkron.errors import InputError, brief
from algkron.exact import inputs
from algkron.models.states import Product
from algkron.programs.names import natural_key

Face = tuple[int, ...]


@dataclass(frozen=True)
class Variables:
    """The number of levels of each variable, and the keys by which users refer to them."""

    sizes: tuple[int, ...]
    keys: tuple[Hashable, ...] | None = None

    @property
    def names(self) -> tuple[str, ...] | None:
        """The keys if all are text; other keys serve only to read the input."""
        if self.keys is None or not all(isinstance(key, str) for key in self.keys):
            return None
        return tuple(map(str, self.keys))

    @cached_property
    def _positions(self) -> dict[Hashable, int]:
        return {key: i for i, key in enumerate(self.keys or range(len(self.sizes)))}

    @property
    def literal(self) -> object:
        """The sizes as a model's text gives them."""
        return dict(zip(self.names, self.sizes)) if self.names else list(self.sizes)

    def spelled(self, positions: Iterable[int]) -> list[Any]:
        """Return variables as a model's text refers to them."""
        keys = self.names or range(len(self.sizes))
        return [keys[v] for v in positions]

    def find(self, key: Any) -> int | None:
        """Return the position of the variable with this key, if there is one."""
        usable = isinstance(key, Hashable) and not isinstance(key, bool)
        if usable and key not in self._positions and isinstance(key, str) and len(key) > 1:
            return self._caseless.get(key.casefold())
        return self._positions.get(key) if usable else None

    @cached_property
    def _caseless(self) -> dict[str, int | None]:
        found: dict[str, int | None] = {}
        for key, position in self._positions.items():
            if isinstance(key, str):
                found[key.casefold()] = None if key.casefold() in found else position
        return found

    def named_in(self, text: str) -> tuple[list[int], list[str]]:
        """Return the positions of the names in the text of a facet, and its other words."""
        pieces = [text] if self.find(text.strip()) is not None else text.split(",")
        words = []
        for piece in map(str.strip, pieces):
            words += [piece] if self.find(piece) is not None else piece.split()
        named, rest = [], []
        for word in words:
            if self.find(word) is not None:
                named.append(self.position(word, "a facet"))
            elif all(self.find(letter) is not None for letter in word):
                named += [self.position(letter, "a facet") for letter in word]
            else:
                rest.append(word)
        return named, rest

    def position(self, key: Any, where: str) -> int:
        """Return the position of a variable, or explain that there is none."""
        position = self.find(key)
        if position is None:
            known = brief(list(self.keys)) if self.keys else f"0 to {len(self.sizes) - 1}"
            raise InputError(f"{where} names {brief(key)}, which is no variable; they are {known}")
        return position


def read_sizes(sizes: Any) -> Variables:
    """Read a list of numbers of levels, or a dict of them by name."""
    named = isinstance(sizes, Mapping)
    values = list(sizes.values()) if named else inputs.sequence(sizes, "the sizes")
    if not values:
        raise InputError("a model needs at least one variable")
    limits.require("variables", len(values), "the number of variables")
    levels = tuple(inputs.integer(value, "a variable's size", minimum=1) for value in values)
    if max(levels) >= 2**62:
        raise InputError("a variable's size must be below 2^62")
    return Variables(levels, tuple(sizes) if named else None)


def collection(value: Any, what: str) -> list[Any]:
    """Read a collection whose order does not matter."""
    return list(value) if isinstance(value, Set) else inputs.sequence(value, what)


def read_words(words: Any, sizes: tuple[int, ...] | None = None) -> np.ndarray:
    """Read words of one length, each a list of levels or a string of digits, as rows."""
    if (
        isinstance(words, np.ndarray)
        and words.dtype.kind in "iub"
        and words.ndim == 2
        and words.size
    ):
        fits = not sizes or (len(sizes) == words.shape[1] and (words.max(axis=0) < sizes).all())
        if fits and words.min() >= 0 and words.max() < 2**62:
            return words.astype(np.int64)
    rows = [
        [
            inputs.integer(x, "a level index", 0)
            for x in (w if isinstance(w, str) else inputs.sequence(w, "a word"))
        ]
        for w in collection(words, "the words")
    ]
    if not rows or not rows[0]:
        raise InputError("expected at least one word, of at least one letter")
    for row in rows:
        if len(row) != len(rows[0]):
            raise InputError(f"the words have unequal lengths: {brief(rows[0])} and {brief(row)}")
        levels = sizes or (2**62,) * len(row)
        if row not in Product(levels):
            raise InputError(f"the word {brief(row)} does not fit the sizes {brief(list(levels))}")
    return np.array(rows, dtype=np.int64)


def read_facets(facets: Any, variables: Variables) -> list[Face]:
    """Read lists of variables, or the textbook string "[12][13]", as sorted positions."""
    if isinstance(facets, str):
        read = [_read_bracket(text, variables) for text in _brackets(facets)]
        groups = [named + numbered for named, numbered in read]
        by_name = {v for named, _ in read for v in named}
        for v in by_name.intersection(v for _, numbered in read for v in numbered):
            raise InputError(
                f"the facets {brief(facets)} give the variable {(variables.keys or ())[v]} both by "
                f"its name and as {v + 1}, since numbers in brackets count from 1"
            )
    else:
        listed = collection(facets, "the facets")
        size = sum(len(facet) for facet in listed if isinstance(facet, list | tuple))
        limits.require("entries", size, "the total length of the facets")
        groups = [
            [variables.position(key, "a facet") for key in collection(facet, "a facet")]
            for facet in listed
        ]
    for group in groups:
        if len(set(group)) < len(group):
            raise InputError(f"a facet names a variable twice, in {brief(facets)}")
    return [tuple(sorted(group)) for group in groups]


def require_plain_order(names: Sequence[str], remedy: str) -> None:
    """Refuse to match data by position to names that are sorted as x1, x10, x2."""
    if list(names) == sorted(names) != sorted(names, key=natural_key):
        raise InputError(
            f"the model's variables are in the order {brief(list(names))}, and the data have no "
            f"names that say theirs; pass {remedy}"
        )


def read_hidden(hidden: Any, variables: Variables) -> Face:
    """Read the hidden variables as sorted positions; at least one variable must remain."""
    single = isinstance(hidden, str | int)
    keys = [hidden] if single else collection(hidden, "the hidden variables")
    positions = sorted({variables.position(key, "hidden") for key in keys})
    if len(positions) == len(variables.sizes):
        raise InputError("every variable is hidden; at least one must be observed")
    return tuple(positions)


def _brackets(text: str) -> list[str]:
    bracket = r"\[([^\[\]]*)\]"
    if re.sub(rf"{bracket}|[\s,]", "", text) or not text.strip():
        raise InputError(f"cannot read the facets {brief(text)}; write them like '[12][13][23]'")
    return re.findall(bracket, text)


def _read_bracket(text: str, variables: Variables) -> tuple[list[int], list[int]]:
    """Return the positions of the variables that a bracket gives by name, and by number."""
    count, numbered = len(variables.sizes), []
    named, rest = variables.named_in(text)
    for word in rest:
        if not re.fullmatch(r"[0-9]{1,18}", word):
            variables.position(word, f"the facet [{text}]")
        for number in [int(word)] if count >= 10 else map(int, word):
            if not 1 <= number <= count:
                hint = "; separate numbers, as in '[1 2]'" if count >= 10 else ""
                raise InputError(
                    f"the facet [{text}] names {number}, which is no variable: "
                    f"this notation counts from 1 to {count}{hint}"
                )
            numbered.append(number - 1)
    return named, numbered


def maximal(faces: Iterable[Face]) -> tuple[Face, ...]:
    """Return the nonempty faces that lie in no other, sorted."""
    kept: list[Face] = []
    holders: dict[int, set[int]] = {}
    for face in sorted(set(faces) - {()}, key=len, reverse=True):
        if kept and len(kept[0]) > len(face):
            candidates = sorted((holders.get(v, set()) for v in face), key=len)
            if set.intersection(*candidates):
                continue
        for v in face:
            holders.setdefault(v, set()).add(len(kept))
        kept.append(face)
    return tuple(sorted(kept))


def components(faces: Iterable[Sequence[int]]) -> list[Face]:
    """Return the vertex sets of the connected components of some faces, sorted."""
    groups: dict[int, set[int]] = {}
    for face in filter(None, faces):
        touched = {id(group): group for group in (groups.setdefault(v, {v}) for v in face)}
        *smaller, largest = sorted(touched.values(), key=len)
        for group in smaller:
            largest |= group
            groups.update(dict.fromkeys(group, largest))
    return sorted(tuple(sorted(group)) for group in {id(g): g for g in groups.values()}.values())


def read_graph(graph: Any, sizes: Any = 2) -> tuple[Variables, list[tuple[int, int]]]:
    """Read a NetworkX graph or a list of edges; return its variables and edges by position.

    In a list, an entry with one node stands for that node alone.
    """
    if hasattr(graph, "nodes") and hasattr(graph, "edges"):
        entries = [[node] for node in graph.nodes] + [list(edge) for edge in graph.edges()]
    else:
        entries = [collection(edge, "an edge") for edge in collection(graph, "the graph")]
    for entry in entries:
        if len(entry) not in (1, 2):
            raise InputError(f"an edge joins two nodes, got {brief(entry)}")
    if not isinstance(sizes, Mapping):
        try:
            nodes = sorted({node for entry in entries for node in entry})
        except TypeError:
            raise InputError(
                "the nodes are of kinds that cannot be sorted; name them alike"
            ) from None
        listed = inputs.is_sequence(sizes)
        values = inputs.sequence(sizes, "the sizes") if listed else [sizes] * len(nodes)
        if len(values) > len(nodes) and set(nodes) <= set(range(len(values))):
            nodes = list(range(len(values)))
        if len(values) != len(nodes):
            raise InputError(f"there are {len(values)} sizes for {len(nodes)} nodes")
        sizes = dict(zip(nodes, values))
    variables = read_sizes(sizes)
    ends = [[variables.position(node, "the graph") for node in entry] for entry in entries]
    for entry, pair in zip(entries, ends):
        if len(set(pair)) < len(pair):
            raise InputError(
                f"the graph has a loop (a cycle of one edge) at node {brief(entry[0])}"
            )
    return variables, sorted({(pair[0], pair[1]) for pair in ends if len(pair) == 2})

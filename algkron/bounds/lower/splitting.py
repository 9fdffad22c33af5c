"""The search for a proof by splitting; `standalone/splitting_checker.py` has the rule.

A table is split near the middle of a variable with many levels, and each kind of item is sent in
proportion to the sides' sizes. Then both sides are about as full as the whole, and again look like
a table in general position. The same few tables recur, so the proof is a small graph.
"""

import random
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from heapq import nlargest
from math import prod
from typing import NamedTuple

from algkron.base.budget import Budget, Spent
from algkron.certificates.format import Json
from algkron.certificates.rules.splitting import Splitting, rank
from algkron.certificates.standalone import splitting_checker as rule
from algkron.certificates.standalone.splitting_checker import Table
from algkron.models.hierarchical import Hierarchical

PRIME = 32003  # Short numbers keep the certificate small. An unlucky rank only costs a retry.

_CUTS = 4  # places to cut a variable, from the middle outwards
_SHIFTS = (0, 1, -1)  # items that go left beyond their share


class Round(NamedTuple):
    """A table of up to `leaf` cells gets a rank, and a larger one so many `tries` at a split.

    In a table with `many` variables or more, one is split to the end before the next.
    """

    leaf: int
    tries: int
    many: int


# Each round starts from what the earlier ones proved. Most tables need only the first.
ROUNDS = (
    Round(leaf=32, tries=1, many=4),
    Round(leaf=32, tries=1, many=6),
    Round(leaf=64, tries=2, many=4),
    Round(leaf=64, tries=2, many=6),
    Round(leaf=200, tries=6, many=4),
    Round(leaf=600, tries=6, many=4),
)


class _Split(NamedTuple):
    """`left` levels of a `variable` get `sent` items of each kind. A count allows `hope`."""

    hope: int
    variable: int
    left: int
    sent: list[int]


class _Proved(NamedTuple):
    """A lower bound for a table, and its step, which refers to the tables `then` by themselves."""

    value: int
    step: Json
    then: tuple[Table, ...] = ()


# Solving a table asks for other tables, each with the value that is needed of it.
_Solving = Generator[tuple[Table, int], None, None]


def _count(table: Table) -> int:
    """Return the dimension that the items would span if they were independent."""
    return sum(count * rule.dimension(kind, table.sizes) for kind, count in table.items)


def _variables(table: Table, whole: tuple[int, ...], many: int) -> list[int]:
    """Return the two variables that are best to split.

    Splitting the widest keeps a table balanced, and so free of defects. But each half-split
    variable doubles the number of different tables, so among many variables one is finished first.
    """
    sizes = table.sizes
    left = [i for i, size in enumerate(sizes) if size > 1]
    if len(left) >= many:
        return nlargest(2, left, key=lambda i: (sizes[i] < whole[i], sizes[i], i))
    return nlargest(2, left, key=lambda i: (sizes[i], i))


def _splits(table: Table, variables: list[int]) -> Iterator[tuple[tuple[int, ...], _Split]]:
    """Yield some splits, each after a key that sorts the more promising ones first."""
    sizes, cells, total = table.sizes, prod(table.sizes), _count(table)
    for choice, i in enumerate(variables):
        # An item's star goes to both sides, level by level. Only the rest of it is sent.
        stars = [rule.dimension(rule.star(kind, i), sizes) for kind, _ in table.items]
        rests = [rule.dimension(kind, sizes) - s for (kind, _), s in zip(table.items, stars)]
        shared = sum(count * s for (_, count), s in zip(table.items, stars))
        middle = sizes[i] // 2
        for left in range(middle, max(middle - _CUTS, 0), -1):
            room = cells // sizes[i] * left
            for shift in _SHIFTS:
                sent = _shares(table, rests, left, sizes[i], shift)
                load = shared // sizes[i] * left + sum(n * rest for n, rest in zip(sent, rests))
                hope = min(room, load) + min(cells - room, total - load)
                yield (-hope, abs(shift), choice, middle - left), _Split(hope, i, left, sent)


def _shares(table: Table, rests: list[int], left: int, levels: int, shift: int) -> list[int]:
    """Send left/levels of each kind, and carry each rounding error on to the next kind."""
    sent = [0] * len(rests)
    owed = shift * max(rests) * levels  # in units of 1/levels of a dimension
    for k in sorted(range(len(rests)), key=rests.__getitem__, reverse=True):
        if unit := rests[k] * levels:
            count = table.items[k][1]
            owed += count * rests[k] * left
            sent[k] = min(count, max(0, (2 * owed + unit) // (2 * unit)))
            owed -= sent[k] * unit
    return sent


class _Search:
    """Depth first, with the best proof so far kept for each table."""

    def __init__(self, model: rule.Kind, first: Table, rng: random.Random, budget: Budget) -> None:
        self.model = model
        self.first = first
        self.rng = rng
        self.budget = budget
        self.proved: dict[Table, _Proved] = {}
        self._round = ROUNDS[0]
        self._exhausted: set[Table] = set()

    def run(self, need: int, effort: Round) -> None:
        """Keep the stack by hand, since a table of a thousand bits is split a thousand deep."""
        self._round = effort
        self._exhausted.clear()
        stack = [self._solve(self.first, need)]
        while stack:
            if (wanted := next(stack[-1], None)) is None:
                stack.pop()
            else:
                stack.append(self._solve(*wanted))

    def _value(self, table: Table) -> int:
        return self.proved[table].value if table in self.proved else 0

    def _solve(self, table: Table, need: int) -> _Solving:
        need = min(need, _count(table))
        if self._value(table) >= need or table in self._exhausted:
            return
        faces = sum(len(kind) for kind, _ in table.items)
        if prod(table.sizes) <= self._round.leaf:
            self._take_rank(table)
        else:
            self.budget.spend(100 + 40 * len(table.items) + faces + len(table.sizes) / 2)
            yield from self._try_splits(table, need)
        if self._value(table) < need:
            self._exhausted.add(table)

    def _try_splits(self, table: Table, need: int) -> _Solving:
        variables = _variables(table, self.first.sizes, self._round.many)
        options = [split for _, split in sorted(_splits(table, variables))]
        distinct = [split for k, split in enumerate(options) if split not in options[:k]]
        for hope, i, left, sent in distinct[: self._round.tries]:
            if hope <= self._value(table):
                return
            halves = rule.sides(table, i, left, sent)
            value = 0
            for half, points in halves:
                cells = prod(half.sizes)
                yield half, cells - points
                value += min(cells, self._value(half) + points)
            if value > self._value(table):
                step = {"variable": i, "left": left, "sent": sent}
                self.proved[table] = _Proved(value, step, tuple(half for half, _ in halves))
            if value >= need:
                return

    def _take_rank(self, table: Table) -> None:
        cells = prod(table.sizes)
        width = len(rule.basis(self.model, table.sizes))
        # The checker takes up to 8 rows for each cell. A kind gets about twice what could fill all.
        points, room = [], 8 * cells
        for kind, count in table.items:
            size = rule.dimension(kind, table.sizes)
            number = min(count, 2 * cells // size + 1, room // size)
            room -= number * size
            points.append([self.rng.choices(range(1, PRIME), k=width) for _ in range(number)])
        entries = (8 * cells - room) * cells
        products = sum(map(len, points)) * sum(map(len, rule.basis(self.model, table.sizes)))
        self.budget.spend(100 + entries * (0.1 + cells / 4000) + products / 8)
        value = rank(rule.rows(self.model, table, points, PRIME), PRIME)
        if value > self._value(table):
            self.proved[table] = _Proved(value, {"points": points})

    def steps(self) -> list[Json]:
        """List the steps that the first table rests on. Larger tables come before their sides."""
        reached, waiting = {self.first: None}, [self.first]
        while waiting:
            for half in self.proved[waiting.pop()].then:
                if half in self.proved and half not in reached:
                    reached[half] = None
                    waiting.append(half)
        tables = sorted(reached, key=lambda table: -prod(table.sizes))
        number = {table: k for k, table in enumerate(tables)}
        found = map(self.proved.__getitem__, tables)
        return [
            step | ({"then": list(map(number.get, then))} if then else {})
            for _, step, then in found
        ]


def search(
    visible: Hierarchical,
    count: int,
    goal: int,
    rng: random.Random,
    budget: Budget,
    rounds: Sequence[Round] = ROUNDS,
) -> tuple[int, Splitting] | None:
    """Return a lower bound on the mixture's dimension, with its evidence. Stop at `goal`."""
    if not budget.affords(sum(2 ** min(len(facet), 64) for facet in visible.facets) * 2):
        return None
    sizes, facets = list(visible.sizes), list(map(list, visible.facets))
    model, table = rule.start(sizes, facets, count)
    searching = _Search(model, table, rng, budget)
    with suppress(Spent):
        for effort in rounds:
            searching.run(goal + 1, effort)
    if table not in searching.proved:
        return None
    evidence = Splitting(sizes, facets, count, PRIME, searching.steps())
    # The search only proposes. The value is the checker's.
    return evidence.tables()[0][1] - 1, evidence

"""Check a splitting certificate of algkron, with the standard library alone.

    python3 check.py proof.json     exits with 0 only if the claim is proved

The claim bounds the dimension, in projective space, of the mixture of r `components` of the
hierarchical model D with the given `sizes` and `facets`. The field `model` is not read here. If the
upper bound is by count, both bounds hold also for each Kronecker model with the visible part D and
a hidden part of rank r with positive weights, such as an RBM: see "the ball bound" in the manual.

For a subcomplex K of D, let V(K) be the sums of functions of K's faces. An *item* of kind K is the
space f V(K), where f is a general point of D's cone, a different one for each item. By Terracini's
lemma, the cone over the mixture has the dimension of a sum of r items of kind D.

Split the levels of a variable i in two, and send each item to one side: multiply f by e on the
other. As e -> 0, the item tends to a space that holds an item of kind K on its own side, and one
of kind star(i, K) on the other. Dimensions only fall in a limit, and the sides share no cell, so
lower bounds for the two sides add up. A small table is settled by a rank at one point modulo a
prime, which can only be too low.
"""

import json
import sys
from collections import Counter
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import combinations, product
from math import isqrt, prod
from typing import Any, NamedTuple

# A certificate past one of these limits is refused, which says nothing about its claim.
MAX_BYTES = 50_000_000  # of the file
MAX_WORK = 200_000_000  # faces and matrix entries that are visited
MAX_CELLS = 1000  # of a table that is settled by a rank

Face = tuple[int, ...]
Kind = frozenset[Face]  # a complex, with all its faces
Rank = Callable[[list[list[int]], int], int]
POINT: Kind = frozenset({()})


class Rejected(Exception):
    """The certificate does not prove its claim."""


def require(condition: object, reason: str) -> None:
    """Reject a proof that has a gap."""
    if not condition:
        raise Rejected(reason)


def expect(condition: object, what: str) -> None:
    """Reject a certificate that is malformed, or past a limit."""
    if not condition:
        raise Rejected(f"expected {what}")


def fields(value: Any, names: str) -> list[Any]:
    expect(isinstance(value, dict) and set(value) == set(names.split()), f"the fields {names}")
    return [value[name] for name in names.split()]


def listed(value: Any, length: int | None = None) -> list[Any]:
    expect(isinstance(value, list) and length in (None, len(value)), "a list of the right length")
    return value


def integer(value: Any, low: int = 0, high: float = float("inf")) -> int:
    expect(type(value) is int and low <= value < high, f"an integer from {low}, and below {high}")
    return value


class Table(NamedTuple):
    """The numbers of levels, and how many items there are of each kind, largest kind first."""

    sizes: tuple[int, ...]
    items: tuple[tuple[Kind, int], ...]


@lru_cache(4096)
def dimension(kind: Kind, sizes: tuple[int, ...]) -> int:
    return sum(prod([sizes[i] - 1 for i in face]) for face in kind)


@lru_cache(4096)
def star(kind: Kind, i: int) -> Kind:
    """Return the faces that lie in a facet with i. There are none if no facet has i."""
    holding = [face for face in kind if i in face]
    return frozenset(holding + [tuple(j for j in face if j != i) for face in holding])


@lru_cache(4096)
def without(kind: Kind, i: int) -> Kind:
    return frozenset(face for face in kind if i not in face)


def side(table: Table, i: int, levels: int, own: Iterable[int]) -> tuple[Table, int]:
    """Return the side with so many levels of i, which gets its `own` items of each kind.

    A variable with one level is dropped. The items that are single points are counted apart.
    """
    counts: Counter[Kind] = Counter()
    for (kind, count), kept in zip(table.items, own):
        for part, number in ((kind, kept), (star(kind, i), count - kept)):
            if part and number:
                counts[without(part, i) if levels == 1 else part] += number
    points = counts.pop(POINT, 0)
    kinds = sorted(counts, key=order)
    sizes = (*table.sizes[:i], levels, *table.sizes[i + 1 :])
    return Table(sizes, tuple((kind, counts[kind]) for kind in kinds)), points


@lru_cache(4096)
def order(kind: Kind) -> tuple[int, list[Face]]:
    return -len(kind), sorted(kind)


def sides(table: Table, i: int, left: int, sent: list[int]) -> list[tuple[Table, int]]:
    """Split off `left` levels of variable i, with `sent` items of each kind."""
    others = [count - number for (_, count), number in zip(table.items, sent)]
    return [side(table, i, left, sent), side(table, i, table.sizes[i] - left, others)]


@lru_cache(256)
def basis(kind: Kind, sizes: tuple[int, ...]) -> list[list[int]]:
    """Return a basis of V(kind), by supports: the cells where a face has given levels, none 0."""
    cells = list(product(*map(range, sizes)))
    supports = []
    for face in sorted(face for face in kind if all(sizes[i] > 1 for i in face)):
        found: dict[tuple[int, ...], list[int]] = {}
        for number, cell in enumerate(cells):
            found.setdefault(tuple([cell[i] for i in face]), []).append(number)
        supports += [support for levels, support in found.items() if all(levels)]
    return supports


def rows(model: Kind, table: Table, points: Any, p: int) -> list[list[int]]:
    """Span some items of each kind. A point has a factor for each support in D's basis."""
    supports, cells = basis(model, table.sizes), prod(table.sizes)
    found: list[list[int]] = []
    for (kind, count), own in zip(table.items, listed(points, len(table.items))):
        require(len(listed(own)) <= count, "a rank uses more items than there are")
        expect(len(found) + len(own) * dimension(kind, table.sizes) <= 8 * cells, "fewer rows")
        for point in own:
            f = [1] * cells
            for factor, support in zip(map(integer, listed(point, len(supports))), supports):
                for cell in support:
                    f[cell] = f[cell] * factor % p
            for support in basis(kind, table.sizes):
                found.append([0] * cells)
                for cell in support:
                    found[-1][cell] = f[cell]
    return found


def rank(matrix: list[list[int]], p: int) -> int:
    """Gaussian elimination modulo p."""
    pivots: dict[int, list[int]] = {}
    for row in matrix:
        for j, pivot in pivots.items():
            if factor := row[j] % p:
                row = [x - factor * y for x, y in zip(row, pivot)]
        if (lead := next((j for j, x in enumerate(row) if x % p), None)) is not None:
            inverse = pow(row[lead], -1, p)
            pivots[lead] = [x * inverse % p for x in row]
    return len(pivots)


def start(sizes: Any, facets: Any, components: Any) -> tuple[Kind, Table]:
    """Return the complex D, and the table of the mixture."""
    sizes = tuple(integer(size, 1) for size in listed(sizes))
    given = [{integer(i, 0, len(sizes)) for i in listed(facet)} for facet in listed(facets)]
    expect(sum(map(len, given)) == sum(map(len, facets)), "no variable twice in a facet")
    groups = [sorted(i for i in group if sizes[i] > 1) for group in given]
    expect(sum(2 ** len(group) for group in groups) <= MAX_WORK // 10, "fewer faces")
    model = POINT.union(*(combinations(g, k + 1) for g in groups for k in range(len(g))))
    # Otherwise f cannot be scaled on one side, and the model does not span its space.
    require(all((i,) in model or n == 1 for i, n in enumerate(sizes)), "a variable is in no facet")
    return model, Table(sizes, ((model, integer(components, 1)),))


def bounds(evidence: Any, rank: Rank = rank) -> list[tuple[Table, int]]:
    """Return the table of each step, with a lower bound on the dimension of its sum of items."""
    by, *mixture, p, steps = fields(evidence, "by sizes facets components prime steps")
    expect(by == "splitting" and listed(steps), 'a lower bound by "splitting", with steps')
    require(all(p % d for d in range(2, isqrt(integer(p, 2, 2**31)) + 1)), f"{p} is not a prime")
    model, first = start(*mixture)
    tables, values, halves, work = {0: first}, [0] * len(steps), [], 0
    for k, step in enumerate(steps):
        expect(k in tables, "an earlier step that leads to each step")
        table, cells = tables[k], prod(tables[k].sizes)
        work += len(table.sizes) + sum(len(kind) for kind, _ in table.items)
        expect(work <= MAX_WORK, "less work")
        if isinstance(step, dict) and "points" in step:
            expect(cells <= MAX_CELLS, f"at most {MAX_CELLS} cells for a rank")
            matrix = rows(model, table, fields(step, "points")[0], p)
            work += len(model) + cells * len(matrix)
            values[k] = rank(matrix, p)
            continue
        i, left, sent, then = fields(step, "variable left sent then")
        integer(left, 1, table.sizes[integer(i, 0, len(table.sizes))])
        for (_, count), number in zip(table.items, listed(sent, len(table.items))):
            require(integer(number) <= count, "more items are sent than there are")
        for (half, points), j in zip(sides(table, i, left, sent), listed(then, 2)):
            if j is not None:
                known = tables.setdefault(integer(j, k + 1, len(steps)), half)
                require(known == half, "one step is used for two different tables")
            halves.append((k, j, points, prod(half.sizes)))
    for k, j, points, cells in reversed(halves):  # A general point adds 1, until all is spanned.
        values[k] += min(cells, points + (0 if j is None else values[j]))
    return [(tables[k], value) for k, value in enumerate(values)]


def upper_bound(table: Table, evidence: Any) -> int:
    """Bound the cone's dimension by a count, or by the rank of a flattening."""
    (model, r), cells = table.items[0], prod(table.sizes)
    if evidence == {"by": "count"}:
        return min(cells, r * dimension(model, table.sizes))
    # For each state of the other variables, the m x n matrix of the two groups has rank r at most.
    by, *groups = fields(evidence, "by left right")
    expect(by == "separation", 'an upper bound by "count" or "separation"')
    a, b = ({integer(i, 0, len(table.sizes)) for i in listed(group)} for group in groups)
    require(all(a.isdisjoint(f) or b.isdisjoint(f) for f in model), "a face meets both groups")
    m, n = (prod(table.sizes[i] for i in group) for group in (a, b))
    k = min(r, m, n)
    return cells // (m * n) * k * (m + n - k)


def check(certificate: Any, rank: Rank = rank) -> str:
    """Return the claim of a certificate in words, or raise Rejected."""
    version, kind, _, claim, evidence = fields(certificate, "format kind model claim evidence")
    expect(integer(version) == 3 and kind == "dimension", "a dimension in format 3")
    lower, upper = map(integer, fields(claim, "lower upper"))
    below, above = fields(evidence, "lower upper")
    table, least = bounds(below, rank)[0]
    require(lower < least, f"the evidence proves the lower bound {least - 1}, not {lower}")
    most = upper_bound(table, above)
    require(upper >= most - 1, f"the evidence proves the upper bound {most - 1}, not {upper}")
    value = lower if lower == upper else f"from {lower} to {upper}"
    model = f"hierarchical({below['sizes']}, {below['facets']})"
    return f"dimension {value}, for mixture({model}, {below['components']})"


if __name__ == "__main__":
    try:
        expect(len(sys.argv) == 2, "one file: python3 check.py proof.json")
        with open(sys.argv[1], "rb") as file:
            print(f"verified: {check(json.loads(file.read(MAX_BYTES)))}")
    except (Rejected, OSError, ValueError, RecursionError, MemoryError) as error:
        sys.exit(f"rejected: {error}")

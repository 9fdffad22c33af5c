"""Uniqueness, identifying equations, containment and toric forms. `--graphs` adds a census."""

import json
import sys
import time
from collections import Counter
from collections.abc import Iterator
from itertools import combinations, permutations
from pathlib import Path

from common import report, report_isolated

import algkron

FOLDER = Path(__file__).parents[1] / "tests/reference"
UNIQUE = [case["model"] for case in json.loads((FOLDER / "uniqueness.json").read_text())["unique"]]
PAPERS = json.loads((FOLDER / "comparisons.json").read_text())
NODES = range(4)

Edges = tuple[tuple[int, int], ...]


def subsets(edges: list[tuple[int, int]]) -> Iterator[Edges]:
    """Yield every set of some edges."""
    for size in range(len(edges) + 1):
        yield from combinations(edges, size)


def mixed_graphs() -> list[tuple[Edges, Edges]]:
    """List the graphs on four nodes, up to isomorphism, with directed and bidirected edges."""

    def renamed(directed: Edges, bidirected: Edges, name: tuple[int, ...]) -> tuple[Edges, Edges]:
        pairs = (sorted((name[i], name[j])) for i, j in bidirected)
        arrows = tuple(sorted((name[i], name[j]) for i, j in directed))
        return arrows, tuple(sorted((i, j) for i, j in pairs))

    seen, found = set(), []
    for directed in subsets(list(permutations(NODES, 2))):
        for bidirected in subsets(list(combinations(NODES, 2))):
            if (directed, bidirected) not in seen:
                found.append((directed, bidirected))
                seen |= {renamed(directed, bidirected, name) for name in permutations(NODES)}
    return found


def census() -> None:
    """Count the preimages of each graph. One with over six edges has too many parameters."""
    tally: Counter[tuple[str, str, float]] = Counter()
    seconds: Counter[str] = Counter()
    for directed, bidirected in mixed_graphs():
        kind = "at most 6 edges" if len(directed) + len(bidirected) <= 6 else "more edges"
        start = time.perf_counter()
        result = algkron.preimages(algkron.sem(4, directed, bidirected))
        seconds[kind] += time.perf_counter() - start
        tally[kind, result.status, result.value] += 1
    for kind, elapsed in seconds.items():
        own = sorted((status, value, n) for (k, status, value), n in tally.items() if k == kind)
        words = ", ".join(f"{n} {status} {value}" for status, value, n in own)
        report(f"mixed graphs on four nodes, {kind}", elapsed, words)


def main() -> None:
    """Time each job in a fresh process."""
    for model in [*UNIQUE, "mixture(independence([100] * 3), 3000)"]:
        report_isolated(model[:60], f"assert preimages({model!r}).status == 'proved'")
    for model in "sem(4, [(0, 1), (0, 2), (1, 2), (2, 3)], [(1, 3)])", "factor_analysis(4, 1)":
        report_isolated(model, f"assert preimages({model!r}).status == 'proved'")
    report_isolated("two mixtures of trees", f"assert not contains(*{PAPERS['hs_pair']!r})")
    report_isolated("three compartments", f"singular_locus({PAPERS['compartment']!r})")
    for model in "hmm(5)", "mixture(independence([4, 4, 4]), 4)", "independence([2] * 8)":
        report_isolated(f"toric_form({model})", f"toric_form({model!r})")
    if "--graphs" in sys.argv:
        census()


if __name__ == "__main__":
    main()

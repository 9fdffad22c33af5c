"""Fits of hierarchical models: the closed form, and iterative scaling."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from algkron import limits, progress
from algkron.inference.fits.drawing import choose
from algkron.marginal.faces import FacialSet
from algkron.models.hierarchical import Hierarchical
from algkron.models.junction import JunctionTree
from algkron.models.states import Product
from algkron.tables.sparse import Table

Evaluate = Callable[[np.ndarray], np.ndarray]
"""The probabilities of some states, given as rows."""

_TOLERANCE = 1e-10  # of the logarithm of a margin, with all later sweeps added up
_ROUNDING = 1e-14
_SETTLED, _LEAST_SHARE = 1e-11, 1e-6  # of a listed cell's change in a sweep, and of its fit
_BETWEEN = 3  # sweeps between two looks at that change


def margin(tree: JunctionTree, table: Table, variables: tuple[int, ...]) -> np.ndarray:
    """Return the share of the cases in each cell of a margin, as fractions."""
    counts = np.zeros(tree.size(variables), dtype=object)
    np.add.at(counts, tree.locate(table.cells, variables), table.counts.astype(object))
    return counts * Fraction(1, table.total)


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return top / np.where(bottom == 0, 1, bottom)


@dataclass(frozen=True, eq=False)
class OnTree:
    """A distribution, by its margins on the cliques and the separators of a junction tree."""

    tree: JunctionTree
    cliques: list[np.ndarray]
    separators: list[np.ndarray]

    def __call__(self, states: np.ndarray) -> np.ndarray:
        """Multiply the cliques' margins, and divide by the separators'."""
        tree = self.tree
        result = self.cliques[0][tree.locate(states, tree.cliques[0])]
        for number in range(1, len(self.cliques)):
            top = self.cliques[number][tree.locate(states, tree.cliques[number])]
            bottom = self.separators[number][tree.locate(states, tree.separators[number])]
            result = result * _ratio(top, bottom)
        return result

    def draw(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Draw one clique after another, given its separator."""
        tree, sizes = self.tree, self.tree.model.sizes
        rows = np.zeros((count, len(sizes)), dtype=np.int64)
        for number, (clique, separator) in enumerate(zip(tree.cliques, tree.separators)):
            order = np.argsort(tree.project(number, separator), kind="stable")
            cells = order.reshape(tree.size(separator), -1)
            given = tree.locate(rows, separator)
            chosen = cells[given, choose(self.cliques[number][cells].astype(float), given, rng)]
            rows[:, clique] = Product(tuple(sizes[v] for v in clique)).at(chosen)
        return rows


def scaled(face: FacialSet, tree: JunctionTree, sweeps: int) -> tuple[Evaluate, float] | None:
    """Scale one margin after another, walking round the tree and passing the change along.

    Return the fit and the largest error in a margin, or None if it is not converging in time.
    The error that is left is judged from how fast the changes shrink, not from their size.
    """
    count, table = len(tree.cliques), face.table
    projected = sum(len(f) * tree.size(c) for c, f in zip(tree.cliques, tree.faces))
    limits.require("entries", max(tree.starts[-1], projected // 8), "the cells of the cliques")
    alive = np.ones(tree.starts[-1], dtype=bool) if face.surviving is None else face.surviving
    cliques = [alive[tree.cells(number)].astype(float) for number in range(count)]
    separators: list[np.ndarray] = [np.ones(tree.size(separator)) for separator in tree.separators]
    own = [tree.project(number, separator) for number, separator in enumerate(tree.separators)]
    above = [tree.project(parent, s) for parent, s in zip(tree.parents, tree.separators)]
    targets = [
        [(tree.project(number, f), margin(tree, table, f).astype(float)) for f in faces]
        for number, faces in enumerate(tree.faces)
    ]

    def cross(number: int, upward: bool) -> None:
        ends = [(number, own[number]), (tree.parents[number], above[number])]
        (source, leaving), (target, arriving) = ends if upward else ends[::-1]
        message = np.bincount(leaving, cliques[source])
        cliques[target] *= _ratio(message, separators[number])[arriving]
        cliques[target] /= cliques[target].sum()
        separators[number] = message

    def fit(number: int) -> float:
        worst = 0.0
        for cells, target in targets[number]:
            current = np.bincount(cells, cliques[number])
            change = _ratio(target, current)
            worst = max(worst, abs(change - 1)[target > 0].max())
            cliques[number] *= change[cells]
        return worst

    children: list[list[int]] = [[] for _ in range(count)]
    for number in reversed(range(1, count)):
        children[tree.parents[number]].append(number)
        cross(number, upward=True)
    history: list[float] = []
    for sweep in range(sweeps):
        worst, stack = fit(0), [(child, False) for child in children[0]]
        while stack:
            number, upward = stack.pop()
            cross(number, upward)
            if not upward:
                worst = max(worst, fit(number))
                stack += [(number, True), *((child, False) for child in children[number])]
        progress.report(f"sweep {sweep + 1}: error {worst:.1e}")
        history.append(worst)
        back = min(sweep, 5)
        rate = (worst / history[-1 - back]) ** (1 / back) if back else 1.0
        if worst < _ROUNDING or (rate < 1 and worst < _TOLERANCE * (1 - rate)):
            break
    else:
        return None
    for number in range(1, count):
        cross(number, upward=False)
    errors = (
        abs(np.bincount(c, clique) - t).max()
        for clique, own in zip(cliques, targets)
        for c, t in own
    )
    return OnTree(tree, cliques, separators), float(max(errors) * table.total)


def scaled_cells(
    model: Hierarchical, states: np.ndarray, counts: np.ndarray, sweeps: int
) -> np.ndarray | None:
    """Fit the counts of a face's listed states. Return None if that is slow, or could mislead.

    A sweep corrects about a cell's share of the cases in its error, at the least. So tiny
    changes show convergence only if no share is tiny.
    """
    strides = np.zeros((len(model.sizes), len(model.facets)), dtype=np.int64)
    for column, facet in enumerate(model.facets):
        stride = 1
        for v in facet:
            strides[v, column], stride = stride, stride * model.sizes[v]
    margins = [(cells, np.bincount(cells, counts)) for cells in strides.T @ states.T]
    means, last = np.ones(len(counts)), np.inf
    with np.errstate(invalid="ignore"):  # 0/0 in a marginal cell that the face does not meet
        for sweep in range(0, sweeps, _BETWEEN):
            for _ in range(_BETWEEN):
                before = means
                for cells, target in margins:
                    means = means * (target / np.bincount(cells, means)).take(cells)
            worst = abs(means / before - 1).max()
            if worst < _SETTLED:
                return means if means.min() > _LEAST_SHARE * counts.sum() else None
            if (
                sweep > 6
                and worst * min(worst / last, 1) ** ((sweeps - sweep) / _BETWEEN) > _SETTLED
            ):
                return None
            last = worst
    return None


def closed_form(tree: JunctionTree, table: Table) -> Evaluate:
    """Return the exact fit of a model whose cliques are facets, or lone uniform variables."""
    limits.require("entries", 10 * tree.starts[-1], "ten times the cells of the cliques")
    cliques = [
        margin(tree, table, faces[0])[tree.project(number, faces[0])]
        * Fraction(tree.size(faces[0]), tree.size(clique))
        for number, (clique, faces) in enumerate(zip(tree.cliques, tree.faces))
    ]
    separators = [margin(tree, table, separator) for separator in tree.separators]
    return OnTree(tree, cliques, separators)

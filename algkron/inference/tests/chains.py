"""Markov chains for a model that has no independent draws. They run until they agree.

Several start from scattered tables. Unless the moves are a Markov basis, a chain may pass through
tables with negative cells, at a price that keeps it near the fibre, and only its visits to the
fibre count. Those have the right distribution, and reach tables that the moves alone cannot.
"""

import random
from typing import NamedTuple

import numpy as np

from algkron import progress
from algkron.exact.sparse import Sparse
from algkron.inference.tests import moves
from algkron.inference.tests.sampling import DRAWS, Sample, in_parallel, require_kept, stream
from algkron.inference.tests.scores import Ordering, score
from algkron.models.toric import Toric
from algkron.polyhedra import solver

CHAINS = 8
BUDGET = 12 * 10**8
"""Steps of all chains together, of some tens of nanoseconds each."""

_POLISH = 15 * 10**7  # further steps that only narrow the interval
_RECORDS = 512  # for each chain in one round
_BATCHES = 8  # of each chain
_EFFECTIVE, _RHAT = 1000, 1.01  # what the statistic must reach
_PROBE_RHAT = 1.05  # and two random combinations of the cells
_SLICE = 10**7  # steps between two looks at Ctrl-C
_CACHED, _MISSES = 200_000, 5  # with more entries than that in the moves, a step costs 5 more
_INTEGER_CELLS = 600  # cells up to which integer programs scatter the starts


class Outcome(NamedTuple):
    """The `sample`, if the chains agreed, and whether the moves are known to connect the fibre."""

    sample: Sample | None
    connected: bool


def _spread(series: np.ndarray, pieces: int) -> float:
    """Return the variance of the means of each chain's pieces, over that of single values."""
    length = series.shape[1] // pieces
    means = series[:, : length * pieces].reshape(-1, length).mean(axis=1)
    return float(means.var(ddof=1) / series.var())


def _is_constant(series: np.ndarray) -> bool:
    return bool(np.ptp(series) <= 1e-9 * abs(series).max())


def rhat(series: np.ndarray) -> float:
    """Return the split R̂ of a value that has a row for each chain."""
    return 1.0 if _is_constant(series) else max(1 - _spread(series, 2), 1e-12) ** -0.5


def effective_size(series: np.ndarray) -> float:
    """Return how many independent draws give as good a mean, by batches and by half chains."""
    if _is_constant(series):
        return series.size
    sizes = (len(series) * k / max(_spread(series, k), 1e-12) for k in (2, _BATCHES))
    return min(series.size, *sizes)


class _Chains:
    """The chains on the cells of the face, and the work that they have done."""

    def __init__(
        self,
        model: Toric,
        counts: np.ndarray,
        fitted: np.ndarray,
        ordering: Ordering,
        keep: bool,
        rng: random.Random,
    ) -> None:
        from algkron.inference.tests.kernel import chains as kernel

        draws = np.random.default_rng(rng.getrandbits(64))
        self.kernel, self.ordering, self.keep, self.alive = kernel, ordering, keep, fitted > 0
        self.pool = pool = moves.find(model, fitted, draws)
        self.fitted, start = fitted[self.alive], counts[self.alive].astype(np.int64)
        self.tilts = np.zeros(len(pool.starts) - 1)
        if model.weights:  # The fitted values are the weights times a point of the torus.
            self.tilts = np.add.reduceat(
                pool.steps * np.log(self.fitted)[pool.cells], pool.starts[:-1]
            )
        self.wide = np.add.reduceat(pool.steps**2 / self.fitted[pool.cells], pool.starts[:-1]) < 0.3
        self.cost = _MISSES * (len(pool.cells) > _CACHED) + float(
            np.mean((np.diff(pool.starts) + 8) / 16 * np.where(self.wide, kernel.GIBBS, 1))
        )
        self.probes = draws.normal(size=(2, len(start))) / np.sqrt(np.maximum(self.fitted, 1))
        self.price = 0.0 if pool.connected else 1 / (4 + (self.fitted < 3).sum())
        self.states, self.work = [stream(rng) for _ in range(CHAINS)], 0.0
        self.tables = np.tile(start, (CHAINS, 1))
        matrix = (
            None if pool.connected or len(start) > _INTEGER_CELLS else model.matrix[:, self.alive]
        )
        for table, state in zip(self.tables[1:], self.states[1:]):
            if matrix is not None and self.fitted.min() < 5:
                costs = draws.normal(size=len(start)) / np.sqrt(self.fitted + 1)
                table[:] = solver.integer_point(Sparse.of(matrix), start, costs, nodes=0)
            kernel.scatter(table, *pool[:3], 20 * len(start), state)
        self.last = self.tables.copy()

    def _one(
        self, chain: int, thinning: int, checks: int, floors: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        listed = self.keep or self.ordering.function is not None
        records = np.zeros((checks, 3))
        tables = np.empty((checks * listed, len(self.fitted)), dtype=np.int64)
        found = self.kernel.run(
            self.tables[chain], self.last[chain], *self.pool[:3], self.tilts, self.wide, floors,
            self.fitted, self.ordering.kind, self.probes, thinning, checks, self.states[chain],
            records, tables,
        )  # fmt: skip
        return records[:found], tables[:found]

    def run(self, thinning: int, checks: int) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """Return each chain's records at its visits to the fibre, and if kept, its tables."""
        floors = (self.price * np.minimum(self.fitted, 1))[self.pool.cells]
        each = thinning * self.cost + len(self.fitted) + 300 * (self.ordering.function is not None)
        length = max(1, int(_SLICE / each))
        pieces: list[list[tuple[np.ndarray, np.ndarray]]] = [[] for _ in range(CHAINS)]
        for start in range(0, checks, length):
            jobs = [(c, thinning, min(length, checks - start), floors) for c in range(CHAINS)]
            for own, (records, tables) in zip(pieces, in_parallel(self._one, jobs)):
                whole = np.zeros((len(tables), len(self.alive)), dtype=np.int64)
                whole[:, self.alive] = tables
                if self.ordering.function is not None:
                    records[:, 0] = self.ordering.apply(whole)
                own.append((records, whole[: len(whole) * self.keep]))
            progress.report(f"chains: {self.work + CHAINS * start * each:,.0f} steps")
        self.work += CHAINS * checks * each
        visits, kept = ([np.vstack([p[k] for p in own]) for own in pieces] for k in (0, 1))
        return visits, kept

    def tune(self, visits: list[np.ndarray], checks: int) -> bool:
        """Change the price of negative cells if too many or too few visits were in the fibre."""
        shares = np.array([len(records) for records in visits]) / checks
        if shares.min() < 0.1:
            self.price /= 2
            self.tables[shares < 0.02] = self.last[shares < 0.02]
            return True
        if shares.min() > 0.6 and 0 < self.price < 0.3:
            self.price *= 1.6
            return True
        return False

    def agree(self, visits: list[np.ndarray]) -> np.ndarray | None:
        """Return the statistic with a row for each chain, if the chains pass every test."""
        length = min(map(len, visits))
        if length < 16 * _BATCHES:
            return None
        values, *probes = np.array([records[-length:] for records in visits]).transpose(2, 0, 1)
        # Ranks, so that a heavy tail or an infinite value hides nothing.
        rounded = values if self.ordering.function else np.round(values, 7)
        _, places, ties = np.unique(rounded, return_inverse=True, return_counts=True)
        ranks = (np.cumsum(ties) - ties / 2)[places].reshape(values.shape)
        moved = self.pool.connected or not _is_constant(probes[0])
        mixed = rhat(ranks) < _RHAT and all(rhat(probe) < _PROBE_RHAT for probe in probes)
        return ranks if moved and mixed and effective_size(ranks) >= _EFFECTIVE else None


def draw(
    model: Toric,
    counts: np.ndarray,
    fitted: np.ndarray,
    ordering: Ordering,
    steps: int | None,
    keep: bool,
    rng: random.Random,
) -> Outcome:
    """Lengthen the chains until they agree, and then record about `steps` tables."""
    wanted = steps or DRAWS
    wanted = require_kept(wanted, model.size, steps is None) if keep else wanted
    chains = _Chains(model, counts, fitted, ordering, keep, rng)
    thinning, connected = len(chains.fitted), chains.pool.connected
    if ordering.function is None:
        observed = sum(score(ordering.kind, x, m) for x, m in zip(counts.tolist(), fitted.tolist()))
    else:
        observed = ordering.apply(counts[None])[0]
    for _ in range(20):
        if not chains.tune(chains.run(thinning, 64)[0], 64):
            break
    budget = BUDGET * max(1, wanted // DRAWS)
    while True:
        before, checks = chains.work, _RECORDS if connected else 2 * _RECORDS
        if 2 * (chains.work + CHAINS * checks * thinning * chains.cost) > 3 * budget:
            return Outcome(None, connected)
        visits, tables = chains.run(thinning, checks)
        if chains.agree(visits) is not None:
            # A fresh run is what counts, since the first was chosen for looking good.
            rounds = wanted / sum(map(len, visits))
            rounds = rounds if steps else min(rounds, _POLISH / (chains.work - before))
            visits, tables = chains.run(thinning, int(checks * max(rounds, 1.5)))
            if (ranks := chains.agree(visits)) is not None:
                break
        chains.tune(visits, checks)
        thinning *= 2
    length = ranks.shape[1]
    values = np.array([records[-length:, 0] for records in visits])
    hits = values >= ordering.threshold(observed, values)
    effective = min(effective_size(ranks), effective_size(hits.astype(float)))
    kept = np.vstack([own[-length:] for own in tables]) if keep else None
    return Outcome(Sample(float(hits.mean()), hits.size, effective, kept), connected)

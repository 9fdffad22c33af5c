"""Following solutions of F(x; u) = 0 as the data u move along a segment, eight paths at a time.

A step is Runge-Kutta of order 4 and then two steps of Newton's method, of which the second must
be far shorter. Each lane has its own path, place and step length.

Solutions may come in families of g dimensions, the fibres of a map. No unknown is fixed then,
since a fixed slice sends paths to infinity. The Jacobian is bordered instead with an orthonormal
basis K of its kernel, so that a step goes across the fibre, and one solve renews K. A slow drift
along the fibre keeps the unknowns near 1.
"""

import numpy as np

from algkron.base.compiling import compiled
from algkron.counts.homotopy.kernel.lanes import (
    conjugate,
    load,
    minus,
    minus_product,
    plus,
    plus_product,
    store,
    times,
    widest,
    zero,
)
from algkron.counts.homotopy.kernel.machine import get, put, run, solve
from algkron.counts.homotopy.stepping import (
    CONTRACTION,
    DRIFT,
    FADING,
    FIRST_STEP,
    FLOOR,
    LANES,
    NOISE,
    SHARE,
    Layout,
)

# What each lane knows of its path.
_PATH, _DONE, _LEFT, _LENGTH, _TAKEN, _FIRST, _SECOND = range(7)


@compiled
def _linearise(
    memory: np.ndarray, rows: np.ndarray, layout: Layout, basis: int, pull: int, renew: bool
) -> None:
    """Solve for Newton's step and for −dx/dt, and with `renew` for the kernel."""
    n, g, order = layout.n, layout.gauge, layout.order
    width = order + 2 + g
    for cell in range(order * width):
        store(memory, cell, zero())
    run(memory, rows)
    for k in range(g):
        row = (order - g + k) * width
        for i in range(n):
            entry = conjugate(load(memory, basis + k * n + i))
            store(memory, row + i, entry)
            if order > n:
                store(memory, i * width + n + k, entry)
        store(memory, row + order + 1, zero() if renew else load(memory, pull + k))
        for lane in range(LANES):
            memory[row + order + 2 + k, lane] = 1.0
    solve(memory, np.int64(0), order, width, width if renew else order + 2)


@compiled
def _orthonormalise(memory: np.ndarray, start: int, n: int, count: int) -> None:
    scratch = len(memory) - 1
    for first in range(start, start + count * n, n):
        for other in range(start, first + 1, n):
            total = zero()
            for i in range(n):
                turned = conjugate(load(memory, other + i))
                total = plus_product(total, turned, load(memory, first + i))
            if other < first:
                for i in range(n):
                    rest = minus_product(load(memory, first + i), total, load(memory, other + i))
                    store(memory, first + i, rest)
        store(memory, scratch, total)
        for lane in range(LANES):
            put(memory, scratch, lane, complex(1 / np.sqrt(memory[scratch, lane])))
        for i in range(first, first + n):
            store(memory, i, times(load(memory, i), load(memory, scratch)))


@compiled
def _measure(
    memory: np.ndarray, start: int, stride: int, units: int, n: int, lengths: np.ndarray
) -> None:
    """Find each lane's largest entry of a vector, times the `units`. NaN spreads."""
    scratch, largest, total = len(memory) - 1, zero(), zero()
    for i in range(n):
        entry = times(load(memory, start + i * stride), load(memory, units + i))
        largest, total = widest(largest, entry), plus(total, entry)
    store(memory, scratch, plus_product(largest, total, zero()))
    for lane in range(LANES):
        lengths[lane] = np.sqrt(memory[scratch, lane])


@compiled
def _prepare(memory: np.ndarray, layout: Layout, state: np.ndarray, care: float) -> None:
    """Choose the units of the errors, and split the speed into a part across and a drift along."""
    n, g, x, factor = layout.n, layout.gauge, layout.own, len(memory) - 2
    speed, slope, total, units, basis = x + n, x + 2 * n, x + 3 * n, x + 4 * n, x + 5 * n
    force, pull = layout.x, basis + 2 * g * n
    for lane in range(LANES):
        mean = 1e-150
        for i in range(n):
            value = get(memory, x + i, lane)
            square = value.real**2 + value.imag**2
            earlier = FADING / memory[units + i, lane] if state[_TAKEN, lane] else 0.0
            memory[units + i, lane] = max(np.sqrt(square), earlier)
            mean += memory[units + i, lane] / n
            # Near 0 the drift turns outwards, since a fibre may end there in a pole.
            put(memory, force + i, lane, value * (1 - 0.02 / (square + 0.01)))
        for i in range(units, units + n):
            memory[i, lane] = 1 / (memory[i, lane] + FLOOR * min(mean, 1.0))
    for i in range(n):
        store(memory, slope + i, load(memory, speed + i))
        store(memory, total + i, zero())
    for k in range(g):
        wanted, present = zero(), zero()
        for i in range(n):
            turned = conjugate(load(memory, basis + k * n + i))
            wanted = plus_product(wanted, turned, load(memory, force + i))
            present = plus_product(present, turned, load(memory, slope + i))
        store(memory, pull + k, wanted)
        for i in range(n):
            along = load(memory, basis + k * n + i)
            store(memory, slope + i, minus_product(load(memory, slope + i), along, present))
            store(memory, total + i, plus_product(load(memory, total + i), along, wanted))
    one = np.int64(1)
    _measure(memory, slope, one, units, n, state[_FIRST])
    _measure(memory, total, one, units, n, state[_SECOND])
    for lane in range(LANES):
        across, along = state[_FIRST, lane], state[_SECOND, lane]
        if state[_TAKEN, lane] == 1:  # The first step had length 0, and found the speed.
            state[_LENGTH, lane] = min(1.0, 0.3 / (care * across + 1e-300))
        rate = min(DRIFT / (state[_LENGTH, lane] + 1e-300), SHARE * across / (along + 1e-300))
        put(memory, factor, lane, complex(rate if state[_LENGTH, lane] else 0.0))
    for k in range(pull, pull + g):
        store(memory, k, times(load(memory, k), load(memory, factor)))
    for i in range(n):
        whole = plus_product(load(memory, slope + i), load(memory, total + i), load(memory, factor))
        store(memory, slope + i, whole)
        store(memory, total + i, whole)


@compiled
def _step(memory: np.ndarray, rows: np.ndarray, layout: Layout, state: np.ndarray) -> None:
    """Try a step in every lane. The new point is left in the program's own unknowns."""
    n, g, order, y = layout.n, layout.gauge, layout.order, layout.x
    x, width = layout.own, order + 2 + g
    slope, total, units, basis = x + 2 * n, x + 3 * n, x + 4 * n, x + 5 * n
    renewed, pull = basis + g * n, basis + 2 * g * n
    origin, factor = pull + g, len(memory) - 2
    # Speeds are kept with their sign reversed, as the solve gives them.
    for stage in range(5):
        share = 0.5 if stage < 2 else 1.0
        for lane in range(LANES):  # The data are measured from the nearer end, for precision.
            done, left = state[_DONE, lane], state[_LEFT, lane]
            ahead = share * state[_LENGTH, lane]
            put(memory, factor, lane, complex(done + ahead if done < left else ahead - left))
        for j in range(layout.data):
            change = load(memory, y + n + layout.data + j)
            value = plus_product(load(memory, origin + j), load(memory, factor), change)
            store(memory, y + n + j, value)
        for lane in range(LANES):
            put(
                memory,
                factor,
                lane,
                complex(state[_LENGTH, lane] * (share if stage < 3 else 1 / 6)),
            )
        for i in range(n if stage < 4 else 0):
            direction = load(memory, (slope if stage < 3 else total) + i)
            store(
                memory, y + i, minus_product(load(memory, x + i), load(memory, factor), direction)
            )
        _linearise(memory, rows, layout, basis, pull, stage == 4)
        for i in range(n):
            if stage < 3:
                direction = load(memory, i * width + order + 1)
                store(memory, slope + i, direction)
                weighted = plus(direction, direction) if stage < 2 else direction
                store(memory, total + i, plus(load(memory, total + i), weighted))
            else:
                store(memory, y + i, minus(load(memory, y + i), load(memory, i * width + order)))
        if stage >= 3:
            _measure(memory, order, width, units, n, state[_FIRST + stage - 3])
    for k in range(g):
        for i in range(n):
            store(memory, renewed + k * n + i, load(memory, i * width + order + 2 + k))
    _orthonormalise(memory, renewed, n, g)


@compiled
def _advance(memory: np.ndarray, layout: Layout, state: np.ndarray, lane: int, care: float) -> int:
    """Take or refuse a lane's step, and choose the next. Return 1 at the end, −1 on failure."""
    n, g, order, x = layout.n, layout.gauge, layout.order, layout.own
    first, second, length = state[_FIRST, lane], state[_SECOND, lane], state[_LENGTH, lane]
    state[_TAKEN, lane] += 1
    contraction = max(second - NOISE, 0.0) / (first + 1e-300)
    excess = care * max(first / FIRST_STEP, contraction / CONTRACTION)
    if second < 1 and (excess < 5 or (length == 0 and first + second < 1e-4)):
        for i in range(n):
            put(memory, x + i, lane, get(memory, layout.x + i, lane))
            put(memory, x + n + i, lane, get(memory, i * (order + 2 + g) + order + 1, lane))
        for i in range(x + 5 * n, x + (5 + g) * n):
            put(memory, i, lane, get(memory, i + g * n, lane))
        if state[_LEFT, lane] == 0:
            return 1
        early = state[_DONE, lane] < state[_LEFT, lane]
        state[_DONE, lane] += length
        state[_LEFT, lane] = 1 - state[_DONE, lane] if early else state[_LEFT, lane] - length
        length *= min(2.5, max(0.5, (excess + 1e-300) ** -0.2))
    elif length == 0:
        return -1
    else:
        length *= 0.4
    done, left = state[_DONE, lane], state[_LEFT, lane]
    state[_LENGTH, lane] = left if 1.1 * length > left else length
    stuck = 0 < length < 1e-13 * min(done, left) or 0 < left < 1e-40
    return -1 if stuck else 0


@compiled
def track(
    memory: np.ndarray,
    rows: np.ndarray,
    layout: Layout,
    data: np.ndarray,
    ends: np.ndarray,
    points: np.ndarray,
    reports: np.ndarray,
    basis: np.ndarray,
    care: float,
    steps: int,
    signals: np.ndarray,
) -> None:
    """Carry `points[p]` from `data[ends[p, 0]]` to `data[ends[p, 1]]`, in place.

    `reports[p]` gets 1 or −1 for success or failure, the share of the way that is left, the last
    Newton step, and the number of steps. `basis` is any g generic vectors. A larger `care` makes
    shorter steps, and a path may take `steps` of them. Setting `signals[0]` stops the work,
    and `signals[1]` counts the paths.
    """
    n, g, x = layout.n, layout.gauge, layout.own
    origin, state = x + (5 + 2 * g) * n + g, np.zeros((8, LANES))
    following, active = 0, 0
    for lane in range(LANES):
        state[_PATH, lane] = -1
    while not signals[0]:
        for lane in range(LANES):
            if state[_PATH, lane] < 0 and following < len(points):
                for k in range(8):
                    state[k, lane] = 0.0
                state[_PATH, lane], state[_LEFT, lane] = following, 1.0
                for i in range(n):
                    put(memory, x + i, lane, points[following, i])
                    put(memory, x + n + i, lane, 0j)
                for i in range(g * n):
                    put(memory, x + 5 * n + i, lane, basis[i])
                source, target = ends[following, 0], ends[following, 1]
                for j in range(layout.data):
                    change = data[target, j] - data[source, j]
                    put(memory, layout.x + n + layout.data + j, lane, change)
                following, active = following + 1, active + 1
            if state[_PATH, lane] >= 0:
                late = int(state[_DONE, lane] >= state[_LEFT, lane])
                for j in range(layout.data):
                    put(memory, origin + j, lane, data[ends[int(state[_PATH, lane]), late], j])
        if not active:
            return
        _prepare(memory, layout, state, care)
        _step(memory, rows, layout, state)
        for lane in range(LANES):
            path = int(state[_PATH, lane])
            outcome = _advance(memory, layout, state, lane, care) if path >= 0 else 0
            outcome = -1 if not outcome and state[_TAKEN, lane] >= steps else outcome
            if path >= 0 and outcome:
                for i in range(n):
                    points[path, i] = get(memory, x + i, lane)
                reports[path, 0], reports[path, 1] = outcome, state[_LEFT, lane]
                reports[path, 2], reports[path, 3] = state[_SECOND, lane], state[_TAKEN, lane]
                state[_PATH, lane], active = -1, active - 1
                signals[1] += 1

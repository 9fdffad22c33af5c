"""Random numbers, and the conditional distribution along a line of tables.

On the line counts + t·steps, the chance of t is e^(t·tilt) over the product of the factorials.
That is log-concave in t. Where `floors` is positive, a count may be negative, and each unit
below zero multiplies the chance by that floor.
"""

import math

import numpy as np

from algkron.base.compiling import compiled
from algkron.inference.tests import scores

Array = np.ndarray

_FAR = 2**60
_NEGLIGIBLE = 1e-12

score = compiled(scores.score)


@compiled
def uniform(state: Array) -> float:
    """Return a number from 0 up to 1, by SplitMix64."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    z = state[0]
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((z ^ (z >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53


@compiled
def _log_quotient(a: int, b: int, floor: float) -> float:
    """Return log(a!/b!), without the cancellation of two large logarithms."""
    below = (min(a, 0) - min(b, 0)) * math.log(floor) if min(a, b) < 0 else 0.0
    a, b = max(a, 0), max(b, 0)
    if min(a, b) < 30:
        return math.lgamma(a + 1.0) - math.lgamma(b + 1.0) + below
    x, y = float(a), float(b)
    rest = (1 / x - 1 / y) / 12 - (1 / (x * x * x) - 1 / (y * y * y)) / 360
    return (y + 0.5) * math.log1p((a - b) / y) + (a - b) * (math.log(x) - 1) + rest


@compiled
def _log_ratio(
    counts: Array, steps: Array, floors: Array, tilt: float, t: int, start: int
) -> float:
    """Return the logarithm of the chance of t over that of `start`."""
    total = (t - start) * tilt
    for j in range(len(steps)):
        total -= _log_quotient(counts[j] + t * steps[j], counts[j] + start * steps[j], floors[j])
    return total


@compiled
def ratio(counts: Array, steps: Array, floors: Array, tilt: float, t: int, sign: int) -> float:
    """Return the chance of t + sign over that of t."""
    top, bottom = 1.0, 1.0
    for j in range(len(steps)):
        count, step = counts[j] + t * steps[j], sign * steps[j]
        if count + step < 0 and floors[j] == 0:
            return 0.0
        for k in range(min(abs(step), 9)):
            factor = count + k + 1 if step > 0 else count - k
            value = factor if factor > 0 else floors[j]
            top, bottom = (top, bottom * value) if step > 0 else (top * value, bottom)
        if abs(step) > 9:
            top = np.inf
    if 1e-250 < top < 1e250 and 1e-250 < bottom < 1e250:
        return top / bottom * (math.exp(sign * tilt) if tilt else 1.0)
    return math.exp(_log_ratio(counts, steps, floors, tilt, t + sign, t))


@compiled
def extent(counts: Array, steps: Array, floors: Array) -> tuple[int, int]:
    """Return the least and the largest t that keep each count without a floor nonnegative."""
    low, high = -_FAR, _FAR
    for j in range(len(steps)):
        if floors[j] == 0 and steps[j] > 0:
            low = max(low, -(counts[j] // steps[j]))
        elif floors[j] == 0:
            high = min(high, counts[j] // -steps[j])
    return low, high


@compiled
def _mode(counts: Array, steps: Array, floors: Array, tilt: float, low: int, high: int) -> int:
    sign = 1 if ratio(counts, steps, floors, tilt, 0, 1) > 1 else -1
    if sign < 0 and ratio(counts, steps, floors, tilt, 0, -1) <= 1:
        return 0
    rising, top, end = 0, 1, high if sign > 0 else -low
    while ratio(counts, steps, floors, tilt, sign * top, sign) > 1:
        rising, top = top, min(2 * top, end)
    while top - rising > 1:
        middle = (rising + top) // 2
        if ratio(counts, steps, floors, tilt, sign * middle, sign) > 1:
            rising = middle
        else:
            top = middle
    return sign * top


@compiled
def draw(counts: Array, steps: Array, floors: Array, tilt: float, state: Array) -> int:
    """Draw t. It is quickest if 0 is near the mode."""
    low, high = extent(counts, steps, floors)
    if low == high:
        return low
    mode, curvature = _mode(counts, steps, floors, tilt, low, high), 0.0
    for j in range(len(steps)):
        curvature += steps[j] ** 2 / (max(counts[j] + mode * steps[j], 0) + 1.0)
    if curvature > 0.25:  # Few values matter: visit them, and keep one in proportion.
        chosen, total = mode, 1.0
        for sign in (1, -1):
            t, weight = mode, 1.0
            while (weight := weight * ratio(counts, steps, floors, tilt, t, sign)) > _NEGLIGIBLE:
                t, total = t + sign, total + weight
                chosen = t if uniform(state) * total < weight else chosen
        return chosen
    # Reject under an envelope that is flat near the mode, and follows a chord beyond.
    reach = int(1.2 / math.sqrt(curvature)) + 1
    right, left = min(reach, high - mode + 1), min(reach, mode - low + 1)
    up = (
        _log_ratio(counts, steps, floors, tilt, mode + right, mode)
        if mode + right <= high
        else -np.inf
    )
    down = (
        _log_ratio(counts, steps, floors, tilt, mode - left, mode)
        if mode - left >= low
        else -np.inf
    )
    flat, above = right + left - 1, math.exp(up) / -math.expm1(up / right)
    whole = flat + above + math.exp(down) / -math.expm1(down / left)
    while True:
        place, bound = uniform(state) * whole, 0.0
        if place < flat:
            t = mode - left + 1 + int(place)
        else:
            sign, width, level = (1, right, up) if place < flat + above else (-1, left, down)
            beyond = int(math.log1p(-uniform(state)) * width / level)
            t, bound = mode + sign * (width + beyond), level * (width + beyond) / width
        height = math.log1p(-uniform(state)) + bound
        if low <= t <= high and height <= _log_ratio(counts, steps, floors, tilt, t, mode):
            return t

"""The search for the centres of the ball bound: a packing if there is room, or else a covering."""

import random
from contextlib import suppress

import numpy as np

from algkron.bounds.lower import codes
from algkron.certificates.rules import balls
from algkron.certificates.rules.balls import Balls
from algkron.errors import TooLargeError
from algkron.models.base import Model
from algkron.models.hierarchical import Hierarchical


def best_balls(
    visible: Hierarchical, count: int, rng: random.Random
) -> tuple[np.ndarray, int, bool]:
    """Return up to `count` centres, the size of their union of balls, and if it is disjoint."""
    centres = codes.pack(visible, count, rng)
    best = centres, len(centres) * visible.rank, True
    if len(centres) < count and best[1] < visible.size:
        with suppress(TooLargeError):
            centres = codes.cover(visible, count)
            best = max(
                best, (centres, balls.union_size(visible, centres), False), key=lambda b: b[1]
            )
    return best


def ball_bound(model: Model, rng: random.Random) -> tuple[int, Balls] | None:
    """Return the lower bound from a union of balls with its evidence, if it applies."""
    if (setting := balls.setting(model)) is None:
        return None
    visible, count = setting
    centres, _, disjoint = best_balls(visible, count, rng)
    # Listing the balls is the cheaper check when they are many and small.
    evidence = Balls(centres.tolist(), disjoint and len(centres) <= 32 * visible.rank)
    return evidence.bound(model), evidence

"""Sets of small integers as arrays of 64-bit words."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from algkron.base.compiling import inlined

ZERO, ONE = np.uint64(0), np.uint64(1)

DONE, PAUSED, FULL, OVERFLOW, CROWDED, UNPAIRED = range(6)
"""Why a kernel returned. After PAUSED, or FULL once it has more room, it carries on. The last two
leave a large batch of work to the threads."""

LARGEST = 2**30
"""No entry may pass this, so that it fits in int32, and a product of two in int64."""


@intrinsic
def population(context: Any, word: Any) -> Any:
    """Count the set bits of a word."""
    return types.int64(types.uint64), lambda _, builder, __, args: builder.ctpop(args[0])


@inlined
def bit(position: int) -> np.uint64:
    """Return the bit of a position within its word."""
    return ONE << np.uint64(position & 63)


@intrinsic
def length(context: Any, number: Any) -> Any:
    """Return the number of binary digits of a nonnegative integer."""

    def generate(target: Any, builder: Any, signature: Any, args: Any) -> Any:
        zeros = builder.ctlz(args[0], target.get_constant(types.boolean, False))
        return builder.sub(target.get_constant(types.int64, 64), zeros)

    return types.int64(types.int64), generate

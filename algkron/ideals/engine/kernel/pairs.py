"""Gebauer and Möller's criteria, which discard most S-pairs before any arithmetic.

Here a leading monomial is a row of `leads`, with one exponent to an entry.
"""

import numpy as np

from algkron.base.compiling import inlined, lean

_ZERO, _ONE = np.uint64(0), np.uint64(1)


@lean
def drop_chained(
    new: int,
    leads: np.ndarray,
    masks: np.ndarray,
    pairs: np.ndarray,
    pair_masks: np.ndarray,
) -> None:
    """Clear the mask of each pair whose lcm is a proper multiple of both its lcms with the new.

    Each bit of a mask says that some exponent reaches some threshold. The new one's is set here.
    """
    thresholds = max(64 // leads.shape[1], 1)
    masks[new] = _ZERO
    for x in range(leads.shape[1]):
        for reached in range(min(leads[new, x], thresholds)):
            masks[new] |= _ONE << np.uint64((x * thresholds + reached) & 63)

    for p in range(len(pair_masks)):
        if masks[new] & ~pair_masks[p] != _ZERO:
            continue
        i, j = pairs[p, 0], pairs[p, 1]
        divides = True
        first_is_smaller = second_is_smaller = False
        for x in range(leads.shape[1]):
            lcm = max(leads[i, x], leads[j, x])
            divides &= leads[new, x] <= lcm
            first_is_smaller |= max(leads[i, x], leads[new, x]) < lcm
            second_is_smaller |= max(leads[j, x], leads[new, x]) < lcm
        if divides and first_is_smaller and second_is_smaller:
            pair_masks[p] = _ZERO


@inlined
def _lcm_divides(i: int, j: int, new: int, leads: np.ndarray) -> bool:
    """Tell whether lcm(i, new) divides lcm(j, new)."""
    for x in range(leads.shape[1]):  # noqa: SIM110  # numba has no generator expressions
        if leads[i, x] > max(leads[j, x], leads[new, x]):
            return False
    return True


@lean
def minimal_partners(
    new: int,
    leads: np.ndarray,
    basis: np.ndarray,
    is_multiple: np.ndarray,
    partners: np.ndarray,
    supports: np.ndarray,
) -> int:
    """List one element of the basis for each minimal lcm with the new monomial; return how many.

    The `supports` are masks of the variables in each lcm/new. `is_multiple` is set for the elements
    that the new monomial divides.
    """
    count = 0
    for is_linear in (True, False):  # The quotients of degree 1 come first, and rule out most.
        for k in range(len(basis)):
            i = basis[k]
            degree = 0
            missing = 0
            for x in range(leads.shape[1]):
                degree += max(leads[i, x] - leads[new, x], 0)
                missing += leads[i, x] < leads[new, x]
            is_multiple[k] = missing == 0
            if (degree == 1) != is_linear:
                continue

            support = _ZERO
            for x in range(leads.shape[1]):
                support |= np.uint64(leads[i, x] > leads[new, x]) << np.uint64(x & 63)
            is_minimal = True
            for m in range(count):
                if supports[m] & ~support == _ZERO and _lcm_divides(partners[m], i, new, leads):
                    is_minimal = False
                    break
            if not is_minimal:
                continue

            kept = 0
            for m in range(count):
                if support & ~supports[m] != _ZERO or not _lcm_divides(i, partners[m], new, leads):
                    partners[kept] = partners[m]
                    supports[kept] = supports[m]
                    kept += 1
            partners[kept] = i
            supports[kept] = support
            count = kept + 1
    return count

"""The error of a p-value that is estimated by sampling."""

import math

_Z = 1.959964


def wilson_interval(share: float, n: float) -> tuple[float, float]:
    """Return Wilson's 95% interval for a share of n trials, with a correction for continuity."""

    def lower(share: float) -> float:
        if (share := share - 0.5 / n) <= 0:
            return 0.0
        spread = _Z * math.sqrt(share * (1 - share) / n + (_Z / (2 * n)) ** 2)
        return (share + _Z**2 / (2 * n) - spread) / (1 + _Z**2 / n)

    return lower(share), 1 - lower(1 - share)

"""What the compiled path tracker and its plain twin share: the rules for a step, and the layout."""

from typing import NamedTuple

LANES = 8
"""The paths that the kernel follows at a time."""

FIRST_STEP, CONTRACTION = 0.004, 0.01  # what the step length aims at; five times that is refused
NOISE = 1e-7  # A Newton step this short says nothing more of the contraction.
FADING = 0.7  # An error is relative to its unknown, or to this share of the last step's unit,
FLOOR = 1e-11  # plus this share of the unknowns' mean size.
DRIFT = 0.15  # the share of the way along the fibre that one step goes, at most,
SHARE = 0.7  # and the drift's speed at most, beside that across


class Layout(NamedTuple):
    """Memory starts with the block [M | F | dF/dt | K's columns], where M has this `order`.

    From the cell `x` on come the program's parameters: n unknowns, `data` numbers, and their
    speeds. The tracker's own cells start at `own`.
    """

    n: int
    gauge: int
    order: int
    data: int
    x: int
    own: int

    @property
    def cells(self) -> int:
        """All the cells, with one for scratch."""
        return self.own + (5 + 2 * self.gauge) * self.n + self.gauge + self.data + 3

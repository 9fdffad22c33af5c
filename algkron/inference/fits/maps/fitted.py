"""What the discrete and the Gaussian fit of a map have in common."""

from functools import cached_property

import numpy as np

from algkron.base.typeset import counted, listing
from algkron.inference.fits import uncertainty
from algkron.inference.fits.maps.problem import Objective
from algkron.inference.fits.maps.search import Maximum

_REGULAR = 1e-9  # the least share of the curvature along a direction that the map must account for


def summary(maximum: Maximum) -> str:
    """Say what kind of maximum a point is."""
    if maximum.status == "global maximum":
        return f"global maximum: {maximum.reason}"
    return f"local maximum, reached by {maximum.reached:,} of {counted(maximum.starts, 'start')}"


class AtTheMaximum:
    """The geometry of a map at the point that was found. `held` as for standard errors."""

    def __init__(self, objective: Objective, maximum: Maximum, held: np.ndarray | None) -> None:
        self.objective, self.maximum, self.held = objective, maximum, held
        self.domain = objective.domain

    @property
    def at_bounds(self) -> tuple[str, ...]:
        """The free parameters that are at a bound."""
        touches = self.domain.box.touches(self.maximum.point)
        return tuple(self.domain.names[i] for i, own in zip(self.domain.free, touches) if own)

    @cached_property
    @np.errstate(all="ignore")
    def _information(self) -> tuple[np.ndarray, int]:
        """The observed information in one case, and the rank of the Jacobian."""
        (_, hessians, scales), expected = self.objective.with_information(self.maximum.point[None])
        units = 1 / np.sqrt(np.where(scales[0] > 0, scales[0], 1))
        shares = np.linalg.eigvalsh(np.nan_to_num(expected[0] * units * units[:, None]))
        return -hessians[0], int((shares > _REGULAR).sum())

    @property
    def irregularity(self) -> str:
        """Why the point is no smooth one inside the model; empty if it is."""
        if names := self.at_bounds:
            return f"{listing(names)} {'is at a bound' if len(names) == 1 else 'are at bounds'}"
        if self.maximum.is_pressed:
            return "the fit is on the boundary"
        if self.domain.free and self._information[1] < self.domain.rank:
            return "the Jacobian drops rank at the fit"
        return ""

    def standard_errors(self, cases: int) -> dict[str, float] | None:
        """Return those of the free parameters, if these are identifiable and the point regular."""
        freedom = len(self.domain.free) - (0 if self.held is None else len(self.held))
        if self.irregularity or self.domain.rank < freedom or not self.domain.free:
            return None
        errors = uncertainty.standard_errors(float(cases) * self._information[0], self.held)
        names = (self.domain.names[i] for i in self.domain.free)
        if errors is None:
            return None
        is_held = np.zeros(len(errors), dtype=bool)  # as the variance of a hidden node is
        for row in () if self.held is None else self.held:
            is_held |= (row != 0) & (np.count_nonzero(row) == 1)
        return {name: x for name, x, own in zip(names, errors.tolist(), is_held) if not own}

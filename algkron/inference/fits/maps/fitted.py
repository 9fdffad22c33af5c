"""What the discrete and the Gaussian fit of a map have in common."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from algkron.base.typeset import counted, listing
from algkron.inference.fits import uncertainty
from algkron.inference.fits.maps.problem import Objective
from algkron.inference.fits.maps.search import Maximum

_REGULAR = 1e-9  # the least share of the curvature along a direction that the map must account for
_NOTHING = 1e-120  # what a complex step may leave of a curvature that is zero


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
        units = 1 / np.sqrt(np.where(scales[0] > _NOTHING, scales[0], 1))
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

    def standard_errors(
        self, cases: int, gradients: Mapping[str, np.ndarray] | None = None
    ) -> dict[str, float] | None:
        """Return those of the free parameters, if these are identifiable and the point regular.

        Functions of them with the given `gradients` get theirs by the delta method.
        """
        freedom = len(self.domain.free) - (0 if self.held is None else len(self.held))
        if self.irregularity or self.domain.rank < freedom or not self.domain.free:
            return None
        covariance = uncertainty.covariance(float(cases) * self._information[0], self.held)
        names = (self.domain.names[i] for i in self.domain.free)
        if covariance is None:
            return None
        errors = np.sqrt(covariance.diagonal())
        is_held = np.zeros(len(errors), dtype=bool)  # as the variance of a hidden node is
        for row in () if self.held is None else self.held:
            is_held |= (row != 0) & (np.count_nonzero(row) == 1)
        found = {name: x for name, x, own in zip(names, errors.tolist(), is_held) if not own}
        found |= {name: float(g @ covariance @ g) ** 0.5 for name, g in (gradients or {}).items()}
        return {name: found[name] for name in self.domain.names if name in found}

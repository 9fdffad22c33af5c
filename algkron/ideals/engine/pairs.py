"""The leading monomials of a growing basis, and the S-pairs that are still to be treated."""

import numpy as np

from algkron.base.arrays import grown
from algkron.ideals.engine.kernel import pairs as kernel
from algkron.ideals.orders import Weights


class Pairs:
    """The `basis` lists the polynomials whose leading monomials are minimal, by their numbers."""

    def __init__(self, grading: Weights) -> None:
        self.basis = np.zeros(0, dtype=np.int64)
        self.leads = np.zeros((0, len(grading)), dtype=np.int32)
        self._lead_masks = np.zeros(0, dtype=np.uint64)
        self._grading = np.array(grading, dtype=np.int64)
        self._count = 0
        self._pairs = np.zeros((0, 2), dtype=np.int64)
        self._degrees = np.zeros(0, dtype=np.int64)
        self._masks = np.zeros(0, dtype=np.uint64)  # of the lcms; zero for a discarded pair

    def __len__(self) -> int:
        return self._count

    def add(self, new: int, lead: np.ndarray) -> np.ndarray:
        """Add a polynomial whose leading monomial m is outside the ideal M of the others.

        Return the minimal generators of M : m.
        """
        self.leads = grown(self.leads, new + 1)
        self._lead_masks = grown(self._lead_masks, new + 1)
        self.leads[new] = lead
        kernel.drop_chained(
            new, self.leads, self._lead_masks, self._pairs, self._masks[: self._count]
        )

        size = len(self.basis)
        is_multiple = np.empty(size, dtype=np.bool_)
        partners = np.empty(size, dtype=np.int64)
        spare = np.empty(size, dtype=np.uint64)
        count = kernel.minimal_partners(new, self.leads, self.basis, is_multiple, partners, spare)
        partners = partners[:count]
        self.basis = np.append(self.basis[~is_multiple], new)

        theirs = self.leads[partners]
        quotients = np.maximum(theirs - self.leads[new], 0)
        share_a_variable = (quotients != theirs).any(axis=1)  # Buchberger's product criterion
        self._append(new, partners[share_a_variable], quotients[share_a_variable])
        return quotients

    def _append(self, new: int, partners: np.ndarray, quotients: np.ndarray) -> None:
        added = slice(self._count, self._count + len(partners))
        self._count += len(partners)
        self._pairs = grown(self._pairs, self._count)
        self._degrees = grown(self._degrees, self._count)
        self._masks = grown(self._masks, self._count)
        self._pairs[added, 0] = partners
        self._pairs[added, 1] = new
        self._degrees[added] = (quotients + self.leads[new]) @ self._grading
        self._masks[added] = self._lead_masks[partners] | self._lead_masks[new]

    def _keep(self, kept: np.ndarray) -> None:
        self._pairs = self._pairs[: self._count][kept]
        self._degrees = self._degrees[: self._count][kept]
        self._masks = self._masks[: self._count][kept]
        self._count = len(self._masks)

    def lowest_degree(self) -> int | None:
        """Return the least degree of an lcm, or None if no pair is left."""
        self._keep(self._masks[: self._count] != 0)
        return int(self._degrees.min()) if self._count else None

    def take(self, degree: int) -> np.ndarray:
        """Remove the pairs of a degree, and return them."""
        chosen = (self._degrees[: self._count] == degree) & (self._masks[: self._count] != 0)
        taken = self._pairs[: self._count][chosen]
        self._keep(~chosen)
        return taken

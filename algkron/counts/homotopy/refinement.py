"""Turning solutions in floats into points that the checker's balls accept.

Gaussian elimination with complete pivoting picks a well-conditioned slice. Newton's method then
refines the point, at doubling precisions until the interval test of `enclosures` succeeds.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from flint import acb

from algkron import progress
from algkron.certificates.enclosures import (
    DEGENERATE,
    Datum,
    Enclosures,
    Point,
    apart,
    centre,
    enclose,
    precision,
)
from algkron.certificates.systems import System
from algkron.counts.homotopy.precise import newton
from algkron.counts.homotopy.tracker import Numeric
from algkron.errors import CertificateError

_BITS = (96, 192, 384, 768)
CHUNK = 128  # solutions whose Jacobians are held at once


def exact(values: np.ndarray) -> list[Datum]:
    """Return the rational numbers that some floats are."""
    return [(Fraction(z.real), Fraction(z.imag)) for z in values.astype(complex).tolist()]


def pivots(matrices: np.ndarray, rank: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows and columns of a well-conditioned minor in each of a stack of matrices."""
    rest = np.nan_to_num(matrices / (np.linalg.norm(matrices, axis=2, keepdims=True) + 1e-300))
    every, chosen = np.arange(len(rest)), np.zeros((2, len(rest), rank), dtype=np.int64)
    taken = np.zeros(rest.shape, dtype=bool)
    for k in range(rank):
        sizes = np.where(taken, -1, np.nan_to_num(abs(rest))).reshape(len(rest), -1)
        chosen[:, :, k] = i, j = np.divmod(sizes.argmax(axis=1), rest.shape[2])
        pivot = rest[every, i, j][:, None] + 1e-300
        rest -= rest[every, :, j][:, :, None] * (rest[every, i] / pivot)[:, None]
        taken[every, i], taken[every, :, j] = True, True
    return np.sort(chosen[0]), np.sort(chosen[1])


def _whole(x: float, bits: int) -> int:
    top, bottom = x.as_integer_ratio()
    return (top << bits) // bottom


class Certified(NamedTuple):
    """Different solutions, with their `boxes` and their `places` among those that were proposed.

    `lost` counts the proposals that were neither proved, nor repeats, nor degenerate.
    """

    points: list[Point]
    boxes: list[list[acb]]
    places: list[int]
    lost: int


class Refiner:
    """Certifies solutions of a system whose ψ has this rank."""

    def __init__(self, system: System, rank: int) -> None:
        self.system, self.rank = system, rank
        self._tangents, self._linearised = Numeric(system.tangents), Numeric(system.linearised)

    def slices(
        self, data: np.ndarray, found: np.ndarray
    ) -> Iterator[tuple[np.ndarray, list[int], list[int]]]:
        """Yield for each point the equations' Jacobian, and the rows and columns of a good minor.

        For a gradient the minor is one of the Jacobian of ψ, and otherwise one of their own.
        """
        system, n = self.system, self.system.n
        sizes = abs(found) + 0.05 * abs(found).sum(axis=1, keepdims=True) / max(n, 1) + 1e-100
        m, count = len(system.image.outputs), len(system.equations.outputs)
        slopes = self._linearised(found, data)[:, count:].reshape(len(found), count, n)
        tangents = self._tangents(found)[:, m:].reshape(len(found), m, n)
        rows, free = pivots((tangents if system.critical else slopes) * sizes[:, None], self.rank)
        return zip(slopes, rows.tolist(), free.tolist())

    def _proposals(self, checker: Enclosures, data: np.ndarray, found: np.ndarray) -> list[Point]:
        """Choose slices, and take a Newton step whose residual is exact."""
        system, bits = self.system, _BITS[0]
        proposals = []
        for x, (matrix, rows, free) in zip(found.tolist(), self.slices(data, found)):
            parts = [[_whole(z.real, bits), _whole(z.imag, bits)] for z in x]
            proposals.append(point := Point(bits, parts, free, rows * system.critical))
            used = free if system.critical else rows
            with suppress(CertificateError, np.linalg.LinAlgError), precision(bits):
                values = enclose(system.equations, centre(point) + checker.data_balls(bits))
                step = np.linalg.solve(matrix[used][:, free], [complex(values[i]) for i in used])
                for i, z in zip(free, step.tolist() if np.isfinite(step).all() else ()):
                    parts[i][0] -= _whole(z.real, bits)
                    parts[i][1] -= _whole(z.imag, bits)
        return proposals

    def certify(self, data: Sequence[Datum], found: np.ndarray) -> Certified:
        """Prove what can be proved of some proposed solutions for these data."""
        checker, floats = Enclosures(self.system, data), np.array([complex(*z) for z in data])

        def proposals() -> Iterator[Point]:
            for start in range(0, len(found), CHUNK):
                progress.report(f"certifying: {start:,} of {len(found):,} solutions")
                yield from self._proposals(checker, floats, found[start : start + CHUNK])

        return settle(checker, proposals())


def _settled(checker: Enclosures, point: Point, least: int) -> tuple[Point, list[acb], acb]:
    """Return a point with its box and its key, at the first precision that is enough."""
    *earlier, last = sorted({max(bits, point.bits, least) for bits in _BITS})

    def at(bits: int) -> tuple[Point, list[acb], acb]:
        finer = (
            point
            if bits == point.bits or not point.free
            else newton(checker, point, bits, bits // 2)
        )
        return finer, (box := checker.box(finer)), checker.key(finer, box)

    for bits in earlier:
        with suppress(CertificateError):
            return at(bits)
    return at(last)


def settle(checker: Enclosures, points: Iterable[Point], least: int = 0) -> Certified:
    """Keep the points that the checker accepts, once refined to at `least` so many bits."""
    settled, lost = [], 0
    for place, point in enumerate(points):
        try:
            settled.append((*_settled(checker, point, least), place))
        except CertificateError as error:
            lost += not str(error).startswith(DEGENERATE)
    kept = [settled[i] for i in apart([key for _, _, key, _ in settled])]
    return Certified([k[0] for k in kept], [k[1] for k in kept], [k[3] for k in kept], lost)

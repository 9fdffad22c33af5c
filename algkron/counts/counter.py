"""Counting the solutions of a model's equations, on the ground of its dimension."""

import random
from collections.abc import Callable
from functools import cached_property

import numpy as np

from algkron.base.results import Status
from algkron.bounds.search import Bound, Search
from algkron.certificates import format, solutions, systems
from algkron.certificates.enclosures import Datum
from algkron.certificates.format import Json
from algkron.counts.homotopy import counting
from algkron.counts.homotopy.counting import Solutions
from algkron.counts.homotopy.monodromy import Graph, Node
from algkron.counts.homotopy.refinement import Certified
from algkron.counts.homotopy.tracker import Tally
from algkron.counts.result import Count
from algkron.errors import PoleError
from algkron.exact.echelon import PRIME_BITS, Echelon
from algkron.exact.fields import WordField
from algkron.exact.modular import random_prime
from algkron.models.base import Model
from algkron.programs.circuit import Circuit
from algkron.programs.derivatives import with_jacobian
from algkron.programs.evaluation import evaluate
from algkron.programs.interpret import degrees
from algkron.programs.program import Program

NOTHING = {"by": "nothing"}


def residues(program: Program, rng: random.Random) -> tuple[WordField, np.ndarray, np.ndarray]:
    """Return a prime field, a random point, and a program's outputs there."""
    circuit, every = Circuit(program), np.arange(len(program.outputs))
    for _ in range(100):
        field = WordField(random_prime(rng, PRIME_BITS))
        point = field.random(rng, program.parameter_count)
        try:
            return field, point[:, 0], evaluate(circuit, field, point, every)
        except PoleError:
            continue
    raise PoleError("every point that was tried is a pole of the equations")


class Counter:
    """One count for one model. `rank` is that of ψ: the dimension, or that of the cone.

    The dimension may be `known` already, with the proof of its upper bound.
    """

    def __init__(
        self,
        model: Model,
        quantity: str,
        rng: random.Random,
        prove: bool = True,
        known: Bound | None = None,
    ) -> None:
        systems.require_small(model)
        self.model, self.quantity, self.rng = model, quantity, rng
        self.subject = systems.subject(model, quantity)
        lower, self.bound = (
            (known, known) if known else Search(rng, prove=prove).bounds(self.subject)
        )
        self.rank = lower.value + self.subject.projective
        self.is_proved = lower.value == self.bound.value
        """Whether the dimension is."""

    @cached_property
    def rows(self) -> list[int]:
        """Independent coordinates, of low degree if that is known, for a section or a fibre."""
        if not solutions.floor(self.quantity):
            return []
        image = systems.cone_map(self.subject)
        n, m = image.parameter_count, len(image.outputs)
        order = np.argsort(np.array(degrees(image, n) or [0] * m, dtype=float), kind="stable")
        while True:
            field, _, values = residues(with_jacobian(image, n), self.rng)
            chosen = Echelon(n, field.prime).extend(values[m:].reshape(m, n)[order]) if n else []
            if len(chosen) >= self.rank:
                return sorted(order[chosen].tolist())

    @cached_property
    def system(self) -> systems.System:
        """The equations."""
        return systems.system(self.subject, self.quantity, self.rows)

    @cached_property
    def graph(self) -> Graph:
        """The search."""
        draws = np.random.default_rng(self.rng.getrandbits(64))
        return Graph(self.system, self.rank, draws)

    def result(
        self,
        value: float,
        lower: float,
        evidence: Json,
        found: Solutions | None = None,
        reason: str = "",
    ) -> Count:
        """Assemble the result, with its certificate."""
        upper, tally = None, found.graph.tracker.tally if found else Tally()
        if evidence["by"] == "solutions" and lower:
            upper = solutions.ceiling(self.subject, self.quantity, self.system, self.rank)
        status: Status = "proved" if lower in (upper, float("inf")) else "probable"
        if found and not found.finished and status != "proved":
            status, value = "bounds", lower
            reason = "too many paths failed for a count"
            if found.graph.count > found.graph.most:
                reason = (
                    f"the search stopped past {found.graph.most:,} solutions; to go on, raise "
                    "the limits solutions and work"
                )
        elif not self.is_proved:
            reason = "the dimension is only probable, and a proof of the count needs it"
        return Count(
            model=self.model,
            quantity=self.quantity,
            value=value,
            lower=lower,
            upper=upper,
            status=status,
            reason=reason,
            paths=tally.paths,
            retried=tally.retried,
            failed=tally.failed,
            certificate=self.certificate(lower, upper, evidence),
        )

    def certificate(self, lower: float, upper: int | None, evidence: Json) -> Json | None:
        """Write a claim with its evidence, if the model has a text."""
        least = solutions.INFINITE if lower == float("inf") else lower
        claim = {"quantity": self.quantity, "lower": least, "upper": upper}
        return (
            format.certificate("count", self.model, claim, evidence)
            if self.model.has_text
            else None
        )

    def evidence(self, data: list[Datum], certified: Certified) -> Json:
        """Write solutions as evidence."""
        return {
            "by": "solutions",
            "dimension": self.bound.evidence,
            "rows": self.rows,
            "data": [[str(part) for part in datum] for datum in data],
            "solutions": [point._asdict() for point in certified.points],
        }

    def solve(
        self,
        goal: int | None = None,
        wanted: Callable[[Node], np.ndarray] = lambda node: np.array(node.points),
    ) -> Solutions:
        """Run the search. A bound on the count ends it early, as a `goal` does."""
        if goal is None and self.is_proved and (self.quantity != "preimages" or self.fills):
            goal = solutions.ceiling(self.subject, self.quantity, self.system, self.rank)
        return counting.solve(self.graph, goal, self.quantity == "degree", wanted)

    @property
    def fills(self) -> bool:
        """Whether ψ is onto its space, up to closure."""
        return self.rank == self.subject.size

    def counted(self, found: Solutions) -> Count:
        """Return the result of a search."""
        if not self.is_proved or not found.count:
            floor = solutions.floor(self.quantity)
            return self.result(max(found.count, floor), floor, NOTHING, found)
        if self.quantity == "preimages" and not self.fills:
            # Balls cannot show that two images are equal, but one solution gives Bézout's bound.
            first = found.certified._replace(points=found.certified.points[:1])
            return self.result(found.count, 1, self.evidence(found.data, first), found)
        return self.result(
            found.count, found.count, self.evidence(found.data, found.certified), found
        )

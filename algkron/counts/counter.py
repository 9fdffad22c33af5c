"""Counting the solutions of a model's equations for generic data.

Every count goes the same way. The model's dimension is found, and `certificates.systems` writes
the equations on its parameters. Monodromy (see `homotopy`) finds solutions for random data, on a
slice of that dimension. Interval arithmetic certifies them, which proves the lower bound.
"""

import random
from collections.abc import Callable
from functools import cached_property

import numpy as np

from algkron.base.results import Status
from algkron.bounds.search import Search, Upper
from algkron.certificates import systems
from algkron.certificates.counts import INFINITE
from algkron.certificates.enclosures import Datum
from algkron.certificates.evidence import CountBounds, certificate
from algkron.certificates.format import Json
from algkron.certificates.rules.floor import Nothing, floor
from algkron.certificates.rules.solutions import SimpleSolutions, ceiling
from algkron.counts.homotopy import counting
from algkron.counts.homotopy.counting import Solutions
from algkron.counts.homotopy.monodromy import Graph, Node
from algkron.counts.homotopy.refinement import Certified
from algkron.counts.homotopy.tracker import Tally
from algkron.counts.result import Count
from algkron.exact.echelon import Echelon
from algkron.exact.fields import WordField, off_the_poles
from algkron.models.base import Model
from algkron.programs.circuit import Circuit
from algkron.programs.derivatives import with_jacobian
from algkron.programs.evaluation import evaluate
from algkron.programs.interpret import degrees
from algkron.programs.program import Program


def residues(program: Program, rng: random.Random) -> tuple[WordField, np.ndarray, np.ndarray]:
    """Return a prime field, a random point, and a program's outputs there."""
    circuit = Circuit(program)

    def at_a_point(field: WordField) -> tuple[WordField, np.ndarray, np.ndarray]:
        point = field.random(rng, program.parameter_count)
        return field, point[:, 0], evaluate(circuit, field, point, np.arange(len(program.outputs)))

    return off_the_poles(at_a_point, rng)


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
        known: Upper | None = None,
    ) -> None:
        systems.require_small(model)
        self.model = model
        self.quantity = quantity
        self.rng = rng
        self.subject = systems.subject(model, quantity)
        lower, upper = (known, known) if known else Search(rng, prove=prove).bounds(self.subject)
        self.bound = upper
        self.rank = lower.value + self.subject.projective
        self.is_proved = lower.value == upper.value
        """Whether the dimension is."""

    @cached_property
    def rows(self) -> list[int]:
        """Independent coordinates, of low degree if that is known, for a section or a fibre."""
        if not floor(self.quantity):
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
        evidence: CountBounds,
        found: Solutions | None = None,
        reason: str = "",
    ) -> Count:
        """Assemble the result, with its certificate."""
        tally = found.graph.tracker.tally if found else Tally()
        upper = None
        if isinstance(evidence, SimpleSolutions) and lower:
            upper = ceiling(self.subject, self.quantity, self.system, self.rank)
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
            _evidence=evidence,
        )

    def certificate(self, lower: float, upper: int | None, evidence: CountBounds) -> Json | None:
        """Write a claim with its evidence, if the model has a text."""
        if not self.model.has_text:
            return None
        least = INFINITE if lower == float("inf") else lower
        claim = {"quantity": self.quantity, "lower": least, "upper": upper}
        return certificate("count", self.model, claim, evidence)

    def evidence(self, data: list[Datum], certified: Certified) -> SimpleSolutions:
        """Return certified solutions as evidence."""
        texts = [[str(part) for part in datum] for datum in data]
        return SimpleSolutions(self.bound.evidence, self.rows, texts, certified.points)

    def solve(
        self,
        goal: int | None = None,
        wanted: Callable[[Node], np.ndarray] = lambda node: np.array(node.points),
    ) -> Solutions:
        """Run the search. A bound on the count ends it early, as a `goal` does."""
        if goal is None and self.is_proved and (self.quantity != "preimages" or self.fills):
            goal = ceiling(self.subject, self.quantity, self.system, self.rank)
        return counting.solve(self.graph, goal, self.quantity == "degree", wanted)

    @property
    def fills(self) -> bool:
        """Whether ψ is onto its space, up to closure."""
        return self.rank == self.subject.size

    def counted(self, found: Solutions) -> Count:
        """Return the result of a search."""
        if not self.is_proved or not found.count:
            least = floor(self.quantity)
            return self.result(max(found.count, least), least, Nothing(), found)
        certified = found.certified
        if self.quantity == "preimages" and not self.fills:
            # Balls cannot show that two images are equal, but one solution gives Bézout's bound.
            certified = certified._replace(points=certified.points[:1])
        evidence = self.evidence(found.data, certified)
        return self.result(found.count, len(certified.points), evidence, found)

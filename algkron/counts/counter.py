"""Counting the solutions of a model's equations for generic data.

Every count goes the same way. The model's dimension is found, and `certificates.systems` writes
the equations on its parameters. Monodromy (see `homotopy`) finds solutions for random data, on a
slice of that dimension. Interval arithmetic certifies them, which proves the lower bound.
That there are no more is for `counts.complete` to show.
"""

import random
from collections.abc import Sequence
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
from algkron.counts import separating
from algkron.counts.exact.slices import Slice, find_slice
from algkron.counts.homotopy import completeness, counting
from algkron.counts.homotopy.counting import Solutions
from algkron.counts.homotopy.monodromy import Graph
from algkron.counts.homotopy.refinement import Certified
from algkron.counts.homotopy.tracker import Tally
from algkron.counts.result import TRACE_TEST, Count
from algkron.exact import inputs
from algkron.exact.echelon import Echelon
from algkron.exact.fields import WordField, off_the_poles
from algkron.exact.inputs import Rational
from algkron.models.base import Model
from algkron.models.summands import is_sum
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

    The dimension may be `known` already, with the proof of its upper bound. A distance may have
    `weights`.
    """

    def __init__(
        self,
        model: Model,
        quantity: str,
        rng: random.Random,
        prove: bool = True,
        known: Upper | None = None,
        weights: Sequence[Rational] = (),
    ) -> None:
        systems.require_small(model)
        self.model = model
        self.quantity = quantity
        self.weights = weights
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
        if self.weights:
            weighted = systems.system(self.subject, "generic_ed_degree", self.rows)
            return systems.with_last_data(weighted, self.weights)
        return systems.system(self.subject, self.quantity, self.rows)

    @cached_property
    def ceiling(self) -> int | None:
        """An upper bound on the number of the equations' solutions, if the dimension is right."""
        bound = ceiling(self.subject, self.quantity, self.system, self.rank)
        return None if bound is None else bound.value

    @cached_property
    def slice(self) -> Slice:
        """Unknowns on which ψ has finite fibres."""
        return find_slice(self.system.image, self.rank, self.rng)

    def separating_function(self) -> Program:
        """Return a random function that tells the solutions apart."""
        is_decomposition = self.quantity == "preimages" and is_sum(self.model)
        is_cone = self.subject.projective and (self.system.critical or is_decomposition)
        used = separating.determining_coordinates(self.model) if is_decomposition else None
        return separating.separating_function(self.system, is_cone, self.rng, used)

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
        ground: str,
        reason: str = "",
    ) -> Count:
        """Assemble the result. With no `ground` for the value, only the lower bound is kept."""
        tally = self.graph.tracker.tally if "graph" in vars(self) else Tally()
        upper = self.ceiling if isinstance(evidence, SimpleSolutions) and lower else None
        status: Status = "probable"
        if lower in (upper, float("inf")):
            status, value, ground, reason = "proved", lower, "", ""
        elif not ground:
            status, value = "bounds", lower
        elif not self.is_proved:
            reason = "the dimension is only probable, and a proof of the count needs it"
        return Count(
            model=self.model,
            quantity=self.quantity,
            value=value,
            lower=lower,
            upper=upper,
            status=status,
            ground=ground,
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
        claim: Json = {"quantity": self.quantity, "lower": least, "upper": upper}
        if self.weights:
            claim["weights"] = list(map(inputs.literal, self.weights))
        return certificate("count", self.model, claim, evidence)

    def evidence(self, data: list[Datum], certified: Certified) -> SimpleSolutions:
        """Return certified solutions as evidence."""
        texts = [[str(part) for part in datum] for datum in data]
        texts += [[str(weight), "0"] for weight in self.weights]
        return SimpleSolutions(self.bound.evidence, self.rows, texts, certified.points)

    def solve(self, goal: int | None = None) -> Solutions:
        """Search a linear section. A bound on the count ends that early, as a `goal` does."""
        if goal is None and self.is_proved:
            goal = self.ceiling
        return counting.solve(self.graph, goal, section=True)

    @property
    def fills(self) -> bool:
        """Whether ψ is onto its space, up to closure."""
        return self.rank == self.subject.size

    def counted(self, found: Solutions) -> Count:
        """Return the result of a search on a linear section."""
        return self.concluded(found, found.count, TRACE_TEST if found.finished else "")

    def concluded(self, found: Solutions | None, value: int, ground: str) -> Count:
        """Return the result of a count with its `ground`, and of the solutions that were found."""
        least = floor(self.quantity)
        reason = "" if ground else self._why_no_ground()
        if not self.is_proved or found is None or not found.count:
            return self.result(max(value, least), least, Nothing(), ground, reason)
        certified = found.certified
        if self.quantity == "preimages" and not self.fills:
            # Balls cannot show that two images are equal, but one solution gives Bézout's bound.
            certified = certified._replace(points=certified.points[:1])
        evidence = self.evidence(found.data, certified)
        return self.result(value, len(certified.points), evidence, ground, reason)

    def _why_no_ground(self) -> str:
        graph = self.graph
        advice = "to go on, raise the limits solutions and work"
        if graph.count > graph.most:
            return f"the search stopped past {graph.most:,} solutions; {advice}"
        if self.quantity == "degree":
            return "too many paths failed for a count"
        if not completeness.is_within_limits(graph):
            return f"a test that no solution is missing would be too large; {advice}"
        return "an exact count is out of reach, and the trace test did not pass within the limits"

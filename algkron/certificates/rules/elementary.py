"""Upper bound: one of the elementary rules, which hold for any rational map.

The rules themselves are in `standalone/elementary_checker.py`, and are about a straight-line
program. This file ties that program to the model, and calls the checker.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from algkron.certificates import format, program
from algkron.certificates.evidence import UpperBound
from algkron.certificates.format import Json, require
from algkron.certificates.standalone import elementary_checker
from algkron.certificates.standalone.choice import checker_for
from algkron.errors import CertificateError, TooLargeError
from algkron.models.base import Model
from algkron.models.written import written_out

_THIRD = elementary_checker.MAX_WORK // 3  # Two are for the upper bound, and one for the lower.


@contextmanager
def _translating() -> Iterator[None]:
    """Turn the standalone checker's errors into the package's."""
    try:
        yield
    except elementary_checker.TooLarge as error:
        raise TooLargeError(f"too large: {error}") from None
    except elementary_checker.Rejected as error:
        raise CertificateError(str(error)) from None


def tie(model: Model, steps: Json) -> None:
    """Check that a program computes a model's map, by the same steps or else once expanded.

    So a certificate outlasts a change in how a family writes its map.
    """
    own = format.steps(written_out(model))
    if steps == own or program.are_alike(own, steps):
        return
    with _translating():
        work = elementary_checker.Work()
        first, second = (elementary_checker.read_program(p, work) for p in (own, steps))
        shapes = {(p.n, len(p.outputs), p.projective) for p in (first, second)}
        same = len(shapes) == 1 and _cone(first, work) == _cone(second, work)
    require(same, "the program is not the map of the model")


def _cone(
    steps: elementary_checker.Program, work: elementary_checker.Work
) -> list[elementary_checker.Polynomial]:
    """Expand a map as an affine one, with every parameter as a variable."""
    relaxed = elementary_checker.relax(steps._replace(projective=False), [])
    return elementary_checker.cone(relaxed._replace(variables=list(range(steps.n))), work)


class Elementary(UpperBound, by="elementary"):
    """The map as a `program`, the nodes that are set `free`, and the `proof` by one rule.

    The program and the proof are in the standalone checker's own format, which it alone reads.
    """

    program: Json
    free: list[int]
    proof: Json

    @property
    def standalone(self) -> Json:
        """The evidence as an elementary certificate holds it, apart from the program."""
        return {"by": self.by, "free": self.free, "proof": self.proof}

    def bound(self, model: Model) -> int:
        tie(model, self.program)
        with _translating():
            work = elementary_checker.Work(2 * _THIRD)
            steps = elementary_checker.read_program(self.program, work)
            return elementary_checker.upper_bound(steps, self.standalone, work)


def rank_at(prime: int, point: list[int]) -> Json:
    """Return the standalone checker's evidence for a lower bound."""
    return {"by": "rank", "prime": prime, "point": point}


def lower_bound(steps: Json, evidence: Json, most_work: int = _THIRD) -> int:
    """Return the lower bound that an elementary certificate will prove."""
    with _translating():
        work = elementary_checker.Work(most_work)
        return elementary_checker.lower_bound(
            elementary_checker.read_program(steps, work), evidence, work
        )


def is_elementary(certificate: object) -> bool:
    """Tell whether a certificate is meant for the standalone checker of any map."""
    return checker_for(certificate) is elementary_checker


def check(model: Model, certificate: Json) -> str:
    """Check an elementary certificate, and return its claim in words."""
    with _translating():
        statement = elementary_checker.check(certificate)
    tie(model, certificate["program"])
    return statement

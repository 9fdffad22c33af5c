"""What the words for all bounds on a dimension have in common."""

import re
from collections.abc import Sequence
from functools import singledispatch
from itertools import groupby
from typing import NamedTuple, TypeVar

from algkron.base.typeset import listing
from algkron.certificates.evidence import LowerBound, UpperBound
from algkron.models.base import Model
from algkron.models.facts import Fact
from algkron.models.summands import cone_excess
from algkron.proofs.writer import Writer

T = TypeVar("T")


class Shown(NamedTuple):
    """A bound, and the step that ends with it."""

    value: int
    step: int


@singledispatch
def argument(evidence: LowerBound | UpperBound, model: Model, writer: Writer, value: int) -> str:
    """Write any steps that a rule needs first, and return the sentences that lead to `value`."""
    raise NotImplementedError(type(evidence))


def show(evidence: LowerBound | UpperBound, model: Model, writer: Writer) -> Shown:
    """Write the steps of one bound."""
    key = repr(evidence), model
    if key not in writer.shown:
        writer.shown[key] = _show(evidence, model, writer)
    return Shown(*writer.shown[key])


def _show(evidence: LowerBound | UpperBound, model: Model, writer: Writer) -> Shown:
    value = evidence.bound(model)
    name = writer.name(model)
    text = argument(evidence, model, writer, value)
    if name != "M":
        text = re.sub(
            r"\b([Tt]he) model\b(?!')", lambda the: f"{the[1]} model ${name}$", text, count=1
        )
    sign = "≥" if isinstance(evidence, LowerBound) else "≤"
    return Shown(value, writer.say(f"{text} So $dim {name} {sign} {value}$."))


def jacobian(model: Model) -> str:
    """Name the matrix whose rank is the dimension of a model, or of its cone."""
    if model.projective:
        return "the Jacobian of the parametrization, with the map itself as one more column,"
    return "the Jacobian of the parametrization"


def at_a_point(prime: int) -> str:
    """Say where a rank was taken."""
    return f"at the certificate's point, modulo the prime {prime}"


def variables(group: Sequence[int]) -> str:
    """Name some variables, counted from 1 as in print."""
    return listing(f"$X_{{{v + 1}}}$" for v in group)


def shape(sizes: Sequence[int]) -> str:
    """Write the numbers of levels of a table as a formula, with powers for long runs."""
    factors = []
    for size, run in groupby(size for size in sizes if size > 1):
        count = len(list(run))
        factors += [f"{size}^{{{count}}}"] if count > 4 else [str(size)] * count
    return " × ".join(factors) or "1"


def explain_the_cone(component: Model, writer: Writer) -> None:
    """Say what the cone over an affine model is."""
    if component.projective:
        return
    name = writer.name(component)
    if cone_excess(component):
        writer.lemma(
            f"A mixture of the affine model ${name}$ takes affine combinations. Its cone is that "
            "over the points with one more coordinate 1, and has one dimension more."
        )
    else:
        writer.lemma(f"The affine model ${name}$ is closed under scaling, so it is its own cone.")


TERRACINI = (
    "By Terracini's lemma, the cone over a mixture of $r$ components has the dimension of the sum "
    "of the tangent spaces at $r$ general points of the component's cone."
)


def stated(model: Model, fact: Fact[T | None]) -> T:
    """Return a fact that a checked proof has used."""
    value = model.fact(fact)
    assert value is not None
    return value

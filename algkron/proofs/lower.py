"""The words for each lower bound on a dimension."""

from math import prod

from algkron.base.typeset import counted
from algkron.certificates.rules.balls import Balls
from algkron.certificates.rules.minor import Minor
from algkron.certificates.rules.splitting import Splitting
from algkron.certificates.rules.stationarity import Stationarity
from algkron.certificates.rules.trivial import Trivial
from algkron.certificates.standalone import splitting_checker
from algkron.models.base import Model
from algkron.models.combinations import Join
from algkron.models.facts import HOMOGENEOUS
from algkron.models.summands import as_mixture, inner_mixture
from algkron.proofs.bounds import TERRACINI, argument, at_a_point, jacobian, shape, variables
from algkron.proofs.writer import Writer

_LISTED = 12  # A splitting with more steps than this is summed up after its first.

STATIONARITY = (
    "Stationarity (Taveira Blomenhofer and Casarotti, Nondefectivity of invariant secant "
    "varieties): let a cone of dimension $n$ be invariant under a connected group that acts "
    "irreducibly on its span. If two successive general tangent spaces meet the sum of the "
    "earlier ones in the same dimension, these intersections span an invariant subspace, which "
    "is zero or everything. So the tangent spaces add $n$ each for a while, and then strictly "
    "less each time until the span is full."
)
_DEGENERATION = (
    "For a hidden matrix $B$ with positive weights, weight the hidden states by powers of a "
    "large number, and put $B$ in echelon form in their order. The rescaled Jacobian then tends "
    "to that of a mixture with a component for each pivot, and ranks only fall in a limit."
)
_SPLITTING = (
    "Every variable lies in a facet, so the cone spans its space and is kept by rescaling any "
    "levels. For a subcomplex $Γ$ of the model's complex $Δ$, an item of kind $Γ$ is the space "
    "of functions $ψ·V_Γ$, where $ψ$ is a general point of the cone and $V_Γ$ holds the sums of "
    "functions of the faces of $Γ$. A tangent space is an item of kind $Δ$. Split the levels of "
    "a variable in two, and send an item to one side by multiplying $ψ$ by $ε$ on the other. As "
    "$ε → 0$, it tends to a space that holds an item of kind $Γ$ on its own side, and on the "
    "other side one whose kind is the variable's star in $Γ$. Dimension is lower semicontinuous, "
    "so lower bounds for the two sides add. An item that is a single point adds 1, unless its "
    "table is already spanned."
)


_GENERIC_RANK = (
    "In characteristic zero, the dimension of a map's image is the generic rank of its Jacobian. "
    "A minor that is not zero at one point, even modulo a prime, is not the zero function over "
    "$ℚ$. So the rank at any point is a lower bound."
)


def rank_argument(model: Model, rank: int, prime: int, writer: Writer, rows: str = "") -> str:
    """Argue from the rank of the Jacobian at one point."""
    image = "cone over the model" if model.projective else "model"
    matrix = jacobian(model)
    return (
        f"{matrix[0].upper()}{matrix[1:]} has rank {rank}{rows} {at_a_point(prime)}. By step "
        f"{writer.lemma(_GENERIC_RANK)}, the {image} has at least that dimension."
    )


@argument.register
def _minor(evidence: Minor, model: Model, writer: Writer, value: int) -> str:
    rows = f" on {len(evidence.states)} of its {model.size} rows" if model.size < 10**15 else ""
    return rank_argument(model, value + model.projective, evidence.prime, writer, rows)


@argument.register
def _trivial(evidence: Trivial, model: Model, writer: Writer, value: int) -> str:
    return "The model is not empty."


def _to_a_mixture(model: Model, writer: Writer) -> tuple[Model, int]:
    """Write the steps from a model to a sum of tangent spaces of one component."""
    component, r = inner_mixture(model)
    name, own = writer.name(component), writer.name(model)
    if component != model and as_mixture(model) != (component, r):
        if isinstance(model, Join):
            reason = (
                "Each of its parts is such a mixture or degenerates to one, as a Kronecker model "
                "with positive hidden weights does, and in a join the numbers of components add."
            )
        else:
            reason = _DEGENERATION
        writer.say(
            f"The dimension of ${own}$ is at least that of the mixture of {r} copies of ${name}$. "
            f"{reason}"
        )
    writer.lemma(TERRACINI)
    return component, r


@argument.register
def _balls(evidence: Balls, model: Model, writer: Writer, value: int) -> str:
    _, r = _to_a_mixture(model, writer)
    count = len(evidence.centres)
    balls = "are disjoint, and hold" if evidence.disjoint else "together hold"
    return (
        "The ball around a state $c$ holds the states that differ from $c$ exactly on a face of "
        "the complex. At the distribution $t^{d}$, where $d$ is the Hamming distance from $c$, "
        "the tangent space tends to the coordinate subspace of that ball as $t → 0$. The "
        f"certificate has {counted(count, 'centre')} for the {r} components. Their balls {balls} "
        f"{value + 1} states."
    )


@argument.register
def _stationarity(evidence: Stationarity, model: Model, writer: Writer, value: int) -> str:
    component, r = _to_a_mixture(model, writer)
    n, span = component.fact(HOMOGENEOUS), component.size
    return (
        f"The cone over ${writer.name(component)}$ has dimension $n = {n}$, and a product of "
        f"general linear groups keeps it and acts irreducibly on its span, of dimension {span}. "
        f"Among all sequences of increments that step {writer.lemma(STATIONARITY)} allows, the "
        f"sum of the first {r} is at least {value + 1}."
    )


@argument.register
def _splitting(evidence: Splitting, model: Model, writer: Writer, value: int) -> str:
    _to_a_mixture(model, writer)
    lemma = writer.lemma(_SPLITTING)
    tables, steps = evidence.tables(), evidence.steps
    written: dict[int, int] = {}

    def described(k: int) -> str:
        table = tables[k][0]
        counts = " + ".join(str(count) for _, count in table.items)
        kinds = f" of {len(table.items)} kinds" if len(table.items) > 1 else ""
        items = "item" if counts == "1" else "items"
        return f"the ${shape(table.sizes)}$ table with ${counts}$ {items}{kinds}"

    def split(k: int) -> str:
        step, (table, least) = steps[k], tables[k]
        right = table.sizes[step["variable"]] - step["left"]
        sides = []
        halves = splitting_checker.sides(table, step["variable"], step["left"], step["sent"])
        for j, (_, points) in zip(step["then"], halves):
            spanned = []
            if j is not None:
                source = f" by step {written[j]}" if j in written else ""
                spanned.append(f"{described(j)}, of dimension at least {tables[j][1]}{source}")
            if points or j is None:
                spanned.append(counted(points, "point"))
            sides.append(", and ".join(spanned))
        return (
            f"In {described(k)}, split the levels of {variables([step['variable']])} into "
            f"${step['left']} + {right}$, and send ${' + '.join(map(str, step['sent']))}$ to the "
            f"first side. That side is {sides[0]}. The second is {sides[1]}. By step {lemma} the "
            f"whole has dimension at least {least}."
        )

    if len(steps) > _LISTED:
        ranks = [k for k, step in enumerate(steps) if "points" in step]
        largest = max((prod(tables[k][0].sizes) for k in ranks), default=0)
        writer.say(
            f"The certificate lists {counted(len(steps) - len(ranks), 'such split')}. They end in "
            f"{counted(len(ranks), 'table')} of at most {largest} cells, where the items' "
            f"dimension is bounded by a rank at given points modulo the prime {evidence.prime}."
        )
        return split(0)
    for k in reversed(range(len(steps))):
        if "points" in steps[k]:
            text = (
                f"In {described(k)}, these have rank {tables[k][1]} at the certificate's points, "
                f"modulo the prime {evidence.prime}, and so at least that at general points."
            )
        else:
            text = split(k)
        if k:
            written[k] = writer.say(text)
    return text

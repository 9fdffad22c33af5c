"""The words for each upper bound on a dimension that rests on a family's structure."""

from collections import Counter
from math import comb, prod

from algkron.base.typeset import counted, listing
from algkron.certificates.rules import cuts
from algkron.certificates.rules.bottleneck import Bottleneck
from algkron.certificates.rules.coarsening import Coarsening, coarser
from algkron.certificates.rules.count import ParameterCount
from algkron.certificates.rules.equations import Equations
from algkron.certificates.rules.flattening import Flattenings
from algkron.certificates.rules.flows import Flows
from algkron.certificates.rules.gauge import Gauge
from algkron.certificates.rules.generic import GraphAtLeast, GraphAtMost
from algkron.certificates.rules.inside import Inside
from algkron.certificates.rules.parts import ByParts
from algkron.certificates.rules.reduction import Copies, Reduction
from algkron.certificates.rules.relations import Relations
from algkron.certificates.rules.separation import Separation
from algkron.certificates.rules.symbolic import SymbolicRank
from algkron.models.base import BOTTLENECK, COPIES, Model
from algkron.models.combinations import PARTS, Join
from algkron.models.constants import with_constants
from algkron.models.facts import CONE, COUNT
from algkron.models.kronecker import KRONECKER
from algkron.models.network import NETWORK
from algkron.models.summands import as_mixture, cone_excess
from algkron.models.toric import COVER, TORIC
from algkron.proofs.bounds import (
    TERRACINI,
    argument,
    at_a_point,
    explain_the_cone,
    jacobian,
    show,
    stated,
    variables,
)
from algkron.proofs.writer import Writer


def jacobian_criterion(model: Model, prime: int, value: int, whose: str = "Their") -> str:
    """Argue from the gradients of some equations."""
    codimension = model.ambient - value
    return (
        f"{whose} gradients have rank {codimension} at the image of the certificate's point, "
        f"modulo the prime {prime}. By the Jacobian criterion, the model has codimension at least "
        f"{codimension} in a space of dimension {model.ambient}."
    )


@argument.register
def _count(evidence: ParameterCount, model: Model, writer: Writer, value: int) -> str:
    if value == model.ambient:
        return f"The model lies in {model.space} of dimension {value}."
    if value < model.expected:
        return (
            "States with equal sufficient statistics have proportional coordinates, and there are "
            f"only {counted(value + 1, 'different column')}."
        )
    if factors := model.fact(KRONECKER):
        a, b = factors.visible.rank, factors.hidden.rank
        if b == 1:
            return f"The cone is the closure of a torus whose matrix has rank {a}."
        if factors.hidden.is_simplex:
            return f"The cone is a sum of {b} cones of dimension {a}, and ${b}·{a} = {a * b}$."
        return (
            f"The visible and hidden matrices have the ranks {a} and {b}. So the cone is the image "
            f"of a torus of dimension ${a}·{b} = {a * b}$."
        )
    if toric := model.fact(TORIC):
        return f"The cone is the closure of a torus whose matrix has rank {toric.rank}."
    component, r = as_mixture(model) or (model, 1)
    if r > 1:
        n = component.expected + cone_excess(component)
        return f"The cone is a sum of {r} cones, each of dimension at most {n} by its parameters."
    parameters = counted(model.parameter_count, "parameter")
    if model.fact(COUNT) is None and value < model.parameter_count:
        return f"The map has {parameters}, and one of them is spent on the scale."
    if value < model.parameter_count:
        return f"The map has {parameters}, of which its family leaves at most {value} free."
    return f"The map has {parameters}, and an image has no more dimensions than its domain."


@argument.register
def _separation(evidence: Separation, model: Model, writer: Writer, value: int) -> str:
    cover = stated(model, COVER)
    m, n = (prod(cover.toric.states.levels[v] for v in g) for g in (evidence.left, evidence.right))
    k, copies = min(cover.count, m, n), model.size // (m * n)
    each = f"For each of the {copies} states of the other variables" if copies > 1 else "Hence"
    return (
        f"The model lies in a mixture of {cover.count} components, in each of which no interaction "
        f"joins {variables(evidence.left)} to {variables(evidence.right)}. {each} the ${m} × {n}$ "
        f"flattening between these two groups has rank at most {k}. Such matrices form a "
        f"determinantal variety of dimension ${k}·({m} + {n} − {k}) = {k * (m + n - k)}$, and the "
        f"cone has at most {value + 1} dimensions."
    )


@argument.register
def _flattenings(evidence: Flattenings, model: Model, writer: Writer, value: int) -> str:
    count = stated(model, COVER).count
    kinds: Counter[tuple[str, str]] = Counter()
    for tensor in evidence.tensors:
        a, m, n = len(tensor.states), len(tensor.states[0]), len(tensor.states[0][0])
        size = f"{comb(a, tensor.wedge) * m} × {comb(a, tensor.wedge + 1) * n}"
        each = comb(a - 1, tensor.wedge)
        noun = "Koszul flattening" if a > 1 else "flattening"
        ranks = f"rank {each} on a component and at most {count * each} on the model"
        kinds[noun, f"of size ${size}$, with {ranks}"] += 1
    matrices = "; ".join(
        f"{counted(number, noun)} {rest}" for (noun, rest), number in kinds.items()
    )
    return (
        f"The model lies in a mixture of {count} components of a toric model, and rank is "
        f"subadditive. The certificate has {matrices}. The minors of the next order vanish on the "
        f"model. {jacobian_criterion(model, evidence.prime, value)}"
    )


@argument.register
def _cuts(evidence: cuts.Cuts, model: Model, writer: Writer, value: int) -> str:
    network = stated(model, NETWORK)
    ranks = [cuts.crossing(network, set(side))[1] for side in evidence.sides]
    return (
        "The model lies in a tensor network. Across a cut, the flattening factors through the "
        f"bonds that cross it. The certificate has {counted(len(ranks), 'cut')}, across which the "
        f"ranks are at most {listing(ranks)}, so that the minors of the next order vanish. "
        f"{jacobian_criterion(model, evidence.prime, value)}"
    )


@argument.register
def _equations(evidence: Equations, model: Model, writer: Writer, value: int) -> str:
    degrees = sorted({len(equation[0]) - 1 for equation in evidence.equations})
    return (
        f"The certificate has {counted(len(evidence.equations), 'equation')} of degree "
        f"{listing(degrees) or 0}, and substituting the parametrization shows that each vanishes "
        f"on the model. {jacobian_criterion(model, evidence.prime, value)}"
    )


def _fibres(model: Model, prime: int, free: int) -> str:
    return (
        f"The rank of these fields is {free} {at_a_point(prime)}, so a general fibre has at least "
        "that dimension. The theorem on the dimension of fibres takes it from the "
        f"{model.parameter_count} parameters"
    )


@argument.register
def _gauge(evidence: Gauge, model: Model, writer: Writer, value: int) -> str:
    scale = int(model.projective and model.fact(CONE))
    fibres = _fibres(model, evidence.prime, model.parameter_count - value - scale)
    return (
        "The model's gauge freedom, such as a change of basis on a bond of a network, gives vector "
        f"fields along which the map is constant. {fibres}{', and 1 more for the scale' * scale}."
    )


@argument.register
def _flows(evidence: Flows, model: Model, writer: Writer, value: int) -> str:
    return (
        f"The certificate has {counted(len(evidence.flows), 'affine vector field')}, and expanding "
        "shows that the model's point is constant along each. "
        f"{_fibres(model, evidence.prime, model.parameter_count - value)}."
    )


@argument.register
def _symbolic(evidence: SymbolicRank, model: Model, writer: Writer, value: int) -> str:
    return (
        f"By fraction-free elimination over the field $ℚ(θ)$, {jacobian(model)} has rank "
        f"{value + model.projective}. In characteristic zero that is the dimension of the "
        f"{'cone' if model.projective else 'image'}."
    )


@argument.register
def _relations(evidence: Relations, model: Model, writer: Writer, value: int) -> str:
    component, r = as_mixture(model) or (model, 1)
    one, n = show(evidence.component, component, writer), len(evidence.columns)
    explain_the_cone(component, writer)
    sizes = Counter(relation.summands for relation in evidence.relations)
    found = listing(
        f"{counted(number, 'linear relation')} among {k}" for k, number in sizes.items()
    )
    copies = sum(number * comb(r, k) for k, number in sizes.items())
    return (
        f"By step {writer.lemma(TERRACINI)}, the cone has the dimension of a sum of {r} tangent "
        f"spaces, and by step {one.step} each has a basis of {n} derivatives. The certificate has "
        f"{found} of these spaces, with polynomial coefficients, checked by expanding. The "
        f"summands are alike, so each holds for every choice of summands. These {copies} "
        f"relations have rank {r * n - value - cone_excess(component)} at the certificate's "
        f"points, modulo the prime {evidence.prime}, and the sum has that many dimensions fewer "
        f"than ${r}·{n} = {r * n}$."
    )


@argument.register
def _parts(evidence: ByParts, model: Model, writer: Writer, value: int) -> str:
    whole = stated(model, PARTS)
    used, bounds = [], []
    for (part, count), proof in zip(whole.multiplicities.items(), evidence.parts):
        bound, step = show(proof, part, writer)
        bounds.append(bound)
        copies = "one copy" if count == 1 else f"{count} copies"
        used.append(f"{copies} of ${writer.name(part)}$ (step {step})")
    if isinstance(whole, Join):
        return f"The model is the join of {listing(used)}, and the dimensions of cones add at most."
    total = sum(bound * count for bound, count in zip(bounds, whole.multiplicities.values()))
    return (
        f"Up to weights, the model is the Hadamard product of {listing(used)}. The factors' "
        f"bounds add up to {total}. The tori that act on them multiply to one torus, which is "
        f"counted only once, and that takes off {total - value} (Montúfar and Morton, Dimension "
        "of Marginals of Kronecker Product Models, Propositions 14 and 19)."
    )


@argument.register
def _reduction(evidence: Reduction | Copies, model: Model, writer: Writer, value: int) -> str:
    smaller, copies = stated(model, COPIES)
    step = show(evidence.then, smaller, writer).step
    name = writer.name(smaller)
    own, fewer = as_mixture(model), as_mixture(smaller)
    if own and fewer and own[0] == fewer[0]:
        return (
            f"Already {fewer[1]} components span all that the component does, so the closure is "
            f"that of ${name}$, to which step {step} applies."
        )
    if copies == 1:
        return (
            "States with equal statistics have proportional coordinates. Keeping one of each "
            f"gives ${name}$, to which step {step} applies."
        )
    return (
        "States with equal statistics have proportional coordinates, and a variable in every "
        f"facet gives an independent copy for each level. So the cone is a product of {copies} "
        f"copies of the cone over ${name}$, to which step {step} applies."
    )


@argument.register
def _coarsening(evidence: Coarsening, model: Model, writer: Writer, value: int) -> str:
    larger = coarser(model, evidence.left, evidence.right)
    step = show(evidence.then, larger, writer).step
    return (
        f"No visible interaction joins {variables(evidence.left)} to {variables(evidence.right)}. "
        f"Allowing all others gives ${writer.name(larger)}$, which contains the model and is "
        f"bounded in step {step}."
    )


@argument.register
def _inside(evidence: Inside, model: Model, writer: Writer, value: int) -> str:
    larger = evidence.container(model)
    step = show(evidence.then, larger, writer).step
    return (
        f"By its definition, the model is contained in ${writer.name(larger)}$ or is an image of "
        f"it, and step {step} bounds that."
    )


@argument.register
def _bottleneck(evidence: Bottleneck, model: Model, writer: Writer, value: int) -> str:
    hidden = stated(model, BOTTLENECK)
    step = show(evidence.then, hidden, writer).step
    return (
        f"The visible distribution is a function of a point of ${writer.name(hidden)}$, which is "
        f"the network of the hidden layers (step {step}), and of the "
        f"{model.parameter_count - hidden.parameter_count} parameters below those."
    )


@argument.register(GraphAtLeast)
@argument.register(GraphAtMost)
def _constants(
    evidence: GraphAtLeast | GraphAtMost, model: Model, writer: Writer, value: int
) -> str:
    family = with_constants(model)
    assert family is not None
    _, step = show(evidence.graph, family.graph, writer)
    return (
        f"The map of step {step} has the {counted(len(family.constants), 'constant')} among its "
        "parameters and its coordinates. The model is its general fibre over those coordinates."
    )

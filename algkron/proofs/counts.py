"""The words for each rule about a number of solutions."""

from functools import singledispatch

from algkron.base.typeset import counted, listing
from algkron.certificates import systems
from algkron.certificates.evidence import CountBounds
from algkron.certificates.format import Json
from algkron.certificates.rules.contact import Contact
from algkron.certificates.rules.elimination import Elimination
from algkron.certificates.rules.floor import Nothing
from algkron.certificates.rules.hypersurface import Hypersurface
from algkron.certificates.rules.identification import Identification, repeats
from algkron.certificates.rules.infinite_fibre import InfiniteFibre
from algkron.certificates.rules.kruskal import Kruskal
from algkron.certificates.rules.length import Length
from algkron.certificates.rules.next_secant import NextSecant
from algkron.certificates.rules.one_summand import OneSummand
from algkron.certificates.rules.solutions import SimpleSolutions, ceiling
from algkron.certificates.rules.tropical_count import TropicalCount
from algkron.certificates.rules.volume import Volume
from algkron.models.base import Model
from algkron.polyhedra import oracle
from algkron.proofs import uniqueness
from algkron.proofs.bounds import at_a_point, show
from algkron.proofs.uniqueness import identifying_equations
from algkron.proofs.writer import Writer

_SOLUTIONS = {
    "ml_degree": ("critical point", "of the likelihood"),
    "gaussian_ml_degree": ("critical point", "of the Gaussian likelihood"),
    "ed_degree": ("critical point", "of the squared distance"),
    "generic_ed_degree": ("critical point", "of a weighted squared distance"),
    "degree": ("point", "of the model in a linear space of complementary dimension"),
    "preimages": ("preimage", "of a point of the model"),
}


def count(model: Model, claim: Json, evidence: CountBounds, writer: Writer) -> None:
    """Write the steps of a certificate of the kind "count"."""
    _steps(evidence, model, claim, writer)


@singledispatch
def _steps(evidence: CountBounds, model: Model, claim: Json, writer: Writer) -> None:
    raise NotImplementedError(type(evidence))


@_steps.register
def _nothing(evidence: Nothing, model: Model, claim: Json, writer: Writer) -> None:
    writer.say(
        "No count is negative, every variety has degree at least 1, and every point of an image "
        "has a preimage. Nothing more is proved."
    )


@_steps.register
def _solutions(evidence: SimpleSolutions, model: Model, claim: Json, writer: Writer) -> None:
    quantity = "generic_ed_degree" if "weights" in claim else claim["quantity"]
    subject = systems.subject(model, quantity)
    dimension = show(evidence.dimension, subject, writer)
    number, (noun, kind) = len(evidence.solutions), _SOLUTIONS[quantity]
    writer.say(
        "For one choice of exact data, the certificate has approximations to "
        f"{counted(number, noun)} {kind}. Each lies on a slice of the parameters that is as large "
        f"as step {dimension.step} allows. The interval Newton test shows that a box around each "
        "holds exactly one solution, that it is simple, and that no two are the same."
    )
    writer.say(
        "By the implicit function theorem, simple solutions persist for generic data. So the count "
        f"is at least {number}."
    )
    if claim["upper"] is None:
        return
    rank = dimension.value + subject.projective
    bound = ceiling(subject, quantity, systems.system(subject, quantity, evidence.rows), rank)
    assert bound is not None
    writer.say(f"{bound.reason}, so the count is at most {claim['upper']}.")


@_steps.register
def _infinite(evidence: InfiniteFibre, model: Model, claim: Json, writer: Writer) -> None:
    dimension = show(evidence.dimension, model, writer)
    writer.say(
        "The space of preimages, which for a mixture are lists of summands, has a Jacobian of rank "
        f"above {dimension.value + model.projective} {at_a_point(evidence.prime)}."
    )
    writer.say(
        f"With step {dimension.step}, the theorem on the dimension of fibres shows that a general "
        "fibre has positive dimension, and so is infinite."
    )


@_steps.register
def _identification(evidence: Identification, model: Model, claim: Json, writer: Writer) -> None:
    product = identifying_equations(evidence.chain, model, writer)
    text = (
        "By the tower law, a general fibre of the map has at most as many points as the product "
        f"of these degrees, which is {product}."
    )
    if (same := repeats(model)) > 1:
        text += (
            f" At least {same} of them stand for each preimage, since they differ only by roots of "
            "unity in a scale, or by the order of the summands."
        )
    writer.say(f"{text} So the count is at most {product // same}.")
    if evidence.conjugates:
        writer.say(
            f"Modulo the prime {evidence.chain.prime}, the equations have "
            f"{counted(len(evidence.conjugates), 'further simple solution')} with the image of the "
            "certificate's point. By Hensel's lemma, each extends to a substitution of algebraic "
            "functions for the parameters. Exact division by the equations shows that it keeps "
            f"the map. So the count is at least {claim['lower']}."
        )
    if evidence.solutions is not None:
        _solutions(evidence.solutions, model, claim | {"upper": None}, writer)


@_steps.register
def _one_summand(evidence: OneSummand, model: Model, claim: Json, writer: Writer) -> None:
    writer.say("The mixture has 1 component, so each point is its own only decomposition.")


@_steps.register
def _contact(evidence: Contact, model: Model, claim: Json, writer: Writer) -> None:
    uniqueness.by_contact(evidence, model, writer)


@_steps.register
def _kruskal(evidence: Kruskal, model: Model, claim: Json, writer: Writer) -> None:
    uniqueness.by_kruskal(evidence, model, writer)


@_steps.register
def _next_secant(evidence: NextSecant, model: Model, claim: Json, writer: Writer) -> None:
    uniqueness.by_next_secant(evidence, model, writer)


@_steps.register
def _volume(evidence: Volume, model: Model, claim: Json, writer: Writer) -> None:
    writer.say("Each coordinate is a monomial, so the closure is a toric variety.")
    writer.say(
        "By Kushnirenko's theorem, its degree is the normalised volume of the polytope of the "
        f"exponents, in the lattice that they generate. That volume is {claim['lower']}."
    )


@_steps.register
def _elimination(evidence: Elimination, model: Model, claim: Json, writer: Writer) -> None:
    writer.say("Eliminating the parameters by a Gröbner basis over $ℚ$ gives the model's ideal.")
    writer.say(
        "An ideal has the Hilbert series of its initial ideal. In lowest terms that is "
        f"$h(t)/(1 − t)^d$, and the degree is $h(1) = {claim['lower']}$."
    )


@_steps.register
def _hypersurface(evidence: Hypersurface, model: Model, claim: Json, writer: Writer) -> None:
    dimension = show(evidence.dimension, model, writer)
    degrees = [len(equation[0]) - 1 for equation in evidence.equations]
    linear = sum(degree <= 1 for degree in degrees)
    found = [counted(linear, "linear equation")] if linear or not degrees else []
    found += [f"one irreducible equation of degree {degree}" for degree in degrees if degree > 1]
    step = writer.say(
        f"Substituting the parametrization shows that the model satisfies {listing(found)}."
    )
    writer.say(
        f"The equations of step {step} cut out an irreducible variety of degree {claim['lower']}, "
        f"which by step {dimension.step} is no larger than the model. So the two are equal."
    )


@_steps.register
def _length(evidence: Length, model: Model, claim: Json, writer: Writer) -> None:
    _solutions(evidence.lower, model, claim | {"upper": None}, writer)
    if claim["upper"] is not None:
        writer.say(
            f"The certificate has {counted(len(evidence.upper.equations), 'equation')} that "
            "vanish on the model. On a linear space of complementary dimension, modulo the prime "
            f"{evidence.upper.prime}, they leave a ring of length at most {claim['upper']}. A "
            "length is at least the multiplicity of the ideal, and so at least the degree."
        )


@_steps.register
def _tropical(evidence: TropicalCount, model: Model, claim: Json, writer: Writer) -> None:
    found = oracle.oracle_of(model)
    writer.say(
        "The model is a hypersurface, and a Hadamard product of binary mixtures. Its tropical "
        "variety is the Minkowski sum of theirs, and counting where a generic ray meets that "
        f"gives {found.total}, which is the degree of the model times that of the map."
    )
    writer.say(
        f"The degree of the map is from {found.least} to {found.most}, so that of the model is "
        f"from {found.total // found.most} to {found.total // found.least}."
    )
    if evidence.lower is not None:
        _solutions(evidence.lower, model, claim | {"upper": None}, writer)

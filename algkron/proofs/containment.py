"""The words for each rule about one model inside another."""

from algkron.base.typeset import counted
from algkron.certificates.containment import smaller_model
from algkron.certificates.evidence import Exclusion, Inclusion
from algkron.certificates.format import Json
from algkron.certificates.rules import exclusions, inclusions, nesting
from algkron.certificates.rules.elimination import Elimination
from algkron.certificates.rules.hypersurface import Hypersurface
from algkron.models.base import Model
from algkron.proofs import counts
from algkron.proofs.bounds import show
from algkron.proofs.writer import Writer


def containment(model: Model, claim: Json, evidence: Inclusion | Exclusion, writer: Writer) -> None:
    """Write the steps of a certificate of the kind "containment"."""
    smaller = smaller_model(claim)
    if smaller == model:
        writer.say("The second model is $M$ itself.")
    _conclude(evidence, model, smaller, writer)


def _conclude(
    evidence: Inclusion | Exclusion, larger: Model, smaller: Model, writer: Writer
) -> int:
    outer, inner = f"${writer.name(larger)}$", f"${writer.name(smaller)}$"
    text = _argument(evidence, larger, smaller, writer)
    verb = "lies" if isinstance(evidence, Inclusion) else "does not lie"
    return writer.say(f"{text} So {inner} {verb} in {outer}.")


def _argument(
    evidence: Inclusion | Exclusion, larger: Model, smaller: Model, writer: Writer
) -> str:
    """Write any steps that a rule needs first, and return the sentences of its last step."""
    outer, inner = f"${writer.name(larger)}$", f"${writer.name(smaller)}$"
    match evidence:
        case exclusions.SeparatingEquation(equation=terms):
            return (
                f"The certificate has a form of degree {len(terms[0]) - 1} with "
                f"{counted(len(terms), 'term')}. Substituting the parametrization shows that it "
                f"vanishes on {outer}. It is not zero at the point of {inner} that the "
                "certificate's parameters give."
            )
        case exclusions.GreaterDimension():
            below = show(evidence.smaller, smaller, writer)
            above = show(evidence.larger, larger, writer)
            return f"By steps {below.step} and {above.step}, {inner} has the greater dimension."
        case exclusions.FurtherInteraction():
            return (
                f"Both models are hierarchical, and a facet of {inner} is no face of {outer}. The "
                "interactions of different faces are linearly independent."
            )
        case nesting.Same():
            return "By their definitions, the two models have the same closure."
        case nesting.Statistics():
            return (
                f"The visible statistics of {outer} span those of {inner}, with the same weights, "
                f"and {outer} has every hidden part that {inner} has. Any further part only "
                "rescales the map, once its parameters are 1."
            )
        case nesting.Summands():
            for match, pair in zip(evidence.matches, evidence.pairs(larger, smaller)):
                if pair[0] != pair[1]:
                    _conclude(match.inclusion, *pair, writer)
            return (
                f"Each summand of {inner} lies in a summand of {outer}, and no two need the same "
                "one. Give any others the weight zero."
            )
        case nesting.Covered():
            cover = nesting.cover_of(smaller)
            assert cover is not None
            step = _conclude(evidence.inclusion, larger, cover, writer)
            return (
                f"Summing over its hidden states writes a point of {inner} as one of "
                f"${writer.name(cover)}$, and step {step} applies."
            )
        case inclusions.Fills():
            step = show(evidence.dimension, larger, writer).step
            return f"By step {step}, {outer} is the whole space."
        case inclusions.Reparametrized():
            same = "a nonzero multiple of " if larger.projective else ""
            return (
                f"The certificate gives each parameter of {outer} as a rational function of the "
                f"parameters of {inner}. Substituting these gives {same}the map of {inner}."
            )
        case inclusions.EqualDimension():
            step = _conclude(evidence.reverse, smaller, larger, writer)
            below = show(evidence.larger, larger, writer)
            above = show(evidence.smaller, smaller, writer)
            return (
                f"Both varieties are irreducible, so by steps {below.step} and {above.step} the "
                f"inclusion of step {step} is an equality."
            )
        case inclusions.InTheTorus():
            return (
                f"Where no coordinate is zero, the binomials of a lattice basis cut the toric "
                f"variety {outer} out. Substitution shows that they vanish on {inner}, and at the "
                f"certificate's point no coordinate of {inner} is zero."
            )
        case inclusions.CompleteIdeal():
            step = _complete_ideal(evidence, larger, writer)
            return f"Substitution shows that the generators of step {step} vanish on {inner}."
    raise NotImplementedError(type(evidence))


def _complete_ideal(evidence: inclusions.CompleteIdeal, larger: Model, writer: Writer) -> int:
    name, proof = f"${writer.name(larger)}$", evidence.degree
    if isinstance(proof, Elimination):
        return writer.say(
            f"Eliminating the parameters by a Gröbner basis over $ℚ$ gives the ideal of {name}."
        )
    degree, _ = proof.bounds(larger, "degree")
    counts.count(larger, {"quantity": "degree", "lower": degree, "upper": degree}, proof, writer)
    if isinstance(proof, Hypersurface):
        return writer.say(f"Those equations therefore generate the ideal of {name}.")
    return writer.say(
        "The length equals the degree, so the ring is Cohen–Macaulay and has no component besides "
        f"{name}. Its equations therefore generate the ideal."
    )

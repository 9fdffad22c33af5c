"""The words for the rules that show parameters or decompositions to be unique."""

from math import prod

from algkron.base.typeset import counted, listing
from algkron.certificates.evidence import UpperBound
from algkron.certificates.format import Json
from algkron.certificates.mixtures import EqualSummands, require_equal_summands
from algkron.certificates.rules.chains import Chain
from algkron.certificates.rules.contact import Contact
from algkron.certificates.rules.kruskal import Kruskal
from algkron.certificates.rules.next_secant import NextSecant
from algkron.models.base import Model
from algkron.models.combinators import mixture
from algkron.proofs.bounds import show
from algkron.proofs.writer import Writer

_UNIQUE = "So a general point of $M$ has one decomposition."


def _cone(dimension: UpperBound, summands: EqualSummands, writer: Writer) -> int:
    """Introduce the cone X of the summands, and return the bound on its dimension."""
    shown = show(dimension, summands.base, writer)
    weights = ", after a last coordinate 1 for the weight" if summands.is_affine else ""
    writer.say(
        f"Let $X$ be the cone over ${writer.name(summands.base)}${weights}. By step {shown.step} "
        f"it has dimension at most $n = {shown.value + 1}$. A point of $M$ is a sum of "
        f"$r = {summands.count}$ points of $X$."
    )
    return shown.value + 1


def _finite_contact_locus(evidence: Contact, n: int, writer: Writer) -> int:
    r = len(evidence.points)
    spaces = "tangent space of $X$ is" if r == 1 else "tangent spaces of $X$ span"
    writer.say(
        f"At the certificate's {counted(r, 'point')}, modulo the prime {evidence.prime}, the "
        f"{spaces} a space $T$ of dimension {r * n}. That is the most possible, so $T$ varies "
        "regularly with the points."
    )
    return writer.say(
        f"The certificate has {counted(len(evidence.covectors), 'covector')} $c$ with $c·T = 0$. "
        f"The Hessians of $c·φ$ at the first point, stacked, have rank {n - 1}. So for general "
        "points the contact locus, where the tangent space of $X$ lies in $T$, is finitely many "
        "rays there."
    )


def by_contact(evidence: Contact, model: Model, writer: Writer) -> None:
    """Write the steps of a finite contact locus."""
    n = _cone(evidence.dimension, require_equal_summands(model), writer)
    step = _finite_contact_locus(evidence, n, writer)
    writer.say(
        "If a general point had two decompositions, both would span the same $T$. Changing the "
        "weights of one would then move the other inside its contact locus, against step "
        f"{step} (Chiantini, Ottaviani and Vannieuwenhoven). {_UNIQUE}"
    )


def by_kruskal(evidence: Kruskal, model: Model, writer: Writer) -> None:
    """Write the steps of Kruskal's inequality."""
    component, r = require_equal_summands(model)
    ranks = evidence.ranks(model)
    writer.say(
        f"The component ${writer.name(component)}$ is a tensor product. The certificate sorts its "
        f"factors into three groups, so a point of $M$ is a three-way tensor with {r} terms of "
        "rank one."
    )
    writer.say(
        "General points of an irreducible variety are independent until they span its space. So "
        f"the three groups have Kruskal ranks of at least {listing(ranks)}."
    )
    writer.say(
        f"These add up to at least $2·{r} + 2$, and by Kruskal's theorem the terms are then "
        f"unique. {_UNIQUE}"
    )


def by_next_secant(evidence: NextSecant, model: Model, writer: Writer) -> None:
    """Write the steps of the theorem of Massarenti and Mella."""
    summands = require_equal_summands(model)
    n = _cone(evidence.dimension, summands, writer)
    secant = show(evidence.secant, mixture(summands.component, summands.count + 1), writer)
    if evidence.gauss is None:
        step = writer.say(
            "The component is a Segre–Veronese variety, so it is smooth, and by step "
            f"{secant.step} it is not linear. By Zak's theorem its Gauss map is finite."
        )
    else:
        contact = _finite_contact_locus(evidence.gauss, n, writer)
        step = writer.say(f"By step {contact}, the Gauss map of $X$ is generically finite.")
    writer.say(
        f"By step {secant.step}, the sums of $r + 1$ points of $X$ have the dimension "
        f"$(r + 1)n = {(summands.count + 1) * n}$. With step {step}, the theorem of Massarenti and "
        f"Mella applies. {_UNIQUE}"
    )


def identifying_equations(chain: Chain, model: Model, writer: Writer) -> int:
    """Write the steps of a chain, and return the product of its degrees."""
    degrees = chain.degrees(model)
    if not degrees:
        writer.say("The certificate has no equation, and bounds no parameter.")
        return 1
    names = model.parameter_names()
    writer.say(
        "The certificate has a polynomial for each of some parameters in turn, in that parameter, "
        "the coordinates and the parameters before it. With their degrees, these are",
        listing(f"{names[t]} ({degree})" for t, degree in zip(chain.parameters, degrees)),
    )
    writer.say(
        "Substituting the parametrization shows that each polynomial vanishes on the model. Its "
        f"leading coefficient does not, since modulo the prime {chain.prime} it is not zero at the "
        "certificate's point."
    )
    return prod(degrees)


def formulas(model: Model, claim: Json, evidence: Chain, writer: Writer) -> None:
    """Write the steps of a certificate of the kind "formulas"."""
    product = identifying_equations(evidence, model, writer)
    writer.say(
        "At a general point of the model, each polynomial leaves its parameter at most as many "
        f"values as its degree. So together they take at most {counted(product, 'value')}."
    )

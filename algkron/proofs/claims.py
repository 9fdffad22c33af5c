"""`explain`, and the steps of each kind of claim."""

from collections.abc import Callable

from algkron.base.files import PathLike
from algkron.base.proof import Proof, Step
from algkron.base.typeset import counted
from algkron.certificates import format
from algkron.certificates.checker import KINDS, verify
from algkron.certificates.dimension import Interval
from algkron.certificates.evidence import read
from algkron.certificates.format import Json
from algkron.certificates.rules import elementary
from algkron.certificates.rules.balls import Balls
from algkron.certificates.rules.elementary import Elementary
from algkron.certificates.rules.facial_set import FaceEvidence, OnCliques, Spanning
from algkron.certificates.rules.slicing import Slicing
from algkron.certificates.standalone.elementary_checker import MAX_WORK
from algkron.certificates.tropical import TropicalInterval, unweighted
from algkron.models.base import Model
from algkron.proofs import algebra, containment, counts, secants, uniqueness
from algkron.proofs.bounds import Shown, show
from algkron.proofs.lower import rank_argument
from algkron.proofs.writer import Writer


def _conclude(lower: Shown, upper: Shown, what: str, writer: Writer) -> None:
    steps = f"By steps {lower.step} and {upper.step}"
    if lower.value == upper.value:
        writer.say(f"{steps}, the {what} is {lower.value}.")
    else:
        writer.say(f"{steps}, the {what} is from {lower.value} to {upper.value}.")


def _dimension(model: Model, claim: Json, evidence: Interval, writer: Writer) -> None:
    lower, upper = show(evidence.lower, model, writer), show(evidence.upper, model, writer)
    _conclude(lower, upper, f"dimension in {model.space}", writer)


def _elementary_dimension(model: Model, certificate: Json, writer: Writer) -> None:
    program = certificate["program"]
    below, above = certificate["evidence"]["lower"], certificate["evidence"]["upper"]
    writer.say(
        "The model is the closure of the image of a rational map from "
        f"{len(program['parameters'])} parameters to {model.size} coordinates, which the "
        "certificate writes out as a program."
    )
    value = elementary.lower_bound(program, below, MAX_WORK)
    argument = rank_argument(model, value + model.projective, below["prime"], writer)
    lower = Shown(value, writer.say(f"{argument} So $dim M ≥ {value}$."))
    upper = show(Elementary(program, above["free"], above["proof"]), model, writer)
    _conclude(lower, upper, f"dimension in {model.space}", writer)


def _slicing(evidence: Slicing) -> str:
    size = f"{len(evidence.theta)} × {len(evidence.theta[0])}"
    return (
        f"The certificate's ${size}$ integer matrix $Θ$ gives each visible state $x$ a single best "
        "hidden state $y$. Near $Θ$ the tropical morphism is therefore linear, with the columns "
        "$B_y ⊗ A_x$."
    )


_PROPOSITION_4 = (
    "Montúfar and Morton, Dimension of Marginals of Kronecker Product Models, Proposition 4"
)


def _tropical(model: Model, claim: Json, evidence: TropicalInterval, writer: Writer) -> None:
    plain = unweighted(model)
    value = evidence.lower.bound(plain)
    if isinstance(evidence.lower, Balls):
        text = (
            f"The Hamming balls around the certificate's {len(evidence.lower.centres)} centres "
            f"hold {value + 1} states. Some $Θ$ gives each ball its own hidden state, and the "
            "statistics of a ball are independent (Montúfar and Morton, Theorem 24, with a "
            "corrected $Θ$)."
        )
    else:
        text = (
            f"{_slicing(evidence.lower)} These have rank {value + 1} modulo the prime "
            f"{evidence.lower.prime}."
        )
    lower = Shown(value, writer.say(f"{text} So the tropical dimension is at least {value}."))
    bound = show(evidence.upper, plain, writer)
    step = writer.say(
        "The tropical dimension ignores weights, and is at most the dimension in step "
        f"{bound.step} ({_PROPOSITION_4})."
    )
    _conclude(lower, Shown(bound.value, step), "tropical dimension", writer)


def _chain(model: Model, claim: Json, evidence: Slicing, writer: Writer) -> None:
    n, m = claim["visible"], len(evidence.theta) - 1
    writer.say(f"{_slicing(evidence)} Their rank bounds the tropical dimension ({_PROPOSITION_4}).")
    writer.say(
        f"Without the last of the {m} hidden units, the {(n + 1) * m} rows are independent modulo "
        f"the prime {evidence.prime}. So they are for every smaller number of hidden units."
    )
    writer.say(
        f"With the last unit the rank is {model.size}, the number of states. More units keep that."
    )


def _face(model: Model, claim: Json, evidence: FaceEvidence, writer: Writer) -> None:
    cells = counted(len(evidence.observed), "observed cell")
    writer.say(
        "The maximum likelihood estimate exists exactly if the data's sufficient statistics lie on "
        "no proper face of the marginal polytope."
    )
    if isinstance(evidence, Spanning):
        writer.say(
            f"The statistics of the {cells} have the full rank {claim['rank']} modulo the prime "
            f"{evidence.prime}. No proper face holds so much, so the face has all {model.size} "
            "states and the estimate exists."
        )
        return
    matrix = "the model's matrix"
    if isinstance(evidence, OnCliques):
        matrix = (
            "the matrix of margins and of consistency conditions on a junction tree with "
            f"{counted(len(evidence.cliques), 'clique')}"
        )
    writer.say(
        f"Let $A$ be {matrix}. The certificate has an integer vector $c$ for which $c·A$ is "
        f"nonnegative, and zero on the {cells}. Where $c·A$ is positive, a cell is off the data's "
        "face."
    )
    writer.say(
        "It also has an integer vector in the kernel of $A$ that is zero on those cells, and "
        "positive on all other unobserved ones. Adding a little of it to the data keeps the "
        "statistics, so all the other cells are on the face."
    )
    writer.say(
        f"So the face has {claim['size']} of the {model.size} states, and their statistics have "
        f"rank {claim['rank']}. The estimate "
        f"{'exists' if claim['mle_exists'] else 'does not exist'}, and there are "
        f"{counted(claim['df'], 'degree')} of freedom."
    )


STEPS: dict[str, Callable[..., None]] = {
    "dimension": _dimension,
    "secants": secants.all_secants,
    "tropical": _tropical,
    "tropical-chain": _chain,
    "face": _face,
    "count": counts.count,
    "formulas": uniqueness.formulas,
    "containment": containment.containment,
    "toric": algebra.toric,
    "singular": algebra.singular,
}


def explain(certificate: Json | PathLike) -> Proof:
    """Check a certificate, and write it out as numbered steps.

    Parameters
    ----------
    certificate : dict, str or path
        The `.certificate` of a result, or the path of a JSON file that holds it.

    Returns
    -------
    Proof
        Its text; `.to_latex()` gives LaTeX.

    Raises
    ------
    CertificateError
        Unless the evidence proves the claim.
    """
    if not isinstance(certificate, dict):
        certificate = format.load(certificate)
    claim = verify(certificate)
    writer = Writer(claim.model)
    if elementary.is_elementary(certificate):
        _elementary_dimension(claim.model, certificate, writer)
    else:
        evidence = read(KINDS[claim.kind][0], certificate["evidence"], certificate["format"])
        STEPS[claim.kind](claim.model, certificate["claim"], evidence, writer)
    statement = claim.statement.replace("preimages infinite", "infinitely many preimages")
    if claim.kind == "containment":  # The second model's title is a user's text, and no markup.
        verb = "contains" if claim["contains"] else "does not contain"
        statement = f"the closure {verb} the model of step 1"
    statement = statement[0].upper() + statement[1:]
    return Proof(Step(f"{statement}, for the model $M$, which is", claim.model.title), writer.steps)

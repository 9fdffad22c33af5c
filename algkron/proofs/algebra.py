"""The words for a toric form and for a singular locus."""

from algkron.base.typeset import counted
from algkron.certificates.format import Json
from algkron.certificates.rules.symmetries import Symmetries
from algkron.certificates.singularities import Recomputed, has_map_column
from algkron.models.base import Model
from algkron.proofs.bounds import show
from algkron.proofs.writer import Writer


def toric(model: Model, claim: Json, evidence: Symmetries, writer: Writer) -> None:
    """Write the steps of a certificate of the kind "toric"."""
    n, algebra, torus = (claim[f"{name}_dimension"] for name in ("cone", "symmetry", "torus"))
    bound = show(evidence.dimension, model, writer)
    writer.say(
        f"A tangent space reaches the bound of step {bound.step}, so the cone $X$ over $M$ has "
        f"dimension {n}."
    )
    if not evidence.algebra:
        writer.say("That is the dimension of its linear span. So $X$ is linear, and hence toric.")
        return
    is_cone = n == bound.value or model.projective
    if not is_cone:
        writer.say(
            "The affine changes of coordinates are the linear ones of $X$ that keep the hyperplane "
            "at infinity. Only those count as symmetries below."
        )
    writer.say(
        "A matrix $g$ is in the Lie algebra of the linear symmetries of $X$ just if $gx$ is "
        "tangent to $X$ at each of its points $x$. An exact rank shows this for the certificate's "
        f"{counted(algebra, 'independent element')}. Modulo a prime, the conditions at finitely "
        "many points leave no more, so these span the algebra."
    )
    writer.say(
        "In the centralizer of the torus that grades the map, the generalised kernel of one "
        "element's adjoint is solvable, and contains a Cartan subalgebra. The trace form has rank "
        f"{torus} on it, so a largest torus of symmetries has dimension {torus}."
    )
    if claim["toric"]:
        writer.say(
            "That torus acts faithfully on $X$, and so has a dense orbit. In coordinates that "
            "make it diagonal, $X$ is the closure of the image of a monomial map."
        )
    else:
        writer.say(
            f"A toric form would give a torus of symmetries of dimension {n}. So no "
            f"{'linear' if is_cone else 'affine'} change of coordinates makes $M$ toric."
        )


def singular(model: Model, claim: Json, evidence: Recomputed, writer: Writer) -> None:
    """Write the steps of a certificate of the kind "singular"."""
    column = ", with the map itself as one more column," if has_map_column(model) else ""
    writer.say(
        f"Exact elimination shows that the Jacobian of the parametrization{column} has rank "
        f"{claim['rank']} over the field of rational functions."
    )
    writer.say(
        f"The rank at a point is less just if all minors of order {claim['rank']} vanish there. "
        "Away from the poles of the map, they generate the same ideal as the claim's "
        f"{counted(len(claim['generators']), 'generator')}."
    )

"""The words for the elementary rules, which hold for any rational map."""

from algkron.base.typeset import counted, listing
from algkron.certificates.format import Json
from algkron.certificates.rules.elementary import Elementary
from algkron.certificates.standalone import elementary_checker
from algkron.models.base import Model
from algkron.proofs.bounds import argument, at_a_point
from algkron.proofs.upper import jacobian_criterion
from algkron.proofs.writer import Writer


@argument.register
def _elementary(evidence: Elementary, model: Model, writer: Writer, value: int) -> str:
    program = elementary_checker.read_program(evidence.program, elementary_checker.Work())
    n = len(elementary_checker.relax(program, evidence.free).variables)
    if evidence.free:
        writer.say(
            f"In the program of ${writer.name(model)}$, replace "
            f"{counted(len(evidence.free), 'intermediate value')} by new variables. That can only "
            f"enlarge the closure of the image, and leaves a map of {counted(n, 'variable')}."
        )
    return _RULES[evidence.proof["rule"]](evidence.proof, model, n, value)


def _count(proof: Json, model: Model, n: int, value: int) -> str:
    if value == model.ambient:
        return f"The image lies in {model.space} of dimension {value}."
    return (
        f"The map depends on {counted(n, 'variable')}, and an image is no larger than its domain."
    )


def _torus(proof: Json, model: Model, n: int, value: int) -> str:
    weight = "all outputs one weight" if model.projective else "the outputs weight 0"
    return (
        f"The {n} variables have {counted(n - value, 'independent grading')} under which each "
        f"step of the map is homogeneous, and that give {weight}. Hence a torus of dimension "
        f"{n - value} acts within the fibres, and the theorem on the dimension of fibres applies."
    )


def _cone(n: int) -> str:
    return (
        "Clear denominators and multiply by a scale. This gives a polynomial map $G$ of "
        f"{n + 1} variables, whose image has one dimension more."
    )


def _kernel(proof: Json, model: Model, n: int, value: int) -> str:
    width = model.size + (not model.projective) if proof["left"] else n + 1
    sentences = [_cone(n)]
    if proof["fixed"]:
        sentences.append(
            f"The flows of {counted(len(proof['fields']), 'vector field')} change $G$ only by "
            "linear maps, and so keep the rank of its Jacobian. They are transversal to a slice "
            f"that fixes {counted(len(proof['fixed']), 'variable')}, so the generic rank is "
            "reached there."
        )
    sentences.append(
        f"The certificate has {counted(len(proof['vectors']), 'vector')} of polynomials in the "
        f"{'left' if proof['left'] else 'right'} kernel of the Jacobian, checked by expanding. "
        f"Together the rank is {width - value - 1} {at_a_point(proof['prime'])}, so the generic "
        f"rank of the Jacobian is at most ${width} − {width - value - 1} = {value + 1}$."
    )
    return " ".join(sentences)


def _equations(proof: Json, model: Model, n: int, value: int) -> str:
    degrees = {max((sum(term[2::2]) for term in f), default=0) for f in proof["equations"]}
    return (
        f"The certificate has {counted(len(proof['equations']), 'equation')} of degree "
        f"{listing(sorted(degrees)) or 0}, and substituting the map shows that each vanishes on "
        f"its image. {jacobian_criterion(model, proof['prime'], value)}"
    )


def _ranks(proof: Json, model: Model, n: int, value: int) -> str:
    matrices = []
    for matrix in proof["matrices"]:
        rank = sum(matrix["columns"] - len(vectors) for vectors in matrix["kernels"])
        size = f"{len(matrix['rows'])} × {matrix['columns']}"
        matrices.append(f"one of size ${size}$ and rank at most {rank}")
    return (
        f"The map is a sum of {counted(max(proof['parts']) + 1, 'summand')}. The certificate has "
        "matrices of linear forms in the coordinates, such as flattenings, with kernel vectors "
        "that bound their rank on each summand. Rank is subadditive, so on the model there is "
        f"{listing(matrices)}. The minors of the next order vanish on it. "
        f"{jacobian_criterion(model, proof['prime'], value)}"
    )


_RULES = {
    "count": _count,
    "torus": _torus,
    "kernel": _kernel,
    "equations": _equations,
    "ranks": _ranks,
}

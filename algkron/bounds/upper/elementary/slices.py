"""Affine vector fields that keep a map's rank, and the slice that they make enough."""

import numpy as np

from algkron.bounds.upper.elementary import kernels, residues
from algkron.bounds.upper.elementary.cones import Cone, Proofs
from algkron.bounds.upper.elementary.kernels import Terms, Vector
from algkron.bounds.upper.elementary.residues import FIELD, PRIME
from algkron.certificates.format import Json

_COVECTORS = 6  # random combinations of the coordinates that a field must keep in their span
_FEW, _MOST = 8, 120  # points beyond the span's dimension, for small groups and for any
_CONSTANTS = (0, 1, -1, 2, 3)
_ATTEMPT = 25 * 10**5

Field = dict[tuple[int, int], int]
"""The coefficient of xⱼ ∂/∂xᵢ, by (i, j). The variable numbered n is the constant 1."""


def _groups(cone: Cone) -> list[np.ndarray]:
    """Group the unknown coefficients, numbered i(n + 1) + j, by their weight."""
    weights = (np.append(cone.weights, 0)[None] - cone.weights[:, None]).ravel() % PRIME
    order = np.argsort(weights, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(weights[order])) + 1)


def fields(cone: Cone, span: bool) -> list[Field]:
    """Return the affine fields that take each coordinate to 0, or with `span` into their span."""
    n, budget = cone.n, cone.budget
    budget.spend(2 * n * n)
    groups = _groups(cone)
    extra = max(_FEW, min(max(map(len, groups)) // 2 + 2, _MOST))
    points = cone.points(extra + cone.m * span)
    terms = cone.terms(points)
    # A row of `blind` takes a function's values to a number that is 0 for those of the span.
    blind = (
        residues.kernel(cone.values(terms), budget)[:extra] if span else np.eye(extra, dtype=int)
    )
    mixing, inverses = cone.rng.integers(PRIME, size=(_COVECTORS, cone.m)), FIELD.power(points, -1)
    slopes = []
    for covector in mixing:
        weighted = FIELD.mul(cone.exponents.T.astype(np.int64), covector[cone.owners])
        slopes.append(FIELD.mul(residues.product(weighted, terms, budget), inverses))
    points = np.vstack([points, np.ones_like(points[:1])])
    weighted = FIELD.mul(np.array(slopes)[:, None], blind[:_FEW, None]).reshape(-1, points.shape[1])
    few = residues.product(weighted, points.T, budget).reshape(-1, n * (n + 1))
    found = []
    for group in groups:
        if len(group) == 1 and few[0, group[0]]:
            continue
        basis = residues.kernel(few[:, group], budget)
        if len(basis) and len(group) > 2 * _FEW:
            i, j = np.divmod(group, n + 1)
            products = FIELD.mul(np.array(slopes)[:, i], points[j]).reshape(-1, points.shape[1])
            rows = residues.product(blind[: len(group) // 2 + 2], products.T, budget)
            basis = residues.kernel(rows.reshape(-1, len(group)), budget)
        for vector in filter(None, map(residues.lifted, basis)):
            found.append({divmod(int(group[k]), n + 1): c for k, c in vector.items()})
    return sorted(found, key=len)


def _tensor(flows: list[Field]) -> np.ndarray:
    """Return the field, component, variable and residue of each coefficient."""
    rows = [(k, i, j, c % PRIME) for k, flow in enumerate(flows) for (i, j), c in flow.items()]
    return np.array(rows, dtype=np.int64).reshape(-1, 4).T


def _at(tensor: np.ndarray, point: np.ndarray) -> np.ndarray:
    """Return each field's vector at a point."""
    numbers, i, j, values = tensor
    matrix = np.zeros((numbers.max(initial=-1) + 1, len(point)), dtype=np.int64)
    np.add.at(matrix, (numbers, i), FIELD.mul(values, np.append(point % PRIME, 1)[j]))
    return matrix % PRIME


def _written(flow: Field, n: int) -> Vector:
    components: dict[int, list[list[int]]] = {}
    for (i, j), c in flow.items():
        components.setdefault(i, []).append([c] if j == n else [c, j, 1])
    return [[i, terms] for i, terms in sorted(components.items())]


def proof(
    point: np.ndarray, flows: list[Vector], fixed: list[int], left: bool, vectors: list[Vector]
) -> Json:
    """Write the evidence of the rule "kernel"."""
    return {
        "rule": "kernel",
        "prime": PRIME,
        "point": point.tolist(),
        "fields": flows,
        "fixed": fixed,
        "left": left,
        "vectors": vectors,
    }


def by_gauge(cone: Cone, rank: int) -> Proofs:
    """Propose the affine fields in the kernel of the Jacobian."""
    flows, point = fields(cone, span=False), cone.points(1)[:, 0]
    chosen = residues.independent(_at(_tensor(flows), point), cone.budget)
    if chosen:
        vectors = [_written(flows[k], cone.n) for k in chosen]
        yield cone.n - len(chosen), proof(point, [], [], False, vectors)


def _slice(cone: Cone, tensor: np.ndarray, order: list[int]) -> tuple[np.ndarray, list[int]]:
    """Fix one variable after another at a small number, while the fields still sweep the slice."""
    point, budget, fixed = cone.points(1)[:, 0], cone.budget, list[int]()
    most = residues.rank(vectors := _at(tensor, point), budget)
    for constant in _CONSTANTS:
        for i in order:
            if len(fixed) < most and i not in fixed:
                budget.spend(30 + tensor.size / 50 + vectors.size / 100)
                before, point[i] = point[i], constant
                part = _at(tensor, point)[:, [*fixed, i]]
                if part[:, -1].any() and residues.rank(part[part.any(axis=1)], budget) > len(fixed):
                    fixed.append(i)
                else:
                    point[i] = before
    return point, fixed


def jacobian(cone: Cone, point: np.ndarray, fixed: list[int]) -> Terms:
    """Differentiate, and then restrict to the slice."""
    vanishing = cone.exponents[:, [i for i in fixed if not point[i]]].sum(axis=1)
    kept = np.flatnonzero(vanishing <= 1)
    places, columns = np.nonzero(cone.exponents[kept])
    cone.budget.spend(len(places) * (1 + cone.n / 50))
    exponents, every = cone.exponents[kept[places]], np.arange(len(places))
    numbers = cone.coefficients[kept[places]] * exponents[every, columns].astype(object)
    exponents[every, columns] -= 1
    for i in fixed:
        own = np.flatnonzero(exponents[:, i])
        numbers[own] *= int(point[i]) ** exponents[own, i].astype(object)
    exponents[:, fixed] = 0
    return Terms(cone.owners[kept[places]], columns, numbers, exponents, cone.n).only(numbers != 0)


def by_slice(cone: Cone, rank: int) -> Proofs:
    """Propose a slice, with the kernel of the Jacobian there on one side or the other."""
    flows = fields(cone, span=True)
    tensor = _tensor(flows)
    # Variables of high degree, or in many terms, do the most harm if they stay.
    harm = cone.exponents.sum(axis=0, dtype=np.int64)
    natural = list(range(cone.n))
    for order in (np.argsort(-harm, kind="stable").tolist(), natural, natural[::-1]):
        yield from _on_slice(cone, rank, flows, *_slice(cone, tensor, order))


def _on_slice(
    cone: Cone, rank: int, flows: list[Field], point: np.ndarray, fixed: list[int]
) -> Proofs:
    tensor = _tensor(flows)
    needed = residues.independent(_at(tensor, point)[:, fixed], cone.budget)
    written, terms = [_written(flows[k], cone.n) for k in needed], jacobian(cone, point, fixed)
    turned = terms._replace(rows=terms.columns, columns=terms.rows, width=cone.m)
    for left in (cone.m < cone.n, cone.m >= cone.n):
        vectors = None
        with cone.budget.attempt(_ATTEMPT):
            vectors = kernels.kernel(
                turned if left else terms, point % PRIME, cone.rng, cone.budget
            )
        if vectors is not None and (cone.m if left else cone.n) - len(vectors) == rank:
            yield rank, proof(point, written, sorted(fixed), left, vectors)

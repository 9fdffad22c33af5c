"""Check algkron's proof that a mixture has one decomposition, with the standard library alone.

    python3 check.py proof.json               exits with 0 only if the claim is proved
    python3 check.py proof.json --macaulay2   prints the map that the claim is about

The certificate's evidence has a `program`, which computes a rational map F. Let X be the cone over
the closure of its image. If F is affine, it first gets a last coordinate 1, so that the weights of
a mixture add up to 1. The claim is that a general sum of r points of X is such a sum in only one
way, up to order. The field `model` is not read here: see for yourself that it is the mixture of r
copies of that map.

Suppose that X has dimension at most n, and that at r points

1. the tangent spaces of X span a space T of dimension rn;
2. for some covectors c that annihilate T, the Hessians of c F at the first point, stacked, have
   rank n - 1.

No points can give more in 1, so both hold at general points. By 2, the points of X whose tangent
space lies in T form finitely many rays. A second decomposition would make them more (Chiantini,
Ottaviani and Vannieuwenhoven). Sections 1 to 5 are the checker of dimensions, which gives n.
"""

import sys
from typing import Any

from algkron.certificates.standalone.elementary_checker import (
    MAX_WORK,
    Program,
    Work,
    expect,
    fields,
    integer,
    items,
    jacobian,
    main,
    read_point,
    read_prime,
    read_program,
    require,
    upper_bound,
)

# 6. The contact locus.

SLOT = 12  # bytes for an entry of a row: a sum of 2^34 products of residues fits


def dense_rank(matrix: list[list[int]], p: int, work: Work) -> int:
    """Gaussian elimination modulo p. Each row is one long integer, so that Python adds it fast."""

    def packed(row: list[int]) -> int:
        return int.from_bytes(b"".join((x % p).to_bytes(SLOT, "little") for x in row), "little")

    rows, mask, rank = [packed(row) for row in matrix], 256**SLOT - 1, 0
    for width in range(len(matrix[0]) if matrix else 0, 0, -1):
        work.spend(width + len(rows) * (1 + width // 32))
        leads = [(row & mask) % p for row in rows]
        if any(leads):
            i = next(i for i, lead in enumerate(leads) if lead)
            factor = -pow(leads.pop(i), -1, p)
            data = rows.pop(i).to_bytes(SLOT * width, "little")
            entries = (data[k : k + SLOT] for k in range(0, len(data), SLOT))
            pivot = packed([factor * int.from_bytes(entry, "little") for entry in entries])
            rows = [row + lead * pivot for row, lead in zip(rows, leads)]
            rank += 1
        rows = [row >> 8 * SLOT for row in rows]  # Drop the column that is done.
    return rank


def tangents(
    program: Program, point: list[int], coordinates: list[int], p: int, work: Work
) -> list[list[int]]:
    """Return the derivatives of F by each parameter, and then F, on some coordinates."""
    work.spend(len(coordinates) * (program.n + 1))
    rows = [*jacobian(program._replace(projective=True), point, p, work), {program.n: 1}]
    return [[rows[x].get(i, 0) for x in coordinates] for i in range(program.n + 1)]


def products(covectors: list[list[int]], rows: list[list[int]], work: Work) -> list[list[int]]:
    work.spend(len(covectors) * sum(map(len, rows)))
    return [[sum(c * x for c, x in zip(covector, row)) for row in rows] for covector in covectors]


def hessians(
    program: Program,
    point: list[int],
    coordinates: list[int],
    covectors: list[list[int]],
    p: int,
    work: Work,
) -> list[list[int]]:
    """Stack the Hessians. Modulo p^2, a step of p in one parameter adds p times the derivative."""

    def gradients(at: list[int]) -> list[list[int]]:
        return products(covectors, tangents(program, at, coordinates, p * p, work)[:-1], work)

    rows, before = [], gradients(point)
    for i in range(program.n):
        after = gradients([x + p * (j == i) for j, x in enumerate(point)])
        rows += [[(y - x) // p for x, y in zip(*both)] for both in zip(before, after)]
    return rows


def check_unique(certificate: Any) -> str:
    """Return the claim of a certificate in words, or raise Rejected."""
    version, kind, _, claim, evidence = fields(certificate, "format kind model claim evidence")
    expect(integer(version) == 3 and kind == "count", "a count in format 3")
    expect(claim == {"quantity": "preimages", "lower": 1, "upper": 1}, "a claim of one preimage")
    names = "by dimension prime points coordinates covectors"
    by, dimension, p, points, coordinates, covectors = fields(evidence, names)
    expect(by == "contact" and items(points), 'evidence by "contact", with points')
    rule, steps, free, proof = fields(dimension, "by program free proof")

    work = Work(2 * MAX_WORK)
    program, p = read_program(steps, work), read_prime(p)
    size = len(program.outputs) + (not program.projective)
    points = [read_point(point, program.n) for point in points]
    coordinates = [integer(x, 0, size) for x in items(coordinates)]
    covectors = [read_point(covector, len(coordinates)) for covector in items(covectors)]

    span = [row for point in points for row in tangents(program, point, coordinates, p, work)]
    n = 1 + upper_bound(program, {"by": rule, "free": free, "proof": proof}, work)
    require(dense_rank(span, p, work) >= len(points) * n, "the tangent spaces are dependent")
    is_normal = not any(x % p for row in products(covectors, span, work) for x in row)
    require(is_normal, "a covector is not normal to the tangent spaces")
    stacked = hessians(program, points[0], coordinates, covectors, p, work)
    require(dense_rank(stacked, p, work) >= n - 1, "the Hessians have too low a rank")
    return f"one decomposition of a general mixture of {len(points)} components"


def program_of(certificate: Any) -> Any:
    return certificate["evidence"]["dimension"]["program"]


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:], check_unique, program_of))

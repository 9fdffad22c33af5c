"""Check an elementary dimension certificate of algkron, with the standard library alone.

    python3 check.py proof.json               exits with 0 only if the claim is proved
    python3 check.py proof.json --macaulay2   prints the map that the claim is about

The certificate's `program` computes a rational map F over Q, from n parameters to m
coordinates. The claim is that the closure of its image has a dimension between `lower` and
`upper`, in projective space if the program says so, and else in affine space. The field `model`
is not read here: see for yourself that the program is the map that you mean.

No answer depends on chance. Identities of polynomials are checked exactly, over Q. Ranks are
computed modulo a prime, at one point. A minor that is not zero there is not the zero function, so
such a rank is used only as a lower bound on a rank over Q.
"""

import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from math import isqrt
from typing import Any, NamedTuple

# A certificate past one of these limits is refused, which says nothing about its claim.
MAX_BYTES = 50_000_000  # of the file
MAX_WORK = 150_000_000  # operations, which take about a minute
MAX_VARIABLES = 2000  # of a polynomial; also the rows and columns of a matrix of linear forms
MAX_ORDER = 64  # of a matrix that the program inverts
MAX_BITS = 2000  # of a coefficient; every exponent in a polynomial stays below 2^15

Number = int | Fraction


class Rejected(Exception):
    """The certificate does not prove its claim."""


class TooLarge(Rejected):
    """The certificate is past a limit."""


def require(condition: object, reason: str) -> None:
    """Reject a proof that has a gap."""
    if not condition:
        raise Rejected(reason)


def within(condition: object, what: str) -> None:
    """Refuse a proof that is too large."""
    if not condition:
        raise TooLarge(f"{what} is past this checker's limit")


class Work:
    """Counts operations before they are done, so that no certificate makes the checker hang."""

    def __init__(self, allowed: int = MAX_WORK) -> None:
        self.left, self.term = allowed, 1  # What a term costs grows with the number of variables.

    def spend(self, amount: int) -> None:
        self.left -= amount
        within(self.left >= 0, "the work")


# 1. Reading. Nothing in a certificate is used before its type and range are checked.


def expect(condition: object, what: str) -> None:
    """Reject a certificate that is malformed."""
    if not condition:
        raise Rejected(f"expected {what}")


def fields(value: Any, names: str) -> list[Any]:
    """Read an object that has exactly these fields."""
    expect(isinstance(value, dict) and set(value) == set(names.split()), f"the fields {names}")
    return [value[name] for name in names.split()]


def items(value: Any, length: int | None = None) -> list[Any]:
    expect(isinstance(value, list) and length in (None, len(value)), "a list of the right length")
    return value


def integer(value: Any, low: int = -(2**63), high: int = 2**63) -> int:
    expect(type(value) is int and low <= value < high, f"an integer from {low} to {high - 1}")
    return value


def rational(value: Any) -> Number:
    """Read an integer, or text such as "-3/4"."""
    if type(value) is not int:
        pattern = r"-?[0-9]{1,4000}(/[1-9][0-9]{0,3999})?"
        expect(isinstance(value, str) and re.fullmatch(pattern, value), "a rational number")
    number = Fraction(value)
    within(bits(number) <= MAX_BITS, "a number")
    return number.numerator if number.denominator == 1 else number


def bits(number: Number) -> int:
    return number.numerator.bit_length() + number.denominator.bit_length()


def read_prime(value: Any) -> int:
    p = integer(value, 2, 2**31)
    require(all(p % d for d in range(2, isqrt(p) + 1)), f"{p} is not a prime")
    return p


def read_point(value: Any, length: int) -> list[int]:
    return [integer(x) for x in items(value, length)]


class Node(NamedTuple):
    """A value in a program. `number` is a constant, an exponent, or a place in an inverse."""

    operation: str
    operands: tuple[int, ...] = ()
    number: Any = None


class Program(NamedTuple):
    """The first n nodes are the parameters. Each other node depends on earlier ones only."""

    n: int
    nodes: list[Node]
    outputs: list[int]
    projective: bool


def read_program(value: Any, work: Work) -> Program:
    """A step adds one node, but "inverse" adds the entries of an inverse matrix, row by row."""
    names, projective, steps, outputs = fields(value, "parameters projective steps outputs")
    expect(isinstance(projective, bool), "true or false for projective")
    expect(all(isinstance(name, str) for name in items(names)), "a name for each parameter")
    work.spend(10 * (len(items(names)) + len(items(steps))))
    nodes = [Node("parameter")] * len(names)
    for step in steps:
        expect(items(step), "a step")
        operation, *rest = step
        if operation == "constant":
            nodes.append(Node(operation, (), rational(items(rest, 1)[0])))
        elif operation == "^":
            base, exponent = items(rest, 2)
            expect(integer(exponent), "an exponent other than 0")
            nodes.append(Node(operation, (integer(base, 0, len(nodes)),), exponent))
        elif operation == "inverse":
            expect(rest and isqrt(len(rest)) ** 2 == len(rest), "a square matrix")
            within(len(rest) <= MAX_ORDER**2, "the order of a matrix")
            work.spend(len(rest) ** 2)
            entries = tuple(integer(entry, 0, len(nodes)) for entry in rest)
            nodes += [Node(operation, entries, place) for place in range(len(entries))]
        else:
            expect(operation in ("+", "-", "*"), "one of the steps constant + - * ^ inverse")
            nodes.append(Node(operation, tuple(integer(i, 0, len(nodes)) for i in items(rest, 2))))
    expect(items(outputs), "at least one output")
    return Program(len(names), nodes, [integer(i, 0, len(nodes)) for i in outputs], projective)


# 2. Linear algebra modulo a prime p. A vector is a dict of its entries that are not zero.

Vector = dict[int, int]


def residue(number: Number, p: int) -> int:
    require(number.denominator % p, "the prime divides a denominator")
    return number.numerator * pow(number.denominator, -1, p) % p


def combine(terms: Iterable[tuple[int, Vector]], p: int, work: Work) -> Vector:
    """Return the sum of some multiples of vectors."""
    total: Vector = {}
    for factor, vector in terms:
        work.spend(2 + len(vector))
        for i, x in vector.items():
            total[i] = total.get(i, 0) + factor * x
    return {i: x % p for i, x in total.items() if x % p}


def echelon(rows: Iterable[Vector], p: int, work: Work) -> dict[int, Vector]:
    """Return the reduced echelon form, as a row for each pivot. Their number is the rank."""
    basis: dict[int, Vector] = {}
    for row in rows:
        row = combine([(1, row), *((-x, basis[i]) for i, x in row.items() if i in basis)], p, work)
        if row:
            pivot = min(row)
            row = combine([(pow(row[pivot], -1, p), row)], p, work)
            work.spend(len(basis))
            for i, other in basis.items():
                if pivot in other:
                    basis[i] = combine([(1, other), (-other[pivot], row)], p, work)
            basis[pivot] = row
    return basis


def kernel(rows: Iterable[Vector], width: int, p: int, work: Work) -> list[Vector]:
    """Return a basis of the vectors that these rows annihilate."""
    basis = echelon(rows, p, work)
    work.spend(width * (20 + 5 * len(basis)))
    free = (j for j in range(width) if j not in basis)
    return [{j: 1} | {i: -row[j] for i, row in basis.items() if j in row} for j in free]


# 3. The lower bound. The dimension of the image is the generic rank of the Jacobian J. In
# projective space, it is the generic rank of J with F as one more column, less 1.


def lower_bound(program: Program, evidence: Any, work: Work) -> int:
    by, p, point = fields(evidence, "by prime point")
    expect(by == "rank", 'a lower bound by "rank"')
    rows = jacobian(program, read_point(point, program.n), read_prime(p), work)
    return len(echelon(rows, p, work)) - program.projective


def jacobian(program: Program, point: list[int], p: int, work: Work) -> list[Vector]:
    """Run the program at a point, with the gradient of each node beside its value."""
    values = [x % p for x in point]
    gradients: list[Vector] = [{i: 1} for i in range(program.n)]
    for operation, operands, number in program.nodes[program.n :]:
        if operation == "constant":
            value, partials = residue(number, p), []
        elif operation == "^":
            x = values[operands[0]]
            require(x or number > 0, "the program divides by zero at the point")
            value, partials = pow(x, number, p), [number * pow(x, number - 1, p)]
        elif operation == "inverse":
            if number == 0:
                inverse = invert([values[i] for i in operands], p, work)
            # The differential of the inverse B of A is -B dA B.
            i, j = divmod(number, len(inverse))
            value, partials = inverse[i][j], [-x * row[j] for x in inverse[i] for row in inverse]
        else:
            x, y = (values[i] for i in operands)
            cases = {"+": (x + y, [1, 1]), "-": (x - y, [1, -1]), "*": (x * y, [y, x])}
            value, partials = cases[operation]
        values.append(value % p)
        gradients.append(combine(zip(partials, (gradients[i] for i in operands)), p, work))
        work.spend(8 * len(gradients[-1]))  # for the memory
    return [gradients[i] | {program.n: values[i] * program.projective} for i in program.outputs]


def invert(entries: list[int], p: int, work: Work) -> list[list[int]]:
    """Reduce [A | I] to [I | B]."""
    k = isqrt(len(entries))
    rows = (dict(enumerate(entries[i * k : i * k + k])) | {k + i: 1} for i in range(k))
    basis = echelon(rows, p, work)
    require(max(basis) < k, "the program inverts a singular matrix at the point")
    return [[basis[i].get(k + j, 0) for j in range(k)] for i in range(k)]


# 4. Polynomials over Q. A polynomial is a dict of its coefficients that are not zero, by
# monomial. A monomial is an integer with 16 bits for each variable's exponent, so that a product
# of monomials is a sum. Exponents stay below 2^15, so no sum carries over. Below them are 64 bits
# for a sum of random tags, which only keeps the dicts fast: the exponents determine it.

Polynomial = dict[int, Number]
Polynomials = dict[int, Polynomial]  # a vector of them, by position
Matrix = list[Polynomials]
ONE: Polynomial = {0: 1}
TOP_BITS = sum(2**15 << 16 * i + 64 for i in range(MAX_VARIABLES))
VARIABLES = [(1 << 16 * i + 64) + int.from_bytes(os.urandom(4)) for i in range(MAX_VARIABLES)]


def factors(monomial: int) -> Iterator[tuple[int, int]]:
    """Yield each variable of a monomial with its exponent, the last variable first."""
    monomial >>= 64
    while monomial:
        i = (monomial.bit_length() - 1) // 16
        exponent = monomial >> 16 * i
        monomial -= exponent << 16 * i
        yield i, exponent


def dot(pairs: Iterable[tuple[Polynomial, Polynomial]], work: Work) -> Polynomial:
    """Return the sum of the products of some pairs. All arithmetic goes through here."""
    total: Polynomial = {}
    for f, g in pairs:
        work.spend(5 + 2 * (len(f) + len(g)) * work.term)
        numbers = [*f.values(), *g.values()]
        size = max(map(bits, numbers), default=0)
        within(size <= MAX_BITS, "a coefficient")
        fractions = any(type(number) is not int for number in numbers)
        work.spend(len(f) * len(g) * (work.term + size // 100) * (20 if fractions else 1))
        for a, x in f.items():
            before = len(total)
            for b, y in g.items():
                total[a + b] = total.get(a + b, 0) + x * y
            work.spend(8 * (len(total) - before) * work.term)  # for the memory
        if fractions:  # A long sum of them can grow, too.
            within(all(bits(total[a + b]) <= 4 * MAX_BITS for a in f for b in g), "a coefficient")
    within(not any(monomial & TOP_BITS for monomial in total), "an exponent")
    return {monomial: x for monomial, x in total.items() if x}


def multiply(powers: Iterable[tuple[Polynomial, int]], work: Work) -> Polynomial:
    """Return the product of some powers."""
    result = ONE
    for f, exponent in powers:
        for _ in range(exponent):
            result = dot([(result, f)], work)
    return result


def gradient(f: Polynomial, work: Work) -> Polynomials:
    partials: Polynomials = {}
    for monomial, x in f.items():
        for i, exponent in factors(monomial):
            work.spend(10 * work.term)
            partials.setdefault(i, {})[monomial - VARIABLES[i]] = x * exponent
    return partials


def pair(a: Polynomials, b: Polynomials, work: Work) -> Polynomial:
    """Return the scalar product of two vectors."""
    work.spend(5 + min(len(a), len(b)))
    return dot(((a[i], b[i]) for i in a.keys() & b.keys()), work)


def value_at(f: Polynomial, point: list[int], p: int, work: Work) -> int:
    total = 0
    for monomial, x in f.items():
        term = residue(x, p)
        for i, exponent in factors(monomial):
            work.spend(5 * work.term)
            term = term * pow(point[i], exponent, p) % p
        total += term
    work.spend(2 + 2 * len(f))
    return total % p


def values_at(vector: Polynomials, point: list[int], p: int, work: Work) -> Vector:
    return {i: value_at(f, point, p, work) for i, f in vector.items()}


def rank_at(vectors: Iterable[Polynomials], point: list[int], p: int, work: Work) -> int:
    return len(echelon((values_at(vector, point, p, work) for vector in vectors), p, work))


def restrict(f: Polynomial, constants: dict[int, int], work: Work) -> Polynomial:
    """Give some variables integer values."""
    terms = []
    for monomial, x in f.items():
        for i, exponent in factors(monomial):
            work.spend(3 * work.term)
            if i in constants:
                within(bits(x) + exponent * (constants[i].bit_length() - 1) <= MAX_BITS, "a value")
                monomial, x = monomial - exponent * VARIABLES[i], x * constants[i] ** exponent
        if x:
            terms.append(({monomial: x}, ONE))
    return dot(terms, work)


def remainder(f: Polynomial, basis: Polynomials, work: Work) -> Polynomial:
    """Cancel leading terms of f by a basis, which is listed by its own leading monomials."""
    while f and (lead := max(f)) in basis:
        factor = -Fraction(f[lead]) / basis[lead][lead]
        number = factor.numerator if factor.denominator == 1 else factor
        f = dot([(f, ONE), (basis[lead], {0: number})], work)
    return f


def read_polynomial(value: Any, count: int, work: Work) -> Polynomial:
    """Read terms [coefficient, variable, exponent, variable, exponent, ...]."""
    terms = []
    for term in items(value):
        expect(len(items(term)) % 2, "a coefficient, then pairs of a variable and its exponent")
        work.spend(10 * len(term) * work.term)
        powers = {
            integer(i, 0, count): integer(e, 1, 2**15) for i, e in zip(term[1::2], term[2::2])
        }
        expect(2 * len(powers) + 1 == len(term), "each variable once in a term")
        terms.append(({sum(e * VARIABLES[i] for i, e in powers.items()): rational(term[0])}, ONE))
    return dot(terms, work)


def read_vectors(value: Any, length: int, count: int, work: Work) -> Matrix:
    """Read vectors of some length, each a list of [position, polynomial in `count` variables]."""
    work.spend(50 * len(items(value)))
    entries = ([items(entry, 2) for entry in items(vector)] for vector in value)
    return [{integer(i, 0, length): read_polynomial(f, count, work) for i, f in e} for e in entries]


# 5. The upper bound. First the map is relaxed: the nodes listed under `free` become variables
# of their own. That can only enlarge the closure of the image, so a bound carries back. The
# variables are the parameters and free nodes on which an output still depends, in order.


class Relaxed(NamedTuple):
    """A program's `variables`, and the `steps` that lead from them to its outputs."""

    program: Program
    variables: list[int]
    steps: list[int]


def relax(program: Program, free: Any) -> Relaxed:
    leaves = {integer(i, 0, len(program.nodes)) for i in items(free)} | set(range(program.n))
    live = set(program.outputs)
    for i in reversed(range(len(program.nodes))):
        if i in live and i not in leaves:
            live.update(program.nodes[i].operands)
    return Relaxed(program, sorted(live & leaves), sorted(live - leaves))


def by_count(relaxed: Relaxed, proof: Any, work: Work) -> int:
    """The dimension is at most the number of variables, and at most that of the space."""
    fields(proof, "rule")
    return min(len(relaxed.variables), len(relaxed.program.outputs) - relaxed.program.projective)


def by_torus(relaxed: Relaxed, proof: Any, work: Work) -> int:
    """Suppose that k independent gradings of the variables make every step homogeneous, and give
    the outputs weight 0, or in projective space any one weight. Then a torus of dimension k acts
    on the variables and fixes each point of the image, so the dimension is at most n - k.
    """
    _, p, gradings = fields(proof, "rule prime weights")
    program, n = relaxed.program, len(relaxed.variables)

    def common(nodes: Iterable[int], *more: int) -> int:
        found = {weight[i] for i in nodes if program.nodes[i] != zero or i in leaves} | set(more)
        require(len(found) <= 1, "a sum, a matrix or the list of outputs is not homogeneous")
        return max(found, default=0)

    zero, leaves, rows = Node("constant", (), 0), set(relaxed.variables), []
    for grading in items(gradings):
        rows.append(dict(enumerate(read_point(grading, n))))
        weight = dict(zip(relaxed.variables, grading))
        work.spend(5 * (1 + n + len(program.outputs)))
        for i in relaxed.steps:
            operation, operands, number = program.nodes[i]
            work.spend(5 + len(operands))
            if operation == "*":
                weight[i] = weight[operands[0]] + weight[operands[1]]
            elif operation == "^":
                weight[i] = weight[operands[0]] * number
            else:
                weight[i] = common(operands) * (-1 if operation == "inverse" else 1)
            within(weight[i].bit_length() <= MAX_BITS, "a weight")
        common(program.outputs, *([] if program.projective else [0]))
    return n - len(echelon(rows, read_prime(p), work))


def cone(relaxed: Relaxed, work: Work) -> list[Polynomial]:
    """Return a polynomial map G whose image is one dimension larger than the relaxed map's.

    Write that map as N/D, and let s be a new, last variable. G is sN in projective space, and
    (sN, sD) in affine space. On the way, a value is a numerator over a product of powers of
    `divisors`, each of which is something that the program has inverted.
    """
    program, n = relaxed.program, len(relaxed.variables)
    within(n < MAX_VARIABLES, "the number of variables")
    work.term = 1 + n // 64
    tops: Polynomials = {node: {VARIABLES[i]: 1} for i, node in enumerate(relaxed.variables)}
    bottoms: dict[int, dict[int, int]] = {node: {} for node in relaxed.variables}
    divisors: Polynomials = {}
    minors: dict[tuple[Any, ...], Polynomial] = {}
    matrices: dict[int, tuple[list[Polynomial], dict[int, int]]] = {}

    def times(f: Polynomial, powers: dict[int, int]) -> Polynomial:
        extra = [(divisors[d], e) for d, e in powers.items() if e]
        return multiply([*extra, (f, 1)], work) if extra else f

    def over_one_denominator(nodes: Iterable[int]) -> tuple[list[Polynomial], dict[int, int]]:
        least: dict[int, int] = {}
        for i in nodes:
            work.spend(2 + len(bottoms[i]))
            least |= {d: max(e, least.get(d, 0)) for d, e in bottoms[i].items()}
        lacking = ((i, {d: e - bottoms[i].get(d, 0) for d, e in least.items()}) for i in nodes)
        return [times(tops[i], powers) for i, powers in lacking], least

    def minor(first: int, rows: tuple[int, ...], columns: tuple[int, ...]) -> Polynomial:
        """Expand a minor of the matrix whose inverse starts at node `first` along a row."""
        if rows and (first, rows, columns) not in minors:
            entries, terms = matrices[first][0], []
            for place, j in enumerate(columns):
                work.spend(10)
                if entry := entries[rows[0] * isqrt(len(entries)) + j]:
                    rest = minor(first, rows[1:], columns[:place] + columns[place + 1 :])
                    terms.append((dot([(entry, {0: (-1) ** place})], work), rest))
            minors[first, rows, columns] = dot(terms, work)
        return minors[first, rows, columns] if rows else ONE

    for i in relaxed.steps:
        operation, operands, number = program.nodes[i]
        if operation == "constant":
            tops[i], bottoms[i] = {0: number} if number else {}, {}
        elif operation in ("+", "-"):
            (f, g), bottoms[i] = over_one_denominator(operands)
            tops[i] = dot([(f, ONE), (g, {0: 1 if operation == "+" else -1})], work)
        elif operation == "*":
            a, b = (bottoms[k] for k in operands)
            work.spend(10 * (len(a) + len(b)))
            tops[i] = dot([(tops[operands[0]], tops[operands[1]])], work)
            bottoms[i] = {d: a.get(d, 0) + b.get(d, 0) for d in a | b}
        elif operation == "^":
            f, powers = tops[operands[0]], bottoms[operands[0]]
            if number < 0:  # The divisor is filed under the node that it came from.
                divisors[~operands[0]] = f
                f, powers = times(ONE, powers), {~operands[0]: 1}
            work.spend(10 * len(powers))
            tops[i] = multiply([(f, abs(number))], work)
            bottoms[i] = {d: e * abs(number) for d, e in powers.items()}
        else:  # The inverse of M/D is D times the adjugate of M, over its determinant.
            first, every = i - number, tuple(range(isqrt(len(operands))))
            if first not in matrices:
                matrices[first] = over_one_denominator(operands)
                divisors[first] = minor(first, every, every)
            r, c = divmod(number, len(every))
            cofactor = minor(first, every[:c] + every[c + 1 :], every[:r] + every[r + 1 :])
            signed = dot([(cofactor, {0: (-1) ** (r + c)})], work)
            tops[i], bottoms[i] = times(signed, matrices[first][1]), {first: 1}
        within(max(bottoms[i].values(), default=0) < 2**15, "an exponent")
    require(all(divisors.values()), "the program divides by zero")
    numerators, least = over_one_denominator(program.outputs)
    last = [] if program.projective else [times(ONE, least)]
    return [dot([(f, {VARIABLES[n]: 1})], work) for f in numerators + last]


def by_kernel(relaxed: Relaxed, proof: Any, work: Work) -> int:
    """Bound the rank of the Jacobian J of G on a slice S, where the variables listed under
    `fixed` have the values that the point gives them. Suppose that

    1. each of some vector fields takes every coordinate of G into the span of them all;
    2. at the point, the fields' components along the fixed variables have full rank;
    3. on S, J annihilates some vectors of polynomials, which have rank k at the point.

    By 1, the flows of the fields change G by invertible linear maps, so they keep the rank of J.
    By 2, they sweep S over an open set. So by 3, J has a kernel of dimension k everywhere.
    With nothing fixed, no fields are needed. With `left` true, the kernel is that on the left.
    """
    names = "rule prime point fields fixed left vectors"
    _, p, point, flows, fixed, left, vectors = fields(proof, names)
    expect(isinstance(left, bool), "true or false for left")
    G, n = cone(relaxed, work), len(relaxed.variables) + 1
    p, point, flows = read_prime(p), read_point(point, n), read_vectors(flows, n, n, work)
    constants = {integer(i, 0, n): point[i] for i in items(fixed)}
    J = [gradient(f, work) for f in G]  # Differentiate first, and only then restrict.

    span: Polynomials = {}
    for f in G if flows else ():
        if f := remainder(f, span, work):
            span[max(f)] = f
    moved = (pair(field, row, work) for field in flows for row in J)
    require(not any(remainder(f, span, work) for f in moved), "a field leaves the span of the map")

    across = ({i: f for i, f in field.items() if i in constants} for field in flows)
    require(rank_at(across, point, p, work) == len(constants), "the fields do not sweep the slice")

    rows = [{i: restrict(f, constants, work) for i, f in row.items()} for row in J]
    if left:
        work.spend(n * len(G))
        rows = [{j: row[i] for j, row in enumerate(rows) if i in row} for i in range(n)]
    width = len(G) if left else n
    return width - nullity(rows, read_vectors(vectors, width, n, work), point, p, work) - 1


def nullity(rows: Matrix, vectors: Matrix, point: list[int], p: int, work: Work) -> int:
    """Return a lower bound on the dimension of the kernel of a matrix of polynomials."""
    products = (pair(row, vector, work) for vector in vectors for row in rows)
    require(not any(products), "a vector is not in the kernel")
    return rank_at(vectors, point, p, work)


def by_equations(relaxed: Relaxed, proof: Any, work: Work) -> int:
    """If some polynomials vanish on the image of G, and their differentials have rank c at one
    point of it, then the tangent space there, and so the image, has codimension at least c.
    """
    _, p, point, equations = fields(proof, "rule prime point equations")
    G, p = cone(relaxed, work), read_prime(p)
    within(len(G) <= MAX_VARIABLES, "the number of coordinates")
    work.term += len(G) // 64
    point = read_point(point, len(relaxed.variables) + 1)
    equations = [read_polynomial(f, len(G), work) for f in items(equations)]
    for f in equations:
        products = (multiply(((G[j], e) for j, e in factors(m)), work) for m in f)
        terms = zip(products, ({0: x} for x in f.values()))
        require(not dot(terms, work), "an equation does not vanish on the image")
    image = [value_at(f, point, p, work) for f in G]
    return len(G) - rank_at((gradient(f, work) for f in equations), image, p, work) - 1


def by_ranks(relaxed: Relaxed, proof: Any, work: Work) -> int:
    """The same, for equations that are minors, and too long to write out.

    Split G into summands: `parts` gives each variable a number, and a term goes with its last
    variable before s. Let A be a matrix of linear forms in the coordinates. Kernel vectors bound
    its rank on each summand, and so the sum r of these bounds its rank on the image. Where A has
    rank exactly r, the differentials of its minors of order r + 1 span the covectors u dA v, for
    u and v in its left and right kernels.
    """
    _, p, point, parts, matrices = fields(proof, "rule prime point parts matrices")
    G, n = cone(relaxed, work), len(relaxed.variables) + 1
    p, point = read_prime(p), read_point(point, n)
    within(len(G) <= MAX_VARIABLES, "the number of coordinates")
    work.term += len(G) // 64
    parts = [integer(part, 0, n) for part in items(parts, n)]
    summands: list[Polynomials] = [{} for _ in range(max(parts) + 1)]
    for j, f in enumerate(G):
        for monomial, x in f.items():
            last, _ = next(factors(monomial - VARIABLES[n - 1]), (0, 0))
            summands[parts[last]].setdefault(j, {})[monomial] = x
    image, covectors = [value_at(f, point, p, work) for f in G], []
    for matrix in items(matrices):
        width, rows, kernels = fields(matrix, "columns rows kernels")
        width = integer(width, 1, MAX_VARIABLES)
        within(len(items(rows)) <= MAX_VARIABLES, "the order of a matrix")
        A = read_vectors(rows, width, len(G), work)
        linear = (sum(e for _, e in factors(m)) == 1 for row in A for f in row.values() for m in f)
        require(all(linear), "an entry of a matrix is not a linear form")
        slopes = [{k: gradient(f, work) for k, f in row.items()} for row in A]
        bound = 0
        for summand, vectors in zip(summands, items(kernels, len(summands))):
            work.spend(5 + 5 * len(A))
            own = [{k: pair(form, summand, work) for k, form in row.items()} for row in slopes]
            bound += width - nullity(own, read_vectors(vectors, width, n, work), point, p, work)

        at = [values_at(row, image, p, work) for row in A]
        right = kernel(at, width, p, work)
        require(width - len(right) == bound, "a matrix does not reach its bound at the point")
        work.spend(width * len(A))
        turned = ({i: row[k] for i, row in enumerate(at) if k in row} for k in range(width))
        dA = [{k: values_at(form, image, p, work) for k, form in row.items()} for row in slopes]
        for u in kernel(turned, len(A), p, work):
            for v in right:
                terms = ((x * y, dA[i].get(k, {})) for i, x in u.items() for k, y in v.items())
                covectors.append(combine(terms, p, work))
    return len(G) - len(echelon(covectors, p, work)) - 1


RULES = {f.__name__[3:]: f for f in (by_count, by_torus, by_kernel, by_equations, by_ranks)}


def upper_bound(program: Program, evidence: Any, work: Work) -> int:
    """Relax the map, and apply one rule. The program must be known to be defined somewhere."""
    by, free, proof = fields(evidence, "by free proof")
    known = by == "elementary" and isinstance(proof, dict) and proof.get("rule") in list(RULES)
    expect(known, f'an upper bound by "elementary", with one of the rules {", ".join(RULES)}')
    return RULES[proof["rule"]](relax(program, free), proof, work)


def check(certificate: Any) -> str:
    """Return the claim of a certificate in words, or raise Rejected."""
    listed = isinstance(certificate, dict) and "program" in certificate
    expect(listed, "an elementary certificate, as `algkron dim --standalone` writes")
    names = "format kind model program claim evidence"
    version, kind, _, program, claim, evidence = fields(certificate, names)
    expect(integer(version) in (2, 3) and kind == "dimension", "a dimension in format 2 or 3")
    lower, upper = (integer(bound, 0) for bound in fields(claim, "lower upper"))
    below, above = fields(evidence, "lower upper")
    work = Work()
    program = read_program(program, work)
    proved = lower_bound(program, below, work)  # This also shows that the map is defined.
    require(lower <= proved, f"the evidence proves the lower bound {proved}, not {lower}")
    proved = upper_bound(program, above, work)
    require(upper >= proved, f"the evidence proves the upper bound {proved}, not {upper}")
    return f"dimension {lower}" if lower == upper else f"dimension from {lower} to {upper}"


def macaulay2(value: Any) -> str:
    """Write a program as Macaulay2 text. The parameters are t_0, t_1, ..., and the map is F."""
    program = read_program(value, Work())
    names = [f"t_{i}" if i < program.n else f"v{i}" for i in range(len(program.nodes))]
    divides = any(o == "inverse" or (o == "^" and e < 0) for o, _, e in program.nodes)
    lines = [f"R = {'frac' * divides}(QQ[t_0..t_{program.n - 1}]);"]
    for i, (operation, operands, number) in list(enumerate(program.nodes))[program.n :]:
        words = [names[k] for k in operands]
        if operation == "inverse":
            if number == 0:
                k = isqrt(len(words))
                lines.append(f"B = inverse matrix pack({k}, {{{', '.join(words)}}});")
            text = f"B_{divmod(number, k)}"
        elif operation == "constant":
            text = f"promote({number}, R)"
        else:
            text = f"{words[0]}^({number})" if operation == "^" else f" {operation} ".join(words)
        lines.append(f"{names[i]} = {text};")
    lines.append(f"F = {{{', '.join(names[i] for i in program.outputs)}}};")
    return "\n".join([*lines, "-- projective" if program.projective else "-- affine"])


def main(arguments: list[str], check: Callable[[Any], str], steps: Callable[[Any], Any]) -> int:
    paths = [argument for argument in arguments if argument != "--macaulay2"]
    try:
        expect(len(paths) == 1, "one file: python3 check.py proof.json [--macaulay2]")
        with open(paths[0], "rb") as file:
            data = file.read(MAX_BYTES + 1)
        within(len(data) <= MAX_BYTES, "the size of the file")
        certificate = json.loads(data)
        claim = f"verified: {check(certificate)}, for the map in the certificate's program"
    except (Rejected, OSError, ValueError, RecursionError, MemoryError) as error:
        print(f"rejected: {error}", file=sys.stderr)
        return 1
    print(f"-- {claim}\n{macaulay2(steps(certificate))}" if paths != arguments else claim)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:], check, lambda certificate: certificate["program"]))

"""Every check of the checker, with the false proof that it alone rejects.

A new `require` or `raise CertificateError` fails the last test until it is in a table:
`FALSE_PROOFS` if a false claim can get past without it, and `FORM` with the reason if not.
`UNREFUTED` holds the few that a theorem needs, but whose claims no known model refutes.
"""

import ast
import json
from collections.abc import Callable
from contextlib import nullcontext
from itertools import combinations_with_replacement, product
from math import prod
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np
import pytest
from check_sites import COMPARISONS, COUNTS, Check, Guard, checks, checks_in, pattern, switched_off
from scipy.optimize import linprog
from support import lying, slow_dimension

import algkron as ak
from algkron import models
from algkron.certificates.rules.substitution import Substitution
from algkron.models.cone import cone, gradings
from algkron.models.hierarchical import HIERARCHICAL
from algkron.models.registry import CONSTRUCTORS


def verify(certificate, table=None, audited=False):
    """Check the proof alone: the audit at random points would hide the loss of many checks."""
    with nullcontext() if audited else patch("algkron.certificates.audit.BUDGET", 0):
        return ak.verify(certificate, table)


# Certificates, built by hand.

PRIME = 1_000_003
COUNT = {"by": "count"}

LINE, SQUARE, CUBE = "saturated([2])", "independence([2, 2])", "independence([2, 2, 2])"
TETRAHEDRON = "saturated([2, 2])"
RANK_TWO = "rbm([3, 3], [2])"  # 3 × 3 matrices of rank 2: dimension 7, where 8 is expected
NETWORK = "tensor_network('ia,aj->ij', {'i': 3, 'a': 2, 'j': 3})"  # the same matrices
CURVE = "parametrization(['t'])"
CONSTANT = "parametrization(['(t^2 + t)/t - t'])"
HALF_UNIFORM = "hierarchical([2, 2], [[0]])"
SQUARE_STATES = [[0, 0], [0, 1], [1, 0], [1, 1]]


def certificate(kind, model, claim, evidence):
    return {"format": 1, "kind": kind, "model": model, "claim": claim, "evidence": evidence}


def ones(model):
    return [1] * ak.parse_model(model).parameter_count


def minor(model, point=None, prime=PRIME, states=None):
    """The rows at every state, unless some are given."""
    states = states or [list(state) for state in ak.parse_model(model).states]
    return {"by": "minor", "prime": prime, "point": point or ones(model), "states": states}


def at_least(model, lower, evidence, kind="dimension"):
    claim = {"lower": lower, "upper": max(lower, ak.parse_model(model).ambient)}
    return certificate(kind, model, claim, {"lower": evidence, "upper": COUNT})


def at_most(model, upper, evidence):
    claim = {"lower": 0, "upper": upper}
    return certificate("dimension", model, claim, {"lower": minor(model), "upper": evidence})


def at_ones(model, upper, by, **fields):
    """An upper bound whose evidence has a point, at which every parameter is 1."""
    return at_most(model, upper, {"by": by, "prime": PRIME, "point": ones(model), **fields})


def balls(*centres, disjoint=False):
    return {"by": "balls", "centres": list(centres), "disjoint": disjoint}


def separation(left, right):
    return {"by": "separation", "left": left, "right": right}


def coarsening(then, times=1):
    for _ in range(times):
        then = {"by": "coarsening", "left": [0], "right": [1], "then": then}
    return then


def flattening(model, upper, states, wedge=0):
    return at_ones(model, upper, "flattening", tensors=[{"states": states, "wedge": wedge}])


def equations(model, upper, *polynomials):
    return at_ones(model, upper, "equations", equations=list(polynomials))


def flows(model, upper, *fields):
    return at_ones(model, upper, "flows", flows=list(fields))


def splitting(components=2, steps=None):
    """A true splitting of the mixture of two 2 × 2 × 2 tensors, unless the steps are others."""
    mixture = {"sizes": [2, 2, 2], "facets": [[0], [1], [2]], "components": components}
    steps = [{"points": [[[1, 1, 1, 1], [1, 2, 3, 4]]]}] if steps is None else steps
    return {"by": "splitting", **mixture, "prime": PRIME, "steps": steps}


def relations(model, upper, columns, *terms, points=([1, 2, 3, 4], [1, 5, 7, 11]), summands=2):
    found = [{"summands": summands, "terms": list(own)} for own in terms]
    fields = {"columns": columns, "prime": PRIME, "points": list(points), "relations": found}
    return at_most(model, upper, {"by": "relations", "component": COUNT, **fields})


def secants(model, claim, *cases):
    listed = [{"components": r, "lower": lower, "upper": COUNT} for r, lower in cases]
    return certificate("secants", model, claim, {"cases": listed})


def slicing(*theta):
    return {"by": "slicing", "theta": list(theta), "prime": PRIME}


def chain(model, visible, evidence):
    return certificate("tropical-chain", model, {"visible": visible}, evidence)


def face(model, size, rank, evidence):
    exists = size == ak.parse_model(model).size
    claim = {"mle_exists": exists, "size": size, "rank": rank, "df": size - rank}
    return certificate("face", model, claim, evidence)


def span(observed):
    return {"by": "span", "observed": observed, "prime": PRIME}


def on_states(observed, inside, multipliers):
    return {"by": "states", "observed": observed, "inside": inside, "multipliers": multipliers}


def on_cliques(cliques, observed, inside, multipliers):
    return on_states(observed, inside, multipliers) | {"by": "cliques", "cliques": cliques}


def words(text):
    return [list(map(int, word)) for word in text.split()]


def zero_on_the_slice(model, monomials, shears=()):
    """Return an equation that holds where `Substitution` has fixed every parameter."""
    closure = cone(ak.parse_model(model))
    _, coordinates = Substitution(closure, gradings(closure))._slice(tuple(shears))
    values = [int(coordinate.leading_coefficient()) for coordinate in coordinates]
    *rest, last = (prod(values[x] for x in monomial) for monomial in monomials)
    coefficients = [last] * len(rest) + [-sum(rest)]
    return [[c, *monomial] for c, monomial in zip(coefficients, monomials)]


def no_equation_of_all_matrices():
    """One homogeneous form, long enough for shears: a term for each 3 × 3 table with margins 5."""
    model = "tensor_network('ia,aj->ij', 3)"
    tables = product(combinations_with_replacement(range(3), 5), repeat=3)
    monomials = [
        [3 * i + j for i, row in enumerate(table) for j in row]
        for table in tables
        if all(sum(row.count(j) for row in table) == 5 for j in range(3))
    ]
    return equations(model, 7, zero_on_the_slice(model, monomials, ak.parse_model(model).shears()))


def ties_that_compute_parity():
    """Four hidden units, of which the first always ties. The states of even parity come first,
    so that unit becomes the parity of the others, which is no threshold function.

    Each other unit is on where the positions of a row and a column add up to 12 or more.
    """
    hidden = sorted(product((0, 1), repeat=4), key=lambda state: sum(state) % 2)
    model = f"kronecker(independence([12, 12]), log_linear({np.transpose(hidden).tolist()}))"
    theta = [[0] * 23, [0] * 23]
    for orders in (
        "21a63b475089 34180a9b2756",
        "2a97485b3610 807b946a3215",
        "b9524a160783 213487b59a60",
    ):
        rows, columns = ([2 * int(digit, 12) for digit in order] for order in orders.split())
        steps = [value - side[0] for side in (rows, columns) for value in side[1:]]
        theta.append([rows[0] + columns[0] - 23, *steps])
    return at_least(model, 107, slicing(*theta), kind="tropical")


TRUE = at_most(RANK_TWO, 8, COUNT)
VERTEX = face(SQUARE, 1, 1, on_states([[0, 0]], [0] * 4, [0, 1, 1]))
FILLING = slicing([0, 0, 0, 0], [-3, 2, 2, 2])  # majority, which fills rbm(3, 1)

# The truth, computed without the checker.


def slow_face(model, observed):
    """The claim about some data, from one floating-point program over all states."""
    matrix, count = model.matrix.astype(float), model.size
    free = [(None, None) if list(state) in observed else (0, None) for state in model.states]
    solved = linprog(
        [0] * count + [-1] * count,
        A_eq=np.hstack([matrix, matrix]),
        b_eq=np.zeros(len(matrix)),
        bounds=free + [(0, 1)] * count,
    )
    alive = solved.x[count:] > 0.5
    return face(repr(model), int(alive.sum()), np.linalg.matrix_rank(matrix[:, alive]), {})["claim"]


def is_false(model, claim, certificate):
    if certificate["kind"] == "face":
        return claim != slow_face(model, certificate["evidence"]["observed"])
    dimension = slow_dimension(model)  # The tropical dimension is at most this.
    if certificate["kind"] == "tropical-chain":
        return dimension < model.expected
    if "program" in certificate:  # Its one output is a constant, or its one parameter.
        dimension = int(certificate["program"]["outputs"] == [0])
    too_low = certificate["kind"] == "dimension" and claim["upper"] < dimension
    return too_low or claim["lower"] > dimension


class FalseProof(NamedTuple):
    """A `certificate` that is a function is built while the check is off."""

    check: Check | Guard
    certificate: Any
    is_false: Callable[..., bool] = is_false
    table: Any = None


class Rejected(NamedTuple):
    """A `certificate` that is text is written to a file."""

    check: Check
    reason: str
    certificate: Any
    table: Any = None


VERSION = "this release reads certificate formats 1 to {}, not {}"
LOWER = "the evidence proves the lower bound {}, not {}"
UPPER = "the evidence proves the upper bound {}, not {}"
BALLS = (
    "the ball bound needs a hierarchical visible model with every variable in a facet, "
    "and positive hidden weights"
)
CENTRES = "there may be from 1 to {} centres"
OVERLAP = "ball {} overlaps an earlier one"
RULE = "the field 'by' of this evidence must be one of {}; got {}"
VANISH = "an equation does not vanish on the model"
DEGREE = "an equation's degree is out of range"
TIGHT = "the inequality is not tight on the data"
SPAN = "the data do not span"
WEDGE = "a tensor's wedge is out of range"
LARGEST = "a flattening does not reach its largest rank at the point"
RANGE = "{} must hold integers from 0 to {}"
MODULUS = "the modulus must be a prime below 2^31, got {}"
BOTH_SIDES = "the facet {} meets both sides of the separation"
RBM = "the model must be rbm(visible, m)"
TROPICAL_BALLS = "tropical balls need a k-interaction and a hierarchical model"
INCREASING = "clique {} must list some variables in increasing order"
JUNCTION = "models/junction.py"
SUMMANDS = "models/summands.py"
POSITIVE = "min(factors.hidden.weights or [1]) > 0"
SIGNED = f"kronecker({CUBE}, log_linear([[0, 1, 1]], [1, 1, -1]))"
SPLITTING = BALLS.replace("the ball bound", "splitting")
HOMOGENEOUS = "stationarity needs a mixture of a homogeneous variety"
STATIONARITY = {"by": "stationarity"}
TWO_CUBES = f"mixture({CUBE}, 2)"  # It fills its space, of dimension 7.

LARGEST_RANK = Guard(
    "flattening.py",
    "field.rank(matrix) != count * comb(len(states) - 1, wedge)",
    "False",
    LARGEST,
)

FALSE_PROOFS = {
    # Claims and rules
    "a lower bound above its evidence": FalseProof(
        Check("dimension.py", LOWER), at_least(RANK_TWO, 8, minor(RANK_TWO))
    ),
    "an upper bound below its evidence": FalseProof(
        Check("dimension.py", UPPER), at_most(RANK_TWO, 6, COUNT)
    ),
    "an upper rule as a lower bound": FalseProof(
        Guard(
            "evidence.py",
            "rules = _rules(kind)",
            "rules = _rules(kind | UpperBound if kind is LowerBound else kind)",
            RULE,
        ),
        at_least(RANK_TWO, 8, COUNT),
    ),
    "a field that rides along in the claim": FalseProof(
        Check("format.py", "{} has the unknown field {}"),
        TRUE | {"claim": TRUE["claim"] | {"dimension": 8}},
        lambda model, claim, _: claim["dimension"] != slow_dimension(model),
    ),
    # Primes, points and states
    "Fermat's inverse modulo 101 * 103": FalseProof(
        Check("format.py", "the modulus {} is not prime"),
        at_least(CONSTANT, 1, minor(CONSTANT, [2], prime=101 * 103)),
    ),
    "a point at a pole": FalseProof(
        Guard("exact/fields.py", "((exponents < 0) & (a == 0)).any()", "False", "is a pole"),
        at_least(CONSTANT, 1, minor(CONSTANT, [0])),
    ),
    "a pole that hides in an unreduced residue": FalseProof(
        Guard("format.py", "array.max() < min(bound, 2 ** 63)", "True", RANGE),
        at_least(CONSTANT, 1, minor(CONSTANT, [PRIME])),
    ),
    "a negative index that names two parameters": FalseProof(
        Check("format.py", RANGE),
        flows("parametrization(['y'], ['x', 'y'])", 0, [[0, 2, 1]], [[-2, 2, 1]]),
    ),
    "fractions that round to the kernel": FalseProof(
        Check("format.py", "{} must hold integers only"),
        face(SQUARE, 4, 3, on_states([[0, 0]], [0, 0.5, 0.5, 0.5], [0] * 3)),
    ),
    "a row at a structural zero": FalseProof(
        Check("format.py", "{} in {} is not a state of the model"),
        at_least(
            "restrict(saturated([3]), [0, 1])", 2, minor("saturated([3])", states=[[0], [1], [2]])
        ),
    ),
    # Scale
    "a minor that counts the scale": FalseProof(
        Guard("minor.py", "rank(rows, field) - model.projective", "rank(rows, field)", LOWER),
        at_least(SQUARE, 3, minor(SQUARE)),
    ),
    "a gauge that takes a scale from an affine cone": FalseProof(
        Guard("gauge.py", "model.projective and ", "", UPPER), at_ones(CURVE, 0, "gauge")
    ),
    "a gauge that takes a scale which no parameter gives": FalseProof(
        Guard("gauge.py", " and model.fact(CONE)", "", UPPER),
        at_ones("parametrization(['1', 't'], projective=True)", 0, "gauge"),
    ),
    # Splitting, stationarity, relations and secants
    "a splitting for hidden weights that cancel": FalseProof(
        Guard(SUMMANDS, POSITIVE, "True", SPLITTING), at_least(SIGNED, 7, splitting())
    ),
    "a splitting of more components": FalseProof(
        Check("splitting.py", "the mixture that is split is not that of the model"),
        at_least(CUBE, 7, splitting()),
    ),
    "stationarity for hidden weights that cancel": FalseProof(
        Guard(SUMMANDS, POSITIVE, "True", HOMOGENEOUS), at_least(SIGNED, 5, STATIONARITY)
    ),
    "stationarity for a model that does not span": FalseProof(
        Guard("models/hierarchical.py", "holders[v] == 1", "holders[v] <= 1", HOMOGENEOUS),
        at_least(f"mixture({HALF_UNIFORM}, 2)", 3, STATIONARITY),
    ),
    "a relation between a column and itself": FalseProof(
        Check("relations.py", "the columns are dependent"),
        relations(TWO_CUBES, 6, [0, 0, 1, 2], [[0, 1], [1, -1]]),
    ),
    "too few columns for a tangent space": FalseProof(
        Check("relations.py", "the columns may be no basis"), relations(TWO_CUBES, 5, [0, 1, 2])
    ),
    "a relation that is false": FalseProof(
        Check("relations.py", "a relation does not hold"),
        relations(TWO_CUBES, 6, [0, 1, 2, 3], [[0, 1], [4, -1]]),
    ),
    "a defect left out of a claim": FalseProof(
        Check("secants.py", "the evidence proves {}, not {}"),
        secants(
            "independence([3, 3])",
            {"defective": [], "bounds": [], "open": [], "generic_rank": 2},
            (1, STATIONARITY),
        ),
        is_false=lambda model, *_: slow_dimension(ak.mixture(model, 2)) < model.ambient,
    ),
    # Balls
    "balls for hidden weights that cancel": FalseProof(
        Guard(SUMMANDS, POSITIVE, "True", BALLS),
        at_least(SIGNED, 7, balls(*words("000 111"))),
    ),
    "balls that differ in a uniform variable": FalseProof(
        Guard("balls.py", "visible.distinct_columns == visible.size", "True", BALLS),
        at_least(f"mixture({HALF_UNIFORM}, 2)", 3, balls(*words("00 01"))),
    ),
    "more balls than hidden statistics": FalseProof(
        Check("balls.py", CENTRES, "len(centres) <= allowed"),
        at_least(CUBE, 7, balls(*words("000 111"))),
    ),
    "overlapping balls, called disjoint": FalseProof(
        Check("balls.py", OVERLAP), at_least(RANK_TWO, 8, balls(*words("00 11"), disjoint=True))
    ),
    "balls that overlap at twice their radius": FalseProof(
        Guard("balls.py", "2 * visible.largest_facet", "2 * visible.largest_facet - 1", OVERLAP),
        at_least(RANK_TWO, 8, balls(*words("00 11"), disjoint=True)),
    ),
    "balls that overlap through two facets of different sizes": FalseProof(
        Guard("balls.py", "len(a | b) == len(places)", "len(a) == len(places)", OVERLAP),
        at_least(
            "mixture(hierarchical([2, 2, 3], [[0, 1], [2]]), 2)",
            10,
            balls(*words("000 111"), disjoint=True),
        ),
    ),
    "listed balls whose shared states count twice": FalseProof(
        Guard("balls.py", "np.unique(visible.states.indices(states))", "states", LOWER),
        at_least(RANK_TWO, 8, balls(*words("00 11"))),
    ),
    # Separations, flattenings and cuts
    "a separation through a facet": FalseProof(
        Check("separation.py", BOTH_SIDES), at_most(TETRAHEDRON, 2, separation([0], [1]))
    ),
    "a coarsening through a facet": FalseProof(
        Check("separation.py", BOTH_SIDES),
        at_most("mixture(saturated([3, 3]), 2)", 7, coarsening(separation([0], [1]))),
    ),
    "a matrix that has rank 1 at one point only": FalseProof(
        Check("flattening.py", "a tensor does not have rank 1 on the toric model"),
        flattening(TETRAHEDRON, 2, [[[0, 1], [2, 3]]]),
    ),
    "a flattening at a singular point": FalseProof(
        LARGEST_RANK, flattening(RANK_TWO, 4, [[[0, 1, 2], [3, 4, 5], [6, 7, 8]]])
    ),
    "a cut at a singular point": FalseProof(LARGEST_RANK, at_ones(NETWORK, 4, "cuts", sides=[[0]])),
    # Flows and equations
    "a flow that moves the point": FalseProof(
        Check("flows.py", "a flow does not annihilate the map"), flows(CURVE, 0, [[0, 1, 1]])
    ),
    "an equation that holds at the point only": FalseProof(
        Check("equations.py", VANISH), equations(LINE, 0, [[1, 0], [-1, 1]])
    ),
    "an equation of which one homogeneous part vanishes": FalseProof(
        Guard("substitution.py", "all(map(self._part", "any(map(self._part", VANISH),
        equations(SQUARE, 1, [[1, 0, 3], [-1, 1, 2]], [[1, 0, 3], [-1, 1, 2], [1, 0, 0]]),
    ),
    "an equation whose parts cancel on the slice": FalseProof(
        Guard("substitution.py", "tuple(weights[list(monomial)].sum(axis=0))", "()", VANISH),
        lambda: equations(LINE, 0, zero_on_the_slice(LINE, [[0], [1]])),
    ),
    "an equation that holds on a slice which is not transversal": FalseProof(
        Guard("substitution.py", "- set(fixed)", "- set(range(len(point)))", VANISH),
        lambda: equations(
            parabola := "parametrization(['t^2 + t'])", 0, zero_on_the_slice(parabola, [[0], [1]])
        ),
    ),
    "an equation that the shears do not annihilate": FalseProof(
        Guard("substitution.py", "not any(derivative.values())", "True", VANISH),
        no_equation_of_all_matrices,
    ),
    "an equation of the numerators alone": FalseProof(
        Guard(
            "substitution.py",
            "functions.without_denominators(model.values(functions, values))",
            "[value.top for value in model.values(functions, values)]",
            VANISH,
        ),
        equations("parametrization(['1', '1/(1 + t)'], projective=True)", 0, [[1, 0], [-1, 1]]),
    ),
    # Tropical claims
    "ties that no small change of theta breaks that way": FalseProof(
        Check("slicing.py", "theta has a tie at the state {}"),
        ties_that_compute_parity(),
        # The order of the hidden states does not change the model, and this one is quicker.
        lambda _, claim, __: claim["lower"] > slow_dimension(ak.rbm([12, 12], 4)),
    ),
    "a tropical upper bound from weights that cancel": FalseProof(
        Guard("tropical.py", "LogLinear(m.matrix) if m.weights else m", "m", UPPER),
        certificate(
            "tropical",
            f"kronecker({SQUARE}, log_linear([[0, 1, 1]], [1, 1, -1]))",
            {"lower": 0, "upper": 2},
            {"lower": slicing([0, 0, 0], [1, 0, 0]), "upper": {"by": "symbolic"}},
        ),
        # The tropical model is that of rbm(2, 1), which has dimension 3: one vertex can be cut off.
        lambda _, claim, __: claim["upper"] < 3,
    ),
    "a chain attached to another model": FalseProof(
        Check("tropical.py", RBM, "model == rbm(n, last)"), chain(RANK_TWO, 3, FILLING)
    ),
    # Faces
    "a face other than the evidence gives": FalseProof(
        Check("face.py", "the evidence proves {}, not {}"), face(SQUARE, 4, 3, VERTEX["evidence"])
    ),
    "the face of other data": FalseProof(
        Check("checker.py", "the certificate's observed cells are not those of the table"),
        VERTEX,
        lambda model, claim, _: claim != slow_face(model, SQUARE_STATES),
        table=[[1, 1], [1, 1]],
    ),
    "an estimate in a model that has no distribution": FalseProof(
        Check(
            "models/toric.py",
            "a weight is negative, so for positive parameters no distribution is in the model",
        ),
        face("log_linear([[0, 1, 2]], [1, 1, -1])", 3, 2, span([[0], [1], [2]])),
        # The model's equation is p0·p2 = −p1², which no positive vector satisfies.
        lambda _, claim, __: claim["mle_exists"],
    ),
    "one cell that is said to span": FalseProof(
        Check(
            "facial_set.py",
            SPAN,
            "rank(field.constants(model.columns(states).T), field) == model.rank",
        ),
        face(SQUARE, 4, 3, span([[0, 0]])),
    ),
    "a vector inside that changes the margins": FalseProof(
        Check("facial_set.py", "the vector 'inside' changes the margins"),
        face(SQUARE, 4, 3, on_states([[0, 0]], [1] * 4, [0] * 3)),
    ),
    "a hyperplane that cuts the polytope": FalseProof(
        Check("facial_set.py", TIGHT, "(outside >= 0).all()"),
        face(SQUARE, 2, 2, on_states(words("00 11"), [0] * 4, [0, 1, -1])),
    ),
    "a face that leaves out observed cells": FalseProof(
        Check("facial_set.py", TIGHT, "not outside[observed].any()"),
        face(SQUARE, 2, 2, on_states(SQUARE_STATES, [0] * 4, [0, 1, 0])),
    ),
    "a vector inside that reaches no cell": FalseProof(
        Check("facial_set.py", "'inside' is not positive on the face"),
        face(SQUARE, 4, 3, on_states([[0, 0]], [0] * 4, [0] * 3)),
    ),
    "a vector inside that borrows from an empty cell": FalseProof(
        Check("facial_set.py", "'inside' is not zero off the face"),
        face(SQUARE, 2, 2, on_states([[0, 0]], [-1, 1, 1, -1], [0, 1, 0])),
    ),
    # Junction trees
    "a clique that repeats a variable": FalseProof(
        Check(JUNCTION, INCREASING),
        face(
            HALF_UNIFORM, 4, 1, on_cliques([[0, 1, 1]], [[0, 0]], [-3, 1, 1, 1] + [0] * 4, [0, 1])
        ),
    ),
    "cliques that order their separator differently": FalseProof(
        Guard(JUNCTION, "list(clique) != sorted", "sorted(clique) != sorted", INCREASING),
        face(
            "hierarchical([2, 2, 2, 2], [[0, 1, 2], [1, 2, 3]])",
            0,
            1,
            on_cliques(
                [[0, 1, 2], [2, 1, 3]],
                words("0010"),
                [0] * 16,
                [int(cell not in (1, 12)) for cell in range(16)],
            ),
        ),
    ),
    "a clique whose separator is in no one parent": FalseProof(
        Check(JUNCTION, "clique {} breaks the running intersection property"),
        face(
            SQUARE,
            2,
            3,
            on_cliques(words("0 1 01"), words("00 11"), [0] * 8, *words("000100000110")),
        ),
    ),
    "cliques that leave out a variable": FalseProof(
        Check(JUNCTION, "the cliques must hold exactly the model's variables"),
        face(HALF_UNIFORM, 1, 1, on_cliques([[0]], [[0, 0]], [0, 0], [0, 1])),
    ),
    "cliques that split a facet": FalseProof(
        Check(JUNCTION, "no clique holds the facet {}"),
        face(TETRAHEDRON, 4, 4, on_cliques([[0], [1]], words("00 11"), [0] * 4, [0] * 4)),
    ),
    "cliques that disagree on a chord": FalseProof(
        Guard(JUNCTION, "set(self.separators[number]) <= set(face)", "True", "has the shape"),
        face(
            "graphical([(0, 1), (1, 2), (2, 3), (3, 0)])",
            16,
            9,
            on_cliques(
                words("013 123"),
                words("0000 0001 0011 0111 1111 1110 1100 1000"),
                [-1, 1, 1, -1, -1, 1, 1, -1, 1, -1, 1, -1, -1, 1, -1, 1],
                [0] * 16,
            ),
        ),
    ),
}

CRASH = "without it the next step raises"
BUDGET = "it bounds the work; what lies past it is as sound"
UNKNOWN_RULE = Check("evidence.py", RULE, "name in rules")


def with_program(proof, steps, outputs):
    program = {"parameters": ["t"], "projective": False, "steps": steps, "outputs": outputs}
    return proof | {"format": 2, "program": program}


IDENTITY = at_least("program('t', 't')", 1, minor(CURVE))

FALSE_PROOFS["the claim is true of the text and false of the program"] = FalseProof(
    Check("program.py", "the program is not that of the model's text"),
    with_program(IDENTITY, [["constant", "2"]], [1]),
)

# A family with a false fact, and a rule with a slip: each only the audit can catch.
FALSE_FACT = Check("audit.py", "the proof rests on a false fact: {}")
FALSE_BOUND = Check("audit.py", "the Jacobian at random points shows a dimension above {}")

FORM = [
    Rejected(Check("splitting.py", SPLITTING), CRASH, at_least(CURVE, 1, splitting())),
    Rejected(Check("splitting.py", "{}"), CRASH, at_least(TWO_CUBES, 7, splitting(steps=[]))),
    Rejected(Check("stationarity.py", HOMOGENEOUS), CRASH, at_least(CURVE, 1, STATIONARITY)),
    Rejected(
        Check("concavity.py", "the cases must have rising numbers of components, from 1"),
        f"{CRASH} for no cases, and any others are as sound",
        secants(CUBE, {}),
    ),
    Rejected(
        Check("concavity.py", "a bound from other numbers of components needs a mixture"),
        CRASH,
        at_least(CURVE, 1, {"by": "concavity", "cases": []}),
    ),
    Rejected(
        Check("relations.py", "relations among summands need a mixture"),
        CRASH,
        relations(CUBE, 0, []),
    ),
    Rejected(
        Check("relations.py", "the mixture needs a point for each of its {} summands"),
        CRASH,
        relations(TWO_CUBES, 0, [], points=[]),
    ),
    Rejected(
        Check("relations.py", "a relation has terms, and from 2 to {} summands"),
        f"{CRASH} for more summands than there are, and otherwise {BUDGET}",
        relations(TWO_CUBES, 6, [0, 1, 2, 3], [[0, 1]], summands=3),
    ),
    Rejected(
        Check("relations.py", "a term of a relation has an entry and a coefficient"),
        CRASH,
        relations(TWO_CUBES, 6, [0, 1, 2, 3], [[0]]),
    ),
    Rejected(
        Check("program.py", "the certificate has a program, and its model is not one"),
        CRASH,
        with_program(at_least(CURVE, 1, minor(CURVE)), [], [0]),
    ),
    Rejected(
        Check("program.py", "{} is no step of a program on {} earlier values"),
        CRASH,
        with_program(IDENTITY, [["+", 0, 1]], [1]),
    ),
    Rejected(
        Check("balls.py", BALLS),
        f"{CRASH}; the hypotheses that it reports have false proofs",
        at_least(CURVE, 0, balls([0])),
    ),
    Rejected(
        Check("balls.py", CENTRES, "0 < len(centres)"),
        "no balls give the bound -1",
        at_least(CUBE, 0, balls()),
    ),
    Rejected(
        Check("bottleneck.py", "a bottleneck needs a deep belief network of three layers or more"),
        CRASH,
        at_most("dbn([2, 1])", 0, {"by": "bottleneck", "then": COUNT}),
    ),
    Rejected(
        Check("checker.py", VERSION, "1 <= version"),
        "`parse_model` refuses the number too",
        TRUE | {"format": 0},
    ),
    Rejected(
        Check("checker.py", VERSION, "version <= FORMAT"),
        "`parse_model` refuses the number too",
        TRUE | {"format": 10**6},
    ),
    Rejected(Check("checker.py", "unknown kind {}; the kinds are {}"), CRASH, TRUE | {"kind": "x"}),
    Rejected(
        Check("checker.py", "the certificate's model is refused: {}"),
        "it passes on another error",
        TRUE | {"model": "rbm(2)"},
    ),
    Rejected(
        Check("checker.py", "the evidence is not valid: {}"),
        "it passes on another error, here a constant's pole, which has no residue",
        at_least(seventh := "parametrization(['t/7'])", 1, minor(seventh, prime=7)),
    ),
    Rejected(
        Check("checker.py", "the table does not fit the certificate: {}"),
        "it passes on another error",
        VERTEX,
        table=[[1, 0, 0], [0, 0, 0]],
    ),
    Rejected(
        Check("coarsening.py", "a coarsening needs a Kronecker model of a hierarchical model"),
        CRASH,
        at_most(NETWORK, 0, coarsening(COUNT)),
    ),
    Rejected(
        Check("cuts.py", "a cut needs a model that is a tensor network"),
        CRASH,
        at_ones("mps(4)", 0, "cuts", sides=[[0, 1]]),
    ),
    Rejected(
        Check("evidence.py", "evidence must be an object, got {}"),
        CRASH,
        at_most("rbm(2, 2)", 0, {"by": "parts", "parts": [0]}),
    ),
    Rejected(
        Check("evidence.py", RULE, "isinstance(name, str)"), CRASH, at_most(LINE, 0, {"by": []})
    ),
    Rejected(Check("evidence.py", RULE, "name in rules"), CRASH, at_most(LINE, 0, {"by": "x"})),
    Rejected(
        Check("evidence.py", "the evidence is nested too deeply"),
        BUDGET,
        at_most(RANK_TWO, 8, coarsening(COUNT, times=201)),
    ),
    Rejected(
        Check("equations.py", DEGREE, "terms.size"),
        "the empty polynomial has no gradient to count",
        equations(LINE, 0, []),
    ),
    Rejected(
        Check("equations.py", DEGREE, "terms.shape[1] <= MAX_DEGREE"),
        BUDGET,
        equations(LINE, 0, [[1] + [0] * 400]),
    ),
    Rejected(
        Check("equations.py", "an equation repeats a monomial"),
        "the polynomial that is substituted is the one that is differentiated",
        equations(LINE, 0, [[1, 0, 1], [0, 1, 0]]),
    ),
    Rejected(Check("face.py", "a face needs a toric model"), CRASH, VERTEX | {"model": RANK_TWO}),
    Rejected(
        UNKNOWN_RULE,
        CRASH,
        face(SQUARE, 1, 1, VERTEX["evidence"] | {"by": "x"}),
    ),
    Rejected(
        Check("facial_set.py", SPAN, "len(states)"),
        "no statistics have rank 0, and a model at least 1",
        face(SQUARE, 4, 3, span([])),
    ),
    Rejected(
        Check("facial_set.py", "no cell is observed"),
        "only the empty face could be proved, and no data lie on just that",
        face(SQUARE, 0, 0, on_states([], [0] * 4, [1, 0, 0])),
    ),
    Rejected(
        Check("facial_set.py", "the system has the shape {}"),
        "a multiplier is either read for its row, or never read",
        face(SQUARE, 1, 1, on_states([[0, 0]], [0] * 4, [0, 1, 1, 1])),
    ),
    Rejected(
        Check("facial_set.py", "'inside' needs an entry for each state"),
        "the shape of the system is checked again, once it is built",
        face(SQUARE, 1, 1, on_states([[0, 0]], [0], [0, 1, 1])),
    ),
    Rejected(
        Check("facial_set.py", "'inside' needs an entry for each cell of each clique"),
        "the shape of the system is checked again, once it is built",
        face(LINE, 1, 1, on_cliques([[0]], [[0]], [0], [0, 1])),
    ),
    Rejected(
        Check("facial_set.py", "cliques need a hierarchical model"),
        CRASH,
        face("log_linear([[0, 1]])", 1, 1, on_cliques([[0]], [[0]], [0, 0], [0, 1])),
    ),
    Rejected(
        Check("flattening.py", "a flattening needs a model inside a secant of a toric model"),
        CRASH,
        flattening(CURVE, 0, [[[0]]]),
    ),
    Rejected(
        Check("flattening.py", WEDGE, "states.size"),
        "an empty matrix gives no gradient",
        flattening(LINE, 0, [[[]]]),
    ),
    Rejected(Check("flattening.py", WEDGE, "0 <= wedge"), CRASH, flattening(LINE, 0, [[[0]]], -1)),
    Rejected(
        Check("flattening.py", WEDGE, "wedge < len(states)"),
        "a matrix with no columns gives no gradient",
        flattening(LINE, 0, [[[0]]], 1),
    ),
    Rejected(
        Check("flattening.py", LARGEST),
        f"{CRASH}; the comparison that it reports has false proofs",
        flattening(RANK_TWO, 7, [[[0, 1], [3, 4]]]),
    ),
    Rejected(
        Check("flows.py", "each term of a flow must be three integers"),
        CRASH,
        flows(CURVE, 0, [[0, 1]]),
    ),
    Rejected(
        Check("format.py", "{}"), "this is `require` itself; each call is listed", TRUE | {"x": 0}
    ),
    Rejected(Check("format.py", "{} is not valid JSON: {}"), "it passes on another error", "{"),
    Rejected(
        Check("format.py", "an object in the certificate has the same field twice"),
        "the last value would be both checked and returned",
        '{"claim": {"lower": 8, "upper": 8}, ' + json.dumps(TRUE)[1:],
    ),
    Rejected(Check("format.py", "{} must be an object, got {}"), CRASH, [TRUE]),
    Rejected(Check("format.py", "{} lacks the field {}"), CRASH, TRUE | {"claim": {"lower": 0}}),
    Rejected(
        Check("format.py", "the field {} of {} must be {}, got {}"),
        "a number of another type compares by its value, and arrays are read apart",
        TRUE | {"claim": {"lower": 0, "upper": 8.0}},
    ),
    Rejected(
        Check("format.py", "{} must be lists nested {} deep"),
        "another sequence is read as a list would be, and anything else raises",
        at_least(SQUARE, 2, balls(0)),
    ),
    Rejected(
        Check("format.py", "{} must be rectangular"),
        "the entries either fit no array, or are checked as the array that they fill",
        equations(LINE, 0, [[1, 0, 0], [1, 0], [1, 1, 1, 1]]),
    ),
    Rejected(
        Check("format.py", MODULUS, "1 < prime"),
        "the test of primality catches it next",
        at_least(LINE, 1, minor(LINE, prime=1)),
    ),
    Rejected(
        Check("format.py", MODULUS, "prime < WORD"),
        "`WordField` refuses it too",
        at_least(LINE, 1, minor(LINE, prime=2**61 - 1)),
    ),
    Rejected(
        Check("format.py", "the point has {} entries, and the model {} parameters"),
        "with entries to spare or missing, a rank is still taken at some point, or a step raises",
        at_least(LINE, 1, minor(LINE, [1])),
    ),
    Rejected(
        Check("inside.py", "the model is not known to lie inside {}"),
        f"{CRASH}: the containing model comes from the family, and the text only picks one",
        at_most(NETWORK, 1, {"by": "inside", "model": LINE, "then": COUNT}),
    ),
    Rejected(
        Check("parts.py", "the model is neither a join nor a Hadamard product"),
        CRASH,
        at_most(LINE, 0, {"by": "parts", "parts": []}),
    ),
    Rejected(
        Check("parts.py", "the model has {} different parts"),
        "a part with no proof raises, and a proof with no part is never read",
        at_most("rbm(2, [2, 3])", 0, {"by": "parts", "parts": [COUNT]}),
    ),
    Rejected(
        Check("reduction.py", "the model has no repeated statistics and no shared variable"),
        CRASH,
        at_most(RANK_TWO, 0, {"by": "reduction", "then": COUNT}),
    ),
    Rejected(
        Check("separation.py", "a separation needs a model inside a mixture of a hierarchical one"),
        CRASH,
        at_most(CURVE, 0, separation([0], [1])),
    ),
    Rejected(
        Check("separation.py", "the two sides share a variable"),
        "a facet that holds it meets both sides, and one in no facet only raises the bound",
        at_most(HALF_UNIFORM, 0, separation([1], [1])),
    ),
    Rejected(
        Check("tropical.py", "a tropical claim needs a Kronecker model"),
        CRASH,
        at_least(SQUARE, 2, balls([0, 0]), kind="tropical"),
    ),
    Rejected(
        Check("slicing.py", "theta must have the shape {}"),
        "rows to spare give columns of zeros, and any other shape raises",
        at_least("rbm(1, 1)", 1, slicing([0, 0], [1, 0], [1, 1]), kind="tropical"),
    ),
    Rejected(
        UNKNOWN_RULE,
        CRASH,
        at_least("rbm(3, 1)", 7, FILLING | {"by": "x"}, kind="tropical"),
    ),
    Rejected(
        UNKNOWN_RULE,
        CRASH,
        chain("rbm(3, 1)", 3, FILLING | {"by": "x"}),
    ),
    Rejected(
        Check("tropical.py", RBM, "0 < n"),
        "`rbm` refuses fewer units than none, and with none every model is a point",
        chain("rbm(0, 1)", 0, slicing([0], [1])),
    ),
    Rejected(Check("tropical.py", RBM, "n < 64"), BUDGET, chain("rbm(64, 1)", 64, FILLING)),
    Rejected(
        Check("tropical.py", RBM, "last"),
        "a model with no hierarchical hidden layer equals no RBM",
        chain(CUBE, 3, FILLING),
    ),
]

CONJECTURE = "the claim is a conjecture for every n, and proved for the small ones"

UNREFUTED = [
    Rejected(
        Check("tropical.py", TROPICAL_BALLS),
        "no complex is known whose tropical dimension is below its ball bound",
        at_least(
            "mixture(hierarchical([2, 2, 2], [[0, 1], [2]]), 2)",
            7,
            balls(*words("000 111")),
            kind="tropical",
        ),
    ),
    Rejected(
        Check("tropical.py", TROPICAL_BALLS),
        "no hidden model is known whose tropical dimension is below its ball bound",
        at_least(
            f"kronecker({CUBE}, log_linear([[0, 1, 2]]))",
            7,
            balls(*words("000 111")),
            kind="tropical",
        ),
    ),
    Rejected(
        Check("tropical.py", "the units before the last are dependent"),
        CONJECTURE,
        chain("rbm(3, 2)", 3, slicing([0, 0, 0, 0], [1, 0, 0, 0], [-3, 2, 2, 2])),
    ),
    Rejected(
        Check("tropical.py", "the units do not fill the simplex"),
        CONJECTURE,
        chain("rbm(3, 1)", 3, slicing([0, 0, 0, 0], [1, 0, 0, 0])),
    ),
]


def label(case):
    return " ".join(case.check).strip()


@pytest.mark.parametrize("case", FALSE_PROOFS.values(), ids=FALSE_PROOFS)
def test_one_check_stands_between_a_false_claim_and_its_proof(case):
    with switched_off(case.check):
        proof = case.certificate() if callable(case.certificate) else case.certificate
        claim = verify(proof, case.table)
    assert claim == proof["claim"]
    assert case.is_false(claim.model, proof["claim"], proof)
    with pytest.raises(ak.CertificateError, match=pattern(case.check.message)):
        verify(proof, case.table)


@pytest.mark.parametrize("case", FORM + UNREFUTED, ids=label)
def test_the_other_checks_reject_cleanly(case, tmp_path):
    proof = case.certificate
    if isinstance(proof, str):
        proof = tmp_path / "certificate.json"
        proof.write_text(case.certificate, encoding="utf-8")
    with pytest.raises(ak.CertificateError, match=f"^{pattern(case.check.message)}$"):
        verify(proof, case.table)


@pytest.mark.parametrize("case", UNREFUTED, ids=label)
def test_nothing_else_rejects_an_unrefuted_claim(case):
    with switched_off(case.check):
        assert verify(case.certificate) == case.certificate["claim"]


@pytest.mark.parametrize("proof", [TRUE, VERTEX, chain("rbm(3, 1)", 3, FILLING)])
def test_a_true_claim_is_not_called_false(proof):
    assert not is_false(verify(proof).model, proof["claim"], proof)


def test_only_the_audit_rejects_a_proof_from_a_false_fact(monkeypatch):
    """The family takes a half-uniform model for the saturated one, whose balls are larger."""
    model = lying(ak.parse_model(HALF_UNIFORM), HIERARCHICAL, ak.parse_model(TETRAHEDRON))
    model = lying(lying(model, models.COUNT, None), models.COVER, None)
    proof = at_least(HALF_UNIFORM, 3, balls([0, 0]))
    monkeypatch.setitem(CONSTRUCTORS, "hierarchical", lambda *_: model)
    with switched_off(FALSE_FACT):
        assert verify(proof, audited=True).lower == 3 > slow_dimension(model)
    with pytest.raises(ak.CertificateError, match=r"false fact.*HIERARCHICAL"):
        verify(proof, audited=True)


def test_only_the_audit_rejects_a_bound_from_a_broken_rule():
    proof = equations(TETRAHEDRON, 2, [[1, 0], [-1, 1]])
    with switched_off(Check("equations.py", VANISH)):
        with switched_off(FALSE_BOUND):
            assert verify(proof, audited=True).upper == 2 < slow_dimension(ak.saturated([2, 2]))
        with pytest.raises(ak.CertificateError, match=pattern(FALSE_BOUND.message)):
            verify(proof, audited=True)


def test_checks_are_found_however_they_are_written():
    source = """
def bound(n):
    limits.require("work", n, "a budget")
    require(0 < n < 9 and n % 2, f"{n} is " "bad")
    format.require(n or m, problem="zero")
    raise errors.CertificateError("no") from None
"""
    assert {check[1:] for check, _ in checks_in("new.py", ast.parse(source))} == {
        *(("{} is bad", part) for part in ("0 < n", "n < 9", "n % 2")),
        ("zero", ""),
        ("no", ""),
    }


ELSEWHERE = (
    "elementary_checker.py",
    "elementary.py",
    "splitting_checker.py",
    *COUNTS,
    *COMPARISONS,
)  # have own tables


def test_every_check_is_in_one_table():
    false, form, unrefuted = (
        {case.check for case in table if isinstance(case.check, Check)}
        for table in (FALSE_PROOFS.values(), FORM, UNREFUTED)
    )
    false |= {FALSE_FACT, FALSE_BOUND}
    listed = false | form | unrefuted
    own = {check for check in checks() if check.file not in ELSEWHERE}
    assert not own - listed, "these checks need a false proof, or a reason in FORM"
    assert not listed - checks().keys(), "these checks are no longer in the source"
    assert len(listed) == len(false) + len(form) + len(unrefuted)

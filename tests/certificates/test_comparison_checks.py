"""Uniqueness, containment, toric forms and singular loci: a false proof for each check."""

import json
import random
import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest
from check_sites import COMPARISONS, Check, Guard, checks, pattern, switched_off
from support import run

import algkron as ak
from algkron.certificates.mixtures import equal_summands
from algkron.certificates.rules import equations
from algkron.certificates.rules.contact import tangents
from algkron.certificates.rules.inclusions import lattice_binomials
from algkron.certificates.standalone import contact_checker, elementary_checker
from algkron.exact.fields import WordField

PRIME = 1_000_003
COUNT, TRIVIAL, SAME = {"by": "count"}, {"by": "trivial"}, {"by": "same"}
CUBE, SQUARE = "independence([4, 4, 4])", "independence([3, 3])"
TWO, FULL = "independence([2, 2])", "interaction([2, 2], 2)"
ONE = {"quantity": "preimages", "lower": 1, "upper": 1}


def certificate(kind, model, claim, evidence):
    return {"format": 3, "kind": kind, "model": model, "claim": claim, "evidence": evidence}


def showing(proof, **fields):
    return proof | {"evidence": proof["evidence"] | fields}


def claiming(proof, **fields):
    return proof | {"claim": proof["claim"] | fields}


def affine(*formulas):
    return f"parametrization({list(formulas)})"


def projective(*formulas):
    return f"parametrization({list(formulas)}, projective=True)"


def unique(model, by, **evidence):
    return certificate("count", model, ONE, {"by": by, **evidence})


def contact(component, r, repeated=False, normal=True):
    """Honest evidence at random points, unless they are one point or the covectors are any."""
    model, rng, field = f"mixture({component}, {r})", random.Random(0), WordField(PRIME)
    summands = equal_summands(ak.parse_model(model))
    points = [field.random(rng, summands.component.parameter_count) for _ in range(r)]
    points = points[:1] * r if repeated else points
    coordinates = np.arange(summands.size)
    covectors = field.kernel(tangents(summands, field, points, coordinates))
    return unique(
        model,
        "contact",
        dimension=ak.preimages(f"mixture({component}, 2)").certificate["evidence"]["dimension"],
        prime=PRIME,
        points=[point[:, 0].tolist() for point in points],
        coordinates=coordinates.tolist(),
        covectors=(covectors if normal else field.random(rng, summands.size).T).tolist(),
    )


def chain(parameters, equations, point):
    return {"parameters": parameters, "equations": equations, "prime": PRIME, "point": point}


def identified(model, chain, conjugates=(), lower=1, upper=1):
    proof = unique(model, "identification", chain=chain, conjugates=[*conjugates], solutions={})
    return claiming(proof, lower=lower, upper=upper)


def inside(larger, smaller, by, contains=True, **evidence):
    claim = {"smaller": smaller, "contains": contains}
    return certificate("containment", larger, claim, {"by": by, **evidence})


def outside(larger, smaller, by, **evidence):
    return inside(larger, smaller, by, False, **evidence)


def match(smaller, larger, count, inclusion=SAME):
    return {"smaller": smaller, "larger": larger, "count": count, "inclusion": inclusion}


def a_line_in_the_twisted_cubic():
    """The binomials of a lattice basis also vanish on some coordinate line."""
    binomials = list(lattice_binomials(ak.log_linear([[1, 1, 1, 1], [0, 1, 2, 3]])))
    for pair in combinations(range(4), 2):
        line = projective(*(f"x{i}" if i in pair else "0" for i in range(4)))
        if equations.all_vanish(ak.parse_model(line), binomials):
            return inside("log_linear([[1, 1, 1, 1], [0, 1, 2, 3]])", line, "torus", point=[2, 3])
    raise AssertionError


def two_quadrics_of_three():
    """They cut out a space cubic, and a line besides."""
    cubic = projective("t*(t + 2)", "(t^2 + t)*(t + 2)", "1", "t + 2")
    degree = ak.degree(cubic).certificate["evidence"]
    degree["upper"]["equations"] = [
        [[1, 0, 2], [2, 2, 3], [-1, 3, 3]],
        [[1, 0, 3], [-1, 1, 2], [2, 2, 3], [-1, 3, 3]],
    ]
    return inside(cubic, projective("a", "b", "0", "0"), "ideal", degree=degree)


def chords():
    """Four points of a curve lie on two chords in three ways, but three chords have no defect."""
    component = projective("1 + w", *(f"a^{k} + w*b^{k}" for k in range(1, 12)))
    point = [random.Random(k).randrange(PRIME) for k in range(12)]
    secant = {"by": "minor", "prime": PRIME, "point": point, "states": [[k] for k in range(12)]}
    return unique(
        f"mixture({component}, 2)", "next-secant", dimension=COUNT, secant=secant, gauss={}
    )


def toric(model, sizes, algebra, regular):
    names = ("cone_dimension", "symmetry_dimension", "torus_dimension")
    claim = {"toric": sizes[0] == sizes[2], **dict(zip(names, sizes))}
    evidence = {"dimension": COUNT, "algebra": algebra, "regular": regular}
    return certificate("toric", model, claim, evidence)


def singular(**claim):
    """The rank of (a + b, ab) is 2, except where a = b."""
    return claiming(ak.singular_locus(affine("a + b", "a*b")).certificate, **claim)


NODE = projective("1", "t^2 - 1", "t^3 - t")
CONIC = projective("1", "t^2 + t", "(t^2 + t)^2")  # No grading of t shows its torus.
IDENTITY = [[0, 0, 1], [1, 1, 1], [2, 2, 1]]
MIXED = affine("a", "b^2")
A_IS_P0 = [[1, 2], [-1, 0]]  # In a plane, the variable 2 is the first parameter.
T_SQUARED = [[1, 2, 2], [-1, 0, 3]]
POINT = "interaction([3, 3], 0)"
MINOR = {"by": "minor", "prime": 101, "point": [1, 2, 3], "states": [[0, 0], [0, 1], [1, 0]]}
QUADRIC = [[1, 0, 3], [-1, 1, 2]]

# Each claim is false. The check, and a proof that only it rejects.
FALSE = {
    # By Chiantini and Ottaviani, a general tensor of rank 6 here has two decompositions.
    Check("contact.py", "the contact locus may be infinite"): lambda: contact(CUBE, 6),
    Check("contact.py", "a covector does not annihilate the tangent spaces"): lambda: contact(
        CUBE, 6, normal=False
    ),
    Check("contact.py", "the tangent spaces are not independent"): lambda: contact(
        CUBE, 6, repeated=True
    ),
    Check("kruskal.py", "Kruskal's inequality does not hold"): lambda: unique(
        f"mixture({CUBE}, 6)", "kruskal", shares=[[1, 0, 0], [0, 1, 0], [0, 0, 1]]
    ),
    # A matrix of rank 2 has infinitely many.
    Check("kruskal.py", "the shares of a factor exceed its degree"): lambda: unique(
        f"mixture({SQUARE}, 2)", "kruskal", shares=[[1, 0, 1], [0, 1, 0]]
    ),
    Check("next_secant.py", "the next secant may have a defect"): lambda: unique(
        f"mixture({SQUARE}, 2)", "next-secant", dimension=COUNT, secant=TRIVIAL, gauss={}
    ),
    Check("next_secant.py", "the Gauss map may have infinite fibres"): chords,
    Check("one_summand.py", "the mixture has several summands"): lambda: unique(
        f"mixture({SQUARE}, 2)", "one-summand"
    ),
    # In these maps, a sign or a whole parameter is lost.
    Guard("mixtures.py", "not is_sum(model) or ", "", "this rule needs a mixture"): lambda: unique(
        MIXED, "one-summand"
    ),
    Check("chains.py", "a parameter has two equations"): lambda: identified(
        MIXED, chain([0, 0], [A_IS_P0, A_IS_P0], [2, 3])
    ),
    Check("identification.py", "a parameter has no equation"): lambda: identified(
        MIXED, chain([0], [A_IS_P0], [2, 3])
    ),
    Check("chains.py", "an equation holds a parameter that comes later"): lambda: identified(
        affine("a + b", "1"), chain([0, 1], [[[1, 2], [1, 3], [-1, 0]]] * 2, [2, 3])
    ),
    Check("chains.py", "a leading coefficient may be zero on the model"): lambda: identified(
        affine("t^2", "t^4"), chain([0], [[[1, 1, 2, 3], [-1, 0, 0, 2]]], [2])
    ),
    Check("formulas.py", "the equations prove {}"): lambda: certificate(
        "formulas", affine("t^2", "t^4"), {"degrees": {"t": 1}}, chain([0], [T_SQUARED], [2])
    ),
    # These two curves have one preimage, and the surface has two.
    Check("conjugates.py", "a conjugate has another image"): lambda: identified(
        affine("t^2", "t^3"), chain([0], [T_SQUARED], [2]), [[5]], 2, 2
    ),
    Check("conjugates.py", "a conjugate has the same image only at special points"): (
        lambda: identified(
            affine("t^2", "t^3 - t"), chain([0], [T_SQUARED], [1]), [[PRIME - 1]], 2, 2
        )
    ),
    Check("conjugates.py", "a conjugate is no simple solution"): lambda: identified(
        affine("a^2", "(a + 1)*b"),
        chain([0, 1], [[[1, 2, 2], [-1, 0, 4]], [[1, 2, 3], [1, 3, 4], [-1, 1, 4]]], [1, 0]),
        [[PRIME - 1, 0], [PRIME - 1, 7]],
        3,
        None,
    ),
    # Every model lies in itself.
    Check("containment.py", "the evidence is for the opposite claim"): lambda: outside(
        TWO, TWO, "same"
    ),
    Check("exclusions.py", "the equation holds at the point"): lambda: outside(
        TWO, TWO, "equation", equation=QUADRIC, point=[1, 2, 3]
    ),
    Check("exclusions.py", "no interaction is known to be missing"): lambda: outside(
        TWO, TWO, "interaction"
    ),
    Check("exclusions.py", "the smaller model's dimension may not exceed the larger one's"): (
        lambda: outside(TWO, TWO, "dimensions") | {"evidence": DIMENSIONS}
    ),
    # A quadric does not hold all of space.
    Check("nesting.py", "the models are not known to be the same"): lambda: inside(
        TWO, FULL, "same"
    ),
    Check("nesting.py", "the larger model lacks a statistic or a weight"): lambda: inside(
        TWO, FULL, "statistics"
    ),
    Check("inclusions.py", "the model may not fill its space"): lambda: inside(
        TWO, FULL, "fills", dimension=MINOR
    ),
    Check("inclusions.py", "the substitution makes the larger map zero"): lambda: inside(
        TWO, FULL, "substitution", values=["0", "1", "1"]
    ),
    Check("inclusions.py", "the substitution does not give the smaller map"): lambda: inside(
        TWO, FULL, "substitution", values=["1", "1", "1"]
    ),
    Check("inclusions.py", "the reverse inclusion may be proper"): lambda: (
        inside(TWO, FULL, "equal") | {"evidence": REVERSED}
    ),
    Check("inclusions.py", "a binomial does not vanish on the smaller model"): lambda: inside(
        TWO, FULL, "torus", point=[1, 2, 3, 4]
    ),
    Check("inclusions.py", "a generator does not vanish on the smaller model"): lambda: inside(
        TWO, FULL, "ideal", degree={"by": "elimination"}
    ),
    # Nor does a cubic curve hold a line.
    Check("inclusions.py", "a coordinate of the smaller model may be zero"): (
        a_line_in_the_twisted_cubic
    ),
    Check("inclusions.py", "the equations may not generate the ideal"): two_quadrics_of_three,
    # In each of these, the second model has the greater dimension.
    Check("nesting.py", "the larger model lacks a hidden part"): lambda: inside(
        "rbm(4, 1)", "rbm(4, 2)", "statistics"
    ),
    Check("nesting.py", "a summand of the larger model is used twice"): lambda: inside(
        f"mixture({SQUARE}, 2)", f"mixture({SQUARE}, 3)", "summands", matches=[match(0, 0, 3)]
    ),
    Check("nesting.py", "a summand of the smaller model has no match"): lambda: inside(
        f"mixture({SQUARE}, 2)", f"mixture({SQUARE}, 3)", "summands", matches=[match(0, 0, 2)]
    ),
    Check("nesting.py", "a match must have a positive count"): lambda: inside(
        f"join({SQUARE}, {POINT}, {POINT})",
        f"join({SQUARE}, {SQUARE}, {POINT})",
        "summands",
        matches=[match(0, 0, 2), match(1, 0, -1, {"by": "statistics"}), match(1, 1, 2)],
    ),
    # The nodal cubic has only the scalings, and a conic is toric.
    Check("toricity.py", "the symmetries prove {}"): lambda: toric(
        NODE, (2, 2, 2), [IDENTITY], [1]
    ),
    Check("symmetries.py", "a matrix is no symmetry"): lambda: toric(
        NODE, (2, 2, 2), [IDENTITY, [[0, 0, 1]]], [1, 2]
    ),
    Check("symmetries.py", "the symmetries are dependent"): lambda: toric(
        NODE, (2, 2, 1), [IDENTITY, IDENTITY], [1, 1]
    ),
    Check("spans.py", "the bound on the dimension is not reached"): lambda: toric(
        NODE.replace("t^", "(s + t)^").replace("- t", "- s - t"), (3, 9, 3), [], []
    ),
    Check("symmetries.py", "there may be more symmetries"): lambda: toric(
        CONIC, (2, 1, 1), [IDENTITY], [1]
    ),
    Check("symmetries.py", "the element is not regular"): lambda: claiming(
        showing(ak.toric_form(CONIC).certificate, regular=[0] * 4), toric=False, torus_dimension=4
    ),
    Check("singularities.py", "the generic rank is {}"): lambda: singular(rank=1),
    Check("singularities.py", "the minors generate another ideal"): lambda: singular(
        generators=["a + b"]
    ),
}
DIMENSIONS = {"by": "dimensions", "smaller": MINOR, "larger": COUNT}
REVERSED = {"by": "equal", "reverse": {"by": "statistics"}, "larger": MINOR, "smaller": COUNT}

# This join has a finite contact locus, and two decompositions.
JOIN = f"join({projective('1', 't^2', 't^4', 't')}, {projective('0', '0', '0', '1')})"

# These guard the form of the evidence, or a hypothesis with no known counterexample.
FORM = {
    Check("generic.py", "the model has no constants"): lambda: certificate(
        "dimension",
        TWO,
        {"lower": 0, "upper": 1},
        {"lower": TRIVIAL, "upper": {"by": "constants", "graph": COUNT}},
    ),
    Check("mixtures.py", "this rule needs a mixture, with one model for all summands"): lambda: (
        contact(CUBE, 2) | {"model": JOIN}
    ),
    Check("contact.py", "there must be a point for each of {} summands"): lambda: (
        contact(CUBE, 5) | {"model": f"mixture({CUBE}, 6)"}
    ),
    Check("contact.py", "there must be covectors, with an entry for each coordinate"): (
        lambda: showing(contact(CUBE, 2), covectors=[[0]])
    ),
    Check("kruskal.py", "Kruskal's theorem needs a toric component"): lambda: unique(
        "mixture(grassmannian(2, 5), 2)", "kruskal", shares=[[1, 0, 0]]
    ),
    Check("kruskal.py", "each factor has three shares"): lambda: unique(
        f"mixture({CUBE}, 2)", "kruskal", shares=[[1, 0]]
    ),
    Check("chains.py", "there must be a nonzero equation for each parameter"): lambda: identified(
        MIXED, chain([0, 1], [A_IS_P0], [2, 3])
    ),
    Check("containment.py", "the smaller model is refused: {}"): lambda: inside(
        TWO, "independence([2] * 10**9)", "same"
    ),
    Check("nesting.py", "comparing statistics needs toric or Kronecker models"): lambda: inside(
        NODE, NODE, "statistics"
    ),
    Check("nesting.py", "no mixture is known to contain the smaller model"): lambda: inside(
        NODE, NODE, "cover", inclusion=SAME
    ),
    Check("inclusions.py", "each value must be a formula"): lambda: inside(
        TWO, TWO, "substitution", values=[1, 1, 1]
    ),
    Check("inclusions.py", "each parameter must have one value"): lambda: inside(
        TWO, TWO, "substitution", values=["1"]
    ),
    Check("inclusions.py", "binomials need a map whose coordinates are monomials"): lambda: inside(
        NODE, NODE, "torus", point=[2]
    ),
    Check("symmetries.py", "an entry of a symmetry is a row, a column and a number"): lambda: toric(
        NODE, (2, 1, 1), [[[0, 0]]], [1]
    ),
    Check("symmetries.py", "a symmetry must have one weight"): lambda: toric(
        projective("1", "t^2", "t^3"), (2, 1, 1), [[[0, 0, 1], [0, 1, 1]]], [1]
    ),
    Check("singularities.py", "each generator must be text"): lambda: singular(generators=[1]),
}

STANDALONE = {
    Check("contact_checker.py", "the tangent spaces are dependent"): {"repeated": True},
    Check("contact_checker.py", "a covector is not normal to the tangent spaces"): {
        "normal": False
    },
    Check("contact_checker.py", "the Hessians have too low a rank"): {},
}


def label(check):
    return check.message[:40]


@pytest.mark.parametrize("check", FALSE, ids=label)
def test_one_check_stands_between_a_false_claim_and_its_proof(check):
    proof = FALSE[check]()
    with pytest.raises(ak.CertificateError, match=pattern(check.message)):
        ak.verify(proof)
    with switched_off(check):
        assert ak.verify(proof) == proof["claim"]


@pytest.mark.parametrize("check", FORM, ids=label)
def test_the_other_checks_reject_cleanly(check):
    with pytest.raises(ak.CertificateError, match=pattern(check.message)):
        ak.verify(FORM[check]())


@pytest.mark.parametrize("check", STANDALONE, ids=label)
def test_the_standalone_checker_needs_each_check(check):
    proof = contact(CUBE, 6, **STANDALONE[check])
    with pytest.raises(elementary_checker.Rejected, match=check.message):
        contact_checker.check_unique(proof)
    with switched_off(check):
        assert contact_checker.check_unique(proof).startswith("one decomposition")


def test_every_check_has_a_case():
    listed = {check for check in [*FALSE, *FORM, *STANDALONE] if isinstance(check, Check)}
    assert listed == {check for check in checks() if check.file in COMPARISONS}


@pytest.mark.parametrize(
    "model", [f"mixture({CUBE}, 5)", f"mixture({affine('t', 't^2', 't^3', '1/t')}, 2)"]
)
def test_the_printed_checker_runs_alone(model, tmp_path):
    proof, script = tmp_path / "proof.json", tmp_path / "check.py"
    run("preimages", model, "--certificate", proof)
    script.write_text(run("checker", proof).output, encoding="utf-8")

    def status():
        command = [sys.executable, "-I", "-S", script, proof]
        return subprocess.run(command, capture_output=True, check=False).returncode

    assert status() == 0
    damaged = json.loads(proof.read_text())
    damaged["evidence"]["covectors"][0][0] += 1
    proof.write_text(json.dumps(damaged))
    assert status() == 1

"""Seeded mutations of certificates of both tiers.

To try so many, run `PYTHONPATH=tests python tests/certificates/mutations.py COUNT`.
"""

import copy
import random
import sys
from collections import Counter
from contextlib import suppress
from fractions import Fraction
from functools import cache
from math import isqrt
from unittest.mock import patch

import flint
import numpy as np
from support import slow_dimension

import algkron as ak
from algkron.base.budget import Budget
from algkron.bounds.lower import splitting
from algkron.bounds.upper.elementary.residues import PRIME
from algkron.bounds.upper.relations import RelationSearch
from algkron.certificates.evidence import read, written
from algkron.certificates.rules.balls import setting
from algkron.certificates.rules.concavity import ConcaveLower, ConcaveUpper
from algkron.certificates.rules.count import ParameterCount
from algkron.certificates.rules.reduction import Copies
from algkron.certificates.rules.relations import Relations
from algkron.certificates.rules.stationarity import Stationarity
from algkron.certificates.secants import Cases
from algkron.certificates.standalone import elementary_checker as standalone
from algkron.certificates.standalone import splitting_checker
from algkron.certificates.standalone.choice import checker_for

ELEMENTARY = [
    "parametrization(['a*c', 'a*d', 'b*c', 'b*d'])",
    "parametrization(['(a+b)^2', '(a+b)^3', 'c/(a+b)'])",
    "parametrization(['a^2 + b^2', 'a*c + b*d', 'c^2 + d^2', '(a*d - b*c)^2'])",
    "parametrization(['a + b', 'a^2 + 2*a*b + b^2', 'c/(1 + a + b)', 'c'], projective=True)",
    "mixture(veronese(2, 2), 2)",
    "mixture(chow(2, [2, 1]), 2)",
    "polynomial_network([3, 2, 1], 2)",
    "program('#1..#4 = inverse(a + c, b, b, 1); #1, #2, #4', 'a b c')",
]
BY_THEOREM = [
    "rbm([3, 3], [2])",
    "mixture(veronese(2, 4), 5)",
    "mps(3, uniform=False)",
    "hmm(3)",
    "factor_analysis(4, 1)",
    "join(independence([3, 3]), parametrization(['a', 'a', 'a', 'a', 'a', 'a', 'a', 'a', 'b']"
    ", projective=True))",
]
SPLIT = [
    "mixture(independence([4, 5]), 2)",
    "mixture(independence([2, 2, 8]), 3)",
    "mixture(hierarchical([3, 2, 4], [[0, 1], [1, 2]]), 2)",
    "rbm(5, 3)",
]
CONIC = [[[1, 0, 1, 2, 1], [-1, 1, 2]]]
ODD = [None, True, "", "1/0", "1/2", "x", 1.5, [], {}, [[]], -1, 0, 1, 2**15, 2**31, 2**70]
BIG = 2**61 - 1


@cache
def originals():
    found = [ak.dimension(m, standalone=True).certificate for m in ELEMENTARY]
    proof = {"rule": "equations", "prime": 101, "point": [2, 3, 5], "equations": CONIC}
    conic = ak.dimension("veronese(1, 2)", standalone=True).certificate
    conic["evidence"]["upper"] = {"by": "elementary", "free": [], "proof": proof}
    found += [conic, *(ak.dimension(m, standalone=False).certificate for m in BY_THEOREM)]
    nested = copy.deepcopy(found[4])
    upper = nested["evidence"]["upper"] | {"program": nested.pop("program")}
    lower = ak.dimension(nested["model"], standalone=False).certificate["evidence"]["lower"]
    found.append(nested | {"evidence": {"lower": lower, "upper": upper}})
    found += _without_large_matrices()
    assert all(ak.verify(c).lower == c["claim"]["upper"] for c in found)
    return found


def _without_large_matrices():
    """Splittings, stationarity, copies, relations and concavity, on models with a defect."""
    rng, found = random.Random(0), []

    def add(model, lower, upper=None):
        proof = ak.dimension(model, standalone=False).certificate
        evidence = {"lower": written(lower), "upper": written(upper) or proof["evidence"]["upper"]}
        found.append({"format": 3, "kind": "dimension", "model": model, "claim": proof["claim"]})
        found[-1]["evidence"] = evidence

    for text in SPLIT:
        model = ak.parse_model(text)
        rounds = [splitting.Round(leaf=8, tries=6, many=4)]
        add(text, splitting.search(*setting(model), model.expected, rng, Budget(), rounds)[1])
    add("mixture(veronese(2, 4), 4)", Stationarity())
    add("mixture(hierarchical([3, 3, 2], [[0], [1]]), 3)", Copies(Stationarity()))
    quadrics = ak.secant_dimensions("veronese(4, 2)")
    cases = read(Cases, quadrics.certificate["evidence"]).cases
    add("mixture(veronese(4, 2), 3)", ConcaveLower(cases), ConcaveUpper(cases))
    component = ak.veronese(3, 2)
    search = RelationSearch(component, np.random.default_rng(0), Budget())
    assert search.extend(2)
    points = search.points(3).tolist()
    upper = Relations(ParameterCount(), search.columns, PRIME, points, search.found)
    proof = ak.dimension(ak.mixture(component, 3), standalone=False).certificate
    proof["evidence"]["upper"] = written(upper)
    return [*found, proof]


def true_dimension(program):
    """The rank at a random point modulo a large prime, with FLINT's matrices as dual numbers."""
    rng, n = random.Random(0), len(program["parameters"])

    def dual(value, slopes):  # a matrix whose powers and inverse carry the derivatives
        matrix = flint.nmod_mat(n + 1, n + 1, BIG)
        for i in range(n + 1):
            matrix[i, i], matrix[0, i] = value, [value, *slopes][i]
        return matrix

    nodes = [dual(rng.randrange(BIG), [int(i == j) for j in range(n)]) for i in range(n)]
    for operation, *rest in program["steps"]:
        if operation == "constant":
            number = Fraction(rest[0])
            nodes.append(dual(flint.nmod(number.numerator, BIG) / number.denominator, [0] * n))
        elif operation == "^":
            base = nodes[rest[0]] if rest[1] > 0 else nodes[rest[0]].inv()
            nodes.append(base ** abs(rest[1]))
        elif operation == "inverse":
            k, w = isqrt(len(rest)), n + 1
            cells = [(i, a) for i in range(k) for a in range(w)]
            rows = [[nodes[rest[i * k + j]][a, b] for j, b in cells] for i, a in cells]
            whole = flint.nmod_mat(rows, BIG).inv()
            firsts = (
                [whole[i * w, j * w + b] for b in range(w)] for i in range(k) for j in range(k)
            )
            nodes += [dual(row[0], row[1:]) for row in firsts]
        else:
            a, b = (nodes[i] for i in rest)
            nodes.append({"+": a + b, "-": a - b, "*": a * b}[operation])
    rows = [nodes[i].tolist()[0][1 - program["projective"] :] for i in program["outputs"]]
    return flint.nmod_mat(rows, BIG).rank() - program["projective"]


def _places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from _places(value[key])


def _mutate(certificate, rng):
    part = rng.choice(["program", *["evidence"] * 3])
    places = list(_places(certificate.get(part, certificate["evidence"])))
    named = [(owner, key) for owner, key in places if isinstance(key, str)]
    if not places:
        return
    owner, key = rng.choice(named if named and rng.random() < 0.5 else places)
    value = owner[key]
    if rng.random() < 0.1:
        owner[key] = copy.deepcopy(rng.choice(ODD))
    elif rng.random() < 0.05:
        del owner[key]
    elif key == "prime":
        owner[key] = rng.choice([2, 2, 3, 3, 5, 7, 4, 9, 1])
    elif key == "point" and isinstance(value, list):
        owner[key] = [rng.choice([0, 0, 1, 1, x]) for x in value]
    elif key in ("free", "fixed") and isinstance(value, list):
        value.append(rng.randrange(-1, 20))
    elif isinstance(value, bool):
        owner[key] = not value
    elif isinstance(value, int):
        owner[key] = rng.choice([value + 1, value - 1, -value, 0, 1, 2 * value])
    elif isinstance(value, list) and value:
        i, other = rng.randrange(len(value)), copy.deepcopy(rng.choice(value))
        value[i : i + 1] = rng.choice([[], [other], [value[i], other]])
    else:
        source, place = rng.choice(places)
        owner[key] = copy.deepcopy(source[place])


def run(seeds):
    """Count the outcomes. A false claim that is accepted, or any other error, is raised."""
    tally = Counter()
    for seed in seeds:
        rng = random.Random(seed)
        original = rng.choice(originals())
        certificate, truth = copy.deepcopy(original), original["claim"]["upper"]
        for _ in range(rng.randint(1, 3)):
            _mutate(certificate, rng)
        lower, upper = rng.choice([(0, truth - 1), (0, truth - 1), (truth + 1, 99), (truth, truth)])
        certificate["claim"], outcome = {"lower": lower, "upper": upper}, "rejected"
        if original["evidence"]["lower"]["by"] == "rank" and rng.random() < 0.8:
            with suppress(standalone.Rejected):
                standalone.check(certificate)
                outcome, truth = "accepted", true_dimension(certificate["program"])
        elif checker_for(original) is splitting_checker and rng.random() < 0.6:
            with suppress(splitting_checker.Rejected):
                mixture = splitting_checker.check(certificate).partition(", for ")[2]
                outcome, truth = "accepted", slow_dimension(ak.parse_model(mixture))
        else:
            with suppress(ak.CertificateError, ak.TooLargeError), unaudited():
                ak.verify(certificate)
                outcome = "accepted"
        assert outcome == "rejected" or lower <= truth <= upper, f"seed {seed}: {certificate}"
        tally[outcome] += 1
    return tally


def unaudited():
    """The audit at random points would hide a false proof that the checker accepts."""
    return patch("algkron.certificates.audit.BUDGET", 0)


if __name__ == "__main__":
    print(dict(run(range(int(sys.argv[1])))))

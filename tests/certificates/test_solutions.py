"""The checker of counts: each check, with a false proof that it alone rejects."""

import copy
import json
import random
from functools import cache

import pytest
from check_sites import COUNTS, Check, checks, pattern, switched_off

import algkron as ak
from algkron.counts import preimages
from algkron.counts.counter import Counter

BITS = 96
MIXTURE = "mixture(independence([3, 3]), 2)"
COUNT = {"by": "count"}


@cache
def _stored(function, model):
    if function == "preimages":  # Its other proofs need no solutions.
        counter = Counter(ak.parse_model(model), function, random.Random(0))
        return json.dumps(preimages._by_paths(counter).certificate)
    return json.dumps(getattr(ak, function)(model).certificate)


def true(function, model):
    return json.loads(_stored(function, model))


def weighted():
    """A circle has four critical points with unequal weights."""
    return ak.ed_degree(
        "parametrization(['1/(1 + t^2)', 't/(1 + t^2)'])", weights=[1, 2]
    ).certificate


def point(*values, free=(0,), rows=(0,)):
    parts = [[round(value * 2**BITS), 0] for value in values]
    return {"bits": BITS, "parts": parts, "free": list(free), "rows": list(rows)}


def by_hand(formulas, quantity, data, *points, rows=()):
    evidence = {"by": "solutions", "dimension": COUNT, "rows": list(rows), "solutions": [*points]}
    return {
        "format": 2,
        "kind": "count",
        "model": f"parametrization({formulas})",
        "claim": {"quantity": quantity, "lower": len(points), "upper": None},
        "evidence": evidence | {"data": [[str(x), "0"] for x in data]},
    }


def with_another(proof, change):
    solutions = proof["evidence"]["solutions"]
    solutions.append(change(copy.deepcopy(solutions[0])))
    proof["claim"] |= {"lower": len(solutions), "upper": None}
    return proof


def swapped(solution):
    half = len(solution["parts"]) // 2
    solution["parts"] = solution["parts"][half:] + solution["parts"][:half]
    solution["free"] = [(i + half) % (2 * half) for i in solution["free"]]
    return solution


def moved(solution):
    solution["parts"][solution["free"][0]][0] += 2 ** (solution["bits"] - 10)
    return solution


def with_a_zero(solution):
    solution["parts"][1] = solution["parts"][6] = [0, 0]
    return solution


def claiming(proof, **fields):
    return proof | {"claim": proof["claim"] | fields}


def showing(proof, **fields):
    return proof | {"evidence": proof["evidence"] | fields}


def line(**fields):
    """The one critical point of the distance from 3 to the line."""
    return by_hand(["t"], "ed_degree", [3], point(3) | fields)


def infinite():
    evidence = {"by": "rank", "dimension": COUNT, "prime": 101, "point": [1]}
    return claiming(by_hand(["t"], "preimages", []), lower="infinite") | {"evidence": evidence}


def site(message, part="", file="solutions.py"):
    return Check(file, message, part)


def cut_out(formulas, degree, *equations, rank=1):
    lower = {"by": "minor", "prime": 101, "point": [2], "states": [[0]] * rank}
    proof = claiming(by_hand(formulas, "degree", []), lower=degree, upper=degree)
    return proof | {
        "evidence": {"by": "hypersurface", "dimension": lower, "equations": [*equations]}
    }


def by_length(claim=(), **fields):
    proof = claiming(true("degree", CUBIC), **dict(claim))
    return showing(proof, upper=proof["evidence"]["upper"] | fields)


CUBIC = "parametrization(['t', 't^2 + t', '1/(t + 2)'])"
SAME = site("two solutions may be the same, up to their labels")
DIFFERENT = "{} must be {} different numbers"
CUSP = "parametrization(['t^2', 't^3'])"

# The check, the false proof, and the true count.
FALSE = {
    "repeated": (SAME, lambda: with_another(true("ml_degree", MIXTURE), lambda s: s), 10),
    "labels swapped": (SAME, lambda: with_another(true("ml_degree", MIXTURE), swapped), 10),
    "summands swapped": (
        SAME,
        lambda: with_another(true("preimages", "mixture(veronese(1, 3), 2)"), swapped),
        1,
    ),
    "rescaled": (
        SAME,
        lambda: {
            **by_hand([], "preimages", [4], point(2, rows=()), point(-2, rows=()), rows=[0]),
            "model": "parametrization(['t^2'], projective=True)",
        },
        1,
    ),
    "moved": (
        site("a point is off the equations", file="enclosures.py"),
        lambda: with_another(true("ml_degree", MIXTURE), moved),
        10,
    ),
    "at a cusp": (
        site("{} at a solution", file="enclosures.py"),
        lambda: with_another(true("ed_degree", CUSP), lambda _: point(0)),
        4,
    ),
    "on smaller slices": (
        site(DIFFERENT, "len(found) == count"),
        lambda: by_hand(["a", "b"], "ed_degree", [1, 1], point(1, 2), point(1, 3)),
        1,
    ),
    "of a projection": (
        site("solutions count preimages only if the model fills its space"),
        lambda: by_hand(
            ["t^2", "t^3"], "preimages", [4], point(2, rows=()), point(-2, rows=()), rows=[0]
        ),
        1,
    ),
    "a multiple of the equation": (
        site("the equation has factors", file="hypersurface.py"),
        lambda: cut_out(["t", "t^2 + 1"], 3, [[1, 0, 0, 0], [-1, 0, 1, 2], [1, 0, 2, 2]]),
        2,
    ),
    "inside a hypersurface": (
        site("the model may be smaller than what the equations cut out", file="hypersurface.py"),
        lambda: cut_out(["t", "t^2", "t^3 + 1"], 2, [[1, 0, 0], [-1, 1, 3]]),
        3,
    ),
    "two equations": (
        site("a hypersurface has one equation that is not linear", file="hypersurface.py"),
        lambda: cut_out(["t", "t^2", "t^3 + 1"], 2, *[[[1, 0, 0], [-1, 1, 3]]] * 2),
        3,
    ),
    "a smaller subspace": (
        site("the subspace must have the shape {}", file="length.py"),
        lambda: by_length({"lower": 2, "upper": 2}, subspace=[[1], [2], [3], [5]]),
        3,
    ),
    "no length": (
        site("the equations leave no finite length within the limit", file="length.py"),
        lambda: by_length({"lower": 1, "upper": 1}, subspace=[[0, 0]] * 4),
        3,
    ),
    "not infinite": (site("the fibre may be finite", file="infinite_fibre.py"), infinite, 1),
    "too many": (
        site("the evidence proves the lower bound {}, not {}", file="counts.py"),
        lambda: claiming(line(), lower=2),
        1,
    ),
    "a degree for another count": (
        site("this kind of evidence is unknown for the quantity", file="counts.py"),
        lambda: claiming(true("degree", "independence([2, 2])"), quantity="ml_degree"),
        1,
    ),
    "for other weights": (
        site("the solutions are for other weights", file="counts.py"),
        lambda: claiming(weighted(), weights=[1, 1]),
        2,
    ),
    "weights on a likelihood": (
        site("only an ED degree has weights", file="counts.py"),
        lambda: claiming(weighted(), quantity="ml_degree"),
        3,
    ),
    "too few": (
        site("the evidence does not prove the upper bound {}", file="counts.py"),
        lambda: claiming(true("ed_degree", CUSP), lower=3, upper=3),
        4,
    ),
}

# Without these, a later step raises or rejects, or the work is not bounded.
FORM = {
    site("{}", file="enclosures.py"): lambda: by_hand(["t^2"], "ed_degree", [0], point(0)),
    site("a coordinate or a denominator may be zero", file="enclosures.py"): lambda: with_another(
        true("ml_degree", MIXTURE), with_a_zero
    ),
    site("a length needs a prime below 2^20", file="length.py"): lambda: by_length(prime=2**31 - 1),
    site("a volume needs a map whose coordinates are monomials", file="volume.py"): lambda: (
        true("degree", CUBIC) | {"evidence": {"by": "volume"}}
    ),
    site(
        "a tropical count needs a hypersurface with binary hidden units", file="tropical_count.py"
    ): lambda: true("degree", CUBIC) | {"evidence": {"by": "tropical", "lower": {}}},
    site("the weights must be a list of integers and texts", file="counts.py"): lambda: claiming(
        weighted(), weights=[1.0, 2]
    ),
    site("{}", file="counts.py"): lambda: claiming(weighted(), weights=[0, 1]),
    site("the equations take {} data"): lambda: showing(line(), data=[]),
    site('a datum must be two texts such as "-3/4", got {}'): lambda: showing(
        line(), data=[[3, 0]]
    ),
    site(DIFFERENT, "len(set(found)) == len(found)"): lambda: by_hand(
        ["a", "b"], "ed_degree", [1, 1], point(1, 1, free=[0, 0])
    ),
    site("a solution has from 1 to {} bits", "0 < point.bits"): lambda: line(bits=0),
    site("a solution has from 1 to {} bits", "point.bits <= MOST_BITS"): lambda: line(bits=10**9),
    site("a solution has {} unknowns", "numbers.size == 2 * len(numbers)"): lambda: line(
        parts=[[1]]
    ),
    site("a solution has {} unknowns", "2 * len(numbers) == 2 * system.n"): lambda: line(parts=[]),
    site("a count has quantity, lower and upper", file="counts.py"): lambda: line() | {"claim": {}},
    site("the quantity must be one of {}", file="counts.py"): lambda: claiming(line(), quantity=[]),
    site('lower must be an integer or "{}"', file="counts.py"): lambda: claiming(line(), lower=1.0),
    site("upper must be an integer or null", file="counts.py"): lambda: claiming(line(), upper="1"),
}


@pytest.mark.parametrize("name", FALSE)
def test_one_check_stands_between_a_false_count_and_its_proof(name):
    check, make, truth = FALSE[name]
    proof = make()
    with pytest.raises(ak.CertificateError, match=pattern(check.message)):
        ak.verify(proof)
    with switched_off(check):
        claim = ak.verify(proof)
    assert claim.lower == "infinite" or not claim.lower <= truth <= (claim.upper or truth)


@pytest.mark.parametrize("check", FORM, ids=lambda check: check.message[:30])
def test_the_other_checks_reject_cleanly(check):
    with pytest.raises(ak.CertificateError, match=f"^{pattern(check.message)}$"):
        ak.verify(FORM[check]())


def test_every_check_has_a_case():
    own = {check for check in checks() if check.file in COUNTS}
    assert own == {check for check, *_ in FALSE.values()} | set(FORM)


def test_an_unknown_rule_is_rejected():
    with pytest.raises(ak.CertificateError, match=r"must be one of .*solutions.*; got 'faith'"):
        ak.verify(showing(line(), by="faith"))


def test_a_proof_by_hand():
    assert ak.verify(claiming(line(), upper=1)).summary == "verified: ED degree 1"


def _mutate(value, rng):
    if isinstance(value, dict | list) and value and rng.random() < 0.9:
        key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = _mutate(value[key], rng)
        return value
    if isinstance(value, list) and value:
        return rng.choice([value[1:], value + value[:1], value[::-1]])
    near = [value + 1, value - 1, -value, 2 * value] if type(value) is int else []
    return rng.choice([*near, *near, 0, None, "0", [], {}, 10**40])


@pytest.mark.parametrize(
    ("function", "model", "truth"),
    [("ed_degree", CUSP, 4), ("preimages", "sem(3, [(0, 1), (1, 2), (2, 0)])", 2)],
)
def test_mutations_prove_nothing_false(function, model, truth):
    for seed in range(400):
        proof, rng = with_another(true(function, model), lambda s: s), random.Random(seed)
        assert proof["claim"]["lower"] > truth
        for _ in range(rng.randint(1, 3)):
            proof["evidence"] = _mutate(proof["evidence"], rng)
        with pytest.raises(ak.CertificateError):
            ak.verify(proof)

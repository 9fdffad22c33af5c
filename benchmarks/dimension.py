"""Dimension, beside FLINT, BLAS and Macaulay2."""

import json
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
from common import macaulay2, report, report_isolated, seconds
from flint import nmod_mat

from algkron import dimension, from_function, jacobian_rank, rbm, verify
from algkron.bounds.search import Search
from algkron.programs import inverse

ORDER, PRIME = 4000, 1048573
NETWORKS = [
    *(f"dbn({widths})" for widths in ([9, 18], [9, 8, 6, 6], [9, 11, 6], [9, 9, 9])),
    "mps(100, bond=4, uniform=False)",
    "hmm(200, hidden=5, observed=4)",
]

M2_RBM = """rank sub(diff(transpose vars R, matrix {apply(toList((8:0)..(8:1)), x ->
    product(7, j -> min(j, 1) + t_(j,0) * product(8, i -> t_(j,i+1)^(x#i))))}),
    random((ZZ/32003)^1, (ZZ/32003)^63))"""


def factors(L, d):
    return (L @ L.T + np.diag(d))[np.triu_indices(len(d))]


def normalised(a, b):
    return (product := a @ b) / product.sum()


def covariance(k):
    concentration = np.zeros((63, 63), dtype=object)
    concentration[np.triu_indices(63)] = k
    return inverse(concentration + concentration.T)[np.triu_indices(63)]


TRACED = {
    "factor analysis, 20 by 5": lambda: from_function(factors, L=(20, 5), d=20),
    "factor analysis, 200 by 9": lambda: from_function(factors, L=(200, 9), d=200),
    "normalised 100 by 100 of rank 10": lambda: from_function(normalised, a=(100, 10), b=(10, 100)),
    "an inverse with 2016 parameters": lambda: from_function(covariance, k=2016),
}


def lower_bound(model):
    """The minor that `dimension` puts in the certificate, sought among all the states."""
    return Search(random.Random(0)).minor(model, model.expected, thorough=True).value


def main() -> None:
    report_isolated(
        "dimension(rbm(99, 99)), 10,000 parameters", "dimension(rbm(99, 99), 'jacobian')"
    )
    ours = seconds(lambda: dimension(rbm(79, 49), method="jacobian"))
    report("dimension(rbm(79, 49)), 4000 parameters", ours)
    entries = np.random.default_rng(0).integers(PRIME, size=(ORDER, ORDER))
    peer = seconds(nmod_mat(entries.tolist(), PRIME).rank, 1)
    report("  FLINT's rank alone at order 4000", peer, f"{peer / ours:.1f} times ours")
    floats = entries.astype(float)
    floor = seconds(lambda: floats @ floats) / 3
    report("  BLAS, 2n^3/3 operations", floor, f"ours is {ours / floor:.2f} times this")
    certificate = dimension(rbm(79, 49), method="jacobian").certificate
    report("  verify", seconds(lambda: verify(certificate), 1))

    ours = seconds(lambda: dimension(rbm(8, 6), method="jacobian"))
    report("dimension(rbm(8, 6))", ours)
    peer, rank = macaulay2("R = ZZ/32003[t_(0,0)..t_(6,8)]", M2_RBM)
    report(
        f"  Macaulay2's Jacobian at a random point: rank {rank}", peer, f"{peer / ours:.0f} times"
    )

    for model in NETWORKS:
        assert dimension(model).status == "proved"
        report(f"dimension({model})", seconds(lambda model=model: dimension(model), 1))

    for model in ("rbm(784, 500)", "mixture(interaction([3] * 100, 2), 50)"):
        proved = f"r = dimension({model}); assert verify(r.certificate).lower == r.expected"
        report_isolated(f"dimension and verify: {model}", proved)

    for label, job in TRACED.items():
        report(f"trace and lower bound: {label}", seconds(lambda job=job: lower_bound(job()), 1))
    small = seconds(lambda: jacobian_rank(from_function(factors, L=(20, 5), d=20)), 1)
    report("trace and jacobian_rank: factor analysis, 20 by 5", small)

    for name in ("dimensions", "networks"):
        path = Path(__file__).parents[1] / "tests" / "reference" / f"{name}.json"
        models = [case["model"] for case in json.loads(path.read_text())["cases"]]
        total = seconds(lambda models=models: list(map(dimension, models)), 1)
        report(f"the {len(models)} models of {path.name}", total)
    command = [sys.executable, "-m", "algkron", "dim", "rbm(4, 2)"]
    report('algkron dim "rbm(4, 2)"', seconds(lambda: subprocess.check_output(command)))


if __name__ == "__main__":
    main()

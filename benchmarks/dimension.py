"""Dimension, beside FLINT, BLAS and Macaulay2."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
from common import macaulay2, report, report_isolated, seconds
from flint import nmod_mat

from algkron import dimension, rbm, verify

ORDER, PRIME = 4000, 1048573
NETWORKS = [
    *(f"dbn({widths})" for widths in ([9, 18], [9, 8, 6, 6], [9, 11, 6], [9, 9, 9])),
    "mps(100, bond=4, uniform=False)",
    "hmm(200, hidden=5, observed=4)",
]

M2_RBM = """rank sub(diff(transpose vars R, matrix {apply(toList((8:0)..(8:1)), x ->
    product(7, j -> min(j, 1) + t_(j,0) * product(8, i -> t_(j,i+1)^(x#i))))}),
    random((ZZ/32003)^1, (ZZ/32003)^63))"""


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

    for name in ("dimensions", "networks"):
        path = Path(__file__).parents[1] / "tests" / "reference" / f"{name}.json"
        models = [case["model"] for case in json.loads(path.read_text())["cases"]]
        total = seconds(lambda models=models: list(map(dimension, models)), 1)
        report(f"the {len(models)} models of {path.name}", total)
    command = [sys.executable, "-m", "algkron", "dim", "rbm(4, 2)"]
    report('algkron dim "rbm(4, 2)"', seconds(lambda: subprocess.check_output(command)))


if __name__ == "__main__":
    main()

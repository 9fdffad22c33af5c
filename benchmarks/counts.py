"""Counts by monodromy, and the path tracker beside PHCpack. `--large` adds the long ones.

`--largest` adds the trace test of the ML degree 6776.
"""

import json
import math
import re
import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
from common import report, report_isolated, seconds

import algkron
from algkron.counts.homotopy.tracker import THOROUGH, Tracker, normal
from algkron.models.written import written_out

REFERENCE = json.loads((Path(__file__).parents[1] / "tests/reference/counts.json").read_text())
HARD = json.loads((Path(__file__).parents[1] / "tests/reference/hard_counts.json").read_text())[
    "cases"
]
KATSURA = 8


def katsura(n: int) -> list[str]:
    """Return Katsura's equations in x0, ..., xn: one is linear, and the others quadratic."""
    linear = "x0" + "".join(f" + 2*x{i}" for i in range(1, n + 1)) + " - 1"
    sums = ((f"x{abs(i)}*x{abs(k - i)}" for i in range(k - n, n + 1)) for k in range(n))
    return [linear, *(" + ".join(terms) + f" - x{k}" for k, terms in enumerate(sums))]


def phc_rate(equations: list[str], paths: int) -> float:
    """Return PHCpack's paths a second, from its own time for the continuation alone."""
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "in"), Path(folder, "out")
        source.write_text(f"{len(equations)}\n" + "".join(f"{f};\n" for f in equations))
        subprocess.run(["phc", "-b", source, target], check=True, stdin=subprocess.DEVNULL)
        times = re.findall(r"\| +(\d+)h +(\d+)m +(\d+)s *(\d+)ms ", target.read_text())
    hours, minutes, whole, thousandths = map(int, times[-2])
    return paths / (3600 * hours + 60 * minutes + whole + thousandths / 1000)


def own_rate(equations: list[str], paths: int) -> float:
    """Track from the roots of x0 = 1, xi² = 1, and check that all solutions come out."""
    names = [f"x{i}" for i in range(len(equations))]
    starts = ["x0 - 1", *(f"{x}^2 - 1" for x in names[1:])]
    mixed = [f"u*({g}) + v*({f})" for f, g in zip(equations, starts)]
    program = written_out(algkron.parametrization(mixed, parameters=[*names, "u", "v"])).program
    tracker, rng = Tracker(program, len(names), len(names)), np.random.default_rng(0)
    points = np.array([(1, *signs) for signs in product((1, -1), repeat=len(names) - 1)])
    job = np.array([[normal(rng, 1)[0], 0], [0, 1]]), np.tile([0, 1], (paths, 1)), points, THOROUGH
    found = tracker.follow(*job)
    assert found.arrived.all() and len(np.unique(found.points.round(6) + 0, axis=0)) == paths
    return paths / seconds(lambda: tracker.follow(*job))


def check(name: str, model: str, value: float, seeds: range, **options: bool) -> float:
    """Return the longest time for a count, which must be right under each seed."""

    def job(seed: int) -> None:
        assert getattr(algkron, name)(model, seed=seed, **options) == value, (model, seed)

    return max(seconds(lambda seed=seed: job(seed), 1) for seed in seeds)


def isolated_count(name: str, model: str, value: int) -> None:
    """Time a count with its certificate in a new process, loading the kernel included."""
    job = f"assert {name}({model!r}).lower == {value}"
    report_isolated(f"{name}({model})"[:62], job)


def tested_count(model: str, value: int) -> None:
    """Time an ML degree with its certificate and its trace test, likewise."""
    lifted = "from algkron import limits\nwith limits.set_to(solutions=10**5, work=10**11):"
    report_isolated(f"{model}, tested", f"{lifted} assert ml_degree({model!r}) == {value}")


def main() -> None:
    equations = katsura(KATSURA)
    ours, theirs = own_rate(equations, 2**KATSURA), phc_rate(equations, 2**KATSURA)
    print(f"Katsura {KATSURA}: {ours:,.0f} paths a second; PHCpack {theirs:,.0f}")
    tested_count("mixture(independence([4, 4]), 2)", 191)
    tested_count("mixture(independence([4, 5]), 2)", 843)
    times = [check(c["quantity"], c["model"], c["value"], range(20)) for c in HARD if "model" in c]
    report(f"the slowest of {len(times)} badly scaled curves and surfaces", max(times))
    for name in ("ml_degree", "ed_degree", "preimages"):
        times = []
        for case in REFERENCE[name]:
            value = math.inf if case["value"] == "infinite" else case["value"]
            seeds = range(10 if "--large" in sys.argv and value < 100 else 1)
            options = {"generic": case["generic"]} if "generic" in case else {}
            times.append(check(name, case["model"], value, seeds, **options))
        report(f"the slowest of {len(times)} reference cases of {name}", max(times))
    for name in ("preimages", "degree", "ml_degree") if "--large" in sys.argv else ():
        for model, value in REFERENCE["large"][name].items():
            isolated_count(name, model, value)
    if "--largest" in sys.argv:
        tested_count("mixture(independence([5, 5]), 2)", 6776)


if __name__ == "__main__":
    main()

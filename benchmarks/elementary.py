"""Elementary proofs: their search, and how many of the tests' models get one."""

import json
import statistics
import time
from pathlib import Path

from common import report

from algkron import dimension, parse_model

HEADLINES = [
    "mixture(grassmannian(3, 7), 3)",
    "factor_analysis(20, 5)",
    "polynomial_network([3, 3, 3, 1], 2)",
]
BY_THEOREM = ["mixture(gaussian_moments(8, 4), 11)", "hmm(3, 5, 4)"]


def timed(model: str, standalone: bool) -> tuple[float, bool]:
    """Return the seconds for a model that has not been written out yet, and if it is proved."""
    start = time.perf_counter()
    proved = dimension(model, standalone=standalone).status == "proved"
    return time.perf_counter() - start, proved


def cases(name: str) -> list[str]:
    """Return the models of a reference file, but for those that need a theorem."""
    data = json.loads((Path(__file__).parents[1] / "tests" / "reference" / name).read_text())
    return [
        c["model"] for c in data["cases"] + data.get("composed", []) if c["model"] not in BY_THEOREM
    ]


def tally(label: str, models: list[str], standalone: bool) -> None:
    """Report how many are proved, and how quickly."""
    times, proved = zip(*(timed(model, standalone) for model in models))
    quick = f"{sum(t < 2 for t in times)} within 2 s, median {statistics.median(times):.2f} s"
    report(f"{label}, the slowest", max(times), f"{sum(proved)} of {len(models)} proved; {quick}")


def main() -> None:
    for model in HEADLINES:
        for standalone in (False, True):
            elapsed, proved = min(timed(model, standalone) for _ in range(3))
            assert proved
            report(f"{model}, {standalone=}", elapsed)
    for model in BY_THEOREM:
        elapsed, proved = timed(model, False)
        assert proved
        report(f"{model}, by theorem", elapsed)
    for standalone in (False, True):
        tally(f"families.json, {standalone=}", cases("families.json"), standalone)
    others = cases("dimensions.json") + cases("networks.json")
    tally("the others of up to 256 states", [m for m in others if parse_model(m).size <= 256], True)


if __name__ == "__main__":
    main()

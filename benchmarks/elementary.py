"""Elementary proofs: their search, and how many of the tests' models get one."""

import json
import statistics
import time
from pathlib import Path
from random import Random

from common import report, seconds

from algkron import dimension, parse_model
from algkron.bounds.search import Search

HEADLINES = [
    "mixture(grassmannian(3, 7), 3)",
    "factor_analysis(20, 5)",
    "polynomial_network([3, 3, 3, 1], 2)",
]
OPEN = ["mixture(gaussian_moments(8, 4), 11)", "hmm(3, 5, 4)"]


def timed(model: str, standalone: bool) -> tuple[float, bool]:
    """Return the seconds for a model that has not been written out yet, and if it is proved."""
    start = time.perf_counter()
    proved = dimension(model, standalone=standalone).status == "proved"
    return time.perf_counter() - start, proved


def cases(name: str) -> list[str]:
    """Return the models of a reference file, but for the open ones."""
    data = json.loads((Path(__file__).parents[1] / "tests" / "reference" / name).read_text())
    return [c["model"] for c in data["cases"] + data.get("composed", []) if c["model"] not in OPEN]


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
    report(
        f"lower bound of {OPEN[0]}",
        seconds(lambda: Search(Random(0)).minor(parse_model(OPEN[0]), 494, False)),
    )
    for model in OPEN:
        report(f"{model}, until it is probable", timed(model, False)[0])
    for standalone in (False, True):
        tally(f"families.json, {standalone=}", cases("families.json"), standalone)
    others = cases("dimensions.json") + cases("networks.json")
    tally("the others of up to 256 states", [m for m in others if parse_model(m).size <= 256], True)


if __name__ == "__main__":
    main()

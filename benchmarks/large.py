"""Dimensions past the size of a matrix, and all secants at once."""

import json
import time
from itertools import count, takewhile
from math import comb
from pathlib import Path

from common import isolated, report, report_isolated, seconds

from algkron import dimension, independence, rbm, secant_dimensions, verify, veronese

REFERENCE = Path(__file__).parents[1] / "tests" / "reference"
EXCEPTIONS = {(2, 4): (5,), (3, 4): (9,), (4, 4): (14,), (4, 3): (7,)}  # Alexander and Hirschowitz
PAST_EVERY_METHOD = [
    "mixture(independence([1000] * 3), 333555)",
    "mixture(grassmannian(10, 40), 2816148)",
    "mixture(hmm(40), 10**4)",
    "mixture(hmm(1000), 1000)",
    "hadamard(mixture(hmm(40), 10**4), hmm(40))",
    "mps(3000, bond=8, uniform=False)",
]


def cases(name: str) -> list[dict]:
    """Return the cases of a reference file."""
    return json.loads((REFERENCE / name).read_text())["cases"]


def large_cases() -> None:
    """Prove and verify each case in a new process."""
    for case in cases("large.json"):
        statement = (
            f"result = dimension({case['model']!r})\n"
            f"assert result.status == 'proved' and result.value == {case['dimension']}\n"
            "assert verify(result.certificate).lower == result.value"
        )
        elapsed, megabytes = isolated(statement)
        report(case["model"][:60], elapsed, f"{megabytes:.0f} MB")
    for model in PAST_EVERY_METHOD:
        report_isolated(f"bounds: {model}", f"assert dimension({model!r}).status == 'bounds'")


def veroneses() -> None:
    """Find the defective secants of every Veronese with at most 2000 coordinates."""
    times = {}
    for n in range(1, 2000):
        for d in takewhile(lambda d, n=n: comb(n + d, d) <= 2000, count(1)):
            start = time.perf_counter()
            result = secant_dimensions(veronese(n, d))
            times[n, d] = time.perf_counter() - start
            known = tuple(range(2, n + 1)) if d == 2 else EXCEPTIONS.get((n, d), ())
            assert (result.status, result.defective) == ("proved", known), (n, d)
    slowest = max(times, key=times.__getitem__)
    remark = f"the slowest is veronese{slowest}, in {times[slowest]:.1f} s"
    report(f"all secants of {len(times)} Veroneses", sum(times.values()), remark)


def cubes() -> None:
    """Show that no secant of the n × n × n tensors is defective."""
    for n in range(4, 21):
        start = time.perf_counter()
        result = secant_dimensions(independence([n] * 3))
        report(f"all secants of {n} × {n} × {n}", time.perf_counter() - start)
        assert (result.status, result.defective) == ("proved", ())


def binary_rbms() -> None:
    """List the open numbers of hidden units. Those further from the middle follow from these."""
    for n in range(1, 41):
        middle, start = 2**n // (n + 1) - 1, time.perf_counter()
        near = range(max(middle - 1, 0), middle + 3)
        open_cases = [m for m in near if dimension(rbm(n, m)).status != "proved"]
        report(f"rbm({n}, m)", time.perf_counter() - start, f"open: {open_cases}")


def default_certificates() -> None:
    """Measure what the elementary certificate costs, beyond the answer."""
    results = [
        dimension(case["model"]) for case in cases("dimensions.json") + cases("networks.json")
    ]
    times = [seconds(lambda result=result: result.certificate, 1) for result in results]
    elementary = sum(result.basis == "elementary" for result in results)
    remark = f"{elementary} of {len(results)} are elementary; mean {sum(times) / len(times):.2f} s"
    report("the slowest default certificate", max(times), remark)
    assert all(verify(result.certificate).lower == result.value for result in results)


if __name__ == "__main__":
    large_cases()
    default_certificates()
    veroneses()
    cubes()
    binary_rbms()

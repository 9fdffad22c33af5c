"""Reduced Gröbner bases beside Singular's `std`, and beside msolve if it is on the path.

With the argument `quick`, Singular is left out.
"""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import networkx as nx
from common import report, report_isolated, seconds
from systems import cyclic, dense, eco, independence, katsura, noonburg

from algkron import Ideal, groebner_basis, ideal, markov_statements
from algkron.base.cores import cores
from algkron.ideals.rings import Polynomial

PRIME = 32003  # Singular's fastest arithmetic is for a prime of this size.
CAP = 90  # seconds for a peer

System = Callable[[], list[Polynomial]]
INDEPENDENCE: dict[str, System] = {
    "the binary 6-cycle's separations": partial(
        independence, [2] * 6, markov_statements(nx.cycle_graph(6))
    ),
    "X ⫫ Y and X ⫫ Y | Z, ternary": partial(independence, [3] * 3, [(0, 1, [2]), (0, 1, [])]),
    "a cycle of five Gaussian statements": partial(
        independence,
        gaussian=5,
        statements=[(i, (i + 1) % 5, [(i + 2) % 5, (i + 3) % 5]) for i in range(5)],
    ),
}
MODULAR: dict[str, System] = {
    "Katsura-9": partial(katsura, 9),
    "Katsura-10": partial(katsura, 10),
    "cyclic-8": partial(cyclic, 8),
    "eco-11": partial(eco, 11),
    "Noonburg-9": partial(noonburg, 9),
    "10 dense quadrics": partial(dense, 10, 10, 2),
    "5 dense quartics": partial(dense, 5, 5, 4),
    **INDEPENDENCE,
}
RATIONAL: dict[str, System] = {
    "Katsura-8": partial(katsura, 8),
    "cyclic-7": partial(cyclic, 7),
    "eco-10": partial(eco, 10),
    "Noonburg-8": partial(noonburg, 8),
    "6 dense quadrics": partial(dense, 6, 6, 2),
    **INDEPENDENCE,
}


def ours(polynomials: list[Polynomial], modulus: int | None) -> tuple[float, int]:
    """Return the least seconds of three runs, and the size of the basis."""
    given = ideal(list(map(str, polynomials)), polynomials[0].context().names(), modulus)
    sizes = []

    def job() -> None:
        sizes.append(len(groebner_basis(Ideal(given.generators, given.degrees))))

    return seconds(job), sizes[0]


def singular(polynomials: list[Polynomial], modulus: int | None) -> tuple[float, int | None]:
    """Return the seconds of `std`, which does not reduce the tails, and the size of its basis."""
    script = f"""ring R = {modulus or 0}, ({", ".join(polynomials[0].context().names())}), dp;
    ideal I = {", ".join(map(str, polynomials))}; system("--ticks-per-sec", 1000);
    int start = rtimer; ideal G = std(I); rtimer - start; size(G); quit;"""
    try:
        printed = subprocess.check_output(["Singular", "-q"], input=script, text=True, timeout=CAP)
    except subprocess.TimeoutExpired:
        return CAP, None
    milliseconds, size = map(int, printed.split())
    return milliseconds / 1000, size


def msolve(polynomials: list[Polynomial], modulus: int | None) -> float:
    """Return the seconds of the whole program on all cores. Over ℚ it proves nothing."""
    lines = [",".join(polynomials[0].context().names()), str(modulus or 0)]
    lines.append(",\n".join(str(f).replace(" ", "") for f in polynomials))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in").write_text("\n".join(lines) + "\n")
        printing = "2" if modulus is None else "1"  # Over ℚ, only "2" lifts the basis.
        command = ["msolve", "-g", printing, "-t", str(cores()), "-f", "in", "-o", "out"]
        start = time.perf_counter()
        try:
            subprocess.run(command, cwd=folder, check=True, timeout=CAP, capture_output=True)
        except subprocess.TimeoutExpired:
            return CAP
        return time.perf_counter() - start


def compare(systems: dict[str, System], modulus: int | None) -> None:
    """Print a line for each system, and the geometric means of the ratios."""
    ratios: dict[str, list[float]] = {"Singular": [], "msolve": []}
    for name, system in systems.items():
        polynomials = system()
        elapsed, size = ours(polynomials, modulus)
        peers = {}
        if "quick" not in sys.argv:
            peers["Singular"], theirs = singular(polynomials, modulus)
            assert theirs in (size, None), (name, size, theirs)
        if shutil.which("msolve"):
            peers["msolve"] = msolve(polynomials, modulus)
        for peer, their_time in peers.items():
            if their_time < CAP:
                ratios[peer].append(their_time / elapsed)
        times = (f"{peer}: {'over ' if t == CAP else ''}{t:.2f} s" for peer, t in peers.items())
        report(f"{name}, {'over ℚ' if modulus is None else 'modulo p'}", elapsed, "; ".join(times))
    for peer, own in ratios.items():
        if own:
            mean = statistics.geometric_mean(own)
            print(f"{mean:.2f} times as fast as {peer} where it ends, and {min(own):.2f} at worst")


def from_a_new_process() -> None:
    """Time whole jobs, with the loading of the kernel."""
    for label, polynomials, job in [
        ("the degree of cyclic-6", cyclic(6), "degree"),
        ("the degree of Katsura-7", katsura(7), "degree"),
        ("six quadrics, down to one variable", dense(6, 6, 2), "eliminate('x0 x1 x2 x3 x4')"),
        ("the points of Katsura-7", katsura(7), "solve()"),
        ("the points of cyclic-6", cyclic(6), "solve()"),
    ]:
        report_isolated(label, f"ideal({list(map(str, polynomials))}).{job}")
    graph = [f"y{i} - ({f})" for i, f in enumerate(dense(6, 5, 2, homogeneous=True))]
    statement = f"ideal({graph}).eliminate('x0 x1 x2 x3 x4')"
    report_isolated("the kernel of six quadrics in five variables", statement)


if __name__ == "__main__":
    ours(cyclic(6), None)  # loads the kernel
    compare(MODULAR, PRIME)
    compare(RATIONAL, None)
    from_a_new_process()

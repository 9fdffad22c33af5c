"""Markov bases, beside `4ti2-markov -p32`. Pass --challenge to include the 4x4x4 table."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

import numpy as np
from common import report, report_isolated, seconds

from algkron import graphical, hierarchical, independence, interaction, markov_basis
from algkron.toric import read_matrix, write_matrix

MODELS = {
    "no-three-way 3x3x6": interaction([3, 3, 6], 2),
    "no-three-way 3x4x4": interaction([3, 4, 4], 2),
    "binary K5": interaction([2] * 5, 2),
    "binary 7-cycle": graphical([(i, (i + 1) % 7) for i in range(7)]),
    "binary 2x3 grid": hierarchical([2] * 6, "[12][23][45][56][14][25][36]"),
    "4-cycle with sizes 3,3,3,2": hierarchical([3, 3, 3, 2], "[12][23][34][14]"),
}


def fourti2(matrix: np.ndarray) -> tuple[float, int]:
    with tempfile.TemporaryDirectory() as folder:
        write_matrix(Path(folder, "a.mat"), matrix)
        command = ["4ti2-markov", "-q", "-p32", Path(folder, "a")]
        elapsed = seconds(lambda: subprocess.run(command, check=True), 1)
        return elapsed, len(read_matrix(Path(folder, "a.mar")))


def main() -> None:
    markov_basis(MODELS["binary K5"])  # Compiles the kernel, or loads it.
    ratios = []
    for label, model in MODELS.items():
        matrix = model.margin_matrix()
        peer, count = fourti2(matrix)
        assert len(markov_basis(model).moves) == count
        report(f"{label}, {count} moves: 4ti2", peer)
        inputs = {"model": model, "bare matrix": matrix}
        ratios.append([])
        for kind, x in inputs.items():
            ours = seconds(lambda x=x: markov_basis(x))
            ratios[-1].append(peer / ours)
            report(f"  algkron, from the {kind}", ours, f"{peer / ours:.1f} times faster")
    print("geometric means:", *(f"{geometric_mean(column):.1f}" for column in zip(*ratios)))
    for sizes in ([20, 20], [2] * 8):
        for kind, x in {"model": independence(sizes), "matrix": independence(sizes).matrix}.items():
            report(f"independence({sizes}), from the {kind}", seconds(lambda x=x: markov_basis(x)))
    with tempfile.TemporaryDirectory() as empty:
        command = [sys.executable, "-m", "algkron", "markov", "interaction([3, 3, 3], 2)"]
        fresh = os.environ | {"NUMBA_CACHE_DIR": empty}
        elapsed = seconds(lambda: subprocess.check_output(command, env=fresh), 1)
        report("algkron markov on 3x3x3, nothing compiled", elapsed)
    challenge = {4: 216, 6: 1728, 8: 11664, 9: 6912, 10: 34560, 12: 48960, 14: 44928}
    jobs = {"3x4x5": "assert len(markov_basis(interaction([3, 4, 5], 2)).moves) == 31380"}
    if "--challenge" in sys.argv:
        jobs["4x4x4"] = f"assert markov_basis(interaction([4, 4, 4], 2)).degrees == {challenge}"
    for label, statement in jobs.items():
        report_isolated(f"no-three-way {label}", statement)


if __name__ == "__main__":
    main()

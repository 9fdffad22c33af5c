"""First calls with an empty cache, from the shell; and what compiling everything takes."""

import doctest
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from common import report

ROOT = Path(__file__).parents[1]
CALLS = [
    "markov_basis(interaction([3, 3, 4], 2))",
    "graver_basis(interaction([3, 3, 3], 2))",
    "exact_test(independence([4, 4]), [1, 3, 10, 6, 2, 3, 10, 7, 1, 6, 14, 12, 0, 1, 9, 11])",
    "ml_degree(parametrization(['1', 't', 't^2'], projective=True))",
    "ml_degree(parametrization(['1 + t', '2 - t + t^2', '3*t^2 + 5'], projective=True))",
    "mle(mixture(independence([2] * 4), 2), range(16))",
]


@contextmanager
def empty_cache() -> Iterator[dict[str, str]]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield os.environ | {"NUMBA_CACHE_DIR": folder}


def cold(script: str) -> float:
    """The process ends abruptly, so that no compiler outlasts it and slows the next."""
    command = [sys.executable, "-c", f"from algkron import *\n{script}\nimport os\nos._exit(0)"]
    with empty_cache() as environment:
        start = time.perf_counter()
        subprocess.run(command, env=environment, cwd=ROOT, check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - start


def examples(page: Path) -> Iterator[tuple[str, str]]:
    """Yield each example that shows a result, with the assignments and definitions that it uses."""
    earlier: list[tuple[set[str], str]] = []
    for example in doctest.DocTestParser().get_examples(page.read_text(encoding="utf-8")):
        source, code = example.source, compile(example.source, "", "exec")
        if not example.want.strip().strip("`"):
            earlier.append((set(code.co_names), source))
            continue
        needed, script = set(code.co_names), f"print({source.strip()})"
        for names, text in reversed(earlier):
            if "import" in text or text.removeprefix("def ").partition("(")[0].split()[0] in needed:
                needed, script = needed | names, text + script
        yield source.strip(), script


def main() -> None:
    for call in CALLS:
        report(call[:62], cold(f"print({call})"))
    for page in "README.md", "docs/tutorial.md":
        for label, script in examples(ROOT / page):
            report(label[:62], cold(script))
    with empty_cache() as environment:
        start, before = time.perf_counter(), sum(os.times()[2:4])
        command = [sys.executable, "-m", "algkron", "compile"]
        subprocess.run(command, env=environment, check=True, stdout=subprocess.DEVNULL)
        used = sum(os.times()[2:4]) - before
        report("algkron compile", time.perf_counter() - start, f"{used:.0f} s of processor time")


if __name__ == "__main__":
    main()

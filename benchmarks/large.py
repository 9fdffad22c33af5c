"""Dimensions past the size of a matrix, and all secants at once. Run: python benchmarks/large.py"""

import json
from pathlib import Path

from common import isolated, report

CASES = Path(__file__).parents[1] / "tests" / "reference" / "large.json"


def large_cases() -> None:
    """Prove and verify each case in a new process."""
    for case in json.loads(CASES.read_text())["cases"]:
        statement = (
            f"result = dimension({case['model']!r})\n"
            f"assert result.status == 'proved' and result.value == {case['dimension']}\n"
            "assert verify(result.certificate).lower == result.value"
        )
        elapsed, megabytes = isolated(statement)
        report(case["model"][:60], elapsed, f"{megabytes:.0f} MB")


if __name__ == "__main__":
    large_cases()

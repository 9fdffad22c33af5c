"""Files of dimension claims, and the verdict on each."""

import tomllib
from dataclasses import dataclass
from typing import Any, Literal

from algkron import files, progress
from algkron.dimensions.result import Dimension
from algkron.dimensions.search import dimension
from algkron.errors import InputError, TooLargeError, brief
from algkron.exact import inputs
from algkron.models.text import parse_model
from algkron.typeset import Typeset

FORMAT = 1

Outcome = Literal["proved", "probable", "refuted", "undecided"]


@dataclass(frozen=True, repr=False)
class Verdict(Typeset):
    """What became of one claim. `result` is None if the model is too large."""

    model: str
    dimension: int
    source: str
    status: Outcome
    reason: str
    result: Dimension | None

    def __repr__(self) -> str:
        source = f"  [{self.source}]" if self.source else ""
        reason = f": {self.reason}" if self.reason else ""
        return f"{self.status:9} {self.model} = {self.dimension}{reason}{source}"


@dataclass(frozen=True)
class Claimed:
    """A claim as its file states it."""

    model: str
    dimension: int
    source: str

    def judge(self, seed: int | None = None) -> Verdict:
        """Compute the dimension and compare. Only a certificate proves or refutes."""
        stated = self.model, self.dimension, self.source
        try:
            result = dimension(self.model, seed=seed)
        except TooLargeError as error:
            return Verdict(*stated, "undecided", str(error), None)
        status: Outcome = "undecided"
        if not result.value <= self.dimension <= result.upper:
            status = "refuted"
        elif self.dimension == result.value and result.status != "bounds":
            status = result.status
        reason = "" if status == "proved" else f"it has {result.summary}"
        return Verdict(*stated, status, reason, result)


def read_claims(path: files.PathLike) -> list[Claimed]:
    """Read `[[claim]]` tables with `model`, `dimension` and, if wanted, `source`."""
    try:
        document = _lowered(tomllib.loads(files.read_text(path)), str(path))
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
    if (version := document.pop("format", FORMAT)) not in (FORMAT, str(FORMAT)):
        raise InputError(f"{path}: this release reads format {FORMAT}, not {brief(version)}")
    tables = document.pop("claim", [])
    for key, value in document.items():  # A misspelt table would hide its claims.
        if isinstance(value, dict | list) or key in ("model", "dimension"):
            raise InputError(f"{path}: unexpected {brief(key)}; each claim starts with [[claim]]")
    tables = tables if isinstance(tables, list) else [tables]
    if not tables:
        raise InputError(f"{path} has no [[claim]] table")
    return [_read_claim(table, f"{path}, claim {n}") for n, table in enumerate(tables, 1)]


def _lowered(table: dict[str, Any], where: str) -> dict[str, Any]:
    lowered = {key.lower(): value for key, value in table.items()}
    if len(lowered) < len(table):
        raise InputError(f"{where}: two keys differ only in their letter case")
    return lowered


def _read_claim(table: Any, where: str) -> Claimed:
    if not isinstance(table, dict):
        raise InputError(f"{where} is not a table; each claim starts with [[claim]]")
    table = _lowered(table, where)
    try:
        for key in ("model", "dimension"):
            if key not in table:
                raise InputError(f"the key {key!r} is missing")
        claimed = inputs.integer(table["dimension"], "the dimension")
        parse_model(table["model"])
    except TooLargeError:
        pass  # Well formed: `judge` reports it as undecided.
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
    return Claimed(table["model"].strip(), claimed, str(table.get("source", "")))


def check_claims(path: files.PathLike, *, seed: int | None = None) -> list[Verdict]:
    """Judge every claim in a TOML file. A malformed file is refused before any work."""
    claims, verdicts = read_claims(path), []
    for number, claim in enumerate(claims, 1):
        progress.report(f"claim {number} of {len(claims)}")
        verdicts.append(claim.judge(seed))
    return verdicts

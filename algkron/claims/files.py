"""Files of claims, and the verdict on each."""

import re
import tomllib
from collections.abc import Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, Literal

from algkron import progress
from algkron.base import files
from algkron.base.results import Result, YesOrNo
from algkron.certificates.format import Json
from algkron.claims.quantities import OPTIONS, QUANTITIES, Outcome, Stated, read_stated
from algkron.errors import ConvergenceError, InputError, TooLargeError, brief
from algkron.models.base import Model
from algkron.models.text import names_in_format_1, parse_model
from algkron.programs.names import NAME, doubts

FORMATS: tuple[Literal[1, 2, 3], ...] = (1, 2, 3)
"""In format 1, a formula's names are taken as they stand, as `xy` or `t²`. Before format 3, the
nodes of a Gaussian model are numbered from 0.
"""

_REFERENCES = {"year", "page", "pages", "volume", "chapter", "section", "table", "figure", "line"}
_REFERENCES |= {"theorem", "lemma", "proposition", "corollary", "example", "source", "id", "format"}


@dataclass(frozen=True, repr=False)
class Verdict(YesOrNo):
    """What became of one claim. `result` is what was computed, if that says more than a number."""

    model: str
    quantity: str
    claimed: Stated
    dimension: int | None
    source: str
    status: Outcome
    reason: str
    result: Result | None

    @property
    def value(self) -> bool | None:
        """Whether the claim holds, or None if that is undecided."""
        return None if self.status == "undecided" else self.status != "refuted"

    @property
    def certificate(self) -> Json | None:
        """The proof of the bounds that were found."""
        return None if self.result is None else self.result.certificate

    @property
    def summary(self) -> str:
        return f"{self.status}: {self._statement}" + f"; {self.reason}" * bool(self.reason)

    @property
    def _statement(self) -> str:
        shown = brief(self.claimed) if isinstance(self.claimed, str) else self.claimed
        return f"{self.quantity} {shown}".replace("'", "" if isinstance(shown, dict) else "'")

    def __repr__(self) -> str:
        source = f"  [{self.source}]" if self.source else ""
        reason = f": {self.reason}" if self.reason else ""
        model = getattr(self.result, "model", None)
        title = model.title if model and len(self.model) > 200 else self.model
        stated = f"= {self.dimension}" if self.quantity == "dimension" else f"has {self._statement}"
        return f"{self.status:9} {title} {stated}{reason}{source}"


@dataclass(frozen=True)
class Claimed:
    """A claim as its file states it."""

    model: str
    quantity: str
    stated: Stated
    source: str
    format: Literal[1, 2, 3] | None
    options: Mapping[str, object]

    def _reading(self, model: Model) -> str:
        """Say so if an earlier format gives the text a meaning that it no longer has."""
        return "; ".join(filter(None, [self._of_formulas(model), self._of_nodes(model)]))

    def _of_formulas(self, model: Model) -> str:
        if self.format not in (None, 1) or "parametrization" not in self.model:
            return ""
        reading = f"format 1 reads it as {model.title}; put format = 3 first to read formulas"
        try:
            if parse_model(self.model, 2) == model:
                return ""
        except InputError:  # Only format 1 reads it, but its names may be meant as products.
            if not _share_letters(self.model):
                return reading
        if self.format is None:
            raise InputError(f"the file states no format, and {reading}, or format = 1 for that")
        return reading

    def _of_nodes(self, model: Model) -> str:
        """Only an equation depends on what the coordinates are called."""
        if self.format == 3 or self.quantity != "equation":
            return ""
        try:
            today = parse_model(self.model).coordinate_names()
        except InputError:  # Parts with different labels no longer combine.
            today = []
        if today == model.coordinate_names():
            return ""
        reading = "formats 1 and 2 number the nodes from 0; put format = 3 first for their labels"
        if self.format is None and set(NAME.findall(str(self.stated))) <= set(today):
            raise InputError(f"the file states no format, and {reading}, or format = 2 for that")
        return reading

    def judge(self, seed: int | None = None) -> Verdict:
        """Compute the quantity and compare. Only a proof confirms or refutes."""
        dimension = self.stated if self.quantity == "dimension" else None
        assert isinstance(dimension, int | None)
        stated = self.model, self.quantity, self.stated, dimension, self.source
        try:
            if self.quantity not in QUANTITIES:
                raise InputError(_no_such_quantity(self.quantity))
            model = parse_model(self.model, self.format or 1)
            reading, judge = self._reading(model), QUANTITIES[self.quantity]
            status, found, result = judge(model, self.stated, seed, **self.options)
        except (TooLargeError, ConvergenceError, InputError) as error:
            return Verdict(*stated, "undecided", str(error), None)
        reasons = "" if status == "proved" else f"it has {found}", reading
        return Verdict(*stated, status, "; ".join(filter(None, reasons)), result)


def read_claims(path: files.PathLike) -> list[Claimed]:
    """Read `[[claim]]` tables, into a claim for each quantity that they state."""
    try:
        document = _lowered(tomllib.loads(files.read_text(path)), str(path))
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
    stated = document.pop("format", None)
    version = next((n for n in FORMATS if stated in (n, str(n))), None)
    if version is None and stated is not None:
        raise InputError(f"{path}: this release reads formats 1 to 3, not {brief(stated)}")
    tables = document.pop("claim", [])
    for key, value in document.items():  # A misspelt table would hide its claims.
        if isinstance(value, dict | list) or key in ("model", "dimension"):
            raise InputError(f"{path}: unexpected {brief(key)}; each claim starts with [[claim]]")
    tables = tables if isinstance(tables, list) else [tables]
    if not tables:
        raise InputError(f"{path} has no [[claim]] table")
    read = (_read_claim(table, f"{path}, claim {n}", version) for n, table in enumerate(tables, 1))
    return [claim for claims in read for claim in claims]


def _lowered(table: dict[str, Any], where: str) -> dict[str, Any]:
    lowered = {re.sub("[ -]", "_", key.lower()): value for key, value in table.items()}
    if len(lowered) < len(table):
        raise InputError(f"{where}: two keys differ only in their letter case")
    return lowered


def _read_claim(table: Any, where: str, version: Literal[1, 2, 3] | None) -> list[Claimed]:
    if not isinstance(table, dict):
        raise InputError(f"{where} is not a table; each claim starts with [[claim]]")
    table = _lowered(table, where)
    try:
        if "model" not in table:
            raise InputError("the key 'model' is missing")
        if table.get("format") in (2, 3) and table["format"] != version:
            raise InputError("format belongs at the top of the file, before any [[claim]]")
        stated = {}
        for key in (key for key in table if key in QUANTITIES):
            # Beside a dimension, any other key may hold a remark.
            remark = key != "dimension" and "dimension" in table and isinstance(table[key], str)
            with suppress(InputError) if remark else nullcontext():
                stated[key] = read_stated(key, table[key])
        if not stated:
            raise InputError(
                f"the key 'dimension' is missing, and so are {', '.join([*QUANTITIES][1:])}"
            )
        parse_model(table["model"], version or 1)
    except TooLargeError:
        pass  # Well formed: `judge` reports it as undecided.
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
    model, source = table["model"].strip(), str(table.get("source", ""))
    stated |= {key: x for key, x in table.items() if key not in stated and _is_no_remark(key, x)}
    options = {key: {option: table[option]} for key, option in OPTIONS.items() if option in table}
    return [
        Claimed(model, key, value, source, version, options.get(key, {}))
        for key, value in stated.items()
    ]


def _is_no_remark(key: str, value: Any) -> bool:
    """Tell whether a key states something, so that it must not go unchecked in silence."""
    if key in _REFERENCES or key in OPTIONS.values():
        return False
    is_figure = isinstance(value, str) and value.strip().isdecimal()
    return is_figure or isinstance(value, int | float | dict)


def _no_such_quantity(key: str) -> str:
    close = get_close_matches(key, QUANTITIES, 1, cutoff=0.5)
    hint = f"is it {close[0]}?" if close else f"they are {', '.join(QUANTITIES)}."
    return f"there is no such quantity; {hint} A remark is written in words"


def _share_letters(text: str) -> bool:
    """Tell whether it matters if the names in some formulas are products, as for ac and ad.

    A product of letters that occur nowhere else is as free as one parameter.
    """
    for names in map(set, names_in_format_1(text)):
        if "I" in names:  # Read as a paper's formula, that would be no map over ℚ.
            continue
        for name in (name for name in names if any(doubts(names, certain=names - {name}))):
            if any(letter.isalpha() and letter in "".join(names - {name}) for letter in name):
                return True
    return False


def check_claims(path: files.PathLike, *, seed: int | None = None) -> list[Verdict]:
    """Judge every claim in a TOML file. A malformed file is refused before any work.

    Parameters
    ----------
    path : str or path
        A file of `[[claim]]` tables, each with a `model`, quantities such as `dimension` or
        `degree` and, if wanted, a `source`.
    seed : int, optional
        Seeds the random points. The default derives from each model, so runs repeat.

    Returns
    -------
    list of Verdict
        One for each quantity stated: proved, probable, refuted or undecided.
    """
    claims, verdicts = read_claims(path), []
    for number, claim in enumerate(claims, 1):
        progress.report(f"claim {number} of {len(claims)}")
        verdicts.append(claim.judge(seed))
    return verdicts

"""Rechecking a results file: each certificate, and that its row says no more than it proves."""

import json
from contextlib import suppress

from algkron import progress
from algkron.base import files
from algkron.bounds.search import dimension, fiber_dimension, less_gauge
from algkron.certificates import Claim, verify
from algkron.certificates.solutions import INFINITE
from algkron.errors import CertificateError, InputError
from algkron.exact import inputs
from algkron.models.base import Model
from algkron.models.text import parse_template
from algkron.sweeps import results
from algkron.sweeps.results import Row


def is_sweep(path: files.PathLike) -> bool:
    """Tell whether a file starts with a row of a sweep."""
    with suppress(ValueError, RecursionError):
        first = json.loads(files.read_text(path).lstrip().partition("\n")[0])
        return isinstance(first, dict) and "sweep" in first
    return False


def _comparisons(model: Model, value: int, row: Row) -> Row:
    """Compute again what a row says beside a dimension, since no certificate holds that."""
    expected = max(model.expected_from(lambda part: dimension(part, prove=False).value), value)
    # Before format 3, a tensor network's gauge was not taken out of the count.
    if expected > value and (row["format"] > 2 or row.get("expected") != expected):
        expected = less_gauge(model, expected, None, inputs.generator(None, repr(model)))
    wanted: Row = {"expected": expected, "defect": expected - value}
    if row["format"] > 1 and not model.has_defect:
        wanted[results.FIBER] = fiber_dimension(model, value)
    return wanted


def _proved_fields(row: Row, claim: Claim, quantity: str) -> Row:
    """Return what a row must say, given its checked claim."""
    lower, upper, model = claim["lower"], claim["upper"], claim.model
    wanted = {"value": lower, "upper": upper}
    if row["format"] > 1:
        wanted[results.FIBER] = None
    if quantity in results.COUNTS:
        wanted["lower"], value = lower, row.get("value")
        # A count that is not proved may be anything that its bounds allow.
        if lower != INFINITE and (
            (value == INFINITE and upper is None)
            or (type(value) is int and lower <= value <= (value if upper is None else upper))
        ):
            wanted["value"] = value
    elif quantity == "dimension":
        wanted |= _comparisons(model, lower, row)
    else:
        wanted |= {"expected": model.expected, "defect": model.expected - lower}
    if row["status"] == "proved" and lower not in (upper, INFINITE):
        wanted["status"] = "not proved"
    return wanted


def _check(row: Row) -> Claim:
    claim = verify(row["certificate"] if isinstance(row["certificate"], dict) else {})
    quantity, _, text = str(row["sweep"]).removesuffix(results.WITH_CERTIFICATES).partition(" of ")
    if str(claim.get("quantity", claim.kind)).removeprefix("gaussian_") != quantity:
        raise CertificateError(f"the certificate is not about the {quantity}")
    models = [parse_template(str(row.get("model")), {}, row["format"])]
    if not text.startswith("the function "):
        values = {name: row[name] for name in results.variables_of(row)}
        models.append(parse_template(text, values, row["format"]))
    if any(model != claim.model for model in models):
        raise CertificateError("the certificate is about another model")
    for name, value in _proved_fields(row, claim, quantity).items():
        if row.get(name) != value:
            raise CertificateError(f"the row has the {name} {row.get(name)}, and its proof {value}")
    return claim


def verify_sweep(path: files.PathLike) -> list[Claim | None]:
    """Check the certificates in a results file, and that the rows agree with them.

    Parameters
    ----------
    path : str or path
        The JSON Lines file of a sweep that kept its certificates.

    Returns
    -------
    list
        What was proved for each case, or None for one that is unfinished or half written.

    Raises
    ------
    CertificateError
        If any finished row is not borne out.
    """
    rows, claims = results.read_sweep(path), list[Claim | None]()
    if not any(row.get("certificate") for row in rows):
        raise InputError(f"{path} holds no certificates; sweep with --certificates to keep them")
    for row in rows:
        progress.report(f"case {len(claims) + 1:,} of {len(rows):,}")
        try:
            unfinished = row["status"] in results.UNFINISHED
            claims.append(None if unfinished else _check({"certificate": None} | row))
        except (CertificateError, InputError) as error:
            case = ", ".join(f"{name}={row.get(name)}" for name in rows.variables)
            raise CertificateError(f"at {case}: {error}") from None
    return claims + [None] * results.is_cut_off(path)

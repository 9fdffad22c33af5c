"""The commands `contains`, `toric-form`, `singular-locus` and `formulas`."""

from typing import Any

import click

from algkron import dimensions, implicit
from algkron.base.results import Result
from algkron.cli import common
from algkron.ideals import FORMATS


def _report(result: Result, fields: dict[str, Any], certificate: str | None, **shown: bool) -> None:
    """Print a result, or these fields as JSON, and write its certificate."""
    fields = {"status": result.status, **fields, "certificate": result.certificate}
    common.show_with_proof(result, fields=fields, **shown)
    common.save_certificate(result, certificate)


@common.command("contains")
@click.argument("larger")
@click.argument("smaller")
@common.certificate_option
@common.proof_options
@common.seed_option
def contains(larger: str, smaller: str, seed: int | None, **options: Any) -> int:
    """Decide whether the closure of the model SMALLER lies in that of LARGER."""
    result = implicit.contains(larger, smaller, seed=seed)
    names = ("model", "smaller", "value", "reason", "witness")
    fields = {name: getattr(result, name) for name in names}
    _report(result, fields | {"equation": result.equation_text}, **options)
    return common.UNDECIDED if result.value is None else 0


@common.command("toric-form")
@click.argument("model")
@common.certificate_option
@common.proof_options
@common.seed_option
def toric_form(model: str, seed: int | None, **options: Any) -> None:
    """Decide whether a linear change of coordinates makes MODEL toric."""
    result = implicit.toric_form(model, seed=seed)
    fields = common.plain(result) | {"change": result.rows}
    _report(result, fields, **options)


@common.command("singular-locus")
@click.argument("model")
@common.export_options(FORMATS)
@common.certificate_option
@common.proof_options
def singular_locus(model: str, format: str | None, out: str | None, **options: Any) -> None:
    """Compute the ideal of the parameters at which MODEL's Jacobian drops rank."""
    format = common.export_format(format, out, options["as_json"], FORMATS)
    result = dimensions.singular_locus(model)
    if format is not None and common.export([result.to(format)], out):
        common.save_certificate(result, options["certificate"])
        return
    fields = {"model": result.model, "rank": result.rank, "generators": result.generators}
    _report(result, fields, **options)


@common.command("formulas")
@click.argument("model")
@common.certificate_option
@common.proof_options
@common.seed_option
def formulas(model: str, seed: int | None, **options: Any) -> None:
    """Write the identifiable parameters of MODEL in terms of its coordinates."""
    result = dimensions.identifiability(model, seed=seed).formulas
    fields = {"model": result.model, "degrees": result.degrees, "missing": result.missing}
    _report(result, fields | {"equations": result.texts()}, **options)


COMMANDS = [contains, toric_form, singular_locus, formulas]

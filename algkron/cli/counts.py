"""The commands `ml-degree`, `ed-degree` and `preimages`."""

import math
from typing import Any

import click

from algkron import dimensions, inference
from algkron.certificates.solutions import INFINITE
from algkron.cli import common
from algkron.counts.result import Count


def _report(result: Count, certificate: str | None, as_json: bool, **more: list[str]) -> None:
    fields: dict[str, Any] = common.plain(result) | more
    fields |= {name: INFINITE for name in ("value", "lower") if fields[name] == math.inf}
    common.show(fields if as_json else result, as_json)
    for name, values in () if as_json else more.items():
        common.echo(f"  {name}: {', '.join(values) or 'none'}")
    common.save_certificate(result, certificate)


@common.command("ml-degree")
@click.argument("model")
@click.option(
    "--gaussian/--discrete", default=None, help="Whether the coordinates are a covariance matrix."
)
@common.certificate_option
@common.seed_option
def ml_degree(
    model: str, gaussian: bool | None, certificate: str | None, seed: int | None, as_json: bool
) -> None:
    """Count the critical points of the likelihood on MODEL, for generic data."""
    _report(inference.ml_degree(model, gaussian=gaussian, seed=seed), certificate, as_json)


@common.command("ed-degree")
@click.argument("model")
@click.option("--generic", is_flag=True, help="Give each coordinate a generic weight.")
@common.certificate_option
@common.seed_option
def ed_degree(
    model: str, generic: bool, certificate: str | None, seed: int | None, as_json: bool
) -> None:
    """Count the critical points of the distance from a generic point to MODEL."""
    _report(inference.ed_degree(model, generic, seed=seed), certificate, as_json)


@common.command("preimages")
@click.argument("model")
@click.option("--unique", is_flag=True, help="List the parameters on which all preimages agree.")
@common.certificate_option
@common.seed_option
def preimages(
    model: str, unique: bool, certificate: str | None, seed: int | None, as_json: bool
) -> None:
    """Count the parameter points, or decompositions, over a generic point of MODEL."""
    result = dimensions.preimages(model, seed=seed)
    more = {"unique": list(map(str, result.unique))} if unique else {}
    _report(result, certificate, as_json, **more)


COMMANDS = [ml_degree, ed_degree, preimages]

"""The command `equations`."""

import click

from algkron import implicit
from algkron.cli import common
from algkron.ideals import FORMATS


@common.command("equations")
@click.argument("model")
@click.option("--max-degree", type=int, help="Find the generators up to this degree.")
@common.export_options(FORMATS)
@common.seed_option
def equations(
    model: str,
    max_degree: int | None,
    format: str | None,
    out: str | None,
    seed: int | None,
    as_json: bool,
) -> None:
    """Compute minimal generators of the ideal of MODEL."""
    format = common.export_format(format, out, as_json, FORMATS)
    ideal = implicit.implicitize(model, max_degree, seed=seed)
    if format is None or not common.export([ideal.to(format)], out):
        common.show(ideal, as_json)


COMMANDS = [equations]

"""The command `sweep`."""

import re
from contextlib import ExitStack
from typing import Any

import click

from algkron import sweeps
from algkron.base import extras
from algkron.claims.quantities import SPELLINGS
from algkron.cli import common
from algkron.errors import InputError
from algkron.exact import inputs
from algkron.sweeps.results import FORMATS


def _read_ranges(texts: tuple[str, ...]) -> dict[str, list[int]]:
    ranges: dict[str, list[int]] = {}
    for text in texts:
        name, _, listed = text.replace(" ", "").partition("=")
        spans = [
            re.fullmatch(r"(-?\d{1,99})(?:\.\.(-?\d{1,99}))?", part) for part in listed.split(",")
        ]
        if not all(spans) or name in ranges:
            raise InputError(f"give each variable one range, like n=3..9 or n=2,4,8; got {text!r}")
        ends = ((int(span[1]), int(span[2] or span[1])) for span in spans if span)
        ranges[name] = [
            v for low, high in ends for v in inputs.sequence(range(low, high + 1), name)
        ]
    return ranges


@common.command("sweep")
@click.argument("template")
@click.argument("ranges", nargs=-1, required=True)
@click.option("--out", metavar="FILE", help="Append each row to this JSON Lines file, and resume.")
@click.option(
    "--format", type=click.Choice(FORMATS, case_sensitive=False), help="Print the rows so."
)
@click.option(
    "--quantity", type=click.Choice(list(SPELLINGS)), default="dimension", show_default=True
)
@click.option("--certificates", is_flag=True, help="Keep each case's certificate in its row.")
@click.option("--timeout", type=float, metavar="SECONDS", help="The time limit for one case.")
@click.option("--workers", type=int, help="The number of local processes; by default one a core.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler instead.")
@click.option("--retry", is_flag=True, help="Try the cases recorded as unfinished again.")
@common.seed_option
def sweep(
    template: str,
    ranges: tuple[str, ...],
    out: str | None,
    format: str | None,
    scheduler: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Run TEMPLATE, such as "rbm(n, m)", over RANGES, such as n=3..9 m=1,2,4."""
    if format is not None and as_json:
        raise InputError("give --json or --format, but not both")
    if out is not None:
        common.require_text_file(out)
    with ExitStack() as stack:
        executor = None
        if scheduler is not None:
            distributed = extras.load("distributed", "dask")
            try:
                executor = stack.enter_context(distributed.Client(scheduler)).get_executor(
                    pure=False
                )
            except (OSError, ValueError) as error:
                raise InputError(f"cannot reach a Dask scheduler at {scheduler}: {error}") from None
        rows = sweeps.sweep(template, _read_ranges(ranges), out, executor, **options)
    if all(row["status"] == "invalid" for row in rows):
        raise InputError(f"every case is {rows.notes()[0]}")
    if as_json:
        common.show(rows, as_json)
    else:
        common.echo(
            rows.to(format).rstrip("\n") if format else "\n".join(rows.lines() + rows.notes())
        )


COMMANDS = [sweep]

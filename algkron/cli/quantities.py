"""A command for each name in the table of quantities."""

import math
from typing import Any

import click

from algkron.base.results import Bounded
from algkron.bounds.dimension import METHODS
from algkron.certificates.counts import INFINITE
from algkron.claims.quantities import SPELLINGS, Spelling
from algkron.cli import common
from algkron.counts.preimages import Preimages
from algkron.models.text import parse_model

# What the command line offers beyond a quantity's switches.
_FURTHER_OPTIONS = {
    "dimension": [
        click.Option(["--method"], type=click.Choice(METHODS), default="auto", show_default=True),
        click.Option(
            ["--standalone/--no-standalone"],
            default=None,
            help="Use only rules that `algkron checker` checks, or keep the first proof found.",
        ),
        click.Option(
            ["--prove/--no-prove"], default=True, help="Whether to search for a proof of a defect."
        ),
    ],
    "preimages": [
        click.Option(
            ["--unique"], is_flag=True, help="List the parameters on which all preimages agree."
        )
    ],
}


def _show(result: Bounded, unique: bool, as_json: bool, explain: bool, latex: bool) -> None:
    names = list(map(str, result.unique)) if unique and isinstance(result, Preimages) else []
    fields = None
    if as_json:
        fields = common.plain(result)
        fields.pop("answer", None)  # It has a command of its own.
        fields |= {name: INFINITE for name in ("value", "lower") if fields[name] == math.inf}
        fields |= {"unique": names} if unique else {}
    common.show_with_proof(result, as_json, explain, latex, fields)
    if unique and not as_json:
        common.echo(f"  unique: {', '.join(names) or 'none'}")


def _command(name: str, spelling: Spelling) -> click.Command:
    @common.command(name.replace("_", "-"))
    @click.argument("model")
    @common.certificate_option
    @common.proof_options
    @common.seed_option
    def run(
        model: str,
        certificate: str | None,
        seed: int | None,
        as_json: bool,
        explain: bool,
        latex: bool,
        unique: bool = False,
        **options: Any,
    ) -> None:
        result = spelling(parse_model(model), seed, **options)
        _show(result, unique, as_json, explain, latex)
        common.save_certificate(result, certificate)

    run.help = spelling.quantity.help
    run.hidden = name not in (spelling.quantity.name, "dim")
    for switch in spelling.switches:
        if switch.opposite:
            flags = f"--{switch.name}/--{switch.opposite}"
            run.params.append(click.Option([flags], default=None, help=switch.help))
        else:
            run.params.append(click.Option([f"--{switch.name}"], is_flag=True, help=switch.help))
    run.params += _FURTHER_OPTIONS.get(spelling.quantity.name, [])
    return run


COMMANDS = [
    _command(name, spelling)
    for name, spelling in {"dim": SPELLINGS["dimension"], **SPELLINGS}.items()
]

"""The command `models`."""

import inspect

import click

from algkron.cli import common
from algkron.models.advice import example_of
from algkron.models.registry import CONSTRUCTORS


@common.command("models")
def models(as_json: bool) -> None:
    """List the constructors that the text of a model can call, with an example of each."""
    rows = [
        {
            "name": name,
            "summary": (inspect.getdoc(function) or "").partition("\n")[0],
            "example": example_of(name),
        }
        for name, function in sorted(CONSTRUCTORS.items())
        if name == function.__name__
    ]
    if as_json:
        common.show(rows, as_json)
        return
    for row in rows:
        click.echo(f"{row['name']}: {row['summary']}\n    {row['example']}")


COMMANDS = [models]

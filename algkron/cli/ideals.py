"""The command `solve`, and `groebner` for a file of polynomials."""

import click

from algkron.cli import common
from algkron.errors import InputError
from algkron.ideals import FORMATS, files, read_ideal
from algkron.ideals.ideal import reduced_basis
from algkron.ideals.text import tally

variables_option = click.option(
    "--variables",
    metavar="NAMES",
    help="The variables, largest first, such as x,y,z. By default they are sorted.",
)


def show_basis(
    path: str,
    order: str | None,
    variables: str | None,
    modulus: int | None,
    format: str | None,
    out: str | None,
    as_json: bool,
) -> None:
    """Print or write the reduced basis of a file of polynomials, by default as such a file."""
    if out is not None and format is None and out.lower().endswith(".txt"):
        format = "text"
    if format == "4ti2":
        raise InputError("the format 4ti2 is for moves, and this is a file of polynomials")
    format = common.export_format(format, out, as_json, (*FORMATS, "text"))
    order = "grevlex" if order is None else order
    rows = [row.strip(" []").replace(",", " ").split() for row in order.split(";")]
    basis = reduced_basis(read_ideal(path, variables, modulus), order if order.isalpha() else rows)

    counts = tally(basis.degrees, "polynomial")
    title = f"# reduced Gröbner basis for the order {' '.join(order.split())}: {counts}"
    lines = [f"{title}\n", *files.as_text(basis)]
    if format is not None and common.export(lines if format == "text" else [basis.to(format)], out):
        return
    if as_json:
        fields = {"order": order, "variables": basis.names, "modulus": basis.modulus}
        common.show(fields | {"basis": basis, "degrees": basis.degrees}, as_json)
    else:
        common.export(lines if out is None else lines[:1], None)


@common.command("solve")
@click.argument("file")
@variables_option
@click.option("--digits", type=int, default=15, help="Significant digits; 15 by default.")
@click.option("--real", is_flag=True, help="List only the real points.")
def solve(file: str, variables: str | None, digits: int, real: bool, as_json: bool) -> None:
    """List the complex solutions of the polynomials in FILE, if they are finitely many.

    FILE has one polynomial or equation on each line, such as x^2 + y^2 = 1.
    """
    solutions = read_ideal(file, variables).solve(digits)
    points = solutions.real if real else solutions.value
    if not as_json:
        common.echo("\n  ".join([solutions.summary, *map(repr, points)]))
        return
    listed = [
        {
            "values": {name: list(map(str, value)) for name, value in point.coordinates.items()},
            "is_real": point.is_real,
            "multiplicity": point.multiplicity,
        }
        for point in points
    ]
    common.show({"value": listed, "status": solutions.status}, as_json)


COMMANDS = [solve]

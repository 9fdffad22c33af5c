"""The commands `face` and `facets`."""

from typing import Any

import click

from algkron import marginal
from algkron.cli import common
from algkron.cli.tables import read_file, table_options
from algkron.errors import InputError
from algkron.families.hierarchical import hierarchical
from algkron.marginal.data import as_toric
from algkron.models.base import Model
from algkron.models.variables import Variables, read_facets
from algkron.tables.sparse import Table


def model_and_table(file: str, spec: str, options: dict[str, Any]) -> tuple[Model, Table]:
    """Return the model of some facets, and a file's table on their variables."""
    table, everything = read_file(file, {"variables": spec}, **options)
    faces = read_facets(spec, Variables((1,) * len(everything), tuple(everything)))
    return hierarchical(table.sizes, [[everything[v] for v in facet] for facet in faces]), table


def about_data(table: Table) -> dict[str, Any]:
    """Return the fields of JSON output that say how the data were read."""
    return {"reading": table.reading, "summed_over": table.summed_over}


@common.command("face")
@click.argument("file")
@click.option("--facets", "spec", required=True, help='The model, such as "[Class Sex][Sex Age]".')
@table_options
@click.option("--bounds", is_flag=True, help="Only bracket the face; for a very wide model.")
@common.certificate_option
@common.proof_options
def face(
    file: str,
    spec: str,
    bounds: bool,
    certificate: str | None,
    as_json: bool,
    explain: bool,
    latex: bool,
    **options: Any,
) -> None:
    """Find the facial set of the table in FILE, and whether the estimate exists."""
    if bounds and (certificate is not None or explain or latex):
        raise InputError("bounds on a face have no certificate")
    model, table = model_and_table(file, spec, options)
    result = (marginal.face_bounds if bounds else marginal.facial_set)(model, table)
    more = {"explanation": result.explanation} | about_data(table)
    common.show_with_proof(result, as_json, explain, latex, common.plain(result) | more)
    common.save_certificate(result, certificate)


@common.command("facets")
@click.argument("model")
def facets(model: str, as_json: bool) -> None:
    """List the facets of the marginal polytope of the toric MODEL."""
    found = marginal.facets(model)
    if as_json:
        common.show(
            {"dimension": as_toric(model).rank - 1, "counts": found.counts, "facets": found}, True
        )
    else:
        common.echo("\n".join([found.summary, *map(repr, found)]))


COMMANDS = [face, facets]

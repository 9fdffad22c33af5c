"""The commands `fit` and `test`."""

import math
from collections.abc import Callable
from typing import Any, Literal

import click

from algkron import inference
from algkron.base import typeset
from algkron.cli import common
from algkron.cli.marginal import about_data, model_and_table
from algkron.cli.tables import read_file, table_options
from algkron.counts.degrees import has_covariance_states
from algkron.errors import InputError
from algkron.inference.fits import uncertainty
from algkron.inference.tests.scores import KINDS
from algkron.models.base import Model
from algkron.models.text import parse_model
from algkron.observations.discrete import flat_counts, observe, options_of
from algkron.tables.sparse import Table

_BOOTSTRAP = ("p_value", "interval", "samples", "failed")
_FIELDS = ("status", "deviance", "pearson", "df", "p_value", "log_likelihood", "aic", "bic")


def _model_options(function: Callable[..., Any]) -> Callable[..., Any]:
    facets = click.option("--facets", "spec", help='The model, such as "[Class Sex][Sex Age]".')
    text = click.option("--model", "text", help='Or its text, such as "quasi_symmetry(4)".')
    return click.argument("file")(facets(text(table_options(function))))


def _read(
    file: str, spec: str | None, text: str | None, options: dict[str, Any]
) -> tuple[Model, Table]:
    """Return the model and the data."""
    if (spec is None) == (text is None):
        raise InputError("give the model by --facets, or else by --model")
    if spec is not None:
        return model_and_table(file, spec, options)
    model = parse_model(text or "")
    if has_covariance_states(model):
        raise InputError(
            "this command takes a table of counts; fit a Gaussian model by algkron.mle"
        )
    return model, observe(model, read_file(file, options_of(model), **options)[0])


def _read_bound(text: str) -> tuple[str, list[str | None]]:
    name, _, ends = text.partition("=")
    if not ends:
        raise InputError(f"write a bound like --bound t=0..1, t=0.. or t=1/2, got {text!r}")
    low, high = ends.split("..", 1) if ".." in ends else (ends, ends)
    return name.strip(), [low.strip() or None, high.strip() or None]


@common.command("fit")
@_model_options
@click.option("--out", metavar="FILE", help="Write the counts, fits and residuals as CSV.")
@click.option("--bound", multiple=True, metavar="NAME=LOW..HIGH", help="Bound a parameter.")
@click.option("--starts", type=int, help="How many random starts to climb from.")
@click.option("--parameters", is_flag=True, help="List all parameters, with standard errors.")
@click.option("--bootstrap", type=int, metavar="N", help="Test the fit with N samples from it.")
@common.seed_option
def fit(
    file: str,
    spec: str | None,
    text: str | None,
    out: str | None,
    bound: tuple[str, ...],
    starts: int | None,
    parameters: bool,
    bootstrap: int | None,
    seed: int | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Fit a model to the table in FILE by maximum likelihood."""
    if out is not None:
        common.require_text_file(out)
    model, table = _read(file, spec, text, options)
    bounds = dict(map(_read_bound, bound))
    result: Any = inference.mle(model, table, bounds=bounds or None, starts=starts, seed=seed)
    tested = None if bootstrap is None else result.bootstrap(bootstrap, seed)
    if as_json:
        fields = {name: getattr(result, name) for name in _FIELDS}
        if parameters:
            values = {name: float(x) for name, x in result.parameters.items()}
            fields["parameters"] = {
                name: None if math.isnan(x) else x for name, x in values.items()
            }
            fields["standard_errors"] = result.standard_errors
        if tested is not None:
            fields["bootstrap"] = {name: getattr(tested, name) for name in _BOOTSTRAP}
        common.show({"model": model, **fields, **about_data(table)}, as_json)
    else:
        common.show(result, as_json)
        if tested is not None:
            common.echo("\n  ".join([tested.summary, *tested._details()]))
        if parameters:
            common.echo(
                "\n".join(uncertainty.lines(result.parameters, result.standard_errors, math.inf))
            )
    if out is not None:
        labels = list(result.table.levels.values())
        columns = flat_counts(model, result.table).tolist(), result.means.tolist(), result.residuals
        rows = (
            [*(own[level] for own, level in zip(labels, state)), *values]
            for state, *values in zip(model.states.array().tolist(), *columns)
        )
        header = [*result.table.printed_names, "observed", "fitted", "residual"]
        separator = "\t" if out.lower().endswith(".tsv") else ","
        common.export([typeset.csv_text([header, *rows], separator)], out)


@common.command("test")
@_model_options
@click.option(
    "--statistic",
    type=click.Choice(list(KINDS), case_sensitive=False),
    default="probability",
    show_default=True,
)
@click.option("--steps", type=int, help="How many tables to draw, if any are.")
@common.seed_option
def test(
    file: str,
    spec: str | None,
    text: str | None,
    statistic: Literal["probability", "pearson", "deviance"],
    steps: int | None,
    seed: int | None,
    as_json: bool,
    **options: Any,
) -> int:
    """Test a toric model on the table in FILE, given its margins."""
    model, table = _read(file, spec, text, options)
    result = inference.exact_test(model, table, statistic, steps=steps, seed=seed)
    p_value = None if result.p_value is None else float(result.p_value)
    fields = common.plain(result) | {"p_value": p_value, **about_data(table)}
    common.show(fields if as_json else result, as_json)
    return common.UNDECIDED if result.status == "undecided" else 0


COMMANDS = [fit, test]

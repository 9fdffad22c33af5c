"""The commands `markov`, `groebner`, `graver` and `circuits`."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from algkron import toric
from algkron.base import files
from algkron.cli import common, ideals
from algkron.errors import InputError
from algkron.models.registry import CONSTRUCTORS
from algkron.toric import fourti2
from algkron.toric.problem import Problem
from algkron.toric.result import FORMATS, Basis

_SOURCE = "SOURCE is a toric model, a .mat, .lat or .mod file, or the name of a 4ti2 project."


def _problem(source: str) -> Problem:
    """Model text has a bracket, and so may the name of a file."""
    if source == "-":
        text = files.read_text(source).strip()
        return (
            fourti2.read_problem(source)
            if fourti2.holds_numbers(source)
            else fourti2.read(text, None)
        )
    named = any(fourti2.companion(source, suffix) for suffix in ("", *fourti2.SUFFIXES))
    return (
        fourti2.read_problem(source) if named or "(" not in source else fourti2.read(source, None)
    )


def _holds_polynomials(source: str) -> bool:
    """Tell such a file from 4ti2's, which has one of its suffixes or holds only numbers."""
    if source == "-":
        is_model = files.read_text(source).partition("(")[0].strip() in CONSTRUCTORS
        return not (is_model or fourti2.holds_numbers(source))
    path = Path(source)
    if not os.path.exists(path) or path.is_dir() or fourti2.has_own_suffix(path):
        return False
    if any(fourti2.companion(source, suffix) for suffix in fourti2.SUFFIXES):
        return False
    return not path.is_file() or not fourti2.holds_numbers(path)


def _options(function: Callable[..., None]) -> Callable[..., None]:
    """Add the argument and options that every basis has."""
    for option in (
        click.option("--indispensable", is_flag=True, help="Count the indispensable moves."),
        click.option("--orbits", is_flag=True, help="Group the moves by symmetry."),
        click.argument("source"),
    ):
        function = option(function)
    function.__doc__ = f"{function.__doc__}\n\n{_SOURCE}"
    return function


def _show(
    compute: Callable[[], Basis],
    format: str | None,
    out: str | None,
    orbits: bool,
    indispensable: bool,
    as_json: bool,
) -> None:
    format = common.export_format(format, out, as_json, FORMATS)
    basis = compute()
    wanted = {"orbits": orbits, "indispensable": indispensable}
    extras = {name: getattr(basis, name) for name in wanted if wanted[name]}
    if format is not None and common.export(basis.pieces(format), out):
        return
    if as_json:
        common.show(common.plain(basis) | extras, as_json)
        return
    summary, *details, subject = repr(basis).split("\n  ")
    if orbits:
        details = list(map(repr, basis.orbits))
    if indispensable:
        details.append(f"{len(basis.indispensable):,} of the moves are indispensable")
    common.echo("\n  ".join([summary, *details, subject]))


def _basis_command(name: str, compute: Callable[[Problem], Basis], what: str) -> click.Command:
    def run(source: str, **options: Any) -> None:
        _show(lambda: compute(_problem(source)), **options)

    run.__doc__ = f"Compute {what}."
    return common.command(name)(_options(common.export_options(FORMATS)(run)))


@common.command("groebner")
@_options
@common.export_options((*FORMATS, "text"))
@click.option(
    "--order",
    help="lex, grevlex, or weights such as 1,0,2. For polynomials also grlex, or rows such as "
    "'1,1,0;0,1,0'; for moves also a .cost file. The default is grevlex, but for a 4ti2 file it is "
    "4ti2's: the .cost file beside it, or no weights.",
)
@ideals.variables_option
@click.option("--modulus", type=int, help="A prime to take the polynomials modulo.")
def groebner(
    source: str, order: str | None, variables: str | None, modulus: int | None, **options: Any
) -> None:
    """Compute the reduced Gröbner basis of a file of polynomials, or of a toric ideal.

    Such a file has one polynomial or equation on each line. Otherwise:"""
    if _holds_polynomials(source):
        if options.pop("orbits") | options.pop("indispensable"):
            raise InputError("--orbits and --indispensable are for moves, and not for polynomials")
        ideals.show_basis(source, order, variables, modulus, **options)
        return
    problem = _problem(source)
    if variables is not None or modulus is not None or options["format"] == "text":
        raise InputError("--variables, --modulus and --format text are for a file of polynomials")
    _show(lambda: _moves(problem, order), **options)


def _moves(problem: Problem, order: str | None) -> Basis:
    order = ("4ti2" if problem.project else "grevlex") if order is None else order
    if order.isalpha() or order.lower() == "4ti2":
        return toric.groebner_basis(problem, order)
    if order.lower().endswith(".cost"):
        weights = fourti2.read_matrix(order).tolist() or [[0] * problem.width]
    else:
        weights = [order.strip("[]").replace(",", " ").split()]
    if len(weights[0]) != problem.width:
        raise InputError(f"{order} has {len(weights[0])} weights for {problem.width} columns")
    places = problem.file_order.argsort().tolist()
    return toric.groebner_basis(problem, [[row[j] for j in places] for row in weights])


COMMANDS = [
    _basis_command("markov", toric.markov_basis, "a minimal Markov basis"),
    groebner,
    _basis_command("graver", toric.graver_basis, "the Graver basis"),
    _basis_command("circuits", toric.circuits, "the circuits"),
]

"""The commands `secants`, `verify`, `checker` and `check`."""

from collections import Counter
from copy import copy
from typing import Any

import click

from algkron import certificates
from algkron.certificates.standalone import elementary_checker
from algkron.certificates.standalone.choice import as_one_file, checker_for
from algkron.claims.files import check_claims
from algkron.cli import common
from algkron.cli.tables import read_file, table_options
from algkron.dimensions.secants import secant_dimensions
from algkron.errors import InputError
from algkron.observations.discrete import options_of
from algkron.sweeps.checking import verify_sweep
from algkron.sweeps.store import is_sweep


@common.command("secants")
@click.argument("model")
@common.certificate_option
@common.proof_options
@common.seed_option
def secants(model: str, certificate: str | None, seed: int | None, **shown: bool) -> None:
    """Find the dimension of every mixture of MODEL, and so its defective secants."""
    result = secant_dimensions(model, seed=seed)
    common.show_with_proof(result, **shown)
    common.save_certificate(result, certificate)


@common.command("verify")
@click.argument("file")
@click.option("--table", metavar="FILE", help="The data that a face's certificate must be about.")
@table_options
@common.proof_options
def verify(
    file: str, table: str | None, as_json: bool, explain: bool, latex: bool, **options: Any
) -> None:
    """Recheck the certificate in FILE, or all those in the results file of a sweep."""
    if table is None and is_sweep(file):
        if explain or latex:
            raise InputError(f"{file} holds a sweep; a proof is written for one certificate")
        claims = verify_sweep(file)
        done = [claim for claim in claims if claim is not None]
        if as_json:
            common.show(done, as_json)
        else:
            common.echo(
                f"verified: {len(done):,} of {len(claims):,} cases"
                + ("; the rest are unfinished" if len(done) < len(claims) else "")
            )
        return
    claim = certificates.verify(file)
    if table is not None:
        claim = certificates.verify(file, read_file(table, options_of(claim.model), **options)[0])
    common.show_with_proof(claim, as_json, explain, latex)


@click.command("checker")
@click.argument("file", required=False)
def checker(file: str | None) -> None:
    """Print the one file of plain Python that checks the certificate in FILE.

    With no FILE, print the checker of the rules for any map.
    """
    with common.reporting_errors():
        module = elementary_checker if file is None else checker_for(certificates.load(file))
        if module is None:
            is_dimension = certificates.load(file or "").get("kind") == "dimension"
            raise InputError(
                f"no standalone checker reads {file}, so check it with `algkron verify`"
                + (". `algkron dim --standalone` looks for another proof" if is_dimension else "")
            )
        click.echo(as_one_file(module), nl=False)


@common.command("check")
@click.argument("file")
@click.option("--strict", is_flag=True, help="Count a claim that is only probable as undecided.")
@common.seed_option
def check(file: str, strict: bool, seed: int | None, as_json: bool) -> int:
    """Judge each [[claim]] in the TOML FILE: proved, probable, refuted or undecided."""
    verdicts = list(check_claims(file, seed=seed))
    tally: Counter[str] = Counter(verdict.status for verdict in verdicts)
    if as_json:
        common.show(verdicts, as_json)
    else:
        for verdict in verdicts:
            common.echo(verdict)
        order = ("proved", "probable", "refuted", "undecided")
        common.echo(", ".join(f"{tally[name]} {name}" for name in order))
    if tally["refuted"]:
        return common.REJECTED
    return common.UNDECIDED if tally["undecided"] or (strict and tally["probable"]) else 0


# The function's own name is another spelling, as it is for each quantity.
_spelled_out = copy(secants)
_spelled_out.name = "secant-dimensions"
_spelled_out.hidden = True

COMMANDS = [secants, _spelled_out, verify, checker, check]

"""What every command shares: options, errors, output, progress and Ctrl-C."""

import dataclasses
import functools
import json
import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any, TypeVar

import click

from algkron import certificates, limits, progress
from algkron.base import files
from algkron.base.results import Result
from algkron.bounds.result import Dimension
from algkron.errors import AlgkronError, CertificateError, InputError
from algkron.ideals.generators import Generators
from algkron.models.base import Model
from algkron.tables import workbooks

T = TypeVar("T")

REJECTED, BAD_INPUT, UNDECIDED, INTERRUPTED, CLOSED_PIPE = 1, 2, 3, 130, 141

_SUFFIXES = dict.fromkeys([".mar", ".gro", ".gra", ".cir"], "4ti2")
_SUFFIXES |= {".m2": "macaulay2", ".sing": "singular", ".tex": "latex"}
_MODEL_ARGUMENTS = ("model", "larger", "smaller", "text", "template")

seed_option = click.option("--seed", type=int, help="Seed; the default derives from the input.")
certificate_option = click.option(
    "--certificate",
    metavar="FILE",
    help="Write the certificate to FILE.",
)


explain_option = click.option(
    "--explain", is_flag=True, help="Print the proof as numbered steps in words."
)
latex_option = click.option("--latex", is_flag=True, help="Print only that proof, as LaTeX.")


def proof_options(function: Callable[..., T]) -> Callable[..., T]:
    """Add `--explain` and `--latex`. Pass them on to `show_with_proof`."""
    return explain_option(latex_option(function))


def show_with_proof(
    result: Result, as_json: bool, explain: bool, latex: bool, fields: Any = None
) -> None:
    """Print a result, or its `fields` as JSON, with its proof if that is asked for."""
    if as_json:
        fields = fields or plain(result)
        if explain or latex:
            proof = result.proof()
            fields["proof"] = proof.to_latex() if latex else str(proof)
        show(fields, as_json)
    elif latex:
        echo(result.proof().to_latex())
    else:
        show(result, as_json)
        if explain:
            echo(f"\n{result.proof()}")


def command(name: str) -> Callable[[Callable[..., int | None]], click.Command]:
    """Make a command with `--json` and `--limit`. The function returns the exit status."""

    def decorate(function: Callable[..., int | None]) -> click.Command:
        @click.command(name)
        @click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
        @click.option("--limit", multiple=True, metavar="NAME=N", help="Change a size limit.")
        @functools.wraps(function)
        def run(limit: tuple[str, ...], **options: Any) -> None:
            with (
                reporting_errors(),
                limits.set_to(**dict(map(_read_limit, limit))),
                _on_ctrl_c(signal.SIG_DFL),
                progress.showing("working"),
                limits.within_memory(),
                files.protecting_inputs(),
            ):
                if options.get("certificate") is not None:
                    require_text_file(options["certificate"])
                for name in _MODEL_ARGUMENTS:
                    if options.get(name) == "-":
                        options[name] = files.read_text("-").strip()
                status = function(**options)
            sys.exit(status or 0)

        return run

    return decorate


@contextmanager
def reporting_errors() -> Iterator[None]:
    """End the process with one line and the right exit status if the block fails."""
    try:
        yield
    except AlgkronError as error:
        rejected = isinstance(error, CertificateError)
        click.echo(f"{'rejected' if rejected else 'error'}: {error}", err=True)
        sys.exit(REJECTED if rejected else BAD_INPUT)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


@contextmanager
def _on_ctrl_c(handler: Any) -> Iterator[None]:
    """Set what Ctrl-C does. The system's default ends the process even inside C code."""
    previous = signal.signal(signal.SIGINT, handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)


def writing() -> AbstractContextManager[None]:
    """Let Ctrl-C unwind while a file is written, so that its draft is removed."""
    return _on_ctrl_c(signal.default_int_handler)


def require_text_file(path: str) -> None:
    """Refuse, before the work, an output that cannot be written or is named as a workbook."""
    if Path(path).suffix.lower() in workbooks.SUFFIXES:
        raise InputError(f"cannot write {path}: the output is text, and no workbook")
    files.require_writable(path)


def save_certificate(result: Any, path: str | None) -> None:
    """Write a result's certificate if the user asked for it."""
    if path is None:
        return
    if result.certificate is None:
        raise InputError(f"this answer has no certificate, so {path} is not written")
    with writing():
        certificates.save(result.certificate, path)


def _read_limit(text: str) -> tuple[str, int]:
    name, _, value = text.partition("=")
    try:
        return name, int(float(value.replace(",", "")))
    except (ValueError, OverflowError):
        raise InputError(f"write a limit like --limit matrix=1e9, got {text!r}") from None


def plain(value: Any) -> Any:
    """Convert what `json` does not know."""
    if isinstance(value, Model | Fraction):
        return str(value)
    if isinstance(value, Generators):
        return value.texts()
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value) if field.name[0] != "_"]
        extra: dict[str, Any] = dict(value) if isinstance(value, Mapping) else {}
        names += ["basis"] if isinstance(value, Dimension) else []
        return {name: getattr(value, name) for name in names} | extra
    return list(value)


def show(result: Any, as_json: bool) -> None:
    """Print a result on standard output."""
    echo(json.dumps(result, default=plain) if as_json else repr(result))


def echo(text: object) -> None:
    """Print a line of results, after clearing the progress line."""
    progress.clear()
    click.echo(text)


def export_options(formats: Sequence[str]) -> Callable[[T], T]:
    """Add `--format` and `--out`."""
    choice = click.Choice(formats, case_sensitive=False)
    format_option = click.option("--format", type=choice, help="Write everything in this format.")
    out_option = click.option("--out", metavar="FILE", help="Write everything to FILE.")
    return lambda function: format_option(out_option(function))  # type: ignore[type-var]


def export_format(
    format: str | None, out: str | None, as_json: bool, formats: Sequence[str]
) -> str | None:
    """Settle the format before the work starts; the suffix of `out` may give it."""
    if out is None:
        if format is not None and as_json:
            raise InputError("--json and --format both want standard output; add --out FILE")
        return format
    require_text_file(out)
    format = format or _SUFFIXES.get(Path(out).suffix.lower())
    if format not in formats:
        raise InputError(f"cannot tell the format of {out}; add --format {'|'.join(formats)}")
    return format


def export(pieces: Iterable[str], out: str | None) -> bool:
    """Write text to a file or to standard output; tell whether it was the latter."""
    progress.clear()
    if out is None:
        sys.stdout.writelines(pieces)
        return True
    with writing():
        files.write_text(out, pieces)
    return False

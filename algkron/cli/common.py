"""What every command shares: options, errors, output, progress and Ctrl-C."""

import dataclasses
import functools
import json
import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from fractions import Fraction
from typing import Any, TypeVar

import click

from algkron import certificates, limits
from algkron.errors import AlgkronError, CertificateError, InputError
from algkron.models.base import Model

T = TypeVar("T")

REJECTED, BAD_INPUT, UNDECIDED, INTERRUPTED = 1, 2, 3, 130

seed_option = click.option("--seed", type=int, help="Seed; the default derives from the input.")
certificate_option = click.option(
    "--certificate", metavar="FILE", help="Write the certificate to FILE."
)


def command(name: str) -> Callable[[Callable[..., int | None]], click.Command]:
    """Make a command with `--json` and `--limit`. The function returns the exit status."""

    def decorate(function: Callable[..., int | None]) -> click.Command:
        @click.command(name)
        @click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
        @click.option("--limit", multiple=True, metavar="NAME=N", help="Change a size limit.")
        @functools.wraps(function)
        def run(limit: tuple[str, ...], **options: Any) -> None:
            try:
                with limits.set_to(**dict(map(_read_limit, limit))), _on_ctrl_c(signal.SIG_DFL):
                    status = function(**options)
            except AlgkronError as error:
                rejected = isinstance(error, CertificateError)
                click.echo(f"{'rejected' if rejected else 'error'}: {error}", err=True)
                status = REJECTED if rejected else BAD_INPUT
            except KeyboardInterrupt:
                status = INTERRUPTED
            sys.exit(status or 0)

        return run

    return decorate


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


def save_certificate(result: Any, path: str | None) -> None:
    """Write a result's certificate if the user asked for it."""
    if path is not None:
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
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value) if field.name[0] != "_"]
        extra: dict[str, Any] = dict(value) if isinstance(value, Mapping) else {}
        return {name: getattr(value, name) for name in names} | extra
    return list(value)


def show(result: Any, as_json: bool) -> None:
    """Print a result on standard output."""
    click.echo(json.dumps(result, default=plain) if as_json else repr(result))


def progress(items: Iterable[T], total: int, unit: str) -> Iterable[T]:
    """Show a bar on standard error, on a terminal only."""
    if not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, total=total, unit=unit, leave=False, delay=0.5)

"""Reading text files, and writing them whole or not at all."""

import io
import os
import secrets
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import lru_cache
from itertools import product
from pathlib import Path
from typing import TextIO

from algkron.errors import InputError, brief

PathLike = str | os.PathLike[str]


_used: ContextVar[dict[str, list[PathLike]] | None] = ContextVar("files", default=None)


@contextmanager
def protecting_inputs() -> Iterator[None]:
    """Within this block, refuse to write a file that is also read, whichever comes first."""
    token = _used.set({"input": [], "output": []})
    try:
        yield
    finally:
        _used.reset(token)


_closed: ContextVar[str] = ContextVar("closed", default="")


@contextmanager
def reading_none(reason: str) -> Iterator[None]:
    """Within this block, refuse to read any file."""
    token = _closed.set(reason)
    try:
        yield
    finally:
        _closed.reset(token)


def note_input(path: PathLike) -> None:
    """Record that a file is read."""
    _note("input", path)


def _note(role: str, path: PathLike) -> None:
    used = _used.get()
    if used is None or not os.path.isfile(path):
        return
    used[role].append(path)
    for source, target in product(used["input"], used["output"]):
        if os.path.samefile(source, target):
            raise InputError(f"cannot write {target}: it is an input; name another file")


@lru_cache(maxsize=1)  # A command may look at its input twice.
def _standard_input(stream: TextIO) -> bytes:
    return stream.buffer.read()


def read_text(path: PathLike, encoding: str | None = None, advice: str = "save it as UTF-8") -> str:
    """Return the text of a file, by default UTF-8. `advice` ends the error if it is not.

    The path "-" stands for standard input.
    """
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"expected the path of a file, got {brief(path)}")
    if reason := _closed.get():
        raise InputError(f"{path} is not read: {reason}")
    note_input(path)
    try:
        data = _standard_input(sys.stdin) if path == "-" else Path(path).read_bytes()
        stream = io.TextIOWrapper(io.BytesIO(data), "utf-8" if encoding is None else encoding)
        return stream.read().removeprefix("\ufeff")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except (LookupError, TypeError):
        raise InputError(f"there is no text encoding called {brief(encoding)}") from None
    except ValueError:
        raise InputError(f"{path} is not {encoding or 'UTF-8'} text; {advice}") from None


def _draft(target: Path) -> Path:
    return target.with_name(f".{target.name[:50]}.{secrets.token_hex(4)}")


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Give the path of a draft, which replaces the target only if the block ends well."""
    draft = _draft(target)
    try:
        yield draft
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _is_standard_output(path: PathLike) -> bool:
    """/dev/stdout leads to a plain file if the output is redirected, and that must stay."""
    with suppress(OSError, ValueError, AttributeError):
        return os.path.samestat(os.stat(path), os.fstat(sys.stdout.fileno()))
    return False


def write_text(path: PathLike, pieces: Iterable[str]) -> None:
    """Write a file so that an interruption leaves the old contents in place."""
    _note("output", path)
    try:
        if _is_standard_output(path):
            sys.stdout.writelines(pieces)
            return
        if Path(path).exists() and not Path(path).is_file():  # a pipe or a device
            with open(path, "w", encoding="utf-8") as stream:
                stream.writelines(pieces)
            return
        with (
            replacing(Path(path).resolve()) as draft,
            draft.open("x", encoding="utf-8", newline="\n") as stream,
        ):
            stream.writelines(pieces)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def require_writable(path: PathLike) -> None:
    """Raise now what `write_text` would raise after the work."""
    _note("output", path)
    if _is_standard_output(path):
        return
    try:
        with suppress(FileNotFoundError):
            os.stat(path)  # From Python 3.14 on, the tests below hide errors such as a long name.
        if Path(path).is_dir():
            raise InputError(f"cannot write {path}: it is a folder")
        if not Path(path).resolve().parent.is_dir():
            raise InputError(f"cannot write {path}: its folder does not exist")
        if Path(path).is_file() or not Path(path).exists():
            (draft := _draft(Path(path).resolve())).touch(exist_ok=False)
            draft.unlink()
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None

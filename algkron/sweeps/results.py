"""The rows of a sweep: their JSON Lines file, and their CSV and LaTeX forms."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, BinaryIO

from algkron.base import files, typeset
from algkron.errors import InputError, brief

FORMAT = 3
"""Each has its own reading of model text. Format 1 has no `fiber_dimension`."""

FORMATS = ("csv", "latex")
UNFINISHED = ("too-large", "timeout", "crashed", "invalid")
FIELDS = ("model", "value", "upper", "expected", "defect", "status", "error_bound", "message")
RESERVED = (*FIELDS, "format", "sweep", "certificate")
FIBER = "fiber_dimension"
COUNTS = ("ml_degree", "ed_degree", "generic_ed_degree", "preimages")
COUNT_FIELDS = ("lower", "paths", "retried", "failed")
"""Only in a sweep of one of the `COUNTS` are these fields, and no variables."""

WITH_CERTIFICATES = " with certificates"
_START = b'{"format": '
_BRIEF = ("value", "upper", "expected", "defect", "status")
_SHOWN = 60
_writers: dict[tuple[int, int], BinaryIO] = {}

Row = dict[str, Any]


def _is_count(row: Row) -> bool:
    return str(row.get("sweep")).partition(" ")[0] in COUNTS


def variables_of(row: Row) -> list[str]:
    """Return the keys of a row that are the template's variables."""
    fields = [*RESERVED, *[FIBER] * (row.get("format") != 1), *COUNT_FIELDS * _is_count(row)]
    return [key for key in row if key not in fields]


class Sweep(typeset.Typeset, list[Row]):
    """A row for each case: its variables, `model`, and the fields of its result."""

    @property
    def variables(self) -> list[str]:
        """The names of the template's variables."""
        return variables_of(self[0]) if self else []

    def _cells(self, fields: tuple[str, ...]) -> list[list[Any]]:
        """Return a header and the rows. Where a model has fibres, they replace its defect."""
        rows, names = [dict(row) for row in self], [*self.variables, *fields]
        if rows and _is_count(rows[0]):
            start = names.index("upper")
            names[start:start] = COUNT_FIELDS[:1]
            names = [name for name in names if name not in ("expected", "defect", "error_bound")]
            names += COUNT_FIELDS[1:] * (fields is not _BRIEF)
        elif mapped := [row for row in rows if FIBER in row and row["format"] > 1]:
            names.insert(names.index("status"), FIBER)
            for row in mapped if fields is _BRIEF else ():
                row["expected"] = row["defect"] = None
            if all(row.get("defect") is None for row in rows):
                names = [name for name in names if name not in ("expected", "defect")]
        return [names, *(["" if row.get(n) is None else row[n] for n in names] for row in rows)]

    def to(self, format: str) -> str:
        """Write the rows as "csv", or as a "latex" table.

        Parameters
        ----------
        format : {"csv", "latex"}
            The CSV has every field but the certificate, and the table the main ones.
        """
        if format == "csv":
            return typeset.csv_text(self._cells(FIELDS))
        if format != "latex":
            raise InputError(
                f"unknown format {brief(format)}; the formats are {', '.join(FORMATS)}"
            )
        head, *body = (
            " & ".join(
                f"{{{typeset.escaped(str(x))}}}" if isinstance(x, str | list) else str(x)
                for x in row
            )
            + r" \\"
            for row in self._cells(_BRIEF)
        )
        columns = "r" * (len(self._cells(_BRIEF)[0]) - 1) + "l"
        return "\n".join(
            [rf"\begin{{tabular}}{{{columns}}}", head, r"\hline", *body, "\\end{tabular}\n"]
        )

    def lines(self) -> list[str]:
        """Return the rows as an aligned table."""
        cells = [list(map(str, row)) for row in self._cells(_BRIEF)]
        widths = [max(map(len, column)) for column in zip(*cells)]
        return ["  ".join(map(str.rjust, row, widths)) for row in cells]

    def notes(self) -> list[str]:
        """Say why cases are unfinished: the first case of each status."""
        first = {row["status"]: row for row in reversed(self) if row["status"] in UNFINISHED}
        notes = [
            f"{status} at {', '.join(f'{name}={row.get(name)}' for name in self.variables)}: "
            f"{row.get('message')}"
            for status, row in first.items()
        ]
        hint = "A results file keeps such cases as they are until --retry (retry=True)."
        return notes + [hint] * bool(first.keys() - {"invalid"})

    def __repr__(self) -> str:
        more = [f"... {len(self):,} cases in all"] * (len(self) > _SHOWN)
        return "\n".join(self.lines()[: _SHOWN + 1] + more + self.notes())

    def _latex_lines(self) -> list[str]:
        rows = (
            " & ".join(typeset.words(str(x)) for x in row)
            for row in self._cells(_BRIEF)[: _SHOWN + 1]
        )
        columns, body = "r" * len(self._cells(_BRIEF)[0]), r" \\ ".join(rows)
        more = [typeset.words(f"... {len(self):,} cases in all")] * (len(self) > _SHOWN)
        return [rf"\begin{{array}}{{{columns}}} {body} \end{{array}}", *more]


def _parse(data: bytes, path: files.PathLike) -> tuple[list[Row], int]:
    """Return the rows, and how many bytes hold them: a killed writer may leave half a line."""
    rows, lines = list[Row](), data.removeprefix(b"\xef\xbb\xbf").split(b"\n")
    for number, line in enumerate(lines, 1):
        row = None
        with suppress(ValueError, RecursionError):
            row = json.loads(line)
        if row is None and number == len(lines) and line[: len(_START)] == _START[: len(line)]:
            return rows, len(data) - len(line)
        if not line.strip():
            continue
        if not isinstance(row, dict) or not row.keys() >= {"format", "sweep", "status"}:
            raise InputError(f"{path}, line {number}: this is not a row of a sweep")
        if row["format"] not in range(1, FORMAT + 1):
            raise InputError(f"{path}, line {number}: this release reads formats 1 to 3 only")
        rows.append(row)
    return rows, len(data)


def is_cut_off(path: files.PathLike) -> bool:
    """Tell whether a results file ends in half a row."""
    data = files.read_text(path).encode()
    return _parse(data, path)[1] < len(data)


def case_key(row: Row, names: list[str]) -> str:
    """Return what tells one case from another."""
    return json.dumps([row.get(name) for name in names])


def read_sweep(path: files.PathLike) -> Sweep:
    """Read the rows of a results file in the order they finished; of a retried case, the last.

    Parameters
    ----------
    path : str or path
        The JSON Lines file that `sweep` wrote.

    Returns
    -------
    Sweep
        A list with a row, a dict, for each case.
    """
    rows = Sweep(_parse(files.read_text(path).encode(), path)[0])
    names = rows.variables
    return Sweep({case_key(row, names): row for row in rows}.values())


@contextmanager
def appending(
    path: files.PathLike, check: Callable[[list[Row]], None]
) -> Iterator[tuple[list[Row], Callable[[Row], None]]]:
    """Open a results file; give its rows, once `check` accepts them, and a way to add more."""
    try:
        with open(path, "a+b") as stream, _locked(stream, path):
            stream.seek(0)
            rows, length = _parse(data := stream.read(), path)
            check(rows)
            stream.truncate(length)
            stream.write(b"\n" * (data[:length][-1:] not in (b"", b"\n")))

            def append(row: Row) -> None:
                stream.write(json.dumps(row).encode() + b"\n")
                stream.flush()
                os.fsync(stream.fileno())

            yield rows, append
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


@contextmanager
def _locked(stream: BinaryIO, path: files.PathLike) -> Iterator[None]:
    """Keep out this process's other threads and, where the file system has locks, other
    processes.
    """
    status, busy = os.fstat(stream.fileno()), InputError(f"another sweep is writing to {path}")
    if _writers.setdefault(identity := (status.st_dev, status.st_ino), stream) is not stream:
        raise busy
    with ExitStack() as stack:
        stack.callback(_writers.pop, identity)
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):
                try:
                    fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    raise busy from None
                stack.callback(fcntl.flock, stream, fcntl.LOCK_UN)  # Forked workers share the lock.
        yield

"""The process that works on cases: a JSON job comes in on each line, and a result goes out."""

import json
import math
import os
import queue
import signal
import threading
from typing import Any, TextIO

from algkron import limits, progress
from algkron.base.results import Bounded
from algkron.certificates.counts import INFINITE
from algkron.claims.quantities import SPELLINGS, Quantity
from algkron.errors import ConvergenceError, InputError, TooLargeError
from algkron.models.text import parse_template
from algkron.sweeps.processes import PAUSE
from algkron.sweeps.results import FIBER, Row

_MOST_BITS = 14_000  # Python reads and writes no integer of more than 4,300 digits.


def _say(output: TextIO, fields: dict[str, Any]) -> None:
    try:
        output.write(json.dumps(fields) + "\n")
        output.flush()
    except BrokenPipeError:  # The parent is gone.
        os._exit(0)


def _work(job: dict[str, Any], output: TextIO) -> dict[str, Any]:
    try:
        with limits.set_to(**job["limits"]):
            model = parse_template(job["template"], job["values"])
            _say(output, {"model": repr(model)})  # The row gets it even if time runs out.
            spelling = SPELLINGS[job["quantity"]]
            return _fields(spelling(model, job["seed"]), spelling.quantity, job["certificates"])
    except (TooLargeError, MemoryError) as error:
        return {"status": "too-large", "message": str(error) or "out of memory"}
    except InputError as error:
        return {"status": "invalid", "message": str(error)}
    except ConvergenceError as error:
        return {"status": "crashed", "message": str(error)}


def _fields(result: Bounded, quantity: Quantity, with_certificate: bool) -> Row:
    """Return what a row holds of a result."""
    if isinstance(result.value, int) and result.value.bit_length() > _MOST_BITS:
        raise TooLargeError("too large: the value has more digits than a row can hold")
    names = ["value", "upper", "status", *quantity.columns]
    if with_certificate:
        names.append("certificate")
    fields = {name: getattr(result, name) for name in names}
    if fields.get(FIBER) is None:
        fields.pop(FIBER, None)
    if result.reason or "lower" in fields:
        fields["message"] = result.reason or None
    return {name: INFINITE if value == math.inf else value for name, value in fields.items()}


def main() -> None:
    """Serve jobs until standard input closes, which it also does when the parent is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The protocol gets descriptors of its own. FLINT prints on standard output as it aborts, and
    # on Windows a thread that waits on standard input blocks the loading of any library.
    source, output = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    progress.stopwatches.append(lambda starts: _say(output, {PAUSE: starts}))
    jobs: queue.Queue[str] = queue.Queue()

    def listen() -> None:
        for line in source:
            jobs.put(line)
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    _say(output, {})
    while True:
        _say(output, _work(json.loads(jobs.get()), output))

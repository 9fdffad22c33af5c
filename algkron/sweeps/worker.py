"""The process that works on cases: a JSON job comes in on each line, and a result goes out."""

import dataclasses
import json
import math
import os
import queue
import signal
import threading
from collections.abc import Callable
from functools import partial
from typing import Any, TextIO

from algkron import limits, progress
from algkron.certificates.solutions import INFINITE
from algkron.counts.preimages import preimages
from algkron.dimensions import dimension, tropical_dimension
from algkron.errors import ConvergenceError, InputError, TooLargeError
from algkron.inference import ed_degree, ml_degree
from algkron.models.text import parse_template
from algkron.sweeps.processes import PAUSE
from algkron.sweeps.results import COUNT_FIELDS, COUNTS, FIBER

QUANTITIES: dict[str, Callable[..., Any]] = {
    "dimension": dimension,
    "tropical": tropical_dimension,
    "ml_degree": ml_degree,
    "ed_degree": ed_degree,
    "generic_ed_degree": partial(ed_degree, generic=True),
    "preimages": preimages,
}


def _say(output: TextIO, fields: dict[str, Any]) -> None:
    try:
        output.write(json.dumps(fields) + "\n")
        output.flush()
    except BrokenPipeError:  # The parent is gone.
        os._exit(0)


def _work(job: dict[str, Any], output: TextIO) -> dict[str, Any]:
    try:
        with limits.set_to(**job["limits"]):
            model = parse_template(job["template"], job["values"], job["format"])
            _say(output, {"model": repr(model)})  # The row gets it even if time runs out.
            result: Any = QUANTITIES[job["quantity"]](model, seed=job["seed"])
    except (TooLargeError, MemoryError) as error:
        return {"status": "too-large", "message": str(error) or "out of memory"}
    except InputError as error:
        return {"status": "invalid", "message": str(error)}
    except ConvergenceError as error:
        return {"status": "crashed", "message": str(error)}
    if job["quantity"] in COUNTS:
        names = ["value", "upper", "status", *COUNT_FIELDS, *["certificate"] * job["certificates"]]
        fields = {name: getattr(result, name) for name in names} | {
            "message": result.reason or None
        }
        return {name: INFINITE if value == math.inf else value for name, value in fields.items()}
    skipped = {"model", "basis"} if job["certificates"] else {"model", "basis", "certificate"}
    if job["format"] == 1 or getattr(result, FIBER, None) is None:
        skipped.add(FIBER)
    names = [f.name for f in dataclasses.fields(result) if f.name not in skipped | {"reason"}]
    fields = {name: getattr(result, name) for name in names}
    return fields | ({"message": result.reason} if result.reason else {})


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

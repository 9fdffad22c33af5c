"""Whether a kernel is compiled yet, and having that done in the background. No numba is loaded.

While another process compiles a kernel, a job runs the kernel's plain twin. It turns to the kernel
as soon as that is there. `algkron.compilation` is the other process.
"""

import atexit
import hashlib
import os
import re
import subprocess
import sys
import time
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from math import inf
from pathlib import Path

from algkron import progress
from algkron.base.budget import Budget, Spent

_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(r"^from algkron\.([\w.]+) import", re.MULTILINE)
_BETWEEN_LOOKS = 0.1  # seconds
_SLICE, _LONGEST_STEP = 50_000, 3 * 10**6  # microseconds of plain work

WAITING = "ALGKRON_WAIT_FOR_KERNELS"
"""If this variable of the environment is set, a kernel is compiled where it is needed."""

ALL_DONE = "all"
"""The mark of a cache that needs no more writing."""

GO_ON = b"!"
"""Tells a compiling process that its parent has ended well, so that it should finish alone."""


@cache
def source_digest() -> bytes:
    """Return a digest of the kernels, the files that they import, and the versions that matter.

    numba's own key covers only the file of a function, and not those of the ones that it calls.
    """
    paths = set(_PACKAGE.glob("**/kernel/*.py"))
    imported = (name for path in paths for name in _IMPORT.findall(path.read_text("utf-8")))
    paths |= {_PACKAGE / f"{name.replace('.', '/')}.py" for name in imported}
    numba = find_spec("numba")
    version = Path((numba and numba.origin) or ".", "../_version.py").resolve()
    digest = hashlib.sha256(sys.version.encode())
    for path in filter(Path.is_file, [version, *sorted(paths)]):
        digest.update(path.name.encode() + b"\0" + path.read_bytes())
    return digest.digest()


@cache
def folder() -> Path | None:
    """Return the cache: the first place that is complete or can be written, if there is one."""
    chosen, home = os.environ.get("NUMBA_CACHE_DIR"), os.path.expanduser("~/.cache")
    for place in filter(None, [chosen, _PACKAGE / "__pycache__", home]):
        own = Path(place, f"algkron-{source_digest().hex()[:16]}").absolute()
        with suppress(OSError):
            own.mkdir(parents=True, exist_ok=True)
            if os.access(own, os.W_OK) or (own / ALL_DONE).exists():
                return own
    return None


class Kernel:
    """Some loops that are compiled together. A file of that `name` in the cache says they are."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._process: subprocess.Popen[bytes] | None = None
        self._is_settled, self._next_look = False, 0.0

    def is_compiled(self) -> bool:
        """Tell whether the cache holds it."""
        place = folder()
        return place is not None and (place / self.name).exists()

    def is_awaited(self) -> bool:
        """Tell whether another process is to compile it, and start that if need be."""
        if not self._is_settled and time.monotonic() >= self._next_look:
            self._next_look = time.monotonic() + _BETWEEN_LOOKS
            is_needless = bool(os.environ.get(WAITING)) or folder() is None or self.is_compiled()
            if not is_needless and self._process is None:
                self._start()
            is_running = self._process is not None and self._process.poll() is None
            self._is_settled = is_needless or not is_running
        return not self._is_settled

    def _start(self) -> None:
        """The new process ends when its input closes, as it does if this one is killed."""
        path = os.pathsep.join([str(_PACKAGE.parent), *map(str, sys.path)])
        with suppress(OSError):
            self._process = subprocess.Popen(
                [sys.executable or "", "-P", "-m", "algkron.compilation", self.name],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"PYTHONPATH": path},
                start_new_session=True,
            )
            atexit.register(self._release)

    def _release(self) -> None:
        """Let the compiling outlast this process, unless Ctrl-C ends it."""
        is_interrupted = isinstance(getattr(sys, "last_value", None), KeyboardInterrupt)
        if self._process is not None and self._process.stdin is not None and not is_interrupted:
            with suppress(OSError):
                self._process.stdin.write(GO_ON)


class Meanwhile(Budget):
    """The budget of a plain twin: a `share`, and more up to `most` while its kernel is awaited."""

    def __init__(self, kernel: Kernel, share: float, most: float = inf) -> None:
        super().__init__(min(share, most))
        self._kernel, self._most = kernel, most

    def _refuse(self, amount: float) -> None:
        room = self._most - self.spent
        if amount > min(room, _LONGEST_STEP) or not self._kernel.is_awaited():
            raise Spent
        progress.report(f"working in plain Python, while compiling the kernel {self._kernel.name}")
        self.left = min(amount + _SLICE, room)


MARKOV, GRAVER, CIRCUITS = Kernel("markov"), Kernel("graver"), Kernel("circuits")
F4, PATHS, NETWORK = Kernel("f4"), Kernel("paths"), Kernel("network")

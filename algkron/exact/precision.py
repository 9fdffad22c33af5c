"""The working precision of FLINT's balls, kept apart from what other threads do.

python-flint has one precision for the whole process. A lock keeps algkron's own threads apart.
Any other thread may change the setting at any time, so `rounded` sets it again for each operation.
Python switches threads only after a call or at the end of a loop's body, and so never between the
setting and an operation that is written in C.
"""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from flint import ctx

T = TypeVar("T")


class _Setting:
    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.bits = 53


_setting = _Setting()
if hasattr(os, "register_at_fork"):  # The thread that holds the lock does not exist in a child.
    os.register_at_fork(after_in_child=lambda: setattr(_setting, "lock", threading.RLock()))


@contextmanager
def working_precision(bits: int) -> Iterator[None]:
    """Let `rounded` work with so many bits, for the length of a `with` block."""
    with _setting.lock:
        ours, theirs = _setting.bits, ctx.prec
        _setting.bits = bits
        try:
            yield
        finally:
            _setting.bits, ctx.prec = ours, theirs


def working_bits() -> int:
    """Return the working precision, for a loop that sets it as `rounded` does."""
    return _setting.bits


def rounded(operation: Callable[..., T], *operands: Any) -> T:
    """Apply an operation of FLINT's, or a built-in such as `sum`, at the working precision."""
    ctx.prec = _setting.bits
    return operation(*operands)

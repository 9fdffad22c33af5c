"""Importing the libraries that only an extra installs."""

import importlib
import sys
from typing import Any

from algkron.errors import MissingExtraError

PACKAGES = {
    "plot": "matplotlib",
    "polytopes": "PyNormaliz",
    "sat": "python-sat",
    "excel": "python-calamine",
    "frames": "pandas",
    "dask": "dask[distributed]",
}
"""What each extra installs. Naming that works however algkron itself was installed."""


def load(module: str, extra: str) -> Any:
    """Import a module, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError:
        python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
        raise MissingExtraError(
            f"this needs {module.partition('.')[0]}, from the extra algkron[{extra}]. Run: "
            f'{python} -m pip install "{PACKAGES[extra]}"'
        ) from None

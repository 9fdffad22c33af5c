"""Importing the libraries that only an extra installs."""

import importlib
from typing import Any

from algkron.errors import MissingExtraError


def load(module: str, extra: str) -> Any:
    """Import a module, or say which extra installs it."""
    try:
        return importlib.import_module(module)
    except ImportError:
        raise MissingExtraError(
            f"this needs {module.partition('.')[0]}. In algkron's source folder, run: "
            f'pip install ".[{extra}]"'
        ) from None

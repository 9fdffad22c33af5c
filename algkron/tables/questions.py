"""How a question spells the options that answer it, for Python and for the command line."""

import shlex
from typing import Any

DROP_MISSING = "drop_missing=True (--drop-missing)"


def option(name: str, value: Any, *words: Any) -> str:
    """Spell an option. The command line repeats it for each of the `words`, or takes the value."""
    flags = " ".join(f"--{name} {shlex.quote(str(word))}" for word in words or [value])
    spelled = f'"{value}"' if name == "layout" else repr(value)
    return f"{name}={spelled} ({flags})"


def levels_option(levels: dict[Any, list[Any]]) -> str:
    """Spell the option that lists the levels of some variables."""
    words = (f"{printed_name(key)}={','.join(map(str, own))}" for key, own in levels.items())
    return option("levels", levels, *words)


def printed_name(key: Any) -> str:
    """Write a variable. One that has only a position is written as in facets, counting from 1."""
    return f"[{key + 1}]" if type(key) is int else str(key)


def about_missing(text: Any) -> str:
    """Say what can be done about a missing value that was written as `text`."""
    advice = f"To leave those rows out, pass {DROP_MISSING}"
    if text is None:
        return f"If pandas took a level such as NA for missing, use keep_default_na=False. {advice}"
    if text == "":
        return advice
    marks = [mark for mark in ("", "NA") if mark != text]
    return f"{advice}. If {text!r} is a level, pass {option('missing', marks, *marks)}"

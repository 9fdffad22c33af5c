"""The syntax tree of a model's text, and the conversion of text from an earlier format."""

import ast
import warnings
from collections.abc import Iterator

from algkron.errors import InputError, brief
from algkron.models.explicit import require_short

FORMAT = 3
"""Today's format of model text, and of every file that holds some."""

# Each keyword restores what a constructor meant up to some format.
_FORMER_MEANINGS = (
    ("parametrization", "whole_names", 1),
    ("parametrization", "equal_weights", 2),
    ("gaussian_graphical", "numbered", 2),
    ("sem", "numbered", 2),
)


def syntax(text: object) -> ast.expr:
    """Parse a text, and evaluate nothing."""
    if not isinstance(text, str):
        raise InputError(f"expected a model's text, got {brief(text)}")
    require_short(text)
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text.replace("\N{NO-BREAK SPACE}", " ").strip(), mode="eval").body
    except (SyntaxError, ValueError) as error:
        problem = getattr(error, "msg", str(error))
        raise InputError(f"cannot read the model {brief(text)}: {problem}") from None
    except (RecursionError, MemoryError):
        raise InputError("the model's text is nested too deeply") from None


def unparsed(tree: ast.expr) -> str:
    """Write a tree as text, with standard spacing."""
    try:
        return ast.unparse(tree)
    except RecursionError:
        raise InputError("the model's text is nested too deeply") from None


def calls(tree: ast.expr, constructor: str) -> Iterator[ast.Call]:
    """Yield the calls of one constructor."""
    for node in ast.walk(tree):
        match node:
            case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)) if name == constructor:
                yield node


def upgraded(text: str, format: int) -> str:
    """Return the text that means today what `text` meant in a file of this format.

    >>> upgraded("mixture(sem(n, [(0, 1)]), 2)", 2)
    'mixture(sem(n, [(0, 1)], numbered=True), 2)'
    """
    changes = [
        (constructor, keyword)
        for constructor, keyword, last_format in _FORMER_MEANINGS
        if format <= last_format and constructor in str(text)
    ]
    if not changes:
        return text
    tree = syntax(text)
    for constructor, keyword in changes:
        for call in calls(tree, constructor):
            if all(given.arg != keyword for given in call.keywords):
                call.keywords.append(ast.keyword(keyword, ast.Constant(True)))
    return unparsed(tree)

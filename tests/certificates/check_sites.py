"""Finding the checker's checks in its source, and switching one off in memory."""

import ast
import importlib
import inspect
import re
from contextlib import contextmanager
from functools import cache, reduce
from itertools import pairwise
from pathlib import Path
from types import CodeType
from typing import NamedTuple

import algkron

PACKAGE = Path(algkron.__file__).parent

# Outside the checker, these files reject evidence by an InputError, which `verify` passes on.
RELIED_ON = ["models/junction.py", "models/toric.py"]

# The checks of these files have their false proofs in test_solutions.py.
COUNTS = (
    "counts.py",
    "enclosures.py",
    "hypersurface.py",
    "infinite_fibre.py",
    "length.py",
    "solutions.py",
    "tropical_count.py",
    "volume.py",
)

# And these in test_comparison_checks.py.
COMPARISONS = (
    "chains.py",
    "conjugates.py",
    "contact.py",
    "contact_checker.py",
    "containment.py",
    "exclusions.py",
    "formulas.py",
    "generic.py",
    "identification.py",
    "inclusions.py",
    "kruskal.py",
    "mixtures.py",
    "nesting.py",
    "next_secant.py",
    "one_summand.py",
    "singularities.py",
    "spans.py",
    "symmetries.py",
    "toricity.py",
)


class Check(NamedTuple):
    """A `require` or a `raise`, by its file and its message with {} for each value.

    A `require` of several conditions is one check for each `part`.
    """

    file: str
    message: str
    part: str = ""

    def edit(self):
        """Return the statement's source, and what stands for it without this check."""
        return checks()[self]


class Guard(NamedTuple):
    """Any other code that upholds a hypothesis: `old` is its source, as `ast.unparse` writes
    it, and `new` does without it. With it, a certificate is rejected with `message`."""

    file: str
    old: str
    new: str
    message: str

    def edit(self):
        return self.old, self.new


def pattern(message):
    return ".+".join(map(re.escape, message.split("{}")))


def _path(file):
    """A bare name is a file of the checker, and any other starts at the package."""
    if "/" in file:
        return PACKAGE / file
    (path,) = (PACKAGE / "certificates").rglob(file)
    return path


@cache
def _tree(file):
    return ast.parse(_path(file).read_text(encoding="utf-8"))


def _message(node):
    if isinstance(node, ast.JoinedStr):
        return "".join(map(_message, node.values))
    return str(node.value) if isinstance(node, ast.Constant) else "{}"


def _conjuncts(node):
    if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.And):
        return [part for value in node.values for part in _conjuncts(value)]
    if isinstance(node, ast.Compare):
        pairs = zip(pairwise([node.left, *node.comparators]), node.ops)
        return [ast.unparse(ast.Compare(a, [op], [b])) for (a, b), op in pairs]
    return [ast.unparse(node)]


def checks_in(file, tree, error="CertificateError"):
    """Yield each check in a syntax tree, with its edit. `limits.require` is only a budget."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Raise) and node.exc:
            name, arguments = ast.unparse(node.exc).split("(")[0], getattr(node.exc, "args", [])
            if name.split(".")[-1] == error:
                message = _message(arguments[0]) if arguments else ""
                yield Check(file, message), (ast.unparse(node), "pass")
        elif isinstance(node, ast.Call) and ast.unparse(node.func) in ("require", "format.require"):
            condition, problem = [*node.args, *(keyword.value for keyword in node.keywords)]
            parts = _conjuncts(condition)
            for part in parts:
                rest = " and ".join(f"({other})" for other in parts if other != part) or "True"
                check = Check(file, _message(problem), part if len(parts) > 1 else "")
                yield check, (ast.unparse(node), f"require({rest}, {ast.unparse(problem)})")


@cache
def checks():
    """Return every check, with its edit."""
    found = []
    for path in sorted((PACKAGE / "certificates").rglob("*.py")):
        if path.name != "__init__.py":
            found += checks_in(path.name, _tree(path.name))
    for file in RELIED_ON:
        found += checks_in(file, _tree(file), "InputError")
    names = [check for check, _ in found]
    repeated = {check for check in names if names.count(check) > 1}
    assert not repeated, f"each check in a file needs a message of its own: {repeated}"
    return dict(found)


@cache
def _functions(file):
    """Return the source of each function and method in a file, by its path in the module."""
    found = {}
    for top in _tree(file).body:
        owner, members = ((top.name,), top.body) if isinstance(top, ast.ClassDef) else ((), [top])
        for node in members:
            if isinstance(node, ast.FunctionDef):
                found[(*owner, node.name)] = ast.unparse(node)
    return found


@contextmanager
def switched_off(check):
    """Do without one check or guard. The function's code is swapped, so every caller sees it."""
    old, new = check.edit()
    functions = _functions(check.file)
    places = [names for names, source in functions.items() for _ in range(source.count(old))]
    assert len(places) == 1, f"{check.file} has {old!r} {len(places)} times"
    names, path = places[0], _path(check.file)
    module = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
    member = reduce(getattr, names, importlib.import_module(module))
    function = inspect.unwrap(getattr(member, "fget", getattr(member, "func", member)))
    compiled = compile(functions[names].replace(old, new), f"<{check.file}, edited>", "exec")
    (code,) = (c for c in compiled.co_consts if isinstance(c, CodeType) and c.co_name == names[-1])
    original, function.__code__ = function.__code__, code
    try:
        yield
    finally:
        function.__code__ = original

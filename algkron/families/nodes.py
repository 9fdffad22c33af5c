"""The labels of a Gaussian model's nodes, and the names that are made of them."""

import re
from collections.abc import Hashable, Iterable, Sequence
from itertools import combinations_with_replacement
from numbers import Integral

from algkron.errors import InputError, brief
from algkron.exact import inputs
from algkron.models.variables import Variables


def _plain(label: Hashable) -> Hashable:
    """Return a label as model text can hold it."""
    if isinstance(label, tuple):
        return tuple(map(_plain, label))
    return int(label) if isinstance(label, Integral) else str(label)


def node_labels(variables: Variables, numbered: bool) -> tuple[Hashable, ...]:
    """Return the labels for a model's text. If it is `numbered`, only names are kept."""
    positions = tuple(range(len(variables.sizes)))
    if inputs.boolean(numbered, "numbered"):
        return variables.names or positions
    return tuple(map(_plain, variables.keys or positions))


def indices(labels: Sequence[Hashable]) -> list[str]:
    """Spell each label as the index of a name: "body weight" is body_weight, and −1 is m1."""
    texts = (re.sub(r"-(?=[0-9])", "m", str(label)) for label in labels)
    spelled = ["_".join(re.findall(r"[^\W_]+", text)) for text in texts]
    if len(set(spelled)) < len(spelled) or not all(spelled):
        raise _clash(labels)
    return spelled


def covariance_names(nodes: Sequence[str], observed: Iterable[int]) -> tuple[str, ...]:
    """Name the entries i ≤ j: p12 if every index is one digit, and otherwise p_a_b."""
    own = [nodes[v] for v in observed]
    separator = "" if all(re.fullmatch("[0-9]", index) for index in own) else "_"
    pairs = combinations_with_replacement(own, 2)
    names = tuple(separator.join(["p", *pair]) for pair in pairs)
    if len(set(names)) < len(names):
        raise _clash(own)
    return names


def _clash(labels: Sequence[Hashable]) -> InputError:
    return InputError(
        f"the nodes {brief(list(labels))} give two coordinates the same name; rename them, or pass "
        "numbered=True to name coordinates by position"
    )

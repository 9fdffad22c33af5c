"""What to say when something else is passed where a model belongs."""

import inspect
from collections.abc import Mapping
from contextlib import suppress
from numbers import Number

import numpy as np

from algkron.errors import brief
from algkron.exact import inputs
from algkron.models.registry import CONSTRUCTORS, EXAMPLES


def example_of(name: str) -> str:
    """Return the shortest of a constructor's examples."""
    own = CONSTRUCTORS[name].__name__
    return min((text for text in EXAMPLES if text.startswith(f"{own}(")), key=len)


def _spelled(value: object, otherwise: str) -> str:
    """Write a short argument as it can be typed."""
    text = repr(value.tolist() if isinstance(value, np.ndarray) else value)
    return text if len(text) <= 80 and "\n" not in text else otherwise


def _for_a_function(function: object) -> str:
    name = str(getattr(function, "__name__", ""))
    if CONSTRUCTORS.get(name) is function:
        return f"That is a constructor, so call it, as in {example_of(name)}"
    shapes = "x=3"
    with suppress(TypeError, ValueError):
        shapes = ", ".join(f"{x}=()" for x in inspect.signature(function).parameters)  # type: ignore[arg-type]
    call = f"from_function({name if name.isidentifier() else 'f'}, {shapes})"
    return f"For the map that a function computes, use {call}, with each argument's shape"


def _is_formula(x: object) -> bool:
    return any(map(str.isalpha, x)) if isinstance(x, str) else bool(getattr(x, "free_symbols", ()))


def _is_number(x: object) -> bool:
    return isinstance(x, Number | str) or getattr(x, "is_number", False)


def _for_entries(value: object, for_numbers: bool) -> str:
    entries = np.array(list(value.values()) if isinstance(value, Mapping) else value, dtype=object)
    if any(map(_is_formula, entries.flat)):
        return f"For the map with these coordinates, use parametrization({_spelled(value, 'f')})"
    if not (for_numbers and entries.size and all(map(_is_number, entries.flat))):
        return ""
    if entries.ndim == 2:
        call = f"log_linear({_spelled(value, 'A')})"
        return f"For the toric model of a matrix, use {call}; any data come after the model"
    call = f"independence({_spelled(value, 'sizes')})"
    return f"For variables with these numbers of levels, use {call}; any data come after the model"


def advice(value: object, for_numbers: bool = True) -> str:
    """Return the call that was probably meant, or nothing."""
    if hasattr(value, "generators"):
        return (
            "A model is a map, and this is an ideal. It has its own .dimension, .degree and "
            ".solve(), and ml_degree and ed_degree take it. For a map, use parametrization([...])"
        )
    if hasattr(value, "edges"):
        return "For a graph, use graphical(G), bayesian_network(G) or gaussian_graphical(G)"
    if hasattr(value, "levels") or hasattr(value, "columns"):
        return "Data come after the model, as in mle(independence(table.sizes), table)"
    if inspect.isroutine(value):
        return _for_a_function(value)
    if isinstance(value, Mapping) or inputs.is_sequence(value):
        with suppress(TypeError, ValueError):
            return _for_entries(getattr(value, "tolist", lambda: value)(), for_numbers)
    if hasattr(value, "free_symbols"):
        return (
            "Use parametrization([f, ...]), or from_polynomial(f, variables) for its coefficients"
        )
    return ""


def not_a_model(value: object, role: str) -> str:
    """Return the message of the error."""
    return ". ".join(filter(None, [f"{role} must be a model, got {brief(value)}", advice(value)]))

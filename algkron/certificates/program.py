"""The field `program` of a certificate: the map as a list of steps, tied to the model's text."""

from contextlib import suppress
from typing import Any

from algkron import limits
from algkron.certificates import format
from algkron.certificates.format import Json, require
from algkron.errors import CertificateError, InputError, brief
from algkron.exact import inputs
from algkron.models.base import Model
from algkron.models.written import EXPLICIT
from algkron.programs import source
from algkron.programs.program import Builder


def check(model: Model, program: Json) -> None:
    """Check that the steps are those of the model's text.

    Both go through one builder, which gives equal steps the same number.
    """
    explicit = model.fact(EXPLICIT)
    if explicit is None:
        raise CertificateError("the certificate has a program, and its model is not one")
    builder = Builder(len(explicit.parameters))
    found = _read(program, builder, len(explicit.parameters))
    wanted = source.replay(explicit.source, explicit.parameters, builder)
    same = found == (list(explicit.parameters), model.projective, wanted)
    require(same, "the program is not that of the model's text")


def are_alike(first: Json, second: Json) -> bool:
    """Tell whether two programs differ only in the order of their steps, and in their names."""
    count = len(first["parameters"])
    builder = Builder(count)
    with suppress(CertificateError, InputError):
        shapes = (_read(program, builder, count) for program in (first, second))
        own, other = ((len(names), *rest) for names, *rest in shapes)
        return own == other
    return False


def _read(program: Json, builder: Builder, count: int) -> tuple[list[str], bool, list[int]]:
    """Add a program on `count` parameters; return their names, `projective`, and the outputs."""
    names, projective, steps, outputs = format.fields(
        program, "the program", parameters=list, projective=bool, steps=list, outputs=list
    )
    limits.require("steps", len(steps), "the steps of the program")
    nodes = list(range(count))
    for step in steps:
        nodes += _replay(step, nodes, builder)
    found = [nodes[i] for i in format.indices(outputs, "the outputs", 1, len(nodes))]
    return names, projective, found


def _replay(step: Any, nodes: list[int], builder: Builder) -> list[int]:
    """Return the nodes that one step adds."""
    count = len(nodes)
    match step:
        case ["constant", str(number)]:
            return [builder.constant(inputs.rational(number, "a constant"))]
        case [str(sign), *numbers] if all(type(number) is int for number in numbers):
            earlier = numbers[:1] if sign == "^" else numbers
            if earlier and min(earlier) >= 0 and max(earlier) < count:
                if sign == "inverse":
                    return builder.inverse([nodes[i] for i in numbers])
                if sign == "^" and len(numbers) == 2:
                    return [builder.power(nodes[numbers[0]], inputs.integer(numbers[1], "a power"))]
                if sign in _BINARY and len(numbers) == 2:
                    return [_BINARY[sign](builder, nodes[numbers[0]], nodes[numbers[1]])]
    raise CertificateError(f"{brief(step)} is no step of a program on {count} earlier values")


_BINARY = {"+": Builder.add, "-": Builder.subtract, "*": Builder.multiply}

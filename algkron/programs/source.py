"""A program as text. It is data: a parser reads it, and Python never runs it.

Statements end with ";". Each but the last defines the next of #1, #2, …, or with
`inverse(...)` as many as the matrix has entries. The last lists the outputs.

>>> write(read("#1 = a*b + 1; #1^2, a/#1", ["a", "b"]), ["a", "b"])
'#1 = a*b + 1; #1^2, a*#1^-1'
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from algkron import limits
from algkron.errors import InputError, brief
from algkron.exact import inputs
from algkron.exact.inputs import Rational
from algkron.programs.interpret import outputs
from algkron.programs.program import Builder, Program

_LINE = 400  # characters from which a subexpression gets a number
_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_BINDING = {"(": -1, "+": _SUM, "-": _SUM, "*": _PRODUCT, "/": _PRODUCT}
_TOKEN = re.compile(r"#?\w+|\^-?[0-9]+|\S")
_DEFINITION = re.compile(r"\s*#([0-9]{1,9})\s*(?:\.\.\s*#([0-9]{1,9})\s*=\s*inverse\s*\(|=)")


class _Text(NamedTuple):
    """An expression, and how tightly its outermost operation binds."""

    text: str
    level: int

    def within(self, level: int) -> str:
        return self.text if self.level >= level else f"({self.text})"


class _Writer:
    """The algebra of texts. A node that is `shared`, or long, becomes a numbered statement."""

    def __init__(self, shared: Iterator[bool]) -> None:
        self.statements: list[str] = []
        self._shared = shared
        self._count = 0

    def _next_number(self) -> _Text:
        self._count += 1
        return _Text(f"#{self._count}", _ATOM)

    def _step(self, text: str, level: int) -> _Text:
        is_shared = next(self._shared)
        if level == _ATOM or not (is_shared or len(text) > _LINE):
            return _Text(text, level)
        number = self._next_number()
        self.statements.append(f"{number.text} = {text}")
        return number

    def constant(self, value: Rational) -> _Text:
        return self._step(str(value) if str(value).isdigit() else f"({value})", _ATOM)

    def add(self, a: _Text, b: _Text) -> _Text:
        return self._step(f"{a.text} + {b.within(_PRODUCT)}", _SUM)

    def subtract(self, a: _Text, b: _Text) -> _Text:
        return self._step(f"{a.text} - {b.within(_PRODUCT)}", _SUM)

    def multiply(self, a: _Text, b: _Text) -> _Text:
        return self._step(f"{a.within(_PRODUCT)}*{b.within(_POWER)}", _PRODUCT)

    def power(self, a: _Text, exponent: int) -> _Text:
        return self._step(f"{a.within(_ATOM)}^{exponent}", _POWER)

    def inverse(self, entries: Sequence[_Text]) -> list[_Text]:
        block = [self._step(*self._next_number()) for _ in entries]
        matrix = ", ".join(entry.text for entry in entries)
        self.statements.append(f"{block[0].text}..{block[-1].text} = inverse({matrix})")
        return block


def write(program: Program, names: Sequence[str]) -> str:
    """Write a program, numbering the nodes that are used more than once."""
    writer = _Writer(iter((program.uses()[len(names) :] > 1).tolist()))
    found = outputs(program, writer, (_Text(name, _ATOM) for name in names))
    return "; ".join([*writer.statements, ", ".join(output.text for output in found)])


def read(source: str, names: Sequence[str]) -> Program:
    """Read a program in these parameters."""
    builder = Builder(len(names))
    return builder.finish(replay(source, names, builder))


def replay(source: str, names: Sequence[str], builder: Builder) -> list[int]:
    """Add a program's steps to a builder, and return its outputs."""
    steps = sum(map(source.count, "+*/^,;")) + source.count(" - ")
    limits.require("steps", max(steps, len(source) // 100) // 2, "half the program's signs")
    nodes, count = {name: node for node, name in enumerate(names)}, 0
    *definitions, last = source.split(";")
    for statement in definitions:
        head = _DEFINITION.match(statement)
        if not head or int(head[1]) != count + 1:
            raise _unreadable(statement, f"expected '#{count + 1} ='")
        body = statement[head.end() :].rstrip()
        if head[2] and not body.endswith(")"):
            raise _unreadable(statement, "a parenthesis is not closed")
        found = _expressions(body[:-1] if head[2] else body, nodes, builder)
        if len(found) != int(head[2] or head[1]) - count:
            raise _unreadable(statement, f"it defines {len(found)} values")
        for node in builder.inverse(found) if head[2] else found:
            nodes[f"#{(count := count + 1)}"] = node
    return _expressions(last, nodes, builder)


def _unreadable(statement: str, problem: str) -> InputError:
    return InputError(f"cannot read {brief(statement.strip())} in the program: {problem}")


def _expressions(text: str, nodes: dict[str, int], builder: Builder) -> list[int]:
    """Read expressions with commas between them. Two stacks do it, so depth is free."""
    apply = {"+": builder.add, "-": builder.subtract, "*": builder.multiply, "/": builder.divide}
    values: list[int] = []
    waiting: list[str] = []
    previous, complete = ",", False
    for token in [*_TOKEN.findall(text), ","]:
        if not complete:
            if token == "(":
                waiting.append(token)
            elif token == "-" and previous in ",(":
                values.append(builder.constant(-1))
                waiting.append("*")
            elif complete := token in nodes:
                values.append(nodes[token])
            elif complete := token.isascii() and token.isdigit():
                values.append(builder.constant(inputs.integer(token, "a constant")))
            else:
                raise _unreadable(text, f"{brief(token)} is no number, parameter or earlier step")
        elif token[0] == "^" and token != "^" and previous[0] != "^":
            values[-1] = builder.power(values[-1], inputs.integer(token[1:], "an exponent"))
        elif token in ("+", "-", "*", "/", ")", ","):
            binding = _BINDING.get(token, _SUM)
            while waiting and _BINDING[waiting[-1]] >= binding:
                right = values.pop()
                values[-1] = apply[waiting.pop()](values[-1], right)
            if token in apply:
                waiting.append(token)
            elif bool(waiting) != (token == ")"):
                raise _unreadable(text, "the parentheses do not match")
            elif waiting:
                waiting.pop()
            complete = token == ")"
        else:
            raise _unreadable(text, f"expected one of + - * / ^ before {brief(token)}")
        previous = token
    return values

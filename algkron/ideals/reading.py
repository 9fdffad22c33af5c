"""Reading polynomials as users write them."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from algkron import limits
from algkron.base.aliases import Name, Names, Symbol
from algkron.base.budget import Limited
from algkron.errors import InputError, PoleError, brief
from algkron.exact import inputs
from algkron.exact.functions import FunctionField
from algkron.exact.modular import WORD
from algkron.ideals import rings
from algkron.ideals.rings import Polynomial, moved
from algkron.programs import expressions, formulas, symbolic, tokens
from algkron.programs.circuit import Circuit
from algkron.programs.evaluation import evaluate
from algkron.programs.expressions import Expression, Operation
from algkron.programs.program import Builder
from algkron.programs.tracing import Recorder

VARIABLE = "a variable of the ideal"


class _Remembered(str):
    """The name of a variable, with the user's own SymPy symbol, which may carry assumptions."""

    symbol: Symbol


def symbol(name: str) -> Symbol:
    """Return a variable as SymPy knows it."""
    import sympy

    return name.symbol if isinstance(name, _Remembered) else sympy.Symbol(name)


def _remembering(names: Sequence[str], sources: Sequence[Any]) -> tuple[str, ...]:
    """Attach to the names the SymPy symbols that they have in some expressions."""
    symbols = [own for f in sources if symbolic.is_sympy(f) for own in f.free_symbols]
    known = {tokens.name(own): own for own in set(symbols) if own.is_Symbol}
    found = []
    for name in names:
        if name in known and not isinstance(name, _Remembered):
            name = _Remembered(name)
            name.symbol = known[name]
        found.append(name)
    return tuple(found)


def variables(names: Names | Name) -> tuple[str, ...]:
    """Read one variable or several."""
    if isinstance(names, set | frozenset):
        names = sorted(names, key=lambda name: _naturally(str(name)))
    if isinstance(names, str):
        return tuple(tokens.name_list(names, "the variables"))
    listed = inputs.sequence(names, "the variables") if inputs.is_sequence(names) else [names]
    read = tokens.name_list(listed, "the variables")
    return _remembering(
        [a if isinstance(a, _Remembered) else b for a, b in zip(listed, read)], listed
    )


def _divides(tree: Expression) -> bool:
    """Tell whether an expression has a variable in a denominator."""
    if not isinstance(tree, Operation):
        return False
    if tree.operator == "^" and tree.operands[1] < 0:
        return True
    return any(map(_divides, tree.operands))


class _Expansion:
    """Multiplies out an expression with no variable in a denominator, within the limits."""

    def __init__(self, names: Sequence[str]) -> None:
        self._ring = fmpq_mpoly_ctx.get(("x", max(len(names), 1)), "degrevlex")
        self._variables = dict(zip(names, self._ring.gens()))
        self._budget = Limited("symbolic", "the number of products of terms")

    def leaf(self, leaf: str | inputs.Rational) -> fmpq_mpoly:
        if isinstance(leaf, str):
            return self._variables[leaf]
        return self._ring.constant(fmpq(leaf.numerator, leaf.denominator))

    def _times(self, f: fmpq_mpoly, g: fmpq_mpoly) -> fmpq_mpoly:
        if f and g:
            bits = f.leading_coefficient().height_bits() + g.leading_coefficient().height_bits()
            limits.require("bits", bits, "the bits in a coefficient")
            self._budget.spend(len(f) * len(g) * (1 + bits // 256 + (len(f) + len(g)) // 4096))
        return f * g

    def inner(self, operator: str, values: list[fmpq_mpoly]) -> fmpq_mpoly:
        if operator == "+":
            return expressions.apply(operator, values)
        product = self._ring.constant(1)
        if operator == "*":
            for value in values:
                product = self._times(product, value)
            return product
        base, exponent = values
        for bit in f"{int(exponent.leading_coefficient()):b}":
            product = self._times(product, product)
            product = self._times(product, base) if bit == "1" else product
        return product


def _cancelled(tree: Expression, used: list[str]) -> tuple[Polynomial, int] | None:
    """Expand a quotient, if it is a polynomial after all."""
    field, ring = FunctionField(len(used)), Recorder(Builder(len(used)))
    try:
        term = expressions.fold(tree, ring.leaves(used), expressions.apply)
        circuit = Circuit(ring.builder.finish([term.node]))
        value = evaluate(circuit, field, field.unknowns(), np.array([0]))[0]
    except PoleError:
        raise InputError("the polynomial divides by zero") from None
    if not value.bottom.is_constant():
        return None
    return value.top, int(value.bottom.leading_coefficient())


def _expanded(tree: Expression, places: dict[str, int], what: str) -> tuple[Polynomial, int] | None:
    used = list(dict.fromkeys(expressions.names(tree)))
    for name in used:
        if name not in places:
            raise InputError(f"{name} is not {what}; they are {brief(list(places))}")
    if _divides(tree):
        pair = _cancelled(tree, used)
    else:
        expansion = _Expansion(used)
        value = expressions.fold(tree, expansion.leaf, expansion.inner)
        pair = rings.without_denominators(value.to_dict(), len(used))
    if pair is None:
        return None
    return moved(pair[0], {i: places[name] for i, name in enumerate(used)}, len(places)), pair[1]


def _naturally(name: str) -> list[Any]:
    return [int(p) if k % 2 else p for k, p in enumerate(re.split(r"([0-9]{1,99})", name))]


def read(
    sources: Sequence[Any], names: Sequence[str] | None, what: str
) -> tuple[list[tuple[Polynomial, int]], Sequence[str]]:
    """Return each polynomial as a numerator and a denominator, and the names of the variables.

    Without `names`, those that occur are sorted. An error says that another name is not `what`.
    """
    trees = formulas.read(sources, names, hint="variables")
    if names is None:
        names = sorted({name for tree in trees for name in expressions.names(tree)}, key=_naturally)
    places, found = {name: i for i, name in enumerate(names)}, []
    for source, tree in zip(sources, trees):
        if (pair := _expanded(tree, places, what)) is None:
            raise InputError(f"{brief(source)} is not a polynomial")
        found.append(pair)
    return found, names


def modulus(given: object, sources: Sequence[Any]) -> int | None:
    """Return the prime that is given, or that SymPy's polynomials among the sources have."""
    polys = [f for f in sources if getattr(f, "is_Poly", False) and f.domain.is_FiniteField]
    primes = {inputs.prime(f.domain.characteristic()) for f in polys}
    if given is not None and inputs.integer(given, "the modulus") != 0:
        primes.add(inputs.prime(given))
    if len(primes) > 1:
        raise InputError(f"the polynomials are modulo different primes: {brief(sorted(primes))}")
    if primes and min(primes) >= WORD:
        raise InputError(f"the modulus must be a prime below 2^31, got {brief(min(primes))}")
    return min(primes, default=None)


def common_generators(sources: Sequence[Any]) -> tuple[str, ...] | None:
    """Return the variables of SymPy's polynomials, if all the sources are such, in one ring."""
    if not all(getattr(f, "is_Poly", False) for f in sources):
        return None
    if len({f.gens for f in sources}) != 1 or any(f.free_symbols_in_domain for f in sources):
        return None
    return variables(sources[0].gens) if all(g.is_Symbol for g in sources[0].gens) else None


def _as_expression(source: Any, prime: int | None) -> Any:
    """Move an equation to one side."""
    if isinstance(source, str):
        if re.search(r"[<>!≤≥≠]|/=|:=", source):
            raise InputError(f"{brief(source)} is neither a polynomial nor an equation")
        if "," in re.sub(r"\\,|\[[^\]]*\]|\{[^}]*\}|\([^)]*\)", "", source):
            raise InputError(f"{brief(source)} has a comma; give several polynomials as a list")
        left, *right = re.split("==?", source)
        if len(right) > 1 or (right and not (left.strip() and right[0].strip())):
            raise InputError(f"an equation has two sides, and {brief(source)} does not")
        if right and any(_is_unbalanced(side) for side in (left, *right)):
            raise InputError(f"a parenthesis is not closed on one side of {brief(source)}")
        return f"{left} - ({right[0]})" if right else source
    if hasattr(source, "ring") and hasattr(source, "as_expr"):  # an element of `sympy.ring`
        raise InputError(f"convert {brief(source)} with .as_expr(), and pass any modulus=")
    if getattr(source, "is_Equality", False):
        return source.lhs - source.rhs
    if getattr(source, "is_Boolean", False) and source.is_Atom and not source.is_Symbol:
        return int(not source)  # SymPy has decided the equation already.
    if prime is not None and getattr(source, "is_Poly", False):
        modulus(prime, [source])
        return source.as_expr()
    return source


def _is_unbalanced(side: str) -> bool:
    return side.count("(") != side.count(")")


def equations(
    sources: Sequence[Any], names: Sequence[str] | None, prime: int | None
) -> tuple[list[tuple[Polynomial, int]], tuple[str, ...]]:
    """Do as `read` does, for polynomials or equations of an ideal, perhaps modulo a prime."""
    sources = [_as_expression(source, prime) for source in sources]
    pairs, found = read(sources, names, VARIABLE)
    if prime is not None:
        for k, (top, bottom) in enumerate(pairs):
            if bottom % prime == 0:
                raise InputError(f"{brief(sources[k])} divides by the modulus {prime}")
            pairs[k] = rings.modulo(top, prime) * pow(bottom, -1, prime), 1
    return pairs, _remembering(found, sources)

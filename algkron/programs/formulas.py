"""Reading formulas. Nothing is evaluated as Python, and nothing doubtful is guessed."""

from collections.abc import Collection, Sequence
from typing import Any

from algkron import limits
from algkron.errors import InputError, brief
from algkron.exact import inputs
from algkron.programs import names, symbolic
from algkron.programs.expressions import MAX_DEPTH, Expression, combine, power
from algkron.programs.tokens import Token, Tokenizer

_CALLED = frozenset(["f", "g", "h", "F", "gamma", "Gamma", "zeta", "phi", "Phi", "psi"])
_CLOSING = {"(": ")", "{": "}", "[": "]"}
_OPERAND = frozenset(["name", "number", r"\frac", *_CLOSING])
_END = Token("", "")


def read(
    sources: Sequence[Any],
    declared: Collection[str] | None = None,
    certain: Collection[str] = (),
    hint: str = "parameters",
) -> list[Expression]:
    """Read the formulas of one map, each as text, a number or a SymPy expression.

    With no `declared` names, one that could mean something else is an error that asks, and
    says to list it in the argument `hint`. SymPy's symbols and the `certain` names never are.
    """
    texts = [source for source in sources if isinstance(source, str)]
    limits.require("text", sum(map(len, texts)), "the length of the formulas")
    graph = symbolic.Graph([source for source in sources if symbolic.is_sympy(source)])
    certain = graph.names.union(certain)
    parser = _Parser(Tokenizer(declared or ()), certain)
    trees = [
        parser.whole(source)
        if isinstance(source, str)
        else graph.tree(source)
        if symbolic.is_sympy(source)
        else inputs.rational(source, "a constant expression")
        for source in sources
    ]
    if declared is None:
        found = parser.plain | parser.called | certain
        questions = [
            f"is {name}(...) a function, or a product? Write a product with *"
            for name in sorted(parser.called - parser.plain - certain)
        ]
        for question in [*questions, *names.ambiguities(found, certain)][:1]:
            raise InputError(
                f"{question}. To keep every name as it stands, list them all in {hint}=[...]"
            )
    return trees


class _Parser:
    """Recursive descent; sums and products are loops, so their length is free."""

    def __init__(self, tokenizer: Tokenizer, symbols: Collection[str]) -> None:
        self.tokenizer, self.known = tokenizer, tokenizer.declared | set(symbols)
        self.plain: set[str] = set()
        self.called: set[str] = set()  # names like f, seen in front of a parenthesis
        self.source, self.tokens = "", [_END]

    def fail(self, problem: str) -> InputError:
        return InputError(f"cannot read the expression {brief(self.source)}: {problem}")

    def accept(self, *kinds: str) -> str:
        return self.tokens.pop().kind if self.tokens[-1].kind in kinds else ""

    def whole(self, source: str) -> Expression:
        self.source = source
        try:
            self.tokens = [_END, _END, _END, *reversed(list(self.tokenizer.tokens(source)))]
        except InputError as error:
            raise self.fail(str(error)) from None
        result = self.sum(0)
        if self.tokens[-1] != _END:
            raise self.fail(f"expected one of + - * / ^ before {brief(self.tokens[-1].value)}")
        return result

    def sum(self, depth: int) -> Expression:
        terms = [self.product(depth)]
        while self.tokens[-1].kind in ("+", "-"):
            terms.append(self.product(depth))
        return combine("+", terms)

    def product(self, depth: int) -> Expression:
        factors, divided = [self.factor(depth)], False
        while (operator := self.accept("*", "/")) or self.tokens[-1].kind in _OPERAND:
            kind, value = self.tokens[-1]
            if not operator and (kind == "number" or (kind == "name" and value[0] == "_")):
                raise self.fail(f"expected one of + - * / ^ before {value}")
            if not operator and divided:
                raise self.fail("does the / divide by the whole product after it? Use parentheses")
            divided = operator == "/"
            factors.append(power(self.factor(depth), -1 if divided else 1))
        return combine("*", factors)

    def factor(self, depth: int) -> Expression:
        if depth > MAX_DEPTH:
            raise self.fail(f"it is nested more than {MAX_DEPTH} deep")
        sign = 1
        while operator := self.accept("+", "-"):
            sign *= -1 if operator == "-" else 1
        result = self.atom(depth)
        if self.accept("^"):
            if [token.kind for token in self.tokens[-2:]] == ["(", "{"]:
                raise self.fail("is ^{(...)} a label or a power? Put a label in the subscript")
            result = power(result, self.factor(depth + 1))
        return result if sign == 1 else combine("*", [-1, result])

    def atom(self, depth: int) -> Expression:
        kind, value = self.tokens.pop()
        if kind in _CLOSING:
            inner = self.sum(depth + 1)
            if not self.accept(_CLOSING[kind]):
                found = self.tokens[-1].value
                raise self.fail(
                    f"unexpected {brief(found)}" if found else "a parenthesis is not closed"
                )
            return inner
        if kind == r"\frac":
            return combine("*", [self.braced(depth), power(self.braced(depth), -1)])
        if kind == "name":
            return self.variable(value)
        if kind == "number":
            return value
        if kind[1:] in names.FUNCTIONS:
            raise self.fail(f"{kind} is a function; only rational maps are allowed")
        raise self.fail(f"unexpected {brief(value)}" if kind else "it ends too early")

    def braced(self, depth: int) -> Expression:
        if self.tokens[-1].kind != "{" or depth > MAX_DEPTH:
            raise self.fail(r"write a fraction as \frac{...}{...}, nested not too deep")
        return self.atom(depth)

    def variable(self, name: str) -> str:
        following = self.tokens[-1].kind
        if name not in self.known:
            word = following == "(" and not names.is_letter(names.stem(name))
            if word or (name.lower() in names.FUNCTIONS and following in (*_OPERAND, "^")):
                raise self.fail(f"{name}(...) is a function; only rational maps are allowed")
            if following == "(" and self.tokens[-3].kind in (")", ","):
                raise self.fail(
                    f"is {name}(...) a function, an index or a product? Write {name}[...] for an "
                    "index, and * for a product"
                )
        (self.called if following == "(" and name in _CALLED else self.plain).add(name)
        return name

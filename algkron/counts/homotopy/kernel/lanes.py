"""Complex arithmetic on eight paths at once, as LLVM vectors.

A cell of memory is a row of 16 floats: a real part for each lane, and then the imaginary parts.
`load` gives its value as a pack, which stays in registers. Written as loops over the lanes, the
same operations are not vectorised, since any two cells might overlap.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.datamodel.models import PrimitiveModel
from numba.extending import intrinsic, register_model

from algkron.counts.homotopy.stepping import LANES

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_PAIR = ir.ArrayType(_VECTOR, 2)
_FUSING = ("contract",)


class _Pack(types.Type):
    def __init__(self) -> None:
        super().__init__(name="algkron_pack")


@register_model(_Pack)
class _PackModel(PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _PAIR)


_PACK = _Pack()


class _Half:
    """The real or the imaginary parts of a pack, while code is generated."""

    def __init__(self, builder: Any, value: Any) -> None:
        self.builder, self.value = builder, value

    def _with(self, name: str, other: "_Half") -> "_Half":
        operation = getattr(self.builder, name)
        return _Half(self.builder, operation(self.value, other.value, flags=_FUSING))

    def __add__(self, other: "_Half") -> "_Half":
        return self._with("fadd", other)

    def __sub__(self, other: "_Half") -> "_Half":
        return self._with("fsub", other)

    def __mul__(self, other: "_Half") -> "_Half":
        return self._with("fmul", other)

    def __truediv__(self, other: "_Half") -> "_Half":
        return self._with("fdiv", other)

    def __neg__(self) -> "_Half":
        return _Half(self.builder, self.builder.fneg(self.value))

    def larger(self, other: "_Half") -> "_Half":
        more = self.builder.fcmp_ordered(">", self.value, other.value)
        return _Half(self.builder, self.builder.select(more, self.value, other.value))


def _packed(builder: Any, halves: Any) -> Any:
    pair = ir.Constant(_PAIR, ir.Undefined)
    for k, half in enumerate(halves):
        pair = builder.insert_value(pair, half, k)
    return pair


def _operation(formula: Callable[..., tuple[_Half, _Half]]) -> Any:
    """Make an operation on packs from a formula in their real and imaginary parts."""
    count = formula.__code__.co_argcount // 2

    def generate(context: Any, builder: Any, signature: Any, packs: Any) -> Any:
        halves = (_Half(builder, builder.extract_value(p, k)) for p in packs for k in range(2))
        return _packed(builder, [half.value for half in formula(*halves)])

    typed = _PACK(*[_PACK] * count), generate
    arities = (lambda _, a: typed, lambda _, a, b: typed, lambda _, a, b, c: typed)
    return intrinsic(arities[count - 1])


plus = _operation(lambda a, b, c, d: (a + c, b + d))
minus = _operation(lambda a, b, c, d: (a - c, b - d))
times = _operation(lambda a, b, c, d: (a * c - b * d, a * d + b * c))
plus_product = _operation(lambda x, y, a, b, c, d: (x + a * c - b * d, y + a * d + b * c))
minus_product = _operation(lambda x, y, a, b, c, d: (x - a * c + b * d, y - a * d - b * c))
conjugate = _operation(lambda a, b: (a, -b))
reciprocal = _operation(lambda a, b: (a / (a * a + b * b), -b / (a * a + b * b)))
widest = _operation(lambda x, y, a, b: (x.larger(a * a + b * b), y))
"""The larger of the first pack's real part and the second's squared modulus."""


def _addresses(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    memory = context.make_array(signature.args[0])(context, builder, arguments[0])
    cell = context.cast(builder, arguments[1], signature.args[1], types.intp)
    start = builder.bitcast(memory.data, _VECTOR.as_pointer())
    first = builder.add(cell, cell)
    return [builder.gep(start, [builder.add(first, first.type(k))]) for k in range(2)]


@intrinsic
def load(_: Any, memory: Any, cell: Any) -> Any:
    """Read a cell."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        addresses = _addresses(context, builder, signature, arguments)
        return _packed(builder, [builder.load(address, align=8) for address in addresses])

    return _PACK(memory, cell), generate


@intrinsic
def store(_: Any, memory: Any, cell: Any, pack: Any) -> Any:
    """Write a cell."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        for k, address in enumerate(_addresses(context, builder, signature, arguments)):
            builder.store(builder.extract_value(arguments[2], k), address, align=8)
        return context.get_dummy_value()

    return types.none(memory, cell, pack), generate


@intrinsic
def zero(_: Any) -> Any:
    """Return the pack that is 0 in every lane."""
    return _PACK(), lambda *_: ir.Constant(_PAIR, None)

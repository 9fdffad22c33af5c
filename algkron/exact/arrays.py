"""Arrays over any ring, with Python's operators.

The last axis runs over the states, or has length 1. Every operation leaves it in place, so
a matrix has the shape (rows, columns, states) and a scalar the shape (states,).

>>> from algkron.exact.fields import WordField
>>> ring = Operators(WordField(101))
>>> m = ring.constants([[[1], [2]], [[3], [4]]])
>>> (m @ m.inverse() * m.det() + 5).data[:, :, 0].tolist()
[[3, 5], [5, 3]]
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import reduce
from itertools import combinations
from typing import Any, NoReturn, TypeAlias

import numpy as np

from algkron.errors import InputError, brief
from algkron.exact import inputs
from algkron.exact.rings import Array, Ring

Operand: TypeAlias = "RingArray | int | Fraction | np.ndarray"

BRANCHES = (
    "the map branches on a parameter (in an `if`, a comparison, max, abs or the like), "
    "so it is no single rational map"
)
_LAPLACE = 8  # up to this order, all minors cost fewer products than Bird's iteration
_MIXED = "the last axis of a ring's array runs over the states, and must stay as it is"
_UFUNCS = {
    "add": "add",
    "subtract": "sub",
    "multiply": "mul",
    "divide": "truediv",
    "matmul": "matmul",
}


def not_rational(what: str) -> InputError:
    """Return the error for an operation that no rational map has."""
    return InputError(
        f"the map applies {what} to a parameter, and only rational maps are allowed: use "
        "+ - * / ** @, and det and inverse from algkron.programs. Where the model has "
        "exp(t), take that as the parameter"
    )


def exact(values: Any, what: str = "a constant of the map") -> np.ndarray:
    """Read a number or an array of them; floats must be whole."""
    array = np.asarray(values, dtype=object if type(values) is int else None)
    if array.dtype.kind == "i" or set(map(type, array.flat)) <= {int, Fraction}:
        return array
    read = [inputs.rational(value, what) for value in array.flat]
    return np.array(read, dtype=object).reshape(array.shape)


class RingArray:
    """An array of a ring's elements. Numbers and NumPy arrays in a formula are constants."""

    __slots__ = ("data", "ring")

    def __init__(self, ring: "Operators", data: Array) -> None:
        self.ring, self.data = ring, data

    @property
    def shape(self) -> tuple[int, ...]:
        """The length of each axis, that of the states last."""
        return tuple(self.data.shape)

    @property
    def T(self) -> "RingArray":
        """The array with its axes reversed, but for the last."""
        last = len(self.shape) - 1
        return self.transpose(*reversed(range(last)), last)

    def reshape(self, *shape: Any) -> "RingArray":
        """Give the entries another shape, which ends with the length of the last axis."""
        data = self.data.reshape(*shape)
        if data.shape[-1:] != self.data.shape[-1:]:
            raise InputError(f"cannot reshape {self.shape} to {data.shape}: {_MIXED}")
        return RingArray(self.ring, data)

    def transpose(self, *axes: int) -> "RingArray":
        """Permute the axes before the last."""
        if not axes or axes[-1] != len(axes) - 1:
            raise InputError(f"cannot transpose to {axes}: {_MIXED}")
        return RingArray(self.ring, self.data.transpose(*axes))

    def __getitem__(self, key: Any) -> "RingArray":
        if isinstance(key, list | np.ndarray) and np.ndim(key) == 1:
            return self.ring.take(self, np.arange(len(self))[key][:, None])
        keys = key if isinstance(key, tuple) else (key,)
        for part in keys:
            if not (part is None or isinstance(part, int | slice | np.integer)):
                raise InputError(f"an index is a number or a slice, got {brief(part)}; see .pick")
        axes = [part for part in keys if part is not None]
        if len(axes) >= len(self.shape) and (axes[-1] != slice(None) or keys[-1] is None):
            raise InputError(f"too many indices for the shape {self.shape}: {_MIXED}")
        return RingArray(self.ring, self.data[key])

    def pick(self, index: np.ndarray) -> "RingArray":
        """Return, for each state s, the entry `index[s]` along the first axis."""
        return self.ring.take(self, np.arange(len(self))[index][None, :])[0]

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator["RingArray"]:
        return (self[i] for i in range(len(self)))

    def _padded(self, axes: int) -> "RingArray":
        missing = axes - len(self.data.shape)
        return self.reshape(*[1] * missing, *self.shape) if missing > 0 else self

    def _with(self, other: Operand, operation: Callable[[Array, Array], Array]) -> "RingArray":
        if not isinstance(other, RingArray):
            other = self.ring.constants(np.atleast_1d(exact(other)))
        return operation(self._padded(len(other.shape)), other._padded(len(self.shape)))

    def __add__(self, other: Operand) -> "RingArray":
        return self._with(other, self.ring.add)

    def __mul__(self, other: Operand) -> "RingArray":
        return self._with(other, self.ring.mul)

    def __sub__(self, other: Operand) -> "RingArray":
        return self._with(other, lambda a, b: a + -b)

    def __rsub__(self, other: int | Fraction) -> "RingArray":
        return -self + other

    def __truediv__(self, other: Operand) -> "RingArray":
        return self._with(other, lambda a, b: a * b**-1)

    def __rtruediv__(self, other: int | Fraction) -> "RingArray":
        return self**-1 * other

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "RingArray":
        return self * -1

    def __pos__(self) -> "RingArray":
        return self

    def __pow__(self, exponents: int | np.ndarray) -> "RingArray":
        return self.ring.power(self._padded(np.ndim(exponents)), exponents)

    def __rpow__(self, base: object) -> NoReturn:
        raise not_rational("an exponential")

    def __rmatmul__(self, other: Sequence[Any]) -> "RingArray":
        return self.ring.constants(np.asarray(other)[..., None]) @ self

    def __matmul__(self, other: "RingArray | np.ndarray") -> "RingArray":
        """Multiply matrices or vectors, state by state. A constant one has no axis of states."""
        if not isinstance(other, RingArray):
            other = self.ring.constants(np.asarray(other)[..., None])
        rows, columns = self.shape[:-2], other.shape[1:-1]
        if {len(self.shape), len(other.shape)} - {2, 3} or self.shape[-2] != len(other):
            raise InputError(f"cannot multiply the shapes {self.shape} and {other.shape}")
        product = self.ring.matmul(self._padded(3), other if columns else other[:, None])
        return product.reshape(*rows, *columns, product.shape[-1])

    def sum(self) -> "RingArray":
        """Add along the first axis."""
        return self.ring.sum(self)

    def prod(self) -> "RingArray":
        """Multiply along the first axis."""
        return self.ring.product(self)

    def _order(self) -> int:
        if len(self.shape) != 3 or self.shape[0] != self.shape[1] or not len(self):
            raise InputError(f"expected a matrix of the shape (n, n, states), got {self.shape}")
        return len(self)

    def det(self) -> "RingArray":
        """Return the determinant, with no division."""
        order = self._order()
        return self._by_minors(order) if order <= _LAPLACE else self._by_iteration(order)

    def _by_minors(self, order: int) -> "RingArray":
        """Expand along one row after another, keeping each minor of the rows so far."""
        minors = self[0]
        for k in range(1, order):
            place = {columns: i for i, columns in enumerate(combinations(range(order), k))}
            wider = list(combinations(range(order), k + 1))
            terms = [
                self[k][[c[j] for c in wider]] * minors[[place[c[:j] + c[j + 1 :]] for c in wider]]
                for j in range(k + 1)
            ]
            minors = reduce(lambda total, term: term - total, terms)
        return minors[0]

    def _by_iteration(self, order: int) -> "RingArray":
        """Bird's iteration: keep the upper triangle, put minus the later trace on the diagonal."""
        upper = np.triu(np.ones((order, order), dtype=np.int64), 1)[:, :, None]
        later, eye = self.ring.constants(upper), np.eye(order, dtype=np.int64)[:, :, None]
        x = self
        for _ in range(order - 1):
            diagonal = x.reshape(order * order, x.shape[-1])[:: order + 1]
            x = (x * upper - (later @ diagonal)[:, None] * eye) @ self
        return x[0, 0] * (-1) ** (order - 1)

    def inverse(self) -> "RingArray":
        """Return the inverse matrix."""
        order = self._order()
        if self.shape[2] == 1:
            return self.ring.inverse(self)
        others = [[k for k in range(order) if k != i] for i in range(order)]
        cofactors = [
            self[others[j]].T[others[i]].det()[None] * (-1) ** (i + j)
            for i in range(order if order > 1 else 0)
            for j in range(order)
        ]
        adjugate = self.ring.concatenate(cofactors).reshape(self.shape) if cofactors else 1
        return adjugate / self.det()[None, None]

    def _branch(self, *_: object) -> NoReturn:
        raise InputError(BRANCHES)

    __bool__ = __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = __abs__ = _branch
    __hash__ = None  # type: ignore[assignment]

    def __float__(self) -> NoReturn:
        raise not_rational("float(), or a function such as math.exp,")

    def __array__(self, *_: object, **__: object) -> NoReturn:
        raise not_rational("a NumPy function")

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **options: Any) -> Any:
        name = _UFUNCS.get(ufunc.__name__)
        if name is None or method != "__call__" or options:
            raise not_rational(ufunc.__name__)
        left, right = operands
        mine = left is self
        return getattr(self, f"__{name}__" if mine else f"__r{name}__")(right if mine else left)


class Operators(Ring):
    """The ring `base`, acting on arrays that have operators.

    A `wary` one refuses NumPy integers that may have overflowed.
    """

    def __init__(self, base: Ring, wary: bool = False) -> None:
        self.base, self.wary = base, wary

    def _read(self, values: Any, what: str) -> np.ndarray:
        array = exact(values, what)
        if self.wary:
            inputs.refuse_wrapped(array, what, "states.astype(object)")
        return array

    def constants(self, values: Any) -> RingArray:
        return RingArray(self, self.base.constants(self._read(values, "a constant of the map")))

    def add(self, a: RingArray, b: RingArray) -> RingArray:
        return RingArray(self, self.base.add(a.data, b.data))

    def mul(self, a: RingArray, b: RingArray) -> RingArray:
        return RingArray(self, self.base.mul(a.data, b.data))

    def power(self, a: RingArray, exponents: Any) -> RingArray:
        if isinstance(exponents, RingArray):
            raise not_rational("an exponential")
        powers = self._read(exponents, "an exponent")
        if powers.dtype == object and any(e.denominator != 1 for e in powers.flat):
            raise InputError(f"an exponent must be an integer, got {brief(exponents)}")
        return RingArray(self, self.base.power(a.data, powers))

    def sum(self, a: RingArray) -> RingArray:
        if len(a.data.shape) < 2:
            raise InputError(f"cannot sum over the states: {_MIXED}")
        return RingArray(self, self.base.sum(a.data))

    def product(self, a: RingArray) -> RingArray:
        if len(a.data.shape) < 2:
            raise InputError(f"cannot multiply over the states: {_MIXED}")
        return RingArray(self, self.base.product(a.data))

    def inverse(self, a: RingArray) -> RingArray:
        if a.data.shape[-1] != 1:
            return a.inverse()
        return RingArray(self, self.base.inverse(a.data))

    def matmul(self, a: RingArray, b: RingArray) -> RingArray:
        return RingArray(self, self.base.matmul(a.data, b.data))

    def take(self, a: RingArray, index: np.ndarray) -> RingArray:
        return RingArray(self, self.base.take(a.data, index))

    def concatenate(self, arrays: Sequence[RingArray]) -> RingArray:
        return RingArray(self, self.base.concatenate([a.data for a in arrays]))

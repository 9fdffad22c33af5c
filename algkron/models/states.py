"""Lazy, ordered sets of states. The last variable runs fastest."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import combinations_with_replacement, islice
from math import comb, gcd, prod
from operator import index as as_index
from operator import xor
from typing import Any

import numpy as np

from algkron import limits
from algkron.errors import InputError, brief

State = tuple[int, ...]


class States(ABC):
    """A sequence of tuples of level indices. Use `.size`: `len` fails from 2⁶³ on."""

    @property
    @abstractmethod
    def size(self) -> int:
        """The number of states."""

    @property
    @abstractmethod
    def levels(self) -> tuple[int, ...]:
        """The number of levels at each position of a state."""

    @abstractmethod
    def _state(self, index: int) -> State: ...

    @abstractmethod
    def _index(self, state: State) -> int | None:
        """Locate a tuple whose entries are within `levels`."""

    @abstractmethod
    def at(self, indices: np.ndarray) -> np.ndarray:
        """Return the states with these indices as rows."""

    def random(self, rng: np.random.Generator, count: int) -> np.ndarray:
        """Draw states, with repeats, as rows."""
        return self.at(rng.integers(self.size, size=count))

    def indices(self, states: np.ndarray) -> np.ndarray:
        """Invert `at`."""
        return np.array([self._index(tuple(row)) for row in states.tolist()], dtype=np.int64)

    def numbers(self, words: np.ndarray) -> np.ndarray:
        """Return the index of the state that stands for each row; see `representative`."""
        return self.indices(np.array([self.representative(tuple(w)) for w in words.tolist()]))

    def array(self) -> np.ndarray:
        """Return every state as a row."""
        limits.require("entries", self.size, "the number of states to list")
        return self.at(np.arange(self.size))

    def batches(self, length: int) -> Iterator[np.ndarray]:
        """Yield every state, `length` rows at a time."""
        for start in range(0, self.size, length):
            yield self.at(np.arange(start, min(start + length, self.size)))

    def representative(self, word: State) -> State:
        """Return the state that names the same coordinate as any tuple within `levels`."""
        return word

    def _holds(self, state: State) -> bool:
        return self._index(state) is not None

    def index(self, state: Any) -> int:
        """Return the position of a state."""
        position = self._index(tuple(map(as_index, state))) if state in self else None
        if position is None:
            raise InputError(f"{brief(state)} is not a state of the model")
        return position

    def names(self) -> list[str]:
        """Return the name of each state's coordinate."""
        separator = "_" if max(self.levels) > 10 else ""
        return [separator.join(["p", *map(str, state)]) for state in self.array().tolist()]

    def __contains__(self, state: Any) -> bool:
        try:
            levels = tuple(map(as_index, state))
        except TypeError:
            return False
        inside = all(0 <= level < count for level, count in zip(levels, self.levels))
        return len(levels) == len(self.levels) and inside and self._holds(levels)

    def __len__(self) -> int:
        return self.size

    def __bool__(self) -> bool:
        return True

    def __getitem__(self, key: Any) -> Any:
        chosen = range(self.size)[key]
        return [self._state(i) for i in chosen] if isinstance(key, slice) else self._state(chosen)

    def __iter__(self) -> Iterator[State]:
        return map(self._state, range(self.size))

    def __repr__(self) -> str:
        return f"<{limits.magnitude(self.size)} states with levels {brief(list(self.levels))}>"


Sequence.register(States)  # type: ignore[type-abstract]


def _digits(index: Any, radices: Sequence[int]) -> list[Any]:
    """Write an integer, or an array of them, in a mixed radix."""
    digits = []
    for radix in reversed(radices):
        index, digit = divmod(index, radix)
        digits.append(digit)
    return digits[::-1]


@dataclass(frozen=True, repr=False)
class Product(States):
    """Every joint state of some variables."""

    sizes: tuple[int, ...]

    @cached_property
    def size(self) -> int:
        return prod(int(levels) ** count for levels, count in Counter(self.sizes).items())

    @property
    def levels(self) -> tuple[int, ...]:
        return self.sizes

    def _state(self, index: int) -> State:
        return tuple(_digits(index, self.sizes))

    def _index(self, state: Sequence[Any]) -> Any:
        index = 0
        for level, size in zip(state, self.sizes):
            index = index * size + level
        return index

    def at(self, indices: np.ndarray) -> np.ndarray:
        return np.stack(_digits(indices, self.sizes), axis=1)

    def indices(self, states: np.ndarray) -> np.ndarray:
        return self._index(list(states.T))

    def random(self, rng: np.random.Generator, count: int) -> np.ndarray:
        return rng.integers(self.sizes, size=(count, len(self.sizes)))


@dataclass(frozen=True, repr=False)
class Multisets(States):
    """Monomials: for each block (letters, degree), a sorted tuple of `degree` letters."""

    blocks: tuple[tuple[int, int], ...]

    @cached_property
    def _counts(self) -> list[int]:
        return [comb(letters + degree - 1, degree) for letters, degree in self.blocks]

    @cached_property
    def size(self) -> int:
        return prod(self._counts)

    @cached_property
    def levels(self) -> tuple[int, ...]:
        return tuple(letters for letters, degree in self.blocks for _ in range(degree))

    def _state(self, index: int) -> State:
        state = []
        for (letters, degree), rest in zip(self.blocks, _digits(index, self._counts)):
            letter = 0
            for left in reversed(range(degree)):
                while rest >= (skipped := comb(letters - letter + left - 1, left)):
                    rest, letter = rest - skipped, letter + 1
                state.append(letter)
        return tuple(state)

    def _index(self, state: State) -> int | None:
        index, rest = 0, iter(state)
        for (letters, degree), count in zip(self.blocks, self._counts):
            block = [next(rest) for _ in range(degree)]
            if block != sorted(block):
                return None
            later = sum(comb(letters - x + degree - i - 2, degree - i) for i, x in enumerate(block))
            index = (index + 1) * count - 1 - later
        return index

    def representative(self, word: State) -> State:
        rest = iter(word)
        return tuple(x for _, degree in self.blocks for x in sorted(islice(rest, degree)))

    @cached_property
    def _tables(self) -> list[np.ndarray]:
        entries = sum(count * degree for count, (_, degree) in zip(self._counts, self.blocks))
        limits.require("entries", entries, "the number of letters in all the monomials")
        return [np.array(list(combinations_with_replacement(range(n), d))) for n, d in self.blocks]

    def at(self, indices: np.ndarray) -> np.ndarray:
        return np.hstack([t[i] for t, i in zip(self._tables, _digits(indices, self._counts))])

    def random(self, rng: np.random.Generator, count: int) -> np.ndarray:
        blocks = []
        for letters, degree in self.blocks:  # stars and bars
            stars = [rng.choice(letters + degree - 1, degree, replace=False) for _ in range(count)]
            blocks.append(np.sort(stars, axis=1) - np.arange(degree))
        return np.hstack(blocks)


@dataclass(frozen=True, repr=False)
class Subsets(States):
    """The increasing tuples of `length` letters: sorted ones, with i added at position i."""

    letters: int
    length: int

    @cached_property
    def _sorted(self) -> Multisets:
        return Multisets(((self.letters - self.length + 1, self.length),))

    @property
    def size(self) -> int:
        return self._sorted.size

    @property
    def levels(self) -> tuple[int, ...]:
        return (self.letters,) * self.length

    def _state(self, index: int) -> State:
        return tuple(x + i for i, x in enumerate(self._sorted[index]))

    def _index(self, state: State) -> int | None:
        return self._sorted._index(tuple(x - i for i, x in enumerate(state)))

    def at(self, indices: np.ndarray) -> np.ndarray:
        return self._sorted.at(indices) + np.arange(self.length)

    def random(self, rng: np.random.Generator, count: int) -> np.ndarray:
        return self._sorted.random(rng, count) + np.arange(self.length)


FOURIER = (
    "a group-based model is in Fourier coordinates, which are not probabilities; for the site "
    "patterns, give it coordinates='probability'"
)
"""What is said when a model on `ZeroSums` is asked for a likelihood."""


@dataclass(frozen=True, repr=False)
class ZeroSums(States):
    """The words whose exclusive or is 0. The number of `letters` is a power of two."""

    letters: int
    length: int

    @cached_property
    def _free(self) -> Product:
        return Product((self.letters,) * (self.length - 1))

    @property
    def size(self) -> int:
        return self._free.size

    @property
    def levels(self) -> tuple[int, ...]:
        return (self.letters,) * self.length

    def _state(self, index: int) -> State:
        return (*(start := self._free[index]), reduce(xor, start))

    def _index(self, state: State) -> int | None:
        return None if reduce(xor, state) else self._free._index(state)

    def _completed(self, starts: np.ndarray) -> np.ndarray:
        return np.column_stack([starts, np.bitwise_xor.reduce(starts, axis=1)])

    def at(self, indices: np.ndarray) -> np.ndarray:
        return self._completed(self._free.at(indices))

    def indices(self, states: np.ndarray) -> np.ndarray:
        return self._free.indices(states[:, :-1])

    def random(self, rng: np.random.Generator, count: int) -> np.ndarray:
        return self._completed(self._free.random(rng, count))


class Listed(States):
    """States that can be counted and recognised at once, but are listed to be numbered."""

    @abstractmethod
    def _list(self) -> np.ndarray: ...

    @cached_property
    def _table(self) -> np.ndarray:
        limits.require("entries", self.size * len(self.levels), "the entries of all the states")
        return self._list()

    @cached_property
    def _positions(self) -> dict[State, int]:
        return {tuple(row): i for i, row in enumerate(self._table.tolist())}

    def _state(self, index: int) -> State:
        return tuple(self._table[index].tolist())

    def _index(self, state: State) -> int | None:
        return self._positions.get(state)

    def at(self, indices: np.ndarray) -> np.ndarray:
        return self._table[indices]


@dataclass(frozen=True, repr=False)
class Necklaces(Listed):
    """Words up to rotation, each written as its largest rotation."""

    letters: int
    length: int

    @cached_property
    def size(self) -> int:
        shifts = Counter(gcd(shift, self.length) for shift in range(self.length))
        return sum(count * self.letters**period for period, count in shifts.items()) // self.length

    @property
    def levels(self) -> tuple[int, ...]:
        return (self.letters,) * self.length

    def representative(self, word: State) -> State:
        return max(word[i:] + word[:i] for i in range(len(word)))

    def __repr__(self) -> str:
        return f"<{limits.magnitude(self.size)} necklaces of length {self.length}>"

    def _list(self) -> np.ndarray:
        # Duval's algorithm yields the least rotations in order; reversing the alphabet flips both.
        found, word = [], [-1]
        while word:
            word[-1] += 1
            period, word = len(word), (word * self.length)[: self.length]
            if self.length % period == 0:
                found.append(word.copy())
            while word and word[-1] == self.letters - 1:
                word.pop()
        return self.letters - 1 - np.array(found[::-1])

    def _state(self, index: int) -> State:
        return super()._state(index) if index else (0,) * self.length

    def _holds(self, state: State) -> bool:
        return state == self.representative(state)

    def random(self, rng: np.random.Generator, count: int) -> np.ndarray:
        words = rng.integers(self.letters, size=(count, self.length)).tolist()
        return np.array([self.representative(tuple(word)) for word in words])


@dataclass(frozen=True, repr=False)
class Chosen(Listed):
    """Some of the states of another set, sorted."""

    sizes: tuple[int, ...]
    members: tuple[State, ...]

    @property
    def size(self) -> int:
        return len(self.members)

    @property
    def levels(self) -> tuple[int, ...]:
        return self.sizes

    def _list(self) -> np.ndarray:
        return np.array(self.members)

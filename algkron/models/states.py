"""Lazy, ordered sets of states. The last variable runs fastest."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement
from math import comb, prod
from operator import index as as_index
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

    def array(self) -> np.ndarray:
        """Return every state as a row."""
        limits.require("entries", self.size, "the number of states to list")
        return self.at(np.arange(self.size))

    def batches(self, length: int) -> Iterator[np.ndarray]:
        """Yield every state, `length` rows at a time."""
        for start in range(0, self.size, length):
            yield self.at(np.arange(start, min(start + length, self.size)))

    def index(self, state: Any) -> int:
        """Return the position of a state."""
        try:
            levels = tuple(map(as_index, state))
        except TypeError:
            levels = ()
        fits = len(levels) == len(self.levels) and all(
            0 <= level < count for level, count in zip(levels, self.levels)
        )
        position = self._index(levels) if fits else None
        if position is None:
            raise InputError(f"{brief(state)} is not a state of the model")
        return position

    def names(self) -> list[str]:
        """Return the name of each state's coordinate."""
        separator = "_" if max(self.levels) > 10 else ""
        return [separator.join(["p", *map(str, state)]) for state in self.array().tolist()]

    def __contains__(self, state: Any) -> bool:
        try:
            self.index(state)
        except InputError:
            return False
        return True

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
        distinct, counts = np.unique(self.sizes, return_counts=True)
        return prod(int(n) ** int(k) for n, k in zip(distinct, counts))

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

"""What every answer has in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, fields
from importlib import import_module
from numbers import Number
from typing import TYPE_CHECKING, Any, Literal

from algkron.base.proof import Proof
from algkron.base.typeset import Typeset
from algkron.errors import InputError


class Result(Typeset, ABC):
    """An answer: its `value`, its `status`, a `summary` in words, and a `certificate` or None.

    It prints the summary first, then any details and the `reading` of any data, and last the model
    that it is about.
    """

    if TYPE_CHECKING:  # A subclass makes each a field or a property.

        @property
        def value(self) -> object: ...

        @property
        def status(self) -> str: ...

        @property
        def certificate(self) -> dict[str, Any] | None: ...

        @property
        def reading(self) -> str | None: ...

    else:
        certificate = None
        reading = None

    @property
    @abstractmethod
    def summary(self) -> str:
        """The answer in words, without the model."""

    def proof(self) -> Proof:
        """Check the certificate, and return it as numbered steps in words."""
        certificate = self._to_explain()
        if certificate is None:
            raise InputError("this answer has no certificate, so there is no proof to write out")
        # The words are about every rule, so they live far above this package.
        return import_module("algkron.proofs").explain(certificate)

    def _to_explain(self) -> dict[str, Any] | None:
        return self.certificate

    def _details(self) -> list[str]:
        """Return the lines that follow the summary."""
        return []

    def _subject(self) -> str | None:
        """Return the title of the model, if the answer is about one."""
        model = getattr(self, "model", None)
        return None if model is None else model.title

    def _about(self) -> list[str]:
        """Return the last lines, which say what the answer is about."""
        subject = self._subject()
        about = [] if self.reading is None else [f"data: {self.reading}"]
        return about if subject is None else [*about, f"model: {subject}"]

    def __repr__(self) -> str:
        return "\n  ".join([self.summary, *self._details(), *self._about()])


Status = Literal["proved", "probable", "bounds"]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Bounded(Result):
    """A dimension, a degree or a count. It equals its `value` if that is proved or probable.

    It is proved to lie from `lower` to `upper`, and `upper` is None if no bound is known. The
    `status` is "proved" if the two meet, "probable" if there is a stated ground for `value`, and
    otherwise "bounds". Then `reason` says why no more is known.
    """

    value: int | float
    lower: int | float
    upper: int | None
    status: Status
    reason: str = ""
    certificate: dict[str, Any] | None = field(default=None, compare=False)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Number):
            return self.status != "bounds" and bool(self.value == other)
        if type(other) is not type(self):
            return NotImplemented
        names = [each.name for each in fields(self) if each.compare]
        return all(getattr(self, name) == getattr(other, name) for name in names)

    def __hash__(self) -> int:
        return hash(self.value)

    def _details(self) -> list[str]:
        return [self.reason] if self.reason else []


class YesOrNo(Result):
    """An answer whose truth value is its `value`. One that is undecided is false in an `if`."""

    def __bool__(self) -> bool:
        return bool(self.value)

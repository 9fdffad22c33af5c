"""Evidence: what a certificate holds for one rule of proof.

Inside the package it is a frozen dataclass, whose method is the rule's check. In a certificate it
is a JSON object with the same fields, and the rule's name under "by". `read` and `written` convert
between the two, guided by the annotations, so a rule has no code for its format.

Reading settles which fields there are, and their JSON types. What is inside an array depends on
the model, so the rule checks that, with the functions of `format`.
"""

import dataclasses
from types import NoneType, UnionType
from typing import Any, ClassVar, NewType, TypeVar, dataclass_transform, get_args, get_origin

from algkron.certificates.format import Json, fields, require, steps
from algkron.errors import brief
from algkron.models.base import Model
from algkron.models.syntax import FORMAT, upgraded
from algkron.models.written import EXPLICIT

MAX_DEPTH = 200  # Real proofs nest a few levels; this keeps clear of Python's recursion limit.

ModelText = NewType("ModelText", str)
"""A model's text. That of an earlier format is converted as it is read."""

T = TypeVar("T")


@dataclass_transform(frozen_default=True)
class Record:
    """A JSON object with typed fields. Each subclass is a frozen dataclass.

    A rule is a record with a name: `class Minor(LowerBound, by="minor")`.
    """

    by: ClassVar[str | None]

    def __init_subclass__(cls, by: str | None = None) -> None:
        cls.by = by
        dataclasses.dataclass(frozen=True)(cls)


class LowerBound(Record):
    """Evidence that a model's dimension is at least some number."""

    def bound(self, model: Model) -> int:
        """Return the number that is proved, or raise CertificateError."""
        raise NotImplementedError


class UpperBound(Record):
    """Evidence that a model's dimension is at most some number."""

    def bound(self, model: Model) -> int:
        """Return the number that is proved, or raise CertificateError."""
        raise NotImplementedError


class CountBounds(Record):
    """Evidence about a number of solutions. A rule proves the `quantities` that it names."""

    quantities: ClassVar[tuple[str, ...]] = ("degree",)

    def bounds(self, model: Model, quantity: str) -> tuple[float, int | None]:
        """Return a lower bound, which may be infinite, and an upper bound if one is proved."""
        raise NotImplementedError


class Inclusion(Record):
    """Evidence that one model's closure lies in another's."""

    def check(self, larger: Model, smaller: Model) -> None:
        """Raise CertificateError unless that is proved."""
        raise NotImplementedError


class Exclusion(Record):
    """Evidence that it does not."""

    def check(self, larger: Model, smaller: Model) -> None:
        """Raise CertificateError unless that is proved."""
        raise NotImplementedError


def written(value: Any) -> Any:
    """Return evidence as JSON."""
    if isinstance(value, Record):
        data: Json = {"by": value.by} if value.by else {}
        for name, field in vars(value).items():
            data[name] = written(field)
        return data
    if isinstance(value, list) and value and isinstance(value[0], Record):
        return list(map(written, value))
    return {} if value is None else value


def read(kind: type[T], data: object, version: int = FORMAT, depth: int = 0) -> T:
    """Read JSON of some format as a record, as any rule of a family, or as one of a union."""
    require(depth <= MAX_DEPTH, "the evidence is nested too deeply")
    record = _record(kind, data)
    annotations = {field.name: field.type for field in dataclasses.fields(record)}
    types = {name: _json_type(annotation) for name, annotation in annotations.items()}
    if record.by:
        types["by"] = str
    where = f"the evidence by {record.by!r}" if record.by else "the evidence"
    values = []
    for annotation, value in zip(annotations.values(), fields(data, where, **types)):
        values.append(_field(annotation, value, version, depth + 1))
    return record(*values)


def _record(kind: Any, data: object) -> Any:
    """Return the class of record that some JSON claims to be."""
    require(isinstance(data, dict), f"evidence must be an object, got {brief(data)}")
    rules = _rules(kind)
    if None in rules:
        return kind
    name = data.get("by")  # type: ignore[attr-defined]
    require(
        isinstance(name, str) and name in rules,
        f"the field 'by' of this evidence must be one of {', '.join(rules)}; got {brief(name)}",
    )
    return rules[name]


def _rules(kind: Any) -> dict[Any, type[Record]]:
    """Return, by name, the records that an annotation allows. Anything else allows none."""
    members = get_args(kind) if isinstance(kind, UnionType) else [kind]
    records = [each for each in members if isinstance(each, type) and issubclass(each, Record)]
    return {rule.by: rule for record in records for rule in record.__subclasses__() or [record]}


def _json_type(annotation: Any) -> type:
    if _rules(annotation):
        return dict
    return str if annotation is ModelText else get_origin(annotation) or annotation


def _field(annotation: Any, value: Any, version: int, depth: int) -> Any:
    arguments = get_args(annotation)
    if NoneType in arguments and value == {}:
        return None
    if _rules(annotation):
        return read(annotation, value, version, depth)
    if get_origin(annotation) is list and _rules(arguments[0]):
        return [read(arguments[0], item, version, depth) for item in value]
    return upgraded(value, version) if annotation is ModelText else value


def certificate(
    kind: str, model: Model, claim: Json, evidence: Record | Json, program: Json | None = None
) -> Json:
    """Assemble a certificate. An elementary one, and that of a program, also lists its steps."""
    data: Json = {"format": FORMAT, "kind": kind, "model": repr(model)}
    if program is not None:
        data["program"] = program
    elif explicit := model.fact(EXPLICIT):
        data["program"] = steps(explicit)
    return data | {"claim": claim, "evidence": written(evidence)}

"""The entry to the checker."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from algkron.base.files import PathLike
from algkron.base.results import Result
from algkron.certificates import dimension, face, format, program, solutions, tropical
from algkron.certificates.audit import audit
from algkron.certificates.format import Json, require
from algkron.certificates.rules import elementary
from algkron.errors import CertificateError, InputError, TooLargeError, brief
from algkron.models.base import Model, noting_facts
from algkron.models.text import parse_model
from algkron.observations.discrete import observe
from algkron.tables.aliases import TableLike

_KINDS = {
    "dimension": dimension.check,
    "tropical": tropical.check,
    "tropical-chain": tropical.check_chain,
    "face": face.check,
    "count": solutions.check,
}


@dataclass(frozen=True, eq=False, repr=False)
class Claim(Result, Mapping[str, Any]):
    """A checked claim. It equals the certificate's `claim`, whose fields are attributes too."""

    kind: str
    model: Model
    statement: str
    _fields: Json

    @property
    def value(self) -> Json:
        """The fields of the claim."""
        return dict(self._fields)

    @property
    def status(self) -> Literal["proved"]:
        """A claim that the checker accepts is proved."""
        return "proved"

    @property
    def summary(self) -> str:
        return f"verified: {self.statement}"

    def _details(self) -> list[str]:
        return [f"in {self.model.space}"] if self.kind in ("dimension", "tropical") else []

    def __getitem__(self, name: str) -> Any:
        return self._fields[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    def __getattr__(self, name: str) -> Any:
        if name in self.__dict__.get("_fields", ()):
            return self._fields[name]
        raise AttributeError(name)


def verify(certificate: Json | PathLike | None, table: TableLike | None = None) -> Claim:
    """Check a certificate.

    The model is rebuilt from its text and every bound is recomputed. If the model is small,
    each fact of a family that the proof used is then tested at a random point.

    Parameters
    ----------
    certificate : dict, str or path
        The `.certificate` of a result, or the path of a JSON file that holds it.
    table : Table, path or counts, optional
        The data. A face's certificate must then have exactly its observed cells.

    Returns
    -------
    Claim
        What was proved.

    Raises
    ------
    CertificateError
        Unless the evidence proves the claim.

    Examples
    --------
    >>> from algkron import dimension
    >>> verify(dimension("rbm([3, 3], [2])").certificate)
    verified: dimension 7
      in projective space
      model: rbm([3, 3], 1)
    """
    if isinstance(certificate, str | os.PathLike):
        certificate = format.load(certificate)
    given = certificate if isinstance(certificate, dict) else {}
    listed = given.get("format") != 1 and (
        "program" in given or str(given.get("model")).startswith("program(")
    )
    types = {"format": int, "kind": str, "model": str, "claim": dict, "evidence": dict}
    version, kind, text, claim, evidence, *steps = format.fields(
        certificate, "the certificate", **types, **{"program": dict} if listed else {}
    )
    require(
        1 <= version <= format.FORMAT,
        f"this release reads certificate formats 1 to {format.FORMAT}, not {brief(version)}",
    )
    require(kind in _KINDS, f"unknown kind {brief(kind)}; the kinds are {', '.join(_KINDS)}")
    if table is not None and kind != "face":
        raise InputError("only the certificate of a face is about a table")
    with noting_facts() as asked:
        try:
            model = parse_model(text, version)
            if steps and not elementary.is_elementary(given):
                program.check(model, steps[0])
        except (InputError, TooLargeError) as error:
            raise CertificateError(f"the certificate's model is refused: {error}") from None
        try:
            if elementary.is_elementary(given):
                statement = elementary.check(model, given)
            else:
                statement = _KINDS[kind](model, claim, evidence)
        except InputError as error:
            raise CertificateError(f"the evidence is not valid: {error}") from None
    audit(asked, model, claim["upper"] if kind == "dimension" else None)
    if table is not None:
        try:
            cells = observe(model, table).cells.tolist()
        except InputError as error:
            raise CertificateError(f"the table does not fit the certificate: {error}") from None
        same = set(map(tuple, cells)) == set(map(tuple, evidence["observed"]))
        require(same, "the certificate's observed cells are not those of the table")
    return Claim(kind, model, statement, dict(claim))

"""Upper bound: the model lies inside another that its family names."""

from contextlib import suppress

from algkron.certificates.evidence import ModelText, UpperBound
from algkron.errors import CertificateError, InputError, brief
from algkron.models.base import CONTAINERS, Model
from algkron.models.text import parse_model


class Inside(UpperBound, by="inside"):
    """The text of a `model` picks one of those that the family names, and `then` bounds it."""

    model: ModelText
    then: UpperBound

    def container(self, model: Model) -> Model:
        """Return the larger model."""
        known = {repr(container): container for container in model.fact(CONTAINERS)}
        text: str = self.model
        if text not in known:  # The same model can be spelled in several ways.
            with suppress(InputError):
                text = repr(parse_model(text))
        if text not in known:
            raise CertificateError(f"the model is not known to lie inside {brief(text)}")
        return known[text]

    def bound(self, model: Model) -> int:
        return self.then.bound(self.container(model))

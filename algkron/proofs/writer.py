"""The steps of a proof while it is written."""

from algkron.base.proof import Step
from algkron.models.base import Model


class Writer:
    """Collects the steps about a model M, and names the other models that they mention."""

    def __init__(self, model: Model) -> None:
        self.steps: list[Step] = []
        self._names = {model: "M"}
        self._once: dict[str, int] = {}

    def say(self, text: str, title: str = "") -> int:
        """Add a step, and return its number."""
        self.steps.append(Step(text, title))
        return len(self.steps)

    def lemma(self, text: str) -> int:
        """Add a general statement unless it is there already, and return its number."""
        if text not in self._once:
            self._once[text] = self.say(text)
        return self._once[text]

    def name(self, model: Model) -> str:
        """Return a model's symbol, after a step that introduces it if it is new."""
        if model not in self._names:
            self._names[model] = symbol = f"M_{{{len(self._names)}}}"
            self.say(f"Let ${symbol}$ be the model", model.title)
        return self._names[model]

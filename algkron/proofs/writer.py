"""The steps of a proof while it is written."""

from algkron.base.proof import Step
from algkron.models.base import Model
from algkron.models.summands import as_mixture


class Writer:
    """Collects the steps about a model M, and names the other models that they mention."""

    def __init__(self, model: Model) -> None:
        self.steps: list[Step] = []
        self._names = {model: "M"}
        self.shown: dict[tuple[str, Model], tuple[int, int]] = {}  # bounds with their steps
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
            self._names[model] = symbol = self._symbol(model)
            self.say(f"Let ${symbol}$ be the model", model.title)
        return self._names[model]

    def _symbol(self, model: Model) -> str:
        """A mixture of a model that has a name is its secant, and other models are numbered."""
        component, r = as_mixture(model) or (None, 0)
        if component in self._names:
            return f"σ_{{{r}}}({self._names[component]})"
        return f"M_{{{sum(name.startswith('M') for name in self._names.values())}}}"

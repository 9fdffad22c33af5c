"""Reading the model and the table that every function here takes."""

from typing import Any

from algkron.models import monomials
from algkron.models.text import as_model, required
from algkron.models.toric import TORIC, Toric
from algkron.observations.discrete import observe
from algkron.tables.sparse import Table


def as_toric(model: Any) -> Toric:
    """Accept a toric model, any other monomial map, or the text of one."""
    model = as_model(model)
    return monomials.as_toric(model) or required(
        model, TORIC, "this needs a toric (log-linear) model, with nothing hidden"
    )


def read(model: Any, table: Any, positive: bool = True) -> tuple[Toric, Table]:
    """Return a toric model and its data; with `positive`, refuse negative weights."""
    model = as_toric(model)
    if positive:
        model.require_positive()
    return model, observe(model, table)

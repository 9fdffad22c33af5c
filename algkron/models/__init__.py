"""What a model is: states, parameters, a map, and the facts that its family states."""

from algkron.models.base import BOTTLENECK, CONTAINERS, EQUIVALENT, Model
from algkron.models.facts import CONE, COUNT, GAUGE, HOMOGENEOUS, SYMMETRIES, Fact, stating
from algkron.models.network import NETWORK
from algkron.models.states import Product
from algkron.models.toric import COVER, TORUS, Cover

__all__ = [
    "BOTTLENECK",
    "CONE",
    "CONTAINERS",
    "COUNT",
    "COVER",
    "EQUIVALENT",
    "GAUGE",
    "HOMOGENEOUS",
    "NETWORK",
    "SYMMETRIES",
    "TORUS",
    "Cover",
    "Fact",
    "Model",
    "Product",
    "stating",
]

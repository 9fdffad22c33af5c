"""Upper bound: the hidden layers of a deep belief network, and the parameters below them.

The visible distribution is a function of the first hidden layer's distribution, and of the weights
and biases between the two layers. So its dimension is at most the sum of theirs.
"""

from algkron.certificates.evidence import UpperBound
from algkron.errors import CertificateError
from algkron.models.base import BOTTLENECK, Model


class Bottleneck(UpperBound, by="bottleneck"):
    """`then` bounds the network of the hidden layers."""

    then: UpperBound

    def bound(self, model: Model) -> int:
        rest = model.fact(BOTTLENECK)
        if rest is None:
            raise CertificateError(
                "a bottleneck needs a deep belief network of three layers or more"
            )
        return self.then.bound(rest) + model.parameter_count - rest.parameter_count

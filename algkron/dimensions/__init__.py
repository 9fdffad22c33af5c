"""What follows from dimension: identifiability, generic ranks, matroids, learning coefficients."""

from algkron.bounds.dimension import dimension
from algkron.bounds.result import Dimension
from algkron.counts.preimages import Preimages, preimages
from algkron.counts.result import Count
from algkron.dimensions.fibers import Identifiability, identifiability
from algkron.dimensions.formulas import Formulas
from algkron.dimensions.learning import Threshold, rlct_monomial, rlct_reduced_rank
from algkron.dimensions.matroids import Matroid, matroid
from algkron.dimensions.secants import SecantDimensions, secant_dimensions
from algkron.dimensions.singular import SingularLocus, singular_locus
from algkron.dimensions.tensor_rank import GenericRank, generic_rank
from algkron.tropical.dimension import TropicalDimension, tropical_dimension

__all__ = [
    "Count",
    "Dimension",
    "Formulas",
    "GenericRank",
    "Identifiability",
    "Matroid",
    "Preimages",
    "SecantDimensions",
    "SingularLocus",
    "Threshold",
    "TropicalDimension",
    "dimension",
    "generic_rank",
    "identifiability",
    "matroid",
    "preimages",
    "rlct_monomial",
    "rlct_reduced_rank",
    "secant_dimensions",
    "singular_locus",
    "tropical_dimension",
]

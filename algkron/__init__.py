"""Exact algebraic statistics, with certificates that anyone can recheck."""

from algkron import limits, plot, tensors
from algkron.base.proof import Proof
from algkron.base.results import Bounded, Result
from algkron.certificates import Claim, FamilyCheck, check_family, verify
from algkron.claims.files import Verdict, check_claims
from algkron.claims.invariants import Invariant
from algkron.counts.exact.special import PointFibre
from algkron.counts.preimages import preimages
from algkron.dimensions import (
    Count,
    Dimension,
    Formulas,
    GenericRank,
    Identifiability,
    Matroid,
    Preimages,
    SecantDimensions,
    SingularLocus,
    Threshold,
    TropicalDimension,
    dimension,
    generic_rank,
    identifiability,
    matroid,
    secant_dimensions,
    singular_locus,
    tropical_dimension,
)
from algkron.errors import (
    AlgkronError,
    CertificateError,
    ConvergenceError,
    InputError,
    TooLargeError,
)
from algkron.families.bayesian_network import bayesian_network
from algkron.families.binomial import binomial
from algkron.families.chow import chow
from algkron.families.coefficients import from_polynomial
from algkron.families.covariance import factor_analysis, linear_covariance
from algkron.families.dbn import dbn
from algkron.families.factor_graph import factor_graph
from algkron.families.gaussian import gaussian_graphical, linear_concentration
from algkron.families.gaussian_moments import gaussian_moments
from algkron.families.grassmannian import grassmannian
from algkron.families.group_based import group_based
from algkron.families.hierarchical import (
    graphical,
    hierarchical,
    independence,
    interaction,
    saturated,
)
from algkron.families.hmm import hmm
from algkron.families.kronecker import kronecker, rbm
from algkron.families.log_linear import log_linear
from algkron.families.markov_tree import markov_tree
from algkron.families.mps import mps
from algkron.families.parametrization import parametrization
from algkron.families.polynomial_network import polynomial_network
from algkron.families.program import from_function, program
from algkron.families.sem import sem
from algkron.families.square import quasi_independence, quasi_symmetry, symmetry
from algkron.families.tensor_network import tensor_network
from algkron.families.veronese import segre_veronese, veronese
from algkron.ideals import (
    GroebnerBasis,
    Ideal,
    Solution,
    Solutions,
    ideal,
    independence_ideal,
    markov_statements,
    read_ideal,
)
from algkron.implicit import (
    Containment,
    Degree,
    Membership,
    NewtonPolytope,
    ToricForm,
    TropicalVariety,
    Vanishing,
    contains,
    degree,
    implicitize,
    newton_polytope,
    toric_form,
    tropical_variety,
    vanishes,
)
from algkron.inference import (
    Bootstrap,
    Comparison,
    ConcentrationFit,
    CovarianceFit,
    CriticalPoints,
    Estimate,
    ExactTest,
    Fit,
    GaussianFit,
    LocalFit,
    MapFit,
    NetworkFit,
    TableFit,
    compare,
    critical_points,
    ed_degree,
    exact_test,
    ml_degree,
    mle,
)
from algkron.marginal import (
    CellBounds,
    FaceBounds,
    Facets,
    FacialSet,
    Fiber,
    cell_bounds,
    facets,
    facial_set,
    fiber,
)
from algkron.models.base import Model
from algkron.models.combinators import hadamard, join, mixture, secant
from algkron.models.restriction import restrict
from algkron.models.text import parse_model
from algkron.ranks import jacobian, jacobian_rank
from algkron.semialgebraic import Representation, represents
from algkron.sweeps import Sweep, sweep
from algkron.tables import Table, read_table, table
from algkron.tensors import Orbit
from algkron.threshold import (
    ModalRBM,
    Reconstruction,
    Separation,
    ThresholdCode,
    modes,
    strong_modes,
    threshold_code,
    threshold_functions,
)
from algkron.toric import (
    Basis,
    Connectivity,
    circuits,
    graver_basis,
    groebner_basis,
    is_markov_basis,
    markov_basis,
    toric_ideal,
)
from algkron.tropical import Construction, inference_function, tropical_matrix

__version__ = "0.5.0"

__all__ = [
    "AlgkronError",
    "Basis",
    "Bootstrap",
    "Bounded",
    "CellBounds",
    "CertificateError",
    "Claim",
    "Comparison",
    "ConcentrationFit",
    "Connectivity",
    "Construction",
    "Containment",
    "ConvergenceError",
    "Count",
    "CovarianceFit",
    "CriticalPoints",
    "Degree",
    "Dimension",
    "Estimate",
    "ExactTest",
    "FaceBounds",
    "Facets",
    "FacialSet",
    "FamilyCheck",
    "Fiber",
    "Fit",
    "Formulas",
    "GaussianFit",
    "GenericRank",
    "GroebnerBasis",
    "Ideal",
    "Identifiability",
    "InputError",
    "Invariant",
    "LocalFit",
    "MapFit",
    "Matroid",
    "Membership",
    "ModalRBM",
    "Model",
    "NetworkFit",
    "NewtonPolytope",
    "Orbit",
    "PointFibre",
    "Preimages",
    "Proof",
    "Reconstruction",
    "Representation",
    "Result",
    "SecantDimensions",
    "Separation",
    "SingularLocus",
    "Solution",
    "Solutions",
    "Sweep",
    "Table",
    "TableFit",
    "Threshold",
    "ThresholdCode",
    "TooLargeError",
    "ToricForm",
    "TropicalDimension",
    "TropicalVariety",
    "Vanishing",
    "Verdict",
    "bayesian_network",
    "binomial",
    "cell_bounds",
    "check_claims",
    "check_family",
    "chow",
    "circuits",
    "compare",
    "contains",
    "critical_points",
    "dbn",
    "degree",
    "dimension",
    "ed_degree",
    "exact_test",
    "facets",
    "facial_set",
    "factor_analysis",
    "factor_graph",
    "fiber",
    "from_function",
    "from_polynomial",
    "gaussian_graphical",
    "gaussian_moments",
    "generic_rank",
    "graphical",
    "grassmannian",
    "graver_basis",
    "groebner_basis",
    "group_based",
    "hadamard",
    "hierarchical",
    "hmm",
    "ideal",
    "identifiability",
    "implicitize",
    "independence",
    "independence_ideal",
    "inference_function",
    "interaction",
    "is_markov_basis",
    "jacobian",
    "jacobian_rank",
    "join",
    "kronecker",
    "limits",
    "linear_concentration",
    "linear_covariance",
    "log_linear",
    "markov_basis",
    "markov_statements",
    "markov_tree",
    "matroid",
    "mixture",
    "ml_degree",
    "mle",
    "modes",
    "mps",
    "newton_polytope",
    "parametrization",
    "parse_model",
    "plot",
    "polynomial_network",
    "preimages",
    "program",
    "quasi_independence",
    "quasi_symmetry",
    "rbm",
    "read_ideal",
    "read_table",
    "represents",
    "restrict",
    "saturated",
    "secant",
    "secant_dimensions",
    "segre_veronese",
    "sem",
    "singular_locus",
    "strong_modes",
    "sweep",
    "symmetry",
    "table",
    "tensor_network",
    "tensors",
    "threshold_code",
    "threshold_functions",
    "toric_form",
    "toric_ideal",
    "tropical_dimension",
    "tropical_matrix",
    "tropical_variety",
    "vanishes",
    "verify",
    "veronese",
]

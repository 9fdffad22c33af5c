"""Inference functions, slicings, codes, and the constructions of Montúfar and Morton."""

from algkron.bounds.lower.code_sizes import (
    balls_in_ball,
    gilbert_varshamov,
    gilbert_varshamov_linear,
    sphere_packing,
)
from algkron.bounds.lower.codes import (
    ball,
    covering,
    greedy_code,
    hamming_code,
    minimum_distance,
    packing,
)
from algkron.tropical.inference import (
    Inference,
    inference_function,
    slicing,
    tropical_matrix,
    tropical_morphism,
)
from algkron.tropical.search import chain_certificate
from algkron.tropical.theorems import (
    Construction,
    theorem_16,
    theorem_22,
    theorem_24,
    truncated_slicing,
)

__all__ = [
    "Construction",
    "Inference",
    "ball",
    "balls_in_ball",
    "chain_certificate",
    "covering",
    "gilbert_varshamov",
    "gilbert_varshamov_linear",
    "greedy_code",
    "hamming_code",
    "inference_function",
    "minimum_distance",
    "packing",
    "slicing",
    "sphere_packing",
    "theorem_16",
    "theorem_22",
    "theorem_24",
    "tropical_matrix",
    "tropical_morphism",
    "truncated_slicing",
]

"""Jacobians and their ranks."""

from algkron.ranks.jacobians import jacobian, jacobian_rank
from algkron.ranks.kronecker import KhatriRao, khatri_rao
from algkron.ranks.tensors import flatten, flattening_rank, multilinear_rank, tensor

__all__ = [
    "KhatriRao",
    "flatten",
    "flattening_rank",
    "jacobian",
    "jacobian_rank",
    "khatri_rao",
    "multilinear_rank",
    "tensor",
]

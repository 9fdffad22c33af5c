"""Jacobians and their ranks."""

from algkron.ranks.jacobians import jacobian, jacobian_rank
from algkron.ranks.kronecker import KhatriRao, khatri_rao

__all__ = ["KhatriRao", "jacobian", "jacobian_rank", "khatri_rao"]

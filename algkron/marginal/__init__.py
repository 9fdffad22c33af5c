"""Marginal polytopes, facial sets, estimates and exact tests."""

from algkron.marginal.approximations import FaceBounds, face_bounds
from algkron.marginal.estimates import Estimate, mle
from algkron.marginal.faces import FacialSet, facial_set
from algkron.marginal.fibers import Fiber, fiber
from algkron.marginal.polytope import Facet, Facets, facets, moment_map, vertices
from algkron.marginal.testing import ExactTest, exact_test

__all__ = [
    "Estimate",
    "ExactTest",
    "FaceBounds",
    "Facet",
    "Facets",
    "FacialSet",
    "Fiber",
    "exact_test",
    "face_bounds",
    "facets",
    "facial_set",
    "fiber",
    "mle",
    "moment_map",
    "vertices",
]

"""Markov, Gröbner and Graver bases, circuits, and 4ti2's files."""

from algkron.toric.bases import circuits, graver_basis, groebner_basis, markov_basis, toric_ideal
from algkron.toric.connectivity import Connectivity, is_markov_basis
from algkron.toric.fourti2 import read_matrix, read_problem, write_matrix
from algkron.toric.orbits import Orbit
from algkron.toric.result import Basis

__all__ = [
    "Basis",
    "Connectivity",
    "Orbit",
    "circuits",
    "graver_basis",
    "groebner_basis",
    "is_markov_basis",
    "markov_basis",
    "read_matrix",
    "read_problem",
    "toric_ideal",
    "write_matrix",
]

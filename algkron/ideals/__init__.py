"""Ideals, their algebra and their text in other programs' languages; conditional independence."""

from algkron.ideals.files import read_ideal
from algkron.ideals.generators import GroebnerBasis
from algkron.ideals.ideal import Ideal, ideal
from algkron.ideals.independence import independence_ideal, markov_statements
from algkron.ideals.points import Solution, Solutions
from algkron.ideals.text import FORMATS

__all__ = [
    "FORMATS",
    "GroebnerBasis",
    "Ideal",
    "Solution",
    "Solutions",
    "ideal",
    "independence_ideal",
    "markov_statements",
    "read_ideal",
]

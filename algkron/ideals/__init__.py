"""The `Ideal` value, and its text in other programs' languages."""

from algkron.ideals.ideal import Ideal
from algkron.ideals.text import FORMATS

__all__ = ["FORMATS", "Ideal"]

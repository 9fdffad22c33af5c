"""Equations, degree and membership."""

from algkron.implicit.containment.result import Containment
from algkron.implicit.degrees import Degree, degree
from algkron.implicit.equations import implicitize
from algkron.implicit.inside import contains
from algkron.implicit.membership import Membership
from algkron.implicit.named import flattening_minors, strassen_equations
from algkron.implicit.newton import newton_polytope
from algkron.implicit.polynomials import Vanishing, vanishes
from algkron.implicit.toricity.form import ToricForm, toric_form
from algkron.tropical.newton import NewtonPolytope
from algkron.tropical.varieties import TropicalVariety, tropical_variety

__all__ = [
    "Containment",
    "Degree",
    "Membership",
    "NewtonPolytope",
    "ToricForm",
    "TropicalVariety",
    "Vanishing",
    "contains",
    "degree",
    "flattening_minors",
    "implicitize",
    "newton_polytope",
    "strassen_equations",
    "toric_form",
    "tropical_variety",
    "vanishes",
]

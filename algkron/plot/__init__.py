"""Pictures, with matplotlib; the extra `plot` installs it.

Each function returns a `matplotlib.figure.Figure`, which a notebook shows and `.savefig` writes.
"""

from algkron.plot.graphs import factor_graph
from algkron.plot.grids import defects, facial_set, residuals
from algkron.plot.mixtures import secants
from algkron.plot.polyhedra import newton_polytope, orbit_closures, rbm_slice
from algkron.plot.slicings import cube_slicing, inference_regions
from algkron.plot.tetrahedron import independence_surface, mode_polytopes

__all__ = [
    "cube_slicing",
    "defects",
    "facial_set",
    "factor_graph",
    "independence_surface",
    "inference_regions",
    "mode_polytopes",
    "newton_polytope",
    "orbit_closures",
    "rbm_slice",
    "residuals",
    "secants",
]

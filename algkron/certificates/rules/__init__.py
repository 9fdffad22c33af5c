"""The rules of proof, one to a file: its statement, its source, its evidence and its check.

None imports anything of the search. A rule can be read from a certificate once it is imported here.
"""

from algkron.certificates.rules import (  # noqa: F401
    balls,
    bottleneck,
    coarsening,
    concavity,
    count,
    cuts,
    elementary,
    elimination,
    equations,
    facial_set,
    flattening,
    floor,
    flows,
    gauge,
    hypersurface,
    infinite_fibre,
    inside,
    length,
    minor,
    parts,
    reduction,
    relations,
    separation,
    slicing,
    solutions,
    splitting,
    stationarity,
    symbolic,
    trivial,
    tropical_count,
    volume,
)

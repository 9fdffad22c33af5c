"""Every count of solutions: ML and ED degrees, preimages and critical points."""

"""The inner loops of F4, compiled with numba."""

"""Completion and minimisation compiled with numba. Only `driver` is called from outside."""

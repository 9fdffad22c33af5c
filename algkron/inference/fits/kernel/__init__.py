"""The compiled loops of the exact tests. Importing a file here loads numba."""

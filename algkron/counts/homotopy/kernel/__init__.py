"""The compiled path tracker. Importing any file here loads numba."""

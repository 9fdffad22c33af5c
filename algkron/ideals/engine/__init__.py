"""The computation of Gröbner bases."""

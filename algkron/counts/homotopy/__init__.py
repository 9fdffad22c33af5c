"""Path tracking and monodromy. Floats only propose here: the checker proves."""

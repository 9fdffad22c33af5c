"""Whether a linear change of coordinates makes a model toric, and which one does."""

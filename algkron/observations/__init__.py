"""Data as a model sees them: a table on its states, or a covariance matrix in its order."""

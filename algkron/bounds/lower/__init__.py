"""Lower bounds that need no Jacobian."""

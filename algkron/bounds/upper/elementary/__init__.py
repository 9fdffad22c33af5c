"""The search for upper bounds that know no family. It proposes; the standalone checker checks."""

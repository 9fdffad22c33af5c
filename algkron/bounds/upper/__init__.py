"""Upper bounds, from a family's facts and from the elementary rules."""

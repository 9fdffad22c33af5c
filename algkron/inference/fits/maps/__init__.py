"""Fits of any rational map, over real parameters within bounds."""

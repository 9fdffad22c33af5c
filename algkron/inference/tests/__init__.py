"""Exact conditional tests of toric models."""

"""Exact arithmetic that knows no statistics."""

"""Checkers that are each one file of plain Python, and share no code with the package."""

"""Counts with no floats: by power series or Gröbner bases, modulo primes or over ℚ."""

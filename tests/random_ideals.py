"""Seeded random ideals, and their reduced Gröbner bases as Singular and SymPy give them."""

import random
import subprocess
from contextlib import contextmanager
from math import prod
from typing import NamedTuple

import pytest
import sympy

import algkron as ak
from algkron.ideals import groebner, rings
from algkron.ideals.engine import choice, lifting

KINDS = ("inhomogeneous", "homogeneous", "finite", "unlucky", "large", "exponents", "modular")
ORDERS = {"grevlex": "dp", "lex": "lp", "grlex": "Dp"}


@contextmanager
def forced(engine):
    """Use only the "plain" algorithm, or the "compiled" one, or that on "modular" routes."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("BEFORE_LOADING", "ONCE_LOADED"):
            patch.setattr(choice, name, 10**12 if engine == "plain" else 0)
        if engine == "modular":
            patch.setattr(groebner, "_DIRECTLY", 0)
        yield


class Case(NamedTuple):
    texts: list[str]
    count: int
    modulus: int | None

    @property
    def names(self):
        return [f"x{i}" for i in range(self.count)]

    def ideal(self):
        return ak.ideal(self.texts, self.names, self.modulus)


def _coefficient(rng, kind):
    small = rng.choice([-3, -2, -1, 1, 1, 2, 3, 7])
    if kind == "large":
        return rng.choice([small, rng.randint(-(10**30), 10**30) or 1])
    if kind == "unlucky":  # Modulo the first primes that are tried, these are 0 or 1.
        primes = [*lifting.primes(0)[:4].tolist(), int(lifting.primes(1)[0])]
        multiple = prod(primes[: rng.randint(1, 5)] if rng.random() < 0.7 else primes[1:3])
        return rng.choice([1, 1, multiple, 1 + multiple, 1 - multiple])
    return small


def _monomial(rng, count, degree):
    chosen = rng.choices(range(count), k=degree)
    return tuple(chosen.count(i) for i in range(count))


def case(seed):
    """Return an ideal of the kind `KINDS[seed % 7]`."""
    rng, kind = random.Random(seed), KINDS[seed % len(KINDS)]
    count = rng.randint(2, 3 if kind in ("large", "unlucky", "exponents") else 4)
    size = count if kind == "finite" else rng.randint(2, count + (rng.random() < 0.2))
    stretch = [1] * count
    if kind == "exponents":
        stretch = [rng.choice([1, 33_000, 33_000, 70_001]) for _ in range(count)]
        stretch = rng.choice([[40_000] * count, [max(stretch[0], 2**15 + 1), *stretch[1:]]])
    polynomials = []
    for _ in range(size):
        top = rng.randint(2, 3 if count < 4 or rng.random() < 0.3 else 2)
        terms = {}
        for k in range(rng.randint(2, 3 if kind == "exponents" else 5)):
            degree = top if kind == "homogeneous" or k == 0 else rng.randint(0, top)
            monomial = tuple(e * s for e, s in zip(_monomial(rng, count, degree), stretch))
            terms[monomial] = _coefficient(rng, kind)
        polynomials.append(rings.ring(count).from_dict(terms))
    modulus = rng.choice([2, 3, 7, 32003, 2**31 - 1]) if kind == "modular" else None
    return Case(list(map(str, polynomials)), count, modulus)


def comparable(polynomials):
    return sorted(map(str, rings.tidy(polynomials)))


def singular(own, job, order="dp", timeout=60):
    """Return the ideals that a job in Singular lists, given the ideal I."""
    script = f"""LIB "primdec.lib";
    ring R = {own.modulus or 0}, ({", ".join(own.names)}), ({order}, L({2**31 - 1}));
    short = 0; option(redSB); option(redTail); ideal I = {", ".join(own.texts)};
    list L = {job}; ideal G; int i; int k;
    for (i = 1; i <= size(L); i++) {{ G = std(L[i]);
      for (k = 1; k <= ncols(G); k++) {{ print(string(cleardenom(G[k]))); }} print("end"); }}
    quit;"""
    printed = subprocess.run(
        ["Singular", "-q"], input=script, text=True, capture_output=True, timeout=timeout
    ).stdout
    assert "?" not in printed, printed
    ring = rings.ring(own.count, own.modulus)
    kind = type(ring.gen(0))
    return [
        comparable(kind(line, ring) for line in part.split("\n") if line and line[:2] != "//")
        for part in printed.split("end")[:-1]
    ]


def by_sympy(own, order):
    symbols = sympy.symbols(own.names)
    options = {"modulus": own.modulus} if own.modulus else {"domain": "QQ"}
    basis = sympy.groebner(list(own.ideal().generators), *symbols, order=order, **options)
    return comparable(ak.ideal(basis.exprs, symbols, own.modulus).generators.polynomials)

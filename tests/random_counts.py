"""Seeded curves and surfaces with awkward constants, and their counts as Singular gives them.

Run this file with two numbers to compare the seeds from the first up to the second.
"""

import random
import subprocess
import sys
import time
from collections import Counter
from fractions import Fraction
from typing import NamedTuple

import algkron as ak

PRIME = 2147483629


class Case(NamedTuple):
    """The coordinates are the `tops` over one `bottom`."""

    quantity: str
    names: list[str]
    tops: list[str]
    bottom: str

    @property
    def model(self):
        formulas = [f"({top})/({self.bottom})" for top in self.tops]
        projective = self.quantity == "ml_degree"
        return ak.parametrization(formulas, parameters=self.names, projective=projective)


def _constant(rng, kind):
    small = rng.choice([1, 1, 2, 3, -1, -2])
    if kind == "apart":
        return small * Fraction(10) ** rng.choice([0, 0, rng.randint(-6, 6), -6, 6])
    return small * (1 + Fraction(rng.choice([0, 0, 1, -1]), 10**12))


def _polynomial(rng, kind, names, degree):
    monomials = {
        "*".join(["1", *sorted(rng.choices(names, k=rng.randint(0, degree)))])
        for _ in range(rng.randint(1, 3))
    }
    return " + ".join(f"({_constant(rng, kind)})*{monomial}" for monomial in sorted(monomials))


def case(seed):
    """Return a curve or a surface that does not fill its space."""
    rng = random.Random(seed)
    quantity = ("ed_degree", "ml_degree", "ed_degree", "ml_degree", "preimages")[seed % 5]
    kind = rng.choice(["apart", "close"])
    names = ["s", "t"][: rng.randint(1, 2)]
    degree = 5 if len(names) == 1 else rng.randint(2, 3)
    while True:
        count = (
            len(names) + rng.randint(1, 2) + (quantity == "ml_degree") - (quantity == "preimages")
        )
        tops = [_polynomial(rng, kind, names, degree) for _ in range(count)]
        is_rational = quantity != "ml_degree" and rng.random() < 0.4
        found = Case(
            quantity, names, tops, _polynomial(rng, kind, names, 2) if is_rational else "1"
        )
        if ak.dimension(found.model, prove=False).value == len(names):
            return found


def singular(own):
    """Count modulo a prime: saturate the equations, and eliminate all but a form in the image."""
    rng, rank = random.Random(1), len(own.names)

    def draws(count):
        return ", ".join(str(rng.randrange(PRIME)) for _ in range(count))

    size = len(own.tops)
    bottom = " + ".join(own.tops) if own.quantity == "ml_degree" else own.bottom
    script = f"""LIB "elim.lib"; ring R = {PRIME}, ({", ".join(own.names)}, y), dp;
    ideal a = {", ".join(own.tops)}; poly b = {bottom}; ideal u = {draws(size)};
    matrix form[1][{size}] = {draws(size)}; matrix mix[{rank}][{size}] = {draws(size * rank)};
    matrix J[{size}][{rank}]; ideal F; int i; int j; poly all = 1; poly value;
    for (i = 1; i <= {size}; i++) {{ all = all * a[i]; value = value + form[1, i] * a[i];
      for (j = 1; j <= {rank}; j++) {{
        J[i, j] = diff(a[i], var(j)) * b - a[i] * diff(b, var(j)); }} }}
    """
    if own.quantity == "preimages":
        script += f"""map at = R, {draws(rank)}, 0; ideal a0 = at(a); poly b0 = at(b);
        for (i = 1; i <= {size}; i++) {{ F[i] = a[i] * b0 - b * a0[i]; }}
        vdim(std(sat(F, b)[1] + y)); quit;"""
    else:
        weight = "(u[i] * b - a[i])" if own.quantity == "ed_degree" else "u[i] * (all / a[i])"
        factors = "b, det(mix * J)" + ", a" * (own.quantity == "ml_degree")
        script += f"""for (j = 1; j <= {rank}; j++) {{ F[j] = 0;
          for (i = 1; i <= {size}; i++) {{ F[j] = F[j] + {weight} * J[i, j]; }} }}
        ideal away = {factors};
        for (i = 1; i <= ncols(away); i++) {{ F = sat(F, away[i])[1]; }}
        ideal E = eliminate(F + (y * b - value), {"*".join(own.names)}); deg(E[1]); quit;"""
    return int(subprocess.check_output(["Singular", "-q"], input=script, text=True, timeout=120))


if __name__ == "__main__":
    tally = Counter()
    for seed in range(int(sys.argv[1]), int(sys.argv[2])):
        own, start = case(seed), time.perf_counter()
        result = getattr(ak, own.quantity)(own.model)
        elapsed, truth = time.perf_counter() - start, singular(own)
        is_wrong = result.lower > truth or (result.status != "bounds" and result.value != truth)
        tally.update([result.status, *["wrong"] * is_wrong, *["over 2 s"] * (elapsed > 2)])
        tally["not all certified"] += own.quantity != "preimages" and result.lower < truth
        if is_wrong or elapsed > 2 or result.status == "bounds":
            print(seed, own.quantity, truth, f"{elapsed:.1f} s", result.summary, flush=True)
    print(dict(tally))

"""The degree that each parameter's equation must have, read off one fibre modulo a prime."""

import random
from collections.abc import Sequence
from contextlib import suppress

from algkron import limits
from algkron.counts.exact import fibres
from algkron.counts.exact.slices import Slice
from algkron.errors import PoleError, TooLargeError
from algkron.exact.modular import random_prime
from algkron.ideals import groebner, orders, quotients, rings
from algkron.ideals.engine import choice
from algkron.programs.program import Program

_PRIME_BITS = 31
_FIXED = 2**20  # the size of an unknown that the slice holds fixed


def degrees_over(
    image: Program, own: Slice, known: Sequence[int], work: int, rng: random.Random
) -> dict[int, int] | None:
    """Count the values of each free unknown on a fibre, among points that agree on the `known`.

    Return None if the Gröbner basis takes more than so much work, or the point was special.
    """
    fixed = [rng.randrange(_FIXED) for _ in range(image.parameter_count)]
    products = min(limits.get("symbolic"), 10 * work)
    with (
        suppress(TooLargeError, PoleError),
        choice.one_budget(work),
        limits.set_to(symbolic=products),
    ):
        functions = fibres.expanded(own.restrict(image, fixed))
        poles, prime = fibres.poles(functions), random_prime(rng, _PRIME_BITS)
        count = len(poles) + len(own.free)
        point = [rng.randrange(prime) for _ in own.free]
        values = fibres.image_of(functions, prime, point)
        equations = fibres.fibre_equations(functions, poles, prime, values)
        variables = rings.ring(count, prime).gens()[len(poles) :]
        equations += [variables[k] - point[k] for k in map(own.free.index, known)]
        basis = groebner.basis(equations)
        if not quotients.is_within_reach(basis.leads, count) or not any(basis.leads[0]):
            return None
        quotient = quotients.Quotient(basis)
        forms = choice.normal_forms(variables, basis, orders.grevlex(count))
        return {
            unknown: 1 if form.is_constant() else quotients.Element(quotient, form).minimal.degree()
            for unknown, (form, _) in zip(own.free, forms)
        }
    return None

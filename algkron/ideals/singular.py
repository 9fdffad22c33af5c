"""Running Singular, for larger Gröbner bases, radicals and minimal primes.

It is sent numbered variables only, so no name of a user's reaches it.
"""

import shutil
import subprocess
from collections.abc import Sequence
from math import prod

from flint import fmpz_mpoly

from algkron import progress
from algkron.errors import AlgkronError, MissingExtraError, TooLargeError
from algkron.ideals.rings import Polynomial
from algkron.ideals.text import SINGULAR_EXPONENT, exponent_bound

INSTALL = (
    "Install Singular, as with `apt install singular` or `conda install -c conda-forge singular`, "
    "so that the command Singular is on the path"
)

_EXPONENT = 2**31 - 1
_PRINT = """proc put(ideal J) {
  int k; for (k = 1; k <= ncols(J); k++) { if (J[k] != 0) { print(string(cleardenom(J[k]))); } }
  print("end");
}"""

# Each component must hold I. Where `thorough`, saturating by them all must leave nothing.
_COMPONENTS = """LIB "primdec.lib";
list L = {call}; ideal K = std(I); ideal P; ideal Q; int i;
for (i = 1; i <= size(L); i++) {{
  P = std(L[i]); put(P);
  if (size(reduce(I, P)) > 0) {{ print("overflow of an exponent"); }}
  while ({thorough}) {{ Q = K; K = std(quotient(Q, P)); if (size(reduce(K, Q)) == 0) {{ break; }} }}
}}
if ({thorough} && dim(K) >= 0) {{ print("overflow of an exponent"); }}"""


def command() -> str | None:
    """Return the program's path, if it is installed."""
    return shutil.which("Singular")


def run(
    job: str, generators: Sequence[Polynomial], purpose: str, order: str = "dp"
) -> list[list[Polynomial]]:
    """Run a job on the ideal I, and return each ideal that it has `put`.

    On Ctrl-C, `subprocess.run` kills the program.
    """
    if (program := command()) is None:
        raise MissingExtraError(f"{purpose} needs the program Singular. {INSTALL}")
    context, degree = generators[0].context(), max(int(f.total_degree()) for f in generators)
    if degree > _EXPONENT // 64:
        raise TooLargeError("too large: an exponent is past what Singular holds")
    script = "\n".join(
        [
            _PRINT,
            f"ring R = 0, ({', '.join(context.names())}), ({order}, L({exponent_bound(degree)}));",
            "short = 0; option(redSB); option(redTail);",
            f"ideal I = {', '.join(map(str, generators))};",
            job,
            'print("done"); quit;',
        ]
    )
    progress.report(f"Singular is working on {purpose}")
    options = ["--quiet", "--no-rc", "--no-tty", "--no-shell", "--cntrlc=q", "--random=1"]
    ended = subprocess.run(
        [program, *options], input=script, capture_output=True, text=True, check=False
    )
    lines = ended.stdout.split("\n")
    faults = [line for line in lines if line.strip().startswith("?") or "overflow" in line.lower()]
    if faults or ended.returncode or "done" not in lines:
        cause = (faults or [ended.stderr.strip()[-200:] or f"exit status {ended.returncode}"])[0]
        raise AlgkronError(f"Singular failed on {purpose}: {cause.strip(' ?')}")
    found: list[list[Polynomial]] = [[]]
    for line in lines[: lines.index("done")]:
        if line == "end":
            found.append([])
        elif line and not line.startswith("//"):
            found[-1].append(fmpz_mpoly(line, context))
    return found[:-1]


def components(call: str, generators: Sequence[Polynomial], purpose: str) -> list[list[Polynomial]]:
    """Return the ideals that a call of Singular's library lists, which cover the variety of I.

    The library works in rings of its own, where large exponents wrap around in silence. So the
    answer is checked in our ring, and fully if Bézout's bound allows such exponents.
    """
    if max(max(f.degrees()) for f in generators) > SINGULAR_EXPONENT:
        raise TooLargeError(
            f"too large: for {purpose}, Singular takes exponents up to {SINGULAR_EXPONENT:,}"
        )
    degrees = sorted((int(f.total_degree()) for f in generators), reverse=True)
    thorough = prod(degrees[: generators[0].context().nvars()]) > SINGULAR_EXPONENT
    return run(_COMPONENTS.format(call=call, thorough=int(thorough)), generators, purpose)

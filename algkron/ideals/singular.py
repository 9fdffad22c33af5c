"""Running Singular, for radicals and decompositions in positive dimension.

Each of its algorithms hangs on some inputs that another does at once, so they race. It is sent
numbered variables only, so no name of a user's reaches it.
"""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from math import prod
from pathlib import Path

from algkron import progress
from algkron.errors import AlgkronError, MissingExtraError, TooLargeError
from algkron.ideals import rings
from algkron.ideals.rings import Polynomial
from algkron.ideals.text import SINGULAR_EXPONENT, exponent_bound

INSTALL = (
    "Install Singular, as with `apt install singular` or `conda install -c conda-forge singular`, "
    "so that the command Singular is on the path"
)

_OPTIONS = ["--quiet", "--no-rc", "--no-tty", "--no-shell", "--cntrlc=q", "--random=1"]
_HEAD_START = 0.4  # seconds before the next algorithm joins the race
_GLANCE = 0.01  # seconds between looks at the runners

# The library works in rings of its own, where large exponents wrap around in silence. So each
# ideal must hold I in our ring. Where `thorough`, saturating by them all must leave nothing too.
_SCRIPT = """LIB "primdec.lib";
ring R = {characteristic}, ({names}), (dp, L({exponents}));
short = 0; option(redSB); option(redTail);
proc met(list L) {{ ideal J = L[1]; int k;
  for (k = 2; k <= size(L); k++) {{ J = intersect(J, L[k]); }} return(list(J)); }}
proc flat(list L) {{ list M; int k;
  for (k = 1; k <= size(L); k++) {{ M = M + L[k]; }} return(M); }}
ideal I = {generators};
list L = {call}; ideal K = I; ideal P; ideal Q; int i; int k;
for (i = 1; i <= size(L); i++) {{
  P = std(L[i]);
  for (k = 1; k <= ncols(P); k++) {{ if (P[k] != 0) {{ print(string(cleardenom(P[k]))); }} }}
  print("end");
  if (size(reduce(I, P)) > 0) {{ print("overflow of an exponent"); }}
  while ({thorough}) {{ Q = std(K); K = quotient(Q, P); if (size(reduce(K, Q)) == 0) {{ break; }} }}
}}
if ({thorough}) {{ if (dim(std(K)) >= 0) {{ print("overflow of an exponent"); }} }}
print("done"); quit;
"""


def command() -> str | None:
    """Return the program's path, if it is installed."""
    return shutil.which("Singular")


def _script(call: str, generators: Sequence[Polynomial]) -> str:
    context = generators[0].context()
    degrees = sorted((int(f.total_degree()) for f in generators), reverse=True)
    return _SCRIPT.format(
        characteristic=rings.modulus_of(generators[0]) or 0,
        names=", ".join(context.names()),
        exponents=exponent_bound(degrees[0]),
        generators=", ".join(map(str, generators)),
        call=call,
        thorough=int(prod(degrees[: context.nvars()]) > SINGULAR_EXPONENT),  # Bézout's bound
    )


@contextmanager
def _running(program: str, script: str, output: Path) -> Iterator[subprocess.Popen[bytes]]:
    """Start the program, and kill it when the block ends, by Ctrl-C too."""
    source = output.with_suffix(".sing")
    source.write_text(script, encoding="ascii")
    with source.open("rb") as given, output.open("wb") as printed:
        process = subprocess.Popen(
            [program, *_OPTIONS], stdin=given, stdout=printed, stderr=subprocess.STDOUT
        )
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def _ideals(output: Path, status: int, like: Polynomial, purpose: str) -> list[list[Polynomial]]:
    """Read what the script has printed."""
    lines = output.read_text(encoding="utf-8", errors="replace").splitlines()
    faults = [line for line in lines if line.strip().startswith("?") or "overflow" in line.lower()]
    if faults or status or "done" not in lines:
        cause = faults[0].strip(" ?") if faults else f"exit status {status}"
        raise AlgkronError(f"Singular failed on {purpose}: {cause}")
    found: list[list[Polynomial]] = [[]]
    for line in lines[: lines.index("done")]:
        if line == "end":
            found.append([])
        elif line and not line.startswith("//"):
            found[-1].append(type(like)(line, like.context()))
    return found[:-1]


def race(
    calls: Sequence[str], generators: Sequence[Polynomial], purpose: str
) -> list[list[Polynomial]]:
    """Return the ideals that the quickest of some calls lists, which cover the variety of I."""
    if (program := command()) is None:
        raise MissingExtraError(f"{purpose} of this ideal needs the program Singular. {INSTALL}")
    if max(max(f.degrees()) for f in generators) > SINGULAR_EXPONENT:
        raise TooLargeError(
            f"too large: for {purpose}, Singular takes exponents up to {SINGULAR_EXPONENT:,}"
        )
    waiting = list(calls)
    runners: dict[subprocess.Popen[bytes], Path] = {}
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        while True:
            if waiting:
                output = Path(folder, f"{len(waiting)}.out")
                script = _script(waiting.pop(0), generators)
                runners[stack.enter_context(_running(program, script, output))] = output
            progress.report(f"Singular is working on {purpose}")
            for process in _ended(list(runners)):
                try:
                    return _ideals(runners.pop(process), process.returncode, generators[0], purpose)
                except AlgkronError:
                    if not waiting and not runners:
                        raise


def _ended(processes: list[subprocess.Popen[bytes]]) -> list[subprocess.Popen[bytes]]:
    """Wait a moment for some of the processes to end, and return those."""
    for _ in range(round(_HEAD_START / _GLANCE)):
        with suppress(subprocess.TimeoutExpired):
            processes[0].wait(_GLANCE)
        if ended := [process for process in processes if process.poll() is not None]:
            return ended
    return []


def _prime_calls(generators: Sequence[Polynomial]) -> list[str]:
    """Characteristic sets need factorisations that Singular has in full only over ℚ."""
    if rings.modulus_of(generators[0]) is None:
        return ["minAssGTZ(I)", "minAssChar(I)", "minAssChar(I, 0)"]
    return ["minAssGTZ(I)", 'minAssGTZ(I, "GTZ")']


def radical(generators: Sequence[Polynomial]) -> list[Polynomial]:
    """Return generators of the radical of a proper ideal."""
    by_primes = [f"met({call})" for call in reversed(_prime_calls(generators)[:2])]
    return race(["list(radical(I))", *by_primes], generators, "the radical")[0]


def minimal_primes(generators: Sequence[Polynomial]) -> list[list[Polynomial]]:
    """Return generators of each minimal prime."""
    return race(_prime_calls(generators), generators, "the list of minimal primes")


def primary_components(
    generators: Sequence[Polynomial],
) -> list[tuple[list[Polynomial], list[Polynomial]]]:
    """Return generators of each primary component, and of its radical."""
    calls = ["primdecGTZ(I)", "primdecSY(I, 1)", "primdecSY(I, 3)"]
    if rings.modulus_of(generators[0]) is not None:
        calls.remove("primdecSY(I, 1)")  # It uses characteristic sets.
    found = race([f"flat({call})" for call in calls], generators, "a primary decomposition")
    return list(zip(found[::2], found[1::2]))

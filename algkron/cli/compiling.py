"""The command `compile`."""

from algkron import progress
from algkron.base import kernels
from algkron.cli import common


@common.command("compile")
def compile_kernels(as_json: bool) -> None:
    """Compile all the kernels now, as for a classroom or a container."""
    from algkron import compilation

    progress.report("compiling")
    for count, _ in enumerate(compilation.compile_all(), 1):
        progress.report(f"compiling: {count} of {len(compilation.JOBS)} kernels are done")
    if as_json:
        common.show({"kernels": list(compilation.JOBS), "cache": str(kernels.folder())}, as_json)
    else:
        common.echo(f"{len(compilation.JOBS)} kernels are compiled, in {kernels.folder()}")


COMMANDS = [compile_kernels]

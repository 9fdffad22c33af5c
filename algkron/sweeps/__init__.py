"""One question about many models, in parallel, with results that survive an interruption."""

from algkron.sweeps.checking import verify_sweep
from algkron.sweeps.results import Sweep
from algkron.sweeps.running import sweep
from algkron.sweeps.store import read_sweep

__all__ = ["Sweep", "read_sweep", "sweep", "verify_sweep"]

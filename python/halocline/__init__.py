"""Stencil and finite-volume PDE solvers for CPUs, GPUs and clusters."""

from ._c import lib as _lib
from ._cells import Mesh
from ._errors import Error, InputError, RunError
from ._files import Snapshot, open_probes, open_snapshot, open_snapshots
from ._records import Probe, Run
from ._simulation import Simulation, models

__all__ = [
    "Error",
    "InputError",
    "Mesh",
    "Probe",
    "Run",
    "RunError",
    "Simulation",
    "Snapshot",
    "models",
    "open_probes",
    "open_snapshot",
    "open_snapshots",
]
__version__: str = _lib.hc_version().decode()

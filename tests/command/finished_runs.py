"""What the tests of plot and diff share: a few small runs, and ways to alter their files."""

import shutil

import h5py
import numpy as np

from conftest import Command

MODELS = {
    "box": """grid 8, 6, 4 over 2, 1.5, 1 from 0, 0, 10
param steps = 2
field u = if k == 3 then 1 else -1
field v = (-1, 1, 0)
step { u = 2 * u }
monitor top = (max(u), min(u))
""",
    "line": "grid 3000\nparam steps = 2\nfield u = sin(x / 99)\nstep { u = 2 * u }\n",
    "cells": """mesh "jittered" size 4, 4, 4 over 1, 1, 1
param steps = 2
field u = if z > 0.5 then 1 else -1
field flux at faces = 1
step { u = 2 * u }
""",
}
LAST = "step-000000002.vtkhdf"


def copy_run(halocline, name, to=None):
    """Puts the run of that model beside the test. It is made once for each process."""
    maker = Command(halocline.folder.parent, halocline.cache)
    made = maker.folder / f"finished-{name}"
    if not made.exists():
        model = maker.write(f"{name}.halo", MODELS[name])
        maker("run", model, "--backend", "cpu", "--threads", 1, "--every", 1, "--output", made)
    return shutil.copytree(made, halocline.folder / (to or name))


def edit(folder):
    return h5py.File(folder / LAST, "r+")


def write_probes(path, times, positions=None, **probes):
    with h5py.File(path, "w") as file:
        file["time"] = np.asarray(times, float)
        for name, values in probes.items():
            file[name] = values
            if positions is not None:
                file[f"positions/{name}"] = positions
    return path

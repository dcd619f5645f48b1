#!/usr/bin/env python3
"""Compare the gather of `seismic` with Devito's, on the layered earth and on Marmousi.

Needs `pip install devito h5py matplotlib pytest scipy`. Devito's side is its own acoustic example
solver, given the same velocities, geometry and time step. Exits with 1 if they differ by 1%.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import h5py
import numpy as np
from examples.seismic import AcquisitionGeometry, Model
from examples.seismic.acoustic import AcousticWaveSolver
from numpy.typing import NDArray

from commands import BUILD, output_of

Array = NDArray[np.float32]

CELL = 7.5  # m
UNTIL = 4000  # ms


def devito_gather(vp: Array) -> Array:
    width = CELL * (len(vp) - 1)
    model = Model(
        vp=vp,
        origin=(0, 0),
        shape=vp.shape,
        spacing=(CELL, CELL),
        space_order=8,
        nbl=40,
        bcs="damp",
        dt=0.5 * CELL / float(vp.max()),
    )
    receivers = np.column_stack([np.linspace(0, width, 101), np.full(101, 22.5)])
    shot = np.array([[width / 2, 18.2]])
    geometry = AcquisitionGeometry(model, receivers, shot, 0, UNTIL, f0=0.010, src_type="Ricker")
    gather, _, _ = AcousticWaveSolver(model, geometry, space_order=8).forward()
    return np.array(gather.data[:-1])  # it leaves the last row empty


def halocline_gather(halocline: Path, *options: str) -> Array:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "out"
        output_of(halocline, "run", "seismic", "--until", UNTIL, "--output", out, *options)
        with h5py.File(out / "probes.h5") as file:
            return np.array(file["gather"], np.float32)


def agrees(title: str, ours: Array, theirs: Array) -> bool:
    rows = min(len(ours), len(theirs))
    difference, theirs = ours[:rows] - theirs[:rows], theirs[:rows]
    largest = abs(difference).max() / abs(theirs).max()
    whole = np.linalg.norm(difference) / np.linalg.norm(theirs)
    by_trace = np.linalg.norm(difference, axis=0) / np.linalg.norm(theirs, axis=0)
    print(f"| {title} | {largest:.2%} | {whole:.2%} | {by_trace.max():.2%} |", flush=True)
    return bool(max(largest, whole) < 0.01)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("marmousi", type=Path, help="vp_marmousi_bi, from devitocodes/data")
    parser.add_argument("--halocline", type=Path, default=BUILD / "halocline")
    options = parser.parse_args()

    layers = np.repeat(np.array([1.5, 2.5, 3.5, 4.5], np.float32), (51, 50, 50, 50))
    marmousi = np.fromfile(options.marmousi, "<f4").reshape(1601, 401)
    earths = {
        "Layers": (np.tile(layers, (601, 1)), ()),
        "Marmousi": (marmousi, ("--set", f"file={options.marmousi}")),
    }
    print("| Earth | Largest, over the peak | In the L2 norm | The same, of the worst trace |")
    print("|---|---|---|---|")
    passes = [
        agrees(title, halocline_gather(options.halocline, *settings), devito_gather(vp))
        for title, (vp, settings) in earths.items()
    ]
    sys.exit(not all(passes))


if __name__ == "__main__":
    main()

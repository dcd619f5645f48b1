#!/usr/bin/env python3
"""Compare the steady flow of `cavity` with the table of Ghia, Ghia and Shin (1982)."""

import argparse
import json
import tempfile
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import NDArray

from commands import BUILD, HERE, output_of

Array = NDArray[np.float64]

TABLE = HERE.parent / "tests" / "data" / "ghia_cavity.csv"
COLUMNS = {100: 1, 1000: 2}  # of u, by Reynolds number; those of v are three further on


def largest_differences(u: Array, v: Array, reynolds: int) -> tuple[float, float]:
    """Of u and v along their centre lines, on a square grid of an even size."""
    table, column = np.loadtxt(TABLE, delimiter=","), COLUMNS[reynolds]
    centres, middle_face = (np.arange(len(u)) + 0.5) / len(u), len(u) // 2 - 1
    du = np.interp(table[:, 0], centres, u[:, middle_face]) - table[:, column]
    dv = np.interp(table[:, 3], centres, v[middle_face]) - table[:, 3 + column]
    return float(abs(du).max()), float(abs(dv).max())


def table_row(halocline: Path, reynolds: int, side: int) -> str:
    with tempfile.TemporaryDirectory() as folder:
        result = json.loads(
            output_of(
                *(halocline, "run", "cavity", "--size", f"{side}x{side}"),
                *("--set", f"Re={reynolds}", "--output", Path(folder) / "out", "--json"),
            )
        )
        with h5py.File(result["files"]["snapshot"]) as file:
            du, dv = largest_differences(file["u"][...], file["v"][...], reynolds)
    return f"| {reynolds} | {side}² | {result['steps']:,} | {du:.4f} | {dv:.4f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--halocline", type=Path, default=BUILD / "halocline")
    options = parser.parse_args()

    print("| Re | Grid | Steps | Largest difference in `u` | In `v` |")
    print("|---|---|---|---|---|")
    for reynolds, side in ((100, 64), (1000, 96)):
        print(table_row(options.halocline, reynolds, side), flush=True)


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Look for a faster depth and tile shape than the cost model's, one choice at a time.

Choices go to Halocline through --fuse and HALOCLINE_SHAPE. Every run must give the same checksums.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from commands import BUILD
from measure import Bench
from works import CLIFFS, WORKS, Work

Choices = dict[str, int]
NOISE = 1.02  # a choice must gain this much


def values_to_try(backend: str, work: Work, fuse: int) -> dict[str, list[int]]:
    stacked = len(work.size) == 3
    depths = sorted({max(round(fuse * factor), 1) for factor in (0.6, 0.8, 1.25, 1.6)} - {fuse})
    if backend == "cpu":
        heights = [8, 16, 32] if stacked else []
        return {"fuse": depths, "rows": [1, 2, 4], "width": [256, 1024, 4096], "height": heights}
    return {
        "terms": [0, 1],
        "fuse": depths,
        "driver": [1, 2, 3],
        "cells": [1, 2, 4, 8],
        "warps": [8, 12, 16] if stacked else [],
        "rings": [0, 1],
        "ahead": [2, 4, 6],
        "length": [32, 128, 512],
    }


@dataclass(frozen=True)
class Trial:
    rate: float  # Gcell/s
    fuse: int
    checksums: dict[str, str]


def attempt(bench: Bench, work: Work, choices: Choices) -> Trial | None:
    """The best of some runs, or None if no kernel can be so."""
    shape = ",".join(f"{key}={value}" for key, value in choices.items() if key != "fuse")
    command = [*bench.command(work, bench.steps(work)), "--fuse", choices.get("fuse", "auto")]
    reports = []
    for _ in range(bench.repeats):
        done = subprocess.run(
            [str(word) for word in command],
            env={**os.environ, "HALOCLINE_SHAPE": shape},
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode == 2 and choices:
            return None
        if done.returncode:
            sys.exit(f"{work.name} failed with {choices}:\n{done.stderr}")
        reports.append(json.loads(done.stdout))
    best = min(reports, key=lambda report: report["seconds"])
    return Trial(best["cell_updates_per_second"] / 1e9, best["fuse"], best["checksums"])


def search(bench: Bench, work: Work) -> str:
    default = attempt(bench, work, {})
    assert default
    best = default
    chosen: Choices = {}
    for key, values in values_to_try(bench.backend, work, default.fuse).items():
        for value in values:
            trial = attempt(bench, work, {**chosen, key: value})
            if trial and trial.checksums != default.checksums:
                sys.exit(f"{work.name} has other bits with {chosen} and {key}={value}")
            if trial and trial.rate > NOISE * best.rate:
                best, chosen[key] = trial, value
    words = ",".join(f"{key}={value}" for key, value in chosen.items())
    share = default.rate / best.rate
    return f"| {work.title} | {default.rate:.4g} | {best.rate:.4g} | {share:.0%} | {words} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--halocline", type=Path, default=BUILD / "halocline")
    add("--backend", choices=["cpu", "cuda"], default="cuda")
    add("--only", default="", metavar="REGEX", help="those that match, of run.py --list")
    add("--scale", type=float, default=1, help="of each side of a grid, for a quick check")
    add("--seconds", type=float, default=0.2, help="to aim at in a run")
    add("--repeats", type=int, default=2)
    options = parser.parse_args()
    threads = len(os.sched_getaffinity(0))
    bench = Bench(options.halocline, options.backend, threads, options.seconds, options.repeats)
    works = [work for work in WORKS + CLIFFS if re.search(options.only, work.name)]
    if not works:
        sys.exit(f"No work's name matches {options.only!r}; see run.py --list.")
    if options.scale != 1:
        print(f"Sides are scaled by {options.scale} from those in the titles.\n")
    print("| Work | Default, Gcell/s | Best found | Share | With |\n|---|---|---|---|---|")
    for work in works:
        print(search(bench, work.scaled(options.scale)), flush=True)


if __name__ == "__main__":
    main()

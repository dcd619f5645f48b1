#!/usr/bin/env python3
"""Time the bundled models beside plain one-kernel-per-stage programs, and print a table.

Halocline runs with its default choices and a warm cache. Each baseline must arrive at the same
monitor value as Halocline, which shows that both computed the same thing.
"""

import argparse
import json
import math
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Work:
    title: str
    model: str
    size: int
    baseline: str
    settings: tuple[str, ...] = ()


WORKS = (
    Work("Jacobi f32 16384²", "jacobi", 16384, "jacobi"),
    Work("the same, `tol` tested every step", "jacobi", 16384, "jacobi_tol", ("tol=1e-8",)),
    Work("Maxwell f32 8192²", "maxwell", 8192, "maxwell"),
    Work("Diffusion f64 8192²", "diffusion", 8192, "diffusion", ("contrast=0.5",)),
)

COMPILERS = {
    "cuda": ["nvcc", "-O3", "-arch=native", "--extended-lambda", "--ftz=true"],
    # -ffast-math flushes subnormals, as Halocline does in f32.
    "cpu": ["c++", "-O3", "-march=native", "-ffast-math", "-fopenmp", "-x", "c++"],
}


def output_of(*command: object) -> str:
    done = subprocess.run(
        [str(word) for word in command], capture_output=True, text=True, check=False
    )
    if done.returncode:
        sys.exit(f"{command[0]} failed:\n{done.stderr}")
    return done.stdout


@dataclass(frozen=True)
class Timing:
    rate: float  # Gcell/s
    monitor: float
    fuse: int = 1


def run_halocline(options: argparse.Namespace, work: Work, steps: int) -> Timing:
    settings = [word for setting in work.settings for word in ("--set", setting)]
    result = json.loads(
        output_of(
            *(options.halocline, "run", work.model, "--size", f"{work.size}x{work.size}"),
            *("--steps", steps, "--report", options.report, "--backend", options.backend),
            *("--no-output", "--json", *settings),
        )
    )
    (monitor,) = result["monitors"].values()
    return Timing(result["cell_updates_per_second"] / 1e9, monitor, result["fuse"])


def run_baseline(program: Path, work: Work, steps: int) -> Timing:
    seconds, monitor = map(float, output_of(program, work.baseline, work.size, steps).split())
    return Timing(work.size**2 * steps / seconds / 1e9, monitor)


def table_row(options: argparse.Namespace, baselines: Path, work: Work) -> str:
    plain = run_baseline(baselines, work, options.baseline_steps)
    expected = run_halocline(options, work, options.baseline_steps).monitor
    if not math.isclose(plain.monitor, expected, rel_tol=1e-3):
        sys.exit(f"{work.title}: the baseline's monitor is {plain.monitor}, not {expected}")
    runs = [run_halocline(options, work, options.steps) for _ in range(options.repeats)]
    ours = sorted(runs, key=lambda timing: timing.rate)[len(runs) // 2]
    return (
        f"| {work.title} | {plain.rate:.4g} | {ours.rate:.4g} "
        f"| {ours.rate / plain.rate:.1f} | {ours.fuse} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--halocline", type=Path, default=HERE.parent / "build" / "halocline")
    parser.add_argument("--backend", choices=sorted(COMPILERS), default="cuda")
    parser.add_argument("--steps", type=int, default=4800)
    parser.add_argument("--report", type=int, default=480)
    parser.add_argument("--baseline-steps", type=int, default=96)
    parser.add_argument("--repeats", type=int, default=3, help="the median run is shown")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        baselines = Path(folder) / "baselines"
        output_of(*COMPILERS[options.backend], HERE / "baselines.cu", "-o", baselines)
        print("| Gcell/s | Plain kernels | Halocline | Ratio | Steps a pass |")
        print("|---|---|---|---|---|")
        for work in WORKS:
            print(table_row(options, baselines, work), flush=True)


if __name__ == "__main__":
    main()

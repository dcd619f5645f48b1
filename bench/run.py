#!/usr/bin/env python3
"""Time the bundled models, the 2D ones beside plain one-kernel-per-stage programs.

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
    size: str
    baseline: str | None = None
    options: tuple[str, ...] = ()
    cost: int = 1  # its run is this many times shorter


WORKS = (
    Work("Jacobi f32 16384²", "jacobi", "16384x16384", "jacobi"),
    Work(
        "the same, `tol` tested every step",
        "jacobi",
        "16384x16384",
        "jacobi_tol",
        ("--set", "tol=1e-8"),
    ),
    Work("Maxwell f32 8192²", "maxwell", "8192x8192", "maxwell"),
    Work("Diffusion f64 8192²", "diffusion", "8192x8192", "diffusion", ("--set", "contrast=0.5")),
    Work("Heat f32 768³", "heat3d", "768x768x768", cost=5),
    Work("Heat f64 768³", "heat3d", "768x768x768", options=("--precision", "f64"), cost=5),
    Work("Wave f32 512³, order 8", "wave3d", "512x512x512", cost=5),
    Work("MHD f64 256³, three stages a step", "mhd", "256x256x256", cost=48),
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
    bandwidth: float = 0  # GB/s that one step per pass would need for this rate


def run_halocline(options: argparse.Namespace, work: Work, steps: int) -> Timing:
    result = json.loads(
        output_of(
            *(options.halocline, "run", work.model, "--size", work.size, *work.options),
            *("--steps", steps, "--report", options.report, "--backend", options.backend),
            *("--no-output", "--json"),
        )
    )
    monitor = next(iter(result["monitors"].values()))
    rate, bandwidth = result["cell_updates_per_second"], result["bytes_per_second"]
    return Timing(rate / 1e9, monitor, result["fuse"], bandwidth / 1e9)


def baseline_rate(options: argparse.Namespace, program: Path, work: Work) -> float:
    side, steps = int(work.size.split("x")[0]), options.baseline_steps
    seconds, monitor = map(float, output_of(program, work.baseline, side, steps).split())
    expected = run_halocline(options, work, steps).monitor
    if not math.isclose(monitor, expected, rel_tol=1e-3):
        sys.exit(f"{work.title}: the baseline's monitor is {monitor}, not {expected}")
    return float(side**2 * steps / seconds / 1e9)


def table_row(options: argparse.Namespace, baselines: Path, work: Work) -> str:
    plain = f"{baseline_rate(options, baselines, work):.3g}" if work.baseline else ""
    steps = max(options.steps // work.cost, 1)
    runs = [run_halocline(options, work, steps) for _ in range(options.repeats)]
    ours = sorted(runs, key=lambda timing: timing.rate)[len(runs) // 2]
    return f"| {work.title} | {plain} | {ours.rate:.4g} | {ours.fuse} | {ours.bandwidth:.0f} |"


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
        print("| Work | Plain, Gcell/s | Halocline, Gcell/s | Steps a pass | Effective GB/s |")
        print("|---|---|---|---|---|")
        for work in WORKS:
            print(table_row(options, baselines, work), flush=True)


if __name__ == "__main__":
    main()

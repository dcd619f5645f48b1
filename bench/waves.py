#!/usr/bin/env python3
"""Time what receivers, a source and absorbing layers add to a wave model, and a B-scan's overhead.

Also time an f32 wave's tail. Each variant is a bundled model with lines taken out or changed, run
with its default choices.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from commands import BUILD, output_of

RECEIVERS = 1000
# Ahead of the front the wave falls through the subnormal range, which is slow unless it is flushed.
TAIL = """\
grid 1024, 1024
precision f32
field u = exp(-((x - nx / 2)^2 + (y - ny / 2)^2) / {width}^2)
field before = u
boundary: u = 0
step {{ u, before = u - before + 0.25 * (u[X] + u[-X] + u[Y] + u[-Y]), u }}
"""


def without(text: str, pattern: str) -> str:
    return re.sub(rf"(?m)^ *({pattern}) .*\n", "", text)


def with_receivers(text: str, height: str) -> str:
    """Spread over most of the width. Both grids begin at or a little before the origin."""
    point = f"(nx * dx * 0.8 * q / {RECEIVERS}, ny * dy * 0.8 * {height})"
    return re.sub(r"(probe \w+ = \w+ at) .*", rf"\1 [{point} for q in 0..{RECEIVERS}]", text)


def variants_of(text: str) -> dict[str, str]:
    bare = without(text, "fn layer_cells.side.") + "fn layer_cells(side) = 0\n"
    return {
        "nothing": without(bare, "probe|source"),
        "a source and a line of receivers": with_receivers(bare, "0.1"),
        "a source and scattered receivers": with_receivers(bare, "random(q)"),
        "absorbing layers": without(text, "probe|source"),
    }


def step_seconds(options: argparse.Namespace, model: Path, steps: int) -> float:
    words = f"--size {options.size} --steps {steps} --backend {options.backend} --no-output --json"
    return (
        float(json.loads(output_of(options.halocline, "run", model, *words.split()))["seconds"])
        / steps
    )


def compare_variants(options: argparse.Namespace, folder: Path) -> None:
    models: dict[tuple[str, str], Path] = {}
    for name in "ascan", "seismic":
        for title, text in variants_of(output_of(options.halocline, "models", name)).items():
            models[name, title] = folder / f"model{len(models)}.halo"
            models[name, title].write_text(text)
    with ThreadPoolExecutor(options.jobs) as pool:  # to fill the cache of kernels
        list(pool.map(lambda model: step_seconds(options, model, 100), models.values()))

    print("| Model | With | µs a step | More |\n|---|---|---|---|")
    times = {}
    for (name, title), model in models.items():
        times[title] = step_seconds(options, model, options.steps)
        more = times[title] / times["nothing"] - 1
        print(f"| `{name}` | {title} | {times[title] * 1e6:.1f} | {more:.0%} |", flush=True)


def time_tail(options: argparse.Namespace, folder: Path) -> None:
    """A narrow pulse stands for the early steps, and one that fills the grid for the late ones."""
    cells = int(options.size.split("x")[0])
    seconds = []
    for width in cells / 20, cells:
        model = folder / "tail.halo"
        model.write_text(TAIL.format(width=width))
        seconds.append(min(step_seconds(options, model, 100) for _ in range(options.repeats)))
    print(f"An f32 wave with a tail below 1e-38 takes {seconds[0] / seconds[1]:.2f} times as long.")


@dataclass(frozen=True, order=True)
class Scan:
    """Seconds, of which the first two are for the positions after the first."""

    positions: float
    stepping: float
    closing: float  # the sync, the picture and the program's end


def scan(options: argparse.Namespace, folder: Path) -> Scan:
    words = f"run ascan --sweep tx=0.040:0.002:0.158 --backend {options.backend} --json --output"
    command = [options.halocline, *words.split(), tempfile.mkdtemp(dir=folder)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        lines = [(time.perf_counter(), line) for line in process.stdout or ()]
    if process.returncode:
        sys.exit("the B-scan failed")
    stepping = sum(json.loads(line)["seconds"] for _, line in lines[1:])
    return Scan(lines[-1][0] - lines[0][0], stepping, time.perf_counter() - lines[-1][0])


def time_scan(options: argparse.Namespace, folder: Path) -> None:
    scans = sorted(scan(options, folder) for _ in range(options.repeats))
    middle = scans[len(scans) // 2]
    print(
        f"A B-scan's positions after the first take {middle.positions:.3f} s, which is "
        f"{middle.positions / middle.stepping:.2f} times their stepping. "
        f"Its picture and the program's end take {middle.closing:.2f} s."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--halocline", type=Path, default=BUILD / "halocline")
    parser.add_argument("--backend", choices=["cpu", "cuda"], default="cuda")
    parser.add_argument("--size", default="8192x8192")
    parser.add_argument("--steps", type=int, default=2000)
    parser.add_argument("--repeats", type=int, default=5, help="the median B-scan is shown")
    parser.add_argument("--jobs", type=int, default=8, help="runs that compile side by side")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        compare_variants(options, Path(folder))
        time_tail(options, Path(folder))
        time_scan(options, Path(folder))


if __name__ == "__main__":
    main()

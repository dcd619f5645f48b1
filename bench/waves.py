#!/usr/bin/env python3
"""Time what receivers, a source and absorbing layers add to a wave model, and a B-scan's overhead.

Also time an f32 wave's tail. Each variant is a bundled model with lines taken out or changed, run
with its default choices.
"""

import argparse
import json
import re
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from run import HERE, output_of

RECEIVERS = 1000
WIDTH, HEIGHT = "nx * dx", "ny * dy"
NEAR, FAR = "0.1", "0.8"  # of the grid, so that all points are inside it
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
    point = (
        f"({WIDTH} * ({NEAR} + {FAR} * q / {RECEIVERS}), {HEIGHT} * ({NEAR} + {FAR} * {height}))"
    )
    return re.sub(r"(probe \w+ = \w+ at) .*", rf"\1 [{point} for q in 0..{RECEIVERS}]", text)


def variants_of(text: str) -> dict[str, str]:
    bare = without(text, "fn layer_cells.side.") + "fn layer_cells(side) = 0\n"
    return {
        "nothing": without(bare, "probe|source"),
        "a source and a line of receivers": with_receivers(bare, "0"),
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


def scan(options: argparse.Namespace, folder: Path, last: float) -> tuple[float, float]:
    """The command's whole time, and the stepping time of its positions after the first."""
    words = f"--sweep tx=0.040:0.002:{last} --backend {options.backend} --json"
    start = time.perf_counter()
    lines = output_of(
        options.halocline, "run", "ascan", *words.split(), "--output", tempfile.mkdtemp(dir=folder)
    )
    seconds = time.perf_counter() - start
    return seconds, sum(json.loads(line)["seconds"] for line in lines.splitlines()[1:])


def time_scan(options: argparse.Namespace, folder: Path) -> None:
    first = min(scan(options, folder, 0.040)[0] for _ in range(options.repeats + 1))
    whole, stepping = min(scan(options, folder, 0.158) for _ in range(options.repeats))
    print(f"A B-scan takes {whole:.2f} s, and one of a single position {first:.2f} s. ", end="")
    print(f"The rest is {(whole - first) / stepping:.2f} times its {stepping:.3f} s of stepping.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--halocline", type=Path, default=HERE.parent / "build" / "halocline")
    parser.add_argument("--backend", choices=["cpu", "cuda"], default="cuda")
    parser.add_argument("--size", default="8192x8192")
    parser.add_argument("--steps", type=int, default=2000)
    parser.add_argument("--repeats", type=int, default=4, help="the best B-scan is shown")
    parser.add_argument("--jobs", type=int, default=8, help="runs that compile side by side")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        compare_variants(options, Path(folder))
        time_tail(options, Path(folder))
        time_scan(options, Path(folder))


if __name__ == "__main__":
    main()

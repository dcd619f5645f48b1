#!/usr/bin/env python3
"""Time Jacobi across a slow link, with and without overlap and deep halos. Needs root.

Two pretend hosts run one rank of one thread each. Fusing steps also saves memory traffic, so what
the link costs shows down a column, against the row with no delay. All runs must have the same bits.
"""

import argparse
import json
import os
import shlex
import signal
import statistics
import sys
from pathlib import Path

from commands import BUILD, output_of
from hosts import ADDRESSES, Hosts, UnavailableError, two_hosts

WAYS = {
    "Neither": "--fuse 1 --no-overlap",
    "Overlap": "--fuse 1",
    "Deep halos": "--fuse 8 --no-overlap",
    "Both": "--fuse 8",
}

# Nothing listens on the other host, and its refusal takes one round trip.
ROUND_TRIPS = f"""\
import socket, time
for _ in range(51):
    with socket.socket() as probe:
        start = time.perf_counter()
        probe.connect_ex(("{ADDRESSES[1]}", 9))
        print(time.perf_counter() - start)
"""


def round_trip(hosts: Hosts) -> float:
    times = output_of(*hosts.on(0), sys.executable, "-c", ROUND_TRIPS)
    return statistics.median(map(float, times.split()))


def run_halocline(options: argparse.Namespace, way: str, *launcher: str) -> tuple[float, object]:
    """The seconds that a step takes, and the checksums."""
    result = json.loads(
        output_of(
            *(*launcher, options.halocline, "run", "jacobi", "--size", options.size),
            *("--steps", options.steps, "--report", options.steps, *way.split()),
            *("--backend", "cpu", "--threads", 1, "--split", "1x2", "--no-output", "--json"),
        )
    )
    return result["seconds"] / result["steps"], result["checksums"]


def table_row(options: argparse.Namespace, delay: float, expected: object) -> str:
    with two_hosts(delay / 1e3) as hosts:
        launcher = [*hosts.launcher(options.mpiexec), "-n", "2"]
        if "2 on 2 nodes" not in output_of(*launcher, options.halocline, "info"):
            sys.exit("MPI does not take the hosts for two nodes")
        cells = [f"{delay:g}", f"{round_trip(hosts) * 1e3:.2f}"]
        for way in WAYS.values():
            runs = [run_halocline(options, way, *launcher) for _ in range(options.repeats)]
            if any(checksums != expected for _, checksums in runs):
                sys.exit(f"{way}, with a delay of {delay:g} ms: the checksums are not one rank's")
            cells.append(f"{statistics.median(seconds for seconds, _ in runs) * 1e6:.0f}")
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--halocline", type=Path, default=BUILD / "halocline")
    parser.add_argument("--mpiexec", type=shlex.split, default=os.environ.get("MPIEXEC", "mpiexec"))
    parser.add_argument("--delays", type=float, nargs="+", default=[0, 1, 4], help="ms, each way")
    # Narrow, so that even deep halos are under the 64 KiB that Open MPI sends without a handshake.
    parser.add_argument("--size", default="512x12288")
    parser.add_argument("--steps", type=int, default=320)
    parser.add_argument("--repeats", type=int, default=3, help="the median run is shown")
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("terminated"))  # so the hosts are removed

    _, expected = run_halocline(options, "--fuse 1")
    titles = ["Delay, ms", "Round trip, ms", *(f"{title}, µs a step" for title in WAYS)]
    print(f"| {' | '.join(titles)} |")
    print("|---" * len(titles) + "|")
    try:
        for delay in options.delays:
            print(table_row(options, delay, expected), flush=True)
    except UnavailableError as error:
        sys.exit(f"no pretend hosts: {error}")


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Time the bundled models beside JAX, Devito and plain one-kernel-per-stage programs.

Halocline runs with its default choices and a warm cache. Each peer must arrive at the same
monitor values as Halocline, which shows that both computed the same thing.
"""

import argparse
import os
import re
import sys
import tempfile
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from commands import BUILD
from measure import Bench
from peers import COMPILERS, SERVED, Peer, Plain, Server, is_installed
from results import Results, Row, load, print_all, print_heading, print_row, print_settings
from works import CLIFFS, JACOBI, SCALING, WORKS, Work

PEERS = {name.lower(): name for name in (Plain.name, *SERVED)}


def count(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_options() -> argparse.Namespace:
    cores = len(os.sched_getaffinity(0))
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--halocline", type=Path, default=BUILD / "halocline")
    add("--backend", choices=sorted(COMPILERS), default="cuda")
    add("--only", default="", metavar="REGEX", help="the works whose names match, of those listed")
    add("--list", action="store_true", help="list the works, and run nothing")
    add("--cliffs", action="store_true", help="add a table of awkward sizes, models and values")
    add("--peers", nargs="*", choices=PEERS, default=list(PEERS), help="default: all")
    add("--jax-python", default=sys.executable, metavar="PYTHON")
    add("--devito-python", default=sys.executable, metavar="PYTHON")
    add("--threads", nargs="+", type=count, default=[cores], help="several add a table of scaling")
    add("--scale", type=float, default=1, help="of each side of a grid, for a quick check")
    add("--seconds", type=float, help="to aim at in a run; default: 0.3 on a GPU, 2.5 on a CPU")
    add("--repeats", type=count, default=3, help="the median run is shown")
    add("--jobs", type=count, default=min(cores, 10), help="untimed runs at once on a GPU")
    add("--save", type=Path, metavar="FILE.json", help="rewritten after each row")
    add("--load", type=Path, metavar="FILE.json", help="show saved results, and run nothing")
    add("--chart", type=Path, metavar="FILE.png", help="needs matplotlib")
    options = parser.parse_args()
    if len(options.threads) > 1 and options.backend != "cpu":
        parser.error("a table of scaling needs --backend cpu")
    if options.chart and not is_installed("matplotlib", sys.executable):
        parser.error("--chart needs matplotlib; --save and --load can draw it elsewhere")
    return options


def start_peers(options: argparse.Namespace, stack: ExitStack) -> tuple[list[Peer], list[str]]:
    """Those in Python, and a line about each."""
    peers: list[Peer] = []
    notes = []
    for module, python in {"jax": options.jax_python, "devito": options.devito_python}.items():
        if module not in options.peers:
            continue
        if is_installed(module, python):
            server = Server(PEERS[module], python, options.backend, max(options.threads))
            stack.callback(server.close)
            peers.append(server)
            notes.append(f"{server.version}.")
        else:
            notes.append(f"{PEERS[module]} is not installed for {python}; see --{module}-python.")
    return peers, notes


def measure(options: argparse.Namespace, stack: ExitStack) -> Results:
    def chosen(works: tuple[Work, ...]) -> list[Work]:
        return [work.scaled(options.scale) for work in works if re.search(options.only, work.name)]

    works, cliffs = chosen(WORKS), chosen(CLIFFS) if options.cliffs else []
    if not works + cliffs:
        sys.exit(f"No work's name matches {options.only!r}; see --list and --cliffs.")
    on_cpu, threads = options.backend == "cpu", max(options.threads)
    if not on_cpu:
        options.peers = [name for name in options.peers if name != "devito"]
    seconds = options.seconds or (2.5 if on_cpu else 0.3)
    bench = Bench(options.halocline, options.backend, threads, seconds, options.repeats)

    plain = Plain(Path(stack.enter_context(tempfile.TemporaryDirectory())), bench.backend, threads)
    peers, notes = start_peers(options, stack) if any(w.problem for w in works) else ([], [])
    if "plain" in options.peers:
        peers.insert(0, plain)
    if options.scale != 1:
        notes.append(f"Sides are scaled by {options.scale} from those in the titles.")
    comparable = [cliff.like for cliff in cliffs if cliff.like]
    bench.prepare(works + cliffs + comparable, peers, 1 if on_cpu else options.jobs)

    device = next(iter(bench.references.values()))["device"]
    if on_cpu:
        device += f", {threads} thread" + "s" * (threads > 1)
    bandwidth = plain.copy_bandwidth(JACOBI.scaled(options.scale).size[0])
    results = Results(device, bandwidth, [PEERS[p] for p in PEERS if p in options.peers], notes)
    print_heading(results)

    def record(table: str, row: Row) -> None:
        getattr(results, table).append(row)
        print_row(results, table, len(getattr(results, table)) - 1)
        if options.save:
            results.save(options.save)

    for table, group in {"works": works, "cliffs": cliffs}.items():
        for work in group:
            record(table, bench.row(work, peers, bandwidth))
    for work in chosen(SCALING) if len(options.threads) > 1 else []:
        fewest = None
        for number in sorted(options.threads):
            row = replace(bench, threads=number).row(work, [], bandwidth)
            fewest = fewest or row
            record("scaling", replace(row, ratio=row.rate / fewest.rate))
    print_settings(results)
    return results


def main() -> None:
    options = parse_options()
    if options.list:
        print(*(f"{work.name:32}{work.title}" for work in WORKS + CLIFFS), sep="\n")
        return
    if options.load:
        results = load(options.load)
        print_all(results)
    else:
        with ExitStack() as stack:
            results = measure(options, stack)
    if options.chart:
        from chart import draw

        draw(results, options.chart)


if __name__ == "__main__":
    main()

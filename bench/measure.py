"""Time Halocline and its peers on a work, and check that they computed the same thing."""

import json
import math
import statistics
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from commands import output_of
from peers import Peer
from problems import LEG, Outcome
from results import Row
from works import Work

Report = dict[str, Any]  # what `halocline run --json` prints

CORES_TO_A_GPU = 500  # roughly, for the length of a run
MINIATURE_STEPS = 240
TOLERANCE = 1e-4  # peers round differently


@dataclass
class Bench:
    halocline: Path
    backend: str
    threads: int
    seconds: float  # that a timed run should step for
    repeats: int
    references: dict[tuple[Work, int], Report] = field(default_factory=dict)
    timings: dict[tuple[Work, int], Report] = field(default_factory=dict)

    def steps(self, work: Work) -> int:
        share = self.threads / CORES_TO_A_GPU if self.backend == "cpu" else 1
        return work.steps_for(self.seconds * share)

    def peer_steps(self, work: Work) -> int:
        return LEG * min(max(self.steps(work) // 10 // LEG, 2), 1200)

    def command(self, work: Work, steps: int) -> list[object]:
        threads = ("--threads", self.threads) if self.backend == "cpu" else ()
        return [
            *(self.halocline, "run", work.model, "--size", work.shape, *work.options),
            *("--precision", work.precision, "--steps", steps, "--backend", self.backend),
            *(*threads, "--no-output", "--json"),
        ]

    def run(self, work: Work, steps: int) -> Report:
        report: Report = json.loads(output_of(*self.command(work, steps)))
        return report

    def reference(self, work: Work, steps: int) -> Report:
        if (work, steps) not in self.references:
            self.references[work, steps] = self.run(work, steps)
        return self.references[work, steps]

    def check(self, peer: Peer, work: Work, steps: int, outcome: Outcome) -> None:
        expected = self.reference(work, steps + 1)["monitors"]
        for name, value in outcome.monitors.items():
            if not math.isclose(value, expected[name], rel_tol=TOLERANCE):
                sys.exit(
                    f"{work.name} at {work.shape}, after {steps + 1} steps: "
                    f"{peer.name} has {name} = {value}, but Halocline has {expected[name]}"
                )

    def prepare(self, works: list[Work], peers: list[Peer], jobs: int) -> None:
        """Do side by side all that is not timed: warm the kernel cache, and check the peers.

        In a peer's few steps on a large grid, little reaches the walls or moves the monitors. So
        each also solves its problems in miniature.
        """
        shared = [(peer, work) for peer in peers for work in works if work.problem in peer.problems]
        small = dict.fromkeys((peer, work.miniature()) for peer, work in shared)
        # Two reports need the kernels that any more do.
        runs = [(work, min(self.steps(work), 2 * work.report)) for work in reversed(works)]
        runs += [(work, self.peer_steps(work) + 1) for _, work in shared]
        runs += [(work, MINIATURE_STEPS + 1) for _, work in small]
        with ThreadPoolExecutor(jobs) as pool:
            pending = [pool.submit(self.reference, *run) for run in dict.fromkeys(runs)]
            outcomes = [peer.solve(work, MINIATURE_STEPS, 1) for peer, work in small]
            for run in pending:
                run.result()
        for (peer, work), outcome in zip(small, outcomes):
            self.check(peer, work, MINIATURE_STEPS, outcome)

    def timing(self, work: Work) -> Report:
        """The median run."""
        key = replace(work, name="", title="", problem="", like=None), self.threads
        if key not in self.timings:
            runs = [self.run(work, self.steps(work)) for _ in range(self.repeats)]
            self.timings[key] = sorted(runs, key=lambda run: run["seconds"])[len(runs) // 2]
        return self.timings[key]

    def row(self, work: Work, peers: list[Peer], bandwidth: float) -> Row:
        ours = self.timing(work)
        rate = ours["cell_updates_per_second"]
        limit = bandwidth * rate / ours["bytes_per_second"]
        row = Row(work.title, rate / 1e9, ours["fuse"], limit, ours["steps"], ours["threads"])
        steps = self.peer_steps(work)
        for peer in (peer for peer in peers if work.problem in peer.problems):
            outcome = peer.solve(work, steps, self.repeats)
            self.check(peer, work, steps, outcome)
            row.peers[peer.name] = work.cells * steps / statistics.median(outcome.seconds) / 1e9
            if outcome.setting:
                row.settings[peer.name] = outcome.setting
        if work.like:
            ratio = rate / self.timing(work.like)["cell_updates_per_second"]
            return replace(row, like=work.like.title, ratio=ratio)
        return row

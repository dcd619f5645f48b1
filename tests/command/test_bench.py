"""halocline bench: which runs it takes, what it makes of their times, and what it notices."""

import csv
import io
import re

import numpy as np
import pytest

from conftest import BINARY

pytestmark = pytest.mark.usefixtures("quick_kernels")

TRANSPORTS = ["mpi", "gpu-mpi", "nccl", "ipc", "nvshmem"]

# Stops after as many steps as there are cells along x, if nothing ends it sooner.
DRIFT = """
grid 12, 8
dt = 1 / nx
field u = i + 2 * j
boundary periodic
step { u = 0.5 * (u[X] + u[Y]) }
monitor peak = max(u)
monitor undefined = (max(u) - max(u)) / (max(u) - max(u))
stop when n >= nx
"""

KNOBS = """
grid 6
param gain = 1
param weight = 1
param limit = 3
field u = 1
step { u += gain }
monitor weighed = sum(weight * u)
stop when max(limit + 0 * u) <= n
"""


@pytest.fixture
def drift(halocline):
    return halocline.write("drift.halo", DRIFT)


def rows_of(process):
    return list(csv.DictReader(io.StringIO(process.stdout), strict=True))


def bench(halocline, *args, **options):
    return rows_of(halocline("bench", *args, "--repeats", 1, "--csv", **options))


def assert_row(row, **expected):
    assert {key: row[key] for key in expected} == {k: str(v) for k, v in expected.items()}


def assert_figures_follow_from_the_times(row):
    """Exactly, which also shows that the numbers round-trip."""
    rates = []
    for run in ("", "one_block_"):
        updates = np.prod([int(n) for n in row[f"{run}size"].split("x")]) * int(row[f"{run}steps"])
        rates.append(updates / float(row[f"{run}seconds"]))
        assert float(row[f"{run}cell_updates_per_second"]) == rates[-1]
    assert float(row["speedup"]) == rates[0] / rates[1]
    assert float(row["efficiency"]) == float(row["speedup"]) / int(row["workers"])
    assert 0 <= float(row["exchanging"]) + float(row["waiting"]) <= 1 + 1e-9


def test_one_worker_has_one_row_and_is_split_anyway(halocline, backend, drift):
    (row,) = bench(halocline, drift, "--backend", backend, env={"HALOCLINE_GPUS": "0"})
    assert_row(row, model="drift", backend=backend, scaling="strong", transport="none")
    assert_row(row, ranks=1, workers=1, blocks=4, split="2x2", size="12x8", one_block_size="12x8")
    assert_row(row, steps=12, one_block_steps=12, same_bits="true", difference="")
    assert_figures_follow_from_the_times(row)
    assert [path.name for path in halocline.folder.iterdir()] == [drift]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("--size 12x1", {"split": "2x1"}),
        ("--split 1x1", {"blocks": 1}),
        ("--split 3x1 --no-overlap", {"split": "3x1", "overlap": "false"}),
        ("--fuse 1 --threads 2", {"fuse": 1, "one_block_fuse": 1, "threads": 2}),
        ("--until 0.25 --precision f32", {"steps": 3, "precision": "f32"}),
    ],
)
def test_options_of_run_are_honoured(halocline, drift, words, expected):
    (row,) = bench(halocline, drift, "--backend", "cpu", *words.split())
    assert_row(row, same_bits="true", **expected)


@pytest.mark.any_mpi
def test_each_transport_has_a_row_or_a_reason(halocline, backend, drift):
    process = halocline("bench", drift, "--backend", backend, "--repeats", 2, "--csv", ranks=2)
    rows = rows_of(process)
    used = [row["transport"] for row in rows]
    skipped = re.findall(r"^Skipped (\S+): \S", process.stderr, re.MULTILINE)
    assert "mpi" in used
    assert sorted(used + skipped) == sorted(TRANSPORTS if backend == "cuda" else ["mpi", "ipc"])
    assert len({row["one_block_seconds"] for row in rows}) == 1
    for row in rows:
        assert_row(row, ranks=2, workers=2, blocks=2, steps=12, same_bits="true")
        assert_figures_follow_from_the_times(row)
        assert float(row["exchanging"]) + float(row["waiting"]) > 0 or backend == "cuda"


def test_gpus_of_a_lone_rank_are_its_workers(halocline, gpu, drift):
    args = (drift, "--backend", "cuda", "--split", "2x2")
    (row,) = bench(halocline, *args, env={"HALOCLINE_GPUS": "0,0"})
    assert_row(row, transport="peer", ranks=1, workers=2, blocks=4, same_bits="true")


def test_named_transport_that_cannot_be_used(halocline, drift):
    assert "nccl" in halocline.error("bench", drift, "--backend", "cpu", "--transport", "nccl")


def test_table(halocline, drift):
    process = halocline("bench", drift, "--backend", "cpu", "--threads", 1, "--fuse", 1)
    title, one_block, split_run, _, heading, row = process.stdout.splitlines()
    assert re.fullmatch(r"drift f64 on cpu .*, 1 thread a rank: strong scaling, best of 3", title)
    assert one_block == "  one block  12x8 cells, 12 steps, fuse 1"
    assert split_run == "  split run  12x8 cells, 12 steps, 1 worker"
    cells = dict(zip(heading.split(), row.replace(" s ", " ").split(), strict=True))
    assert_row(cells, transport="none", ranks=1, blocks=4, split="2x2", fuse=1, bits="same")
    speedup = float(cells["one-block"]) / float(cells["split-run"])
    assert float(cells["speed-up"]) == pytest.approx(speedup, rel=0.002, abs=0.01)
    assert float(cells["efficiency"].rstrip("%")) == pytest.approx(100 * speedup, 0.002, 0.1)
    assert process.stderr == ""


def test_weak_scaling_on_ranks(halocline, backend, drift):
    args = (drift, "--backend", backend, "--weak", "--transport", "mpi")
    (row,) = bench(halocline, *args, ranks=2)
    assert_row(row, scaling="weak", transport="mpi", one_block_size="12x8", same_bits="true")
    assert row["size"] == {"2x1": "24x8", "1x2": "12x16"}[row["split"]]
    assert_figures_follow_from_the_times(row)


@pytest.mark.parametrize(("words", "steps"), [("", 12), ("--until 0.5", 6)])
def test_larger_grid_takes_no_more_steps(halocline, drift, words, steps):
    (row,) = bench(halocline, drift, "--weak", "--split", "3x1", *words.split())
    assert_row(row, size="36x8", steps=steps, one_block_steps=steps, same_bits="true")


def test_larger_grid_may_take_fewer_steps(halocline):
    model = halocline.write("m.halo", DRIFT.replace("n >= nx", "n >= 144 / nx"))
    (row,) = bench(halocline, model, "--weak", "--split", "3x1")
    assert_row(row, steps=4, one_block_steps=12, same_bits="true")
    assert_figures_follow_from_the_times(row)


def test_failure_on_the_larger_grid_says_so(halocline):
    model = halocline.write("m.halo", DRIFT + "require nx < 20\n")
    assert "larger grid of --weak failed" in halocline.error("bench", model, "--weak")


def test_weak_scaling_needs_a_block_for_each_rank(halocline, drift):
    assert "too small" in halocline.error("bench", drift, "--weak", "--size", "1x1", ranks=2)


def test_loaded_field_suits_strong_scaling_only(halocline, drift):
    np.save(halocline.folder / "u.npy", np.arange(96.0).reshape(8, 12))
    (row,) = bench(halocline, drift, "--load", "u=u.npy")
    assert_row(row, same_bits="true")
    message = halocline.error("bench", drift, "--load", "u=u.npy", "--weak")
    assert "--weak cannot go with --load" in message


@pytest.mark.parametrize(
    ("setting", "scaling", "difference"),
    [
        ("gain=2", [], "field u"),
        ("weight=2", ["--weak"], "monitor weighed"),
        ("limit=5", [], "steps"),
    ],
)
def test_difference_is_shown_and_fails(halocline, setting, scaling, difference):
    """The launcher gives a third rank another value, which the one-block run never sees."""
    model = halocline.write("knobs.halo", KNOBS)
    args = ("bench", model, "--backend", "cpu", "--transport", "mpi", "--csv", *scaling)
    process = halocline(*args, ":", "-n", 1, BINARY, *args, "--set", setting, ranks=2, status=1)
    (row,) = rows_of(process)
    assert_row(row, ranks=3, same_bits="false", difference=difference)
    assert re.findall("halocline: .*", process.stderr) == [
        "halocline: the split run and the one-block run have different bits"
    ]


@pytest.mark.any_mpi
def test_failure_of_the_one_block_run_wakes_the_other_ranks(halocline):
    model = halocline.write("m.halo", "grid 6\nfield u = 1\nstep { u += sqrt(2 - n) }\n")
    message = halocline.error("bench", model, "--steps", 5, ranks=2, status=1)
    assert re.search("the one-block run.* failed: .*'u' is NaN", message)


@pytest.mark.parametrize(
    ("text", "words", "message"),
    [
        ("grid 6\nfield u = 1\n", "", "nothing to time"),
        (DRIFT, "--steps 0", "nothing to time"),
        (DRIFT, "--until 0 --weak", "nothing to time"),
        ("grid 6\nfield u = 1\nstep { u += 1 }\n", "", "nothing would end this run"),
    ],
    ids=["no step", "zero steps", "zero time", "no end"],
)
def test_runs_that_cannot_be_timed(halocline, text, words, message):
    assert message in halocline.error("bench", halocline.write("m.halo", text), *words.split())


def test_csv_quotes_the_name_and_has_the_same_columns_in_any_dimension(halocline, drift):
    name = 'a, "b"\nc'
    (row,) = bench(halocline, halocline.write(f"{name}.halo", KNOBS))
    assert_row(row, model=name, size=6, split=2)
    assert list(row) == list(bench(halocline, drift, "--weak")[0])

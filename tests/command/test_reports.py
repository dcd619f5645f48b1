"""What a run says: progress in a log and on a terminal, the closing report, and JSON."""

import contextlib
import fcntl
import json
import math
import os
import pty
import re
import struct
import termios

import pytest

pytestmark = pytest.mark.usefixtures("quick_kernels")

COUNTER = """
grid 6, 4
dt = 0.25
field u = 0
step { u += 1 }
monitor third = max(u) / 3
"""


@pytest.fixture
def counter(halocline):
    return halocline.write("counter.halo", COUNTER)


@pytest.mark.any_mpi
@pytest.mark.parametrize("ranks", [1, 2])
def test_log_and_closing_report(halocline, counter, ranks):
    process = halocline(
        *("run", counter, "--backend", "cpu", "--threads", 1, "--fuse", 2),
        *("--steps", 30, "--report", 10, "--transport", "mpi"),
        ranks=ranks,
    )
    opening, *log = process.stderr.splitlines()
    s = "s" * (ranks > 1)
    assert opening.startswith("counter 6x4 f64 on cpu (")
    transport = ", transport mpi" * (ranks > 1)
    assert opening.endswith(f"{ranks} rank{s} of 1 thread, {ranks} block{s}, fuse 2{transport}")
    assert [re.match(r" +step (\d+)/30 .* third = (\S+) ", line).groups() for line in log] == [
        ("10", "3.333333"),
        ("20", "6.666667"),
        ("30", "10"),
    ]

    ending, *lines = process.stdout.splitlines()
    assert ending == "Finished after 30 steps, at t = 7.5"
    report = dict(line.split(maxsplit=1) for line in lines)
    assert report["third"] == "10"
    assert re.fullmatch(r".*cell/s .*B/s effective bandwidth", report["speed"])
    if ranks > 1:
        assert re.fullmatch(r".*s computing, .*s exchanging, .*s waiting", report["breakdown"])
    else:
        assert "breakdown" not in report
    assert (halocline.folder / report["snapshot"]).is_file()
    assert "no cairo" in report["picture"] or (halocline.folder / report["picture"]).is_file()


def test_log_stays_short(halocline, counter):
    log = halocline("run", counter, "--steps", 3000, "--report", 1, "--no-output").stderr
    assert 10 <= log.count("step") < 50


@pytest.mark.parametrize("columns", [20, 80, 200])
def test_bar_on_a_terminal(halocline, columns):
    master, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    args = ("run", halocline.write("counter.halo", COUNTER), "--steps", 20000, "--report", 1)
    process = halocline.start(*args, "--no-output", stderr=terminal, env={"TERM": "xterm"})
    os.close(terminal)
    shown = b""
    with contextlib.suppress(OSError):  # how Linux signals the end
        while chunk := os.read(master, 4096):
            shown += chunk
    os.close(master)
    assert halocline.finish(process).stdout.startswith("Finished")

    _opening, drawing = shown.decode().split("\r\n")
    *bars, last = re.findall("\r(.*?)\033\\[K", drawing)
    assert last == ""
    assert 10 <= len(bars) < 2000
    assert all(len(bar) < columns and re.match(r"\[=* *\] +\d+%", bar) for bar in bars)
    assert bool(re.search("cell/s .* left  third = ", bars[2])) == (columns >= 80)


def strict_json(text):
    return json.loads(text, parse_constant=pytest.fail)


@pytest.mark.any_mpi
@pytest.mark.parametrize("ranks", [1, 2])
def test_json(halocline, backend, counter, ranks):
    process = halocline("run", counter, "--backend", backend, "--until", 1.7, "--json", ranks=ranks)
    result = strict_json(process.stdout)
    expected = {"model": "counter", "size": [6, 4], "dt": 0.25, "steps": 7, "time": 1.75}
    expected |= {"backend": backend, "ranks": ranks, "blocks": ranks, "monitors": {"third": 7 / 3}}
    assert {key: result[key] for key in expected} == expected
    assert result["cell_updates_per_second"] == pytest.approx(6 * 4 * 7 / result["seconds"])
    assert result["bytes_per_second"] == pytest.approx(16 * result["cell_updates_per_second"])
    assert result["compile_seconds"] >= 0
    assert result["fuse"] >= 1
    assert (result["transport"] == "none") == (ranks == 1)
    assert isinstance(result["overlap"], bool)
    assert [gpu["rank"] for gpu in result["gpus"]] == [*range(ranks if backend == "cuda" else 0)]
    assert re.fullmatch("[0-9a-f]{16}", result["checksums"]["u"])
    assert result["files"]["snapshot"] == "runs/counter-001/step-000000007.vtkhdf"


def test_breakdown_adds_up_to_the_time_spent_stepping(halocline, backend):
    args = ("jacobi", "--backend", backend, "--size", "30x17", "--steps", 20, "--split", "2x2")
    result = halocline.run(*args, "--no-overlap", "--no-output")
    seconds = result["breakdown"]
    assert list(seconds) == ["computing", "exchanging", "waiting", "hidden"]
    assert min(seconds.values()) >= 0
    assert sum(seconds.values()) - seconds["hidden"] == pytest.approx(result["seconds"])
    assert result["overlap"] is False


def test_map_of_ranks_that_share_a_gpu(halocline, gpu, counter):
    args = ("run", counter, "--backend", "cuda", "--steps", 1, "--no-output", "--json")
    process = halocline(*args, ranks=2, env={"HALOCLINE_GPUS": "0,0"})
    first, second = strict_json(process.stdout)["gpus"]
    assert second == {**first, "rank": 1}
    place = f"on GPU 0 ({first['bus']})"
    expected = f"  {first['host']}: rank 0 {place}, rank 1 {place}\n  2 ranks share 1 GPU\n"
    assert expected in process.stderr


def test_json_numbers_round_trip_or_are_null(halocline):
    model = halocline.write(
        "numbers.halo",
        """
        grid 2
        field u = 0
        monitor infinite = 1 / max(u)
        monitor undefined = max(u) / max(u)
        monitor minus_zero = -max(u)
        monitor awkward = max(u) + 0.1 + 0.2
        monitor huge = max(u) + 1e300
        step { monitor untaken = min(u) }
        """,
    )
    result = strict_json(halocline("run", model, "--steps", 0, "--no-output", "--json").stdout)
    assert result["monitors"] == {
        **dict.fromkeys(["infinite", "undefined", "untaken"]),
        **{"minus_zero": 0, "awkward": 0.1 + 0.2, "huge": 1e300},
    }
    assert math.copysign(1, result["monitors"]["minus_zero"]) == -1
    assert set(result["files"].values()) == {None}


def test_json_escapes_text(halocline, counter):
    name = 'a "b" \\ \t é 🌊 '
    folder = name + os.fsdecode(b"\xff\xed\xa0\x80")  # a stray byte and an encoded surrogate
    process = halocline("run", counter, "--steps", 1, "--output", folder, "--json")
    assert process.stdout.count("\\ufffd") >= 4
    assert strict_json(process.stdout)["files"]["folder"] == name + 4 * "\ufffd"

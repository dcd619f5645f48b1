"""These tests use the module and the command that pip has installed, from a folder of their own."""

import os
import subprocess
import sys
import sysconfig
import textwrap
from pathlib import Path

import pytest

import halocline
from command.conftest import LAUNCHER_ENVIRONMENT, MPIEXEC, ROOT

TIMEOUT = 60

# One model serves most tests, so that few kernels are compiled.
PLATE = """
grid 6, 4 over 3, 1 from 1, 0
param steps = 10
param report = 4
param rate = 0.125
param label = "plate"
dt = 0.5
field T = x + 10 * y
field u = (1, 2)
boundary: periodic
let twice = 2 * T
output twice
step {
  probe gauge = T at ((1.25, 0.125), (1.75, 0.375))
  T += rate * (T[X] + T[-X] + T[Y] + T[-Y] - 4 * T)
}
monitor extremes = (min(T), max(T))
monitor peak = max(T)
"""


@pytest.fixture(scope="session", autouse=True)
def environment(tmp_path_factory):
    assert not Path(halocline.__file__).is_relative_to(ROOT / "python")
    compiler = tmp_path_factory.mktemp("compiler") / "hasty"
    compiler.write_text('#!/bin/sh\nexec cc "$@" -O0\n')
    compiler.chmod(0o755)
    os.environ["HALOCLINE_CC"] = str(compiler)
    os.environ["HALOCLINE_CACHE"] = str(tmp_path_factory.mktemp("kernels"))
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("plate.halo").write_text(PLATE)


@pytest.fixture
def plate():
    with halocline.Simulation("plate.halo") as sim:
        yield sim


@pytest.fixture
def root():
    return ROOT


def launch(words, status=0, ranks=1, env=None):
    launcher = [*MPIEXEC, "-n", str(ranks)] if ranks > 1 else []
    process = subprocess.Popen(
        [*launcher, *words],
        env={**(LAUNCHER_ENVIRONMENT if launcher else {}), **os.environ, **(env or {})},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    try:
        stdout, stderr = process.communicate(timeout=TIMEOUT)
    finally:
        process.terminate()  # unlike kill(), lets a launcher end its ranks
    assert process.returncode == status, stderr
    return subprocess.CompletedProcess(words, status, stdout, stderr)


@pytest.fixture
def python():
    """Runs a script in an interpreter of its own."""

    def run(script, **options):
        Path("script.py").write_text(textwrap.dedent(script))
        return launch([sys.executable, "script.py"], **options)

    return run


@pytest.fixture
def command():
    program = Path(sysconfig.get_path("scripts"), "halocline")
    return lambda *words, **options: launch([program, *words], **options)

"""What the tests of run folders share: a model, and ways to watch a run and compare its files."""

import subprocess

import h5py
import numpy as np
import pytest

from conftest import ROOT

KEPT = ROOT / "tests" / "data" / "format1"

# Adaptive dt, probes, tuples, both kinds of monitor, and state that only the start computes.
DRUM = """\
grid 24, 18
param gain = 0.3
param stiffness = 1
field u = exp(-((i - 9)^2 + (j - 7)^2) / 8)
field v = 0
field u0 = u
field c = stiffness * (1 + i / 50)
scalar work = 0
boundary periodic
step {
  dt = gain / (1 + max(abs(u)))
  v += dt * c * (u[X] + u[-X] + u[Y] + u[-Y] - 4 * u)
  u += dt * v
  work += dt
  monitor speed = rms(v)
  probe line = u at [(2.25 + 4 * q, 5.5) for q in 0..5]
  probe pair = (u, v) at (11.3, 8)
}
monitor moved = rms(u - u0)
"""
ONE_CORE = ("--backend", "cpu", "--threads", 1)


def sparingly_on(backend):
    return ONE_CORE if backend == "cpu" else ("--backend", backend)


def snapshot_name(step):
    return f"step-{step:09}.vtkhdf"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def checksum(values):
    """Of a flat array, as the manual defines it."""
    places = np.arange(1, values.size + 1, dtype="u8")
    z = values.view(f"u{values.itemsize}") + places * 0x9E3779B97F4A7C15
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9
    z = (z ^ z >> 27) * 0x94D049BB133111EB
    return (z ^ z >> 31).sum()


def seal(path):
    """Gives a snapshot the checksum of its bytes, as the manual defines it."""
    with h5py.File(path) as file:
        offset = file["checkpoint/checksum"].id.get_offset()
    data = bytearray(path.read_bytes())
    data[offset : offset + 8] = bytes(8)
    total = checksum(np.frombuffer(data + bytes(-len(data) % 4), "u4"))
    data[offset : offset + 8] = total.tobytes()
    path.write_bytes(data)


def datasets(path):
    """The bytes and shapes of the datasets at the top of an HDF5 file."""
    with h5py.File(path) as file:
        found = {name: item for name, item in file.items() if isinstance(item, h5py.Dataset)}
        return {name: (item.shape, item[...].tobytes()) for name, item in found.items()}


def assert_same_results(folder, unbroken):
    """The same monitors and probes, and the same arrays in each snapshot of the unbroken run."""
    assert (folder / "monitors.csv").read_text() == (unbroken / "monitors.csv").read_text()
    for path in [*unbroken.glob("*.vtkhdf"), *unbroken.glob("probes.h5")]:
        assert datasets(folder / path.name) == datasets(path), path.name
    assert not [*folder.glob("*.partial"), *folder.glob("*.open"), *folder.glob("run.start")]


def await_file(process, path):
    """Returns once the file is there. The process must outlast the wait."""
    while not path.exists():
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.002)

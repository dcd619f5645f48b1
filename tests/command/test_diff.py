"""halocline diff, and the files that both it and plot refuse."""

import json

import h5py
import numpy as np
import pytest

from finished_runs import LAST, copy_run, edit, write_probes

pytestmark = pytest.mark.usefixtures("quick_kernels")


def diff(halocline, *args, status):
    report = json.loads(halocline("diff", *args, "--json", status=status).stdout)
    assert report["passes"] == (status == 0)
    return report["fields"]


@pytest.fixture
def other(halocline):
    """The folder b, which is a copy of a."""
    copy_run(halocline, "box", "a")
    return copy_run(halocline, "box", "b")


def test_differences_are_measured_placed_and_judged(halocline, other):
    assert halocline("diff", "a", other / LAST).stdout.count("same") == 2
    with edit(other) as file:
        file["v"][3, 1, 7, 1] += 0.25
        file["v"][0, 0, 0, 2] -= 0.125
    assert diff(halocline, "a", "b", status=1)["v"] == {
        "passes": False,
        "largest": 0.25,
        "rms": pytest.approx(np.hypot(0.25, 0.125) / np.sqrt(8 * 6 * 4 * 3)),
        "scale": 1.25,
        "index": [3, 1, 7, 1],
        "values": [1, 1.25],
        "not_finite": [0, 0],
    }
    assert "DIFFERS at [3, 1, 7, 1]: 1 and 1.25" in halocline("diff", "a", "b", status=1).stdout
    for words, status in {"--atol 0.25": 0, "--rtol 0.19": 1, "--rtol 0.1 --atol 0.13": 0}.items():
        halocline("diff", "a", "b", *words.split(), status=status)
    assert list(diff(halocline, "a", "b", "--field", "u", "--field", "v.x", status=0)) == [
        "u",
        "v.x",
    ]
    assert diff(halocline, "a", "b", "--field", "v.z", status=1)["v.z"]["index"] == [0, 0, 0, 2]
    assert "no field 'w'" in halocline.error("diff", "a", "b", "--field", "w")


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_what_is_not_finite_never_passes(halocline, other, value):
    with edit(other) as file:
        file["u"][1, 1, 1] = value
    assert diff(halocline, "a", "b", "--atol", 1e300, status=1)["u"]["not_finite"] == [0, 1]
    assert "1 in A, 1 in B" in halocline("diff", "b", "b", status=1).stdout


def test_missing_fields_and_other_steps_do_not_pass(halocline, other):
    earlier = ("a/step-000000001.vtkhdf", "b", "--field", "v")
    assert "the steps differ" in halocline.error("diff", *earlier, status=1)
    halocline("diff", *earlier, "--any-step")
    with edit(other) as file:
        file.move("v", "w")
    fields = diff(halocline, "a", "b", status=1)
    assert [fields[name].get("only_in") for name in "uvw"] == [None, "a", "b"]


def test_other_domains_are_refused(halocline, other):
    for name in "line", "cells":
        copy_run(halocline, name)
    message = halocline.error("diff", "a", "line")
    assert f"(4, 6, 8) in a/{LAST}, but (3000,) in line/{LAST}" in message
    assert "holds a mesh" in halocline.error("diff", "a", "cells")
    with edit(other) as file:
        file["VTKHDF"].attrs["Origin"] = [0.0, 0, 0]
    assert "z runs from 10 to 11" in halocline.error("diff", "a", "b")
    moved = copy_run(halocline, "cells", "moved")
    assert list(diff(halocline, "cells", "moved", status=0)) == ["u", "flux"]
    with edit(moved) as file:
        file["mesh/sites"][9, 2] += 1e-6
    assert "the meshes differ" in halocline.error("diff", "cells", "moved")


def test_probes_are_compared_across_precisions_and_slabs(halocline):
    values = np.random.default_rng(1).normal(size=(700, 3001))
    rounded = values.astype("f4")
    rounded[650, 3000] += 1e-5
    a = write_probes(halocline.folder / "a.h5", range(700), p=values)
    b = write_probes(halocline.folder / "b.h5", range(700), p=rounded)
    found, gaps = diff(halocline, a, b, "--rtol", 1e-5, status=0)["p"], abs(values - rounded)
    assert (found["largest"], found["index"]) == (gaps.max(), [650, 3000])
    assert found["rms"] == pytest.approx(np.sqrt(np.mean(gaps**2)), rel=1e-9, abs=0)

    write_probes(b, range(5, 20), p=values[5:20])
    with h5py.File(b, "r+") as file:
        file.attrs["first_step"] = 5
    assert diff(halocline, a, b, status=1)["p"]["largest"] == 0
    halocline("diff", a, b, "--any-step")
    write_probes(b, range(700), p=values[:, :3])
    assert f"(700, 3001) in {a}, but (700, 3) in {b}" in halocline.error("diff", a, b)


def newer(file):
    file.attrs["format_version"] = 99


def linked(file):
    del file["checkpoint/name"]
    file["checkpoint/name"] = h5py.ExternalLink(f"../a/{LAST}", "checkpoint/name")


def stored_outside(file):
    file.create_dataset("w", (4, 6, 8), "f8", external=[("a/monitors.csv", 0, 1536)])


def virtual(file):
    layout = h5py.VirtualLayout((4, 6, 8), "f8")
    layout[...] = h5py.VirtualSource(f"../a/{LAST}", "u", (4, 6, 8))
    file.create_virtual_dataset("w", layout)


def misshapen(file):
    file["w"] = np.zeros((8, 6, 4))


def stepless(file):
    file.attrs["step"] = [1, 2]


def foreign(file):
    del file["VTKHDF"]


FAULTS = {
    newer: "format version 99, but Halocline ",
    linked: "lies in another file",
    stored_outside: "lies in another file",
    virtual: "lies in another file",
    misshapen: "is damaged: the shape of 'w'",
    stepless: "is damaged: its attribute 'step'",
    foreign: "neither a snapshot nor",
}


def assert_both_refuse(halocline, path, message):
    assert message in halocline.error("diff", "a", path)
    refusal = halocline.error("plot", path, status=(1, 2))
    assert message in refusal or "install cairo" in refusal


@pytest.mark.usefixtures("other")
@pytest.mark.parametrize("fault", FAULTS)
def test_faulty_snapshots_are_refused(halocline, fault):
    with edit(halocline.folder / "b") as file:
        fault(file)
    assert_both_refuse(halocline, "b", FAULTS[fault])


def test_other_files_are_refused(halocline, other):
    (other / LAST).write_bytes((other / LAST).read_bytes()[:3000])
    assert_both_refuse(halocline, "b", "is damaged")
    assert_both_refuse(halocline, "b/monitors.csv", "neither a snapshot nor")
    assert_both_refuse(halocline, "absent", "No such file")
    assert_both_refuse(halocline, ".", "has no snapshot")

"""Files from anyone: they are refused quickly, lead to no other file, and stay data."""

import functools
import json
import os
import shutil
import subprocess
import xml.etree.ElementTree as ET
import zlib
from pathlib import Path

import h5py
import numpy as np
import pytest

from conftest import MEMORY_CAP, ROOT, SANITIZED
from folder_support import KEPT, ONE_CORE, seal, snapshot_name

SNAPSHOT = f"out/{snapshot_name(5)}"
ESCAPE = "\x1b[2J"
READER = 'param file = ""\ngrid 2\nfield u = read(file)(i)\n'
MESHED = 'mesh "random" size 2, 2 over 1, 1\nfield u = volume\n'


@pytest.fixture
def refusal(halocline, tmp_path, monkeypatch):
    """Of a command with little memory, beside a finished run in `out`."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(KEPT / "grid", "out")
    return functools.partial(halocline.error, through=MEMORY_CAP)


def reading(halocline, file):
    return "check", halocline.write("reader.halo", READER), "--set", f"file={file}"


def meshing(halocline, file):
    return "check", halocline.write("meshed.halo", MESHED), "--mesh", file


def comparing(_, file):
    return "diff", file, file


def resuming(*args):
    return "run", KEPT / "grid.halo", "--output", "out", "--resume", *ONE_CORE, *args


def forge(**texts):
    """Puts texts in the snapshot's checkpoint, with __ for / in their names."""
    with h5py.File(SNAPSHOT, "r+") as file:
        for name, text in texts.items():
            path = "checkpoint/" + name.replace("__", "/")
            file.pop(path, None)
            file[path] = np.bytes_(text)
    seal(Path(SNAPSHOT))


@pytest.mark.parametrize("command", [reading, meshing, comparing])
def test_endless_files_are_refused(halocline, refusal, command):
    os.mkfifo("fifo")
    assert "is a pipe" in refusal(*command(halocline, "fifo"))
    assert "/dev/zero is a pipe or a device" in refusal(*command(halocline, "/dev/zero"))


def test_a_mesh_must_be_a_file_of_some_size(halocline, refusal, tmp_path):
    assert "out is a folder" in refusal(*meshing(halocline, "out"))
    assert "a.msh is empty" in refusal(*meshing(halocline, halocline.write("a.msh", "")))
    os.truncate(tmp_path / "a.msh", 2**34)
    assert "must be under 16 GiB" in refusal(*meshing(halocline, "a.msh"))


def test_a_mesh_may_come_through_a_pipe(halocline):
    points = ("bash", "-c", 'exec "$@" <(printf "0.2 0.3\\n0.7 0.6\\n0.5 0.1\\n")', "bash")
    assert "3 cells" in halocline(*meshing(halocline, "")[:-1], through=points).stdout


@pytest.mark.skipif(SANITIZED, reason="the sanitizer would hold several copies of a gigabyte")
def test_a_pipe_may_bring_as_much_as_a_file(halocline):
    padding = f"echo '$Comments'; head -c {2**30} /dev/zero; printf '\\n$EndComments\\n'"
    plate = ROOT / "tests/data/mesh/plate_hole.msh"
    padded = ("bash", "-c", f'exec "$@" <(cat "$0"; {padding})', str(plate))
    piped = halocline(*meshing(halocline, "")[:-1], through=padded).stdout
    assert piped.splitlines()[0] == halocline(*meshing(halocline, plate)).stdout.splitlines()[0]


def boundless(file):
    file.create_dataset("u", (2**40, 2**40), "f8", chunks=(8, 8))


def crumbs(file):
    file.create_dataset("u", (2**27,), "f8", chunks=(1,))


def one_huge_chunk(file):
    file.create_dataset("u", (2,), "f8", maxshape=(None,), chunks=(2**28,), compression="gzip")


def filtered(file, *filters):
    creation = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    creation.set_chunk((2,))
    for number in filters:
        creation.set_filter(number, h5py.h5z.FLAG_OPTIONAL, (1,))
    space = h5py.h5s.create_simple((2,))
    dataset = h5py.h5d.create(file.id, b"u", h5py.h5t.NATIVE_DOUBLE, space, creation)
    dataset.write_direct_chunk((0,), zlib.compress(zlib.compress(bytes(16))))


def packed_twice(file):
    filtered(file, h5py.h5z.FILTER_DEFLATE, h5py.h5z.FILTER_DEFLATE)


def nested(file):
    file["g/" * 40 + "u"] = [1.0, 2.0]


def many_axes(file):
    file["u"] = np.zeros((1,) * 9)


COSTLY_ARRAYS = {
    boundless: "more than 2^50 values",
    crumbs: "over 2^20 chunks that were never written",
    one_huge_chunk: "compressed chunks of over 1 GiB",
    packed_twice: "is compressed twice",
    nested: "nested more than 32 deep",
    many_axes: "at most 8 axes",
}


@pytest.mark.parametrize("fill", COSTLY_ARRAYS)
def test_small_files_cannot_claim_much(halocline, refusal, fill):
    with h5py.File("a.h5", "w") as file:
        fill(file)
    assert COSTLY_ARRAYS[fill] in refusal(*reading(halocline, "a.h5"))


def test_no_filter_plugin_is_loaded(halocline, refusal, tmp_path):
    with h5py.File("a.h5", "w") as file:
        filtered(file, 300)
    source = 'int creat();__attribute__((constructor)) void f(void) { creat("loaded", 0600); }'
    build = ["cc", "-w", "-shared", "-fPIC", "-o", "libplugin.so", halocline.write("p.c", source)]
    subprocess.run(build, check=True)
    message = refusal(*reading(halocline, "a.h5"), env={"HDF5_PLUGIN_PATH": str(tmp_path)})
    assert "needs a plugin" in message
    assert not (tmp_path / "loaded").exists()


@pytest.mark.usefixtures("refusal")
def test_a_user_block_and_compression_need_nothing(halocline):
    with h5py.File(SNAPSHOT) as old, h5py.File("packed.h5", "w", userblock_size=2048) as new:
        new.attrs.update(old.attrs)
        for name, item in old.items():
            if isinstance(item, h5py.Group):
                old.copy(item, new)
            else:
                new.create_dataset(name, data=item, compression="gzip", shuffle=True)
    halocline("diff", "packed.h5", SNAPSHOT)


def test_results_cannot_claim_much(halocline, refusal):
    with h5py.File("probes.h5", "w") as file:
        file.create_dataset("time", (2**36,), "f8", chunks=(2**20,))
        file.create_dataset("p", (2**36, 1), "f8", chunks=(2**20, 1))
    assert "claim over 4096 times the size" in refusal(*comparing(halocline, "probes.h5"))
    with h5py.File("probes.h5", "w") as file:
        file["time"], file["p"] = [0.0], [[0.0]]
        for number in range(10000):
            file[f"p{number}"] = file["p"]
    assert "more than 10000 arrays" in refusal(*comparing(halocline, "probes.h5"))


def test_a_run_writes_no_more_probes_than_can_be_read(halocline, tmp_path):
    probes = "".join(f"probe p{number} = t\n" for number in range(10001))
    model = halocline.write("many.halo", "grid 2\nfield u = 0\nstep { u += 1 }\n" + probes)
    message = halocline.error("run", model, "--steps", 1, "--output", "many", *ONE_CORE)
    assert "holds at most 10000 probes" in message
    assert not (tmp_path / "many").exists()


def test_hdf5_itself_says_nothing_of_a_damaged_file(refusal):
    with Path(SNAPSHOT).open("r+b") as file:
        file.seek(100)
        file.write(b"X")
    assert len(refusal("diff", "out", "out").splitlines()) == 1


def test_a_checkpoint_holds_only_what_its_file_does(refusal, tmp_path):
    with h5py.File(SNAPSHOT, "r+") as file:
        file.create_dataset("checkpoint/notes", (), f"S{2**30 - 2**20}")
    seal(tmp_path / SNAPSHOT)
    assert "'notes' is not a plain dataset" in refusal(*resuming())


@pytest.mark.parametrize("name", ["u", "checkpoint/model"])
@pytest.mark.parametrize("how", ["stored", "virtual", "soft"])
def test_a_resumed_run_opens_no_other_file(refusal, tmp_path, name, how):
    os.mkfifo("other")  # which would never let go
    with h5py.File(SNAPSHOT, "r+") as file:
        shape, kind = file[name].shape or (1,), file[name].dtype
        del file[name]
        if how == "stored":
            file.create_dataset(name, shape, kind, external=[("other", 0, 2**20)])
        elif how == "virtual":
            layout = h5py.VirtualLayout(shape, kind)
            layout[...] = h5py.VirtualSource("other", "u", shape)
            file.create_virtual_dataset(name, layout)
        else:
            file["door"] = h5py.ExternalLink("other", "/")
            file[name] = h5py.SoftLink("/door/u")
    seal(tmp_path / SNAPSHOT)
    message = refusal(*resuming())
    assert any(why in message for why in ("another file", "not a plain dataset", "has changed"))
    assert "another file" in refusal("diff", "out", "out")


@pytest.mark.parametrize("where", ["options__mesh", "settings__rate"])
def test_paths_in_a_snapshot_must_be_of_files_that_it_knows(halocline, refusal, where):
    forge(**{where: halocline.write("private.csv", "12345\n")})
    message = refusal(*resuming())
    assert "private.csv is not one that it read" in message
    assert "12345" not in message


def test_a_file_that_states_no_size_is_not_read(halocline, refusal):
    """Its checksum is that of an empty file, which any snapshot could vouch for."""
    assert "is empty" in refusal(*meshing(halocline, "/proc/version"))


@pytest.mark.usefixtures("refusal")
def test_strays_in_a_folder_neither_hold_up_a_run_nor_spoil_its_series(halocline, tmp_path):
    out = tmp_path / "out"
    (out / "monitors.csv").unlink()
    for name in ("monitors.csv", snapshot_name(1)):
        os.mkfifo(out / name)
    with h5py.File(shutil.copy(SNAPSHOT, out / snapshot_name(2)), "r+") as file:
        file.attrs["time"] = np.nan
    forge(settings__rate=ESCAPE)
    assert "\x1b" not in halocline(*resuming("--steps", 6, "--set", "rate=0.1")).stderr
    series = json.loads((out / "run.vtkhdf.series").read_text())
    assert [entry["name"] for entry in series["files"]] == [snapshot_name(5), snapshot_name(6)]


def test_a_line_of_monitors_is_limited(refusal):
    os.truncate("out/monitors.csv", 2**36)
    message = refusal("plot", "out", status=(1, 2))
    assert "is damaged at line 6" in message or "install cairo" in message


@pytest.mark.usefixtures("refusal")
def test_texts_of_a_file_do_not_reach_the_terminal(halocline):
    with h5py.File(SNAPSHOT, "r+") as file:
        file[ESCAPE] = file["u"]
    assert "\x1b" not in halocline("diff", "out", "out").stdout
    assert ESCAPE in json.loads(halocline("diff", "out", "out", "--json").stdout)["fields"]
    plate = (ROOT / "tests/data/mesh/plate_hole.msh").read_text().replace("hole", ESCAPE)
    model = 'mesh "a.msh"\nfield u = 0\nboundary: u neumann(0)\nstep { u = faces(u[across]) }\n'
    halocline.write("a.msh", plate)
    assert "\x1b" not in halocline("check", halocline.write("a.halo", model)).stdout


def test_no_path_enters_the_indices_of_a_sweep(halocline, tmp_path):
    odd = "=é, \"<a>&'"
    shutil.copy(KEPT / "grid.halo", tmp_path / f"{odd}.halo")
    sweep = ("run", f"{odd}.halo", "--sweep", "rate=0.1:1:0.1", "--steps", 1, "--output", odd)
    halocline(*sweep, *ONE_CORE)
    folder, member = tmp_path / odd, tmp_path / odd / "rate=0.1"
    assert (folder / "sweep.csv").read_text().splitlines()[1].startswith("rate=0.1,0.1,")
    items = ET.parse(member / "run.xmf").iterfind(".//DataItem[@Format='HDF']")
    assert {item.text.split(":")[0] for item in items} == {snapshot_name(1)}
    series = json.loads((member / "run.vtkhdf.series").read_text())
    assert series["files"][0]["name"] == snapshot_name(1)

    (folder / "sweep.options").unlink()
    (folder / "sweep.options").symlink_to(tmp_path / halocline.write("private.txt", "12345\n"))
    message = halocline.error(*sweep, *ONE_CORE, "--resume")
    assert "sweep.options is damaged" in message
    assert "12345" not in message

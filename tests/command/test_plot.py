"""halocline plot, judged by the colours in its pictures."""

import h5py
import numpy as np
import pytest

from finished_runs import LAST, copy_run, edit, write_probes

pytestmark = pytest.mark.usefixtures("quick_kernels")


@pytest.fixture(autouse=True)
def cairo(halocline):
    if "drawn with cairo" not in halocline("info").stdout:
        assert "install cairo" in halocline.error("plot", ".", status=1)
        pytest.skip("built without cairo")


def signs(path):
    """1 where a picture is clearly red, and -1 where it is clearly blue."""
    pixels = np.asarray(pytest.importorskip("PIL.Image").open(path).convert("RGB"), int)
    warmth = pixels[..., 0] - pixels[..., 2]
    return np.sign(warmth) * (abs(warmth) > 45)


def plot(halocline, *args):
    return halocline.folder / halocline("plot", *args).stdout.strip()


def gather_of(halocline, *args):
    """The signs inside the frame of a gather that has the page to itself."""
    return signs(plot(halocline, *args))[198:964, 167:1708]


@pytest.mark.parametrize("name", ["box", "line"])
def test_a_folder_gives_the_runs_own_picture(halocline, name):
    folder = copy_run(halocline, name)
    with (folder / "monitors.csv").open("a") as monitors:
        monitors.write("3,3,9")  # as a killed run leaves it
    assert plot(halocline, name).read_bytes() == (folder / "summary.png").read_bytes()


@pytest.mark.parametrize(
    ("name", "words", "sign"),
    [
        ("box", "--slice z", -1),
        ("box", "--slice k=3", 1),
        ("box", "--slice z=10.74", -1),
        ("box", "--slice z=10.75", 1),
        ("box", "--slice z=11", 1),
        ("box", "--field v.x", -1),
        ("box", "--field v(1) --slice x", 1),
        ("box", "--field v --slice y", 1),
        ("cells", "--slice z=0.2", -1),
        ("cells", "--slice z=0.8", 1),
        ("cells", "--field flux --slice x", 1),
    ],
)
def test_the_chosen_field_and_slice_are_shown(halocline, name, words, sign):
    snapshot = copy_run(halocline, name) / LAST
    shown = signs(plot(halocline, snapshot, "--range", "-1:1", *words.split()))
    assert (shown == sign).sum() > 10 * (shown == -sign).sum()


@pytest.mark.parametrize("name", ["box", "cells"])
def test_frames_share_the_range_that_suits_them_all(halocline, name):
    copy_run(halocline, name)
    assert halocline("plot", name, "--frames").stdout == "frames-001/frame-%05d.png\n"
    frames = sorted((halocline.folder / "frames-001").iterdir())
    assert [frame.name for frame in frames] == [f"frame-0000{n}.png" for n in range(3)]
    first = plot(halocline, f"{name}/step-000000000.vtkhdf", "--range", "-4:4")
    assert frames[0].read_bytes() == first.read_bytes()


def test_nothing_is_replaced_unasked(halocline):
    folder = copy_run(halocline, "line")
    mine = halocline.folder / halocline.write("plot-001.png", "mine")
    assert plot(halocline, "line").name == "plot-002.png"
    assert "--overwrite" in halocline.error("plot", "line", "--output", mine)
    assert ".png" in halocline.error("plot", "line", "--output", folder / LAST, "--overwrite")
    halocline.error("plot", "line", "--field", "w", "--output", mine, "--overwrite")
    assert mine.read_text() == "mine"
    halocline("plot", "line", "--output", mine, "--overwrite")
    assert mine.read_bytes().startswith(b"\x89PNG")

    film = halocline.folder / "film"
    film.mkdir()
    for name in "frame-00007.png", "frame-notes.png":
        (film / name).touch()
    assert "already has frames" in halocline.error("plot", "line", "--frames", "--output", film)
    halocline("plot", "line", "--frames", "--output", film, "--overwrite")
    assert sorted(file.stem[-2:] for file in film.iterdir()) == ["00", "01", "02", "es"]


@pytest.mark.parametrize(
    ("name", "words", "message"),
    [
        ("box", "--field w", "no field 'w'; it has u, v (v.x to v.z)"),
        ("box", "--field v(3)", "no field 'v(3)'"),
        ("box", "--slice z=9", "z runs from 10 to 11"),
        ("box", "--slice i=8 --frames", "i runs from 0 to 7"),
        ("box", "--range 1:1", "must rise"),
        ("box", "--probe p", "no probes"),
        ("line", "--slice x", "1D grid, which has no such slice"),
        ("cells", "--slice k=1", "a mesh has no index k"),
    ],
)
def test_what_cannot_be_drawn_is_refused(halocline, name, words, message):
    folder = copy_run(halocline, name)
    assert message in halocline.error("plot", name, *words.split())
    assert list(halocline.folder.iterdir()) == [folder]


@pytest.mark.parametrize(
    ("table", "value"),
    [
        ("VTKHDF/Connectivity", 10**6),
        ("VTKHDF/Offsets", 0),
        ("VTKHDF/FaceConnectivity", -1),
        ("VTKHDF/PolyhedronToFaces", 10**6),
        ("VTKHDF/Types", 12),
        ("VTKHDF/Points", np.nan),
        ("mesh/first_side", 10**6),
    ],
)
def test_a_damaged_mesh_is_refused(halocline, table, value):
    with edit(copy_run(halocline, "cells")) as file:
        file[table][5] = value
    assert "is damaged" in halocline.error("plot", "cells", "--field", "flux")


@pytest.mark.any_mpi
def test_one_rank_draws(halocline):
    copy_run(halocline, "line")
    assert halocline("plot", "line", ranks=2).stdout == "plot-001.png\n"
    assert len(list(halocline.folder.glob("*.png"))) == 1


def test_a_gather_keeps_a_wavelet_far_shorter_than_a_pixel(halocline):
    values = np.zeros((40000, 30))
    values[10000:10003, :15] = [[-0.5], [1], [-0.5]]
    values[30000:30003, 15:] = [[0.5], [-1], [0.5]]
    shown = gather_of(halocline, write_probes(halocline.folder / "p.h5", range(40000), p=values))
    for sign, place in (1, (0.25, 0.25)), (-1, (0.75, 0.75)):
        middle = np.argwhere(shown == sign).mean(axis=0) / shown.shape
        np.testing.assert_allclose(middle, place, atol=0.01)


def test_a_gather_follows_time_and_position_and_shows_weak_echoes(halocline):
    times = np.linspace(0, 1, 500) ** 2
    positions = np.c_[np.ones(2000), np.linspace(5, 0, 2000)]
    values = np.zeros((500, 2000, 2))
    values[times < 0.02, :, 0] = np.where(positions[:, 1] < 1, -100, 100)
    values[times > 0.5, :, 0] = np.where(positions[:, 1] < 1, -1, 1)
    shown = gather_of(
        halocline, write_probes(halocline.folder / "p.h5", times, positions, p=values)
    )
    assert not shown[30:375].any()
    assert (shown[390:, :300] == -1).all()
    assert (shown[390:, 315:] == 1).all()


def test_probes_join_the_picture_of_a_folder(halocline):
    folder = copy_run(halocline, "line")
    write_probes(folder / "probes.h5", [0, 2], few=[[0, 1], [1, 0]], many=[[1] * 9, [-1] * 9])
    both, traces = signs(plot(halocline, "line")), signs(plot(halocline, "line", "--probe", "few"))
    assert (both[200:570, 1150:1700] == 1).all()
    assert (both[590:960, 1150:1700] == -1).all()
    assert traces[220:330, 1270:1300].max() == 1  # the second point's red line starts high
    assert traces[220:330, 1810:1840].min() == -1
    assert "it has few, many" in halocline.error("plot", "line", "--probe", "none")
    with h5py.File(folder / "probes.h5", "r+") as file:
        file["time"][1] = -1
    assert "out of order" in halocline.error("plot", "line")


def test_a_sweep_shows_its_runs_side_by_side(halocline):
    folder = halocline.folder
    for value, steps in (3, 100), (2, 100), (1, 50):
        (folder / f"a={value}").mkdir()
        trace = np.full((steps, 1), (-1.0) ** value)
        write_probes(folder / f"a={value}/probes.h5", range(steps), trace=trace)
    halocline.write("sweep.csv", "folder,a\na=3,3\na=2,2\na=1,1\n")
    shown = gather_of(halocline, ".")
    assert shown[[200, 600]][:, [250, 750, 1250]].tolist() == [[-1, 1, -1], [0, 1, -1]]
    halocline.write("sweep.csv", "folder,a,m\nnone,1,5\nnone,2,6\n")
    assert (signs(plot(halocline, "."))[540:620, 950:1050] == -1).any()  # the monitor's blue line
    halocline.write("sweep.csv", "folder,a\n../a=1,1\n")
    assert "no folder beside it" in halocline.error("plot", ".")
    halocline.write("sweep.csv", "folder,a\na=1,1\na=2,two\n")
    assert "damaged at line 3" in halocline.error("plot", ".")

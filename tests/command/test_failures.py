"""Models as people save them, and runs that cannot go on."""

import itertools
import re

import numpy as np
import pytest

from reference.gray_scott import laplace

pytestmark = pytest.mark.usefixtures("quick_kernels")

HEAT = """\
# Heat on a ring; stable up to a rate of 0.25.
grid 24, 18
precision f32
param rate = 0.2
param steps = 20
field calm = 1
field u = i == 17 and j == 11
boundary periodic
step {
  u += rate * (u[X] + u[-X] + u[Y] + u[-Y] - 4 * u)
}
"""


@pytest.mark.parametrize(
    "saved",
    [HEAT.replace("\n", "\r\n"), "\ufeff" + HEAT, HEAT.rstrip(), HEAT.replace("  ", "\t")],
    ids=["crlf", "byte_order_mark", "no_last_newline", "tabs"],
)
def test_editors_make_no_difference(halocline, saved):
    plain = halocline.run(halocline.write("plain.halo", HEAT), "--no-output")
    other = halocline.run(halocline.write("my model (2).halo", saved), "--no-output")
    assert other["checksums"] == plain["checksums"]


def test_utf16_is_named(halocline):
    assert "UTF-16" in halocline.error("run", halocline.write("m.halo", HEAT.encode("utf-16")))


@pytest.mark.any_mpi
@pytest.mark.parametrize(("command", "ranks"), [("check", 1), ("run", 3)])
def test_wrong_model_shows_the_place(halocline, command, ranks):
    model = halocline.write("m.halo", HEAT.replace("rate * (", "rote * (").replace("\n", "\r\n"))
    first, line, caret = halocline.error(command, model, ranks=ranks).splitlines()[:3]
    assert re.search(r"m\.halo:10:8: .*rote.*rate", first)
    assert caret.index("^") == line.index("rote")
    assert [path.name for path in halocline.folder.iterdir()] == [model]


@pytest.mark.parametrize("ranks", [1, 3])
def test_size_that_cannot_fit_is_refused(halocline, backend, ranks):
    args = ("run", "jacobi", "--backend", backend, "--size", "4194304x4194304")
    message = halocline.error(*args, ranks=ranks, status=1)
    # Two copies of 2^44 floats are 128 TiB; ghosts may add a tenth, and snapshots a third copy.
    needed = float(re.search(r"([\d.]+) TiB", message)[1])
    assert 128 <= needed <= 1.1 * 128 + 64
    assert not list(halocline.folder.iterdir())


def first_overflow(rate):
    """The step and cell at which HEAT's largest term, the Laplacian, leaves the range of f32."""
    u = np.zeros((18, 24))
    u[11, 17] = 1
    for step in itertools.count(1):
        if len(cells := np.argwhere(abs(laplace(u)) > np.finfo(np.float32).max)):
            return step, cells[0]
        u += rate * laplace(u)


@pytest.mark.any_mpi
def test_blow_up_names_field_step_and_cell(halocline, backend):
    args = ("run", halocline.write("m.halo", HEAT), "--backend", backend, "--set", "rate=0.5")
    args += ("--steps", 1000, "--report", 1, "--every", 50, "--json")
    alone = halocline(*args, "--output", "alone", status=1)
    assert alone.stdout == ""
    message = alone.stderr.splitlines()[-1]

    step, (j, i) = first_overflow(rate=0.5)
    assert re.search(rf"'u' is infinite .*step {step}\b.*cell \({i}, {j}\)", message)
    assert "step-000000050.vtkhdf" in alone.stderr
    assert np.isfinite(halocline.snapshot("alone")["u"]).all()

    split = halocline.error(*args, "--output", "split", "--split", "2x2", ranks=3, status=1)
    assert message in split


def test_nan_in_the_input_is_refused(halocline, backend):
    start = np.zeros((17, 30))
    start[5, 20] = np.nan
    np.save(halocline.folder / "start.npy", start)
    message = halocline.error(
        *("run", "jacobi", "--backend", backend, "--size", "30x17", "--precision", "f64"),
        *("--set", "tol=1e-3", "--load", "a=start.npy", "--no-output"),
    )
    assert re.search(r"'a'.* is NaN at cell \(20, 5\)", message)


def test_nan_does_not_pass_for_convergence(halocline, backend):
    model = HEAT + "monitor peak = max(u)\nstop when peak <= 1e-3\n"
    model = halocline.write("m.halo", model.replace("u += ", "u += sqrt(3 - n) + "))
    message = halocline.error("run", model, "--backend", backend, "--no-output", status=1)
    assert "'u' is NaN" in message


def test_gpu_that_is_asked_for_is_not_replaced_by_the_cpu(halocline):
    hidden = {"CUDA_VISIBLE_DEVICES": ""}
    args = ("jacobi", "--size", "30x17", "--no-output")
    message = halocline.error("run", *args, "--backend", "cuda", env=hidden, status=1)
    assert re.search("CUDA|GPU", message)
    assert halocline.run(*args, env=hidden)["backend"] == "cpu"

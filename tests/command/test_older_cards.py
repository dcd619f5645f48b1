"""The kernels' branches for older cards, and the way through PTX, on whatever GPU is here.

NVRTC is made to say that it knows only its oldest card. The driver then compiles that PTX for the
real one. CUDA_HOME picks the release: the oldest card of 13 is sm_75, of 12 sm_50, and of 11 sm_35.
"""

import os
import re
import subprocess
from pathlib import Path

import pytest

TOOLKIT = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"))

RELEASES = ["libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2"]
ONLY_THE_OLDEST = "int nvrtcGetNumSupportedArchs(int *count) { *count = 1; return 0; }"

EXTREMES = """
grid 70, 9; precision f32; boundary periodic; param steps = 3
field u = (i % 3 - 1) * (j % 2); field low = 0; field high = 0; field lost = 0
step {
  low, high = min(u, -u[X]), max(-u, u[Y])
  let either = (min(u / u[X], u[Y]), max(u[Y], u / u[X]))
  lost = total(either != either)
}
"""


@pytest.fixture(scope="module")
def older_nvrtc(tmp_path_factory):
    """The environment in which it is found first."""
    found = [path for name in RELEASES for path in TOOLKIT.glob(f"lib*/{name}")]
    if not found:
        pytest.skip(f"NVRTC is not in {TOOLKIT}")
    real, folder = found[0], tmp_path_factory.mktemp("nvrtc")

    def link(name, source, *options):
        command = ["cc", "-shared", "-fPIC", *options, "-xc", "-", "-o", name]
        subprocess.run(command, input=source, text=True, cwd=folder, check=True)

    # Its other functions come from the real one, which it can depend on only by a whole path.
    link("path.so", "", f"-Wl,-soname,{real}")
    for name in RELEASES:
        link(name, ONLY_THE_OLDEST, "-Wl,--no-as-needed", "./path.so")
    folders = [folder, real.parent, *filter(None, [os.environ.get("LD_LIBRARY_PATH")])]
    return {"LD_LIBRARY_PATH": os.pathsep.join(map(str, folders))}


@pytest.mark.parametrize(
    ("problem", "shape"),
    [
        ("maxwell --size 301x203 --steps 150 --fuse 6", "driver=1,cells=4,rings=1"),
        ("diffusion --steps 30 --fuse 4", "driver=3"),
        ("heat3d --size 70x41x33 --steps 9 --fuse 3", "driver=1"),
        ("wave3d --size 40x21x19 --steps 5 --fuse 1", "driver=2"),
        ("jacobi --size 61x47 --set tol=1e-2", ""),
        ("poisson_voronoi --size 9x8x7", ""),
        ("extremes.halo", ""),
    ],
)
@pytest.mark.usefixtures("gpu")
def test_they_have_the_bits_of_a_cpu(halocline, older_nvrtc, problem, shape):
    halocline.write("extremes.halo", EXTREMES)
    halocline.cache = halocline.folder / "kernels"
    cpu = halocline.run(*problem.split(), "--backend", "cpu", "--no-output")
    environment = {**older_nvrtc, "HALOCLINE_SHAPE": shape}
    gpu = halocline.run(*problem.split(), "--backend", "cuda", "--no-output", env=environment)
    kernels = b"".join(path.read_bytes() for path in halocline.cache.glob("*.kernel"))
    (card,) = set(re.findall(rb"\.target sm_(\d+)", kernels))
    assert int(card) < 80
    assert gpu["checksums"] == cpu["checksums"]
    assert gpu["monitors"] == cpu["monitors"]

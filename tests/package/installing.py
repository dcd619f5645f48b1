"""What the tests of the packages share. HALOCLINE_BUILD names the build folder (default build)."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

from command.conftest import ENVIRONMENT, LAUNCHER_ENVIRONMENT, ROOT, TIMEOUT

BUILD = Path(os.environ.get("HALOCLINE_BUILD", ROOT / "build")).resolve()
CACHE = Path(os.environ.get("HC_TEST_CACHE") or BUILD / "test-cache").resolve()
HERE = Path(__file__).parent
EXAMPLES = [
    path.relative_to(ROOT / "examples").with_suffix("") for path in ROOT.glob("examples/**/*.c")
]
WITHOUT_CUDA = "-DCMAKE_CUDA_COMPILER=NOTFOUND"  # looking for it takes seconds


def setting(name):
    """A value from the build's CMake cache."""
    return re.search(rf"^{name}:\w+=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.M)[1]


def call(*args, status=0, cwd=None, **env):
    """What a program prints. It must exit with `status`."""
    words = list(map(str, args))
    shared = {"HALOCLINE_CACHE": CACHE, "OMP_NUM_THREADS": "1"}
    process = subprocess.run(
        words,
        cwd=cwd,
        env={**ENVIRONMENT, **LAUNCHER_ENVIRONMENT, **os.environ, **shared, **env},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
        check=False,
    )
    assert process.returncode == status, f"{shlex.join(words)}\n{process.stdout}{process.stderr}"
    return process.stderr if status else process.stdout


def on_two_ranks(*args):
    return setting("MPIEXEC_EXECUTABLE"), "-n", 2, *args


def build(source, folder, *options):
    call("cmake", "-S", source, "-B", folder, WITHOUT_CUDA, *options)
    call("cmake", "--build", folder, "--parallel", os.cpu_count())


def check_maxwell(*command, folder):
    """The command runs Maxwell in `folder`, and gets the bits of the one in the build folder."""
    run = shlex.split("run maxwell --size 64x64 --steps 50 --backend cpu --fuse 1 --json")
    expected = json.loads(call(BUILD / "halocline", *run, "--no-output"))
    assert json.loads(call(*command, *run, cwd=folder))["checksums"] == expected["checksums"]
    assert (folder / "runs/maxwell-001/step-000000050.vtkhdf").exists()


def check_examples(folder, **env):
    """Each example checks its own answer."""
    assert EXAMPLES
    for example in EXAMPLES:
        assert "largest" in call(folder / example, cwd=folder, **env)

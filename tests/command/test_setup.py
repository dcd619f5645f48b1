"""scripts/setup, on a pretend machine: every tool that it could call is a stand-in."""

import shutil
import subprocess

import pytest

from conftest import ROOT

# Each thing named in the file `missing` is absent until apt-get installs something.
TOOLS = {
    "cc": 'read -r line; for m in $(cat missing); do case $line in *"<$m>"*) exit 1; esac; done',
    "mpicc": "! grep -qx mpicc missing",
    "pkg-config": '! grep -qx "$2" missing',
    "python": '! grep -qx "${2#import }" missing',
    "cmake": "true",
    "fc-list": "echo a font",
    "id": "echo $USER_ID",
    "sudo": '[ -n "$MAY_SUDO" ] && { [ "$1" = -n ] || "$@"; }',
    "apt-get": '[ "$2" = update ] || { echo "$@" >installed; : >missing; }',
}


@pytest.fixture
def set_up(tmp_path):
    """Returns the process, and the packages that it installed."""
    for name, script in TOOLS.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    for name in ("cat", "dirname", "env", "grep"):
        (tmp_path / name).symlink_to(shutil.which(name))

    def set_up(missing, *args, **env):
        (tmp_path / "missing").write_text("\n".join(["mpi.h", *missing.split()]))
        (tmp_path / "installed").touch()
        process = subprocess.run(
            [ROOT / "scripts" / "setup", *args],
            cwd=tmp_path,
            env={"PATH": tmp_path, "PYTHON": "python", "USER_ID": "0", **env},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        return process, (tmp_path / "installed").read_text().split()[3:]

    return set_up


def test_installs_nothing_beside_another_mpi_nor_for_tests_not_asked_for(set_up):
    process, installed = set_up("cmocka pytest")
    assert (process.returncode, process.stdout + process.stderr, installed) == (0, "", [])


def test_accepts_an_xxhash_that_only_pkg_config_knows(set_up):
    process, _ = set_up("xxhash.h", USER_ID="1000")
    assert (process.returncode, process.stderr) == (0, "")


@pytest.mark.parametrize("user", [{}, {"USER_ID": "1000", "MAY_SUDO": "1"}], ids=["root", "sudo"])
def test_installs_what_is_missing_and_says_so(set_up, user):
    process, installed = set_up("mpicc cairo cmocka h5py", "test", **user)
    packages = "libopenmpi-dev openmpi-bin libcmocka-dev python3-h5py libcairo2-dev"
    assert (process.returncode, installed) == (0, packages.split())
    assert process.stdout == f"Installing with apt: {packages}\n"


@pytest.mark.parametrize(
    ("missing", "package", "status"),
    [("xxhash.h libxxhash", "libxxhash-dev", 1), ("cairo", "libcairo2-dev", 0)],
)
def test_without_root_lists_packages_and_fails_only_for_required(set_up, missing, package, status):
    process, installed = set_up(missing, USER_ID="1000")
    assert (process.returncode, installed) == (status, [])
    assert package in process.stderr

"""Halocline as part of another project, which fetches it from a git URL."""

import json
import shutil

from installing import HERE, ROOT, build, call, check_examples, check_maxwell, setting


def commit_checkout(folder):
    """A repository of the files as they are now, whether or not they have been committed."""
    listed = call("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    call(*git, "init", "--initial-branch=main")
    call(*git, "add", "--all")
    call(*git, "commit", "--no-gpg-sign", "--message=Copy the checkout")
    return folder.as_uri()


def test_a_fetched_halocline_runs_and_keeps_to_itself(tmp_path):
    folder = tmp_path / "built here"
    build(
        HERE / "fetching",
        folder,
        f"-DREPOSITORY={commit_checkout(tmp_path / 'repository')}",
        f"-DMPI_C_COMPILER={setting('MPI_C_COMPILER')}",
        "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
    )
    check_maxwell(folder / "_deps/halocline-build/halocline", folder=tmp_path)
    check_examples(folder / "examples")

    commands = json.loads((folder / "compile_commands.json").read_text())
    (heat,) = (entry["command"] for entry in commands if entry["file"].endswith("/heat.c"))
    assert heat.count(" -I") == 1
    assert not any(flag in heat for flag in (" -D", " -f", " -O", " -W", " -std"))

    call("cmake", "--install", folder, "--prefix", tmp_path / "prefix")
    assert not (tmp_path / "prefix").exists()

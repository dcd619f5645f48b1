"""Halocline as part of another project, which fetches it from a git URL."""

import json

from installing import HERE, ROOT, build, call, check_examples, check_maxwell, setting


def test_a_fetched_halocline_runs_and_keeps_to_itself(tmp_path):
    repository, folder = tmp_path / "repository", tmp_path / "built here"
    call(ROOT / "scripts/snapshot", repository)
    build(
        HERE / "fetching",
        folder,
        f"-DREPOSITORY={repository.as_uri()}",
        f"-DMPI_C_COMPILER={setting('MPI_C_COMPILER')}",
        "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
        "-DSKBUILD=2",  # as when pip builds that project
    )
    check_maxwell(folder / "_deps/halocline-build/halocline", folder=tmp_path)
    check_examples(folder / "examples")

    commands = json.loads((folder / "compile_commands.json").read_text())
    (heat,) = (entry["command"] for entry in commands if entry["file"].endswith("/heat.c"))
    assert heat.count(" -I") == 1
    assert not any(flag in heat for flag in (" -D", " -f", " -O", " -W", " -std"))

    call("cmake", "--install", folder, "--prefix", tmp_path / "prefix")
    assert not (tmp_path / "prefix").exists()

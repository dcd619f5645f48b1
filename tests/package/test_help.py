"""The man page, and completion in real shells."""

import os
import pty
import re
import select
import shutil
import subprocess

import pytest
from installing import BUILD, TIMEOUT, call


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("help") / "a prefix"
    call("cmake", "--install", BUILD, "--prefix", prefix, "--component", "Halocline_Runtime")
    return prefix


@pytest.fixture(scope="module")
def helps(prefix):
    """Each command's help."""
    program = prefix / "bin/halocline"
    commands = re.findall(r"^  ([a-z]+)  ", call(program, "--help"), re.M)
    assert "run" in commands
    return {command: call(program, command, "--help") for command in commands}


def test_the_man_page_has_every_line_of_the_help(prefix, helps):
    if not shutil.which("groff"):
        pytest.skip("needs groff")
    groff = ["groff", "-k", "-man", "-ww", prefix / "share/man/man1/halocline.1"]
    assert subprocess.run([*groff, "-z"], capture_output=True, check=True).stderr == b""
    page = " ".join(call(*groff, "-Tascii", "-P-cbou", "-rLL=999n").split())
    for line in "".join(helps.values()).splitlines():
        assert " ".join(line.removeprefix("Usage:").split()) in page
    assert "ENVIRONMENT HALOCLINE_" in page


def test_each_command_offers_the_options_of_its_help(prefix, helps):
    for command, text in helps.items():
        offered = call(
            prefix / "share/halocline/candidates", prefix / "bin/halocline", command, "-"
        )
        assert offered.split() == re.findall(r"^  (--[\w-]+)", text, re.M)


SHELLS = {
    "bash": (
        ["bash", "--norc", "--noprofile"],
        '. "$SHARE/bash-completion/completions/halocline"',
    ),
    "zsh": (
        ["zsh", "--no-rcs"],
        'fpath+=("$SHARE/zsh/site-functions"); bindkey -e; autoload -U compinit; compinit -uD',
    ),
}


@pytest.fixture(scope="module", params=SHELLS)
def complete(request, prefix, tmp_path_factory):
    """Types the arguments of the command and a tab, and returns what the line has become."""
    command, set_up = SHELLS[request.param]
    if not shutil.which(command[0]):
        pytest.skip(f"needs {command[0]}")
    folder = tmp_path_factory.mktemp("work")
    (folder / "mine.halo").write_text("param alpha = 1; param beta = 2 # param gamma\nfield heat\n")
    for name in ("mine.csv", "start.npy", "two words.halo", "older/result", "old.txt"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).touch()

    terminal, device = pty.openpty()
    path = f"{prefix}/bin:{os.environ['PATH']}"
    # As in the shell of a cluster job, the rank is set but no MPI can start.
    env = {
        "PATH": path,
        "SHARE": prefix / "share",
        "HOME": folder,
        "TERM": "vt100",
        "PMI_RANK": "1",
    }
    streams = {"stdin": device, "stdout": device, "stderr": device}
    shell = subprocess.Popen(["setsid", "--ctty", *command], cwd=folder, env=env, **streams)

    def answer(keys):
        os.write(terminal, keys.encode())
        seen = ""
        while not (found := re.search(r"@@(.*)@@", seen)):
            assert select.select([terminal], [], [], TIMEOUT)[0], seen
            seen += os.read(terminal, 4096).decode()
        return found[1]

    answer(f"{set_up}; M=@; show() {{ shift; echo $M$M$*$M$M; }}; show nothing\n")
    yield lambda typed: answer(f"halocline {typed}\t\x01show \n")  # Ctrl-A goes to the start
    shell.kill()
    shell.wait()
    os.close(terminal)
    os.close(device)


@pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("ch", "check"),
        ("--ver", "--version"),
        ("run gray", "run gray_scott"),
        ("run min", "run mine.halo"),
        ("run two", "run two words.halo"),
        ("run two\\ w", "run two words.halo"),
        ("run ~/min", "/mine.halo"),
        ("run --json --steps 5 cav", "cavity"),
        ("run maxwell cav", "cav"),
        ("models seis", "seismic"),
        ("run maxwell --no-ove", "--no-overlap"),
        ("plot --no-ove", "--no-ove"),
        ("run maxwell --backend cu", "cuda"),
        ("run maxwell --precision=f3", "--precision=f32"),
        ("run maxwell --transport nv", "nvshmem"),
        ("run maxwell --mesh ji", "jittered"),
        ("run maxwell --steps st", "--steps st"),
        ("run maxwell --output ol", "older"),
        ("run maxwell --set freq", "frequency="),
        ("run mine.halo --sweep be", "beta="),
        ("run mine.halo --set ga", "--set ga"),
        ("run mine.halo --sweep beta=1:1:3 --load he", "heat="),
        ("run mine.halo --load heat=sta", "heat=start.npy"),
        ("diff older older/re", "older/result"),
    ],
)
def test_completes(complete, typed, completed):
    assert complete(typed).rstrip("/").endswith(completed)

"""Every fenced block of the manual is tried, page by page and in order, in a scratch folder.

    no language   A model, which is run for two steps. A fragment is only checked, and so is a
                  file, which is left for the page's commands to run.
    console       Commands after `$ `, run as written. They must print what is shown, where `...`
                  stands for any text, and fail only if that has a line starting `halocline: `.
    sh            Commands, which must succeed. Their runs are made smaller; see stand_ins.py.
    python        Run, with the names of the page's earlier blocks.
    c             Compiled, without warnings.

A line `<!-- given: ... -->` before a fragment supplies what it leaves out: the rest of a model, or
the parameters of a C function around it. A block that opens with `# NAME.EXT: ` is saved as that
file. Any other block fails, unless it is in FORMULAS or repeats a page that has its own tests.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

from conftest import BINARY, ENVIRONMENT, LAUNCHER_ENVIRONMENT, MPIEXEC, QUICK_CC, ROOT, TIMEOUT

ALL_PAGES = [ROOT / name for name in ("README.md", "CHANGELOG.md", "editors/README.md")]
ALL_PAGES += sorted(ROOT.glob("docs/*.md"))
TESTED_ELSEWHERE = [page for page in ALL_PAGES if page.name in ("install.md", "python.md")]
FORMULAS = ("∂lnρ/∂t = ", "T = max(C + P, ")  # noqa: RUF001

# Commands can start only these, so none installs anything or leaves the machine.
STAND_INS = ["halocline", "mpirun", "srun", "sbatch", "ffmpeg", "make"]
TOOLS = ["awk", "cat", "cut", "grep", "head"]

C_HEADERS = ["mpi.h", "stdio.h", "halocline/halocline.h", "halocline/halo.h"]

FENCED = re.compile(
    r"^(?: *<!-- given: (?P<given>[^\n]*) -->\n)?"
    r"[ >]*(?P<fence>```+|~~~+)(?P<language>[^\n]*)\n(?P<text>.*?)^[ >]*(?P=fence) *$",
    re.MULTILINE | re.DOTALL,
)


class Block(NamedTuple):
    place: str
    language: str
    given: str
    text: str


def name_of(page):
    return str(page.relative_to(ROOT))


def blocks_of(page):
    text = page.read_text()
    for found in FENCED.finditer(text):
        place = name_of(page) + ":" + str(text.count("\n", 0, found.start("fence")) + 1)
        yield Block(place, found["language"], found["given"], textwrap.dedent(found["text"]))


def file_name(block):
    named = re.match(r"(?:#!.*\n)?# (\w+\.\w+): ", block.text)
    return named and named[1]


def prose_of(page):
    return FENCED.sub("", page.read_text())


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """The folder that is the commands' whole PATH."""
    folder = tmp_path_factory.mktemp("programs")
    script = shlex.join([sys.executable, "-S", str(Path(__file__).with_name("stand_ins.py"))])
    for name in STAND_INS:
        (folder / name).write_text(f'#!/bin/sh\nexec {script} {name} "$@"\n')
        (folder / name).chmod(0o755)
    for name in TOOLS:
        (folder / name).symlink_to(shutil.which(name))
    return folder


class Reader:
    """Follows one page, in the current folder."""

    def __init__(self, programs, cache):
        self.programs = programs
        self.cache = cache
        self.python_names = {}
        Path("build").symlink_to(programs)
        Path("receivers.csv").write_text("2, 2\n4, 2\n")
        np.save("traces.npy", np.ones((5, 2)))
        np.save("speed.npy", np.ones((3, 4)))

    def shell(self, commands, *, smaller, fails=False):
        settings = {
            "binary": str(BINARY),
            "launcher": MPIEXEC,
            "environment": {
                **LAUNCHER_ENVIRONMENT,
                **ENVIRONMENT,
                "PATH": os.environ["PATH"],
                "HALOCLINE_CACHE": str(self.cache),
                "HALOCLINE_CC": QUICK_CC,
                "OMP_NUM_THREADS": "1",
            },
            "root": str(ROOT),
            "smaller": smaller,
        }
        process = subprocess.run(
            [shutil.which("bash"), "-e", "-o", "pipefail", "-c", commands],
            env={**os.environ, "PATH": str(self.programs), "MANUAL": json.dumps(settings)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=TIMEOUT,
            check=False,
        )
        assert bool(process.returncode) == fails, f"{commands}\n{process.stdout}"
        return process.stdout

    def model(self, block):
        Path("block.halo").write_text(f"{block.given or ''}\n{block.text}")
        is_run_here = not block.given and not file_name(block)
        command = "run block.halo --no-output" if is_run_here else "check block.halo"
        self.shell(f"halocline {command}", smaller=True)

    def console(self, block):
        before, *entries = re.split(r"^\$ ", block.text, flags=re.MULTILINE)
        assert not before, "output with no command"
        for entry in entries:
            command, shown = entry.split("\n", 1)
            printed = self.shell(command, smaller=False, fails="\nhalocline: " in entry)
            pattern = ".*".join(map(re.escape, re.split(r"^\.\.\.\n|\.\.\.", shown, flags=re.M)))
            assert re.fullmatch(pattern, printed, re.DOTALL), f"{command}\n{printed}"

    def sh(self, block):
        self.shell(block.text, smaller=True)

    def python(self, block):
        exec(compile(block.text, block.place, "exec"), self.python_names)

    def c(self, block):
        source = f"void fragment({block.given})\n{{\n{block.text}}}" if block.given else block.text
        if "#include" not in source:
            source = "".join(f"#include <{header}>\n" for header in C_HEADERS) + source
        # A fragment may stop short of using what it declares.
        warnings = ["-Wall", "-Werror", *(["-Wno-unused"] if block.given else [])]
        folders = [f"-I{ROOT / name}" for name in ("include", "src")]
        Path("block.c").write_text(source)
        compiler = [os.environ.get("MPICC", "mpicc"), "-std=c11", "-c", "block.c"]
        subprocess.run([*compiler, *warnings, *folders], check=True)

    def follow(self, block):
        if name := file_name(block):
            Path(name).write_text(block.text)
        ways = {
            "": self.model,
            "console": self.console,
            "sh": self.sh,
            "python": self.python,
            "c": self.c,
        }
        assert block.language in ways, f"nothing tries a block of {block.language}"
        ways[block.language](block)


def blocks_to_try(page):
    """All but the formulas, and those whose every line the pages with their own tests show too."""
    tested = {
        line
        for other in TESTED_ELSEWHERE
        for block in blocks_of(other)
        for line in block.text.splitlines()
    }
    return [
        block
        for block in blocks_of(page)
        if not block.text.startswith(FORMULAS) and not set(block.text.splitlines()) <= tested
    ]


@pytest.mark.parametrize("page", list(filter(blocks_to_try, ALL_PAGES)), ids=name_of)
def test_blocks_work_as_shown(halocline, programs, monkeypatch, page):
    if "drawn with cairo" not in halocline("info").stdout:
        pytest.skip("built without cairo")
    monkeypatch.chdir(halocline.folder)
    reader = Reader(programs, halocline.cache)
    for block in blocks_to_try(page):
        print(block.place)  # a failure's report ends with its block
        reader.follow(block)


@pytest.mark.parametrize("page", ALL_PAGES, ids=name_of)
def test_no_code_hides_in_the_prose(page):
    assert not re.findall(r"```|~~~|<pre|<!-- given|\n\n {4}.*", prose_of(page))


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", ALL_PAGES, ids=name_of)
def test_links_and_source_paths_lead_somewhere(page):
    prose = prose_of(page)
    paths = re.findall(
        r"`((?:bench|cli|examples|include|models|python|src|tests)/[a-z0-9_./]*)`", prose
    )
    lost = [path for path in paths if not (ROOT / path).exists()]
    for path, anchor in re.findall(
        r"\]\((?!https:)([^)#]*)#?([^)]*)\)", re.sub("`.*?`", "", prose)
    ):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            lost.append(f"{path}#{anchor}")
    assert not lost

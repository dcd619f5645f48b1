"""Stand-ins for the programs that the manual's commands start: `stand_ins.py PROGRAM WORD...`.

They let a command that was written for a cluster run here. MANUAL holds their settings as JSON: the
real `binary`, `launcher` and `environment`, the source's `root`, and whether to make runs
`smaller`, which also puts them on one rank.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

SETTINGS = json.loads(os.environ["MANUAL"])
REAL_ENVIRONMENT = {**os.environ, **SETTINGS["environment"]}
LONGEST_AXIS = 20


def call(*words, **streams):
    process = subprocess.run(words, env=REAL_ENVIRONMENT, text=True, check=False, **streams)
    if process.returncode:
        sys.exit(process.returncode)
    return process.stdout


def take(words, *options):
    """Removes those options from `words`, and returns them with their values."""
    taken = {}
    for option in options:
        if option in words:
            place = words.index(option)
            taken[option] = words[place + 1]
            del words[place : place + 2]
    return taken


def spelt(options):
    return [word for pair in options.items() for word in pair]


def smaller(command, model, *words):
    """The same command for two steps on a small grid. What it replaces goes through `check`."""
    words = list(words)
    large = take(words, "--size", "--steps", "--until", "--backend")
    plan = call(SETTINGS["binary"], "check", model, *spelt(large), stdout=subprocess.PIPE)
    grid = re.search(r"^grid +([\d x]+) cells", plan, re.MULTILINE)
    axes = [int(cells) for cells in grid[1].split("x")] if grid else []
    # A flat model's own size is quick enough, and its points may need it.
    if axes and ("--size" in large or len(axes) == 3):
        words += ["--size", "x".join(str(min(cells, LONGEST_AXIS)) for cells in axes)]
    if re.search(r"^steps ", plan, re.MULTILINE):
        words += ["--steps", "2"]
    quickest = {"--fuse": "1"}
    if command == "bench":
        quickest |= {"--repeats": "1", "--split": "x".join("1" for _ in axes) or "1"}
    quickest.update(take(words, *quickest))
    return [command, model, *words, *spelt(quickest)]


def halocline(*words, launcher=()):
    if not SETTINGS["smaller"]:
        call(*launcher, SETTINGS["binary"], *words)
    else:
        call(SETTINGS["binary"], *(smaller(*words) if words[0] in ("run", "bench") else words))


def mpirun(option, ranks, program, *words):
    assert (option, ranks.isdigit(), Path(program).name) == ("-n", True, "halocline")
    halocline(*words, launcher=[*SETTINGS["launcher"], option, ranks])


def srun(*words):
    start = words.index("halocline")
    for option in words[:start]:
        assert re.fullmatch(r"--[a-z-]+=\S+", option), option
    halocline(*words[start + 1 :])


def sbatch(script):
    subprocess.run(["/bin/sh", "-e", script], check=True)


def ffmpeg(*words):
    assert Path(take(list(words), "-i")["-i"] % 0).is_file()


def make(*words):
    """CI is itself a run of make, so this only looks for the targets."""
    targets = re.findall(r"^(\w+):", Path(SETTINGS["root"], "Makefile").read_text(), re.MULTILINE)
    assert {word for word in words if "=" not in word} <= set(targets)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])

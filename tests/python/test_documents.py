import importlib.metadata
import re
import runpy
from importlib.resources import files

import pytest

import halocline


def test_the_package_is_typed_and_has_the_commands_version(command):
    assert (files(halocline) / "py.typed").is_file()
    assert halocline.__version__ == importlib.metadata.version("halocline")
    assert command("--version").stdout == f"halocline {halocline.__version__}\n"


def test_the_reference_runs(root, python):
    page = (root / "docs/python.md").read_text()
    lines = python("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))).stdout.splitlines()
    assert lines[0].endswith("(48, 64)")


def test_the_reference_names_everything(root):
    page = (root / "docs/python.md").read_text()
    names = [name for name in vars(halocline.Simulation) if not name.startswith("_")]
    assert [name for name in names if not re.search(rf"`{name}\b", page)] == []


def test_the_fit_recovers_the_speed(root, capsys):
    runpy.run_path(str(root / "examples/fit.py"), run_name="__main__")
    assert float(capsys.readouterr().out.split()[2]) == pytest.approx(1.4, abs=0.005)

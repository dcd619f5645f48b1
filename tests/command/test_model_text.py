"""What people write in models, paths and options: slips are named, and text stays text."""

import csv
import io
import json
import re

import pytest

from conftest import MEMORY_CAP, ROOT

RING = """\
# Wärme
grid 6 over 1.5
param rate = 0.25
param label = "plain"
let twice = 2 * rate
field u = sin(x) - 0.5
boundary x: periodic
step { u += twice * (u[X] - u) }
"""
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffd]")


@pytest.mark.parametrize(
    "saved",
    [RING.replace("\n", "\r").encode(), RING.encode("latin-1"), RING.replace("\n", " \t\n")],
    ids=["lone_cr", "latin1_comment", "trailing_blanks"],
)
def test_saved_forms_give_the_same_plan(halocline, saved):
    path = halocline.folder / "mes modèles" / "été.halo"
    path.parent.mkdir()
    plans = [halocline("check", halocline.write(path, text)).stdout for text in (RING, saved)]
    assert plans[0] == plans[1]
    assert "mes modèles/été.halo" in plans[0]


SLIPS = {
    ("= 0.25", "=\xa00.25"): "3:13: this is a no-break space (U+00A0)",
    (") - 0.5", ") \u2212 0.5"): "6:18: this is a typographic minus sign (U+2212)",
    ('"plain"', "\u201cplain\u201d"): "4:15: this is a typographic quote (U+201C)",
    ('"plain"', '"plain\u201d'): "4:21: the text has no closing '\"', and this is a typographic",
    ("# W", "{\\rtf1\\ansi # W"): "the file is rich text",
    ("0.25", "0,25"): "a decimal is written with a point",
    ("1.5", "1,5"): "a decimal is written with a point",
    ("let twice = 2 * rate", "dt = 0,1"): "a decimal is written with a point",
    ("over", "ovre"): "did you mean 'over'?",
    ("periodic", "perodic"): "did you mean 'periodic'?",
    ("periodic", "u nuemann(0)"): "did you mean 'neumann'?",
    ("twice * (", "twi * ("): "did you mean 'twice'?",
    ("grid", "use tupel\ngrid"): "did you mean 'tuple'?",
    ("grid", "use helpres\ngrid"): "did you mean 'helpers.halo'?",
}


@pytest.mark.parametrize("slip", SLIPS, ids=lambda slip: ascii(slip[1]))
def test_slips_in_a_model_are_named(halocline, slip):
    halocline.write("helpers.halo", "fn help() = 1\n")
    assert SLIPS[slip] in halocline.error("check", halocline.write("m.halo", RING.replace(*slip)))


WRONG = {
    "check rnig.halo": "did you mean 'ring.halo'?",
    "check ./rnig": "did you mean './ring.halo'?",
    "check notepad.halo": "did you mean 'notepad.halo.txt'?",
    "models absrob": "did you mean absorb?",
    "check poisson_voronoi --mesh latice": "did you mean 'lattice'?",
    "check ring.halo --load U=u.npy": "did you mean 'u'?",
    "check ring.halo --set twice=1": "ring.halo:5:1: ring has no parameter 'twice'; only what",
    "check ring.halo --set rate=0,5": "a decimal is written with a point",
    "check ring.halo --set rate=1e\u22123": "which holds a typographic minus sign",
    "check ring.halo \u2013steps 3": "begins with a typographic dash",
}


@pytest.mark.parametrize("words", WRONG)
def test_slips_in_a_command_are_named(halocline, words):
    halocline.write("ring.halo", RING)
    halocline.write("notepad.halo.txt", RING)
    assert WRONG[words] in halocline.error(*words.split())


CODE = "*/ #error ??/\\"
SHELL = "$(touch made) `touch made`; -fplugin=x.so"
ESCAPES = "\x1b]0;title\x07\x9b2J\r"


@pytest.mark.parametrize("backend_name", ["cpu", "cuda"])
def test_kernels_hold_nothing_of_paths_comments_or_text(halocline, backend_name):
    args = ("--emit", "--backend", backend_name)
    plain = halocline("check", halocline.write("m.halo", RING), *args).stdout
    (halocline.folder / "*").mkdir()
    text = RING.replace("Wärme", CODE).replace("plain", CODE)
    odd = halocline.write("*/ #error \\\n.halo", text)
    assert halocline("check", odd, *args).stdout == plain
    assert halocline("check", odd, *args, "--set", f"label={CODE}\n#error").stdout == plain


def test_generated_names_cannot_be_those_of_the_templates():
    """Each is a model's name, then an underscore and a number."""
    for path in [*ROOT.glob("src/emit/templates/*"), *ROOT.glob("src/base/kernel_*.h")]:
        assert not re.findall(r"\b[A-Za-z]\w*_\d+\b", path.read_text()), path


def test_names_of_c_and_of_the_templates_are_free(halocline, backend):
    names = "int double _Pragma __LINE__ asm args real f64 tile lane row kernel DIM threadIdx"
    names = [*names.split(), "a_1", "a_1_row", "same_first_letters_1", "same_first_letters_2"]

    def checksums(names):
        lets = "".join(f"let {name} = u[X] + {k}\nu = {name} / 2\n" for k, name in enumerate(names))
        text = f"grid 5\nfield u = x\nboundary periodic\nstep {{\n{lets}}}"
        args = ("--steps", 1, "--backend", backend, "--no-output")
        return halocline.run(halocline.write("m.halo", text), *args)["checksums"]

    assert checksums(names) == checksums([f"a{k}" for k in range(len(names))])


def test_paths_and_values_reach_no_shell_and_no_terminal(halocline):
    name = f'{SHELL} "}}, {ESCAPES}'
    model = halocline.write(f"{name}.halo", RING)
    args = (model, "--steps", 1, "--set", f"label={name}")
    first = halocline("run", *args, "--json")
    result = json.loads(first.stdout)
    assert result["model"] == name
    folder = result["files"]["folder"]
    assert (halocline.folder / folder / "monitors.csv").exists()
    for process in [
        first,
        halocline("run", model, "--steps", 2, "--resume", "--output", folder),
        halocline("run", *args, "--sweep", "rate=1:1:1", "--output", f"{name} swept"),
        halocline("check", *args),
        halocline("diff", folder, folder),
        halocline("check", model, "--set", f"rate={name}", status=2),
        halocline("check", f"--{ESCAPES}", status=2),
        halocline(
            "check", halocline.write("m.halo", RING + f'u = read("{ESCAPES[:-1]}")'), status=2
        ),
    ]:
        assert "?]0;title??2J" in process.stdout + process.stderr
        assert not CONTROL.search(process.stdout + process.stderr)
    assert not list(halocline.folder.rglob("made"))


def test_model_name_is_one_cell_of_text_in_csv(halocline):
    model = halocline.write('=1+1,"\x1b".halo', RING)
    table = halocline("bench", model, "--steps", 1, "--repeats", 1, "--csv").stdout
    assert {row["model"] for row in csv.DictReader(io.StringIO(table))} == {'\'=1+1,"?"'}


RUNAWAYS = {
    "fn f(a) = if a then f(a - 1) + f(a - 1) else u\nu = f(90)": "more than 4000000 terms",
    "fn f(a, m) = if m then f((a, a), m - 1) else a\nfield v = f(0, 60)": "more than 4000000 terms",
    "for a in 0..4096 { for b in 0..4096 { u = u * a + b } }": "more than 200000 operations",
    "#" * 2**20: "at most 1 MiB",
}


@pytest.mark.parametrize("text", RUNAWAYS, ids=["calls", "tuples", "loops", "file"])
def test_runaway_models_are_refused_in_little_memory(halocline, text):
    model = halocline.write("m.halo", RING + text)
    assert RUNAWAYS[text] in halocline.error("check", model, through=MEMORY_CAP)

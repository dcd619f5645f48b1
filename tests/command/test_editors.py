"""The editors' syntax files know the words of the language, and so does its reference."""

import itertools
import json
import re
import shutil
import subprocess

import pytest

from conftest import ROOT

VIM = ROOT / "editors" / "vim"
GRAMMAR = json.loads((ROOT / "editors" / "vscode" / "halo.tmLanguage.json").read_text())["patterns"]

# The start of a TextMate scope, and the Vim group that stands for the same.
GROUPS = {
    "comment": "haloComment",
    "string": "haloString",
    "constant": "haloNumber",
    "keyword.operator": "haloRange",
    "keyword.control": "haloKeyword",
    "support": "haloFunction",
    "variable": "haloValue",
}

SAMPLE = 'let d2 = sin(x) + total([q for q in 0..9]) * 1.5e-3 / .5 - 2. + format("a#b") # if "'
COLOURS = {
    "haloKeyword": "let for in",
    "haloFunction": "sin total",
    "haloValue": "x",
    "haloNumber": "0 9 1.5e-3 .5 2.",
    "haloRange": "..",
    "haloString": '"a#b"',
    "haloComment": '# if "',
}


def words_of_the_language():
    """Those that the parser and the tables of built-ins quote."""
    folder = ROOT / "src" / "lang"
    sources = [*folder.glob("parse*.c"), folder / "builtins.c", folder / "faces.c"]
    quoted = {word for path in sources for word in re.findall(r'"(\w+)"', path.read_text())}
    unary = re.search(r"define HC_UNARY_FUNCTIONS(.*\\\n)*.*", (folder / "graph.h").read_text())[0]
    return (quoted - {"xyz"}) | set(re.findall(r"F\(\w+, (\w+)\)", unary))


def vim_words():
    groups = {}
    for group, words in re.findall(
        r"keyword (halo\w+) (.*)", (VIM / "syntax/halo.vim").read_text()
    ):
        groups.setdefault(group, set()).update(words.split())
    return groups


def group_of(rule):
    return next(group for scope, group in GROUPS.items() if rule["name"].startswith(scope))


def by_group(runs):
    groups = {group for group, _ in runs if group}
    return {group: " ".join(text for own, text in runs if own == group) for group in groups}


def test_vim_knows_each_word_and_no_other():
    assert set().union(*vim_words().values()) == words_of_the_language()


def test_vs_code_knows_the_same_words():
    lists = {group_of(rule): re.fullmatch(r"\\b\((.*)\)\\b", rule["match"]) for rule in GRAMMAR}
    known = {group: set(found[1].split("|")) for group, found in lists.items() if found}
    assert known == vim_words()


def test_the_reference_shows_each_word():
    pages = "".join((ROOT / "docs" / name).read_text() for name in ("language.md", "meshes.md"))
    shown = re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", pages)))
    assert words_of_the_language() <= set(shown)


def test_colours_of_vs_code():
    """As there, the earliest match wins, and among those the first rule."""
    rules = "|".join(f"(?P<{group_of(rule)}>{rule['match']})" for rule in GRAMMAR)
    assert (
        by_group([(found.lastgroup, found[0]) for found in re.finditer(rules, SAMPLE)]) == COLOURS
    )


@pytest.mark.skipif(not shutil.which("vim"), reason="needs Vim")
def test_colours_of_vim(tmp_path):
    (tmp_path / "sample.halo").write_text(SAMPLE)
    groups = "map(range(1, col('$') - 1), 'synIDattr(synID(1, v:val, 1), \"name\")')"
    before = f"set runtimepath+={VIM} | filetype plugin on | syntax on"
    after = f"call writefile([&commentstring] + {groups}, 'groups') | quit"
    vim = ["vim", "-u", "NONE", "-i", "NONE", "-N", "-es", "--cmd", before, "-c", after]
    subprocess.run([*vim, "sample.halo"], cwd=tmp_path, check=True, timeout=60)
    comment, *of_each = (tmp_path / "groups").read_text().splitlines()
    runs = itertools.groupby(zip(of_each, SAMPLE), key=lambda pair: pair[0])
    assert by_group([(group, "".join(c for _, c in run)) for group, run in runs]) == COLOURS
    assert comment == "# %s"

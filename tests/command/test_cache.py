"""The kernel cache: one compile per job, none when warm, and no harm from a damaged entry."""

import json

import pytest

MODEL = """
grid 40, 32
param steps = 12
param rate = 0.2
field u = sin(i) * j
boundary periodic
step { u += rate * (u[X] + u[-Y] - 2 * u) }
"""

# Stands in for the C compiler, and logs each source that it is given.
COMPILER = """#!/bin/sh
for word; do
    case $word in *.c) cksum <"$word" >>"$COMPILE_LOG" ;; esac
done
exec cc "$@"
"""


class Job:
    """A run on the CPU whose compilations are counted."""

    def __init__(self, halocline, name, *args, ranks=1):
        self.halocline = halocline
        self.log = halocline.folder / f"{name}.log"
        self.log.touch()
        self.process = halocline.start(
            *("run", "m.halo", "--backend", "cpu", "--no-output", "--json", *args),
            ranks=ranks,
            env={"HALOCLINE_CC": str(halocline.folder / "cc"), "COMPILE_LOG": str(self.log)},
        )

    def finish(self):
        """The checksums, and a hash of each source that was compiled."""
        result = json.loads(self.halocline.finish(self.process).stdout)
        return result["checksums"], self.log.read_text().splitlines()


@pytest.fixture
def cold(halocline):
    """The command, with an empty cache of its own."""
    halocline.cache = halocline.folder / "cache"
    halocline.write("m.halo", MODEL)
    (halocline.folder / halocline.write("cc", COMPILER)).chmod(0o755)
    return halocline


def test_two_jobs_of_eight_ranks_on_an_empty_cache(cold):
    jobs = [Job(cold, name, ranks=8) for name in ("first", "second")]
    results = [job.finish() for job in jobs]
    expected, _ = Job(cold, "alone", "--fuse", 1).finish()
    for checksums, compiled in results:
        assert checksums == expected
        assert len(compiled) == len(set(compiled))
    assert any(compiled for _, compiled in results)
    assert Job(cold, "warm", ranks=8).finish() == (expected, [])


def test_changing_a_coefficient_compiles_nothing(cold):
    before, compiled = Job(cold, "first").finish()
    assert compiled
    after, compiled = Job(cold, "second", "--set", "rate=0.1").finish()
    assert compiled == []
    assert after != before


DAMAGE = {
    "empty": lambda entry: b"",
    "truncated": lambda entry: entry[: len(entry) // 2],
    "one_bit": lambda entry: entry[:999] + bytes([entry[999] ^ 1]) + entry[1000:],
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_read_only_entries_are_replaced(cold, damage):
    expected, compiled = Job(cold, "first").finish()
    for entry in cold.cache.iterdir():
        entry.write_bytes(DAMAGE[damage](entry.read_bytes()))
        entry.chmod(0o400)
    assert Job(cold, "damaged").finish() == (expected, compiled)
    assert Job(cold, "mended").finish() == (expected, [])


def test_run_needs_no_cache(cold):
    expected = Job(cold, "first").finish()
    cold.cache = cold.folder / "m.halo" / "cache"  # cannot be made, even by root
    assert Job(cold, "uncached").finish() == expected


@pytest.mark.any_mpi
@pytest.mark.parametrize("ranks", [1, 3])
def test_missing_compiler_is_named_with_the_cure(cold, ranks):
    args = ("run", "m.halo", "--backend", "cpu")
    message = cold.error(*args, ranks=ranks, env={"HALOCLINE_CC": "absent-cc"}, status=1)
    assert "'absent-cc' was not found; set HALOCLINE_CC" in message
    assert not (cold.folder / "runs").exists()

"""Models that are well formed, but fail while they run."""

import pytest

pytestmark = pytest.mark.usefixtures("quick_kernels")

START = "grid 12, 5\nfield u = 0\n"


@pytest.mark.parametrize("ranks", [1, 3])
@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (
            "step {\n  u += 1\n  require max(u) < 3\n}",
            ":5:3: this requirement does not hold in step 3",
        ),
        ("require max(u) > 0\nstep { u += 1 }", ":3:1: this requirement does not hold\n"),
        (
            "step {\n  repeat until max(u) > 2.5 * n max 2 { u += 1 }\n}",
            ":4:3: this loop's condition has not come to hold in 2 rounds in step 3",
        ),
        ("scalar s = 2\nstep { s = s * 1e200 }", "scalar 's' is infinite after step 9"),
        ("step { u += 1; dt = 2 - max(u) }", "but it has become 0 at t = 1"),
    ],
)
def test_the_run_stops_and_names_the_cause(halocline, lines, message, ranks):
    model = halocline.write("m.halo", START + lines)
    arguments = ("run", model, "--steps", 9, "--no-output", "--backend", "cpu")
    assert message in halocline.error(*arguments, status=1, ranks=ranks)

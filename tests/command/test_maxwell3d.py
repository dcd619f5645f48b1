"""The Yee scheme in 3D, against a dipole's field and a metal box's resonances."""

import numpy as np
from numpy.testing import assert_allclose

FREQUENCY = 3
RECEIVER = np.array([0.2, 0.15, 0.1])


def record(halocline, backend, *options):
    halocline("run", "maxwell3d", "--backend", backend, "--fuse", 1, "--output", "out", *options)
    return halocline.probe("out", "time"), halocline.probe("out", "trace")[:, 0]


def moment(t):
    ramp = np.sin(np.pi / 2 * np.clip(FREQUENCY * t / 2, 0, 1)) ** 2
    return ramp * np.sin(2 * np.pi * FREQUENCY * t)


def dipole_field(t):
    r, along, instant = np.linalg.norm(RECEIVER), np.array([0, 1, 0]), 1e-4
    early, p, late = (moment(t - r + shift) for shift in (-instant, 0, instant))
    rate, acceleration = (late - early) / (2 * instant), (late - 2 * p + early) / instant**2
    radial = RECEIVER * (RECEIVER @ along) / r**2
    near = np.outer(p / r**3 + rate / r**2, 3 * radial - along)
    return (near + np.outer(acceleration / r, radial - along)) / (4 * np.pi)


def test_dipole(halocline, backend):
    times, field = record(halocline, backend)
    expected = dipole_field(times)
    assert_allclose(field, expected, rtol=0, atol=0.015 * abs(expected).max())


def test_resonances(halocline, backend):
    """A dipole along y at the centre rings the modes that are odd, even and odd."""
    side, steps = 16, 8000
    options = ("--size", f"{side}x{side}x{side}", "--set", "pad=0", "--set", "frequency=2.5")
    times, field = record(halocline, backend, *options, "--steps", steps)
    spectrum = abs(np.fft.rfft(field[:, 1] * np.hanning(steps), 64 * steps))
    frequencies = np.fft.rfftfreq(64 * steps, times[1])
    for mode in ((1, 0, 1), (1, 2, 1), (3, 0, 1)):
        exact = np.linalg.norm(mode) / 2
        sines = np.sin(np.pi / 2 * np.array(mode) / side)
        on_the_grid = np.arcsin(times[1] * side * np.linalg.norm(sines)) / (np.pi * times[1])
        near = abs(frequencies - exact) < 0.1
        peak = frequencies[near][spectrum[near].argmax()]
        assert_allclose(peak, on_the_grid, rtol=1e-4)
        assert_allclose(peak, exact, rtol=0.01)

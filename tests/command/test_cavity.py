"""The lid-driven cavity. Re 1000 takes too long, and is left to bench/against_ghia.py."""

import numpy as np

from against_ghia import largest_differences


def test_matches_ghia(halocline, backend):
    result = halocline.run("cavity", "--backend", backend, "--output", "out")
    assert result["stopped"]
    assert result["size"] == [64, 64]
    u, v, p = (halocline.snapshot("out")[name] for name in "uvp")
    assert max(largest_differences(u, v, 100)) < 0.01

    divergence = 64 * (np.diff(u, axis=1, prepend=0) + np.diff(v, axis=0, prepend=0))
    assert abs(divergence).max() < 1e-6
    assert abs(p.mean()) < 1e-10
    assert p.argmax() == p.size - 1  # the corner that the lid runs into

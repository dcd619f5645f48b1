import os

import numpy as np
import pytest
from numpy.testing import assert_equal

from halocline import RunError, Simulation, open_snapshot


@pytest.fixture(autouse=True)
def gpu():
    try:
        Simulation(text="grid 1; field u = 0", backend="cuda").close()
    except RunError as reason:
        (pytest.fail if os.environ.get("HALOCLINE_NEED_GPU") else pytest.skip)(str(reason))


def results_on(backend):
    with Simulation("plate.halo", size=(67, 45), split=(2, 2), backend=backend) as sim:
        sim.put("T", np.random.default_rng(1).random(sim.shape))
        sim.step(3)
        sim.put("T", 2, np.s_[20:30, 30:40])
        sim.set(rate=0.2)
        sim.step(3)
        seen = [sim.get("twice"), sim.reduce("T", "sum"), sim.probes["gauge"].values.copy()]
        run = sim.run(backend, picture=False)
        return [*seen, dict(run.monitors), open_snapshot(run.folder).get("T")]


def test_a_gpu_gives_the_bits_of_a_cpu():
    assert_equal(results_on("cuda"), results_on("cpu"))

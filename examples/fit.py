"""Finds the speed of sound in a buried layer from the echoes at three receivers."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

import halocline

MODEL = """
grid 48, 48 over 1, 1
param speed = 1     # in the layer; above it, 1
param steps = 120
dt = 0.4 * dx

let c = if y < 0.5 then speed else 1
field u = exp(-((x - 0.5)^2 + (y - 0.7)^2) / 0.005)
field v = 0
boundary: u dirichlet(0)

step {
  probe echo = u at ((0.3, 0.8), (0.5, 0.8), (0.7, 0.8))
  v += dt * c^2 * (u[X] + u[-X] + u[Y] + u[-Y] - 4 * u) / dx^2
  u += dt * v
}
"""
TRUE_SPEED = 1.4


def echoes(speed: float) -> NDArray[np.float64]:
    # Only the first of these simulations compiles anything.
    with halocline.Simulation(text=MODEL, params={"speed": speed}) as sim:
        sim.run()
        return sim.probes["echo"].values.ravel()


def main() -> None:
    measured = echoes(TRUE_SPEED)
    measured = measured + np.random.default_rng(1).normal(0, 1e-3, measured.size)
    fit = least_squares(lambda guess: echoes(guess[0]) - measured, x0=[1.1], bounds=(0.5, 1.7))
    print(f"speed = {fit.x[0]:.4f} (truly {TRUE_SPEED})")


if __name__ == "__main__":
    main()

"""An acoustic shot as Devito's example solver states it: u_tt / vp² + damp u_t = ∇²u + source."""

import numpy as np

WEIGHTS = (-1 / 560, 8 / 315, -1 / 5, 8 / 5, -205 / 72, 8 / 5, -1 / 5, 8 / 315, -1 / 560)


def laplace(u, cell):
    wide, (nx, ny) = np.pad(u, 4), u.shape
    arms = (wide[m : m + nx, 4:-4] + wide[4:-4, m : m + ny] for m in range(9))
    return sum(weight * arm for weight, arm in zip(WEIGHTS, arms)) / cell**2


def damping(cells, pad, cell):
    depth = np.arange(2, pad + 2) / pad
    ramp = 1.5 * np.log(1000) / (pad * cell) * (depth - np.sin(2 * np.pi * depth) / (2 * np.pi))
    return np.concatenate([ramp[::-1], np.zeros(cells), ramp])


def gather(earth, *, steps, cell, pad, f0, shot, receivers):
    """[step, receiver], for velocities [x, depth] and points (x, depth)."""
    vp = np.pad(earth.astype(float), pad, mode="edge")
    dt = 0.5 * cell / vp.max()
    loss = vp**2 * dt * np.add.outer(*(damping(cells, pad, cell) for cells in earth.shape))

    def weights(point):
        hats = (1 - abs(np.arange(n) - pad - p / cell) for n, p in zip(vp.shape, point))
        return np.outer(*(hat.clip(0) for hat in hats))

    source, pickups = weights(shot), np.array([weights(point) for point in receivers])
    u, before, rows = np.zeros_like(vp), np.zeros_like(vp), []
    for step in range(steps):
        rows.append((pickups * u).sum(axis=(1, 2)))
        square = (np.pi * (f0 * step * dt - 1)) ** 2
        force = laplace(u, cell) + source * (1 - 2 * square) * np.exp(-square)
        u, before = u + (u - before + (vp * dt) ** 2 * force) / (1 + loss), u
    return np.array(rows)

"""Compressible magnetohydrodynamics, in float64: what models/mhd.halo must compute.

A state is an array [8, z, y, x] of lnrho, ux, uy, uz, ax, ay, az and ss, and a vector is an array
[3, z, y, x]. `size` is (nx, ny, nz). Directions are numbered 0 = x, 1 = y, 2 = z.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

FIRST = (3 / 4, -3 / 20, 1 / 60)
SECOND = (-49 / 18, 3 / 2, -3 / 20, 1 / 90)
CROSS = (270 / 720, -27 / 720, 2 / 720)
UPWIND = (-20 / 60, 15 / 60, -6 / 60, 1 / 60)
RK_STAGES = ((0.0, 1 / 3), (-5 / 9, 15 / 16), (-153 / 128, 8 / 15))


@dataclass(frozen=True)
class Params:
    """Model parameters and their defaults; an unknown name raises TypeError."""

    nu: float = 5e-3
    zeta: float = 1e-2
    eta: float = 5e-3
    kappa: float = 1e-3
    mu0: float = 1.0
    cs0: float = 1.0
    cp: float = 1.0
    gamma: float = 5 / 3
    lnrho0: float = 0.0
    upwind: float = 0
    amplitude: float = 0.1
    cdt: float = 0.4
    cdtv: float = 0.25
    dt: float = 1e-3
    adaptive: float = 0
    forcing: float = 0.0
    helicity: float = 1.0
    kx: float = 1
    ky: float = 0
    kz: float = 0
    ex: float = 0.0
    ey: float = 1.0
    ez: float = 0.0
    phase: float = 0.0


def coordinates(size: tuple[int, ...]) -> tuple[Array, Array, Array]:
    """Cell centres x, y and z, each an array [z, y, x]."""
    centres = [(np.arange(n) + 0.5) * (2 * np.pi / n) for n in size]
    z, y, x = np.meshgrid(*centres[::-1], indexing="ij")
    return x, y, z


def _h(f: Array, d: int) -> float:
    return 2 * np.pi / f.shape[-1 - d]


def _at(f: Array, d: int, m: int) -> Array:
    """The value m cells further along direction d."""
    return np.roll(f, -m, axis=-1 - d)


def _even(f: Array, d: int, c: tuple[float, ...]) -> Array:
    return c[0] * f + sum(c[m] * (_at(f, d, m) + _at(f, d, -m)) for m in (1, 2, 3))


def _d1(f: Array, d: int) -> Array:
    return sum(c * (_at(f, d, m) - _at(f, d, -m)) for m, c in enumerate(FIRST, 1)) / _h(f, d)


def _d2(f: Array, d: int, e: int) -> Array:
    """Second derivative along d and e; bidiagonal when they differ."""
    if d == e:
        return _even(f, d, SECOND) / _h(f, d) ** 2
    total = np.zeros_like(f)
    for m, c in enumerate(CROSS, 1):
        across = _at(f, d, m) - _at(f, d, -m)
        total += c * (_at(across, e, m) - _at(across, e, -m))
    return total / (_h(f, d) * _h(f, e))


def _grad(f: Array) -> Array:
    """Gradient; for a vector, result[j, i] is the derivative of component i along j."""
    return np.stack([_d1(f, d) for d in range(3)])


def _laplacian(f: Array) -> Array:
    return sum(_d2(f, d, d) for d in range(3))


def _grad_div(v: Array) -> Array:
    return np.stack([sum(_d2(v[j], i, j) for j in range(3)) for i in range(3)])


def _curl(v: Array) -> Array:
    return np.stack([_d1(v[k], j) - _d1(v[j], k) for j, k in ((1, 2), (2, 0), (0, 1))])


def _dot(a: Array, b: Array) -> Array:
    return (a * b).sum(axis=0)


def _sound_speed2(lnrho: Array, ss: Array, p: Params) -> Array:
    return p.cs0**2 * np.exp(p.gamma * ss / p.cp + (p.gamma - 1) * (lnrho - p.lnrho0))


def _rhs(q: Array, p: Params) -> Array:
    lnrho, u, a, ss = q[0], q[1:4], q[4:7], q[7]
    rho = np.exp(lnrho)
    cs2 = _sound_speed2(lnrho, ss, p)
    temperature = cs2 / ((p.gamma - 1) * p.cp)

    grad_lnrho, grad_u, grad_ss = _grad(lnrho), _grad(u), _grad(ss)
    div_u = np.trace(grad_u)
    grad_div_u = _grad_div(u)
    strain = (grad_u + grad_u.swapaxes(0, 1)) / 2 - np.multiply.outer(np.eye(3), div_u / 3)
    lap_a = _laplacian(a)
    b = _curl(a)
    j = (_grad_div(a) - lap_a) / p.mu0
    grad_lnt = p.gamma / p.cp * grad_ss + (p.gamma - 1) * grad_lnrho
    lap_lnt = p.gamma / p.cp * _laplacian(ss) + (p.gamma - 1) * _laplacian(lnrho)
    heating = (
        p.eta * p.mu0 * _dot(j, j) / rho
        + 2 * p.nu * (strain**2).sum(axis=(0, 1))
        + p.zeta * div_u**2
    )

    rate = np.empty_like(q)
    rate[0] = -_dot(u, grad_lnrho) - div_u
    rate[1:4] = (
        -_dot(u[:, None], grad_u)
        - cs2 * (grad_ss / p.cp + grad_lnrho)
        + np.cross(j, b, axis=0) / rho
        + p.nu * (_laplacian(u) + grad_div_u / 3 + 2 * _dot(grad_lnrho[:, None], strain))
        + p.zeta * (grad_div_u + div_u * grad_lnrho)
    )
    rate[4:7] = np.cross(u, b, axis=0) + p.eta * lap_a
    rate[7] = (
        -_dot(u, grad_ss)
        + heating / temperature
        + p.kappa / rho * (lap_lnt + _dot(grad_lnt, grad_lnt))
    )
    if p.upwind:
        rate[:4] += sum(np.abs(u[d]) * _even(q[:4], d, UPWIND) / _h(q, d) for d in range(3))
    return rate


def initial(size: tuple[int, ...], p: Params) -> Array:
    """The default initial state."""
    x, y, z = coordinates(size)
    sin, cos = np.sin, np.cos
    modes = (
        sin(x + 0.1) * cos(y + 0.2) + 0.5 * sin(2 * z - x + 0.3),
        sin(y + 0.4) * cos(z + 0.5) + 0.5 * sin(2 * x - y + 0.6),
        sin(z + 0.7) * cos(x + 0.8) + 0.5 * sin(2 * y - z + 0.9),
        sin(x + 1.0) * cos(y + 1.1) + 0.5 * sin(2 * z - x + 1.2),
        sin(z + 1.3) * cos(y + 1.4) + 0.5 * sin(x + 2 * y + 1.5),
        sin(x + 1.6) * cos(z + 1.7) + 0.5 * sin(y + 2 * z + 1.8),
        sin(y + 1.9) * cos(x + 2.0) + 0.5 * sin(z + 2 * x + 2.1),
        sin(y + 2.2) * cos(z + 2.3) + 0.5 * sin(x + y - z + 2.4),
    )
    q = p.amplitude * np.stack(modes)
    q[0] += p.lnrho0
    return q


def step(q: Array, dt: float, p: Params) -> Array:
    """The state after the three stages of Williamson's scheme."""
    w = np.zeros_like(q)
    for alpha, beta in RK_STAGES:
        w = alpha * w + dt * _rhs(q, p)
        q = q + beta * w
    return q


def stable_dt(q: Array, p: Params) -> float:
    """The adaptive time step for this state."""
    rho, u, b = np.exp(q[0]), q[1:4], _curl(q[4:7])
    h = np.array([_h(q, d) for d in range(3)])
    fast2 = _sound_speed2(q[0], q[7], p) + _dot(b, b) / (p.mu0 * rho)
    speed = np.max(np.sqrt(_dot(u, u)) + np.sqrt(fast2))
    diffusivity = max(4 * p.nu / 3 + p.zeta, p.eta, p.gamma * p.kappa / (p.cp * rho.min()))
    return float(1 / max(speed / (p.cdt * h.min()), diffusivity * np.sum(h**-2) / p.cdtv))


def kick(q: Array, dt: float, p: Params) -> Array:
    """The state after one impulse of the forcing, with the wave that the parameters give."""
    k = np.array([p.kx, p.ky, p.kz])
    k_len, side = np.linalg.norm(k), np.cross(k, (p.ex, p.ey, p.ez))
    m = side / np.linalg.norm(side)
    n = np.cross(k, m) / k_len
    theta = np.tensordot(k, coordinates(q.shape[:0:-1]), axes=1) + p.phase
    wave = np.multiply.outer(p.helicity * m, np.cos(theta)) - np.multiply.outer(n, np.sin(theta))
    kicked = q.copy()
    kicked[1:4] += p.forcing * p.cs0 * np.sqrt(k_len * p.cs0 * dt / (1 + p.helicity**2)) * wave
    return kicked


def run(q: Array, steps: int, p: Params) -> tuple[Array, float, float]:
    """The state, the time and the length of the last step, after `steps` steps."""
    time, dt = 0.0, p.dt
    for _ in range(steps):
        dt = stable_dt(q, p) if p.adaptive else p.dt
        q = kick(step(q, dt, p), dt, p)
        time += dt
    return q, time, dt


def monitors(q: Array, p: Params) -> dict[str, float]:
    rho, u2, b2 = np.exp(q[0]), _dot(q[1:4], q[1:4]), (_curl(q[4:7]) ** 2).sum(axis=0)
    thermal = rho * _sound_speed2(q[0], q[7], p) / (p.gamma * (p.gamma - 1))
    return {
        "u_rms": np.sqrt(u2.mean()),
        "u_max": np.sqrt(u2.max()),
        "b_rms": np.sqrt(b2.mean()),
        "rho_rms": np.sqrt(np.mean(rho**2)),
        "mass": rho.mean(),
        "energy": np.mean(thermal + rho * u2 / 2 + b2 / (2 * p.mu0)),
    }

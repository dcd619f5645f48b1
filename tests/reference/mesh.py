"""Finite volumes on an unstructured mesh, in float64: what models/lib/fv.halo must compute.

The first axis of an array counts cells or sides, in the order of a snapshot. Walls are treated by
the value on them, with no mirror cells.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Indices = NDArray[np.int64]

# The statement that puts into a snapshot what `Mesh.from_snapshot` needs.
GEOMETRY = "output area, normal, link, centroid, volume\n"

# The weight of the Euler step in each of Shu and Osher's three stages.
STAGES = (1, 1 / 4, 2 / 3)


def scale(weights: Array, values: Array) -> Array:
    """Each row of `values` times its weight."""
    return np.asarray(np.einsum("n,n...->n...", weights, values))


def dot(a: Array, b: Array) -> Array:
    """Row by row, over the last axis of `a`."""
    return np.asarray(np.einsum("n...k,nk->n...", a, b))


def outer(a: Array, b: Array) -> Array:
    return np.asarray(np.einsum("n...,nk->n...k", a, b))


@dataclass(frozen=True)
class Mesh:
    """Where a method takes `on_wall`, that is an array of sides that counts only at walls."""

    first_side: Indices
    across: Indices
    sites: Array
    volume: Array
    area: Array
    normal: Array
    link: Array
    centroid: Array

    @classmethod
    def from_snapshot(cls, arrays: Mapping[str, Any]) -> Mesh:
        tables = ("mesh/first_side", "mesh/across", "mesh/sites")
        outputs = ("volume", "area", "normal", "link", "centroid")
        return cls(*(arrays[name] for name in tables + outputs))

    @cached_property
    def owner(self) -> Indices:
        return np.repeat(np.arange(len(self.volume)), np.diff(self.first_side))

    @cached_property
    def wall(self) -> NDArray[np.bool_]:
        return self.across < 0

    @cached_property
    def neighbour(self) -> Indices:
        """At a wall, the cell itself."""
        return np.where(self.wall, self.owner, self.across)

    @cached_property
    def distance(self) -> Array:
        return np.sqrt(dot(self.link, self.link))

    @cached_property
    def reach(self) -> Array:
        """From the site to the next known value: the neighbour's site, or the wall."""
        return scale(np.where(self.wall, 0.5, 1), self.link)

    @cached_property
    def skew(self) -> Array:
        return self.centroid - self.link / 2

    def faces(self, values: Array) -> Array:
        return np.add.reduceat(values, self.first_side[:-1])

    def mean(self, p: Array) -> float:
        return float(self.volume @ p / self.volume.sum())

    def rms(self, p: Array) -> float:
        return float(np.sqrt(self.mean((p**2).reshape(len(p), -1).sum(axis=1))))

    def next_value(self, p: Array, on_wall: Array | None = None) -> Array:
        values = p[self.neighbour]
        if on_wall is not None:
            values[self.wall] = on_wall[self.wall]
        return values

    def rise(self, p: Array, on_wall: Array | None = None) -> Array:
        return self.next_value(p, on_wall) - p[self.owner]

    def div(self, u: Array) -> Array:
        return scale(1 / self.volume, self.faces(scale(self.area, u)))

    def face_mean(self, p: Array, on_wall: Array | None = None) -> Array:
        return p[self.owner] + scale(np.where(self.wall, 1, 0.5), self.rise(p, on_wall))

    def face_grad(self, p: Array, on_wall: Array | None = None) -> Array:
        return scale(1 / np.sqrt(dot(self.reach, self.reach)), self.rise(p, on_wall))

    def laplace(self, p: Array, on_wall: Array | None = None) -> Array:
        return self.div(self.face_grad(p, on_wall))

    def gauss_grad(self, p: Array, on_wall: Array | None = None) -> Array:
        return self.div(outer(self.face_mean(p, on_wall), self.normal))

    @cached_property
    def gauss_correction(self) -> Array:
        return np.asarray(np.linalg.inv(self.div(outer(self.normal, self.link / 2))))

    def corrected_grad(self, p: Array, on_wall: Array | None = None) -> Array:
        gauss = self.gauss_grad(p, on_wall)
        return np.asarray(np.einsum("nkl,n...l->n...k", self.gauss_correction, gauss))

    def grad(self, p: Array, on_wall: Array | None = None) -> Array:
        """The best fit to the slopes along a cell's links."""
        directions, slopes = scale(1 / self.distance, self.link), self.face_grad(p, on_wall)
        cells = map(slice, self.first_side[:-1], self.first_side[1:])
        return np.array([np.linalg.lstsq(directions[c], slopes[c], rcond=None)[0] for c in cells])

    def normal_grad(self, p: Array, on_wall: Array | None = None) -> Array:
        """The mean gradient, with the two-point difference in place of its part along the link."""
        mean = self.face_mean(self.grad(p, on_wall))
        missed = self.rise(p, on_wall) - dot(mean, self.reach)
        return dot(mean, self.normal) + missed / dot(self.reach, self.normal)

    def cell_vector(self, u: Array) -> Array:
        return self.div(scale(u, self.centroid))

    def central(self, u: Array, p: Array, on_wall: Array | None = None) -> Array:
        return -self.div(scale(u, self.face_mean(p, on_wall)))

    def upwind(self, u: Array, p: Array, on_wall: Array | None = None) -> Array:
        leaving, entering = np.maximum(u, 0), np.minimum(u, 0)
        return -self.div(
            scale(leaving, p[self.owner]) + scale(entering, self.next_value(p, on_wall))
        )

    def longest_step(self, u: Array, nu: float) -> float:
        return float(1 / self.div(np.maximum(u, 0) + nu / dot(self.reach, self.normal)).max())

    @cached_property
    def stiffness(self) -> Array:
        """The dense matrix of `-volume * laplace`, with no flux through walls."""
        matrix = np.diag(self.faces(self.area / self.distance))
        np.subtract.at(matrix, (self.owner, self.neighbour), self.area / self.distance)
        return matrix

    def poisson(self, f: Array) -> Array:
        """The `p` of mean zero for which `-laplace(p)` is `f` less its mean."""
        pinned = self.stiffness + np.outer(self.volume, self.volume) / self.volume.mean()
        return np.linalg.solve(pinned, self.volume * (f - self.mean(f)))


def wave(places: Array) -> Array:
    return np.asarray(np.sin(2 * np.pi * places).prod(axis=1))


def advect(mesh: Mesh, steps: int, dt: float, *, upwinded: bool) -> Array:
    """What models/advect_voronoi.halo must compute."""
    u = mesh.normal @ (1, 1 / 2, 1 / 4)
    rate = mesh.upwind if upwinded else mesh.central
    q = wave(mesh.sites)
    for _ in range(steps):
        start = q
        for w in STAGES:
            q = (1 - w) * start + w * (q + dt * rate(u, q))
    return q


def taylor_green(
    mesh: Mesh, steps: int, dt: float, *, nu: float = 0.01, skewed: bool
) -> dict[str, Array]:
    """What models/taylor_green_voronoi.halo must compute.

    The pressure gradient comes from transposing a matrix, so that it is the adjoint by
    construction. That suits only small meshes.
    """

    def to_faces(vector: Array) -> Array:
        mean = mesh.face_mean(vector)
        if skewed:
            mean += dot(mesh.face_mean(mesh.corrected_grad(vector)), mesh.skew)
        return dot(mean, mesh.normal)

    transposed = np.array([to_faces(unit.reshape(-1, 3)) for unit in np.eye(mesh.sites.size)])

    def pressure_grad(p: Array) -> Array:
        weighted = mesh.area * mesh.distance / 2 * mesh.face_grad(p)
        return scale(1 / mesh.volume, (transposed @ weighted).reshape(-1, 3))

    def project(vector: Array, w: float) -> tuple[Array, Array, Array]:
        u = to_faces(vector)
        phi = mesh.poisson(-mesh.div(u) / w)
        return vector - w * pressure_grad(phi), u - w * mesh.face_grad(phi), phi

    x, y, z = 2 * np.pi * mesh.sites.T
    velocity, u, _ = project(np.c_[np.sin(x) * np.cos(y), -np.cos(x) * np.sin(y), 0 * z], 1)
    pressure = np.zeros_like(x)
    for _ in range(steps):
        start = velocity
        for w in STAGES:
            rate = mesh.central(u, velocity) + nu * mesh.laplace(velocity) - pressure_grad(pressure)
            velocity, u, phi = project((1 - w) * start + w * (velocity + dt * rate), w * dt)
            pressure += phi
    return {"U": velocity, "u": u, "P": pressure}

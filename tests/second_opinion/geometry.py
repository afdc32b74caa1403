"""Rigid poses, and closed-form distances between spheres and capsules.

A number is a float, or an array with one value for each configuration. So the same code serves
the reference, and the process checker, which would spend most of its time in importing numpy.
"""

import math
from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any, NamedTuple

Number = Any
Vector = tuple[Number, Number, Number]

ZERO: Vector = (0.0, 0.0, 0.0)
X: Vector = (1.0, 0.0, 0.0)
Y: Vector = (0.0, 1.0, 0.0)
Z: Vector = (0.0, 0.0, 1.0)
# Keeps a quotient finite for a sphere, whose segment has no length, and for parallel segments.
TINY = 1e-30


def add(a: Vector, b: Vector, times: Number = 1.0) -> Vector:
    return (a[0] + times * b[0], a[1] + times * b[1], a[2] + times * b[2])


def subtract(a: Vector, b: Vector) -> Vector:
    return (a[0] - b[0], a[1] - b[1], a[2] - b[2])


def scale(a: Vector, times: Number) -> Vector:
    return (a[0] * times, a[1] * times, a[2] * times)


def dot(a: Vector, b: Vector) -> Number:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Vector, b: Vector) -> Vector:
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


def norm(a: Vector) -> Number:
    return dot(a, a) ** 0.5


def unit(a: Vector) -> Vector:
    return scale(a, 1 / (norm(a) + TINY))


def least(values: Iterable[Number]) -> Number:
    """The minimum for each configuration. It is infinite if there are no values."""
    def lesser(a: Number, b: Number) -> Number:
        if hasattr(a, "ndim") and a.ndim:
            return a.clip(None, b)
        return b.clip(None, a) if hasattr(b, "ndim") and b.ndim else min(a, b)
    return reduce(lesser, values, math.inf)


def clamp(share: Number) -> Number:
    return min(max(share, 0.0), 1.0) if isinstance(share, float) else share.clip(0.0, 1.0)


class Pose(NamedTuple):
    """A frame's origin and axes, in another frame."""

    origin: Vector = ZERO
    x: Vector = X
    y: Vector = Y
    z: Vector = Z

    def direction(self, v: Vector) -> Vector:
        return add(add(scale(self.x, v[0]), self.y, v[1]), self.z, v[2])

    def local(self, v: Vector) -> Vector:
        """The inverse of `direction`."""
        return (dot(self.x, v), dot(self.y, v), dot(self.z, v))

    def point(self, p: Vector) -> Vector:
        return add(self.origin, self.direction(p))

    def then(self, inner: "Pose") -> "Pose":
        return Pose(self.point(inner.origin), self.direction(inner.x), self.direction(inner.y),
                    self.direction(inner.z))

    def inverse(self) -> "Pose":
        return Pose(scale(self.local(self.origin), -1.0), *map(self.local, (X, Y, Z)))

    def rpy(self) -> Vector:
        """Roll, pitch and yaw, as in URDF, of a pose of floats."""
        yaw = math.atan2(self.x[1], self.x[0])
        rest = turn(Z, -yaw).then(self)
        return (math.atan2(-rest.z[1], rest.y[1]), math.atan2(-rest.x[2], rest.x[0]), yaw)


def turn(axis: Vector, angle: Number) -> Pose:
    """Rodrigues' formula, for a unit axis."""
    phasor = math.e ** (1j * angle)  # Unlike math.cos, this also takes an array.
    cos, sin = phasor.real, phasor.imag
    return Pose(ZERO, *(add(add(scale(v, cos), cross(axis, v), sin), axis, dot(axis, v) * (1 - cos))
                        for v in (X, Y, Z)))


class Shape(NamedTuple):
    """The points within `radius` of a segment: a capsule, or a sphere if its ends are one."""

    start: Vector
    end: Vector
    radius: Number

    def placed(self, pose: Pose) -> "Shape":
        return Shape(pose.point(self.start), pose.point(self.end), self.radius)

    def balls(self, count: int) -> list["Shape"]:
        """Spheres inside a shape of floats, spread from end to end."""
        if self.start == self.end:
            return [self]
        along = subtract(self.end, self.start)
        return [ball(add(self.start, along, i / (count - 1)), self.radius) for i in range(count)]


def ball(centre: Vector, radius: Number) -> Shape:
    return Shape(centre, centre, radius)


def shape_distance(a: Shape, b: Shape) -> Number:
    """Negative in overlap. See Ericson, Real-Time Collision Detection, section 5.1.9."""
    u, v, w = subtract(a.end, a.start), subtract(b.end, b.start), subtract(a.start, b.start)
    uu, uv, vv, uw, vw = dot(u, u), dot(u, v), dot(v, v), dot(u, w), dot(v, w)
    s = clamp((uv * vw - uw * vv) / (abs(uu * vv - uv * uv) + TINY))
    t = clamp((uv * s + vw) / (vv + TINY))
    s = clamp((uv * t - uw) / (uu + TINY))
    return norm(add(add(w, u, s), v, -t)) - a.radius - b.radius


def distance(first: Sequence[Shape], second: Sequence[Shape]) -> Number:
    return least(shape_distance(a, b) for a in first for b in second)

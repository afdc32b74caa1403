"""States that the deflecting robot can really be in. Nothing here is a bound."""

from typing import NamedTuple

import numpy as np

from campaign import Link
from cell import Cell, Configuration, Placed, Poses, joint_motion
from geometry import (ZERO, Number, Pose, Shape, Vector, add, ball, cross, dot, norm, scale,
                      subtract, turn, unit)
from kinds import Kind

# A boom bends at the middles of this many sections. Its end then moves 1/64 less than a beam's.
SECTIONS = 4


class Load(NamedTuple):
    link: str
    along: float  # Its place along the link.
    force: Vector
    moment: Vector


class DeflectedState:
    """One random state for each of `count` configurations, with every term at its limit.

    As in linear statics, loads act on the rigid robot, whose poses are `rigid`.
    """

    def __init__(self, cell: Cell, rigid: Poses, count: int, random: np.random.Generator):
        self.cell, self.rigid, self.count, self.random = cell, rigid, count, random
        self.terms = terms = cell.campaign.deflection
        self.loads = [Load(name, link.length / 2, scale(terms.gravity, link.mass), ZERO)
                      for name, link in cell.links.items() if link.mass]
        if terms.tip:
            self.loads.append(Load(terms.tip, cell.links[terms.tip].length,
                                   scale(self._direction(), terms.tip_force),
                                   scale(self._direction(), terms.tip_moment)))
        self.own_errors = {name: self._sign() * (terms.joint_error.get(name, 0.0)
                                                 + terms.backlash.get(name, 0.0))
                           for name in cell.links}

    def _sign(self) -> Number:
        return self.random.integers(0, 2, self.count) * 2.0 - 1.0

    def _direction(self) -> Vector:
        x, y, z = self.random.normal(size=(3, self.count))
        return unit((x, y, z))

    def _wrench(self, name: str, along: float) -> tuple[Vector, Vector]:
        """The force and moment, in the link's axes, that it carries at a place along it."""
        pose, force, moment = self.rigid[name], ZERO, ZERO
        for load in self.loads:
            if name in self.cell.chain(load.link) and (load.link != name or load.along >= along):
                arm = subtract(self.rigid[load.link].point((load.along, 0.0, 0.0)),
                               pose.point((along, 0.0, 0.0)))
                force = add(force, load.force)
                moment = add(add(moment, load.moment), cross(arm, load.force))
        return pose.local(force), pose.local(moment)

    def _error(self, link: Link) -> Number:
        own, overlooked = self.own_errors[link.name], self.cell.overlooked
        if not link.mimic:
            return own
        leader, ratio = (self.cell.drive(link.name) if Kind.ERROR_CHAIN in overlooked
                         else link.mimic[:2])
        carried = ratio * self._error(self.cell.links[leader])
        if Kind.ERROR_SUM in overlooked:
            return np.where(abs(own) > abs(carried), own, carried)
        return own + carried

    def _yielding(self, link: Link) -> Number:
        give = 0.0
        if stiffness := self.terms.joint_stiffness.get(link.name):
            force, moment = self._wrench(link.name, 0.0)
            give = dot(link.axis, force if link.kind == "prismatic" else moment) / stiffness
        if link.mimic and Kind.LEADER_YIELDS not in self.cell.overlooked:
            give = give + link.mimic.multiplier * self._yielding(self.cell.links[link.mimic.leader])
        return give

    def _bend(self, link: Link, root: Pose) -> list[tuple[float, Pose]]:
        """Places along a link, each with the link's frame as it is bent from there on."""
        frames = [(-np.inf, root)]
        if boom := self.terms.booms.get(link.name):
            step = link.length / SECTIONS
            _, y, z = self._direction()
            curvature = scale(unit((0.0, y, z)), self.terms.thermal_expansion
                              * self.terms.temperature_gradient / boom.diameter)
            for along in ((section + 0.5) * step for section in range(SECTIONS)):
                twist, y, z = self._wrench(link.name, along)[1]
                rate = add(curvature, (twist / boom.torsional_stiffness,
                                       y / boom.bending_stiffness, z / boom.bending_stiffness))
                hinge = turn(unit(rate), norm(rate) * step)._replace(origin=(along, 0.0, 0.0))
                frames.append((along, frames[-1][1].then(hinge).then(Pose((-along, 0.0, 0.0)))))
        return frames

    def _place(self, link: Link, frames: list[tuple[float, Pose]], growth: Number) -> list[Shape]:
        shapes = self.cell.real_shapes(link.name)
        if len(frames) == 1:
            return [Shape(scale(start, growth), scale(end, growth), radius * growth)
                    .placed(frames[0][1]) for start, end, radius in shapes]
        # A bent capsule has no closed form, so spheres inside it stand for it.
        return [ball([pose for along, pose in frames if along < centre[0]][-1]
                     .point(scale(centre, growth)), radius * growth)
                for shape in shapes for centre, _, radius in shape.balls(SECTIONS)]

    def truths(self, q: Configuration) -> Placed:
        """The deflected shapes, without the term `fixed`."""
        strain = self.terms.thermal_expansion * self.terms.temperature_change
        ends: Poses = {}
        growths, placed = {}, {}
        for name, link in self.cell.links.items():
            growths[name] = 1 + strain * self._sign() if name in self.cell.campaign.links else 1.0
            pose = link.origin
            if link.parent:
                offset = scale(pose.origin, growths[link.parent])
                pose = ends[link.parent].then(pose._replace(origin=offset))
            if link.kind != "fixed":
                off = self._error(link) + self._yielding(link) if self.cell.moves(name) else 0.0
                pose = pose.then(joint_motion(link, self.cell.value(name, q) + off))
            frames = self._bend(link, pose)
            ends[name], placed[name] = frames[-1][1], self._place(link, frames, growths[name])
        return placed

"""The hazards of a set of configurations. Every doubt is settled against calling one a hazard."""

from functools import cached_property
from typing import Any

import numpy as np

from cell import Cell, Configuration, Placed, Poses
from deflection import DeflectedState
from geometry import Number, cross, distance, least, norm, shape_distance, subtract
from pairs import Pair

Flags = np.ndarray[Any, np.dtype[np.bool_]]

# Metres. A hazard is this deep, and a missing alarm this far off. It is twice the most by which
# the runtime checker may understate a distance. Less would blame the program for that rounding.
SLACK = 1e-4
# Of the distance that a deflection closes, this share counts. The rest covers the error of cutting
# a boom into sections, and the products of two terms.
DEFLECTION_SHARE = 0.95
STATES = 3
# An automatic allowance is wrong only if its bodies are APART in APART_SHARE of their range, and
# touch OFF_BEARING from the axis of every joint between them. Lengths are in metres. They are
# generous for links at most 40 mm in radius, so that any fair rule for a bearing agrees.
APART, APART_SHARE, OFF_BEARING = 0.02, 0.1, 0.2
RANGE_POSES = 300
BALLS_ALONG_CAPSULE = 5


def draw(cell: Cell, count: int, random: np.random.Generator) -> Configuration:
    return {name: random.uniform(*limits, count) for name, limits in cell.ranges.items()}


class Hazards:
    """`poses` replaces the links' rigid poses, for a motion that moves a payload by hand."""

    def __init__(self, cell: Cell, q: Configuration, count: int, poses: Poses | None = None):
        self.cell, self.q, self.count = cell, q, count
        self.poses = poses or cell.poses(q)
        self.truths = cell.truths(self.poses)
        self._distances: dict[tuple[str, str], Number] = {}

    def flags(self, condition: Number) -> Flags:
        return np.full(self.count, condition, bool)

    def distance(self, pair: Pair) -> Number:
        if (pair.a, pair.b) not in self._distances:
            self._distances[pair.a, pair.b] = distance(self.truths[pair.a], self.truths[pair.b])
        return self._distances[pair.a, pair.b]

    def nominal(self, pair: Pair, slack: float = SLACK) -> Flags:
        if not pair.joints:
            return self.flags(False)
        if pair.is_assumed_allowed:
            return self._unintended_contact(pair)
        return self.flags(self.distance(pair) <= pair.clearance - slack)

    def worst_case(self, pair: Pair) -> Flags:
        if pair.is_assumed_allowed or not self.cell.campaign.deflection.is_given:
            return self.flags(False)
        rigid = self.distance(pair)
        # Bodies that are bolted together may be meant to touch.
        return self.flags((rigid - self.closing(pair) <= pair.clearance - SLACK)
                          & (bool(pair.joints) or rigid > pair.clearance + SLACK))

    def closing(self, pair: Pair) -> Number:
        """How much nearer some actual deflection brings the pair."""
        if pair.rule.deflection is not None:
            return pair.rule.deflection
        nearest = least(distance(state[pair.a], state[pair.b]) for state in self._states)
        # With `fixed`, each of the robot's bodies moves straight towards the other.
        displaced = sum(map(self.cell.is_on_robot, pair.bodies)) if pair.joints else 0
        return (DEFLECTION_SHARE * np.maximum(self.distance(pair) - nearest, 0.0)
                + displaced * self.cell.campaign.deflection.fixed)

    @cached_property
    def _states(self) -> list[Placed]:
        random = np.random.default_rng(self.cell.campaign.seed)
        return [DeflectedState(self.cell, self.poses, self.count, random).truths(self.q)
                for _ in range(STATES)]

    def _unintended_contact(self, pair: Pair) -> Flags:
        touches = self.flags(False)
        if not np.any(self.distance(pair) <= -SLACK):
            return touches
        axes = [(self.poses[name].origin, self.poses[name].direction(self.cell.links[name].axis))
                for name in pair.joints]
        for shape in self.cell.real_shapes(pair.a):
            for inside in shape.balls(BALLS_ALONG_CAPSULE):
                sphere = inside.placed(self.poses[pair.a])
                from_axes = least(norm(cross(subtract(sphere.start, point), direction))
                                  for point, direction in axes)
                gap = least(shape_distance(sphere, other) for other in self.truths[pair.b])
                touches |= (gap <= -SLACK) & (from_axes - sphere.radius >= OFF_BEARING)
        random = np.random.default_rng(self.cell.campaign.seed)
        whole_range = Hazards(self.cell, draw(self.cell, RANGE_POSES, random), RANGE_POSES)
        is_apart = whole_range.distance(pair) >= pair.clearance + APART
        return touches & bool(np.mean(is_apart) >= APART_SHARE)

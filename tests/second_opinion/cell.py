"""The cell in one phase: a tree of links, the joints that are free, and where the bodies are."""

import math
from collections.abc import Collection

from campaign import Campaign, Item, Link, Phase, Range
from geometry import X, Y, Z, Number, Pose, Shape, scale, turn
from kinds import NOTHING, Kind, Overlooked

Configuration = dict[str, Number]
Poses = dict[str, Pose]
Placed = dict[str, list[Shape]]

# From the world inwards, so that roll, pitch and yaw are about fixed axes.
FREE_JOINTS = (("x", "prismatic", X), ("y", "prismatic", Y), ("z", "prismatic", Z),
               ("yaw", "revolute", Z), ("pitch", "revolute", Y), ("roll", "revolute", X))


def joint_motion(link: Link, value: Number) -> Pose:
    return Pose(scale(link.axis, value)) if link.kind == "prismatic" else turn(link.axis, value)


class Cell:
    """Obstacles and payloads are links too. A free payload hangs from six joints."""

    def __init__(self, campaign: Campaign, phase: Phase, overlooked: Overlooked = NOTHING,
                 unlocked: Collection[str] = ()):
        self.campaign, self.phase, self.overlooked = campaign, phase, overlooked
        self.links = dict(campaign.links)
        for item in campaign.items.values():
            if item.name not in phase.without:
                self._add_item(item)
        freed = {*unlocked, *(() if Kind.PHASE_UNLOCKS in overlooked else phase.limits)}
        self.locked = {name: value for name, value in campaign.locked.items() if name not in freed}
        self.ranges = {name: self._range(link) for name, link in self.links.items()
                       if self.moves(name) and not link.mimic}

    def _add_item(self, item: Item) -> None:
        parent, origin = self.phase.grasps.get(item.name, (item.holder, item.origin))
        if item.free and not parent:
            for key, kind, axis in FREE_JOINTS:
                name = f"{item.name}/{key}"
                self.links[name] = Link(name, parent, origin, kind, axis, item.free[key])
                parent, origin = name, Pose()
        self.links[item.name] = Link(item.name, parent, origin, truth=item.truth, model=item.model,
                                     mass=item.mass)

    def _range(self, link: Link) -> Range:
        given = self.phase.limits.get(link.name) or self.campaign.limits.get(link.name)
        if given := given or link.limits:
            return given
        # A continuous joint turns until its slowest follower has been all the way round.
        ratios = [abs(ratio) for drive, ratio in map(self.drive, self.links) if drive == link.name]
        half = math.pi / (1 if Kind.GEARED_RANGE in self.overlooked else min(ratios))
        return (-half, half)

    def drive(self, name: str) -> tuple[str, float]:
        """The joint at the head of a chain of mimics, and the ratio of the whole chain."""
        if mimic := self.links[name].mimic:
            head, ratio = self.drive(mimic.leader)
            return head, ratio * mimic.multiplier
        return name, 1.0

    def moves(self, name: str) -> bool:
        return self.links[name].kind != "fixed" and self.drive(name)[0] not in self.locked

    def chain(self, name: str) -> list[str]:
        """The link, and then its ancestors."""
        parent = self.links[name].parent
        return [name, *(self.chain(parent) if parent else ())]

    def between(self, a: str, b: str) -> list[str]:
        """The links that carry one of the two and not the other."""
        return sorted(set(self.chain(a)) ^ set(self.chain(b)))

    def is_on_robot(self, name: str) -> bool:
        return self.chain(name)[-1] in self.campaign.links

    def value(self, name: str, q: Configuration) -> Number:
        if mimic := self.links[name].mimic:
            return mimic.multiplier * self.value(mimic.leader, q) + mimic.offset
        return self.locked[name] if name in self.locked else q[name]

    def poses(self, q: Configuration) -> Poses:
        """Each rigid link's pose in the world."""
        poses: Poses = {}
        for name, link in self.links.items():
            pose = poses[link.parent].then(link.origin) if link.parent else link.origin
            is_fixed = link.kind == "fixed"
            poses[name] = pose if is_fixed else pose.then(joint_motion(link, self.value(name, q)))
        return poses

    def real_shapes(self, name: str) -> list[Shape]:
        """A link whose truth was forgotten is still there, and its model shows where."""
        return self.links[name].truth or self.links[name].model

    def truths(self, poses: Poses) -> Placed:
        return {name: [shape.placed(poses[name]) for shape in self.real_shapes(name)]
                for name in self.links}

    def models(self, poses: Poses) -> Placed:
        return {name: [shape.placed(poses[name]) for shape in link.model]
                for name, link in self.links.items()}

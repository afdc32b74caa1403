"""The cell in PyBullet, asked with getClosestPoints."""

from __future__ import annotations

import os
import xml.etree.ElementTree as ET
from array import array
from importlib import metadata
from itertools import product
from math import ceil
from typing import Any, Iterable, Sequence

from nearmiss_cell import Cell, Drive, Frame, Names, Pose, SetupError, compose, invert
from nearmiss_server import Scene, build_own, serve

# Metres: getClosestPoints looks no further for a pair's distance.
FARTHEST = 100.0
# Metres: PyBullet grows a hull by this, and rounds a box's edges with this radius.
SKIN = 1e-3
BASE = -1
Link = tuple[int, int]  # A multibody, and a link's index in it.


def from_bullet(position: Sequence[float], quat_xyzw: Sequence[float]) -> Pose:
    return [*position, quat_xyzw[3], *quat_xyzw[:3]]


def to_bullet(pose: Pose) -> tuple[Sequence[float], Sequence[float]]:
    return pose[:3], [*pose[4:], pose[3]]


class PybulletScene(Scene):
    def __init__(self, cell: Cell, own: str, folder: str) -> None:
        import pybullet
        self.bullet, self.cell = pybullet, cell
        pybullet.connect(pybullet.DIRECT)
        self.joints: dict[int, tuple[list[int], list[Drive]]] = {}
        self.owners: dict[Link, int] = {}
        self.frames: dict[Link, Frame] = {}
        self.held: list[tuple[int, Link, Pose]] = []
        if own:
            self.adopt(own)
        else:
            self.build(folder)
        cell.require_joints(drive for _, drives in self.joints.values() for drive in drives)
        self.links: list[list[Link]] = [[] for _ in cell.bodies]
        for link, owner in self.owners.items():
            self.links[owner].append(link)
        self.warn_of_boxes()

        # Two multibodies take one call, and one against itself takes a call for each two links.
        calls: dict[tuple[int, ...], float] = {}
        for (a, b), margin in cell.checked.items():
            for (one, i), (other, j) in product(self.links[a], self.links[b]):
                key = (one, one, i, j) if one == other else (min(one, other), max(one, other))
                calls[key] = max(margin, calls.get(key, 0.0))
        self.calls = [(*key[:2], margin, *key[2:]) for key, margin in calls.items()]

    def build(self, folder: str) -> None:
        loaded: list[dict[str, Link]] = []
        for index, part in enumerate(self.cell.parts(folder, "PyBullet")):
            assert part.urdf is not None
            file = os.path.join(folder, f"part{index}.urdf")
            ET.indent(part.urdf)  # PyBullet breaks a long line wherever its buffer ends.
            ET.ElementTree(part.urdf).write(file, encoding="utf-8")
            try:
                body = self.bullet.loadURDF(file, *to_bullet(part.pose), useFixedBase=True)
            except self.bullet.error as error:
                raise SetupError(f"PyBullet cannot load {part.title}") from error
            loaded.append(self.enter(body, part.names, ""))
            if part.holder:
                holder = loaded[part.holder[0]].get(part.holder[1])
                if holder is None:
                    raise SetupError(f"the model lacks the link that holds {part.title}")
                self.held.append((body, holder, part.pose))

    def adopt(self, file: str) -> None:
        made = build_own(file, self.cell)
        if not isinstance(made, dict):
            raise SetupError(f"build(cell) of {file} must return a dict from the name of each "
                             "robot, obstacle and payload to its PyBullet body")
        names = self.cell.scene_names()
        for name, body in made.items():
            for link_name, link in self.enter(body, names, name + "/").items():
                if link in self.owners or not self.bullet.getCollisionShapeData(*link):
                    continue
                owner = self.cell.body_in_scene(names, f"{name}/{link_name}", name)
                if owner is not None:
                    self.owners[link] = owner
            if name in names.frames and self.bullet.getNumJoints(body) == 0:
                self.frames[body, BASE] = names.frames[name]

    def enter(self, body: int, names: Names, prefix: str) -> dict[str, Link]:
        """Notes what a multibody's joints and links stand for, and returns its links by name."""
        links = {self.bullet.getBodyInfo(body)[0].decode(): (body, BASE)}
        for index in range(self.bullet.getNumJoints(body)):
            info = self.bullet.getJointInfo(body, index)
            links[info[12].decode()] = body, index
            drive = names.joints.get(prefix + info[1].decode())
            if drive and info[2] in (self.bullet.JOINT_REVOLUTE, self.bullet.JOINT_PRISMATIC):
                indices, drives = self.joints.setdefault(body, ([], []))
                indices.append(index)
                drives.append(drive)
        for name, link in links.items():
            if (owner := names.bodies.get(prefix + name)) is not None:
                self.owners[link] = owner
            if prefix + name in names.frames:
                self.frames[link] = names.frames[prefix + name]
        return links

    def warn_of_boxes(self) -> None:
        losses = [max(({"box": (3 ** 0.5 - 1) * SKIN, "mesh": -SKIN}.get(shape["type"], 0.0)
                       for shape in body["shapes"]), default=-FARTHEST)
                  for body in self.cell.bodies]
        uncovered = [losses[a] + losses[b] for (a, b), margin in self.cell.checked.items()
                     if losses[a] + losses[b] > margin]
        if uncovered:
            self.cell.note("boxes", "PyBullet rounds the edges and corners of a box, so it can "
                           "miss a contact there; a checker.margin of "
                           f"{ceil(max(uncovered) * 1e5) / 100:g} mm makes up for that")

    def version(self) -> str:
        try:
            return f"PyBullet {metadata.version('pybullet')}"
        except metadata.PackageNotFoundError:
            return f"PyBullet with API {self.bullet.getAPIVersion()}"

    def states(self, values: array[float]) -> Iterable[Any]:
        width, q = self.cell.joint_count, values.tolist()
        return (q[first:first + width] for first in range(0, len(q), width))

    def pose_of(self, link: Link) -> Pose:
        body, index = link
        if index != BASE:
            return from_bullet(*self.bullet.getLinkState(body, index, 0, 1)[4:6])
        # PyBullet places a base by its centre of mass.
        X_LC = from_bullet(*self.bullet.getDynamicsInfo(body, BASE)[3:5])
        return compose(from_bullet(*self.bullet.getBasePositionAndOrientation(body)), invert(X_LC))

    def place(self, q: Sequence[float]) -> None:
        for body, (indices, drives) in self.joints.items():
            self.bullet.resetJointStatesMultiDof(
                body, indices, [[factor * q[joint] + offset] for joint, factor, offset in drives])
        for body, holder, pose in self.held:
            self.bullet.resetBasePositionAndOrientation(
                body, *to_bullet(compose(self.pose_of(holder), pose)))

    def contacts(self, state: Any) -> dict[tuple[int, int], float]:
        self.place(state)
        found: dict[tuple[int, int], float] = {}
        closest, owners = self.bullet.getClosestPoints, self.owners
        for call in self.calls:
            for point in closest(*call):
                a, b = owners.get((point[1], point[3]), -1), owners.get((point[2], point[4]), -1)
                bodies = (a, b) if a < b else (b, a)
                if bodies in self.cell.checked:
                    found[bodies] = min(point[8], found.get(bodies, point[8]))
        return found

    def distance(self, state: Any, a: int, b: int) -> float:
        self.place(state)
        return min((float(point[8])
                    for (one, i), (other, j) in product(self.links[a], self.links[b])
                    for point in self.bullet.getClosestPoints(one, other, FARTHEST, i, j)),
                   default=float("inf"))

    def poses(self, state: Any) -> list[tuple[Frame, Pose]]:
        self.place(state)
        return [(frame, self.pose_of(link)) for link, frame in self.frames.items()]

    def skips(self, a: int, b: int) -> str | None:
        return None if (a, b) in self.cell.checked else "the campaign"


def main() -> None:
    serve("PyBullet", PybulletScene)

"""The cell that nearmiss sends, cut into files that an engine's own loader takes.

It needs only Python's standard library. A pose is x, y, z and a quaternion w, x, y, z.
"""

from __future__ import annotations

import os
import xml.etree.ElementTree as ET
from dataclasses import dataclass, field
from math import atan2, cos, dist, sin
from typing import Any, Iterable, NamedTuple, Sequence
from xml.parsers import expat

Pose = Sequence[float]
IDENTITY = (0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0)
# Metres, at up to a metre from a shape's origin. An engine may keep its poses in floats.
SAME_PLACE = 1e-5


class SetupError(Exception):
    """The user can mend it, and the text says how."""


def rotate(X: Pose, p: Sequence[float]) -> list[float]:
    w, x, y, z = X[3:]
    t = [2 * (y * p[2] - z * p[1]), 2 * (z * p[0] - x * p[2]), 2 * (x * p[1] - y * p[0])]
    return [p[0] + w * t[0] + y * t[2] - z * t[1], p[1] + w * t[1] + z * t[0] - x * t[2],
            p[2] + w * t[2] + x * t[1] - y * t[0]]


def compose(X_AB: Pose, X_BC: Pose) -> Pose:
    (a, b, c, d), (w, x, y, z) = X_AB[3:], X_BC[3:]
    return [*(p + shift for p, shift in zip(X_AB, rotate(X_AB, X_BC))),
            a * w - b * x - c * y - d * z, a * x + b * w + c * z - d * y,
            a * y - b * z + c * w + d * x, a * z + b * y - c * x + d * w]


def invert(X: Pose) -> Pose:
    back = [0, 0, 0, X[3], -X[4], -X[5], -X[6]]
    return [*(-p for p in rotate(back, X)), *back[3:]]


def words(values: Iterable[float]) -> str:
    return " ".join(map(repr, values))


def add_origin(parent: ET.Element, X: Pose) -> None:
    # The roll makes up for whatever the yaw is, so this holds at a pitch of 90 degrees too.
    forward = rotate(X, [1, 0, 0])
    yaw = atan2(forward[1], forward[0])
    rest = compose([0, 0, 0, cos(yaw / 2), 0, 0, -sin(yaw / 2)], X)
    x, y, z = (rotate(rest, axis) for axis in ([1, 0, 0], [0, 1, 0], [0, 0, 1]))
    ET.SubElement(parent, "origin", xyz=words(X[:3]),
                  rpy=words([atan2(-z[1], y[1]), atan2(-x[2], x[0]), yaw]))


def add_joint(urdf: ET.Element, name: str, kind: str, parent: str, child: str,
              X_PJ: Pose) -> ET.Element:
    joint = ET.SubElement(urdf, "joint", name=name, type=kind)
    ET.SubElement(joint, "parent", link=parent)
    ET.SubElement(joint, "child", link=child)
    add_origin(joint, X_PJ)
    return joint


def read_xml(file: str) -> ET.Element:
    """Unlike ET.parse, it takes prefixes that are never declared, as the engines do."""
    builder, parser = ET.TreeBuilder(), expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    with open(file, "rb") as stream:
        parser.ParseFile(stream)
    return builder.close()


class Drive(NamedTuple):
    """A joint's value is multiplier * q[joint] + offset."""
    joint: int
    multiplier: float
    offset: float

    @staticmethod
    def of(entry: dict[str, Any]) -> Drive:
        if entry["joint"] is None:
            return Drive(0, 0.0, entry["offset"])
        return Drive(entry["joint"], entry["multiplier"], entry["offset"])


class Frame(NamedTuple):
    """What nearmiss calls a link of the engine, to compare its pose."""
    name: str
    is_of_model: bool


@dataclass
class Names:
    """What an engine's joints and links stand for, by their names there."""
    joints: dict[str, Drive] = field(default_factory=dict)
    bodies: dict[str, int | None] = field(default_factory=dict)  # None for shapes left out.
    frames: dict[str, Frame] = field(default_factory=dict)


@dataclass
class Part:
    """A robot, an obstacle or a payload."""
    title: str
    names: Names
    urdf: ET.Element | None  # None for an MJCF file.
    file: str | None = None  # The user's.
    holder: tuple[int, str] | None = None  # An earlier part and its link; None for the world.
    pose: Pose = IDENTITY  # In the holder.


class Cell:
    def __init__(self, described: dict[str, Any]) -> None:
        self.described = described
        self.links: list[dict[str, Any]] = described["links"]
        self.bodies: list[dict[str, Any]] = described["bodies"]
        self.joint_count = len(described["joints"])
        # The pairs that the campaign has the checker look at, with their margins.
        self.checked: dict[tuple[int, int], float] = {
            (pair["bodies"][0], pair["bodies"][1]): pair["margin"]
            for pair in described["pairs"] if not pair["excluded"]}
        self.notes: list[dict[str, Any]] = []

    def note(self, about: str, text: str, blocks_proof: bool = False) -> None:
        self.notes.append({"about": about, "text": text, "blocks_proof": blocks_proof})

    def body_names(self, bodies: Iterable[int]) -> str:
        return ", ".join(self.bodies[body]["name"] for body in sorted(set(bodies)))

    def in_rigid_root(self, link: int) -> tuple[int, Pose]:
        """The nearest link at or above it that a joint moves, or the world; and its pose there."""
        X_RL: Pose = IDENTITY
        while link != 0 and self.links[link]["type"] == "fixed":
            X_RL = compose(self.links[link]["pose"], X_RL)
            link = self.links[link]["parent"]
        return link, X_RL

    def parts(self, folder: str, engine: str, takes_mjcf: bool = False) -> list[Part]:
        """The whole cell. Meshes that have no file are written into the folder."""
        parts = [self._robot(robot, folder, engine, takes_mjcf)
                 for robot in self.described["robots"]]
        owners = {link: index for index, robot in enumerate(self.described["robots"])
                  for link in robot["links"]}
        for body in self.bodies:
            chain = [body["link"]]
            if chain[0] in owners:
                holding = parts[owners[chain[0]]]
                # The scenery of an MJCF file, whose robots a URDF stands for.
                if body["kind"] == "obstacle" and holding.file and holding.urdf is not None:
                    parts.append(self._written(body["name"], chain, folder))
                    parts[-1].pose = self.in_rigid_root(self.links[chain[0]]["parent"])[1]
                continue
            while (top := self.links[chain[0]]["parent"]) != 0 and top not in owners:
                chain.insert(0, top)
            part = self._written(body["name"], chain, folder)
            if top != 0:
                link, part.pose = self._grip(parts[owners[top]], owners[top], top)
                part.holder = owners[top], link
            parts.append(part)
        return parts

    def _grip(self, part: Part, robot: int, link: int) -> tuple[str, Pose]:
        """A link of the part that moves with the cell's link, and the pose of that in it."""
        if part.file is None:
            return f"link{link}", IDENTITY
        root, X_RL = self.in_rigid_root(link)
        for name, carrier in self.described["robots"][robot]["model_links"].items():
            if carrier["body"] is not None and name in part.names.frames:
                its_root, X_RB = self.in_rigid_root(self.bodies[carrier["body"]]["link"])
                if its_root == root:
                    return name, compose(invert(compose(X_RB, carrier["pose"])), X_RL)
        return self.links[link]["name"].partition("/")[2], IDENTITY

    def _robot(self, robot: dict[str, Any], folder: str, engine: str, takes_mjcf: bool) -> Part:
        file = robot["model"]
        extension = os.path.splitext(file or "")[1].lower()
        top = read_xml(file) if extension in (".urdf", ".xml", ".mjcf") else None
        if top is None or (top.tag != "robot" and not takes_mjcf):
            if file is not None:
                self.note(robot["name"], f"{engine} was given a URDF that nearmiss wrote from "
                          f"{os.path.basename(file)}, so its own reading of that file is not "
                          "tested")
            return self._written(robot["name"], sorted(robot["links"]), folder)
        names = Names({name: Drive.of(drive) for name, drive in robot["joints"].items()})
        for name, carrier in robot["model_links"].items():
            names.bodies[name] = carrier["body"]
            if carrier["body"] is not None:
                names.frames[name] = Frame(f"{robot['name']}/{name}", True)
        if top.tag != "robot":
            for index, body in enumerate(self.bodies):
                if body["kind"] == "obstacle" and body["link"] in robot["links"]:
                    names.bodies[body["name"].partition("/")[2]] = index
            return Part(file, names, None, file, pose=robot["pose"])
        for link in top.findall("link"):
            for visual in link.findall("visual"):
                link.remove(visual)
            files = robot["model_links"].get(link.get("name"), {}).get("meshes", [])
            for mesh, path in zip(link.findall("collision/geometry/mesh"), files):
                mesh.set("written", mesh.attrib["filename"])
                mesh.set("filename", path or mesh.attrib["filename"])
        return Part(file, names, top, file, pose=robot["pose"])

    def _written(self, title: str, links: list[int], folder: str) -> Part:
        """A URDF of these links of the cell, under a link that stands for their parent."""
        urdf, names = ET.Element("robot", name="part"), Names()
        elements = {}
        for index in [-1, *links]:
            elements[index] = ET.SubElement(urdf, "link", name=f"link{index}")
            inertial = ET.SubElement(elements[index], "inertial")
            ET.SubElement(inertial, "mass", value="1")
            ET.SubElement(inertial, "inertia", ixx="1", iyy="1", izz="1", ixy="0", ixz="0", iyz="0")
        for index in links:
            link = self.links[index]
            parent = link["parent"] if link["parent"] in elements else -1
            joint = add_joint(urdf, f"joint{index}", link["type"], f"link{parent}", f"link{index}",
                              link["pose"])
            names.frames[f"link{index}"] = Frame(link["name"], False)
            if link["type"] != "fixed":
                ET.SubElement(joint, "axis", xyz=words(link["axis"]))
                ET.SubElement(joint, "limit", lower="-1e4", upper="1e4", effort="1", velocity="1")
                names.joints[f"joint{index}"] = Drive.of(link)
        for index, body in enumerate(self.bodies):
            if body["link"] in elements:
                names.bodies[f"link{body['link']}"] = index
                for number, shape in enumerate(body["shapes"]):
                    self._add_shape(elements[body["link"]], f"shape{index}_{number}", shape, folder)
        return Part(title, names, urdf)

    def _add_shape(self, link: ET.Element, name: str, shape: dict[str, Any], folder: str) -> None:
        collision = ET.SubElement(link, "collision", name=name)
        add_origin(collision, shape["pose"])
        element = ET.SubElement(ET.SubElement(collision, "geometry"), shape["type"])
        if shape["type"] == "box":
            element.set("size", words(shape["size"]))
        elif shape["type"] != "mesh":
            element.attrib.update(zip(("radius", "length"), map(repr, shape["size"])))
        else:
            mesh = self.described["meshes"][shape["mesh"]]
            element.set("filename", os.path.join(folder, f"mesh{shape['mesh']}.obj"))
            with open(element.attrib["filename"], "w") as stream:
                stream.writelines(f"v {words(p)}\n" for p in mesh["vertices"])
                stream.writelines(f"f {a + 1} {b + 1} {c + 1}\n" for a, b, c in mesh["triangles"])

    def scene_names(self) -> Names:
        """For a user's scene: robot/name, robot_name, or the name alone where it is unique."""
        joints = {joint["name"]: Drive(index, 1.0, 0.0)
                  for index, joint in enumerate(self.described["joints"])}
        bodies = {body["name"]: index for index, body in enumerate(self.bodies)}
        frames = {link["name"]: Frame(link["name"], True) for link in self.links[1:]}
        for robot in self.described["robots"]:
            prefix = robot["name"] + "/"
            joints.update({prefix + name: Drive.of(of) for name, of in robot["joints"].items()})
            for name, carrier in robot["model_links"].items():
                bodies[prefix + name] = carrier["body"]
                if carrier["body"] is not None:
                    frames[prefix + name] = Frame(prefix + name, True)
        return Names(with_short_names(joints), with_short_names(bodies), with_short_names(frames))

    def pose_by_shape(self, frame: Frame, X_WG: Pose) -> tuple[Frame, Pose]:
        """Where a scene has a body, given where it has the shape G that goes by the body's name."""
        for body in self.bodies:
            if body["name"] == frame.name and len(body["shapes"]) == 1:
                return (Frame(self.links[body["link"]]["name"], False),
                        compose(X_WG, invert(body["shapes"][0]["pose"])))
        return frame, X_WG

    def bodies_with_shape(self, link: int, kind: str, X_LG: Pose) -> set[int]:
        """Those that are rigidly joined to link L, and have a shape G of this kind there."""
        root, X_RL = self.in_rigid_root(link)
        X_RG, found = compose(X_RL, X_LG), set()
        marks = [[0, 0, 0]] if kind == "sphere" else [[0, 0, 0], [1, 0, 0], [0, 0, 1]]
        for index, body in enumerate(self.bodies):
            its_root, X_RB = self.in_rigid_root(body["link"])
            for shape in body["shapes"] if its_root == root else ():
                X_GS = compose(invert(X_RG), compose(X_RB, shape["pose"]))
                if shape["type"] == kind and all(
                        dist(compose(X_GS, [*p, 1, 0, 0, 0])[:3], p) < SAME_PLACE for p in marks):
                    found.add(index)
        return found

    def body_in_scene(self, names: Names, *candidates: str) -> int | None:
        """The body that has a shape which goes by one of these names."""
        for name in candidates:
            if name in names.bodies:
                return names.bodies[name]
        known = ", ".join(body["name"] for body in self.bodies[:3])
        raise SetupError(f'the scene has a shape on "{next(filter(None, candidates), "")}", which '
                         f"is no body of the cell; name it as the campaign does ({known}, ...), or "
                         "add it to the campaign")

    def require_joints(self, drives: Iterable[Drive]) -> None:
        driven = {drive.joint for drive in drives if drive.multiplier != 0}
        for index, joint in enumerate(self.described["joints"]):
            if index not in driven:
                raise SetupError(f"the engine's scene has no joint for {joint['name']}; name one "
                                 "so, or lock that joint in the campaign")

    def compare_shape_counts(self, engine: str, owners: Sequence[int | None]) -> None:
        """`owners` has the body of each shape that the engine has loaded."""
        short = [index for index, body in enumerate(self.bodies)
                 if owners.count(index) < len(body["shapes"])]
        if short:
            self.note("shapes", f"{engine} has loaded fewer shapes than the model has for "
                      f"{self.body_names(short)}, so it is blind to the rest", blocks_proof=True)


def with_short_names(named: dict[str, Any]) -> dict[str, Any]:
    sharing: dict[str, list[Any]] = {}
    for name, value in named.items():
        for short in {name.partition("/")[2], name.replace("/", "_", 1)} - {""}:
            sharing.setdefault(short, []).append(value)
    return {**{name: values[0] for name, values in sharing.items() if len(values) == 1}, **named}

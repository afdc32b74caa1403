"""The cell in Pinocchio, asked with computeCollisions."""

from __future__ import annotations

import xml.etree.ElementTree as ET
from array import array
from functools import partial
from itertools import product
from math import dist
from typing import Any, Iterable

from nearmiss_cell import Cell, Frame, Names, Part, Pose, SetupError, add_joint
from nearmiss_server import HIT, Scene, build_own, serve

# Of a mesh's area. Rounding to floats changes it by a millionth, and cutting a bent polygon another
# way by a thousandth.
SAME_AREA = 0.01
# Metres: ten times the tolerance of Coal's distances. A bound without it could fall short of one.
DISTANCE_SLACK = 1e-5
# Along a mesh's longest side. More points give a tighter bound, and take longer to search.
POINTS_ACROSS = 20


def name_capsules(link: ET.Element) -> None:
    """Pinocchio takes a capsule as a cylinder that is named under <collision_checking>."""
    checking = ET.SubElement(link, "collision_checking")
    for collision in link.findall("collision"):
        for capsule in collision.findall("geometry/capsule"):
            capsule.tag = "cylinder"
            ET.SubElement(checking, "capsule", name=collision.attrib["name"])


def join(parts: list[Part]) -> tuple[str, Names]:
    """One URDF of all the parts, and its names."""
    urdf, names = ET.Element("robot", name="cell"), Names()
    ET.SubElement(urdf, "link", name="world")
    for index, part in enumerate(parts):
        assert part.urdf is not None
        prefix = f"{index}/"
        links, joints = part.urdf.findall("link"), part.urdf.findall("joint")
        references = [end for joint in joints for end in joint if end.tag in ("parent", "child")]
        for key, elements in (("name", links + joints), ("link", references),
                              ("joint", part.urdf.findall("joint/mimic"))):
            for element in elements:
                element.set(key, prefix + element.attrib[key])
        for link in links if part.file is None else ():
            name_capsules(link)
        urdf.extend(links + joints)
        children = {end.get("link") for end in references if end.tag == "child"}
        root = next(link.attrib["name"] for link in links if link.get("name") not in children)
        holder = "{}/{}".format(*part.holder) if part.holder else "world"
        add_joint(urdf, f"mount{index}", "fixed", holder, root, part.pose)
        names.joints.update({prefix + name: of for name, of in part.names.joints.items()})
        names.bodies.update({prefix + name: of for name, of in part.names.bodies.items()})
        names.frames.update({prefix + name: of for name, of in part.names.frames.items()})
    return ET.tostring(urdf, encoding="unicode"), names


def triangles_of(mesh: Any) -> list[list[int]]:
    return [[t[0], t[1], t[2]] for t in map(mesh.tri_indices, range(mesh.num_tris))]


class SurfacePoints:
    """Points that are spread evenly over a mesh, each as x, y, z, 1."""

    def __init__(self, numpy: Any, mesh: Any) -> None:
        corners = mesh.vertices()[numpy.array(triangles_of(mesh))]
        spacing = numpy.ptp(mesh.vertices(), axis=0).max() / POINTS_ACROSS or 1.0
        edges = numpy.linalg.norm(corners - numpy.roll(corners, 1, axis=1), axis=2)
        steps = numpy.ceil(edges.max(axis=1) / spacing).clip(1).astype(int)
        grids = []
        for n in set(steps.tolist()):
            weights = [(i, j, n - i - j) for i in range(n + 1) for j in range(n + 1 - i)]
            grids.append((numpy.array(weights) / n @ corners[steps == n]).reshape(-1, 3))
        points = numpy.concatenate(grids)
        points = points[numpy.unique(points // spacing, axis=0, return_index=True)[1]]
        self.points = numpy.column_stack([points, numpy.ones(len(points))])
        self.centre = self.points.mean(axis=0)
        # Times a point, it gives the squared distances from that, less a constant.
        self.measure = numpy.asfortranarray(
            numpy.column_stack([-2 * points, (points * points).sum(axis=1)]))

    def nearest(self, point: Any) -> Any:
        return self.points[self.measure.dot(point).argmin()]


class PinocchioScene(Scene):
    def __init__(self, cell: Cell, own: str, folder: str) -> None:
        import numpy
        import pinocchio
        self.numpy, self.pin, self.cell = numpy, pinocchio, cell
        names = self.adopt(own) if own else self.build(folder)
        model, geometry = self.model, self.geometry
        self.shapes: list[list[int]] = [[] for _ in cell.bodies]
        for index, owner in enumerate(self.owners):
            if owner is not None:
                self.shapes[owner].append(index)
        if not own:
            self.add_pairs(geometry, cell.checked)
            cell.compare_shape_counts("Pinocchio", self.owners)
            self.compare_areas()
        self.warn_of_surfaces()
        self.data, self.geometry_data = model.createData(), pinocchio.GeometryData(geometry)
        self.collide = partial(pinocchio.computeCollisions, model, self.data, geometry,
                               self.geometry_data)

        margins = {tuple(pair["bodies"]): pair["margin"] for pair in cell.described["pairs"]}
        self.results: list[tuple[Any, tuple[int, int]]] = []
        for index, pair in enumerate(geometry.collisionPairs):
            a, b = self.owners[pair.first], self.owners[pair.second]
            if a is not None and b is not None:
                bodies = min(a, b), max(a, b)
                request = self.geometry_data.collisionRequests[index]
                request.security_margin = margins.get(bodies, 0.0)
                request.distance_upper_bound = max(request.distance_upper_bound,
                                                   request.security_margin + 1e-6)
                result = self.geometry_data.collisionResults[index]
                self.results.append((result.isCollision, bodies))
        self.looked_at = {bodies for _, bodies in self.results}
        self.pair_models: dict[tuple[int, int], tuple[Any, Any]] = {}
        self.surfaces: dict[int, list[tuple[int, SurfacePoints]]] = {}

        drives = {model.joints[index].idx_q: names.joints[name]
                  for index, name in enumerate(model.names)
                  if name in names.joints and model.joints[index].nq in (1, 2)}
        cell.require_joints(drives.values())
        # What no joint of the cell drives keeps its neutral value.
        self.columns, self.multipliers, self.offsets = map(numpy.array, zip(*(
            drives.get(address, (0, 0.0, neutral))
            for address, neutral in enumerate(pinocchio.neutral(model)))))
        self.continuous = [joint.idx_q for joint in model.joints
                           if joint.nq == 2 and joint.idx_q in drives]
        self.frames = {index: names.frames[frame.name] for index, frame in enumerate(model.frames)
                       if frame.name in names.frames and frame.type == pinocchio.FrameType.BODY}
        # In a scene, an obstacle is often a shape of the world, with no frame.
        self.shape_frames = [(names.frames[shape.name], shape.placement)
                             for shape in geometry.geometryObjects
                             if own and shape.name in names.frames and shape.parentJoint == 0]

    def build(self, folder: str) -> Names:
        parts = self.cell.parts(folder, "Pinocchio")
        text, names = join(parts)
        try:
            self.model = self.pin.buildModelFromXML(text)
            self.geometry = self.pin.buildGeomFromUrdfString(self.model, text,
                                                             self.pin.GeometryType.COLLISION)
        except (ValueError, RuntimeError) as error:
            files = ", ".join(sorted({part.file for part in parts if part.file})) or "the cell"
            raise SetupError(f"Pinocchio cannot load {files}: {str(error).strip()}") from error
        self.owners = [names.bodies.get(self.model.frames[shape.parentFrame].name)
                       for shape in self.geometry.geometryObjects]
        return names

    def adopt(self, file: str) -> Names:
        made = build_own(file, self.cell)
        if not (isinstance(made, tuple) and len(made) == 2
                and isinstance(made[1], self.pin.GeometryModel)):
            raise SetupError(f"build(cell) of {file} must return a pinocchio.Model and its "
                             "GeometryModel")
        self.model, self.geometry = made
        names, frames = self.cell.scene_names(), self.model.frames
        self.owners = [
            self.cell.body_in_scene(names, shape.name, frames[shape.parentFrame].name
                                    if shape.parentFrame < len(frames) else "")
            for shape in self.geometry.geometryObjects]
        return names

    def add_pairs(self, geometry: Any, pairs: Iterable[tuple[int, int]]) -> None:
        for a, b in pairs:
            for one, other in product(self.shapes[a], self.shapes[b]):
                geometry.addCollisionPair(self.pin.CollisionPair(one, other))

    def meshes_of(self, body: int) -> dict[int, Any]:
        objects = self.geometry.geometryObjects
        return {index: objects[index].geometry for index in self.shapes[body]
                if getattr(objects[index].geometry, "num_tris", 0)}

    def warn_of_surfaces(self) -> None:
        if any(map(self.meshes_of, range(len(self.cell.bodies)))):
            self.cell.note("surfaces", "Pinocchio takes a mesh for a surface, even if it is a "
                           "hull, so it misses a body that is wholly inside one")

    def area(self, vertices: Any, triangles: Any) -> float:
        a, b, c = self.numpy.array(vertices)[self.numpy.array(triangles).T]
        return float(self.numpy.linalg.norm(self.numpy.cross(b - a, c - a), axis=1).sum() / 2)

    def compare_areas(self) -> None:
        for index, body in enumerate(self.cell.bodies):
            ours = sum(self.area(**self.cell.described["meshes"][shape["mesh"]])
                       for shape in body["shapes"] if shape["type"] == "mesh")
            theirs = sum(self.area(mesh.vertices(), triangles_of(mesh))
                         for mesh in self.meshes_of(index).values())
            if theirs > 0 and abs(theirs - ours) > SAME_AREA * ours:
                self.cell.note(body["name"], f"Pinocchio's loader makes another mesh of "
                               f"{body['name']} than the file holds, with an area of {theirs:.3g} "
                               f"m² against {ours:.3g}; export it as STL")

    def version(self) -> str:
        from importlib import import_module, util
        library = "coal" if util.find_spec("coal") else "hppfcl"
        return f"Pinocchio {self.pin.__version__}, {library} {import_module(library).__version__}"

    def states(self, values: array[float]) -> Iterable[Any]:
        q: Any = self.numpy.frombuffer(values).reshape(-1, self.cell.joint_count)
        states: Any = q.take(self.columns, 1) * self.multipliers + self.offsets
        for first in self.continuous:
            states[:, first + 1] = self.numpy.sin(states[:, first])
            states[:, first] = self.numpy.cos(states[:, first])
        return list(states)

    def contacts(self, state: Any) -> dict[tuple[int, int], float]:
        if not self.collide(state, False):
            return {}
        return {bodies: HIT for collides, bodies in self.results if collides()}

    def distance(self, state: Any, a: int, b: int) -> float:
        if not self.shapes[a] or not self.shapes[b]:
            return float("inf")
        if (a, b) not in self.pair_models:
            geometry = self.geometry.copy()
            geometry.removeAllCollisionPairs()
            self.add_pairs(geometry, [(a, b)])
            self.pair_models[a, b] = geometry, self.pin.GeometryData(geometry)
        geometry, data = self.pair_models[a, b]
        nearest = self.pin.computeDistances(self.model, self.data, geometry, data, state)
        return float(data.distanceResults[nearest].min_distance)

    def bound_below(self, state: Any, a: int, b: int, floor: float) -> float | None:
        """Any point P of one mesh and Q of the other give one. The distance of two meshes takes
        Coal as long as ten whole checks."""
        for body in {a, b} - self.surfaces.keys():
            self.surfaces[body] = [(index, SurfacePoints(self.numpy, mesh))
                                   for index, mesh in self.meshes_of(body).items()]
        self.pin.updateGeometryPlacements(self.model, self.data, self.geometry, self.geometry_data,
                                          state)
        X_W = self.geometry_data.oMg
        for (one, A), (other, B) in product(self.surfaces[a], self.surfaces[b]):
            placed = X_W[one].actInv(X_W[other])
            X_AB, X_BA, p_BQ = placed.homogeneous, placed.inverse().homogeneous, B.centre
            for _ in range(4):
                p_BP = X_BA.dot(A.nearest(X_AB.dot(p_BQ)))
                p_BQ = B.nearest(p_BP)
                if (bound := dist(p_BP.tolist(), p_BQ.tolist()) + DISTANCE_SLACK) < floor:
                    return bound
        return None

    def poses(self, state: Any) -> list[tuple[Frame, Pose]]:
        def pose_of(X: Any) -> Pose:
            return list(self.pin.SE3ToXYZQUAT(X)[[0, 1, 2, 6, 3, 4, 5]])
        self.pin.framesForwardKinematics(self.model, self.data, state)
        return ([(frame, pose_of(self.data.oMf[index])) for index, frame in self.frames.items()]
                + [self.cell.pose_by_shape(frame, pose_of(X)) for frame, X in self.shape_frames])

    def skips(self, a: int, b: int) -> str | None:
        if (a, b) in self.looked_at:
            return None
        if self.shapes[a] and self.shapes[b]:
            return "Pinocchio: not among its collision pairs"
        return None if (a, b) in self.cell.checked else "the campaign"


def main() -> None:
    serve("Pinocchio", PinocchioScene)

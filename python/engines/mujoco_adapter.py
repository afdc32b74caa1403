"""The cell in MuJoCo, asked with mj_kinematics and mj_collision."""

from __future__ import annotations

import os
import sys
import xml.etree.ElementTree as ET
from array import array
from functools import partial
from itertools import product
from typing import Any, Iterable

from nearmiss_cell import Cell, Frame, Names, Part, Pose, SetupError, compose, invert
from nearmiss_server import Scene, build_own, serve

# Metres: mj_geomDistance looks no further.
FARTHEST = 100.0
# Those of a model's options that bear on what collides.
OPTIONS = ("disableflags", "enableflags", "o_margin", "ccd_iterations", "ccd_tolerance")


def fresh(name: str, taken: set[str]) -> str:
    while name in taken:
        name += "_"
    taken.add(name)
    return name


def link_names(mujoco: Any, spec: Any) -> list[tuple[Any, str]]:
    """Each geom of an MJCF file with its link, as nearmiss names those. It also gives the
    bodies and joints that have no name the one that nearmiss gives them."""
    for stem, elements in (("body", spec.bodies), ("joint", spec.joints)):
        taken = {element.name for element in elements}
        for number, element in enumerate(elements):
            element.name = element.name or fresh(f"{stem}{number}", taken)
    taken, named = {body.name for body in spec.bodies}, []
    for body in spec.bodies:
        stem = "geom" if body.name == "world" else f"{body.name}:geom"
        for number, geom in enumerate(body.geoms):
            is_alone = body.name == "world" or geom.type == mujoco.mjtGeom.mjGEOM_PLANE
            named.append((geom, fresh(geom.name or f"{stem}{number}", taken) if is_alone
                          else body.name))
    return named


def load_part(mujoco: Any, part: Part, folder: str) -> Any:
    if part.urdf is None:
        return mujoco.MjSpec.from_file(part.file)
    settings = part.urdf.find("mujoco")
    settings = ET.SubElement(part.urdf, "mujoco") if settings is None else settings
    compiler = settings.find("compiler")
    compiler = ET.SubElement(settings, "compiler") if compiler is None else compiler
    if "meshdir" in compiler.attrib or compiler.get("strippath") == "true":
        # The file is set up for MuJoCo, which then finds the meshes by its own rule.
        home = os.path.dirname(part.file or "")
        compiler.set("meshdir", os.path.join(home, compiler.get("meshdir", "")))
        for mesh in part.urdf.iter("mesh"):
            mesh.set("filename", mesh.get("written", mesh.attrib["filename"]))
    else:
        compiler.set("strippath", "false")
    # Masses do not bear on contacts, but MuJoCo refuses those that are absent or impossible.
    compiler.attrib.update(boundmass="1e-3", boundinertia="1e-6", balanceinertia="true")
    for link in part.urdf.findall("link"):
        for inertial in link.findall("inertial"):
            link.remove(inertial)
    compiler.attrib.update(inertiafromgeom="false", fusestatic="false")
    file = os.path.join(folder, "part.urdf")
    ET.ElementTree(part.urdf).write(file, encoding="utf-8")
    return mujoco.MjSpec.from_file(file)


def build(mujoco: Any, cell: Cell, folder: str) -> tuple[Any, Names]:
    """The model, and its names. `bodies` is by the names of geoms."""
    spec, names = mujoco.MjSpec(), Names()
    holders: dict[str, set[int | None]] = {}
    parts = cell.parts(folder, "MuJoCo", takes_mjcf=True)
    for index, part in enumerate(parts):
        prefix = f"{index}/"
        try:
            child = load_part(mujoco, part, folder)
            geoms = (link_names(mujoco, child) if part.urdf is None else
                     [(geom, body.name) for body in child.bodies for geom in body.geoms])
            for number, (geom, link) in enumerate(geoms):
                owner = part.names.bodies.get(link)
                geom.name = geom.name if part.urdf is None and geom.name else f"#{number}"
                names.bodies[prefix + geom.name] = owner
                if geom.parent.name not in ("", "world"):
                    holders.setdefault(prefix + geom.parent.name, set()).add(owner)
            for option in OPTIONS if part.urdf is None else ():
                setattr(spec.option, option, getattr(child.option, option))
            holder = spec.body("{}/{}".format(*part.holder)) if part.holder else spec.worldbody
            if holder is None:
                raise ValueError("the model lacks the link that holds it")
            spec.attach(child, prefix=prefix,
                        frame=holder.add_frame(pos=part.pose[:3], quat=part.pose[3:]))
        except ValueError as error:
            raise SetupError(f"MuJoCo cannot load {part.title}: {str(error).strip()}") from error
        names.joints.update({prefix + name: of for name, of in part.names.joints.items()})
        names.frames.update({prefix + name: of for name, of in part.names.frames.items()})

    excluded = {frozenset((pair.bodyname1, pair.bodyname2)) for pair in spec.excludes}
    moving = [name for name, owners in holders.items()
              if any(owner is not None and cell.in_rigid_root(cell.bodies[owner]["link"])[0] != 0
                     for owner in owners)]
    for one, other in product(moving, holders):
        is_wanted = any((a, b) in cell.checked or (b, a) in cell.checked
                        for a, b in product(holders[one], holders[other]))
        if one != other and not is_wanted and frozenset((one, other)) not in excluded:
            excluded.add(frozenset((one, other)))
            spec.add_exclude(bodyname1=one, bodyname2=other)
    if any(mesh.maxhullvert > 0 for mesh in spec.meshes):
        cell.note("maxhullvert", "the model sets maxhullvert, so MuJoCo's hulls may be smaller "
                  "than those of the meshes", blocks_proof=True)
    try:
        return spec.compile(), names
    except ValueError as error:
        files = ", ".join(sorted({part.file for part in parts if part.file})) or "the cell"
        raise SetupError(f"MuJoCo cannot compile {files}: {str(error).strip()}") from error


class MujocoScene(Scene):
    def __init__(self, cell: Cell, own: str, folder: str) -> None:
        import mujoco
        import numpy
        self.mujoco, self.numpy, self.cell, self.is_own = mujoco, numpy, cell, bool(own)
        # Otherwise it writes MUJOCO_LOG.TXT into the campaign's folder.
        mujoco.set_mju_user_warning(lambda text: print(text, file=sys.stderr))
        if own:
            self.model, names = self.load_own(own), cell.scene_names()
        elif hasattr(getattr(mujoco, "MjSpec", None), "attach"):
            self.model, names = build(mujoco, cell, folder)
        else:
            raise SetupError(f"building a cell takes MuJoCo 3.3, and this is {mujoco.__version__}; "
                             "upgrade it, or give a checker.scene")
        model = self.model
        self.data = mujoco.MjData(model)
        self.find_geoms(names)
        if not own:
            cell.compare_shape_counts("MuJoCo", self.owners)
        self.widen_margins()

        joints = [model.joint(index) for index in range(model.njnt)]
        drives = {int(joint.qposadr[0]): names.joints[joint.name] for joint in joints
                  if joint.name in names.joints}
        cell.require_joints(drives.values())
        self.addresses = numpy.array(list(drives))
        self.columns, self.multipliers, self.offsets = map(numpy.array, zip(*drives.values()))
        self.frames = {index: names.frames[model.body(index).name]
                       for index in range(1, model.nbody) if model.body(index).name in names.frames}
        # In a scene, an obstacle is often a geom of the world. A mesh's frame is MuJoCo's own.
        self.geom_frames = {
            index: names.frames[model.geom(index).name] for index in range(model.ngeom)
            if own and model.geom(index).name in names.frames and model.geom_bodyid[index] == 0
            and model.geom_dataid[index] < 0 and model.geom_rbound[index] > 0}
        # A check takes some microseconds, so each call into NumPy or the bindings shows.
        self.qpos, self.contact = memoryview(self.data.qpos).cast("B"), self.data.contact
        self.rest = model.qpos0[None]
        self.kinematics = partial(mujoco.mj_kinematics, model, self.data)
        self.collide = partial(mujoco.mj_collision, model, self.data)

    def load_own(self, file: str) -> Any:
        if not file.lower().endswith(".py"):
            try:
                return self.mujoco.MjModel.from_xml_path(file)
            except ValueError as error:
                raise SetupError(f"MuJoCo cannot load {file}: {str(error).strip()}") from error
        model = build_own(file, self.cell)
        if not isinstance(model, self.mujoco.MjModel):
            raise SetupError(f"build(cell) of {file} must return a mujoco.MjModel")
        return model

    def find_geoms(self, names: Names) -> None:
        model = self.model
        self.explicit = {frozenset(pair) for pair in
                         zip(model.pair_geom1.tolist(), model.pair_geom2.tolist())}
        self.signatures = set(model.exclude_signature.tolist())
        paired = {geom for pair in self.explicit for geom in pair}
        fused = self.fused_links(names) if self.is_own else set()
        self.owners: list[int | None] = []
        self.geoms: list[list[int]] = [[] for _ in self.cell.bodies]
        for index in range(model.ngeom):
            geom, owner = model.geom(index), None
            if model.geom_contype[index] or model.geom_conaffinity[index] or index in paired:
                owner = (self.owner_in_scene(index, names, fused) if self.is_own
                         else names.bodies.get(geom.name))
            self.owners.append(owner)
            if owner is not None:
                self.geoms[owner].append(index)

    def fused_links(self, names: Names) -> set[int]:
        """The cell's bodies on fixed joints that the scene does not name. When MuJoCo loads a URDF,
        it moves their geoms to the parent, or to the world."""
        model, cell = self.model, self.cell
        named = {names.bodies.get(model.body(index).name) for index in range(model.nbody)}
        return {index for index, body in enumerate(cell.bodies) if body["kind"] == "link"
                and index not in named and cell.links[body["link"]]["type"] == "fixed"}

    def owner_in_scene(self, index: int, names: Names, fused: set[int]) -> int | None:
        model, cell, geom = self.model, self.cell, self.model.geom(index)
        holder = model.body(model.geom_bodyid[index]).name
        link = next((number for number, each in enumerate(cell.links) if holder in names.frames
                     and each["name"] == names.frames[holder].name), None)
        link = 0 if model.geom_bodyid[index] == 0 else link
        if fused and link is not None and geom.name not in names.bodies:
            kind = self.mujoco.mjtGeom(int(geom.type[0])).name.removeprefix("mjGEOM_").lower()
            X_LG: Pose = [*geom.pos, *geom.quat]
            if kind == "mesh":  # MuJoCo has moved it to its centre.
                mesh = geom.dataid[0]
                X_LG = compose(X_LG, invert([*model.mesh_pos[mesh], *model.mesh_quat[mesh]]))
            owners = cell.bodies_with_shape(link, kind, X_LG)
            if len(owners) == 1 and owners <= fused:
                return owners.pop()
        try:
            return cell.body_in_scene(names, geom.name, holder)
        except SetupError as error:
            if not fused:
                raise
            raise SetupError(f"{error}. If MuJoCo has fused it from {cell.body_names(fused)}, give "
                             "the robot the model that the scene loads, or compile the scene with "
                             "fusestatic off") from None

    def widen_margins(self) -> None:
        """MuJoCo reports no contact beyond its geoms' margins."""
        model, widest = self.model, [0.0] * len(self.cell.bodies)
        for pair in self.cell.described["pairs"]:
            for body in pair["bodies"]:
                widest[body] = max(widest[body], pair["margin"])
        for geom, owner in enumerate(self.owners):
            if owner is not None and widest[owner] > model.geom_margin[geom]:
                model.geom_margin[geom] = widest[owner]
                holder = model.geom_bodyid[geom]
                model.body_margin[holder] = max(model.body_margin[holder], widest[owner])
        for pair, geom in enumerate(model.pair_geom1.tolist()):
            if (owner := self.owners[geom]) is not None:
                model.pair_margin[pair] = max(model.pair_margin[pair], widest[owner])

    def version(self) -> str:
        return f"MuJoCo {self.mujoco.__version__}"

    def states(self, values: array[float]) -> Iterable[Any]:
        q: Any = self.numpy.frombuffer(values).reshape(-1, self.cell.joint_count)
        states: Any = self.rest.repeat(len(q), axis=0)
        states[:, self.addresses] = q[:, self.columns] * self.multipliers + self.offsets
        return list(states.view(f"V{len(self.qpos)}").ravel().tolist())  # Each row's bytes.

    def place(self, state: Any) -> None:
        self.qpos[:] = state
        self.kinematics()

    def contacts(self, state: Any) -> dict[tuple[int, int], float]:
        self.qpos[:] = state
        self.kinematics()
        self.collide()
        found: dict[tuple[int, int], float] = {}
        if not len(self.contact):
            return found
        owners = self.owners
        for (one, other), distance in zip(self.contact.geom.tolist(), self.contact.dist.tolist()):
            a, b = owners[one], owners[other]
            if a is None or b is None:
                continue
            bodies = (a, b) if a < b else (b, a)
            if bodies in found:
                found[bodies] = min(distance, found[bodies])
            elif self.is_own or bodies in self.cell.checked:
                found[bodies] = distance
        return found

    def distance(self, state: Any, a: int, b: int) -> float:
        self.place(state)
        measure, model, data = self.mujoco.mj_geomDistance, self.model, self.data
        return min((float(measure(model, data, one, other, FARTHEST, None))
                    for one, other in product(self.geoms[a], self.geoms[b])), default=float("inf"))

    def poses(self, state: Any) -> list[tuple[Frame, Pose]]:
        self.place(state)
        poses: list[tuple[Frame, Pose]] = [
            (frame, [*self.data.xpos[body], *self.data.xquat[body]])
            for body, frame in self.frames.items()]
        model = self.model
        return poses + [
            self.cell.pose_by_shape(frame, [*model.geom_pos[geom], *model.geom_quat[geom]])
            for geom, frame in self.geom_frames.items()]

    def filter_of(self, one: int, other: int) -> str | None:
        """The rule by which MuJoCo passes over two geoms, if there is one."""
        model, bits = self.model, self.mujoco.mjtDisableBit
        if model.opt.disableflags & (int(bits.mjDSBL_CONTACT) | int(bits.mjDSBL_CONSTRAINT)):
            return "contacts are disabled"
        if frozenset((one, other)) in self.explicit:
            return None
        low, high = sorted(int(model.geom_bodyid[geom]) for geom in (one, other))
        a, b = model.body_weldid[low], model.body_weldid[high]
        if a == b:
            return "welded bodies"
        above_a, above_b = (model.body_weldid[model.body_parentid[weld]] for weld in (a, b))
        if (a != 0 and b != 0 and (a == above_b or b == above_a)
                and not model.opt.disableflags & int(bits.mjDSBL_FILTERPARENT)):
            return "parent and child"
        if (low << 16) + high in self.signatures:
            return "<exclude>"
        if not (model.geom_contype[one] & model.geom_conaffinity[other]
                or model.geom_contype[other] & model.geom_conaffinity[one]):
            return "contype and conaffinity"
        return None

    def skips(self, a: int, b: int) -> str | None:
        if not self.is_own and (a, b) not in self.cell.checked:
            return "the campaign"
        rules = {self.filter_of(one, other) for one, other in product(self.geoms[a], self.geoms[b])}
        named = sorted(rule for rule in rules if rule)
        if named and None in rules:
            bodies = self.cell.body_names((a, b))
            self.cell.note(bodies, f"MuJoCo skips some of the shapes of the pair {bodies} "
                           f"({named[0]})", blocks_proof=True)
        return f"MuJoCo: {named[0]}" if named and None not in rules else None


def main() -> None:
    serve("MuJoCo", MujocoScene)

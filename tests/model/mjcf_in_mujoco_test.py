"""Compares the MJCF reader and writer with MuJoCo itself.

Arguments: the program nearmiss_print_shapes, and a test class. It runs in the engines' Python.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from itertools import product
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ROBOTS = ROOT.parent / "shared/robots"
PROGRAM = os.environ.get("NEARMISS", str(ROOT / "build/nearmiss"))
PYTHON = os.environ.get("NEARMISS_ENGINES", str(ROOT / "build/engines/bin/python"))
MICROMETRE = 1e-6
EVERY_PAIR = '[pairs]\ncheck = [["*", "*"]]'


def skip(reason):
    print(f"skipped: {reason}")
    sys.exit(77)


if "SharedRobots" in sys.argv and not (ROBOTS / "aloha").is_dir():
    skip("../shared is absent")
try:
    import mujoco
    import numpy as np
except ImportError:
    if sys.executable == PYTHON or not os.path.exists(PYTHON):
        skip("MuJoCo is not installed")
    os.execv(PYTHON, [PYTHON, "-B", *sys.argv])

mujoco.set_mju_user_warning(print)  # Otherwise it writes a log file.
PRINT_SHAPES = sys.argv.pop(1)
TYPES = {0: "plane", 2: "sphere", 3: "capsule", 4: "sphere", 5: "cylinder", 6: "box", 7: "mesh"}


def poses(numbers):
    return np.array(numbers).reshape(-1, 4, 4).transpose(0, 2, 1)


def moved(X, points):
    return points @ X[..., :3, :3].swapaxes(-1, -2) + X[..., None, :3, 3]


def furthest_from(points, others):
    """The greatest distance from a point to the nearest other one; infinite beyond 1 µm."""
    direction = np.array([0.48, 0.6, 0.64])
    others = others[np.argsort(others @ direction)]
    first, last = (np.searchsorted(others @ direction, points @ direction + shift)
                   for shift in (-MICROMETRE, MICROMETRE))
    nearest = np.full(len(points), np.inf)
    for step in range((last - first).max()):
        candidates = others[np.minimum(first + step, len(others) - 1)]
        nearest = np.minimum(nearest, np.linalg.norm(candidates - points, axis=1))
    return nearest.max()


def corners(low, high):
    return np.array(list(product(*zip(low, high))))


class Engine:
    def __init__(self, file):
        self.model = mujoco.MjModel.from_xml_path(str(file))
        self.data = mujoco.MjData(self.model)
        self.joints = {self.model.joint(i).name or f"joint{i}": self.model.jnt_qposadr[i]
                       for i in range(self.model.njnt)}

    def place(self, cell, q):
        model, qpos = self.model, self.data.qpos
        for (name, _, _), value in zip(cell["joints"], q):
            qpos[self.joints[name.split("/", 1)[1]]] = value
        for one, other, terms in zip(model.eq_obj1id, model.eq_obj2id, model.eq_data):
            one, other = model.jnt_qposadr[one], model.jnt_qposadr[other]
            qpos[one] = model.qpos0[one] + terms[0] + terms[1] * (qpos[other] - model.qpos0[other])
        mujoco.mj_kinematics(model, self.data)

    def link_of(self, geom):
        model, body = self.model, self.model.geom_bodyid[geom]
        name, number = model.body(body).name or f"body{body}", geom - model.body_geomadr[body]
        if body != 0 and TYPES[model.geom_type[geom]] != "plane":
            return "r/" + name
        return "r/" + (model.geom(geom).name or f"{name + ':' if body else ''}geom{number}")

    def geoms(self, geometry):
        """By link. In these files, only scenery lacks geoms that are shown."""
        model, shown, colliding = self.model, {}, {}
        for geom in range(model.ngeom):
            if model.geom_group[geom] <= 2 and model.body_mocapid[model.geom_bodyid[geom]] < 0:
                shown.setdefault(self.link_of(geom), []).append(geom)
            if (model.geom_contype[geom] or model.geom_conaffinity[geom]
                    or geom in model.pair_geom1 or geom in model.pair_geom2):
                colliding.setdefault(self.link_of(geom), []).append(geom)
        return colliding | shown if geometry == "visual" else colliding

    def touching(self):
        mujoco.mj_collision(self.model, self.data)
        return {frozenset(map(self.link_of, geoms)) for geoms in self.data.contact.geom}


class MujocoTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def campaign(self, file, lines=""):
        key = "urdf" if file.suffix == ".urdf" else "mjcf"
        (self.folder / "cell.toml").write_text(
            f'[[sampler]]\nkind = "random"\ncount = 1\n'
            f'[[robot]]\nname = "r"\n{key} = {json.dumps(str(file))}\n{lines}')
        return self.folder / "cell.toml"

    def call(self, *command):
        process = subprocess.run(list(map(str, command)), capture_output=True, text=True)
        self.assertEqual(process.returncode, 0, process.stdout + process.stderr)
        return process.stdout

    def read(self, campaign, count):
        return json.loads(self.call(PRINT_SHAPES, campaign, count))

    def shape_error(self, model, geom, shape, ours, theirs):
        """A bound on how far any point of the shape is from MuJoCo's, over all the poses."""
        kind = TYPES[model.geom_type[geom]]
        self.assertEqual(shape["type"], "box" if kind == "plane" else kind)
        if kind == "mesh":
            mesh, points = model.geom_dataid[geom], np.array(shape["vertices"])
            others = model.mesh_vert[model.mesh_vertadr[mesh]:][:model.mesh_vertnum[mesh]]
            # A vertex that is in no face has no surface.
            others = others[np.unique(
                model.mesh_face[model.mesh_faceadr[mesh]:][:model.mesh_facenum[mesh]])]
            # The vertices are matched in the first pose, and both sets are rigid.
            here, there = moved(ours[0], points), moved(theirs[0], others.astype(float))
            box = corners(points.min(axis=0), points.max(axis=0))
            drift = moved(ours, box) - moved(theirs @ np.linalg.inv(theirs[0]) @ ours[0], box)
            return (max(furthest_from(here, there), furthest_from(there, here))
                    + np.linalg.norm(drift, axis=-1).max())
        half = np.array(shape["size"])
        if kind == "plane":
            heights = moved(np.linalg.inv(theirs) @ ours, corners(-half, half))[..., 2]
            self.assertLess(heights[:, 0::2].max(), 0)
            return np.abs(heights[:, 1::2]).max()
        count = {"sphere": 1, "box": 3}.get(kind, 2)
        box = corners([-half.sum()] * 3, [half.sum()] * 3)
        return (np.abs(half - model.geom_size[geom])[:count].sum()
                + np.linalg.norm(moved(ours, box) - moved(theirs, box), axis=-1).max())

    def compare(self, file, count=1000):
        engine, seen = Engine(file), set()
        model, data = engine.model, engine.data
        for geometry in ("collision", "visual"):
            cell = self.read(self.campaign(file, f'geometry = "{geometry}"'), count)
            theirs = np.tile(np.eye(4), (count, model.ngeom, 1, 1))
            for row, q in zip(theirs, cell["q"], strict=True):
                engine.place(cell, q)
                row[:, :3, 3], row[:, :3, :3] = data.geom_xpos, data.geom_xmat.reshape(-1, 3, 3)
            geoms, worst = engine.geoms(geometry), 0
            self.assertCountEqual([body["name"] for body in cell["bodies"]], geoms)
            for body in cell["bodies"]:
                X_WB = poses(body["X_WB"])
                for geom, shape, X_BG in zip(geoms[body["name"]], body["shapes"],
                                             poses(body["X_BG"]), strict=True):
                    error = self.shape_error(model, geom, shape, X_WB @ X_BG, theirs[:, geom])
                    self.assertLessEqual(error, MICROMETRE, (body["name"], geom))
                    worst = max(worst, error)
                    seen.add(geom)
            print(f"{file.parent.name}/{file.name}, {geometry}: {sum(map(len, geoms.values()))} "
                  f"geoms within {worst:.2g} m")
        self.assertEqual(seen, set(np.flatnonzero(model.body_mocapid[model.geom_bodyid] < 0)))
        for name, lower, upper in cell["joints"]:
            joint = list(engine.joints).index(name[2:])
            expected = model.jnt_range[joint] if model.jnt_limited[joint] else (-np.pi, np.pi)
            np.testing.assert_allclose((lower, upper), expected, rtol=1e-15)

    def check_pairs(self, file, cell, lone_geoms=()):
        """With a margin that reaches everything, MuJoCo reports each pair that it checks."""
        spec = mujoco.MjSpec.from_file(str(file))
        spec.memory = 1 << 27
        for element in (*spec.geoms, *spec.pairs):
            element.margin = 5
        engine = Engine(file)
        engine.model = spec.compile()
        engine.data = mujoco.MjData(engine.model)
        engine.place(cell, cell["q"][0])
        checked, names = engine.touching(), [body["name"] for body in cell["bodies"]]
        self.assertTrue(cell["pairs"])
        for a, b, excluded in cell["pairs"]:
            if not excluded or names[b] not in lone_geoms:
                self.assertNotEqual({names[a], names[b]} in checked, excluded, (names[a], names[b]))


class OwnFiles(MujocoTest):
    def variant(self, *changes):
        shutil.copytree(ROOT / "tests/model/mjcf", self.folder / "in", dirs_exist_ok=True)
        file = self.folder / "in/everything.xml"
        for old, new in changes:
            self.assertIn(old, file.read_text())
            file.write_text(file.read_text().replace(old, new))
        return file

    def test_every_geom_is_where_mujoco_has_it(self):
        self.compare(self.variant(), 100)
        self.compare(self.variant(('eulerseq="zYx"', 'angle="radian"')), 100)
        self.compare(self.variant(('assetdir="meshes"', 'meshdir="meshes" strippath="true"'),
                                  ('file="wedge', 'file="elsewhere/wedge')), 100)

    @unittest.skipIf(mujoco.mj_version() < 337, "fitaabb had another meaning, and a bug")
    def test_primitives_fit_a_meshs_extent_as_in_mujoco(self):
        self.compare(self.variant(('eulerseq="zYx"', 'fitaabb="true"')), 100)

    def test_the_excluded_pairs_are_those_that_mujoco_skips(self):
        for flags in ("", 'filterparent="disable"', 'contact="disable"'):
            file = self.variant(("<asset>", f"<option><flag {flags}/></option><asset>"))
            self.check_pairs(file, self.read(self.campaign(file, EVERY_PAIR), 1))

    def fit(self, file, lines, *flags):
        out = self.folder / "deep/er/fitted"
        self.call(PROGRAM, "fit", self.campaign(file, lines), "--out", out, "--threads", 1,
                  "--set", "fit.samples=200", "--set", "proof.boxes=2000", *flags)
        return out

    def test_a_fitted_copy_loads_and_keeps_its_masses_and_pairs(self):
        file = self.variant()
        out = self.fit(file, 'limits.elbow = [-1, 0.5]\n[pairs]\ncheck = [["r/upper", "r/fore"]]\n'
                       'allow = [["r/body2", "r/upper"], ["r/hand", "r/thumb"], '
                       '["r/hand", "r/finger"]]')
        before, after = Engine(file).model, Engine(out / "r.xml").model
        np.testing.assert_allclose(after.body_mass, before.body_mass, rtol=1e-12)
        np.testing.assert_allclose(after.joint("elbow").range, (-1, 0.5), rtol=1e-15)
        # An <exclude> names a body, and cannot single out one of its geoms.
        self.check_pairs(out / "r.xml", self.read(out / "campaign.toml", 1),
                         ("r/floor", "r/geom1", "r/base:geom1"))

    def test_a_urdf_robot_is_written_with_its_mimics_and_meshes(self):
        shutil.copytree(ROOT / "tests/model/mjcf/meshes", self.folder / "assets")
        wedge = '<geometry><mesh filename="assets/wedge.obj"/></geometry>'
        shapes = f"<visual>{wedge}</visual><collision>{wedge}</collision>"
        links = "".join(f'<link name="{name}">{shapes}'
                        '<inertial><mass value="1"/><inertia ixx="1" iyy="1" izz="1" ixy="0" '
                        'ixz="0" iyz="0"/></inertial></link>' for name in "abcd")
        joints = "".join(
            f'<joint name="{child}j" type="revolute"><parent link="{parent}"/>'
            f'<child link="{child}"/><origin xyz="0.01 0.03 0.17" rpy="0.1 0.2 0.3"/>{more}'
            '<limit lower="-3" upper="3" effort="1" velocity="1"/></joint>'
            for parent, child, more in (("a", "b", ""), ("b", "c", ""), (
                "c", "d", '<mimic joint="cj" multiplier="0.9" offset="0.1"/>')))
        file = self.folder / "arm.urdf"
        file.write_text('<robot name="arm"><mujoco><compiler meshdir="assets" strippath="true" '
                        f'discardvisual="false"/></mujoco>{links}{joints}</robot>')
        original = Engine(file)
        for family in ("hybrid", "spheres", "capsules"):
            out = self.fit(file, EVERY_PAIR, "--shapes", family)
            self.assertEqual(np.count_nonzero(Engine(out / "r.urdf").model.geom_contype == 0), 4)
            cell, fitted = self.read(out / "campaign.toml", 300), Engine(out / "r.xml")
            self.check_pairs(out / "r.xml", cell)
            for q in cell["q"]:
                fitted.place(cell, q)
                original.data.qpos = fitted.data.qpos
                np.testing.assert_allclose(fitted.data.qpos[2], 0.9 * q[1] + 0.1, atol=1e-15)
                mujoco.mj_kinematics(original.model, original.data)
                np.testing.assert_allclose(fitted.data.body("d").xpos,
                                           original.data.body("d").xpos, atol=1e-9)


class SharedRobots(MujocoTest):
    def test_every_geom_is_where_mujoco_has_it(self):
        for file in (ROBOTS / "aloha/scene.xml", ROBOTS / "iiwa14/mjcf/scene.xml"):
            self.compare(file)
            self.check_pairs(file, self.read(self.campaign(file, EVERY_PAIR), 1))


if __name__ == "__main__":
    unittest.main(verbosity=2)

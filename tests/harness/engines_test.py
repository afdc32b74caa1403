"""One engine, named by the first argument, on a cell whose model is its truth.

NEARMISS_ENGINES names the Python that has the engines; by default it is that of
scripts/setup-engines.
"""

import math
import os
import re
import sys
import unittest

import numpy as np

from program import FALSE_NEGATIVE, FALSE_POSITIVE, ROOT, SHRUNK, ProgramTest, main, skip

ENGINE = sys.argv.pop(1)
PYTHON = os.environ.get("NEARMISS_ENGINES", str(ROOT / "build/engines/bin/python"))
KEYS = (f"checker.kind={ENGINE}", f"checker.python={PYTHON}")
# Metres. PyBullet grows a mesh by 1 mm and rounds a box's corners by as much; both bodies count.
BAND = 2.5e-3 if ENGINE == "pybullet" else 1e-5

WEDGE = """v 0 0 0\nv 0.16 0 0\nv 0 0.1 0\nv 0 0 0.12\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"""
CUBE = "".join([*(f"v {x} {y} {z}\n" for x in (-.1, .1) for y in (-.1, .1) for z in (-.1, .1)),
                *(f"f {a} {b} {c}\nf {a} {c} {d}\n"
                  for a, b, c, d in ("1243", "5786", "1562", "3487", "1375", "2684"))])
BALL = '<sphere radius="0.05"/>'


def link(name, shape=None, xyz="0 0 0"):
    shapes = f'<origin xyz="{xyz}" rpy="0.3 0 0.2"/><geometry>{shape}</geometry>'
    return f'<link name="{name}">{f"<collision>{shapes}</collision>" if shape else ""}</link>'


def joint(name, kind, parent, child, xyz, axis="0 1 0", limits=(-2, 2), more=""):
    limit = f'<limit lower="{limits[0]}" upper="{limits[1]}" effort="1" velocity="1"/>'
    return (f'<joint name="{name}" type="{kind}"><parent link="{parent}"/><child link="{child}"/>'
            f'<origin xyz="{xyz}"/><axis xyz="{axis}"/>{limit}{more}</joint>')


ARM = "".join([
    '<robot name="arm">', link("base", '<box size="0.2 0.2 0.1"/>'),
    link("upper", '<box size="0.06 0.08 0.3"/>', "0 0 0.15"),
    link("fore", '<mesh filename="package://arm/meshes/wedge.obj"/>', "0 0 0.05"),
    link("flange"), link("finger", BALL), link("thumb", BALL),
    joint("turn", "continuous", "base", "upper", "0 0 0.04", "0 0.6 0.8"),
    joint("elbow", "revolute", "upper", "fore", "0 0 0.35"),
    joint("wrist", "revolute", "fore", "flange", "0 0 0.3"),
    joint("grip", "prismatic", "flange", "finger", "0 0.06 0", limits=(0, 0.1)),
    joint("echo", "prismatic", "flange", "thumb", "0 -0.06 0", limits=(-1, 1),
          more='<mimic joint="grip" multiplier="-2" offset="-0.01"/>'), "</robot>"])
CELL = """
[[robot]]
name = "left"
urdf = "arm/arm.urdf"
xyz = [0, 0.25, 0]
locked = { wrist = 0.7 }

[[robot]]
name = "right"
urdf = "arm/arm.urdf"
xyz = [0.1, -0.25, 0.02]
rpy = [0, 0.1, 2.5]

[[obstacle]]
name = "table"
box = [2, 2, 0.3]
xyz = [0, 0, -0.17]

[[obstacle]]
name = "post"
capsule = [0.04, 0.5]
xyz = [0.4, 0, 0.4]
rpy = [0.3, "90 deg", 0]

[[obstacle]]
name = "rock"
mesh = "arm/meshes/wedge.obj"
xyz = [-0.45, 0.3, 0.3]

[[payload]]
name = "cup"
sphere = 0.06
grasped_by = "left/flange"
xyz = [0.05, 0, 0.15]

[[payload]]
name = "ball"
sphere = 0.08
free = { x = [-0.5, 0.5], y = [-0.5, 0.5], z = [0.2, 0.9] }

[pairs]
allow = [["*/base", "table"], ["*/base", "*/upper"], ["*/upper", "*/fore"], ["cup", "left/f*"],
         ["cup", "left/thumb"], ["*/fore", "*/finger"], ["*/fore", "*/thumb"]]

[search]
shrink = false

[[sampler]]
kind = "random"
count = 1500
"""

# The slider, with its roof where the script puts it.
SLIDER_URDF = "".join(['<robot name="r">', link("foot"), link("ball", '<sphere radius="0.1"/>'),
                       joint("lift", "prismatic", "foot", "ball", "0 0 0", "0 0 1", (0, 1)),
                       "</robot>"])
SCENES = {
    "mujoco": """
import mujoco
def build(cell):
    return mujoco.MjModel.from_xml_string('''<mujoco><worldbody>
        <geom name="ROOF" type="box" size=".5 .5 .5" pos="0 0 1.4"/>
        <body name="ball" pos="0 0 BASE"><joint name="lift" type="slide"/><geom size=".1"/></body>
        </worldbody></mujoco>''')
""",
    "pybullet": """
import pybullet as p
def build(cell):
    box = p.createCollisionShape(p.GEOM_BOX, halfExtents=[.5] * 3)
    return {"r": p.loadURDF("slider.urdf", [0, 0, BASE], useFixedBase=True),
            "ROOF": p.createMultiBody(0, box, basePosition=[0, 0, 1.4])}
""",
    "pinocchio": """
import coal, numpy, pinocchio as pin
def build(cell):
    at = lambda z: pin.SE3(numpy.eye(3), numpy.array([0, 0, z], float))
    model = pin.buildModelFromUrdf("slider.urdf")
    model.jointPlacements[1] = at(BASE)
    shapes = pin.buildGeomFromUrdf(model, "slider.urdf", pin.GeometryType.COLLISION)
    shapes.addGeometryObject(pin.GeometryObject("ROOF", 0, 0, at(1.4), coal.Box(1, 1, 1)))
    shapes.addAllCollisionPairs()
    return model, shapes
"""}


class Engine(ProgramTest):
    def setUp(self):
        super().setUp()
        (self.folder / "arm/meshes").mkdir(parents=True)
        self.write("arm/arm.urdf", ARM)
        self.write("arm/meshes/wedge.obj", WEDGE)

    def run_engine(self, *overrides, **options):
        return self.run_campaign(*KEYS, *overrides, flags=("--threads", 1), **options)

    def test_whole_cell_agrees_with_the_oracle(self):
        margin = 0.01
        run = self.run_engine(f"checker.margin={margin}", f"oracle.clearance={margin}",
                              campaign=CELL)
        summary = run.summary
        self.assertEqual(summary["checker_failures"], 0)
        self.assertGreater(min(summary["nominal"][key]
                               for key in ("true_positives", "true_negatives")), 200)
        outcome = run.read("samples/nominal/outcome")
        wrong = (outcome == FALSE_POSITIVE) | (outcome == FALSE_NEGATIVE)
        np.testing.assert_array_less(
            abs(run.read("samples/nominal/oracle_distance")[wrong] - margin), BAND)
        for finding in summary["findings"]:
            self.assertLess(margin - finding["true_distance"], BAND, finding)
        self.assertIn("checker-poses", [a["kind"] for a in summary["assumptions"]])
        self.assertRegex((run.folder / "report.html").read_text(),
                         re.compile(rf"{ENGINE} [\d.]+,.* Python 3", re.I))

    def test_small_model_is_the_cause_with_its_shortfall(self):
        run = self.run_engine(SHRUNK, code=1)
        (finding,) = run.summary["findings"]
        self.assertEqual(finding["cause"], "model")
        self.assertAlmostEqual(finding["shortfall"], 0.81 - finding["q"][0], delta=1e-5)
        self.assertIn("still missed", self.call("replay", run.log, code=1).out)
        self.run_engine(SHRUNK, "checker.margin=10.1mm", code=0)

    def test_one_line_run_takes_the_robots_own_file(self):
        run = self.call("run", "arm/arm.urdf", "--checker", ENGINE, "--set", KEYS[1], "--set",
                        "sampler=[{kind='random', count=300}]", "--threads", 1, "--out", "out",
                        out="out")
        self.assertRegex(run.summary["subject"], f"(?i)^{ENGINE} with arm.urdf, against")
        self.assertEqual(run.summary["checker_failures"], 0)

    def test_a_model_that_is_the_truth_is_warned_of(self):
        for overrides, is_warned in (((), True), ((SHRUNK,), False)):
            run = self.run_engine(*overrides, "sampler.0.count=20")
            for said in (run.err, " ".join(run.out.split())):
                self.assertEqual("the very shapes that it loads" in said, is_warned, said)

    def test_a_namesake_of_the_true_mesh_is_not_taken_for_it(self):
        self.write("wedge.obj", WEDGE.replace("0.16", "0.2"))
        said = self.run_engine("robot.r.dh.0.parts=[{ mesh = 'wedge.obj' }]", "sampler.0.count=20",
                               "robot.r.dh.0.model=[{ mesh = 'arm/meshes/wedge.obj' }]").err
        self.assertNotIn("the very shapes that it loads", said)

    def test_a_standard_dh_row_has_its_shapes_at_its_far_end(self):
        """The ball is at the height 1.4 cos(0.7) sin(q), and so touches from sin(q) = 0.747."""
        run = self.run_engine(
            "robot.r.dh_convention=standard", "robot.r.rpy=[2.2707963267948966, 0, 0]",
            "robot.r.dh.0.type=revolute", "robot.r.dh.0.a=1.4", "robot.r.dh.0.alpha=1",
            "obstacle.0.box=[4, 4, 1]", "sampler.0.count=300")
        height = 1.4 * math.cos(0.7) * np.sin(run.read("samples/q")[:, 0])
        outcome = run.read("samples/nominal/outcome")
        is_plain = abs(height - 0.8) > BAND
        np.testing.assert_array_equal(outcome[is_plain], height[is_plain] > 0.8)
        self.assertEqual(set(outcome[is_plain]), {0, 1})

    def test_a_rounded_corner_is_warned_of(self):
        """The ball rises to the corner of a cube of side 1, which is at the height 0.9."""
        keys = (f"obstacle.0.rpy=[{math.pi / 4}, {-math.atan(0.5 ** 0.5)}, 0]",
                f"obstacle.0.xyz=[0, 0, {0.9 + 0.75 ** 0.5}]",
                "sampler=[{kind='list', file='q.csv'}]")
        self.write("q.csv", "r/lift\n0.80001\n")
        for margin, misses in ((0, ENGINE == "pybullet"), (0.00074, False)):
            run = self.run_engine(*keys, f"checker.margin={margin}")
            self.assertEqual(run.summary["nominal"]["false_negatives"], misses)
            self.assertEqual("margin of 0.74 mm" in run.err, misses)

    def test_the_witness_is_the_worst_of_many_misses(self):
        """The model's faces lie 0.1 - lift apart; the truth is much larger."""
        self.write("cube.obj", CUBE)
        arm = SLIDER_URDF.replace("0.3 0 0.2", "0 0 0")
        self.write("truth.urdf", arm.replace('radius="0.1"', 'radius="2"'))
        self.write("model.urdf", arm.replace('<sphere radius="0.1"/>',
                                             '<mesh filename="cube.obj"/>'))
        lifts = [0.05, 0.09, 0.02, 0.021, 0.0199, 0.08, 0.01995]
        self.write("q.csv", "\n".join(map(str, ["r/lift", *lifts])))
        (finding,) = self.run_engine(code=1, campaign="""
            robot = [{ name = "r", urdf = "truth.urdf", model = "model.urdf" }]
            obstacle = [{ name = "roof", mesh = "cube.obj", xyz = [0, 0, 0.3] }]
            sampler = [{ kind = "list", file = "q.csv" }]""").summary["findings"]
        self.assertEqual((finding["count"], finding["q"]), (len(lifts), [min(lifts)]))
        self.assertAlmostEqual(finding["shortfall"], 0.1 - min(lifts), delta=BAND)

    def test_own_scene_is_judged_and_its_mistakes_are_named(self):
        self.write("slider.urdf", SLIDER_URDF)

        def run_scene(code, base="0", roof="roof"):
            self.write("scene.py", SCENES[ENGINE].replace("BASE", base).replace("ROOF", roof))
            return self.run_engine("checker.scene=scene.py", "checker.margin=10um", code=code)
        self.assertGreater(run_scene(0).summary["nominal"]["true_positives"], 500)
        self.assertRegex(run_scene(2, base="0.02").err, "r/ball up to 20 mm")
        self.assertRegex(run_scene(2, roof="lid").err, 'lid.*", which is no body of the cell')

    def test_fitted_files_load_as_written_and_miss_nothing(self):
        visual = ('<visual><geometry><mesh filename="package://meshes/wedge.obj"/></geometry>'
                  '</visual>')
        mass = ('<inertial><mass value="1"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" '
                'iyz="0"/></inertial>')
        self.write("arm/arm.urdf", ARM.replace('"flange">', '"flange">' + mass)
                   .replace('"fore">', '"fore">' + visual).replace("continuous", "revolute"))
        self.write("cell.toml", CELL.replace("mesh = ", "sphere = 0.1 # "))
        self.call("fit", "cell.toml", "--shapes", "spheres", "--budget", 60, "--out", "fitted",
                  "--threads", 1, "--set", "fit.samples=200", "--set", "proof.time_limit=1")
        self.call(ROOT / "scripts/engine-alone", ENGINE, "fitted/left.urdf", "--as-written",
                  program=PYTHON, code=0)
        summary = self.run_engine(campaign=self.folder / "fitted/campaign.toml").summary
        self.assertGreater(summary["nominal"]["true_positives"], 200)
        self.assertEqual([f for f in summary["findings"] if f["cause"] == "model"], [])

    def test_it_is_judged_along_a_trajectory(self):
        """At 0.5 m/s, the ball is within 20 mm of the roof at 1.554 s, and meets it at 1.594 s."""
        self.write("rise.csv", "time,r/lift\n0,0.003\n1.794,0.9\n")
        keys = "sampler=[]", "scenario=[{name='rise', kind='checker', file='rise.csv'}]"
        for margin, code, alarm in ((0.02, 0, 1.56), (0, 1, 1.6)):
            run = self.run_engine(*keys, f"checker.margin={margin}", code=code)
            self.assertAlmostEqual(run.summary["scenarios"][0]["least_alarm_lead"], 1.594 - alarm,
                                   delta=1e-6)

    def test_its_edges_are_hunted(self):
        """With the margin, the ball alarms at a foil of 2 mm over 222 mm of its way."""
        keys = ("sampler=[]", "checker.margin=0.01", "obstacle.0.box=[1, 1, 0.002]",
                "obstacle.0.xyz=[0, 0, 0.5]")
        for step, code in ((0.23, 1), (0.215, 0)):
            self.run_engine(*keys, f"scenario=[{{name='e', kind='edges', count=4, step={step}}}]",
                            code=code)

    def test_python_without_the_engine_is_named(self):
        for python, words in ((sys.executable, "has no module"), ("./none", "checker.python")):
            self.assertIn(words, self.run_engine(f"checker.python={python}", code=2).err)

    def test_what_the_engine_passes_over_is_named(self):
        """The ball, a child of the shell, lies wholly inside it in every pose."""
        self.write("arm/meshes/wedge.obj", WEDGE.replace("0.1", "1.1"))
        self.write("arm/arm.urdf", "".join([
            '<robot name="arm">', link("base"), link("ball", BALL),
            link("shell", '<mesh filename="meshes/wedge.obj"/>'),
            joint("a", "revolute", "base", "shell", "0 0 0"),
            joint("b", "prismatic", "shell", "ball", "0.2 0.2 0.3", limits=(0, 0.01)), "</robot>"]))
        summary = self.run_engine(
            "pairs.check=[['r/ball', 'r/shell']]", "sampler=[{kind='random', count=50}]", code=1,
            campaign='[[robot]]\nname = "r"\nurdf = "arm/arm.urdf"').summary
        causes = [finding["cause"] for finding in summary["findings"]]
        self.assertEqual(causes, {"mujoco": ["exclusion"], "pybullet": [],
                                  "pinocchio": ["checker"]}[ENGINE])
        self.assertEqual("wholly inside" in str(summary["warnings"]), ENGINE == "pinocchio")


class Mjcf(ProgramTest):
    SCENE = """<mujoco><worldbody><geom type="plane" size="1 1 1"/><geom size=".2" pos=".4 0 .5"/>
        <body pos="0 0 .3"><joint axis="0 1 0" ref="20"/>
          <geom type="capsule" fromto="0 0 0 0 0 .4" size=".04" group="3"/>
          <geom type="capsule" fromto="0 0 0 0 0 .4" size=".05" contype="0" conaffinity="0"/></body>
        </worldbody></mujoco>"""

    def test_whole_scene_with_unnamed_parts(self):
        self.write("scene.xml", self.SCENE)
        run = self.call("run", "scene.xml", "--geometry", "visual", "--checker", ENGINE, "--set",
                        KEYS[1], "--set", "sampler=[{kind='random', count=2000}]", "--threads", 1,
                        "--out", "out", out="out", code=1)
        findings = run.summary["findings"]
        self.assertEqual(sorted((f["cause"], f["bodies"][1]) for f in findings),
                         [("model", "scene/geom0"), ("model", "scene/geom1")])
        for finding in findings:
            self.assertTrue(0.008 < finding["shortfall"] < 0.01 + BAND, finding)


@unittest.skipUnless(ENGINE == "mujoco", "they are MuJoCo's ways")
class MujocoScenes(ProgramTest):
    def run_scene(self, file, scene, *more, code):
        return self.call("run", file, *more, "--checker", ENGINE, "--set", KEYS[1], "--set",
                         f"checker.scene={scene}", "--set", "checker.margin=1um", "--set",
                         "sampler=[{kind='random', count=1500}]", "--threads", 1, "--out", "out",
                         "--overwrite", out="out", code=code)

    def test_a_geom_of_the_world_is_compared_where_it_is(self):
        scene = Mjcf.SCENE.replace('<geom size=".2"', '<geom name="globe" size=".2"').replace(
            '<geom type="plane"', '<geom name="floor" type="plane"').replace(
            '<body ', '<body name="rod" ').replace("<joint ", '<joint name="tilt" ')
        self.write("scene.xml", scene)
        self.run_scene("scene.xml", "scene.xml", code=0)
        self.write("moved.xml", scene.replace(".4 0 .5", ".4 0 .52"))
        self.assertIn("globe up to 20 mm", self.run_scene("scene.xml", "moved.xml", code=2).err)

    def test_links_that_mujoco_fuses_keep_their_shapes(self):
        self.write("wedge.obj", WEDGE)
        arm = "".join([
            '<robot name="arm">', link("base", '<box size="0.2 0.2 0.1"/>'), link("hub"),
            link("upper", BALL, "0 0 0.2"), link("fore", BALL, "0 0 0.1"),
            link("tool", '<mesh filename="wedge.obj"/>'),
            joint("a", "revolute", "base", "upper", "0 0 0.1"),
            joint("b", "revolute", "upper", "fore", "0 0 0.3", limits=(2, 4)),
            joint("c", "fixed", "fore", "hub", "0 0 0.2"),
            joint("d", "fixed", "hub", "tool", "0 0 0.05"), "</robot>"])
        self.write("arm.urdf", arm)
        self.write("scene.py", "import mujoco\n"
                   "def build(cell): return mujoco.MjModel.from_xml_path('own.urdf')")
        self.write("own.urdf", arm)
        flags = ("--set", "pairs.allow=[['*/upper', '*/tool']]")
        summary = self.run_scene("arm.urdf", "scene.py", *flags, code=None).summary
        self.assertGreater(summary["nominal"]["true_positives"], 100)
        self.assertEqual(summary["findings"], [])
        self.write("own.urdf", arm.replace('xyz="0 0 0" rpy', 'xyz="0 0 0.01" rpy'))
        self.assertIn("fused", self.run_scene("arm.urdf", "scene.py", *flags, code=2).err)


if __name__ == "__main__":
    if not os.access(PYTHON, os.X_OK):
        skip("the engines are not installed; scripts/setup-engines does that")
    main()

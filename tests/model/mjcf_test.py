"""MJCF as a robot, a model and a scene, against closed forms."""

import json
import math
import xml.etree.ElementTree as ET

from program import ProgramTest, main

# A ball of radius 0.1 slides along z, from -1 to 1, and through the floor at -0.5.
FLOOR = '<geom name="floor" type="plane" size="0.01 0.01 1" pos="40 0 -0.5"/>'
LIFT = '<joint name="lift" type="slide" range="-1 1"/>'
BALL = '<geom name="ball" size="0.1"/>'
CELL = """
[[sampler]]
kind = "random"
count = 1000
[oracle]
distance_cap = 5
[[robot]]
name = "r"
mjcf = "r.xml"
"""
MODEL = 'model = "m.xml"\n'
ROOF = '[[obstacle]]\nname = "roof"\nbox = [1, 1, 1]\nxyz = [0, 0, 1.4]\n'
URDF = """<robot name="r"><link name="base"/>{}
<link name="ball"><collision><geometry>{}</geometry></collision></link>
<joint name="lift" type="prismatic"><parent link="base"/><child link="ball"/><axis xyz="0 0 1"/>
<limit lower="-1" upper="1" effort="1" velocity="1"/></joint></robot>"""


def mjcf(ball=BALL, joint=LIFT, world=FLOOR, rest=""):
    return (f'<mujoco>\n{rest}\n<worldbody>\n{world}\n<body name="ball">\n{joint}\n{ball}\n</body>'
            '</worldbody></mujoco>')


class Mjcf(ProgramTest):
    def judge(self, truth=None, model=None, lines="", code=None):
        self.write("r.xml", truth or mjcf())
        self.write("m.xml", model or "")
        return self.run_campaign(campaign=CELL + (MODEL if model else "") + lines, code=code)

    def assert_distances(self, result, expected, kind="oracle"):
        q = result.read("samples/q")[:, 0]
        for value, distance in zip(q, result.read(f"samples/nominal/{kind}_distance")):
            self.assertAlmostEqual(max(distance, 0), max(expected(value), 0), delta=1e-9)
        self.assertEqual({expected(value) > 0 for value in q}, {True, False})

    def causes(self, result):
        return {(*sorted(finding["bodies"]), finding["cause"])
                for finding in result.summary["findings"]}

    def kinds(self, result, status):
        return {entry["kind"] for entry in result.summary["assumptions"]
                if entry["status"] == status}

    def test_a_plane_is_a_half_space_whatever_its_size(self):
        self.assert_distances(self.judge(code=0), lambda q: q + 0.4)
        self.assert_distances(self.judge(lines="solid.floor = false\nxyz = [500, 0, 9]"),
                              lambda q: q + 0.4)
        tilted = mjcf(world='<geom type="plane" size="1 1 1" zaxis="1 0 1" pos="-30 7 30"/>')
        self.assert_distances(self.judge(tilted), lambda q: q / math.sqrt(2) - 0.1)

    def test_a_plane_lies_under_a_far_payload_too(self):
        result = self.judge(lines='locked.lift = 1\n[[payload]]\nname = "p"\nsphere = 0.2\n'
                            'free = { x = [-90, 90], y = [300, 400], z = [-50, 1] }')
        for q, distance in zip(result.read("samples/q"),
                               result.read("samples/nominal/oracle_distance")):
            self.assertAlmostEqual(distance, max(q[2] + 0.3, 0), delta=1e-9)

    def test_scenery_does_not_deflect(self):
        result = self.judge(lines='deflection.fixed = "10 mm"', code=0)
        for q, distance in zip(result.read("samples/q")[:, 0],
                               result.read("samples/worst_case/oracle_distance")):
            self.assertAlmostEqual(distance, max(q + 0.4, 0) - 0.01, delta=1e-9)

    def test_the_truth_is_what_collides_or_else_what_is_shown(self):
        both = mjcf('<geom size="0.1" group="3"/><geom size="0.2" contype="0" conaffinity="0"/>')
        self.assert_distances(self.judge(both), lambda q: q + 0.4)
        visual = self.judge(both, both, 'geometry = "visual"', code=1)
        self.assert_distances(visual, lambda q: q + 0.3)
        self.assertEqual(self.causes(visual), {("r/ball", "r/floor", "model")})

    def test_a_mesh_without_faces_is_its_hull(self):
        cloud = ('<asset><mesh name="m" vertex="0 0 -.2  .1 0 0  0 .1 0  -.1 -.1 0  0 0 -.1"/>'
                 '</asset>')
        self.assert_distances(self.judge(mjcf('<geom type="mesh" mesh="m"/>', rest=cloud)),
                              lambda q: q + 0.3)

    def test_a_model_misses_what_mujoco_would(self):
        missed = ("r/ball", "r/floor")
        for model, cause in (
                (mjcf('<geom size="0.05"/>'), "model"),
                (mjcf(world=""), "model"),
                (mjcf(world=FLOOR.replace("-0.5", "-0.55")), "model"),
                (mjcf('<geom size="0.1" contype="2" conaffinity="2"/>'), "exclusion"),
                (mjcf(rest='<contact><exclude body1="ball" body2="world"/></contact>'),
                 "exclusion"),
                (mjcf(rest='<option><flag contact="disable"/></option>'), "exclusion")):
            with self.subTest(model):
                self.assertEqual(self.causes(self.judge(model=model, code=1)), {(*missed, cause)})
                self.call("prove", "cell.toml", "--out", "proof", code=1)

    def test_a_pair_makes_geoms_collide_and_replaces_their_margin(self):
        pair = '<contact><pair geom1="ball" geom2="floor"/></contact>'
        self.judge(model=mjcf(BALL.replace("/>", ' contype="0" conaffinity="0"/>'), rest=pair),
                   code=0)
        padded = '<geom name="ball" size="0.05" margin="0.051"/>'
        self.judge(model=mjcf(padded), code=0)
        self.assertEqual(self.causes(self.judge(model=mjcf(padded, rest=pair))),
                         {("r/ball", "r/floor", "model")})

    def test_two_margins_add_up(self):
        model = mjcf('<geom size="0.05"/>', rest='<default><geom margin="0.026"/></default>')
        self.assertIn("mujoco-version", self.kinds(self.judge(model=model, code=0), "declared"))
        self.judge(model=model.replace("0.026", "0.02"), code=1)

    def test_masks_count_against_the_campaigns_obstacles(self):
        apart = mjcf(rest='<default><geom contype="2" conaffinity="2"/></default>')
        for model in (None, apart):
            self.assertEqual(self.causes(self.judge(apart, model, ROOF)),
                             {("r/ball", "roof", "exclusion")})

    def test_what_the_checker_is_credited_with_is_a_doubt(self):
        mixed = mjcf('<geom size="0.01"/><geom size="0.1" contype="2" conaffinity="2"/>')
        self.assertEqual(self.kinds(self.judge(model=mixed, code=1), "open"), {"partly-skipped"})
        cut = mjcf(BALL + '<geom type="mesh" mesh="m"/>',
                   rest='<asset><mesh name="m" maxhullvert="4" '
                   'vertex="0 0 -.1  .1 0 0  0 .1 0  -.1 -.1 0  0 0 .1"/></asset>')
        self.assertEqual(self.kinds(self.judge(model=cut, code=1), "open"), {"model-shapes"})

    def test_a_body_that_may_be_anywhere_is_a_doubt(self):
        for body in ('<body name="b" pos="3 0 0"><freejoint/><geom size="0.1"/></body>',
                     '<body name="b" pos="3 0 0" mocap="true"><geom size="0.1"/></body>'):
            result = self.judge(mjcf(world=FLOOR + body), code=1)
            [doubt] = [entry for entry in result.summary["assumptions"]
                       if entry["status"] == "open"]
            self.assertEqual(doubt["kind"], "held-joint")
            self.judge(mjcf(world=FLOOR + body), lines=doubt["campaign_lines"], code=0)

    def test_a_constraint_that_is_not_held_is_stated(self):
        arm = BALL + '<body name="arm"><joint name="turn"/><geom size="0.01"/></body>'
        for terms, joints in (("0 2", ["r/lift"]), ("0 2 1", ["r/lift", "r/turn"])):
            result = self.judge(mjcf(arm, rest='<equality><joint joint1="turn" joint2="lift" '
                                     f'polycoef="{terms}"/></equality>'))
            self.assertEqual(result.summary["joints"], joints)
            self.assertEqual("constraint" in self.kinds(result, "declared"), len(joints) == 2)

    def test_what_cannot_be_honoured_is_refused_at_its_line(self):
        for text, message in (
                (mjcf('<geom type="ellipsoid" size="1 2 3"/>'), 'r.xml:7: <geom> is of the type'),
                (mjcf('<geom type="hfield"/>'), 'r.xml:7: <geom> is of the type "hfield"'),
                (mjcf('<geom size="1" poss="0 0 1"/>'), 'did you mean "pos"'),
                (mjcf('<goem size="1"/>'), "r.xml:7: <goem> does not belong"),
                (mjcf('<geom type="capsule" size="1"/>'), "expected 2 half sizes above 0"),
                (mjcf('<geom size="1" quat="0 0 0 0"/>'), "give a direction"),
                (mjcf('<geom size="1" quat="1 0 0 0" euler="0 0 1"/>'), "several orientations"),
                (mjcf('<geom size="1" class="x"/>'), 'the class "x"'),
                (mjcf('<geom type="mesh" mesh="x"/>'), 'the mesh "x"'),
                (mjcf(FLOOR, world=""), "r.xml:7: <geom> is a plane on a body that moves"),
                (mjcf(f'<replicate count="2">{BALL}</replicate>'), "r.xml:7: <replicate> gen"),
                (mjcf('<attach model="a" prefix="b"/>'), "<attach> generates"),
                (mjcf(joint='<joint type="ball"/>'), "r.xml:6: <joint> is a ball joint"),
                (mjcf(joint='<joint type="slide"/>'), "r.xml:6: joint \"joint0\" has no limits"),
                (mjcf(rest='<deformable><flex/></deformable>'), "r.xml:2: <flex> is soft"),
                (mjcf(rest='<worldboddy/>'), 'did you mean "worldbody"'),
                (mjcf(rest='<include file="r.xml"/>'), "not included already"),
                (mjcf(rest='<include file="absent.xml"/>'), "absent.xml"),
                (mjcf(rest='<compiler coordinate="global"/>'), "expected local"),
                (mjcf(rest='<contact><exclude body1="bal" body2="world"/></contact>'), '"ball"'),
                (URDF, "give it as `urdf`")):
            with self.subTest(text):
                self.assertIn(message, self.judge(text, code=2).err)

    def test_every_command_takes_a_scene(self):
        self.write("scene.xml", mjcf(rest='<keyframe><key name="up" qpos="0.7"/></keyframe>'))
        self.assertIn("scene/floor", self.call("inspect", "scene.xml", code=0).out)
        self.call("run", "scene.xml", "--model", "scene.xml", "--out", "run", code=0)
        self.call("prove", "scene.xml", "--model", "scene.xml", "--out", "proof", code=0)
        self.call("init", "scene.xml", code=0)
        self.assertIn('mjcf = "scene.xml"', (self.folder / "scene.toml").read_text())
        self.call("fit", "scene.toml", "--out", "fitted", "--set", "fit.samples=100", code=0)
        self.assertIn('model = "scene.xml"', (self.folder / "fitted/campaign.toml").read_text())
        self.call("prove", "scene.xml", "--model", "fitted/scene.urdf", "--out", "proof", code=0)
        self.call("fit", "fitted/scene.xml", "--out", "again", "--set", "fit.samples=100", code=0)

    def test_the_mjcf_of_a_urdf_robot_is_proven_too(self):
        self.write("r.urdf", URDF.format("", '<box size="0.1 0.2 0.3"/>'))
        self.write("cell.toml", CELL.replace('mjcf = "r.xml"', 'urdf = "r.urdf"\nxyz = [0.1, 0, 0]')
                   + ROOF + "[fit]\nsamples = 100")
        self.call("fit", "cell.toml", "--shapes", "capsules", "--out", "fitted", code=0)
        self.call("prove", "cell.toml", "--set", "robot.r.model=fitted/r.xml", "--out", "p", code=0)
        first, second = (json.loads((self.folder / name / "proof.json").read_text())["bodies"][0]
                         for name in ("fitted", "p"))
        self.assertAlmostEqual(first["protrusion"], second["protrusion"], delta=1e-4)

    def test_a_fitted_urdf_does_not_send_mujoco_to_the_old_meshes(self):
        self.write("m.obj", "v 0 0 0\nv .3 0 0\nv 0 .2 0\nv 0 0 .1\n"
                   "f 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4")
        self.write("r.urdf", URDF.format(
            '<mujoco><compiler meshdir="." strippath="true" balanceinertia="true"/></mujoco>',
            '<mesh filename="m.obj"/>'))
        self.write("cell.toml", CELL.replace('mjcf = "r.xml"', 'urdf = "r.urdf"') + ROOF)
        self.call("fit", "cell.toml", "--out", "fitted", "--set", "fit.samples=100", code=0)
        self.assertEqual(ET.parse(self.folder / "fitted/r.urdf").find("mujoco/compiler").attrib,
                         {"strippath": "false", "balanceinertia": "true"})


if __name__ == "__main__":
    main()

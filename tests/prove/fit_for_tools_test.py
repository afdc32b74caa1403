"""What `fit` writes loads in cuRobo, cuMotion and Drake, and means there what was proven."""

import json
import math
import re
import xml.etree.ElementTree as ET
from pathlib import Path

from program import ProgramTest, main

BALL = ('<collision><origin xyz="0.1 0.02 0.03"/><geometry><sphere radius="0.05"/></geometry>'
        '</collision>')
LIMIT = '<limit lower="0" upper="0.4" effort="1" velocity="1"/>'
CELL = """
fit.samples = 200
obstacle = [{ name = "wall", box = [0.1, 1, 1], xyz = [0.7, 0, 0] }]
[[robot]]
name = "r"
urdf = "arm.urdf"
"""
DRAKE = "{http://drake.mit.edu}"


def part(name, parent="base", kind="prismatic", more=LIMIT, shapes=BALL):
    """A link, and the joint to_NAME above it."""
    return (f'<link name="{name}">{shapes}</link><joint name="to_{name}" type="{kind}">'
            f'<parent link="{parent}"/><child link="{name}"/>{more}</joint>')


POST = part("post", kind="fixed", more="")


class FitForTools(ProgramTest):
    def fit(self, *parts, keys="", marks=""):
        self.write("arm.urdf", f'<robot name="r" {marks}><link name="base"/>{"".join(parts)}'
                               '</robot>')
        self.write("cell.toml", CELL + keys)
        return self.call("fit", "cell.toml", "--out", "out", "--shapes", "spheres", "--budget", "4",
                         code=0)

    def value(self, key, file="r.yml"):
        """Of a key that is written on one line."""
        text = (self.folder / "out" / file).read_text()
        return json.loads(re.search(f'{key}"?: (.*)', text)[1])

    def curobo_urdf(self):
        path = Path(self.value("urdf_path"))
        self.assertTrue(path.is_absolute())
        return ET.parse(path).getroot()

    def assert_proven_as_curobo_reads_it(self):
        read = self.call("prove", "out/campaign.toml", "--out", "p", "--set", "robot.r.model=r.yml",
                         code=0)
        self.assertNotIn("cuRobo", read.err)

    def test_a_urdf_that_curobo_reads_rightly_is_the_only_one(self):
        self.fit(part("tool", more=LIMIT.replace('velocity="1"', 'velocity="0"')))
        self.assertTrue((self.folder / "out/r.curobo.urdf").exists())
        self.assertEqual(self.fit(part("tool")).err, "")
        self.assertEqual(Path(self.value("urdf_path")).resolve(),
                         (self.folder / "out/r.urdf").resolve())
        self.assertFalse((self.folder / "out/r.curobo.urdf").exists())

    def test_unknown_limits_are_assumed_for_curobo_alone(self):
        said = self.fit(part("tool", more='<limit lower="0" upper="0.4" effort="0" velocity="0"/>'),
                        part("wheel", "tool", "continuous", "")).err
        self.assertIn("velocity", said)
        limits = self.curobo_urdf().findall("joint/limit")
        self.assertEqual(len(limits), 2)
        for limit in limits:
            self.assertGreater(min(float(limit.get("velocity")), float(limit.get("effort"))), 0)
        self.assertEqual(ET.parse(self.folder / "out/r.urdf").find("joint/limit").get("velocity"),
                         "0")

    def test_joints_that_curobo_misreads_are_described_otherwise(self):
        self.fit(
            part("tool", kind="revolute",
                 more=LIMIT + '<origin xyz="0 0 1" quat_xyzw="0.6 0 0 0.8"/><axis xyz="1 2 -3"/>'),
            part("jaw", "tool", more=LIMIT + '<axis xyz="0 -1 0"/>'
                 '<mimic joint="to_tool" multiplier="0.5" offset="0.3"/>'),
            part("tip", "jaw", "revolute", LIMIT + '<axis xyz="0 0 2"/>'
                 '<mimic joint="to_jaw" multiplier="2" offset="0.1"/>'))
        urdf = self.curobo_urdf()
        self.assertEqual({axis.get("xyz") for axis in urdf.iter("axis")}, {"0 0 1"})
        self.assertEqual([(m.get("joint"), float(m.get("multiplier")), float(m.get("offset")))
                          for m in urdf.iter("mimic")],
                         [("to_tool", 0.5, 0.3), ("to_tool", 1, 0.7)])
        self.assert_proven_as_curobo_reads_it()

    def test_the_cspace_has_the_joints_of_curobos_tree_and_the_locks(self):
        self.fit(part("idle", shapes=""), part("held", shapes=""), part("motor", shapes=""),
                 part("tool", more=LIMIT + '<mimic joint="to_motor" multiplier="0.5"/>'),
                 keys="locked.to_held = 0.25")
        self.assertEqual(self.value("joint_names"), ["to_motor", "to_held"])
        self.assertIn('parent_link_name: "motor"', (self.folder / "out/r.yml").read_text())
        self.assertEqual(self.value("joint_names", "r.xrdf"), ["to_idle", "to_motor"])
        self.assert_proven_as_curobo_reads_it()

    def test_locks_keep_their_value(self):
        said = self.fit(
            part("tool"),
            part("probe", "tool", more=LIMIT + '<origin quat_xyzw="0 0.6 0 0.8"/>'),
            part("wheel", "tool", "continuous", LIMIT, ""),
            part("jaw", "tool", more=LIMIT + '<mimic joint="to_tool"/>'),
            keys="locked = { to_probe = 0.08, to_wheel = 7, to_jaw = 0.3 }").err
        for name, value in (("to_probe", 0.08), ("to_wheel", 7), ("to_jaw", 0.3)):
            self.assertEqual([self.value(name), self.value(name, "r.xrdf")], [value, value])
            self.assertIn(f"{name} = {value}", said)
        self.assertIsNone(self.curobo_urdf().find("joint/mimic"))

    def test_the_default_pose_is_free_of_self_collision_or_is_warned_of(self):
        self.fit(POST, part("tool"))
        self.assertTrue(0.1 < self.value("to_tool", "r.xrdf") < 0.15)
        self.assertEqual(self.value("default_joint_position"), [self.value("to_tool", "r.xrdf")])
        self.assertIn("default_joint_positions",
                      self.fit(POST, part("tool"), keys="limits.to_tool = [0, 0.09]").err)

    def test_a_geared_joint_stays_continuous_only_if_all_its_poses_are_proven(self):
        parts = (part("motor", kind="continuous", shapes=""), part(
            "boom", kind="continuous", more=LIMIT + '<mimic joint="to_motor" multiplier="0.5"/>'))
        for keys, kind in (("", "continuous"), ("limits.to_motor = [-4, 4]", "revolute")):
            self.fit(*parts, keys=keys)
            self.assertEqual(self.curobo_urdf().find("joint").get("type"), kind)
        self.assertLess(float(self.curobo_urdf().find("joint/limit").get("upper")), 2 * math.pi)

    def test_a_drake_urdf_gets_a_filter_group_for_each_entry_of_the_srdf(self):
        parts = (POST, part("tool", "post", more=LIMIT + '<origin xyz="0 0 0.2"/>'),
                 part("tip", "tool", more=LIMIT + '<origin xyz="0 0 0.2"/>'))
        self.fit(*parts, marks=f'xmlns:drake="{DRAKE[1:-1]}"')
        groups = ET.parse(self.folder / "out/r.urdf").findall(DRAKE + "collision_filter_group")
        links = {group.get("name"): group.find(DRAKE + "member").get("link") for group in groups}
        self.assertEqual(
            {(links[group.get("name")], links[other.get("name")]) for group in groups
             for other in group.findall(DRAKE + "ignored_collision_filter_group")},
            {("post", "tool"), ("tool", "tip"), ("post", "tip")})
        self.assertIn("not for Drake", self.fit(
            *parts, marks=f'xmlns:drake="{DRAKE[1:-1]}"',
            keys='limits.to_tip = [0, 0.1]\n[pairs]\ncheck = [["r/tool", "r/tip"]]').err)
        self.fit(*parts)
        self.assertNotIn("drake", (self.folder / "out/r.urdf").read_text())


if __name__ == "__main__":
    main()

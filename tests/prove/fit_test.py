"""`fit`: what it writes is read back, proven, and run."""

import json
import math
import xml.etree.ElementTree as ET

from program import SHRUNK, SLIDER, ProgramTest, main
from prove_test import CUBE


def link(name, xyz, geometry):
    shape = f'<origin xyz="{xyz}" rpy="0 1.5707963267948966 0"/><geometry>{geometry}</geometry>'
    return f'<link name="{name}"><visual>{shape}</visual><collision>{shape}</collision></link>'


def joint(name, parent, child, xyz):
    return (f'<joint name="{name}" type="revolute"><parent link="{parent}"/><child link="{child}"/>'
            f'<origin xyz="{xyz}"/><axis xyz="0 0 1"/>'
            '<limit lower="-3" upper="3" effort="9" velocity="2"/></joint>')


# A planar arm. Its hand can fold back onto the base and the upper arm. Its forearm, which is a
# level higher, can touch neither, and passes 20 mm over the base.
ARM = '<robot name="arm">' + "".join([
    link("base", "0 0 0", '<box size="0.12 0.2 0.2"/>'),
    link("upper", "0.25 0 0", '<cylinder radius="0.03" length="0.5"/>'),
    link("no", "0.2 0 0", '<box size="0.04 0.04 0.4"/>'),
    link("hand &amp; &quot;tool&quot;", "0.1 0 -0.1", '<mesh filename="cube.obj" scale="0.2"/>'),
    joint("shoulder", "base", "upper", "0 0 0"), joint("elbow", "upper", "no", "0.5 0 0.1"),
    joint("wrist", "no", "hand &amp; &quot;tool&quot;", "0.4 0 0")]) + "</robot>"
HAND = 'hand & "tool"'
SRDF = """<robot name="arm"><group name="all"/>
<disable_collisions link1="base" link2="hand &amp; &quot;tool&quot;" reason="Never"/></robot>"""
CELL = """
fit.samples = 2000
[[robot]]
name = "r"
urdf = "arm.urdf"
srdf = "arm.srdf"
deflection.fixed = "1 mm"
[[obstacle]]
name = "post"
cylinder = [0.05, 1]
xyz = [0.6, 0.3, 0]
[[sampler]]
kind = "random"
count = 5000
"""
PROBE = """
[[payload]]
name = "probe"
sphere = 0.02
model = [{ sphere = 0.03 }]
grasped_by = "r/no"
xyz = [0.3, 0, 0.1]
"""


class Fit(ProgramTest):
    def setUp(self):
        super().setUp()
        for name, text in (("arm.urdf", ARM), ("arm.srdf", SRDF), ("cube.obj", CUBE),
                           ("cell.toml", CELL)):
            self.write(name, text)

    def fit(self, *flags, code=0, out="out"):
        self.result = self.call("fit", "cell.toml", "--out", out, *flags, code=code)
        return json.loads((self.folder / out / "fit.json").read_text()) if code < 2 else None

    def xml(self, name):
        return ET.parse(self.folder / "out" / name).getroot()

    def test_spheres_are_proven_in_each_format_and_their_rate_is_a_run_s(self):
        report = self.fit("--shapes", "spheres", "--budget", "20")
        self.assertLessEqual(len(self.xml("r.urdf").findall("*/collision/geometry/sphere")), 20)
        self.assertEqual(len(self.xml("r.urdf").findall("*/collision")),
                         sum(body["spheres"] for body in report["bodies"]))
        proofs = []
        for model in ("r.urdf", "r.yml", "r.xrdf"):
            read = self.call("prove", "cell.toml", "--out", "p", "--set", "robot.r.srdf=out/r.srdf",
                             "--set", f"robot.r.model=out/{model}", code=0)
            self.assertEqual(read.err, "")
            proofs.append(json.loads((self.folder / "p/proof.json").read_text())["bodies"])
        self.assertEqual(proofs[1:], proofs[:-1])
        counts = self.run_campaign(campaign=self.folder / "out/campaign.toml",
                                   code=0).summary["nominal"]
        rate = counts["false_positives"] / (counts["false_positives"] + counts["true_negatives"])
        self.assertGreater(rate, 0)
        self.assertAlmostEqual(report["false_positive_rate"], rate, delta=0.02)

    def test_the_srdf_says_never_only_where_that_is_proven(self):
        report = self.fit()
        self.assertEqual(
            {(entry.get("link1"), entry.get("link2")): entry.get("reason")
             for entry in self.xml("r.srdf").findall("disable_collisions")},
            {("base", "upper"): "Adjacent", ("upper", "no"): "Adjacent", ("no", HAND): "Adjacent",
             ("base", "no"): "Never"})
        self.assertIsNotNone(self.xml("r.srdf").find("group"))
        self.assertEqual(report["exclusions_dropped"], [["r/base", f"r/{HAND}"]])

    def test_the_urdf_keeps_the_robot_and_a_boom_gets_a_capsule(self):
        self.fit("--set", "fit.urdf_capsules=true", "--set", "robot.r.limits.shoulder=[-1, 2.5]")
        urdf = self.xml("r.urdf")
        self.assertEqual(urdf.find("joint/limit").attrib,
                         {"lower": "-1", "upper": "2.5", "effort": "9", "velocity": "2"})
        for mesh in urdf.iter("mesh"):
            self.assertTrue((self.folder / "out" / mesh.get("filename")).is_file())
        self.assertAlmostEqual(float(urdf.find(".//capsule").get("radius")), 0.03, delta=0.0006)
        self.assertFalse((self.folder / "out/r.yml").exists())
        self.fit()
        self.assertIsNone(self.xml("r.urdf").find(".//capsule"))

    def test_overrides_and_locks_carry_over(self):
        self.fit("--shapes", "spheres", "--budget", "4", "--set", "robot.r.locked.elbow=-2.5")
        for file in ("r.yml", "r.xrdf"):
            self.assertIn('"elbow": -2.5', (self.folder / "out" / file).read_text())
        self.call("prove", "out/campaign.toml", "--out", "p", code=0)
        self.assertEqual(json.loads((self.folder / "p/proof.json").read_text())["joints"],
                         ["r/shoulder", "r/wrist"])

    def test_a_continuous_joint_gets_the_limits_that_were_proven(self):
        self.write("arm.urdf", ARM.replace("revolute", "continuous"))
        self.fit("--set", "robot.r.limits.elbow=[-1, 0.5]")
        joints = self.xml("r.urdf").findall("joint")
        self.assertEqual([j.get("type") for j in joints], ["continuous", "revolute", "continuous"])
        self.assertEqual([float(joints[1].find("limit").get(end)) for end in ("lower", "upper")],
                         [-1, 0.5])

    def fit_phases(self, phases, *flags):
        """Returns the SRDF's entries, once the written campaign is proven in each phase."""
        self.write("cell.toml", f"phase = [{phases}]\n{CELL}{PROBE}")
        self.report = self.fit("--set", "fit.samples=300", "--set", "proof.boxes=20000", *flags)
        self.assertEqual([(phase["name"], phase["proven"]) for phase in self.report["phases"]],
                         [("a", True), ("b", True)])
        return {(entry.get("link1"), entry.get("link2")): entry.get("reason")
                for entry in self.xml("r.srdf").findall("disable_collisions")}

    def test_an_exclusion_must_hold_in_every_phase_and_between_their_limits(self):
        # The hand meets the base only with the elbow folded, near 3.14.
        for second, reason in (([-1, 0], "Never"), ([2.5, 3], None), ([5.8, 6], None)):
            entries = self.fit_phases("{name='a', limits={'r/elbow'=[0, 0.5]}}, "
                                      f"{{name='b', limits={{'r/elbow'={second}}}}}")
            self.assertEqual(entries.get(("base", HAND)), reason, second)
        limit = self.xml("r.urdf").findall("joint/limit")[1]
        self.assertEqual((limit.get("lower"), limit.get("upper")), ("0", "6"))

    def test_what_one_phase_allows_or_locks_is_not_skipped_in_all(self):
        entries = self.fit_phases("{name='a', allow=[['r/base', 'r/hand*']]}, {name='b'}")
        self.assertNotIn(("base", HAND), entries)
        entries = self.fit_phases("{name='a', set=['robot.r.locked={elbow=0, wrist=0}']}, "
                                  "{name='b'}")
        self.assertNotIn(("upper", HAND), entries)

    def test_the_model_has_room_for_the_clearance_of_a_later_phase(self):
        self.fit_phases("{name='a', without=['probe']}, {name='b', clearance='4 mm', "
                        "set=['obstacle.post.model=[{cylinder=[0.06, 1.1]}]']}")
        self.assertLess(max(body["protrusion"] for body in self.report["bodies"]), -0.002)

    def test_a_repair_reaches_a_payload_and_an_exclusion_that_only_a_later_phase_has(self):
        self.write("far.obj", CUBE)
        self.fit_phases("""{name='a', without=['probe']}, {name='b', set=[
            'obstacle.+={name="far", mesh="far.obj", xyz=[5, 0, 0]}',
            'pairs.exclude=[["probe", "far"], ["probe", "post"]]']}""",
                        "--repair", "--set", "payload.probe.model=[{sphere=0.01}]")
        self.assertEqual([entry["name"] for entry in self.report["objects"]], ["probe"])
        self.assertAlmostEqual(self.report["objects"][0]["growth"], 0.01, delta=1e-3)
        self.assertIn(["far", "probe"], self.report["excluded"])
        self.assertIn(["post", "probe"], self.report["exclusions_dropped"])
        self.call("prove", "out/campaign.toml", "--out", "p", code=0)
        self.assertEqual(len(json.loads((self.folder / "p/proof.json").read_text())["others"]), 1)

    def test_phases_with_other_robots_cannot_share_a_model(self):
        self.write("long.urdf", ARM.replace('length="0.5"', 'length="0.6"'))
        self.write("cell.toml",
                   "phase = [{name='a'}, {name='b', set=['robot.r.urdf=long.urdf']}]" + CELL)
        self.fit(code=2)
        self.assertIn("other links or true shapes in phase b", self.result.err)

    def test_the_files_do_not_depend_on_the_threads(self):
        for threads in ("1", "3"):
            self.fit("--shapes", "capsules", "--budget", "6", "--threads", threads, out=threads)
        for file in ("r.urdf", "r.srdf", "fit.json"):
            self.assertEqual((self.folder / "1" / file).read_text(),
                             (self.folder / "3" / file).read_text())

    def test_a_tolerance_that_the_budget_cannot_meet_is_a_failure(self):
        report = self.fit("--shapes", "spheres", "--tolerance", "30mm", "--budget", "4", code=1)
        self.assertEqual((report["proven"], report["within_tolerance"]), (True, False))

    def test_a_repair_changes_only_what_the_margin_does_not_cover(self):
        self.write("cell.toml", SLIDER)
        for margin, radius in ((0, 0.1), (0.004, 0.096), (0.02, 0.09)):
            self.fit("--repair", "--set", SHRUNK, "--set", f"checker.margin={margin}")
            sphere, = self.xml("r.urdf").iter("sphere")
            self.assertTrue(radius <= float(sphere.get("radius")) <= radius + 0.0002)

    def test_a_pair_that_would_always_alarm_is_excluded_with_a_proof(self):
        # A plate turns 1 mm above the table, and one sphere around it reaches far below.
        self.write("cell.toml", """
            fit.samples = 500
            obstacle = [{ name = "table", box = [1, 1, 0.1], xyz = [0, 0, -0.061] }]
            [[robot]]
            name = "r"
            dh = [{ link = "plate", type = "continuous", parts = [{ box = [0.2, 0.2, 0.02] }] }]""")
        report = self.fit("--shapes", "spheres", "--budget", "1")
        self.assertEqual(report["excluded"], [["r/plate", "table"]])
        self.assertEqual(report["false_positive_rate"], 0)
        self.assertAlmostEqual(report["bodies"][0]["excess"], math.hypot(.1, .1, .01) - .01, 2)

    def test_bad_input_is_named_and_no_input_is_overwritten(self):
        for flags, message in ((("--shapes", "sphere"), "spheres"), (("--budget", "3"), "least 4"),
                               (("--tolerance", "0"), "tolerance"),
                               (("--repair", "--budget", "9"), "--repair")):
            self.fit(*flags, code=2)
            self.assertIn(message, self.result.err)
        self.assertIn("--out", self.call("fit", "cell.toml", code=2).err)
        self.fit("--set", "robot.r.name=arm", out=".", code=2)
        self.assertIn("overwrite", self.result.err)
        self.assertEqual((self.folder / "arm.urdf").read_text(), ARM)


if __name__ == "__main__":
    main()

"""`fit --repair` applies a run's fixes: what it writes has no finding, and few false alarms."""

import json
import xml.etree.ElementTree as ET

from program import SLIDER, ProgramTest, main

FEW = "fit.samples=2000"
# A box is quicker to fit than the slider's ball, and has the same distance from the roof.
BLOCK = SLIDER.replace("sphere = 0.1", "box = [0.2, 0.2, 0.2]")


def boxes_obj(*boxes):
    """Each box is its two opposite corners."""
    faces = "1 3 4 2", "5 6 8 7", "1 2 6 5", "3 7 8 4", "1 5 7 3", "2 4 8 6"
    text = ""
    for index, (low, high) in enumerate(boxes):
        text += "".join(f"v {x} {y} {z}\n" for z in (low[2], high[2]) for y in (low[1], high[1])
                        for x in (low[0], high[0]))
        text += "".join("f " + " ".join(str(8 * index + int(corner)) for corner in face.split())
                        + "\n" for face in faces)
    return text


# A fork, open towards the top, whose tines are 0.5 high and 0.36 apart.
FORK = boxes_obj(((-0.2, -0.05, 0), (0.2, 0.05, 0.02)), ((-0.2, -0.05, 0.021), (-0.18, 0.05, 0.5)),
                 ((0.18, -0.05, 0.021), (0.2, 0.05, 0.5)))
BRICK = boxes_obj(((-0.1, -0.1, -0.1), (0.1, 0.1, 0.1)))


def lift(parts, model, obstacle):
    return f"""
        obstacle = [{{ name = "thing", {obstacle} }}]
        sampler = [{{ kind = "random", count = 2000 }}, {{ kind = "hunt", count = 1000 }}]
        [[robot]]
        name = "r"
        [[robot.dh]]
        link = "tool"
        type = "prismatic"
        limits = [0, 1]
        parts = [{parts}]
        model = [{model}]"""


class Repair(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("fork.obj", FORK)
        self.write("brick.obj", BRICK)

    def repair(self, campaign, *overrides, code=0):
        self.write("cell.toml", campaign)
        sets = [word for override in (FEW, *overrides) for word in ("--set", override)]
        said = self.call("fit", "cell.toml", "--repair", "--out", "out", *sets, code=code).out
        self.said = " ".join(said.split())
        return json.loads((self.folder / "out/fit.json").read_text())

    def mend(self, campaign, *overrides):
        """The campaign has findings, and the repaired one has none on a new seed."""
        self.assertTrue(self.run_campaign(*overrides, campaign=campaign).summary["findings"])
        report = self.repair(campaign, *overrides)
        run = self.run_campaign("seed=99", campaign=self.folder / "out/campaign.toml", code=0)
        self.assertEqual(run.summary["findings"], [])
        return report, run.summary["samplers"][0]["nominal"]["false_positive_rate"]

    def kinds(self):
        urdf = ET.parse(self.folder / "out/r.urdf").getroot()
        return [shape.tag for shape in urdf.findall("*/collision/geometry/*")]

    def test_only_the_hull_that_alarms_is_split(self):
        # The fork rises around a ball, which its hull meets from 0.3 on, and its floor from 0.78 to
        # 0.84. So the hull alarms in 0.48 of the 0.94 that is clear. The brick meets nothing.
        shapes = '{ mesh = "fork.obj" }, { mesh = "brick.obj", xyz = [1, 0, 0] }'
        report = self.repair(lift(shapes, shapes, "sphere = 0.02, xyz = [0, 0, 0.82]"))
        link, = report["bodies"]
        self.assertAlmostEqual(report["false_positive_rate_before_split"], 0.48 / 0.94, delta=0.04)
        self.assertLess(report["false_positive_rate"], 0.01)
        self.assertEqual((link["replaced"], link["hulls"]), (1, link["replacements"] + 1))
        self.assertLessEqual(link["replacements"], 8)
        self.assertEqual(set(self.kinds()), {"mesh"})
        self.assertIn(f"r/tool (1 into {link['replacements']})", self.said)
        self.run_campaign(campaign=self.folder / "out/campaign.toml", code=0)

    def test_a_hull_stays_whole_where_the_margin_causes_the_alarms(self):
        brick = '{ mesh = "brick.obj", rpy = [0, 0, 0.3] }'
        report = self.repair(lift(brick, brick, "box = [1, 1, 1], xyz = [0, 0, 1.4]"),
                             "checker.margin=0.1")
        self.assertAlmostEqual(report["false_positive_rate"], 0.1 / 0.8, delta=0.03)
        self.assertEqual((self.kinds(), report["false_positive_rate_before_split"]),
                         (["mesh"], None))

    def test_a_model_that_is_the_truth_s_own_mesh_is_still_proven_once_written(self):
        brick = '{ mesh = "brick.obj", rpy = [0.1, 0.2, 0.3] }'
        self.assertTrue(self.repair(lift(brick, brick, "sphere = 0.1, xyz = [0, 0, 1]"))["proven"])

    def test_one_sphere_around_a_plate_gives_way_to_several(self):
        # It meets the roof 0.28 before the plate does, which is clear up to 0.89.
        report = self.repair(lift("{ box = [0.4, 0.4, 0.02] }", "{ sphere = 0.29 }",
                                  "box = [1, 1, 1], xyz = [0, 0, 1.4]"))
        self.assertAlmostEqual(report["false_positive_rate_before_split"], 0.28 / 0.89, delta=0.04)
        self.assertLess(report["false_positive_rate"], 0.15)
        self.assertEqual(set(self.kinds()), {"sphere"})

    def test_spheres_are_moved_where_many_links_each_alarm_a_little(self):
        # Each robot's two large spheres meet its roof 0.04 before its bar does: under 5% for each.
        model = ", ".join(f"{{ sphere = 0.06, xyz = [{x}, 0, 0.0] }}" for x in (-0.01, 0.01))
        robots = "".join(
            f'[[robot]]\nname = "{name}"\nxyz = [{x}, 0, 0]\n'
            'dh = [{ type = "prismatic", limits = [0, 1], '
            f'parts = [{{ box = [0.04, 0.02, 0.04] }}], model = [{model}] }}]\n'
            for name, x in (("r", 0), ("s", 1)))
        roof = '[[obstacle]]\nname = "roof"\nbox = [5, 1, 1]\nxyz = [0, 0, 1.52]\n'
        report = self.repair(robots + roof)
        self.assertAlmostEqual(report["false_positive_rate_before_split"], 1 - 0.96**2, delta=0.02)
        self.assertLess(report["false_positive_rate"], 0.03)
        self.assertLessEqual(len(self.kinds()), 2)

    def test_an_obstacle_s_model_grows_only_as_far_as_the_margin_leaves_it_to(self):
        small = "obstacle.roof.model=[{ box = [1, 0.96, 1], rpy = ['90 deg', 0, 0] }]"
        report, rate = self.mend(BLOCK, small, "checker.margin=0.005")
        roof, = report["objects"]
        self.assertAlmostEqual(roof["growth"], 0.015, delta=0.0003)
        self.assertLess(rate, 0.002)
        self.assertIn("The model of roof is enlarged", self.said)
        self.assertEqual(self.repair(BLOCK, small, "checker.margin=0.03")["objects"], [])

    def test_a_payload_and_an_obstacle_without_a_usable_model_get_one(self):
        load = "payload=[{ name = 'load', grasped_by = 'r/ball', xyz = [0, 0, 0.3], %s }]"
        for payload in ("mesh = 'brick.obj', model = [{ mesh = 'brick.obj', scale = 0.5 }]",
                        "box = [0.2, 0.2, 0.2], model = []"):
            with self.subTest(payload=payload):
                report, _ = self.mend(BLOCK, load % payload, "obstacle.roof.model=[]")
                self.assertEqual([(one["name"], one["default_model"]) for one in report["objects"]],
                                 [("roof", True), ("load", True)])

    def test_the_envelope_is_turned_on_unless_the_margin_covers_the_deflection(self):
        rigid = ("robot.r.deflection.fixed=20mm", "checker.envelope=false")
        self.assertTrue(self.mend(BLOCK, *rigid)[0]["envelope_turned_on"])
        self.assertIn("checker.envelope = true", self.said)
        self.assertFalse(self.repair(BLOCK, *rigid, "checker.margin=25mm")["envelope_turned_on"])
        own = ("checker.kind=process", "checker.command=['cat']")
        self.assertFalse(self.repair(BLOCK, *rigid, *own, code=1)["envelope_turned_on"])
        self.assertIn("your own checker", self.said)

    def test_fcl_gets_solids_since_it_misses_what_is_inside_a_mesh(self):
        brick = '{ mesh = "brick.obj" }'
        self.mend(lift(brick, brick, "sphere = 0.01, xyz = [0, 0, 0.8]"),
                  "checker.kind=fcl", "checker.reading=plain")
        self.assertNotIn("mesh", self.kinds())
        self.assertIn("takes a mesh for a surface", self.said)


if __name__ == "__main__":
    main()

"""What a process is told and may say beyond yes or no, and the depth of a finding.

A ball of radius 50 mm slides along x, from 0 to 1, and touches the wall at 0.75.
"""

import json
import math
import sys

from program import SHRUNK, SLIDER, ProgramTest, main

JOINT = """<joint name="{0}" type="prismatic"><parent link="track"/><child link="{1}"/>
<axis xyz="1 0 0"/><limit lower="0" upper="1" effort="1" velocity="1"/>{2}</joint>"""


def link(name, radius=None, y=0):
    shape = f'<origin xyz="0 {y} 0"/><geometry><sphere radius="{radius}"/></geometry>'
    return f'<link name="{name}">{f"<collision>{shape}</collision>" if radius else ""}</link>'


def urdf(ball):
    return "".join(['<robot name="slide">', link("track", 0.01), ball, link("shoe", 0.01, 2),
                    JOINT.format("x", "ball", ""),
                    JOINT.format("echo", "shoe", '<mimic joint="x" multiplier="0.5"/>'),
                    "</robot>"])


GUARD = link("ball") + link("guard", 0.06) + (
    '<joint name="mount" type="fixed"><parent link="ball"/><child link="guard"/></joint>')
CELL = f"""
[[robot]]
name = "r"
urdf = "slide.urdf"
model = "model.urdf"
xyz = [0, 0, 0.25]

[[obstacle]]
name = "wall"
box = [1, 1, 1]
xyz = [1.3, 0, 0]

[pairs]
allow = [["r/track", "r/ball"]]

[checker]
kind = "process"
command = ["{sys.executable}", "-S", "checker.py"]
all_pairs = true

[[sampler]]
kind = "random"
count = 2000
"""
LOOP = """
import json, os, sys
out = sys.stdout
{start}
assert input() == "r/x"
for line in sys.stdin:
    q = float(line.split()[-1])
    print({poses} if line.startswith("poses ") else {answer}, file=out, flush=True)
"""
RIGHT = "f'{0.75 - q},ball,wall'"
SMALL = "f'{0.77 - q},ball,wall'"


def poses(base=0.0, ball="q", shoe="q / 2"):
    return ("f'" + ";".join(f"{name},{{{base} + {x}}},0,0.25,1,0,0,0" for name, x in
                            (("r/track", 0), ("ball", ball), ("shoe", shoe))) + "'")


class ProtocolTest(ProgramTest):
    def run_process(self, answer, *overrides, model=link("ball", 0.05), start="", poses="0", code):
        self.write("slide.urdf", urdf(link("ball", 0.05)))
        self.write("model.urdf", urdf(model))
        self.write("checker.py", LOOP.format(answer=answer, start=start, poses=poses))
        return self.run_campaign(*overrides, campaign=CELL, code=code)


class Keys(ProtocolTest):
    def test_cell_is_enough_to_build_a_checker_from(self):
        start = """
cell = json.loads(input())
json.dump(cell, open("cell.json", "w"))
ball, wall = ({body["name"]: body for body in cell["bodies"]}[name] for name in ("r/ball", "wall"))
gap = (cell["links"][wall["link"]]["pose"][0] - wall["shapes"][0]["size"][0] / 2
       - ball["shapes"][0]["size"][0])
"""
        for wall in (1.3, 1.1):
            self.run_process("f'{gap - q},ball,wall'", "checker.send_cell=true",
                             f"obstacle.wall.xyz=[{wall}, 0, 0]", "checker.margin=1mm",
                             "acceptance.max_false_positive_rate=0.01", start=start, code=0)
        cell = json.loads((self.folder / "cell.json").read_text())
        (robot,) = cell["robots"]
        self.assertEqual(robot["model"], str(self.folder.resolve() / "model.urdf"))
        self.assertEqual(robot["pose"], [0, 0, 0.25, 1, 0, 0, 0])
        self.assertEqual(robot["joints"]["echo"], {"joint": 0, "multiplier": 0.5, "offset": 0})
        self.assertEqual({pair["margin"] for pair in cell["pairs"]}, {0.001})

    def test_prints_do_no_harm_beside_an_answer_channel(self):
        self.run_process(RIGHT, start="print('engine 3.1')", code=3)
        self.run_process(RIGHT, "checker.answer_channel=true", code=0,
                         start="print('engine 3.1', flush=True); out = os.fdopen(3, 'w')")

    def test_poses_that_agree_are_a_checked_assumption(self):
        run = self.run_process(RIGHT, "checker.compare_poses=true", poses=poses(), code=0)
        (found,) = [a for a in run.summary["assumptions"] if a["kind"] == "checker-poses"]
        self.assertEqual(found["status"], "checked")

    def test_misplaced_link_is_named_with_its_reason(self):
        for answer, words in ((poses(base=0.02), r"r/track up to 20 mm .* 2 more links.* base"),
                              (poses(shoe="0"), r"shoe .* r/x has a mimic"),
                              (poses(ball="q + 0.003"), r"ball up to 3 mm"),
                              ("'lamp,0,0,0,1,0,0,0'", '"lamp", which is no link'),
                              ("'ball,0,0,0,0,0,0,0'", "quaternion of length 1")):
            with self.subTest(words):
                run = self.run_process(RIGHT, "checker.compare_poses=true", poses=answer, code=2)
                self.assertRegex(run.err, words)
        self.run_process(RIGHT, "checker.compare_poses=true", "checker.pose_tolerance=21mm",
                         poses=poses(base=0.02), code=0)
        run = self.run_process(RIGHT, "checker.compare_poses=true", poses="'free'", code=3)
        self.assertIn("link,x,y,z,qw,qx,qy,qz", run.err)


class Names(ProtocolTest):
    def test_constant_alarm_on_an_allowed_pair_is_named(self):
        run = self.run_process(RIGHT + " + ';-0.005,track,ball'", code=1)
        self.assertEqual(run.summary["verdict"], "inconclusive")
        self.assertIn("Have it skip r/track and r/ball", str(run.summary["reasons"]))

    def test_link_that_joined_a_body_stands_for_it(self):
        run = self.run_process("f'{0.74 - q},guard,wall'", model=GUARD, code=0)
        self.assertGreater(run.summary["nominal"]["true_positives"], 100)

    def test_shortfall_is_that_of_the_missed_pair_and_not_of_the_nearest(self):
        for margin in (0, 0.0025):
            run = self.run_process("'0.002,shoe,wall;' + " + SMALL, f"checker.margin={margin}",
                                   model=link("ball", 0.03), code=1)
            (finding,) = run.summary["findings"]
            self.assertAlmostEqual(finding["shortfall"], 0.77 - finding["q"][0] - margin, 12)

    def test_exclusion_is_not_blamed_if_the_checker_does_not_skip_the_pair(self):
        def run_with(answer):
            return self.run_process(answer, "pairs.exclude=[['r/ball', 'wall']]",
                                    model=link("ball", 0.03), code=1).summary
        self.assertEqual([f["cause"] for f in run_with(SMALL)["findings"]], ["model"])
        self.assertIn("does not skip them", str(run_with(SMALL + " if q > 0.77 else 'free'")))
        skipping = run_with("'free'")
        self.assertEqual([f["cause"] for f in skipping["findings"]], ["exclusion"])
        self.assertNotIn("does not skip them", str(skipping))


class Depth(ProgramTest):
    def finding_at(self, q, *overrides):
        self.write("poses.csv", f"r/lift\n{q}\n")
        run = self.run_campaign("sampler=[{kind='list', file='poses.csv'}]",
                                "pairs.exclude=[['r/ball', 'roof']]", *overrides, code=1)
        return run.summary["findings"][0]

    def test_bound_is_below_the_true_depth_and_near_it(self):
        # Each part's top is at 0.1, so it is q - 0.8 deep in the roof.
        roll, tilted = math.atan2(0.6, 0.8), 0.1 - 0.05 * (0.6 + 0.8)
        for part in ("sphere = 0.1", "box = [0.07, 0.3, 0.2]", "capsule = [0.02, 0.16]",
                     "cylinder = [0.04, 0.2]",
                     f"box = [0.1, 0.1, 0.1], xyz = [0, 0, {tilted}], rpy = [{roll}, 0, 0]"):
            for depth in (2e-5, 0.013, 0.09):
                with self.subTest(part=part, depth=depth):
                    found = self.finding_at(0.8 + depth, f"robot.r.dh.0.parts=[{{{part}}}]")
                    self.assertLessEqual(found["depth"], depth)
                    self.assertGreater(found["depth"], 0.95 * depth)

    def test_hollow_body_is_no_deeper_than_the_way_out_of_its_wall(self):
        # The ball is 0.15 into the box, and 0.05 more would free it inside.
        found = self.finding_at(0.95, "obstacle.roof.solid=false")
        self.assertLessEqual(found["depth"], 0.05)
        self.assertGreater(found["depth"], 0.049)

    def test_bodies_that_are_apart_have_none(self):
        self.assertIsNone(self.finding_at(0.799, "oracle.clearance=2mm")["depth"])

    def test_it_is_shown(self):
        self.assertRegex(self.run_campaign(SHRUNK, campaign=SLIDER, code=1).out, r"≥ [\d.]+ .m")


if __name__ == "__main__":
    main()

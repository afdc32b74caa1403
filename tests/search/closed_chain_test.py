"""Two planar arms hold one ball. Their chain, its branches and δ are known in closed form."""

import json
import math

import numpy as np
from program import ProgramTest, main

# Each arm has links of 0.5, 0.5 and, to the ball's centre, 0.15; the shoulders are 1.4 apart.
ARM = """
[[robot]]
name = "{name}"
xyz = [{x}, 0, 0]
rpy = [0, 0, "{yaw} deg"]
[[robot.dh]]
link = "upper"
joint = "shoulder"
limits = ["-185 deg", "185 deg"]
parts = [{{ sphere = 0.03, xyz = [0.5, 0, {z}] }}]
model = [{{ sphere = 0.0301, xyz = [0.5, 0, {z}] }}]
[[robot.dh]]
link = "fore"
joint = "elbow"
a = 0.5
limits = ["-150 deg", "150 deg"]
[[robot.dh]]
link = "tool"
joint = "wrist"
a = 0.5
limits = ["-180 deg", "180 deg"]
parts = [{{ sphere = 0.04, xyz = [0.08, 0, 0.5] }}]
model = [{{ sphere = 0.0401, xyz = [0.08, 0, 0.5] }}]
"""
CELL = ARM.format(name="l", x=-0.7, yaw=0, z=0) + ARM.format(name="r", x=0.7, yaw=180, z=1) + """
[[obstacle]]
name = "peg"
sphere = 0.03
xyz = [-0.7, 0.5, 0]
[[obstacle]]
name = "post"
sphere = 0.1
xyz = [0, -0.3, 0.5]
[[payload]]
name = "ball"
sphere = 0.05
grasped_by = "l/tool"
xyz = [0.15, 0, 0.5]
second_grasp = { by = "r/tool", xyz = [0.15, 0, 0.5], rpy = [0, 0, "180 deg"] }
[[sampler]]
kind = "random"
count = 2000
"""
THIN_ELBOW = "robot.l.dh.0.model.0.sphere=0.01"
# The left elbow is then 1.9 from the right shoulder, and cannot hold the ball at over 1.73.
PEG_BEHIND = "obstacle.peg.xyz=[-1.2, 0, 0]"
JOINTS = ",".join(f"{arm}/{joint}" for arm in "lr" for joint in ("shoulder", "elbow", "wrist"))
EVERY_SAMPLER = """sampler=[{kind="random", count=1100}, {kind="sobol", count=300},
    {kind="sweep", step="10 deg", bases=5}, {kind="boundary", count=500}, {kind="hunt", count=500},
    {kind="corners", count=600}, {kind="singular", count=50},
    {kind="task", count=20, hold=[{link="r/tool", xyz=[0.15, 0.2, 0], rpy=[0, 0, "180 deg"]}]},
    {kind="rare", count=1920, particles=20}]"""
UR5 = """
[[robot]]
name = "{name}"
xyz = [{x}, 0, 0]
dh = [{{ d = 0.089 }}, {{ alpha = "90 deg" }}, {{ a = -0.425 }}, {{ a = -0.392, d = 0.109 }},
      {{ alpha = "90 deg", d = 0.095 }},
      {{ alpha = "-90 deg", d = 0.082, link = "tool", parts = [{{ sphere = 0.02 }}] }}]
""".replace("{{ d", "{{ limits = [-3.14, 3.14], d").replace("{{ a", "{{ limits = [-3.14, 3.14], a")


def gaps(q):
    """How far apart the arms put the ball, in metres and radians together."""
    q = np.atleast_2d(q)
    left, right = (np.exp(1j * np.cumsum(arm, axis=1)) for arm in (q[:, :3], q[:, 3:]))
    return (abs(-0.7 + left @ [0.5, 0.5, 0.15] - (0.7 - right @ [0.5, 0.5, 0.15]))
            + abs(left[:, 2] - right[:, 2]))


def holding(x):
    """Both elbows bent the positive way, with the ball level at (x, 0)."""
    angles = [math.acos(reach) for reach in (0.55 + x, 0.55 - x)]
    return [value for angle in angles for value in (-angle, 2 * angle, -angle)]


class ClosedChain(ProgramTest):
    def held(self, *overrides, code, flags=()):
        return self.run_campaign(*overrides, campaign=CELL, code=code, flags=flags)

    def table(self, name, rows, first=""):
        lines = [first + JOINTS, *(",".join(map(repr, row)) for row in rows)]
        self.write(name, "\n".join(lines) + "\n")

    def results_of(self, result):
        return {row["id"]: row for row in result.summary["criteria"]}

    def test_all_four_branches_are_drawn_and_counted(self):
        result = self.held(code=0)
        q = result.read("samples/q")
        self.assertEqual(len(q), 2000)
        self.assertLess(gaps(q).max(), 1e-9)
        names = ["".join("+" if value >= 0 else "-" for value in row) for row in q[:, [1, 4]]]
        counts = {name: names.count(name) for name in ("++", "+-", "-+", "--")}
        self.assertGreater(min(counts.values()), 300)
        self.assertEqual(result.summary["closed_chain"]["branches"], counts)
        self.assertIn("closed chain", result.summary["samplers"][0]["distribution"])
        self.assertIn("Of 4 branches found, 4 were sampled", " ".join(result.out.split()))
        for text in (result.out, (result.folder / "report.html").read_text()):
            self.assertNotRegex(" ".join(text.split()), "a uniform(ly drawn)? configuration")

    def test_two_arms_of_six_joints_have_eight_branches_each(self):
        cell = UR5.format(name="l", x=-0.3) + UR5.format(name="r", x=0.3) + """
            [[payload]]
            name = "bar"
            sphere = 0.05
            grasped_by = "l/tool"
            xyz = [0, 0, 0.1]
            second_grasp = { by = "r/tool", xyz = [0, 0, 0.1], rpy = ["180 deg", 0, 0] }"""
        result = self.run_campaign("sampler=[{kind='random', count=1500}]", campaign=cell)
        counts = result.summary["closed_chain"]["branches"].values()
        self.assertEqual((len(counts), min(counts) > 0), (64, True))

    def test_a_miss_on_one_branch_is_found_and_everything_reported_is_on_the_chain(self):
        result = self.held(THIN_ELBOW, EVERY_SAMPLER, code=1, flags=("--threads", "1"))
        summary, q = result.summary, result.read("samples/q")
        self.assertLess(gaps(q).max(), 1e-9)
        self.assertTrue(all(sampler["samples"] > 0 for sampler in summary["samplers"]))
        sobol = summary["samplers"][1]
        self.assertGreater(sobol["unclosed"], 0)
        self.assertEqual(sobol["samples"] + sobol["unclosed"], 300)
        sweep = summary["samplers"][2]
        self.assertEqual(sweep["samples"] - sweep["boundary_samples"] + sweep["unclosed"],
                         5 * 2 * (39 + 31 + 37))
        # With its elbow at the peg, the left arm reaches the ball only by bending to the right.
        missed = q[result.read("samples/nominal/outcome") == 3]
        self.assertGreater(summary["samplers"][0]["nominal"]["false_negatives"], 0)
        self.assertLess(missed[:, 1].max(), 0)
        finding, = summary["findings"]
        self.assertAlmostEqual(finding["shortfall"], 0.02, delta=1e-4)
        self.assertNotEqual(finding["simple_q"], finding["q"])
        for pose in (finding["q"], finding["simple_q"]):
            self.assertLess(gaps(pose)[0], 1e-9)

        shards = [self.held(THIN_ELBOW, EVERY_SAMPLER, code=0,
                            flags=("--shard", f"{i}/2", "--threads", "2")).log for i in (0, 1)]
        merged = self.call("merge", *shards, "--out", "all", code=1, out="all")
        self.assertEqual(merged.sample_bytes(), result.sample_bytes())
        self.assertEqual(merged.summary["closed_chain"], summary["closed_chain"])

    def test_a_miss_off_the_chain_is_none(self):
        self.held(THIN_ELBOW, PEG_BEHIND, EVERY_SAMPLER, code=0)
        self.write("open.toml", CELL.replace("second_grasp", "#"))
        log = self.run_campaign(THIN_ELBOW, PEG_BEHIND, campaign=self.folder / "open.toml",
                                code=1).log
        self.assertIn("the same grasps",
                      self.call("replay", log, "--campaign", "cell.toml", code=2).err)

    def test_a_proof_is_refuted_only_on_the_chain(self):
        self.write("cell.toml", CELL)
        for more, status in ((), "refuted"), (("--set", PEG_BEHIND), "undecided"):
            self.call("prove", "cell.toml", "--out", "p", *more,
                      "--set", "pairs.exclude=[['l/upper', 'peg']]", code=1)
            pairs = json.loads((self.folder / "p/proof.json").read_text())["pairs"]
            pair, = (pair for pair in pairs if pair["status"] != "proven")
            self.assertEqual(pair["status"], status)
            if status == "refuted":
                self.assertLess(gaps(pair["q"])[0], 1e-9)

    def test_a_chain_that_cannot_close_is_an_error(self):
        error = self.held("robot.r.xyz=[1.7, 0, 0]", code=2).err
        self.assertRegex(error, r"cell.toml:\d+: .*second_grasp cannot be closed.* 100 mm apart")

    def test_thin_evidence_is_not_accepted(self):
        few = self.held("sampler.0.count=2", code=1)
        self.assertEqual(self.results_of(few)["CHAIN-BRANCHES"]["result"], "inconclusive")
        # Only outstretched arms reach, and each joint gets there from just one end of its range.
        rare = self.held("robot.r.xyz=[1.599, 0, 0]", "robot.*.dh.*.limits=[-0.02, 6]",
                         "sampler.0.count=1", code=1)
        self.assertEqual([one["status"] for one in rare.summary["assumptions"]
                          if one["kind"] == "closed-chain"], ["open"])

    def test_a_monitored_motion_cannot_keep_the_chain_closed(self):
        result = self.held("scenario=[{name='s', kind='waypoints', waypoints=[{'l/elbow'=1}]}]",
                           "sampler.0.count=10", code=1)
        self.assertIn(("chain-motion", "open"),
                      [(one["kind"], one["status"]) for one in result.summary["assumptions"]])

    def test_a_list_must_keep_the_chain_closed(self):
        self.table("rows.csv", [holding(0), holding(0.1)[:3] + holding(0.12)[3:]])
        listed = "sampler=[{kind='list', file='rows.csv'}]"
        self.assertRegex(self.held(listed, code=2).err, "pose number 2 .* 20 mm apart")
        result = self.held(listed, "payload.ball.second_grasp.tolerance=21mm", code=None)
        self.assertAlmostEqual(gaps(result.read("samples/q"))[1], 0.02, places=9)

    def test_a_motion_must_keep_the_chain_closed_between_its_rows(self):
        rows = [holding(0), holding(0.2)]
        self.table("carry.csv", [[0, *rows[0]], [1, *rows[1]], [2, *[0] * 6]], "time,")
        phases = ("phase=[{name='both'}, {name='one', grasp.ball={by='l/tool', xyz=[0, 0, 2]}}]",
                  "scenario=[{name='carry', kind='trajectory', file='carry.csv', "
                  "events=[{at=0, phase='both'}, {at=1, phase='one'}]}]")
        result = self.held(*phases, code=1)
        widest = gaps(np.linspace(*rows, 10001)).max()
        row = self.results_of(result)["CHAIN-GAP"]
        self.assertEqual(row["result"], "failed")
        self.assertAlmostEqual(row["measured"], widest, delta=1e-6)
        wider = f"payload.ball.second_grasp.tolerance={widest + 1e-5}"
        row = self.results_of(self.held(*phases, wider, code=None))["CHAIN-GAP"]
        self.assertEqual(row["result"], "passed")

    def test_each_arm_bears_what_the_other_may_pass_to_it(self):
        self.table("rows.csv", [holding(0)])
        bending = ["sampler=[{kind='list', file='rows.csv'}]", "oracle.clearance=3",
                   "robot.l.deflection={joint_stiffness={shoulder=1e4}, tip_force=7}",
                   "robot.r.deflection={joint_stiffness={shoulder=1e4}, gravity=[0, -10, 0]}",
                   "payload.ball.mass=2", "search.shrink=false"]
        self.assertIn("give `force` and `moment`", self.held(*bending, code=2).err)
        result = self.held(*bending, "payload.ball.second_grasp.force=30",
                           "payload.ball.second_grasp.moment=4", code=1)
        delta = {tuple(finding["bodies"]): finding["deflection"]
                 for finding in result.summary["findings"]}
        # The wrists are 0.55 and 0.85 from the left shoulder; the ball's centre is 0.5 above them.
        moment = 4 + 20 * math.hypot(0.15, 0.5)
        right = (50 + 7) * 0.55 + moment + 7 * 0.3
        self.assertAlmostEqual(delta["r/upper", "post"], right / 1e4 * 0.53, places=9)
        left = 7 * 0.55 + 50 * 0.85 + moment
        self.assertAlmostEqual(delta["post", "ball"], left / 1e4 * 0.75 + 1e-4, places=9)
        self.assertIn(("r/upper", "ball"), delta)
        self.assertNotIn(("r/tool", "ball"), delta)


if __name__ == "__main__":
    main()

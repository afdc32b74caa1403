"""Fixes and design answers, on sliders whose distances are known in closed form."""

import shlex
import sys

import numpy as np

from program import SHRUNK, SLIDER, ProgramTest, main

FLEXES = "robot.r.deflection.fixed=0.03"
WALL = "obstacle.+={ name = 'wall', box = [0.1, 2, 4], xyz = [0.2, 0, 0] }"  # 50 mm from the path.
TWINS = SLIDER.replace("[[obstacle]]", SLIDER.partition("[[obstacle]]")[0].replace(
    'name = "r"', 'name = "s"\nxyz = [0.3, 0, 0]') + "[[obstacle]]")
# The camera reaches the roof 20 mm after the ball does, and its model is 70 mm too small.
CAMERA = SLIDER.replace("[[obstacle]]", """[[robot.dh]]
link = "camera"
type = "fixed"
a = 0.3
parts = [{ sphere = 0.08 }]
model = [{ sphere = 0.01 }]

[[obstacle]]""")


def lifts(run):
    return run.read("samples/q")[:, 0]


def waiver(finding, most):
    return (f"acceptance.waiver.+={{ finding = '{finding}', max_shortfall = {most}, "
            "reason = 'known', expires = '2999-01-01' }")


class Fixes(ProgramTest):
    def fixes(self, run):
        summary = run.summary
        self.assertEqual({one for fix in summary["fixes"] for one in fix["findings"]},
                         {finding["id"] for finding in summary["findings"]})
        return summary["fixes"]

    def test_the_body_that_stands_out_is_enlarged_by_as_much(self):
        run = self.run_campaign(SHRUNK, code=1)
        [fix] = self.fixes(run)
        self.assertEqual((fix["action"], fix["about"]), ("enlarge", ["r/ball"]))
        self.assertAlmostEqual(fix["amount"], 0.01, delta=3e-4)
        self.assertEqual(fix["misses"], np.count_nonzero((lifts(run) >= 0.8) & (lifts(run) < 0.81)))
        self.assertLess(fix["false_alarms"], 1e-3)  # The grown sphere is the true one.
        self.assertTrue(fix["repairable"])
        # The command has the run's own changes to the campaign, and its result misses nothing.
        command = shlex.split(run.summary["run"]["repair_command"])
        self.assertIn(SHRUNK, command)
        self.call(*command[1:], "--set", "fit.samples=500", code=0)
        self.run_campaign("seed=2", campaign=self.folder / "repaired/campaign.toml", code=0)

    def test_the_false_alarms_that_it_adds_are_those_of_the_grown_shape(self):
        # Grown by 40 mm to hold the ball, the low sphere reaches 80 mm below it, and the floor.
        run = self.run_campaign(
            "robot.r.dh.0.model.0.xyz=[0, 0, -0.04]", "sampler.0.count=2048",
            "obstacle.+={ name = 'floor', box = [1, 1, 1], xyz = [0, 0, -0.5] }", code=1)
        [fix] = self.fixes(run)
        clear = lifts(run)[(lifts(run) > 0.1) & (lifts(run) < 0.8)]
        self.assertAlmostEqual(fix["false_alarms"], np.mean((clear > 0.14) & (clear <= 0.18)),
                               delta=2 / len(clear))

    def test_the_same_link_of_like_robots_is_one_fix(self):
        run = self.run_campaign(SHRUNK, SHRUNK.replace(".r.", ".s."), campaign=TWINS, code=1)
        self.assertEqual([fix["about"] for fix in self.fixes(run)], [["r/ball", "s/ball"]])

    def test_unlike_links_are_ranked_by_their_misses(self):
        run = self.run_campaign(SHRUNK, "robot.s.dh.0.model.0.sphere=0.05", campaign=TWINS, code=1)
        self.assertEqual([fix["about"] for fix in self.fixes(run)], [["s/ball"], ["r/ball"]])

    def test_each_cause_has_its_action(self):
        for overrides, action, about, amount in (
                (["pairs.exclude=[['r/ball', 'roof']]"], "check_pair", ["r/ball", "roof"], None),
                ([FLEXES, "checker.envelope=false"], "allow_deflection", [], 0.03),
                (["oracle.clearance=0.02", "checker.margin=0.005"], "raise_margin", [], 0.015)):
            with self.subTest(action):
                [fix] = self.fixes(self.run_campaign(*overrides, code=1))
                self.assertEqual((fix["action"], fix["about"]), (action, about))
                self.assertAlmostEqual(fix["amount"] or 0, amount or 0, places=9)

    def test_a_checker_that_sleeps_in_a_joints_range_is_told_that_range(self):
        self.write("checker.py", """import sys
sys.stdin.readline()
for line in sys.stdin:
    q = float(line)
    print("hit" if q >= 0.8 and not 0.9 < q < 0.92 else "free", flush=True)
""")
        run = self.run_campaign("checker.kind=process", "sampler.0.count=8000",
                                f"checker.command=['{sys.executable}', 'checker.py']", code=1)
        [fix] = self.fixes(run)
        self.assertEqual(fix["about"], ["r/ball", "roof", "r/lift"])
        self.assertRegex(fix["detail"], r"r/lift is between 90[01]\.\d+ mm and 91[89]\.\d+ mm")

    def test_shards_give_the_fixes_and_answers_of_the_whole_run(self):
        overrides = (SHRUNK, FLEXES, "checker.margin=2mm", WALL)
        whole = self.run_campaign(*overrides, code=1).summary
        logs = [self.run_campaign(*overrides, flags=("--shard", f"{i}/3")).log for i in range(3)]
        merged = self.call("merge", *logs, "--out", "merged", out="merged", code=1).summary
        self.assertEqual((merged["fixes"], merged["design"]), (whole["fixes"], whole["design"]))


class CorrectedCauses(ProgramTest):
    def causes(self, *overrides):
        run = self.run_campaign(FLEXES, *overrides, code=1)
        return {one["cause"]: one for one in run.summary["findings"]
                if one["envelope"] == "worst_case"}

    def test_a_checker_that_allows_for_the_deflection_is_not_blamed_for_it(self):
        self.assertEqual(set(self.causes(SHRUNK)), {"model"})
        # With true shapes, 40 mm of margin would do without an allowance.
        self.assertEqual(set(self.causes("robot.r.dh.0.model.0.sphere=0.08", "checker.margin=0.04",
                                         "checker.envelope=false")), {"model"})

    def test_a_waiver_of_the_former_identifier_covers_what_it_did_and_no_more(self):
        former = self.causes("checker.envelope=false")["deflection"]["id"]
        self.assertEqual(self.causes(SHRUNK)["model"]["former_id"], former)
        self.write("poses.csv", "r/lift\n0.5\n0.771\n0.79\n")
        listed = ("sampler=[{ kind = 'list', file = 'poses.csv' }]", "acceptance.min_hazards=0",
                  "acceptance.min_clear_samples=0", FLEXES, "search.study_queries=0")
        run = self.run_campaign(*listed, SHRUNK, waiver(former, 0.0095), code=0)
        self.assertEqual([one["waived"] for one in run.summary["findings"]], [True])
        self.run_campaign(*listed, SHRUNK, waiver(former, 0.0085), code=1)

        # With a model 40 mm short, the pose at 0.805 was a miss with the cause `model` all along.
        self.write("poses.csv", "r/lift\n0.5\n0.771\n0.805\n")
        listed += ("robot.r.dh.0.model.0.sphere=0.06",)
        nominal, worst = (one["id"] for one in self.run_campaign(*listed).summary["findings"])
        old = (waiver(nominal, 0.036), waiver(former, 0.04))
        self.run_campaign(*listed, *old, code=1)
        self.run_campaign(*listed, *old, waiver(worst, 0.004), code=1)
        self.run_campaign(*listed, *old, waiver(worst, 0.006), code=0)
        # A waiver of the present identifier covers the corrected miss too, up to its shortfall.
        self.run_campaign(*listed, old[0], waiver(worst, 0.006), code=1)
        self.run_campaign(*listed, old[0], waiver(worst, 0.04), code=0)


class DesignAnswers(ProgramTest):
    def test_the_clear_space_is_split_between_margin_model_and_deflection(self):
        run = self.run_campaign("robot.r.dh.0.model.0.sphere=0.15", "checker.margin=0.02", FLEXES)
        gap = 0.8 - lifts(run)[lifts(run) < 0.8]
        design = run.summary["design"]
        for name, low, high in (("margin", 0, 0.02), ("model", 0.02, 0.07),
                                ("deflection", 0.07, 0.1)):
            self.assertAlmostEqual(design["space_given_away"][name],
                                   np.mean((gap > low) & (gap <= high)), delta=1e-9)
        alarms = np.count_nonzero(gap <= 0.07)
        self.assertEqual(design["false_alarms_by_pair"],
                         [{"bodies": ["r/ball", "roof"], "samples": alarms, "alone": alarms}])

    def test_the_terms_of_delta_are_named_and_add_up(self):
        run = self.run_campaign(FLEXES, "robot.r.deflection.joint_error={ lift = 0.01 }")
        self.assertEqual({(one["term"], one["of"]): round(one["mean"], 9)
                          for one in run.summary["design"]["deflection_terms"]},
                         {("fixed", "r/ball"): 0.03, ("joint error", "r/ball"): 0.01})

    def test_the_margin_curve_reaches_the_margin_that_mends_masked_misses_too(self):
        run = self.run_campaign(campaign=CAMERA, code=1)
        q = lifts(run)
        safe = run.summary["nominal"]["least_safe_margin"]
        self.assertAlmostEqual(safe, 0.89 - q[q >= 0.82].min(), delta=1e-6)
        curve = run.summary["design"]["margin_curves"]["nominal"]
        self.assertTrue(curve["margins"][-2] < safe <= curve["margins"][-1])
        for margin, masked, alarms in zip(curve["margins"], curve["masked_misses"],
                                          curve["false_alarms"]):
            self.assertAlmostEqual(masked, np.count_nonzero((q >= 0.82) & (0.89 - q > margin)),
                                   delta=1)
            # Beyond the cap, about 500 of 3,100 samples stand for the rest: three deviations.
            self.assertAlmostEqual(alarms, np.count_nonzero((q < 0.8) & (0.8 - q <= margin)),
                                   delta=1 if margin <= curve["counted_to"] else 100)
        self.run_campaign(f"checker.margin={safe + 1e-6}", campaign=CAMERA, code=0)
        # From above, the same margin is offered.
        wide = self.run_campaign("checker.margin=0.1", campaign=CAMERA, code=0)
        self.assertAlmostEqual(wide.summary["nominal"]["least_safe_margin"], safe, delta=1e-6)

    def test_no_margin_is_offered_against_an_exclusion(self):
        run = self.run_campaign("pairs.exclude=[['r/camera', 'roof']]", campaign=CAMERA, code=1)
        self.assertIsNone(run.summary["nominal"]["least_safe_margin"])

    def test_a_pair_that_no_sample_came_near_is_proven_apart_or_shown_to_touch(self):
        # Only the first millimetre of the lift reaches the lamp.
        cell = (WALL, "obstacle.+={ name = 'lamp', sphere = 0.1, xyz = [0, 0, -0.199] }",
                "search.near=0", "oracle.distance_cap=0", "sampler.0.count=40",
                "acceptance.min_hazards=1", "acceptance.min_clear_samples=1")
        run = self.run_campaign(*cell, code=0)
        found = {one["bodies"][1]: one for one in run.summary["design"]["never_near"]}
        self.assertEqual(found["lamp"]["status"], "can touch")
        self.assertLessEqual(found["lamp"]["q"][0], 0.001)
        self.assertEqual(found["wall"]["status"], "apart")
        self.assertLessEqual(found["wall"]["clearance"], 0.05)
        self.assertIn("1 is proven apart, and 1 is merely untested", " ".join(run.out.split()))

        run = self.run_campaign(*cell, "pairs.exclude=[['r/ball', 'lamp'], ['r/ball', 'wall']]")
        self.assertEqual(run.summary["verdict"], "inconclusive")
        [doubt] = [one for one in run.summary["assumptions"] if one["status"] == "open"]
        self.assertEqual(doubt["about"], ["r/ball", "lamp"])
        run = self.run_campaign(*cell, "pairs.exclude=[['r/ball', 'lamp']]", code=1,
                                campaign=SLIDER + doubt["campaign_lines"])
        self.assertEqual([one["cause"] for one in run.summary["findings"]], ["exclusion"])


if __name__ == "__main__":
    main()

"""The checker along a trajectory, and on a planner's edges."""

import math
import sys

from cells import CRANE, ROOFED, TURRET, MotionTest, hoist
from program import main

# The ball passes through two foils of 1 mm, which it touches from 0.2995 m and from 0.6995 m.
FOILS = hoist(0.001) + "".join(
    f"[[obstacle]]\nname = '{name}'\nbox = [1, 1, 0.001]\nxyz = [0, 0, {z + 0.001}]\n"
    for name, z in (("low", 0.3), ("high", 0.7)))


def scenario(result, part=None):
    return (result.summary if part is None else result.summary["parts"][part])["scenarios"][0]


class CheckerTest(MotionTest):
    def process(self, answer):
        """Overrides for a checker that answers this expression of q."""
        self.write("checker.py", "import sys\nnext(sys.stdin)\nfor line in sys.stdin:\n"
                   f"    q = float(line)\n    print({answer}, flush=True)\n")
        return "checker.kind=process", f"checker.command=['{sys.executable}', 'checker.py']"


class AlongATrajectory(CheckerTest):
    def rise(self, *overrides, cell=ROOFED, top=0.9, **options):
        """At 0.5 m/s from 3 mm, so the cycles are 5 mm apart and the roof is met at 1.594 s."""
        return self.move(cell, "time,lift", [(0, 0.003), (2 * (top - 0.003), top)], *overrides,
                         kind="checker", **options)

    def test_the_lead_runs_from_the_first_cycle_within_the_margin(self):
        result = self.rise("checker.margin=0.02", code=0)
        self.assertAlmostEqual(scenario(result)["least_alarm_lead"], 1.594 - 1.56, delta=1e-6)
        self.assertEqual(scenario(result)["false_alarm_cycles"], 4)
        self.assertIn("runtime checker", result.out.splitlines()[0])
        short = self.rise("checker.margin=0.02", more="min_lead = '35 ms'", code=1)
        self.assertIn("STANDS: short lead", self.call("replay", short.log, code=1).out)
        self.assertIn("lead fell", self.call(
            "compare", result.log, self.rise("checker.margin=0.01", code=0).log, code=1).out)

    def test_an_alarm_after_the_contact_is_late(self):
        result = self.rise(code=1)
        self.assertAlmostEqual(scenario(result)["least_alarm_lead"], -0.006, delta=1e-6)
        self.assertIn("6 ms too late", " ".join(result.out.split()))
        self.call("replay", result.log, "--set", "checker.margin=0.01", code=0)

    def test_each_contact_between_two_cycles_is_found(self):
        result = self.rise(cell=FOILS, more="cycle = '100 ms'", code=1)
        alarms = scenario(result)["alarms"]
        self.assertEqual([(one["bodies"][1], one["lead"]) for one in alarms],
                         [("low", None), ("high", None)])
        for alarm, lift in zip(alarms, (0.2995, 0.6995)):
            self.assertAlmostEqual(alarm["time"], 2 * (lift - 0.003), delta=1e-6)

    def test_an_alarm_for_another_pair_is_none_for_this(self):
        result = self.rise("checker.margin=0.5", "pairs.exclude=[['*', 'high']]", cell=FOILS,
                           code=1)
        self.assertEqual(scenario(result)["unwarned_contacts"], 1)

    def test_the_worst_case_needs_its_own_alarm(self):
        flexing = "robot.hoist.deflection.fixed=0.03", "checker.margin=0.02"
        self.rise(*flexing, code=0)
        result = self.rise(*flexing, "checker.envelope=false", code=1)
        self.assertEqual(scenario(result)["alarms"][0]["envelope"], "worst_case")
        self.rise("checker.margin=0.02", more="tracking_error = 0.03", code=1)

    def test_a_user_s_checker_is_judged_throughout(self):
        for answer, verdict, said in (
                ("'hit' if q > 0.7 else 'free'", "accepted", "before 1 of 1"),
                ("'hit' if 0.7 < q < 0.85 else 'free'", "rejected", "in contact with no alarm"),
                ("'hit' if 0.7 < q < 0.75 or q > 0.8 else 'free'", "rejected", "too late"),
                ("'hit'", "inconclusive", "nearly all the time"),
                ("'hit' if q > 0.7 else 'free' if q < 0.5 else 1 / 0", "rejected",
                 "usable answer")):
            with self.subTest(answer):
                result = self.rise(*self.process(answer))
                self.assertEqual(result.summary["verdict"], verdict)
                self.assertIn(said, " ".join(result.out.split()))

    def test_a_motion_without_a_contact_shows_nothing(self):
        self.assertEqual(self.rise(top=0.5).summary["verdict"], "inconclusive")
        self.rise(top=0.5, more="min_contacts = 0", code=0)

    def test_each_checker_has_its_own_results(self):
        checkers = "".join(f"[[checker]]\nname = '{name}'\nmargin = {margin}\n"
                           for name, margin in (("wide", 0.02), ("bare", 0)))
        result = self.rise(cell=ROOFED + checkers, code=1)
        self.assertEqual([scenario(result, part)["unwarned_contacts"] for part in (0, 1)], [0, 1])


class Edges(CheckerTest):
    def hunt(self, cell, keys, *overrides, **options):
        table = f"[[scenario]]\nname = 'plan'\nkind = 'edges'\ncount = 8\n{keys}\n"
        return self.run_campaign("checker.margin=0.01", *overrides, campaign=cell + table,
                                 **options)

    def test_a_step_longer_than_the_alarm_jumps_the_post(self):
        chord = 4 * math.asin(0.03 / 2)
        result = self.hunt(TURRET, f"step = {1.02 * chord}", code=1)
        (start,), (end,) = scenario(result)["witnesses"][0]["edge"]
        self.assertTrue(chord < abs(end - start) <= 1.02 * chord)
        self.assertAlmostEqual(abs(start + end) / 2, math.pi, delta=0.02 * chord)
        self.assertIn("STANDS: unsafe edge", self.call("replay", result.log, code=1).out)
        self.call("replay", result.log, "--set", "scenario.plan.step=0.02", code=0)
        self.hunt(TURRET, f"step = {0.99 * chord}", code=0)

    def test_a_second_joint_lets_a_shorter_step_graze_it(self):
        chord = 2 * math.sqrt(0.03 ** 2 - 0.02 ** 2)
        self.hunt(CRANE, f"step = {1.1 * chord}", code=1)
        self.hunt(CRANE, f"step = {0.98 * chord}", code=0)

    def test_the_proven_step_is_twice_the_room_over_the_reach(self):
        small = "robot.turret.dh.1.model.0.sphere=0.006"
        for keys, overrides, step in (("", (), 0.02), ("", (small,), 0.012),
                                      ("metric = 'euclidean'", (), 0.02 / math.sqrt(2)),
                                      ("metric = 'max'", (), 0.01),
                                      ("", ("oracle.clearance=0.005",), 0.01)):
            proven = scenario(self.hunt(CRANE, keys, *overrides))["proven_step"]
            self.assertTrue(0.98 * step < proven <= step, (keys, overrides, proven))
        self.hunt(CRANE, "step = 0.019\nrequire_proof = true", code=0)
        self.assertEqual(self.hunt(CRANE, "step = 0.021\nrequire_proof = true").summary["verdict"],
                         "inconclusive")

    def test_moveit_s_fraction_is_of_the_sum_of_the_ranges(self):
        result = self.hunt(CRANE, "longest_valid_segment_fraction = 0.005")
        self.assertAlmostEqual(scenario(result)["step"], 0.005 * (2 * math.pi + 0.06))

    def test_no_step_is_proven_without_room_or_for_a_skipped_pair(self):
        for override in ("checker.margin=0", "pairs.exclude=[['*', 'post']]"):
            result = self.hunt(CRANE, "step = 0.005", override, code=1)
            self.assertIsNone(scenario(result)["proven_step"])
            self.assertIn("No step is proven safe", result.out)

    def test_a_user_s_checker_that_is_blind_or_broken(self):
        blind = self.hunt(ROOFED, "step = 0.01", *self.process("'hit' if q > 0.85 else 'free'"),
                          code=1)
        self.assertIn("no step mends it", " ".join(blind.out.split()))
        self.assertIsNone(scenario(blind)["proven_step"])
        always = self.hunt(ROOFED, "", *self.process("'hit'"))
        self.assertEqual(always.summary["verdict"], "inconclusive")
        broken = self.hunt(ROOFED, "", *self.process("'free' if q < 0.79 else 'maybe'"), code=1)
        self.assertGreater(scenario(broken)["checker_failures"], 0)


if __name__ == "__main__":
    main()

"""A replayed motion is mended only if it is still judged, and now meets every limit."""

from cells import ROOFED, MotionTest
from program import main

FLOORED = ROOFED + "[[obstacle]]\nname = 'floor'\nbox = [1, 1, 0.2]\nxyz = [0, 0, -0.5]\n"
HIGHER = "obstacle.roof.xyz=[0, 0, 1.5]"


class Replay(MotionTest):
    def replay(self, result, *overrides, code):
        sets = [word for override in overrides for word in ("--set", override)]
        return self.call("replay", result.log, *sets, code=code).out

    def test_a_pair_that_is_not_judged_any_more_is_not_mended(self):
        for cell, kind in ((FLOORED, "trajectory"), (ROOFED, "recording")):
            result = self.move(cell, "time,lift", [(0, 0), (1, 0.9)], "monitor.alarm_only=true",
                               kind=kind, code=1)
            self.assertIn("mended", self.replay(result, HIGHER, code=0))
            for change in ("pairs.allow=[['hoist/ball', 'roof']]",
                           "scenario.move.events=[{at = 0.5, remove = 'roof'}]",
                           "scenario.move.events=[{at = 0.5, phase = 'x', judged = false}]"):
                self.assertIn("no longer checked", self.replay(result, change, code=1))

    def test_a_clearance_below_its_limit_stands(self):
        result = self.move(ROOFED, "time,lift", [(0, 0), (1, 0.79), (2, 0)],
                           "acceptance.motion.min_clearance=50mm", code=1)
        self.assertRegex(self.replay(result, code=1), "STANDS: too close\n.* within 10 mm")
        self.call("replay", result.log, "--finding", "move:0", code=1)
        self.assertIn("mended", self.replay(result, HIGHER, code=0))

    def test_a_short_lead_stands_and_a_slow_cycle_needs_a_run(self):
        rise = (ROOFED, "time,lift", [(0, 0), (3, 0.9)])
        result = self.move(*rise, "acceptance.motion.min_warning_lead=1s", kind="recording", code=1)
        self.assertIn("STANDS: short lead", self.replay(result, code=1))
        self.replay(result, "monitor.warn=0.4", code=0)
        result = self.move(*rise, "acceptance.motion.max_worst_cycle_time=0", kind="recording",
                           code=1)
        self.assertIn("MOTION-CYCLE-WORST", self.replay(result, code=1))

    def test_a_new_open_assumption_mends_nothing(self):
        result = self.move(ROOFED, "time,lift", [(0, 0), (1, 0.9)], code=1)
        self.table("move.csv", "time,lift,qd0", [(0, 0, 0), (1, 0.79, -3)])
        self.assertIn("open assumption", self.replay(result, code=1))


if __name__ == "__main__":
    main()

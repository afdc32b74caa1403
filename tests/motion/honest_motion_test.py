"""No wall at a limit, no instant stop, no lost event, no payload that jumps, and one clock."""

import math
import random

from cells import (CRATE_COLUMNS, ROOFED, TURRET, MotionTest, assumptions, crate, hoist, nominal,
                   stop_at)
from program import main

ALARMS_ONLY = "[monitor]\nalarm_only = true\n[acceptance.motion]\nmin_threats = 0\n"
EPOCH = 1_700_000_000


def post_at(angle):
    return f"obstacle.post.xyz=[{math.cos(angle)}, {math.sin(angle)}, 0]"


class Braking(MotionTest):
    def test_a_continuous_joint_brakes_past_pi(self):
        # At 1 rad/s and 2 rad/s² it takes 250 mm, and the stop is ordered 150 mm ahead.
        times = [nominal(self.move(TURRET + stop_at(0.15, 2), "time,slew",
                                   [(0, start), (2, start + 2)], post_at(start + 1.2),
                                   kind="recording", code=1))["first_contact_time"]
                 for start in (0, 2)]
        self.assertAlmostEqual(*times, delta=1e-6)

    def test_a_limited_joint_brakes_past_its_limit(self):
        # The stop, ordered at 0.74 m and 0.5 m/s, takes 125 mm. The limit is short of the roof.
        result = self.move(ROOFED + stop_at(0.06, 1), "time,lift", [(0, 0.4), (1, 0.9)],
                           "robot.hoist.limits.lift=[0, 0.79]", kind="recording", code=1)
        self.assertEqual(nominal(result)["contacts"], 1)

    def test_backing_away_slows_down_before_a_limit(self):
        cell = (hoist(0.05) + crate(0.05, (0, 0, 0.2)) + "[monitor]\nsoft_limit = 0\n"
                "retreat_speed = 0.2\ndrive.acceleration = 0.5\n[[scenario]]\nname = 'yield'\n"
                "kind = 'waypoints'\nwaypoints = [{ 'hoist/lift' = 0.02 }]\nduration = 4\n"
                "drift = { 'crate/z' = -0.024 }\n")
        lift = self.run_campaign(campaign=cell).read("motion/witnesses/0/q")[:, 0]
        self.assertLess(lift.min(), 0.015)
        self.assertGreater(lift.min(), -1e-4)

    def least_after_stop(self, rows):
        return nominal(self.move(ROOFED + stop_at(0.2, 1), "time,lift", rows, kind="recording",
                                 more="clearance_cap = 1", code=0))["least_clearance"]

    def test_held_and_jittered_rows_brake_from_the_true_speed(self):
        # The stop takes 10 mm to react and 125 mm to brake, and is ordered up to 10 mm late.
        jitter = random.Random(1)
        logs = {f"held for {hold}": [(i * 0.004, 0.2 + 0.002 * hold * (i // hold))
                                     for i in range(400)] for hold in (1, 2, 5, 13, 80)}
        logs["jittered"] = [(i * 0.004 + jitter.uniform(0, 0.003), 0.2 + 0.002 * i)
                            for i in range(400)]
        for name, rows in logs.items():
            with self.subTest(name):
                self.assertAlmostEqual(self.least_after_stop(rows), 0.06,
                                       delta=0.02 if name == "jittered" else 0.0055)

    def test_the_end_of_a_recording_does_not_stop_braking_arms(self):
        # A pause from 0.74 m at 0.5 m/s takes 125 mm, and the file ends 10 mm below the roof.
        for level in ("danger", "stop"):
            result = self.move(ROOFED + stop_at(0.06, 1), "time,lift", [(0, 0.4), (0.78, 0.79)],
                               "monitor.drive.acceleration=1", "monitor.drive.reaction=0.15",
                               f"monitor.stop={0.06 * (level == 'stop')}", kind="recording", code=1)
            self.assertEqual(nominal(result)["contacts"], 1, level)


class Events(MotionTest):
    BLADE = ROOFED + "[[obstacle]]\nname = 'blade'\nbox = [1, 1, 0.01]\nxyz = [0, 0, 0.45]\n"

    def test_an_obstacle_that_comes_and_goes_between_cycles_is_hit_on_any_clock(self):
        for start, speed in ((0, 1), (EPOCH, 1), (-7, 0.5), (EPOCH, 0.3)):
            with self.subTest(start=start, speed=speed):
                more = (f"speed = {speed}\nevents = [{{at = {start + 1.004}, add = 'blade'}},"
                        f"{{at = {start + 1.005}, remove = 'blade'}}]")
                result = self.move(self.BLADE, "time,lift", [(start, 0.2), (start + 3, 0.95)],
                                   kind="recording", more=more, code=1)
                self.assert_contact(result, start + 1.004)

    def test_a_payload_that_darts_in_between_cycles_hits_arms_at_rest(self):
        rows = [(t, 0.3, x, 0, 0, 0, 0, 0) for t, x in
                ((0, 0), (1.003, 0), (1.008, -0.5), (1.013, 0), (2, 0))]
        result = self.move(hoist(0.05) + crate(0.05, (0.5, 0, 0.3)), "time,lift," + CRATE_COLUMNS,
                           rows, "monitor.warn=1", "monitor.slow=1", "monitor.danger=1",
                           "monitor.stop=1", kind="recording", code=1)
        self.assert_contact(result, 1.007)

    def test_an_event_without_effect_is_reported(self):
        cell = self.BLADE + crate(0.05, (0.9, 0, 0)) + ALARMS_ONLY
        rows = [(t, 0, 0, 0, 0, 0, 0, 0) for t in (0, 2)]
        for events, status in (("{at = 3, add = 'blade'}", "open"),
                               ("{at = 1, release = 'crate'}", "open"),
                               ("{at = 1, add = 'blade'}, {at = 1, remove = 'blade'}", "open"),
                               ("{at = 1, add = 'crate'}, {at = 1, grasp = 'crate', by = "
                                "'hoist/ball'}, {at = 1, remove = 'crate'}", "open"),
                               ("{at = 3, remove = 'blade'}", "checked"),
                               ("{at = 1, add = 'blade'}, {at = 2, add = 'blade'}", "checked")):
            result = self.move(cell, "time,lift," + CRATE_COLUMNS, rows, kind="recording",
                               more=f"events = [{events}]", code=int(status == "open"))
            self.assertEqual(assumptions(result, "idle-event"), [status], events)

    def test_a_body_that_is_removed_at_the_start_is_declared_absent(self):
        result = self.move(self.BLADE, "time,lift", [(0, 0.45), (1, 0.5)], code=0,
                           more="events = [{at = 0, remove = 'blade'}]")
        self.assertEqual(assumptions(result, "absent-body"), ["declared"])

    def test_an_event_at_the_last_row_is_within_the_motion_in_any_unit(self):
        self.move(self.BLADE, "time [ms],lift", [(1700000000100, 0), (1700000000400, 0.45)],
                  more="events = [{at = 1700000000.4, add = 'blade'}]", code=1)


class Remedies(MotionTest):
    def test_a_monitor_that_met_no_threat_is_not_accepted_by_the_printed_lines(self):
        # This monitor never stops the ball, which reaches the roof at 0.8 m.
        cell, rows = ROOFED + "[monitor]\nalarm_only = true\n", [(0, 0), (1, 0.3)]
        (reason,) = self.move(cell, "time,lift", rows, kind="recording", code=1).summary["reasons"]
        result = self.move(cell + reason["campaign_lines"] + "\n", "time,lift", rows,
                           "scenario.0.count=4", kind="recording", code=1)
        self.assertEqual(nominal(result)["contacts"], 4)


class Payloads(MotionTest):
    PICK = (hoist(0.05) + crate(0.1, (0.25, 0, 0.1))
            + "[[obstacle]]\nname = 'ledge'\nbox = [0.2, 1, 0.1]\nxyz = [0.25, 0, 0.85]\n")
    PLACE = hoist(0.05) + crate(0.05, (0, 0, 0.11))
    CARRY = "events = [{at = 0, grasp = 'crate', by = 'hoist/ball'}, {at = 1, release = 'crate'}]"

    def lift(self, cell, rows, *overrides, **options):
        rows = [(t, lift, 0, 0, z, 0, 0, 0) for t, lift, z in rows]
        return self.move(cell, "time,lift," + CRATE_COLUMNS, rows, *overrides, **options)

    def test_a_grasp_happens_at_its_place_in_the_file_at_any_speed(self):
        # The crate rides level with the hand, and meets the ledge at lift = 0.7 m.
        rows = [(EPOCH, 0.7, 0), (EPOCH + 2, 0.1, 0), (EPOCH + 5, 0.85, 0.75)]
        for speed in (1, 0.5, 0.37):
            more = (f"speed = {speed}\n"
                    f"events = [{{at = {EPOCH + 2}, grasp = 'crate', by = 'hoist/ball'}}]")
            self.assert_contact(self.lift(self.PICK + ALARMS_ONLY, rows, kind="recording",
                                          more=more, code=1), EPOCH + 4.4)

    def test_a_grasp_waits_for_arms_that_the_monitor_has_held_up(self):
        rows = [(0, 0.7, 0), (2, 0.1, 0), (5, 0.85, 0.75)]
        result = self.lift(self.PICK, rows, kind="recording", code=0, more=(
            "events = [{at = 0.5, dropout = 1}, {at = 2, grasp = 'crate', by = 'hoist/ball'}]"))
        # Level with the hand, the crate stops short of the ledge at 0.7 m. It never moves alone.
        q = result.read("motion/witnesses/0/q")
        self.assertAlmostEqual(q[:, 0][len(q) // 2:].max(), 0.69, delta=0.01)
        self.assertEqual(abs(q[:, 1:]).max(), 0)

    def test_no_grasp_hides_an_overlap_with_the_holder(self):
        # The crate is 10 mm above the hand at lift = 0, and 10 mm deep in it at 0.02 m.
        grasp = "{{at = {}, grasp = 'crate', by = 'hoist/ball'}}".format
        for kind in ("trajectory", "recording"):
            for events, time in ((grasp(0), 0), ("{at = 1, add = 'crate'}, " + grasp(1), 1),
                                 ("{at = 0, remove = 'crate'}, " + grasp(1), 1)):
                with self.subTest(kind=kind, events=events):
                    result = self.lift(self.PLACE + ALARMS_ONLY, [(0, 0.02, 0), (2, 0.02, 0)],
                                       kind=kind, more=f"events = [{events}]", code=1)
                    self.assert_contact(result, time)
                    self.assertIn("pairs.allow", result.out)
        self.assertIn("STANDS", self.call("replay", result.log, code=1).out)
        self.assertIn("mended", self.call("replay", result.log, "--set",
                                          "payload.crate.xyz.2=0.13", code=0).out)

    def test_nor_a_lack_of_clearance_to_what_moves_with_the_holder(self):
        # The probe is 5 mm from the crate, and the hand 10 mm. Held, they deflect as one.
        cell = self.PLACE + ("[[payload]]\nname = 'probe'\nsphere = 0.01\nxyz = [0.065, 0, 0.11]\n"
                             "grasped_by = 'hoist/ball'\n")
        for clearance, code in ((0.0049, 0), (0.0051, 1)):
            result = self.lift(cell, [(0, 0, 0), (1, 0.5, 0)], f"oracle.clearance={clearance}",
                               "robot.hoist.deflection.fixed=0.02", code=code,
                               more="events = [{at = 0, grasp = 'crate', by = 'hoist/ball'}]")
        self.assertEqual(sorted(nominal(result)["contact_bodies"]), ["crate", "probe"])
        self.assertAlmostEqual(nominal(result)["least_clearance"], 0.005)

    def test_a_released_payload_stays_where_it_is_let_go(self):
        for kind in ("trajectory", "recording"):
            result = self.lift(self.PLACE + ALARMS_ONLY, [(0, 0, 0), (1, 0.5, 0), (2, 0.7, 0)],
                               kind=kind, more=self.CARRY, code=1)
            self.assert_contact(result, 1.05)

    def test_a_released_payload_follows_columns_that_agree(self):
        # From 10 mm above the resting hand, it sinks at 0.1 m/s.
        result = self.lift(self.PLACE, [(0, 0, 0), (0.5, 0.2, 0), (0.7, 0.3, 0), (1, 0.5, 0.5),
                                        (2, 0.5, 0.4)], more=self.CARRY, code=1)
        self.assert_contact(result, 1.1)
        self.assertEqual(assumptions(result, "payload-columns"), ["checked"])

    def test_a_release_between_rows_leaves_it_at_rest(self):
        result = self.lift(self.PLACE, [(0, 0, 0), (0.5, 0.5, 0.5), (1.5, 0.3, 0.4)],
                           more=self.CARRY, code=0)
        self.assertAlmostEqual(nominal(result)["least_clearance"], 0.01, delta=1e-8)

    def test_columns_that_put_it_elsewhere_are_open(self):
        for rows in ([(0, 0, 0), (1, 0.5, 0.45), (2, 0.3, 0.45)],
                     [(0, 0, 0), (0.5, 0.25, 0.35), (1, 0.5, 0.5), (2, 0.3, 0.5)]):
            self.assert_open(self.lift(self.PLACE, rows, more=self.CARRY), "payload-columns")


class Angles(MotionTest):
    def turn(self, rows, *overrides, **options):
        return self.move(TURRET, "time,slew", rows, *overrides, **options)

    def test_a_wrapped_log_goes_on_the_short_way(self):
        touch = 2 * math.asin(0.01)
        for speed, step, hold in ((1, 0.1, 1), (-1, 0.1, 1), (0.1, 1, 1), (1, 0.004, 5)):
            with self.subTest(speed=speed, step=step):
                start = math.copysign(2.9, speed)
                rows = [(i * step, math.remainder(start + speed * step * hold * (i // hold),
                                                  2 * math.pi))
                        for i in range(round(0.6 / abs(speed * step)))]
                self.assert_contact(self.turn(rows, code=1), (math.pi - touch - 2.9) / abs(speed),
                                    delta=1e-5 + step * (hold - 1))
                result = self.turn(rows, post_at(0), code=0)
                self.assertEqual(assumptions(result, "wrapped-angle"), ["checked"])

    def test_several_turns_and_a_wrap_at_zero_are_unwrapped(self):
        result = self.turn([(i / 10, (0.3 + i / 2) % (2 * math.pi)) for i in range(40)],
                           "obstacle.post.xyz=[0, 0, 1]", code=0)
        self.assertAlmostEqual(result.read("motion/witnesses/0/q").max(), 19.8)

    def test_a_joint_that_rests_at_pi_does_not_spin(self):
        self.turn([(i / 100, 3.14159 * (-1) ** (i // 3)) for i in range(12)], post_at(0), code=0)

    def test_a_planned_move_stays_as_it_is(self):
        for rows in ([(0, -2), (1, 2)], [(0, 0), (1, -2), (2, 2), (3, 0)],
                     [(0, -3), (1, -3), (5, 3), (6, 3)]):
            self.turn(rows, code=0)
            self.assertEqual(nominal(self.turn(rows, post_at(1), code=1))["contacts"], 1)

    def test_a_step_that_could_be_either_is_open_until_the_scenario_says(self):
        rows = [(0, 3.1), (0.1, -3.1)]
        self.assert_open(self.turn(rows, post_at(0)), "wrapped-angle")
        self.turn(rows, post_at(0), more="unwrap = true", code=0)
        self.assert_contact(self.turn(rows, post_at(0), more="unwrap = false"), 0.1 * 3.08 / 6.2)

    def test_a_joint_with_limits_is_not_unwrapped_unasked(self):
        rows = [(0, 3), (0.1, 3.1), (0.2, -3.083185), (0.3, -2.983185)]
        limited = "robot.turret.limits.slew=[-6, 6]"
        self.assert_open(self.turn(rows, limited), "wrapped-angle")
        self.assert_contact(self.turn(rows, limited, more="unwrap = true"), 0.121592)


class Velocities(MotionTest):
    POINTS = [(0, 0.3, 0), (1, 0.75, 0.6), (2, 0.75, -0.6), (3, 0.3, 0)]

    def test_the_printed_line_settles_them(self):
        header = "time,lift,qd0"
        lines = self.settling_lines(self.move(ROOFED, header, self.POINTS, code=1))
        result = self.move(ROOFED, header, self.POINTS, more=lines, code=0)
        self.assertEqual(assumptions(result, "velocity-columns"), ["declared"])
        self.assertAlmostEqual(nominal(result)["least_clearance"], 0.05)
        for spline in ("cubic", "quintic"):
            self.assertIn("needs the velocity", self.move(
                ROOFED, header, self.POINTS, code=2, more=f"interpolation = '{spline}'").err)

    def test_a_log_s_and_those_of_a_straight_line_raise_no_doubt(self):
        log = [(i / 100, 0.3 * math.sin(i / 100), 0.3 * math.cos(i / 100)) for i in range(200)]
        for rows, kind in ((log, "trajectory"), (log[::5], "recording"),
                           ([(0, 0, 0.2), (2, 0.4, 0.2)], "trajectory")):
            result = self.move(ROOFED + ALARMS_ONLY, "time,lift,lift_vel", rows, kind=kind, code=0)
            self.assertEqual(assumptions(result, "velocity-columns"), ["checked"])

    def test_other_columns_are_only_listed(self):
        for title in ("lift_effort", "lift [N]", "tcp_speed"):
            result = self.move(ROOFED, "time,lift," + title, self.POINTS, code=0)
            self.assertEqual(assumptions(result, "unused-column"), ["checked"])


if __name__ == "__main__":
    main()

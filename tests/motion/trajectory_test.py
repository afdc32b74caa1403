"""Splines, tracking errors, and trajectories in the files that users have."""

import math

from cells import (CRANE, CRATE_COLUMNS, ROOFED, TURRET, MotionTest, assumptions, crate, hoist,
                   nominal)
from program import main

# From 1 s the cubic is 0.75 + 0.6 s (1 - s), which peaks at 0.9 and reaches 0.8 at this time.
POINTS = [(0, 0.3, 0), (1, 0.75, 0.6), (2, 0.75, -0.6), (3, 0.3, 0)]
CUBIC_CONTACT = 1 + (1 - math.sqrt(2 / 3)) / 2
OPEN_SKY = hoist() + "[[obstacle]]\nname = 'floor'\nsphere = 0.1\nxyz = [0, 0, -1]\n"
# Two balls of 0.1 m on one mast, each with a joint named lift. They touch if left = right + 0.8.
TWO_HOISTS = (hoist().replace('"hoist"', '"left"')
              + hoist().replace('"hoist"', '"right"\nxyz = [0, 0, 1]'))


def echo(points, names=("lift",), stamp=0):
    """As `ros2 topic echo` prints (time, positions, velocities, accelerations)."""
    def block(key, values):
        return f"{key}:" + ("".join(f"\n  - {value}" for value in values) if values else " []")
    text = (f"header:\n  stamp:\n    sec: {stamp}\n    nanosec: 0\n  frame_id: ''\njoint_names:\n"
            + "".join(f"- {name}\n" for name in names) + "points:\n")
    for time, *lists in points:
        lists += [[]] * (3 - len(lists))
        text += "- " + "\n  ".join(map(block, ("positions", "velocities", "accelerations"), lists))
        text += (f"\n  effort: []\n  time_from_start:\n    sec: {int(time)}\n"
                 f"    nanosec: {round(time % 1 * 1e9)}\n")
    return text


def nested(key, text):
    return f"{key}:\n" + "".join(f"  {line}\n" for line in text.splitlines())


class FileTest(MotionTest):
    def follow(self, cell, keys, *overrides, kind="trajectory", **options):
        scenario = f"[[scenario]]\nname = 'move'\nkind = '{kind}'\n{keys}\n"
        return self.run_campaign(*overrides, campaign=cell + scenario, **options)


class Splines(FileTest):
    def test_plain_velocities_give_the_cubic(self):
        for title, unit in (("lift_velocity", 1), ("hoist/lift/vel", 1), ("lift [mm/s]", 1000),
                            ("v_lift", 1), ("liftSpeed", 1), ("lift_dot", 1)):
            with self.subTest(title):
                rows = [(t, q, v * unit) for t, q, v in POINTS]
                self.assert_contact(self.move(ROOFED, "time,lift," + title, rows, code=1),
                                    CUBIC_CONTACT, delta=1e-6)

    def test_columns_that_may_mean_something_else_are_open(self):
        for title in ("qd0", "velocities[0]", "lift_acc", "lift_vel_limit", "lift [m/min/s]"):
            with self.subTest(title):
                self.assert_open(self.move(ROOFED, "time,lift," + title, POINTS),
                                 "velocity-columns")
        for header, rows in (
                ("time,lift [mm],lift_vel", [(t, 1000 * q, v) for t, q, v in POINTS]),
                ("time,lift,lift_speed", [(t, q, abs(v)) for t, q, v in POINTS]),
                ("time,lift,lift_vel", [*POINTS[:2], (2, 0.75, ""), POINTS[3]]),
                ("lift,lift_vel", [row[1:] for row in POINTS])):
            with self.subTest(header):
                self.assert_open(self.move(ROOFED, header, rows), "velocity-columns")

    def test_accelerations_give_the_quintic_unless_the_key_says_otherwise(self):
        # With these, 0.7 + 2 s² (1 - s)² is the quintic, and the cubic stands still.
        move = ROOFED, "time,lift,lift_vel,lift_acc", [(0, 0.7, 0, 1), (2, 0.7, 0, 1)]
        self.assert_contact(self.move(*move, code=1), 1 - math.sqrt(1 - 4 * math.sqrt(0.05)),
                            delta=1e-6)
        for key in ("cubic", "linear"):
            result = self.move(*move, more=f"interpolation = '{key}'", code=0)
            self.assertAlmostEqual(nominal(result)["least_clearance"], 0.1)
        result = self.move(ROOFED, "time,lift,lift_vel", POINTS, more="interpolation = 'quintic'",
                           code=2)
        self.assertRegex(result.err, "move.csv:3.*acceleration of hoist/lift")

    def test_events_cut_a_spline_without_changing_it(self):
        rows = [(*row, 0, 0, 0, 0, 0, 0) for row in POINTS]
        events = "events = [{ at = 0.4, grasp = 'crate', by = 'hoist/ball' }, " \
                 "{ at = 1.05, release = 'crate' }]"
        result = self.move(ROOFED + crate(0.01, (2, 0, 0)), "time,lift,lift_vel," + CRATE_COLUMNS,
                           rows, more=events, code=1)
        self.assert_contact(result, CUBIC_CONTACT, delta=1e-6)

    def test_a_sparse_recording_follows_the_spline(self):
        result = self.move(ROOFED + "[monitor]\nalarm_only = true\n", "time,lift,lift_vel", POINTS,
                           kind="recording", code=1)
        self.assert_contact(result, CUBIC_CONTACT)

    def test_overshoot_of_a_limit_is_reported(self):
        rows = [(0, 0.95, 0.6), (1, 0.95, -0.6)]
        result = self.move(OPEN_SKY, "time,lift,lift_vel", rows)
        self.assert_open(result, "beyond-limits")
        self.assertIn("upper limit of hoist/lift by 100 mm at 0.500000 s", result.err)
        self.move(OPEN_SKY, "time,lift,lift_vel", [(t, q - 0.11, v) for t, q, v in rows], code=0)

    def test_compare_sees_other_velocities(self):
        logs = [self.move(OPEN_SKY, "time,lift,lift_vel", [(0, 0.5, v), (1, 0.5, 0)], code=0).log
                for v in (0.6, 0.3)]
        self.assertIn("path of scenario move", self.call("compare", *logs, code=1).out)


class TrackingError(FileTest):
    RISE = ROOFED, "time,lift", [(0, 0.29), (1, 0.79)]
    SAMPLER = "sampler=[{ kind = 'random', count = 2000 }]"

    def test_it_widens_the_worst_case_with_or_without_samplers(self):
        for overrides in ((), (self.SAMPLER,), ("robot.hoist.deflection.fixed=0",)):
            result = self.move(*self.RISE, *overrides, more="tracking_error = '20 mm'", code=1)
            self.assertEqual(result.summary["verdict"], "rejected")
            worst = result.summary["scenarios"][0]["worst_case"]
            self.assertAlmostEqual(worst["first_contact_time"], 0.98, delta=1e-6)
            self.assertIsNone(nominal(result)["first_contact_time"])
            page = (result.folder / "report.html").read_text()
            self.assertIn("of 1 motion; 1 in the worst case", page)
            self.assertIn("1 motion with a contact", page)
        self.move(*self.RISE, more="tracking_error = { '*/lift' = '9 mm' }", code=0)

    def test_a_rule_s_own_deflection_does_not_hide_it(self):
        rule = "pairs.rule=[{ bodies = ['*', 'roof'], deflection = '2 mm', reason = 'test' }]"
        self.move(*self.RISE, rule, more="tracking_error = '9 mm'", code=1)

    def test_an_angle_counts_with_the_reach(self):
        result = self.move(TURRET, "time,slew", [(0, 0), (1, 3)], more="tracking_error = 0.01")
        self.assertAlmostEqual(result.summary["scenarios"][0]["worst_case"]["least_clearance"],
                               2 * math.cos(1.5) - 0.02 - 0.01 * 1.01, delta=1e-5)


class Messages(FileTest):
    MESSAGE = echo([(t, [q], [v]) for t, q, v in POINTS])

    def test_a_trajectory_is_found_in_each_usual_message(self):
        no_base = "multi_dof_joint_trajectory:\n  joint_names: []\n  points: []\n"
        for text in (self.MESSAGE + "---\n", nested("trajectory", self.MESSAGE),
                     nested("joint_trajectory", self.MESSAGE) + no_base,
                     self.MESSAGE.replace("nanosec", "ns").replace("sec:", "secs:")
                     .replace(" ns:", " nsecs:"),
                     self.MESSAGE.replace("- lift", "- hoist_lift")):
            self.write("plan.yaml", text)
            self.assert_contact(self.follow(ROOFED, "file = 'plan.yaml'", code=1), CUBIC_CONTACT,
                                delta=1e-6)

    def test_a_message_that_is_not_whole_is_refused(self):
        base = "multi_dof_joint_trajectory:\n  joint_names: [base]\n  points: [{transforms: [1]}]\n"
        for text, cause in ((self.MESSAGE + "- '...'\n", "--full-length"),
                            (self.MESSAGE + "---\n" + self.MESSAGE, "second YAML document"),
                            (nested("joint_trajectory", self.MESSAGE) + base, "floating or planar"),
                            (echo([(0, [0]), (1, [0, 1])]), r"plan.yaml:\d+.*one for each joint"),
                            (echo([(1, [0]), (1, [0.5])]), "plan.yaml:17.*times must rise"),
                            (self.MESSAGE.replace("velocities", "velocity"), "velocities")):
            self.write("plan.yaml", text)
            self.assertRegex(self.follow(ROOFED, "file = 'plan.yaml'", code=2).err, cause)

    def test_a_point_without_velocities_has_straight_pieces(self):
        self.write("plan.yaml", echo([(0, [0.75], [0.6]), (1, [0.75]), (2, [0.75], [-0.6])]))
        self.follow(ROOFED, "file = 'plan.yaml'", code=0)

    def test_moveit_s_start_state_places_the_other_arm(self):
        plan = nested("joint_trajectory", echo([(0, [0]), (1, [1])], ["left_lift"]))
        start = ("trajectory_start:\n  joint_state:\n    name: [left_lift, right_lift]\n"
                 "    position: [0, 0.1]\n  attached_collision_objects: []\n")
        self.write("plan.yaml", "trajectory:\n-" + nested("x", plan)[4:] + start)
        self.assert_contact(self.follow(TWO_HOISTS, "file = 'plan.yaml'"), 0.9)
        self.write("plan.yaml", plan + start.replace("0.1]", "0.5]").replace("[]", "[{id: cup}]"))
        self.assert_open(self.follow(TWO_HOISTS, "file = 'plan.yaml'"), "attached-object")

    def test_plotjuggler_s_topics_have_their_own_rows(self):
        header = "__time,/left/joint_states/lift/position,/right/joint_states/lift/position,/imu/x"
        rows = [(100, 0, "", ""), (100.1, "", 0.3, ""), (100.5, "", "", 7), (101, 1, "", ""),
                (101.1, "", 0, "")]
        # t = 0.3 - 0.3 (t - 0.1) + 0.8
        self.assert_contact(self.move(TWO_HOISTS, header, rows, code=1), 100 + 1.13 / 1.3)

    def test_an_untimed_path_has_events_at_its_rows(self):
        path = ROOFED, "lift", [(0.9,), (0.5,), (0.9,)]
        result = self.move(*path, more="events = [{ waypoint = 1, add = 'roof' }]", code=1)
        self.assert_contact(result, 1.75)
        self.assertIn("waypoint 1.75", result.out)
        self.move(*path, more="events = [{ at = 1, add = 'roof' }]", code=2)
        self.move(*path, kind="recording", code=2)

    def test_no_speed_tells_which_way_an_untimed_path_turns(self):
        self.move(TURRET, "slew", [(3,), (-3,)], code=1)
        self.assert_open(self.move(TURRET, "slew", [(6,), (0.2,)]), "wrapped-angle")
        self.move(TURRET, "slew", [(3,), (-3,)], more="unwrap = false", code=0)

    def test_columns_may_stand_in_the_campaign(self):
        time, lift, speed = map(list, zip(*POINTS))
        columns = f"columns = {{ time = {time}, lift = {lift}, lift_velocity = {speed} }}"
        result = self.follow(ROOFED, columns, code=1)
        self.assert_contact(result, CUBIC_CONTACT, delta=1e-6)
        self.assertIn("STANDS", self.call("replay", result.log, code=1).out)


class SeveralFiles(FileTest):
    def setUp(self):
        super().setUp()
        self.write("left.yaml", echo([(0, [0.75], [0.6]), (1, [0.75], [-0.6])]))
        self.table("right.csv", "time,lift", [(0, 0), (0.05, 0), (0.35, 0)])

    def test_each_arm_has_its_own_rows(self):
        files = "file = { left = 'left.yaml', right = 'right.csv' }"
        self.assert_contact(self.follow(TWO_HOISTS, files), CUBIC_CONTACT - 1, delta=1e-6)
        delayed = files.replace("'left.yaml'", "{ file = 'left.yaml', delay = '2 s' }")
        self.assert_contact(self.follow(TWO_HOISTS, delayed), CUBIC_CONTACT + 1, delta=1e-6)
        self.assertIn("no column is named",
                      self.follow(TWO_HOISTS, "file = ['left.yaml', 'right.csv']", code=2).err)

    def test_stamps_set_the_start_of_each_message(self):
        self.write("a.yaml", echo([(0, [0]), (4, [1])], ["left_lift"], stamp=1700000000))
        self.write("b.yaml", echo([(0, [0.5]), (1, [0])], ["right_lift"], stamp=1700000003))
        # t / 4 = 0.5 - 0.5 (t - 3) + 0.8
        self.assert_contact(self.follow(TWO_HOISTS, "file = ['a.yaml', 'b.yaml']"), 2.8 / 0.75)
        self.follow(TWO_HOISTS, "file = ['a.yaml', 'a.yaml']", code=2)

    def test_clocks_that_do_not_meet_are_open(self):
        self.table("right.csv", "time,lift", [(1700000000, 0.5), (1700000001, 0)])
        self.assert_open(self.follow(TWO_HOISTS,
                                     "file = { left = 'left.yaml', right = 'right.csv' }"),
                         "file-clocks")

    def test_an_arm_without_a_file_needs_a_pose(self):
        files = "file = { left = 'left.yaml' }\n"
        self.assertIn("right/lift", self.follow(TWO_HOISTS, files, code=2).err)
        result = self.follow(TWO_HOISTS, files + "pose = { 'right/lift' = 0.2 }", code=0)
        self.assertAlmostEqual(nominal(result)["least_clearance"], 0.1)
        self.assertEqual(assumptions(result, "resting-joint"), ["declared"])

    def test_a_pose_hides_no_misspelt_column(self):
        self.table("move.csv", "time,lift,slwe", [(0, 0, 0), (1, 0, 3.2)])
        self.assert_open(self.follow(CRANE, "file = 'move.csv'\npose = { '*' = 0 }"),
                         "resting-joint")
        self.follow(CRANE, "file = 'move.csv'\npose = { 'turret/slew' = 0 }", code=0)

    def test_a_folder_is_one_scenario_whose_motions_go_by_name(self):
        (self.folder / "plans/c").mkdir(parents=True)
        header = "time,left/lift,right/lift"
        self.table("plans/b.csv", header, [(0, 0, 0), (1, 0.5, 0)])
        self.write("plans/README.md", "Plans")
        (self.folder / "left.yaml").rename(self.folder / "plans/c/left.yaml")
        (self.folder / "right.csv").rename(self.folder / "plans/c/right.csv")
        result = self.follow(TWO_HOISTS, "file = 'plans'", code=1)
        files = result.summary["scenarios"][0]["files"]
        self.assertEqual([(one["file"], one["fault"]) for one in files],
                         [("plans/b.csv", "none"), ("plans/c", "contact")])
        self.assert_contact(result, CUBIC_CONTACT - 1, delta=1e-6)
        self.table("plans/a.csv", header, [(0, 0, 0), (1, 0.5, 0)])
        self.assertIn("STANDS",
                      self.call("replay", result.log, "--campaign", "cell.toml", code=1).out)
        both = self.follow(TWO_HOISTS, "file = 'plans/c'", code=1)
        self.assertEqual(both.summary["scenarios"][0]["motions"], 1)
        self.write("plans/d.txt", "Not a motion")
        self.assertIn("d.txt", self.follow(TWO_HOISTS, "file = 'plans'", code=2).err)


if __name__ == "__main__":
    main()

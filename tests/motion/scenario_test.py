"""Scenarios on a ball that rises towards a roof, whose true distance is 0.8 - lift."""

import math
import shutil
import subprocess
import sys
import unittest

from program import ENVELOPES, ROOT, ProgramTest, main

sys.path.insert(0, str(ROOT / "tests/reports/render"))
import browser  # noqa: E402

EXAMPLES = ROOT / "examples/monitor"
LIFT = (EXAMPLES / "lift.toml").read_text()
CELL = LIFT[:LIFT.index("[[scenario]]")]
FLEXING = "robot.hoist.deflection.fixed=20mm"
TIMINGS = ("mean_cycle_time", "worst_cycle_time", "mean_replan_time", "worst_replan_time")


def verdicts(result):
    return {row["id"]: row["result"] for row in result.summary["criteria"]}


class Trajectories(ProgramTest):
    def follow(self, rows, *overrides, code=None, kind="trajectory", more=""):
        self.write("path.csv", "time,hoist/lift\n" + "".join(f"{t},{q}\n" for t, q in rows))
        scenario = f"[[scenario]]\nname = '<b>up'\nkind = '{kind}'\nfile = 'path.csv'\n{more}"
        return self.run_campaign(*overrides, campaign=CELL + scenario, code=code)

    def test_times_the_first_contact_in_both_envelopes_on_the_files_clock(self):
        result = self.follow([(100, 0), (101, 0.7), (121, 0.9), (122, 0)], FLEXING, code=1)
        [scenario] = result.summary["scenarios"]
        self.assertEqual(result.summary["verdict"], "rejected")
        self.assertAlmostEqual(scenario["nominal"]["first_contact_time"], 111, delta=1e-6)
        self.assertAlmostEqual(scenario["worst_case"]["first_contact_time"], 109, delta=1e-6)
        self.assertEqual(scenario["nominal"]["least_clearance"], 0)
        self.assertEqual(scenario["audited"], 1)
        self.assertAlmostEqual(result.read("motion/scenarios/nominal/first_contact_time")[0], 111)
        self.assertIn("STANDS", self.call("replay", result.log, code=1).out)
        self.call("report", result.log, "--out", "again", code=1)
        self.assertEqual((self.folder / "again/summary.json").read_text(),
                         (result.folder / "summary.json").read_text())
        self.assertNotIn("<b>up", (result.folder / "report.html").read_text())

    def test_accepts_a_clear_one_with_its_least_clearance(self):
        rows = [(0, 0), (0.37, 0.76), (1, 0.1)]
        [scenario] = self.follow(rows, FLEXING, code=0).summary["scenarios"]
        for envelope, least in zip(ENVELOPES, (0.04, 0.02)):
            self.assertIsNone(scenario[envelope]["first_contact_time"])
            self.assertAlmostEqual(scenario[envelope]["least_clearance"], least, delta=1e-8)
        self.follow(rows, "acceptance.motion.min_clearance=41mm", code=1)

    def test_a_graze_is_inconclusive(self):
        result = self.follow([(0, 0), (1, 0.8 - 1e-10), (2, 0)], code=1)
        self.assertEqual(result.summary["verdict"], "inconclusive")
        self.assertEqual(result.summary["scenarios"][0]["nominal"]["undecided"], 1)

    def test_an_obstacle_counts_only_while_it_is_there(self):
        rows = [(0, 0), (1, 1), (2, 0)]
        self.follow(rows, more="events = [{at = 0.7, remove = 'roof'}, {at = 1.3, add = 'roof'}]",
                    code=0)
        result = self.follow(rows, more="events = [{at = 1.1, add = 'roof'}]", code=1)
        self.assertEqual(result.summary["scenarios"][0]["nominal"]["first_contact_time"], 1.1)

    def test_one_body_s_events_must_be_in_order(self):
        more = "events = [{at = 1.9, add = 'roof'}, {at = 1.5, remove = 'roof'}]"
        self.assertIn("in order", self.follow([(0, 0), (1, 1), (2, 0)], more=more, code=2).err)

    def test_a_limit_that_nothing_measures_is_not_passed(self):
        limit = "acceptance.motion.min_warning_lead=1ms"
        result = self.follow([(0, 0), (1, 0.5)], limit, code=1)
        self.assertEqual(verdicts(result)["MOTION-LEAD"], "inconclusive")
        self.assertNotIn("MOTION-FAILURE", verdicts(result))
        self.assertIn("[[scenario]]", self.run_campaign(limit, code=2).err)

    def test_a_recording_is_monitored(self):
        rows = [(i / 100, 0.4 + 0.25 * (1 - math.cos(i / 50))) for i in range(300)]
        [scenario] = self.follow(rows, kind="recording", code=0).summary["scenarios"]
        self.assertEqual((scenario["threats"], scenario["paused"]), (1, 1))
        result = self.follow(rows, "monitor.alarm_only=true", kind="recording", code=1)
        self.assertAlmostEqual(result.summary["scenarios"][0]["nominal"]["first_contact_time"],
                               math.acos(-0.6) / 2, delta=1e-4)

    def test_names_the_place_of_bad_input(self):
        self.assertRegex(self.follow([(0, 0), (0, 0.1)], code=2).err, r"path.csv:3: the time is 0")
        for override, message in {
            "monitor.slow=40mm": "slow = 40 mm above warn = 30 mm",
            "monitor.drive.speed=3 deg/s": '"50 mm/s"',
            "monitor.inflatoin=none": "inflation",
            "monitor.command=['x']": 'kind = "process"',
            "scenario.rise.waypoints=[{lift = 0}]": "names no free joint",
            "scenario.rise.events=[{at = 1, grasp = 'roof', by = 'hoist/ball'}]": "`free`",
        }.items():
            self.assertIn(message, self.run_campaign(override, campaign=LIFT, code=2).err)


class RuntimeMonitor(ProgramTest):
    def test_is_accepted_alike_on_any_number_of_threads(self):
        runs = [self.run_campaign(FLEXING, campaign=LIFT, flags=["--threads", n], code=0)
                .summary["scenarios"] for n in (1, 3)]
        for scenario in runs[0] + runs[1]:
            for key in TIMINGS:
                del scenario[key]
        self.assertEqual(runs[0], runs[1])
        self.assertEqual([scenario["threats"] for scenario in runs[0]], [8, 1])

    def test_each_missing_defence_is_caught_and_replayed(self):
        for fault, name in (("inflation=none", "rise"), ("envelope=false", "rise"),
                            ("staleness=false", "dropped")):
            with self.subTest(fault):
                result = self.run_campaign(FLEXING, f"monitor.{fault}", campaign=LIFT, code=1)
                [scenario] = [s for s in result.summary["scenarios"] if s["name"] == name]
                self.assertGreater(scenario["worst_case"]["contacts"], 0)
                witness = scenario["witnesses"][0]
                replay = ["replay", result.log, "--finding", witness["id"]]
                self.assertIn(f"{witness['time']:.6f} s", self.call(*replay, code=1).out)
                self.assertIn("mended", self.call(*replay, "--campaign", "cell.toml", code=0).out)

    def test_brakes_within_the_joints_limits(self):
        # The last pose, of 0.48 s, is stale at 0.54 s, and the drive reacts at 0.56 s.
        result = self.run_campaign("scenario.rise.count=1", "scenario.dropped.retries=0",
                                   campaign=LIFT, code=0)
        time, lift = (result.read(f"motion/witnesses/1/{name}").ravel() for name in ("time", "q"))
        cruised = 0.5 * 0.56 - 0.5**2 / (2 * 2)
        self.assertAlmostEqual(lift[time < 1.4][-1], 0.4 + cruised + 0.5**2 / (2 * 2), delta=0.002)

    def test_a_motion_that_its_duration_cuts_is_inconclusive(self):
        result = self.run_campaign("monitor.staleness=false", "scenario.dropped.duration=0.6",
                                   campaign=LIFT, code=1)
        self.assertEqual(verdicts(result)["MOTION-COUNT"], "inconclusive")

    def test_an_event_that_no_motion_reaches_is_inconclusive(self):
        result = self.run_campaign("scenario.rise.events=[{waypoint = 1, remove = 'roof'}]",
                                   campaign=LIFT, code=1)
        self.assertEqual(verdicts(result)["MOTION-COUNT"], "inconclusive")

    def test_the_lead_does_not_count_a_wait_for_input(self):
        # At 0.5 m/s, with no inflation, the warning comes within a cycle of 30 mm: 40 to 60 ms.
        result = self.run_campaign("monitor.inflation=none", "scenario.dropped.replans=0",
                                   "scenario.dropped.events.0.at=0.1", campaign=LIFT)
        self.assertAlmostEqual(result.summary["scenarios"][1]["least_warning_lead"], 0.05,
                               delta=0.0105)

    def test_a_generated_witness_replays_as_it_was_drawn(self):
        cell = CELL + "[[scenario]]\nname = 'g'\nkind = 'generated'\ncount = 4\nlead = 0.4\n"
        cell += "family = 'collide'\n[monitor]\nalarm_only = true\n"
        result = self.run_campaign(campaign=cell, code=1)
        witness = result.summary["scenarios"][0]["witnesses"][0]
        again = self.call("replay", result.log, "--finding", witness["id"], "--set",
                          "monitor.warn=0.3", code=1)
        self.assertIn(f"{witness['time']:.6f} s", again.out)

    def test_a_slower_drive_than_it_believes_makes_a_late_stop(self):
        result = self.run_campaign(
            "scenario.dropped.events=[]", "scenario.dropped.drive={reaction = 0.3}",
            campaign=LIFT, code=1)
        self.assertEqual([s["late_stops"] for s in result.summary["scenarios"]], [0, 1])

    def test_harmless_motions_alone_are_inconclusive(self):
        result = self.run_campaign("obstacle.roof.xyz=[0, 0, 2]", campaign=LIFT, code=1)
        self.assertEqual(result.summary["verdict"], "inconclusive")
        self.assertEqual(result.summary["scenarios"][0]["reached_goal"], 8)

    @unittest.skipUnless(browser.is_installed(), "needs Chromium")
    def test_the_report_plots_and_plays_a_witness(self):
        result = self.run_campaign("monitor.staleness=false", campaign=LIFT, code=1)
        page = browser.Browser(self.folder / "profile")
        self.addCleanup(page.driver.quit)
        page.open((result.folder / "report.html").as_uri())
        self.assertEqual(page.each(".motion:not([hidden])", "e.dataset.id"), ["dropped:0"])
        self.assertIn("warn at 30 mm", page.texts(".motion:not([hidden]) .legend li"))

        def picture(time):
            page.each("#motion-time", f"(e.value = {time}, e.dispatchEvent(new Event('input')))")
            page.driver.execute_async_script("requestAnimationFrame(arguments[0])")
            return page.each("#motion-player canvas", "e.toDataURL()")

        self.assertNotEqual(picture(0), picture(0.8))
        self.assertEqual(page.texts("#motion-clock"), ["0.80 s · clear"])
        self.assertEqual(page.errors(), [])


class UsersMonitors(ProgramTest):
    def process(self, old="", new="", *overrides, code):
        source = (EXAMPLES / "monitor.py").read_text()
        self.assertIn(old, source)
        self.write("monitor.py", source.replace(old, new) if old else source)
        table = f"[monitor]\nkind = 'process'\ncommand = ['{sys.executable}', 'monitor.py']\n"
        return self.run_campaign("scenario.rise.count=2", *overrides, campaign=LIFT + table,
                                 code=code)

    def test_the_example_process_is_accepted(self):
        self.assertEqual(self.process(code=0).summary["scenarios"][0]["threats"], 2)

    def test_a_missing_warning_is_caught_without_any_contact(self):
        result = self.process('("warn", 0.030)', '("warn", 0.016)', "scenario.rise.speed=0.1",
                              "scenario.rise.waypoints.0.hoist/lift=0.7", code=1)
        self.assertEqual(verdicts(result)["MOTION-THRESHOLD"], "failed")
        self.assertEqual(verdicts(result)["MOTION-CONTACT-N"], "passed")

    def test_one_that_always_stops_is_not_accepted(self):
        for always in ("True", "speed > 0"):
            result = self.process("distance <= 0.003", always, code=1)
            self.assertEqual(result.summary["verdict"], "inconclusive")

    def stop_at_speed(self, *overrides):
        """How far the ball goes on from the cycle, at 0.5 s, that orders a stop at 0.5 m/s."""
        result = self.process("distance <= 0.003", "lift > 0.5825", "scenario.rise.speed=1",
                              "scenario.rise.vary={}", "scenario.rise.clearance_cap=1",
                              "scenario.rise.tolerance=1e-6", *overrides, code=0)
        reached = 0.8 - result.summary["scenarios"][0]["nominal"]["least_clearance"]
        return reached - (0.4 + 0.5 * 0.5 - 0.5**2 / (2 * 2))

    def test_a_stop_takes_the_reaction_and_the_whole_braking_distance(self):
        # Steps add at most a t² / 8 at the end of each change of speed.
        self.assertAlmostEqual(self.stop_at_speed(), 0.5 * 0.02 + 0.5**2 / (2 * 6), delta=4e-4)

    def test_a_swing_that_is_quicker_than_a_cycle_counts_in_full(self):
        swing = ["monitor.drive.swing=20ms", "monitor.drive.swing_damping=0"]
        for period in ("10ms", "40ms", "1s"):
            further = self.stop_at_speed(*swing, f"monitor.drive.swing_period={period}")
            self.assertAlmostEqual(further - self.stop_at_speed(), 0.5 * 0.02, delta=1e-5)

    def test_a_pair_at_rest_within_danger_excuses_no_other(self):
        wall = "obstacle.+={name = 'wall', box = [0.1, 1, 2], xyz = [0.155, 0, 0]}"
        result = self.process('("pause", 0.0075), ("slow", 0.015)', '("slow", 1)', wall,
                              "scenario.rise.speed=0.1", "scenario.dropped.speed=0.1", code=1)
        [witness, *_] = result.summary["scenarios"][0]["witnesses"]
        self.assertRegex(witness["story"], 'roof come within 7.5 mm.*"pause"')

    def test_a_crash_in_a_later_motion_s_first_cycle_is_a_finding(self):
        result = self.process("    rising =", "    assert lift != 0.4\n    rising =", code=1)
        self.assertEqual([s["monitor_failures"] for s in result.summary["scenarios"]], [0, 1])
        self.assertIn("STANDS", self.call("replay", result.log, code=1).out)

    def test_a_crash_a_hang_and_nonsense_are_findings(self):
        for fault, story in (("1 / 0", "ZeroDivisionError"), ("input()", "1 s"),
                             ("return 'maybe'", 'answered "maybe"')):
            with self.subTest(fault):
                result = self.process("    rising =", f"    if age > 0.03: {fault}\n    rising =",
                                      "monitor.timeout=1", code=1)
                self.assertEqual(verdicts(result)["MOTION-FAILURE"], "failed")
                self.assertIn(story, result.summary["scenarios"][1]["witnesses"][0]["story"])

    def test_one_that_never_answers_ends_the_run(self):
        self.assertIn("never answered", self.process("import sys", "exit()", code=3).err)

    def test_the_example_plugin_is_accepted_and_its_crash_is_a_finding(self):
        for name in ("lift.toml", "plugin.toml"):
            shutil.copy(EXAMPLES / name, self.folder)
        source = (EXAMPLES / "monitor.c").read_text()
        for crash, code in (("", 0), ("if (age > 0.03) abort();", 1)):
            self.write("monitor.c", source.replace("  return 0;", crash + "return 0;"))
            subprocess.run(["cc", "-shared", "-fPIC", f"-I{ROOT}/oracles/api", "monitor.c", "-o",
                            "monitor.so"], cwd=self.folder, check=True)
            result = self.run_campaign(campaign=self.folder / "plugin.toml", code=code)
            self.assertEqual([s["monitor_failures"] for s in result.summary["scenarios"]],
                             [0, code])


if __name__ == "__main__":
    main()

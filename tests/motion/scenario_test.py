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
        result = self.process("distance <= 0.003", "True", code=1)
        self.assertEqual(result.summary["verdict"], "inconclusive")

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

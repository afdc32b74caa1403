"""`study`: each row is what its own run gives, and the best value is one that a run accepts."""

import json
import signal
import subprocess
import sys

from program import ENVELOPES, PROGRAM, ROOT, SHRUNK, SLIDER, ProgramTest, main

COUNTS = ("true_negatives", "true_positives", "false_positives", "false_negatives", "masked_misses")
FLEXING = "robot.r.deflection.fixed=20mm"
HUNT = "sampler.+={ kind = 'hunt', count = 3000 }"
PHASES = """
[[checker]]
name = "ours"
[[checker]]
name = "fcl"
kind = "fcl"
margin = "30 mm"
[[phase]]
name = "far"
[[phase]]
name = "near"
limits = { "r/lift" = [0.5, 1] }
"""


def counts(entry):
    return [[entry[envelope][key] for key in COUNTS] for envelope in ENVELOPES]


class Study(ProgramTest):
    def study(self, key, values, *overrides, campaign=SLIDER, flags=(), code=None):
        file = self.write("cell.toml", campaign) if isinstance(campaign, str) else campaign
        sets = [word for override in overrides for word in ("--set", override)]
        self.result = self.call("study", file, "--vary", f"{key}={','.join(values)}", "--out", "s",
                                "--overwrite", *sets, *flags, code=code)
        return json.loads((self.folder / "s/study.json").read_text()) if code != 2 else None

    def check_against_runs(self, key, values, *overrides, campaign=SLIDER, same_counts=True):
        study = self.study(key, values, *overrides, campaign=campaign)
        self.assertLess(self.result.code, 2, self.result.err)
        self.assertEqual([row["value"] for row in study["rows"]], list(values))
        self.assertEqual(self.result.code, 0 if study["best"] else 1)
        for row in study["rows"]:
            run = self.run_campaign(*overrides, f"{key}={row['value']}", campaign=campaign).summary
            with self.subTest(value=row["value"]):
                self.assertEqual(row["verdict"], run["verdict"])
                if same_counts:
                    self.assertEqual([counts(part) for part in [row, *row.get("parts", [])]],
                                     [counts(part) for part in [run, *run.get("parts", [])]])
        return study

    def verdicts(self, study):
        return [row["verdict"] for row in study["rows"]]

    def test_the_best_margin_is_the_least_that_covers_the_model(self):
        # The model is 10 mm too small. A margin m alarms falsely on m - 10 mm of 800 mm.
        study = self.check_against_runs("checker.margin", ["0.2", "30 mm", "0", "11mm", "5 mm"],
                                        SHRUNK, "acceptance.max_false_positive_rate=0.1")
        self.assertEqual(self.verdicts(study),
                         ["rejected", "accepted", "rejected", "accepted", "rejected"])
        self.assertEqual((study["best"], study["oracle_samples"]), ("11mm", 4000))
        self.assertAlmostEqual(study["rows"][0]["false_positive_rate"], 190 / 800, delta=0.03)
        self.assertIn("--set checker.margin=11mm", self.result.out)
        page = (self.folder / "s/study.html").read_text()
        self.assertEqual(page.count("<circle"), 10)  # Each value's misses and false alarms.

    def test_an_arm_with_masked_misses_and_a_sweep(self):
        study = self.check_against_runs(
            "checker.margin", ["0", "8mm", "40mm"], "robot.arm.deflection.fixed=1mm",
            "sampler=[{ kind = 'random', count = 3000 }, { kind = 'sweep', bases = 2 }]",
            "search.study_queries=0", "search.study_queries_per_sample=0",
            campaign=ROOT / "examples/tutorial/cell.toml")
        self.assertTrue(all(row["worst_case"]["masked_misses"] > 0 for row in study["rows"]))
        self.assertEqual(study["oracle_samples"], study["rows"][0]["samples"])
        self.assertIsNone(study["best"])

    def test_the_oracle_is_asked_again_only_where_the_truth_or_the_samples_change(self):
        more = "sampler.+={ kind = 'sobol', count = 1000 }"
        for key, values, asked in (
                ("robot.r.dh.0.model.0.sphere", ["0.09", "0.11"], 5000),
                ("pairs.exclude", ["[]", '[["r/ball", "roof"]]'], 5000),
                ("sampler.1.count", ["1000", "500"], 5500),
                ("obstacle.roof.xyz", ["[0, 0, 1.4]", '[0,0,"1300 mm"]', "[0,0,1.4]"], 10000),
                ("robot.r.dh.0.parts.0.sphere", ["0.1", "0.11"], 10000),
                ("robot.r.deflection", ["{}", "{ fixed = 0.02, joint_error = 0 }"], 10000),
                ("robot.r.deflection.joint_error", ["0", "0.02"], 10000),
                ("oracle.clearance", ["0", "20mm"], 10000),
                ("seed", ["1", "2"], 10000)):
            with self.subTest(key=key):
                study = self.check_against_runs(key, values, more)
                self.assertEqual(study["oracle_samples"], asked)
                self.assertNotEqual(counts(study["rows"][0]), counts(study["rows"][1]))

    def test_a_value_that_only_the_hunt_rejects_is_passed_over(self):
        # At 9.99 mm the checker misses 10 um of travel, which no random sample meets.
        study = self.check_against_runs("checker.margin", ["0", "9.99mm", "12mm", "20mm"], SHRUNK,
                                        HUNT, same_counts=False)
        none, short, enough, _ = study["rows"]
        self.assertEqual(self.verdicts(study), ["rejected", "rejected", "accepted", "accepted"])
        self.assertEqual(study["best"], "12mm")
        self.assertIsNone(none["steered"])
        self.assertEqual(short["nominal"]["false_negatives"], 0)
        self.assertGreater(short["steered"]["nominal"]["false_negatives"], 0)
        self.assertGreater(enough["steered"]["samples"], 0)

    def test_worst_case_misses_waivers_and_proofs_count_as_in_a_run(self):
        rigid = (FLEXING, "checker.envelope=false")
        study = self.check_against_runs("checker.margin", ["0", "21mm"], *rigid)
        self.assertEqual(self.verdicts(study), ["rejected", "accepted"])

        finding = self.run_campaign(SHRUNK).summary["findings"][0]["id"]
        waiver = (f"acceptance.waiver=[{{ finding = '{finding}', max_shortfall = '6 mm', "
                  "reason = 'known', expires = '2999-01-01' }]")
        study = self.check_against_runs("checker.margin", ["0", "5mm"], SHRUNK, waiver)
        self.assertEqual(self.verdicts(study), ["rejected", "accepted"])

        study = self.check_against_runs("checker.margin", ["9.99mm", "11mm"], SHRUNK,
                                        "acceptance.require_proof=true")
        self.assertEqual(study["rows"][0]["nominal"]["false_negatives"], 0)
        self.assertEqual(study["best"], "11mm")

    def test_a_link_that_is_rigidly_joined_to_its_parent(self):
        cap = "robot.r.dh.+={ link = 'cap', type = 'fixed', parts = [{ sphere = 0.05 }] }"
        self.check_against_runs("checker.margin", ["0", "5mm"], cap)

    def test_a_scenario_that_touches_rejects_every_value(self):
        self.write("up.csv", "time,r/lift\n0,0\n1,0.9\n")
        study = self.check_against_runs(
            "checker.margin", ["0", "5mm"], "scenario.+={ kind = 'trajectory', file = 'up.csv' }")
        self.assertEqual(self.verdicts(study), ["rejected", "rejected"])

    def test_phases_and_checkers(self):
        campaign = SLIDER + PHASES
        study = self.check_against_runs("checker.ours.margin", ["5mm", "15mm"], SHRUNK,
                                        campaign=campaign)
        self.assertEqual([(part["phase"], part["checker"]) for part in study["rows"][0]["parts"]],
                         [("far", "ours"), ("far", "fcl"), ("near", "ours"), ("near", "fcl")])
        self.assertEqual((study["best"], study["oracle_samples"]), ("15mm", 8000))
        study = self.check_against_runs("phase.near.clearance", ["0", "10mm"], campaign=campaign)
        self.assertEqual((study["best"], study["oracle_samples"]), ("0", 12000))

    def test_a_robot_s_file_with_the_flags_of_run(self):
        arm = ROOT / "examples/tutorial/arm.urdf"
        flags = ("--srdf", arm.with_suffix(".srdf"), "--seed", "7", "--threads", "1")
        few = "sampler=[{ kind = 'random', count = 2000 }]"
        study = self.study("checker.margin", ["0", "10mm"], few, campaign=arm, flags=flags)
        run = self.run_campaign(few, "checker.margin=10mm", campaign=arm, flags=flags).summary
        self.assertEqual(counts(study["rows"][1]), counts(run))
        self.assertIn("self-test", self.result.out)

    def test_no_value_is_accepted_if_it_is_stopped_or_out_of_time(self):
        endless = "sampler.0.count=100000000000"
        study = self.study("checker.margin", ["0", "5mm"], endless, flags=("--time-limit", "0.5"),
                           code=1)
        self.assertEqual((study["time_limited"], study["best"]), (True, None))
        self.assertEqual(self.verdicts(study), ["inconclusive"] * 2)

        with subprocess.Popen([PROGRAM, "study", "cell.toml", "--vary", "checker.margin=0,5mm",
                               "--set", endless, "--out", "cut"], cwd=self.folder, text=True,
                              stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
            self.assertIn("%", process.stderr.readline())
            process.send_signal(signal.SIGINT)
            self.assertIn("interrupted", process.communicate()[1])
        study = json.loads((self.folder / "cut/study.json").read_text())
        self.assertEqual((process.returncode, study["complete"], study["best"]), (3, False, None))
        self.assertEqual(self.verdicts(study), ["inconclusive"] * 2)
        self.assertGreater(study["rows"][0]["samples"], 0)

    def test_the_commands_of_a_user_s_checker(self):
        self.write("own.py", "import sys\nsys.stdin.readline()\nfor q in sys.stdin:\n"
                   "    print(0.8 - float(q) if sys.argv[1] == 'good' else 'free', flush=True)\n")
        commands = [json.dumps([sys.executable, "own.py", mood]) for mood in ("blind", "good")]
        study = self.check_against_runs("checker.command", commands, "checker.kind=process",
                                        "checker.margin=1mm", "sampler.0.count=1000")
        self.assertEqual(study["best"], commands[1])
        self.assertIsNone(study["rows"][0]["nominal"]["masked_misses"])

    def test_bad_input_is_named_and_nothing_is_replaced(self):
        for key, values, message in (
                ("checker.margin", ["0", "5 kg"], "--vary checker.margin=5 kg"),
                ("checker.margn", ["0", "1"], "margin"),
                ("checker.margin", ["0", ""], "value 2 is empty"),
                ("checker.margin", ["1mm", "1mm"], "twice"),
                ("obstacle.roof.xyz", ["[0, 0, 1", "[0, 0, 2]"], "do not match"),
                ("", ["1"], "needs a key")):
            self.study(key, values, code=2)
            self.assertIn(message, self.result.err)
        self.assertIn("--vary", self.call("study", "cell.toml", code=2).err)
        self.assertFalse((self.folder / "s").exists())

        self.study("name", ["<img>", "it's"], code=0)
        self.assertNotIn("<img>", (self.folder / "s/study.html").read_text())
        again = self.call("study", "cell.toml", "--vary", "seed=1,2", "--out", "s", code=2)
        self.assertIn("--overwrite", again.err)

    def test_a_key_that_the_phases_override_is_warned_of(self):
        self.study("checker.margin", ["0", "5mm"], "phase=[{ name = 'a', margin = 0.01 }]")
        self.assertIn("gives the same campaign", self.result.err)


if __name__ == "__main__":
    main()

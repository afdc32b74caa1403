"""Plugins, processes and recorded answers, alone and side by side. The slider touches at 0.8."""

import csv
import os
import select
import shutil
import subprocess
import sys

import h5py
import numpy as np

from program import (CHECKER_FAILED, FALSE_NEGATIVE, PROGRAM, ROOT, SHRUNK, SLIDER, ProgramTest,
                     main)

NO_MODEL = SLIDER.replace("model = [{ sphere = 0.1 }]", "")
POST = "obstacle.+={ name = 'post', sphere = 0.1, xyz = [0.1907878402833891, 0, 0.9] }"
FLEXES = "robot.r.deflection.fixed=0.03"
LOOP = """
import os, sys, time
assert input() == "r/lift"
open("starts", "a").write("x")
for line in sys.stdin:
    q = float(line)
    if 0.3 < q < 0.301:
        {fault}
    print({answer}, flush=True)
"""


def in_window(run):
    q = run.read("samples/q")[:, 0]
    return (q > 0.3) & (q < 0.301)


class OwnCheckerTest(ProgramTest):
    def assert_fails_in_the_window(self, run, words):
        window = in_window(run)
        self.assertGreater(window.sum(), 1)
        for envelope in ("nominal", "worst_case"):
            np.testing.assert_array_equal(
                run.read(f"samples/{envelope}/outcome") == CHECKER_FAILED, window)
        summary = run.summary
        (finding,) = summary["findings"]
        self.assertEqual((run.code, summary["verdict"], summary["samples"]), (1, "rejected", 4000))
        self.assertEqual((finding["cause"], finding["count"]), ("failure", window.sum()))
        self.assertEqual(finding["q"], run.read("samples/q")[window][0].tolist())
        self.assertIn(words, finding["failure"])
        self.assertIn(finding["id"], (run.folder / "report.html").read_text())

    def starts(self):
        return len((self.folder / "starts").read_text())


class Process(OwnCheckerTest):
    def run_process(self, answer, *overrides, fault="pass", script=None, **options):
        self.write("checker.py", script or LOOP.format(answer=answer, fault=fault))
        command = f"checker.command=['{sys.executable}', '-S', 'checker.py']"
        return self.run_campaign("checker.kind=process", command, *overrides, **options)

    def test_each_form_of_answer_finds_the_same_misses(self):
        for answer in ("'hit' if q >= 0.806 else 'free'", "0.81 - q", "f'{0.81 - q},roof,ball'"):
            with self.subTest(answer):
                run = self.run_process(answer, "checker.margin=4mm", campaign=NO_MODEL, code=1)
                q = run.read("samples/q")[:, 0]
                missed = (q >= 0.8) & (q < 0.806)
                np.testing.assert_array_equal(
                    run.read("samples/nominal/outcome") == FALSE_NEGATIVE, missed)
                self.assertIsNone(run.summary["nominal"]["masked_misses"])
                self.assertNotIn("self-test", run.out)
                (finding,) = run.summary["findings"]
                self.assertEqual(finding["cause"], "unknown")
                distances = run.read("samples/nominal/checker_distance")
                if "hit" in answer:
                    self.assertTrue(np.isnan(distances).all())
                    self.assertIsNone(finding["shortfall"])
                else:
                    np.testing.assert_array_equal(distances, 0.81 - q)
                    self.assertAlmostEqual(finding["shortfall"], 0.806 - q[missed].min())

    def test_a_given_model_tells_the_shapes_from_the_code(self):
        for overrides, cause in (((), "checker"), ((SHRUNK,), "model")):
            run = self.run_process("0.805 - q", *overrides, code=1)
            self.assertEqual([f["cause"] for f in run.summary["findings"]], [cause])

    def test_the_worst_case_is_judged_on_the_nominal_answer_unless_it_gives_one(self):
        run = self.run_process("0.8 - q", FLEXES, code=1)
        q = run.read("samples/q")
        self.assertEqual(run.summary["worst_case"]["false_negatives"],
                         ((q >= 0.77) & (q < 0.8)).sum())
        self.run_process("f'{0.8 - q}|{0.77 - q}'", FLEXES, "checker.envelope=true", code=0)

    def test_naming_all_pairs_shows_masked_misses(self):
        blind = "f'{0.8 - q},r/ball,roof'"
        self.run_process(blind, POST, code=0)
        run = self.run_process(blind, POST, "checker.all_pairs=true", code=1)
        self.assertEqual(run.summary["nominal"]["masked_misses"],
                         (abs(run.read("samples/q") - 0.9) <= 0.06).sum())
        self.run_process(blind + " + f';{abs(q - 0.9) - 0.0601},r/ball,post'", POST,
                         "checker.all_pairs=true", code=0)

    def test_a_checker_that_always_alarms_is_not_accepted(self):
        good = self.run_process("0.8 - q", code=0)
        run = self.run_process("'hit'", code=1)
        self.assertIn("alarms in 100%", run.out)
        self.call("compare", good.log, run.log, code=1)

    def test_each_kind_of_failure_is_a_finding_at_its_configuration(self):
        for fault, words in (
            ("sys.exit('out of range')", "exited with code 1. Its stderr ends:\nout of range"),
            ("os.abort()", "crashed (Aborted)"),
            ("time.sleep(99)", "gave no answer in 1.5 s"),
            ("print('nan', flush=True); continue", "answered the distance nan"),
            ("print('debug: here')", 'answered "debug: here"'),
            ("print('0.1,r/ball,moon', flush=True); continue", '"moon"'),
        ):
            with self.subTest(fault):
                quick = ["checker.timeout=1.5"] if "sleep" in fault else []
                run = self.run_process("0.8 - q", *quick, fault=fault)
                self.assert_fails_in_the_window(run, words)
        self.assertIn("no usable answer", self.call("replay", run.log, code=1).out)
        self.write("checker.py", LOOP.format(answer="0.8 - q", fault="pass"))
        self.assertIn("checker.py has changed", self.call("replay", run.log, code=0).out)

    def test_a_crash_in_the_study_of_a_witness_is_a_finding(self):
        run = self.run_process("os.abort() if q == round(q, 3) else 0.805 - q",
                               "acceptance.max_false_negatives=99", code=1)
        failure = run.summary["findings"][0]
        self.assertEqual((failure["cause"], failure["count"]), ("failure", 0))
        self.assertEqual(failure["q"][0], round(failure["q"][0], 3))

    def test_a_fault_that_needs_a_history_is_not_called_fixed(self):
        script = LOOP.replace("for line in sys.stdin:", "for n, line in enumerate(sys.stdin):")
        run = self.run_process("", script=script.format(
            fault="pass", answer="'free' if n % 50 == 49 else 0.8 - q"), code=1)
        self.assertIn("not repeated", self.call("replay", run.log, code=1).out)

    def test_a_time_limit_does_not_hide_a_hang(self):
        run = self.run_process("time.sleep(99) if q > 0.8 else 0.8 - q", "checker.timeout=0.2",
                               flags=["--time-limit", "2s"], code=1)
        self.assertEqual([f["cause"] for f in run.summary["findings"]], ["failure"])

    def test_a_hung_checker_does_not_outlive_a_killed_run(self):
        self.write("checker.py", "import os, time\nos.symlink(str(os.getpid()), 'id')\n"
                                 "time.sleep(999)")
        self.write("cell.toml", SLIDER + "[checker]\nkind = 'process'\nprocesses = 1\n"
                                         f"command = ['{sys.executable}', 'checker.py']")
        process = subprocess.Popen([PROGRAM, "run", "cell.toml"], cwd=self.folder)
        while not (self.folder / "id").is_symlink():
            self.assertIsNone(process.poll())
        child = os.pidfd_open(int(os.readlink(self.folder / "id")))
        process.kill()
        process.wait()
        self.assertEqual(select.select([child], [], [], 60)[0], [child])

    def test_a_checker_that_cannot_start_leaves_the_earlier_run(self):
        run = self.run_campaign(code=0)
        self.call("run", "cell.toml", "--out", run.folder, "--overwrite", "--set",
                  "checker={ kind = 'plugin', library = 'cell.toml' }", code=3)
        self.assertIn("the runtime checker", run.summary["subject"])

    def test_a_waiver_does_not_cover_a_failure(self):
        name = self.run_process("0.8 - q", fault="os.abort()").summary["findings"][0]["id"]
        waiver = (f"acceptance.waiver=[{{ finding = '{name}', max_shortfall = 'any', "
                  "reason = 'rare', expires = 2999-01-01 }]")
        self.run_process("0.8 - q", waiver, fault="os.abort()", code=1)

    def test_spare_answers_are_not_taken_for_later_ones(self):
        run = self.run_process("'free\\nfree'", "checker.batch=1", "sampler.0.count=30")
        self.assertEqual(run.code, 3)
        self.assertIn("more answers than", run.err)

    def test_one_that_never_works_ends_the_run(self):
        self.assertIn("no such module", self.run_process(
            "", script="import sys; sys.exit('no such module')", code=3).err)
        self.assertIn("flush", self.run_process(
            "", "checker.start_timeout=0.2", script="import time; time.sleep(99)", code=3).err)
        missing = self.run_campaign("checker.kind=process", "checker.command=['./gone']", code=3)
        self.assertIn("cannot start ./gone", missing.err)

    def test_a_list_that_stays_where_it_fails_is_rejected_not_unfinished(self):
        self.write("q.csv", "r/lift\n" + "0.3005\n" * 30)
        run = self.run_process("0.8 - q", "sampler=[{kind='list', file='q.csv'}]",
                               fault="os.abort()", code=1)
        self.assertEqual(run.summary["checker_failures"], 30)

    def test_one_process_gets_large_batches(self):
        script = """
import sys
input()
open("starts", "a").write("x")
for header in sys.stdin:
    batch = [float(input()) for _ in range(int(header.split()[1]))]
    print(len(batch), file=open("sizes", "a"))
    print("\\n".join(str(0.8 - q) for q in batch), flush=True)
"""
        self.run_process("", "checker.processes=1", "checker.batch=20480", "sampler.0.count=50000",
                         "checker.batch_header=true", script=script, flags=["--threads", 3], code=0)
        sizes = sorted(map(int, (self.folder / "sizes").read_text().split()))
        self.assertEqual((self.starts(), sizes[-4:]), (1, [1, 9040, 20480, 20480]))


class Plugin(OwnCheckerTest):
    def build(self, source, *flags):
        subprocess.run(["cc", "-std=gnu99", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC",
                        f"-I{ROOT}/oracles/api", *flags, source, "-o",
                        self.folder / f"{source.stem}.so", "-lm"], check=True)

    def run_plugin(self, fault, *overrides, **options):
        return self.run_campaign("checker.kind=plugin", "checker.library=slider_plugin.so",
                                 f"checker.options='{fault}'", *overrides, **options)

    def setUp(self):
        super().setUp()
        self.build(ROOT / "tests/harness/slider_plugin.c")

    def test_one_that_is_not_thread_safe_has_one_instance_at_a_time(self):
        run = self.run_plugin("", flags=["--threads", 3], code=0)
        self.assertIn("the plugin slider_plugin.so", run.out)
        self.assertEqual(self.starts(), 2)  # One only says what it can do.

    def test_each_kind_of_failure_is_a_finding_at_its_configuration(self):
        for fault, words in (("crash", "crashed (Segmentation fault)"), ("error", "returned 7"),
                             ("forget", "left `alarm` at -1"), ("hang", "gave no answer")):
            with self.subTest(fault):
                quick = ["checker.timeout=0.7"] if fault == "hang" else []
                self.assert_fails_in_the_window(self.run_plugin(fault, *quick), words)

    def test_a_crash_that_only_batches_cause_is_a_finding(self):
        self.assertRegex(self.run_plugin("batches", code=1).out,
                         r"There it\s+failed in the batch that starts here")

    def test_a_miss_that_only_single_calls_have_is_a_miss(self):
        self.assertGreater(self.run_plugin("singles", code=1).summary["nominal"]["false_negatives"],
                           0)

    def test_one_that_cannot_work_ends_the_run(self):
        self.assertIn("no licence", self.run_plugin("refuse", code=3).err)
        self.assertIn("the table is missing", self.run_plugin("always", code=3).err)
        self.assertIn("NEARMISS_GIVES_ENVELOPE",
                      self.run_plugin("", "checker.envelope=true", code=3).err)
        self.build(ROOT / "tests/harness/slider_plugin.c", "-DVERSION=99")
        self.assertIn("version 99", self.run_plugin("", code=3).err)
        self.write("slider_plugin.so", "text")
        self.assertIn("slider_plugin.so", self.run_plugin("", code=3).err)

    def test_the_examples_agree_with_the_oracle_and_each_other(self):
        shutil.copytree(ROOT / "examples/checker", self.folder, dirs_exist_ok=True)
        self.build(self.folder / "planar_plugin.c")
        campaign = self.folder / "cell.toml"
        run = self.run_campaign("sampler.0.count=4000", campaign=campaign, code=0)
        truth = run.read("samples/nominal/oracle_distance")
        near = (truth > 0) & (truth < 0.02)
        self.assertGreater(near.sum(), 20)
        for group in ("", "checkers/python/"):
            np.testing.assert_allclose(run.read(group + "samples/nominal/checker_distance")[near],
                                       truth[near], atol=1e-9)
        thin = self.run_campaign("checker.c.options='0.035'", "sampler.0.count=4000",
                                 campaign=campaign, code=1)
        self.assertEqual([part["verdict"] for part in thin.summary["parts"]],
                         ["rejected", "accepted"])


class Recorded(ProgramTest):
    def record(self, answer, header="id,answer,latency [us]"):
        self.write("cell.toml", SLIDER + "[[sampler]]\nkind = 'sweep'\nbases = 2\n")
        self.call("export", "cell.toml", "--out", "poses.csv", "--overwrite", code=0)
        with open(self.folder / "poses.csv") as file:
            rows = [f"{row['id']},{answer(float(row['r/lift']))}" for row in csv.DictReader(file)]
        self.write("answers.csv", "\n".join([header] + rows[::-1]) + "\n")

    def judge(self, *overrides, **options):
        return self.run_campaign("checker.kind=recorded", "checker.answers=answers.csv", *overrides,
                                 campaign=self.folder / "cell.toml", **options)

    def test_answers_and_latencies_are_judged(self):
        self.record(lambda q: f"{'hit' if q >= 0.7999 else 'free'},{900 if q == 1 else 10}")
        self.assertAlmostEqual(self.judge(code=0).summary["run"]["latency"]["worst"], 900e-6)
        self.judge("acceptance.max_worst_latency='800 us'", code=1)
        self.record(lambda q: 1e3 * (0.8105 - q), "id,answer [mm]")
        run = self.judge(code=1)
        q = run.read("samples/q")
        self.assertEqual(run.summary["nominal"]["false_negatives"],
                         ((q >= 0.8) & (q < 0.8105)).sum())

    def test_a_missing_answer_is_a_failure(self):
        self.record(lambda q: "" if 0.3 < q < 0.301 else 0.7999 - q, "id,answer")
        run = self.judge(code=1)
        self.assertEqual(run.summary["checker_failures"], in_window(run).sum())
        self.assertIn("export it again", self.judge("seed=2", code=1).out)

    def test_an_answer_without_its_latency_is_refused(self):
        self.record(lambda q: f"{0.7999 - q},{'' if q == 1 else 10}")
        self.assertIn("no latency", self.judge(code=2).err)

    def test_each_phase_has_its_own_answers(self):
        self.write("cell.toml", SLIDER + "[[phase]]\nname = 'low'\n[[phase]]\nname = 'high'\n"
                                         "set = ['obstacle.roof.xyz.2=1.5']")
        self.call("export", "cell.toml", code=0)
        reach = {"low": 0.7999, "high": 0.8999}
        with open(self.folder / "configurations.csv") as file:
            rows = [f"{row['id']},{reach[row['phase']] - float(row['r/lift'])}\n"
                    for row in csv.DictReader(file)]
        self.write("answers.csv", "id,answer\n" + "".join(rows))
        self.judge(code=0)

    def test_export_keeps_an_existing_file(self):
        self.record(lambda q: "hit,1")
        self.assertIn("--overwrite",
                      self.call("export", "cell.toml", "--out", "answers.csv", code=2).err)


class SideBySide(ProgramTest):
    TWO = ("checker=[{ name = 'ours', margin = '2 cm' }, "
           "{ name = 'theirs', kind = 'fcl', margin = '4 mm' }]")

    def test_each_checker_has_the_result_of_a_run_of_its_own(self):
        both = self.run_campaign(SHRUNK, self.TWO, code=1)
        ours = self.run_campaign(SHRUNK, "checker.margin=2cm", code=0)
        theirs = self.run_campaign(SHRUNK, "checker={ kind = 'fcl', margin = '4 mm' }", code=1)
        self.assertEqual(both.sample_bytes(), ours.sample_bytes())
        self.assertEqual(both.sample_bytes("checkers/theirs/samples"), theirs.sample_bytes())
        first, second = both.summary["parts"]
        self.assertEqual((both.summary["accepted"], first["accepted"]), (False, True))
        self.assertEqual(second["findings"], theirs.summary["findings"])
        self.assertRegex(both.out, r"ours +accepted .*\n +theirs +rejected")
        self.assertIn("FCL", (both.folder / "report-part-1.html").read_text())
        self.call("report", both.log, "--out", "again", code=1)
        self.assertIn("checker theirs", self.call("replay", both.log, code=1).out)

    def test_compare_sees_a_hunt_that_is_narrowed(self):
        hunt = (POST, "sampler.+={ kind = 'hunt', count = 1000 }")
        wide = self.run_campaign(*hunt, code=0)
        narrow = self.run_campaign(*hunt, "sampler.1.bodies=['*', 'roof']", code=0)
        self.assertIn("sampler[1].bodies", self.call("compare", wide.log, narrow.log, code=1).out)

    def test_compare_sees_a_regression_of_the_second(self):
        good = self.run_campaign(SHRUNK, self.TWO, "checker.theirs.margin=2cm", code=0)
        self.call("compare", good.log, good.log, code=0)
        worse = self.run_campaign(SHRUNK, self.TWO)
        self.assertIn("For checker theirs", self.call("compare", good.log, worse.log, code=1).out)


class Phases(ProgramTest):
    # The crate rides 0.3 above the ball's centre, so it meets the roof at 0.55; its model at 0.56.
    CAMPAIGN = SLIDER + """
[[payload]]
name = "crate"
sphere = 0.05
model = [{ sphere = 0.04 }]
grasped_by = "r/ball"
xyz = [0, 0, 0.3]

[[phase]]
name = "empty"
without = ["crate"]

[[phase]]
name = "transit"
margin = "11 mm"

[[phase]]
name = "docking"
grasp.crate = { by = "r/ball", xyz = [0, 0, 0.2] }
limits = { "r/lift" = [0.5, 0.7] }
"""

    def test_each_phase_has_its_own_cell_and_verdict(self):
        run = self.run_campaign(campaign=self.CAMPAIGN, code=1)
        self.assertEqual([(part["phase"], part["verdict"]) for part in run.summary["parts"]],
                         [("empty", "accepted"), ("transit", "accepted"), ("docking", "rejected")])
        with h5py.File(run.log) as log:
            self.assertEqual(len(log["bodies/name"]), 2)
        q = run.read("phases/docking/samples/q")
        self.assertTrue(0.5 <= q.min() < 0.501 and 0.699 < q.max() <= 0.7)
        self.assertEqual(run.summary["parts"][2]["nominal"]["false_negatives"],
                         ((q >= 0.65) & (q < 0.66)).sum())
        self.run_campaign("phase.docking.allow=[['crate', 'roof']]",
                          "phase.docking.limits={ 'r/lift' = [0.5, 1] }",
                          campaign=self.CAMPAIGN, code=0)
        self.write("mended.toml", self.CAMPAIGN + 'margin = "11 mm"\n')
        self.call("replay", run.log, code=1)
        self.call("replay", run.log, "--campaign", "mended.toml", code=0)

    def test_compare_notices_a_first_phase_that_comes_or_goes(self):
        def phases(*names):
            tables = "".join(f"[[phase]]\nname = '{name}'\nmargin = {0.02 * (name != 'bad')}\n"
                             for name in names)
            return self.run_campaign(SHRUNK, campaign=SLIDER + tables).log

        baseline = phases("a", "b")
        self.assertIn("adds phase bad",
                      self.call("compare", baseline, phases("bad", "a", "b"), code=1).out)
        self.assertIn("lacks phase a", self.call("compare", baseline, phases("b"), code=1).out)

    def test_a_mistake_names_its_line(self):
        for wrong, words in (('without = ["crat"]', "crate"), ("margn = 0", "margin"),
                             ('limits = { "r/lif" = [0, 1] }', "lift")):
            text = self.CAMPAIGN + f'[[phase]]\nname = "x"\n{wrong}\n'
            error = self.run_campaign(campaign=text, code=2).err
            self.assertIn(f"cell.toml:{text.count(chr(10))}:", error)
            self.assertIn(words, error)


class GroundTest(ProgramTest):
    def measure(self, sag, *overrides, **options):
        self.write("rig.csv", "r/lift,body_a,body_b,clearance [mm]\n"
                              f"0.5,roof,r/ball,301\n0.7,r/ball,roof,{100 - sag}\n")
        return self.run_campaign("robot.r.deflection.fixed=4mm", "measurement.+.file=rig.csv",
                                 *overrides, **options)

    def test_a_sag_beyond_the_envelope_rejects_it(self):
        inside = self.measure(3.9, code=0)
        self.call("compare", inside.log, self.measure(5, "seed=2").log, code=1)
        for sag in (5, -5):
            run = self.measure(sag, code=1)
            self.assertEqual(run.summary["verdict"], "rejected")
            self.assertAlmostEqual(run.summary["measurements"][1]["excess"], 0.001)
            self.assertIn("rig.csv:3", run.out)
        unsure = self.measure(5, "measurement.0.uncertainty=2mm", code=1)
        self.assertEqual(unsure.summary["verdict"], "inconclusive")

    def test_a_bad_row_is_named(self):
        self.assertIn("rig.csv:3", self.measure(200, code=2).err)


if __name__ == "__main__":
    main()

"""The verdicts, log and summary of `nearmiss run`."""

import hashlib
import os
import pty
import signal
import subprocess

import h5py
import numpy as np

from program import (ENVELOPES, FALSE_NEGATIVE, FALSE_POSITIVE, PROGRAM, SHRUNK, SLIDER,
                     TRUE_NEGATIVE, TRUE_POSITIVE, ProgramTest, Result, main)

FLEXES = "robot.r.deflection.fixed=0.03"
# A second obstacle beside the ball's path; they touch for q within 0.06 of the given height.
POST = "obstacle.+={{ name = 'post', sphere = 0.1, xyz = [{}, 0, {}] }}"
BESIDE = (0.2**2 - 0.06**2)**0.5


class Outcomes(ProgramTest):
    def test_every_row_matches_the_closed_form(self):
        run = self.run_campaign(SHRUNK, FLEXES, "checker.margin=4mm", code=1)
        gap = 0.8 - run.read("samples/q")[:, 0]
        for envelope, bound in zip(ENVELOPES, (0, 0.03)):
            truth, model = np.maximum(gap, 0) - bound, gap + 0.01 - bound
            hazard, alarm = truth <= 0, model <= 0.004
            expected = np.select([hazard & alarm, hazard, alarm],
                                 [TRUE_POSITIVE, FALSE_NEGATIVE, FALSE_POSITIVE], TRUE_NEGATIVE)

            def read(name):
                return run.read(f"samples/{envelope}/{name}")

            np.testing.assert_array_equal(read("outcome"), expected)
            np.testing.assert_allclose(read("oracle_distance"), np.minimum(truth, 0.02), atol=1e-9)
            np.testing.assert_array_equal(read("oracle_pair"), np.where(truth < 0.02, 0, -1))
            np.testing.assert_allclose(np.minimum(read("checker_distance"), 0.024),
                                       np.minimum(model, 0.024), atol=1e-6)
            counts = run.summary[envelope]
            self.assertEqual([counts[key] for key in ("true_negatives", "true_positives",
                                                      "false_positives", "false_negatives")],
                             np.bincount(expected, minlength=4).tolist())
            self.assertAlmostEqual(counts["least_safe_margin"], model[hazard].max(), delta=1e-6)
        nominal, worst = run.summary["findings"]
        self.assertEqual((nominal["cause"], worst["cause"]), ("model", "model"))
        self.assertEqual(nominal["bodies"], ["r/ball", "roof"])
        self.assertAlmostEqual(nominal["shortfall"], gap[gap <= 0].max() + 0.006, delta=1e-6)
        self.assertEqual(nominal["q"], run.read("samples/q")[nominal["sample"]].tolist())

    def test_a_sound_model_is_accepted_with_the_clopper_pearson_bound(self):
        run = self.run_campaign(code=0)
        self.assertTrue(run.summary["accepted"])
        self.assertAlmostEqual(run.summary["samplers"][0]["nominal"]["miss_probability_upper"],
                               1 - 0.05**(1 / 4000), places=12)
        self.assertRegex(run.out, r"^ACCEPTED: the runtime checker with .* against ")
        self.assertIn("the worst case was not assessed", run.out)
        self.assertGreater(run.summary["run"]["audited_samples"], 0)

    def test_a_fitted_model_is_called_a_self_test(self):
        run = self.run_campaign(campaign=SLIDER.replace("model = [{ sphere = 0.1 }]", ""), code=0)
        self.assertIn("self-test", run.out.splitlines()[0])

    def test_the_sweep_finds_a_miss_between_its_steps(self):
        run = self.run_campaign("robot.r.dh.0.model.0.sphere=0.09999", "obstacle.0.xyz.2=1.4005",
                                "sampler=[{kind='sweep', bases=1}]", code=1)
        missed = run.read("samples/nominal/outcome") == FALSE_NEGATIVE
        self.assertEqual(run.read("samples/boundary")[missed].tolist(), [1])
        self.assertEqual(run.read("samples/index").tolist(), list(range(1003)))
        self.assertNotIn("miss_probability_upper", run.summary["samplers"][0]["nominal"])

    def test_a_miss_keeps_its_distance_beyond_any_cap(self):
        run = self.run_campaign("robot.r.dh.0.model.0.sphere=0.001", "oracle.distance_cap=0")
        missed = run.read("samples/nominal/outcome") == FALSE_NEGATIVE
        self.assertGreater(missed.sum(), 300)
        np.testing.assert_allclose(run.read("samples/nominal/checker_distance")[missed],
                                   0.899 - run.read("samples/q")[missed, 0], atol=1e-6)

    def test_a_wrong_exclusion_is_found_even_where_it_is_masked(self):
        run = self.run_campaign(POST.format(BESIDE, 0.9), "pairs.exclude=[['*', 'post']]", code=1)
        touching = int((abs(run.read("samples/q") - 0.9) <= 0.06).sum())
        self.assertEqual(run.summary["nominal"]["false_negatives"], 0)
        self.assertEqual(run.summary["nominal"]["masked_misses"], touching)
        self.assertEqual(run.read("samples/nominal/masked_miss").sum(), touching)
        (finding,) = run.summary["findings"]
        self.assertEqual([finding[key] for key in ("cause", "count", "masked", "shortfall")],
                         ["exclusion", touching, touching, None])

    def test_a_checker_without_an_envelope_misses_the_worst_case(self):
        self.run_campaign(FLEXES, code=0)
        run = self.run_campaign(FLEXES, "checker.envelope=false", code=1)
        (finding,) = run.summary["findings"]
        self.assertEqual((finding["envelope"], finding["cause"]), ("worst_case", "deflection"))

    def test_a_body_without_a_model_is_missed(self):
        (finding,) = self.run_campaign("obstacle.roof.model=[]", code=1).summary["findings"]
        self.assertEqual((finding["cause"], finding["shortfall"]), ("model", None))

    def test_fcl_is_blamed_for_missing_containment(self):
        self.write("tent.obj", "v -9 -9 .9\nv 9 -9 .9\nv 0 9 .9\nv 0 0 9\n"
                               "f 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n")
        run = self.run_campaign("obstacle.roof={name='roof', mesh='tent.obj'}", "checker.kind=fcl",
                                "obstacle.roof.model=[{mesh='tent.obj'}]",
                                "robot.r.dh.0.limits=[0, 2]", code=1)
        self.assertEqual([f["cause"] for f in run.summary["findings"]], ["checker"])
        self.assertEqual(run.summary["nominal"]["false_negatives"],
                         (run.read("samples/q") > 1).sum())


class Acceptance(ProgramTest):
    def settle(self, run, *overrides):
        """The lines that an inconclusive run proposes must make it accepted."""
        self.assertEqual((run.code, run.summary["verdict"]), (1, "inconclusive"), run.out)
        lines = run.summary["reasons"][0]["campaign_lines"]
        self.assertIn(lines.splitlines()[-1], run.out)
        self.run_campaign(*overrides, campaign=SLIDER + lines, code=0)

    def test_too_few_hazards(self):
        self.settle(self.run_campaign("sampler.0.count=200"), "sampler.0.count=200")
        self.run_campaign("obstacle.0.xyz.2=9", "acceptance.min_hazards=0", code=1)

    def test_too_few_samples_for_the_bound(self):
        limit = "acceptance.max_miss_probability=1e-4"
        self.settle(self.run_campaign(limit), limit)

    def test_a_pair_that_always_touches_hides_the_rest(self):
        rail = "obstacle.+={ name = 'rail', box = [0.01, 0.01, 9] }"
        run = self.run_campaign(rail)
        self.settle(run, rail)
        without = self.run_campaign(rail, SHRUNK).summary["random_without_dominant_pairs"]
        q = run.read("samples/q")
        self.assertEqual(without["nominal"]["true_negatives"], (q < 0.8).sum())
        self.assertEqual(without["nominal"]["false_negatives"], ((q >= 0.8) & (q < 0.81)).sum())

    def test_a_pair_that_always_alarms_hides_the_rest(self):
        rail = ("obstacle.+={ name = 'rail', box = [0.1, 0.1, 9], xyz = [0.152, 0, 0] }",
                "checker.margin=5mm")
        self.settle(self.run_campaign(*rail), *rail)

    def test_a_link_with_a_visual_and_no_truth(self):
        shape = '<geometry><sphere radius="0.1"/></geometry>'
        self.write("r.urdf", f"""<robot><link name="base"><visual>{shape}</visual></link>
            <link name="ball"><collision>{shape}</collision></link>
            <joint name="lift" type="prismatic"><parent link="base"/><child link="ball"/>
            <axis xyz="0 0 1"/><limit upper="1"/></joint></robot>""")
        robot = "robot=[{ name = 'r', urdf = 'r.urdf' }]"
        self.assertIn('no_truth = ["base"]', self.run_campaign(robot, code=1).out)
        self.run_campaign(robot, "robot.r.no_truth=['base']", code=0)

    def test_each_limit_can_fail_and_pass(self):
        lenient = (SHRUNK, "acceptance.max_false_negatives=999")
        for key, setup, tight, loose in [
            ("max_false_positive_rate", ["checker.margin=0.08"], 0.08, 0.12),
            ("max_overstatement", lenient, "9.9 mm", "10.1 mm"),
            ("max_miss_probability", lenient, 0.001, 0.02),
            ("max_mean_latency", [], "1 ns", "100 s"),
            ("max_p999_latency", [], "1 ns", "100 s"),
            ("max_worst_latency", [], "1 ns", "100 s"),
        ]:
            with self.subTest(key):
                failed = self.run_campaign(*setup, f"acceptance.{key}={tight}", code=1)
                self.assertEqual(failed.summary["verdict"], "rejected")
                self.run_campaign(*setup, f"acceptance.{key}={loose}", code=0)

    def test_alarms_inside_the_margin_are_shown_apart(self):
        run = self.run_campaign("checker.margin=0.08", "robot.r.dh.0.model.0.sphere=0.14",
                                "acceptance.max_false_positive_rate=0")
        gap = 0.8 - run.read("samples/q")
        inside = ((gap > 0) & (gap <= 0.08)).sum() / (gap > 0).sum()
        self.assertIn(f"({100 * inside:.3g}% inside", run.summary["reasons"][0]["problem"])

    def test_a_waiver_covers_one_finding_up_to_its_shortfall_and_date(self):
        name = self.run_campaign(SHRUNK, code=1).summary["findings"][0]["id"]

        def waive(shortfall, date, *others):
            run = self.run_campaign(SHRUNK, *others, f"acceptance.waiver=[{{ finding = '{name}', "
                                    f"max_shortfall = {shortfall}, reason = 'soft cover', "
                                    f"expires = {date} }}]")
            self.assertIn("soft cover", run.out)
            return run.code, run.summary["waivers"][0]["status"]

        self.assertEqual(waive(0.011, "2999-01-01"), (0, "applied"))
        self.assertEqual(waive(0.005, "2999-01-01"), (1, "exceeded"))
        self.assertEqual(waive(0.011, "2001-01-01"), (1, "expired"))
        self.assertEqual(waive(0.011, "2999-01-01", POST.format(BESIDE, 0.3)), (1, "applied"))


class Log(ProgramTest):
    def test_layout(self):
        run = self.run_campaign(flags=["--seed", "7"])
        with h5py.File(run.log) as log:
            self.assertEqual([log.attrs[key] for key in ("format", "format_version", "complete",
                                                         "seed")], ["nearmiss", 1, 1, 7])
            self.assertIn("seed = 7", log.attrs["campaign"])
            digest = hashlib.sha256(SLIDER.encode()).hexdigest()
            self.assertEqual(log.attrs["input_sha256"], f"{digest}  cell.toml\n")
            self.assertEqual(log["joints/name"].asstr()[...].tolist(), ["r/lift"])
            self.assertEqual(log["pairs/bodies"][...].tolist(), [[0, 1]])
            self.assertEqual(log["samples/worst_case/oracle_distance"].attrs["unit"], "m")
            self.assertEqual(h5py.check_enum_dtype(log["samples/nominal/outcome"].dtype),
                             {"TRUE_NEGATIVE": 0, "TRUE_POSITIVE": 1, "FALSE_POSITIVE": 2,
                              "FALSE_NEGATIVE": 3, "CHECKER_FAILED": 4})
        self.assertIn("TRUE_POSITIVE", self.call(run.log, program="h5dump", code=0).out)

    def start_long_run(self, **options):
        self.write("cell.toml", SLIDER.replace("4000", "1e12"))
        process = subprocess.Popen([PROGRAM, "run", "cell.toml", "--out", "long",
                                    "--time-limit", "1h"], text=True,
                                   cwd=self.folder, stdout=subprocess.PIPE, **options)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def test_an_interrupted_run_keeps_its_samples_and_is_never_accepted(self):
        process = self.start_long_run(stderr=subprocess.PIPE)
        self.assertRegex(process.stderr.readline(), r"^ +0% .*/s .* left")
        self.assertIn("another run", self.call("run", "cell.toml", "--out", "long", "--overwrite",
                                               code=2).err)
        process.send_signal(signal.SIGINT)
        process.communicate()
        run = Result(process, self.folder / "long")
        self.assertEqual((run.code, run.summary["verdict"]), (3, "inconclusive"))
        self.assertEqual(len(run.read("samples/q")), run.summary["samples"])
        self.assertIn("unfinished", self.call("report", run.log, code=1).out)

    def test_a_terminal_gets_a_bar(self):
        screen, device = pty.openpty()
        process = self.start_long_run(stderr=device)
        self.assertIn(b"\r\x1b[K[----", os.read(screen, 1000))
        process.terminate()
        process.communicate()
        self.assertEqual(process.returncode, 3)


if __name__ == "__main__":
    main()

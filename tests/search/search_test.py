"""Directed samplers, coverage and witness studies, as a user meets them."""

import math
import re
import sys

import numpy as np
from program import ROOT, SHRUNK, SLIDER, ProgramTest, main

DIRECTED = ('sampler=[{kind="boundary", count=3000}, {kind="hunt", count=3000},'
            '{kind="corners", count=3000}, {kind="singular", count=300},'
            '{kind="sobol", count=1200}, {kind="rare", count=2000, particles=20}]')
TWO_ARMS = ROOT / "tests/search/planted_faults/cell.toml"
FAR = 'obstacle.+={name="lid", box=[1, 1, 1], xyz=[0, 0, 1.65]}'
LOFT = 'obstacle.+={name="<loft>", box=[1, 1, 1], xyz=[0, 0, 5]}'
LATE_CHECKER = """
import sys
input()
for line in sys.stdin:
    print("hit" if float(line) > 0.80001 else "free", flush=True)
"""


class Coverage(ProgramTest):
    def test_counts_match_the_closed_form(self):
        run = self.run_campaign(FAR, LOFT, "sampler.0.count=2000", code=0)
        q = run.read("samples/q")[:, 0]
        coverage = run.summary["coverage"]
        roof, lid, loft = coverage["pairs"]
        self.assertEqual((roof["contact"], roof["alone"]), (sum(q >= 0.8),) * 2)
        self.assertEqual(roof["near"], sum((q >= 0.79) & (q < 0.8)))
        self.assertEqual((roof["closest"], lid["closest"]), (0, None))
        self.assertEqual([p["out_of_reach"] for p in (roof, lid, loft)], [False, False, True])
        self.assertEqual(coverage["never_near"], [["r/ball", "lid"]])
        expected = np.histogram(q, 1000, (0, 1))[0]
        np.testing.assert_array_equal(run.read("search/joint_bins/samples"), expected)
        self.assertEqual(coverage["joints"][0]["visited"], np.count_nonzero(expected))
        self.assertEqual(list(run.read("search/pairs/contact")), [roof["contact"], 0, 0])
        for text in (run.out, *((run.folder / f"report.{e}").read_text() for e in ("md", "html"))):
            self.assertIn("1 was never brought near", " ".join(text.split()))
            self.assertNotIn("<loft>", text)

    def test_boundary_measures_the_closest_approach(self):
        run = self.run_campaign(FAR, 'sampler.+={kind="boundary", count=500}', code=0)
        self.assertAlmostEqual(run.summary["coverage"]["pairs"][1]["closest"], 0.05, delta=1e-9)

    def test_hunt_samples_a_pair_that_comes_near_and_cannot_touch(self):
        run = self.run_campaign(FAR, "search.near=0.06", 'sampler.+={kind="hunt", count=200}')
        lid = run.summary["coverage"]["pairs"][1]
        self.assertEqual(lid["contact"], 0)
        self.assertTrue(0 < lid["near"] <= sum(run.read("samples/q")[:, 0] >= 0.99))

    def test_joint_pair_bins_match_the_samples(self):
        run = self.run_campaign('robot.r.dh.+={limits=[-1, 2]}', "sampler.0.count=300")
        q = run.read("samples/q")
        expected = np.histogram2d(q[:, 0], q[:, 1], 16, [(0, 1), (-1, 2)])[0] > 0
        np.testing.assert_array_equal(run.read("search/joint_pairs/visited")[0], expected.ravel())
        self.assertEqual(run.summary["coverage"]["joint_pairs"][0]["visited"], expected.sum())

    def test_each_limit_leaves_a_run_inconclusive_until_its_remedy_is_taken(self):
        cell = SLIDER.replace("[[obstacle]]", '[[robot.dh]]\nlimits = [-1, 2]\n[[obstacle]]')
        cell += '[[obstacle]]\nname = "lid"\nbox = [1, 1, 1]\nxyz = [0, 0, 1.65]\n'
        for key in ("min_joint_bins", "min_joint_pair_bins", "min_pairs_near"):
            limit = (f"acceptance.coverage.{key}=1", "sampler.0.count=800")
            text = cell
            for _ in range(2):
                run = self.run_campaign(*limit, campaign=text)
                if run.code == 0:
                    break
                self.assertEqual(run.summary["verdict"], "inconclusive")
                remedy = run.summary["reasons"][0]["campaign_lines"]
                text += re.sub('"(corners|boundary)"', r"\g<0>\ncount = 3000", remedy) + "\n"
            self.assertNotEqual(text, cell, key)
            if key == "min_pairs_near":  # The lid stays 50 mm away, and only the user may say so.
                self.assertIn("acceptance.coverage.exempt", run.out)
                run = self.run_campaign(*limit, "acceptance.coverage.exempt=[['r/ball', 'lid']]",
                                        campaign=text)
            self.assertEqual(run.code, 0, key)


class Search(ProgramTest):
    def test_it_is_the_same_on_any_number_of_threads(self):
        wrong = 'pairs.exclude=[["left/tool", "*/base"]]'
        one, three = (self.run_campaign(DIRECTED, wrong, campaign=TWO_ARMS, flags=["--threads", n],
                                        code=1) for n in (1, 3))
        self.assertGreater(len(one.summary["findings"]), 1)
        self.assertEqual(one.sample_bytes(), three.sample_bytes())
        self.assertEqual({**one.summary, "run": None}, {**three.summary, "run": None})

    def test_a_finding_gets_a_simple_witness_and_its_width(self):
        run = self.run_campaign(SHRUNK, 'sampler=[{kind="hunt", count=1000}]', code=1)
        (finding,) = run.summary["findings"]
        self.assertAlmostEqual(finding["shortfall"], 0.01, delta=5e-5)
        self.assertIn(finding["simple_q"], ([0.8], [0.805]))
        (joint,) = finding["joints_that_matter"]
        self.assertAlmostEqual(joint["lower"], 0.8, delta=1e-4)
        self.assertAlmostEqual(joint["upper"], 0.81, delta=2e-4)
        self.assertEqual(list(run.read("search/findings/simple_q")[0]), finding["simple_q"])
        again = self.call("report", run.log, "--out", "again", out="again")
        self.assertEqual(again.summary, run.summary)

    def test_a_worst_case_finding_gets_its_deflection(self):
        run = self.run_campaign("robot.r.deflection.fixed=0.02", "checker.envelope=false",
                                "checker.margin=0.005", code=1)
        self.assertEqual(run.summary["verdict"], "rejected")
        (finding,) = run.summary["findings"]
        self.assertFalse(finding["shown_by_bound_only"])
        found = finding["actual_deflection"]
        (part,) = found["parts"]
        self.assertAlmostEqual(math.dist(part["value"], [0, 0, 0.8 - found["q"][0]]), 0, delta=2e-7)

    def test_findings_shown_by_the_bound_only_leave_a_run_inconclusive(self):
        # An error in a turn about z cannot move the ball towards the roof, though δ allows it.
        ball = "[{sphere=0.1, xyz=[0.3, 0, 0.1]}]"
        turning = f"robot.r.dh.+={{limits=[-1, 1], parts={ball}, model={ball}}}"
        run = self.run_campaign(turning, "robot.r.deflection.joint_error=[0.05, 0]",
                                "checker.envelope=false", "checker.margin=0.002", code=1)
        self.assertEqual(run.summary["verdict"], "inconclusive")
        (finding,) = run.summary["findings"]
        self.assertTrue(finding["shown_by_bound_only"])
        self.assertEqual(list(run.read("search/findings/bound_only")), [1])
        self.assertIn("shown by the bound only", (run.folder / "report.html").read_text())

    def test_hunt_finds_a_thin_miss_of_a_process_that_says_only_yes_or_no(self):
        script = self.write("late.py", LATE_CHECKER)
        checker = f'checker={{kind="process", command=["{sys.executable}", "{script}"]}}'
        self.run_campaign(checker, code=0)
        run = self.run_campaign(checker, 'sampler.+={kind="hunt", count=200}', code=1)
        (joint,) = run.summary["findings"][0]["joints_that_matter"]
        self.assertAlmostEqual(joint["upper"] - joint["lower"], 1e-5, delta=5e-7)

    def test_a_task_out_of_reach_is_never_accepted(self):
        task = 'sampler.+={kind="task", count=100, hold=[{link="r/ball", xyz=[0, 0, %s]}]}'
        self.run_campaign(task % 0.5, code=0)
        run = self.run_campaign(task % 2, code=1)
        self.assertIn("holds the tools of sampler[1]", run.summary["reasons"][0]["problem"])


if __name__ == "__main__":
    main()

"""`report`, `replay`, `compare` and scripts/nightly."""

import csv
import json
import re

from log_editing import as_older
from program import FALSE_NEGATIVE, ROOT, SHRUNK, SLIDER, ProgramTest, main

SMALLER = "robot.r.dh.0.model.0.sphere=0.08"


class Report(ProgramTest):
    def test_the_log_alone_gives_the_same_documents(self):
        run = self.run_campaign(SHRUNK, code=1)
        (self.folder / "cell.toml").unlink()
        self.call("report", "run1/log.h5", "--out", "again", code=1)
        for name in ("report.html", "report.md", "junit.xml", "summary.json"):
            self.assertEqual((self.folder / "again" / name).read_bytes(),
                             (run.folder / name).read_bytes(), name)


class Replay(ProgramTest):
    def test_it_says_what_became_of_a_finding(self):
        run = self.run_campaign(SHRUNK)
        finding = run.summary["findings"][0]
        again = self.call("replay", run.log, "--finding", finding["id"], code=1).out
        for text in ("still missed", "r/ball and roof", "model:", repr(finding["q"][0])):
            self.assertIn(text, again)
        self.assertNotIn("changed", again)
        for override, code, word in [("checker.margin=0", 0, "1 fixed"),
                                     ("obstacle.0.xyz.2=9", 0, "1 no longer a hazard"),
                                     ("pairs.allow=[['*', '*']]", 1, "1 no longer checked")]:
            self.assertIn(word, self.call("replay", run.log, "--campaign", "cell.toml", "--set",
                                          override, code=code).out)
        self.call("replay", run.log, "--finding", "N-0", code=2)
        self.call("replay", run.log, "--set", "robot.0.name=other", code=2)

    def test_it_says_when_an_input_has_changed(self):
        self.write("model.toml", "ball = [{ sphere = 0.09 }]")
        run = self.run_campaign("robot.r.model=model.toml", code=1)
        self.write("model.toml", "ball = [{ sphere = 0.1 }]")
        self.assertIn("model.toml has changed", self.call("replay", run.log, code=0).out)

    def test_witnesses_accumulate_and_reproduce_their_misses(self):
        names = ("robot.0.name='=cmd,\"x\"'", "obstacle.0.name='@roof'")
        runs = [self.run_campaign(SHRUNK, *names, f"seed={seed}") for seed in (1, 2)]
        for run in runs + runs:
            self.call("replay", run.log, "--witnesses", "kept.csv", code=1)
        with open(self.folder / "kept.csv", newline="") as file:
            fields = [field for row in csv.reader(file) for field in row]
        self.assertFalse([field for field in fields if field[0] in "=@"])
        again = self.run_campaign(SHRUNK, *names, "sampler=[{kind='list', file='kept.csv'}]")
        self.assertEqual(again.read("samples/q").tolist(),
                         [run.summary["findings"][0]["q"] for run in runs])
        self.assertEqual(again.read("samples/nominal/outcome").tolist(), [FALSE_NEGATIVE] * 2)
        self.call("replay", runs[0].log, "--witnesses", "cell.toml", code=2)


class CompareTest(ProgramTest):
    def compare(self, *runs, code):
        logs = [getattr(run, "log", run) for run in runs]
        self.said = self.call("compare", *logs, "--out", "compared", code=code).out
        return json.loads((self.folder / "compared/compare.json").read_text())

    def assert_worse(self, baseline, candidate, words):
        self.assertIn(words, " ".join(self.compare(baseline, candidate, code=1)["regressions"]))

    def check_changes(self, baseline, common, changes, campaign=SLIDER):
        """Each change is overrides, and the words of its regression, or None if it is none."""
        for *overrides, words in changes:
            with self.subTest(overrides):
                candidate = self.run_campaign(*common, *overrides, campaign=campaign)
                self.assertLess(candidate.code, 2, candidate.err)
                if words is None:
                    self.compare(baseline, candidate, code=0)
                else:
                    self.assert_worse(baseline, candidate, words)


class Compare(CompareTest):
    def test_seeds_of_one_campaign_pass(self):
        runs = [self.run_campaign(SHRUNK, f"seed={seed}") for seed in range(6)]
        for run in runs:
            self.compare(runs[0], run, code=0)
        result = self.compare(*runs, code=0)
        self.assertEqual(result["differences"], ["seed was 0, and is 5"])
        self.assertEqual(len(result["trend"]), 6)
        self.assertIn("<svg", (self.folder / "compared/compare.html").read_text())

    def test_a_sphere_shrunk_by_10_mm_fails_on_the_same_samples_and_on_others(self):
        sound, shrunk = self.run_campaign(), self.run_campaign(SHRUNK)
        result = self.compare(sound, shrunk, code=1)
        q = sound.read("samples/q")
        self.assertEqual(result["shared"]["samples"], 4000)
        self.assertEqual(result["shared"]["nominal"]["new_misses"], ((q >= 0.8) & (q < 0.81)).sum())
        self.assertEqual([f["status"] for f in result["findings"]], ["new"])
        self.assertEqual(self.compare(shrunk, sound, code=0)["findings"][0]["status"], "fixed")
        other = self.compare(sound, self.run_campaign(SHRUNK, "seed=2"), code=1)
        self.assertEqual(other["shared"]["samples"], 0)
        self.assertTrue(other["rates"][0]["significant"])

    def test_a_grown_shortfall_alone_fails(self):
        self.write("one.csv", "r/lift\n0.805\n")
        rows = "sampler=[{kind='list', file='one.csv'}]"
        result = self.compare(self.run_campaign(rows, SHRUNK), self.run_campaign(rows, SMALLER),
                              code=1)
        self.assertEqual(result["shared"]["nominal"]["new_misses"], 0)
        self.assertIn("from 5 mm to 15 mm", result["regressions"][-1])
        self.compare(self.run_campaign(rows), self.run_campaign(), code=1)  # Nothing in common.

    def test_samples_are_matched_wherever_they_stand(self):
        narrow = "robot.r.dh.0.limits=[0, 0.81]"  # Every hazard is missed, so no count can grow.
        baseline = self.run_campaign(narrow, SMALLER)
        tiny = "robot.r.dh.0.model.0.sphere=0.01"
        self.compare(baseline, self.run_campaign(narrow, tiny, "sampler.0.count=4001"), code=1)
        self.write("kept.csv", f"r/lift\n0.1\n{baseline.summary['findings'][0]['q'][0]!r}\n")
        kept = (narrow, "seed=2", "sampler.+={kind='list', file='kept.csv'}")
        self.assertEqual(self.compare(baseline, self.run_campaign(*kept, SMALLER),
                                      code=0)["shared"]["samples"], 1)
        self.compare(baseline, self.run_campaign(*kept, tiny), code=1)

    def test_a_candidate_that_shows_less_fails(self):
        baseline = self.run_campaign(SHRUNK)
        for override, why in [("sampler.0.count=1", "HAZARDS-N"),
                              ("robot.r.dh.0.parts.0.sphere=0.09", "has shrunk"),
                              ("checker.margin=5", "hide every other pair")]:
            result = self.compare(baseline, self.run_campaign(SHRUNK, override), code=1)
            self.assertIn(why, " ".join(result["regressions"]))

    def test_a_weakened_campaign_fails_and_a_stronger_one_does_not(self):
        common = ("robot.r.deflection.fixed=0.01", "oracle.clearance=0.001", "checker.margin=0.002",
                  "obstacle.+={name='far', sphere=1, xyz=[9, 0, 0]}")
        baseline = self.run_campaign(*common, code=0)
        for override, kind in [
            ("pairs.allow=[['*', 'far']]", "now allowed"),
            ("robot.r.limits.lift=[0, 0.95]", "narrower limits"),
            ("robot.r.deflection.fixed=0.009", "smaller envelope"),
            ("oracle.clearance=0", "smaller clearance"),
            ("acceptance.max_false_negatives=1", "looser criterion"),
            ("acceptance.min_hazards=5", "looser criterion"),
        ]:
            with self.subTest(override):
                weaker = self.run_campaign(*common, override)
                self.assertIn(kind, self.compare(baseline, weaker, code=1)["regressions"][0])
                self.compare(weaker, baseline, code=0)
        ruled = self.run_campaign(*common, "pairs.rule=[{bodies=['*', 'far'], deflection=0}]")
        self.assertIn("own deflection", self.compare(baseline, ruled, code=1)["regressions"][0])


class Keys(CompareTest):
    def test_only_changes_that_are_known_to_be_safe_pass(self):
        common = ("acceptance.coverage.min_joint_bins=0.5", "sampler.+={kind='corners', count=200}")
        self.check_changes(self.run_campaign(*common, code=0), common, [
            ("name=other", "seed=2", "log.keep=findings", "search.shrink=false", None),
            ("checker.kind=fcl", "checker.margin=1mm", "robot.r.dh.0.model.0.sphere=0.101", None),
            ("sampler.0.count=5000", "sampler.+={kind='sobol', count=64}", "search.near=5mm",
             "acceptance.max_false_positive_rate=0.5", "acceptance.require_proof=true", None),
            ("search.near=1cm", "oracle.cylinder_tolerance=10um", "oracle.audit_share=3%", None),
            ("sampler=[{kind='corners', count=200}, {kind='random', count=4000}]", None),
            ("sampler.0.count=3999", "sampler.0.count was 4000, and is 3999"),
            ("sampler=[{kind='random', count=4000}]", "sampler.1 (corners) is gone"),
            ("sampler.1.intervals=17", "sampler.1.intervals"),  # No row of the table names it.
            ("search.near=11mm", "search.near"),
            ("search.linear_bin=1", "search.linear_bin"),
            ("oracle.audit_share=0", "oracle.audit_share"),
            ("checker.time_every=1000", "checker.time_every"),
            ("acceptance.coverage={}", "min_joint_bins was 0.5, and is not set"),
            ("acceptance.coverage.exempt=[['*', 'roof']]", "exempt"),
        ])

    def test_a_waiver_may_only_narrow(self):
        def waiver(shortfall="'2 cm'", expires="2090-01-01", reason="soft"):
            return (f"acceptance.waiver=[{{finding='N-0123456789', max_shortfall={shortfall}, "
                    f"expires={expires}, reason='{reason}'}}]")

        waived = self.run_campaign(waiver())
        self.assert_worse(self.run_campaign(), waived, "waiver.0 (N-0123456789) is new")
        self.check_changes(waived, (), [
            (None,), (waiver(0.01, "2089-01-01", "very soft"), None),
            (waiver(0.03), "max_shortfall"), (waiver("'any'"), "max_shortfall"),
            (waiver(expires="2090-01-02"), "expires")])

    def test_what_is_under_test_may_change_but_not_to_ours(self):
        self.write("exact.py", "import sys\ninput()\nfor q in sys.stdin:\n"
                   "    print(0.8 - float(q), flush=True)\n")
        common = ("checker={kind='process', command=['python3', 'exact.py']}",)
        self.check_changes(self.run_campaign(*common, code=0), common, [
            ("checker.command=['python3', '-B', 'exact.py']", None),
            ("checker={}", 'checker.kind was "process"'), ("checker.timeout=1h", "timeout")])
        ours = self.run_campaign()
        self.assert_worse(ours, self.run_campaign(campaign=re.sub("model = .*", "", SLIDER)),
                          "self-test")
        self.assert_worse(self.run_campaign("obstacle.0.model=[{box=[1, 1, 1]}]"), ours,
                          "obstacle.roof.model")


def urdf(axis="0 0 1", mesh="ball.obj", more=""):
    return f"""<robot name="r"><link name="base"/>{more}
      <link name="ball"><collision><geometry><mesh filename="{mesh}"/></geometry></collision></link>
      <joint name="lift" type="prismatic"><parent link="base"/><child link="ball"/>
        <axis xyz="{axis}"/><limit lower="0" upper="1" effort="1" velocity="1"/></joint></robot>"""


TETRAHEDRON = "v 0 0 0.1\nv 0.1 0 0\nv 0 0.1 0\nv 0 0 0\nf 1 2 3\nf 1 4 2\nf 1 3 4\nf 2 4 3\n"
RENUMBERED = "v 0 0 0\nv 0 .1 0\nv .1 0 0\nv 0 0 .1\nf 1 2 3\nf 2 1 4\nf 3 4 1\nf 4 3 2\n"


class Truth(CompareTest):
    ROBOT = ("robot=[{name='r', urdf='r.urdf', model='model.urdf'}]",)

    def setUp(self):
        super().setUp()
        self.write("r.urdf", urdf())
        self.write("model.urdf", urdf(mesh="model.obj"))
        self.write("ball.obj", TETRAHEDRON)
        self.write("model.obj", TETRAHEDRON.replace("0.1", "0.11"))
        self.baseline = self.run_campaign(*self.ROBOT, code=0)

    def check(self, baseline, *changes):
        self.check_changes(baseline, (*self.ROBOT, "seed=2"), changes)

    def test_any_change_fails_even_with_a_new_seed(self):
        self.write("tilted.urdf", urdf(axis="0 0.001 1"))
        self.check(self.baseline,
                   ("robot.r.urdf=tilted.urdf", "the joints that move r/ball"),
                   ("robot.r.xyz=[0, 0, -1e-6]", "the shape or place of r/ball"),
                   ("obstacle.0.box.0=0.99", "the shape or place of roof"),
                   ("obstacle.0.rpy=[0, 0, 0.1]", "the shape or place of roof"),
                   ("obstacle.+={name='far', sphere=1, xyz=[9, 0, 0]}", "far is new"))
        self.write("ball.obj", TETRAHEDRON.replace("v 0.1", "v 0.09"))
        self.check(self.baseline, ("the shape or place of r/ball",))

    def test_the_same_meaning_in_other_files_passes(self):
        self.write("saved.obj", RENUMBERED)
        self.write("saved.urdf", urdf(mesh="saved.obj", more=(
            '<link name="mark"/><joint name="at" type="fixed"><parent link="ball"/>'
            '<child link="mark"/></joint>')))
        self.check(self.baseline, ("robot.r.urdf=saved.urdf", None),
                   ("obstacle=[{name='roof', parts=[{box=['100 cm', 1, 1], xyz=[0, 0, 1.4]}]}]",
                    None))

    def test_where_a_load_acts_has_no_safe_direction(self):
        common = ("robot.r.deflection={tip_force=10, joint_stiffness=1e5, tip_xyz=[0.1, 0, 0]}",)
        self.check_changes(self.run_campaign(*common), common, [
            ("robot.r.deflection.tip_force=20", None),
            ("robot.r.deflection.joint_stiffness=2e5", "smaller envelope"),
            ("robot.r.deflection.tip_xyz=[0, 0.1, 0]", "the point of the load")])

    def test_an_older_log_goes_by_its_files(self):
        older = as_older(self.baseline.log)
        self.write("moved.urdf", urdf())
        self.write("tilted.urdf", urdf(axis="0 0.001 1"))
        self.write("model.obj", TETRAHEDRON.replace("0.1", "0.12"))
        self.check(older, ("robot.r.urdf=moved.urdf", None),
                   ("robot.r.urdf=tilted.urdf", "robot.r.urdf"),
                   ("obstacle.0.box.0=0.99", "obstacle.roof.box"))
        self.write("ball.obj", TETRAHEDRON.replace("v 0.1", "v 0.09"))
        self.check(older, ("ball.obj",))

    def test_a_list_may_grow_and_not_shrink(self):
        for keep in ("all", "findings"):
            common = ("sampler.+={kind='list', file='rows.csv'}", f"log.keep={keep}")
            self.write("rows.csv", "r/lift\n0.1\n0.7\n")
            baseline = self.run_campaign(*common)
            for rows, words in [("0.1\n0.7\n0.3\n", None), ("0.1\n", "rows.csv"),
                                ("0.1\n0.6\n0.3\n", "rows.csv"),
                                ("0.70\n1e-1\n", None if keep == "all" else "cannot show")]:
                self.write("rows.csv", "r/lift\n" + rows)
                self.check_changes(baseline, common, [(words,)])
            self.assert_worse(baseline, self.run_campaign(), "rows.csv")

    def test_a_ground_test_may_not_lose_a_measurement(self):
        header = "r/lift,body_a,body_b,clearance\n"
        common = ("robot.r.deflection.fixed=4mm", "measurement=[{file='rig.csv'}]")
        self.write("rig.csv", header + "0.5,roof,r/ball,0.303\n")
        baseline = self.run_campaign(*common, code=0)
        self.write("rig.csv", header + "0.7,roof,r/ball,0.1\n0.5,r/ball,roof,0.303\n")
        self.check_changes(baseline, common, [(None,), ("measurement.0.uncertainty=1", "rig.csv")])
        self.write("rig.csv", header + "0.7,roof,r/ball,0.1\n")
        self.check_changes(baseline, common, [("a measured clearance that is gone",)])


class Verdicts(CompareTest):
    def test_a_part_that_loses_its_acceptance_fails_in_a_run_that_had_none(self):
        common = ("checker=[{name='bad'}, {name='good', margin='1 cm'}]", SHRUNK)
        worse = self.run_campaign(*common, "checker.good.margin=9mm", "seed=2")
        result = self.compare(self.run_campaign(*common, code=1), worse, code=1)
        self.assertRegex(result["regressions"][-1], "^For checker good: The baseline is accepted")
        self.assertEqual(result["part"], "checker good")

    def test_an_assumption_that_is_newly_open_or_declared_fails(self):
        blind = urdf(more='<link name="cable"><visual><geometry><sphere radius="0.01"/></geometry>'
                     '</visual></link><joint name="at" type="fixed"><parent link="ball"/>'
                     '<child link="cable"/></joint>')
        common = ("robot=[{name='r', urdf='r.urdf', model='model.toml'}]",)
        self.write("ball.obj", TETRAHEDRON)
        self.write("model.toml", "ball = [{ sphere = 0.09 }]")
        self.write("r.urdf", urdf())
        plain = self.run_campaign(*common, code=1)
        self.write("r.urdf", blind)
        doubted = self.run_campaign(*common, code=1)
        declared = self.run_campaign(*common, "robot.r.no_truth=['cable']", code=1)
        self.assert_worse(plain, doubted, "newly open")
        self.assert_worse(doubted, declared, "newly declared")
        for run in (doubted, declared):
            self.compare(run, plain, code=0)
            self.assertIn("did not record its assumptions",
                          self.compare(as_older(run.log), run, code=0)["notes"][0])

    def test_a_key_that_an_older_log_lacks_has_its_default(self):
        older = as_older(self.run_campaign().log, lacking=["near", "audit_share", "min_hazards"])
        self.check_changes(older, (), [
            (None,), ("search.near=1cm", None), ("search.near=5mm", None),
            ("robot.r.dh.0.limits=[-0.1, 1]", "robot.r.deflection.fixed=1mm", None),
            ("search.near=2cm", 'search.near was 0.01, and is "2cm"'),
            ("acceptance.min_hazards=99", "looser criterion")])

    def test_a_pair_that_is_missed_more_often_fails_without_its_rows(self):
        common = ("log.keep=findings",)
        self.check_changes(self.run_campaign(*common, SHRUNK), common, [
            (SHRUNK, None), ("robot.r.dh.0.model.0.sphere=0.089", "more hazards go unflagged")])

    def test_it_counts_pairs_once_and_masked_misses_apart(self):
        self.compare(self.run_campaign(), self.run_campaign(SHRUNK), code=1)
        self.assertNotIn("worst case", self.said)
        common = ("robot.r.deflection.fixed=1mm",
                  "obstacle.+={name='post', sphere=0.1, xyz=[0, 0, 1.005]}")
        shrunk = "obstacle.roof.model=[{box=[1, 1, 0.98]}]"
        worse = self.run_campaign(*common, shrunk)
        self.assert_worse(self.run_campaign(*common), worse, "unflagged for 1 pair,")
        finding = worse.summary["findings"][0]
        masked, misses = finding["masked"], finding["count"] - finding["masked"]
        self.assertGreater(min(masked, misses), 0)
        self.assertRegex(self.said, f"{finding['id']} .* 0 → {misses} +0 → {masked} ")


class Motions(CompareTest):
    CAMPAIGN = SLIDER.split("[[sampler]]")[0] + """
[monitor]
warn = "60 mm"
slow = "50 mm"
danger = "40 mm"

[[scenario]]
name = "known"
kind = "trajectory"
file = "known.csv"

[[scenario]]
name = "rise"
kind = "waypoints"
waypoints = [{ "r/lift" = 0.5 }, { "r/lift" = 1 }]
"""

    def test_each_scenario_is_compared_in_a_run_that_is_rejected_anyway(self):
        self.write("known.csv", "time,r/lift\n0,0\n1,0.9\n")
        self.write("saved.csv", "r/lift,time\n0.0,100\n0.90,101\n")
        self.write("other.csv", "time,r/lift\n0,0\n1,0.7\n")
        added = "scenario.+={name='more', kind='trajectory', file='%s.csv'}"
        self.check_changes(self.run_campaign(campaign=self.CAMPAIGN, code=1), (), [
            ("seed=2", "scenario.known.file=saved.csv", added % "other", None),
            ("monitor.warn=70mm", None),
            ("scenario.known.file=other.csv", "the path of scenario known"),
            (added % "known", "Scenario more is new, and has 1 motion with a contact"),
            ("scenario=[{name='known', kind='trajectory', file='known.csv'}]", "no longer run"),
            ("scenario.rise.speed=0.5", "scenario.rise.speed"),
            ("monitor.danger=30mm", "monitor.danger"),
            ("monitor.drive.braking=60", "monitor.drive.braking"),
            ("robot.r.dh.0.model.0.sphere=0.01", "Scenario rise is worse: it has 1 motion with a"),
            ("monitor.inflation_cycles=0", "monitor.braking=false", "seed=2",
             "Scenario rise is worse"),
        ], self.CAMPAIGN)

    def test_a_smaller_clearance_alone_fails(self):
        self.write("known.csv", "time,r/lift\n0,0\n1,0.1\n")
        wide = self.run_campaign("robot.r.dh.0.model.0.sphere=0.12", campaign=self.CAMPAIGN, code=0)
        tight = self.run_campaign(campaign=self.CAMPAIGN, code=0)
        self.assert_worse(wide, tight, "its least clearance fell")
        self.compare(tight, wide, code=0)

    def test_drawn_motions_pass_with_any_seed_and_not_with_fewer(self):
        common = ("scenario=[{name='drawn', kind='generated', count=30}]",
                  "robot.r.dh.0.model.0.sphere=0.05")
        self.check_changes(self.run_campaign(*common, campaign=self.CAMPAIGN, code=1), common, [
            ("seed=2", None), ("seed=3", None), ("scenario.0.count=40", None),
            ("scenario.0.count=29", "it has 29 motions, and had 30")], self.CAMPAIGN)


class Nightly(ProgramTest):
    STORE = "it's a \"store\" $(x)"

    def night(self, *options, sets=(), code):
        self.write("cell.toml", SLIDER)
        return self.call(*options, "cell.toml", self.STORE,
                         *[word for override in sets for word in ("--set", override)],
                         program=ROOT / "scripts/nightly", code=code)

    def test_a_week(self):
        store = self.folder / self.STORE
        self.assertIn("--pin", self.night(code=2).err)
        self.night("--pin", sets=[SHRUNK], code=0)  # Rejected, and still a baseline.
        pinned = (store / "baseline.h5").read_bytes()
        self.night(sets=[SHRUNK, "seed=2"], code=0)
        self.night(sets=[SMALLER], code=1)
        self.night(sets=["checker.margn=1"], code=2)
        self.night("--keep", "2", code=0)
        self.assertEqual(len(list(store.glob("nights/*"))), 2)
        self.assertEqual((store / "baseline.h5").read_bytes(), pinned)
        summary = json.loads((store / "latest/summary.json").read_text())
        kept = len((store / "witnesses.csv").read_text().splitlines()) - 1
        self.assertEqual([(s["kind"], s["samples"]) for s in summary["samplers"]],
                         [("random", 4000), ("list", kept)])

    def test_losing_an_acceptance_fails_even_within_chance(self):
        self.night("--pin", code=0)
        night = self.night(sets=["robot.r.dh.0.model.0.sphere=0.0992", "seed=2"], code=1)
        self.assertIn("The baseline is accepted, and the candidate is rejected", night.out)


if __name__ == "__main__":
    main()

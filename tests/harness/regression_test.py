"""`report`, `replay`, `compare` and scripts/nightly."""

import csv
import json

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


class Compare(ProgramTest):
    def compare(self, *runs, code):
        self.call("compare", *[run.log for run in runs], "--out", "compared", code=code)
        return json.loads((self.folder / "compared/compare.json").read_text())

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
        self.assertIn("NO REGRESSION", night.out)


if __name__ == "__main__":
    main()

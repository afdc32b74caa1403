"""Kills, full disks, time limits, shards and ranks: each must end in the unbroken run's result.

NEARMISS_KILLS sets how many kills at random moments there are.
"""

import lzma
import os
import random
import resource
import shutil
import signal
import subprocess
import time
import unittest

import h5py
import numpy as np

from program import ENVELOPES, PROGRAM, ROOT, SLIDER, ProgramTest, Result, main

KILLS = int(os.environ.get("NEARMISS_KILLS", 12))
EVERYTHING = ROOT / "tests/harness/everything.toml"
ENDLESS = SLIDER.replace("4000", "1e12") + "[log]\ncheckpoint = 0.01\n"


class LongRunTest(ProgramTest):
    def start(self, campaign, *flags, out="out", before=()):
        process = subprocess.Popen([*before, PROGRAM, "run", campaign, "--out", out, *flags],
                                   cwd=self.folder, text=True, stdout=subprocess.PIPE,
                                   stderr=subprocess.PIPE)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def await_checkpoint(self, process, count=1):
        deadline = time.monotonic() + 120
        while len(list(self.folder.glob("out/log.h5.journal/*.state"))) < count:
            self.assertIsNone(process.poll())
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.002)

    def resume(self, *flags, **options):
        return self.call("run", EVERYTHING, "--out", "out", "--resume", *flags, out="out",
                         **options)


class SameResult(LongRunTest):
    """On a campaign with every kind of sampler, a scenario, and two checkers."""

    @classmethod
    def setUpClass(cls):
        case = ProgramTest()
        case.setUp()
        cls.addClassCleanup(case.doCleanups)
        started = time.monotonic()
        cls.unbroken = case.run_campaign(campaign=EVERYTHING, code=1)
        cls.seconds = time.monotonic() - started

    def assert_unbroken(self, run):
        self.assertEqual(run.code, 1, run.out + run.err)
        for group in ("samples", "findings", "checkers/wide/samples"):
            self.assertEqual(run.arrays(group), self.unbroken.arrays(group))
        self.assertEqual(run.results, self.unbroken.results)
        self.assertFalse((run.folder / "log.h5.journal").exists())

    def test_kills_at_random_moments(self):
        dice = random.Random(KILLS)
        kills = closing = 0
        while kills < KILLS:
            shutil.rmtree(self.folder / "out", ignore_errors=True)
            for _ in range(dice.randint(1, 4)):
                process = self.start(EVERYTHING, "--resume", "--threads", str(dice.randint(1, 3)))
                if dice.random() < 0.3:  # The closing steps are short, so aim at them.
                    name = dice.choice(["out/.nearmiss-draft-*", "out/log.h5", "out/summary.json"])
                    while process.poll() is None and not any(self.folder.glob(name)):
                        time.sleep(0.0002)
                    time.sleep(dice.uniform(0, 0.005))
                    closing += process.poll() is None
                else:
                    time.sleep(dice.uniform(0, self.seconds))
                if process.poll() is not None:
                    break
                process.send_signal(dice.choice([signal.SIGKILL] * 4 + [signal.SIGTERM,
                                                                        signal.SIGINT]))
                process.communicate()
                kills += 1
                if dice.random() < 0.3:
                    self.assertIn(self.call("report", "out/log.h5").code, (1, 2))
            self.assert_unbroken(self.resume())
        print(f"{kills} kills, {closing} of them aimed at the closing steps")

    def test_a_full_disk_at_each_stage(self):
        size = self.unbroken.log.stat().st_size
        for limit in (1000, size // 8, size - 5000):
            def shrink(limit=limit):
                resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
            stopped = self.resume(preexec_fn=shrink, code=3)
            self.assertIn("File too large", stopped.err)
            self.assertNotIn("ACCEPTED", stopped.out)
        self.assert_unbroken(self.resume())

    def shards(self, count, *flags):
        for index in range(count):
            shard = self.call("run", EVERYTHING, "--shard", f"{index}/{count}", "--out",
                              f"s{index}", *flags, code=0, out=f"s{index}")
            self.assertFalse(shard.summary["accepted"])
        return [f"s{index}/log.h5" for index in range(count)]

    def test_shards_merge_into_it(self):
        logs = self.shards(3)
        self.assert_unbroken(self.call("merge", *logs[::-1], "--out", "all", out="all"))
        for named, words in (([logs[1]], "missing shards 0, 2 of 3"),
                             (logs + logs[:1], "shard 0/3 is repeated"),
                             (logs[:2] + [self.unbroken.log], "not the log of a shard")):
            self.assertIn(words, self.call("merge", *named, "--out", "bad", code=2).err)
        self.call("run", EVERYTHING, "--shard", "2/3", "--seed", 9, "--out", "other", code=0)
        self.assertIn("another campaign",
                      self.call("merge", *logs[:2], "other", "--out", "bad", code=2).err)
        self.assertFalse((self.folder / "bad").exists())

    def test_an_unfinished_shard_leaves_the_merge_unfinished_and_resumable(self):
        process = self.start(EVERYTHING, "--shard", "1/2", "--threads", "1")
        self.await_checkpoint(process)
        process.kill()
        process.communicate()
        (self.folder / "out").rename(self.folder / "cut")
        self.call("run", EVERYTHING, "--shard", "0/2", "--out", "whole", code=0)
        self.assertIn("shard 1/2", self.call("merge", "whole", "cut", "--out", "out", code=3).err)
        self.assert_unbroken(self.resume())

    def test_a_time_limit_can_be_followed_by_the_rest(self):
        self.assertTrue(self.resume("--time-limit", "1ms", code=1).summary["time_limited"])
        self.assert_unbroken(self.resume())

    @unittest.skipUnless(shutil.which("mpirun") and os.environ.get("NEARMISS_MPI") == "1", "no MPI")
    def test_ranks_give_it_and_resume_in_another_number(self):
        def mpirun(ranks):
            as_root = ["--allow-run-as-root"] if os.geteuid() == 0 else []
            # Open MPI leaks in modules that it has unloaded, which no suppression can name.
            return ["mpirun", *as_root, "--oversubscribe", "--bind-to", "none", "-n", str(ranks),
                    "-x", "LSAN_OPTIONS=detect_leaks=0"]

        process = self.start(EVERYTHING, "--threads", "1", before=mpirun(3))
        self.await_checkpoint(process, 3)
        process.terminate()
        process.communicate()
        self.assertIn("unfinished", self.call("report", "out", code=1).out)
        run = self.call(*mpirun(2)[1:], PROGRAM, "run", EVERYTHING, "--out", "out", "--resume",
                        program="mpirun", out="out")
        self.assert_unbroken(run)
        self.assertEqual((run.out.count("REJECTED"), run.summary["run"]["processes"]), (1, 5))
        refused = self.call(*mpirun(2)[1:], PROGRAM, "run", EVERYTHING, "--out", "out",
                            program="mpirun", code=2)
        self.assertEqual(refused.err.count("an earlier run"), 1)


class Unfinished(LongRunTest):
    def killed_run(self, *flags):
        process = self.start(self.write("cell.toml", ENDLESS), "--threads", "1", *flags)
        self.await_checkpoint(process)
        live = self.call("report", "out/log.h5", "--out", "live", code=1)
        self.assertIn("still going on", live.out)
        self.assertIn("another run", self.call("run", "cell.toml", "--out", "out", "--resume",
                                               code=2).err)
        process.kill()
        process.communicate()

    def test_a_killed_run_leaves_the_older_one_until_it_is_reported(self):
        self.call("run", self.write("good.toml", SLIDER), "--out", "out", code=0)
        self.killed_run("--overwrite")
        self.assertIn('"accepted": true', (self.folder / "out/summary.json").read_text())
        run = self.call("report", "out/log.h5", code=1, out="out")
        self.assertEqual((run.summary["verdict"], run.summary["complete"]), ("inconclusive", False))
        self.assertEqual(len(run.read("samples/q")), run.summary["samples"])
        self.assertGreater(run.summary["samples"], 0)

    def test_resume_refuses_other_inputs_and_harms_nothing(self):
        self.killed_run()
        before = {file: file.read_bytes() for file in self.folder.glob("out/*/*")}
        for flags, words in ((["--resume", "--seed", 2], "seed was 1, and is 2"),
                             (["--resume", "--shard", "0/2"], "shard 0/2"), ([], "--resume")):
            self.assertIn(words, self.call("run", "cell.toml", "--out", "out", *flags, code=2).err)
        self.write("cell.toml", ENDLESS + "# edited\n")
        self.assertIn("cell.toml has changed",
                      self.call("run", "cell.toml", "--out", "out", "--resume", code=2).err)
        self.assertEqual({file: file.read_bytes() for file in self.folder.glob("out/*/*")}, before)

    def test_a_damaged_journal_is_refused(self):
        self.killed_run()
        (state,) = self.folder.glob("out/*/*.state")
        damaged = bytearray(state.read_bytes())
        damaged[len(damaged) // 2] ^= 1
        state.write_bytes(damaged)
        self.assertIn("damaged", self.call("report", "out", code=2).err)

    def test_a_crash_of_fcl_is_a_finding_and_the_run_goes_on(self):
        process = self.start(self.write("cell.toml", ENDLESS), "--threads", "1", "--set",
                             "checker.kind=fcl", "--set", "log.keep=findings")
        self.await_checkpoint(process)

        server = subprocess.check_output(["pgrep", "-P", str(process.pid)])
        child = subprocess.check_output(["pgrep", "-P", server.strip()])
        os.kill(int(child), signal.SIGSEGV)
        while "Segmentation" not in self.call("report", "out", "--out", "live").out:
            self.assertIsNone(process.poll())
        process.terminate()
        self.assertRegex(process.communicate()[0], "(?s)^REJECTED.*Segmentation")

    def test_a_log_that_will_not_fit_is_announced(self):
        process = self.start(self.write("cell.toml", ENDLESS))
        self.assertRegex(process.stderr.readline(), "will not fit.* TB.*findings")

    def test_a_time_limit_serves_every_sampler_and_asks_for_evidence(self):
        two = ENDLESS + "[[sampler]]\nkind = 'random'\ncount = 1e12\n"
        flags = ["--time-limit", "2s", "--threads", 1]
        run = self.run_campaign("log.keep=findings", campaign=two, flags=flags, code=0)
        self.assertTrue(all(sampler["samples"] > 0 for sampler in run.summary["samplers"]))
        self.assertIn("time limit", run.out)
        thin = self.run_campaign("log.keep=findings", "acceptance.min_samples=1e11", campaign=two,
                                 flags=["--time-limit", "0.3s"], code=1)
        self.assertEqual(thin.summary["verdict"], "inconclusive")
        for bad in ("soon", "0s", "1h30"):
            self.run_campaign(flags=["--time-limit", bad], code=2)

    def test_a_hunt_that_the_time_limit_keeps_from_some_pairs_is_inconclusive(self):
        specks = "".join(f"[[obstacle]]\nname = 's{i}'\nsphere = 0.01\nxyz = [0.1, 0, {i / 500}]\n"
                         for i in range(400))
        self.write("slow.py", "import sys, time\ninput()\nfor line in sys.stdin:\n"
                              " time.sleep(0.0005); print('hit', flush=True)\n")
        run = self.run_campaign("sampler=[{kind='hunt', count=1e7}]", "checker.kind=process",
                                "checker.command=['python3', 'slow.py']", campaign=SLIDER + specks,
                                flags=["--time-limit", "1s", "--threads", 1], code=1)
        self.assertRegex(run.out, r"sampler 0 \(hunt\) (too little|no) time")

    def test_a_list_that_the_time_limit_cuts_is_inconclusive(self):
        self.write("q.csv", "r/lift\n" + "0.1\n0.9\n" * 2000)
        self.write("slow.py", "import sys, time\ninput()\nfor line in sys.stdin:\n"
                              " time.sleep(0.001); print(0.8 - float(line), flush=True)\n")
        run = self.run_campaign("sampler=[{kind='list', file='q.csv'}]", "checker.kind=process",
                                "checker.command=['python3', 'slow.py']", code=1,
                                flags=["--time-limit", "1s", "--threads", 1])
        self.assertIn("The time limit left sampler 0 (list)", run.out)


class KeepFindings(ProgramTest):
    def test_only_disagreements_and_near_misses_are_stored(self):
        everything = self.run_campaign(campaign=EVERYTHING, code=1)
        few = self.run_campaign("log.keep=findings", campaign=EVERYTHING, code=1)
        notable = np.zeros(everything.summary["samples"], bool)
        for envelope in ENVELOPES:
            outcome, masked, distance = (everything.read(f"samples/{envelope}/{name}") for name in
                                         ("outcome", "masked_miss", "oracle_distance"))
            notable |= (outcome > 1) | (masked == 1) | ((outcome == 0) & (distance <= 0.001))
        self.assertLess(notable.mean(), 0.5)
        for name in ("q", "sampler", "index", "nominal/outcome"):
            np.testing.assert_array_equal(few.read(f"samples/{name}"),
                                          everything.read(f"samples/{name}")[notable])
        for key in ("samples", "nominal", "worst_case", "samplers"):
            self.assertEqual(few.summary[key], everything.summary[key])
        self.assertTrue(few.summary["findings"])
        for finding in few.summary["findings"]:
            self.assertEqual(few.read("samples/q")[finding["sample"]].tolist(), finding["q"])
        self.call("compare", everything.log, few.log, code=0)


class FormatOne(ProgramTest):
    """The files in fixtures/format-1 were written by the first release. They must never change."""

    def test_its_log_and_campaign_still_work(self):
        fixtures = ROOT / "tests/fixtures/format-1"
        old = Result(subprocess.CompletedProcess([], 1), fixtures).summary
        log = self.folder / "old.h5"
        log.write_bytes(lzma.decompress((fixtures / "log.h5.xz").read_bytes()))
        reported = self.call("report", log, "--out", "again", code=1, out="again").summary
        self.assert_holds(old, reported)

        run = self.run_campaign(campaign=fixtures / "campaign.toml", code=1)
        self.assertCountEqual([f[key] for f in run.summary["findings"]
                               for key in ("id", "former_id") if key in f],
                              [f["id"] for f in old["findings"]])
        with h5py.File(log) as stored:
            drawn = stored["samples/sampler"][...] == 0
            for name in ("q", "nominal/outcome", "worst_case/outcome"):
                np.testing.assert_array_equal(run.read(f"samples/{name}")[:drawn.sum()],
                                              stored["samples"][name][...][drawn])
        self.call("compare", log, run.log, code=0)
        self.call("replay", log, "--campaign", fixtures / "campaign.toml", code=1)

    def assert_holds(self, old, new):
        """Everything in `old` is in `new`."""
        if isinstance(old, dict):
            for key, value in old.items():
                self.assert_holds(value, new[key])
        elif isinstance(old, list):
            for pair in zip(old, new, strict=True):
                self.assert_holds(*pair)
        else:
            self.assertEqual(old, new)


if __name__ == "__main__":
    main()

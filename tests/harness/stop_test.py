"""Stops, time limits and damage in the steps around sampling, and what a terminal shows."""

import os
import pty
import random
import shutil
import signal
import subprocess
import time

from program import PROGRAM, SLIDER, ProgramTest, main

# It misses every contact. It counts its questions, and takes its time over each once the file
# `slow` is there.
CHECKER = """import os, sys, time
input()
with open("asked", "a", buffering=1) as asked:
    for line in sys.stdin:
        asked.write(line)
        if os.path.exists("slow") and os.path.getsize("asked") > int(open("slow").read()):
            open("waiting", "w").close()
            time.sleep(0.05)
        print("free", flush=True)
"""
# Sixty specks along the ball's way, each of which becomes a finding.
SPECKS = SLIDER.replace("4000", "200") + "".join(
    f"[[obstacle]]\nname = 's{i}'\nsphere = 0.01\nxyz = [0.1, 0, {i / 70}]\n" for i in range(60)
) + "[checker]\nkind = 'process'\ncommand = ['python3', 'checker.py']\n[log]\ncheckpoint = 0\n"
# Three turns about one point keep the ball 1 um from a sphere around it, which no proof of an
# exclusion shows in its time.
GIMBAL = """acceptance = { require_proof = true, min_hazards = 0 }
proof = { boxes = 1e12, hunt_queries = 0 }
pairs.exclude = [["r/ball", "core"]]
sampler = [{ kind = "random", count = 500 }]
obstacle = [{ name = "core", sphere = 0.399999 }]
[[robot]]
name = "r"
dh = [{ limits = [-3, 3] }, { alpha = 1.5, limits = [-3, 3] },
  { alpha = 1.5, limits = [-3, 3], link = "ball", parts = [{ sphere = 0.1, xyz = [0.5, 0, 0] }] }]
"""


class StopTest(ProgramTest):
    def start(self, *arguments, stderr=subprocess.PIPE):
        process = subprocess.Popen([PROGRAM, *arguments], cwd=self.folder, text=True,
                                   stdout=subprocess.PIPE, stderr=stderr)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def until(self, process, is_there):
        while not is_there():
            self.assertIsNone(process.poll())
            time.sleep(0.005)

    def start_until_shown(self, text, *arguments):
        """On a terminal."""
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        process = self.start(*arguments, stderr=theirs)
        os.close(theirs)
        shown = b""
        while shown.count(text.encode()) < 2:
            shown += os.read(ours, 1000)
        return process


class Studies(StopTest):
    def setUp(self):
        super().setUp()
        self.write("checker.py", CHECKER)
        self.write("cell.toml", SPECKS)

    def questions(self):
        asked = (self.folder / "asked").read_text().splitlines()
        (self.folder / "asked").unlink()
        return asked

    def run_here(self, out, *flags):
        return self.call("run", "cell.toml", "--out", out, "--threads", 1, *flags, out=out, code=1)

    def test_the_budget_goes_to_the_first_findings(self):
        bare = self.run_here("bare", "--set", "search.study_queries=0", "--set",
                             "search.study_queries_per_sample=0")
        sampling = len(self.questions())
        # 120 + 1 * 200 queries, at 32 for the one joint.
        run = self.run_here("some", "--set", "search.study_queries=120", "--set",
                            "search.study_queries_per_sample=1")
        self.assertLess(len(self.questions()) - sampling, 2 * 320)
        studied = [len(finding) > len(bare.summary["findings"][0])
                   for finding in run.summary["findings"]]
        self.assertEqual(studied, [True] * 10 + [False] * 51)
        self.assertIn("only the first 10 of the 61 findings", run.err)

    def test_they_survive_a_stop_and_a_kill(self):
        whole = self.run_here("whole")
        half = (self.folder / "asked").stat().st_size * 3 // 4
        all_asked = len(self.questions())
        for sent in (signal.SIGTERM, signal.SIGKILL):
            with self.subTest(sent):
                self.write("slow", str(half))
                process = self.start("run", "cell.toml", "--out", sent.name, "--threads", "1")
                self.until(process, (self.folder / "waiting").exists)
                process.send_signal(sent)
                self.assertEqual(process.wait(60), 3 if sent == signal.SIGTERM else -sent)
                for name in ("slow", "waiting"):
                    (self.folder / name).unlink()
                self.questions()
                self.assertEqual(self.run_here(sent.name, "--resume").results, whole.results)
                self.assertLess(len(self.questions()), all_asked / 3)

    def test_a_time_limit_cuts_them_and_a_resume_ends_them(self):
        whole = self.run_here("whole")
        self.write("slow", str((self.folder / "asked").stat().st_size // 2))
        self.questions()
        cut = self.run_here("cut", "--time-limit", "3s")
        self.assertEqual((cut.summary["verdict"], cut.summary["samples"]), ("rejected", 200))
        self.assertIn("cut the study of the witnesses short", cut.err)
        (self.folder / "slow").unlink()
        self.assertEqual(self.run_here("cut", "--resume").results, whole.results)


class Proofs(StopTest):
    def test_a_stop_in_a_runs_proof_keeps_the_samples(self):
        process = self.start_until_shown("Deciding the pairs", "run", self.write("g.toml", GIMBAL),
                                         "--out", "out")
        process.terminate()
        self.assertEqual(process.wait(60), 3)
        summary = self.call("report", "out", out="out", code=1).summary
        self.assertEqual((summary["samples"], summary["complete"]), (500, False))

    def test_a_stopped_proof_is_written_as_undecided(self):
        process = self.start_until_shown("Deciding the pairs", "prove",
                                         self.write("g.toml", GIMBAL), "--out", "out")
        process.terminate()
        self.assertEqual(process.wait(60), 3)
        self.assertIn("The proof was interrupted", (self.folder / "out/proof.json").read_text())

    def test_a_time_limit_bounds_a_proof_which_then_does_not_pass(self):
        for limit in ("1ms", "1s"):
            run = self.run_campaign(campaign=GIMBAL, flags=["--time-limit", limit], code=1)
            self.assertEqual(run.summary["proof"]["status"], "undecided")

    def test_sampling_leaves_a_proof_its_time(self):
        run = self.run_campaign("sampler.0.count=1e12", "log.keep=findings", "checker.margin=1mm",
                                "acceptance.require_proof=true", flags=["--time-limit", "2s"],
                                code=0)
        self.assertTrue(run.summary["time_limited"] and run.summary["proof"]["proven"])


class Damage(StopTest):
    # It answers rightly, unless `wrong` is there. With `hang`, it stops at the 2,000th question.
    CHECKER = """import os, sys, time
input()
for number, line in enumerate(sys.stdin):
    if number == 2000 and os.path.exists("hang"):
        open("waiting", "w").close()
        time.sleep(60)
    print(0.799 - float(line) - os.path.exists("wrong"), flush=True)
"""

    def test_a_damaged_unit_is_judged_again(self):
        self.write("checker.py", self.CHECKER)
        self.write("cell.toml", SLIDER + "[checker]\nkind = 'process'\n"
                   "command = ['python3', 'checker.py']\n[log]\ncheckpoint = 0\n")
        run = ("run", "cell.toml", "--threads", "1", "--resume", "--out")
        whole = self.call(*run, "whole", out="whole", code=0)
        self.write("hang", "")
        process = self.start(*run, "killed")
        self.until(process, (self.folder / "waiting").exists)
        process.kill()
        process.wait()
        (self.folder / "hang").unlink()

        def damaged(name, place):
            shutil.copytree(self.folder / "killed", self.folder / name)
            (rows,) = (self.folder / name).glob("*/*.rows")
            data = bytearray(rows.read_bytes())
            data[place(len(data))] ^= 4
            rows.write_bytes(data)
            return name

        # Both copies of the first unit's header, and then its rows and the others'.
        dice = random.Random(1)
        for i, place in enumerate([lambda _: 16, lambda _: 88] + [dice.randrange] * 4):
            again = self.call(*run, damaged(f"d{i}", place), out=f"d{i}", code=0)
            self.assertEqual("judged again" in again.err, i >= 2)
            self.assertEqual(again.sample_bytes(), whole.sample_bytes())
            self.assertEqual(again.results, whole.results)

        self.call("report", damaged("unasked", lambda _: 500), code=1)
        self.assertFalse((self.folder / "unasked/log.h5").exists())
        self.write("wrong", "")
        self.assertIn("other answers", self.call(*run, "unasked", code=2).err)


if __name__ == "__main__":
    main()

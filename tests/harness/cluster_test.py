"""Logs of bounded size, and ranks that take work as they become free."""

import os
import shutil
import sys
import unittest

import numpy as np

from long_run_test import ENDLESS, EVERYTHING, LongRunTest
from program import PROGRAM, SHRUNK, SLIDER, main

BOUNDED = "--set", "log.keep=sample", "--set", "log.rows_per_group=2"
# Rank 2 takes 0.2 s for a unit. Each process notes how many samples it was asked about.
UNEVEN_CHECKER = """
import os, sys, time
next(sys.stdin)
with open("asked-" + os.environ.get("OMPI_COMM_WORLD_RANK", "alone"), "a", buffering=1) as note:
    for count, line in enumerate(sys.stdin, 1):
        if count % 512 == 0:
            note.write("x")
            time.sleep(0.2 if note.name == "asked-2" else 0.001)
        print(0.8 - float(line), flush=True)
"""


class Bounded(LongRunTest):
    def test_it_has_the_whole_counts_every_witness_and_some_of_each_group(self):
        whole = self.call("run", EVERYTHING, "--out", "whole", code=1, out="whole")
        run = self.resume(*BOUNDED, code=1)
        for key in ("nominal", "worst_case", "samplers", "verdict"):
            self.assertEqual(run.results[key], whole.results[key])
        self.call("verify", run.log, code=0)

        places = {place: row for row, place in
                  enumerate(zip(whole.read("samples/sampler"), whole.read("samples/index")))}
        rows = [places[place] for place in
                zip(run.read("samples/sampler"), run.read("samples/index"))]
        for name in run.sample_bytes():
            np.testing.assert_array_equal(run.read(f"samples/{name}"),
                                          whole.read(f"samples/{name}")[rows])
        witnesses = whole.read("findings/sample")
        np.testing.assert_array_equal(np.array(rows)[run.read("findings/sample")], witnesses)

        def column(name):
            return whole.read("samples/" + name)
        worst = column("worst_case/outcome")
        groups = np.c_[column("sampler"), column("nominal/outcome"), worst,
                       column("nominal/masked_miss") | column("worst_case/masked_miss"),
                       np.where(worst == 2, column("worst_case/checker_pair"),
                                column("worst_case/oracle_pair"))]
        _, group, sizes = np.unique(groups, axis=0, return_inverse=True, return_counts=True)
        kept = np.bincount(group[rows], minlength=len(sizes))
        self.assertTrue((kept >= np.minimum(sizes, 2)).all())
        self.assertLessEqual(len(rows), np.minimum(sizes, 2).sum() + len(witnesses))

        for index in range(3):
            self.call("run", EVERYTHING, "--shard", f"{index}/3", "--out", f"s{index}", *BOUNDED,
                      *(["--time-limit", "1ms"] if index == 1 else []))
        self.call("merge", "s0", "s1", "s2", "--out", "all")
        again = self.call("run", EVERYTHING, "--out", "all", "--resume", *BOUNDED, out="all")
        for group in ("samples", "findings", "checkers/wide/samples"):
            self.assertEqual(again.arrays(group), run.arrays(group))

    def test_a_killed_run_goes_on_from_its_checkpoint(self):
        flags = *BOUNDED, "--set", SHRUNK, "--set", "sampler.0.count=1500000"
        campaign = self.write("cell.toml", ENDLESS)
        process = self.start(campaign, "--threads", "1", *flags)
        self.await_checkpoint(process)
        process.kill()
        process.communicate()
        resumed = self.call("run", campaign, "--out", "out", "--resume", *flags, code=1, out="out")
        unbroken = self.call("run", campaign, "--out", "one", *flags, code=1, out="one")
        self.assertEqual(resumed.arrays("samples"), unbroken.arrays("samples"))
        self.assertLess(len(resumed.read("samples/q")), 12)

    def test_a_shard_lists_its_units_in_a_few_entries(self):
        shard = self.run_campaign("log.keep=sample", "sampler.0.count=400000",
                                  flags=("--shard", "1/4"), code=0)
        self.assertLessEqual(len(shard.read("work/units")), 2)


@unittest.skipUnless(shutil.which("mpirun") and os.environ.get("NEARMISS_MPI") == "1", "no MPI")
class Ranks(LongRunTest):
    def test_a_slow_rank_takes_less_and_the_result_is_the_same(self):
        self.write("checker.py", UNEVEN_CHECKER)
        campaign = self.write("cell.toml", SLIDER.replace("4000", "102400") + (
            f"[checker]\nkind = 'process'\ncommand = ['{sys.executable}', 'checker.py']\n"))
        as_root = ["--allow-run-as-root"] if os.geteuid() == 0 else []
        run = self.call(*as_root, "--oversubscribe", "--bind-to", "none", "-n", 3, "-x",
                        "LSAN_OPTIONS=detect_leaks=0", PROGRAM, "run", campaign, "--out", "out",
                        "--threads", 1, program="mpirun", code=0, out="out")
        units = [len((self.folder / f"asked-{rank}").read_text()) for rank in range(3)]
        self.assertLess(units[2], min(units[:2]) / 2)
        self.assertEqual(run.arrays("samples"),
                         self.run_campaign(campaign=campaign).arrays("samples"))


if __name__ == "__main__":
    main()

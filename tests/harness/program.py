"""Runs the built program on small campaigns whose answers are known in closed form."""

import json
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import h5py

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("NEARMISS", str(ROOT / "build/nearmiss"))
ENVELOPES = ("nominal", "worst_case")
TRUE_NEGATIVE, TRUE_POSITIVE, FALSE_POSITIVE, FALSE_NEGATIVE, CHECKER_FAILED = range(5)

# A ball of radius 0.1 slides up z, from 0 to 1, towards a roof whose underside is at 0.9.
# The true distance is 0.8 - q.
SLIDER = """
[[robot]]
name = "r"
[[robot.dh]]
link = "ball"
joint = "lift"
type = "prismatic"
limits = [0, 1]
parts = [{ sphere = 0.1 }]
model = [{ sphere = 0.1 }]

[[obstacle]]
name = "roof"
box = [1, 1, 1]
xyz = [0, 0, 1.4]

[[sampler]]
kind = "random"
count = 4000
"""
SHRUNK = "robot.r.dh.0.model.0.sphere=0.09"


class Result:
    def __init__(self, process, folder):
        self.code, self.out, self.err = process.returncode, process.stdout, process.stderr
        self.folder = Path(folder)
        self.log = self.folder / "log.h5"

    @property
    def summary(self):
        return json.loads((self.folder / "summary.json").read_text())

    @property
    def results(self):
        """The summary, less what depends on the clock."""
        def timeless(value):
            if isinstance(value, dict):
                return {key: timeless(item) for key, item in value.items()
                        if not re.search("^run$|cycle_time|replan_time|in_time|seconds", key)}
            return [timeless(item) for item in value] if isinstance(value, list) else value
        return timeless(self.summary)

    def read(self, dataset):
        with h5py.File(self.log) as log:
            return log[dataset][...]

    def arrays(self, group):
        with h5py.File(self.log) as log:
            texts = [name for name, item in log[group].items()
                     if isinstance(item, h5py.Dataset) and item.dtype == object]
            return self.sample_bytes(group) | {name: log[group][name][...].tolist()
                                               for name in texts}

    def sample_bytes(self, group="samples"):
        found = {}
        with h5py.File(self.log) as log:
            log[group].visititems(lambda name, item: found.update(
                {name: item[...].tobytes()} if isinstance(item, h5py.Dataset) else {}))
        return found


class ProgramTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.runs = 0

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return self.folder / name

    def call(self, *arguments, code=None, out=".", program=PROGRAM, **options):
        process = subprocess.run([program, *map(str, arguments)], cwd=self.folder, text=True,
                                 capture_output=True, env={**os.environ, "NEARMISS": PROGRAM},
                                 **options)
        if code is not None:
            self.assertEqual(process.returncode, code, process.stdout + process.stderr)
        return Result(process, self.folder / out)

    def run_campaign(self, *overrides, campaign=SLIDER, flags=(), code=None):
        self.runs += 1
        file = self.write("cell.toml", campaign) if isinstance(campaign, str) else campaign
        sets = [word for override in overrides for word in ("--set", override)]
        out = f"run{self.runs}"
        return self.call("run", file, "--out", out, *sets, *flags, code=code, out=out)


def contents(folder):
    """The bytes of each file below the folder, by its path there."""
    return {str(file.relative_to(folder)): file.read_bytes()
            for file in sorted(folder.rglob("*")) if file.is_file()}


def main():
    unittest.main(verbosity=2)


def skip(reason):
    print(f"skipped: {reason}")
    sys.exit(77)

"""The comparison itself: it must catch a program that lies, crashes or is inconsistent."""

import contextlib
import io
import json
import tempfile
import unittest
from pathlib import Path

from campaign_files import campaign_text
from generate import generate
from product import Outcome
from relations import no_miss_removed, same_verdict
from series import try_series

COUNTS = {"false_negatives": 0}
PASSED = {"verdict": "accepted", "proven": True, "findings": [], "nominal": COUNTS,
          "worst_case": COUNTS}
# Its arguments are: COMMAND cell.toml --threads 1 --out DIR
PASSES_ALL = f"""mkdir $6; echo '{json.dumps(PASSED)}' | tee $6/summary.json >$6/proof.json"""


class Trials(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def try_script(self, script, count):
        program = self.folder / "program"
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)
        with contextlib.redirect_stdout(io.StringIO()):
            return try_series(program, 1, range(count), keep=self.folder / "kept")

    def test_a_program_that_passes_everything_is_caught(self):
        found = self.try_script(PASSES_ALL, 8).disagreements
        self.assertEqual({kind.split(":")[0] for kind in found}, {"accepted", "proven"})
        self.assertEqual({folder.name for folder in (self.folder / "kept").iterdir()},
                         {f"1-{index}" for indices in found.values() for index in indices})

    def test_a_crash_is_a_disagreement_and_a_refusal_is_counted(self):
        self.assertIn("run failed", self.try_script("exit 139", 1).disagreements)
        tally = self.try_script("echo 'cell.toml:3: no key \"a\"' >&2; exit 2", 2)
        self.assertEqual((tally.disagreements, tally.refusals), ({}, {"run: no key _": 2}))

    def test_a_campaign_depends_on_its_seed_and_index_alone(self):
        first, other, again = (campaign_text(generate(5, index), []) for index in (3, 4, 3))
        self.assertEqual(first, again)
        self.assertNotEqual(first, other)

    def test_relations_notice_a_change(self):
        def missed(count, *pairs):
            findings = [{"envelope": "nominal", "bodies": pair} for pair in pairs]
            return Outcome("rejected", result=PASSED | {"nominal": {"false_negatives": count},
                                                        "findings": findings})
        self.assertIsNone(no_miss_removed(missed(2, "ab"), missed(3, "ab", "ac")))
        self.assertTrue(no_miss_removed(missed(2, "ab"), missed(1, "ab")))
        self.assertTrue(no_miss_removed(missed(2, "ab"), missed(2, "ac")))
        self.assertIsNone(same_verdict(missed(1), missed(2)))
        self.assertTrue(same_verdict(missed(1), Outcome("accepted")))


if __name__ == "__main__":
    unittest.main(verbosity=2)

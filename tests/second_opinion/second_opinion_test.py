"""The built program against the reference, on a fixed series of random campaigns."""

import os
import unittest
from pathlib import Path

from series import try_series

SEED, COUNT = 1, 150


class SecondOpinion(unittest.TestCase):
    def test_nothing_that_the_reference_breaks_is_passed(self):
        tally = try_series(Path(os.environ["NEARMISS"]).resolve(), SEED, range(COUNT))
        print(tally)
        self.assertEqual(tally.disagreements, {}, "to keep campaign N: scripts/second-opinion "
                         f"PROGRAM --seed {SEED} --first N --count 1 --keep DIR")
        # A program that passed nothing would agree too.
        self.assertGreater(tally.verdicts["run", "accepted", False], COUNT / 8)
        self.assertGreater(tally.verdicts["run", "rejected", True], COUNT / 8)
        self.assertGreater(tally.verdicts["prove", "proven", False], 0)
        self.assertGreater(tally.verdicts["prove", "not proven", True], COUNT / 8)
        self.assertGreater(tally.relations.total(), COUNT / 8)
        self.assertLess(tally.refusals.total(), COUNT / 5)


if __name__ == "__main__":
    unittest.main(verbosity=2)

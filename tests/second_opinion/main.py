"""Tests nearmiss's verdicts on random campaigns against a reference. See docs/second-opinion.md.

Exits with 1 if they disagree.
"""

import argparse
import os
import sys
from pathlib import Path

from series import try_series


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/second-opinion", description=__doc__)
    parser.add_argument("program", type=Path, help="the nearmiss program to test")
    parser.add_argument("--seed", type=int, default=1, metavar="N", help="default: 1")
    parser.add_argument("--count", type=int, default=200, metavar="N", help="default: 200")
    parser.add_argument("--first", type=int, default=0, metavar="N",
                        help="the index of the first campaign; default: 0")
    parser.add_argument("--keep", type=Path, metavar="DIR",
                        help="where to keep the campaigns with a disagreement")
    parser.add_argument("--old-keys", action="store_true",
                        help="leave out the keys that version 0.2.0 does not know")
    arguments = parser.parse_args()
    if not (arguments.program.is_file() and os.access(arguments.program, os.X_OK)):
        parser.error(f"{arguments.program} is not a program")
    if arguments.count < 1:
        parser.error(f"--count is {arguments.count}; expected 1 or more")

    tally = try_series(arguments.program.resolve(), arguments.seed,
                       range(arguments.first, arguments.first + arguments.count),
                       not arguments.old_keys, arguments.keep)
    print(f"\n{tally}\n")
    times = os.times()
    own, programs = times.user + times.system, times.children_user + times.children_system
    print(f"Processor time for a campaign: {programs / arguments.count:.2f} s in the program, "
          f"{own / arguments.count:.2f} s in the generator and the reference.")
    return 1 if tally.disagreements else 0


if __name__ == "__main__":
    sys.exit(main())

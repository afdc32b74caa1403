"""A checker for the process protocol. Usage: process_checker.py CHECKER [PHASE]

It runs in a generated campaign's folder, and writes each wrong first answer into slips.jsonl.
"""

import json
import math
import pickle
import sys
from pathlib import Path

from answers import margin, model_distance
from campaign import Campaign, Checker
from cell import Cell, Configuration
from pairs import list_pairs

CAMPAIGN_FILE = "campaign.pickle"
SLIPS_FILE = "slips.jsonl"
# Metres. Taken from each distance, so that rounding alone never loses an alarm.
ROUNDING = 1e-9
# Metres. What an always alarming checker gives as each distance.
DEEP_CONTACT = -1.0


class ProcessChecker:
    def __init__(self, cell: Cell, checker: Checker):
        self.cell, self.checker = cell, checker
        self.pairs = [(pair, margin(cell, checker, pair)) for pair in list_pairs(cell)
                      if pair.is_surely_checked]

    def answer(self, q: Configuration) -> tuple[str, float]:
        """The line to send, and the least distance beyond a margin."""
        models = self.cell.models(self.cell.poses(q))
        readings = []
        for pair, pair_margin in self.pairs:
            distance = (DEEP_CONTACT if self.checker.conduct == "always"
                        else model_distance(self.cell, pair, models) - ROUNDING)
            if distance < math.inf:
                readings.append((distance - pair_margin, distance, f"{pair.a},{pair.b}"))
        if not readings:
            return "free", math.inf
        gap, distance, names = min(readings)
        alarms = ";".join(f"{d!r},{bodies}" for beyond, d, bodies in readings if beyond <= 0)
        return {"hit": "hit" if gap <= 0 else "free", "distance": repr(distance),
                "nearest": f"{distance!r},{names}",
                "all": alarms or f"{distance!r},{names}"}[self.checker.form], gap


def serve(campaign: Campaign, checker_name: str, phase_name: str = "") -> None:
    checker = next(each for each in campaign.checkers if each.name == checker_name)
    phase = next((each for each in campaign.phases if each.name == phase_name),
                 campaign.phases_run[0])
    process = ProcessChecker(Cell(campaign, phase), checker)
    joints = input().split(",")
    known: dict[str, str] = {}
    for line in sys.stdin:
        reply = known.get(line)
        if reply is None:
            q = campaign.locked | dict(zip(joints, map(float, line.split(","))))
            known[line], gap = process.answer(q)
            reply = known[line]
            if checker.conduct == "flaky" and -checker.band < gap <= 0:
                reply = "free"
                with open(SLIPS_FILE, "a") as slips:
                    print(json.dumps({"phase": phase.name, "q": q}), file=slips)
        print(reply, flush=True)


if __name__ == "__main__":
    serve(pickle.loads(Path(CAMPAIGN_FILE).read_bytes()), *sys.argv[1:])

"""Runs the program under test on a campaign, and reads its verdict."""

import json
import re
import subprocess
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from campaign import Campaign
from campaign_files import write
from process_checker import SLIPS_FILE
from reference import Slips

TIMEOUT = 300  # Seconds. A campaign takes under one, or some tens under the sanitizers.
REFUSED, FAILED = "refused", "failed"


@dataclass
class Outcome:
    """The verdict is the program's own word, or REFUSED, or FAILED if it broke down."""

    verdict: str
    message: str = ""
    result: dict[str, Any] = field(default_factory=dict)

    @property
    def parts(self) -> list[dict[str, Any]]:
        return list(self.result.get("parts") or [self.result]) if self.result else []


def gist(message: str) -> str:
    """A message without its place, names and numbers, so that like ones are counted together."""
    message = re.sub(r"^\S+\.(toml|urdf|srdf|csv)(:\d+)*: ", "", message.removeprefix("error: "))
    return re.sub(r"\barm/\w+|\"[^\"]*\"|-?\b\d[\d.e-]*", "_", message)[:150]


def call(program: Path, command: str, folder: Path, out: str) -> Outcome:
    try:
        process = subprocess.run([program, command, "cell.toml", "--threads", "1", "--out", out],
                                 cwd=folder, capture_output=True, text=True, timeout=TIMEOUT)
    except subprocess.TimeoutExpired:
        return Outcome(FAILED, f"no end within {TIMEOUT} s")
    (folder / f"{out}.txt").write_text(process.stdout + process.stderr)
    said = [line for line in process.stderr.splitlines() if not line.startswith(("warning", " "))]
    message = gist(said[-1] if said else "")
    if process.returncode == 2:
        return Outcome(REFUSED, message)
    file = folder / out / ("summary.json" if command == "run" else "proof.json")
    if process.returncode not in (0, 1) or not file.exists():
        return Outcome(FAILED, f"exit code {process.returncode}: {message}")
    result = json.loads(file.read_text())
    if command == "run":
        verdict = result["verdict"]
    else:
        verdict = "proven" if result["proven"] else "not proven"
    if (verdict in ("accepted", "proven")) != (process.returncode == 0):
        return Outcome(FAILED, f"{verdict}, with exit code {process.returncode}")
    return Outcome(verdict, result=result)


def run(program: Path, campaign: Campaign, folder: Path) -> Outcome:
    """Like a user, it takes the identifiers for a waiver from a run without one."""
    write(campaign, folder)
    outcome = call(program, "run", folder, "run")
    waived = sorted({finding["id"] for part in outcome.parts for finding in part["findings"]
                     if campaign.waiver and campaign.waiver.body in finding.get("bodies", ())})
    if waived:
        (folder / SLIPS_FILE).unlink(missing_ok=True)
        write(campaign, folder, waived)
        outcome = call(program, "run", folder, "run-waived")
    return outcome


def prove(program: Path, folder: Path) -> Outcome:
    return call(program, "prove", folder, "proof")


def read_slips(folder: Path) -> Slips:
    slips = defaultdict(list)
    if (file := folder / SLIPS_FILE).exists():
        for slip in map(json.loads, file.read_text().splitlines()):
            slips[slip["phase"]].append(slip["q"])
    return slips

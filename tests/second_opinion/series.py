"""Tries many campaigns, and counts what became of them."""

import shutil
import tempfile
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from generate import generate
from product import REFUSED
from trial import Trial, try_campaign


@dataclass
class Tally:
    # By command, verdict, and whether the reference broke the campaign for that command.
    verdicts: Counter[tuple[str, str, bool]] = field(default_factory=Counter)
    relations: Counter[str] = field(default_factory=Counter)
    refusals: Counter[str] = field(default_factory=Counter)
    doubts: Counter[str] = field(default_factory=Counter)
    disagreements: dict[str, list[int]] = field(default_factory=dict)

    def add(self, index: int, trial: Trial) -> None:
        for command, outcome in trial.outcomes.items():
            self.verdicts[command, outcome.verdict, bool(getattr(trial.breaks, command))] += 1
            if outcome.verdict == REFUSED:
                self.refusals[f"{command}: {outcome.message}"] += 1
        if not any(trial.breaks):
            self.doubts.update({assumption["kind"] for part in trial.outcomes["run"].parts
                                for assumption in part.get("assumptions", ())
                                if assumption["status"] == "open"})
        if trial.relation:
            self.relations[trial.relation] += 1
        for kind, _ in trial.disagreements:
            self.disagreements.setdefault(kind, []).append(index)

    def __str__(self) -> str:
        lines = [f"{'Verdicts':<22}{'unbroken':>10}{'broken':>10}"]
        for command, verdict in sorted({key[:2] for key in self.verdicts}):
            lines.append(f"  {command:<6}{verdict:<14}" + "".join(
                f"{self.verdicts[command, verdict, is_broken]:>10}" for is_broken in (False, True)))
        for title, counts in (("Relations tried", self.relations), ("Refusals", self.refusals),
                              ("Open assumptions of unbroken campaigns", self.doubts)):
            if counts:
                lines += ["", title]
                lines += [f"{count:>6}  {name}" for name, count in counts.most_common()]
        lines += ["", "Disagreements, and their first campaigns" if self.disagreements
                  else "No disagreements."]
        lines += [f"{len(found):>6}  {kind} ({', '.join(map(str, found[:4]))})"
                  for kind, found in sorted(self.disagreements.items())]
        return "\n".join(lines)


def try_series(program: Path, seed: int, indices: Iterable[int], uses_new_keys: bool = True,
               keep: Path | None = None) -> Tally:
    """Prints each disagreement as it is found, and copies its campaign to `keep`/SEED-INDEX."""
    tally = Tally()
    for index in indices:
        with tempfile.TemporaryDirectory() as scratch:
            trial = try_campaign(program, generate(seed, index, uses_new_keys), Path(scratch))
            tally.add(index, trial)
            said = "".join(f"{seed}-{index}: {kind}: {detail}\n"
                           for kind, detail in trial.disagreements)
            print(said, end="", flush=True)
            if said and keep:
                Path(scratch, "disagreements.txt").write_text(said)
                shutil.copytree(scratch, keep / f"{seed}-{index}", dirs_exist_ok=True)
    return tally

"""Puts one campaign to the program and to the reference, and compares what they say."""

from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import product
from campaign import Campaign
from dice import Dice
from product import FAILED, REFUSED, Outcome
from reference import Breaks, explain, find_breaks
from relations import RELATIONS, is_repeatable

# Each costs another start of the program. A proof of an unbroken campaign can show no fault, and
# is made only to see that proofs succeed at all.
RELATION_SHARE, UNBROKEN_PROOF_SHARE = 0.3, 0.1


class Disagreement(NamedTuple):
    kind: str
    detail: str


@dataclass
class Trial:
    breaks: Breaks
    outcomes: dict[str, Outcome]  # By command.
    relation: str | None = None
    disagreements: list[Disagreement] = field(default_factory=list)


def try_relation(program: Path, campaign: Campaign, folder: Path, trial: Trial) -> None:
    dice = Dice(campaign.seed)
    if not (dice.chance(RELATION_SHARE) and is_repeatable(campaign)):
        return
    for relation in dice.sample(RELATIONS, len(RELATIONS)):
        if relation.change(changed := deepcopy(campaign), dice):
            trial.relation = relation.name
            outcome = product.run(program, changed, folder / "changed")
            if outcome.verdict == FAILED:
                trial.disagreements.append(Disagreement("run failed", outcome.message))
            elif fault := relation.fault(trial.outcomes["run"], outcome):
                trial.disagreements.append(Disagreement(f"relation: {relation.name}", fault))
            return


def try_campaign(program: Path, campaign: Campaign, folder: Path) -> Trial:
    outcomes = {"run": product.run(program, campaign, folder)}
    slips = product.read_slips(folder)
    trial = Trial(find_breaks(campaign, slips), outcomes)
    if outcomes["run"].verdict != REFUSED:
        if trial.breaks.prove or Dice(f"proof {campaign.seed}").chance(UNBROKEN_PROOF_SHARE):
            outcomes["prove"] = product.prove(program, folder)
        try_relation(program, campaign, folder, trial)
    for command, outcome in outcomes.items():
        reason = getattr(trial.breaks, command)
        if outcome.verdict == FAILED:
            trial.disagreements.append(Disagreement(f"{command} failed", outcome.message))
        elif reason and outcome.verdict in ("accepted", "proven"):
            trial.disagreements += [Disagreement(f"{outcome.verdict}: {kind}", reason)
                                    for kind in explain(campaign, slips, command)]
    return trial

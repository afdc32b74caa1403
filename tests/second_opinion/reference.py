"""Tries to break a campaign, and works out what would hide each break."""

from collections.abc import Mapping
from typing import NamedTuple

from campaign import Campaign
from cell import Cell, Configuration
from kinds import EVERYTHING, NOTHING, Kind, Overlooked
from motion_breaks import find_contact
from pose_breaks import Survey, judge_slips, misses_needed

# By phase, the poses that a flaky checker wrongly called free during the run.
Slips = Mapping[str, list[Configuration]]
UNEXPLAINED = "no known kind"


class Breaks(NamedTuple):
    """For each command, a reason why it must not pass the campaign, or None."""

    run: str | None
    prove: str | None


def find_breaks(campaign: Campaign, slips: Slips, overlooked: Overlooked = NOTHING) -> Breaks:
    run = prove = None
    uniform = sum(campaign.samplers.get(kind, 0) for kind in ("random", "sobol"))
    for phase in campaign.phases_run:
        survey = Survey(Cell(campaign, phase, overlooked))
        for checker in campaign.checkers:
            part = f"phase {phase.name!r}, checker {checker.name!r}"
            if found := survey.find_break(checker, is_proof=True, needed=1):
                prove = f"{part}: {found}"
            if uniform and (found := survey.find_break(checker, False, misses_needed(uniform))):
                run = f"{part}: {found}"
            if uniform and survey.always_alarms(checker):
                run = f"{part}: it alarms in every pose"
        if found := judge_slips(survey.cell, slips.get(phase.name, [])):
            run = f"phase {phase.name!r}: {found}"
    for scenario in campaign.scenarios:
        run = run or find_contact(campaign, scenario, overlooked)
    return Breaks(run, prove)


def explain(campaign: Campaign, slips: Slips, command: str) -> list[str]:
    """What hides the breaks of one command.

    The reference overlooks every known kind, and then attends to one at a time. Each kind that
    brings a break back is returned. Failing that, a least set that does so together is one entry.
    """
    def is_broken(attended: set[Kind]) -> bool:
        return bool(getattr(find_breaks(campaign, slips, EVERYTHING - attended), command))

    if is_broken(set()):
        return [UNEXPLAINED]
    if alone := [kind.value for kind in Kind if is_broken({kind})]:
        return alone
    needed = set(Kind)
    for kind in Kind:
        if is_broken(needed - {kind}):
            needed.remove(kind)
    return [" + ".join(kind.value for kind in Kind if kind in needed)]

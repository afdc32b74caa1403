"""Changes to a campaign whose effect on a run is known without any reference."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from campaign import ROBOT, Campaign, Link
from cell import joint_motion
from dice import Dice
from generate_checking import bodies_of, grown
from geometry import Pose
from product import Outcome

ENVELOPES = ("nominal", "worst_case")


def is_repeatable(campaign: Campaign) -> bool:
    """A search, or a checker with a memory, may rightly answer a small change with other luck."""
    return (campaign.samplers.keys() <= {"random", "sobol"}
            and all(checker.conduct != "flaky" for checker in campaign.checkers))


def reorder_phases(campaign: Campaign, _: Dice) -> bool:
    campaign.phases.reverse()
    return len(campaign.phases) > 1


def reorder_checkers(campaign: Campaign, _: Dice) -> bool:
    campaign.checkers.reverse()
    return len(campaign.checkers) > 1


def insert_shapeless_link(campaign: Campaign, dice: Dice) -> bool:
    child = dice.pick(link for link in campaign.links.values() if link.parent)
    spacer = Link(f"{ROBOT}/spacer", child.parent, child.origin)
    child.parent, child.origin = spacer.name, Pose()
    links = list(campaign.links.values())
    links.insert(links.index(child), spacer)
    campaign.links = {link.name: link for link in links}
    return True


def fix_locked_joint(campaign: Campaign, _: Dice) -> bool:
    named = {*(name for phase in campaign.phases for name in phase.limits),
             *(name for scenario in campaign.scenarios for name in scenario.columns),
             *(link.mimic.leader for link in campaign.links.values() if link.mimic)}
    for name in campaign.locked.keys() - named:
        link, value = campaign.links[name], campaign.locked.pop(name)
        campaign.links[name] = replace(link, kind="fixed", limits=None,
                                       origin=link.origin.then(joint_motion(link, value)))
        return True
    return False


def shift_clock(campaign: Campaign, dice: Dice) -> bool:
    shift = dice.choice((1000.0, 1_700_000_000.0))
    for scenario in campaign.scenarios:
        scenario.times = [time + shift for time in scenario.times]
        scenario.events = [event._replace(at=event.at + shift) for event in scenario.events]
    return bool(campaign.scenarios)


def shrink_model(campaign: Campaign, dice: Dice) -> bool:
    body = dice.choice(bodies_of(campaign))
    body.model = grown(body.model, -dice.size(0.002, 0.03))
    return bool(body.model and campaign.samplers) and not campaign.is_model_fitted


def same_verdict(before: Outcome, after: Outcome) -> str | None:
    if before.verdict == after.verdict:
        return None
    return f"{before.verdict} became {after.verdict} {after.message}".strip()


def no_miss_removed(before: Outcome, after: Outcome) -> str | None:
    """The samples are the same, so no count of misses falls, and no missed pair goes."""
    for old, new in zip(before.parts, after.parts):
        for envelope in ENVELOPES:
            counts = [part[envelope]["false_negatives"] for part in (old, new)]
            if counts[1] < counts[0]:
                return f"{counts[0]} misses became {counts[1]} ({envelope})"
        missed = [{(finding["envelope"], *finding.get("bodies", ()))
                   for finding in part["findings"]} for part in (old, new)]
        if lost := missed[0] - missed[1]:
            return f"no longer missed: {sorted(lost)}"
    return None


class Relation(NamedTuple):
    """`change` edits a campaign, and says whether it applies. `fault` compares the two runs."""

    name: str
    change: Callable[[Campaign, Dice], bool]
    fault: Callable[[Outcome, Outcome], str | None] = same_verdict


RELATIONS = (Relation("reordering phases", reorder_phases),
             Relation("reordering checkers", reorder_checkers),
             Relation("inserting a shapeless link", insert_shapeless_link),
             Relation("fixing a locked joint", fix_locked_joint),
             Relation("shifting the clock", shift_clock),
             Relation("shrinking a model", shrink_model, no_miss_removed))

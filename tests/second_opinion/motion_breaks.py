"""Looks for a hazard along a motion. No alarm excuses one."""

from campaign import Campaign, Scenario
from hazards import Hazards
from kinds import NOTHING, Overlooked
from motion import follow
from pairs import list_pairs


def find_contact(campaign: Campaign, scenario: Scenario,
                 overlooked: Overlooked = NOTHING) -> str | None:
    for stretch in follow(campaign, scenario, overlooked):
        hazards = Hazards(stretch.cell, stretch.q, len(stretch.times), stretch.poses)
        for pair in list_pairs(stretch.cell):
            if pair.bodies & stretch.absent:
                continue
            found = hazards.nominal(pair)
            # A deflected state places a payload by its joints, and so knows nothing of events.
            if not pair.bodies & stretch.handled:
                found |= hazards.worst_case(pair)
            if found.any():
                return (f"{scenario.name}, phase {stretch.cell.phase.name!r}: {pair.a} and {pair.b}"
                        f" are a hazard at {stretch.times[found.argmax()]:.4f} s")
    return None

"""Draws a whole campaign. Each feature is drawn by itself, so they meet in every combination."""

from campaign import Campaign
from dice import Dice
from generate_checking import (draw_checkers, draw_models, draw_pair_lists, draw_samplers,
                               narrow_waiver)
from generate_motion import draw_motion
from generate_robot import draw_deflection, draw_links, draw_locks_and_limits
from generate_scene import draw_obstacles, draw_payloads, draw_phases


def generate(seed: int, index: int, uses_new_keys: bool = True) -> Campaign:
    """The keys that version 0.2.0 lacks are in half of the campaigns, if `uses_new_keys`."""
    dice = Dice(f"{seed} {index}")
    has_new_keys = dice.chance(0.5) and uses_new_keys
    campaign = Campaign(dice.randrange(1, 2**31), draw_links(dice))
    draw_locks_and_limits(dice, campaign)
    if dice.chance(0.45):
        draw_deflection(dice, campaign)
    if dice.chance(0.15):
        campaign.clearance = dice.size(0.001, 0.01)
    draw_payloads(dice, campaign)
    draw_phases(dice, campaign)
    draw_obstacles(dice, campaign)
    if dice.chance(0.45):
        draw_motion(dice, campaign, has_new_keys)
    draw_models(dice, campaign)
    draw_pair_lists(dice, campaign, has_new_keys)
    draw_checkers(dice, campaign)
    # Without samples, a phase that no scenario runs in has nothing to judge.
    is_always_moving = (any(not scenario.phase for scenario in campaign.scenarios)
                        and (has_new_keys or not campaign.phases))
    if not is_always_moving or dice.chance(0.3):
        draw_samplers(dice, campaign)
    if has_new_keys:
        narrow_waiver(dice, campaign)
    for checker in campaign.checkers:
        if checker.kind == "fcl" and uses_new_keys:
            checker.reading = "plain"  # MoveIt would drop the model's capsules.
    return campaign

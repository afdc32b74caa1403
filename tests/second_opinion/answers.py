"""What an honest checker makes of one pair."""

import math

from campaign import Checker
from cell import Cell, Placed
from geometry import Number, distance
from kinds import Kind
from pairs import Pair


def margin(cell: Cell, checker: Checker, pair: Pair) -> float:
    general = checker.margin if cell.phase.margin is None else cell.phase.margin
    if checker.form == "distance" and Kind.RULE_MARGIN not in cell.overlooked:
        return general  # A bare distance names no pair whose margin could apply.
    if pair.rule.margin is not None:
        return pair.rule.margin
    return max(checker.body_margins.get(name, general) for name in pair.bodies)


def model_distance(cell: Cell, pair: Pair, models: Placed) -> Number:
    """Infinite if the checker cannot see the pair."""
    if pair.is_skipped:
        return math.inf
    if cell.campaign.is_model_fitted and pair.bodies & cell.campaign.links.keys():
        return -math.inf  # The fitted shapes are unknown, so they may always alarm.
    return distance(models[pair.a], models[pair.b])

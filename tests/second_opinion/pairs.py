"""Which two bodies form a pair, worked out from the meanings of the terms."""

from dataclasses import dataclass
from itertools import combinations

from campaign import Bodies, Rule
from cell import Cell
from kinds import Kind


@dataclass(frozen=True)
class Pair:
    a: str
    b: str
    joints: list[str]  # The moving joints between the two. With none, a boom lies between them.
    clearance: float
    rule: Rule
    is_skipped: bool  # The files tell every checker to skip it.
    is_assumed_allowed: bool  # An automatic allowance covers it, and nothing takes that back.

    @property
    def bodies(self) -> Bodies:
        return frozenset((self.a, self.b))

    @property
    def is_surely_checked(self) -> bool:
        return bool(self.joints) and not (self.is_skipped or self.is_assumed_allowed)


def allowance(cell: Cell, a: str, b: str) -> Kind | None:
    """The automatic allowance that covers two bodies, if any, named for the way it can fail."""
    for child, other in ((a, b), (b, a)):
        if other == next((name for name in cell.chain(child)[1:] if cell.links[name].truth), None):
            if child in cell.campaign.items:
                return Kind.PAYLOAD_CONTACT
            is_parent = cell.links[child].parent == other
            return Kind.PARENT_CONTACT if is_parent else Kind.SHAPELESS_LINK
    if cell.campaign.srdf_disabled.get(frozenset((a, b))) in ("Adjacent", "Always"):
        return Kind.FALSE_ADJACENT
    return None


def make_pair(cell: Cell, a: str, b: str) -> Pair | None:
    campaign, bodies, between = cell.campaign, frozenset((a, b)), cell.between(a, b)
    joints = [name for name in between if cell.moves(name)]
    if bodies in campaign.allow + cell.phase.allow:
        return None
    if not joints and (Kind.FLEXING in cell.overlooked
                       or not any(name in campaign.deflection.booms for name in between)):
        return None
    lacks_truth = not (cell.links[a].truth and cell.links[b].truth)
    # Nothing says which of its own robot's links such a link is meant to touch.
    if lacks_truth and (Kind.NO_TRUTH in cell.overlooked or all(map(cell.is_on_robot, bodies))):
        return None
    allowed = allowance(cell, a, b)
    if allowed in cell.overlooked:
        return None

    is_requested = bodies in campaign.check + campaign.srdf_enabled
    is_disabled = bodies in campaign.srdf_disabled and not is_requested
    rule = campaign.rules.get(bodies, Rule())
    clearance = next(value for value in (rule.clearance, cell.phase.clearance, campaign.clearance)
                     if value is not None)
    return Pair(a, b, joints, clearance, rule,
                is_skipped=lacks_truth or is_disabled or bodies in campaign.exclude,
                is_assumed_allowed=bool(allowed) and not is_requested)


def list_pairs(cell: Cell) -> list[Pair]:
    bodies = filter(cell.real_shapes, cell.links)
    return [pair for a, b in combinations(bodies, 2) if (pair := make_pair(cell, a, b))]

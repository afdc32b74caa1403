"""Draws a small robot: its tree of links, its locks and limits, and its deflection."""

import math

from campaign import ROBOT, Boom, Campaign, Link, Mimic, Phase
from cell import Cell
from dice import Dice
from geometry import X, Y, Z, Pose, Shape, ball, turn

MOVING = {"revolute": 5.0, "prismatic": 2.5, "continuous": 2.5}
# Powers of two, so that every follower of a continuous joint makes whole turns in its range.
GEAR_RATIOS = (0.25, 0.25, -0.25, 0.5, -0.5, -1.0, 2.0)


def follow(dice: Dice, link: Link, leader: Link) -> None:
    if leader.limits is None:
        link.kind, link.limits = "continuous", None
        link.mimic = Mimic(leader.name, dice.choice(GEAR_RATIOS), dice.uniform(-1, 1))
        return
    if link.limits is None:
        link.kind, link.limits = "revolute", (-1.5, 1.5)
    # The leader's range maps to the follower's, whose limits then leave room for rounding.
    (low, high), (leader_low, leader_high) = link.limits, leader.limits
    multiplier = dice.sign() * 0.99 * (high - low) / (leader_high - leader_low)
    offset = (low + high - multiplier * (leader_low + leader_high)) / 2
    link.mimic = Mimic(leader.name, multiplier, offset)


def add_link(dice: Dice, links: dict[str, Link], role: str, parent: Link, kind: str,
             follows: float = 0.15) -> Link:
    """Adds a link without shapes at the end of `parent`. With a chance, it `follows` a joint."""
    link = Link(f"{ROBOT}/{role}{len(links)}", parent.name, Pose((parent.length, 0.0, 0.0)), kind)
    if kind == "prismatic":
        link.axis = dice.choice((X, Y, Y, Z))
        link.limits = (-dice.uniform(0, 0.3) * (link.axis != X), dice.uniform(0.15, 0.5))
    elif kind != "fixed":
        link.axis = dice.weighted({Z: 4, Y: 1})
    if kind == "revolute":
        link.limits = (-dice.uniform(0.3, 1.7), dice.choice((3.1, *[dice.uniform(0.3, 1.7)] * 2)))
    leaders = [other for other in links.values() if other.kind != "fixed"]
    if kind != "fixed" and leaders and dice.chance(follows):
        follow(dice, link, leaders[-1] if dice.chance(0.7) else dice.choice(leaders))
    links[link.name] = link
    return link


def give_shapes(dice: Dice, link: Link) -> None:
    link.length, radius = dice.uniform(0.3, 0.55), dice.uniform(0.015, 0.04)
    inset = dice.choice((0.0, 0.08, 0.08))  # With none, neighbours overlap at their bearing.
    end = (link.length - inset, 0.0, 0.0)
    link.truth = [ball(end, radius) if dice.chance(0.2) else Shape((inset, 0.0, 0.0), end, radius)]
    if dice.chance(0.2):
        knob = (dice.uniform(0.5, 0.9) * link.length, dice.sign() * dice.uniform(0.04, 0.09), 0.0)
        link.truth.append(ball(knob, dice.uniform(0.015, 0.04)))


def add_segment(dice: Dice, links: dict[str, Link], parent: Link, follows: float) -> Link:
    """Adds a body, sometimes on a hub without shapes, which may also carry a bracket."""
    joint = dice.weighted(MOVING)
    if dice.chance(0.7):
        body = first = add_link(dice, links, "link", parent, joint, follows)
    else:
        first = add_link(dice, links, "hub", parent, joint, follows)
        body = add_link(dice, links, "link", first, dice.choice(("fixed", "fixed", "revolute")))
    give_shapes(dice, body)
    if dice.chance(0.3):  # In a plane of its own, it can fold past its parent.
        first.origin = first.origin.then(Pose((0.0, 0.0, 0.1))).then(turn(Z, dice.uniform(-1, 1)))
    if body.kind == "fixed" and dice.chance(0.5):
        _, end, radius = body.truth[0]
        bracket = add_link(dice, links, "bracket", first, "fixed")
        bracket.origin = Pose((end[0], 0.0, -radius - 0.02 - dice.size(0.003, 0.05)))
        bracket.truth = [ball((0.0, 0.0, 0.0), 0.02)]
    return body


def draw_links(dice: Dice) -> dict[str, Link]:
    base = Link(f"{ROBOT}/base")
    if dice.chance(0.3):
        base.origin = Pose((dice.uniform(-1, 1), 0.0, 0.2)).then(turn(dice.direction(), 0.7))
    if dice.chance(0.5):
        base.truth = [Shape((0.0, 0.0, -0.2), (0.0, 0.0, dice.choice((0.0, -0.1))), 0.04)]
    links = {base.name: base}
    motors = dice.weighted({0: 6, 1: 2, 2: 2})
    for _ in range(motors):
        add_link(dice, links, "motor", base, dice.weighted(MOVING), follows=1).length = 0.3
    ends = [base]
    for segment in range(dice.weighted({1: 4, 2: 5, 3: 1.5})):
        parent = ends[-1] if dice.chance(0.85) else dice.choice(ends)
        ends.append(add_segment(dice, links, parent, 1 if motors and not segment else 0.15))
    if dice.chance(0.3):
        add_link(dice, links, "tool", ends[-1], dice.weighted({"fixed": 1, "revolute": 2}))
    return links


def narrowed(dice: Dice, cell: Cell, joint: str) -> tuple[float, float]:
    low, high = cell.links[joint].limits or (-math.pi, math.pi)
    width = dice.uniform(0.4, 0.9) * (high - low)
    start = dice.uniform(low, high - width)
    return (start, start + width)


def draw_locks_and_limits(dice: Dice, campaign: Campaign) -> None:
    cell = Cell(campaign, Phase(""))
    free = list(cell.ranges)
    if len(free) > 1 and dice.chance(0.45):
        joint = free.pop(dice.randrange(len(free)))
        campaign.locked[joint] = dice.uniform(*narrowed(dice, cell, joint))
    if dice.chance(0.15):
        joint = dice.choice(free)
        campaign.limits[joint] = narrowed(dice, cell, joint)


def draw_deflection(dice: Dice, campaign: Campaign) -> None:
    """Each term moves a link's end by some millimetres to some centimetres."""
    terms, cell = campaign.deflection, Cell(campaign, Phase(""))
    moving = list(filter(cell.moves, campaign.links))
    chosen = dice.some(("fixed", "error", "error", "stiffness", "boom", "thermal"), 0.25)

    def play(joint: str) -> float:
        return dice.size(0.004, 0.03) * (1 if cell.links[joint].kind == "prismatic" else 2)

    if "fixed" in chosen:
        terms.fixed = dice.size(0.0005, 0.01)
    if "error" in chosen:
        terms.joint_error = {joint: play(joint) for joint in dice.some(moving, 0.6)}
        if dice.chance(0.4):
            terms.backlash = {joint: play(joint) for joint in dice.some(moving, 0.3)}
    if "thermal" in chosen:
        terms.thermal_expansion, terms.temperature_change = 1e-4, dice.size(20, 200)

    tip = dice.pick(name for name, link in campaign.links.items() if link.length)
    loaded = cell.chain(tip)
    if "stiffness" in chosen:
        terms.joint_stiffness = {
            joint: (40 if cell.links[joint].kind == "prismatic" else 15) / play(joint)
            for joint in dice.some(filter(cell.moves, loaded), 0.6)}
    if "boom" in chosen:
        beams = [name for name in loaded if cell.links[name].truth and cell.links[name].length]
        terms.booms = {name: Boom(dice.size(30, 300), dice.size(100, 500), 0.05)
                       for name in dice.some(beams, 0.6)}
    if terms.booms and "thermal" in chosen:
        terms.temperature_gradient = dice.size(5, 50)
    if terms.booms or terms.joint_stiffness:
        loads = dice.some(("force", "force", "moment", "gravity"), 0.4)
        terms.tip_force = dice.uniform(20, 40) if "force" in loads else 0.0
        terms.tip_moment = dice.uniform(3, 10) if "moment" in loads else 0.0
        terms.tip = tip if terms.tip_force or terms.tip_moment else None
        if "gravity" in loads:
            terms.gravity = dice.choice(((0.0, 0.0, -9.81), (0.0, -9.81, 0.0), (3.0, 4.0, -8.0)))
            for link in campaign.links.values():
                link.mass = dice.uniform(0.5, 2) if link.truth or link.length else 0.0

"""Draws what surrounds the robot: payloads, phases and obstacles."""

import numpy as np

from campaign import Campaign, Item, Phase
from cell import Cell
from dice import Dice
from generate_robot import narrowed
from geometry import ZERO, Pose, Shape, Vector, Z, add, distance, turn
from hazards import Hazards, draw

TRIAL_POSES = 60
# A body that is nearly always in contact makes a run inconclusive, and so tests little.
MOST_CONTACT = 0.5


def moving_bodies(cell: Cell) -> list[str]:
    return [name for name, link in cell.links.items()
            if link.truth and any(map(cell.moves, cell.chain(name)))]


def point_in_reach(dice: Dice, cell: Cell) -> Vector:
    """The end of some moving body, in some pose."""
    q = {name: dice.uniform(*limits) for name, limits in cell.ranges.items()}
    body = dice.choice(moving_bodies(cell) or [next(filter(cell.real_shapes, cell.links))])
    return dice.choice(cell.truths(cell.poses(q))[body]).end


def draw_grasp(dice: Dice, campaign: Campaign) -> tuple[str, Pose]:
    holders = [link for link in campaign.links.values() if link.truth and link.length]
    holder = list(campaign.links.values())[-1]
    if "tool" not in holder.name:
        holder = dice.choice(holders)
    return holder.name, Pose((holder.length + 0.1, 0.0, 0.0)).then(turn(Z, dice.uniform(-0.5, 0.5)))


def draw_payloads(dice: Dice, campaign: Campaign) -> None:
    if dice.chance(0.8 if "tool" in list(campaign.links)[-1] else 0.2):
        mass = 1.0 if campaign.deflection.gravity != ZERO else 0.0
        holder, origin = draw_grasp(dice, campaign)
        shapes = [Shape(ZERO, (dice.uniform(0.1, 0.4), 0.0, 0.0), dice.uniform(0.015, 0.04))]
        campaign.items["probe"] = Item("probe", origin, shapes, [], holder, mass=mass)
    if dice.chance(0.2):
        free = {key: (-dice.uniform(0.03, 0.3), dice.uniform(0.03, 0.3)) for key in "xyz"}
        free |= {key: (-dice.uniform(0.1, 1.5), dice.uniform(0.1, 1.5))
                 for key in ("roll", "pitch", "yaw")}
        shapes = [Shape(ZERO, (dice.choice((0.0, 0.1)), 0.0, 0.0), dice.uniform(0.04, 0.08))]
        origin = Pose(point_in_reach(dice, Cell(campaign, Phase(""))))
        campaign.items["crate"] = Item("crate", origin, shapes, [], free=free)


def draw_phases(dice: Dice, campaign: Campaign) -> None:
    cell = Cell(campaign, Phase(""))
    free = [name for name in cell.ranges if name in campaign.links]
    for name in ("reach", "carry", "dock")[:dice.weighted({0: 6, 1: 0.3, 2: 3.5, 3: 0.3})]:
        phase = Phase(name)
        for payload, item in campaign.items.items():
            # Under gravity a grasped payload needs a mass, which a free one may not have.
            can_grasp = bool(item.mass) or campaign.deflection.gravity == ZERO
            change = dice.weighted({"none": 3, "without": 3, "grasp": 2 * can_grasp})
            if change == "without":
                phase.without.append(payload)
            elif change == "grasp":
                phase.grasps[payload] = draw_grasp(dice, campaign)
        for joint in [*campaign.locked, dice.choice(free)]:
            if dice.chance(0.25):
                phase.limits[joint] = narrowed(dice, cell, joint)
        if dice.chance(0.15):
            phase.clearance = dice.size(0.001, 0.01)
        campaign.phases.append(phase)


def is_mostly_clear(dice: Dice, cells: list[Cell], shapes: list[Shape]) -> bool:
    for cell in cells:
        truths = Hazards(cell, draw(cell, TRIAL_POSES, dice.arrays()), TRIAL_POSES).truths
        others = [shape for name in cell.links for shape in truths[name]]
        if np.mean(distance(shapes, others) < 0.01) > MOST_CONTACT:
            return False
    return True


def draw_obstacles(dice: Dice, campaign: Campaign) -> None:
    for index in range(dice.weighted({1: 2, 2: 5, 3: 2})):
        cells = [Cell(campaign, phase) for phase in campaign.phases_run]
        radius, half = dice.uniform(0.03, 0.1), dice.choice((0.0, dice.uniform(0.05, 0.2)))
        shapes = [Shape((0.0, 0.0, -half), (0.0, 0.0, half), radius)]
        for attempt in range(10):
            centre = add(point_in_reach(dice, dice.choice(cells)), dice.direction(),
                         radius * dice.uniform(0.2, 1 + attempt / 2))
            origin = Pose(centre).then(turn(dice.direction(), dice.uniform(0, 1)))
            if is_mostly_clear(dice, cells, [shape.placed(origin) for shape in shapes]):
                break
        name = f"post{index}"
        campaign.items[name] = Item(name, origin, shapes, [])
        for phase in campaign.phases:
            if index and dice.chance(0.25):
                phase.without.append(name)

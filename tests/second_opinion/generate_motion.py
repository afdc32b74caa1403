"""Draws a scenario: a motion that starts out clear, its events, and an obstacle that it grazes."""

import math

import numpy as np

from campaign import Campaign, Event, Item, Phase, Scenario
from cell import FREE_JOINTS, Cell
from dice import Dice
from generate_scene import moving_bodies
from geometry import ZERO, Pose, Vector, add, ball, dot, subtract, unit
from motion import STEPS, fits, follow, values_at
from motion_breaks import find_contact

ATTEMPTS = 6
# Seconds. Times are multiples of it, so that shifting the clock rounds none of them.
TICK = 1 / 1024


def on_tick(time: float) -> float:
    return round(time / TICK) * TICK


def draw_columns(dice: Dice, cell: Cell, scenario: Scenario) -> None:
    rows = len(scenario.times)
    leaders = {link.mimic.leader for link in cell.links.values() if link.mimic}
    for name, (low, high) in cell.ranges.items():
        stride = min(high - low, 3.0) * dice.uniform(0.05, 0.3) * (name in cell.campaign.links)
        column = [dice.uniform(low, high)]
        while len(column) < rows:
            column.append(min(max(column[-1] + dice.uniform(-stride, stride), low), high))
        scenario.columns[name] = column
        if (low, high) == (-math.pi, math.pi) and name not in leaders and dice.chance(0.5):
            # A log of a steady turn through π, with a row on each side of the step that wraps.
            step, crossing = dice.sign() * dice.uniform(0.2, 0.6), dice.uniform(1.2, rows - 2.2)
            scenario.columns[name] = [math.copysign(math.pi, step) + step * (row - crossing)
                                      for row in range(rows)]
            scenario.wrapped.append(name)
    for name, value in cell.locked.items():
        if dice.chance(0.6):
            low, high = cell.links[name].limits or (-math.pi, math.pi)
            goal = value + dice.choice((0, 0.5, 0.5)) * (dice.uniform(low, high) - value)
            scenario.columns[name] = [value + (goal - value) * row / (rows - 1)
                                      for row in range(rows)]


def draw_velocities(dice: Dice, scenario: Scenario) -> None:
    span = scenario.times[1] - scenario.times[0]
    for name, column in scenario.columns.items():
        pace = 2 * (max(column) - min(column)) / span
        scenario.velocities[name] = [0.0, *(dice.uniform(-pace, pace) for _ in column[2:]), 0.0]


def draw_pick(dice: Dice, campaign: Campaign, cell: Cell, scenario: Scenario) -> None:
    """A body takes the crate from just beside itself, and may let it go later."""
    crate, times = campaign.items["crate"], scenario.times
    holder = dice.pick(name for name in moving_bodies(cell) if name in campaign.links)
    grasp, release = sorted(dice.sample(range(len(times) - 1), 2))
    poses = cell.poses(values_at(scenario, times[grasp]))
    _, end, radius = cell.truths(poses)[holder][0]
    centre = add(end, dice.direction(), radius + crate.truth[0].radius + dice.size(0.005, 0.05))
    start = crate.origin.inverse().then(Pose(centre))
    grip = poses[holder].inverse().then(crate.origin.then(start))
    scenario.events.append(Event(times[grasp], "grasp", "crate", holder))
    if dice.chance(0.7):
        scenario.events.append(Event(times[release], "release", "crate"))
    else:
        release = len(times)
    is_tracked = dice.chance(0.6)  # An arm's own log knows nothing of where the crate goes.
    for row in range(len(times)):
        pose = start
        if is_tracked and row > grasp:
            held = cell.poses(values_at(scenario, times[min(row, release)]))[holder].then(grip)
            pose = crate.origin.inverse().then(held)
        for (key, _, _), value in zip(FREE_JOINTS, (*pose.origin, *reversed(pose.rpy()))):
            scenario.columns[f"crate/{key}"][row] = float(value)


def draw_scenario(dice: Dice, campaign: Campaign, phase: Phase, shape: dict[str, bool]) -> Scenario:
    cell = Cell(campaign, phase)
    start, span = dice.choice((0.0, 0.0, 12.5)), dice.choice((0.25, 0.5))
    scenario = Scenario("move", [start + row * span for row in range(dice.randint(4, 5))], {})
    draw_columns(dice, cell, scenario)
    if shape["recording"]:
        scenario.kind, scenario.speed = "recording", dice.choice((1.0, 0.5))
    elif shape["velocities"] and not scenario.wrapped:
        draw_velocities(dice, scenario)
        scenario.is_declared_linear = shape["linear"]
    if shape["pick"] and "crate/x" in cell.ranges and set(moving_bodies(cell)) & {*campaign.links}:
        draw_pick(dice, campaign, cell, scenario)

    others = [other for other in campaign.phases
              if other is not phase and fits(Cell(campaign, other), scenario)]
    if shape["phase event"] and not scenario.events:
        # With no phase to enter, the event is only a label.
        names = (phase.name, dice.choice(others).name) if others else ("start", "finish")
        scenario.events = [Event(start, "phase", names[0]), Event(start + span, "phase", names[1])]
    elif campaign.phases and (shape["named"] or shape["set"] or not fits(cell, scenario)):
        scenario.phase, scenario.is_set_by_phase = phase.name, not shape["named"]
    return scenario


def at_step(point: Vector, step: int) -> Vector:
    x, y, z = (float(np.broadcast_to(values, STEPS)[step]) for values in point)
    return (x, y, z)


def add_grazed_obstacle(dice: Dice, campaign: Campaign, scenario: Scenario) -> None:
    """Puts a ball where some body reaches farthest in some direction, just in or out of reach."""
    stretches = list(follow(campaign, scenario))
    if not stretches or not (bodies := moving_bodies((some := dice.choice(stretches)).cell)):
        return
    body, direction = bodies[-1] if dice.chance(0.5) else dice.choice(bodies), dice.direction()
    if dice.chance(0.5):
        # Most directions are reached farthest at a row. One outwards is often reached between two.
        tip = some.cell.truths(some.poses)[body][0].end
        outwards = subtract(tip, next(iter(some.poses.values())).origin)
        direction = unit(add(at_step(outwards, dice.randrange(STEPS)), direction, 0.01))
    reaches = []
    for stretch in stretches:
        for shape in stretch.cell.truths(stretch.poses).get(body, []):
            for point in (shape.start, shape.end):
                step = int(np.argmax(dot(point, direction)))
                centre = at_step(point, step)
                reaches.append((dot(centre, direction) + shape.radius, float(stretch.times[step]),
                                add(centre, direction, shape.radius)))
    _, time, surface = max(reaches)
    radius = dice.uniform(0.01, 0.04)
    gap = -dice.size(0.0005, 0.01) if dice.chance(0.65) else dice.size(0.001, 0.05)
    campaign.items["pin"] = Item("pin", Pose(add(surface, direction, radius + gap)),
                                 [ball(ZERO, radius)], [])
    if dice.chance(0.7 if scenario.kind == "recording" else 0.2):
        before, after = (dice.size(0.001, dice.choice((0.01, 0.3))) for _ in range(2))
        start, end = (min(max(on_tick(at), scenario.times[0]), scenario.times[-1])
                      for at in (time - before, time + after))
        scenario.events += [Event(start, "add", "pin"), Event(end, "remove", "pin")]
        scenario.events.sort(key=lambda event: event.at)


def draw_motion(dice: Dice, campaign: Campaign, has_new_keys: bool) -> None:
    # These are drawn once, or else the attempts would favour whatever is most often clear.
    shape = {"recording": dice.chance(0.25), "velocities": dice.chance(0.2),
             "linear": has_new_keys and dice.chance(0.5), "pick": dice.chance(0.8),
             "phase event": dice.chance(0.2), "named": has_new_keys and dice.chance(0.3),
             "set": dice.chance(0.2)}
    phase = dice.choice(campaign.phases_run)
    for _ in range(dice.choice((1, ATTEMPTS, ATTEMPTS))):
        scenario = draw_scenario(dice, campaign, phase, shape)
        if not find_contact(campaign, scenario):
            break
    campaign.scenarios.append(scenario)
    if dice.chance(0.7):
        add_grazed_obstacle(dice, campaign, scenario)

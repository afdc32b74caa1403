"""Follows a scenario's motion in dense steps, with its events."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from campaign import Campaign, Event, Phase, Scenario
from cell import Cell, Configuration, Poses
from geometry import Number, Pose
from kinds import NOTHING, Kind, Overlooked

STEPS = 200  # Between one event and the next.
CYCLE = 0.02  # Seconds. The monitor's default period.


class Stretch(NamedTuple):
    """The motion between two events."""

    cell: Cell
    times: Number
    q: Configuration
    poses: Poses
    absent: set[str]
    handled: set[str]  # Payloads that events have placed, whatever their joints say.


def wrap(angle: Number) -> Number:
    return (angle + math.pi) % (2 * math.pi) - math.pi


def values_at(scenario: Scenario, times: Number, overlooked: Overlooked = NOTHING) -> Configuration:
    """Straight between rows. With velocities, a controller follows cubic Hermite splines."""
    rows = np.array(scenario.times)
    row = np.searchsorted(rows, times, "right").clip(1, len(rows) - 1) - 1
    span = rows[row + 1] - rows[row]
    s = (times - rows[row]) / span
    is_cubic = not (scenario.is_declared_linear or Kind.SPLINE in overlooked)
    q = {}
    for name, column in scenario.columns.items():
        x = np.array(column)
        if name in scenario.wrapped and Kind.WRAPPED_LOG in overlooked:
            x = wrap(x)
        rise = x[row + 1] - x[row]
        q[name] = x[row] + s * rise
        if is_cubic and name in scenario.velocities:
            v = np.array(scenario.velocities[name])
            q[name] += s * (1 - s) * ((1 - s) * (v[row] * span - rise)
                                      - s * (v[row + 1] * span - rise))
    return q


def fits(cell: Cell, scenario: Scenario) -> bool:
    """Whether the scenario fits a phase beyond doubt: its joints, their ranges, and its bodies."""
    moving = {name for name, column in scenario.columns.items()
              if set(column) != {cell.locked.get(name)}}
    return (moving == cell.ranges.keys()
            and all(event.subject in cell.links for event in scenario.events
                    if event.action != "phase")
            and all(low <= value <= high for name, (low, high) in cell.ranges.items()
                    for value in scenario.columns[name]))


def cell_for(campaign: Campaign, phase: Phase, scenario: Scenario, overlooked: Overlooked) -> Cell:
    """A column that moves a locked joint shows that the joint is not locked in this motion."""
    unlocked = [name for name, value in campaign.locked.items()
                if set(scenario.columns.get(name, [value])) != {value}]
    return Cell(campaign, phase, overlooked, () if Kind.LOCKED_COLUMN in overlooked else unlocked)


def starting_phases(campaign: Campaign, scenario: Scenario, overlooked: Overlooked) -> list[Phase]:
    phases = campaign.phases_run
    if scenario.phase:
        is_dropped = scenario.is_set_by_phase and Kind.PHASE_SET in overlooked
        return [phase for phase in (phases[:1] if is_dropped else phases)
                if phase.name == scenario.phase]
    names = [phase.name for phase in phases]
    if len(phases) == 1 or any(event.subject in names for event in scenario.events):
        return phases[:1]  # Such a motion's first event, at its start, names the right one.
    return [phase for phase in (phases[:1] if Kind.LATER_PHASE in overlooked else phases)
            if fits(Cell(campaign, phase), scenario)]


def timed_events(scenario: Scenario, overlooked: Overlooked) -> list[Event]:
    """The events in order, each at the time of the file at which it takes effect."""
    start, events = scenario.times[0], []
    for event in scenario.events:
        after = event.at - start
        if scenario.kind == "recording" and Kind.EVENT_CLOCK in overlooked:
            after *= scenario.speed
        if scenario.kind == "recording" and Kind.BRIEF_EVENT in overlooked:
            after = math.ceil(after / scenario.speed / CYCLE) * scenario.speed * CYCLE
        events.append(event._replace(at=min(start + after, scenario.times[-1])))
    return sorted(events, key=lambda event: event.at)


class Playback:
    """One scenario, from one phase on."""

    def __init__(self, campaign: Campaign, scenario: Scenario, phase: Phase,
                 overlooked: Overlooked = NOTHING):
        self.campaign, self.scenario, self.overlooked = campaign, scenario, overlooked
        self.cell = cell_for(campaign, phase, scenario, overlooked)
        self.events = timed_events(scenario, overlooked)
        first = {event.subject: event.action for event in reversed(self.events)}
        self.absent = {name for name, action in first.items() if action == "add"}
        # For each payload that an event has placed: its holder if any, and its pose in that.
        self.handled: dict[str, tuple[str | None, Pose]] = {}

    def _at(self, times: Number) -> tuple[Configuration, Poses]:
        q = self.campaign.locked | values_at(self.scenario, times, self.overlooked)
        poses = self.cell.poses(q)
        for name, (holder, pose) in self.handled.items():
            poses[name] = poses[holder].then(pose) if holder else pose
        return q, poses

    def _apply(self, event: Event) -> None:
        name, poses = event.subject, self._at(event.at)[1]
        if event.action == "add":
            self.absent.discard(name)
        elif event.action == "remove":
            self.absent.add(name)
        elif event.holder:
            self.handled[name] = (event.holder, poses[event.holder].inverse().then(poses[name]))
        elif event.action == "release" and Kind.RELEASE in self.overlooked:
            del self.handled[name]
        elif event.action == "release":
            self.handled[name] = (None, poses[name])
        elif Kind.PHASE_EVENT not in self.overlooked:
            for phase in self.campaign.phases:
                if phase.name == name:
                    self.cell = cell_for(self.campaign, phase, self.scenario, self.overlooked)

    def stretches(self) -> Iterator[Stretch]:
        start = self.scenario.times[0]
        for event in [*self.events, None]:
            end = event.at if event else self.scenario.times[-1]
            if end > start:
                # The instant of an event belongs to neither side.
                times = start + (np.arange(STEPS) + 0.5) / STEPS * (end - start)
                yield Stretch(self.cell, times, *self._at(times), set(self.absent),
                              set(self.handled))
            if event:
                self._apply(event)
            start = end


def follow(campaign: Campaign, scenario: Scenario,
           overlooked: Overlooked = NOTHING) -> Iterator[Stretch]:
    """The scenario's stretches in every phase in which it runs."""
    for phase in starting_phases(campaign, scenario, overlooked):
        yield from Playback(campaign, scenario, phase, overlooked).stretches()

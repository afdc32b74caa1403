"""Writes a campaign's folder: cell.toml, and the files that it names."""

import json
import math
import pickle
import sys
from collections.abc import Sequence
from dataclasses import asdict
from datetime import date
from pathlib import Path
from typing import Any

import process_checker
from campaign import ROBOT, Bodies, Campaign, Checker, Event, Item, Phase, Scenario, Waiver
from geometry import ZERO, Pose, Shape
from motion import wrap
from robot_files import centred, short, srdf, urdf

Table = dict[str, Any]

# These cut the time of a tiny campaign, and the evidence that it needs.
SETTINGS: dict[str, Table] = {
    "oracle": {"audit_share": 0},
    "search": {"shrink": False},
    "proof": {"boxes": 2000, "hunt_queries": 40, "patches": 20_000},
    "acceptance": {"min_hazards": 3, "min_clear_samples": 3},
}


def toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(assignments(value)) + " }"
    if isinstance(value, (list, tuple)):
        return "[" + ", ".join(map(toml, value)) + "]"
    return str(value) if isinstance(value, date) else json.dumps(value)


def assignments(table: Table) -> list[str]:
    return [f"{key if key.isidentifier() else json.dumps(key)} = {toml(value)}"
            for key, value in table.items() if value is not None]


def document(tables: Table) -> str:
    blocks = []
    for key, value in tables.items():
        if isinstance(value, list):
            blocks += [[f"[[{key}]]", *assignments(entry)] for entry in value]
        elif value:
            blocks.append([f"[{key}]", *assignments(value)] if isinstance(value, dict)
                          else assignments({key: value}))
    return "\n\n".join(map("\n".join, blocks)) + "\n"


def pose_keys(pose: Pose) -> Table:
    return {"xyz": pose.origin, "rpy": pose.rpy()}


def parts(shapes: list[Shape]) -> list[Table]:
    return [({"capsule": (shape.radius, length)} if length else {"sphere": shape.radius})
            | pose_keys(pose) for shape in shapes for pose, length in [centred(shape)]]


def by_short_name(table: Table) -> Table | None:
    return {short(name): value for name, value in table.items()} or None


def pair_list(pairs: list[Bodies]) -> list[list[str]] | None:
    return [sorted(bodies) for bodies in pairs] or None


def deflection_table(campaign: Campaign) -> Table | None:
    terms = campaign.deflection
    table = {key: by_short_name(value) if isinstance(value, dict) else value
             for key, value in asdict(terms).items() if value and value != ZERO}
    if terms.tip:
        table |= {"tip": short(terms.tip), "tip_xyz": (campaign.links[terms.tip].length, 0, 0)}
    if terms.booms:
        table["booms"] = {short(name): boom._asdict()
                          | {"from": ZERO, "to": (campaign.links[name].length, 0, 0)}
                          for name, boom in terms.booms.items()}
    return table or None


def robot_table(campaign: Campaign) -> Table:
    return {"name": ROBOT, "urdf": "truth.urdf",
            "model": None if campaign.is_model_fitted else "model.urdf",
            "srdf": "arm.srdf" if campaign.srdf_disabled or campaign.srdf_enabled else None,
            **pose_keys(next(iter(campaign.links.values())).origin),
            "locked": by_short_name(campaign.locked), "limits": by_short_name(campaign.limits),
            "deflection": deflection_table(campaign)}


def item_table(item: Item) -> Table:
    return {"name": item.name, **pose_keys(item.origin), "parts": parts(item.truth),
            "model": parts(item.model), "grasped_by": item.holder, "free": item.free or None,
            "mass": item.mass or None, "com": ZERO if item.mass else None}


def command(checker: Checker, *phase: str) -> list[str]:
    return [sys.executable, "-BS", process_checker.__file__, checker.name, *phase]


def checker_table(checker: Checker) -> Table:
    table = {"name": checker.name, "kind": checker.kind, "margin": checker.margin,
             "body_margins": checker.body_margins or None, "envelope": checker.envelope,
             "reading": checker.reading}
    if checker.kind == "process":
        table |= {"command": command(checker), "all_pairs": checker.form == "all"}
    return table


def event_table(event: Event) -> Table:
    return {"at": event.at, event.action: event.subject, "by": event.holder}


def scenario_table(scenario: Scenario) -> Table:
    return {"name": scenario.name, "kind": scenario.kind, "file": f"{scenario.name}.csv",
            "speed": scenario.speed if scenario.kind == "recording" else None,
            "interpolation": "linear" if scenario.is_declared_linear else None,
            "phase": None if scenario.is_set_by_phase else scenario.phase,
            "events": list(map(event_table, scenario.events)) or None}


def phase_table(campaign: Campaign, phase: Phase) -> Table:
    # The protocol does not tell a process its phase.
    changes = [f"checker.command={toml(command(checker, phase.name))}"
               for checker in campaign.checkers if checker.kind == "process"]
    changes += [f"scenario.+={toml(scenario_table(scenario))}" for scenario in campaign.scenarios
                if scenario.is_set_by_phase and scenario.phase == phase.name]
    grasps = {name: {"by": holder, **pose_keys(pose)}
              for name, (holder, pose) in phase.grasps.items()}
    return {"name": phase.name, "without": phase.without or None, "grasp": grasps or None,
            "limits": phase.limits or None, "allow": pair_list(phase.allow),
            "margin": phase.margin, "clearance": phase.clearance, "set": changes or None}


def waiver_table(waiver: Waiver, finding: str) -> Table:
    return {"finding": finding, "reason": "It is soft.",
            "max_shortfall": "any" if waiver.max_shortfall == math.inf else waiver.max_shortfall,
            "expires": date(2001 if waiver.is_expired else 2999, 1, 1),
            "phase": waiver.phase, "checker": waiver.checker}


def campaign_text(campaign: Campaign, waived: Sequence[str]) -> str:
    is_monitored = any(scenario.kind == "recording" for scenario in campaign.scenarios)
    return document({
        "seed": campaign.seed,
        "robot": [robot_table(campaign)],
        "obstacle": [item_table(item) for item in campaign.items.values() if not item.is_payload],
        "payload": [item_table(item) for item in campaign.items.values() if item.is_payload],
        "pairs": {key: pair_list(pairs) for key in ("allow", "exclude", "check")
                  if (pairs := getattr(campaign, key))},
        "pairs.rule": [{"bodies": sorted(bodies), "reason": "Close by design.", **asdict(rule)}
                       for bodies, rule in campaign.rules.items()],
        "checker": list(map(checker_table, campaign.checkers)),
        "sampler": [{"kind": kind, "count": count} for kind, count in campaign.samplers.items()],
        "phase": [phase_table(campaign, phase) for phase in campaign.phases],
        "scenario": [scenario_table(scenario) for scenario in campaign.scenarios
                     if not scenario.is_set_by_phase],
        **SETTINGS,
        "oracle": SETTINGS["oracle"] | {"clearance": campaign.clearance},
        # This monitor never slows the arm, so a recording's path is known without simulating it.
        "monitor": is_monitored and {"alarm_only": True},
        "acceptance.motion": is_monitored and {"min_threats": 0, "max_missed_thresholds": 1},
        "acceptance.waiver": [waiver_table(campaign.waiver, finding) for finding in waived
                              if campaign.waiver]})


def motion_text(scenario: Scenario) -> str:
    columns = {"time": scenario.times}
    for name, column in scenario.columns.items():
        columns[name] = list(map(wrap, column)) if name in scenario.wrapped else column
    columns |= {f"{name}_velocity": column for name, column in scenario.velocities.items()}
    rows = [columns.keys(), *zip(*columns.values())]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def write(campaign: Campaign, folder: Path, waived: Sequence[str] = ()) -> None:
    """`waived` has the identifiers of the findings that the campaign's waiver stands for."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "cell.toml").write_text(campaign_text(campaign, waived))
    (folder / "truth.urdf").write_text(urdf(campaign, is_model=False))
    (folder / "model.urdf").write_text(urdf(campaign, is_model=True))
    (folder / "arm.srdf").write_text(srdf(campaign))
    for scenario in campaign.scenarios:
        (folder / f"{scenario.name}.csv").write_text(motion_text(scenario))
    (folder / process_checker.CAMPAIGN_FILE).write_bytes(pickle.dumps(campaign))

"""Draws what is claimed and tested: models, pairs, checkers, samplers and waivers."""

import math

import numpy as np

from campaign import Bodies, Campaign, Checker, Item, Link, Rule, Waiver
from cell import Cell
from dice import Dice
from geometry import Shape
from hazards import Hazards, draw
from pairs import Pair, list_pairs

TRIAL_POSES = 100


def bodies_of(campaign: Campaign) -> list[Link | Item]:
    bodies: list[Link | Item] = [*campaign.links.values(), *campaign.items.values()]
    return [body for body in bodies if body.truth]


def nameable_pairs(campaign: Campaign) -> dict[Bodies, Pair]:
    """The pairs of all phases, less those of a link without truth, which is no body."""
    return {pair.bodies: pair for phase in campaign.phases_run
            for pair in list_pairs(Cell(campaign, phase))
            if pair.bodies <= {body.name for body in bodies_of(campaign)}}


def grown(shapes: list[Shape], by: float) -> list[Shape]:
    return [shape._replace(radius=max(shape.radius + by, 0.002)) for shape in shapes]


def forget_truth(dice: Dice, campaign: Campaign) -> None:
    """Leaves a link with its model alone. Such a model would join any body that it is fixed to."""
    cells = [Cell(campaign, phase) for phase in campaign.phases_run]
    loose = [link for link in campaign.links.values()
             if link.truth and link.name not in campaign.deflection.booms
             and all(cell.moves(link.name) and all(cell.moves(name) for name in cell.links
                                                   if cell.links[name].parent == link.name)
                     for cell in cells)
             and not any(event.holder == link.name for scenario in campaign.scenarios
                         for event in scenario.events)]
    if loose and sum(bool(link.truth and link.length) for link in campaign.links.values()) > 1:
        link = dice.choice(loose)
        link.model, link.truth = link.truth, []


def spoil_model(dice: Dice, campaign: Campaign, body: Link | Item) -> None:
    """Shrinks a model or drops a shape. A waiver, or margins for its pairs, may make up for it."""
    loss = dice.size(0.004, 0.06)
    body.model = body.model[:-1] if dice.chance(0.3) else grown(body.truth, -loss)
    remedy = dice.weighted({"none": 4, "waiver": 4, "rules": 2.5})
    if remedy == "waiver":
        most = math.inf if dice.chance(0.2) else dice.size(0.005, 1)
        campaign.waiver = Waiver(body.name, most, is_expired=dice.chance(0.15))
    elif remedy == "rules":
        campaign.rules = {bodies: Rule(margin=loss * dice.uniform(0.8, 2))
                          for bodies, pair in nameable_pairs(campaign).items()
                          if body.name in bodies and not pair.is_assumed_allowed}


def draw_models(dice: Dice, campaign: Campaign) -> None:
    room = dice.choice((0.0, 0.0, 0.0005, 0.002))
    for body in bodies_of(campaign):
        body.model = grown(body.truth, room)
    if dice.chance(0.06):
        campaign.is_model_fitted = True
    elif dice.chance(0.08):
        forget_truth(dice, campaign)
    if dice.chance(0.4):
        spoil_model(dice, campaign, dice.choice(bodies_of(campaign)))


def draw_pair_lists(dice: Dice, campaign: Campaign, has_new_keys: bool) -> None:
    """Gives some pairs an entry in the SRDF or in [pairs], true or not."""
    pairs = nameable_pairs(campaign)
    marks_neighbours = dice.chance(0.5)  # As MoveIt's setup assistant does.
    for bodies, pair in pairs.items():
        of_links = bodies <= campaign.links.keys()
        if pair.is_assumed_allowed:
            entry = dice.weighted({"": 3, "allow": 0.7, "check": 0.4 * has_new_keys,
                                   "enable": 0.4 * of_links,
                                   "Adjacent": 20 * (of_links and marks_neighbours)})
        else:
            entry = dice.weighted({"": 3 * len(pairs) + 2, "allow": 0.4, "exclude": 0.8,
                                   "rule": 1.5, "phase allow": 0.5 * bool(campaign.phases),
                                   "Never": 2 * of_links, "Adjacent": 3 * of_links,
                                   "Always": 2 * of_links})
        add_entry(dice, campaign, bodies, entry)


def add_entry(dice: Dice, campaign: Campaign, bodies: Bodies, entry: str) -> None:
    lists = {"allow": campaign.allow, "exclude": campaign.exclude, "check": campaign.check,
             "enable": campaign.srdf_enabled}
    if entry in lists:
        lists[entry].append(bodies)
    elif entry == "rule":
        rule = campaign.rules[bodies] = Rule(margin=dice.choice((0.0, dice.size(0.01, 0.1))))
        if dice.chance(0.5):
            rule.clearance = dice.size(0.003, 0.03)
        if campaign.deflection.is_given and dice.chance(0.3):
            rule.deflection = dice.size(0.001, 0.02)
    elif entry == "phase allow":
        phase = dice.choice(campaign.phases)
        if not bodies & set(phase.without):
            phase.allow.append(bodies)
    elif entry:
        campaign.srdf_disabled[bodies] = entry


def greatest_closing(dice: Dice, campaign: Campaign) -> float:
    """About the most that deflection takes from a distance."""
    cell = Cell(campaign, dice.choice(campaign.phases_run))
    hazards = Hazards(cell, draw(cell, TRIAL_POSES, dice.arrays()), TRIAL_POSES)
    return max((float(np.max(hazards.closing(pair))) for pair in list_pairs(cell)
                if not pair.is_assumed_allowed), default=0.0)


def draw_checkers(dice: Dice, campaign: Campaign) -> None:
    closing = greatest_closing(dice, campaign) if campaign.deflection.is_given else 0.0
    clearance = max(campaign.clearance, *(phase.clearance or 0 for phase in campaign.phases_run))

    def draw_margin(checker: Checker) -> float:
        if dice.chance(0.02):
            return dice.uniform(0.5, 2)  # Meant as millimetres.
        needed = clearance + (0 if checker.envelope else closing * dice.size(0.5, 3))
        return needed + dice.choice((0.0, 0.0001, 0.001, dice.size(0.001, 0.01)))

    names = ("first", "second")[:dice.weighted({1: 4, 2: 1})]
    # A phase tells the process its name through `set`, which cannot pick one of several checkers.
    allows_process = not (campaign.is_model_fitted or (campaign.phases and len(names) > 1))
    kinds = {"runtime": 5.0, "fcl": 1.0, "process": 3.0 * allows_process}
    for name in names:
        checker = Checker(name, dice.weighted(kinds))
        if checker.kind == "process":
            checker.form = dice.choice(("hit", "distance", "nearest", "all"))
            checker.conduct = dice.weighted({"honest": 7, "flaky": 2, "always": 1})
            checker.band = dice.size(1e-5, 1e-3) if checker.conduct == "flaky" else 0.0
        else:
            checker.envelope = dice.chance(0.35)
        checker.margin = draw_margin(checker)
        if dice.chance(0.1):
            checker.body_margins[dice.choice(bodies_of(campaign)).name] = dice.size(0.002, 0.06)
        campaign.checkers.append(checker)
    for phase in campaign.phases:
        if dice.chance(0.2):
            phase.margin = draw_margin(dice.choice(campaign.checkers))


def draw_samplers(dice: Dice, campaign: Campaign) -> None:
    # A process in Python answers about a hundred times as slowly as the others.
    is_slow = any(checker.kind == "process" for checker in campaign.checkers)
    campaign.samplers[dice.weighted({"random": 3, "sobol": 1})] = 400 if is_slow else 3000
    is_flaky = any(checker.conduct == "flaky" for checker in campaign.checkers)
    if dice.chance(0.8 if is_flaky else 0.1):
        campaign.samplers[dice.choice(("hunt", "hunt", "boundary"))] = 400


def narrow_waiver(dice: Dice, campaign: Campaign) -> None:
    if campaign.waiver and campaign.phases and dice.chance(0.4):
        campaign.waiver.phase = dice.choice(campaign.phases).name
    if campaign.waiver and dice.chance(0.4):
        campaign.waiver.checker = dice.choice(campaign.checkers).name

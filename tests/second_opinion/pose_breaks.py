"""Looks among uniform configurations for a hazard without an alarm."""

import math
from collections.abc import Iterator

import numpy as np

from answers import margin, model_distance
from campaign import Checker, Waiver
from cell import Cell, Configuration
from geometry import Number, least
from hazards import SLACK, Flags, Hazards, draw
from kinds import Kind
from pairs import Pair, list_pairs

POSES = 2500
# The chance, at most, that a run's samples hold none of the misses that it is blamed for.
CHANCE = 1e-6
# Metres. A slip's depth needs to exceed rounding only, since its answer is known and not derived.
SLIP_SLACK = 1e-8


def misses_needed(samples: int) -> int:
    """How many of the reference's poses must be misses, for a run to be bound to find one.

    The two sets of poses are drawn alike. So k misses all fall among the reference's with a chance
    of at most (POSES / (POSES + samples))^k, whatever the true share of misses is.
    """
    return math.ceil(math.log(CHANCE) / math.log(POSES / (POSES + samples)))


def waiver_of(cell: Cell, checker: Checker) -> Waiver | None:
    waiver = cell.campaign.waiver
    is_valid = (waiver and not waiver.is_expired and waiver.phase in (None, cell.phase.name)
                and waiver.checker in (None, checker.name))
    return waiver if is_valid else None


class Survey:
    """The hazards of one phase in uniform poses, and what each checker makes of them."""

    def __init__(self, cell: Cell):
        self.cell, self.pairs = cell, list_pairs(cell)
        self.q = draw(cell, POSES, np.random.default_rng(cell.campaign.seed))
        self.hazards = Hazards(cell, self.q, POSES)
        models = cell.models(self.hazards.poses)
        self.distances = {pair.bodies: model_distance(cell, pair, models) for pair in self.pairs}
        self.nominal = {pair.bodies: self.hazards.nominal(pair) for pair in self.pairs}
        self.worst_case = {pair.bodies: self.hazards.worst_case(pair) for pair in self.pairs}

    def _gap(self, checker: Checker, pair: Pair) -> Number:
        return self.distances[pair.bodies] - margin(self.cell, checker, pair)

    def _least_gap(self, checker: Checker) -> Number:
        return least(self._gap(checker, pair) for pair in self.pairs if pair.is_surely_checked)

    def misses(self, checker: Checker, is_proof: bool) -> Iterator[tuple[Pair, Flags]]:
        """For each pair, the poses in which it is missed and no waiver covers that."""
        waiver = None if is_proof else waiver_of(self.cell, checker)
        for pair in self.pairs:
            # The program may have its own checkers check a pair that it finds wrongly allowed, or
            # flexing, and a proof may assume that of any. Our process is known to skip them.
            is_ignored = checker.kind == "process" and not is_proof and not pair.is_surely_checked
            gap = math.inf if is_ignored else self._gap(checker, pair)
            # The size of an allowance is the checker's own affair, but none helps if it is blind.
            hazard = self.nominal[pair.bodies] | (
                self.worst_case[pair.bodies] & (gap == math.inf if checker.envelope else True))
            missed = hazard & (gap > SLACK)
            if checker.form != "all":  # Its alarm for another pair masks the miss for good.
                missed &= self._least_gap(checker) > SLACK
            if waiver and waiver.body in pair.bodies:
                missed &= self._shortfall(checker, pair) > waiver.max_shortfall + SLACK
            yield pair, missed

    def _shortfall(self, checker: Checker, pair: Pair) -> Number:
        is_known = checker.form == "all" or (checker.form == "nearest" and Kind.WAIVER_SHORTFALL
                                             not in self.cell.overlooked)
        own = self._gap(checker, pair)
        return own if is_known else least((own, self._least_gap(checker)))

    def find_break(self, checker: Checker, is_proof: bool, needed: int) -> str | None:
        # A proof covers the model and the margins, and not the checker's code.
        if checker.conduct == "always" and not is_proof:
            return None
        by_pair = list(self.misses(checker, is_proof))
        count = np.any([missed for _, missed in by_pair], axis=0).sum()
        if count < needed:
            return None
        pair, missed = max(by_pair, key=lambda entry: int(entry[1].sum()))
        q = {name: float(values[missed.argmax()]) for name, values in self.q.items()}
        return f"{count} of {POSES} poses are missed, such as {pair.a} and {pair.b} at {q}"

    def always_alarms(self, checker: Checker) -> bool:
        if Kind.ALWAYS_ALARMS in self.cell.overlooked or self.cell.campaign.is_model_fitted:
            return False
        if checker.conduct == "always":
            return any(pair.is_surely_checked for pair in self.pairs)
        return bool(np.all(self._least_gap(checker) < -SLACK - checker.band))


def judge_slips(cell: Cell, slips: list[Configuration]) -> str | None:
    """Looks for a hazard among the poses that a flaky checker is on record as calling free."""
    if not slips or Kind.FIRST_ANSWER in cell.overlooked:
        return None
    q = {name: np.array([slip[name] for slip in slips]) for name in cell.ranges}
    hazards, waiver = Hazards(cell, q, len(slips)), cell.campaign.waiver
    for pair in list_pairs(cell):
        if pair.is_surely_checked and not (waiver and waiver.body in pair.bodies):
            if (found := hazards.nominal(pair, SLIP_SLACK)).any():
                return f"it answered free for {pair.a} and {pair.b} at {slips[found.argmax()]}"
    return None

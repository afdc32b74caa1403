"""The generator's random draws."""

import math
import random
from collections.abc import Iterable, Mapping
from typing import TypeVar

import numpy as np

from geometry import Vector, unit

T = TypeVar("T")


class Dice(random.Random):
    def chance(self, share: float) -> bool:
        return self.random() < share

    def pick(self, options: Iterable[T]) -> T:
        return self.choice(list(options))

    def weighted(self, weights: Mapping[T, float]) -> T:
        return self.choices(list(weights), list(weights.values()))[0]

    def some(self, options: Iterable[T], share: float) -> list[T]:
        """Each option with this chance, and at least one if there are any."""
        listed = list(options)
        chosen = [each for each in listed if self.chance(share)]
        return [self.choice(listed)] if listed and not chosen else chosen

    def size(self, low: float, high: float) -> float:
        """Every order of magnitude is as likely as another."""
        return math.exp(self.uniform(math.log(low), math.log(high)))

    def sign(self) -> float:
        return self.choice((-1.0, 1.0))

    def direction(self) -> Vector:
        return unit((self.gauss(0, 1), self.gauss(0, 1), self.gauss(0, 1)))

    def arrays(self) -> np.random.Generator:
        return np.random.default_rng(self.getrandbits(64))

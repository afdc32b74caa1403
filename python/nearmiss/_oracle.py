"""The exact oracle, on NumPy arrays."""

import operator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._supervision import supervised

# One thread does so few at once, and sooner than a person could want to stop it.
_SHORT_BATCH = 512


@dataclass(frozen=True, eq=False)
class EnvelopeTruth:
    """The oracle's answers in one envelope, with an entry for each configuration."""

    distance: NDArray[np.float64]
    """The least over the pairs, at most the cap. In the worst case, less the deflection bound."""
    hazard: NDArray[np.bool_]
    """Whether some pair is within its clearance. It does not depend on the cap."""
    pair: NDArray[np.int32]
    """The nearest pair, as an index into `Cell.pairs`; -1 where the distance is capped."""
    hazards: NDArray[np.int64]
    """A row of (configuration, pair) for every pair that is a hazard."""


@dataclass(frozen=True, eq=False)
class Truth(EnvelopeTruth):
    """The oracle's nominal answers, and in `worst_case` those with deflection."""

    worst_case: EnvelopeTruth


@dataclass(frozen=True, eq=False)
class Measurement:
    """One pair in one configuration."""

    distance: float
    """With no cap. It is 0 exactly when the bodies touch or overlap."""
    deflection: float
    """No allowed deflection brings the bodies closer by more than this."""
    hazard: bool
    worst_case_hazard: bool
    points: NDArray[np.float64]
    """2 × 3: each body's nearest point, in the world. In contact, a common point."""


class Oracle:
    """The exact test of a cell's true shapes; get it as `cell.oracle`.

    Touching is contact, and distances are right to a nanometre. Queries release the GIL, and any
    number of threads may make them at once.
    """

    def __init__(self, cell: _native.Cell, joints: list[str], pairs: list[tuple[str, str]]) -> None:
        self._joints, self._pairs = tuple(joints), tuple(pairs)
        with supervised() as supervisor:
            self._oracle = _native.Oracle(cell, supervisor)

    def query(self, q: ArrayLike, cap: float | None = None, *, threads: int | None = None) -> Truth:
        """Judges N × J configurations, or one, in which case the answers are scalars.

        Distances above `cap` are given as `cap`. A higher one is slower, and `math.inf` is none.
        The default is the campaign's `oracle.distance_cap`. The answers do not depend on the
        number of `threads`, which is by default that of the cores.
        """
        rows = self._configurations(q)
        oracle = self._oracle if cap is None else self._oracle.with_cap(float(cap))
        values = rows.reshape(-1).data
        if rows.size <= _SHORT_BATCH * len(self._joints) and threads is None:
            nominal, worst_case = oracle.query(values, None)
        else:
            with supervised(threads) as supervisor:
                nominal, worst_case = oracle.query(values, supervisor)
        return Truth(**_arrays(nominal, rows.shape[:-1]),
                     worst_case=EnvelopeTruth(**_arrays(worst_case, rows.shape[:-1])))

    def measure(self, q: ArrayLike, pair: int | tuple[str, str]) -> Measurement:
        """Measures one pair: an index into `Cell.pairs`, or two bodies' names in either order."""
        row = self._configurations(q)
        if row.ndim != 1:
            raise ValueError(f"q has the shape {row.shape}; measure takes one configuration")
        is_swapped = False
        if isinstance(pair, (tuple, list)):
            a, b = pair
            is_swapped = (b, a) in self._pairs
            if not is_swapped and (a, b) not in self._pairs:
                raise ValueError(f"{a} and {b} are not among cell.pairs; they may be misspelt, "
                                 "allowed to touch, or rigidly joined")
            pair = self._pairs.index((b, a) if is_swapped else (a, b))
        distance, deflection, hazard, worst_case_hazard, p_a, p_b = self._oracle.measure(
            row.tolist(), operator.index(pair))
        return Measurement(distance, deflection, hazard, worst_case_hazard,
                           np.array([p_b, p_a] if is_swapped else [p_a, p_b]))

    def _configurations(self, q: ArrayLike) -> NDArray[np.float64]:
        rows = np.require(q, np.float64, ["C", "A", "E"])
        joints = len(self._joints)
        if rows.ndim not in (1, 2) or rows.shape[-1] != joints:
            raise ValueError(f"q has the shape {rows.shape}; expected (N, {joints}) or "
                             f"({joints},), with a value for each of cell.joints")
        if not np.isfinite(rows).all():
            first = int(np.flatnonzero(~np.isfinite(rows))[0])
            raise ValueError(f"q has {rows.flat[first]} for {self._joints[first % joints]} in row "
                             f"{first // joints}; expected a finite value")
        return rows


def _arrays(columns: dict[str, bytearray], shape: tuple[int, ...]) -> dict[str, Any]:
    def column(name: str, kind: type[Any]) -> Any:
        return np.frombuffer(columns[name], kind).reshape(shape)[()]

    return {"distance": column("distance", np.float64), "hazard": column("hazard", np.bool_),
            "pair": column("pair", np.int32),
            "hazards": np.frombuffer(columns["hazards"], np.int64).reshape(-1, 2)}

"""The rows of a log, as arrays."""

import enum
import threading
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from . import _native

# HDF5 serves one thread at a time. Hold this from opening a log until it is closed.
LOG_LOCK = threading.RLock()


class Outcome(enum.IntEnum):
    """What the oracle and the checker said of one sample. A false negative is a miss."""

    TRUE_NEGATIVE = 0
    TRUE_POSITIVE = 1
    FALSE_POSITIVE = 2
    FALSE_NEGATIVE = 3
    CHECKER_FAILED = 4


@dataclass(frozen=True, eq=False)
class EnvelopeSamples:
    """The answers in one envelope, with an entry for each row. docs/log.md describes each."""

    outcome: NDArray[np.uint8]
    """Values of `Outcome`."""
    oracle_distance: NDArray[np.float64]
    checker_distance: NDArray[np.float64]
    """NaN where the checker gave none."""
    oracle_pair: NDArray[np.int32]
    """An index into `Samples.pairs`, or -1."""
    checker_pair: NDArray[np.int32]


@dataclass(frozen=True, eq=False)
class Samples:
    """Rows of a log, column by column."""

    q: NDArray[np.float64]
    """N × J: exactly the values that were judged."""
    sampler: NDArray[np.int32]
    """The place of each row's sampler in the campaign."""
    nominal: EnvelopeSamples
    worst_case: EnvelopeSamples
    pairs: list[tuple[str, str]]

    def __len__(self) -> int:
        return len(self.sampler)

    def __repr__(self) -> str:
        return f"<nearmiss.Samples: {len(self):,} rows of {self.q.shape[1]} joints>"


class LogFile:
    """It is open only while it is read, so other programs and later runs may have it."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self._identity = self._identify()

    def read(self, rows: slice, part: int, joints: int) -> Samples:
        with LOG_LOCK:
            if self._identify() != self._identity:
                raise RuntimeError(f"{self.path}: it has changed since this result was made; "
                                   "read it again with nearmiss.read_log")
            log = _native.Log(self.path)
            try:
                start, stop, _ = rows.indices(log.rows(part))
                columns = log.samples(start, max(stop - start, 0), part)
            finally:
                del log
        return Samples(np.frombuffer(columns["q"]).reshape(-1, joints),
                       np.frombuffer(columns["sampler"], np.int32), _envelope(columns["nominal"]),
                       _envelope(columns["worst_case"]), columns["pairs"])

    def _identify(self) -> tuple[int, int, int]:
        status = self.path.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns


def _envelope(columns: dict[str, bytearray]) -> EnvelopeSamples:
    return EnvelopeSamples(
        np.frombuffer(columns["outcome"], np.uint8), np.frombuffer(columns["oracle_distance"]),
        np.frombuffer(columns["checker_distance"]), np.frombuffer(columns["oracle_pair"], np.int32),
        np.frombuffer(columns["checker_pair"], np.int32))

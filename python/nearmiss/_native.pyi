"""The compiled module, python/bindings/module.cc. Arrays cross as bytes."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Protocol

version: str

# The summary for people, the JSON, the reason for a stop, and the folder.
RunResult = tuple[str, str, str, Path]
# The summary, the JSON, the page, and each pair's part, bodies, status and witness.
ProofResult = tuple[str, str, Path, list[tuple[str, str, str, str, list[float]]]]
Answer = bool | float | list[tuple[float, str, str]]
Point = tuple[float, float, float]


class InputError(ValueError):
    """Bad input. The message names the file, the place and the cause."""


class Listener(Protocol):
    def warn(self, warning: str, /) -> None: ...
    def show(self, step: str, share: float | None, detail: str, /) -> None: ...


class Checker(Protocol):
    name: str
    all_pairs: bool
    nominal: Callable[[bytearray, int], list[Answer]]
    worst_case: Callable[[bytearray, int], list[Answer]] | None


class Supervisor:
    def __init__(self, listener: Listener, threads: int, /) -> None: ...


class Source:
    def __init__(self, file: Path | str, srdf: Path | None, model: Path | None,
                 geometry: str | None, xacro_arguments: Sequence[str],
                 overlays: Sequence[tuple[str, Path]], /) -> None: ...


class Cell:
    def __init__(self, source: Source, phase: str, by: Supervisor, /) -> None: ...
    def describe(self) -> dict[str, Any]: ...
    def draw(self, count: int, seed: int, /) -> bytearray: ...


class Oracle:
    def __init__(self, cell: Cell, by: Supervisor, /) -> None: ...
    def with_cap(self, cap: float, /) -> Oracle: ...

    def query(self, q: memoryview, by: Supervisor | None,
              /) -> tuple[dict[str, bytearray], dict[str, bytearray]]: ...

    def measure(self, q: Sequence[float], pair: int,
                /) -> tuple[float, float, bool, bool, Point, Point]: ...


class Log:
    def __init__(self, run: Path, /) -> None: ...
    def result(self) -> RunResult: ...
    def rows(self, part: int, /) -> int: ...
    def samples(self, first: int, count: int, part: int, /) -> dict[str, Any]: ...


def inspect(source: Source, by: Supervisor, /) -> str: ...
def report(run: Path, out: Path | None, pdf: bool, by: Supervisor, /) -> RunResult: ...
def prove(source: Source, out: Path | None, by: Supervisor, /) -> ProofResult: ...


def run(source: Source, checker: Checker | None, out: Path | None, overwrite: bool, resume: bool,
        time_limit: float | None, by: Supervisor, /) -> RunResult: ...


def study(source: Source, checker: Checker | None, key: str, values: Sequence[str],
          out: Path | None, overwrite: bool, time_limit: float | None, by: Supervisor,
          /) -> tuple[str, str, str, Path, int | None]: ...


def fit(source: Source, out: Path, repair: bool, by: Supervisor,
        /) -> tuple[str, str, Path, bool, ProofResult]: ...

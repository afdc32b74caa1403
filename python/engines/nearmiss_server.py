"""Answers nearmiss for any engine. The other side is oracles/external/engine_checker.cc.

Two lines of JSON come first: the user's scene, or "", and the cell. All that follows is doubles in
the machine's order, and the answers go to descriptor 3. A request is its kind and one argument:

  CHECK     n, and n configurations. For each: a count, and as many of (body, body, distance).
  DISTANCE  a pair, a configuration and a floor. The pair's distance, or a bound on it that is
            below the floor.
  POSES     0, and a configuration. A length, and that much JSON.
  FACTS     0. The same.
"""

from __future__ import annotations

import json
import os
import platform
import runpy
import sys
import tempfile
from abc import ABC, abstractmethod
from array import array
from functools import lru_cache
from time import monotonic
from typing import Any, BinaryIO, Callable, Iterable, Sequence

from nearmiss_cell import Cell, Frame, Pose, SetupError

CHECK, DISTANCE, POSES, FACTS = range(4)
ANSWER_CHANNEL = 3
# Seconds. A slow batch is answered in pieces, so that it is not taken for a hang.
LONGEST_SILENCE = 0.1
# The distance of a contact for which the engine gives none.
HIT = float("-inf")


class Scene(ABC):
    """The cell in one engine. A state is a configuration in the engine's own joints."""

    @abstractmethod
    def version(self) -> str: ...

    @abstractmethod
    def states(self, values: array[float]) -> Iterable[Any]:
        """One for each configuration in the values."""

    @abstractmethod
    def contacts(self, state: Any) -> dict[tuple[int, int], float]:
        """By the two bodies. It has all those within their margin, and may have more."""

    @abstractmethod
    def distance(self, state: Any, a: int, b: int) -> float:
        """Infinite if a body has no shapes."""

    def bound_below(self, state: Any, a: int, b: int, floor: float) -> float | None:
        """An upper bound on `distance`, if one below the floor is quickly found."""
        return None

    @abstractmethod
    def poses(self, state: Any) -> list[tuple[Frame, Pose]]: ...

    @abstractmethod
    def skips(self, a: int, b: int) -> str | None:
        """Why it never looks at these two bodies; None if it does, or if one has no shapes."""


def build_own(file: str, cell: Cell) -> Any:
    """What the `build` of the user's file returns."""
    sys.path.insert(0, os.path.dirname(file))
    build = runpy.run_path(file).get("build")
    if not callable(build):
        raise SetupError(f"{file} defines no function build(cell)")
    return build(cell.described)


def facts_of(scene: Scene, cell: Cell) -> dict[str, Any]:
    skipped, unskipped = [], []
    for index, pair in enumerate(cell.described["pairs"]):
        reason = scene.skips(*pair["bodies"])
        if reason and not pair["excluded"]:
            skipped.append([index, reason])
        elif pair["excluded"] and not reason:
            unskipped.append(index)
    return {"build": f"{scene.version()}, Python {platform.python_version()}",
            "skipped": skipped, "unskipped": unskipped, "notes": cell.notes}


def send(channel: BinaryIO, data: bytes) -> None:
    channel.write(data)
    channel.flush()


def send_json(channel: BinaryIO, value: Any) -> None:
    text = json.dumps(value).encode()
    send(channel, array("d", [len(text)]).tobytes() + text)


def check(scene: Scene, values: array[float], channel: BinaryIO) -> None:
    answers: list[float] = []
    due = monotonic() + LONGEST_SILENCE
    for contacts in map(scene.contacts, scene.states(values)):
        if contacts:
            answers.append(len(contacts))
            for (a, b), distance in contacts.items():
                answers += a, b, distance
        else:
            answers.append(0.0)
        if monotonic() > due:
            send(channel, array("d", answers).tobytes())
            answers.clear()
            due = monotonic() + LONGEST_SILENCE
    send(channel, array("d", answers).tobytes())


def load(engine: str, make: Callable[[Cell, str, str], Scene], cell: Cell, own: str) -> Scene:
    try:
        with tempfile.TemporaryDirectory(prefix="nearmiss-") as folder:
            return make(cell, own, folder)
    except ModuleNotFoundError as error:
        raise SetupError(f"{sys.executable} has no module {error.name}; install it there, or set "
                         f"checker.python to a Python that has {engine}, as with "
                         "--set checker.python=.venv/bin/python") from error


def serve(engine: str, make: Callable[[Cell, str, str], Scene]) -> None:
    """`make` takes the cell, the user's scene or "", and a folder that lasts while it runs."""
    requests, channel = sys.stdin.buffer, os.fdopen(ANSWER_CHANNEL, "wb")
    own = json.loads(requests.readline())
    cell = Cell(json.loads(requests.readline()))
    try:
        scene = load(engine, make, cell, own)
    except SetupError as error:
        # Only the first process is asked for its facts. Any other has failed.
        if array("d", requests.read(16))[:1] != array("d", [FACTS]):
            raise
        send_json(channel, {"error": str(error)})
        return

    def state_of(q: Sequence[float]) -> Any:
        return next(iter(scene.states(array("d", q))))

    @lru_cache(maxsize=256)  # Each envelope asks.
    def distance(q: tuple[float, ...], a: int, b: int) -> float:
        return scene.distance(state_of(q), a, b)

    def distance_above(pair: int, q: tuple[float, ...], floor: float) -> float:
        a, b = cell.described["pairs"][pair]["bodies"]
        bound = scene.bound_below(state_of(q), a, b, floor) if floor > 0 else None
        return distance(q, a, b) if bound is None else bound

    while head := requests.read(16):
        kind, argument = map(int, array("d", head))
        rows = {CHECK: argument, FACTS: 0}.get(kind, 1)
        values = array("d", requests.read(8 * rows * cell.joint_count))
        if kind == CHECK:
            check(scene, values, channel)
        elif kind == DISTANCE:
            (floor,) = array("d", requests.read(8))
            send(channel, array("d", [distance_above(argument, tuple(values), floor)]).tobytes())
        elif kind == POSES:
            send_json(channel, [[frame.name, list(pose), frame.is_of_model]
                                for frame, pose in scene.poses(state_of(values))])
        else:
            send_json(channel, facts_of(scene, cell))

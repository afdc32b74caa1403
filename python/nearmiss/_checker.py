"""Turns any callable into the checker that the compiled module asks."""

import reprlib
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native

Check = Callable[[NDArray[np.float64]], object]


class Checker:
    """Both functions take a batch of configurations, as bytes, and the number of joints."""

    nominal: Callable[[bytearray, int], list["_native.Answer"]]
    worst_case: Callable[[bytearray, int], list["_native.Answer"]] | None

    def __init__(self, check: Check, worst_case: Check | None, *, batch: bool, all_pairs: bool,
                 name: str | None) -> None:
        for function in [check] if worst_case is None else [check, worst_case]:
            if not callable(function):
                raise TypeError(f"the checker {reprlib.repr(function)} is not callable; name an "
                                'engine or a built-in one as in checker="mujoco", and give a '
                                'scene as in checker={"scene": model}')
        ask = _ask_at_once if batch else _ask_in_turn
        self.nominal = partial(ask, check)
        self.worst_case = None if worst_case is None else partial(ask, worst_case)
        self.all_pairs = bool(all_pairs)
        self.name: str = name or str(getattr(check, "__name__", type(check).__name__))


def _ask_in_turn(check: Check, values: bytearray, joints: int) -> list["_native.Answer"]:
    answers = []
    for row in np.frombuffer(values).reshape(-1, joints):
        try:
            answers.append(_answer(check(row.copy())))
        except Exception as error:
            if hasattr(error, "add_note"):  # From Python 3.11.
                error.add_note(f"nearmiss was asking the checker about q = {row.tolist()}")
            raise
    return answers


def _ask_at_once(check: Check, values: bytearray, joints: int) -> list["_native.Answer"]:
    q = np.frombuffer(values).reshape(-1, joints)
    count = len(q)
    batch: Any = check(q)
    if hasattr(batch, "__array__"):
        batch = np.asarray(batch)
        if batch.shape != (count,) or batch.dtype.kind not in "bfO":
            raise TypeError(f"the checker gave an array of {batch.dtype} with the shape "
                            f"{batch.shape}; expected bools or floats with the shape ({count},)")
        batch = batch.tolist()
    if not isinstance(batch, (list, tuple)) or len(batch) != count:
        raise TypeError(f"the checker gave {reprlib.repr(batch)} for a batch of {count}; expected "
                        "an array or a list, with one answer for each configuration")
    return [_answer(answer) for answer in batch]


def _answer(answer: Any) -> "_native.Answer":
    if isinstance(answer, (bool, float)):
        return answer
    plain = _scalar(answer)
    if isinstance(plain, (bool, float)):
        return plain
    # `max(d, 0)` gives the integer 0. Any other may be a flag or a count of contacts, which would
    # pass for a distance of metres.
    if isinstance(plain, int):
        if plain == 0:
            return 0.0
        raise TypeError(f"the checker gave the integer {plain}, which could mean a hit or a "
                        "distance; return a bool or a float")
    if isinstance(answer, (list, tuple)):
        is_one = len(answer) == 3 and isinstance(answer[1], str)
        return [_named_distance(entry) for entry in ([answer] if is_one else answer)]
    raise TypeError(f"the checker gave {reprlib.repr(answer)}; expected a bool, a distance, or a "
                    "list of (distance, body, body)")


def _named_distance(entry: Any) -> tuple[float, str, str]:
    if isinstance(entry, (list, tuple)) and len(entry) == 3:
        distance, a, b = _scalar(entry[0]), entry[1], entry[2]
        is_number = isinstance(distance, (int, float)) and not isinstance(distance, bool)
        if is_number and isinstance(a, str) and isinstance(b, str):
            return float(distance), a, b
    raise TypeError(f"the checker's list has {reprlib.repr(entry)}; expected (distance, body, "
                    "body), with the bodies' names")


def _scalar(value: Any) -> Any:
    """Unwraps a scalar of NumPy, or of a library of tensors."""
    return value.item() if getattr(value, "ndim", None) == 0 else value

"""Shows the warnings and the progress of a long call."""

import operator
import os
import shutil
import sys
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

from . import _native

_QUIET_SECONDS = 1.0  # A quicker call shows no progress.
_REDRAW_SECONDS = 0.25


class NearmissWarning(UserWarning):
    """What the program would print after "warning:"."""


class Listener:
    """Keeps one line of progress on stderr, if a person is watching."""

    def __init__(self) -> None:
        is_terminal = sys.stderr is not None and sys.stderr.isatty()
        self._is_watched = is_terminal or "ipykernel" in sys.modules
        self._next_draw = time.monotonic() + _QUIET_SECONDS
        self._width = 0

    def warn(self, warning: str) -> None:
        self.clear()
        # It should point at the user's line.
        level, package = 1, os.path.dirname(__file__)
        frame: FrameType | None = sys._getframe()
        while frame is not None and os.path.dirname(frame.f_code.co_filename) == package:
            level, frame = level + 1, frame.f_back
        warnings.warn(_printable(warning), NearmissWarning, level)

    def show(self, step: str, share: float | None, detail: str) -> None:
        if not self._is_watched or time.monotonic() < self._next_draw:
            return
        self._next_draw = time.monotonic() + _REDRAW_SECONDS
        line = ("" if share is None else f"{int(100 * share):3}%  ") + _printable(detail or step)
        line = line[:shutil.get_terminal_size().columns - 1].ljust(self._width)
        self._width = len(line)
        print("\r" + line, end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._width > 0:
            print("\r" + " " * self._width + "\r", end="", file=sys.stderr, flush=True)
            self._width = 0


def _printable(text: str) -> str:
    """Users' names must not steer the terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


@contextmanager
def supervised(threads: int | None = None) -> Iterator[_native.Supervisor]:
    """For one call of the compiled module."""
    if threads is not None and not 1 <= operator.index(threads) <= 4096:
        raise ValueError(f"threads is {threads}; expected 1 to 4096, or None for all cores")
    listener = Listener()
    try:
        yield _native.Supervisor(listener, threads or 0)
    finally:
        listener.clear()

"""Where a campaign comes from: a file, and keyword arguments laid over it."""

import datetime
import difflib
import json
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from . import _native
from ._engine import as_table

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Source:
    """Its paths are absolute, so that it means the same after a change of directory."""

    file: Path | None = None
    srdf: Path | None = None
    model: Path | None = None
    geometry: str | None = None
    xacro_arguments: tuple[str, ...] = ()
    overlays: tuple[tuple[str, Path], ...] = ()

    def changed(self, tables: Mapping[str, object]) -> "Source":
        text = "\n".join(_entries({**tables, "checker": as_table(tables.get("checker"))}, ""))
        return replace(self, overlays=(*self.overlays, (text, Path.cwd()))) if text else self

    def native(self) -> _native.Source:
        return _native.Source(self.file or "", self.srdf, self.model, self.geometry,
                              self.xacro_arguments, self.overlays)


def absolute(path: PathLike | None) -> Path | None:
    return None if path is None else Path(path).absolute()


def refuse_misspelt(function: Callable[..., object], keys: Iterable[str]) -> None:
    """Any other keyword is taken for a campaign's key, whose error would suggest only those."""
    for key in keys:
        for meant in difflib.get_close_matches(key, function.__kwdefaults__ or {}, 1, 0.8):
            raise TypeError(f"{function.__name__} has no argument {key}; did you mean {meant}?")


def _entries(table: Mapping[str, object], prefix: str) -> list[str]:
    return [f"{_toml(str(key), prefix)} = {_toml(value, f'{prefix}{key}')}"
            for key, value in table.items() if value is not None]


def _toml(value: object, key: str) -> str:
    if isinstance(value, (np.ndarray, np.generic)):
        value = value.tolist()
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if isinstance(value, str):
        # TOML's escapes are JSON's, but that it wants one for DEL too.
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
    if isinstance(value, (int, float, datetime.date)):
        return str(value).lower()
    if isinstance(value, Mapping):
        return "{" + ", ".join(_entries(value, key + ".")) + "}"
    if isinstance(value, (list, tuple)):
        return "[" + ", ".join(_toml(item, f"{key}[{i}]") for i, item in enumerate(value)) + "]"
    hint = "; a checker that is a function is run's second argument" if callable(value) else ""
    raise TypeError(f"{key} is a {type(value).__name__}; expected text, a path, a number, a bool, "
                    f"a list or a dict{hint}")

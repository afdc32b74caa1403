"""Lets a `checker` keyword name an engine of this Python, and a scene that is in its memory."""

import atexit
import hashlib
import importlib.util
import os
import pickle
import shutil
import sys
import tempfile
from collections.abc import Mapping
from functools import cache
from pathlib import Path

_ENGINES = ("mujoco", "pybullet", "pinocchio")
_LOADER = """import pathlib, pickle

def build(cell):
    return pickle.loads(pathlib.Path(__file__).with_name("{}").read_bytes())
"""


def as_table(checker: object) -> object:
    """The value of the keyword, as a campaign file could have it."""
    if isinstance(checker, (list, tuple)):
        return [as_table(one) for one in checker]
    if isinstance(checker, str):
        checker = {"kind": checker}
    if not isinstance(checker, Mapping):
        return checker
    table = {key: value for key, value in checker.items() if value is not None}
    if not isinstance(table.get("scene", ""), (str, os.PathLike)):
        table.setdefault("kind", _engine_of(table["scene"]))
        table["scene"] = _saved(table["scene"])
    if table.get("kind") in _ENGINES and sys.executable and importlib.util.find_spec(table["kind"]):
        table.setdefault("python", sys.executable)
    return table


def _engine_of(scene: object) -> str:
    names = [type(part).__name__ for part in (scene if isinstance(scene, tuple) else [scene])]
    if names == ["MjModel"] and not isinstance(scene, tuple):
        return "mujoco"
    if names == ["Model", "GeometryModel"]:
        return "pinocchio"
    raise TypeError(f"checker.scene is a {type(scene).__name__}; expected a mujoco.MjModel, a "
                    "tuple of Pinocchio's Model and GeometryModel, or the path of a file that "
                    "defines build(cell), which is the only way for PyBullet")


def _saved(scene: object) -> Path:
    """The engine runs in other processes. The log hashes the loader, which has the data's hash."""
    data = pickle.dumps(scene)
    digest = hashlib.sha256(data).hexdigest()
    folder = _scratch_folder() / digest
    folder.mkdir(exist_ok=True)
    loader = folder / "from_memory.py"
    if not loader.exists():
        (folder / digest).write_bytes(data)
        loader.write_text(_LOADER.format(digest))
    return loader


@cache
def _scratch_folder() -> Path:
    folder = tempfile.mkdtemp(prefix="nearmiss-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)

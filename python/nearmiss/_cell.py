"""A loaded cell."""

import operator
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._display import html_table
from ._oracle import Oracle
from ._source import PathLike, Source, absolute, refuse_misspelt
from ._supervision import Listener, supervised


class Cell:
    """Robots, obstacles and payloads in one world frame. `load` makes one."""

    joints: list[str]
    """The free joints, in the order of a configuration's values."""
    lower: NDArray[np.float64]
    upper: NDArray[np.float64]
    bodies: list[str]
    pairs: list[tuple[str, str]]
    """The bodies that must not touch."""
    excluded: NDArray[np.bool_]
    """For each pair, whether the checker skips it. The oracle does not."""
    poses: dict[str, NDArray[np.float64]]
    """The named configurations."""

    def __init__(self, source: Source, phase: str) -> None:
        self._source = source
        with supervised() as supervisor:
            self._cell = _native.Cell(source.native(), phase, supervisor)
        facts = self._cell.describe()
        self._seed: int = facts["seed"]
        self.joints = [name for name, _, _ in facts["joints"]]
        self.lower = np.array([lower for _, lower, _ in facts["joints"]])
        self.upper = np.array([upper for _, _, upper in facts["joints"]])
        self.bodies = facts["bodies"]
        self.pairs = [(self.bodies[a], self.bodies[b]) for a, b, _ in facts["pairs"]]
        self.excluded = np.array([excluded for _, _, excluded in facts["pairs"]], np.bool_)
        self.poses = {name: np.array(q) for name, q in facts["poses"]}
        for warning in facts["warnings"]:
            Listener().warn(warning)

    @cached_property
    def oracle(self) -> Oracle:
        """The exact oracle. It is built when it is first used."""
        return Oracle(self._cell, self.joints, self.pairs)

    def sample(self, count: int, seed: int | None = None) -> NDArray[np.float64]:
        """Draws `count` × J values, uniformly within the joints' limits.

        If two arms hold a payload, each row is then moved onto their closed chain.
        They are those of `run(cell, random=count, seed=seed)`. The default seed is the campaign's.
        """
        seed = self._seed if seed is None else operator.index(seed)
        if operator.index(count) < 0 or not 0 <= seed < 2**63:
            raise ValueError(f"count is {count} and seed is {seed}; expected a count of at least "
                             "0, and a seed from 0 to 2**63 - 1")
        return np.frombuffer(self._cell.draw(count, seed)).reshape(count, len(self.joints))

    def trajectory(self, positions: ArrayLike, times: ArrayLike | None = None,
                   velocities: ArrayLike | None = None, accelerations: ArrayLike | None = None, *,
                   joints: Sequence[str] | None = None, **keys: object) -> dict[str, object]:
        """Makes a scenario of arrays, for `run(cell, scenario=[...])`.

        Args:
            positions: N × J values.
            times: N seconds. Without them it is a path, in straight lines.
            velocities, accelerations: N × J each. With them it is a cubic or a quintic spline.
            joints: The J names, by default `cell.joints`. Any others go in `pose`.
            keys: Other keys of a `[[scenario]]`, such as `name` or `tracking_error`. With
                `kind="checker"`, the checker is judged along it.
        """
        names = list(self.joints if joints is None else joints)
        if len(set(names)) < len(names):
            raise ValueError("joints has a name twice; expected each once")
        rows = np.shape(positions)[:1]
        columns = {} if times is None else {"time": _shaped("times", times, rows)}
        for what, suffix, values in (("positions", "", positions),
                                     ("velocities", "/velocity", velocities),
                                     ("accelerations", "/acceleration", accelerations)):
            if values is not None:
                table = _shaped(what, values, (*rows, len(names)))
                columns |= {name + suffix: column for name, column in zip(names, table.T)}
        return {"kind": "trajectory", "columns": columns, **keys}

    def inspect(self) -> str:
        """What `nearmiss inspect` prints: the joints, bodies, pairs and assumptions."""
        with supervised() as supervisor:
            return _native.inspect(self._source.native(), supervisor)

    def __repr__(self) -> str:
        return (f"<nearmiss.Cell: {len(self.joints)} joints, {len(self.bodies)} bodies, "
                f"{len(self.pairs)} pairs>")

    def _repr_html_(self) -> str:
        limits = zip(self.joints, self.lower, self.upper)
        pairs = zip(self.pairs, self.excluded)
        return (html_table("Joints", ["name", "lower (rad or m)", "upper"],
                           [[name, f"{low:.6g}", f"{high:.6g}"] for name, low, high in limits],
                           is_open=True)
                + html_table("Bodies", ["name"], [[name] for name in self.bodies])
                + html_table("Pairs", ["body", "body", "checker"],
                             [[a, b, "skips it" if skips else ""] for (a, b), skips in pairs]))


def _shaped(what: str, values: ArrayLike, shape: tuple[int, ...]) -> NDArray[np.float64]:
    array = np.array(values, np.float64)
    if array.shape != shape:
        raise ValueError(f"{what} has the shape {array.shape}; expected {shape}")
    return array


def load(file: PathLike | None = None, *, srdf: PathLike | None = None,
         model: PathLike | None = None, geometry: str | None = None,
         xacro_args: Mapping[str, object] | None = None, phase: str = "",
         **tables: object) -> Cell:
    """Reads a cell from a campaign file, from a robot's file, or from keyword arguments alone.

        load("cell.toml", checker={"margin": "5 mm"})
        load("arm.urdf", srdf="arm.srdf", model="spheres.yml")
        load(robot=[{"name": "arm", "urdf": "arm.urdf"}],
             obstacle=[{"name": "table", "box": [1, 1, 0.05], "xyz": [0, 0, -0.03]}])

    Args:
        file: A campaign file, or a robot's, for which the default campaign is made.
        srdf, model, geometry, xacro_args: With a robot's file, as on the command line.
        phase: The phase whose cell to load, if the campaign has phases.
        tables: Top-level keys of the campaign file. They change the file as a file that
            `extends` it would. Their paths lead from the current directory.

    Raises:
        InputError: For the first fault in the input.
    """
    refuse_misspelt(load, tables)
    if file is None and "robot" not in tables:
        raise TypeError("load needs a campaign file or a robot's file as its first argument, or "
                        "else robot=[{...}]")
    arguments = tuple(f"{name}:={str(value).lower() if isinstance(value, bool) else value}"
                      for name, value in (xacro_args or {}).items())
    source = Source(absolute(file), absolute(srdf), absolute(model), geometry, arguments)
    return Cell(source.changed(tables), phase)

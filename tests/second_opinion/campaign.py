"""A campaign as plain data, in SI units. The files and the reference both come from it.

Bodies have their full names, such as "arm/link1". A joint has the name of the link that it moves.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from geometry import ZERO, Pose, Shape, Vector, Z

ROBOT = "arm"
Range = tuple[float, float]
Bodies = frozenset[str]


class Mimic(NamedTuple):
    leader: str
    multiplier: float
    offset: float


@dataclass
class Link:
    """A link, and the joint that carries it. Its length, and a boom's beam, lie along its x."""

    name: str
    parent: str | None = None
    origin: Pose = Pose()
    kind: str = "fixed"
    axis: Vector = Z
    limits: Range | None = None
    mimic: Mimic | None = None
    truth: list[Shape] = field(default_factory=list)
    model: list[Shape] = field(default_factory=list)
    length: float = 0.0
    mass: float = 0.0


@dataclass
class Item:
    """An obstacle, or a payload: one that has a `holder`, or the ranges in which it is `free`."""

    name: str
    origin: Pose
    truth: list[Shape]
    model: list[Shape]
    holder: str | None = None
    free: dict[str, Range] = field(default_factory=dict)
    mass: float = 0.0

    @property
    def is_payload(self) -> bool:
        return bool(self.holder or self.free)


class Boom(NamedTuple):
    bending_stiffness: float
    torsional_stiffness: float
    diameter: float


@dataclass
class Deflection:
    """The keys of a robot's table `deflection`. The tip is the end of its link."""

    fixed: float = 0.0
    joint_error: dict[str, float] = field(default_factory=dict)
    backlash: dict[str, float] = field(default_factory=dict)
    joint_stiffness: dict[str, float] = field(default_factory=dict)
    booms: dict[str, Boom] = field(default_factory=dict)
    tip: str | None = None
    tip_force: float = 0.0
    tip_moment: float = 0.0
    gravity: Vector = ZERO
    thermal_expansion: float = 0.0
    temperature_change: float = 0.0
    temperature_gradient: float = 0.0

    @property
    def is_given(self) -> bool:
        return self != Deflection()


@dataclass
class Rule:
    margin: float | None = None
    clearance: float | None = None
    deflection: float | None = None


@dataclass
class Phase:
    name: str
    without: list[str] = field(default_factory=list)
    grasps: dict[str, tuple[str, Pose]] = field(default_factory=dict)
    limits: dict[str, Range] = field(default_factory=dict)
    allow: list[Bodies] = field(default_factory=list)
    margin: float | None = None
    clearance: float | None = None


@dataclass
class Checker:
    """A process has a `form` of answer: "hit", "distance", "nearest" or "all" pairs.

    Its `conduct` is "honest", "always" alarming, or "flaky": the first time that it sees a pose
    less than `band` inside its margin, it calls that pose free.
    """

    name: str
    kind: str
    margin: float = 0.0
    body_margins: dict[str, float] = field(default_factory=dict)
    envelope: bool = False
    form: str = "all"
    conduct: str = "honest"
    band: float = 0.0
    reading: str | None = None


@dataclass
class Waiver:
    """Stands for one waiver of each finding that involves `body`."""

    body: str
    max_shortfall: float
    is_expired: bool = False
    phase: str | None = None
    checker: str | None = None


class Event(NamedTuple):
    at: float
    action: str
    subject: str
    holder: str | None = None


@dataclass
class Scenario:
    """`columns` has the joints' real values. The file has those of `wrapped` within [-π, π]."""

    name: str
    times: list[float]
    columns: dict[str, list[float]]
    velocities: dict[str, list[float]] = field(default_factory=dict)
    wrapped: list[str] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    kind: str = "trajectory"
    speed: float = 1.0
    is_declared_linear: bool = False
    phase: str | None = None
    is_set_by_phase: bool = False  # It is in its phase's `set`, and has no key `phase`.


@dataclass
class Campaign:
    seed: int
    links: dict[str, Link]
    items: dict[str, Item] = field(default_factory=dict)
    is_model_fitted: bool = False
    locked: dict[str, float] = field(default_factory=dict)
    limits: dict[str, Range] = field(default_factory=dict)
    deflection: Deflection = field(default_factory=Deflection)
    srdf_disabled: dict[Bodies, str] = field(default_factory=dict)
    srdf_enabled: list[Bodies] = field(default_factory=list)
    allow: list[Bodies] = field(default_factory=list)
    exclude: list[Bodies] = field(default_factory=list)
    check: list[Bodies] = field(default_factory=list)
    rules: dict[Bodies, Rule] = field(default_factory=dict)
    clearance: float = 0.0
    phases: list[Phase] = field(default_factory=list)
    checkers: list[Checker] = field(default_factory=list)
    samplers: dict[str, int] = field(default_factory=dict)
    scenarios: list[Scenario] = field(default_factory=list)
    waiver: Waiver | None = None

    @property
    def phases_run(self) -> list[Phase]:
        """A campaign without phases is run as one phase that changes nothing."""
        return self.phases or [Phase("")]

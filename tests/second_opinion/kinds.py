"""The ways in which a reading of a campaign can overlook a hazard.

The reference can be told to overlook any of them. That is how it finds what hid a break.
"""

from enum import Enum


class Kind(Enum):
    PARENT_CONTACT = "a link hits its parent away from the bearing"
    SHAPELESS_LINK = "contact across a link without shapes"
    PAYLOAD_CONTACT = "a payload hits the link behind its holder"
    FALSE_ADJACENT = "a false Adjacent or Always in the SRDF"
    FLEXING = "bodies with a boom and no joint between them"
    NO_TRUTH = "a link with a model and no truth"
    GEARED_RANGE = "a geared joint beyond its motor's first turn"
    PHASE_UNLOCKS = "a phase gives a locked joint a range"
    ERROR_CHAIN = "the error of a leader that is a mimic itself"
    ERROR_SUM = "a mimic's own error adds to its leader's"
    LEADER_YIELDS = "a mimic follows its leader's yielding"
    RULE_MARGIN = "a pair's margin never reaches a bare distance"
    FIRST_ANSWER = "a checker's wrong first answer"
    ALWAYS_ALARMS = "a checker that alarms in every pose"
    WAIVER_SHORTFALL = "a waiver is held to another pair's distance"
    LATER_PHASE = "a motion in a later phase"
    PHASE_SET = "a motion that a later phase sets"
    PHASE_EVENT = "an event that enters a phase"
    LOCKED_COLUMN = "a motion of a locked joint"
    SPLINE = "a spline leaves the straight path"
    WRAPPED_LOG = "a log that wraps at π"
    RELEASE = "a payload stays where it was released"
    EVENT_CLOCK = "events on the clock of a slowed recording"
    BRIEF_EVENT = "an event between two cycles"


Overlooked = frozenset[Kind]
NOTHING: Overlooked = frozenset()
EVERYTHING: Overlooked = frozenset(Kind)

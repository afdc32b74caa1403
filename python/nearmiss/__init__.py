"""Shows whether a robot's fast collision checker can be trusted.

    cell = nearmiss.load("cell.toml")
    truth = cell.oracle.query(cell.sample(10_000))
    result = nearmiss.run(cell, my_checker, random=5000, hunt=5000)
    assert result.accepted, result.explain()

Lengths are in metres and angles in radians. docs/python.md is the manual.
"""

from . import _native
from ._cell import Cell, load
from ._commands import fit, prove, read_log, report, run
from ._native import InputError
from ._oracle import EnvelopeTruth, Measurement, Oracle, Truth
from ._results import Assumption, Counts, Finding, Fit, Fix, PairProof, Part, Proof, Result
from ._samples import EnvelopeSamples, Outcome, Samples
from ._study import Variation, VariationRow, study
from ._supervision import NearmissWarning

__version__: str = _native.version
__all__ = [
    "Assumption", "Cell", "Counts", "EnvelopeSamples", "EnvelopeTruth", "Finding", "Fit", "Fix",
    "InputError", "Measurement", "NearmissWarning", "Oracle", "Outcome", "PairProof", "Part",
    "Proof", "Result", "Samples", "Truth", "Variation", "VariationRow", "fit", "load", "prove",
    "read_log", "report", "run", "study",
]

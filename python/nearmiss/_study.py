"""`nearmiss study`, as a function."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from . import _native
from ._cell import Cell
from ._checker import Check, Checker
from ._commands import _path, _source
from ._results import Counts, Json, _Conclusion, _counts
from ._source import PathLike, _toml, refuse_misspelt
from ._supervision import supervised


@dataclass(frozen=True, eq=False)
class VariationRow:
    """One value of a study. Its counts are of the samplers that ignore the checker."""

    value: object
    """As it was given."""
    verdict: str
    """That of a run with this value: "accepted", "rejected" or "inconclusive"."""
    reason: str
    """The first against it; empty if it is accepted."""
    false_positive_rate: float | None
    """Nominal, over the random samples of all parts. The best value has the lowest."""
    details: Json = field(repr=False)
    """Its whole entry in study.json."""

    @property
    def nominal(self) -> Counts:
        return _counts(self._only_part()["nominal"])

    @property
    def worst_case(self) -> Counts:
        return _counts(self._only_part()["worst_case"])

    def _only_part(self) -> Json:
        if len(self.details.get("parts", [])) > 1:
            raise ValueError('the study has several checkers or phases; see row.details["parts"]')
        return self.details


class Variation(_Conclusion):
    """A study of one key. It is true if it finished, and a value is accepted."""

    rows: list[VariationRow]
    """In the order of the values."""
    best: VariationRow | None
    """The accepted one with the fewest false alarms."""
    stop_reason: str
    """Why it did not finish; empty if it did, or reached its time limit."""

    def __init__(self, result: tuple[str, str, str, Path, int | None],
                 values: list[object]) -> None:
        self._text, text, self.stop_reason, page, best = result
        self.summary = json.loads(text)
        self.report, self.assumptions = page.absolute(), []
        self.rows = [
            VariationRow(value, row["verdict"], row["reason"], row["false_positive_rate"], row)
            for value, row in zip(values, self.summary["rows"])]
        self.best = None if best is None else self.rows[best]

    def __bool__(self) -> bool:
        return self.best is not None and not self.stop_reason


def study(cell: Cell | PathLike, key: str, values: Iterable[object], check: Check | None = None, *,
          batch: bool = False, all_pairs: bool = False, worst_case: Check | None = None,
          checker_name: str | None = None, out: PathLike | None = None, overwrite: bool = False,
          time_limit: float | None = None, threads: int | None = None,
          **tables: object) -> Variation:
    """Judges each value of one key on the same samples, and names the best that is accepted.

    Args:
        key: A dotted path into the campaign, as for `--set`; for example "checker.margin".
        values: Numbers, text such as "5 mm", lists or dicts. A `Path` leads from the current
            directory, and a path in text from the campaign's folder.
        out: The folder for study.json, study.html and study.md; by default a new one under runs/.
        time_limit: Seconds. No value is accepted that it has not finished with by then.

    The other arguments are as for `run`.
    """
    refuse_misspelt(study, tables)
    if isinstance(values, (str, bytes)):
        raise TypeError('values is one text; give a list, as in [0, "5 mm"]')
    given = list(values)
    texts = [_toml(value.absolute() if isinstance(value, Path) else value, key) for value in given]
    checker = None
    if check is not None:
        checker = Checker(check, worst_case, batch=batch, all_pairs=all_pairs, name=checker_name)
    elif batch or all_pairs or worst_case is not None or checker_name is not None:
        raise TypeError("batch, all_pairs, worst_case and checker_name go with a function to check")
    seconds = None if time_limit is None else float(time_limit)
    with supervised(threads) as supervisor:
        return Variation(_native.study(_source(cell, tables), checker, key, texts, _path(out),
                                       overwrite, seconds, supervisor), given)

"""What `run`, `prove` and `fit` return. Each is read from the JSON that the command writes."""

import json
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._display import html_summary, html_table
from ._samples import LogFile, Samples

Json = dict[str, Any]


@dataclass(frozen=True)
class Counts:
    """The samples of one envelope, by what the oracle and the checker said of them."""

    true_negatives: int
    true_positives: int
    false_positives: int
    false_negatives: int
    """The misses."""
    masked_misses: int | None
    """None if the checker does not name all its pairs."""


@dataclass(frozen=True, eq=False)
class Finding:
    """The misses, masked ones included, of one envelope, pair and cause."""

    id: str
    envelope: str
    bodies: tuple[str, ...]
    """Two names, or none for the cause "failure"."""
    cause: str
    count: int
    masked: int | None
    shortfall: float | None
    """The extra margin that the witness needed; None if none would do, or it is not known."""
    waived: bool
    q: NDArray[np.float64] = field(repr=False)
    """The witness: its worst configuration."""
    details: Json = field(repr=False)
    """Its whole entry in summary.json."""


@dataclass(frozen=True)
class Fix:
    """One change that mends a group of findings."""

    action: str
    about: tuple[str, ...]
    """Names of bodies or joints."""
    amount: float | None
    findings: tuple[str, ...] = field(repr=False)
    """Their identifiers."""
    misses: int
    """Those that it removes, in both envelopes, masked ones included."""
    false_alarms: float | None
    """The share of the clear samples that would newly alarm; None if it is not known."""
    title: str
    detail: str = field(repr=False)
    repairable: bool
    """Whether the command in `summary["run"]["repair_command"]` applies it."""


@dataclass(frozen=True)
class Assumption:
    """Something that narrows what is judged, or takes one reading of an input out of two."""

    id: str
    kind: str
    status: str
    """It is "checked", "declared" or "open". An open one can keep a run from being accepted."""
    about: tuple[str, ...]
    text: str
    remedy: str
    campaign_lines: str
    """For an open one, the TOML that settles it."""


class _Conclusion(ABC):
    """It is true only if it passed, and shows as the program's summary."""

    summary: Json
    """The JSON file that the command wrote."""
    report: Path
    """The HTML page."""
    assumptions: list[Assumption]
    _text: str

    @abstractmethod
    def __bool__(self) -> bool:
        """Whether the command's exit code would be 0."""

    def explain(self) -> str:
        """The summary that the program prints."""
        return self._text + (f"\nReport: {self.report}" if self.report.exists() else "")

    def __str__(self) -> str:
        return self.explain()

    def __repr__(self) -> str:
        # pytest shows some 240 characters of this, so the verdict and the first reason must do.
        lines = self._text.splitlines()
        reasons = [reason["problem"] for reason in self.summary.get("reasons", [])]
        gist = f"{lines[0].partition(':')[0]}: {reasons[0]}" if reasons else lines[0]
        return f"<nearmiss.{type(self).__name__} {gist}>"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(self.explain())

    def _repr_html_(self) -> str:
        ordered = sorted(self.assumptions, key=lambda one: one.status != "open")
        return html_summary(self.explain(), bool(self)) + html_table(
            "Assumptions", ["status", "kind", "text"],
            [[one.status, one.kind, f"{one.text} {one.remedy}"] for one in ordered],
            is_open=any(one.status == "open" for one in ordered))


class Part:
    """What a run found of one checker in one phase."""

    phase: str
    """Empty without phases."""
    checker: str
    """Empty if the campaign has only one."""
    verdict: str
    joints: list[str]
    nominal: Counts
    worst_case: Counts
    findings: list[Finding]
    """The most severe first."""
    fixes: list[Fix]
    """The one that removes the most misses first."""
    scenarios: list[Json]
    """Their entries in summary.json."""

    def __init__(self, summary: Json, log: LogFile, index: int) -> None:
        self.phase, self.checker = summary.get("phase", ""), summary.get("checker", "")
        self.verdict, self.joints = summary["verdict"], summary["joints"]
        self.scenarios = summary.get("scenarios", [])
        self.nominal, self.worst_case = _counts(summary["nominal"]), _counts(summary["worst_case"])
        self.findings = [
            Finding(one["id"], one["envelope"], tuple(one["bodies"]), one["cause"], one["count"],
                    one["masked"], one["shortfall"], one["waived"], np.array(one["q"]), one)
            for one in summary["findings"]]
        self.fixes = [
            Fix(one["action"], tuple(one["about"]), one["amount"], tuple(one["findings"]),
                one["misses"], one["false_alarms"], one["title"], one["detail"], one["repairable"])
            for one in summary["fixes"]]
        self._log, self._index = log, index

    def samples(self, start: int = 0, stop: int | None = None) -> Samples:
        """Reads the log's rows, from `start` to `stop` as in a slice."""
        return self._log.read(slice(start, stop), self._index, len(self.joints))

    def __repr__(self) -> str:
        return f"<nearmiss.Part phase={self.phase!r} checker={self.checker!r}: {self.verdict}>"


class Result(_Conclusion):
    """A run. It is true if it is accepted.

    `joints`, `nominal`, `worst_case`, `scenarios` and `samples` are for a run of one part. With
    several checkers or phases, ask each of `parts`.
    """

    verdict: str
    """It is "accepted", "rejected" or "inconclusive": the worst of the parts'."""
    accepted: bool
    stop_reason: str
    """Why it did not finish; empty if it did. An unfinished run is never accepted."""
    parts: list[Part]
    findings: list[Finding]
    """Those of all the parts."""
    fixes: list[Fix]
    """Those of all the parts, part by part."""
    warnings: list[str]
    folder: Path
    log: Path

    def __init__(self, result: "_native.RunResult", log_name: str = "log.h5") -> None:
        self._text, text, self.stop_reason, folder = result
        self.summary = json.loads(text)
        self.folder = folder.absolute()
        self.log, self.report = self.folder / log_name, self.folder / "report.html"
        self.verdict, self.accepted = self.summary["verdict"], self.summary["accepted"]
        log = LogFile(self.log)
        self.parts = [Part(part, log, index)
                      for index, part in enumerate(self.summary.get("parts") or [self.summary])]
        self.findings = [finding for part in self.parts for finding in part.findings]
        self.fixes = [fix for part in self.parts for fix in part.fixes]
        self.assumptions = _assumptions([self.summary])
        self.warnings = self.summary["warnings"]

    @property
    def joints(self) -> list[str]:
        return self._only_part().joints

    @property
    def nominal(self) -> Counts:
        return self._only_part().nominal

    @property
    def worst_case(self) -> Counts:
        return self._only_part().worst_case

    @property
    def scenarios(self) -> list[Json]:
        return self._only_part().scenarios

    def samples(self, start: int = 0, stop: int | None = None) -> Samples:
        """Reads the log's rows, from `start` to `stop` as in a slice."""
        return self._only_part().samples(start, stop)

    def __bool__(self) -> bool:
        return self.accepted

    def _only_part(self) -> Part:
        if len(self.parts) > 1:
            raise ValueError("the run has several checkers or phases; ask one of result.parts")
        return self.parts[0]


@dataclass(frozen=True, eq=False)
class PairProof:
    """Whether one pair can ever be missed, in either envelope."""

    part: str
    """Its phase and checker in words; empty if the campaign has one part."""
    bodies: tuple[str, str]
    status: str
    """It is "proven", "refuted" or "undecided"."""
    q: NDArray[np.float64] = field(repr=False)
    """A missed configuration, if it is refuted."""


class Proof(_Conclusion):
    """Whether the model can miss anything. It is true if it is proven that it cannot."""

    status: str
    """It is "proven", "refuted" or "undecided"."""
    proven: bool
    pairs: list[PairProof]

    def __init__(self, result: "_native.ProofResult") -> None:
        self._text, text, page, pairs = result
        self.summary = json.loads(text)
        self.report = page.absolute()
        self.status, self.proven = self.summary["status"], self.summary["proven"]
        self.pairs = [PairProof(part, (a, b), status, np.array(q))
                      for part, a, b, status, q in pairs]
        self.assumptions = _assumptions([self.summary, *self.summary.get("others", [])])

    def __bool__(self) -> bool:
        return self.proven


class Fit(_Conclusion):
    """A fitted model. It is true if that is proven, and within the tolerance."""

    succeeded: bool
    proof: Proof
    """Of the files that were written."""
    campaign: Path
    """A campaign file that uses the new model."""

    def __init__(self, result: tuple[str, str, Path, bool, "_native.ProofResult"]) -> None:
        self._text, text, campaign, self.succeeded, proof = result
        self.summary = json.loads(text)
        self.campaign = campaign.absolute()
        self.proof = Proof(proof)
        self.report, self.assumptions = self.proof.report, self.proof.assumptions

    def __bool__(self) -> bool:
        return self.succeeded


def _counts(counts: Json) -> Counts:
    return Counts(counts["true_negatives"], counts["true_positives"], counts["false_positives"],
                  counts["false_negatives"], counts["masked_misses"])


def _assumptions(summaries: list[Json]) -> list[Assumption]:
    """A log of the first release has none."""
    return list(dict.fromkeys(
        Assumption(one["id"], one["kind"], one["status"], tuple(one["about"]), one["text"],
                   one["remedy"], one["campaign_lines"])
        for summary in summaries for one in summary["assumptions"] or []))

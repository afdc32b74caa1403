"""The program's commands, as functions."""

from collections.abc import Mapping
from pathlib import Path

from . import _native
from ._cell import Cell
from ._checker import Check, Checker
from ._results import Fit, Proof, Result
from ._samples import LOG_LOCK
from ._source import PathLike, Source, absolute, refuse_misspelt
from ._supervision import supervised


def run(cell: Cell | PathLike, check: Check | None = None, *,
        random: int | None = None, hunt: int | None = None, boundary: int | None = None,
        corners: int | None = None, singular: int | None = None, sobol: int | None = None,
        margin: float | str | None = None, batch: bool = False, all_pairs: bool = False,
        worst_case: Check | None = None, checker_name: str | None = None,
        out: PathLike | None = None, overwrite: bool = False, resume: bool = False,
        time_limit: float | None = None, threads: int | None = None, **tables: object) -> Result:
    """Judges a checker against the exact oracle, and writes the log and the reports.

    Args:
        cell: A loaded cell, whose files are read again; or a campaign's or a robot's file.
        check: Takes the place of the campaign's checker, whose margins stay. It gets one value for
            each of `cell.joints`. It returns True for a hit, or its least distance in metres, or
            a list of (distance, body, body). It is called on this thread only, and an exception
            from it ends the run and is raised here.
        random, hunt, boundary, corners, singular, sobol: Each is the count of a sampler of that
            kind. Those that are given take the place of the campaign's samplers.
        margin: Short for `checker={"margin": ...}`, as in 0.005 or "5 mm".
        batch: `check` gets N × J values, and returns N answers.
        all_pairs: `check` lists every pair that alarms, so masked misses can be counted.
        worst_case: Like `check`, with an allowance for deflection. By default `check` is judged
            in both envelopes.
        checker_name: What the verdict and the log call `check`; by default its own name.
        out: The folder to write into; by default a new one under runs/.
        overwrite: Replaces an earlier run in `out`.
        resume: Goes on with the run in `out`.
        time_limit: Seconds, after which it judges what was done.
        threads: By default, all cores. The results do not depend on it.
        tables: Top-level keys of the campaign file, as for `load`; for example `seed=2`.

    Raises:
        InputError: For bad input; nothing was run.
        KeyboardInterrupt: After Ctrl-C, once what was done is written.
    """
    refuse_misspelt(run, tables)
    counts = {"random": random, "sobol": sobol, "corners": corners, "singular": singular,
              "boundary": boundary, "hunt": hunt}
    if any(count is not None for count in counts.values()):
        others = tables.get("sampler") or []
        if not isinstance(others, (list, tuple)):
            raise TypeError("sampler is not a list; write sampler=[{...}]")
        tables["sampler"] = [*({"kind": kind, "count": count} for kind, count in counts.items()
                               if count is not None and count != 0), *others]
    checker = None
    if check is not None:
        if resume and not checker_name:
            raise ValueError("resume needs a checker_name with a version in it, since nothing "
                             "else tells whether the function has changed")
        checker = Checker(check, worst_case, batch=batch, all_pairs=all_pairs, name=checker_name)
    elif batch or all_pairs or worst_case is not None or checker_name is not None:
        raise TypeError("batch, all_pairs, worst_case and checker_name go with a function to check")
    source = _source(cell, tables, {} if margin is None else {"checker": {"margin": margin}})
    seconds = None if time_limit is None else float(time_limit)
    with LOG_LOCK, supervised(threads) as supervisor:
        return Result(_native.run(source, checker, _path(out), overwrite, resume, seconds,
                                  supervisor))


def prove(cell: Cell | PathLike, *, out: PathLike | None = None, threads: int | None = None,
          **tables: object) -> Proof:
    """Proves that the cell's model misses no configuration, or finds one that it does.

    It writes proof.json and proof.html into `out`, by default runs/NAME-proof. The other
    arguments are as for `run`.
    """
    refuse_misspelt(prove, tables)
    with supervised(threads) as supervisor:
        return Proof(_native.prove(_source(cell, tables), _path(out), supervisor))


def fit(cell: Cell | PathLike, out: PathLike, *, shapes: str | None = None,
        tolerance: float | str | None = None, budget: int | None = None, repair: bool = False,
        threads: int | None = None, **tables: object) -> Fit:
    """Writes a model and an SRDF for each robot into `out`, and proves them.

    Args:
        shapes: "spheres", "capsules" or "hybrid".
        tolerance: How far the model may stand out from the truth, as in 0.01 or "10 mm".
        budget: The most shapes for each robot. These three default to the campaign's `[fit]`.
        repair: Keeps the campaign's model, but for what the proof needs and what alarms too often.

    The other arguments are as for `run`.
    """
    refuse_misspelt(fit, tables)
    own = {"fit": {"shapes": shapes, "tolerance": tolerance, "budget": budget}}
    with supervised(threads) as supervisor:
        return Fit(_native.fit(_source(cell, tables, own), Path(out), repair, supervisor))


def read_log(path: PathLike) -> Result:
    """Reads a run back, from its log or its folder. `Result.samples` gives the rows as arrays."""
    path = Path(path)
    with LOG_LOCK:
        return Result(_native.Log(path).result(), "log.h5" if path.is_dir() else path.name)


def report(log: PathLike, *, out: PathLike | None = None, pdf: bool = False) -> Path:
    """Writes a run's reports again, from its log or its folder, by default beside the log.

    Returns the path of report.html or, with `pdf`, that of report.pdf, which it writes too.
    """
    with LOG_LOCK, supervised(None) as supervisor:
        folder = _native.report(Path(log), _path(out), pdf, supervisor)[3]
    return folder.absolute() / ("report.pdf" if pdf else "report.html")


def _source(cell: Cell | PathLike, *changes: Mapping[str, object]) -> _native.Source:
    source = cell._source if isinstance(cell, Cell) else Source(absolute(cell))
    for tables in changes:
        source = source.changed(tables)
    return source.native()


def _path(path: PathLike | None) -> Path | None:
    return None if path is None else Path(path)

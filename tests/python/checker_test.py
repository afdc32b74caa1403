"""Callables as checkers."""

import math
import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import nearmiss

MARGIN = {"margin": "1 mm"}


def gap(q):
    return 0.8 - q[0]


@pytest.mark.parametrize("batch, make", [
    (False, lambda top: lambda q: q[0] >= top),
    (False, lambda top: lambda q: float(top - q[0])),
    (False, lambda top: lambda q: np.float32(top - q[0])),
    (False, lambda top: lambda q: max(top - q[0], 0)),
    (False, lambda top: lambda q: (top - q[0], "ball", "roof")),
    (False, lambda top: lambda q: [(top - q[0], "r/ball", "roof")] if q[0] > 0.5 else []),
    (True, lambda top: lambda q: q[:, 0] >= top),
    (True, lambda top: lambda q: top - q[:, 0]),
    (True, lambda top: lambda q: [[(top - z, "ball", "roof")] for z in q[:, 0]]),
])
def test_each_form_of_answer_is_judged(cell, batch, make):
    z = cell.sample(1500)[:, 0]
    assert nearmiss.run(cell, make(0.8), batch=batch, random=1500).accepted
    late = nearmiss.run(cell, make(0.85), batch=batch, random=1500)
    assert late.verdict == "rejected"
    assert late.nominal.false_negatives == ((0.8 <= z) & (z < 0.85)).sum() > 0


def test_a_margin_mends_a_late_distance(cell):
    for margin, verdict in [("5 mm", "rejected"), (0.021, "accepted")]:
        result = nearmiss.run(cell, lambda q: gap(q) + 0.02, margin=margin, random=1000)
        assert result.verdict == verdict


def test_a_hunt_finds_what_chance_does_not(cell):
    result = nearmiss.run(cell, lambda q: gap(q) + 1e-5, random=1000, hunt=2000)
    by_chance, hunted = (one["nominal"]["false_negatives"] for one in result.summary["samplers"])
    assert by_chance == 0 < hunted
    assert 0.8 <= result.findings[0].q[0] < 0.80001


def test_it_runs_on_the_calling_thread(cell):
    def run():
        threads = set()

        def check(q):
            threads.add(threading.get_ident())
            return gap(q) + 0.01

        assert nearmiss.run(cell, check, random=3000, hunt=500, threads=4).findings
        return threads == {threading.get_ident()}

    assert run()
    with ThreadPoolExecutor(2) as pool:
        assert all(future.result() for future in [pool.submit(run), pool.submit(run)])


def test_it_may_change_its_argument_and_ask_the_oracle(cell):
    def check(q):
        hazard = cell.oracle.query(np.tile(q, (2, 1))).hazard[:len(q)]
        q[:] = 0
        return hazard

    result = nearmiss.run(cell, check, batch=True, random=700)
    assert result.accepted and (result.samples().q == cell.sample(700)).all()


def test_the_worst_case_has_its_own_function(slider):
    slider["robot"][0]["deflection"] = {"fixed": "20 mm"}
    cell = nearmiss.load(**slider, checker=MARGIN)
    rigid = nearmiss.run(cell, gap, random=1000)
    assert [finding.cause for finding in rigid.findings] == ["deflection"]
    assert nearmiss.run(cell, gap, worst_case=lambda q: gap(q) - 0.02, random=1000).accepted


def test_all_pairs_shows_masked_misses(slider):
    slider["obstacle"].append({"name": "lamp", "sphere": 0.05, "xyz": [0, 0, 1.05]})
    cell = nearmiss.load(**slider, checker=MARGIN)

    def check(q):
        return [(gap(q), "ball", "roof")]

    assert nearmiss.run(cell, check, random=1000).nominal.masked_misses is None
    result = nearmiss.run(cell, check, all_pairs=True, random=1000)
    assert result.nominal.masked_misses == (cell.sample(1000) >= 0.9).sum() > 0
    assert not result.accepted


@pytest.mark.parametrize("kind", [KeyError, StopIteration, SystemExit])
def test_its_exception_reaches_the_caller_at_any_stage(cell, kind):
    calls, fatal, error = 0, math.inf, kind("mine")

    def check(q):
        nonlocal calls
        calls += 1
        if calls == fatal:
            raise error
        return gap(q) + 0.01

    nearmiss.run(cell, check, random=600, hunt=300, threads=1)
    for fatal in [1, calls * 3 // 4, calls]:
        calls = 0
        with pytest.raises(kind) as raised:
            nearmiss.run(cell, check, random=600, hunt=300, threads=1, out=f"run-{fatal}")
        assert raised.value is error and raised.traceback[-1].name == "check"
        assert calls == fatal
        assert not nearmiss.read_log(f"run-{fatal}").accepted


def test_a_late_exception_leaves_no_accepted_log(cell):
    calls, fatal = 0, math.inf

    def check(q):
        nonlocal calls
        calls += 1
        return gap(q) if calls < fatal else 1 / 0

    assert nearmiss.run(cell, check, random=1000).accepted
    calls, fatal = 0, calls
    with pytest.raises(ZeroDivisionError):
        nearmiss.run(cell, check, random=1000, out="late")
    assert not nearmiss.read_log("late").accepted


@pytest.mark.parametrize("batch, check, message", [
    (False, lambda q: None, "gave None"),
    (False, lambda q: "free", "gave 'free'"),
    (False, lambda q: 1, "integer 1"),
    (False, lambda q: q, "gave array"),
    (False, lambda q: [(0.1, 0, 1)], "bodies' names"),
    (False, lambda q: [(True, "ball", "roof")], "expected .distance"),
    (True, lambda q: q, r"shape \(100, 1\)"),
    (True, lambda q: np.zeros(len(q), int), "array of int"),
    (True, lambda q: [True], "batch of 100"),
    (True, lambda q: True, "batch of 100"),
    (False, "fcl", "not callable"),
])
def test_an_unclear_answer_is_an_error(cell, batch, check, message):
    with pytest.raises(TypeError, match=message):
        nearmiss.run(cell, check, batch=batch, random=100)


@pytest.mark.parametrize("answer", [math.nan, [(0.1, "ball", "ceiling")]])
def test_nonsense_is_a_finding(cell, answer):
    result = nearmiss.run(cell, lambda q: answer if q[0] < 0.1 else gap(q), random=1000)
    assert not result.accepted
    assert [finding.cause for finding in result.findings] == ["failure"]


@pytest.fixture
def keyboard():
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield lambda: os.kill(os.getpid(), signal.SIGINT)
    signal.signal(signal.SIGINT, earlier)


def test_an_interrupted_run_is_kept_and_resumed(cell, keyboard):
    calls = 0

    def check(q):
        nonlocal calls
        calls += 1
        if calls == 3000:
            keyboard()
        return gap(q)

    options = {"random": 6000, "out": "run", "threads": 1, "checker": MARGIN}
    with pytest.raises(KeyboardInterrupt):
        nearmiss.run(cell, check, checker_name="v1", **options)
    kept = nearmiss.read_log("run")
    assert kept.stop_reason and not kept and 0 < len(kept.samples()) < 3000
    with pytest.raises(ValueError, match="needs a checker_name"):
        nearmiss.run(cell, check, resume=True, **options)
    with pytest.raises(nearmiss.InputError, match="cannot resume"):
        nearmiss.run(cell, check, checker_name="v2", resume=True, **options)
    whole = nearmiss.run(cell, check, checker_name="v1", resume=True, **options)
    assert whole.accepted and (whole.samples().q == cell.sample(6000)).all()


def test_a_signal_stops_a_run_that_never_calls_python(cell, keyboard):
    Path("check.py").write_text(
        "import os, signal, sys\n"
        "input()\n"
        "for number, line in enumerate(sys.stdin):\n"
        f"    if number == 2000: os.kill({os.getpid()}, signal.SIGINT)\n"
        "    print(0.8 - float(line), flush=True)\n")
    checker = {"kind": "process", "command": [sys.executable, "check.py"], "processes": 1}
    with pytest.raises(KeyboardInterrupt):
        nearmiss.run(cell, checker=checker, random=10**7, out="run")
    assert nearmiss.read_log("run").stop_reason


def test_forked_checkers_work(cell):
    assert nearmiss.run(cell, checker={"kind": "fcl", **MARGIN}, random=1000).accepted

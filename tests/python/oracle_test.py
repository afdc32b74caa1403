"""The oracle on arrays, against the slider's closed form."""

import math
import os
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import nearmiss

TUTORIAL = Path(__file__).resolve().parents[2] / "examples/tutorial/cell.toml"


@pytest.mark.parametrize("count", [300, 3000])
@pytest.mark.parametrize("cap", [None, 0, 0.3, math.inf])
def test_distances_in_both_envelopes(slider, cap, count):
    slider["robot"][0]["deflection"] = {"fixed": "10 mm"}
    cell = nearmiss.load(**slider)
    q = cell.sample(count)
    truth = cell.oracle.query(q, cap=cap)
    gap, limit = np.maximum(0.8 - q[:, 0], 0), 0.02 if cap is None else cap
    for answers, distance in [(truth, gap), (truth.worst_case, gap - 0.01)]:
        np.testing.assert_allclose(answers.distance, np.minimum(distance, limit), atol=1e-9, rtol=0)
        assert (answers.hazard == (distance <= 0)).all()
        assert answers.hazards.tolist() == [[row, 0] for row in np.flatnonzero(distance <= 0)]
        assert (answers.pair[distance < limit] == 0).all()
        assert (answers.pair[distance > limit] == -1).all()
    assert 0 < truth.hazard.sum() < truth.worst_case.hazard.sum() < count


def test_one_configuration_gives_scalars(cell):
    truth = cell.oracle.query([0.79])
    assert np.isscalar(truth.distance) and truth.distance == pytest.approx(0.01, abs=1e-9)
    assert not truth.hazard and cell.pairs[truth.pair] == ("r/ball", "roof")
    assert cell.oracle.query(np.empty((0, 1))).distance.shape == (0,)


def test_layout_type_and_threads_change_nothing():
    cell = nearmiss.load(TUTORIAL)
    q = cell.sample(1100).astype(np.float32)
    expected = cell.oracle.query(q.astype(float), threads=1).distance
    forms = [q, q.tolist(), np.asfortranarray(q, float), q.astype(">f8"),
             np.repeat(q.astype(float), 2, axis=0)[::2]]
    with ThreadPoolExecutor(3) as pool:
        for truth in pool.map(cell.oracle.query, forms):
            assert (truth.distance == expected).all()


def test_measure_follows_the_order_of_the_names(cell):
    for pair, heights in [(0, [0.3, 0.9]), (("roof", "r/ball"), [0.9, 0.3])]:
        measured = cell.oracle.measure([0.2], pair)
        assert measured.distance == pytest.approx(0.6, abs=1e-9) and not measured.hazard
        assert measured.points[:, 2] == pytest.approx(heights, abs=1e-9)
    with pytest.raises(ValueError, match="not among cell.pairs"):
        cell.oracle.measure([0.2], ("roof", "floor"))
    with pytest.raises(IndexError):
        cell.oracle.measure([0.2], -1)


@pytest.mark.parametrize("q, options, message", [
    ([0.1, 0.2], {}, r"shape \(2,\)"),
    (np.zeros((1, 4)), {}, r"expected \(N, 1\)"),
    ([[0.1], [math.nan]], {}, "nan for r/lift in row 1"),
    ([0.1], {"cap": -1}, "cap"),
    ([0.1], {"cap": math.nan}, "cap"),
    ([0.1], {"threads": 0}, "threads"),
])
def test_bad_queries_are_named(cell, q, options, message):
    with pytest.raises(ValueError, match=message):
        cell.oracle.query(q, **options)


def test_a_query_releases_the_gil_and_stops_at_a_signal():
    cell = nearmiss.load(TUTORIAL)
    oracle, q = cell.oracle, cell.sample(500_000)
    main, seen = threading.get_ident(), []

    def interrupt():
        # Python's other calls there are brief, so five sightings in a row are the compiled one.
        while seen[-5:] != ["query"] * 5 and len(seen) < 3000:
            time.sleep(0.02)
            seen.append(sys._current_frames()[main].f_code.co_name)
        os.kill(os.getpid(), signal.SIGINT)

    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    thread = threading.Thread(target=interrupt)
    thread.start()
    with pytest.raises(KeyboardInterrupt):
        oracle.query(q, cap=math.inf, threads=1)
    thread.join()
    signal.signal(signal.SIGINT, earlier)
    assert seen[-5:] == ["query"] * 5
    assert oracle.query(q[:600]).hazard.any()

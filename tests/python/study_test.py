"""nearmiss.study."""

import pytest

import nearmiss

RANDOM = [{"kind": "random", "count": 2000}]


def test_it_names_the_least_margin_that_covers_a_function_s_error(cell):
    def late(q):
        return 0.83 - q[0]

    study = nearmiss.study(cell, "checker.margin", [0.05, 0, "31 mm"], late, sampler=RANDOM)
    assert study and study.best.value == "31 mm" and study.report.exists()
    assert [row.verdict for row in study.rows] == ["accepted", "rejected", "accepted"]
    assert study.rows[1].nominal == nearmiss.run(cell, late, margin=0, sampler=RANDOM).nominal


def test_values_may_be_lists_and_it_is_false_if_none_is_accepted(cell):
    models = [[{"sphere": 0.05}], [{"sphere": 0.08}, {"box": [0.1, 0.1, 0.1]}]]
    study = nearmiss.study(cell, "robot.r.dh.0.model", models, sampler=RANDOM)
    assert not study and study.best is None and [row.value for row in study.rows] == models
    misses = [row.nominal.false_negatives for row in study.rows]
    assert misses == pytest.approx([0.05 * 2000, 0.02 * 2000], abs=30)


def test_bad_values_are_named(cell):
    with pytest.raises(TypeError, match="give a list"):
        nearmiss.study(cell, "checker.margin", "0,5mm", sampler=RANDOM)
    with pytest.raises(nearmiss.InputError, match="5 kg"):
        nearmiss.study(cell, "checker.margin", [0, "5 kg"], sampler=RANDOM)

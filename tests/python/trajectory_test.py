"""Trajectories as arrays."""

import math

import numpy as np
import pytest

import nearmiss


def test_arrays_are_followed_as_a_spline(cell):
    move = cell.trajectory([[0.75], [0.75]], times=[0, 1], velocities=[[0.6], [-0.6]])
    result = nearmiss.run(cell, scenario=[move])
    assert not result
    assert result.scenarios[0]["nominal"]["first_contact_time"] == pytest.approx(
        (1 - math.sqrt(2 / 3)) / 2, abs=1e-6)
    assert nearmiss.run(cell, scenario=[cell.trajectory(np.full((2, 1), 0.75))])


def test_a_function_is_judged_along_them(cell):
    move = cell.trajectory([[0.003], [0.903]], times=[0, 1.8], kind="checker")
    result = nearmiss.run(cell, lambda q: q[0] > 0.78, scenario=[move])
    assert result.accepted, result.explain()
    assert result.scenarios[0]["least_alarm_lead"] == pytest.approx(1.594 - 1.56, abs=1e-6)


def test_arrays_of_other_shapes_are_refused(cell):
    for arguments in ({"positions": [0, 1]}, {"positions": [[0], [1]], "times": [0]},
                      {"positions": [[0], [1]], "velocities": [[0]]}):
        with pytest.raises(ValueError, match="shape"):
            cell.trajectory(**arguments)

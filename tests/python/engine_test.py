"""An engine, named from Python. The tests' own Python has none, so it poses as one that has."""

import os
import sys
from pathlib import Path

import pytest

import nearmiss

PYTHON = os.environ.get("NEARMISS_ENGINES",
                        str(Path(__file__).resolve().parents[2] / "build/engines/bin/python"))
SCENE = """<mujoco><worldbody><geom name="roof" type="box" size=".5 .5 .5" pos="0 0 1.4"/>
    <body name="ball"><joint name="lift" type="slide"/><geom size="{}"/></body>
    </worldbody></mujoco>"""


class MjModel:
    """Unpickled where MuJoCo is, it is a real one."""

    def __init__(self, radius):
        self.xml = SCENE.format(radius)

    def __reduce__(self):
        return eval, (f"__import__('mujoco').MjModel.from_xml_string({self.xml!r})",)


@pytest.fixture
def with_mujoco(tmp_path, monkeypatch):
    if not os.access(PYTHON, os.X_OK):
        pytest.skip("the engines are not installed; scripts/setup-engines does that")
    (tmp_path / "mujoco.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "executable", PYTHON)


def test_an_engine_runs_in_this_python_unless_another_is_named(cell, with_mujoco):
    with pytest.warns(nearmiss.NearmissWarning, match="the very shapes that it loads"):
        assert nearmiss.run(cell, checker="mujoco", margin="1 um", random=1000).accepted
    with pytest.raises(nearmiss.InputError, match="none"):
        nearmiss.run(cell, checker={"kind": "mujoco", "python": "./none"}, random=1000)


def test_a_scene_in_memory_is_judged_as_it_is_at_the_call(cell, with_mujoco):
    model = MjModel(0.1)
    assert nearmiss.run(cell, checker={"scene": model}, margin="1 um", random=1000).accepted
    model.xml = SCENE.format(0.09)
    (finding,) = nearmiss.run(cell, checker={"scene": model}, random=1000).findings
    assert finding.shortfall == pytest.approx(0.81 - finding.q[0], abs=1e-6)


def test_a_scene_that_cannot_be_sent_is_refused(cell):
    with pytest.raises(TypeError, match="scene is a function.*defines build"):
        nearmiss.run(cell, checker={"kind": "pybullet", "scene": lambda cell: {}})

"""Cells from files and from keyword arguments, and the manual's examples."""

import math
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import nearmiss

ROOT = Path(__file__).resolve().parents[2]
TUTORIAL = ROOT / "examples/tutorial"


def test_keywords_alone_make_a_cell(cell):
    assert cell.joints == ["r/lift"]
    assert (cell.lower.tolist(), cell.upper.tolist()) == ([0], [1])
    assert cell.bodies == ["r/ball", "roof"]
    assert cell.pairs == [("r/ball", "roof")]
    assert "r/lift" in cell.inspect()


def test_three_ways_give_one_cell():
    files = {"srdf": TUTORIAL / "arm.srdf", "model": TUTORIAL / "spheres.yml"}
    table = [{"name": "table", "box": np.array([1.6, 1.6, 0.75]), "xyz": (0, 0, "-375 mm")}]
    first = nearmiss.load(TUTORIAL / "cell.toml")
    q = first.sample(200)
    assert first.excluded.any() and not first.excluded.all()
    for other in [nearmiss.load(TUTORIAL / "arm.urdf", **files, obstacle=table),
                  nearmiss.load(robot=[{"name": "arm", "urdf": TUTORIAL / "arm.urdf", **files}],
                                obstacle=table)]:
        assert (other.joints, other.pairs) == (first.joints, first.pairs)
        assert (other.excluded == first.excluded).all()
        assert (other.oracle.query(q).distance == first.oracle.query(q).distance).all()


def test_named_tables_merge_and_paths_lead_from_where_they_were_given(monkeypatch):
    Path("plate.obj").write_text("v 5 0 0\nv 5 1 0\nv 5 0 1\nf 1 2 3\n")
    cell = nearmiss.load(os.path.relpath(TUTORIAL / "cell.toml"),
                         obstacle=[{"name": "plate", "mesh": "plate.obj", "solid": False}])
    assert {"table", "plate"} <= set(cell.bodies)
    os.mkdir("elsewhere")
    monkeypatch.chdir("elsewhere")
    result = nearmiss.run(cell, random=100, search={"shrink": False})
    replay = subprocess.run([os.environ["NEARMISS"], "replay", result.log], capture_output=True)
    assert result.summary["samples"] == 100
    assert replay.returncode in (0, 1), replay.stderr


def test_text_stays_text(slider):
    name = 'a "b"\\ \n é 🦾 \x7f'
    assert nearmiss.run(nearmiss.load(**slider, name=name), random=10).summary["name"] == name


@pytest.mark.parametrize("tables, message", [
    ({"obstacles": []}, r"^keyword arguments: .*obstacles.*obstacle"),
    ({"checker": {"margin": -1}}, r"^keyword arguments: checker.margin"),
    ({"checker": {"margin": math.nan}}, r"^keyword arguments: checker.margin"),
    ({"extends": "other.toml"}, "extends is for files"),
    ({"srdf": "arm.srdf"}, "goes with a robot's file"),
    ({"phase": "late"}, 'no phase "late"'),
])
def test_bad_keywords_are_named(slider, tables, message):
    with pytest.raises(nearmiss.InputError, match=message):
        nearmiss.load(**slider, **tables)


def test_one_table_does_not_replace_a_list(cell):
    with pytest.raises(nearmiss.InputError, match="the campaign has a list"):
        nearmiss.run(cell, random=10, obstacle={"name": "wall", "sphere": 1})


def test_bad_files_and_values_are_named(slider):
    Path("bad.toml").write_text("seed = 1\nsede = 2\n")
    with pytest.raises(nearmiss.InputError, match="bad.toml:2"):
        nearmiss.load("bad.toml")
    with pytest.raises(TypeError, match="checker is a function.*second argument"):
        nearmiss.load(**slider, checker=lambda q: True)
    with pytest.raises(TypeError, match="needs a campaign file"):
        nearmiss.load(urdf="arm.urdf")
    with pytest.raises(TypeError, match="did you mean random"):
        nearmiss.run("bad.toml", randon=10)


def test_samples_are_those_of_a_run(cell):
    q = cell.sample(600, seed=7)
    assert q.shape == (600, 1) and 0 <= q.min() < 0.05 and 0.95 < q.max() <= 1
    assert (nearmiss.run(cell, random=600, seed=7).samples().q == q).all()
    assert (cell.sample(600, seed=8) != q).all()
    assert cell.sample(0).shape == (0, 1)


def test_warnings_point_at_the_caller():
    shutil.copy(TUTORIAL / "arm.urdf", ".")
    Path("arm.srdf").write_text('<robot name="arm"><disable_collisions link1="base" '
                                'link2="nowhere" reason="Never"/></robot>')
    with pytest.warns(nearmiss.NearmissWarning, match="nowhere") as caught:
        nearmiss.load("arm.urdf", srdf="arm.srdf")
    assert caught[0].filename == __file__


@pytest.mark.skipif(not Path(nearmiss.__file__).with_name("nearmiss-step").exists(),
                    reason="it was built without Open CASCADE")
def test_the_step_reader_need_not_be_on_the_path(slider, monkeypatch):
    monkeypatch.setenv("PATH", "/nowhere")
    Path("empty.step").write_text("ISO-10303-21;\nHEADER;\nENDSEC;\nDATA;\nENDSEC;\n"
                                  "END-ISO-10303-21;\n")
    slider["obstacle"] = [{"name": "part", "mesh": "empty.step"}]
    with pytest.raises(nearmiss.InputError, match="cannot read the whole part"):
        nearmiss.load(**slider)


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_manual_runs(page):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.S)
    assert blocks
    if page == "README.md":
        assert len(blocks[0].splitlines()) <= 10
    os.symlink(ROOT / "examples", "examples")
    done = subprocess.run([sys.executable, "-B", "-c", "\n".join(blocks)], capture_output=True,
                          text=True)
    assert done.returncode == 0, done.stderr
    assert list(Path("runs").glob("*/log.h5"))

import pytest

import nearmiss


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def slider():
    """A ball of radius 0.1 slides up from 0 to 1, to a roof at 0.9. The distance is 0.8 - q."""
    return {
        "robot": [{"name": "r", "dh": [{
            "link": "ball", "joint": "lift", "type": "prismatic", "limits": [0, 1],
            "parts": [{"sphere": 0.1}], "model": [{"sphere": 0.1}]}]}],
        "obstacle": [{"name": "roof", "box": [1, 1, 1], "xyz": [0, 0, 1.4]}],
    }


@pytest.fixture
def cell(slider):
    return nearmiss.load(**slider)

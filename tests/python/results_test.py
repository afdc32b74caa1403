"""Results of runs, proofs and fits: as objects, as arrays and as people see them."""

import json
import lzma
import os
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest

import nearmiss

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def shrunk(slider):
    """Its model is 10 mm too small."""
    slider["robot"][0]["dh"][0]["model"] = [{"sphere": 0.09}]
    return slider


def test_a_result_is_the_programs():
    campaign = ROOT / "examples/tutorial/cell.toml"
    result = nearmiss.run(campaign, random=3000)
    printed = subprocess.run([os.environ["NEARMISS"], "report", result.folder], text=True,
                             capture_output=True).stdout
    assert result.explain() == str(result) == printed.strip()
    assert result.summary == json.loads((result.folder / "summary.json").read_text())
    assert not result and result.report.exists()
    assert ("arm/upper_arm", "arm/forearm") in [one.about for one in result.assumptions]


def test_an_open_assumption_shows(shrunk):
    shrunk["robot"][0]["dh"].append({"link": "tool", "limits": [-1, 1], "model": [{"sphere": 0.1}]})
    result = nearmiss.run(nearmiss.load(**shrunk), random=3000)
    (opened,) = [one for one in result.assumptions if one.status == "open"]
    assert opened.campaign_lines == 'no_truth = ["tool"]' and "no truth" in result._repr_html_()


def test_findings_and_rows(shrunk):
    made = nearmiss.run(nearmiss.load(**shrunk), random=3000, out="run")
    os.link("run/log.h5", "other.h5")
    for result in [made, nearmiss.read_log("run"), nearmiss.read_log("other.h5")]:
        rows = result.samples()
        missed = (0.8 <= rows.q[:, 0]) & (rows.q[:, 0] < 0.81)
        assert ((rows.nominal.outcome == nearmiss.Outcome.FALSE_NEGATIVE) == missed).all()
        [finding] = result.findings
        assert (finding.bodies, finding.cause) == (("r/ball", "roof"), "model")
        assert finding.count == result.nominal.false_negatives == missed.sum()
        assert finding.shortfall == pytest.approx(0.81 - finding.q[0], abs=1e-5)
        assert (result.samples(-10).q == rows.q[-10:]).all() and len(result.samples(9, 5)) == 0
        assert rows.pairs == [("r/ball", "roof")]
    with h5py.File(made.log) as log:
        for envelope in ["nominal", "worst_case"]:
            for name, column in vars(getattr(rows, envelope)).items():
                np.testing.assert_array_equal(column, log[f"samples/{envelope}/{name}"][:])


def test_rows_of_a_replaced_log_are_refused(cell):
    first = nearmiss.run(cell, random=100, out="run")
    with pytest.raises(nearmiss.InputError, match="earlier run"):
        nearmiss.run(cell, random=200, out="run")
    nearmiss.run(cell, random=200, out="run", overwrite=True)
    with pytest.raises(RuntimeError, match="has changed"):
        first.samples()


def test_old_and_missing_logs():
    packed = ROOT / "tests/fixtures/format-1/log.h5.xz"
    Path("old.h5").write_bytes(lzma.decompress(packed.read_bytes()))
    stored = json.loads(packed.with_name("summary.json").read_text())
    part = nearmiss.read_log("old.h5").parts[0]
    assert part.nominal.false_negatives == stored["nominal"]["false_negatives"]
    assert len(part.samples()) == stored["samples"]
    with pytest.raises(nearmiss.InputError, match="nowhere.h5"):
        nearmiss.read_log("nowhere.h5")


def test_report_writes_a_pdf_on_request(shrunk):
    result = nearmiss.run(nearmiss.load(**shrunk), random=500)
    assert nearmiss.report(result.log, out="page").name == "report.html"
    assert not Path("page/report.pdf").exists()
    assert nearmiss.report(result.folder, pdf=True).read_bytes().startswith(b"%PDF")


def test_no_part_stands_for_the_run(shrunk):
    checkers = [{"name": "wide", "margin": "11 mm"}, {"name": "tight"}]
    result = nearmiss.run(nearmiss.load(**shrunk, checker=checkers), random=2000)
    assert [(part.checker, part.verdict) for part in result.parts] == [
        ("wide", "accepted"), ("tight", "rejected")]
    assert not result.accepted and len(result.findings) == 1
    assert (result.parts[1].samples().nominal.outcome == nearmiss.Outcome.FALSE_NEGATIVE).any()
    with pytest.raises(ValueError, match="result.parts"):
        result.nominal


def test_a_pytest_failure_reads_like_the_summary(shrunk):
    Path("mine_test.py").write_text(
        f"import nearmiss\nresult = nearmiss.run(nearmiss.load(**{shrunk!r}), random=2000)\n"
        "def test_explained(): assert result.accepted, result.explain()\n"
        "def test_bare(): assert result\n")
    printed = subprocess.run([sys.executable, "-B", "-m", "pytest"], text=True,
                             capture_output=True).stdout
    assert "2 failed" in printed
    for line in nearmiss.read_log("runs/cell").explain().splitlines():
        assert line in printed
    assert "assert <nearmiss.Result REJECTED: The checker missed" in printed


def test_names_stay_text_in_a_notebook(shrunk):
    shrunk["obstacle"][0]["name"] = "<img>"
    cell = nearmiss.load(**shrunk)
    for page in [cell._repr_html_(), nearmiss.run(cell, random=2000)._repr_html_()]:
        assert "&lt;img&gt;" in page and "<img" not in page


def test_prove_and_fit(shrunk):
    cell = nearmiss.load(**shrunk)
    refuted = nearmiss.prove(cell)
    assert not refuted and refuted.status == refuted.pairs[0].status == "refuted"
    assert 0.8 <= refuted.pairs[0].q[0] <= 0.81 and refuted.report.exists()
    assert nearmiss.prove(cell, checker={"margin": "11 mm"}).proven

    fitted = nearmiss.fit(cell, "fitted", shapes="spheres", tolerance="5 mm")
    assert fitted and fitted.proof.proven and fitted.summary["tolerance"] == 0.005
    assert nearmiss.run(fitted.campaign, random=2000).accepted
    for one in [refuted, fitted]:
        assert "\n" not in repr(one) and "Report: " in one._repr_html_()

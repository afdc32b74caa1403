"""Runs nearmiss, and holds its report, as Chromium shows it, against its log.

Usage: browser_test.py PROGRAM [SUITE]...    It exits with 77 if every suite had to be skipped.
"""

import json
import math
import pathlib
import subprocess
import sys
import tempfile
import unittest
from xml.etree import ElementTree
from xml.sax.saxutils import quoteattr

import h5py
from selenium.webdriver import ActionChains

import browser

SOURCE = pathlib.Path(__file__).resolve().parents[3]
SKIPPED = 77
ENVELOPES = ("nominal", "worst_case")
TRUE_NEGATIVE, TRUE_POSITIVE, FALSE_POSITIVE, FALSE_NEGATIVE = range(4)
SMALL_RUN = ["--set", 'sampler=[{kind="random", count=2000}, {kind="sweep", bases=1}]']


def write_small_cell(folder, name, model_radius):
    """A ball of 0.1 m on a turning arm, which passes through two posts."""
    for file, radius in (("truth.urdf", 0.1), ("model.urdf", model_radius)):
        (folder / file).write_text(f"""<robot name="r"><link name="base"/>
            <link name={quoteattr(name + "link")}><collision><origin xyz="0.5 0 0"/>
              <geometry><sphere radius="{radius}"/></geometry></collision></link>
            <joint name={quoteattr(name + "joint")} type="continuous"><parent link="base"/>
              <child link={quoteattr(name + "link")}/><axis xyz="0 0 1"/></joint></robot>""")
    post = json.dumps(name.replace("/", "") + "post")  # An obstacle's name may hold no slash.
    (folder / "cell.toml").write_text(f"""
        name = {json.dumps(name)}
        robot = [{{name = "r", urdf = "truth.urdf", model = "model.urdf"}}]
        obstacle = [{{name = {post}, box = [0.1, 0.1, 1], xyz = [0, 0.5, 0]}},
                    {{name = "pipe", cylinder = [0.05, 1], xyz = [0, -0.5, 0]}}]
        sampler = [{{kind = "random"}}, {{kind = "sweep"}}]
        [[acceptance.waiver]]
        finding = "N-0000000000"
        max_shortfall = "1 mm"
        reason = {json.dumps(name + "reason")}
        expires = 2999-01-01
        """)
    return folder / "cell.toml"


class AnyReport:
    """What holds for every report. A suite gives `campaign(folder)` and `verdict`."""

    program = None

    @classmethod
    def setUpClass(cls):
        if not browser.is_installed():
            raise unittest.SkipTest("chromium and chromedriver are not on the PATH")
        folder = pathlib.Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.out = folder / "out"
        run = subprocess.run(
            [cls.program, "run", cls.campaign(folder), "--out", cls.out, *SMALL_RUN],
            capture_output=True, text=True)
        if run.returncode != (0 if cls.verdict == "accepted" else 1):
            raise AssertionError(f"exit code {run.returncode}:\n{run.stdout}{run.stderr}")
        cls.log = cls.enterClassContext(h5py.File(cls.out / "log.h5"))
        cls.url = (cls.out / "report.html").as_uri()
        cls.page = browser.Browser(folder / "profile")
        cls.addClassCleanup(cls.page.driver.quit)
        cls.page.open(cls.url)
        cls.first_requests = cls.page.requests()
        cls.first_picture = cls.page.picture()

    def tearDown(self):
        self.assertEqual(self.page.errors(), [])

    def counts(self, envelope, rows=slice(None)):
        """Missed, masked, caught, false alarms and passed, counted from the samples."""
        outcome = self.log[f"samples/{envelope}/outcome"][:][rows]
        masked = self.log[f"samples/{envelope}/masked_miss"][:][rows]
        chosen = (outcome == FALSE_NEGATIVE, masked, outcome == TRUE_POSITIVE,
                  outcome == FALSE_POSITIVE, outcome == TRUE_NEGATIVE)
        return [f"{samples.sum():,}" for samples in chosen]

    def test_is_one_small_file(self):
        self.assertEqual([url for url in self.first_requests if url != "data:,"], [self.url])
        self.assertLess((self.out / "report.html").stat().st_size, 10_000_000)

    def test_gives_the_verdict(self):
        self.assertEqual(self.page.texts("h1"), [self.verdict])
        failures = ElementTree.parse(self.out / "junit.xml").findall(".//failure")
        self.assertEqual(not failures, self.verdict == "accepted")

    def test_matrices_equal_the_samples(self):
        for envelope in self.envelopes:
            missed, _, caught, false_alarms, passed = self.counts(envelope)
            self.assertEqual(self.page.texts(f"#matrix-{envelope} b"),
                             [caught, missed, false_alarms, passed])

    def test_sampler_rows_equal_the_samples(self):
        sampler = self.log["samples/sampler"][:]
        expected = [sum((self.counts(e, sampler == i) for e in self.envelopes), []) for i in (0, 1)]
        self.assertEqual([row[1:] for row in self.page.rows("#by-sampler")], expected)

    def test_view_draws(self):
        self.assertGreater(self.first_picture["drawn"], 20_000)


class ReportWithFindings(AnyReport):
    verdict = "rejected"
    envelopes = ENVELOPES

    def test_findings_equal_the_log(self):
        ids = list(self.log["findings/id"].asstr())
        self.assertEqual(self.page.each(".finding", "e.id"), ids)
        names = self.log["bodies/name"].asstr()[:]
        bodies = self.log["pairs/bodies"][:][self.log["findings/pair"][:]]
        self.assertEqual(self.page.texts(".finding bdi"), list(names[bodies].flat))
        q = self.log["samples/q"][self.log["findings/sample"][0]]
        for shown, value in zip(self.page.texts(f"#{ids[0]} .joints b"), q, strict=True):
            number = float(shown.rstrip("° m"))
            expected = math.degrees(value) if shown.endswith("°") else 1000 * value
            self.assertAlmostEqual(number, expected, delta=0.0051)

    def test_view_shows_the_pair_and_the_contact(self):
        for colour in ("blue", "orange", "red"):
            self.assertGreater(self.first_picture[colour], 200, colour)

    def test_view_follows_each_control(self):
        second = self.log["findings/id"].asstr()[1]
        pictures = [self.first_picture["hash"]]
        for control in (f"#{second} summary", "#show-model", "#frame-cell"):
            self.page.click(control)
            pictures.append(self.page.picture()["hash"])
        canvas = self.page.find("canvas")
        ActionChains(self.page.driver, duration=0).drag_and_drop_by_offset(canvas, 60, 0).perform()
        pictures.append(self.page.picture()["hash"])
        self.assertEqual(len(set(pictures)), 5)
        self.assertIn(second, self.page.find("#view-title").text)


class StationNaive(ReportWithFindings, unittest.TestCase):
    @staticmethod
    def campaign(folder):
        return SOURCE / "configs/station-naive.toml"


class DualPanda(ReportWithFindings, unittest.TestCase):
    @staticmethod
    def campaign(folder):
        file = SOURCE.parent / "shared/cells/dual-panda.toml"
        if not file.exists():
            raise unittest.SkipTest(f"{file} is absent")
        return file


class HostileNames(ReportWithFindings, unittest.TestCase):
    NAME = "</script></title><!--<img src=x onerror='throw 1'>\"&amp;|`"
    envelopes = ENVELOPES[:1]

    @classmethod
    def campaign(cls, folder):
        return write_small_cell(folder, cls.NAME, model_radius=0.07)

    def test_names_stay_text(self):
        self.assertEqual(self.page.texts("img"), [])
        self.assertIn(self.NAME, self.page.driver.title)
        self.assertIn(self.NAME + "link", self.page.texts("#view .legend")[0])
        self.assertIn(self.NAME + "joint", self.page.texts(".joints")[0])
        self.assertIn(self.NAME + "reason", self.page.rows("#waiver-list")[0])
        cases = ElementTree.parse(self.out / "junit.xml").iter("testcase")
        self.assertTrue(any(self.NAME + "link" in case.get("name") for case in cases))

    def test_filter_hides_other_findings(self):
        self.addCleanup(self.page.open, self.url)
        self.page.find("#filter").send_keys("PIPE")
        self.assertEqual(self.page.texts(".finding:not([hidden]) bdi:last-child"), ["pipe"])

    def test_link_opens_its_finding(self):
        self.addCleanup(self.page.open, self.url)
        second = self.log["findings/id"].asstr()[1]
        self.page.open(f"{self.url}#{second}")
        self.assertIn(second, self.page.find("#view-title").text)

    def test_folded_parts_print(self):
        self.addCleanup(self.page.command, "Emulation.setEmulatedMedia", media="")
        self.assertIn(False, self.page.each("details pre", "e.checkVisibility()"))
        self.page.command("Emulation.setEmulatedMedia", media="print")
        self.assertNotIn(False, self.page.each("details pre, canvas", "e.checkVisibility()"))

    def expect_usable_without_the_view(self):
        self.page.open(self.url)
        self.assertIn("needs JavaScript and WebGL", self.page.find("#viewer").text)
        self.assertIn("nearmiss replay", self.page.find(".finding").text)

    def test_reads_without_scripts(self):
        self.addCleanup(self.page.open, self.url)
        self.addCleanup(self.page.command, "Emulation.setScriptExecutionDisabled", value=False)
        self.page.command("Emulation.setScriptExecutionDisabled", value=True)
        self.expect_usable_without_the_view()

    def test_reads_without_webgl(self):
        self.addCleanup(self.page.open, self.url)
        script = self.page.command("Page.addScriptToEvaluateOnNewDocument",
                                   source="HTMLCanvasElement.prototype.getContext = () => null")
        self.addCleanup(self.page.command, "Page.removeScriptToEvaluateOnNewDocument", **script)
        self.expect_usable_without_the_view()


class NoFindings(AnyReport, unittest.TestCase):
    verdict = "accepted"
    envelopes = ENVELOPES[:1]

    @staticmethod
    def campaign(folder):
        return write_small_cell(folder, "plain", model_radius=0.11)

    def test_shows_the_zero_pose_with_no_contact(self):
        self.assertIn("zero pose", self.page.find("#view-title").text)
        self.assertEqual(self.first_picture["red"], 0)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    AnyReport.program = sys.argv.pop(1)
    result = unittest.main(exit=False, verbosity=2).result
    if not result.wasSuccessful():
        sys.exit(1)
    sys.exit(0 if result.testsRun else SKIPPED)

"""Runs nearmiss, and holds its report, as Chromium shows it, against its log.

Usage: browser_test.py PROGRAM [SUITE]...    It exits with 77 if every suite had to be skipped.
"""

import base64
import json
import math
import pathlib
import re
import subprocess
import sys
import tempfile
import unittest
from xml.etree import ElementTree
from xml.sax.saxutils import quoteattr

import h5py
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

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

    def test_a_fix_is_next_to_the_verdict_and_leads_to_its_findings(self):
        self.page.driver.execute_script("scrollTo(0, 0)")
        for selector in ("h1", "#first-fixes tbody tr", "#first-fixes tbody tr:last-child"):
            self.assertTrue(self.page.is_in_sight(selector), selector)
        _, title, misses, count = self.page.rows("#first-fixes")[1]
        self.page.click("#first-fixes tr:nth-child(2) [data-fix]")
        shown = self.page.each(".finding:not([hidden])", "e.id")
        fix = json.loads((self.out / "summary.json").read_text())["fixes"][1]
        self.assertCountEqual(shown, fix["findings"])
        self.assertEqual([count, misses], [f"{len(shown):,}", f"{fix['misses']:,}"])
        witness = self.page.driver.current_url.split("#")[1]
        self.assertIn(witness, shown)
        self.assertIn(title, self.page.find(f"#{witness}").text)
        self.expect_chosen(witness)
        self.page.click("#fix-filter")
        self.assertEqual(self.page.each(".finding[hidden]", "e.id"), [])

    def expect_chosen(self, finding):
        self.assertEqual(self.page.driver.current_url, f"{self.url}#{finding}")
        self.assertIn(finding, self.page.find("#view-title").text)
        for selector in (f"#{finding} summary", f"#{finding} pre", "#view canvas"):
            self.assertTrue(self.page.is_in_sight(selector), selector)

    def test_a_chosen_finding_is_in_the_address_and_in_sight_with_the_view(self):
        ids = self.log["findings/id"].asstr()
        for finding in (ids[3], ids[-1]):
            self.page.click(f"#{finding} summary")
            self.expect_chosen(finding)

    def test_a_button_copies_the_replay_command(self):
        self.page.click(".finding[open] .copyable button")
        WebDriverWait(self.page.driver, 30, 0.02).until(
            lambda _: "Copied" in self.page.texts(".finding[open] button"))
        finding = self.page.find(".finding[open]").get_attribute("id")
        field = self.page.find("#filter")
        self.addCleanup(field.send_keys, Keys.CONTROL, "a", Keys.NULL, Keys.DELETE)
        field.send_keys(Keys.CONTROL, "v")
        self.assertEqual(field.get_attribute("value"),
                         f"nearmiss replay {self.out / 'log.h5'} --finding {finding}")

    def test_the_safe_margin_can_be_read_off_the_axis(self):
        plot = "#plots h2 + .halves figure:nth-child(2)"
        labels = self.page.each(f"{plot} svg > text[text-anchor=middle]",
                                "[e.textContent, Number(e.getAttribute('x'))]")
        (_, zero), (last, at_last) = labels[0], labels[-2]
        rules = self.page.each(f"{plot} .marker", "e.getBBox().x")
        summary = json.loads((self.out / "summary.json").read_text())
        for envelope, x in zip(ENVELOPES, rules, strict=True):
            safe = 1000 * summary[envelope]["least_safe_margin"]
            self.assertGreater(safe, 100)
            self.assertAlmostEqual(float(last) * (x - zero) / (at_last - zero), safe, delta=1)


class DualPanda(ReportWithFindings, unittest.TestCase):
    @staticmethod
    def campaign(folder):
        file = SOURCE.parent / "shared/cells/dual-panda.toml"
        if not file.exists():
            raise unittest.SkipTest(f"{file} is absent")
        return file

    def test_the_pdf_has_under_thirty_pages(self):
        subprocess.run([self.program, "report", self.out, "--pdf"], capture_output=True)
        facts = subprocess.run(["pdfinfo", self.out / "report.pdf"], capture_output=True, text=True)
        self.assertLess(int(re.search(r"Pages: +(\d+)", facts.stdout)[1]), 30)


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


# A bead goes round a circle of 1 m. The roof above it is never reached.
CAROUSEL = """
[[robot]]
name = "r"
[[robot.dh]]
link = "hub"
joint = "turn"
limits = [-3.2, 3.2]
[[robot.dh]]
link = "bead"
type = "fixed"
a = 1
parts = [{ sphere = 0.05 }]
model = [{ sphere = 0.04 }]
[[obstacle]]
name = "post"
sphere = 0.05
xyz = [0, 1, 0]
"""
PLAY_WITH_A_STEADY_CLOCK = """
let now = 0, next = null;
performance.now = () => now;
window.requestAnimationFrame = (step) => (next = step, 1);
motionPlayer.view.drawSoon = () => {};
const bead = motionPlayer.view.cell.bodies.get(motionPlayer.data.pair[0]).frame.position;
const seen = [];
document.getElementById('motion-play').click();
for (; next && seen.length < 10000; now += 1000 / 60) {
  const step = next;
  next = null;
  step();
  seen.push([bead.x, bead.y]);
}
return seen;
"""


class Journeys(unittest.TestCase):
    """What needs a campaign of its own. They share a browser."""

    @classmethod
    def setUpClass(cls):
        if not browser.is_installed():
            raise unittest.SkipTest("chromium and chromedriver are not on the PATH")
        cls.folder = pathlib.Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.page = browser.Browser(cls.folder / "profile")
        cls.addClassCleanup(cls.page.driver.quit)

    def tearDown(self):
        self.assertEqual(self.page.errors(), [])

    def open_run(self, campaign, *options, code=1):
        self.out = self.folder / self._testMethodName
        if isinstance(campaign, str):
            (self.folder / "cell.toml").write_text(campaign)
            campaign = self.folder / "cell.toml"
        run = subprocess.run([AnyReport.program, "run", campaign, "--out", self.out, *options],
                             capture_output=True, text=True)
        self.assertEqual(run.returncode, code, run.stdout + run.stderr)
        self.page.open((self.out / "report.html").as_uri())
        return json.loads((self.out / "summary.json").read_text())

    def trajectory(self, name, rows):
        (self.folder / f"{name}.csv").write_text("time,turn\n" + rows)
        return f'[[scenario]]\nname = "{name}"\nkind = "trajectory"\nfile = "{name}.csv"\n'

    def test_an_accepted_station_says_first_which_pairs_never_came_near(self):
        self.open_run(SOURCE / "configs/station.toml", *SMALL_RUN, code=0)
        never = len(self.page.rows("#never-near"))
        self.assertGreater(never, 0)
        self.assertIn(f"{never} pairs never came near", self.page.find("header .caveat").text)
        self.assertTrue(self.page.is_in_sight("header .caveat"))

    def test_print_has_every_row_and_each_witness_under_its_title(self):
        names = [f"lamp{i:02}" for i in range(45)]
        lamps = "".join(f'[[obstacle]]\nname = "{name}"\nsphere = 0.01\nxyz = [0, 0, {1 + i}]\n'
                        for i, name in enumerate(names))
        motions = "".join(self.trajectory(f"swing{i}", f"0,0\n1,{2 + i / 10}\n") for i in range(5))
        self.open_run(CAROUSEL + lamps + motions + "[acceptance]\nrequire_proof = true\n")
        printed = self.folder / "printed.pdf"
        printed.write_bytes(base64.b64decode(self.page.command("Page.printToPDF")["data"]))
        text = subprocess.run(["pdftotext", "-layout", printed, "-"], capture_output=True,
                              text=True, check=True).stdout
        self.assertCountEqual(re.findall(r"(lamp\d\d) +0 mm", text), names)
        self.assertCountEqual(re.findall(r"r/bead and (lamp\d\d) +proven", text), names)
        titles = []
        for sheet in text.split("\f"):
            titles += (on_sheet := re.findall(r"(swing\d:0) +contact", sheet))
            self.assertEqual(re.findall(r"any pair in (swing\d:0)", sheet), on_sheet)
            self.assertEqual(re.findall(r"--finding (swing\d:0)", sheet), on_sheet)
        self.assertCountEqual(titles, [f"swing{i}:0" for i in range(5)])

    def test_a_fast_motion_plays_smoothly_near_the_contact(self):
        # After 10 s at rest, it swings through the post at 15 m/s.
        self.open_run(CAROUSEL + self.trajectory("whip", "0,0\n10,0\n10.2,3\n12,3\n"))
        path = self.page.driver.execute_script(PLAY_WITH_A_STEADY_CLOCK)
        self.assertAlmostEqual(math.atan2(path[-1][1], path[-1][0]), 3, delta=1e-3)
        self.assertLess(max(abs(math.hypot(*point) - 1) for point in path), 1e-3)
        contact = math.pi / 2 - 2 * math.asin(0.05)
        angles = [math.atan2(y, x) for x, y in path]
        steps = [abs(b - a) for a, b in zip(angles, angles[1:]) if abs(a - contact) < 0.05]
        self.assertGreater(len(steps), 20)
        self.assertLess(max(steps), 0.01)

    def test_one_page_shows_each_part_in_its_own_cell(self):
        phases = ('[[sampler]]\nkind = "random"\ncount = 3000\n[[phase]]\nname = "near"\n'
                  '[[phase]]\nname = "far"\nset = ["obstacle.post.sphere=0.3"]\n')
        first, second = self.open_run(CAROUSEL + phases)["parts"]
        finding = first["findings"][0]["id"]
        self.assertEqual(second["findings"][0]["id"], finding)
        self.assertEqual(self.page.each(".finding", "e.id"), [finding, f"{finding}-part-1"])
        small = self.page.picture()["orange"]
        self.page.click(f"#{finding}-part-1 summary")
        self.assertGreater(self.page.picture()["orange"], 2 * small)
        self.assertEqual(self.page.each("a[href^='#']:not([href='#top'])",
                                        "document.getElementById(e.hash.slice(1)) ? '' : e.hash"),
                         [""] * len(self.page.texts("a[href^='#']:not([href='#top'])")))


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    AnyReport.program = sys.argv.pop(1)
    result = unittest.main(exit=False, verbosity=2).result
    if not result.wasSuccessful():
        sys.exit(1)
    sys.exit(0 if result.testsRun else SKIPPED)

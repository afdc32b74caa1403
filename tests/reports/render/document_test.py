"""The document for a review board: `[document]`, requirements, several parts, and the PDF."""

import json
import lzma
import re
import shutil
import subprocess
import sys
from xml.etree import ElementTree

from log_editing import as_older, edit_record, edited, seal
from program import PROGRAM, ROOT, SHRUNK, SLIDER, ProgramTest, main

HOSTILE = "<b>&amp; `x\"y` </text> 'δ'"
DOCUMENT = f"""
[document]
title = {json.dumps("Hoist " + HOSTILE, ensure_ascii=False)}
number = "VR-014"
issue = 2
signatories = [{{ role = "Checked by", name = "Safety office" }}, "Released by"]
[[document.requirement]]
id = "SYS-1"
text = "No contact shall go unnoticed."
criteria = "MISS-N"
[[document.requirement]]
id = "SYS-2"
criteria = ["MISS"]
[[document.requirement]]
id = "SYS-3"
criteria = ["ALARM", "SAMPLES"]
[[document.requirement]]
id = "SYS-4"
criteria = "PROOF"
"""
# The model is 10 mm too small, which only the margin of "wide" covers; "low" stays clear of that.
PARTS = ("checker=[{name='wide', margin='11mm'}, {name='tight'}]", SHRUNK,
         "phase=[{name='up'}, {name='low', set=['robot.r.dh.0.model.0.sphere=0.1']}]")
RISE = '[[scenario]]\nname = "rise"\nkind = "trajectory"\nfile = "rise.csv"\n'


def statuses(run):
    return {one["id"]: one["status"] for one in run.summary["requirements"]}


def words_of(page):
    text = re.sub(r"(?s)<(script|style)\b.*?</\1>|<[^>]*>", " ", page.read_text())
    return " ".join(text.split())


def tool(*command):
    return subprocess.run(command, capture_output=True, check=True).stdout


class Requirements(ProgramTest):
    def test_only_what_was_judged_against_a_limit_is_met(self):
        run = self.run_campaign(campaign=SLIDER + DOCUMENT, code=0)
        self.assertEqual(statuses(run), {"SYS-1": "met", "SYS-2": "not shown",
                                         "SYS-3": "not shown", "SYS-4": "not shown"})
        self.assertEqual([one["remark"] for one in run.summary["requirements"]],
                         ["", "MISS-W was not assessed.", "ALARM has no limit.",
                          "PROOF was not assessed."])
        self.assertIn("4 requirements, 3 are not shown", words_of(run.folder / "report.html"))
        cases = ElementTree.parse(run.folder / "junit.xml").findall("*[@name='cell.compliance']/*")
        self.assertEqual([(case.get("name"), case[0].tag) for case in cases[:2]],
                         [("SYS-1: No contact shall go unnoticed.", "system-out"),
                          ("SYS-2", "skipped")])
        full = self.run_campaign(
            "robot.r.deflection.fixed=1mm", "acceptance.max_false_positive_rate=0.1",
            "acceptance.require_proof=true", campaign=SLIDER + DOCUMENT, code=0)
        self.assertEqual(set(statuses(full).values()), {"met"})

    def test_one_applies_to_every_part_or_to_those_that_it_names(self):
        scopes = ["", "phase = 'low'", "checker = ['wide']", "phase = ['low', 'upp']"]
        tables = "".join(f"[[document.requirement]]\nid = {i}\ncriteria = 'MISS-N'\n{scope}\n"
                         for i, scope in enumerate(scopes))
        run = self.run_campaign(*PARTS, campaign=SLIDER + tables, code=1)
        self.assertEqual(list(statuses(run).values()), ["not met", "met", "met", "not shown"])
        everywhere, *_, misspelt = run.summary["requirements"]
        self.assertEqual([one["result"] for one in everywhere["evidence"]],
                         ["passed", "failed", "passed", "passed"])
        self.assertIn('no phase "upp"; the nearest is "up"', misspelt["remark"])

    def test_bad_tables_are_refused(self):
        for table, complaint in [
                ("requirement=[{id='a', criteria='MISS-X'}]", 'the nearest is "MISS-'),
                ("requirement=[{id='a', criteria='latency-maen'}]", 'nearest is "LATENCY-MEAN"'),
                ("requirement=[{id='a', criteria=[]}]", "at least one criterion"),
                ("requirement=[{id='a', criteria='DIST'}, {id='a', criteria='DIST'}]", "repeats"),
                ("signatories=[{rol='a'}]", "role")]:
            self.assertIn(complaint, self.run_campaign("document." + table, code=2).err)

    def test_every_criterion_of_a_run_can_be_named(self):
        campaign = ROOT / "tests/harness/everything.toml"
        run = self.run_campaign("sampler.0.count=500", "scenario.0.count=2", "checker={}",
                                "acceptance.require_proof=true", campaign=campaign)
        ids = re.findall(r'name="([A-Z][A-Z0-9-]+): ', (run.folder / "junit.xml").read_text())
        self.assertGreater(len(ids), 30)
        self.call("inspect", campaign, "--set",
                  f"document.requirement=[{{id='all', criteria={ids}}}]", code=0)

    def test_labels_weaken_no_evidence(self):
        plain, labelled = self.run_campaign(), self.run_campaign(campaign=SLIDER + DOCUMENT)
        for runs in ((plain, labelled), (labelled, plain)):
            self.call("compare", *(run.log for run in runs), code=0)


class Pages(ProgramTest):
    def test_the_report_has_every_part_and_no_part_is_for_signing(self):
        run = self.run_campaign(*PARTS, code=1)
        whole = words_of(run.folder / "report.html")
        self.assertRegex(whole, "Checker wide Checker tight up accepted results rejected results "
                                "MISS-N low accepted results accepted results")
        self.assertEqual((whole.count("Results for phase"), whole.count("Signature")), (4, 3))
        self.assertIn(run.summary["parts"][1]["findings"][0]["id"], whole)
        for part in range(4):
            page = words_of(run.folder / f"report-part-{part}.html")
            self.assertIn("This page is not the whole report", page)
            self.assertNotIn("Signature", page)

    def test_no_page_says_that_nothing_was_found_beside_another_fault(self):
        self.write("rise.csv", "time,lift\n0,0\n1,0.9\n")
        for overrides, campaign, says in [
                (["sampler=[]"], SLIDER + RISE, "Motions with a contact 1 "),
                ([], SLIDER + RISE, "1 motion with a contact"),
                (["acceptance.max_mean_latency=1e-12"], SLIDER, "1 failed criterion")]:
            run = self.run_campaign(*overrides, campaign=campaign, code=1)
            page = words_of(run.folder / "report.html")
            self.assertIn(says, page)
            for text in (page, (run.folder / "report.md").read_text(), run.out):
                self.assertNotRegex(text, r"Findings 0\b|\b0 findings|No findings|Samples 0\b")

    def test_a_proof_sets_its_commands_as_code(self):
        self.write("cell.toml", SLIDER)
        self.call("prove", "cell.toml", "--set", SHRUNK, "--out", "p", code=1)
        self.assertIn("<code>nearmiss fit --repair</code>",
                      (self.folder / "p/proof.html").read_text())
        self.assertNotIn("`", words_of(self.folder / "p/proof.html"))


class ReplayAndCompare(ProgramTest):
    def test_a_distance_is_never_given_as_that_of_another_pair(self):
        self.write("poses.csv", "lift\n0.812\n")
        for answer, says in [("0.9,r/ball,floor", "none for .*900 mm, for r/ball and floor"),
                             ("0.9", "900 mm for no named pair"),
                             ("0.9,r/ball,roof", "900 mm, against")]:
            self.write("checker.py", f"import sys\ninput()\nfor _ in sys.stdin: "
                                     f"print({answer!r}, flush=True)")
            run = self.run_campaign(
                "obstacle.+={name='floor', sphere=0.1, xyz=[0, 0, -1]}",
                f"checker={{kind='process', command=['{sys.executable}', 'checker.py']}}",
                "sampler=[{kind='list', file='poses.csv'}]", code=1)
            self.assertRegex(self.call("replay", run.log, code=1).out, "checker distance +" + says)

    def test_a_pair_that_is_worse_in_both_envelopes_counts_once(self):
        runs = [self.run_campaign("robot.r.deflection.fixed=2mm", f"{SHRUNK[:-4]}{radius}").log
                for radius in (0.09, 0.08)]
        said = " ".join(self.call("compare", *runs, code=1).out.split())
        self.assertEqual(re.findall(r"for (\d+) pairs?", said), ["1", "1"])

    def test_a_finding_persists_under_its_former_identifier(self):
        def rename(log):
            edit_record(log, lambda record: record["findings"][0].update(
                former_id=record["findings"][0]["id"], id="N-0123456789"))
            seal(log)

        run = self.run_campaign(SHRUNK, code=1)
        renamed = edited(run.log, rename)
        for logs in ((run.log, renamed), (renamed, run.log)):
            self.call("compare", *logs, "--out", "c", code=0)
            (finding,) = json.loads((self.folder / "c/compare.json").read_text())["findings"]
            self.assertEqual((finding["status"], finding["counts"]),
                             ("persisting", [run.summary["findings"][0]["count"]] * 2))
        self.call("replay", renamed, "--finding", run.summary["findings"][0]["id"], code=1)


class Pdf(ProgramTest):
    def sheets(self, log, code=1):
        self.call("report", log, "--pdf", "--out", "pdf", code=code)
        self.pdf = self.folder / "pdf/report.pdf"
        text = tool("pdftotext", "-layout", self.pdf, "-").decode()
        return [re.sub(" +", " ", sheet) for sheet in text.split("\f")[:-1]]

    def test_it_has_its_heading_contents_numbers_and_a_picture_of_each_fix(self):
        run = self.run_campaign(*PARTS, campaign=SLIDER + DOCUMENT, code=1)
        sheets = self.sheets(run.log)
        for number, sheet in enumerate(sheets, 1):
            for text in (f"Page {number} of {len(sheets)}", "Hoist " + HOSTILE, "VR-014, issue 2",
                         run.summary["run"]["digest"]):
                self.assertIn(text, sheet)
        self.assertIn("REJECTED", sheets[0])
        contents = dict(re.findall(r"(?m)^ ?(\d+ [A-Z][A-Za-z, -]+) (\d+)$", sheets[1]))
        self.assertEqual(sum("Results for phase" in title for title in contents), 4)
        for title, number in contents.items():
            self.assertRegex(sheets[int(number) - 1], f"(?m)^ ?{title}$")
        for text in ("SYS-1", "No contact", "not met", "Checked by", "Safety office", "Released by",
                     "margin (mm)", "Assumptions"):
            self.assertIn(text, "".join(sheets))

        (number,) = re.findall(r"Fix 1: .* (\d+)\n", sheets[1])
        tool("pdfimages", "-f", number, "-l", number, self.pdf, self.folder / "still")
        pixels = (self.folder / "still-000.ppm").read_bytes().split(b"\n", 3)[3]
        blueness = [blue - red for red, blue in zip(pixels[::3], pixels[2::3])]
        self.assertGreater(sum(value > 40 for value in blueness), 10_000)  # The ball.
        self.assertGreater(sum(value < -60 for value in blueness), 10_000)  # The roof.

    def test_logs_of_earlier_releases_give_one(self):
        packed = ROOT / "tests/fixtures/format-1/log.h5.xz"
        (self.folder / "old.h5").write_bytes(lzma.decompress(packed.read_bytes()))
        for log in ("old.h5", as_older(self.run_campaign(SHRUNK).log)):
            text = " ".join("".join(self.sheets(log)).split())
            for part in ("Fix 1: ", "assumptions were not recorded", "of an earlier release"):
                self.assertIn(part, text)

    def test_a_cell_taller_than_a_sheet_loses_no_word(self):
        words = [f"w{i:04}" for i in range(2500)]
        run = self.run_campaign(
            f"document.requirement=[{{id='a', criteria='MISS-N', text='{' '.join(words)}'}}]")
        self.assertEqual(re.findall(r"\bw\d{4}\b", "".join(self.sheets(run.log, code=0))), words)

    def test_it_never_outlives_its_run_or_replaces_a_users_file(self):
        run = self.run_campaign()
        self.call("report", run.log, "--pdf", code=0)
        self.call("run", "cell.toml", "--out", run.folder, "--overwrite", "--set", SHRUNK, code=1)
        self.assertFalse((run.folder / "report.pdf").exists())
        signed = self.write("run1/report.pdf", "signed")
        self.assertIn("report.pdf", self.call("report", run.log, "--pdf", code=2).err)
        self.assertEqual(signed.read_text(), "signed")

    def test_only_its_own_program_loads_cairo(self):
        self.assertNotRegex(tool("ldd", PROGRAM).decode(), "cairo|pango|rsvg")
        if shutil.which("nearmiss-pdf"):
            self.skipTest("nearmiss-pdf is on the PATH")
        alone = shutil.copy(PROGRAM, self.folder)
        refused = self.call("report", self.run_campaign().log, "--pdf", program=alone, code=2)
        self.assertIn("needs the program nearmiss-pdf", refused.err)


if __name__ == "__main__":
    main()

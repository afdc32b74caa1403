"""`verify`, and what the other commands make of an edited log."""

import lzma
import shutil

import h5py
import numpy as np

from log_editing import as_older, datasets, digest, edit_record, edited, seal
from program import (FALSE_NEGATIVE, ROOT, SHRUNK, SLIDER, TRUE_NEGATIVE, TRUE_POSITIVE,
                     ProgramTest, main)

FLEXING = "robot.r.deflection.fixed=2mm"
TWO = "checker=[{name='wide', margin='2 cm'}, {name='tight'}]"
PLATE = "v -1 -1 0.9\nv 2 -1 0.9\nv -1 2 0.9\nf 1 2 3\n"
MESHED = "obstacle=[{name='roof', mesh='roof.obj'}]"


def first_row(log, outcome, group=""):
    return np.flatnonzero(log[group + "samples/nominal/outcome"][...] == outcome)[0]


def set_value(dataset, row, value):
    return lambda log: log[dataset].__setitem__(row, value)


def in_record(*path, value):
    def change(record):
        for step in path[:-1]:
            record = record[step]
        record[path[-1]] = value
    return lambda log: edit_record(log, change)


class VerifyTest(ProgramTest):
    def verify(self, log, *words, flags=(), code):
        said = " ".join(self.call("verify", log, *flags, code=code).out.split())
        for word in words:
            self.assertIn(word, said)
        return said

    def forged(self, log, *changes):
        """Edited by someone who computes the digest anew."""
        return edited(log, lambda file: [change(file) for change in (*changes, seal)])


class Sound(VerifyTest):
    def test_it_passes_whatever_the_verdict(self):
        for verdict, overrides in [("accepted", []), ("rejected", [SHRUNK, FLEXING]),
                                   ("inconclusive", ["sampler.0.count=10"]),
                                   ("rejected", [SHRUNK, TWO, "acceptance.require_proof=true"])]:
            run = self.run_campaign(*overrides)
            said = self.verify(run.folder, "VERIFIED: ", "run is " + verdict, code=0)
            self.assertEqual(said.count("agrees"), 6)
            self.assertEqual(said, self.verify(run.folder, flags=("--threads", 1), code=0))

    def test_every_kind_of_work_passes_in_shards_and_merged(self):
        campaign = ROOT / "tests/harness/everything.toml"
        shards = [self.run_campaign(campaign=campaign, flags=("--shard", f"{i}/2")) for i in (0, 1)]
        self.call("merge", shards[0].log, shards[1].log, "--out", "whole", code=1)
        for log in (shards[1].log, "whole"):
            self.verify(log, "VERIFIED: ", code=0)

    def test_the_digest_is_as_documented_and_in_every_report(self):
        run = self.run_campaign(SHRUNK, TWO, "sampler.0.count=20000")
        with h5py.File(run.log) as log:
            expected = digest(log)
            self.assertEqual(log.attrs["digest"], expected)
        self.assertEqual(run.summary["run"]["digest"], expected)
        for name in ("report.html", "report-part-1.html", "report.md", "junit.xml"):
            self.assertIn(expected, (run.folder / name).read_text())
        self.verify(run.log, expected, code=0)

    def test_the_digest_does_not_depend_on_how_the_rows_are_stored(self):
        def repack(log):
            for name in datasets(log):
                if name.startswith("/samples/"):
                    values, kind = log[name][...], log[name].dtype
                    del log[name]
                    log.create_dataset(name, data=values, dtype=kind, compression="gzip",
                                       chunks=(77, *values.shape[1:]))
        self.verify(edited(self.run_campaign(SHRUNK).log, repack), "VERIFIED: ", code=0)

    def test_a_checker_is_not_started_and_its_failures_are_counted(self):
        self.write("checker.py", "import sys\nopen('started', 'w')\ninput()\nfor q in sys.stdin:\n"
                   "    print('nonsense' if float(q) < 0.01 else 0.8 - float(q), flush=True)\n")
        run = self.run_campaign("checker={kind='process', command=['python3', 'checker.py']}",
                                "sampler.0.count=500", code=1)
        self.assertGreater(run.summary["checker_failures"], 0)
        (self.folder / "started").unlink()
        self.verify(run.log, "VERIFIED: ", code=0)
        self.assertFalse((self.folder / "started").exists())

    def test_bad_usage(self):
        log = self.run_campaign().log
        for words in (["absent.h5"], ["cell.toml"], [log, "--sample", "0"],
                      [log, "--sample", "1x"], [log, "--inputs", "absent"]):
            self.call("verify", *words, code=2)


class Edits(VerifyTest):
    def test_the_digest_names_any_dataset_or_attribute_that_is_edited(self):
        run = self.run_campaign(SHRUNK, FLEXING, TWO, "sampler.0.count=600")
        with h5py.File(run.log) as log:
            names = [name for name in datasets(log) if log[name].size and "digest" not in name
                     and (not name.startswith("/checkers") or name.endswith(("/q", "/record")))]
            attributes = set(log.attrs) - {"format", "format_version"}
        self.assertIn("/checkers/tight/samples/q", names)

        def alter(values):
            if values.dtype == object:
                values[-1] = values[-1] + b" "
            else:
                data = values[...]
                data.reshape(-1).view(np.uint8)[-values.dtype.itemsize] ^= 1
                values[...] = data

        for name in names:
            self.verify(edited(run.log, lambda log: alter(log[name])), name + " has changed",
                        flags=("--sample", 1), code=1)
        for name in attributes:
            self.verify(edited(run.log, lambda log: log.attrs.__setitem__(name, "other")),
                        "attribute " + name, code=1)
        for change, words in [
            (lambda log: log.pop("findings/q"), "/findings/q is gone"),
            (lambda log: log.pop("record"), "/record is gone"),
            (lambda log: log.create_dataset("extra", data=[1]), "/extra was added"),
            (lambda log: log["samples/q"].resize(10, axis=0), "/samples/q has changed"),
            (lambda log: (log.pop("digest"), log.attrs.pop("digest")), "digest has been removed"),
        ]:
            self.verify(edited(run.log, change), words, code=1)

    def test_every_command_refuses_an_edited_record(self):
        run = self.run_campaign(SHRUNK, TWO)
        for change in (in_record("assessment", "verdict", value="accepted"),
                       lambda log: edit_record(log, lambda r: r.update(findings=[]),
                                               "checkers/tight/record"),
                       set_value("parts", 0, ""),
                       lambda log: (log.pop("digest"), log.attrs.pop("digest"))):
            log = edited(run.log, change)
            for command in (["report", "--out", "out"], ["replay"], ["compare", run.log]):
                self.assertRegex(self.call(*command, log, code=2).err, "edited|damaged")
            self.assertFalse((self.folder / "out/summary.json").exists())

    def test_edited_rows_do_not_get_a_new_digest_by_a_merge_or_a_resumption(self):
        shards = [self.run_campaign(flags=("--shard", f"{i}/2")) for i in (0, 1)]
        shutil.move(edited(shards[1].log, set_value("samples/q", 0, 0.5)), shards[1].log)
        for command in (["merge", shards[0].log, shards[1].log, "--out", "whole"],
                        ["run", "cell.toml", "--shard", "1/2", "--resume", "--out", "run2"]):
            self.assertIn("/samples/q has changed", self.call(*command, code=2).err)

    def test_a_new_digest_does_not_hide_an_edit(self):
        run = self.run_campaign(SHRUNK, FLEXING, "acceptance.require_proof=true")
        with h5py.File(run.log) as log:
            miss, clear = first_row(log, FALSE_NEGATIVE), first_row(log, TRUE_NEGATIVE)
        witness = run.summary["findings"][0]
        self.verify(self.forged(run.log), code=0)
        for changes, words in [
            ([set_value("samples/nominal/outcome", miss, TRUE_POSITIVE)], "misses of sampler 0"),
            ([set_value("samples/nominal/outcome", miss, TRUE_NEGATIVE),
              set_value("samples/nominal/outcome", clear, FALSE_NEGATIVE)], "does not follow"),
            ([set_value("samples/nominal/masked_miss", clear, 1)], "no true positive"),
            ([set_value("samples/nominal/oracle_pair", miss, 7)], "unknown pair"),
            ([set_value("samples/sampler", 5, 3)], "of no sampler"),
            ([set_value("samples/index", 5, 3)], "out of order"),
            ([set_value("samples/q", witness["sample"], 0.805)], "is not the witness"),
            ([set_value("samples/q", miss, 0.5)], f"refutes row {miss}"),
            ([set_value("samples/q", miss, np.nan)], "no valid configuration"),
            ([set_value("samples/worst_case/oracle_distance", miss, -0.001)], "refutes row"),
            ([set_value("findings/count", 0, 0)], "/findings/count does not agree"),
            ([set_value("statistics/nominal/counts", 3, 0)], "/counts does not agree"),
            ([set_value("pairs/margin", 0, 1)], "/pairs/margin does not agree"),
            ([lambda log: log.attrs.modify("verdict", "accepted")], "attribute verdict"),
            ([lambda log: log.attrs.modify("seed", 9)], "attribute seed"),
            ([in_record("own_verdict", value="accepted")], "stored verdict is accepted"),
            ([in_record("assessment", "verdict", value="accepted")], "run is stored as accepted"),
            ([in_record("assessment", "criteria", 1, "result", value="passed")], "criterion"),
            ([in_record("statistics", "random_counts", 0, 3, value=0)], "not the sums"),
            ([in_record("findings", 0, "count", value=1)], "do not cover"),
            ([in_record("findings", 0, "true_distance", value=0.001)],
             "refutes the witness of finding " + witness["id"]),
            ([in_record("proof", "pairs", 0, 0, "q", value=[0.5])], "refutes the proof's witness"),
        ]:
            with self.subTest(words):
                self.verify(self.forged(run.log, *changes), words, code=1)

    def test_the_sample_can_be_every_row_of_every_part(self):
        run = self.run_campaign(TWO, "sampler.0.count=1000")
        with h5py.File(run.log) as log:
            row = first_row(log, TRUE_NEGATIVE, "checkers/tight/")
        log = self.forged(run.log, set_value("checkers/tight/samples/q", row, 0.9))
        self.verify(log, f"checker tight: the auditor refutes row {row}", "2,000 rows and",
                    flags=("--sample", 1000), code=1)

    def test_a_log_that_keeps_only_findings(self):
        run = self.run_campaign(SHRUNK, "log.keep=findings")
        self.verify(run.log, "does not keep", code=0)

        def drop_last_row(log):
            for name in datasets(log):
                if name.startswith("/samples/"):
                    log[name].resize(np.flatnonzero(outcomes == FALSE_NEGATIVE)[-1], axis=0)

        outcomes = run.read("samples/nominal/outcome")
        self.verify(self.forged(run.log, drop_last_row), "misses of sampler 0", code=1)


class Inputs(VerifyTest):
    def test_missing_ones_are_said_and_changed_ones_fail(self):
        (self.folder / "cell").mkdir()
        roof = self.write("cell/roof.obj", PLATE)
        rows = self.write("cell/rows.csv", "r/lift\n0.805\n")
        run = self.run_campaign(MESHED, SHRUNK, "sampler.+={kind='list', file='rows.csv'}",
                                campaign=self.write("cell/cell.toml", SLIDER))
        self.verify(run.log, "3 of 3 files", code=0)
        rows.unlink()
        self.verify(run.log, "IN PART", "rows.csv, which is not at hand", "audit agrees", code=0)
        roof.write_text(PLATE.replace("0.9", "0.95"))
        self.verify(run.log, "roof.obj has changed", "audit not checked", code=1)
        roof.write_text(PLATE)
        (self.folder / "cell").rename(self.folder / "moved")
        self.verify(run.log, "inputs not checked", "audit not checked", code=0)
        self.verify(run.log, "2 of 3 files", "audit agrees", flags=("--inputs", "moved"), code=0)


class Older(VerifyTest):
    def test_the_first_release(self):
        fixtures = ROOT / "tests/fixtures/format-1"
        log = self.folder / "old.h5"
        log.write_bytes(lzma.decompress((fixtures / "log.h5.xz").read_bytes()))
        self.verify(log, "IN PART", "did not write", "did not record", "inputs agrees",
                    "audit agrees", flags=("--inputs", fixtures), code=0)
        self.verify(edited(log, set_value("samples/nominal/outcome", 0, 4)), "sampler 0", code=1)
        log.write_bytes(log.read_bytes().replace(b'"rejected"', b'"accepted"'))
        self.verify(log, "stored verdict is accepted", code=1)

    def test_its_criteria_must_follow_from_its_counts(self):
        def accept(record):
            record["own_verdict"] = record["assessment"]["verdict"] = "accepted"
            record["assessment"]["reasons"] = []
            for row in record["assessment"]["criteria"]:
                if row["result"] == "failed":
                    row.update(result="passed", measured_value=0)

        older = as_older(self.run_campaign(SHRUNK).log)
        self.verify(older, code=0)
        self.verify(edited(older, lambda log: edit_record(log, accept)), "criterion MISS-N", code=1)


if __name__ == "__main__":
    main()

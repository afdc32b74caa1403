"""Bad usage and bad files get exit 2 and one message, and harm nothing."""

import resource
import shutil

import h5py

from program import SLIDER, ProgramTest, main


class BadInput(ProgramTest):
    def refused(self, result, *words):
        self.assertEqual((result.code, result.out), (2, ""), result.err)
        self.assertEqual(len(result.err.splitlines()), 1, result.err)
        for word in words:
            self.assertIn(word, result.err)

    def test_nothing_is_written(self):
        self.write("rows.csv", "r/lift\n0.5\nhigh\n")
        for campaign, words in [
            (SLIDER + "cuont = 1", ["cell.toml:20:", 'did you mean "count"?']),
            (SLIDER + "[[sampler]]\nkind = 'list'\nfile = 'rows.csv'", ["rows.csv:3:", "high"]),
            (SLIDER + "[pairs]\nallow = [['*', '*']]", ["no pair to check"]),
            (SLIDER.split("[[sampler]]")[0], ["no sampler"]),
        ]:
            run = self.run_campaign(campaign=campaign)
            self.refused(run, *words)
            self.assertFalse(run.folder.exists())

    def test_usage(self):
        self.write("cell.toml", SLIDER)
        self.refused(self.call(), "--help")
        self.refused(self.call("inspekt"), 'did you mean "inspect"?')
        self.refused(self.call("run", "absent.toml"), "absent.toml")
        self.refused(self.call("run", "cell.toml", "--threads", "0"), "--threads")
        self.refused(self.call("run", "cell.toml", "--seed", "-1"), "seed")
        self.refused(self.call("run", "cell.toml", "--out", "cell.toml"), "--out")
        self.refused(self.call("compare", "one.h5"), "logs")
        for command in ("run", "inspect", "report", "replay", "compare"):
            self.assertIn(f"Example: nearmiss {command}", self.call(command, "--help", code=0).out)

    def test_an_earlier_log_is_never_overwritten_unasked(self):
        first = self.run_campaign()
        before = first.log.read_bytes()
        again = ("run", "cell.toml", "--out", first.folder, "--seed", "2")
        self.refused(self.call(*again), "--overwrite")
        self.assertEqual(first.log.read_bytes(), before)
        self.call(*again, "--overwrite", code=0)
        self.assertEqual(first.summary["seed"], 2)
        for folder in ("runs/cell", "runs/cell-2"):
            self.assertTrue(self.call("run", "cell.toml", code=0, out=folder).log.exists())

    def test_a_log_that_cannot_be_written_ends_with_3_and_keeps_the_earlier_run(self):
        old = self.run_campaign(code=0)
        summary = old.summary
        run = self.call("run", "cell.toml", "--out", old.folder, "--overwrite", code=3,
                        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10**4,) * 2))
        self.assertIn("cannot write the log: File too large", run.err)
        self.assertEqual(old.summary, summary)
        self.assertEqual(len(old.read("samples/q")), 4000)

    def test_logs_that_cannot_be_read(self):
        good = self.run_campaign().log
        (self.folder / "cut.h5").write_bytes(good.read_bytes()[:50_000])
        with h5py.File(self.folder / "foreign.h5", "w") as file:
            file["x"] = [1]
        for name in ("newer.h5", "short.h5", "gutted.h5"):
            shutil.copy(good, self.folder / name)
        with h5py.File(self.folder / "newer.h5", "r+") as file:
            file.attrs["format_version"] = 2
        with h5py.File(self.folder / "short.h5", "r+") as file:
            file["samples/q"].resize(10, axis=0)
        with h5py.File(self.folder / "gutted.h5", "r+") as file:
            file["record"][0] = "{}"
        for name, cause in [("cut.h5", "truncated"), ("foreign.h5", "not a nearmiss log"),
                            ("newer.h5", "upgrade"), ("short.h5", "10 rows"),
                            ("gutted.h5", "damaged"), ("cell.toml", "not an HDF5 file"),
                            ("absent.h5", "No such file")]:
            for command in (["report"], ["replay"], ["compare", good]):
                self.refused(self.call(*command, name), name, cause)


if __name__ == "__main__":
    main()

"""No command replaces a user's file or an input, or loses an earlier result that it may not."""

import os
import shutil
import subprocess

from program import PROGRAM, SHRUNK, SLIDER, ProgramTest, contents, main

# With a mesh for its ball, `fit` writes a hull.
CUBE = "".join(f"v {x} {y} {z}\n" for x in (-0.1, 0.1) for y in (-0.1, 0.1) for z in (-0.1, 0.1)
               ) + "f 1 2 4 3\nf 5 7 8 6\nf 1 5 6 2\nf 3 4 8 7\nf 1 3 7 5\nf 2 6 8 4\n"
MESHED = SLIDER.replace("parts = [{ sphere = 0.1 }]", 'parts = [{ mesh = "cube.obj" }]')
QUICK = ("--set", "fit.samples=100", "--set", "checker.margin=1mm")
COMMANDS = {
    "run": ("run", "cell.toml", "--overwrite"),
    "report": ("report", "source"),
    "merge": ("merge", "shard", "--overwrite"),
    "compare": ("compare", "source", "source"),
    "prove": ("prove", "cell.toml", "--set", SHRUNK),
    "fit": ("fit", "meshed.toml", *QUICK),
    "spheres": ("fit", "cell.toml", "--shapes", "spheres", "--budget", 1, *QUICK),
}


class Ownership(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("cell.toml", SLIDER)
        self.write("meshed.toml", MESHED)
        self.write("cube.obj", CUBE)
        self.call("run", "cell.toml", "--out", "source", code=0)
        self.call("run", "cell.toml", "--out", "shard", "--shard", "0/1", code=0)

    def results_of(self, name):
        self.assertIn(self.call(*COMMANDS[name], "--out", name).code, (0, 1))
        return [file for file in contents(self.folder / name) if file != ".nearmiss-files"]

    def test_a_users_file_of_any_of_the_names_stays(self):
        for name, command in COMMANDS.items():
            for file in self.results_of(name):
                with self.subTest(command=name, file=file):
                    shutil.rmtree(self.folder / "mine", ignore_errors=True)
                    (self.folder / "mine" / file).parent.mkdir(parents=True)
                    self.write(f"mine/{file}", "mine")
                    result = self.call(*command, "--out", "mine")
                    if file == "proof-witnesses.csv":
                        self.assertIn("proof-witnesses-2.csv", result.err)
                        self.assertEqual(contents(self.folder / "mine")[file], b"mine")
                    else:
                        self.assertIn(f"{file}: nearmiss did not write this", result.err)
                        self.assertEqual(result.code, 2)
                        self.assertEqual(contents(self.folder / "mine"), {file: b"mine"})

    def test_our_own_files_are_replaced_with_or_without_their_list(self):
        for name, command in COMMANDS.items():
            files = self.results_of(name)
            for is_listed in (True, False):  # Earlier releases wrote no list.
                with self.subTest(command=name, is_listed=is_listed):
                    if not is_listed:
                        (self.folder / name / ".nearmiss-files").unlink()
                    self.assertEqual(self.results_of(name), files)

    def test_a_result_that_was_edited_stays(self):
        self.results_of("fit")
        with open(self.folder / "fit/campaign.toml", "a") as file:
            file.write("# my note\n")
        before = contents(self.folder / "fit")
        self.assertIn("has been changed", self.call(*COMMANDS["fit"], "--out", "fit", code=2).err)
        self.assertEqual(contents(self.folder / "fit"), before)

    def test_the_list_does_not_grow(self):
        self.results_of("compare")
        for file in (self.folder / "compare").glob("compare.*"):
            file.unlink()
        for seed in range(4):
            self.call("run", "cell.toml", "--out", "compare", "--overwrite", "--seed", seed, code=0)
        listed = (self.folder / "compare/.nearmiss-files").read_text()
        self.assertNotIn("compare.", listed)
        self.assertEqual(listed.count("summary.json"), 2)  # The last, and the one before.

    def test_only_our_stale_files_go(self):
        self.results_of("spheres")
        (self.folder / "spheres/r.xrdf").write_text("mine")
        self.call(*COMMANDS["fit"], "--out", "spheres", code=0)
        self.assertFalse((self.folder / "spheres/r.yml").exists())
        self.assertEqual((self.folder / "spheres/r.xrdf").read_text(), "mine")
        self.call("run", "cell.toml", "--out", "two", "--set", "phase=[{name='a'}, {name='b'}]")
        shutil.copy(self.folder / "two/report-part-1.html", self.folder / "two/report-part-x.html")
        self.call("run", "cell.toml", "--out", "two", "--overwrite", code=0)
        self.assertEqual([file.name for file in self.folder.glob("two/report-*")],
                         ["report-part-x.html"])

    def test_an_input_stays_even_if_we_wrote_it(self):
        self.results_of("fit")
        self.results_of("prove")
        before = contents(self.folder)
        listed = ("--set", "sampler.+={kind='list', file='prove/proof-witnesses.csv'}")
        os.symlink("cube.obj", self.folder / "link.csv")
        for command in (("fit", "fit/campaign.toml", "--out", "fit"),
                        ("export", "meshed.toml", "--out", "cube.obj", "--overwrite"),
                        ("export", "meshed.toml", "--out", "link.csv", "--overwrite"),
                        ("export", "cell.toml", "--out", "./cell.toml", "--overwrite"),
                        ("merge", "shard", "--out", "shard", "--overwrite")):
            self.assertIn("this is an input", self.call(*command, code=2).err)
        (self.folder / "link.csv").unlink()
        self.assertEqual(contents(self.folder), before)
        self.call("prove", "cell.toml", "--out", "prove", *QUICK, *listed, code=0)
        self.assertTrue((self.folder / "prove/proof-witnesses.csv").exists())

    def test_a_refusal_leaves_the_earlier_results(self):
        for name in ("run", "prove", "fit"):
            self.results_of(name)
            before = contents(self.folder / name)
            self.call(*COMMANDS[name], "--out", name, "--set", "pairs.allow=[['*', 'roof']]",
                      code=2)
            self.assertEqual(contents(self.folder / name), before)

    def test_a_named_file_must_be_a_plain_one(self):
        os.mkfifo(self.folder / "pipe")
        self.call("export", "cell.toml", "--out", "pipe", "--overwrite", code=2)
        self.assertTrue((self.folder / "pipe").is_fifo())


class Streams(ProgramTest):
    def test_closed_broken_and_full_streams_cost_no_file(self):
        expected = self.run_campaign(SHRUNK, code=1)
        self.call("replay", expected.folder, "--witnesses", "expected.csv", code=1)
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        for name, redirection in (("closed", "<&- >&- 2>&-"), ("full", ">/dev/full 2>&1"),
                                  ("broken", f">&{writer} 2>&1")):
            def call(*arguments, redirection=redirection):
                return subprocess.run(["bash", "-c", f'exec "$@" {redirection}', "-", PROGRAM,
                                       *arguments], cwd=self.folder, pass_fds=[writer]).returncode

            with self.subTest(name):
                self.assertEqual(call("run", "cell.toml", "--set", SHRUNK, "--out", name), 1)
                run = self.call("report", name, "--out", "again", out="again", code=1)
                self.assertEqual(run.results, expected.results)
                self.assertEqual(call("replay", name, "--witnesses", f"{name}.csv"), 1)
                self.assertEqual((self.folder / f"{name}.csv").read_text(),
                                 (self.folder / "expected.csv").read_text())


class RobotFiles(ProgramTest):
    URDF = """<robot name="arm"><link name="base"><collision><geometry><sphere radius="0.1"/>
      </geometry></collision></link><link name="carriage"><collision><origin xyz="1 0 0"/>
      <geometry><sphere radius="0.01"/></geometry></collision></link><link name="hand"><collision>
      <geometry><sphere radius="0.1"/></geometry></collision></link>
      <joint name="turn" type="continuous"><parent link="base"/><child link="carriage"/>
      <axis xyz="0 0 1"/></joint><joint name="lift" type="prismatic"><parent link="carriage"/>
      <child link="hand"/><axis xyz="0 0 1"/><limit lower="0" upper="1"/></joint></robot>"""

    def test_every_command_takes_a_robot_with_the_flags_of_run(self):
        self.write("arm.urdf", self.URDF)
        self.write("thin.urdf", self.URDF.replace('"0.1"', '"0.09"'))
        thin = ("arm.urdf", "--model", "thin.urdf")
        few = ("--set", "sampler=[{kind='random', count=2000}]")
        self.assertIn("thin.urdf", self.call("inspect", *thin, code=0).out)
        self.assertIn("REFUTED", self.call("prove", *thin, code=1).out)
        self.call("fit", *thin, "--repair", "--out", "fitted", *QUICK, code=0)
        self.call("export", *thin, *few, code=0)
        self.assertIn("nearmiss init", self.call("export", *thin, "--out", "x.csv", code=2).err)
        self.call("run", *thin, *few, "--out", "run", code=1)
        self.call("replay", "run", "--campaign", *thin, code=1)
        self.call("replay", "run", "--campaign", "arm.urdf", "--model", "arm.urdf", code=0)
        self.assertIn("NAME:=VALUE", self.call("prove", "arm.urdf", "stray", code=2).err)


if __name__ == "__main__":
    main()

"""`pairs.table`, and the table that `inspect --pairs` writes."""

import csv
import io
import json

from program import SLIDER, ProgramTest, main

# The slider, with a second link on its ball, and two things that it never reaches.
CELL = SLIDER.replace("[[obstacle]]", """[[robot.dh]]
link = "cap"
limits = [-1, 1]
d = -0.05
parts = [{ sphere = 0.02 }]
model = [{ sphere = 0.02 }]

[[obstacle]]
name = "m"
sphere = 0.1
xyz = [0.5, 0, 0.5]

[[obstacle]]
name = "=lamp"
sphere = 0.1
xyz = [0, 0.5, 0.5]

[[obstacle]]""")
SRDF = '<robot name="r"><disable_collisions link1="ball" link2="cap" reason="Never"/></robot>'
PAIRS = """
[pairs]
allow = [{ bodies = ["r/*", "m"], reason = "=1+1; \\"guides\\", 5 µm\\nand more" }]
exclude = [["r/cap", "=lamp"]]
[[pairs.rule]]
bodies = ["r/*", "roof"]
margin = "9 mm"
clearance = 0.001
[[pairs.rule]]
bodies = ["r/ball", "roof"]
margin = "7.5 mm"
deflection = "0.2 mm"
reason = "'-later wins"
"""
TABLE = "pairs.table=pairs.csv"
HEADER = "body_a,body_b,status,margin [mm],clearance [mm],reason\n"


class PairTable(ProgramTest):
    def inspect(self, *overrides, campaign=CELL, flags=(), code=0):
        self.write("cell.toml", campaign)
        sets = [word for override in overrides for word in ("--set", override)]
        return self.call("inspect", "cell.toml", *sets, *flags, code=code)

    def written(self, *overrides, campaign=CELL, name="pairs.csv"):
        self.inspect(*overrides, campaign=campaign, flags=("--pairs", name, "--overwrite"))
        text = (self.folder / name).read_text(encoding="utf-8-sig")
        return list(csv.DictReader(io.StringIO(text)))

    def test_a_table_gives_what_the_same_keys_give(self):
        wanted = self.inspect(campaign=CELL + """[pairs]
            allow = [{ bodies = ["r/ball", "m"], reason = "Führung; so gewollt" }]
            exclude = [["r/cap", "=lamp"]]
            check = [["r/ball", "r/cap"]]
            rule = [{ bodies = ["r/*", "roof"], margin = 0.0075, reason = "Spalt" }]""").out
        self.assertIn("margin 7.5 mm", wanted)
        german = ('Prüfliste;;;;;;\r\nBody A;Body B;Status;Margin (mm);Reason;Notes;\r\n'
                  'r/ball;m;Allowed;;"Führung; so gewollt";AB;\r\n;;;;;;\r\n# more;;;;;;\r\n'
                  "r/cap;'=lamp;exclude;-;;;\r\nr/ball;r/cap;check;;;;\r\n"
                  "r/*;roof;rule;7,5;Spalt;;\r\n")
        plain = ('status,reason,body_b,body_a,margin\nallow,Führung; so gewollt,m,r/ball,\n'
                 'exclude,,=lamp,r/cap,\ncheck,,r/cap,r/ball,\nrule,Spalt,roof,r/*,7.5 mm')
        for text, encoding in ((german, "cp1252"), (german.replace(";", "\t").replace(
                "g\t so", "g; so").replace("7,5", "7.5"), "utf-16"), (plain, "utf-8-sig")):
            with self.subTest(encoding):
                (self.folder / "pairs.csv").write_bytes(text.encode(encoding))
                self.assertEqual(self.inspect(TABLE).out, wanted)

    def test_figures_on_a_row_are_judged(self):
        self.write("pairs.csv", HEADER + "r/ball,roof,check,20,50,\n")
        [finding] = self.run_campaign(TABLE, code=1).summary["findings"]
        self.assertAlmostEqual(finding["shortfall"], 0.03, delta=1e-3)

    def test_what_is_written_reads_back_the_same(self):
        rows = self.written(campaign=CELL + PAIRS)
        self.assertEqual([(row["status"], row["margin [mm]"]) for row in rows],
                         [("allow", ""), ("exclude", ""), ("rule", "9"), ("rule", "7.5"),
                          ("assumed", "")])
        for row in rows:
            for field in row.values():
                self.assertFalse(field.startswith(("=", "+", "-", "@")), field)
        self.assertEqual(rows[0]["reason"], "'=1+1; \"guides\", 5 µm\nand more")
        self.assertEqual(self.written(TABLE, name="again.csv"), rows)
        keys = self.run_campaign(campaign=CELL + PAIRS)
        table = self.run_campaign(TABLE, campaign=CELL)
        self.assertEqual(table.err.count("warning"), keys.err.count("warning"))
        self.assertEqual(table.sample_bytes(), keys.sample_bytes())
        self.assertEqual(table.summary["assumptions"], keys.summary["assumptions"])
        [measured] = [one for one in table.summary["assumptions"]
                      if one["about"] == ["r/ball", "r/cap"]]
        self.assertEqual(measured["status"], "checked")
        self.call("compare", keys.log, table.log, "--out", "same", code=0)

    def test_rows_about_the_robots_files_declare_nothing(self):
        self.write("r.srdf", SRDF)
        srdf = ("robot.r.srdf=r.srdf", "pairs.check=[['r/ball', 'r/cap']]")
        self.assertEqual([(row["status"], row["reason"]) for row in self.written(*srdf)],
                         [("check", ""), ("skipped", "SRDF: Never")])
        without_srdf = self.inspect(TABLE)
        self.assertIn("(0 excluded)", without_srdf.out)
        self.assertRegex(without_srdf.err, "pairs.csv:3: .*no file excludes them")

        self.write("pairs.csv",
                   HEADER + "r/ball,roof,assumed,,,\nr/cap,r/ball,assumed,,,@ review\n")
        loaded = self.inspect(TABLE)
        self.assertRegex(loaded.err, "pairs.csv:2: .*they are judged")
        [row] = self.written(TABLE, name="again.csv")
        self.assertEqual([(row["status"], row["reason"])], [("assumed", "'@ review")])

    def test_pairs_that_always_touch_are_not_written_as_allowed(self):
        link = ('<link name="{}"><collision><origin xyz="{} 0 0"/><geometry><sphere radius="0.1"/>'
                '</geometry></collision></link>')
        joint = ('<joint name="{1}" type="continuous"><parent link="{0}"/><child link="{1}"/>'
                 '<axis xyz="0 0 1"/></joint>')
        self.write("r.urdf", "".join([
            '<robot name="r">', *(link.format(name, x) for name, x in zip("abcd", (0, 0, 0, 1))),
            *(joint.format(*pair) for pair in ("ab", "bc", "cd")), "</robot>"]))
        self.call("inspect", "r.urdf", "--pairs", "pairs.csv", code=0)
        text = (self.folder / "pairs.csv").read_text()
        self.assertIn("r/a,r/c,assumed,,,,always touching", text)
        self.assertNotIn("allow", text)

    def test_each_phase_keeps_its_pairs(self):
        phases = '[[phase]]\nname = "away"\nwithout = ["m"]\n[[phase]]\nname = "docked"\n'
        own = 'allow = [["r/cap", "roof"]]\nrule = [{ bodies = ["r/*", "roof"], margin = 0.002 }]\n'
        wanted = self.inspect(campaign=CELL + PAIRS + phases + own).out
        rows = self.written(campaign=CELL + PAIRS + phases + own)
        docked = [row for row in rows if row["phase"] == "docked"]
        self.assertEqual([(row["body_b"], row["status"]) for row in docked],
                         [("m", "allow"), ("roof", "allow"), ("roof", "rule")])
        self.assertEqual(self.inspect(TABLE, campaign=CELL + phases).out, wanted)
        self.assertRegex(self.inspect(TABLE, campaign=CELL + phases.replace("docked", "dock"),
                                      code=2).err, r"pairs.csv:\d+: the pair's phase .*dock")

    def test_compare_sees_a_change_as_in_the_keys(self):
        def changes(before, after):
            self.call("compare", before.log, after.log, "--out", after.folder / "compared", code=1)
            return json.loads((after.folder / "compared/compare.json").read_text())["regressions"]

        def by_table(row):
            self.write("pairs.csv", HEADER + row)
            return self.run_campaign(TABLE, campaign=CELL)

        before = by_table("r/ball,m,rule,5,5,\n")
        for row, key, words in (
                ("r/ball,m,allow,,,", "allow=[['r/ball', 'm']]", "now allowed"),
                ("r/ball,m,rule,5,4,",
                 "rule=[{bodies=['r/ball', 'm'], margin=0.005, clearance=0.004}]",
                 "a smaller clearance")):
            found = changes(before, by_table(row))
            self.assertIn(words, str(found))
            by_key = self.run_campaign("pairs." + key, campaign=CELL)
            self.assertEqual(found, changes(before, by_key))
        self.call("compare", before.log, by_table("r/ball,m,rule,6,6,why\n").log, code=0)

    def test_nothing_is_passed_over(self):
        for text, message in (
                (HEADER + "r/ball,m,alow,,,", 'pairs.csv:2: the status is "alow"'),
                (HEADER + "r/ball,roof,,1,,", 'pairs.csv:2: the status is ""'),
                (HEADER + "\nr/bal,roof,assumed,,,",
                 'pairs.csv:3: .*"r/bal", which matches no body'),
                (HEADER + "r/ball,,allow,,,", "pairs.csv:2: body_b is empty"),
                (HEADER + "r/ball,r/ball,allow,,,", "pairs.csv:2: .*two different bodies"),
                (HEADER + "r/ball,roof,allow,,5,", "pairs.csv:2: .*nobody checks"),
                (HEADER + "r/ball,roof,rule,,,", "pairs.csv:2: the rule sets nothing"),
                (HEADER + "r/ball,roof,rule,-1,,", "pairs.csv:2: .*expected a length from 0"),
                (HEADER + "r/ball,roof,rule,tbd,,", 'pairs.csv:2: margin .* is "tbd"'),
                (HEADER + "r/ball,roof,rule,1 deg,,", 'pairs.csv:2: margin .* is "1 deg"'),
                (HEADER + "r/ball,roof,rule,1,5,,", "pairs.csv:2: the row has 7 fields"),
                (HEADER + 'r/ball,roof,rule,"1,500",,', "pairs.csv:2: the comma"),
                ("r/ball,roof,check,,,\n" + HEADER, "pairs.csv:1: this could be a pair"),
                (HEADER.replace("clearance", "clearence"),
                 'pairs.csv:1: .*did you mean "clearance"'),
                (HEADER.replace("reason", "") + "r/ball,roof,check,,,5", "pairs.csv:2: .*no title"),
                (HEADER.replace(" [mm]", "") + "r/ball,roof,rule,5,,",
                 "pairs.csv:2: .*would be metres"),
                ("body_a,status\n", 'pairs.csv:1: no column is named "body_b"'),
                ("", "pairs.csv: the file is empty")):
            with self.subTest(message):
                self.write("pairs.csv", text)
                self.assertRegex(self.inspect(TABLE, code=2).err, message)

    def test_no_file_of_the_users_is_replaced(self):
        self.write("pairs.csv", HEADER)
        self.assertIn("the file exists", self.inspect(flags=("--pairs", "pairs.csv"), code=2).err)
        self.assertIn("this is an input", self.inspect(
            TABLE, flags=("--pairs", "pairs.csv", "--overwrite"), code=2).err)
        self.assertEqual((self.folder / "pairs.csv").read_text(), HEADER)


if __name__ == "__main__":
    main()

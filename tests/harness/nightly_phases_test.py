"""The witnesses of a campaign with phases, in `replay` and in scripts/nightly."""

import csv
import json

from program import ROOT, SHRUNK, SLIDER, ProgramTest, main

ODD = 'with "crate" $(x).csv'
CRATE = """
[[payload]]
name = "crate"
sphere = 0.05
xyz = [2, 0, 0]
free = { x = [0, 0.1], y = [0, 0.1], z = [0, 0.1] }
"""
OTHER_JOINTS = SLIDER + CRATE + f"""
[[phase]]
name = '{ODD}'
grasp.crate = {{ by = "r/ball", xyz = [0, 0, -0.2] }}
[[phase]]
name = "reach"
"""
# The second phase has no finding, since its limits keep it from where the first one misses.
OTHER_LIMITS = SLIDER + """
[[phase]]
name = "high"
[[phase]]
name = "low"
limits = { "r/lift" = [0, 0.79] }
"""


class NightlyPhases(ProgramTest):
    def night(self, *options, model=SHRUNK, code):
        return self.call(*options, "cell.toml", "store", "--set", model,
                         program=ROOT / "scripts/nightly", code=code)

    def rows(self, name):
        return list(csv.DictReader((self.folder / name).read_text().splitlines()))

    def listed(self):
        parts = json.loads((self.folder / "store/latest/summary.json").read_text())["parts"]
        return [[s["samples"] for s in part["samplers"] if s["kind"] == "list"] for part in parts]

    def test_phases_with_different_joints_keep_their_own_witnesses(self):
        self.write("cell.toml", OTHER_JOINTS)
        self.night("--pin", code=0)
        kept = [self.rows(f"store/witnesses.{phase}.csv") for phase in (ODD, "reach")]
        self.assertEqual(["crate/x" in rows[0] for rows in kept], [False, True])
        self.night(code=0)
        self.assertEqual(self.listed(), [[len(rows)] for rows in kept])
        self.night(model="robot.r.dh.0.model.0.sphere=0.07", code=1)

    def test_a_witness_is_not_judged_beyond_another_phase_s_limits(self):
        self.write("cell.toml", OTHER_LIMITS)
        self.night("--pin", code=0)
        self.night(code=0)
        self.assertEqual(self.listed(), [[1], []])

    def test_replay_shares_a_named_file_only_among_phases_with_the_same_joints(self):
        for campaign, name, files in ((OTHER_LIMITS, "a", ["a.csv"]),
                                      (OTHER_JOINTS, "b", ["b.reach.csv", f"b.{ODD}.csv"])):
            run = self.run_campaign(SHRUNK, campaign=campaign)
            replay = self.call("replay", run.log, "--witnesses", f"{name}.csv", code=1)
            self.assertEqual(sorted(file.name for file in self.folder.glob(f"{name}.*")), files)
            self.assertIn(files[0], replay.out)


if __name__ == "__main__":
    main()

"""Scenarios, measurements and samplers belong to the phases that they name."""

import itertools
import tarfile

from cells import CRATE_COLUMNS, ROOFED, MotionTest, assumptions, crate, nominal
from program import ROOT, main

# While the probe is held, it touches the roof at lift = 0.6 m.
PROBED = ROOFED + """
[[payload]]
name = "probe"
sphere = 0.05
xyz = [0, 0, 0.25]
grasped_by = "hoist/ball"

[[sampler]]
kind = "random"
count = 2000
"""
PHASES = {"reach": "[[phase]]\nname = 'reach'\nwithout = ['probe']\n",
          "carry": "[[phase]]\nname = 'carry'\n"}
BOTH = PROBED + PHASES["reach"] + PHASES["carry"]
RISE = [(0, 0), (1, 0.2), (2, 0.7)]  # It passes 0.6 m at 1.8 s.


def by_part(result):
    return {(part["phase"], part["checker"]): (part["verdict"], [
        (one["name"], one["nominal"]) for one in part["scenarios"]])
        for part in result.summary["parts"]}


def names(result, key="scenarios", member="name"):
    return [[one[member] for one in part[key]] for part in result.summary["parts"]]


class Scenarios(MotionTest):
    def rise(self, *overrides, cell=BOTH, rows=RISE, **options):
        return self.move(cell, "time,lift", rows, *overrides, **options)

    def test_a_phase_that_is_left_as_it_is_entered_is_in_doubt(self):
        result = self.rise(code=1, more="events = [{at = 0, phase = 'reach'}, "
                           "{at = 1.9, phase = 'carry'}, {at = 1.9, phase = 'reach'}]")
        self.assertEqual(result.summary["verdict"], "inconclusive")
        self.assertIn("at the instant that it is entered", " ".join(result.out.split()))

    def test_a_grasp_in_one_phase_is_judged_against_the_bodies_of_the_next(self):
        # The crate lies 10 mm deep in the probe, which only the second phase has.
        rows = [(t, lift, 0, 0, 0, 0, 0, 0) for t, lift in ((0, 0), (0.5, 0), (2, 0.2))]
        result = self.move(BOTH + crate(0.05, (0.09, 0, 0.25)), "time,lift," + CRATE_COLUMNS, rows,
                           "sampler=[]", code=1, more="events = [{at = 0, phase = 'reach'}, "
                           "{at = 0.5, grasp = 'crate', by = 'hoist/ball'}, "
                           "{at = 1, phase = 'carry'}]")
        self.assert_contact(result, 1, part=1)

    def test_one_that_names_no_phase_runs_in_each_whatever_their_order(self):
        checkers = ["[[checker]]\nname = 'a'\n", "[[checker]]\nname = 'b'\nmargin = 0.001\n"]
        results = [by_part(self.rise(cell=PROBED + "".join(phases + order), code=1))
                   for phases in itertools.permutations(PHASES.values())
                   for order in itertools.permutations(checkers)]
        self.assertEqual(results, [results[0]] * 4)
        for (phase, _), (verdict, [(_, outcome)]) in results[0].items():
            self.assertEqual(verdict, "rejected" if phase == "carry" else "accepted")
            self.assertAlmostEqual(outcome["least_clearance"], 0 if phase == "carry" else 0.1)

    def test_the_monitor_has_each_checker_s_own_model(self):
        checkers = ["[[checker]]\nname = 'a'\n",
                    "[[checker]]\nname = 'b'\nkind = 'fcl'\npadding = 0.02\n"]
        results = [by_part(self.rise(cell=PROBED + "".join(order), kind="recording"))
                   for order in itertools.permutations(checkers)]
        self.assertEqual(*results)
        self.assertNotEqual(results[0]["", "a"], results[0]["", "b"])

    def test_one_that_names_phases_runs_in_those(self):
        self.assertEqual(names(self.rise(more="phase = 'reach'", code=0)), [["move"], []])
        self.assert_contact(self.rise(more="phase = ['reach', 'carry']", code=1), 1.8, part=1)
        self.assertIn('"carry"', self.rise(more="phase = 'cary'", code=2).err)
        self.assertIn("[[phase]]", self.rise(cell=PROBED, more="phase = 'a'", code=2).err)

    def test_a_phase_may_add_one(self):
        self.table("rise.csv", "time,lift", RISE)
        added = "set = ['scenario.+={{kind = \"trajectory\", file = \"rise.csv\"{}}}']\n"
        self.assert_contact(self.run_campaign(campaign=BOTH + added.format(""), code=1), 1.8, 1)
        self.run_campaign(campaign=BOTH + added.format(', phase = "reach"'), code=2)

    def test_a_phase_that_it_does_not_fit_is_reported_and_fitting_none_is_an_error(self):
        more = "events = [{at = 1, remove = 'roof'}]"
        cell = BOTH + "without = ['roof']\n[[obstacle]]\nname = 'floor'\nsphere = 0.2\n" \
                      "xyz = [0, 0, 1.1]\n"
        result = self.rise(cell=cell, more=more, code=0)
        self.assertEqual(names(result), [["move"], []])
        self.assertEqual(assumptions(result, "other-phase"), ["checked"])
        self.assertIn("in phase carry", self.rise(cell=cell, more=more + "\nphase = 'carry'",
                                                  code=2).err)
        self.assertIn("fits no other", self.rise(more="toleranse = 1", code=2).err)

    def test_a_mistake_that_a_phase_sets_is_an_error(self):
        self.assertIn("gone.csv", self.rise(cell=BOTH + "set = ['scenario.move.file=gone.csv']\n",
                                            code=2).err)

    def test_a_phase_with_nothing_to_judge_is_not_accepted(self):
        self.assert_open(self.rise("sampler=[]", more="phase = 'reach'"), "empty-phase")

    def test_the_monitor_s_tables_follow_the_scenarios(self):
        tables = ("[[monitor.rule]]\nbodies = ['probe', 'roof']\nwarn = 0.04\n"
                  "[acceptance.motion]\nmin_warning_lead = 0.01\n")
        rows = [(0, 0), (3, 0.9)]
        self.rise(cell=BOTH + tables, rows=rows, kind="recording", code=0)
        self.table("low.csv", "time,lift", [(0, 0), (1, 0.1)])
        low = "scenario.+={name = 'low', kind = 'trajectory', file = 'low.csv'}"
        self.rise(low, cell=BOTH + tables, rows=rows, kind="recording", more="phase = 'carry'",
                  code=0)

    def test_shards_and_a_resumption_give_every_part_its_motions(self):
        cell = BOTH + "[[checker]]\nname = 'a'\n[[checker]]\nname = 'b'\n"
        options = dict(cell=cell, kind="recording", more="count = 5\nspeed = [0.5, 1]",
                       rows=[(0, 0), (3, 0.9)])
        whole = self.rise(**options, code=0)
        shards = [self.rise(**options, flags=["--shard", f"{i}/3"], code=0).log for i in range(3)]
        merged = self.call("merge", *shards, "--out", "merged", out="merged", code=0)
        self.assertEqual(by_part(merged), by_part(whole))
        cut = self.rise(**options, flags=["--time-limit", "0.000001s"], code=1)
        self.call("run", "cell.toml", "--out", cut.folder, "--resume", code=0)
        self.assertEqual(by_part(cut), by_part(whole))

    def test_shards_with_the_scenarios_in_the_first_part_alone_still_merge(self):
        # Two shards of BOTH, with RISE and four monitored motions, from before scenario.phase.
        with tarfile.open(ROOT / "tests/fixtures/first-part-scenarios.tar.xz") as shards:
            shards.extractall(self.folder)
        merged = self.call("merge", "s0/log.h5", "s1/log.h5", "--out", "all", out="all", code=0)
        self.assertEqual(names(merged, member="motions"), [[1, 4], []])
        self.assertAlmostEqual(nominal(merged, 0)["least_clearance"], 0.1)


class PhaseEvents(MotionTest):
    def switch(self, rows, *events, more="", **options):
        listed = ", ".join(f"{{at = {at}, phase = '{phase}'}}" for at, phase in events)
        return self.move(BOTH, "time,lift", rows, more=f"events = [{listed}]\n{more}", **options)

    def test_each_stretch_is_judged_in_its_own_phase_and_replayed_so(self):
        for events, more in (([(0, "reach"), (1, "carry")], ""), ([(1, "carry")], ""),
                             ([(1, "carry"), (1.5, "a label")], "phase = 'reach'")):
            result = self.switch(RISE, *events, more=more, code=1)
            self.assertAlmostEqual(nominal(result, 0)["least_clearance"], 0.6)
            self.assert_contact(result, 1.8, part=1)
            self.assertIn("1.800000 s", self.call("replay", result.log, code=1).out)

    def test_a_payload_that_is_taken_later_hits_nothing_before(self):
        result = self.switch([(0, 0.7), (1, 0.2), (2, 0.5)], (1, "carry"), code=0)
        self.assertAlmostEqual(nominal(result, 1)["least_clearance"], 0.1)
        self.assertIn("has no fault", self.call("replay", result.log, "--finding", "move:0",
                                                code=0).out)

    def test_a_stretch_that_no_phase_can_judge_is_not_accepted(self):
        more = "events = [{at = 0.5, add = 'roof'}, {at = 1, phase = 'carry'}]"
        floor = "[[obstacle]]\nname = 'floor'\nsphere = 0.2\nxyz = [0, 0, 1.1]\n"
        result = self.move(BOTH + "without = ['roof']\n" + floor, "time,lift", RISE, more=more)
        self.assert_open(result, "phase-event")
        self.assertIn("enters phase carry", self.move(BOTH + "set = ['scenario=[]']\n", "time,lift",
                                                      RISE, more=more, code=2).err)

    def test_another_name_is_a_label(self):
        result = self.switch(RISE, (1.9, "lift off"), code=1)
        self.assert_contact(result, 1.8, part=1)
        self.assertEqual(assumptions(result, "phase-event"), [])

    def test_a_monitored_change_of_phase_is_open_unless_it_is_at_the_start(self):
        rows = [(0, 0), (3, 0.9)]
        self.assert_open(self.switch(rows, (1, "carry"), kind="recording"), "phase-event")
        self.assertEqual(names(self.switch(rows, (0, "carry"), kind="recording", code=0)),
                         [[], ["move"]])


class OtherTables(MotionTest):
    def test_a_measurement_is_judged_in_the_phase_that_it_names_or_else_the_first(self):
        # At lift = 0.5 m the gap is 0.3 m, and 0.2 m under the lower roof.
        self.table("rig.csv", "lift,body_a,body_b,clearance", [(0.5, "hoist/ball", "roof", 0.3)])
        cell = (BOTH + "set = ['obstacle.roof.xyz=[0, 0, 0.9]']\n[[checker]]\nname = 'a'\n"
                "[[checker]]\nname = 'b'\n[[measurement]]\nfile = 'rig.csv'\nuncertainty = 1e-3\n")
        flexing = "robot.hoist.deflection.fixed=1mm"
        result = self.run_campaign(flexing, campaign=cell, code=0)
        self.assertEqual(assumptions(result, "first-phase"), ["declared"])
        result = self.run_campaign(flexing, campaign=cell + "phase = 'carry'", code=1)
        self.assertEqual([part["verdict"] for part in result.summary["parts"]],
                         ["accepted", "accepted", "rejected", "rejected"])

    def test_a_sampler_must_fit_each_phase_unless_it_names_some(self):
        cell = BOTH + "[[sampler]]\nkind = 'boundary'\ncount = 500\nbodies = ['probe', 'roof']\n"
        self.assertRegex(self.run_campaign(campaign=cell, code=2).err, "`phase`.*in phase reach")
        result = self.run_campaign(campaign=cell + "phase = 'carry'", code=0)
        self.assertEqual(names(result, "samplers", "kind"), [["random"], ["random", "boundary"]])


if __name__ == "__main__":
    main()

"""Uncertain poses and tables of deflection, from the campaign file to the verdict."""

import json
import math

from program import SLIDER, ProgramTest, main

BLIND = "checker.envelope=false"
HEADER = "link,lift,displacement [mm],rotation\n"
TABLE = "robot.r.deflection.tables.fe={ file = 'fe.csv', relative_to = 'base' }"
BY_LIFT = (TABLE, "robot.r.deflection.tables.fe.joint=lift")
MOVE = ("sampler=[]", "scenario=[{ name = 'm', kind = 'trajectory', file = 'move.csv' }]")
HELD = '[[payload]]\nname = "load"\nsphere = 0.1\ngrasped_by = "r/ball"\nxyz = [0, 0, 0.2]\n'
FREE = ('[[payload]]\nname = "load"\nsphere = 0.1\n'
        'free = { x = [-1, 1], y = [-1, 1], z = [0, 1] }\n')
POSE = "load/x,load/y,load/z,load/roll,load/pitch,load/yaw"
MJCF = """<mujoco><worldbody><geom name="roof" type="box" size="0.5 0.5 0.5" pos="0 0 1.4"/>
<body name="ball"><joint name="lift" type="slide" axis="0 0 1" range="0 1"/>
<geom type="sphere" size="0.1"/></body></worldbody></mujoco>"""
URDF = """<robot name="r"><link name="base"/><link name="ball"><collision><geometry>
<sphere radius="0.1"/></geometry></collision></link><joint name="lift" type="prismatic">
<parent link="base"/><child link="ball"/><axis xyz="0 0 1"/>
<limit lower="0" upper="1" effort="1" velocity="1"/></joint></robot>"""
SCENE = "s\n* roof\n0 0 1.4\n0 0 0 1\n1\nbox\n1 1 1\n0 0 0\n0 0 0 1\n0 0 0 0\n0\n.\n"


class PoseErrorTest(ProgramTest):
    def contact(self, *overrides, campaign=SLIDER):
        """Where the ball, rising from 0 to 1 in a second, first is a hazard in the worst case."""
        self.write("move.csv", "time,r/lift\n0,0\n1,1\n")
        return self.first_contact(self.run_campaign(*MOVE, *overrides, campaign=campaign, code=1))

    def first_contact(self, run):
        return run.summary["scenarios"][0]["worst_case"]["first_contact_time"]

    def kinds(self, run, status):
        return [one["kind"] for one in run.summary["assumptions"] if one["status"] == status]


class Uncertainty(PoseErrorTest):
    BASE = "uncertainty = { translation = '10 mm', rotation = 0.01 }\n"

    def test_of_an_obstacle_or_a_scene(self):
        self.assertAlmostEqual(
            self.contact("obstacle.roof.uncertainty={ translation = 0.01, rotation = 0.02 }"),
            0.8 - 0.01 - 0.02 * math.sqrt(0.75), 5)
        self.write("s.scene", SCENE)
        self.assertAlmostEqual(
            self.contact("obstacle=[{ name = 's', scene = 's.scene', "
                         "uncertainty = { rotation = 0.02, about = [0, 0, 1] } }]"),
            0.8 - 0.02 * math.hypot(0.5, 0.5, 0.9), 5)

    def test_of_a_base_in_each_format(self):
        self.write("r.xml", MJCF)
        self.write("r.urdf", URDF)
        roof = SLIDER[SLIDER.index("[[obstacle]]"):]
        for campaign in (SLIDER.replace("[[robot.dh]]", self.BASE + "[[robot.dh]]"),
                         f"[[robot]]\nname = 'r'\nurdf = 'r.urdf'\n{self.BASE}{roof}",
                         f"[[robot]]\nname = 'r'\nmjcf = 'r.xml'\n{self.BASE}"):
            # 0.8 - q = 0.01 + 0.01 (q + 0.1)
            self.assertAlmostEqual(self.contact(campaign=campaign), 0.789 / 1.01, 5)

    def test_a_base_turns_about_the_robots_own_frame(self):
        moved = ("robot.r.xyz=[0, 0, -2]",
                 "robot.r.uncertainty={ rotation = 0.01, about = [0, 0, -1] }")
        # The ball starts 3 m above that point.
        self.assertAlmostEqual(self.contact(*moved, "robot.r.dh.0.d=2"), 0.769 / 1.01, 5)
        self.write("r.xml", MJCF.replace("1.4", "3.4").replace('"ball"', '"ball" pos="0 0 2"'))
        self.assertAlmostEqual(
            self.contact(*moved, campaign="[[robot]]\nname = 'r'\nmjcf = 'r.xml'"), 0.769 / 1.01, 5)

    def test_of_a_grasp(self):
        self.assertAlmostEqual(self.contact(campaign=SLIDER + HELD + self.BASE), 0.6 - 0.011, 5)

    def test_a_free_payload_keeps_its_own_in_the_hand(self):
        def contact(rows, events):
            self.write("move.csv", f"time,r/lift,{POSE}\n{rows}")
            return self.first_contact(self.run_campaign(
                *MOVE, f"scenario.m.events={events}", campaign=SLIDER + FREE + self.BASE, code=1))
        self.assertAlmostEqual(contact("0,0,0,0,0.3,0,0,0\n1,0,0,0,1,0,0,0\n", "[]"),
                               (0.5 - 0.011) / 0.7, 5)
        self.assertAlmostEqual(contact("0,0,0,0,0.205,0,0,0\n1,1,0,0,0.205,0,0,0\n",
                                       "[{ at = 0, grasp = 'load', by = 'r/ball' }]"),
                               0.595 - 0.011, 5)

    def test_a_held_payload_can_meet_what_is_fixed_to_its_holder(self):
        camera = SLIDER.replace("[[obstacle]]", "[[robot.dh]]\nlink = 'camera'\ntype = 'fixed'\n"
                                "parts = [{ sphere = 0.1, xyz = [0.205, 0, 0.2] }]\n[[obstacle]]")
        grasp = "scenario.m.events=[{ at = 0, grasp = 'load', by = 'r/ball' }]"
        for payload, columns, row, more in ((HELD, "", "", ()),
                                            (FREE, "," + POSE, ",0,0,0.2001,0,0,0", (grasp,))):
            self.write("move.csv", f"time,r/lift{columns}\n0,0{row}\n1,0.1{row}\n")
            for size, code in (("4 mm", 0), ("6 mm", 1)):
                run = self.run_campaign(*MOVE, *more, code=code, campaign=(
                    f"{camera}{payload}uncertainty.translation = '{size}'"))
                self.assertEqual(self.first_contact(run), 0 if code else None)

    def test_which_still_bodies_become_pairs(self):
        def pairs(gap, *overrides):
            campaign = SLIDER.replace("[[robot.dh]]", (
                "[[robot.dh]]\nlink = 'foot'\ntype = 'fixed'\n"
                "parts = [{ sphere = 0.1, xyz = [0, 0, -1] }]\n[[robot.dh]]")) + (
                f"[[obstacle]]\nname = 'table'\nbox = [1, 1, 1]\nxyz = [0, 0, {-1.6 - gap}]\n"
                "[[obstacle]]\nname = 'lamp'\nsphere = 0.1\nxyz = [0.601, 0, 1.4]\n")
            run = self.run_campaign("sampler.0.count=10", *overrides, campaign=campaign)
            names = [name.decode() for name in run.read("bodies/name")]
            return [[names[body] for body in pair] for pair in run.read("pairs/bodies")
                    if "r/ball" not in (names[pair[0]], names[pair[1]])]
        for key in ("robot.r", "obstacle.table"):
            uncertain = key + ".uncertainty.translation=0.005"
            self.assertEqual(pairs(0, uncertain), [])
            self.assertEqual(pairs(0.004, uncertain), [["r/foot", "table"]])
            self.assertEqual(pairs(0.006, uncertain), [])
        self.assertEqual(
            pairs(0.004, "obstacle.roof.uncertainty.translation=0.005", "oracle.clearance=0.01"),
            [])

    def test_checkers_allow_for_it_and_a_miss_is_explained(self):
        uncertain = "obstacle.roof.uncertainty.translation=0.01"
        for kind in ("runtime", "fcl"):
            self.run_campaign(uncertain, f"checker.kind={kind}", code=0)
        run = self.run_campaign(uncertain, BLIND, code=1)
        (finding,) = run.summary["findings"]
        self.assertEqual((finding["cause"], finding["deflection"]), ("deflection", 0.01))
        self.assertTrue(finding["actual_deflection"]["makes_contact"])
        self.assertIn('"pose uncertainty"', json.dumps(run.summary))
        self.assertIn("roof may be shifted by 10",
                      self.call("inspect", "cell.toml", "--set", uncertain, code=0).out)
        for margin, code in ((0.009, 1), (0.011, 0)):
            self.call("prove", "cell.toml", "--set", uncertain, "--set", BLIND,
                      "--set", f"checker.margin={margin}", code=code)

    def test_less_of_it_is_a_weakening(self):
        common = "obstacle.roof.uncertainty={ translation = 0.01, rotation = 0.01 }"
        baseline = self.run_campaign(common, code=0)
        for change, words in (("translation=0.02", None), ("translation=0", "smaller envelope"),
                              ("rotation=0.009", "smaller envelope"),
                              ("about=[0, 0, 0.1]", "the point of roof")):
            run = self.run_campaign(common, "obstacle.roof.uncertainty." + change)
            result = self.call("compare", baseline.log, run.log, code=1 if words else 0)
            self.assertIn(words or "", result.out)

    def test_bad_keys(self):
        for value, words in (("{}", "is empty"), ("{ rotation = 5 }", "half a turn"),
                             ("{ translation = -1 }", "translation is -1"),
                             ("{ about = [0, 0, 1] }", "centre of a `rotation`")):
            self.assertIn(words, self.run_campaign(f"robot.r.uncertainty={value}", code=2).err)


class Tables(PoseErrorTest):
    def test_cases_add_unless_they_are_apart(self):
        self.write("fe.csv", "Run 12\nLink;Load case;T1;T2;T3;R1;R2;R3\n;;mm;mm;mm;mrad;mrad;mrad\n"
                   "r/ball;max;3;0;-4;0;0;0\nball;sun;0;1,5;0;6;8;0\n")
        self.assertAlmostEqual(self.contact(TABLE), 0.8 - 0.0065 - 0.001, 5)
        self.assertAlmostEqual(self.contact(TABLE, "robot.r.deflection.tables.fe.cases=apart"),
                               0.8 - 0.005 - 0.001, 5)

    def test_a_narrow_peak_between_two_rows_of_a_motion(self):
        self.write("fe.csv", HEADER + "ball,0,1,0\nball,0.3,0,0\nball,0.301,999,0\n"
                   "ball,0.302,0,0\nball,1,0,0\n")
        self.assertAlmostEqual(self.contact(*BY_LIFT), 0.3005, 5)  # 0.8 - q = 999 (q - 0.3)

    def test_a_locked_joint_picks_its_row_and_degrees_need_their_unit(self):
        spin = ("robot.r.dh.+={ link = 'tip', joint = 'spin', limits = [-1, 1] }", TABLE,
                "robot.r.deflection.tables.fe.joint=spin")
        rows = "link,spin [deg],usum [mm],rotsum\nball,-90,0,0\nball,90,18,0\n"
        self.write("fe.csv", rows)
        self.assertAlmostEqual(self.contact(*spin, "robot.r.locked.spin='30 deg'"), 0.788, 5)
        self.write("fe.csv", rows.replace(" [deg]", ""))
        self.assertIn("give the unit", self.run_campaign(*spin, code=2).err)

    def test_the_checker_follows_the_rows_and_so_do_prove_and_fit(self):
        self.write("fe.csv", HEADER + "ball,0,0,0\nball,1,20,0\n")
        run = self.run_campaign(*BY_LIFT, code=0)
        self.assertEqual(run.summary["worst_case"]["false_positives"], 0)
        run = self.run_campaign(*BY_LIFT, BLIND, code=1)
        (finding,) = run.summary["findings"]
        self.assertAlmostEqual(finding["deflection"], 0.02 * finding["q"][0])
        self.assertTrue(finding["actual_deflection"]["makes_contact"])
        self.assertIn('"table r/fe"', json.dumps(run.summary))
        sets = [word for one in BY_LIFT for word in ("--set", one)]
        # The hazard begins at q = 0.8 / 1.02, which is 15.7 mm from the roof.
        for margin, code in ((0.015, 1), (0.021, 0)):
            self.call("prove", "cell.toml", *sets, "--set", BLIND,
                      "--set", f"checker.margin={margin}", code=code)
        self.call("fit", "cell.toml", *sets, "--out", "fitted", code=0)
        self.assertIn("Table r/fe", self.call("inspect", "fitted/campaign.toml", code=0).out)

    def test_what_is_left_out_is_never_silent(self):
        self.write("fe.csv", HEADER + "ball,0,1,0\nball,0.9,1,0\n")
        self.assertEqual(self.kinds(self.run_campaign(*BY_LIFT, code=1), "open"), ["table-range"])
        self.run_campaign(*BY_LIFT, "robot.r.limits.lift=[0, 0.9]", code=0)
        self.write("move.csv", "time,r/lift\n0,0\n1,-0.1\n")
        run = self.run_campaign(*BY_LIFT, *MOVE, "robot.r.limits.lift=[0, 0.9]", code=1)
        self.assertEqual(self.kinds(run, "open"), ["table-range"])

        self.write("fe.csv", HEADER + "ball,0,1,0\n")
        self.assertIn("add nothing to the deflection: lift", self.run_campaign(TABLE, code=0).err)
        self.write("fe.csv", "case,link,usum,rotsum\na,ball,0.001,0\ntotal,ball,0.005,0\n")
        self.assertEqual(self.kinds(self.run_campaign(TABLE, code=1), "open"), ["left-out-row"])

        self.write("fe.csv", "link,usum,rotsum\ntip,0.001,0\n")
        run = self.run_campaign(TABLE, "robot.r.dh.+={ link = 'tip', type = 'fixed' }", code=1)
        self.assertEqual(self.kinds(run, "open"), ["table-links"])
        self.assertIn("UNDECIDED", self.call(
            "prove", "cell.toml", "--set", TABLE, "--set",
            "robot.r.dh.+={ link = 'tip', type = 'fixed' }", code=1).out)

    def test_a_lower_or_a_new_row_is_a_weakening(self):
        rows = HEADER + "ball,0,5,0\nball,1,10,0\n"
        self.write("fe.csv", rows)
        baseline = self.run_campaign(*BY_LIFT, code=0)
        for changed, words in ((rows.replace(",5,", ",6,"), None),
                               (rows.replace(",5,", ",4,"), "smaller envelope"),
                               (rows + "ball,0.5,1,0\n", "the rows of r/ball")):
            self.write("fe.csv", changed)
            run = self.run_campaign(*BY_LIFT)
            result = self.call("compare", baseline.log, run.log, code=1 if words else 0)
            self.assertIn(words or "", result.out)
        self.assertIn("fe.csv", self.call("verify", baseline.log, code=1).out)

    def test_bad_files(self):
        for rows, words in (
                (HEADER + "bal,0,1,0\n", 'fe.csv:2: "bal" is no link of r'),
                (HEADER + "ball,0,1,0\nball,0,2,0\n", "fe.csv:3: the row is for the same link"),
                (HEADER + "ball,0,1,0\nball,1000,2,0\n", "fe.csv:3: r/lift is"),
                (HEADER + "ball,0,x,0\n", "fe.csv:2: displacement [mm] is"),
                (HEADER + "ball,0,1,4\n", "which is no deflection"),
                (HEADER + "ball,0,0,0\nball,1,0,0\n", "has only zeros"),
                ("link,lift,dx,dy,rotation\nball,0,1,1,0\n", 'fe.csv:1: no column is named "dz"'),
                ("link,lift,usum\nball,0,1\n", "no column gives the rotation"),
                ("link,usum,rotsum\nball,1,0\n", 'no column is named "lift"')):
            self.write("fe.csv", rows)
            self.assertIn(words, self.run_campaign(*BY_LIFT, code=2).err)
        self.assertIn("needs `relative_to`",
                      self.run_campaign("robot.r.deflection.tables.fe.file=fe.csv", code=2).err)


if __name__ == "__main__":
    main()

"""Every row, column and key that is given is either used or reported."""

from cells import CRATE_COLUMNS, ROOFED, MotionTest, assumptions, crate
from program import main

BALL = "<collision><geometry><sphere radius='0.1'/></geometry></collision>"
LIMIT = "<axis xyz='0 0 1'/><limit lower='0' upper='1' effort='1' velocity='1'/>"
# Three slides in a row, of which the second follows the first, and a fixed mount.
STACK = f"""<robot name='stack'><link name='base'/><link name='a'/><link name='b'/>
<link name='c'/><link name='ball'>{BALL}</link>
<joint name='lift' type='prismatic'><parent link='base'/><child link='a'/>{LIMIT}</joint>
<joint name='twin' type='prismatic'><parent link='a'/><child link='b'/>{LIMIT}
  <mimic joint='lift' multiplier='0.5' offset='0.01'/></joint>
<joint name='trim' type='prismatic'><parent link='b'/><child link='c'/>{LIMIT}</joint>
<joint name='mount' type='fixed'><parent link='c'/><child link='ball'/></joint></robot>"""
STACKED = ("[[robot]]\nname = 'hoist'\nurdf = 'stack.urdf'\nmodel = 'stack.urdf'\n"
           "locked = { trim = 0.05 }\n" + ROOFED[ROOFED.index("[[obstacle]]"):])
LIST = ("[[sampler]]\nkind = 'list'\nfile = 'poses.csv'\n"
        "[acceptance]\nmin_hazards = 0\nmin_clear_samples = 1\n")


class Columns(MotionTest):
    def setUp(self):
        super().setUp()
        self.write("stack.urdf", STACK)

    def test_a_column_that_moves_what_the_cell_holds_is_open(self):
        for title, agrees, differs in (("hoist/trim", (0.05, 0.05), (0.05, 0.6)),
                                       ("Trim [mm]", (50, ""), (60, 60)),
                                       ("twin", (0.01, 0.11), (0.01, 0.2)),
                                       ("Lift [mm]", (0, 200), (0, 700)),
                                       ("mount", (0.3, 0.3), (0, 0.6)),
                                       ("roof/z", (1, 1), (1, 0.2))):
            for values, status in ((agrees, "checked"), (differs, "open")):
                with self.subTest(title, status=status):
                    result = self.move(STACKED, "time,hoist/lift," + title,
                                       zip((0, 1), (0, 0.2), values), code=int(status == "open"))
                    self.assertEqual(assumptions(result, "tied-column"), [status])

    def test_so_it_is_in_a_list_and_a_measurement_until_it_is_declared(self):
        self.table("poses.csv", "lift,trim,body_a,body_b,clearance",
                   [(0.2, 0.3, "hoist/ball", "roof", 0.44)])
        flexing = "robot.hoist.deflection.fixed=1mm"
        for tables in (LIST, "[[sampler]]\nkind = 'random'\ncount = 1000\n"
                             "[[measurement]]\nfile = 'poses.csv'\n"):
            result = self.run_campaign(flexing, campaign=STACKED + tables)
            self.assert_open(result, "tied-column")
            self.assertIn("poses.csv:2: hoist/trim", result.out)
            result = self.run_campaign(flexing, code=0,
                                       campaign=STACKED + tables + self.settling_lines(result))
            self.assertEqual(assumptions(result, "tied-column"), ["declared"])

    def test_a_recorded_answer_s_unused_columns_are_listed(self):
        self.table("poses.csv", "lift", [(0.5,)])
        cell = ROOFED + LIST + "[checker]\nkind = 'recorded'\nanswers = 'answers.csv'\n"
        self.write("cell.toml", cell)
        self.call("export", "cell.toml", "--out", "asked.csv", code=0)
        [identifier, _] = (self.folder / "asked.csv").read_text().split()[1].split(",")
        self.table("answers.csv", "id,answer,worst_case", [(identifier, "free", "hit")])
        [unused] = [one for one in self.run_campaign(campaign=cell, code=0).summary["assumptions"]
                    if one["kind"] == "unused-column"]
        self.assertEqual(unused["about"], ["answers.csv", "worst_case"])


class Rows(MotionTest):
    def test_a_row_that_is_left_out_is_open_if_it_could_be_a_pose(self):
        cell = ROOFED + crate(0.1, (0.9, 0, 0)) + LIST
        header = f"name,lift,{CRATE_COLUMNS}\n"
        poses = "home,0.1,0,0,0,0,0,0\npick,0.3,0,0,0,0,0,0\n"
        for text, status in ((header + poses + "Total,0.4,,,,,,\n", "checked"),
                             (header + poses + "Exported by the pendant\n", "checked"),
                             ("Poses\n" + header + poses, "checked"),
                             (header + poses + "mean,0.9,0,0,0,0,0,\n", "open"),
                             (header + poses + "max,0.9\n", "open"),
                             (header + poses + "total,1.1,0,0,0,0,0,0\n", "open"),
                             ("top,0.9,0,0,0,0,0,0\n" + header + poses, "open")):
            with self.subTest(text):
                self.write("poses.csv", text)
                result = self.run_campaign(campaign=cell, code=int(status == "open"))
                self.assertEqual(assumptions(result, "left-out-row"), [status])

    def test_values_in_another_unit_are_open(self):
        rows = [(0, 0), (1, 500)]
        result = self.move(ROOFED, "time,lift", rows, "obstacle.roof.xyz=[2, 0, 1]")
        self.assert_open(result, "units")
        self.move(ROOFED, "time,lift [mm]", rows, code=0)


class Keys(MotionTest):
    RISE = (ROOFED + "[[pose]]\nname = 'low'\njoints = {}\n[[scenario]]\nname = 'rise'\n"
            "kind = 'waypoints'\nwaypoints = [{ 'hoist/lift' = 0.4 }, { 'hoist/lift' = 0.9 }]\n")

    def unused(self, result):
        return [one["about"][0] for one in result.summary["assumptions"]
                if one["kind"] == "unused-key"]

    def test_a_key_without_effect_is_listed(self):
        self.assertEqual(self.unused(self.run_campaign(campaign=self.RISE, code=0)), [])
        for key, value in (("monitor.timeout", 3), ("monitor.park", "low")):
            result = self.run_campaign(f"{key}={value}", campaign=self.RISE, code=0)
            self.assertEqual(self.unused(result), [key])
        result = self.move(ROOFED, "time,lift", [(0, 0), (1, 0.5)], "monitor.warn=0.1",
                           more="unwrap = true", code=0)
        self.assertEqual(self.unused(result), ["monitor", "scenario[0].unwrap"])

    def test_a_range_that_is_clipped_is_listed(self):
        result = self.run_campaign("scenario.rise.vary={'*' = [0, 0.2]}", campaign=self.RISE)
        self.assertEqual(assumptions(result, "clipped-range"), ["checked"])

    def test_steps_through_the_joint_that_moves_are_open(self):
        result = self.run_campaign("scenario.rise.every={joint = 'hoist/lift', step = 0.5}",
                                   "obstacle.roof.xyz=[0, 0, 2]", campaign=self.RISE)
        self.assert_open(result, "overridden-move")

    def test_a_payload_without_weight_is_open_under_gravity(self):
        mass = "<inertial><mass value='1'/></inertial>"
        self.write("stack.urdf", STACK.replace(BALL, BALL + mass))
        gravity = "robot.hoist.deflection={gravity = [0, 0, -9.8], joint_stiffness = {lift = 1e4}}"
        result = self.move(STACKED + crate(0.1, (0.3, 0, 0)), "time,lift," + CRATE_COLUMNS,
                           [(t, 0.1 * t, 0, 0, 0, 0, 0, 0) for t in (0, 1)], gravity, code=1,
                           more="events = [{at = 0, grasp = 'crate', by = 'hoist/ball'}]")
        self.assert_open(result, "payload-weight")


if __name__ == "__main__":
    main()

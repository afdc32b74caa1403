"""A robot's own files give a verdict, or a campaign file, with nothing else written."""

import tomllib

from program import ProgramTest, main


def ball(radius, z=0):
    return (f'<collision><origin xyz="0 0 {z}"/><geometry><sphere radius="{radius}"/></geometry>'
            '</collision>')


def robot(tip=0.1, collar="", lift_origin="0 0 0"):
    """The tip slides up z, from 0 to 1, and touches the base's ball from 0.8 on."""
    return f"""<robot name="lift">
<link name="base">{ball(0.1, 1)}{ball(0.05, -1)}</link>
<link name="hub">{ball(0.01, -2)}</link>
<link name="tip">{ball(tip)}</link>
<link name="collar">{collar}</link>
<joint name="turn" type="continuous"><parent link="base"/><child link="hub"/><axis xyz="0 0 1"/>
</joint>
<joint name="lift" type="prismatic"><parent link="hub"/><child link="tip"/><axis xyz="0 0 1"/>
<origin xyz="{lift_origin}"/><limit lower="0" upper="1"/></joint>
<joint name="weld" type="fixed"><parent link="hub"/><child link="collar"/></joint>
</robot>"""


def spheres(tip):
    return f"""collision_spheres:
  base: [{{center: [0, 0, 1], radius: 0.1}}]
  tip: [{{center: [0, 0, 0], radius: {tip}}}]
"""


SRDF = ('<robot name="lift"><disable_collisions link1="base" link2="tip" reason="Never"/></robot>')


class FirstRun(ProgramTest):
    def setUp(self):
        super().setUp()
        for folder in ("bras é/urdf", "config"):
            (self.folder / folder).mkdir(parents=True)
        self.urdf = "bras é/urdf/lift.URDF"
        self.write(self.urdf, robot())

    def run_robot(self, *flags, code):
        self.runs += 1
        out = f"run{self.runs}"
        return self.call("run", self.urdf, *flags, "--out", out, code=code, out=out)

    def test_one_line_accepts_a_sound_model_and_measures_a_small_one(self):
        self.write("good.yml", spheres(0.101))
        self.run_robot("--model", "good.yml", code=0)
        self.write("small.yml", spheres(0.09))
        run = self.run_robot("--model", "small.yml", code=1)
        [finding] = run.summary["findings"]
        self.assertEqual(finding["bodies"], ["lift/base", "lift/tip"])
        self.assertEqual(finding["cause"], "model")
        self.assertAlmostEqual(finding["shortfall"], 0.01, delta=2e-4)
        self.call("replay", run.log, code=1)
        self.write("small.yml", spheres(0.101))
        self.call("replay", run.log, code=0)

    def test_an_exclusion_is_checked(self):
        self.write("config/lift.srdf", SRDF)
        run = self.run_robot("--srdf", "config/lift.srdf", code=1)
        self.assertEqual([finding["cause"] for finding in run.summary["findings"]], ["exclusion"])

    def test_a_model_with_a_joint_out_of_place_is_not_accepted(self):
        self.write("low.urdf", robot(lift_origin="0 0 -0.05"))
        run = self.run_robot("--model", "low.urdf", code=1)
        self.assertAlmostEqual(run.summary["findings"][0]["shortfall"], 0.05, delta=2e-4)
        self.assertIn("differs from the robot", (run.folder / "report.html").read_text())

    def test_pairs_that_always_touch_hide_nothing_and_await_the_users_word(self):
        self.write(self.urdf, robot(collar=ball(0.05, -1)))
        self.write("small.yml", spheres(0.09))
        run = self.run_robot("--model", "small.yml", code=1)
        self.assertEqual([finding["bodies"] for finding in run.summary["findings"]],
                         [["lift/base", "lift/tip"]])
        self.call("replay", run.log, code=1)
        self.write("good.yml", spheres(0.101))
        run = self.run_robot("--model", "good.yml", code=1)
        self.assertEqual(run.summary["verdict"], "inconclusive")
        allow = '[["lift/base", "lift/collar"]]'
        self.assertIn(f"allow = {allow}", run.out)
        self.run_robot("--model", "good.yml", "--set", f"pairs.allow={allow}", code=0)

    def test_init_finds_the_neighbours_and_proposes_pairs(self):
        self.write(self.urdf, robot(collar=ball(0.05, -1)))
        self.write("config/lift.srdf", SRDF)
        self.write("config/other.srdf", SRDF.replace("lift", "other").replace("tip", "wheel"))
        self.write("bras é/spheres.yaml", spheres(0.1))
        self.write("bras é/controllers.yaml", "rate: 100")
        self.call("init", self.urdf, "--out", "cells/a.toml", code=0)
        text = (self.folder / "cells/a.toml").read_text()
        campaign = tomllib.loads(text)
        self.assertEqual(campaign["robot"][0]["srdf"], "../config/lift.srdf")
        self.assertEqual(campaign["robot"][0]["model"], "../bras é/spheres.yaml")
        self.assertEqual(campaign["pairs"]["allow"], [["lift/base", "lift/collar"]])
        self.assertIn("touch in all of", text)
        self.assertNotIn("other.srdf", text)
        run = self.call("run", "cells/a.toml", "--out", "run", code=1, out="run")
        self.assertEqual([finding["cause"] for finding in run.summary["findings"]], ["exclusion"])

    def test_init_offers_another_robots_srdf_and_never_chooses_it(self):
        self.write("bras é/urdf/long.urdf", robot())
        for folder, name in (("config", "long"), ("bras é/urdf", "long"), ("config", "lift")):
            srdf = f"{folder}/long.srdf"
            self.write(srdf, SRDF.replace("lift", name))
            called = self.call("init", self.urdf, "--out", "-", code=0)
            self.assertNotIn("srdf", tomllib.loads(called.out)["robot"][0])
            self.assertIn(f'# srdf = "{srdf}"', called.out)
            self.assertIn("another robot's", called.err)
            (self.folder / srdf).unlink()

    def test_init_overwrites_nothing_unasked(self):
        self.write("lift.toml", "mine")
        self.assertIn("--overwrite", self.call("init", self.urdf, code=2).err)
        self.call("init", self.urdf, "--out", self.urdf, "--overwrite", code=2)
        printed = self.call("init", self.urdf, "--out", "-", code=0).out
        self.assertEqual((self.folder / "lift.toml").read_text(), "mine")
        self.call("init", self.urdf, "--overwrite", code=0)
        self.assertEqual((self.folder / "lift.toml").read_text(), printed)


if __name__ == "__main__":
    main()

"""What a verdict rests on: pairs, joints, loads, waivers and the checker's every answer."""

import json
import math
import re

from program import SHRUNK, SLIDER, ProgramTest, main

RANDOM = '[[sampler]]\nkind = "random"\ncount = 3000\n'
POST = '[[obstacle]]\nname = "post"\nsphere = 0.1\nxyz = [0.4, 0, 0]\n'


def ball(radius, x=0, y=0, z=0):
    return (f'<collision><origin xyz="{x} {y} {z}"/>'
            f'<geometry><sphere radius="{radius}"/></geometry></collision>')


def joint(name, kind, parent, child, xyz="0 0 0", axis="0 0 1", limits=(-3, 3), more=""):
    limit = ('<limit lower="{}" upper="{}" effort="1" velocity="1"/>'.format(*limits)
             if limits else "")
    return (f'<joint name="{name}" type="{kind}"><parent link="{parent}"/><child link="{child}"/>'
            f'<origin xyz="{xyz}"/><axis xyz="{axis}"/>{limit}{more}</joint>')


def fixed(parent, child, xyz="0 0 0"):
    return joint(f"to_{child}", "fixed", parent, child, xyz, limits=None)


def wall(face):
    return f'[[obstacle]]\nname = "wall"\nbox = [1, 9, 9]\nxyz = [{face + 0.5}, 0, 0]\n'


class RobotTest(ProgramTest):
    def robot(self, links, joints, keys="", srdf=None):
        """The text of a campaign for a URDF that is its own model."""
        self.write("r.urdf", '<robot name="r">{}{}</robot>'.format(
            "".join(f'<link name="{name}">{text}</link>' for name, text in links.items()),
            "".join(joints)))
        if srdf is not None:
            self.write("r.srdf", f'<robot name="r">{srdf}</robot>')
            keys += '\nsrdf = "r.srdf"'
        return f'[[robot]]\nname = "r"\nurdf = "r.urdf"\nmodel = "r.urdf"\n{keys}\n{RANDOM}'

    def opened(self, run):
        return [one for one in run.summary["assumptions"] if one["status"] == "open"]

    def doubted(self, campaign, kind, *overrides):
        """Its one open assumption, which keeps it from being accepted or proven."""
        run = self.run_campaign(*overrides, campaign=campaign, code=1)
        (one,) = self.opened(run)
        self.assertEqual((run.summary["verdict"], one["kind"]), ("inconclusive", kind))
        self.assertIn(one["campaign_lines"].splitlines()[-1], run.out)
        sets = [word for override in overrides for word in ("--set", override)]
        proof = self.call("prove", "cell.toml", "--out", "proof", *sets, code=1)
        self.assertIn("UNDECIDED", proof.out)
        return one

    def settled(self, campaign, assumption):
        """With its lines in the robot's table."""
        lines = assumption["campaign_lines"]
        return self.run_campaign(campaign=campaign.replace("model =", f"{lines}\nmodel ="), code=0)


class Allowances(RobotTest):
    # A hand of radius 0.05 circles the elbow at 0.4, and the upper arm has a knob of that radius on
    # the same circle, at 180 deg. They touch from here on.
    ONSET = math.pi - 2 * math.asin(0.1 / 0.8)

    def arm(self, hub="", reach=3, **options):
        return self.robot(
            {"upper": ball(0.03) + ball(0.05, -0.4), "hand": hub + ball(0.05, 0.4)},
            [joint("elbow", "revolute", "upper", "hand", limits=(-reach, reach))], **options) + POST

    def test_a_link_that_hits_its_parent_is_in_doubt_until_the_campaign_decides(self):
        doubt = self.doubted(self.arm(), "allowed-pair")
        self.assertEqual(doubt["about"], ["r/upper", "r/hand"])
        self.assertGreaterEqual(abs(doubt["q"][0]), self.ONSET)
        self.run_campaign("pairs.allow=[['r/upper', 'r/hand']]", campaign=self.arm(), code=0)
        run = self.run_campaign(campaign=self.arm() + doubt["campaign_lines"], code=0)
        q = abs(run.read("samples/q"))
        self.assertEqual(run.summary["nominal"]["true_positives"],
                         (q >= self.ONSET).sum() + (q <= 2 * math.asin(0.15 / 0.8)).sum())

    def test_short_of_the_contact_it_is_checked(self):
        run = self.run_campaign(campaign=self.arm(reach=self.ONSET - 0.01), code=0)
        self.assertEqual([(one["kind"], one["status"]) for one in run.summary["assumptions"]],
                         [("allowed-pair", "checked")])

    def test_deflection_can_close_the_gap(self):
        self.doubted(self.arm(reach=self.ONSET - 0.01, keys='deflection.fixed = "5 mm"'),
                     "allowed-pair")

    def test_a_lasting_contact_at_the_bearing_does_not_excuse_a_second_one(self):
        self.doubted(self.arm(hub=ball(0.03)), "allowed-pair")
        self.run_campaign(campaign=self.arm(hub=ball(0.03), reach=2), code=0)

    def test_a_contact_between_two_steps_is_found(self):
        pins = self.robot({"upper": ball(0.001, 0.4 * math.cos(2.015), 0.4 * math.sin(2.015)),
                           "hand": ball(0.001, 0.4)}, [joint("elbow", "revolute", "upper", "hand")])
        doubt = self.doubted(pins + POST, "allowed-pair")
        self.assertAlmostEqual(doubt["q"][0], 2.015, delta=0.006)

    def test_links_that_fold_about_their_bearing_touch_by_design(self):
        def capsule(x):
            return (f'<collision><origin xyz="{x} 0 0" rpy="0 {math.pi / 2} 0"/><geometry>'
                    '<capsule radius="0.04" length="0.4"/></geometry></collision>')
        for gap, reach in ((0, 2.9), (0.05, 1.8)):
            self.run_campaign(code=0, campaign=POST + self.robot(
                {"upper": capsule(-0.2 - gap), "hand": capsule(0.2 + gap)},
                [joint("elbow", "revolute", "upper", "hand", limits=(-reach, reach))]))

    def test_a_contact_behind_a_judged_one_hides_nothing(self):
        guard = '[[obstacle]]\nname = "guard"\nsphere = 0.2\nxyz = [-0.4, 0, 0]\n'
        self.run_campaign(campaign=self.arm() + guard, code=0)

    def test_but_not_behind_one_that_is_waived_or_taken_away(self):
        campaign = self.arm() + '[[obstacle]]\nname = "guard"\nsphere = 0.2\nxyz = [-0.4, 0, 0]\n'
        skip = "pairs.exclude=[['r/hand', 'guard']]"
        finding = self.run_campaign(skip, campaign=campaign, code=1).summary["findings"][0]["id"]
        waiver = (f"acceptance.waiver=[{{ finding = '{finding}', max_shortfall = 'any', "
                  "reason = 'Soft.', expires = 2099-01-01 }]")
        self.write("fold.csv", "time,r/elbow\n0,1\n1,1\n2,3\n")
        removal = ("scenario=[{ name = 'fold', kind = 'trajectory', file = 'fold.csv', "
                   "events = [{ at = 0.5, remove = 'guard' }] }]")
        for overrides in ((skip, waiver), (removal,)):
            run = self.run_campaign(*overrides, campaign=campaign, code=1)
            self.assertEqual([one["kind"] for one in self.opened(run)], ["allowed-pair"])

    def test_a_proof_does_not_let_an_srdf_hide_one_there(self):
        guard = '[[obstacle]]\nname = "guard"\nsphere = 0.2\nxyz = [-0.4, 0, 0]\n'
        for bearing in ("", ball(0.03)):  # With it, the two always touch.
            campaign = POST + self.robot(
                {"upper": bearing + ball(0.05, -0.4), "hub": ball(0.01, 0, 0, 1),
                 "hand": bearing + ball(0.05, 0.4)},
                [fixed("upper", "hub"), joint("elbow", "revolute", "hub", "hand")],
                srdf='<disable_collisions link1="upper" link2="hand" reason="Always"/>')
            self.run_campaign(campaign=campaign + guard, code=0)
            self.assertIn("UNDECIDED", self.call("prove", "cell.toml", code=1).out)

    def test_a_lasting_overlap_away_from_the_bearing_does_not_excuse_another(self):
        # A roller of the hand runs 10 mm deep in a plate, all the way round.
        plate = ('<collision><origin xyz="0 0 -0.3"/><geometry><box size="1 1 0.02"/></geometry>'
                 '</collision>')

        def arm(reach):
            return POST + self.robot(
                {"upper": plate + ball(0.05, -0.4),
                 "hand": ball(0.05, 0.4) + ball(0.05, 0.4, 0, -0.25)},
                [joint("elbow", "revolute", "upper", "hand", limits=(-reach, reach))])
        self.assertGreaterEqual(abs(self.doubted(arm(3), "allowed-pair")["q"][0]), self.ONSET)
        self.run_campaign(campaign=arm(self.ONSET - 0.01), code=0)

    def test_nor_behind_one_that_never_ends(self):
        floor = '[[obstacle]]\nname = "floor"\nbox = [2, 2, 0.1]\nxyz = [0, 0, -0.09]\n'
        self.write("cell.toml", self.arm() + floor)
        self.assertIn("r/upper and r/hand", self.call("prove", "cell.toml", code=1).out)

    def test_a_row_beyond_the_limits_widens_what_is_measured(self):
        rows = "sampler.+={ kind = 'list', file = 'rows.csv' }"
        for values, code in (("2.1\n-2.2", 0), ("2.95\n-2.1", 1), ("2.1\n-2.95", 1)):
            self.write("rows.csv", f"r/elbow\n{values}\n")
            self.run_campaign(rows, campaign=self.arm(reach=2), code=code)

    def test_so_does_a_row_whose_units_are_declared(self):
        campaign = self.arm(reach=2) + '[[sampler]]\nkind = "list"\nfile = "rows.csv"\n'
        self.write("rows.csv", "r/elbow\n-100\n-45\n22\n90\n")  # 22 rad is 7 half turns.
        (units,) = self.opened(self.run_campaign(campaign=campaign, code=1))
        (doubt,) = self.opened(self.run_campaign(campaign=campaign + units["campaign_lines"],
                                                 code=1))
        self.assertEqual((units["kind"], doubt["kind"]), ("units", "allowed-pair"))
        self.assertGreaterEqual(abs(math.remainder(doubt["q"][0], math.tau)), self.ONSET - 1e-6)

    def test_the_lines_of_two_doubts_can_be_pasted_together_below_a_pairs_table(self):
        campaign = POST + self.robot(
            {"upper": ball(0.05, -0.4), "hand": ball(0.05, 0.4), "twin": ball(0.05, 0.4)},
            [joint("left", "revolute", "upper", "hand"),
             joint("right", "revolute", "upper", "twin")])
        campaign += '[pairs]\ncheck = [["r/twin", "post"]]\nallow = [["r/hand", "r/twin"]]\n'
        lines = [one["campaign_lines"] for one in self.opened(self.run_campaign(campaign=campaign))]
        self.assertEqual(len(lines), 2)
        run = self.run_campaign(campaign=campaign + "\n".join(lines), code=0)
        self.assertEqual(len(run.read("pairs/bodies")), 4)
        for bad in ("chek = []", "check = 1"):
            run = self.run_campaign(campaign=f"{campaign}[[pairs.also]]\n{bad}", code=2)
            self.assertIn(f"cell.toml:{campaign.count(chr(10)) + 2}:", run.err)

    def test_links_that_touch_at_the_bearing_can_still_pass_too_close(self):
        for fixed_deflection, code in ((0.001, 0), (0.01, 1)):  # The gap is 8 mm.
            self.run_campaign(code=code, campaign=self.arm(
                ball(0.03), self.ONSET - 0.02, keys=f"deflection.fixed = {fixed_deflection}"))

    def test_a_wide_link_does_not_make_a_wide_bearing(self):
        disc = ('<collision><geometry><cylinder radius="0.25" length="0.02"/></geometry>'
                '</collision>')
        pillar = ('<collision><origin xyz="0 0 -0.2"/><geometry><box size="1 1 0.1"/></geometry>'
                  '</collision>')
        self.doubted(POST + self.robot(
            {"upper": pillar + ball(0.05, -0.4), "hand": disc + ball(0.05, 0.4)},
            [joint("elbow", "revolute", "upper", "hand")]), "allowed-pair")

    def test_a_slider_that_runs_into_its_guide(self):
        def slider(end):
            return wall(0.9) + self.robot(
                {"guide": ball(0.1, -0.5), "cart": ball(0.1)},
                [joint("x", "prismatic", "guide", "cart", axis="1 0 0", limits=(end, 1))])
        self.assertLessEqual(self.doubted(slider(-0.4), "allowed-pair")["q"][0], -0.3)
        self.run_campaign(campaign=slider(-0.29), code=0)

    def test_a_checked_pair_that_the_srdf_disables_is_an_exclusion(self):
        srdf = '<disable_collisions link1="upper" link2="hand" reason="Adjacent"/>'
        run = self.run_campaign("pairs.check=[['r/upper', 'r/hand']]", campaign=self.arm(srdf=srdf),
                                code=1)
        self.assertEqual([f["cause"] for f in run.summary["findings"]], ["exclusion"])

    def test_an_srdf_enables_a_pair_and_fit_keeps_that(self):
        campaign = self.arm(srdf='<enable_collisions link1="hand" link2="upper"/>')
        self.assertEqual(len(self.run_campaign(campaign=campaign, code=0).read("pairs/bodies")), 2)
        self.call("fit", "cell.toml", "--shapes", "spheres", "--budget", 3, "--out", "fit", code=0)
        self.assertIn("<enable_collisions", (self.folder / "fit/r.srdf").read_text())

    def test_a_clearance_for_an_allowed_pair_is_not_dropped(self):
        self.doubted(self.arm(reach=2), "idle-rule",
                     "pairs.rule=[{ bodies = ['r/upper', 'r/hand'], clearance = 0.01 }]")

    def test_a_payload_beyond_a_bare_wrist(self):
        campaign = POST + self.robot({"upper": ball(0.05, -0.4), "tool": ""},
                                     [joint("wrist", "revolute", "upper", "tool")])
        probe = ('[[payload]]\nname = "probe"\ngrasped_by = "r/tool"\n'
                 'sphere = 0.05\nxyz = [0.4, 0, 0]\n')
        self.assertIn("probe", self.doubted(campaign + probe, "allowed-pair")["about"])


class Deflection(RobotTest):
    # The end of this boom moves F L^3 / 3 EI = 26.7 mm.
    BOOM = ('deflection = { tip = "tip", tip_force = 10, booms.boom = { bending_stiffness = 1000, '
            'torsional_stiffness = 1000 } }')

    def crane(self, gap, holder="cart", keys=BOOM):
        return wall(2.8) + self.robot(
            {"base": "", "cart": "", "boom": ball(0.02, 2), "tip": "",
             "camera": ball(0.02, 2, 0, -0.04 - gap)},
            [joint("x", "prismatic", "base", "cart", axis="1 0 0", limits=(0, 1)),
             fixed("cart", "boom"), fixed("boom", "tip", "2 0 0"), fixed(holder, "camera")], keys)

    def test_bodies_that_bend_against_each_other_are_a_pair(self):
        every = "sampler=[" + ", ".join(f"{{ kind = '{kind}', count = 2000 }}" for kind in (
            "random", "boundary", "hunt", "corners")) + ", { kind = 'sweep', bases = 2 }]"
        run = self.run_campaign(every, campaign=self.crane(0.3), code=0)
        self.assertEqual(len(run.read("pairs/bodies")), 3)
        self.call("prove", "cell.toml", "--set", "pairs.exclude=[['r/boom', 'r/camera']]", code=0)
        run = self.run_campaign(every, campaign=self.crane(0.02), code=1)
        self.assertEqual(run.summary["worst_case"]["true_negatives"], 0)
        self.assertNotIn("[[pairs.rule]]", run.out)

    def test_they_are_judged_in_a_motion_too(self):
        self.write("move.csv", "time,r/x\n0,0\n1,0.1\n")
        move = ("sampler=[]", "scenario=[{ name = 'm', kind = 'trajectory', file = 'move.csv' }]")
        self.run_campaign(*move, campaign=self.crane(0.3), code=0)
        run = self.run_campaign(*move, campaign=self.crane(0.02), code=1)
        self.assertEqual(run.summary["scenarios"][0]["worst_case"]["first_contact_time"], 0)

    def test_so_are_a_boom_and_what_is_mounted_at_its_root(self):
        self.doubted(self.crane(0.02, "boom"), "allowed-pair")
        self.run_campaign(campaign=self.crane(0.3, "boom"), code=0)

    def test_bodies_that_touch_at_rest_are_fastened(self):
        run = self.run_campaign(campaign=self.crane(0), code=0)
        self.assertEqual(len(run.read("pairs/bodies")), 2)

    def test_a_rail_that_grows_into_a_wall(self):
        def rail(kelvin):  # 2 m of it grow by 0.04 mm for each.
            return wall(2.002) + self.robot(
                {"rail": ball(0.1, 1.9), "cart": ball(0.1, 0, 1)},
                [joint("x", "prismatic", "rail", "cart", axis="1 0 0", limits=(0, 2.5))],
                f'deflection = {{ thermal_expansion = 2e-5, temperature_change = {kelvin} }}')
        self.run_campaign(campaign=rail(45), code=0)
        self.assertIn("r/rail and wall", self.run_campaign(campaign=rail(55), code=1).out)

    def test_a_load_that_nothing_bears(self):
        campaign = self.crane(0.3, keys=self.BOOM.replace('"tip"', '"cart"'))
        doubt = self.doubted(campaign, "idle-load")
        run = self.run_campaign(campaign=campaign + doubt["campaign_lines"], code=0)
        self.assertFalse(run.summary["worst_case_assessed"])
        self.assertIn((doubt["id"], "declared"),
                      [(one["id"], one["status"]) for one in run.summary["assumptions"]])

    def bound(self, terms):
        """δ for a ball on the last of three geared slides, with the ratios 2 and 3."""
        def slide(name, parent, leader=None, ratio=1):
            mimic = f'<mimic joint="{leader}" multiplier="{ratio}"/>' if leader else ""
            return joint(name, "prismatic", parent, name, axis="1 0 0", limits=(0, 0.2), more=mimic)
        campaign = wall(1) + self.robot(
            {"base": "", "a": "", "b": "", "c": ball(0.1)},
            [slide("c", "base", "b", 3), slide("b", "base", "a", 2), slide("a", "base")],
            f"deflection = {{ {terms} }}")
        run = self.run_campaign("checker.envelope=false", campaign=campaign, code=1)
        return run.summary["findings"][0]["deflection"]

    def test_errors_add_along_a_chain_of_mimics(self):
        self.assertAlmostEqual(self.bound("joint_error = { a = 0.001, b = 0.002, c = 0.004 }"),
                               3 * (2 * 0.001 + 0.002) + 0.004)

    def test_a_leader_yields_to_its_own_load_and_to_its_followers(self):
        stiff = "joint_stiffness = { a = 1000 }, tip_force = 1, "
        self.assertAlmostEqual(self.bound(stiff + "tip = 'a'"), 6 * 1 / 1000)
        self.assertAlmostEqual(self.bound(stiff + "tip = 'c'"), 6 * 6 / 1000)


class JointsAndLinks(RobotTest):
    def arm(self, limits=(-3, 3), fore=ball(0.05, 0.2), **options):
        return POST + self.robot(
            {"base": "", "upper": ball(0.05, 0.4), "fore": fore, "flange": ""},
            [joint("shoulder", "revolute", "base", "upper"),
             joint("elbow", "revolute", "upper", "fore", "0.8 0 0", limits=limits),
             fixed("fore", "flange", "0.5 0 0")], **options)

    def test_a_link_with_a_mass_and_a_length_but_no_shape(self):
        campaign = self.arm(fore='<inertial><mass value="4"/></inertial>')
        self.settled(campaign, self.doubted(campaign, "no-truth"))

    def test_a_row_with_a_model_but_no_parts(self):
        row = "robot.r.dh.+={ link = 'fore', limits = [-1, 1], model = [{ sphere = 0.1 }] }"
        self.assertEqual(self.doubted(SLIDER, "no-truth", row)["about"], ["r/fore"])

    def test_a_shape_that_moveit_drops_from_the_model_still_shows_a_body(self):
        capsule = '<collision><geometry><capsule radius="0.05" length="1"/></geometry></collision>'
        self.arm(fore=capsule)
        (self.folder / "r.urdf").rename(self.folder / "model.urdf")
        run = self.run_campaign("robot.r.model=model.urdf", "checker.kind=fcl",
                                campaign=self.arm(fore=""), code=1)
        self.assertIn(["r/fore"], [one["about"] for one in self.opened(run)])

    def test_a_joint_with_equal_limits(self):
        campaign = self.arm(limits=(0.5, 0.5))
        self.settled(campaign, self.doubted(campaign, "held-joint"))

    def test_a_base_that_drives_about(self):
        srdf = '<virtual_joint name="wheels" type="{}" parent_frame="map" child_link="base"/>'
        campaign = self.arm(srdf=srdf.format("planar"))
        self.settled(campaign, self.doubted(campaign, "held-joint"))
        run = self.run_campaign(campaign=self.arm(srdf=srdf.format("floating")), code=0)
        self.assertIn("r/wheels", run.err)

    def test_a_range_for_a_locked_joint(self):
        campaign = self.arm(keys="locked.elbow = 0\nlimits.elbow = [-1, 1]")
        self.doubted(campaign, "locked-joint")
        phase = '[[phase]]\nname = "pick"\nlimits = { "r/elbow" = [-1, 1] }\n'
        run = self.run_campaign(campaign=self.arm(keys="locked.elbow = 0") + phase, code=0)
        self.assertEqual(run.summary["joints"], ["r/shoulder", "r/elbow"])

    def geared(self, kind, ratio, limits=None):
        return POST + self.robot(
            {"base": "", "motor": "", "arm": ball(0.05, 0.4)},
            [joint("motor", "continuous", "base", "motor", limits=None),
             joint("output", kind, "base", "arm", limits=limits,
                   more=f'<mimic joint="motor" multiplier="{ratio}"/>')])

    def test_a_continuous_joint_ranges_as_far_as_its_followers_need(self):
        for kind, ratio, limits, reach in (("continuous", 0.25, None, 4 * math.pi),
                                           ("continuous", 1.5, None, 2 * math.pi),
                                           ("continuous", -2, None, math.pi),
                                           ("revolute", 0.1, (-1, 1), 10),
                                           ("prismatic", 0.01, (-0.3, 0.3), 30)):
            run = self.run_campaign(campaign=self.geared(kind, ratio, limits), code=0)
            self.assertAlmostEqual(run.read("joints/upper")[0], reach)
        self.doubted(self.geared("continuous", math.sqrt(0.5)), "joint-range")

    def test_fit_names_the_locks_that_its_exclusions_rest_on(self):
        self.write("cell.toml", self.arm(keys="locked.elbow = 0.25"))
        self.call("fit", "cell.toml", "--shapes", "spheres", "--budget", 3, "--out", "fit", code=0)
        self.assertIn("elbow = 0.25", (self.folder / "fit/r.srdf").read_text())


CUBE = "".join(f"v {x} {y} {z}\n" for x in (-.2, .2) for y in (-.2, .2) for z in (-.2, .2)) + """
f 1 2 4 3
f 5 7 8 6
f 1 5 6 2
f 3 4 8 7
f 1 3 7 5
f 2 6 8 4
"""


class Shapes(RobotTest):
    def test_a_stray_triangle_leaves_a_solid_solid(self):
        self.write("block.obj", CUBE + "v -0.3 -0.3 0\nf 1 2 9\n")
        run = self.run_campaign(
            "obstacle=[{ name = 'block', mesh = 'block.obj', xyz = [0, 0, 0.5] }]")
        self.assertEqual(run.summary["nominal"]["true_positives"],
                         (abs(run.read("samples/q") - 0.5) <= 0.3).sum())

    def test_a_protrusion_is_told_though_no_sample_meets_it(self):
        run = self.run_campaign("robot.r.dh.0.parts.+={ sphere = 0.02, xyz = [0, 0, -0.15] }",
                                code=0)
        self.assertRegex(run.out, r"beyond the margins: r/ball by (70|69\.9) mm")
        bounds = run.summary["protrusions"][0]
        self.assertTrue(0.0697 < bounds["at_least"] <= 0.07 + 1e-9)
        self.assertTrue(0.07 <= bounds["at_most"] < 0.0703)
        self.assertNotIn("stands out", self.run_campaign(code=0).out)

    def test_collision_primitives_beside_visual_meshes_are_pointed_out(self):
        self.write("block.obj", CUBE)
        visual = '<visual><geometry><mesh filename="block.obj"/></geometry></visual>'
        self.robot({"a": visual + ball(0.1), "b": "", "c": visual + ball(0.1, 0.5)},
                   [joint("j", "revolute", "a", "b", "0.6 0 0"), fixed("b", "c")])
        self.assertIn('geometry = "visual"', self.call("inspect", "r.urdf", code=0).err)

    def test_a_proof_allows_for_a_cylinder_between_its_corners(self):
        def prove(end, turn):
            self.write("cell.toml", SLIDER.replace("[0, 1]", f"[0, {end}]").replace(
                "box = [1, 1, 1]\nxyz = [0, 0, 1.4]",
                f"cylinder = [0.1, 1]\nxyz = [0, 0, 1]\nrpy = ['90 deg', {turn}, 0]"))
            return self.call("prove", "cell.toml", "--set", "pairs.exclude=[['*', 'roof']]",
                             "--set", "proof.boxes=2000").code
        self.assertEqual([prove(0.800005, turn / 200) for turn in range(6)], [1] * 6)
        self.assertEqual(prove(0.7999, 0), 0)


def process(answer):
    return ("checker={ kind = 'process', command = ['python3', 'checker.py'] }", f"""
import sys
seen = set()
input()
for line in sys.stdin:
    q = float(line)
    print({answer}, flush=True)
    seen.add(q)
""")


class Answers(RobotTest):
    def ask(self, answer, *overrides, code):
        setting, script = process(answer)
        self.write("checker.py", script)
        return self.run_campaign(setting, *overrides, flags=("--threads", 1), code=code)

    def waiver(self, finding, most, more=""):
        return (f"acceptance.waiver=[{{ finding = '{finding}', max_shortfall = '{most}', "
                f"reason = 'Soft.', expires = 2099-01-01{more} }}]")

    def test_a_first_answer_counts_though_the_second_is_right(self):
        cached = "0.8 - q if q in seen or not 0.8 <= q < 0.80002 else 1e-9"
        for kind in ("hunt", "rare"):
            search = f"sampler=[{{ kind = 'sobol', count = 1024 }}, {{ kind = '{kind}' }}]"
            few = f"sampler.1.count={24000 if kind == 'rare' else 6000}"
            self.ask("0.8 - q", search, few, code=0)
            run = self.ask(cached, search, few, code=1)
            self.assertTrue(0.8 <= run.summary["findings"][0]["q"][0] < 0.80002)

    def test_a_checker_that_always_alarms_is_never_accepted(self):
        sobol = ("checker.all_pairs=true", "sampler=[{ kind = 'sobol', count = 2000 }]")
        self.assertIn("alarms in 100%", self.ask("'-1,r/ball,roof'", *sobol, code=1).out)
        floor = "obstacle.+={ name = 'floor', box = [1, 1, 1], xyz = [0, 0, -0.5] }"
        self.run_campaign(floor, "checker.margin=0.005", code=0)
        self.assertIn("alarms in 100%", self.run_campaign(floor, "checker.margin=0.5", code=1).out)

    def test_no_printed_remedy_leads_to_an_empty_acceptance(self):
        for reach, answer in ((0.80002, "'free'"), (0.5, "'free'"), (1, "'hit'")):
            setting, script = process(answer)
            self.write("checker.py", script)
            campaign = SLIDER.replace("[0, 1]", f"[{0.9 if reach == 1 else 0}, {reach}]").replace(
                '"random"', '"sobol"')
            for _ in range(3):
                run = self.run_campaign(setting, campaign=campaign, code=1)
                campaign += "\n" + run.summary["reasons"][0]["campaign_lines"] + "\n"

    def test_a_figure_that_only_the_user_knows_cannot_be_pasted(self):
        # The rail is always 2 mm from the ball.
        cell = SLIDER + '[[obstacle]]\nname = "rail"\nbox = [0.1, 0.1, 9]\nxyz = [0.152, 0, 0]\n'
        for key, setting in (("deflection", "robot.r.deflection.fixed=3mm"),
                             ("clearance", "oracle.clearance=3mm")):
            overrides = (setting, "checker.margin=3mm") if key == "clearance" else (setting,)
            reasons = self.run_campaign(*overrides, campaign=cell, code=1).summary["reasons"]
            pasted = cell + reasons[0]["campaign_lines"]
            self.assertIn(key, self.run_campaign(*overrides, campaign=pasted, code=2).err)
            run = self.run_campaign(*overrides, campaign=pasted.replace("?", "0"), code=0)
            self.assertEqual(run.summary["worst_case"]["true_negatives"],
                             (run.read("samples/q") < 0.797).sum())

    def test_a_few_hazards_are_not_made_enough_by_the_printed_lines(self):
        # The one listed hazard is too deep to show that the model is 10 mm short.
        self.write("poses.csv", "r/lift\n0.2\n0.9\n")
        cell = SLIDER.replace('"random"\ncount = 4000', '"list"\nfile = "poses.csv"')
        few = (SHRUNK, "acceptance.min_clear_samples=1")
        (reason,) = self.run_campaign(*few, campaign=cell, code=1).summary["reasons"]
        run = self.run_campaign(*few, campaign=cell + reason["campaign_lines"], code=1)
        self.assertAlmostEqual(run.summary["findings"][0]["shortfall"], 0.01, delta=1e-4)

    def test_another_pair_s_distance_is_no_shortfall(self):
        rail = "obstacle.+={ name = 'rail', sphere = 0.1, xyz = [5, 0, 0] }"
        for more in ((), ("pairs.allow=[['*', 'rail']]",)):
            run = self.ask("'0.001,r/ball,rail'", rail, *more, code=1)
            self.assertIsNone(run.summary["findings"][0]["shortfall"])

    def test_a_rule_s_margin_does_not_reach_a_bare_distance(self):
        rule = "pairs.rule=[{ bodies = ['*', 'roof'], margin = 0.02 }]"
        run = self.ask("0.81 - q", SHRUNK, rule, code=1)
        self.assertAlmostEqual(run.summary["findings"][0]["shortfall"], 0.01, delta=1e-3)
        sets = [word for text in (process("")[0], SHRUNK, rule, "proof.hunt_queries=0")
                for word in ("--set", text)]
        self.call("prove", "cell.toml", *sets, code=1)
        self.call("prove", "cell.toml", *sets, "--set", "checker.margin=0.02", code=0)

    def test_a_waiver_does_not_cover_a_worse_miss_that_its_study_meets(self):
        self.write("poses.csv", "r/lift\n0.2\n0.8095\n0.9\n")
        few = ("sampler=[{ kind = 'list', file = 'poses.csv' }]", "acceptance.min_hazards=1",
               "acceptance.min_clear_samples=1", SHRUNK)
        finding = self.run_campaign(*few, code=1).summary["findings"][0]["id"]
        run = self.run_campaign(*few, self.waiver(finding, "1 mm"), code=1)
        self.assertIn("no waiver covers", run.out)
        self.run_campaign(*few, self.waiver(finding, "10.1 mm"), code=0)

    PHASES = SLIDER + '[[phase]]\nname = "wide"\nmargin = 0.02\n[[phase]]\nname = "tight"\n'

    def test_a_waiver_belongs_to_the_phase_that_it_names(self):
        run = self.run_campaign(SHRUNK, campaign=self.PHASES, code=1)
        finding = run.summary["parts"][1]["findings"][0]["id"]
        for scope, code in (("", 0), (", phase = 'tight'", 0), (", phase = 'wide'", 1),
                            (", phase = 'tigth'", 2), (", checker = 'other'", 2)):
            self.run_campaign(SHRUNK, self.waiver(finding, "11 mm", scope), campaign=self.PHASES,
                              code=code)

    def test_every_page_states_the_verdict_of_the_whole_run(self):
        run = self.run_campaign(SHRUNK, campaign=self.PHASES, code=1)
        self.assertEqual([part["verdict"] for part in run.summary["parts"]],
                         ["accepted", "rejected"])
        for name in ("report.html", "report-part-1.html"):
            page = (run.folder / name).read_text()
            self.assertRegex(re.search("<title>.*</title>", page)[0], "rejected")
            self.assertIn("is <b>rejected</b>", page)
        self.assertIn(run.summary["parts"][1]["findings"][0]["id"], run.out)

    def test_a_declaration_lapses_with_its_file(self):
        campaign = SLIDER + '[[sampler]]\nkind = "list"\nfile = "rows.csv"\n'
        self.write("rows.csv", "r/lift\n200\n500\n900\n")
        (doubt,) = self.opened(self.run_campaign(campaign=campaign, code=1))
        self.run_campaign(campaign=campaign + doubt["campaign_lines"], code=0)
        for weak in ("", 'sha256 = ""'):
            lines = re.sub("sha256.*", weak, doubt["campaign_lines"])
            (again,) = self.opened(self.run_campaign(campaign=campaign + lines, code=1))
            self.assertEqual(again["campaign_lines"], doubt["campaign_lines"])
        self.write("rows.csv", "r/lift\n200\n500\n901\n")
        self.run_campaign(campaign=campaign + doubt["campaign_lines"], code=1)

    def test_so_does_one_about_a_mesh_in_another_folder(self):
        (self.folder / "parts").mkdir()
        self.write("parts/screw.obj", CUBE)
        screw = ("obstacle.+={ name = 'screw', mesh = 'parts/screw.obj', scale = 0.001, "
                 "xyz = [1, 0, 0] }")
        (doubt,) = self.opened(self.run_campaign(screw, code=1))
        self.run_campaign(screw, campaign=SLIDER + doubt["campaign_lines"], code=0)
        self.write("parts/screw.obj", CUBE.replace("0.2", "0.3"))
        self.run_campaign(screw, campaign=SLIDER + doubt["campaign_lines"], code=1)

    def test_a_stretch_that_the_user_marks_unjudged_is_in_doubt(self):
        self.write("rise.csv", "time,r/lift\n0,0\n2,1\n")
        run = self.run_campaign("scenario=[{ name = 'rise', kind = 'trajectory', "
                                "file = 'rise.csv', "
                                "events = [{ at = 1, phase = 'up', judged = false }] }]", code=1)
        self.assertEqual([one["kind"] for one in self.opened(run)], ["unjudged-motion"])

    def test_a_stored_verdict_is_not_believed(self):
        run = self.run_campaign(SHRUNK, code=1)
        edited = self.folder / "edited.h5"
        edited.write_bytes(run.log.read_bytes().replace(b'"rejected"', b'"accepted"'))
        self.assertNotEqual(self.call("report", edited, "--out", "again").code, 0)
        summary = self.folder / "again/summary.json"
        self.assertFalse(summary.exists() and json.loads(summary.read_text())["accepted"])


if __name__ == "__main__":
    main()

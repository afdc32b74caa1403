"""The reference, on cells whose answers are known in closed form."""

import math
import unittest
from dataclasses import replace

import numpy as np

from campaign import (Boom, Campaign, Checker, Deflection, Event, Item, Link, Mimic, Phase, Rule,
                      Scenario, Waiver)
from cell import Cell
from geometry import X, Y, ZERO, Pose, Shape, Z, add, ball, shape_distance, subtract, turn
from hazards import DEFLECTION_SHARE, Hazards
from kinds import Kind
from motion import values_at
from pairs import list_pairs
from pose_breaks import CHANCE, POSES, misses_needed
from reference import UNEXPLAINED, explain, find_breaks
from robot_files import centred

BALL = [ball(ZERO, 0.1)]


def cell_of(*links, post=(1.0, 0.0, 0.0), **keys):
    """The links on a base without shapes, and a post of radius 0.1."""
    links = [Link("base"), *links]
    keys = {"checkers": [Checker("c", "runtime")], "samplers": {"random": 2000}, **keys}
    return Campaign(1, {link.name: link for link in links},
                    {"post": Item("post", Pose(post), BALL, BALL)}, **keys)


def slider(model=0.1, **keys):
    """A ball that is 0.8 - q from the post."""
    return cell_of(Link("ball", "base", kind="prismatic", axis=X, limits=(0, 1), truth=BALL,
                        model=[ball(ZERO, model)]), **keys)


def bar(name, parent, at=0.0, **keys):
    shapes = [Shape(ZERO, (0.5, 0.0, 0.0), 0.02)]
    return Link(name, parent, Pose((at, 0.0, 0.0)), truth=shapes, model=shapes, length=0.5, **keys)


def broken(campaign):
    return [command for command, reason in find_breaks(campaign, {})._asdict().items() if reason]


class Geometry(unittest.TestCase):
    def test_distances(self):
        rod = Shape(ZERO, (2.0, 0.0, 0.0), 0.1)
        skew = Pose((0.3, -7.0, 2.0)).then(turn((0.6, 0.0, 0.8), 1.1))
        for name, other, between_axes in [
            ("sphere beside", ball((1.0, 3.0, 4.0), 0.2), 5),
            ("sphere beyond the end", ball((5.0, 4.0, 0.0), 0.2), 5),
            ("crossing", Shape((1.0, -1.0, 0.25), (0.5, 1.0, 0.25), 0.2), 0.25),
            ("end to side", Shape((1.0, 2.0, 0.0), (9.0, 7.0, 0.0), 0.2), 2),
            ("end to end", Shape((-3.0, 4.0, 0.0), (-4.0, 9.0, 0.0), 0.2), 5),
            ("parallel", Shape((3.0, 1.0, 0.0), (1.5, 1.0, 0.0), 0.2), 1),
            ("in line", Shape((7.0, 0.0, 0.0), (3.0, 0.0, 0.0), 0.2), 1),
        ]:
            for a, b in ((rod, other), (other, rod), (rod.placed(skew), other.placed(skew))):
                with self.subTest(name):
                    self.assertAlmostEqual(shape_distance(a, b), between_axes - 0.3, 12)

    def test_arrays_agree_with_a_search_along_both_segments(self):
        points = np.random.default_rng(1).uniform(-1, 1, (4, 3, 50, 1, 1))
        a, b = (Shape(tuple(points[i]), tuple(points[i + 1]), 0.0) for i in (0, 2))
        s = np.linspace(0, 1, 101)
        apart = subtract(add(a.start, subtract(a.end, a.start), s[:, None]),
                         add(b.start, subtract(b.end, b.start), s))
        excess = np.linalg.norm(apart, axis=0).min(axis=(1, 2)) - shape_distance(a, b).ravel()
        self.assertGreater(excess.min(), -1e-12)
        self.assertLess(excess.max(), math.sqrt(12) / 100)  # Half a step along each segment.

    def test_rpy_is_about_fixed_axes(self):
        for roll, pitch, yaw in ((0.3, -1.1, 2.5), (0.4, math.pi / 2, 0.0)):
            pose = turn(Z, yaw).then(turn(Y, pitch)).then(turn(X, roll))
            roll, pitch, yaw = pose.rpy()
            np.testing.assert_allclose(turn(Z, yaw).then(turn(Y, pitch)).then(turn(X, roll)), pose,
                                       atol=1e-12)
        np.testing.assert_allclose(turn(Z, math.pi / 2).point(X), Y, atol=1e-15)

    def test_a_written_capsule_keeps_its_ends(self):
        pose, length = centred(Shape((1.0, 2.0, 3.0), (3.0, -1.0, 9.0), 0.1))
        self.assertAlmostEqual(length, 7)
        np.testing.assert_allclose(pose.point((0.0, 0.0, 3.5)), (3, -1, 9))


class Pairs(unittest.TestCase):
    def arm(self, elbow=(-1, 1), **keys):
        return cell_of(bar("upper", "base", kind="revolute", limits=(-1, 1)),
                       bar("fore", "upper", 0.5, kind="revolute", limits=elbow),
                       post=(0.0, 0.0, 5.0), **keys)

    def test_a_mimic_follows_its_leader(self):
        campaign = self.arm()
        campaign.links["fore"].mimic = Mimic("upper", -2, 0.1)
        cell = Cell(campaign, Phase(""))
        self.assertEqual(list(cell.ranges), ["upper"])
        np.testing.assert_allclose(cell.poses({"upper": 0.3})["fore"].point((0.5, 0.0, 0.0)), (
            (math.cos(0.3) + math.cos(-0.2)) / 2, (math.sin(0.3) + math.sin(-0.2)) / 2, 0))

    def test_a_lock_joins_two_bodies_until_a_phase_frees_them(self):
        campaign = self.arm(locked={"fore": 0.0})
        for phase, count in ((Phase(""), 2), (Phase("", limits={"fore": (0, 1)}), 3)):
            self.assertEqual(len(list_pairs(Cell(campaign, phase))), count)

    def test_contact_at_the_bearing_is_by_design_unless_checked(self):
        neighbours = frozenset(("upper", "fore"))
        self.assertEqual(broken(self.arm(srdf_disabled={neighbours: "Adjacent"})), [])
        self.assertEqual(broken(self.arm(check=[neighbours], exclude=[neighbours])),
                         ["run", "prove"])

    def test_a_link_that_folds_onto_its_parent(self):
        neighbours = frozenset(("upper", "fore"))
        campaign = self.arm((0, math.pi), srdf_disabled={neighbours: "Adjacent"})
        campaign.links["fore"].truth = campaign.links["fore"].model = [ball((0.4, 0.0, 0.0), 0.02)]
        self.assertEqual(explain(campaign, {}, "run"), [Kind.PARENT_CONTACT.value])
        self.assertEqual(broken(replace(campaign, allow=[neighbours])), [])
        # Here the two touch through the whole range.
        self.assertEqual(broken(replace(campaign, limits={"fore": (3.1, math.pi)})), [])


class Deflected(unittest.TestCase):
    def assert_closes(self, expected, *links, **terms):
        """The end of the last bar, 1 m from the base, moves that far towards a post far above."""
        links = links or (bar("upper", "base", kind="revolute", axis=Y, limits=(-1, 1)),
                          bar("fore", "upper", 0.5, mass=2.0))
        campaign = cell_of(*links, post=(1.0, 0.0, 1.0), deflection=Deflection(**terms))
        cell = Cell(campaign, Phase(""))
        hazards = Hazards(cell, {name: np.zeros(3000) for name in cell.ranges}, 3000)
        pair = next(pair for pair in list_pairs(cell) if pair.bodies == {"fore", "post"})
        self.assertAlmostEqual(np.max(hazards.closing(pair)) / expected,
                               1 if "fixed" in terms else DEFLECTION_SHARE, delta=0.02)

    def test_fixed(self):
        self.assert_closes(0.003, fixed=0.003)

    def test_error_and_backlash(self):
        self.assert_closes(0.003, joint_error={"upper": 0.001}, backlash={"upper": 0.002})

    def test_joint_under_each_load(self):
        stiff = {"joint_stiffness": {"upper": 5000}}
        self.assert_closes(10 / 5000, tip="fore", tip_force=10, **stiff)
        self.assert_closes(7 / 5000, tip="fore", tip_moment=7, **stiff)
        self.assert_closes(2 * 9 * 0.75 / 5000, gravity=(0.0, 0.0, 9.0), **stiff)

    def test_cantilever(self):
        boom = {"booms": {"fore": Boom(400, 1e9, 0.05)}}
        self.assert_closes(10 * 0.5**3 / (3 * 400), tip="fore", tip_force=10, **boom)
        self.assert_closes(7 * 0.5**2 / (2 * 400), tip="fore", tip_moment=7, **boom)
        self.assert_closes(1e-4 / 0.05 * 0.5**2 / 2, thermal_expansion=1e-5,
                           temperature_gradient=10, **boom)

    def test_thermal_growth(self):
        mast = replace(bar("fore", "base", 1.0, kind="revolute", limits=(0, 1)),
                       truth=[ball((0.0, 0.0, 0.6), 0.1)])
        self.assert_closes(0.7e-3, mast, thermal_expansion=1e-5, temperature_change=100)

    def test_errors_add_along_a_chain_of_mimics(self):
        def slide(name, **keys):
            return bar(name, "base", 0.5, kind="prismatic", limits=(-1, 1), **keys)
        self.assert_closes(4 * (2 * 0.001 + 0.002) + 0.003, slide("drive"),
                           slide("belt", mimic=Mimic("drive", 2, 0)),
                           slide("fore", mimic=Mimic("belt", 4, 0)),
                           joint_error={"drive": 0.001, "belt": 0.002, "fore": 0.003})


class PoseBreaks(unittest.TestCase):
    def test_a_margin_must_cover_a_small_model(self):
        self.assertEqual(broken(slider()), [])
        self.assertEqual(broken(slider(0.05)), ["run", "prove"])
        self.assertEqual(broken(slider(0.05, checkers=[Checker("c", "runtime", 0.05)])), [])
        self.assertEqual(explain(slider(0.05), {}, "run"), [UNEXPLAINED])

    def test_a_rare_miss_breaks_only_a_proof(self):
        self.assertEqual(broken(slider(0.097)), ["prove"])

    def test_a_run_is_blamed_at_the_stated_chance(self):
        needed = misses_needed(POSES)
        self.assertTrue(0.5**needed <= CHANCE < 0.5**(needed - 1))

    def test_an_allowance_covers_deflection(self):
        for envelope, expected in ((False, ["run", "prove"]), (True, [])):
            self.assertEqual(broken(slider(deflection=Deflection(fixed=0.05), checkers=[
                Checker("c", "runtime", envelope=envelope)])), expected)

    def test_a_waiver_has_its_limits(self):
        for waiver, expected in ((Waiver("ball", 0.05), ["prove"]),
                                 (Waiver("ball", 0.01), ["run", "prove"]),
                                 (Waiver("ball", 0.05, is_expired=True), ["run", "prove"]),
                                 (Waiver("ball", 0.05, checker="other"), ["run", "prove"])):
            self.assertEqual(broken(slider(0.05, waiver=waiver)), expected)

    def test_a_rule_does_not_reach_a_bare_distance(self):
        campaign = slider(0.05, rules={frozenset(("ball", "post")): Rule(margin=0.06)})
        self.assertEqual(broken(campaign), [])
        campaign.checkers = [Checker("c", "process", form="distance")]
        self.assertEqual(explain(campaign, {}, "prove"), [Kind.RULE_MARGIN.value])

    def test_a_geared_arm_goes_all_the_way_round(self):
        campaign = cell_of(Link("motor", "base", kind="continuous"),
                           bar("arm", "base", kind="continuous", mimic=Mimic("motor", 0.25, 0)),
                           post=(-0.5, 0.0, 0.0), exclude=[frozenset(("arm", "post"))])
        self.assertEqual(explain(campaign, {}, "run"), [Kind.GEARED_RANGE.value])

    def test_an_alarm_in_every_pose(self):
        self.assertEqual(broken(slider(checkers=[Checker("c", "runtime", 0.81)])), ["run"])
        self.assertEqual(broken(slider(checkers=[Checker("c", "runtime", 0.7)])), [])

    def test_one_wrong_answer_is_enough(self):
        self.assertTrue(find_breaks(slider(), {"": [{"ball": 0.800001}]}).run)
        self.assertFalse(find_breaks(slider(), {"": [{"ball": 0.799999}]}).run)


class Motions(unittest.TestCase):
    def move(self, column, campaign=None, **keys):
        times = [float(row) for row in range(len(column))]
        return replace(campaign or slider(), samplers={},
                       scenarios=[Scenario("move", times, {"ball": column}, **keys)])

    def test_a_spline_overshoots(self):
        campaign = self.move([0.75, 0.75], velocities={"ball": [0.6, -0.6]})
        self.assertAlmostEqual(values_at(campaign.scenarios[0], 0.5)["ball"], 0.75 + 0.6 / 4)
        self.assertEqual(explain(campaign, {}, "run"), [Kind.SPLINE.value])
        campaign.scenarios[0].is_declared_linear = True
        self.assertEqual(broken(campaign), [])

    def test_an_obstacle_counts_while_it_is_there(self):
        def shown(start):
            return self.move([0.0, 1.0], kind="recording", events=[
                Event(start, "add", "post"), Event(start + 0.01, "remove", "post")])
        self.assertEqual(broken(shown(0.785)), [])
        self.assertEqual(explain(shown(0.905), {}, "run"), [Kind.BRIEF_EVENT.value])

    def test_a_motion_runs_in_each_phase_that_it_fits(self):
        def phases(limits):
            return slider(phases=[Phase("first", without=["post"]),
                                  Phase("second", limits={"ball": limits})])
        self.assertEqual(explain(self.move([0.0, 0.9], phases((0, 1))), {}, "run"),
                         [Kind.LATER_PHASE.value])
        self.assertEqual(broken(self.move([0.0, 0.9], phases((0, 0.5)))), [])
        self.assertEqual(broken(self.move([0.0, 0.9], phases((0, 1)), phase="first")), [])

    def test_a_released_payload_stays(self):
        """The ball pushes the crate, 10 mm ahead of it, by 0.3 m. Then it lets go."""
        def pick(last):
            campaign = self.move([0.0, 0.3, last], events=[Event(0, "grasp", "crate", "ball"),
                                                           Event(1, "release", "crate")])
            free = dict.fromkeys(("x", "y", "z", "roll", "pitch", "yaw"), (-1, 1))
            campaign.items["crate"] = Item("crate", Pose((0.21, 0.0, 0.0)), BALL, BALL, free=free)
            campaign.scenarios[0].columns |= {f"crate/{key}": [0.0] * 3 for key in free}
            return campaign
        self.assertEqual(broken(pick(0.309)), [])
        self.assertEqual(broken(pick(0.311)), ["run"])


if __name__ == "__main__":
    unittest.main(verbosity=2)

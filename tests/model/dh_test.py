"""Both DH conventions, against the products of the textbook matrices."""

import math
import xml.etree.ElementTree as ET

import numpy as np

from program import SLIDER, ProgramTest, main

# The type, alpha, a, theta and d of each row, and where its ball lies in its own frame.
ROWS = [("revolute", 1.1, 0.31, 0.4, 0.52, [0.03, -0.02, 0.05]),
        ("prismatic", -0.7, 0.23, -1.2, 0.17, [-0.04, 0.06, 0.01]),
        ("fixed", 0.5, -0.19, 0.8, 0.29, [0.02, 0.05, -0.03]),
        ("continuous", 2.1, 0.37, -0.3, -0.13, [0.07, 0.01, 0.04])]
BASE, YAW = [0.2, -0.1, 0.3], 0.6
MARK, HELD, RADIUS = [0.9, -0.4, 1.0], [0.1, -0.2, 0.15], 0.01


def row_matrix(convention, alpha, a, theta, d):
    ca, sa, ct, st = math.cos(alpha), math.sin(alpha), math.cos(theta), math.sin(theta)
    if convention == "standard":
        return np.array([[ct, -st * ca, st * sa, a * ct], [st, ct * ca, -ct * sa, a * st],
                         [0, sa, ca, d], [0, 0, 0, 1]])
    return np.array([[ct, -st, 0, a], [st * ca, ct * ca, -sa, -d * sa],
                     [st * sa, ct * sa, ca, d * ca], [0, 0, 0, 1]])


def pose(xyz, rpy=(0, 0, 0)):
    X = np.eye(4)
    for angle, (i, j) in zip(rpy, ((1, 2), (2, 0), (0, 1))):
        turn = np.eye(4)
        turn[i, i] = turn[j, j] = math.cos(angle)
        turn[j, i], turn[i, j] = math.sin(angle), -math.sin(angle)
        X = turn @ X
    X[:3, 3] = xyz
    return X


def frames(convention, q, X=pose(BASE, (0, 0, YAW))):
    values, found = iter(q), []
    for kind, alpha, a, theta, d, _ in ROWS:
        value = 0 if kind == "fixed" else next(values)
        slides = kind == "prismatic"
        X = X @ row_matrix(convention, alpha, a, theta + value * (not slides), d + value * slides)
        found.append(X)
    return found


def rows_text(header):
    text = ""
    for kind, alpha, a, theta, d, xyz in ROWS:
        ball = f"[{{ sphere = {RADIUS}, xyz = {xyz} }}]"
        text += (f'[[{header}]]\ntype = "{kind}"\nalpha = {alpha}\na = {a}\ntheta = {theta}\n'
                 f"d = {d}\nparts = {ball}\nmodel = {ball}\n")
        text += "limits = [-1, 1]\n" if kind in ("revolute", "prismatic") else ""
    return text


ROBOT = f'[[robot]]\nname = "r"\nxyz = {BASE}\nrpy = [0, 0, {YAW}]\n'
REST = f"""
[[obstacle]]
name = "mark"
sphere = {RADIUS}
xyz = {MARK}
[[payload]]
name = "cup"
sphere = {RADIUS}
grasped_by = "r/link2"
xyz = {HELD}
[pairs]
allow = [["r/*", "r/*"], ["r/*", "cup"]]
[oracle]
distance_cap = 9
[[sampler]]
kind = "random"
count = 200
"""
ARM = ROBOT + rows_text("robot.dh") + REST
STANDARD = "robot.r.dh_convention=standard"


class Conventions(ProgramTest):
    def expect_distances(self, run, convention):
        nearest = set()
        for q, true, checked in zip(run.read("samples/q"),
                                    run.read("samples/nominal/oracle_distance"),
                                    run.read("samples/nominal/checker_distance")):
            X = frames(convention, q)
            centres = [X_WL @ [*row[-1], 1] for X_WL, row in zip(X, ROWS)] + [X[1] @ [*HELD, 1]]
            gaps = [math.dist(p[:3], MARK) - 2 * RADIUS for p in centres]
            nearest.add(np.argmin(gaps))
            self.assertAlmostEqual(true, max(min(gaps), 0), delta=1e-9)
            self.assertAlmostEqual(checked, min(gaps), delta=1e-4)
        self.assertEqual(len(nearest), len(ROWS) + 1)

    def test_parts_models_and_grasps_lie_in_each_rows_frame(self):
        for convention in ("modified", "standard"):
            with self.subTest(convention):
                run = self.run_campaign(f"robot.r.dh_convention={convention}", campaign=ARM)
                self.expect_distances(run, convention)
                self.assertEqual(run.summary["joints"], ["r/joint1", "r/joint2", "r/joint4"])

    def test_a_file_of_rows_may_name_its_convention(self):
        self.write("rows.toml", 'dh_convention = "standard"\n' + rows_text("dh"))
        self.write("model.toml", "".join(
            f"link{i + 1} = [{{ sphere = {RADIUS}, xyz = {row[-1]} }}]\n"
            for i, row in enumerate(ROWS)))
        campaign = ROBOT + 'dh = "rows.toml"\nmodel = "model.toml"\n' + REST
        self.expect_distances(self.run_campaign(campaign=campaign), "standard")
        self.assertIn('expected "standard", as rows.toml says', self.run_campaign(
            "robot.r.dh_convention=modified", campaign=campaign, code=2).err)

    def test_inspect_names_the_convention_and_places_the_tip(self):
        self.write("cell.toml", ARM)
        for convention in ("modified", "standard"):
            lines = self.call("inspect", "cell.toml", "--set",
                              f"robot.r.dh_convention={convention}", code=0).out.splitlines()
            self.assertIn(["r", convention], [line.split()[:2] for line in lines])
            for frame, X_FB in (("the world", pose(BASE, (0, 0, YAW))), ("its base", np.eye(4))):
                [line] = [line for line in lines if frame in line]
                self.assertEqual(line.split()[0], "r/link4")
                figures = np.array(line.split()[-6:], float)
                np.testing.assert_allclose(pose(figures[:3] / 1000, np.radians(figures[3:])),
                                           frames(convention, [0] * 3, X_FB)[-1], atol=3e-5)

    def test_the_fitted_urdf_has_the_rows_frames(self):
        self.write("cell.toml", ARM)
        self.call("fit", "cell.toml", "--set", STANDARD, "--set", "fit.samples=300", "--shapes",
                  "hybrid", "--out", "fitted", code=0)
        q = {"joint1": 0.7, "joint2": -0.4, "joint4": 2.5}
        urdf = ET.parse(self.folder / "fitted/r.urdf")
        above = {joint.find("child").get("link"): joint for joint in urdf.findall("joint")}

        def place(link):
            if link not in above:
                return np.eye(4)
            joint = above[link]
            X = pose(*(np.array(joint.find("origin").get(key).split(), float)
                       for key in ("xyz", "rpy")))
            if joint.get("name") in q:
                move = q[joint.get("name")] * np.array(joint.find("axis").get("xyz").split(), float)
                X = X @ (pose(move) if joint.get("type") == "prismatic" else pose(0, move))
            return place(joint.find("parent").get("link")) @ X
        for i, X in enumerate(frames("standard", q.values(), np.eye(4))):
            np.testing.assert_allclose(place(f"link{i + 1}"), X, atol=1e-12)
        self.assertNotIn("differs", self.call("prove", "fitted/campaign.toml", code=0).err)

    def test_a_tip_load_acts_in_the_last_rows_frame(self):
        # A link of length 2 turns about z. The load acts 1 beyond its end, and the ball is there.
        run = self.run_campaign(
            STANDARD, "robot.r.dh.0={ a = 2, limits = [-1, 1], parts = [{ sphere = 1e-6 }] }",
            "robot.r.deflection={ joint_stiffness = 1e4, tip_force = 10, tip_xyz = [1, 0, 0] }",
            "oracle.distance_cap=9", "sampler.0.count=5")
        np.testing.assert_allclose(run.read("samples/nominal/oracle_distance")
                                   - run.read("samples/worst_case/oracle_distance"),
                                   10 * 3 / 1e4 * 2, rtol=0.01)

    def test_a_boom_runs_from_the_joint_to_the_rows_frame(self):
        def deflection(terms, expansion):
            run = self.run_campaign(
                STANDARD, "robot.r.dh=[{ a = 2, limits = [-1, 1], parts = [{ sphere = 1e-6 }] }, "
                "{ type = 'fixed', d = -0.001 }]", "oracle.distance_cap=9", "sampler.0.count=5",
                f"robot.r.deflection={{ {terms}, booms.link1 = {{ bending_stiffness = 1e4, "
                f"torsional_stiffness = 1e9, thermal_expansion = {expansion} }} }}")
            return (run.read("samples/nominal/oracle_distance")
                    - run.read("samples/worst_case/oracle_distance"))
        np.testing.assert_allclose(deflection("tip_force = 10", 0), 10 * 2 ** 3 / 3e4, rtol=0.02)
        warm = "tip_force = 0, temperature_change = 50, thermal_expansion = 1e-6"
        np.testing.assert_allclose(deflection(warm, 1e-4), 1e-4 * 50 * 2, rtol=0.02)

    def test_a_reading_that_matters_is_listed_and_a_likely_mistake_is_warned_of(self):
        second = "robot.r.dh.+={ a = 0.3, limits = [-1, 1] }"
        for overrides, is_listed, is_warned in (
                ((), False, False), (("robot.r.dh.0.a=0.1",), False, False),
                ((second,), True, False), (("robot.r.dh.0.alpha=0.1",), True, True),
                (("robot.r.dh.0.alpha=0.1", "robot.r.dh_convention=modified"), False, False)):
            with self.subTest(overrides):
                run = self.run_campaign(*overrides, code=0)
                kinds = [one["kind"] for one in run.summary["assumptions"]]
                self.assertEqual(kinds.count("dh-convention"), is_listed)
                self.assertEqual("dh_convention" in run.err, is_warned)

    def test_compare_goes_by_the_arm_that_results(self):
        tilted = "robot.r.dh.0.alpha=0.1"
        before = self.run_campaign(tilted)
        for convention, code in (("modified", 0), ("standard", 1)):
            after = self.run_campaign(tilted, f"robot.r.dh_convention={convention}")
            said = self.call("compare", before.log, after.log, "--out", convention, code=code).out
            self.assertEqual("The truth has changed" in said, bool(code))

    def test_bad_keys_are_refused(self):
        self.write("r.urdf", '<robot name="r"><link name="a"/></robot>')
        for overrides, words in (
                (("robot.r.dh_convention=craig",), "standard"),
                (("robot=[{ name = 'r', urdf = 'r.urdf' }]", STANDARD), "`dh` rows only"),
                ((STANDARD, "robot.r.dh.+={ link = 'ball_proximal', type = 'fixed' }"),
                 "new name")):
            self.assertIn(words, self.run_campaign(*overrides, campaign=SLIDER, code=2).err)


if __name__ == "__main__":
    main()

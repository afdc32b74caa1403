"""The real robots in ../shared, against distances from Pinocchio and Coal."""

import numpy as np

from program import ROOT, ProgramTest, main, skip

SHARED = ROOT.parent / "shared"


class SharedRobots(ProgramTest):
    def judge(self, name, *overrides):
        cases = SHARED / f"cases/{name}.csv"
        run = self.run_campaign(f"sampler=[{{ kind = 'list', file = '{cases}' }}]", *overrides,
                                campaign=SHARED / f"cells/{name}.toml")
        self.assertLess(run.code, 2, run.err)
        return run, np.genfromtxt(cases, delimiter=",", names=True)

    def expect(self, run, rows, sizes, hazards):
        np.testing.assert_allclose(run.read("samples/nominal/oracle_distance"),
                                   rows["true_distance"], rtol=0, atol=2e-6)
        excluded = run.read("pairs/excluded")
        self.assertEqual((len(run.read("joints/name")), len(run.read("bodies/name")),
                          len(excluded), excluded.sum()), sizes)
        counts = run.summary["nominal"]
        self.assertEqual(counts["true_positives"] + counts["false_negatives"], hazards)
        if "model_distance" in rows.dtype.names:
            np.testing.assert_allclose(run.read("samples/nominal/checker_distance").clip(0, 0.02),
                                       rows["model_distance"], rtol=0, atol=2e-6)
        return counts["false_negatives"], counts["false_positives"]

    def test_dual_panda(self):
        run, rows = self.judge("dual-panda")
        self.assertEqual(self.expect(run, rows, (14, 23, 222, 42), 1754), (19, 135))
        self.assertEqual({tuple(f["bodies"]) for f in run.summary["findings"]
                          if f["cause"] == "exclusion"},
                         {(f"{arm}/panda_link2", f"{arm}/panda_link6")
                          for arm in ("left", "right")})

    def test_dual_canadarm_and_its_fitted_model(self):
        run, rows = self.judge("dual-canadarm")
        self.expect(run, rows, (14, 17, 119, 4), 280)
        self.assertEqual(run.summary["verdict"], "accepted")

    def test_yumi_between_surfaces(self):
        run, rows = self.judge("yumi", "robot.yumi.solid.yumi_body=false")
        self.assertEqual(self.expect(run, rows, (16, 21, 190, 31), 390), (0, 69))

    def test_yumi_has_a_speck_that_can_lie_inside_its_torso(self):
        # The table measures between surfaces, so it calls these rows clear.
        run, rows = self.judge("yumi")
        distances = run.read("samples/nominal/oracle_distance")
        differs = abs(distances - rows["true_distance"]) > 2e-6
        self.assertTrue(differs.any())
        self.assertFalse(distances[differs].any())
        names = run.read("bodies/name")[run.read("pairs/bodies")]
        self.assertEqual({tuple(pair) for pair in
                          names[run.read("samples/nominal/oracle_pair")[differs]]},
                         {(b"yumi/yumi_body", b"yumi/yumi_link_6_" + side)
                          for side in (b"l", b"r")})
        self.assertIn("link_6.stl holds a speck of 2 triangles", run.err)

    def test_every_urdf_loads_all_its_triangles(self):
        for urdf, collision, visual in [
            ("baxter/baxter.resolved.urdf", None, None),
            ("iiwa14/drake_models/iiwa_description/urdf/dual_iiwa14_polytope_collision.urdf",
             "248", "149,638"),
            ("panda/panda.urdf", "3,472", "102,759"),
            ("ur10e/ur10e.resolved.urdf", "8,638", "0"),
            ("ur5/ur5_spherized.urdf", "0", "194,551"),
        ]:
            for geometry, triangles in (("collision", collision), ("visual", visual)):
                file = SHARED / "robots" / urdf
                self.write("r.toml", f"[[robot]]\nname = 'r'\nurdf = '{file}'\nmodel = '{file}'\n"
                                     f"geometry = '{geometry}'")
                text = self.call("inspect", "r.toml", code=0).out
                self.assertIn(f" {triangles} triangles" if triangles else "14 joints", text, urdf)


if __name__ == "__main__":
    if not SHARED.is_dir():
        skip("../shared is not there")
    main()

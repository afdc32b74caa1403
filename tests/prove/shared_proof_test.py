"""`prove` on the real robots in ../shared, against their known faults."""

from program import ROOT, main, skip
from prove_test import ProofTest

CELLS = ROOT.parent / "shared/cells"
# Millimetres by which the meshes' vertices reach outside the published spheres.
VERTICES = {"link0": 82.5, "link1": 26.3, "link2": 26.3, "link3": 16.1, "link4": 17.0, "link5": 7.4,
            "link6": 19.9, "link7": 7.2, "hand": 10.8, "leftfinger": 15.2, "rightfinger": 15.2}


class SharedRobots(ProofTest):
    def test_the_panda_s_protrusions_and_exclusions(self):
        proof = self.prove("proof.hunt_queries=0", campaign=CELLS / "dual-panda.toml", code=1)
        found = {body["name"]: body["protrusion"] for body in proof["bodies"]}
        for link, at_vertices in VERTICES.items():
            self.assertTrue(-0.05 <= 1000 * found[f"left/panda_{link}"] - at_vertices < 1, link)
        self.assertEqual(
            [(pair["bodies"], pair["status"]) for pair in proof["pairs"]
             if pair["excluded"] and pair["status"] != "proven"],
            [([f"{arm}/panda_link2", f"{arm}/panda_link6"], "refuted")
             for arm in ("left", "right")])

    def test_canadarm_s_end_reaches_its_base_over_the_full_ranges(self):
        proof = self.prove("robot.*.limits={}", campaign=CELLS / "dual-canadarm.toml", code=1)
        statuses = {tuple(pair["bodies"]): pair["status"] for pair in proof["pairs"]}
        self.assertEqual(statuses["port/Base_SSRMS", "port/EE_SSRMS"], "refuted")


if __name__ == "__main__":
    if not CELLS.is_dir():
        skip("there is no ../shared")
    main()

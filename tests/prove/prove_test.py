"""`prove`, on cells whose answers are known in closed form."""

import json
import sys

import numpy as np

from program import ROOT, SHRUNK, SLIDER, ProgramTest, main

EXCLUDED = 'pairs.exclude=[["r/ball", "roof"]]'
SHORT = "robot.r.dh.0.limits=[0, 0.79]"
FLEXES = "robot.r.deflection.fixed=0.02"
CUBE = "".join(f"v {x} {y} {z}\n" for z in (-.2, .2) for y in (-.2, .2) for x in (-.2, .2)) + \
    "f 1 3 4 2\nf 5 6 8 7\nf 1 2 6 5\nf 3 7 8 4\nf 1 5 7 3\nf 2 4 8 6\n"


class ProofTest(ProgramTest):
    def prove(self, *overrides, campaign=SLIDER, code=None, flags=()):
        file = self.write("cell.toml", campaign) if isinstance(campaign, str) else campaign
        sets = [word for override in overrides for word in ("--set", override)]
        self.result = self.call("prove", file, "--out", "proof", *sets, *flags, code=code)
        if code == 2:
            return None
        proof = json.loads((self.folder / "proof/proof.json").read_text())
        self.assertEqual(proof["proven"], self.result.code == 0)
        self.assertEqual(self.result.out.startswith("PROVEN"), proof["proven"])
        return proof


class Enclosure(ProofTest):
    def test_a_body_that_is_its_own_model_is_proven_at_margin_0(self):
        proof = self.prove(code=0)
        self.assertEqual([body["protrusion"] for body in proof["bodies"]], [0, 0])
        self.assertEqual(proof["joints"], ["r/lift"])
        self.assertIn("worst case was not assessed", " ".join(self.result.out.split()))

    def test_a_small_model_is_refuted_by_a_miss_and_told_its_margin(self):
        proof = self.prove(SHRUNK, code=1)
        pair, = proof["pairs"]
        self.assertEqual((pair["bodies"], pair["status"]), (["r/ball", "roof"], "refuted"))
        self.assertTrue(0.8 - 1e-12 <= pair["q"][0] < 0.81)
        self.assertTrue(0.01 <= proof["least_margin"] <= 0.0101)
        self.prove(SHRUNK, f"checker.margin={proof['least_margin']!r}", code=0)
        self.prove(SHRUNK, "checker.margin=9.99mm", code=1)

    def test_its_witnesses_are_misses_in_a_run(self):
        self.prove(SHRUNK, code=1)
        run = self.run_campaign(
            SHRUNK, 'sampler=[{ kind = "list", file = "proof/proof-witnesses.csv" }]', code=1)
        self.assertEqual(run.summary["nominal"]["false_negatives"], run.summary["samples"])
        self.prove(code=0)
        self.assertFalse((self.folder / "proof/proof-witnesses.csv").exists())

    def test_without_a_miss_in_hand_it_is_undecided(self):
        proof = self.prove("robot.r.dh.0.model.0.sphere=0.09999", "proof.hunt_queries=0", code=1)
        self.assertEqual(proof["pairs"][0]["status"], "undecided")

    def test_one_body_s_room_makes_up_for_the_other_s_protrusion(self):
        self.prove(SHRUNK, "obstacle.roof.model=[{ box = [1.021, 1.021, 1.021] }]", code=0)
        self.prove(SHRUNK, "obstacle.roof.model=[{ box = [1.019, 1.019, 1.019] }]", code=1)

    def test_a_clearance_must_fit_in_the_margin(self):
        self.prove("oracle.clearance=5mm", "checker.margin=5mm", code=0)
        self.prove("oracle.clearance=5mm", "checker.margin=4.9mm", code=1)

    def test_without_an_allowance_the_margin_must_cover_the_deflection(self):
        self.prove(FLEXES, code=0)
        pair, = self.prove(FLEXES, "checker.envelope=false", "checker.margin=19mm", code=1)["pairs"]
        self.assertEqual((pair["nominal"]["status"], pair["worst_case"]["status"]),
                         ("proven", "refuted"))
        self.assertAlmostEqual(pair["least_margin"], 0.02, 6)
        self.prove(FLEXES, "checker.envelope=false", "checker.margin=20.01mm", code=0)

    def test_a_small_model_that_can_reach_nothing_is_proven(self):
        pair, = self.prove(SHRUNK, SHORT, code=0)["pairs"]
        self.assertEqual(pair["method"], "separation")

    def test_a_body_may_protrude_where_nothing_can_touch_it(self):
        def raised(top):
            """A model that leaves the ball's underside bare, and ends this far above its centre."""
            return f"robot.r.dh.0.model=[{{ sphere = 0.08, xyz = [0, 0, {top - 0.08}] }}]"

        limits = "robot.r.dh.0.limits=[0, 0.85]"
        proof = self.prove(raised(0.1001), limits, code=0)
        self.assertGreater(proof["bodies"][0]["protrusion"], 0.04)
        self.assertEqual(proof["least_margin"], 0)
        self.prove(raised(0.1001), limits, FLEXES, code=0)
        for more in ([raised(0.099999)], [raised(0.1001), "oracle.clearance=0.2mm"],
                     [raised(0.1199), FLEXES, "checker.envelope=false"]):
            pair, = self.prove(limits, "proof.hunt_queries=1", *more, code=1)["pairs"]
            self.assertEqual(pair["status"], "refuted")
        self.prove(raised(0.1201), limits, FLEXES, "checker.envelope=false", code=0)

    def test_a_mesh_is_a_solid_to_the_runtime_checker_and_not_to_fcl(self):
        self.write("cube.obj", CUBE)
        in_cube = 'robot.r.dh.0.model=[{ mesh = "cube.obj" }]'
        self.assertAlmostEqual(self.prove(in_cube, code=0)["bodies"][0]["protrusion"], -0.1, 4)
        proof = self.prove(in_cube, "checker.kind=fcl", code=1)
        self.assertIsNone(proof["bodies"][0]["protrusion"])
        self.assertIsNone(proof["least_margin"])

    def test_fcl_needs_room_for_its_rounding(self):
        self.prove("checker.kind=fcl", code=1)
        self.prove("checker.kind=fcl", "checker.padding=1mm", code=0)

    def test_the_station_is_proven_in_both_envelopes_on_any_threads(self):
        proofs = [self.prove(campaign=ROOT / "configs/station.toml", flags=("--threads", threads),
                             code=0) for threads in (1, 3)]
        self.assertEqual(proofs[0], proofs[1])
        self.assertTrue(proofs[0]["worst_case_assessed"])
        self.assertEqual(proofs[0]["worst_case"]["proven"], len(proofs[0]["pairs"]))


class Exclusions(ProofTest):
    def test_one_that_can_touch_is_refuted(self):
        pair, = self.prove(EXCLUDED, code=1)["pairs"]
        self.assertEqual(pair["status"], "refuted")
        self.assertGreaterEqual(pair["q"][0], 0.8)

    def test_one_that_cannot_is_proven_with_a_clearance(self):
        pair, = self.prove(EXCLUDED, SHORT, code=0)["pairs"]
        self.assertTrue(0.004 < pair["clearance"] <= 0.01)

    def test_the_worst_case_can_refute_what_is_nominally_proven(self):
        pair, = self.prove(EXCLUDED, SHORT, FLEXES, code=1)["pairs"]
        self.assertEqual((pair["nominal"]["status"], pair["status"], pair["envelope"]),
                         ("proven", "refuted", "worst_case"))
        self.assertGreaterEqual(pair["q"][0], 0.78)

    def test_out_of_budget_or_time_is_undecided(self):
        pair, = self.prove(EXCLUDED, SHORT, "proof.boxes=2", code=1)["pairs"]
        self.assertEqual((pair["status"], pair["share_left"]), ("undecided", 0.5))
        proof = self.prove(EXCLUDED, SHORT, "proof.time_limit=1e-12", code=1)
        self.assertEqual((proof["status"], proof["timed_out"]), ("undecided", True))


class OtherCheckers(ProofTest):
    PROCESS = ("checker.kind=process", f'checker.command=["{sys.executable}", "checker.py"]')

    def setUp(self):
        super().setUp()
        self.write("checker.py", "import sys\ninput()\nfor line in sys.stdin:\n"
                   "    print('hit' if float(line) > 0.79 else 'free', flush=True)\n")

    def test_nothing_is_proven_of_shapes_that_are_unknown(self):
        unknown = SLIDER.replace("model = [{ sphere = 0.1 }]", "")
        proof = self.prove(*self.PROCESS, "checker.margin=10mm", campaign=unknown, code=1)
        self.assertEqual((proof["status"], proof["bodies"][0]["protrusion"]), ("undecided", None))
        self.prove(*self.PROCESS, SHORT, campaign=unknown, code=0)

    def test_a_user_s_allowance_is_not_taken_on_trust(self):
        self.prove(*self.PROCESS, "checker.margin=10mm", code=0)
        pair, = self.prove(*self.PROCESS, "checker.margin=10mm", FLEXES, code=1)["pairs"]
        self.assertEqual(pair["worst_case"]["status"], "refuted")

    def test_every_checker_of_the_file_must_be_proven(self):
        both = SLIDER + ('[[checker]]\nname = "wide"\nmargin = 0.02\n'
                         '[[checker]]\nname = "narrow"\n')
        proof = self.prove(SHRUNK, campaign=both, code=1)
        self.assertEqual((proof["pairs"][0]["status"], proof["others"][0]["status"]),
                         ("proven", "refuted"))
        self.assertTrue((self.folder / "proof/proof-2.html").is_file())
        run = self.run_campaign(SHRUNK, "acceptance.require_proof=true", campaign=both, code=1)
        self.assertEqual([part["proof"]["status"] for part in (run.summary, *run.summary["parts"])],
                         ["refuted", "proven", "refuted"])

    def test_the_proof_repeats_the_warnings(self):
        proof = self.prove('obstacle.roof.rpy=[0, 0, 90]')
        self.assertIn("90 deg", proof["warnings"][0])
        self.assertIn("90 deg", (self.folder / "proof/proof.html").read_text())


class InRuns(ProofTest):
    def test_a_required_proof_rejects_what_the_samples_pass(self):
        barely = "robot.r.dh.0.model.0.sphere=0.099999"
        self.assertNotIn("proof", self.run_campaign(barely, code=0).summary)
        run = self.run_campaign(barely, "acceptance.require_proof=true", code=1)
        self.assertEqual(run.summary["nominal"]["false_negatives"], 0)
        self.assertEqual(run.summary["verdict"], "rejected")
        self.assertEqual(run.summary["proof"]["status"], "refuted")
        self.assertEqual(run.read("proof/nominal/status").tolist(), [b"refuted"])
        np.testing.assert_allclose(run.read("proof/nominal/q"), [[0.8]], atol=1.1e-6)

    def test_an_undecided_proof_is_inconclusive(self):
        run = self.run_campaign("robot.r.dh.0.model.0.sphere=0.099999", "proof.hunt_queries=0",
                                "acceptance.require_proof=true", code=1)
        self.assertEqual(run.summary["verdict"], "inconclusive")

    def test_the_log_keeps_the_proof_and_prove_leaves_a_run_alone(self):
        run = self.run_campaign("acceptance.require_proof=true", code=0)
        files = {file: file.read_bytes() for file in run.folder.glob("[!.]*")}
        self.assertIn("Proof: proven", (run.folder / "report.md").read_text())
        again = self.call("report", run.log, "--out", "again", out="again", code=0)
        self.assertEqual(again.summary["proof"], run.summary["proof"])
        self.call("prove", "cell.toml", "--out", run.folder, code=0)
        self.assertEqual({file: file.read_bytes() for file in files}, files)


class BadInput(ProofTest):
    def test_is_named(self):
        for override, message in (("proof.box=3", "boxes"), ("proof.boxes=0", "proof.boxes"),
                                  ("acceptance.require_proof=1", "require_proof"),
                                  ('pairs.allow=[["r/ball", "roof"]]', "no pair")):
            self.prove(override, code=2)
            self.assertIn(message, self.result.err)


if __name__ == "__main__":
    main()

"""The shipped campaigns, cut short."""

import re

from program import ROOT, ProgramTest, main

STATION = ROOT / "configs/station.toml"
NAIVE = ROOT / "configs/station-naive.toml"
SHORT = ("sampler.0.count=5000", "sampler.1.bases=4", "sampler.1.step=5 deg",
         "sampler.2.count=1000", "sampler.3.count=2000", "sampler.4.count=1000")
# Each finding's witness is studied and audited, so the hunt keeps to a few pairs.
FEW = ('sampler=[{kind="random", count=1000}, {kind="sweep", bases=2, step="5 deg"},'
       '{kind="hunt", count=2000, bodies=["*/tool", "antenna"]}]')


class Station(ProgramTest):
    def test_its_size(self):
        text = self.call("inspect", STATION, code=0).out.replace(",", "")
        self.assertGreaterEqual(int(re.search(r"(\d+) triangles", text)[1]), 100_000)
        self.assertGreaterEqual(sum(map(int, re.findall(r"(\d+) samples", text))), 2_000_000)

    def test_the_hybrid_model_is_accepted(self):
        run = self.run_campaign(*SHORT, campaign=STATION, code=0)
        self.assertEqual(run.summary["findings"], [])
        self.assertEqual([sampler["kind"] for sampler in run.summary["samplers"]],
                         ["random", "sweep", "boundary", "hunt", "corners"])

    def test_plain_capsules_are_rejected_alike_on_any_number_of_threads(self):
        one, three = (self.run_campaign(FEW, campaign=NAIVE, flags=["--threads", n], code=1)
                      for n in (1, 3))
        self.assertEqual({f["cause"] for f in one.summary["findings"]}, {"model", "deflection"})
        self.assertGreater(one.summary["nominal"]["false_negatives"], 0)
        self.assertEqual(one.summary["run"]["audited_witnesses"], len(one.summary["findings"]))
        self.assertEqual(one.sample_bytes(), three.sample_bytes())
        self.assertEqual({**one.summary, "run": None}, {**three.summary, "run": None})


if __name__ == "__main__":
    main()

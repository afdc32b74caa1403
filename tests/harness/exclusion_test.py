"""The search for a hazard of an excluded pair, after the samples."""

from program import SLIDER, ProgramTest, main

# Only the first 10 µm of the lift reach the lamp, and the first 10 mm are near it.
LAMP = ("obstacle.+={ name = 'lamp', sphere = 0.1, xyz = [0, 0, -0.19999] }",
        "pairs.exclude=[['r/ball', 'lamp']]")
# A turning ball, on a turning link, always passes a post by a nanometre. No search ends soon.
GRAZING = SLIDER + """
[[robot]]
name = "s"
xyz = [5, 0, 0]
dh = [{ limits = [-3, 3] }, { limits = [-3, 3] },
      { limits = [-3, 3], parts = [{ sphere = 0.1, xyz = [0.200000001, 0, 0] }] }]
[[obstacle]]
name = "post"
sphere = 0.1
xyz = [5, 0, 0]
[pairs]
exclude = [["s/link3", "post"]]
"""


def doubts(run):
    return [(one["kind"], one["about"]) for one in run.summary["assumptions"]
            if one["status"] == "open"]


class Exclusions(ProgramTest):
    def test_a_pair_that_samples_came_near_is_searched_too(self):
        run = self.run_campaign(*LAMP, code=1)
        [lamp] = [one for one in run.summary["coverage"]["pairs"] if "lamp" in one["bodies"]]
        self.assertEqual(lamp["contact"], 0)
        self.assertGreater(lamp["near"], 0)
        self.assertEqual(doubts(run), [("false-exclusion", ["r/ball", "lamp"])])
        self.assertEqual(run.summary["design"]["never_near"], [])
        self.run_campaign(*LAMP, "obstacle.lamp.xyz.2=-0.201", code=0)

    def test_merged_shards_keep_the_doubt(self):
        shards = [self.run_campaign(*LAMP, flags=("--shard", f"{i}/2")).log for i in range(2)]
        merged = self.call("merge", *shards, "--out", "whole", code=1, out="whole")
        self.assertEqual(doubts(merged), [("false-exclusion", ["r/ball", "lamp"])])

    def test_a_waived_finding_of_the_worst_case_is_no_doubt(self):
        flexing = (*LAMP, "obstacle.lamp.xyz.2=-0.201", "robot.r.deflection.fixed=0.005")
        [finding] = self.run_campaign(*flexing, code=1).summary["findings"]
        self.run_campaign(*flexing, f"acceptance.waiver=[{{ finding = '{finding['id']}', "
                          "reason = 'known', max_shortfall = 'any', expires = '2999-01-01' }]",
                          code=0)

    def test_a_search_that_the_time_limit_cuts_leaves_the_run_inconclusive(self):
        run = self.run_campaign("search.apart_boxes=1000000000000", campaign=GRAZING,
                                flags=("--time-limit", "2s"), code=1)
        self.assertEqual(run.summary["verdict"], "inconclusive")
        self.assertEqual(run.summary["samples"], 4000)
        self.assertEqual(doubts(run), [("time-limit", ["exclusions"])])

    def test_a_plan_that_no_night_can_finish_does_not_lengthen_the_search(self):
        self.run_campaign("sampler.0.count=1000000000000", "search.apart_boxes=100",
                          "log.keep=findings", campaign=GRAZING, flags=("--time-limit", "2s"),
                          code=0)

    def test_a_resumed_run_does_the_search(self):
        cut = self.run_campaign(*LAMP, flags=("--time-limit", "1ms"), code=1)
        self.assertIn(("time-limit", ["exclusions"]), doubts(cut))
        self.runs -= 1
        resumed = self.run_campaign(*LAMP, flags=("--resume",), code=1)
        self.assertEqual(doubts(resumed), [("false-exclusion", ["r/ball", "lamp"])])


if __name__ == "__main__":
    main()

"""A few of each of the station's harsh cases."""

from program import ENVELOPES, ROOT, ProgramTest, main

FEW = ["oracle.cylinder_tolerance=0.2mm", "scenario.wing-angles.every.step=60deg"] + [
    f"scenario.{name}.count={count}" for name, count in {
        "head-on": 2, "thin-boom": 12, "drifting-payload": 8, "dropped-updates": 4,
        "blocked-path": 1, "generated": 24}.items()]


class Station(ProgramTest):
    def scenarios(self, *overrides, code):
        result = self.run_campaign(*FEW, *overrides, campaign=ROOT / "configs/station-motion.toml",
                                   code=code)
        return {scenario["name"]: scenario for scenario in result.summary["scenarios"]}

    def test_the_shipped_monitor_averts_every_threat(self):
        scenarios = self.scenarios(code=0)
        for name, scenario in scenarios.items():
            self.assertEqual([scenario[envelope]["contacts"] for envelope in ENVELOPES], [0, 0])
            self.assertEqual(scenario["threats"] > 0, name != "singularity", name)
        self.assertEqual(scenarios["sudden-obstacle"]["parked"], 1)
        self.assertEqual(scenarios["blocked-path"]["replans_solved"], 1)
        self.assertEqual(scenarios["blocked-path"]["reached_goal"], 1)

    def test_a_bare_monitor_tunnels_stops_late_and_acts_on_old_poses(self):
        scenarios = self.scenarios("monitor.inflation=none", "monitor.staleness=false",
                                   "scenario.generated.count=1", code=1)
        self.assertGreater(scenarios["thin-boom"]["tunnelled"], 0)
        self.assertGreater(scenarios["head-on"]["late_stops"], 0)
        self.assertGreater(scenarios["dropped-updates"]["unnoticed"], 0)


if __name__ == "__main__":
    main()

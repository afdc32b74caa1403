"""The station's handover is accepted, and each fault that is planted in it rejects it."""

from program import ROOT, ProgramTest, main

CAMPAIGN = ROOT / "configs/station-handover.toml"
FILES = ROOT / "configs/station-handover"
# Measuring how neighbouring links touch takes a second in each phase, and is the same as in
# station.toml, so they are declared to.
LINKS = ("base", "shoulder1", "shoulder2", "upper_boom", "lower_boom", "wrist1", "wrist2", "tool")
NEIGHBOURS = [[f"{arm}/{link}" for link in links]
              for arm in ("fore", "aft") for links in zip(LINKS, LINKS[1:])]
FEW = [f"pairs.allow={NEIGHBOURS}", "oracle.cylinder_tolerance=1mm", "search.shrink=false",
       "search.apart_boxes=0", "scenario.handover.tolerance=5mm",
       "sampler=[{kind='random', count=400}, {kind='hunt', count=50}]"]
SECOND_GRASP = "phase.carry.grasp.battery_unit.second_grasp"

# What is wrong; the overrides that plant it; the phase, and the criterion that must fail there.
FAULTS = [
    ("the second fixture is 5 mm from where the plan has it",
     [f"{SECOND_GRASP}.xyz=[0.005, 0, 1.3]"], "carry", "CHAIN-GAP"),
    ("the arms strain against each other with 20 kN",
     [f"{SECOND_GRASP}.force=20000"], "carry", "MOTION-CONTACT-W"),
    ("the checker skips the unit against its second holder's arm",
     ["""phase.carry.set=['pairs.exclude=[["aft/*", "battery_unit"]]']"""], "carry", "MISS-N"),
    ("the port is 200 mm from where the plan has it",
     ["obstacle.port.xyz=[0.2, 0, 2.1]"], "deliver", "MOTION-CONTACT-N"),
    ("the port's pose is known only to 150 mm",
     ["obstacle.port.uncertainty.translation=0.15"], "deliver", "MOTION-CONTACT-W"),
    ("the aft base may tilt by four degrees",
     ["robot.aft.uncertainty.rotation=4deg"], "deliver", "MOTION-CONTACT-W"),
    ("the grasp may slip by 150 mm",
     ["payload.battery_unit.uncertainty.translation=0.15"], "deliver", "MOTION-CONTACT-W"),
    ("the thrusters bend the aft arm a hundred times as far",
     ["robot.aft.deflection.tables.thrusters.factor=100"], "deliver", "MOTION-CONTACT-W"),
    ("the joints lag by half a degree",
     ["scenario.handover.tracking_error=0.5deg"], "deliver", "MOTION-CONTACT-W"),
    ("the last point has a velocity, so the spline swings into the port",
     ["scenario.handover.file=HERE/swing.csv"], "deliver", "MOTION-CONTACT-N"),
    ("the table of pairs has the checker skip the port",
     ["pairs.table=HERE/skip.csv"], "deliver", "MOTION-ALARM-overtravel"),
    ("the checker is asked only every two seconds",
     ["scenario.overtravel.cycle=2"], "deliver", "MOTION-ALARM-overtravel"),
    ("the aft arm's table is read in the wrong convention",
     ["robot.aft.dh_convention=standard"], "carry", "CHAIN-GAP"),
    ("the planner checks its edges at OMPL's default step",
     ["scenario=[{name='ompl', kind='edges', phase='deliver', count=10}]"],
     "deliver", "MOTION-EDGE-ompl"),
]


class Handover(ProgramTest):
    def test_it_is_accepted(self):
        parts = self.run_campaign(*FEW, campaign=CAMPAIGN, code=0).summary["parts"]
        self.assertEqual([(part["phase"], "closed_chain" in part) for part in parts],
                         [("offer", False), ("carry", True), ("deliver", False)])
        # Each arm's elbow and wrist bend either way.
        self.assertEqual(len(parts[1]["closed_chain"]["branches"]), 16)

    def test_each_planted_fault_rejects_it(self):
        self.write("skip.csv", (FILES / "pairs.csv").read_text() + "port,*,exclude,,Far away\n")
        rows = [row.split(",") for row in (FILES / "handover.csv").read_text().splitlines()]
        rows[-1][rows[0].index("aft/shoulder_pitch_velocity")] = "2"
        self.write("swing.csv", "".join(",".join(row) + "\n" for row in rows))
        for fault, overrides, phase, criterion in FAULTS:
            with self.subTest(fault):
                overrides = [one.replace("HERE", str(self.folder)) for one in overrides]
                if not criterion.startswith("MISS"):
                    overrides.append("sampler=[]")
                summary = self.run_campaign(*FEW, *overrides, campaign=CAMPAIGN, code=1).summary
                self.assertEqual(summary["verdict"], "rejected")
                part, = (part for part in summary["parts"] if part["phase"] == phase)
                self.assertIn(criterion,
                              [row["id"] for row in part["criteria"] if row["result"] == "failed"])


if __name__ == "__main__":
    main()

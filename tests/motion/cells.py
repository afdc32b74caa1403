"""Small cells whose contacts are known in closed form, and a base for tests that move them."""

from program import ProgramTest


def hoist(radius=0.1):
    return f"""
[[robot]]
name = "hoist"
[[robot.dh]]
link = "ball"
joint = "lift"
type = "prismatic"
limits = [0, 1]
parts = [{{ sphere = {radius} }}]
model = [{{ sphere = {radius} }}]
"""


# The ball touches the roof at lift = 0.8 m.
ROOFED = hoist() + "[[obstacle]]\nname = 'roof'\nbox = [1, 1, 0.2]\nxyz = [0, 0, 1]\n"

# A ball of 10 mm radius goes round on a 1 m arm, and touches such a post 0.020 rad before it.
TURRET = """
[[robot]]
name = "turret"
[[robot.dh]]
link = "tip"
joint = "slew"
type = "continuous"
parts = [{ sphere = 0.01, xyz = [1, 0, 0] }]
model = [{ sphere = 0.01, xyz = [1, 0, 0] }]

[[obstacle]]
name = "post"
sphere = 0.01
xyz = [-1, 0, 0]
"""

# The same ball and post, with a second joint that lifts the ball past the post's side.
CRANE = TURRET.replace('[[robot.dh]]', '[[robot.dh]]\nlink = "mast"\njoint = "lift"\n'
                       'type = "prismatic"\nlimits = [-0.03, 0.03]\n[[robot.dh]]')

CRATE_COLUMNS = "crate/x,crate/y,crate/z,crate/roll,crate/pitch,crate/yaw"


def crate(radius, xyz):
    return (f"[[payload]]\nname = 'crate'\nsphere = {radius}\nxyz = {list(xyz)}\n"
            "free = { x = [-1, 1], y = [-1, 1], z = [-1, 1] }\n")


def stop_at(distance, braking):
    """A monitor that orders an emergency stop at this distance, and nothing sooner."""
    levels = "".join(f"{level} = {distance}\n" for level in ("warn", "slow", "danger", "stop"))
    return (f"[monitor]\n{levels}inflation = 'none'\nsingularity = 0\nsoft_limit = 0\n"
            f"drive = {{ speed = 2, braking = {braking} }}\n")


def assumptions(result, kind):
    """The statuses of the run's assumptions of one kind."""
    return [one["status"] for one in result.summary["assumptions"] if one["kind"] == kind]


def nominal(result, part=None):
    """Of the first scenario."""
    summary = result.summary if part is None else result.summary["parts"][part]
    return summary["scenarios"][0]["nominal"]


class MotionTest(ProgramTest):
    def table(self, name, header, rows):
        self.write(name, "".join(",".join(map(str, row)) + "\n" for row in [[header], *rows]))

    def move(self, cell, header, rows, *overrides, kind="trajectory", more="", **options):
        """Runs the rows as the scenario "move", with `more` keys."""
        self.table("move.csv", header, rows)
        scenario = f"[[scenario]]\nname = 'move'\nkind = '{kind}'\nfile = 'move.csv'\n{more}\n"
        return self.run_campaign(*overrides, campaign=cell + scenario, **options)

    def assert_contact(self, result, time, part=None, delta=1e-5):
        self.assertAlmostEqual(nominal(result, part)["first_contact_time"], time, delta=delta)

    def assert_open(self, result, kind):
        self.assertEqual(result.summary["verdict"], "inconclusive")
        self.assertIn("open", assumptions(result, kind))

    def settling_lines(self, result):
        return "".join(one["campaign_lines"] + "\n" for one in result.summary["assumptions"]
                       if one["status"] == "open")

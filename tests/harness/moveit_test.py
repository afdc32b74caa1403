"""`kind = "fcl"` has the model that MoveIt would have, and `fit` writes what MoveIt can read.

A tool slides along x at a wall, so each count of misses is the share of the stroke over which the
truth touches the wall and MoveIt's shapes do not.
"""

import base64
import itertools
import json
import math
import shutil
import struct
import xml.etree.ElementTree as ET
from pathlib import Path
from urllib.parse import unquote

from program import ProgramTest, main

SAMPLES = 3000
STROKE = 0.3
CELL = f"""
fit.samples = 200
[[robot]]
name = "r"
urdf = "truth.urdf"
model = "model.urdf"
packages = ["."]
[[obstacle]]
name = "wall"
box = [0.1, 1, 1]
xyz = [{STROKE + 0.05}, 0, 0]
[checker]
kind = "fcl"
[[sampler]]
kind = "random"
count = {SAMPLES}
"""
PLAIN = "checker.reading=plain"
OLD = "checker.reading=old-moveit"
FACES = (0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4, 2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6,
         1, 3, 5, 3, 7, 5)
QUARTER_TURN = f'quat_xyzw="0 {math.sqrt(0.5)} 0 {math.sqrt(0.5)}"'


def corners(x, y, z):
    return [(i * x / 2, j * y / 2, k * z / 2) for k, j, i in itertools.product((-1, 1), repeat=3)]


def obj(*size):
    return "".join("v {} {} {}\n".format(*p) for p in corners(*size)) + "".join(
        "f {} {} {}\n".format(*(i + 1 for i in FACES[at:at + 3])) for at in range(0, 36, 3))


def collada(unit, *size):
    axes = "".join(f'<param name="{axis}" type="float"/>' for axis in "XYZ")
    points = " ".join(str(x / unit) for p in corners(*size) for x in p)
    return f"""<?xml version="1.0"?><COLLADA version="1.4.1"><asset><unit meter="{unit}"/></asset>
<library_geometries><geometry id="g"><mesh><source id="p"><float_array id="a" count="24">{points}
</float_array><technique_common><accessor source="#a" count="8" stride="3">{axes}</accessor>
</technique_common></source><vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles count="12"><input semantic="VERTEX" source="#v" offset="0"/>
<p>{" ".join(map(str, FACES))}</p></triangles></mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="s"><node><instance_geometry url="#g"/></node>
</visual_scene></library_visual_scenes><scene><instance_visual_scene url="#s"/></scene></COLLADA>"""


def gltf_buffer(*size):
    return struct.pack("<24f36H", *itertools.chain(*corners(*size)), *FACES)


def gltf(*size, uri=None):
    inline = "data:application/octet-stream;base64," + base64.b64encode(gltf_buffer(*size)).decode()
    return json.dumps({
        "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 8, "type": "VEC3"},
                      {"bufferView": 1, "componentType": 5123, "count": 36, "type": "SCALAR"}],
        "bufferViews": [{"buffer": 0, "byteLength": 96},
                        {"buffer": 0, "byteOffset": 96, "byteLength": 72}],
        "buffers": [{"byteLength": 168, "uri": uri or inline}]})


def shape(geometry, origin="", tag="collision"):
    return f"<{tag}><origin {origin}/><geometry>{geometry}</geometry></{tag}>"


def ball(radius):
    return shape(f'<sphere radius="{radius}"/>')


def box(*size, origin=""):
    return shape('<box size="{} {} {}"/>'.format(*size), origin)


def mesh(name, origin="", more=""):
    return shape(f'<mesh filename="{name}" {more}/>', origin)


def urdf(tool, post="", origin="", axis="1 0 0", limit='effort="1" velocity="1"'):
    """The post stands 0.05 behind the start of the tool's stroke, and is no neighbour of it."""
    return f"""<robot name="r"><link name="base"/><link name="post">{post}</link>
<link name="tool">{tool}</link><joint name="stand" type="fixed"><parent link="base"/>
<child link="post"/><origin xyz="-0.05 0 0"/></joint><joint name="slide" type="prismatic">
<parent link="base"/><child link="tool"/><origin {origin}/><axis xyz="{axis}"/>
<limit lower="0" upper="{STROKE}" {limit}/></joint></robot>"""


class MoveitTest(ProgramTest):
    def setUp(self):
        super().setUp()
        (self.folder / "p").mkdir()
        self.write("cell.toml", CELL)

    def give(self, truth, model):
        for name, text in (("truth.urdf", truth), ("model.urdf", model)):
            self.write(name, text if text.startswith("<robot") else urdf(text))

    def assumed(self, run, kind):
        return [one for one in run.summary["assumptions"] if one["kind"] == kind]

    def misses(self, length, *overrides, quirk=None, campaign=CELL):
        """Expects misses over this length of the stroke, to four standard deviations."""
        run = self.run_campaign(*overrides, campaign=campaign, code=1 if length else 0)
        share = length / STROKE
        self.assertAlmostEqual(run.summary["nominal"]["false_negatives"], SAMPLES * share,
                               delta=4 * math.sqrt(SAMPLES * share * (1 - share)))
        self.assertEqual({f["cause"] for f in run.summary["findings"]} - {"model"}, set())
        if quirk:
            self.assertRegex(" ".join(one["text"] for one in self.assumed(run, "model-quirk")
                                      if "r/tool" in one["about"]), quirk)
        return run


class Loading(MoveitTest):
    def test_a_sound_file_has_no_quirk(self):
        self.write("p/a.obj", obj(0.11, 0.11, 0.11))
        self.write("p/a.dae", collada(1, 0.11, 0.11, 0.11))
        for name in ("package://p/a.obj", f"file://{self.folder}/p/a.dae"):
            self.give(ball(0.05), mesh(name, 'rpy="0.1 0.2 0.3"') + box(0.01, 0.01, 0.01))
            run = self.misses(0)
            self.assertEqual((self.assumed(run, "model-quirk"), run.summary["warnings"]), ([], []))

    def test_urdfdom_drops_the_shapes_behind_any_flaw(self):
        self.write("p/a.obj", obj(1, 1, 1))
        nameless = shape('<sphere radius="1"/>', tag="visual").replace("<o", "<material/><o")
        for flaw, missed, named in (
                (shape('<capsule radius="0.01" length="0.01"/>'), 0.04, "capsule.*1 of its 3"),
                (mesh("package://p/a.obj", more='scale="0.01"'), 0.04, "scale"),
                (box(0.01, 0.01, 0.01, origin='xyz="0\t0\t0"'), 0.04, "<collision>"),
                ('<inertial><mass value="1"/></inertial>', 0.05, "<inertial>.*0 of its 2"),
                (nameless, 0.05, "<visual>")):
            with self.subTest(flaw):
                self.give(ball(0.05), ball(0.01) + flaw + ball(0.055))
                self.misses(missed, quirk=named)
        self.misses(0, PLAIN)
        self.call("prove", "cell.toml", code=1)

    def test_urdfdom_passes_over_a_quaternion(self):
        self.give(box(0.4, 0.04, 0.04), box(0.05, 0.05, 0.41, origin=QUARTER_TURN))
        self.misses(0.175, quirk="quat_xyzw")
        self.misses(0, PLAIN)
        turned = urdf(box(0.04, 0.04, 0.4), origin=QUARTER_TURN, axis="0 0 1")
        self.give(turned, turned)
        run = self.run_campaign(campaign=CELL, code=1)
        self.assertIn('joint "slide"', self.assumed(run, "model-quirk")[0]["text"])

    def test_a_named_capsule_stays_a_cylinder(self):
        rod = shape('<cylinder radius="0.051" length="0.1"/>', f'rpy="0 {math.pi / 2} 0"')
        self.give(box(0.16, 0.01, 0.01), rod.replace("<collision", '<collision name="c"') +
                  '<collision_checking><capsule name="c"/></collision_checking>')
        self.misses(0.03, quirk="round ends")
        self.misses(0, PLAIN)

    def test_a_collada_unit_is_dropped(self):
        self.write("p/a.dae", collada(10, 0.11, 0.11, 0.11))
        self.give(ball(0.05), mesh("package://p/a.dae"))
        self.misses(0.05 - 0.0055, quirk="COLLADA file's unit")
        self.misses(0, PLAIN)

    def test_a_gltf_is_not_turned_and_its_buffer_file_is_not_found(self):
        self.write("p/a.gltf", gltf(0.05, 0.41, 0.05))
        self.give(box(0.4, 0.04, 0.04), mesh("package://p/a.gltf", f'rpy="0 {math.pi / 2} 0"'))
        self.misses(0.175, quirk="y up")
        self.write("p/a.gltf", gltf(0.05, 0.41, 0.05, uri="a.bin"))
        for folder in (self.folder, self.folder / "p"):
            (folder / "a.bin").write_bytes(gltf_buffer(0.05, 0.41, 0.05))
        self.misses(0.2, quirk="no triangles")
        self.misses(0, PLAIN)

    def test_a_mesh_without_an_address_is_left_out(self):
        self.write("p/a.obj", obj(0.11, 0.11, 0.11))
        self.write("p/a b.obj", obj(0.11, 0.11, 0.11))
        for name in ("p/a.obj", self.folder / "p/a.obj", "file://p/a.obj", "package://p\\a.obj",
                     "package://p/a b.obj"):
            self.give(ball(0.05), mesh(name))
            self.misses(0.05, quirk="address")
        self.misses(0, PLAIN)

    def test_drake_s_filter_groups_mean_nothing(self):
        group = ('<drake:collision_filter_group name="g"><drake:member link="post"/>'
                 '<drake:member link="tool"/><drake:ignored_collision_filter_group name="g"/>'
                 '</drake:collision_filter_group></robot>')
        self.give(urdf(ball(0.05), ball(0.05)),
                  urdf(ball(0.051), ball(0.051)).replace("</robot>", group))
        self.misses(0)
        self.run_campaign(PLAIN, campaign=CELL, code=1)

    def test_a_file_that_urdfdom_refuses_is_not_accepted(self):
        self.give(ball(0.05), urdf(ball(0.055), limit=""))
        (doubt,) = self.assumed(self.run_campaign(campaign=CELL, code=1), "model-refused")
        self.assertEqual(doubt["status"], "open")
        self.assertIn("effort", doubt["text"])
        self.misses(0, PLAIN)

    def test_a_true_gltf_that_lies_across_its_model_is_doubted(self):
        for size, statuses in (((0.04, 0.4, 0.04), ["declared"]),
                               ((0.04, 0.04, 0.4), ["declared", "open"])):
            self.write("p/a.gltf", gltf(*size))
            self.give(mesh("p/a.gltf"), box(0.05, 0.05, 0.41))
            run = self.run_campaign("checker.kind=runtime", campaign=CELL, code=len(statuses) - 1)
            self.assertCountEqual([one["status"] for one in self.assumed(run, "up-axis")], statuses)


class Padding(MoveitTest):
    def test_a_mesh_grows_along_its_normals_or_in_old_versions_from_its_mean(self):
        self.write("p/a.obj", obj(0.4, 0.04, 0.04))
        self.give(box(0.5, 0.04, 0.04), mesh("package://p/a.obj"))
        self.misses(0.05 - 0.04 / math.sqrt(3), "checker.padding=40mm", quirk="along its normal")
        for reading in (OLD, PLAIN):
            self.misses(0.05 - 0.04 * 0.4 / math.hypot(0.4, 0.04, 0.04), "checker.padding=40mm",
                        reading, quirk="away from their mean")

    def test_a_mirrored_mesh_shrinks(self):
        self.write("p/a.obj", obj(0.2, 0.2, 0.2))
        self.give(box(0.2, 0.2, 0.2), mesh("package://p/a.obj", more='scale="1 -1 1"'))
        self.misses(0.04 / math.sqrt(3), "checker.padding=40mm", quirk="shrinks")

    def test_a_robot_is_padded_against_the_world_and_not_against_itself(self):
        self.give(urdf(ball(0.05), ball(0.05)), urdf(ball(0.04), ball(0.04)))
        for reading in ("checker.reading=moveit", OLD):
            run = self.misses(0.02, "checker.padding=15mm", reading, quirk="unpadded")
            self.assertEqual({tuple(f["bodies"]) for f in run.summary["findings"]},
                             {("r/post", "r/tool")})
        self.misses(0, "checker.padding=15mm", PLAIN)
        self.call("prove", "cell.toml", "--out", "o", "--set", "checker.padding=15mm", code=1)
        proof = json.loads((self.folder / "o/proof.json").read_text())
        self.assertEqual({tuple(p["bodies"]): p["nominal"]["status"] for p in proof["pairs"]},
                         {("r/post", "r/tool"): "refuted", ("r/tool", "wall"): "proven"})

    def test_two_arms_are_one_robot_and_so_is_what_they_hold(self):
        self.give(ball(0.05), ball(0.04))
        held = ("payload=[{ name = 'b', sphere = 0.05, model = [{ sphere = 0.04 }], "
                "grasped_by = 'r/post' }]")
        self.misses(0.02, "checker.padding=15mm", held, quirk="unpadded")
        self.misses(0.02, "checker.padding=15mm", quirk="unpadded", campaign=CELL + """[[robot]]
name = "s"
urdf = "truth.urdf"
model = "model.urdf"
xyz = [-0.05, 0, 0]
locked = { slide = 0 }""")


class Fit(MoveitTest):
    def fit(self, truth, *flags):
        self.give(truth, truth)
        self.write("cell.toml", CELL.replace('model = "model.urdf"\n', ""))
        return self.call("fit", "cell.toml", "--out", "my fit", *flags, code=0, out="my fit")

    def test_the_written_urdf_means_in_urdfdom_what_was_proven(self):
        self.write("p/a.obj", obj(1, 1, 1))
        visual = shape('<mesh filename="package://p/a.obj" scale="0.1"/>', 'xyz="0\t0 0"', "visual")
        flawed = urdf('<inertial><mass value="1"/></inertial>' + box(0.04, 0.04, 0.2) +
                      visual.replace("<o", "<material/><o") +
                      shape('<capsule radius="1" length="1"/>', tag="visual"),
                      origin=QUARTER_TURN, axis="0 0 1", limit="")
        flawed = flawed.replace('<robot name="r">', '<robot version="1.1">')
        fit = self.fit(flawed.replace("<limit", "<dynamics/><limit"), "--shapes", "spheres")
        for tag in ("inertial", "visual", "dynamics"):
            self.assertIn(f"lacks the <{tag}>", fit.err)
        self.assertEqual(len(ET.parse(fit.folder / "r.urdf").findall("link/visual")), 1)
        self.call("prove", fit.folder / "campaign.toml", code=0)
        run = self.run_campaign(campaign=fit.folder / "campaign.toml", code=0)
        self.assertEqual(self.assumed(run, "model-quirk"), [])

    def test_capsule_elements_get_a_warning(self):
        fit = self.fit(box(0.2, 0.02, 0.02), "--shapes", "capsules", "--set", PLAIN,
                       "--set", "fit.urdf_capsules=true")
        self.assertRegex(fit.err, 'does not hold in MoveIt.*"tool"')

    def test_moveit_gets_its_hulls_by_address_and_the_folder_may_move_for_all_others(self):
        self.write("p/a.obj", obj(0.1, 0.1, 0.1))
        fit = self.fit(mesh("p/a.obj"))
        self.assertRegex(fit.err, "moveit/r.urdf.*surfaces")
        (hull,) = ET.parse(fit.folder / "moveit/r.urdf").findall("link/collision/geometry/mesh")
        self.assertRegex(hull.get("filename"), r"^file:///\S+$")
        self.assertTrue(Path(unquote(hull.get("filename")[len("file://"):])).is_file())
        run = self.run_campaign(campaign=fit.folder / "campaign.toml", code=0)
        self.assertGreater(run.summary["nominal"]["true_positives"], 0)

        self.fit(mesh("p/a.obj"), "--set", "checker.kind=runtime")
        shutil.copytree(fit.folder, self.folder / "moved")
        self.fit(mesh("p/a.obj"), "--shapes", "spheres")
        self.assertFalse((fit.folder / "moveit/r.urdf").exists())
        shutil.rmtree(fit.folder)
        self.call("prove", "moved/campaign.toml", code=0)


if __name__ == "__main__":
    main()

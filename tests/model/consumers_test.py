"""A model is what cuRobo, cuMotion, Drake or MoveIt makes of its file.

Links are balls of radius 0.05 on slides along x, so each alarm begins at a known joint value.
"""

import json

from program import FALSE_NEGATIVE, FALSE_POSITIVE, TRUE_POSITIVE, ProgramTest, main


def ball(radius=0.05, tag="collision"):
    return f'<{tag}><geometry><sphere radius="{radius}"/></geometry></{tag}>'


def link(name, shapes=ball()):
    return f'<link name="{name}">{shapes}</link>'


def joint(name, child, parent="base", limits=(0, 0.3), more='<axis xyz="1 0 0"/>'):
    kind = "prismatic" if limits else "fixed"
    limit = f'<limit lower="{limits[0]}" upper="{limits[1]}" effort="1" velocity="1"/>' \
        if limits else ""
    return (f'<joint name="{name}" type="{kind}"><parent link="{parent}"/><child link="{child}"/>'
            f'{limit}{more}</joint>')


def robot(*parts, marks=""):
    return f'<robot name="r" {marks}><link name="base"/>{"".join(parts)}</robot>'


def spheres(**radii):
    return {name: [{"center": [0, 0, 0], "radius": radius}] for name, radius in radii.items()}


def curobo(radii, **keys):
    return {"robot_cfg": {"kinematics": {"collision_link_names": list(radii),
                                         "collision_spheres": spheres(**radii), **keys}}}


def xrdf(groups, world="all", own="all", **keys):
    return {"format": "xrdf", "geometry": groups, "world_collision": {"geometry": world},
            "self_collision": {"geometry": own}, **keys}


# The tool touches the wall from q = 0.25 on, and the post up to q = 0.1.
TOOL = link("tool") + joint("slide", "tool")
POST = link("post") + joint("stand", "post", limits=None)
WALL = '[[obstacle]]\nname = "wall"\nbox = [0.1, 1, 1]\nxyz = [0.35, 0, 0]\n'
V2 = {"format_version": 2.0}
STEP = 0.001


class Consumers(ProgramTest):
    def judge(self, urdf, model, keys=WALL, code=None):
        self.write("r.urdf", urdf)
        name = "m.urdf" if isinstance(model, str) else "m.yml"
        self.write(name, model if isinstance(model, str) else json.dumps(model))
        self.write("q.csv", "r/slide\n" + "".join(f"{(i + 0.5) * STEP}\n" for i in range(300)))
        self.last = self.run_campaign(code=code, campaign=(
            f'[[robot]]\nname = "r"\nurdf = "r.urdf"\nmodel = "{name}"\n{keys}\n'
            '[[sampler]]\nkind = "list"\nfile = "q.csv"\n'))
        return self.last

    def where(self, outcome):
        """The ranges of q, in mm, in which the last run had this outcome."""
        ranges = []
        for i, found in enumerate(self.last.read("samples/nominal/outcome")):
            if found == outcome and ranges and ranges[-1][1] == i:
                ranges[-1][1] += 1
            elif found == outcome:
                ranges.append([i, i + 1])
        return ranges

    def assert_quirk(self, word):
        findings = self.last.summary["findings"]
        self.assertTrue(findings)
        for finding in findings:
            self.assertIn(word, " ".join(quirk["text"] for quirk in finding["quirks"]))

    def proof(self):
        self.call("prove", "cell.toml", "--out", "proof")
        pairs = json.loads((self.folder / "proof/proof.json").read_text())["pairs"]
        return {" ".join(pair["bodies"]): pair["status"] for pair in pairs}

    def test_keys_that_make_curobo_drop_spheres(self):
        for key, value in (("extra_collision_spheres", {"tool": 4}),
                           ("load_collision_spheres", False), ("collision_link_names", ["base"]),
                           ("base_link", "post")):
            self.judge(robot(TOOL, link("post", ""), joint("stand", "post", limits=None)),
                       curobo({"tool": 0.055}, **{key: value}))
            self.assertEqual(self.where(FALSE_NEGATIVE), [[250, 300]], key)
            self.assert_quirk(key)

    def test_a_quirk_is_shown_beside_the_findings_of_its_bodies_alone(self):
        run = self.judge(robot(TOOL, link("far"), joint("fix", "far", limits=None,
                                                        more='<origin xyz="0.1 0 0"/>'),
                               link("cap"), joint("on", "cap", "tool", None,
                                                  '<origin xyz="0 0 0.3"/>')),
                         curobo({"tool": 0.04, "far": 0.04, "cap": 0.06},
                                extra_collision_spheres={"cap": 1}))
        quirks = {" ".join(f["bodies"]): len(f["quirks"]) for f in run.summary["findings"]}
        self.assertEqual(quirks, {"r/tool r/far": 0, "r/tool wall": 0, "r/cap wall": 1})
        self.assertIn("Quirk in", run.out)
        for file in ("report.html", "report.md", "junit.xml"):
            self.assertIn("Quirk", (run.folder / file).read_text())

    def test_each_curobo_version_has_its_own_buffer_between_links(self):
        radii = {"post": 0.04, "tool": 0.04}
        self.judge(robot(TOOL, POST), curobo(radii, collision_sphere_buffer=0.015, **V2), "")
        self.assertEqual((self.where(FALSE_NEGATIVE), self.where(FALSE_POSITIVE)),
                         ([], [[100, 110]]))
        self.judge(robot(TOOL, POST), curobo(radii, collision_sphere_buffer=0.015, ee_link="tool"),
                   "")
        self.assertEqual(self.where(FALSE_NEGATIVE), [[80, 100]])
        self.assert_quirk("0.7")

    def test_a_negative_radius_counts_where_its_buffer_makes_it_positive(self):
        # Against the post 55 + 60 mm, or 55 + 71 mm in 0.7, which lifts the radius to 1 mm.
        for version, last_alarm, last_miss in ((V2, 115, 300), ({"ee_link": "tool"}, 126, 299)):
            self.judge(robot(TOOL, POST), curobo({"post": 0.055, "tool": -0.01}, **version,
                                                 self_collision_buffer={"tool": 0.07}))
            self.assertEqual(self.where(FALSE_POSITIVE), [[100, last_alarm]])
            self.assertEqual(self.where(FALSE_NEGATIVE), [[250, last_miss]])

    def test_curobo_turns_the_offset_of_a_mimic_on_a_negative_axis(self):
        jaw = link("driver", "") + joint("slide", "driver") + link("jaw") + joint(
            "follow", "jaw", limits=(-1, 1),
            more='<axis xyz="-1 0 0"/><mimic joint="slide" multiplier="-1" offset="-0.02"/>')
        # The jaw is at q + 0.02, and cuRobo's at q - 0.02.
        self.judge(robot(jaw), curobo({"jaw": 0.055}, **V2))
        self.assertEqual(self.where(FALSE_NEGATIVE), [[230, 265]])
        self.assert_quirk("follow")

    def test_curobo_ignores_a_quaternion(self):
        urdf = robot(link("tool"), joint("slide", "tool", more=(
            '<origin quat_xyzw="0 0 1 0"/><axis xyz="-1 0 0"/>')))
        run = self.judge(urdf, curobo({"tool": 0.055}, urdf_path="r.urdf"), code=1)
        self.assertIn("quat_xyzw", run.err)

    def test_neighbours_that_the_file_does_not_list_are_measured(self):
        urdf = robot(TOOL, link("cap"), joint("on", "cap", "tool", None,
                                              '<origin xyz="0 0 0.105"/>'))

        def status(model):
            return [one["status"] for one in self.judge(urdf, model).summary["assumptions"]
                    if one["kind"] == "unlisted-links"]
        touching = {"tool": 0.055, "cap": 0.055}
        self.assertEqual(status(curobo(touching)), ["open"])
        self.assertIn("cap with tool", self.last.out)
        self.assertEqual(status(xrdf({"all": {"spheres": spheres(**touching)}})), ["open"])
        self.assertEqual(status(curobo(touching, self_collision_ignore={"tool": ["cap"]})), [])
        self.assertEqual(status(curobo({"tool": 0.052, "cap": 0.052})), [])

    def test_occasional_alarms_of_unlisted_links_matter_only_to_a_limit_on_the_rate(self):
        urdf = robot(TOOL, POST)
        allow = WALL + '[pairs]\nallow = [["r/post", "r/tool"]]\n[acceptance]\nmin_hazards = 9\n'
        model = curobo({"tool": 0.06, "post": 0.06})
        run = self.judge(urdf, model, allow, code=0)
        share = float(run.err.split("alarms in ")[1].split("%")[0])
        self.assertAlmostEqual(share, 100 * 0.12 / 0.3, delta=7)  # Three standard deviations.
        run = self.judge(urdf, model, allow + "max_false_positive_rate = 0.9", code=1)
        self.assertIn("self_collision_ignore", run.out)

    def test_spheres_in_millimetres_are_named(self):
        self.assertIn("millimetres", self.judge(robot(TOOL), curobo({"tool": 55}), code=1).out)
        self.assertNotIn("millimetres", self.judge(robot(TOOL), curobo({"tool": 0.5})).err)

    def test_xrdf_groups_clone_each_other(self):
        groups = {"all": {"clone": ["mid", "deep"], "spheres": spheres(tool=0.01)},
                  "mid": {"clone": ["deep"]}, "deep": {"spheres": spheres(tool=0.06)}}
        self.judge(robot(TOOL), xrdf(groups))
        self.assertEqual(self.where(FALSE_POSITIVE), [[240, 250]])
        for clone, message in (("all", "clone itself"), ("absent", "name of a group")):
            groups["deep"]["clone"] = [clone]
            self.assertIn(message, self.judge(robot(TOOL), xrdf(groups), code=2).err)

    def test_each_of_two_xrdf_groups_serves_its_own_pairs(self):
        for world, own, misses, refuted in ((0.06, 0.04, [[80, 100]], "r/tool r/post"),
                                            (0.04, 0.06, [[250, 260]], "r/tool wall")):
            groups = {"w": {"spheres": spheres(tool=world, post=world)},
                      "o": {"spheres": spheres(tool=own, post=own)}}
            run = self.judge(robot(TOOL, POST), xrdf(groups, "w", "o"))
            self.assertEqual(self.where(FALSE_NEGATIVE), misses)
            self.assertEqual({finding["cause"] for finding in run.summary["findings"]}, {"model"})
            self.assertEqual(self.proof(), {"r/tool r/post": "proven", "r/tool wall": "proven",
                                            refuted: "refuted"})

    def test_xrdf_frames_stand_in_any_order(self):
        def frame(name, parent, x):
            return {"add_frame": {
                "frame_name": name, "parent_frame_name": parent, "fixed_transform": {
                    "position": [x, 0, 0], "orientation": {"w": 1, "xyz": [0, 0, 0]}}}}
        self.judge(robot(TOOL), xrdf({"all": {"spheres": spheres(tip=0.05)}}, modifiers=[
            frame("tip", "mid", 0.03), frame("mid", "tool", -0.01)]))
        self.assertEqual(self.where(FALSE_POSITIVE), [[230, 250]])

    def test_a_joint_outside_the_cspace_stands_within_its_limits(self):
        urdf = robot(link("carriage", ""), joint("slide", "carriage"), link("tool"),
                     joint("out", "tool", "carriage", (0.06, 0.1)))
        self.judge(urdf, xrdf({"all": {"spheres": spheres(tool=0.04)}},
                              cspace={"joint_names": ["slide"]}))
        self.assertEqual(self.where(FALSE_NEGATIVE), [[190, 200]])
        self.assert_quirk('"out"')

    def test_a_mesh_that_is_marked_convex_is_its_hull(self):
        # Two plates, on either side of a pole that stands from x = 0.14 to 0.16.
        self.write("fork.obj", "".join(
            f"v {x} {y} {z}\n" for y in (-0.1, 0.1) for x, z in ((-.1, -.1), (-.1, .1), (.1, 0)))
            + "f 1 2 3\nf 4 5 6\n")
        pole = ('[[obstacle]]\nname = "pole"\nbox = [0.02, 0.02, 1]\nxyz = [0.15, 0, 0]\n'
                '[checker]\nkind = "fcl"\n')

        def fork(attribute="", child="", marks=""):
            return robot(joint("slide", "tool"), link("tool", (
                f'<collision><geometry><mesh filename="file://{self.folder}/fork.obj" {attribute}>'
                f'{child}</mesh></geometry></collision>')), marks=marks)
        every, none = 'tesseract:make_convex="true"', 'tesseract:make_convex="false"'
        for model, alarms in ((fork(), []), (fork(none, marks=every), []),
                              (fork(child="<drake:declare_convex/>"), [[40, 260]]),
                              (fork(marks=every), [[40, 260]]),
                              (fork(every, marks=none), [[40, 260]])):
            for reading, found in (("plain", alarms), ("moveit", [])):
                run = self.judge(fork(), model, f'{pole}reading = "{reading}"')
                self.assertEqual(self.where(FALSE_POSITIVE), found)
                self.assertEqual("declare_convex" in json.dumps(run.summary), bool(alarms))

    def test_drake_skips_a_parent_and_its_child_even_if_they_are_to_be_checked(self):
        parts = (POST, link("tool"), joint("slide", "tool", "post"))
        check = '[pairs]\ncheck = [["r/post", "r/tool"]]'
        self.judge(robot(*parts), robot(*parts), check)
        self.assertEqual(self.where(TRUE_POSITIVE), [[0, 100]])
        self.judge(robot(*parts), robot(*parts, '<drake:collision_filter_group name="g"/>'), check)
        self.assertEqual(self.where(FALSE_NEGATIVE), [[0, 100]])

    def test_frankas_twins_meet_each_other_and_the_real_links_meet_the_world(self):
        self.write("r.srdf", '<robot name="r"><disable_default_collisions link="tool_sc"/>'
                   '<enable_collisions link1="tool_sc" link2="post_sc"/></robot>')
        model = robot(link("tool", ball(0.04)), joint("slide", "tool"), POST, *(
            link(name + "_sc", ball(0.08)) + joint(name + "_twin", name + "_sc", name, None)
            for name in ("tool", "post")))
        self.judge(robot(TOOL, POST), model, 'srdf = "r.srdf"\n' + WALL)
        self.assertEqual(self.where(FALSE_POSITIVE), [[100, 160]])
        self.assertEqual(self.where(FALSE_NEGATIVE), [[250, 260]])


if __name__ == "__main__":
    main()

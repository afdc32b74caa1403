#include <fmt/core.h>
#include <gmock/gmock.h>

#include <numbers>

#include "base/named.h"
#include "model/io/robot/robot_description.h"
#include "oracles/exact/kinematics.h"
#include "tests/support/scratch.h"

namespace nearmiss::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

std::string Collision(const std::string& shape, const std::string& origin = "") {
  return "<collision>" + origin + "<geometry>" + shape + "</geometry></collision>";
}
const std::string kBall = Collision(R"(<sphere radius="0.1"/>)");

std::string LinkXml(const std::string& name, const std::string& contents = kBall) {
  return fmt::format("<link name=\"{}\">{}</link>\n", name, contents);
}

std::string JointXml(const std::string& name, const std::string& type, const std::string& parent,
                     const std::string& child,
                     const std::string& contents = R"(<limit lower="-1" upper="1"/>)") {
  return fmt::format(
      "<joint name=\"{}\" type=\"{}\"><parent link=\"{}\"/><child link=\"{}\"/>{}</joint>\n", name,
      type, parent, child, contents);
}

class Urdf : public testing::Test {
 protected:
  Campaign Load(const std::string& elements, const std::string& keys = "") {
    scratch.Write("pkg/urdf/r.urdf", "<robot name=\"r\">\n" + elements + "</robot>");
    return scratch.Load("[[robot]]\nname = 'r'\nurdf = 'pkg/urdf/r.urdf'\n" + keys);
  }
  /// Link b, on line 3, turns on link a.
  Campaign LoadLink(const std::string& contents, const std::string& keys = "") {
    return Load(LinkXml("a") + LinkXml("b", contents) + JointXml("j", "revolute", "a", "b"), keys);
  }
  /// Links a to e, each turning on the one before.
  Campaign LoadChain(const std::string& keys, const std::string& link_c = kBall) {
    return Load(LinkXml("a") + LinkXml("b") + LinkXml("c", link_c) + LinkXml("d") + LinkXml("e") +
                    JointXml("1", "revolute", "a", "b") + JointXml("2", "revolute", "b", "c") +
                    JointXml("3", "revolute", "c", "d") + JointXml("4", "revolute", "d", "e"),
                keys);
  }

  Scratch scratch;
};

/// Such as "ac", or "ac!" if it is excluded.
std::vector<std::string> PairCodes(const Cell& cell) {
  std::vector<std::string> codes;
  codes.reserve(cell.pairs.size());
  for (const Pair& pair : cell.pairs) {
    codes.push_back(cell.bodies[pair.a].name.substr(2) + cell.bodies[pair.b].name.substr(2) +
                    (pair.excluded ? "!" : ""));
  }
  return codes;
}

TEST_F(Urdf, FlawsThatMakeUrdfdomDropGeometryLoseNone) {
  scratch.Write("pkg/m.obj", "v 0 0 0\nv 1000 0 0\nv 0 1000 0\nf 1 2 3\n");
  const Cell cell = LoadLink(
                        "<inertial><mass/></inertial><visual><geometry><box size=\"1 1 "
                        "1\"/></geometry><material/></visual>" +
                        Collision(R"(<capsule radius="0.1" length="0.5"/>)") +
                        Collision(R"(<mesh filename="package://pkg/m.obj" scale="0.001"/>)") +
                        Collision(R"(<box size="1 2 3"/>)", "<origin xyz=\"1\t2\t3\"/>"))
                        .cell;
  const std::vector<Shape>& shapes = cell.bodies[1].truth;
  ASSERT_EQ(shapes.size(), 3);
  EXPECT_EQ(std::get<Capsule>(shapes[0].geometry), (Capsule{0.1, 0.5}));
  EXPECT_THAT(std::get<Mesh>(shapes[1].geometry).data->vertices,
              Contains(Eigen::Vector3d(1, 0, 0)));
  EXPECT_EQ(shapes[2].X_BG.translation(), Eigen::Vector3d(1, 2, 3));
}

TEST_F(Urdf, AFlawInTheElementsThatAreNotReadIsHarmless) {
  const std::string visual = R"(<visual><orgin xyz="1"/><mesh filename="absent.stl"/></visual>)";
  EXPECT_EQ(LoadLink(visual + kBall).cell.bodies.size(), 2);
  EXPECT_THAT(ErrorOf([&] { LoadLink(visual + kBall, "geometry = 'visual'"); }),
              HasSubstr("orgin"));
}

TEST_F(Urdf, MeshesAreFoundAsWindowsAndUrlsSpellThem) {
  scratch.Write("pkg/my m/\u00E9.OBJ", "v 1 0 0\nf 1 1 1\n");
  const auto error = [&](const std::string& name) {
    return ErrorOf([&] { LoadLink(Collision("<mesh filename=\"" + name + "\"/>")); });
  };
  for (const char* name : {"..\\my m\\\u00E9.OBJ", "package://pkg/my%20m/%C3%A9.OBJ",
                           "package:///pkg/my m/\u00E9.OBJ", " file://../my m/\xE9.OBJ"}) {
    EXPECT_EQ(error(name), "no error");
  }
  EXPECT_THAT(error("package://pkg/my m/\u00E9.obj"), HasSubstr("is spelt \"\u00E9.OBJ\""));
}

TEST_F(Urdf, BadShapesAreRefusedWithTheirLine) {
  for (const auto& [contents, cause] : std::vector<std::pair<std::string, std::string>>{
           {Collision(R"(<sphere radius="-0.1"/>)"), "radius=\"-0.1\""},
           {Collision(R"(<sphere radius="0,1"/>)"), "decimal points"},
           {Collision(R"(<cone radius="1"/>)"), "unknown shape"},
           {Collision(R"(<box size="1 1"/>)"), "three numbers"},
           {Collision(R"(<sphere radius="1"/><sphere radius="2"/>)"), "2 shapes"},
           {Collision(R"(<sphere radius="1"/>)", R"(<origin xzy="1 0 0"/>)"), "xzy"},
           {Collision(R"(<mesh filename="package://absent/m.stl"/>)"), "`packages`"},
           {Collision(R"(<mesh filename="absent.stl"/>)"), "absent.stl"},
           {"<collision/>", "no <geometry>"},
           {"<xacro:shapes/>", "xacro"}}) {
    EXPECT_THAT(ErrorOf([&, &text = contents] { LoadLink(text); }),
                AllOf(HasSubstr("r.urdf:3: "), HasSubstr(cause)));
  }
}

TEST_F(Urdf, BadJointsAreRefusedWithTheirLine) {
  for (const auto& [joint, cause] : std::vector<std::pair<std::string, std::string>>{
           {JointXml("j", "revolute", "a", "b", R"(<limit lower="1" upper="-1"/>)"), "swap"},
           {JointXml("j", "revolute", "a", "b", R"(<limit effort="1"/>)"), "never move"},
           {JointXml("j", "revolute", "a", "b", R"(<mimic joint="k"/>)"), "mimics \"k\""},
           {JointXml("j", "revolute", "a", "b", R"(<mimic joint="j"/>)"), "mimics itself"},
           {JointXml("j", "continuous", "a", "b", R"(<axis xyz="0 0 0"/>)"), "not zero"},
           {JointXml("j", "ball", "a", "b"), "expected revolute"},
           {JointXml("j", "fixed", "b", "b"), "loop"},
           {JointXml("j", "fixed", "a", "bb"), "did you mean \"b\""}}) {
    EXPECT_THAT(ErrorOf([&, &text = joint] { Load(LinkXml("a") + LinkXml("b") + text); }),
                AllOf(HasSubstr("r.urdf:4: "), HasSubstr(cause)));
  }
  EXPECT_THAT(ErrorOf([&] { Load(LinkXml("a") + LinkXml("b")); }), HasSubstr("join them"));
  EXPECT_THAT(ErrorOf([&] { Load("<link name=\"a\">\n"); }), HasSubstr("malformed"));
}

TEST_F(Urdf, MisplacedShapesAndPosesAreNeverPassedOverInSilence) {
  const std::string box = R"(<box size="1 1 1"/>)";
  for (const std::string& contents :
       {"<colision>" + box + "</colision>", Collision(box, box), LinkXml("nested"),
        Collision(box, R"(<orgin xyz="0 0 1"/>)"),
        Collision(R"(<sphere radius="1"><origin xyz="0 0 1"/></sphere>)")}) {
    EXPECT_THAT(ErrorOf([&] { LoadLink(kBall + contents); }), HasSubstr("r.urdf:3: ")) << contents;
  }
  EXPECT_THAT(LoadLink(kBall + "<gazebo>" + kBall + "</gazebo>").warnings,
              ElementsAre(HasSubstr("<gazebo>")));
}

TEST_F(Urdf, AFollowerCopiesItsLeadersError) {
  const Cell cell =
      Load(LinkXml("a") + LinkXml("b") + LinkXml("c") + JointXml("lead", "revolute", "a", "b") +
               JointXml("copy", "revolute", "a", "c", R"(<mimic joint="lead" multiplier="-3"/>)"),
           "deflection.joint_error = { lead = 0.25 }")
          .cell;
  EXPECT_EQ(cell.links[cell.bodies[1].link].flex.play, 0.25);
  EXPECT_EQ(cell.links[cell.bodies[2].link].flex.play, 0.75);
}

TEST_F(Urdf, PackageRootsComeBeforeAncestors) {
  scratch.Write("pkg/m.obj", "v 1 0 0\nf 1 1 1\n");
  scratch.Write("other/pkg/m.obj", "v 2 0 0\nf 1 1 1\n");
  for (const auto& [keys, x] :
       {std::pair("", 1), {"packages = ['other']", 2}, {"packages = ['other/pkg']", 2}}) {
    const Cell cell = LoadLink(Collision(R"(<mesh filename="package://pkg/m.obj"/>)"), keys).cell;
    EXPECT_EQ(std::get<Mesh>(cell.bodies[1].truth[0].geometry).data->vertices[0].x(), x) << keys;
  }
}

TEST_F(Urdf, JointsFollowTheDocumentButNeverPrecedeAnAncestor) {
  const Cell cell =
      Load(LinkXml("a") + LinkXml("b") + LinkXml("c") + LinkXml("d") + LinkXml("e") + LinkXml("f") +
               JointXml("slide", "prismatic", "b", "c",
                        R"(<origin xyz="1 0 0"/><axis xyz="2 0 0"/><limit upper="1"/>)") +
               JointXml("turn", "continuous", "a", "b", R"(<axis xyz="0 0 1"/>)") +
               JointXml(
                   "copy", "prismatic", "c", "d",
                   R"(<axis xyz="0 0 1"/><mimic joint="slide" multiplier="-2" offset="0.25"/>)") +
               JointXml("held", "prismatic", "d", "e") + JointXml("side", "revolute", "a", "f"),
           "xyz = [0, 0, 10]\nlocked = { held = '100 mm' }\nlimits = { side = ['-30 deg', 0] }")
          .cell;
  ASSERT_THAT(NamesOf(cell.joints), ElementsAre("r/turn", "r/slide", "r/side"));
  EXPECT_EQ(cell.joints[0].upper, std::numbers::pi);
  EXPECT_DOUBLE_EQ(cell.joints[2].lower, -std::numbers::pi / 6);
  std::vector<Eigen::Isometry3d> X_WL;
  exact::PlaceLinks(cell, std::vector{std::numbers::pi / 2, 0.5, 0.0}, X_WL);
  EXPECT_TRUE(X_WL[cell.bodies[4].link].translation().isApprox(
      Eigen::Vector3d(0, 1 + 0.5 + 0.1, 10 - 1 + 0.25)));
}

TEST_F(Urdf, PairsLeaveOutNeighboursAndRigidGroups) {
  EXPECT_THAT(PairCodes(LoadChain("").cell), ElementsAre("ac", "ad", "ae", "bd", "be", "ce"));
  EXPECT_THAT(PairCodes(LoadChain("", "").cell), ElementsAre("ad", "ae", "be"));
  EXPECT_THAT(PairCodes(LoadChain("locked = { 1 = 0, 2 = 0 }").cell),
              ElementsAre("ad", "ae", "bd", "be", "ce"));
}

TEST_F(Urdf, SrdfReasonsAllowOrExcludeAndAllowedWins) {
  scratch.Write("r.srdf", R"(<robot><disable_collisions link1="c" link2="a" reason="Always"/>
    <disable_collisions link1="a" link2="d" reason="Never"/><disable_collisions link1="b" link2="d" reason="Default"/>
    <disable_collisions link1="a" link2="ghost"/><disable_default_collisions link="e"/><enable_collisions link1="b" link2="e"/>
    <group_state name="home"><joint name="2" value="0.5"/></group_state></robot>)");
  const Campaign campaign = LoadChain("srdf = 'r.srdf'\n[pairs]\nallow = [['*b', 'r/d']]");
  EXPECT_THAT(PairCodes(campaign.cell), ElementsAre("ad!", "ae!", "be", "ce!"));
  EXPECT_THAT(campaign.warnings, ElementsAre(AllOf(HasSubstr("r.srdf:3"), HasSubstr("ghost"))));
  ASSERT_EQ(campaign.cell.poses.size(), 1);
  EXPECT_THAT(campaign.cell.poses[0].q, ElementsAre(0, 0.5, 0, 0));
}

TEST_F(Urdf, ModelShapesOnALinkWithoutTruthJoinARigidNeighbour) {
  const std::string joints = JointXml("j", "revolute", "a", "b") +
                             JointXml("f", "fixed", "b", "c", R"(<origin xyz="1 0 0"/>)");
  scratch.Write("m.urdf", "<robot>" + LinkXml("a", "") + LinkXml("b", "") + LinkXml("c", "") +
                              LinkXml("d") + joints +
                              JointXml("g", "fixed", "c", "d", R"(<origin xyz="0 2 0"/>)") +
                              "</robot>");
  const Campaign campaign =
      Load(LinkXml("a") + LinkXml("b") + LinkXml("c", "") + joints, "model = 'm.urdf'");
  ASSERT_EQ(campaign.cell.bodies[1].model.size(), 1);
  EXPECT_EQ(campaign.cell.bodies[1].model[0].X_BG.translation(), Eigen::Vector3d(1, 2, 0));
  EXPECT_THAT(campaign.warnings,
              ElementsAre(HasSubstr("join \"b\""), HasSubstr("no shapes for r/a")));
}

TEST_F(Urdf, LinksWithVisualsAndNoTruthAreListedUnlessDeclared) {
  const std::string visual = R"(<visual><geometry><sphere radius="1"/></geometry></visual>)";
  EXPECT_THAT(LoadLink(visual).Doubts(),
              ElementsAre(testing::Field(&Assumption::about, ElementsAre("r/b"))));
  EXPECT_THAT(LoadLink(visual, "no_truth = ['b']").Doubts(), testing::IsEmpty());
}

TEST_F(Urdf, ExtensionsInALinkAreNamedAndSlipsAreRefused) {
  const auto element = [](const std::string& tag) {
    return fmt::format(
        R"(<{0}><origin xyz="0 0 1"/><geometry><box size="1 1 1"/></geometry></{0}>)", tag);
  };
  for (const char* tag : {"self_filter", "self_collision", "keep_out"}) {
    const Campaign campaign = LoadLink(kBall + element(tag));
    EXPECT_EQ(campaign.cell.bodies[1].truth.size(), 1);
    EXPECT_THAT(campaign.warnings, ElementsAre(AllOf(HasSubstr("r.urdf:3: "), HasSubstr(tag))));
  }
  for (const char* tag :
       {"colision", "Collision", "collisions", "kollision", "visaul", "geometry"}) {
    EXPECT_THAT(ErrorOf([&] { LoadLink(kBall + element(tag)); }), HasSubstr("would be lost"))
        << tag;
  }
  EXPECT_THAT(ErrorOf([&] { LoadLink(element("collision_geometry")); }),
              HasSubstr("would be lost"));
  EXPECT_THAT(ErrorOf([&] { LoadLink(kBall + "<group>" + kBall + "</group>"); }),
              HasSubstr("would be lost"));
}

TEST_F(Urdf, AFreeRootIsHeldStillAndDoubtedWhereItCouldMatter) {
  for (const std::string type : {"floating", "planar"}) {
    const std::string arm = LinkXml("a") + LinkXml("b") +
                            LinkXml("c", kBall + R"(<inertial><mass value="1"/></inertial>)") +
                            JointXml("free", type, "w", "a", R"(<origin xyz="0 0 2"/>)") +
                            JointXml("1", "revolute", "a", "b") +
                            JointXml("2", "revolute", "b", "c");
    const std::string alone = LinkXml("w", "") + arm;
    const Campaign held = Load(alone);
    EXPECT_EQ(held.cell.joints.size(), 2);
    EXPECT_EQ(held.cell.links[held.cell.bodies[0].link].X_PJ.translation().z(), 2);
    EXPECT_THAT(held.warnings, ElementsAre(HasSubstr("held still")));
    EXPECT_TRUE(held.Doubts().empty());
    EXPECT_TRUE(
        Load(alone, "[[payload]]\nname = 'p'\nsphere = 1\ngrasped_by = 'r/c'").Doubts().empty());

    const std::string post = "\n[[obstacle]]\nname = 'post'\nsphere = 1";
    for (const Campaign& doubted :
         {Load(alone, post), Load(LinkXml("w") + arm),
          Load(alone, "deflection = { gravity = [0, 0, -9.81], joint_stiffness = 1e4 }")}) {
      ASSERT_EQ(doubted.Doubts().size(), 1);
      EXPECT_EQ(doubted.Doubts()[0].campaign_lines, R"(locked = { "free" = 0 })");
    }
    const std::string lines =
        Load(alone, "locked.2 = '5 deg'" + post).Doubts().at(0).campaign_lines;
    const Campaign settled = Load(alone, lines + post);
    EXPECT_EQ(settled.cell.joints.size(), 1);
    EXPECT_TRUE(settled.Doubts().empty() && settled.warnings.empty());
    EXPECT_THAT(ErrorOf([&] { Load(alone, "locked.free = 1"); }), HasSubstr("expected 0"));
    EXPECT_THAT(ErrorOf([&] { Load(alone + LinkXml("d") + JointXml("3", type, "c", "d")); }),
                HasSubstr("below the moving joint"));
  }
}

}  // namespace
}  // namespace nearmiss::test

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cstdlib>

#include "base/named.h"
#include "model/io/robot/robot_description.h"
#include "model/settings/proof_settings.h"
#include "oracles/exact/oracle.h"
#include "tests/support/scratch.h"

namespace nearmiss::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;

std::string Replaced(std::string text, std::string_view old, std::string_view with) {
  return text.replace(text.find(old), old.size(), with);
}

std::string Solid(const std::string& shape, const std::string& origin = "") {
  return "<collision><origin " + origin + "/><geometry>" + shape + "</geometry></collision>";
}

const std::string kSmallBall = Solid("<sphere radius='0.1'/>");

std::string FixedLink(const std::string& name, const std::string& parent, const std::string& body) {
  return fmt::format(
      "<link name='{0}'>{2}</link><joint name='to_{0}' type='fixed'><parent "
      "link='{1}'/><child link='{0}'/></joint>",
      name, parent, body);
}

/// Balls a to d stand 1 m apart along x. b and c turn about z, and d slides along x.
std::string Arm(const std::string& more = "") {
  std::string text = "<robot name='r'><link name='a'>" + kSmallBall + "</link>\n";
  for (const auto& [parent, child, type, axis] :
       {std::tuple("a", "b", "revolute", "0 0 1"), std::tuple("b", "c", "revolute", "0 0 1"),
        std::tuple("c", "d", "prismatic", "1 0 0")}) {
    text += fmt::format(
        "<link name='{1}'>{4}</link><joint name='j{1}' type='{2}'><origin xyz='1 0 0'/><parent "
        "link='{0}'/><child link='{1}'/><axis xyz='{3}'/><limit lower='-1' upper='1'/></joint>\n",
        parent, child, type, axis, kSmallBall);
  }
  return text + more + "</robot>";
}

const std::string kSpheres =
    "{a: &s [{center: [0, 0, 0], radius: 0.1}], b: *s, c: *s, "
    "d: [{center: [0, 0, 0], radius: 0.1}, {center: [9, 0, 0], radius: -10}]}";

std::string Curobo(const std::string& more) {
  return "robot_cfg:\n kinematics:\n  collision_link_names: [a, b, c, d]\n  collision_spheres: " +
         kSpheres + "\n  " + more;
}

std::string Xrdf(const std::string& more) {
  return "format: xrdf\ngeometry: {one: {spheres: " + kSpheres +
         "}, two: {spheres: {a: [{center: [0, 0, 0], radius: 0.3}]}}}\n" + more;
}

class ModelFiles : public testing::Test {
 protected:
  /// The arm, with the ball w as an obstacle.
  Campaign Load(const std::string& name, const std::string& model, const std::string& keys = "") {
    scratch.Write("r.urdf", truth);
    if (!name.empty()) scratch.Write(name, model);
    return scratch.Load(
        "[[obstacle]]\nname = 'w'\nsphere = 1\n[[robot]]\nname = 'r'\nurdf = "
        "'r.urdf'\n" +
        (name.empty() ? "" : "model = '" + name + "'\n") + keys);
  }

  Scratch scratch;
  std::string truth = Arm();
};

constexpr int kA = 0;
constexpr int kB = 1;
constexpr int kC = 2;
constexpr int kD = 3;
constexpr int kW = 4;

const Pair& PairOf(const Campaign& campaign, int a, int b) {
  for (const Pair& pair : campaign.cell.pairs) {
    if (pair.a == a && pair.b == b) return pair;
  }
  throw std::out_of_range("no such pair");
}

/// How near the centres of two bodies' only spheres come before the checker alarms.
double AlarmRange(const Campaign& campaign, int a, int b) {
  double range = PairOf(campaign, a, b).margin;
  for (const int body : {a, b}) {
    EXPECT_EQ(campaign.cell.bodies[body].model.size(), 1);
    range += std::get<Sphere>(campaign.cell.bodies[body].model.at(0).geometry).radius;
  }
  return range;
}

std::string Excluded(const Campaign& campaign) {
  std::string codes;
  for (const Pair& pair : campaign.cell.pairs) {
    if (pair.excluded) codes += {"abcdw"[pair.a], "abcdw"[pair.b], ' '};
  }
  return codes;
}

Eigen::Vector3d CentreOf(const Campaign& campaign, int body) {
  return campaign.cell.bodies[body].model.back().X_BG.translation();
}

TEST_F(ModelFiles, CuroboBuffersActOnTheirOwnKindOfPair) {
  const std::string file = Curobo(
      "collision_sphere_buffer: 0.02\n  self_collision_buffer: {a: 0.05, d: -0.03}\n  "
      "self_collision_ignore: {c: [d]}\n  lock_joints:");
  const Campaign campaign = Load("m.yml", file, "[checker]\nmargin = 0.001");
  EXPECT_NEAR(AlarmRange(campaign, kA, kC), 0.15 + 0.1 + 0.001, 1e-15);
  EXPECT_NEAR(AlarmRange(campaign, kB, kD), 0.1 + 0.07 + 0.001, 1e-15);
  EXPECT_NEAR(AlarmRange(campaign, kD, kW), 0.12 + 1 + 0.001, 1e-15);
  EXPECT_THAT(campaign.warnings, ElementsAre(HasSubstr("cuRobo 0.7 takes")));
  const Campaign shrunk = Load("m.yml", Curobo("collision_sphere_buffer: {c: -0.04}"));
  EXPECT_NEAR(AlarmRange(shrunk, kA, kC), 0.1 + 0.06, 1e-15);
  EXPECT_NEAR(AlarmRange(shrunk, kC, kW), 0.06 + 1, 1e-15);
}

TEST_F(ModelFiles, ASelfBufferDoesNotReachAnotherRobot) {
  const Campaign campaign = Load("m.yml", Curobo("self_collision_buffer: {b: 0.5}"),
                                 "[[robot]]\nname = 's'\nurdf = 'r.urdf'\nmodel = 'm.yml'");
  EXPECT_DOUBLE_EQ(AlarmRange(campaign, kB, 4 + kB), 0.2);
  EXPECT_DOUBLE_EQ(AlarmRange(campaign, 4 + kB, 4 + kD), 0.7);
}

TEST_F(ModelFiles, AUsersOwnCheckerIsNotCreditedWithTheBuffersAgain) {
  const Campaign campaign = Load("m.yml", Curobo("self_collision_buffer: {b: 0.5}"),
                                 "[checker]\nkind = 'process'\ncommand = ['cat']");
  EXPECT_EQ(PairOf(campaign, kB, kD).margin, 0);
}

TEST_F(ModelFiles, CuroboCountsListedLinksAndIgnoresEitherWay) {
  const Campaign campaign = Load(
      "m.yml", Replaced(Curobo("self_collision_ignore: {d: [a], bb: [d]}"), "b, c, d", "b, d"));
  EXPECT_EQ(Excluded(campaign), "ad ");
  EXPECT_THAT(campaign.cell.bodies[kC].model, IsEmpty());
  EXPECT_THAT(campaign.warnings,
              ElementsAre(HasSubstr("did you mean \"b\""), HasSubstr("do not count"),
                          HasSubstr("no shapes for r/c")));
}

TEST_F(ModelFiles, CuroboExtraLinksAndSphereFiles) {
  scratch.Write("spheres/s.yml", "collision_spheres: {tool: [{center: [1, 0, 0], radius: 0.2}]}");
  const Campaign campaign = Load("m.YAML", R"(robot_cfg: {kinematics: {
      collision_spheres: spheres/s.yml, collision_link_names: [tool], extra_links: {
      tool: {parent_link_name: mid, fixed_transform: [0, 0, 2, 1, 0, 0, 0]},
      mid: {parent_link_name: d, joint_type: FIXED,
            fixed_transform: [3, 0, 0, 0.7071068, 0, 0, 0.7071068]}}}})");
  EXPECT_TRUE(CentreOf(campaign, kD).isApprox(Eigen::Vector3d(3, 1, 2)));
}

TEST_F(ModelFiles, CuroboUsesItsOwnUrdfWhereThatIsFound) {
  scratch.Write("own.urdf", Replaced(Arm(), "1 0 0", "1.05 0 0"));
  EXPECT_THAT(Load("m.yml", Curobo("urdf_path: own.urdf")).Doubts(), testing::SizeIs(1));
}

TEST_F(ModelFiles, AModelsLockHoldsTheJointUnlessTheCampaignSaysOtherwise) {
  const std::string file = Curobo("lock_joints: {jd: 0.04}");
  const Campaign adopted = Load("m.yml", file);
  EXPECT_THAT(NamesOf(adopted.cell.joints), ElementsAre("r/jb", "r/jc"));
  EXPECT_DOUBLE_EQ(adopted.cell.links[adopted.cell.bodies[kD].link].X_PJ.translation().x(), 1.04);
  EXPECT_THAT(adopted.warnings, ElementsAre(HasSubstr("judged there only")));

  const Campaign other = Load("m.yml", file, "locked = { jd = 0.01 }");
  EXPECT_TRUE(CentreOf(other, kD).isApprox(Eigen::Vector3d(0.03, 0, 0)));
  EXPECT_THAT(other.warnings, Contains(HasSubstr("is locked at 0.01")));
  EXPECT_THAT(other.Doubts(), IsEmpty());

  EXPECT_THAT(Load("m.yml", file, "limits = { jd = [0, 0.04] }").Doubts(), testing::SizeIs(1));
  truth = Replaced(truth, "prismatic", "fixed");
  EXPECT_THAT(Load("m.yml", file).Doubts(), ElementsAre(Field(&Assumption::text, HasSubstr("jd"))));
}

TEST_F(ModelFiles, XrdfSectionsHaveTheirOwnBuffers) {
  const Campaign campaign = Load("m.xrdf", Xrdf(R"(
collision: {geometry: one, buffer_distance: {a: 0.01, c: 0.01}}
self_collision: {geometry: one, buffer_distance: {a: 0.07}, ignore: {a: [d]}}
cspace: {joint_names: [jb]}
default_joint_positions: {jb: 0.5, jd: 0.25})"));
  EXPECT_DOUBLE_EQ(AlarmRange(campaign, kC, kW), 1.11);
  EXPECT_EQ(Excluded(campaign), "ad ");
  EXPECT_DOUBLE_EQ(AlarmRange(campaign, kA, kC), 0.27);
  EXPECT_THAT(NamesOf(campaign.cell.joints), ElementsAre("r/jb"));
  EXPECT_EQ(campaign.cell.links[campaign.cell.bodies[kD].link].X_PJ.translation().x(), 1.25);
}

TEST_F(ModelFiles, PairsThatAnXrdfHasNoSpheresForAreExcluded) {
  EXPECT_EQ(Excluded(Load("m.xrdf", Xrdf("world_collision: {geometry: one}"))), "ac ad bd ");
  EXPECT_EQ(Excluded(Load("m.xrdf", Xrdf("self_collision: {geometry: one}"))), "bw cw dw ");
  const std::string both = Xrdf("collision: {geometry: two}\nself_collision: {geometry: one}");
  EXPECT_EQ(Excluded(Load("m.xrdf", both)), "");
  EXPECT_EQ(Excluded(Load("m.xrdf", both, "model_for = 'self'")), "bw cw dw ");
  const Campaign world = Load("m.xrdf", both, "model_for = 'world'");
  EXPECT_EQ(Excluded(world), "ac ad bd ");
  EXPECT_EQ(world.cell.bodies[kA].model.at(0).geometry, Geometry(Sphere{0.3}));
}

TEST_F(ModelFiles, LulaListsItsLinksAndRules) {
  const Campaign campaign = Load("m.yaml", R"(cspace: [jb, jc]
cspace_to_urdf_rules: [{name: jd, rule: fixed, value: 0.5}]
collision_spheres:
  - a:
    - &base {"center": [0, 0, 1], "radius": 0.2}
  - cc:
    - *base
  - d:
    - {<<: *base, radius: 0.3})");
  EXPECT_DOUBLE_EQ(AlarmRange(campaign, kA, kD), 0.5);
  EXPECT_EQ(CentreOf(campaign, kD), Eigen::Vector3d(0, 0, 1));
  EXPECT_EQ(campaign.cell.joints.size(), 2);
  EXPECT_THAT(campaign.warnings, Contains(AllOf(HasSubstr("m.yaml:6"), HasSubstr("mean \"c\""))));
  EXPECT_THAT(campaign.warnings, Contains(HasSubstr("r/c (nearest name in the model: \"cc\")")));
}

TEST_F(ModelFiles, LulaIsNotCreditedWithTheRobotsOwnPairs) {
  const std::string model =
      "cspace: [jb, jc, jd]\ncollision_spheres: [{a: [{center: [0, 0, 0], radius: 1}]}]";
  EXPECT_EQ(Excluded(Load("m.yaml", model)), "ac ad bd ");
  EXPECT_EQ(Excluded(Load("m.yaml", model, "model_for = 'self'")), "");
}

TEST_F(ModelFiles, AMisspeltJointDoesNotLockTheOneThatItMeans) {
  EXPECT_THAT(
      ErrorOf([&] { (void)Load("m.yaml", "cspace: [jb, jcc, jd]\ncollision_spheres: [{a: []}]"); }),
      HasSubstr("mean \"jc\""));
}

TEST_F(ModelFiles, BadYamlIsRefusedQuicklyWithItsCause) {
  std::string bomb = "k0: &k0 [1, 1, 1, 1, 1, 1, 1, 1]\n";
  for (int i = 1; i < 12; ++i) {
    bomb += fmt::format("k{0}: &k{0} [*k{1}, *k{1}, *k{1}, *k{1}, *k{1}, *k{1}]\n", i, i - 1);
  }
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {bomb, "aliases written out"},
           {"a: &a [*a]", "nest"},
           {"a: " + std::string(100'000, '['), "nest"},
           {"a: [1\nb: 2", "correct the YAML"},
           {"", "no keys"},
           {"```yaml\n" + Curobo("") + "```\n", "m.yml:1: this line has a Markdown code fence"},
           {"a:\u00A01\nb: 2\n", "m.yml:1: this line has a no-break space"},
           {"a:\n\u00A0\u00A0b: 2\n", "m.yml:2: the key has a no-break space"},
           {"---\na: 1\n---\n# Old.\nb: 2\n", "m.yml:5: a second YAML document"},
           {"---\na: 1\n---\n# The end.\n", "no collision_spheres"},
           {"name: x", "no collision_spheres"},
           {Replaced(Curobo(""), "0.1", ".nan"), "m.yml:4: robot_cfg.kinematics.collision_spheres"},
           {Replaced(Curobo(""), "0.1", "0,1"), "decimal point"},
           {Replaced(Curobo(""), "[0, 0, 0]", "[0, 0]"), "3 values"},
           {std::string(5 << 20, ' '), "limit for its kind is 4 MiB"}}) {
    EXPECT_THAT(ErrorOf([&, &bytes = text] { Load("m.yml", bytes); }), HasSubstr(cause));
  }
}

TEST_F(ModelFiles, AJointThatIsOutOfPlaceIsADoubtUnlessDeclared) {
  for (const auto& [old, with] : {std::pair("1 0 0", "1.05 0 0"),
                                  {"0 0 1", "0 0 -1"},
                                  {"revolute", "fixed"},
                                  {"<axis xyz='1 0 0'/>", "<mimic joint='jb'/>"}}) {
    const Campaign campaign = Load("m.urdf", Replaced(Arm(), old, with));
    EXPECT_THAT(campaign.Doubts(), testing::SizeIs(1)) << with;
    EXPECT_THAT(campaign.warnings, Contains(HasSubstr("differs from the robot's")));
    EXPECT_THAT(
        Load("m.urdf", Replaced(Arm(), old, with), campaign.Doubts().at(0).campaign_lines).Doubts(),
        IsEmpty());
  }
  EXPECT_THAT(Load("m.urdf", Replaced(Arm(), "1 0 0", "1.05 0 0")).Doubts().at(0).text,
              HasSubstr("up to 50 mm"));
}

TEST_F(ModelFiles, AConstantOffsetIsJudgedWhereTheCheckerPutsIt) {
  // Along the axes that b and c turn about.
  const Campaign campaign = Load("m.urdf", Replaced(Arm(), "1 0 0", "1 0 0.05"));
  EXPECT_THAT(campaign.Doubts(), IsEmpty());
  EXPECT_EQ(CentreOf(campaign, kA), Eigen::Vector3d::Zero());
  for (const int body : {kB, kC, kD}) {
    EXPECT_TRUE(CentreOf(campaign, body).isApprox(Eigen::Vector3d(0, 0, 0.05)));
  }
  const Campaign renamed = Load("m.urdf", Replaced(Arm(), "'jb'", "'first'"));
  EXPECT_THAT(renamed.Doubts(), IsEmpty());
  EXPECT_EQ(renamed.cell.bodies[kD].model, renamed.cell.bodies[kD].truth);
}

TEST_F(ModelFiles, DrakeGroupsAreExclusions) {
  const std::string groups = R"(
    <drake:collision_filter_group name="x"><drake:member link="a"/><drake:member_group name="z"/>
      <drake:ignored_collision_filter_group name="y"/></drake:collision_filter_group>
    <drake:collision_filter_group name="y"><drake:member link="d"/></drake:collision_filter_group>
    <drake:collision_filter_group name="z"><drake:member link="b"/></drake:collision_filter_group>)";
  EXPECT_EQ(Excluded(Load("m.urdf", Arm(groups))), "ad bd ");
  truth = Arm(groups);
  EXPECT_EQ(Excluded(Load("", "")), "ad bd ");
  EXPECT_EQ(Excluded(Load("m.urdf", Arm())), "");
}

TEST_F(ModelFiles, PinocchioNamesItsCapsules) {
  const Campaign campaign =
      Load("m.urdf",
           Replaced(Arm(), kSmallBall,
                    "<collision name='n'><geometry><cylinder radius='1' length='2'/></geometry>"
                    "</collision><collision_checking><capsule name='n'/></collision_checking>"));
  EXPECT_EQ(campaign.cell.bodies[kA].model.at(0).geometry, Geometry(Capsule{1, 2}));
  EXPECT_THAT(campaign.warnings, IsEmpty());
}

TEST_F(ModelFiles, FrankasSelfCollisionLinksAreTheModelAndNotTheTruth) {
  const std::string capsule = Solid("<cylinder radius='0.2' length='1'/>") +
                              Solid("<sphere radius='0.2'/>", "xyz='0 0 0.5'") +
                              Solid("<sphere radius='0.2'/>", "xyz='0 0 -0.5'");
  truth = Arm(FixedLink("a_sc", "a", capsule) + FixedLink("c_sc", "c", capsule) +
              FixedLink("d_sc", "d", capsule));
  scratch.Write("r.srdf", R"(<robot><disable_default_collisions link="a_sc"/>
    <enable_collisions link1="a_sc" link2="c_sc"/>
    <disable_collisions link1="a" link2="c" reason="Default"/></robot>)");
  const Campaign campaign = Load("", "", "srdf = 'r.srdf'");
  EXPECT_THAT(NamesOf(campaign.cell.bodies), ElementsAre("r/a", "r/b", "r/c", "r/d", "w"));
  EXPECT_THAT(campaign.notes.self_models.at(kC), ElementsAre(Shape{Capsule{0.2, 1}}));
  EXPECT_THAT(campaign.cell.bodies[kC].model,
              ElementsAre(Shape{Sphere{0.1}}, Shape{Capsule{0.2, 1}}));
  EXPECT_THAT(campaign.notes.self_models.at(kB), IsEmpty());
  EXPECT_EQ(Excluded(campaign), "ad ");
  scratch.Write("r.srdf", "<robot><disable_default_collisions link='d_sc'/></robot>");
  const Campaign off = Load("", "", "srdf = 'r.srdf'");
  EXPECT_EQ(Excluded(off), "ad ");
  EXPECT_THAT(off.cell.bodies[kD].model, ElementsAre(Shape{Sphere{0.1}}));
  EXPECT_THAT(Load("", "").cell.bodies[kD].model, ElementsAre(Shape{Capsule{0.2, 1}}));
}

TEST_F(ModelFiles, SkippingPartOfABodyIsADoubt) {
  scratch.Write("r.srdf", "<robot><disable_collisions link1='a' link2='tool'/></robot>");
  const std::string model = Arm(FixedLink("tool", "d", kSmallBall));
  const Campaign campaign = Load("m.urdf", model, "srdf = 'r.srdf'\n");
  ASSERT_EQ(campaign.Doubts().size(), 1);
  const Campaign settled =
      Load("m.urdf", model, "srdf = 'r.srdf'\n" + campaign.Doubts()[0].campaign_lines);
  EXPECT_THAT(settled.Doubts(), IsEmpty());
  EXPECT_EQ(Excluded(settled), "ad ");
}

TEST_F(ModelFiles, APartThatIsOffByDefaultIsADoubtAgainstObstacles) {
  scratch.Write("r.srdf", "<robot><disable_default_collisions link='tool'/></robot>");
  const std::string model = Arm(FixedLink("tool", "d", kSmallBall));
  const Campaign campaign = Load("m.urdf", model, "srdf = 'r.srdf'\n");
  ASSERT_EQ(campaign.Doubts().size(), 1);
  EXPECT_THAT(campaign.Doubts()[0].campaign_lines, HasSubstr(R"(["r/d", "w"])"));

  const Campaign users =
      Load("m.urdf", model, "srdf = 'r.srdf'\n[checker]\nkind = 'process'\ncommand = ['true']\n");
  EXPECT_THAT(users.Doubts(), IsEmpty());
  EXPECT_EQ(Blocking(users.assumptions, Stake::kProof).size(), 1);
}

TEST_F(ModelFiles, ALinkThatIsOffByDefaultIsOffAgainstObstaclesToo) {
  scratch.Write("r.srdf", "<robot><disable_default_collisions link='d'/></robot>");
  EXPECT_EQ(Excluded(Load("", "", "srdf = 'r.srdf'")), "ad bd dw ");
}

TEST_F(ModelFiles, ALinkWithCollisionGeometryAndNoVisualIsADoubt) {
  const Campaign campaign = Load("", "", "geometry = 'visual'\nno_truth = ['a']");
  ASSERT_EQ(campaign.Doubts().size(), 1);
  EXPECT_THAT(Load("", "", "geometry = 'visual'\n" + campaign.Doubts()[0].campaign_lines).Doubts(),
              IsEmpty());
}

TEST_F(ModelFiles, OtherUnitsGetAWarningWithTheRemedy) {
  scratch.Write("mm.obj", "v 0 0 0\nv 200 0 0\nv 0 200 0\nf 1 2 3\n");
  scratch.Write("m.obj", "v 0 0 0\nv 0.2 0 0\nv 0 0.2 0\nf 1 2 3\n");
  const std::string mesh = "[[obstacle]]\nname = 'x'\nmesh = ";
  for (const auto& [keys, remedy] : std::vector<std::pair<std::string, std::string>>{
           {"limits = { jb = [0, 90] }", "\"90 deg\""},
           {"rpy = [0, 0, 180]", "\"180 deg\""},
           {mesh + "'mm.obj'", "scale = 0.001"},
           {mesh + "'m.obj'\nscale = 0.001", "remove the scale"}}) {
    EXPECT_THAT(Load("", "", keys).warnings, ElementsAre(HasSubstr(remedy)));
  }
  EXPECT_THAT(Load("", "", mesh + "'mm.obj'\nscale = 0.001").warnings, IsEmpty());
  for (const auto& [old, with, remedy] :
       {std::tuple("<sphere radius='0.1'/>", "<mesh filename='mm.obj'/>", "0.001 0.001 0.001"),
        std::tuple("upper='1'", "upper='170'", "like degrees"),
        std::tuple("xyz='1 0 0'", "rpy='0 90 0'", "like degrees")}) {
    truth = Replaced(Arm(), old, with);
    EXPECT_THAT(Load("", "").warnings, ElementsAre(HasSubstr(remedy)));
  }
}

TEST_F(ModelFiles, LimitsRefuseAtOnce) {
  const auto repeat = [](const std::string& text, int count) {
    std::string all;
    while (count-- > 0) all += text;
    return all;
  };
  EXPECT_THAT(ErrorOf([&] { Load("", "", repeat("a.", 100'000) + "a = 1"); }), HasSubstr("nest"));
  EXPECT_THAT(ErrorOf([&] { Load("m.urdf", Arm(repeat("<link/>", 2000))); }),
              HasSubstr("2000 links"));
  EXPECT_THAT(ErrorOf([&] { Load("m.urdf", Arm(repeat("<x>", 5000))); }), HasSubstr("too deep"));
  fs::resize_file(scratch.Write("huge.stl", ""), 3ULL << 30U);
  EXPECT_THAT(ErrorOf([&] { Load("", "", "[[obstacle]]\nname = 'x'\nmesh = 'huge.stl'"); }),
              HasSubstr("2048 MiB"));
}

/// Sets an environment variable while it lives.
class Variable {
 public:
  // NOLINTBEGIN(concurrency-mt-unsafe): the tests have one thread.
  Variable(const char* name, const std::string& value) : name_(name) {
    if (const char* old = std::getenv(name)) old_ = old;
    setenv(name, value.c_str(), 1);
  }
  ~Variable() { setenv(name_, old_.c_str(), 1); }
  // NOLINTEND(concurrency-mt-unsafe)
  Variable(const Variable&) = delete;
  Variable& operator=(const Variable&) = delete;

 private:
  const char* name_;
  std::string old_;
};

TEST_F(ModelFiles, PackagesAreFoundThroughTheEnvironment) {
  truth = Replaced(Arm(), "<sphere radius='0.1'/>", "<mesh filename='package://pkg/m.obj'/>");
  Scratch elsewhere;
  elsewhere.Write("src/vendor/pkg-main/package.xml", "<package><name> pkg </name></package>");
  elsewhere.Write("src/vendor/pkg-main/m.obj", "v 1 0 0\nf 1 1 1\n");
  elsewhere.Write("install/share/pkg/m.obj", "v 2 0 0\nf 1 1 1\n");
  const auto x = [&] {
    return std::get<Mesh>(Load("", "").cell.bodies[kA].truth[0].geometry).data->vertices[0].x();
  };
  const Variable ament("AMENT_PREFIX_PATH", "/absent::" + (elsewhere.path() / "install").string());
  EXPECT_EQ(x(), 2);
  const Variable ros("ROS_PACKAGE_PATH", elsewhere.path() / "src");
  EXPECT_EQ(x(), 1);
}

TEST_F(ModelFiles, XacroRunsIfItIsOnThePath) {
  const Variable path("PATH", scratch.path() / "bin");
  const std::string macros = "<robot><xacro:arm/></robot>";
  EXPECT_THAT(ErrorOf([&] { Load("m.urdf.xacro", macros); }), HasSubstr("not on the PATH"));
  EXPECT_EQ(Load("m.urdf.xacro", Arm()).cell.bodies[kA].model.size(), 1);

  const std::string script = fmt::format(
      "#!/bin/sh\n[ $# = 1 ] && echo 'no size' >&2 && exit 2\n[ \"$3\" = --deps ] && echo '{}' && "
      "exit\necho \"{}\"",
      scratch.Write("part.xacro", "").string() + " " +
          scratch.Write("my  parts/a b.xacro", "").string() + " /lost.xacro",
      Replaced(Arm(), "0.1", "${2#size:=}"));
  fs::permissions(scratch.Write("bin/xacro", script), fs::perms::owner_all);
  EXPECT_THAT(ErrorOf([&] { Load("m.urdf.xacro", macros); }), HasSubstr("xacro failed (no size)"));
  const Campaign campaign = Load("a; b.XACRO", macros, "xacro_args = { size = 0.25 }");
  EXPECT_EQ(campaign.cell.bodies[kA].model.at(0).geometry, Geometry(Sphere{0.25}));
  EXPECT_THAT(campaign.inputs, Contains(Field(&InputFile::path, "part.xacro")));
  EXPECT_THAT(campaign.inputs, Contains(Field(&InputFile::path, "my  parts/a b.xacro")));
  EXPECT_THAT(campaign.warnings, Contains(HasSubstr("\"/lost.xacro\" among its includes")));
}

TEST_F(ModelFiles, ScenesOldAndNewGiveTheSameDistances) {
  const std::string turn = "0 0.70710678118654752 0 0.70710678118654752\n";  // z to x.
  const std::string still = "0 0 0 1\n";
  const std::string colour = "0 0 0 0\n";
  const std::string cone = "1\ncone\n0.5 2\n";
  const std::string others = "2\nbox\n1 2 3\n3 5 0\n" + still + colour +
                             "mesh\n3 1\n0 0 0\n1 0 0\n0 1 0\n0 1 2\n9 9 9\n" + still + colour;
  const std::array scenes = {
      "room\n* big cone\n" + cone + "-5 0 0\n" + turn + colour + "* shelf\n" + others + ".\n",
      "\n* big cone\n-5 0 1\n" + turn + cone + "1 0 0\n" + still + colour + "1\ntip\n0 0 1\n" +
          still + "* shelf\n0 0 0\n" + still + others + "0\n.\n"};
  for (const std::string& scene : scenes) {
    scratch.Write("s.scene", scene);
    const std::string keys = "[[obstacle]]\nname = 's'\nscene = 's.scene'\nxyz = [1, 0, 0]";
    const Campaign campaign = Load("", "", keys);
    ASSERT_EQ(campaign.cell.bodies.size(), 7);
    EXPECT_EQ(campaign.cell.bodies[5].name, "s/big cone");
    exact::Oracle oracle(exact::MakeExactCell(campaign.cell, 1e-5), 1);
    const auto distance = [&](int body) {
      const auto pair = &PairOf(campaign, kD, body) - campaign.cell.pairs.data();
      return oracle.Measure(std::vector{0.0, 0.0, 0.0}, static_cast<int>(pair)).distance;
    };
    EXPECT_NEAR(distance(5), 3 - (1 - 5 + 1) - 0.1, 1e-9);
    EXPECT_NEAR(distance(6), std::hypot(0.5, 4) - 0.1, 1e-9);
    for (std::size_t cut = 0; cut + 2 < scene.size(); cut += 7) {
      scratch.Write("s.scene", scene.substr(0, cut));
      EXPECT_THAT(ErrorOf([&] { Load("", "", keys); }), HasSubstr("s.scene")) << cut;
    }
  }
}

}  // namespace
}  // namespace nearmiss::test

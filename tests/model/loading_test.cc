#include <fmt/core.h>
#include <gmock/gmock.h>

#include "harness/load/first_campaign.h"
#include "model/geometry/mesh.h"
#include "model/io/memory_estimate.h"
#include "tests/support/scratch.h"

namespace nearmiss::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

std::string ChainUrdf(int links, const std::string& shape = R"(<sphere radius="0.01"/>)") {
  std::string text = "<robot name=\"chain\">";
  for (int i = 0; i < links; ++i) {
    text += fmt::format(R"(<link name="l{}"><collision><geometry>{}</geometry></collision></link>)",
                        i, shape);
    if (i == 0) continue;
    text += fmt::format(
        R"(<joint name="j{0}" type="continuous"><parent link="l{1}"/><child link="l{0}"/>
<origin xyz="0 1 0"/></joint>)",
        i, i - 1);
  }
  return text + "</robot>";
}

/// Each {} in the pattern becomes the copy's number.
std::string Copies(int count, const std::string& pattern) {
  std::string text;
  for (int i = 0; i < count; ++i) text += fmt::format(fmt::runtime(pattern), i);
  return text;
}

const std::string kChainTable = "[[robot]]\nname = 'r'\nurdf = 'chain.urdf'\n";

TEST(MemoryLimit, EachProductIsRefusedWithItsFactors) {
  Scratch scratch;
  scratch.Write("chain.urdf", ChainUrdf(3));
  scratch.Write("long.urdf", ChainUrdf(1000));
  const std::string phases = Copies(1000, "[[phase]]\nname = 'p{}'\n");
  const std::string checkers = phases + Copies(1000, "[[checker]]\nname = 'c{}'\n");
  const std::string balls =
      phases + "[[obstacle]]\nname = 'o'\nparts = [{sphere = 1, repeat.count = 100000}]\n";
  for (const auto& [toml, factor] : std::vector<std::pair<std::string, std::string>>{
           // 1,000 x 999 / 2.
           {"[[robot]]\nname = 'r'\nurdf = 'long.urdf'\n" + phases, "499,500 pairs"},
           {kChainTable + checkers, "times 1,000 phases and 1,000 checkers"},
           {kChainTable + balls, "100,002 shapes"},
           {kChainTable + "[oracle]\ncylinder_tolerance = 1e-7\n[[obstacle]]\nname = 'o'\n"
                          "parts = [{cylinder = [1, 1], repeat.count = 10000}]\n",
            "from cylinders"}}) {
    EXPECT_THAT(ErrorOf([&, &text = toml] { scratch.Load(text); }),
                AllOf(HasSubstr("campaign.toml: a run would need"), HasSubstr(factor)));
  }
}

TEST(MemoryLimit, RealCellsAreFarBelowIt) {
  Scratch scratch;
  scratch.Write("chain.urdf", ChainUrdf(21));
  Cell cell =
      scratch
          .Load(kChainTable + Copies(1000, "[[obstacle]]\nname = 'o{}'\nbox = [1, 1, 1]\n") +
                "[pairs]\nallow = [['o*', 'o*']]")
          .cell;
  EXPECT_EQ(cell.pairs.size(), 1000 * 20 + 21 * 20 / 2 - 20);
  const Mesh mesh{
      std::make_shared<TriangleMesh>(TriangleMesh{{}, std::vector<Triangle>(5'000'000)}), "m"};
  for (Body& body : cell.bodies) body.truth = {{mesh}};  // They share one tree.
  MemoryEstimate memory({"cell.toml"}, 4e9);
  memory.AddBodies(cell, 1e-5);
  memory.SetAllowedPairs(cell.allowed.size());
  EXPECT_LT(memory.Bytes(), kLargestCampaign / 10);
  EXPECT_FALSE(memory.Warning());

  MemoryEstimate tight({"cell.toml"}, memory.Bytes() / 2);
  tight.AddBodies(cell, 1e-5);
  EXPECT_THAT(tight.Warning().value_or(""), HasSubstr("5,012,000 triangles"));
  EXPECT_THAT(ErrorOf([&] { MemoryEstimate({"cell.toml"}, 5e8).AddBodies(cell, 1e-5); }),
              HasSubstr("it can have only"));
}

TEST(MemoryLimit, CountsACylindersTrianglesWithoutMakingThem) {
  for (const double radius : {1e-6, 0.003, 2.1}) {
    const auto bytes = [](const Geometry& geometry) {
      Cell cell;
      cell.bodies.emplace_back().truth = {{geometry}};
      MemoryEstimate memory({"cell.toml"});
      memory.AddBodies(cell, 1e-5);
      return memory.Bytes();
    };
    const Cylinder cylinder{radius, 1};
    EXPECT_EQ(bytes(cylinder), bytes(Mesh{Triangles(cylinder, 1e-5), "m"}));
  }
}

TEST(OtherFormats, AreNamedAsTheCampaignAndAsTheRobot) {
  for (const auto& [name, bytes, format] : std::vector<std::array<std::string, 3>>{
           {"a.sdf", "<?xml version='1.0'?>\n<!-- a > b -->\n<sdf version='1.7'/>", "SDFormat"},
           {"a.world", "<sdf><world>", "SDFormat"},
           {"a.urdf", "<sdf version='1.7'/>", "SDFormat"},
           {"a.xml", "<mujocoinclude/>", "MJCF"},
           {"a.usda", "#usda 1.0\ndef Xform \"a\" {}", "USD"},
           {"a.usd", std::string("PXR-USDC\0\0", 10), "USD"},
           {"a.STL", std::string(84, '\0'), "a mesh"},
           {"a.obj", "v 0 0 0\n", "a mesh"},
           {"log", std::string("\x89HDF\r\n\x1a\n\0", 9), "a log"},
           {"a.yml", "robot_cfg: {}", "YAML"},
           {"a.toml", "# A cell.\nrobot:\n  name: a\n", "YAML"},
           {"a.txt", "{\"robot\": []}", "JSON"}}) {
    Scratch scratch;
    const std::filesystem::path file = scratch.Write(name, bytes);
    const auto names_it = AllOf(HasSubstr(name + ": this is "), HasSubstr(format));
    EXPECT_THAT(ErrorOf([&] { (void)ReadCampaignOrRobot({file}, {}); }), names_it);
    EXPECT_THAT(ErrorOf([&] {
                  (void)ReadCampaignOrRobot({file, "a.srdf"}, {});
                }),
                name.ends_with(".urdf") || name.ends_with(".xml")
                    ? testing::Matcher<std::string>(HasSubstr("no such file"))
                    : testing::Matcher<std::string>(names_it));
    EXPECT_THAT(ErrorOf([&, &urdf = name] {
                  scratch.Load("[[robot]]\nname = 'r'\nurdf = '" + urdf + "'");
                }),
                names_it);
  }
  EXPECT_THAT(ErrorOf([] { Scratch().Load("name: 'a'\nseed = 1"); }),
              HasSubstr("correct the TOML"));
}

TEST(OtherFormats, WhatPastingLeavesIsNamedAsTheCause) {
  const auto error = [](const char* toml) { return ErrorOf([&] { Scratch().Load(toml); }); };
  EXPECT_THAT(error("```toml\nseed = 1\n```"),
              HasSubstr(":1: this line has a Markdown code fence"));
  EXPECT_THAT(error("\nseed\u00A0= 1"), HasSubstr(":2: this line has a no-break space"));
  EXPECT_THAT(error("name = \u201Ca\u201D"), HasSubstr(":1: this line has a curly quote"));
  EXPECT_THAT(error("seed = x # 1\u00A0mm"), HasSubstr("correct the TOML"));
}

TEST(OtherFormats, ACommentAboveTheXmlDeclarationIsNamedAsTheCause) {
  Scratch scratch;
  scratch.Write("a.urdf", "<!-- Licence -->\n<?xml version='1.0'?>\n<robot name='a'/>");
  EXPECT_THAT(ErrorOf([&] { scratch.Load("[[robot]]\nname = 'r'\nurdf = 'a.urdf'"); }),
              AllOf(HasSubstr("a.urdf:2"), HasSubstr("must come first")));
}

TEST(Encodings, GiveOneTextInShortAndLongFiles) {
  // ICU's best match is Latin-1 for the first in UTF-8, and Latin-2 for the second in Latin-1.
  for (const std::string start : {"the end of the thing and the rest of the", "joint1 joint2"}) {
    for (const std::string& ascii : {start, start + std::string(20'000, '0')}) {
      const std::string text = ascii + " è’\n";
      std::string little;
      std::string big;
      for (const char16_t c : std::u16string(ascii.begin(), ascii.end()) + u" è’\n") {
        little += {static_cast<char>(c), static_cast<char>(c >> 8U)};
        big += {static_cast<char>(c >> 8U), static_cast<char>(c)};
      }
      for (const std::string& bytes : {text, "\xEF\xBB\xBF" + text, ascii + " \xE8\x92\n", little,
                                       big, "\xFF\xFE" + little, "\xFE\xFF" + big}) {
        Scratch scratch;
        EXPECT_EQ(Inputs({}).ReadText(scratch.Write("a.txt", bytes), {}), text);
      }
    }
  }
}

TEST(Encodings, Latin1IsReadFromAFewWords) {
  for (const auto& [bytes, text] : std::map<std::string, std::string>{
           {"shoulder [\xB0],elbow [\xB0]\n1,2\n", "shoulder [°],elbow [°]\n1,2\n"},
           {"joint1 [\xB5m],joint2\n1,2\n", "joint1 [µm],joint2\n1,2\n"},
           {"body,deflection\nGr\xF6\xDF,0.1\n", "body,deflection\nGröß,0.1\n"}}) {
    EXPECT_EQ(Inputs({}).ReadText(Scratch().Write("a.txt", bytes), {}), text);
    EXPECT_EQ(Inputs({}).ReadText(Scratch().Write("a.txt", text), {}), text);
  }
}

TEST(Encodings, AreNamedAsTheCauseWhereTheyCannotBeTold) {
  const auto read = [](const std::string& bytes) {
    return Inputs({}).ReadText(Scratch().Write("a.txt", bytes), {});
  };
  EXPECT_EQ(read("q1 [°]\n1\n"), "q1 [°]\n1\n");
  EXPECT_THAT(ErrorOf([&] { read("q1 [\xB0]\n1\n"); }),
              AllOf(HasSubstr("a.txt:1"), HasSubstr("encoding"), HasSubstr("save it as UTF-8")));
  std::string mixed;
  for (int line = 0; line < 12; ++line) mixed += "the angle is in °\n";
  EXPECT_THAT(ErrorOf([&] { read(mixed + "and this one in \xB0\n"); }),
              AllOf(HasSubstr("a.txt:13"), HasSubstr("encoding seems to be UTF-8")));
}

TEST(RobotArguments, XacroArgumentsReachTheCampaign) {
  Scratch scratch;
  RobotArguments files{scratch.Write("chain.urdf", ChainUrdf(3))};
  files.xacro_arguments = {"hand:=false", "a.b:=x:=\"y\"", "hand:=true"};
  EXPECT_THAT(ReadCampaignOrRobot(files, {}).front().resolved_text, HasSubstr("hand = \"true\""));
  EXPECT_THAT(ProposeCampaign(files, scratch.path(), [](const std::string&) {}).text,
              HasSubstr(R"(xacro_args = { "a.b" = "x:=\"y\"", hand = "true" })"));
  files.urdf = scratch.Write("cell.toml", kChainTable);
  EXPECT_THAT(ErrorOf([&] { (void)ReadCampaignOrRobot(files, {}); }),
              HasSubstr("go with a robot file"));
  files.xacro_arguments = {"hand=true"};
  EXPECT_THAT(ErrorOf([&] { (void)ReadCampaignOrRobot(files, {}); }), HasSubstr("NAME:=VALUE"));
}

TEST(Drafts, ReadAsTheFilesWillOnceTheyAreInPlace) {
  Scratch scratch;
  scratch.Write("chain.urdf", ChainUrdf(2, R"(<mesh filename="own.obj"/>)"));
  scratch.Write("own.obj", "v 1 0 0\nf 1 1 1\n");
  const std::map<std::string, std::string> files = {
      {"new/out/cell.toml",
       "[[robot]]\nname = 'r'\nurdf = '../../chain.urdf'\nmodel = 'model.urdf'\nsrdf = 'a.srdf'\n"
       "[[obstacle]]\nname = 'o'\nmesh = '../../own.obj'\n"},
      {"new/out/model.urdf", ChainUrdf(2, R"(<mesh filename="meshes/hull.obj"/>)")},
      {"new/out/a.srdf", "<robot/>"},
      {"new/out/meshes/hull.obj", "v 2 0 0\nf 1 1 1\n"}};
  // Relative, as on a command line.
  const std::filesystem::path folder = std::filesystem::proximate(scratch.path());
  CampaignChanges changes;
  for (const auto& [name, text] : files) {
    changes.drafts[scratch.path() / name] =
        scratch.Write(fmt::format("{}.draft", text.size()), text);
  }
  const Campaign drafted = ReadCampaign(folder / "new/out/cell.toml", changes).front();
  EXPECT_EQ(std::get<Mesh>(drafted.cell.bodies[0].model[0].geometry).data->vertices[0].x(), 2);

  for (const auto& [name, text] : files) scratch.Write(name, text);
  const Campaign placed = ReadCampaign(folder / "new/out/cell.toml").front();
  EXPECT_EQ(drafted.resolved_text, placed.resolved_text);
  ASSERT_EQ(drafted.inputs.size(), 6);
  for (std::size_t i = 0; i < drafted.inputs.size(); ++i) {
    EXPECT_EQ(drafted.inputs[i].path, placed.inputs.at(i).path);
    EXPECT_EQ(drafted.inputs[i].sha256, placed.inputs.at(i).sha256);
  }
}

}  // namespace
}  // namespace nearmiss::test

#include "model/io/table/joint_csv.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <numbers>

#include "model/io/inputs.h"
#include "model/io/table/joint_table.h"
#include "tests/support/scratch.h"

namespace nearmiss::test {
namespace {

using testing::DoubleEq;
using testing::ElementsAre;
using testing::HasSubstr;

const std::vector<Joint> kJoints = {{"r/a", Motion::kTurns, -1, 1},
                                    {"=r/b,\"c\"", Motion::kTurns, -9, 9}};

std::vector<std::string> Warnings(const TableNotes& notes) {
  Inputs inputs(".");
  AssumeNotes(notes, inputs);
  return inputs.warnings();
}

TEST(JointCsv, ReadsColumnsByNameInBlocks) {
  Scratch scratch;
  const std::string header = "\xEF\xBB\xBF" + CsvField(kJoints[1].name) + ", note ,r/a\r\n";
  EXPECT_EQ(CsvField(kJoints[1].name), R"("'=r/b,""c""")");
  const JointCsv csv(
      scratch.Write("a.csv", header + "1,\"x,\ny\",0.5\r\n\r\n,,\n2,,-0.5\n3,z, 2e0"), kJoints, 2);
  EXPECT_EQ(csv.rows(), 3);
  EXPECT_THAT(csv.ReadBlock(1), ElementsAre(2, 3));
  EXPECT_THAT(csv.ReadBlock(0), ElementsAre(0.5, 1, -0.5, 2));
  EXPECT_THAT(Warnings(csv.notes()), ElementsAre(HasSubstr("r/a is outside its limits in 1 of")));
  scratch.Write("a.csv", header + "7,\"x,\ny\",0.5\n");
  EXPECT_THROW((void)csv.ReadBlock(0), std::runtime_error);
}

TEST(JointCsv, BadFilesNameTheLine) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"r/b\n1\n", "a.csv:1: no column is named \"r/a\""},
           {"r/a|x\n1|2\n", "between commas, semicolons or tabs"},
           {"r/a [mm]\n1\n", "a.csv:1: r/a has the unit \"mm\""},
           {"r/a [deg],r/a [rad]\n1,1\n", "2 columns"},
           {"r/a;x\n0,5;1\n1.234;1\n", "may separate thousands"},
           {"r/a\tx\n1,234\t1\n", "decimals or thousands"},
           {"r/a;x\n1.234,5;1\n", "a.csv:2: r/a is"},
           {"r/a\n" + std::string(2 << 20, '1'), "longer than"},
           {"r/a,r/a\n1,1\n", "a.csv:1: 2 columns"},
           {"r/a\n1\n\nnan\n", "a.csv:4: r/a is \"nan\""},
           {"r/a\n0,5\n", "a.csv:2: the row has 2 fields"},
           {"r/a\n\"1\n", "a.csv:2: a quote"},
           {"r/a\n", "no row"},
           {"", "empty"}}) {
    EXPECT_THAT(
        ErrorOf([&bytes = text] { JointCsv(Scratch().Write("a.csv", bytes), {kJoints[0]}, 2); }),
        HasSubstr(message));
  }
}

const std::vector<Joint> kTurnAndSlide = {{"r/a", Motion::kTurns, -2, 2},
                                          {"r/b", Motion::kSlides, -0.5, 0.5}};

std::string AsUtf16(std::u16string_view text) {
  return "\xFF\xFE" + std::string(reinterpret_cast<const char*>(text.data()), 2 * text.size());
}

TEST(JointTable, EveryWayToSaveAFileGivesTheSameValues) {
  for (const std::string& text : std::vector<std::string>{
           "time,r/a,r/b\n1.5,-1.5707963267948966,0.25\n",
           "Run 7; \"cold\"\n\nTime [ms];R/A [deg];r/b (mm)\r\n\r\n1500;-90,0;250\r\n;;\r\n",
           "sep=;\ntime;a;b\n1,5;-1,5707963267948966;0,25", "b_cm\ta_deg\ttime_s\r25\t−90\t1.5\r",
           "# time, a, b\n# a comment\n1.5e0,-1.5707963267948966,.25\n",
           "time,a,b\ns,[deg],mm\n\"1,5\",-90,250\n", "time;a [\xB0];b [\xB5m]\n1,5;-90;250000\n",
           "time,a,b\n,-,-\n1.5,-1.5707963267948966,0.25\n",
           "time,a [deg/s],a [deg],b\n1.5,7,-90,0.25\n",
           AsUtf16(u"Süd 😀\r\ntime\ta [°]\tb [µm]\r\n1,5\t-90\t250000\r\n")}) {
    SCOPED_TRACE(text);
    Scratch scratch;
    const std::filesystem::path file = scratch.Write("é 1.CSV", text);
    const auto expected = ElementsAre(DoubleEq(-std::numbers::pi / 2), 0.25);
    const JointTable table(file, kTurnAndSlide, "time");
    ASSERT_EQ(table.rows(), 1);
    EXPECT_THAT(table.q(0), expected);
    EXPECT_EQ(table.Quantity(0, table.Require("time"), Dimension::kTime), 1.5);
    EXPECT_THAT(Warnings(table.Notes()), ElementsAre());
    EXPECT_THAT(JointCsv(file, kTurnAndSlide, 8).ReadBlock(0), expected);
  }
}

TEST(JointTable, HoldsOtherColumnsAlone) {
  Scratch scratch;
  const JointTable table(scratch.Write("a.csv", "Answers\nid;answer\n7; hit\n8;\n"), {}, "id");
  EXPECT_EQ(table.Text(0, table.Find("ANSWER")), "hit");
  EXPECT_EQ(table.Text(1, 1), "");
  EXPECT_EQ(table.Find("latency"), kNone);
  EXPECT_THAT(ErrorOf([&] { (void)table.Quantity(0, 1, Dimension::kLength); }),
              HasSubstr("a.csv:3: answer is \"hit\""));
}

TEST(JointCsv, ANameWithoutItsRobotMustFitOneJoint) {
  EXPECT_THAT(ErrorOf([] {
                JointCsv(Scratch().Write("a.csv", "l/a,a\n0,0\n"), {{"l/a"}, {"r/a"}}, 2);
              }),
              HasSubstr("write it in full"));
}

TEST(JointCsv, WarnsOfOtherUnitsAndOfRowsAboveTheHeader) {
  const auto warnings = [](const char* text) {
    return Warnings(JointCsv(Scratch().Write("a.csv", text), kTurnAndSlide, 2).notes());
  };
  EXPECT_THAT(warnings("a,b\n90,250\n"),
              ElementsAre(HasSubstr("r/a [deg]"), HasSubstr("r/b [mm]")));
  EXPECT_THAT(warnings("a,b\n900,0\n"), ElementsAre(HasSubstr("outside its limits")));
  EXPECT_THAT(warnings("0,0\na,b\n0,0\n"), ElementsAre(HasSubstr("above it are left out")));
}

TEST(JointCsv, AFooterIsNamedAndNeverJudged) {
  const std::string poses = "name,a,b\nhome,0,0.125\nTotal reach,0.5,0\nmax,0.25,0.25\n";
  for (const std::string footer :
       {"Total,0.75,0.375", "SUM:,,0.375", "Average,0.25,0.125", "Max,0.5,0.25", "Summe,1,1",
        "Exported by the pendant", "\"Note: slowly, please\",,", "Checked: on Monday, by Ann"}) {
    SCOPED_TRACE(footer);
    Scratch scratch;
    const std::filesystem::path file =
        scratch.Write("a.csv", fmt::format("{},,\n{}\n", poses, footer));
    for (const int block : {2, 3, 8}) {
      const JointCsv csv(file, kTurnAndSlide, block);
      EXPECT_EQ(csv.rows(), 3);
      EXPECT_EQ(csv.ReadBlock(csv.blocks() - 1).size(), block == 2 ? 2 : 6);
      EXPECT_THAT(Warnings(csv.notes()), ElementsAre(HasSubstr("a.csv:6: left out the row")));
    }
    EXPECT_EQ(JointTable(file, kTurnAndSlide, "").rows(), 3);
    EXPECT_THAT(ErrorOf([&] {
                  JointCsv(scratch.Write("b.csv", poses + footer + "\nlast,0,0\n"), kTurnAndSlide,
                           2);
                }),
                HasSubstr("b.csv:5: the row"));
  }
  EXPECT_THAT(
      Warnings(JointCsv(Scratch().Write("a.csv", poses + ",0.75,0.375"), kTurnAndSlide, 2).notes()),
      ElementsAre(HasSubstr("is the sum of those above")));
}

TEST(JointCsv, APoseThatIsOnlyNamedLikeATotalIsJudged) {
  for (const std::string name : {"mean", "Total", "count", "median"}) {
    Scratch scratch;
    const JointCsv csv(
        scratch.Write("a.csv", "name,a,b\nhome,0,0\npick,0.5,0.25\n" + name + ",0.125,0.25\n"),
        kTurnAndSlide, 8);
    EXPECT_THAT(csv.ReadBlock(0), ElementsAre(0, 0, 0.5, 0.25, 0.125, 0.25)) << name;
  }
}

TEST(JointCsv, ADamagedLastRowIsNoFooter) {
  for (const std::string row : {"pick up,0.5", "pick up,#REF!,#REF!", "pick up;0.5;0.25", "pick,,",
                                "pick up,12 deg,3 mm", "step: 2,0.5", "0.5 0.25"}) {
    EXPECT_THAT(ErrorOf([&] {
                  JointCsv(Scratch().Write("a.csv", "name,a,b\nhome,0,0\n" + row), kTurnAndSlide,
                           2);
                }),
                HasSubstr("a.csv:3: "))
        << row;
  }
}

TEST(JointTable, AccentsInAnyRowAndEncodingGiveOneName) {
  std::string filler;  // Far more than a detector looks at.
  for (int row = 0; row < 9000; ++row) filler += "0.125,table\n";
  const std::string top = "clearance,body_a\n" + filler;
  const std::u16string wide = std::u16string(top.begin(), top.end()) + u"1,pièce à côté\n";
  for (const std::string& bytes :
       {top + "1,pièce à côté\n", "\xEF\xBB\xBF" + top + "1,pièce à côté\n",
        top + "1,pi\xE8"
              "ce \xE0 c\xF4t\xE9\n",
        AsUtf16(wide), AsUtf16(wide).substr(2)}) {
    const JointTable table(Scratch().Write("a.csv", bytes), {}, "clearance");
    EXPECT_EQ(table.Text(9000, 1), "pièce à côté");
    EXPECT_THAT(Warnings(table.Notes()), ElementsAre());
  }
}

TEST(JointTable, AnEncodingThatCannotBeToldIsNamedAsTheCause) {
  const auto error = [](const std::string& bytes) {
    return ErrorOf([&] { JointTable(Scratch().Write("a.csv", bytes), {}, "q"); });
  };
  EXPECT_THAT(error("@\xB9@"), HasSubstr("cannot tell the file's encoding"));
  EXPECT_THAT(error("\xEF\xBB\xBFq\n1\n\xE9x\n"), HasSubstr("a.csv:3: the file's encoding"));
  EXPECT_THAT(error(AsUtf16(u"q\n1\n") + "2"), HasSubstr("a.csv:3: the file's encoding"));
}

TEST(JointTable, ABinaryFileIsNamedAsOne) {
  const auto error = [](const std::string& bytes) {
    return ErrorOf([&] { JointTable(Scratch().Write("a.csv", bytes), {}, "q"); });
  };
  EXPECT_THAT(error(std::string("PK\3\4\x14\0\0\0", 8)), HasSubstr("a workbook"));
  EXPECT_THAT(error("q\n0.12345678901234567\n0.23456789012345678" + std::string(3, '\0')),
              HasSubstr("a.csv:3: there is a zero byte"));
  EXPECT_THAT(error("version https://git-lfs.github.com/spec/v1\n"), HasSubstr("git lfs pull"));
}

TEST(JointTable, ASpaceInATitleMayStandForAnUnderscore) {
  const JointTable table(Scratch().Write("a.csv", "id,Body A,Worst\u00A0Case [mm]\n1,a,2\n"), {},
                         "id");
  EXPECT_EQ(table.Find("body_a"), 1);
  EXPECT_EQ(table.Find("worst_case"), 2);
}

TEST(JointTable, AnAccentMayBeApartFromItsLetter) {
  Cell cell;
  for (const char* name : {"T\u00FCr", "e\u0301tau"}) cell.bodies.emplace_back().name = name;
  const JointTable table(Scratch().Write("a.csv", "r/e\u0301paule,a,b\n1,Tu\u0308r,\u00E9tau\n"),
                         {{"r/\u00E9paule"}}, "");
  EXPECT_EQ(table.BodyName(0, 1, cell), cell.bodies[0].name);
  EXPECT_EQ(table.BodyName(0, 2, cell), cell.bodies[1].name);
}

}  // namespace
}  // namespace nearmiss::test

#include <gmock/gmock.h>

#include <sstream>

#include "model/settings/document_settings.h"
#include "reports/chapters/documents.h"
#include "reports/render/formats.h"
#include "reports/verdict/compliance.h"
#include "tests/reports/render/records.h"

namespace nearmiss {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// Its one criterion, MISS-N, has this result, and verifies REQ-1.
PartRecord PartWith(Result result, const std::string& phase = "") {
  PartRecord part = RejectedRecord();
  part.phase = phase;
  part.acceptance.emplace();
  part.assessment.criteria = {{"MISS-N", "No miss", "Count", "at most 0", "0", result}};
  part.document = std::make_shared<DocumentSettings>(
      DocumentSettings{"", "", "", {}, {{"REQ-1", "Miss nothing.", {"MISS-N"}, {}, {}}}});
  return part;
}

Compliance StatusOver(const std::vector<PartRecord>& parts) {
  return TraceRequirements({parts}).at(0).status;
}

TEST(Compliance, IsMetOnlyIfEveryPartPassed) {
  using enum Result;
  for (const Result other : {kPassed, kFailed, kInconclusive, kNoLimit, kNotAssessed}) {
    const Compliance expected = other == kPassed   ? Compliance::kMet
                                : other == kFailed ? Compliance::kNotMet
                                                   : Compliance::kNotShown;
    EXPECT_EQ(StatusOver({PartWith(kPassed, "a"), PartWith(other, "b")}), expected);
    EXPECT_EQ(StatusOver({PartWith(other, "a"), PartWith(kPassed, "b")}), expected);
  }
  EXPECT_EQ(StatusOver({PartWith(kFailed, "a"), PartWith(kNoLimit, "b")}), Compliance::kNotMet);
}

TEST(Compliance, IsNotShownOnEvidenceInDoubt) {
  const std::vector<void (*)(PartRecord&)> doubts = {
      [](PartRecord& part) { part.assessment.criteria.clear(); },
      [](PartRecord& part) { part.complete = false; },
      [](PartRecord& part) { part.statistics.counts[kNominal].failures = 1; },
      [](PartRecord& part) { part.assumptions = {Open("kind", {"arm"}, "text", "remedy")}; },
      [](PartRecord& part) {
        part.assessment.criteria.push_back({"HAZARDS-N", "", "", "", "", Result::kInconclusive});
      }};
  for (const auto doubt : doubts) {
    PartRecord part = PartWith(Result::kPassed, "b");
    doubt(part);
    EXPECT_EQ(StatusOver({PartWith(Result::kPassed, "a"), part}), Compliance::kNotShown);
  }
}

TEST(Compliance, SaysWhenItRestsOnAWaiver) {
  PartRecord part = PartWith(Result::kPassed);
  part.findings[0].waived = true;
  EXPECT_EQ(StatusOver({part}), Compliance::kMetWithWaivers);
  part.findings[0].envelope = kWorstCase;
  EXPECT_EQ(StatusOver({part}), Compliance::kMet);
}

TEST(Message, QuotesKeysAndCommandsButNoUsersName) {
  const auto html = [](const char* text) { return HtmlOf(reports::Message(text)).source(); };
  EXPECT_EQ(html("Use `nearmiss fit --repair`, or raise `proof.boxes`."),
            "Use <code>nearmiss fit --repair</code>, or raise <code>proof.boxes</code>.");
  EXPECT_EQ(html("a`b`c and d` use `limits`"), "a`b`c and d` use <code>limits</code>");
  EXPECT_EQ(html("`<b>` `"), "`&lt;b&gt;` `");
  EXPECT_EQ(reports::DrawTerminal({.opening = {reports::Line{reports::Message("Set `at`.")}}}),
            "Set `at`.\n");
}

TEST(OnPaper, CutsOnlyFoldedTablesAndSaysSo) {
  using namespace reports;
  Table table("rows", "l", {"Row"});
  table.rows.assign(30, {"cell"});
  const Blocks blocks = {table, Folded{"More", {table}}, Only(kScreen, Line{"screen"}),
                         Only(kPaper, Line{"paper"})};
  const std::string html = HtmlOf(OnPaper(blocks, "page.html")).source();
  EXPECT_EQ(Occurrences(html, "cell"), 30 + 8);
  EXPECT_THAT(html, AllOf(HasSubstr("other 22 rows are in page.html"), HasSubstr("paper"),
                          Not(HasSubstr("screen"))));
}

TEST(MarginPlot, DrawsUnevenMarginsAndTellsEstimatesApart) {
  PartRecord record = RejectedRecord();
  record.worst_case_assessed = false;
  record.statistics.margin_curves[kNominal] = {
      {0, 0.02, 0.1, 0.4}, {7, 3, 0, 0}, {43, 80, 900, 5000}, 0.3, {9, 9, 2, 0}, 0.02};
  const std::string html = HtmlOf(record, "");
  const auto abscissae = [&](const char* colour) {
    const std::size_t plot = html.find("Misses and false alarms against margin");
    const std::string start = fmt::format(R"(stroke="{}" points=")", colour);
    const std::size_t at = html.find(start, plot) + start.size();
    std::istringstream points(html.substr(at, html.find('"', at) - at));
    std::vector<double> shares;
    // The plot runs from pixel 72 to 516.
    for (std::string point; points >> point;) shares.push_back((std::stod(point) - 72) / 444);
    return shares;
  };
  const auto are = [](const std::vector<double>& shares) {
    return testing::Pointwise(testing::DoubleNear(1e-3), shares);
  };
  EXPECT_THAT(abscissae(kOrange), are({0, 0.05, 0.25, 1}));
  EXPECT_THAT(abscissae(kBlue), are({0, 0.05}));
  EXPECT_THAT(abscissae(kSky), are({0.05, 0.25, 1}));
  EXPECT_THAT(html, AllOf(HasSubstr("no miss from 300 mm"), HasSubstr("Beyond 20 mm")));
}

TEST(MarginPlot, ReachesTheSafeMarginOfAnOlderLog) {
  PartRecord record = RejectedRecord();
  record.statistics.margin_curves[kWorstCase].least_safe_margin = 0.6;
  EXPECT_THAT(HtmlOf(record, ""),
              AllOf(HasSubstr(">600</text>"), HasSubstr("600 mm (worst case)</text>"),
                    HasSubstr("counts up to 20 mm only")));
}

TEST(Parts, TheSafeMarginServesBothEnvelopes) {
  const auto row = [](std::optional<double> nominal, std::optional<double> worst_case) {
    PartRecord part = RejectedRecord();
    part.phase = "docking";
    part.findings.clear();
    part.statistics.margin_curves[kNominal].least_safe_margin = nominal;
    part.statistics.margin_curves[kWorstCase].least_safe_margin = worst_case;
    const std::string text = RenderMarkdown({{part, RejectedRecord()}}, "");
    const std::size_t at = text.find("| docking | rejected");
    return text.substr(at, text.find('\n', at) - at);
  };
  EXPECT_THAT(row(0.01, 0.004), HasSubstr("| 10 mm |"));
  EXPECT_THAT(row(0.004, 0.01234), HasSubstr("| 12.4 mm |"));
  EXPECT_THAT(row(std::nullopt, 0.004), HasSubstr("| none |"));
}

}  // namespace
}  // namespace nearmiss

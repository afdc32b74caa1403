#include <fmt/core.h>
#include <gmock/gmock.h>

#include "reports/chapters/documents.h"
#include "tests/reports/render/records.h"

namespace nearmiss {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// From the first `start` up to the next `end`.
std::string Excerpt(const std::string& text, std::string_view start, std::string_view end) {
  const std::size_t first = text.find(start);
  if (first == std::string::npos) throw std::runtime_error(fmt::format("no {}", start));
  return text.substr(first, text.find(end, first) - first);
}

/// What one reads in the element with this id, with one space for each run of tags.
std::string TextOf(const std::string& html, std::string_view tag, std::string_view id) {
  std::string text;
  bool is_in_tag = true;
  for (const char c : Excerpt(html, fmt::format(" id=\"{}\"", id), fmt::format("</{}>", tag))) {
    if (c == '<') is_in_tag = true;
    const char shown = is_in_tag || c == '\n' ? ' ' : c;
    if (shown != ' ' || (!text.empty() && text.back() != ' ')) text += shown;
    if (c == '>') is_in_tag = false;
  }
  return text;
}

std::string FirstScreen(const PartRecord& record) {
  return Excerpt(HtmlOf(record, "log.h5"), "<header", "</header>");
}

TEST(Html, OpensWithTheVerdictItsReasonAndTheRemedy) {
  EXPECT_THAT(FirstScreen(RejectedRecord()),
              AllOf(HasSubstr("<h1>rejected</h1>"), HasSubstr("a checker"), HasSubstr("It missed"),
                    HasSubstr("Mend it"), HasSubstr("[checker]\nmargin = 1"),
                    Not(HasSubstr("unfinished")), Not(HasSubstr("not assessed"))));
}

TEST(Html, OpensWithWhatTheVerdictDoesNotCover) {
  PartRecord record = RejectedRecord();
  record.complete = record.worst_case_assessed = false;
  record.stop_reason = "the disk is full";
  record.findings[0].waived = true;
  EXPECT_THAT(FirstScreen(record),
              AllOf(HasSubstr("unfinished: the disk is full"), HasSubstr("1 waived finding"),
                    HasSubstr("the worst case was not assessed")));
  EXPECT_THAT(Excerpt(HtmlOf(record, ""), "<main>", "</main>"), Not(HasSubstr("2,900")));
}

TEST(Html, PutsEachCountInItsPlace) {
  PartRecord record = RejectedRecord();
  record.statistics.dominant_pairs = {{}};
  record.statistics.random_counts_without_dominant[kNominal] = {4, 3, 2, 1, 0};
  const std::string html = HtmlOf(record, "log.h5");
  EXPECT_EQ(
      TextOf(html, "table", "matrix-nominal"),
      "Alarm No alarm Hazard 1,950 caught 7 missed Clear 43 false alarms 10,000 rightly passed ");
  EXPECT_THAT(TextOf(html, "table", "matrix-worst_case"), HasSubstr("2,900 caught 11 missed"));
  EXPECT_THAT(TextOf(html, "table", "without-dominant-nominal"), HasSubstr("3 caught 1 missed"));
  for (const char* id : {"by-sampler", "by-class", "by-pair"}) {
    EXPECT_THAT(TextOf(html, "table", id), HasSubstr(" 7 2 1,950 43 10,000 11 5 2,900 89 9,000"))
        << id;
  }
}

TEST(Html, GivesBoundsForRandomSamplersOnly) {
  PartRecord record = RejectedRecord();
  record.statistics.samplers[0].counts[kNominal] = {900, 100, 0, 0, 0};
  // 1 - 0.05^(1/1000) and 1 - 0.05^(1/900).
  EXPECT_THAT(TextOf(HtmlOf(record, ""), "table", "bounds"),
              HasSubstr("nominal 1,000 2.99e-03 0% 0.332%"));
  record.statistics.samplers[0].kind = "sweep";
  EXPECT_EQ(Occurrences(HtmlOf(record, ""), "id=\"bounds\""), 0);
}

TEST(Html, DescribesAFinding) {
  EXPECT_THAT(
      TextOf(HtmlOf(RejectedRecord(), "my runs/log.h5"), "details", "N-0123456789"),
      AllOf(HasSubstr("nominal · model 10.5 mm arm and table"),
            HasSubstr("7 with no alarm, 2 masked"), HasSubstr("elbow 28.65° rail 250.00 mm"),
            HasSubstr("nearmiss replay &#39;my runs/log.h5&#39; --finding N-0123456789")));
}

TEST(Html, ListsWhatWasLeftUncheckedOrExcused) {
  const std::string html = HtmlOf(RejectedRecord(), "log.h5");
  EXPECT_THAT(TextOf(html, "table", "allowed"), HasSubstr("base arm bolted"));
  EXPECT_THAT(TextOf(html, "table", "excluded"), HasSubstr("arm lamp out of reach"));
  EXPECT_THAT(TextOf(html, "table", "ruled"),
              HasSubstr("arm table close by design (margin 2 mm, clearance 0 mm, δ 0.2 mm)"));
  EXPECT_THAT(TextOf(html, "table", "open-meshes"), HasSubstr("table top.stl 2 of 3"));
  EXPECT_THAT(TextOf(html, "table", "waiver-list"),
              HasSubstr("N-ffffffffff 3 mm agreed 2031-01-31 unused"));
}

TEST(Html, GroupsOnlyBodiesWithTheSamePartners) {
  PartRecord record = RejectedRecord();
  record.cell.allowed = {{{0, 2}, "x"}, {{0, 3}, "x"}, {{1, 2}, "x"}, {{1, 3}, "x"}, {{2, 3}, "x"}};
  EXPECT_THAT(TextOf(HtmlOf(record, ""), "table", "allowed"),
              testing::EndsWith("Reason base, arm table, lamp x table lamp x "));
}

TEST(Html, HostileNamesAddNoMarkup) {
  const std::string hostile = "</script><!--<img src=x onerror='f()'>\"\x01\xff";
  const std::string html = HtmlOf(RejectedRecord(hostile), hostile);
  const std::string plain = HtmlOf(RejectedRecord(), "log.h5");
  for (const char* syntax : {"<", ">", "\"", "'", "\x01", "\xff"}) {
    EXPECT_EQ(Occurrences(html, syntax), Occurrences(plain, syntax)) << syntax;
  }
  EXPECT_GT(Occurrences(html, "&lt;/script&gt;&lt;!--&lt;img"), 20);
}

TEST(Html, AnEmptyRecordHasANoteForEachPlot) {
  const std::string page = Excerpt(HtmlOf({}, ""), "<main>", "</main>");
  EXPECT_EQ(Occurrences(page, "<svg"), 0);
  EXPECT_EQ(Occurrences(Excerpt(page, "id=\"plots\"", "</section>"), "class=\"empty\""), 6);
  EXPECT_THAT(page, AllOf(HasSubstr("<h1>inconclusive</h1>"), Not(HasSubstr("nan%"))));
}

TEST(Html, ForbidsTheNetworkAndCreditsThreeJs) {
  const std::string html = HtmlOf(RejectedRecord(), "log.h5");
  EXPECT_THAT(Excerpt(html, "Content-Security-Policy", ">"), HasSubstr("default-src 'none'"));
  EXPECT_EQ(Occurrences(html, "Permission is hereby granted"), 1);
}

std::string ObstacleName(int i) { return fmt::format("warehouse/aisle/shelf_{:04}_upright", i); }

void AddHugeCell(PartRecord& record) {
  constexpr int kLinks = 20;
  record.cell.bodies.assign(kLinks, record.cell.bodies[1]);
  record.cell.pairs.clear();
  for (int i = 0; i < 1000; ++i) {
    record.cell.meshes.push_back(
        {std::vector<float>(1500, static_cast<float>(i)), std::vector<std::uint32_t>(600)});
    BodyRecord& obstacle = record.cell.bodies.emplace_back();
    obstacle.name = ObstacleName(i);
    obstacle.truth = {{"mesh", {}, i}};
    obstacle.open_meshes = {{"shelf.stl", 1, 1}};
    // No two links exclude the same obstacles, so no two share a row.
    for (int link = 0; link < kLinks; ++link) {
      record.cell.pairs.push_back({{link, kLinks + i}, 2, i != link, "", 0, 0, {}});
    }
  }
  record.statistics.pairs.assign(record.cell.pairs.size(), record.statistics.pairs[0]);
  record.findings[0].poses.resize(kLinks);
}

/// Everything that can grow has grown past its limit.
PartRecord HugeRecord() {
  PartRecord record = RejectedRecord();
  AddHugeCell(record);
  record.findings.resize(8000, record.findings[0]);
  for (int i = 0; i < 5000; ++i) record.warnings.push_back(fmt::format("{:w>100}", i));
  record.provenance.inputs.resize(5000, {"mesh.stl", std::string(64, 'f')});
  record.provenance.campaign_text.assign(1'000'000, '"');
  record.assessment.reasons.resize(5000, record.assessment.reasons[0]);
  record.assessment.waivers.resize(500, record.assessment.waivers[0]);
  SweepStrip strip;
  for (int bin = 0; bin < 720; ++bin) {
    for (auto& bins : strip.bins) bins.push_back({9, bin % 7, bin % 5, bin % 2, 0});
  }
  record.statistics.sweeps.assign(100, strip);
  return record;
}

TEST(Html, AHugeRunStaysUnderTenMegabytesAndSaysWhatItLeftOut) {
  const std::string html = HtmlOf(HugeRecord(), "log.h5");
  EXPECT_LT(html.size(), 10'000'000);
  // Pairs, sweeps, findings, warnings, inputs and the campaign.
  EXPECT_EQ(Occurrences(html, "For size, this page"), 6);
  EXPECT_EQ(Occurrences(html, "\"omitted\":0"), 0);

  const std::string excluded = TextOf(html, "table", "excluded");
  EXPECT_EQ(Occurrences(excluded, "_upright"), 20 * 1000 - 20);
  EXPECT_EQ(Occurrences(excluded, ObstacleName(999)), 20);
  EXPECT_EQ(Occurrences(TextOf(html, "table", "open-meshes"), "shelf.stl"), 1000);
  EXPECT_EQ(Occurrences(TextOf(html, "table", "waiver-list"), "agreed"), 500);
}

}  // namespace
}  // namespace nearmiss

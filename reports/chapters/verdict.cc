#include <algorithm>
#include <utility>

#include "base/figures.h"
#include "reports/chapters/budget.h"
#include "reports/chapters/phrases.h"
#include "reports/chapters/sections.h"
#include "reports/render/html.h"
#include "reports/verdict/words.h"

namespace nearmiss {
namespace {

constexpr std::size_t kReasonsOnFirstScreen = 6;

Tone ToneOf(Result result) {
  if (result == Result::kPassed) return Tone::kGood;
  if (result == Result::kFailed) return Tone::kBad;
  return result == Result::kInconclusive ? Tone::kDoubt : Tone::kPlain;
}

Tone ToneOf(WaiverStatus status) {
  if (status == WaiverStatus::kApplied) return Tone::kDoubt;
  return status == WaiverStatus::kUnused ? Tone::kPlain : Tone::kBad;
}

Markup Tile(std::string_view label, std::string_view value, std::string_view detail) {
  return Fill("<div><dt>{}</dt><dd>{}<small>{}</small></dd></div>", label, value, detail);
}

Markup Tiles(const RunRecord& record) {
  const Statistics& statistics = record.statistics;
  Markup tiles = Tile("Samples", FormatCount(record.Samples()),
                      CountOf(std::ssize(record.cell.pairs), "pair") + " in each");
  for (const Envelope envelope : AssessedEnvelopes(record)) {
    const Counts& counts = statistics.counts[envelope];
    tiles +=
        Tile(fmt::format("Misses, {}", Label(envelope)), FormatCount(counts.false_negatives),
             fmt::format("of {}{}", CountOf(counts.Hazards(), "hazard"),
                         counts.masked_misses > 0
                             ? fmt::format("; {} more masked", FormatCount(counts.masked_misses))
                             : ""));
  }
  if (const std::optional<double> rate = statistics.random_counts[kNominal].FalsePositiveRate()) {
    tiles += Tile("False-positive rate", FormatShare(*rate), "nominal, random samples");
  }
  if (const std::int64_t failures = statistics.counts[kNominal].failures; failures > 0) {
    tiles += Tile("No answer", FormatCount(failures), "crashes, hangs and nonsense");
  }
  tiles += Tile("Findings", FormatCount(std::ssize(record.findings)),
                record.counts_masked ? "masked misses included" : "masked misses unknown");
  return Fill(R"(<dl class="tiles">{}</dl>)", tiles);
}

/// A list item for each sentence of the remedy. The last holds the campaign lines.
Markup Steps(const Reason& reason) {
  if (reason.remedy.empty() && reason.campaign_lines.empty()) return {};
  Markup steps;
  std::string_view rest = reason.remedy;
  for (std::size_t stop = 0; (stop = rest.find(". ")) != std::string_view::npos;) {
    steps += Fill("<li>{}</li>", rest.substr(0, stop + 1));
    rest.remove_prefix(stop + 2);
  }
  return steps + Fill("<li>{}{}</li>", rest,
                      reason.campaign_lines.empty() ? Markup() : CodeBlock(reason.campaign_lines));
}

Markup Beside(const Markup& why, const Markup& next) {
  return Fill(R"(<div class="halves reasons"><ul>{}</ul><ul>{}</ul></div>)", why, next);
}

Markup FurtherReasons(const std::vector<Reason>& reasons) {
  Markup items;
  std::size_t i = kReasonsOnFirstScreen;
  for (; i < reasons.size() && items.size() < budget::kReasons; ++i) {
    items += Fill("<li>{}<ul>{}</ul></li>", reasons[i].problem, Steps(reasons[i]));
  }
  if (i < reasons.size()) {
    items += Fill("<li>{} more are in the log's <code>/record</code>.</li>", reasons.size() - i);
  }
  return Folded(
      CountOf(static_cast<std::int64_t>(reasons.size() - kReasonsOnFirstScreen), "more reason"),
      Fill("<ul>{}</ul>", items));
}

/// Each remedy stands beside the problems that it mends: its own, and those before it with none.
Markup Reasons(const std::vector<Reason>& reasons) {
  const std::size_t shown = std::min(reasons.size(), kReasonsOnFirstScreen);
  Markup rows;
  Markup why;
  for (std::size_t i = 0; i < shown; ++i) {
    why += Fill("<li>{}</li>", reasons[i].problem);
    if (const Markup steps = Steps(reasons[i]); !steps.empty() || i + 1 == shown) {
      rows += Beside(std::exchange(why, {}), steps);
    }
  }
  return shown < reasons.size() ? rows + FurtherReasons(reasons) : rows;
}

Markup Acceptance(const RunRecord& record) {
  const auto passed =
      std::ranges::count(record.assessment.criteria, Result::kPassed, &Criterion::result);
  Markup why = Fill("<li>No requirement failed, and {} passed.</li>", passed);
  for (const Envelope envelope : AssessedEnvelopes(record)) {
    const Counts& random = record.statistics.random_counts[envelope];
    if (random.Samples() == 0) continue;
    why += Fill(
        "<li>With 95% confidence, a uniformly drawn configuration is a miss with probability at "
        "most {} ({}).</li>",
        MissBound(random), Label(envelope));
  }
  if (record.statistics.random_counts[kNominal].Samples() == 0) {
    why += Fill("<li>No random samples were drawn, so there is no confidence bound.</li>");
  }
  return Beside(why,
                Fill(R"(<li>Read <a href="#scope">what this run does not prove</a>, and check the )"
                     R"(allowed pairs.</li><li><a href="#sign-off">Sign</a> the report, and )"
                     "keep the log as the baseline for later runs.</li>"));
}

}  // namespace

Tone ToneOf(Verdict verdict) {
  if (verdict == Verdict::kAccepted) return Tone::kGood;
  return verdict == Verdict::kRejected ? Tone::kBad : Tone::kDoubt;
}

Markup FirstScreen(const RunRecord& record) {
  const Assessment& assessment = record.assessment;
  Markup body;
  for (const std::string& caveat : Caveats(record)) {
    body += Fill(R"(<p class="caveat doubt">{}</p>)", caveat);
  }
  body += Tiles(record) + SideBySide(Heading("Why") + Heading("What to do next"));
  body +=
      assessment.verdict == Verdict::kAccepted ? Acceptance(record) : Reasons(assessment.reasons);
  return Banner(
      ToneOf(assessment.verdict),
      fmt::format("Collision checker acceptance report · {} · {}", record.name,
                  record.provenance.started.substr(0, record.provenance.started.find('T'))),
      NameOf(assessment.verdict), "Under test: " + record.subject, body);
}

Markup RequirementsSection(const RunRecord& record) {
  HtmlTable table("criteria", "llllll",
                  {"Identifier", "Requirement", "Method", "Limit", "Measured", "Result"});
  for (const Criterion& row : record.assessment.criteria) {
    table.Add({Code(row.id), row.requirement, row.method, row.limit, row.measured,
               Badge(ToneOf(row.result), NameOf(row.result))});
  }
  return table.Render();
}

Markup WaiversSection(const RunRecord& record) {
  if (record.assessment.waivers.empty()) return Paragraph("The campaign waives no finding.");
  HtmlTable table("waiver-list", "lllll",
                  {"Finding", "Covers up to", "Reason", "Expires", "Status"});
  for (const WaiverRecord& waiver : record.assessment.waivers) {
    table.Add({Code(waiver.finding), CoveredShortfall(waiver), waiver.reason, waiver.expires,
               Badge(ToneOf(waiver.status), NameOf(waiver.status))});
  }
  return table.Render() +
         Note(
             "Only an applied waiver counts. An expired one is past its date, an exceeded one "
             "covers less than the shortfall found, and an unused one names no finding of this "
             "run.");
}

}  // namespace nearmiss

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "base/figures.h"
#include "reports/chapters/documents.h"
#include "reports/chapters/motion_render.h"
#include "reports/chapters/parts.h"
#include "reports/chapters/phrases.h"
#include "reports/chapters/proof_render.h"
#include "reports/chapters/search_render.h"
#include "reports/render/markdown.h"
#include "reports/verdict/words.h"

namespace nearmiss {
namespace {

using Rows = std::vector<std::vector<std::string>>;

constexpr std::size_t kItemsShown = 10;

template <class Item>
std::span<const Item> First(const std::vector<Item>& items) {
  return std::span(items).first(std::min(items.size(), kItemsShown));
}

std::string Opening(const RunRecord& record) {
  std::string text =
      fmt::format("## {}: {}\n\n{}\n\n", MarkdownText(record.name),
                  NameOf(record.assessment.verdict), MarkdownText(VerdictLine(record)));
  for (const std::string& caveat : Caveats(record)) {
    text += fmt::format("> {}\n\n", MarkdownText(caveat));
  }
  return text;
}

std::string MdReasons(const std::vector<Reason>& reasons) {
  std::string text;
  for (const Reason& reason : First(reasons)) {
    text += fmt::format("- {}\n", MarkdownText(reason.problem));
    if (!reason.remedy.empty())
      text += fmt::format("  - **Next:** {}\n", MarkdownText(reason.remedy));
    if (!reason.campaign_lines.empty()) {
      text += MarkdownCodeBlock("toml", reason.campaign_lines, "    ");
    }
  }
  if (reasons.size() > kItemsShown) {
    text += fmt::format("- {} more are in report.html.\n", reasons.size() - kItemsShown);
  }
  return text.empty() ? text : text + "\n";
}

std::string MdCounts(const RunRecord& record) {
  Rows rows = {{"Envelope", "Samples", "Hazards", "Missed", "Masked", "False alarms",
                "Miss probability (95% bound)"}};
  for (const Envelope envelope : AssessedEnvelopes(record)) {
    const Counts& c = record.statistics.counts[envelope];
    const Counts& random = record.statistics.random_counts[envelope];
    rows.push_back({Label(envelope), FormatCount(c.Samples()), FormatCount(c.Hazards()),
                    FormatCount(c.false_negatives), MaskedLabel(record, c.masked_misses),
                    FormatCount(c.false_positives),
                    random.Samples() > 0 ? MissBound(random) : "no random samples"});
  }
  return MarkdownTable("lrrrrrr", rows) + "\n";
}

std::string Requirements(const std::vector<Criterion>& criteria) {
  Rows rows = {{"Identifier", "Requirement", "Limit", "Measured", "Result"}};
  for (const Criterion& row : criteria) {
    if (row.result == Result::kNoLimit || row.result == Result::kNotAssessed) continue;
    rows.push_back({row.id, row.requirement, row.limit, row.measured, NameOf(row.result)});
  }
  return rows.size() > 1 ? "### Requirements\n\n" + MarkdownTable("lllll", rows) + "\n" : "";
}

std::string Waivers(const std::vector<WaiverRecord>& waivers) {
  if (waivers.empty()) return "";
  Rows rows = {{"Finding", "Covers up to", "Reason", "Expires", "Status"}};
  for (const WaiverRecord& waiver : waivers) {
    rows.push_back({waiver.finding, CoveredShortfall(waiver), waiver.reason, waiver.expires,
                    NameOf(waiver.status)});
  }
  return "### Waivers\n\n" + MarkdownTable("lllll", rows) + "\n";
}

std::string MdWarnings(const std::vector<std::string>& warnings) {
  if (warnings.empty()) return "";
  std::string text = "### Warnings\n\n";
  for (const std::string& warning : First(warnings))
    text += fmt::format("- {}\n", MarkdownText(warning));
  if (warnings.size() > kItemsShown)
    text += fmt::format("- {} more are in report.html.\n", warnings.size() - kItemsShown);
  return text + "\n";
}

std::string Findings(const RunRecord& record, const std::string& log_path) {
  const std::vector<Finding>& findings = record.findings;
  if (findings.empty()) return "No findings.\n\n";
  Rows rows = {{"Finding", "Envelope", "Cause", "Pair", "Missed", "Masked", "Shortfall"}};
  for (const Finding& finding : First(findings)) {
    rows.push_back({finding.id + (finding.waived ? " (waived)" : ""), Label(finding.envelope),
                    NameOf(finding.cause), PairLabel(record.cell, finding.pair),
                    FormatCount(finding.count - finding.masked),
                    MaskedLabel(record, finding.masked), ShortfallLabel(finding)});
  }
  return fmt::format(
      "### {}{}\n\n{}\n{}\n",
      findings.size() > kItemsShown ? fmt::format("The gravest {} of ", kItemsShown) : "",
      CountOf(std::ssize(findings), "finding"), MarkdownTable("llllrrr", rows),
      MarkdownCodeBlock("sh", ReplayCommand(log_path, findings.front())));
}

}  // namespace

std::string RenderMarkdown(const RunRecord& record, const std::string& log_path) {
  const Assessment& assessment = record.assessment;
  return Opening(record) + MdReasons(assessment.reasons) + PartsMarkdown(record) +
         MdCounts(record) + Requirements(assessment.criteria) + Waivers(assessment.waivers) +
         Findings(record, log_path) + SearchMarkdown(record) + ProofMarkdown(record) +
         MotionMarkdown(record) + MdWarnings(record.warnings) +
         fmt::format("nearmiss {}, seed {}, {}. The full evidence is in report.html.\n",
                     MarkdownText(record.provenance.version), record.provenance.seed,
                     FormatTime(record.provenance.seconds));
}

}  // namespace nearmiss

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "base/figures.h"
#include "base/quoting.h"
#include "reports/chapters/motion_render.h"
#include "reports/chapters/parts.h"
#include "reports/chapters/phrases.h"
#include "reports/chapters/proof_render.h"
#include "reports/chapters/search_render.h"
#include "reports/chapters/terminal.h"
#include "reports/record/confidence.h"
#include "reports/render/text_table.h"
#include "reports/verdict/words.h"

namespace nearmiss {
namespace {

constexpr int kFindingsShownPerGroup = 5;
constexpr std::size_t kReasonsShown = 10;

std::string Reasons(const Assessment& assessment) {
  std::string text;
  for (std::size_t i = 0; i < std::min(assessment.reasons.size(), kReasonsShown); ++i) {
    const Reason& reason = assessment.reasons[i];
    text += Wrap(reason.problem, "- ", "  ");
    if (!reason.remedy.empty()) text += Wrap(reason.remedy, "  Next: ", "        ");
    std::istringstream lines(reason.campaign_lines);
    for (std::string line; std::getline(lines, line);)
      text += "          " + Printable(line) + "\n";
  }
  if (assessment.reasons.size() > kReasonsShown) {
    text +=
        fmt::format("- {} more are in the report.\n", assessment.reasons.size() - kReasonsShown);
  }
  for (const WaiverRecord& waiver : assessment.waivers) {
    text += Wrap(
        fmt::format("Waiver of {}, up to {} and until {}, is {}: {}", waiver.finding,
                    CoveredShortfall(waiver), waiver.expires, NameOf(waiver.status), waiver.reason),
        "- ", "  ");
  }
  return text.empty() ? text : "\n" + text;
}

std::string Matrices(const RunRecord& record, const PerEnvelope<Counts>& both) {
  std::array<std::vector<std::string>, 4> rows;
  for (const Envelope envelope : AssessedEnvelopes(record)) {
    const Counts& c = both[envelope];
    const auto add = [&](int row, const std::vector<std::string>& cells) {
      if (envelope == kWorstCase) rows[row].emplace_back("    ");
      rows[row].insert(rows[row].end(), cells.begin(), cells.end());
    };
    add(0, {Label(envelope), "alarm", "no alarm"});
    add(1, {"hazard", FormatCount(c.true_positives), FormatCount(c.false_negatives), "missed"});
    add(2, {"clear", FormatCount(c.false_positives), FormatCount(c.true_negatives)});
    add(3, {"masked misses", MaskedLabel(record, c.masked_misses)});
    for (auto& row : rows) row.resize(envelope == kNominal ? 4 : 9);
  }
  TextTable table("lrrlllrrl");
  for (const auto& row : rows) table.Add(row);
  return table.Render();
}

std::string Samplers(const RunRecord& record) {
  TextTable table("llrrrrrr");
  table.Add({"sampler", "envelope", "samples", "hazards", "missed", "of hazards", "false alarms",
             "of clear"});
  for (const SamplerRecord& sampler : record.statistics.samplers) {
    for (const Envelope envelope : AssessedEnvelopes(record)) {
      const Counts& c = sampler.counts[envelope];
      const auto share = [](std::int64_t part, std::int64_t whole) {
        return whole > 0 ? FormatShare(static_cast<double>(part) / static_cast<double>(whole))
                         : "-";
      };
      table.Add({envelope == kNominal ? sampler.kind : "", Label(envelope),
                 FormatCount(c.Samples()), FormatCount(c.Hazards()), FormatCount(c.false_negatives),
                 share(c.false_negatives, c.Hazards()), FormatCount(c.false_positives),
                 share(c.false_positives, c.Clear())});
    }
  }
  return table.Render();
}

std::string Bounds(const RunRecord& record) {
  const PerEnvelope<Counts>& random = record.statistics.random_counts;
  if (random[kNominal].Samples() == 0)
    return "  No random samples were drawn, so there is no confidence bound.\n";
  std::string text =
      "With 95% confidence, from the random samples alone, a uniform configuration is a miss with "
      "probability at most";
  for (const Envelope envelope : AssessedEnvelopes(record)) {
    const Counts& c = random[envelope];
    text += fmt::format("{} {} ({})", envelope == kNominal ? "" : " and",
                        FormatProbability(ProbabilityUpperBound(c.false_negatives, c.Samples())),
                        Label(envelope));
  }
  if (const Counts& c = random[kNominal]; c.Clear() > 0) {
    text += fmt::format(", and the nominal false-positive rate is at most {}",
                        FormatShare(ProbabilityUpperBound(c.false_positives, c.Clear())));
  }
  return Wrap(text + ".", "  ", "  ");
}

std::string Findings(const RunRecord& record) {
  if (record.findings.empty()) return "No findings.\n";
  TextTable table("lllrrrl");
  table.Add({"finding", "envelope", "cause", "misses", "masked", "shortfall", "pair"});
  std::map<std::pair<Envelope, Cause>, int> seen;
  std::int64_t shown = 0;
  for (const Finding& finding : record.findings) {
    // A cause's first envelope says the most; the worst case mostly repeats it.
    const bool repeats = finding.envelope == kWorstCase && seen.contains({kNominal, finding.cause});
    if (repeats || ++seen[{finding.envelope, finding.cause}] > kFindingsShownPerGroup) continue;
    ++shown;
    table.Add({finding.id, Label(finding.envelope), NameOf(finding.cause),
               FormatCount(finding.count - finding.masked),
               record.counts_masked ? FormatCount(finding.masked) : "-",
               finding.shortfall ? FormatLength(*finding.shortfall) : "-",
               PairLabel(record.cell, finding.pair) + (finding.waived ? " (waived)" : "")});
  }
  const auto total = std::ssize(record.findings);
  return fmt::format("{}{}\n{}", CountOf(total, "finding"),
                     shown < total ? ", of which the gravest of each cause are:" : ":",
                     table.Render());
}

}  // namespace

std::string RenderSummary(const RunRecord& record) {
  std::string text = Printable(VerdictLine(record)) + "\n";
  if (!record.worst_case_assessed)
    text += "No deflection is given, so the worst case was not assessed.\n";
  if (record.time_limited) text += Wrap(TimeLimitCaveat(record), "", "");
  text += Reasons(record.assessment) + PartsText(record);
  if (record.statistics.samplers.empty())
    return text + "\n" + ProofText(record) + MotionText(record);
  const Provenance& run = record.provenance;
  text += fmt::format("\n{} in {} on {}; the auditor confirmed {} of them, and {}.\n\n",
                      CountOf(record.Samples(), "sample"), FormatTime(run.seconds),
                      ThreadsInWords(run), FormatCount(run.audited_samples),
                      CountOf(run.audited_witnesses, "witness", "witnesses"));
  text += Matrices(record, record.statistics.counts) + "\n";
  if (!record.statistics.dominant_pairs.empty()) {
    text += "  The random samples, without the pairs that hide the rest:\n" +
            Matrices(record, record.statistics.random_counts_without_dominant) + "\n";
  }
  return text + Samplers(record) + "\n" + Bounds(record) + "\n" + SearchText(record) +
         ProofText(record) + MotionText(record) + Findings(record);
}

}  // namespace nearmiss

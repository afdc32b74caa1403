#include "reports/chapters/chapters.h"
#include "reports/chapters/shared.h"

namespace nearmiss::reports {
namespace {

/// One margin serves both envelopes, so it is the larger of theirs.
std::string SafeMarginOf(const PartRecord& part) {
  std::optional<double> margin;
  for (const Envelope envelope : AssessedEnvelopes(part.worst_case_assessed)) {
    const MarginCurve& curve = part.statistics.margin_curves[envelope];
    if (curve.margins.empty()) return "-";
    if (!curve.least_safe_margin && part.statistics.counts[envelope].Hazards() > 0) return "none";
    margin = std::max(margin, curve.least_safe_margin);
  }
  // An older log's curves leave out masked misses, and no margin mends an exclusion.
  for (const Finding& finding : part.findings) {
    if (finding.cause == Cause::kExclusion) return "none";
    if (finding.shortfall && finding.masked > 0 &&
        part.statistics.margin_curves[finding.envelope].masked_misses.empty()) {
      margin =
          std::max(margin.value_or(0), part.cell.pairs[finding.pair].margin + *finding.shortfall);
    }
  }
  return margin ? FormatLeastMargin(*margin) : "-";
}

Row PartRow(const PartRecord& part, const Text& name) {
  const Statistics& statistics = part.statistics;
  const Counts& nominal = statistics.counts[kNominal];
  Row row = {
      name,
      VerdictBadge(part.assessment.verdict),
      FormatCount(nominal.false_negatives),
      part.worst_case_assessed ? FormatCount(statistics.counts[kWorstCase].false_negatives) : "-",
      MaskedLabel(part.counts_masked, nominal.masked_misses),
      FormatCount(nominal.failures),
      ShareLabel(statistics.random_counts[kNominal].FalsePositiveRate()),
      SafeMarginOf(part),
      statistics.latency.calls > 0 ? FormatTime(statistics.latency.mean) : "-"};
  if (part.Samples() == 0) std::fill(row.begin() + 2, row.end(), "-");
  return row;
}

Text LinkToPart(const LoggedRun& run, const PartRecord& part, const std::string& text) {
  if (run.covers_all) return LinkTo("#" + PartAnchor(run.whole, part), text);
  return &part == &run.record ? Strong(text) : LinkTo(PartPage(IndexOf(run.whole, part)), text);
}

/// The verdict, and the criteria that stand in its way.
Text PartInMatrix(const LoggedRun& run, const PartRecord& part) {
  std::string ids;
  for (const Criterion& row : part.assessment.criteria) {
    if (row.result == Result::kFailed || row.result == Result::kInconclusive)
      ids += (ids.empty() ? "" : ", ") + row.id;
  }
  const Text verdict =
      VerdictBadge(part.assessment.verdict) + " " + LinkToPart(run, part, "results");
  return ids.empty() ? verdict : verdict + Break() + Quiet(ids);
}

}  // namespace

Table PartMatrix(const LoggedRun& run, bool lists_criteria) {
  std::vector<std::string> phases;
  std::vector<std::string> checkers;
  const auto place = [](std::vector<std::string>& names, const std::string& name) {
    if (std::ranges::count(names, name) == 0) names.push_back(name);
    return std::ranges::find(names, name) - names.begin();
  };
  Table table("part-matrix", "l", {"Phase"});
  for (const PartRecord& part : run.whole.parts) {
    const auto column = place(checkers, part.checker) + 1;
    if (column == std::ssize(table.headings)) {
      table.alignment += 'L';
      table.headings.emplace_back(part.checker.empty() ? "Verdict" : "Checker " + part.checker);
    }
    const auto row = place(phases, part.phase);
    if (row == std::ssize(table.rows)) table.Add({Strong(part.phase.empty() ? "all" : part.phase)});
    table.rows[row].resize(table.headings.size());
    table.rows[row][column] =
        lists_criteria ? PartInMatrix(run, part) : VerdictBadge(part.assessment.verdict);
  }
  return table;
}

Blocks PartsChapter(const LoggedRun& run) {
  if (run.whole.parts.size() == 1) return {};
  Table table("part-list", "llrrrrrrr",
              {"Part", "Verdict", "Missed", "Missed, worst case", "Masked", "No answer",
               "False-positive rate", "Least safe margin", "Mean latency"});
  for (const PartRecord& part : run.whole.parts)
    table.Add(PartRow(part, LinkToPart(run, part, part.ShortName())));
  Table narrow = table;
  narrow.headings = {"part",   "verdict",      "missed",      "worst case", "masked",
                     "failed", "false alarms", "safe margin", "latency"};
  const Note note{
      "The worst of these verdicts is the run's. Under each stand the criteria that did not pass. "
      "The checkers of one phase are judged on the same samples."};
  const Paragraph whose{fmt::format(
      "The worst of these verdicts is the run's. Below, figures that name no part are those of {}.",
      run.record.PartName())};
  std::vector<std::string> chains;
  for (const PartRecord& part : run.whole.parts) {
    const std::string sentence = ChainSentence(part);
    if (!sentence.empty() && &part != &run.record)
      chains.push_back(fmt::format("In {}, {}", part.PartName(), sentence));
  }
  return {Only(kHtml, PartMatrix(run, true), note, table),
          Only(kMarkdown | kTerminal, narrow, Gap{}, Paragraphs(chains), whose)};
}

}  // namespace nearmiss::reports

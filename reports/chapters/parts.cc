#include "reports/chapters/chapters.h"

namespace nearmiss::reports {
namespace {

Row PartRow(const PartRecord& part, const Text& name) {
  const Statistics& statistics = part.statistics;
  const Counts& nominal = statistics.counts[kNominal];
  const std::optional<double> rate = statistics.random_counts[kNominal].FalsePositiveRate();
  const std::optional<double> margin =
      statistics.margin_curves[AssessedEnvelopes(part).back()].least_safe_margin;
  return {
      name,
      Badge(ToneOf(part.assessment.verdict), NameOf(part.assessment.verdict)),
      FormatCount(nominal.false_negatives),
      part.worst_case_assessed ? FormatCount(statistics.counts[kWorstCase].false_negatives) : "-",
      MaskedLabel(part, nominal.masked_misses),
      FormatCount(nominal.failures),
      rate ? FormatShare(*rate) : "-",
      margin ? FormatLength(*margin) : "-",
      statistics.latency.calls > 0 ? FormatTime(statistics.latency.mean) : "-"};
}

}  // namespace

Blocks PartsChapter(const LoggedRun& run) {
  if (run.whole.parts.size() == 1) return {};
  Table table("part-list", "llrrrrrrr",
              {"Part", "Verdict", "Missed", "Missed, worst case", "Masked", "No answer",
               "False-positive rate", "Least safe margin", "Mean latency"});
  List subjects;
  for (const PartRecord& part : run.whole.parts) {
    const std::string name =
        part.phase + (part.phase.empty() || part.checker.empty() ? "" : ", ") + part.checker;
    const std::size_t index = table.rows.size();
    table.Add(PartRow(part, &part != &run.record ? LinkTo(PartPage(index), name) : name));
    subjects.items.push_back({Strong(name + ":") + " " + part.subject});
  }
  Table narrow = table;
  narrow.headings = {"part",   "verdict",      "missed",      "worst case", "masked",
                     "failed", "false alarms", "safe margin", "latency"};
  const std::string whose =
      fmt::format("The worst of these verdicts is the run's. The figures below are those of {}.",
                  run.record.PartName());
  const Note note{"The checkers of one phase are judged on the same samples. " + whose +
                  " Each other part has a page of its own."};
  return {Only(kHtml, table, subjects, note),
          Only(kMarkdown | kTerminal, narrow, Gap{}, Paragraph{whose})};
}

}  // namespace nearmiss::reports

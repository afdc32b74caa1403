#include <fmt/format.h>

#include "reports/chapters/chapters.h"
#include "reports/record/fit_report.h"
#include "reports/record/proof_record.h"
#include "reports/verdict/assessment.h"

namespace nearmiss::reports {
namespace {

constexpr std::size_t kNoisyPairsShown = 3;
// Of the clear samples. A pair that alarms in more all but hides the others.
constexpr double kDominantAlarmShare = 0.2;

std::string ShapesLabel(const FittedLink& link) {
  std::vector<std::string> kinds;
  for (const auto& [count, kind] : {std::pair(link.spheres, "sphere"),
                                    {link.capsules, "capsule"},
                                    {link.hulls, "hull"},
                                    {link.others, "other"}}) {
    if (count > 0) kinds.push_back(CountOf(count, kind));
  }
  return fmt::to_string(fmt::join(kinds, ", "));
}

std::string ChangeLabel(const FittedLink& link) {
  std::vector<std::string> changes;
  if (link.grown > 0) {
    changes.push_back(
        fmt::format("{} grown by up to {}", link.grown, FormatLength(link.greatest_growth)));
  }
  if (link.added > 0) changes.push_back(fmt::format("{} added", link.added));
  if (link.replaced > 0)
    changes.push_back(fmt::format("{} replaced by {}", link.replaced, link.replacements));
  return changes.empty() ? "none" : fmt::to_string(fmt::join(changes, ", "));
}

Blocks LinkTables(const FitReport& report) {
  Blocks tables;
  for (int robot = 0; robot < std::ssize(report.robots); ++robot) {
    Table table("", "llrrl",
                {"Link", "Shapes", "Protrusion", "Excess", report.is_repair ? "Change" : ""});
    FittedLink sum;
    for (const FittedLink& link : report.links) {
      if (link.robot != robot) continue;
      const std::optional<double> protrusion = report.ProtrusionOf(link);
      table.Add({report.NameOf(link), ShapesLabel(link),
                 protrusion ? FormatLength(*protrusion) : "no bound", FormatLength(link.excess),
                 report.is_repair ? ChangeLabel(link) : ""});
      sum.spheres += link.spheres;
      sum.capsules += link.capsules;
      sum.hulls += link.hulls;
      sum.others += link.others;
    }
    table.Add({"all of " + report.robots[robot], ShapesLabel(sum), "", "", ""});
    tables.insert(tables.end(), {table, Gap{}});
  }
  return tables;
}

std::string PairList(const std::vector<PairNames>& pairs) {
  std::vector<std::string> labels;
  for (const auto& [a, b] : First(2 * kNoisyPairsShown, pairs))
    labels.push_back(fmt::format("{} and {}", a, b));
  if (labels.size() < pairs.size())
    labels.push_back(fmt::format("{} more", pairs.size() - labels.size()));
  return fmt::to_string(fmt::join(labels, "; "));
}

std::string PhaseRemark(const FitReport& report) {
  std::vector<std::string> entries;
  for (std::size_t i = 0; i < report.trials.size(); ++i) {
    const PartRecord& part = report.proven.parts[i];
    const std::optional<double> rate = report.trials[i].counts.FalsePositiveRate();
    entries.push_back(fmt::format("{} is {}, with {}", part.phase,
                                  StatusOf(part) == ProofStatus::kProven ? "proven" : "not proven",
                                  rate ? FormatShare(*rate) + " false alarms" : "no clear sample"));
  }
  return fmt::format("By phase: {}.", fmt::join(entries, "; "));
}

std::vector<std::string> Remarks(const FitReport& report) {
  std::vector<std::string> remarks;
  const Counts counts = report.AllCounts();
  const std::optional<double> rate = counts.FalsePositiveRate();
  remarks.push_back(fmt::format(
      "In {} random configurations that the fit did not see, the runtime checker had {}, and {}.",
      FormatCount(counts.Samples()), CountOf(counts.false_negatives, "miss", "misses"),
      rate ? "a false-positive rate of " + FormatShare(*rate) : "none was clear"));
  const std::vector<std::pair<PairNames, std::int64_t>> noisy = report.NoisyPairs();
  const std::span shown = First(kNoisyPairsShown, noisy);
  if (!shown.empty()) remarks.front() += " The most come from ";
  for (const auto& [pair, alarms] : shown) {
    const std::string label = PairList({pair});
    const double share = FractionOf(alarms, counts.Clear());
    remarks.front() += fmt::format("{} ({}){}", label, FormatShare(share),
                                   pair == shown.back().first ? "." : "; ");
    if (share < kDominantAlarmShare) continue;
    remarks.push_back(fmt::format(
        "{} always lie close, and were not proven apart. Allow more shapes or raise `proof.boxes`; "
        "if the gap is by design, give the pair a rule or allow it.",
        label));
  }
  const bool has_phases = report.trials.size() > 1;
  if (has_phases) remarks.push_back(PhaseRemark(report));
  remarks.push_back(fmt::format("Excluded, with a proof{}: {}.", has_phases ? " in each phase" : "",
                                CountOf(std::ssize(report.excluded), "pair")));
  if (!report.exclusions_beyond_srdf.empty()) {
    remarks.back() += fmt::format(" No SRDF can hold these, so only campaign.toml has them: {}.",
                                  PairList(report.exclusions_beyond_srdf));
  }
  if (!report.exclusions_dropped.empty()) {
    remarks.push_back(fmt::format("Checked from now on, since their exclusion was not proven: {}.",
                                  PairList(report.exclusions_dropped)));
  }
  if (!report.IsWithinTolerance()) {
    remarks.push_back(
        fmt::format("The tolerance of {} is not met: the excess reaches {}. Widen it, or allow "
                    "more shapes with `fit.budget`, `fit.max_shapes` and `fit.max_faces`.",
                    FormatLength(*report.tolerance),
                    FormatLength(std::ranges::max(report.links, {}, &FittedLink::excess).excess)));
  }
  for (const PartRecord& part : report.proven.parts) {
    const std::string where = has_phases ? "Phase " + part.phase + ": " : "";
    for (const Reason& reason : ProofReasons(*part.proof, part.cell, part.assumptions))
      remarks.push_back(where + reason.problem + " " + reason.AllRemedies());
  }
  return remarks;
}

Document FitSummary(const FitReport& report) {
  const bool is_proven = StatusOf(report.proven) == ProofStatus::kProven;
  const std::string outcome =
      fmt::format("{}{}: {}", is_proven ? "PROVEN" : "NOT PROVEN",
                  report.IsWithinTolerance() ? "" : ", outside the tolerance",
                  report.proven.parts.front().subject);
  return {.opening = {Paragraph{outcome, 2}, Gap{}, LinkTables(report),
                      Indented{{ListOf(Remarks(report)), ListOf(RepairRemarks(report))}}}};
}

}  // namespace
}  // namespace nearmiss::reports

std::string nearmiss::RenderFitSummary(const FitReport& report) {
  return DrawTerminal(reports::FitSummary(report));
}

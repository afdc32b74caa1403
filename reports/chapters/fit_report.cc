#include "reports/record/fit_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/figures.h"
#include "reports/record/json_types.h"
#include "reports/record/proof_record.h"
#include "reports/render/text_table.h"
#include "reports/verdict/proof_criterion.h"
#include "reports/verdict/words.h"

namespace nearmiss {
namespace {

constexpr std::size_t kNoisyPairsShown = 3;
// Of the clear samples. A pair that alarms in more all but hides the others.
constexpr double kAlarmsForever = 0.2;

std::optional<double> ShareOfClear(const FitReport& report, std::int64_t count) {
  if (report.counts.Clear() == 0) return std::nullopt;
  return static_cast<double>(count) / static_cast<double>(report.counts.Clear());
}

/// The pairs that raise false alarms, the most first.
std::vector<int> NoisyPairs(const FitReport& report) {
  std::vector<int> pairs(report.false_alarms.size());
  std::iota(pairs.begin(), pairs.end(), 0);
  std::erase_if(pairs, [&](int pair) { return report.false_alarms[pair] == 0; });
  std::ranges::stable_sort(pairs, std::greater(), [&](int p) { return report.false_alarms[p]; });
  return pairs;
}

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
  return changes.empty() ? "none" : fmt::to_string(fmt::join(changes, ", "));
}

std::string LinkTables(const FitReport& report) {
  std::string text;
  for (int robot = 0; robot < std::ssize(report.robots); ++robot) {
    TextTable table("llrrl");
    table.Add({"Link", "Shapes", "Protrusion", "Excess", report.is_repair ? "Change" : ""});
    FittedLink sum;
    for (const FittedLink& link : report.links) {
      if (link.robot != robot) continue;
      const std::optional<double>& protrusion = report.proven.proof->bodies[link.body].protrusion;
      table.Add({report.proven.cell.bodies[link.body].name, ShapesLabel(link),
                 protrusion ? FormatLength(*protrusion) : "no bound", FormatLength(link.excess),
                 report.is_repair ? ChangeLabel(link) : ""});
      sum.spheres += link.spheres;
      sum.capsules += link.capsules;
      sum.hulls += link.hulls;
      sum.others += link.others;
    }
    table.Add({"all of " + report.robots[robot], ShapesLabel(sum), "", "", ""});
    text += table.Render() + "\n";
  }
  return text;
}

std::string PairList(const FitReport& report, const std::vector<int>& pairs) {
  std::vector<std::string> labels;
  for (std::size_t i = 0; i < std::min(pairs.size(), 2 * kNoisyPairsShown); ++i) {
    labels.push_back(PairLabel(report.proven.cell, pairs[i]));
  }
  if (labels.size() < pairs.size())
    labels.push_back(fmt::format("{} more", pairs.size() - labels.size()));
  return fmt::to_string(fmt::join(labels, "; "));
}

std::vector<std::string> Remarks(const FitReport& report) {
  std::vector<std::string> remarks;
  const Counts& counts = report.counts;
  const std::optional<double> rate = ShareOfClear(report, counts.false_positives);
  remarks.push_back(fmt::format(
      "In {} random configurations that the fit did not see, the runtime checker had {}, and {}.",
      FormatCount(counts.Samples()), CountOf(counts.false_negatives, "miss", "misses"),
      rate ? "a false-positive rate of " + FormatShare(*rate) : "none was clear"));
  const std::vector<int> noisy = NoisyPairs(report);
  for (std::size_t i = 0; i < std::min(noisy.size(), kNoisyPairsShown); ++i) {
    const double share = *ShareOfClear(report, report.false_alarms[noisy[i]]);
    if (i == 0) remarks.back() += " The most come from ";
    remarks.front() +=
        fmt::format("{} ({}){}", PairLabel(report.proven.cell, noisy[i]), FormatShare(share),
                    i + 1 < std::min(noisy.size(), kNoisyPairsShown) ? "; " : ".");
    if (share < kAlarmsForever) continue;
    remarks.push_back(fmt::format(
        "{} always lie close, and were not proven apart. Allow more shapes or raise `proof.boxes`; "
        "if the gap is by design, give the pair a rule or allow it.",
        PairLabel(report.proven.cell, noisy[i])));
  }
  const auto excluded = std::ranges::count_if(report.proven.cell.pairs, &PairRecord::excluded);
  remarks.push_back(fmt::format("Excluded, with a proof: {}.", CountOf(excluded, "pair")));
  if (!report.exclusions_beyond_srdf.empty()) {
    remarks.back() += fmt::format(" No SRDF can hold these, so only campaign.toml has them: {}.",
                                  PairList(report, report.exclusions_beyond_srdf));
  }
  if (!report.exclusions_dropped.empty()) {
    remarks.push_back(fmt::format("Checked from now on, since their exclusion was not proven: {}.",
                                  PairList(report, report.exclusions_dropped)));
  }
  if (!report.IsWithinTolerance()) {
    remarks.push_back(
        fmt::format("The tolerance of {} is not met: the excess reaches {}. Widen it, or allow "
                    "more shapes with "
                    "`fit.budget`, `fit.max_shapes` and `fit.max_faces`.",
                    FormatLength(*report.tolerance),
                    FormatLength(std::ranges::max(report.links, {}, &FittedLink::excess).excess)));
  }
  for (const Reason& reason : ProofReasons(report.proven)) {
    remarks.push_back(reason.problem + " " + reason.remedy);
  }
  return remarks;
}

}  // namespace

bool FitReport::IsWithinTolerance() const {
  return !tolerance || std::ranges::all_of(links, [&](const FittedLink& link) {
    return link.excess <= *tolerance;
  });
}

std::string FitJson(const FitReport& report) {
  const RunRecord& record = report.proven;
  nlohmann::ordered_json json = {
      {"proven", StatusOf(*record.proof) == ProofStatus::kProven},
      {"tolerance", report.tolerance},
      {"within_tolerance", report.IsWithinTolerance()},
      {"samples", report.counts.Samples()},
      {"nominal", CountsJson(report.counts)},
      {"false_positive_rate", ShareOfClear(report, report.counts.false_positives)}};
  json["nominal"].erase("masked_misses");
  for (const char* list : {"bodies", "false_alarms", "excluded", "exclusions_dropped"}) {
    json[list] = nlohmann::ordered_json::array();
  }
  for (const FittedLink& link : report.links) {
    nlohmann::ordered_json entry = {{"name", record.cell.bodies[link.body].name},
                                    {"shapes", link.Shapes()},
                                    {"spheres", link.spheres},
                                    {"capsules", link.capsules},
                                    {"hulls", link.hulls},
                                    {"protrusion", record.proof->bodies[link.body].protrusion},
                                    {"excess", link.excess}};
    if (report.is_repair) {
      entry.update(
          {{"grown", link.grown}, {"added", link.added}, {"growth", link.greatest_growth}});
    }
    json["bodies"].push_back(std::move(entry));
  }
  for (const int pair : NoisyPairs(report)) {
    json["false_alarms"].push_back(
        {{"bodies", record.cell.BodyNames(pair)}, {"count", report.false_alarms[pair]}});
  }
  for (int pair = 0; pair < std::ssize(record.cell.pairs); ++pair) {
    if (record.cell.pairs[pair].excluded) json["excluded"].push_back(record.cell.BodyNames(pair));
  }
  for (const int pair : report.exclusions_dropped)
    json["exclusions_dropped"].push_back(record.cell.BodyNames(pair));
  return Dump(json, 2) + "\n";
}

std::string RenderFitSummary(const FitReport& report) {
  const bool is_proven = StatusOf(*report.proven.proof) == ProofStatus::kProven;
  std::string text = Wrap(fmt::format("{}{}: {}", is_proven ? "PROVEN" : "NOT PROVEN",
                                      report.IsWithinTolerance() ? "" : ", outside the tolerance",
                                      report.proven.subject),
                          "", "  ") +
                     "\n" + LinkTables(report);
  for (const std::string& remark : Remarks(report)) text += Wrap(remark, "  - ", "    ");
  return text;
}

}  // namespace nearmiss
